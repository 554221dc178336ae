"""The same work in PyTorch and JAX, whichever are installed. TF32 is off."""

import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

from rows import Row

Tensor = Any


def shapes(row: Row) -> list[tuple[int, ...]]:
    extents = row.extents
    if row.work == "matmul":
        return [extents[:2], extents[1:]]
    if row.work == "logistic":
        return [extents, extents[:1], extents[1:]]
    return [extents] * (2 if len(extents) == 1 else 1)


def work(name: str, xp: Any, softmax: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    def logistic(x: Tensor, y: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
        eta = x @ beta
        return (y * eta - xp.log(1 + xp.exp(eta))).sum(), x.T @ (y - 1 / (1 + xp.exp(-eta)))

    return {
        "chain": lambda a, b: xp.exp(-a * a / 2) * b + xp.sqrt(xp.abs(a * b)) - 1,
        "sum_sq": lambda a, b: ((a - b) ** 2).sum(),
        "scale": lambda x: (x - x.mean(0)) / xp.std(x, 0, correction=1),
        "softmax": softmax,
        "logistic": logistic,
        "matmul": lambda a, b: a @ b,
        "crossprod": lambda x: x.T @ x,
    }[name]


def median_milliseconds(call: Callable[[], object]) -> float:
    """As in timing.R, which says why."""

    def one_round(seconds: float) -> float:
        found: list[float] = []
        end = time.perf_counter() + seconds
        while time.perf_counter() < end or len(found) < 3:
            start = time.perf_counter()
            call()
            found.append(time.perf_counter() - start)
        return statistics.median(found)

    call()
    one_round(0.5)
    return 1000 * min(one_round(0.15) for _ in range(5))


def time_torch(row: Row, dtype: str, order: str, device: str) -> dict[str, float]:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    options = {"dtype": torch.float32 if dtype == "f32" else torch.float64, "device": device}
    inputs = [torch.rand(shape, **options) - 0.5 for shape in shapes(row)]
    if order == "column":
        inputs = [x.T.contiguous().T if x.ndim == 2 else x for x in inputs]
    eager = work(row.work, torch, lambda x: torch.softmax(x, 1))
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    functions = {"torch": eager}
    if row.work not in ("matmul", "crossprod"):  # For these it would only call cuBLAS again.
        torch.compiler.reset()
        functions["torch.compile"] = torch.compile(eager, dynamic=False)
    return {
        name: median_milliseconds(lambda f=function: (f(*inputs), wait()))
        for name, function in functions.items()
    }


def time_jax(row: Row, dtype: str, order: str, device: str) -> dict[str, float]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    function = work(row.work, jax.numpy, lambda x: jax.nn.softmax(x, 1))
    # JAX has one storage order, so a column-major matrix is stored as its transpose.
    step = -1 if order == "column" else 1
    jitted = jax.jit(lambda *stored: function(*(x.T if step < 0 else x for x in stored)))
    with jax.default_device(jax.devices(device)[0]):
        kind = "float32" if dtype == "f32" else "float64"
        inputs = [
            jax.random.uniform(jax.random.key(seed), shape[::step], kind, -0.5, 0.5)
            for seed, shape in enumerate(shapes(row))
        ]
        return {"jax": median_milliseconds(lambda: jax.block_until_ready(jitted(*inputs)))}


def time_all(row: Row, dtype: str, order: str, device: str) -> dict[str, float]:
    times: dict[str, float] = {}
    for module, timer in (("torch", time_torch), ("jax", time_jax)):
        if importlib.util.find_spec(module):
            times |= timer(row, dtype, order, "cpu" if device == "cpu" else "cuda")
    return times
