"""Random draws, which are compared by their moments."""

from functools import cache

from ..row import Library, Row, Size, extents, f16, f32


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n, device = size(2**24), library.device
    rng = cache(lambda: xp.random.default_rng(1))
    return [
        Row(
            "uniform",
            [extents(4 * n)],
            lambda shape: rng().random(shape, dtype="float32"),
            torch=lambda shape: torch.rand(shape, device=device),
            compare="moments",
        ),
        Row(
            "normal",
            [extents(4 * n)],
            lambda shape: rng().standard_normal(shape, dtype="float32"),
            torch=lambda shape: torch.randn(shape, device=device),
            compare="moments",
        ),
        Row(
            "normal_f64",
            [extents(n)],
            lambda shape: rng().standard_normal(shape),
            torch=lambda shape: torch.randn(shape, dtype=torch.float64, device=device),
            compare="moments",
        ),
        Row(
            "normal_small",
            [extents(size(1000))],
            lambda shape: rng().standard_normal(shape, dtype="float32"),
            torch=lambda shape: torch.randn(shape, device=device),
            compare="moments",
        ),
        Row(
            "lognormal",
            [extents(n)],
            lambda shape: xp.exp(0.5 * rng().standard_normal(shape, dtype="float32")),
            torch=lambda shape: torch.empty(shape, device=device).log_normal_(0, 0.5),
            compare="moments",
        ),
        Row(
            "exponential",
            [extents(n)],
            lambda shape: rng().standard_exponential(shape, dtype="float32"),
            torch=lambda shape: torch.empty(shape, device=device).exponential_(),
            compare="moments",
        ),
        Row(
            "integers",
            [extents(n)],
            lambda shape: rng().integers(0, 1000, shape),
            torch=lambda shape: torch.randint(1000, shape, device=device),
            compare="moments",
        ),
        Row(
            "bernoulli",
            [extents(4 * n)],
            lambda shape: rng().random(shape, dtype="float32") < 0.3,
            torch=lambda shape: torch.empty(shape, dtype=torch.bool, device=device).bernoulli_(0.3),
            compare="moments",
        ),
        Row(
            "poisson_3",
            [extents(n)],
            lambda shape: rng().poisson(3, shape),
            torch=lambda shape: torch.poisson(torch.full(shape, 3.0, device=device)),
            compare="moments",
        ),
        Row(
            "poisson_20",
            [extents(n)],
            lambda shape: rng().poisson(20, shape),
            torch=lambda shape: torch.poisson(torch.full(shape, 20.0, device=device)),
            compare="moments",
        ),
        Row(
            "permutation",
            [extents(n // 4)],
            lambda shape: xp.random.permutation(shape[0]),
            torch=lambda shape: torch.randperm(shape[0], device=device),
            compare="moments",
        ),
        Row(
            "poisson_means",
            [f32(n).below(100).skewed()],
            lambda means: rng().poisson(means),
            torch=lambda means: torch.poisson(means),
            compare="moments",
        ),
        Row(
            "dropout_f16",
            [f16(4 * n)],
            lambda x: xp.where(rng().random(x.shape, dtype="float32") < 0.9, x / 0.9, 0),
            torch=lambda x: nn.dropout(x, 0.1),
            compare="moments",
        ),
    ]
