"""The benchmark rows. work.R and peers.py each define the work that these name."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Row:
    name: str
    extents: tuple[int, ...]
    # The ratio to the fastest peer that is aimed for: one for all dtypes, or one for each.
    targets: tuple[float, ...] = ()
    base_r: bool = False
    dtypes: tuple[str, ...] = ("f32", "f64")

    @property
    def work(self) -> str:
        """A name may end in a variant, after a hyphen."""
        return self.name.split("-")[0]

    @property
    def orders(self) -> tuple[str, ...]:
        has_orders = len(self.extents) > 1 and self.work not in ("kde", "mlp")
        return ("column", "row") if has_orders else ("-",)

    def target(self, dtype: str) -> float | None:
        return self.targets[self.dtypes.index(dtype) % len(self.targets)] if self.targets else None

    def grown(self) -> tuple[tuple[int, ...], float]:
        """Extents with ten times the elements, and how many times the work they are."""
        first, *rest = self.extents
        if self.work == "mlp":
            return (round(first * 10**0.5), *rest), 10
        if self.work in ("matmul", "chol", "solve", "eigen"):
            # The right sides of solve stay as few.
            return tuple(round(n * 10**0.5) if n > 16 else n for n in self.extents), 10**1.5
        # A longer transform would not fit one binding, which is its limit.
        times = 8 if self.work == "fft" else 10
        logarithms = math.log(times * first, first) if self.work in ("sort", "fft") else 1
        return (times * first, *rest), times * logarithms


def fused_rows(shrink: int) -> list[Row]:
    return [
        Row("chain", (2**26 // shrink,), (1.05,)),
        Row("sum_sq", (2**26 // shrink,), (1.05,)),
        Row("scale", (2**18 // shrink, 256), (1.1,)),
        Row("softmax", (2**16 // shrink, 1024), (1.1,)),
        Row("nearest", (2**20 // shrink, 16, 64), (0.6,)),
        Row("kde", (4096, 2**18 // shrink), (1.1,)),
        Row("logistic", (2**20 // shrink, 64), (1.0,)),
    ]


TRANSFERS = ("upload", "download")
SEVEN = [row.name for row in fused_rows(1)]

GPU_ROWS = [
    *fused_rows(1),
    Row("logistic_jit", (2**20, 64), (1.0,)),
    Row("mlp", (1600, 32, 8), (1.2,), dtypes=("f32",)),
    Row("matmul", (4096, 4096, 4096), (1.2, 2.4)),
    Row("matmul-1024", (1024, 1024, 1024), (1.56, 3.12)),
    Row("matmul-odd", (4099, 4001, 4093), (1.56, 3.12)),
    Row("matmul-f16", (4096, 4096, 4096), (3.5,), dtypes=("f16",)),
    Row("crossprod", (2**20, 64), (1.5, 2.4)),
    Row("cumsum", (2**26,), (1.6,)),
    Row("sort", (2**24,), (2.5,)),
    Row("rnorm", (2**26,), (1.3,)),
    Row("fft", (2**24,), (3,)),
    Row("chol", (4096, 4096), (4,), base_r=True),
    Row("solve", (4096, 4096, 16), (3,), base_r=True),
    Row("qr", (2**16, 512), (3,), base_r=True),
    Row("svd", (2**14, 512), (4,), base_r=True),
    Row("eigen", (2048, 2048), (8,), base_r=True),
    *(Row(name, (2**24,), (1.2,), dtypes=("f64",)) for name in TRANSFERS),
]

# The baseline profile, which emulates doubles, holds 2^24 of them in one array.
EMULATED_ROWS = [Row(name, (2**24,), base_r=True, dtypes=("f64",)) for name in ("chain", "sum_sq")]

CPU_ROWS = [
    Row("chain-2^24", (2**24,), base_r=True),
    *(replace(r, targets=(), base_r=r.name not in ("nearest", "kde")) for r in fused_rows(16)),
    Row("matmul", (2048, 2048, 2048), base_r=True),
    *(Row(name, (2**22,), base_r=True) for name in ("cumsum", "sort", "rnorm", "fft")),
]
