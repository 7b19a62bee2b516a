"""Statements that reduce each row and use the result along it."""

from ..row import Array, Library, Row, Size, bf16, f16, f32, f64, mask


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n = size(2**26)

    def softmax(a: Array, axis: int) -> Array:
        powers = xp.exp(a - a.max(axis, keepdims=True))
        return powers / powers.sum(axis, keepdims=True)

    def layer_norm(a: Array, weight: Array, bias: Array) -> Array:
        spread = xp.sqrt(a.var(-1, keepdims=True) + 1e-5)
        return (a - a.mean(-1, keepdims=True)) / spread * weight + bias

    def instance_norm(a: Array) -> Array:
        spread = xp.sqrt(a.var((2, 3), keepdims=True) + 1e-5)
        return (a - a.mean((2, 3), keepdims=True)) / spread

    def rescale(a: Array) -> Array:
        low = xp.amin(a, -1)[:, None]
        return (a - low) / (xp.amax(a, -1)[:, None] - low)

    return [
        Row(
            "softmax_10",
            [f32(n // 10, 10).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_197",
            [f32(n // size(197), size(197)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_1000_f64",
            [f64(n // 2000, size(1000)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_2048_bf16",
            [bf16(n // 2048, size(2048, 64)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_131072",
            [f32(size(512), size(131072)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_few_rows",
            [f32(4, size(2**18)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_small",
            [f32(size(64), size(100)).signed()],
            lambda a: softmax(a, -1),
            torch=lambda a: torch.softmax(a, -1),
        ),
        Row(
            "softmax_channels",
            [f32(size(16), 21, size(400), size(500)).signed()],
            lambda a: softmax(a, 1),
            torch=lambda a: torch.softmax(a, 1),
        ),
        Row(
            "log_softmax_50257_f16",
            [f16(size(2048), size(50257)).signed()],
            lambda a: library.scipy("special").log_softmax(a, -1),
            torch=lambda a: torch.log_softmax(a, -1),
        ),
        Row(
            "logsumexp",
            [f32(n // 1000, size(1000)).signed()],
            lambda a: library.scipy("special").logsumexp(a, -1, keepdims=True),
            torch=lambda a: torch.logsumexp(a, -1, True),
        ),
        Row(
            "rms_norm_f16",
            [f16(size(32768), size(4096, 128)).signed(), f16(size(4096, 128))],
            lambda a, weight: a / xp.sqrt(xp.square(a).mean(-1, keepdims=True) + 1e-5) * weight,
            torch=lambda a, weight: nn.rms_norm(a, weight.shape, weight, 1e-5),
        ),
        Row(
            "layer_norm_64",
            [f32(n // 64, 64), f32(64), f32(64)],
            layer_norm,
            torch=lambda a, weight, bias: nn.layer_norm(a, bias.shape, weight, bias),
        ),
        Row(
            "layer_norm_768_bf16",
            [bf16(n // 768, 768).signed(), bf16(768), bf16(768)],
            layer_norm,
            torch=lambda a, weight, bias: nn.layer_norm(a, bias.shape, weight, bias),
        ),
        Row(
            "softmax_columns",
            [f32(size(4096), size(16384)).signed()],
            lambda a: softmax(a, 0),
            torch=lambda a: torch.softmax(a, 0),
        ),
        Row(
            "softmax_masked",
            [f32(size(256), size(512), size(512)).signed(), mask(size(512), size(512))],
            lambda a, m: softmax(xp.where(m, a, -1e9), -1),
            torch=lambda a, m: torch.softmax(torch.where(m, a, -1e9), -1),
        ),
        Row(
            "softmax_gradient",
            [f32(n // 3000, size(3000)), f32(n // 3000, size(3000)).signed()],
            lambda p, g: p * (g - (p * g).sum(-1, keepdims=True)),
        ),
        Row(
            "instance_norm",
            [f32(size(64), 256, size(56), size(56))],
            instance_norm,
            torch=lambda a: nn.instance_norm(a),
        ),
        Row(
            "unit_vectors_3",
            [f32(n // 4, 3)],
            lambda a: a / xp.linalg.norm(a, axis=-1, keepdims=True),
            torch=lambda a: nn.normalize(a, dim=-1),
        ),
        Row("rescale_rows", [f32(size(2000), size(30000))], rescale),
        Row(
            "standardise_columns",
            [f32(size(2**19), size(100))],
            lambda a: (a - a.mean(0)) / a.std(0),
            torch=lambda a: (a - a.mean(0)) / a.std(0, correction=0),
        ),
    ]
