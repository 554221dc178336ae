"""The benchmark rows. ours.R and peers.py each define the work that these name."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    work: str
    extents: tuple[int, ...]
    base_r: bool = False
    dtypes: tuple[str, ...] = ("f32", "f64")

    @property
    def orders(self) -> tuple[str, ...]:
        has_orders = len(self.extents) > 1 and self.work not in ("kde", "mlp")
        return ("column", "row") if has_orders else ("-",)


def fused_rows(shrink: int, base_r: bool) -> list[Row]:
    return [
        Row("chain", "chain", (2**26 // shrink,), base_r),
        Row("sum_sq", "sum_sq", (2**26 // shrink,), base_r),
        Row("scale", "scale", (2**18 // shrink, 256), base_r),
        Row("softmax", "softmax", (2**16 // shrink, 1024), base_r),
        Row("nearest", "nearest", (2**20 // shrink, 16, 64)),
        Row("kde", "kde", (4096, 2**18 // shrink)),
        Row("logistic", "logistic", (2**20 // shrink, 64), base_r),
    ]


GPU_ROWS = [
    *fused_rows(1, base_r=False),
    Row("logistic_jit", "logistic_jit", (2**20, 64)),
    Row("mlp", "mlp", (1600, 32, 8), dtypes=("f32",)),
    Row("matmul", "matmul", (4096, 4096, 4096)),
    Row("matmul_1024", "matmul", (1024, 1024, 1024)),
    Row("matmul_odd", "matmul", (4099, 4001, 4093)),
    Row("matmul_f16", "matmul", (4096, 4096, 4096), dtypes=("f16",)),
    Row("crossprod", "crossprod", (2**20, 64)),
    Row("cumsum", "cumsum", (2**26,)),
    Row("sort", "sort", (2**24,)),
    Row("rnorm", "rnorm", (2**26,)),
    Row("fft", "fft", (2**24,)),
    Row("chol", "chol", (4096, 4096), base_r=True),
    Row("solve", "solve", (4096, 4096, 16), base_r=True),
    Row("qr", "qr", (2**16, 512), base_r=True),
    Row("svd", "svd", (2**14, 512), base_r=True),
    Row("eigen", "eigen", (2048, 2048), base_r=True),
]

# The baseline profile, which emulates doubles, holds 2^24 of them in one array.
EMULATED_ROWS = [Row(name, name, (2**24,), base_r=True) for name in ("chain", "sum_sq")]

CPU_ROWS = [
    Row("chain_2^24", "chain", (2**24,), base_r=True),
    *fused_rows(16, base_r=True),
    Row("matmul", "matmul", (2048, 2048, 2048), base_r=True),
    *(Row(name, name, (2**22,), base_r=True) for name in ("cumsum", "sort", "rnorm", "fft")),
]
