"""What a run measured, and whether the contestants agree."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .row import Row

OURS = ("cxx", "nvcc")
PEERS = ("cupy", "torch", "torch_compile")
# Of a result's Euclidean norm. Integers have the last.
TOLERANCES = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 1e-4, "complex64": 1e-4}
TIGHTEST = 1e-9

# The type, the shape, and the sums of x, x * x, x * w and |x| * w, for fixed random weights w.
Digest = dict[str, Any]


@dataclass
class Measurement:
    row: str
    who: str
    inputs: str
    seed: int
    seconds: float = 0
    failure: str = ""
    digests: list[Digest] = field(default_factory=list)

    def append_to(self, path: Path) -> None:
        with path.open("a") as file:
            print(json.dumps(asdict(self)), file=file)


def load(path: Path) -> list[Measurement]:
    # What follows the last line break is unfinished.
    return [Measurement(**json.loads(line)) for line in path.read_text().split("\n")[:-1]]


def digests_agree(row: Row, first: Digest, second: Digest) -> bool:
    if first["shape"] != second["shape"]:
        return False
    a, b = first["sums"], second["sums"]
    norm = math.sqrt(max(a[1], b[1]))
    if row.compare == "moments":  # within several standard errors
        spread = 40 / math.sqrt(math.prod(first["shape"]))
        return bool(abs(a[0] - b[0]) <= 8 * norm and abs(a[1] - b[1]) <= spread * norm**2)
    implied = max(TOLERANCES.get(each["dtype"], TIGHTEST) for each in (first, second))
    differences = [math.sqrt(a[1]) - math.sqrt(b[1]), a[3] - b[3]]
    if row.compare == "values":
        differences.append(a[2] - b[2])
    return all(abs(each) <= (row.tolerance or implied) * norm for each in differences)


def agree(row: Row, first: Measurement, second: Measurement) -> bool:
    return len(first.digests) == len(second.digests) and all(
        digests_agree(row, *pair) for pair in zip(first.digests, second.digests, strict=True)
    )
