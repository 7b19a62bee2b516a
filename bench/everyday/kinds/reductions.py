"""Reductions of arrays and expressions."""

from ..row import Library, Row, Size, bf16, c64, f16, f32, f64, i32, i64, mask, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n, side = size(2**26), size(8192)
    return [
        Row("sum", [f32(n)], lambda x: x.sum()),
        Row("sum_f16", [f16(n).below(2**-12)], lambda x: x.sum()),
        Row("sum_u8", [u8(2 * n)], lambda x: x.sum()),
        Row("sum_c64", [c64(n // 2)], lambda x: x.sum()),
        Row("sum_columns", [f32(side, side)], lambda a: a.sum(0)),
        Row("mean_3_columns", [f32(n // 4, 3)], lambda a: a.mean(0)),
        Row("sum_rows_of_3", [f32(n // 4, 3)], lambda a: a.sum(1)),
        Row("mean_rows_of_49_f16", [f16(size(512), 2048, 7, 7)], lambda a: a.mean((2, 3))),
        Row("mean_of_5_rows", [f32(5, n // 4)], lambda a: a.mean(0)),
        Row("sum_middle_f64", [f64(size(300), size(1000), size(100))], lambda a: a.sum(1)),
        Row("mean_channels_bf16", [bf16(size(128), 256, 56, 56)], lambda a: a.mean((0, 2, 3))),
        Row("prod_rows", [f32(size(2**20), 40).within(0.5, 1.5)], lambda a: a.prod(1)),
        Row("max_i64", [i64(n // 2).below(2**20)], lambda x: x.max()),
        Row("min_columns_u8", [u8(size(100), size(2**21))], lambda a: xp.amin(a, 0)),
        Row("argmax", [f32(n)], lambda x: x.argmax()),
        Row("argmax_rows_f16", [f16(size(1024), size(50257))], lambda a: a.argmax(1)),
        Row("argmin_columns", [f32(side, side)], lambda a: a.argmin(0)),
        Row("argmax_rows_of_10", [f32(n // 10, 10)], lambda a: a.argmax(1)),
        Row("any_greater", [f32(n)], lambda x: (x > 2).any()),
        Row("all_rows_bool", [mask(size(2**20), 100).below(0.99)], lambda a: a.all(1)),
        Row("count_nonzero_bool", [mask(2 * n)], lambda x: xp.count_nonzero(x)),
        Row("var", [f32(n)], lambda x: x.var(), torch=lambda x: x.var(correction=0)),
        Row(
            "stddev_columns_f64",
            [f64(size(2**18), size(100))],
            lambda a: a.std(0, ddof=1),
            torch=lambda a: a.std(0),
        ),
        Row("norm_rows", [f32(size(2**17), 384)], lambda a: xp.linalg.norm(a, None, 1)),
        Row("nansum", [f32(n).with_nans()], lambda x: xp.nansum(x)),
        Row("nanmean_columns", [f32(side, side).with_nans()], lambda a: xp.nanmean(a, 0)),
        Row(
            "nanstd_rows",
            [f32(side, side).with_nans()],
            lambda a: xp.nanstd(a, 1),
            torch=lambda a: (a - a.nanmean(1, True)).square().nanmean(1).sqrt(),
        ),
        Row(
            "nanmax",
            [f32(n).with_nans()],
            lambda x: xp.nanmax(x),
            torch=lambda x: x.nan_to_num(-torch.inf).max(),
        ),
        Row(
            "nanargmin_rows",
            [f32(side, side).with_nans()],
            lambda a: xp.nanargmin(a, 1),
            torch=lambda a: a.nan_to_num(torch.inf).argmin(1),
        ),
        Row(
            "mean_and_var",
            [f32(n)],
            lambda x: (x.mean(keepdims=True), x.var(keepdims=True)),
            torch=lambda x: torch.var_mean(x, 0, correction=0, keepdim=True)[::-1],
        ),
        Row(
            "min_and_max_columns",
            [f32(side, side)],
            lambda a: (a.min(0, keepdims=True), a.max(0, keepdims=True)),
            torch=lambda a: tuple(torch.aminmax(a, dim=0, keepdim=True)),
        ),
        Row(
            "squared_error",
            [f32(n)] * 2,
            lambda x, y: xp.square(x - y).mean(),
            torch=lambda x, y: nn.mse_loss(x, y),
        ),
        Row("dot_f64", [f64(n // 2)] * 2, lambda x, y: xp.dot(x, y)),
        Row("vdot_c64", [c64(n // 4)] * 2, lambda x, y: xp.vdot(x, y)),
        Row("allclose", [f32(n // 2)] * 2, lambda x, y: bool(xp.allclose(x, y, 0, 2))),
        Row(
            "array_equal_i32",
            [i32(n // 2).ascending()] * 2,
            lambda x, y: bool(xp.array_equal(x, y)),
            torch=lambda x, y: torch.equal(x, y),
        ),
        Row("dot_item", [f32(size(10**5))] * 2, lambda x, y: xp.dot(x, y).item(), tolerance=1e-4),
        Row("small_sum", [f32(size(1000))], lambda x: x.sum()),
        Row("cached_max", [f32(size(10**6))], lambda x: x.max()),
        Row("small_mean_columns", [f64(size(500), size(300))], lambda a: a.mean(0)),
    ]
