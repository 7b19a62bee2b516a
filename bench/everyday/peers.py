"""The Python libraries, with the same inputs and digests as in data.cpp."""

import contextlib
import gc
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from .row import Array, Input, Library, Row, Statement

Call = Callable[[], Any]
COMPONENTS = {"complex64": "float32", "complex128": "float64"}


def scramble(index: Array, salt: int) -> Array:
    """A bijection of 32 bits, whose products fit in 63."""
    bits = ((index + salt) * 0x2C1B3C6D) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x297A2D39) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 13)) * 0x2C1B3C6D) & 0xFFFFFFFF
    return bits ^ (bits >> 16)


class Peer(ABC):
    library: Library

    @abstractmethod
    def arange(self, count: int) -> Array: ...

    @abstractmethod
    def cast(self, array: Array, dtype: str) -> Array: ...

    @abstractmethod
    def view(self, array: Array, dtype: str) -> Array: ...

    @abstractmethod
    def as_array(self, result: object) -> Array: ...

    @abstractmethod
    def statement(self, row: Row) -> Statement | None: ...

    @abstractmethod
    def wait(self) -> None: ...

    @abstractmethod
    def release_memory(self) -> None: ...

    def rehearse(self, call: Call) -> None:
        call()

    def bind(self, statement: Statement, inputs: Sequence[Input], seed: int) -> Call:
        salts = ((seed * 16 + place + 1) * 7654321 % 2**30 for place in range(len(inputs)))
        return partial(statement, *map(self.make, inputs, salts))

    def make(self, spec: Input, salt: int) -> Array:
        if spec.dtype == "shape":
            return spec.shape
        count = math.prod(spec.shape)
        if spec.dtype in COMPONENTS:
            parts = self.cast(self.values(spec, 2 * count, salt), COMPONENTS[spec.dtype])
            return self.view(parts, spec.dtype).reshape(spec.shape)
        values = self.values(spec, count, salt)
        if spec.dtype.endswith("float16"):
            values = self.cast(values, "float32")
        array = self.cast(values.reshape(spec.shape), spec.dtype)
        return list(array) if spec.pattern == "split" else array

    def values(self, spec: Input, count: int, salt: int) -> Array:
        xp, index = self.library.xp, self.arange(count)
        if spec.pattern == "permutation":
            return xp.argsort(scramble(index, salt))
        if spec.pattern == "ascending":
            unit = self.cast(index, "float64") * (1 / count)
        else:
            unit = self.cast(scramble(index, salt), "float64") * 2.0**-32
        if spec.pattern == "skewed":
            for _ in range(3):
                unit = unit * unit
        if spec.dtype == "bool":
            return unit < spec.high
        values = unit * (spec.high - spec.low)
        values = (xp.floor(values) if "int" in spec.dtype else values) + spec.low
        if spec.pattern == "nans":
            return xp.where(scramble(index, salt) % 16 == 0, math.nan, values)
        if spec.pattern == "dominant":
            side, element = spec.shape[-1], index // (2 if spec.dtype in COMPONENTS else 1)
            return xp.where(element // side % side == element % side, values + side, values)
        if spec.pattern == "real":
            return xp.where(index % 2 == 0, values, 0.0)
        return values

    def digest(self, result: object) -> dict[str, object]:
        xp, array = self.library.xp, self.as_array(result)
        dtype = str(array.dtype).removeprefix("torch.")
        flat = array.reshape(-1)
        values = self.cast(
            self.view(flat, COMPONENTS[dtype]) if dtype in COMPONENTS else flat, "float64"
        )
        values = xp.where(xp.isfinite(values), values, -3.0)
        weights = self.cast(scramble(self.arange(len(values)), 1), "float64") * 2.0**-31 - 1
        terms = (values, values * values, values * weights, abs(values) * weights)
        return {"dtype": dtype, "shape": list(array.shape), "sums": [float(x.sum()) for x in terms]}


class CuPy(Peer):
    """NumPy stands in where there is no GPU."""

    def __init__(self, device: str) -> None:
        self.xp = import_module("cupy" if device == "cuda" else "numpy")
        self.library = Library(self.xp, device=device)

    def arange(self, count: int) -> Array:
        return self.xp.arange(count, dtype="int64")

    def cast(self, array: Array, dtype: str) -> Array:
        return array.astype(import_module("ml_dtypes").bfloat16 if dtype == "bfloat16" else dtype)

    def view(self, array: Array, dtype: str) -> Array:
        return self.xp.ascontiguousarray(array).view(dtype)

    def as_array(self, result: object) -> Array:
        return self.xp.asarray(result)

    def statement(self, row: Row) -> Statement | None:
        return row.statement

    def wait(self) -> None:
        if self.library.device == "cuda":
            self.xp.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        if self.library.device == "cuda":
            self.xp.get_default_memory_pool().free_all_blocks()


class PyTorch(Peer):
    def __init__(self, device: str) -> None:
        self.torch = torch = import_module("torch")
        self.library = Library(torch, torch, torch.nn.functional, device)
        torch.backends.cudnn.allow_tf32 = False  # float means float, as in its matrix products

    def arange(self, count: int) -> Array:
        return self.torch.arange(count, device=self.library.device)

    def cast(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(self.torch, dtype))

    def view(self, array: Array, dtype: str) -> Array:
        return array.resolve_conj().contiguous().view(getattr(self.torch, dtype))

    def as_array(self, result: object) -> Array:
        return self.torch.as_tensor(result, device=self.library.device)

    def statement(self, row: Row) -> Statement | None:
        return row.torch or row.statement

    def wait(self) -> None:
        if self.library.device == "cuda":
            self.torch.cuda.synchronize()

    def release_memory(self) -> None:
        if self.library.device == "cuda":
            self.torch.cuda.empty_cache()


class NotRunError(Exception):
    """Stops a call between its compilation and its first run."""


class TorchCompile(PyTorch):
    """PyTorch's statements through Inductor, with static shapes."""

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.only_compiles = False
        self.compiled: dict[Statement, Statement] = {}
        import_module("torch._dynamo").config.recompile_limit = 64  # rows may share a function
        inductor = import_module("torch._inductor.compile_fx").compile_fx

        def backend(graph: object, examples: object) -> Statement:
            compiled = inductor(graph, examples)

            def run(*arrays: Array) -> Array:
                if self.only_compiles:
                    raise NotRunError
                return compiled(*arrays)

            return run

        self.compile = partial(self.torch.compile, backend=backend, dynamic=False)

    def statement(self, row: Row) -> Statement | None:
        eager = row.compiled or super().statement(row)
        if eager and eager not in self.compiled:
            self.compiled[eager] = self.compile(eager)
        return self.compiled[eager] if eager else None

    def rehearse(self, call: Call) -> None:
        """Compiles but does not run, since the first run picks a kernel by timing several."""
        self.only_compiles = True
        try:
            with contextlib.suppress(NotRunError):
                call()
        finally:
            self.only_compiles = False

    def release_memory(self) -> None:
        gc.collect()  # compiling leaves cycles, which may hold the row's arrays
        super().release_memory()


PEERS: dict[str, Callable[[str], Peer]] = {
    "cupy": CuPy,
    "torch": PyTorch,
    "torch_compile": TorchCompile,
}
