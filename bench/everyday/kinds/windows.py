"""Reductions whose operands repeat: over windows, over pairs, and nested."""

from ..row import Array, Library, Row, Size, f16, f32, f64, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n = size(2**24)

    def windows(x: Array, *arguments: object) -> Array:
        return xp.lib.stride_tricks.sliding_window_view(x, *arguments)

    def euclidean(x: Array, y: Array) -> Array:
        return xp.sqrt((x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T)

    def forces(x: Array, masses: Array) -> Array:
        gaps = x - x[:, None]
        squares = xp.square(gaps).sum(-1)[..., None] + 0.01
        return (gaps * (masses / (squares * xp.sqrt(squares)))).sum(1)

    return [
        Row(
            "distances",
            [f32(size(4096), 128)] * 2,
            lambda x, y: euclidean(x, y)[..., None],
            torch=lambda x, y: torch.cdist(x, y)[..., None],
            inexact="the peers expand the square, and use a matrix product",
        ),
        Row(
            "distances_3d",
            [f32(size(5000), 3)] * 2,
            lambda x, y: xp.linalg.norm(x[:, None] - y, None, -1),
        ),
        Row(
            "manhattan",
            [f32(size(2000), 50)] * 2,
            lambda x, y: abs(x[:, None] - y).sum(-1),
            torch=lambda x, y: torch.cdist(x, y, 1),
            compiled=lambda x, y: abs(x[:, None] - y).sum(-1),
        ),
        Row(
            "nearest",
            [f32(size(2**20), 8), f32(size(64), 8)],
            lambda x, centres: xp.square(x[:, None] - centres).sum(-1)[..., None].argmin(1),
            tolerance=1e-2,
        ),
        Row(
            "nearest_stored",
            [f32(size(2**20), 8), f32(size(64), 8)],
            lambda x, centres: xp.square(x[:, None] - centres).sum(-1).argmin(1),
            tolerance=1e-2,
        ),
        Row("forces", [f32(size(6000), 3), f32(size(6000), 1)], forces),
        Row(
            "pair_energy",
            [f32(size(6000), 3), f32(size(8000), 3)],
            lambda x, y: (1 / xp.sqrt(xp.square(x[:, None] - y).sum(-1) + 0.01)).sum(),
        ),
        Row(
            "moving_max_columns",
            [f32(size(30000), size(500))],
            lambda a: windows(a, 20, 0).max(-1),
            torch=lambda a: a.unfold(0, 20, 1).amax(-1),
        ),
        Row(
            "kernel_density",
            [f32(size(10000)), f32(size(20000))],
            lambda x, samples: xp.exp(-50 * xp.square(x[:, None] - samples)).mean(1),
        ),
        Row(
            "min_plus", [f32(size(600), size(600))] * 2, lambda a, b: xp.amin(a[:, :, None] + b, 1)
        ),
        Row(
            "taps_31",
            [f32(n), f32(31)],
            lambda x, taps: xp.correlate(x, taps),
            torch=lambda x, taps: nn.conv1d(x[None, None], taps[None, None])[0, 0],
            compiled=lambda x, taps: (x.unfold(0, 31, 1) * taps).sum(-1),
        ),
        Row(
            "moving_mean_100",
            [f32(n)],
            lambda x: windows(x, 100).mean(-1),
            torch=lambda x: nn.avg_pool1d(x[None], 100, 1)[0],
        ),
        Row(
            "moving_stddev_20_f64",
            [f64(size(500), size(10000))],
            lambda a: windows(a, 20, 1).std(-1),
            torch=lambda a: a.unfold(1, 20, 1).std(-1, correction=0),
        ),
        Row(
            "max_pool_3x3",
            [f32(size(4096), 112, 112)],
            lambda a: windows(a, (3, 3), (1, 2))[:, ::2, ::2].max((3, 4)),
            torch=lambda a: nn.max_pool2d(a, 3, 2),
        ),
        Row(
            "mean_pool_2x2_f16",
            [f16(size(2**14), 56, 56)],
            lambda a: a.reshape(-1, 28, 2, 28, 2).mean((2, 4)),
            torch=lambda a: nn.avg_pool2d(a, 2),
        ),
        Row(
            "filter_7x7",
            [f32(size(3000), size(4000)), f32(7, 7)],
            lambda a, taps: library.scipy("ndimage").correlate(a, taps)[3:-3, 3:-3],
            torch=lambda a, taps: nn.conv2d(a[None, None], taps[None, None])[0, 0],
        ),
        Row(
            "erode_5x5_u8",
            [u8(size(3000), size(4000))],
            lambda a: library.scipy("ndimage").minimum_filter(a, 5)[2:-2, 2:-2],
            torch=lambda a: a.unfold(0, 5, 1).unfold(1, 5, 1).amin((2, 3)),
        ),
    ]
