"""The rows. A kind has a Python file with inputs and peers, and a C++ file with our statements."""

import pkgutil
from importlib import import_module

from ..row import Library, Row, Size


def all_rows(size: Size, library: Library) -> dict[str, Row]:
    """By their full names, such as `rows/softmax_10`."""
    return {
        f"{kind.name}/{row.name}": row
        for kind in pkgutil.iter_modules(__path__)
        for row in import_module(f"{__name__}.{kind.name}").rows(size, library)
    }
