"""Times the CPU device beside NumPy, and checks that both give the same results.

cmake --preset bench && cmake --build build/bench --target gpuarray-cpu
python -m bench.cpu [--rows PATTERN] [--threads COUNT]

Both sides make a new result in each call. They take turns, and each one's least time counts.
"""

import argparse
import functools
import os
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when NumPy is loaded

import numpy as np
from numpy.typing import NDArray

from ..server import Server

TYPES = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
    "u8": "uint8",
    "i8": "int8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
}
GOALS = {"sorting": 2.0, "selection": 2.0}
USUAL_GOAL = 1.25
TURN_SECONDS = 0.01
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Row:
    number: int
    kind: str
    type: str
    statement: str
    for_numpy: str

    def __str__(self) -> str:
        return f"{self.kind} {self.type} {self.statement.replace('.template ', '.')}"


@functools.cache
def inputs(type_name: str, size: int, folder: Path) -> dict[str, NDArray[Any]]:
    """x and y are normal, or any integers. p is from 1 to 100, u within 1, and b half true."""
    dtype = np.dtype(TYPES[type_name])
    random = np.random.default_rng(1)
    signed: NDArray[Any]
    if dtype.kind in "iu":
        signed = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, size), dtype)
    elif dtype.kind == "c":
        signed = random.standard_normal((2, 2 * size)).view(complex)
    else:
        signed = random.standard_normal((2, size))
    drawn = [*signed, random.uniform(1, 100, size), random.uniform(-0.99, 0.99, size)]
    arrays = {name: values.astype(dtype) for name, values in zip("xypu", drawn, strict=True)}
    arrays["b"] = random.random(size) < 0.5
    for name, values in arrays.items():
        values.tofile(folder / f"{type_name}.{name}")
    return {**arrays, "wide": arrays["x"].reshape(-1, 2048), "narrow": arrays["x"].reshape(-1, 16)}


def ask(ours: Server, request: str) -> dict[str, Any]:
    reply = ours.ask(request, PATIENCE_SECONDS)
    if "failure" in reply:
        sys.exit(f"{request}: {reply['failure']}")
    return reply


def agrees(row: Row, actual: NDArray[Any], expected: NDArray[Any], given: dict[str, Any]) -> bool:
    if actual.size != expected.size:
        return False
    if row.statement.startswith("argsort"):  # NumPy's leaves equal elements in any order
        keys = given[re.split(r"\W", row.statement)[1]]
        ours = np.take_along_axis(keys, actual.reshape(keys.shape), -1)
        return np.array_equal(ours, np.take_along_axis(keys, expected.reshape(keys.shape), -1))
    if expected.dtype.kind in "biu":
        return np.array_equal(actual, expected)
    sample = slice(None, None, 1 + expected.size // 50_000 * 2)
    actual, expected = actual[sample], expected[sample]
    # NumPy's running totals lose digits.
    rounding = np.finfo(expected.dtype).eps * (2**14 if row.kind in ("reductions", "scans") else 16)
    return np.allclose(actual, expected, rounding, rounding * np.median(abs(expected)))


def measure(row: Row, ours: Server, options: argparse.Namespace, folder: Path) -> list[float]:
    """The seconds of NumPy, of one thread of ours, and of more if they are asked for."""
    given = inputs(row.type, options.size, folder)
    code, names = compile(row.for_numpy, str(row), "eval"), vars(np)

    def time_numpy() -> float:
        start = time.thread_time()
        eval(code, names, given)
        return time.thread_time() - start

    start = time.thread_time()
    expected = np.ravel(eval(code, names, given))
    calls = min(int(TURN_SECONDS / (time.thread_time() - start)) + 1, 100)
    ask(ours, f"save {row.number}")
    if not agrees(row, np.fromfile(folder / "result", expected.dtype), expected, given):
        sys.exit(f"{row} differs from NumPy")
    del expected
    turns = [
        [min(time_numpy() for _ in range(calls))]
        + [
            ask(ours, f"time {row.number} {threads} {calls}")["seconds"]
            for threads in sorted({1, options.threads})
        ]
        for _ in range(options.turns)
    ]
    return [min(side) for side in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", default="build/bench/bench/gpuarray-cpu")
    parser.add_argument("--rows", default="", help="a regular expression, such as 'f32 exp'")
    parser.add_argument("--size", type=int, default=2**22, help="a multiple of 2048")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1, help="also time this many, by the clock")
    options = parser.parse_args()
    if options.size <= 0 or options.size % 2048 or min(options.turns, options.threads) < 1:
        parser.error("the size must be a multiple of 2048, and all numbers positive")

    ratios: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, np.errstate(all="ignore"):
        ours = Server([options.program, name], {}, Path(name) / "log")
        rows = [Row(number, *each) for number, each in enumerate(ask(ours, "list")["rows"])]
        print(
            f"NumPy {np.__version__}, {options.size} elements; ms for NumPy and for us, and ratio"
        )
        for row in (each for each in rows if re.search(options.rows, str(each))):
            theirs, one, *more = measure(row, ours, options, Path(name))
            ratios[row.kind].append(one / theirs)
            notes = [f"{one / each:.1f} times as fast on {options.threads}" for each in more]
            notes += ["over"] if one / theirs > GOALS.get(row.kind, USUAL_GOAL) else []
            figures = f"{1e3 * theirs:9.3f} {1e3 * one:9.3f} {one / theirs:6.2f}"
            print(f"{row!s:50.50} {figures}", *notes, sep="  ", flush=True)
        ours.stop()
    for kind, found in ratios.items():
        goal = GOALS.get(kind, USUAL_GOAL)
        print(
            f"{kind}: {sum(ratio <= goal for ratio in found)} of {len(found)} within {goal},",
            f"median {statistics.median(found):.2f}, worst {max(found):.2f}",
        )


if __name__ == "__main__":
    main()
