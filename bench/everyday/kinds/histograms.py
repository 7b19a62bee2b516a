"""Histograms and counts."""

from ..row import Library, Row, Size, f32, f64, i32, i64, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch = library.xp, library.torch
    n = size(2**26)
    return [
        Row(
            "bins_100",
            [f32(n)],
            lambda x: xp.histogram(x, 100, (0, 1))[0],
            torch=lambda x: torch.histc(x, 100, 0, 1),
            tolerance=1e-3,
        ),
        Row(
            "bins_4096_skewed",
            [f32(n).skewed()],
            lambda x: xp.histogram(x, 4096, (0, 1))[0],
            torch=lambda x: torch.histc(x, 4096, 0, 1),
            tolerance=1e-3,
        ),
        Row(
            "bins_65536",
            [f32(n)],
            lambda x: xp.histogram(x, 65536, (0, 1))[0],
            torch=lambda x: torch.histc(x, 65536, 0, 1),
            tolerance=1e-3,
        ),
        Row(
            "bins_small_f64",
            [f64(size(10**4))],
            lambda x: xp.histogram(x, 50, (0, 1))[0],
            torch=lambda x: torch.histc(x, 50, 0, 1),
            tolerance=1e-3,
        ),
        Row(
            "own_range",
            [f32(n).signed()],
            lambda x: xp.histogram(x, 64)[0],
            torch=lambda x: torch.histc(x, 64),
            tolerance=1e-3,
        ),
        Row(
            "edges",
            [f32(n // 2).below(0.75), f32(size(200)).ascending()],
            lambda x, edges: xp.histogram(x, edges)[0],
            torch=lambda x, edges: torch.bincount(
                torch.bucketize(x, edges, right=True) - 1, minlength=len(edges) - 1
            ),
        ),
        Row(
            "weighted_f64",
            [f64(n // 4)] * 2,
            lambda x, weights: xp.histogram(x, 256, (0, 1), weights=weights)[0],
            torch=lambda x, weights: torch.bincount((x * 256).long(), weights, 256),
        ),
        Row("bincount_u8", [u8(n)], lambda x: xp.bincount(x)),
        Row("bincount_skewed_i64", [i64(n // 4).below(50000).skewed()], lambda x: xp.bincount(x)),
        Row("bincount_wide_i32", [i32(n // 4).below(2**20)], lambda x: xp.bincount(x)),
        Row(
            "bincount_weighted",
            [i64(n // 4).below(1000), f64(n // 4)],
            lambda x, weights: xp.bincount(x, weights),
        ),
    ]
