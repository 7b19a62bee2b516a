"""Sums of shifted slices."""

import itertools

from ..row import Array, Library, Row, Size, f16, f32, f64, u8


def at(u: Array, *offsets: int, width: int = 3) -> Array:
    return u[tuple(slice(offset, offset + 1 - width or None) for offset in offsets)]


def box(u: Array, width: int) -> Array:
    """A weighted sum over the offsets along each axis, with a weight for each point."""
    total = None
    for point, offsets in enumerate(itertools.product(*[range(width)] * u.ndim)):
        term = 1 / (point + 2) * at(u, *offsets, width=width)
        total = term if total is None else total + term
    return total


def laplacian(u: Array) -> Array:
    around = at(u, 0, 1, 1) + at(u, 2, 1, 1) + at(u, 1, 0, 1) + at(u, 1, 2, 1)
    return around + at(u, 1, 1, 0) + at(u, 1, 1, 2) - 6 * at(u, 1, 1, 1)


def graded_grid(u: Array, across: Array, down: Array, source: Array) -> Array:
    straight = across * (at(u, 1, 0) + at(u, 1, 2)) + down * (at(u, 0, 1) + at(u, 2, 1))
    mixed = at(u, 0, 0) - at(u, 0, 2) - at(u, 2, 0) + at(u, 2, 2)
    return straight + mixed * 0.25 - at(u, 1, 1) + source


def life(u: Array) -> Array:
    around = at(u, 0, 0) + at(u, 0, 1) + at(u, 0, 2) + at(u, 1, 0)
    return ((around + at(u, 1, 2) + at(u, 2, 0) + at(u, 2, 1) + at(u, 2, 2)) | at(u, 1, 1)) == 3


def rows(size: Size, library: Library) -> list[Row]:
    xp = library.xp
    side, cube = size(8192), size(384)

    def sobel(u: Array) -> Array:
        across = at(u, 0, 2) - at(u, 0, 0) + 2 * (at(u, 1, 2) - at(u, 1, 0))
        down = at(u, 2, 0) - at(u, 0, 0) + 2 * (at(u, 2, 1) - at(u, 0, 1))
        return xp.hypot(across + at(u, 2, 2) - at(u, 2, 0), down + at(u, 2, 2) - at(u, 0, 2))

    return [
        Row("points_27_f64", [f64(cube, cube, cube)], lambda u: box(u, 3)),
        Row("points_27", [f32(cube, cube, cube)], lambda u: box(u, 3)),
        Row("points_9", [f32(side, side)], lambda u: box(u, 3)),
        Row("points_25", [f32(side, side)], lambda u: box(u, 5)),
        Row("points_9_f16", [f16(side, side)], lambda u: box(u, 3)),
        Row("taps_9", [f32(size(2**26))], lambda u: box(u, 9)),
        Row("points_7", [f32(cube, cube, cube)], laplacian),
        Row("sobel", [f32(side, side)], sobel),
        Row("life_u8", [u8(side, side).below(2)], life),
        Row(
            "graded_grid",
            [f32(side, side), f32(side - 2), f32(side - 2, 1), f32(side - 2, side - 2)],
            graded_grid,
        ),
        Row("points_9_small_f64", [f64(size(200), size(200))], lambda u: box(u, 3)),
    ]
