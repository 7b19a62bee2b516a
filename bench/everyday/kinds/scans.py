"""Scans, and selections whose size depends on the data."""

from ..row import Library, Row, Size, c64, f16, f32, f64, i32, mask


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch = library.xp, library.torch
    n, side = size(2**26), size(8192)
    return [
        Row("cumsum", [f32(n)], lambda a: a.cumsum(0)),
        Row("cumsum_f64", [f64(n // 2)], lambda a: a.cumsum(0)),
        Row("cumsum_i32", [i32(n // 2)], lambda a: a.cumsum(0)),
        Row("cumsum_bool", [mask(n // 2)], lambda a: a.cumsum(0)),
        Row("cumsum_c64", [c64(n // 4)], lambda a: a.cumsum(0)),
        Row("cumsum_f16_rows", [f16(size(2**18), 250)], lambda a: a.cumsum(1), tolerance=5e-2),
        Row("cumsum_middle", [f32(size(2000), 250, 60)], lambda a: a.cumsum(1)),
        Row("cumsum_3_rows", [f32(3, n // 4)], lambda a: a.cumsum(0)),
        Row("cumsum_rows", [f32(side, side)], lambda a: a.cumsum(1)),
        Row("cumsum_rows_of_10", [f32(n // 20, 10)], lambda a: a.cumsum(1)),
        Row("cumsum_columns", [f32(side, side)], lambda a: a.cumsum(0)),
        Row("cumsum_4_columns", [f32(size(2**18), 4)], lambda a: a.cumsum(0)),
        Row("cumsum_small", [f32(size(5000))], lambda a: a.cumsum(0)),
        Row("cumsum_squares", [f32(n)], lambda x: xp.square(x).cumsum(0)),
        Row(
            "cumprod_rows", [f32(size(10**5), 252).within(0.96875, 1.03125)], lambda a: a.cumprod(1)
        ),
        Row("cumprod_f64", [f64(size(10**4), 2500).within(0.5, 1.5)], lambda a: a.cumprod(1)),
        Row("select_half", [f32(n)], lambda x: x[x > 0.5]),
        Row("extract_sparse", [mask(n // 2).below(0.01), f64(n // 2)], lambda chosen, x: x[chosen]),
        Row("select_rows", [mask(size(2**20)), f32(size(2**20), 30)], lambda chosen, a: a[chosen]),
        Row("select_small", [f32(size(10**4))], lambda x: x[x > 0.5]),
        Row(
            "flatnonzero",
            [mask(n).below(0.1)],
            lambda x: xp.flatnonzero(x),
            torch=lambda x: x.nonzero()[:, 0],
        ),
        Row(
            "nonzero_2d",
            [f32(side, side // 2)],
            lambda a: xp.nonzero(a > 0.75),
            torch=lambda a: torch.nonzero(a > 0.75, as_tuple=True),
        ),
    ]
