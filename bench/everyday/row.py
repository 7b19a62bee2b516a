"""What the files in kinds/ are written in."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

Array = Any
Statement = Callable[..., Any]


@dataclass(frozen=True)
class Input:
    """Values from `low` up to `high`, the same in every contestant."""

    dtype: str
    shape: tuple[int, ...]
    low: float = 0
    high: float = 1
    pattern: str = "uniform"

    def within(self, low: float, high: float) -> "Input":
        return replace(self, low=low, high=high)

    def below(self, high: float) -> "Input":
        return replace(self, high=high)

    def signed(self) -> "Input":
        return self.within(-2, 2)

    def skewed(self) -> "Input":
        """Half of the values lie in the lowest 256th of the range."""
        return replace(self, pattern="skewed")

    def ascending(self) -> "Input":
        return replace(self, pattern="ascending")

    def with_nans(self) -> "Input":
        return replace(self, pattern="nans")

    def permutation(self) -> "Input":
        return replace(self, pattern="permutation")

    def dominant(self) -> "Input":
        """Square matrices with their size added to the diagonal, so well conditioned."""
        return replace(self, pattern="dominant")

    def real(self) -> "Input":
        """Complex numbers without imaginary parts, which are a valid half of a spectrum."""
        return replace(self, pattern="real")

    def split(self) -> "Input":
        """The statement is given a list of the rows. Only for float32."""
        return replace(self, pattern="split")

    def __str__(self) -> str:
        fields = (self.dtype, self.pattern, self.low, self.high, len(self.shape), *self.shape)
        return " ".join(map(str, fields))


def maker(dtype: str, high: float = 1) -> Callable[..., Input]:
    return lambda *shape: Input(dtype, shape, high=high)


f16, bf16, f32, f64 = map(maker, ("float16", "bfloat16", "float32", "float64"))
c64, c128 = maker("complex64"), maker("complex128")
u8, i16, i32, i64 = (maker(dtype, 256) for dtype in ("uint8", "int16", "int32", "int64"))
mask = maker("bool", 0.5)  # `high` is the share that is true
extents = maker("shape")  # no array: the statement is given the shape


@dataclass(frozen=True)
class Row:
    """The statement of this name in the C++ file of the same kind, as the peers' users write it."""

    name: str
    inputs: Sequence[Input]
    statement: Statement | None  # CuPy's, and PyTorch's unless that has its own
    torch: Statement | None = None
    compiled: Statement | None = None  # for torch.compile, if that is better off with another
    compare: str = "values"  # or "magnitudes" where signs are free, or "moments" for random draws
    tolerance: float = 0  # if the results' type does not imply it
    inexact: str = ""  # how a peer gains by a less accurate method

    def describe_inputs(self) -> str:
        return " ".join(map(str, self.inputs))


@dataclass(frozen=True)
class Size:
    """Varies an extent by up to 15%, in the same way wherever it is used. Seed 0 keeps it."""

    seed: int
    small: bool

    def __call__(self, nominal: int, multiple: int = 1) -> int:
        extent = min(nominal, 6 * nominal**0.35) if self.small else nominal
        if self.seed:
            extent *= random.Random(f"{self.seed} {nominal}").uniform(0.85, 1.15)
        return max(round(extent / multiple), 1) * multiple


@dataclass(frozen=True)
class Library:
    """The modules of the process's own peer. Statements of other peers are never called."""

    xp: Any = None  # cupy, numpy or torch
    torch: Any = None
    nn: Any = None  # torch.nn.functional
    device: str = "cpu"

    def scipy(self, module: str) -> Array:
        return import_module(
            f"cupyx.scipy.{module}" if self.device == "cuda" else f"scipy.{module}"
        )
