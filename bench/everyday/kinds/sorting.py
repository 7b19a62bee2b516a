"""Sorts, order statistics and searches."""

from ..row import Library, Row, Size, c64, c128, f16, f32, f64, i32, i64, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp = library.xp
    n = size(2**24)
    return [
        Row("sort", [f32(n).signed()], lambda a: xp.sort(a, -1), torch=lambda a: a.sort(-1).values),
        Row(
            "sort_f64",
            [f64(n // 2).signed()],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_f16",
            [f16(n).signed()],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_skewed_i64",
            [i64(n // 2).below(2**20).skewed()],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row("sort_u8", [u8(n)], lambda a: xp.sort(a, -1), torch=lambda a: a.sort(-1).values),
        Row(
            "sort_small",
            [f32(size(3000))],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_100000",
            [f32(size(10**5))],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_rows_of_16",
            [f32(n // 16, 16)],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_rows_of_1000",
            [f32(n // 1000, size(1000))],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_columns",
            [f32(size(2000), size(4000))],
            lambda a: xp.sort(a, 0),
            torch=lambda a: a.sort(0).values,
        ),
        Row(
            "argsort",
            [f32(n)],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row(
            "argsort_ascending_i32",
            [i32(n).below(2**20).ascending()],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row(
            "argsort_rows_of_50257",
            [f32(size(128), size(50257))],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row("unique_1000_i64", [i64(n).below(1000)], lambda x: xp.unique(x)),
        Row("unique", [f32(n // 4)], lambda x: xp.unique(x)),
        Row("median", [f32(n | 1)], lambda x: xp.median(x)),
        Row(
            "median_rows_of_9",
            [f32(n // 9, 9)],
            lambda a: xp.median(a, 1),
            torch=lambda a: a.median(1).values,
        ),
        Row(
            "median_columns",
            [f32(size(100) | 1, size(10**5))],
            lambda a: xp.median(a, 0),
            torch=lambda a: a.median(0).values,
        ),
        Row("quantiles_f64", [f64(n // 4).skewed(), f64(5)], lambda x, q: xp.quantile(x, q)),
        Row("quantile_rows", [f32(size(2000), size(4000))], lambda a: xp.quantile(a, 0.9, 1)),
        Row(
            "top_10_of_50257",
            [f32(size(256), size(50257))],
            lambda a: xp.sort(a)[:, :-11:-1].copy(),
            torch=lambda a: a.topk(10).values,
        ),
        Row(
            "top_40_of_one_row",
            [f32(size(128000))],
            lambda a: xp.sort(a)[..., :-41:-1].copy(),
            torch=lambda a: a.topk(40).values,
        ),
        Row(
            "top_8_of_64",
            [f32(size(2**16), 64)],
            lambda a: xp.sort(a)[..., :-9:-1].copy(),
            torch=lambda a: a.topk(8).values,
        ),
        Row(
            "top_20_of_1000",
            [f32(size(8000), size(1000))],
            lambda a: xp.sort(a)[..., :-21:-1].copy(),
            torch=lambda a: a.topk(20).values,
        ),
        Row(
            "top_10000",
            [f32(10000 + n)],
            lambda a: xp.sort(a)[..., :-10001:-1].copy(),
            torch=lambda a: a.topk(10000).values,
        ),
        Row(
            "partition",
            [f32(5000 + n).signed()],
            lambda x: xp.partition(x, 5000)[5000].copy(),
            torch=lambda x: x.kthvalue(5001).values,
        ),
        Row(
            "argpartition_rows",
            [i32(size(1000), size(10**4)).permutation()],
            lambda a: xp.argpartition(a, 0)[:, 0].copy(),
            torch=lambda a: a.kthvalue(1).indices,
        ),
        Row("sort_c64", [c64(n // 4)], lambda x: xp.sort(x)),
        Row(
            "sort_rows_of_4",
            [f32(n // 4, 4)],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_rows_of_128_f16",
            [f16(n // 128, 128).signed()],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_rows_of_40_i64",
            [i64(n // 80, size(40))],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "sort_100",
            [f32(size(100))],
            lambda a: xp.sort(a, -1),
            torch=lambda a: a.sort(-1).values,
        ),
        Row(
            "argsort_rows_of_8",
            [f32(n // 8, 8)],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row(
            "argsort_rows_of_256",
            [f32(n // 256, 256)],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row(
            "argsort_10000",
            [f64(size(10**4))],
            lambda a: xp.argsort(a, kind="stable"),
            torch=lambda a: a.argsort(stable=True),
        ),
        Row(
            "sort_3_planes",
            [f32(3, n // 3)],
            lambda a: xp.sort(a, 0),
            torch=lambda a: a.sort(0).values,
        ),
        Row("sort_c128", [c128(n // 8)], lambda x: xp.sort(x)),
        Row("unique_small", [i32(size(2000))], lambda x: xp.unique(x)),
        Row("median_small", [f32(size(30000) | 1)], lambda x: xp.median(x)),
        Row(
            "searchsorted",
            [f32(size(2**20)).ascending(), f32(n)],
            lambda edges, x: xp.searchsorted(edges, x),
        ),
        Row(
            "searchsorted_in_100",
            [f64(size(100)).ascending(), f64(n)],
            lambda edges, x: xp.searchsorted(edges, x),
        ),
    ]
