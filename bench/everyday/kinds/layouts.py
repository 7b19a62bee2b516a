"""Transposes, strides, small inner axes and images of bytes."""

from ..row import Array, Library, Row, Size, bf16, f16, f32, f64, u8


def grey(x: Array) -> Array:
    return 0.299 * x[..., 0] + 0.587 * x[..., 1] + 0.114 * x[..., 2]


def rows(size: Size, library: Library) -> list[Row]:
    xp = library.xp
    frames, h, w = size(16), size(1080), size(1920, 8)
    side, other = size(8192), size(6000)
    return [
        Row(
            "image_to_planes",
            [u8(frames, h, w, 3), f32(3, 1, 1), f32(3, 1, 1).within(1, 2), f32(frames, 3, h, w)],
            lambda x, centre, spread, out: xp.divide(
                x.transpose(0, 3, 1, 2).astype("float32") / 255 - centre, spread, out=out
            ),
            torch=lambda x, centre, spread, _: (
                (x.permute(0, 3, 1, 2) / 255 - centre) / spread
            ).contiguous(),
        ),
        Row(
            "planes_to_image",
            [f32(frames, 3, h, w), u8(frames, h, w, 3)],
            lambda x, _: xp.clip(x.transpose(0, 2, 3, 1) * 255, 0, 255).astype("uint8", order="C"),
            torch=lambda x, _: (x.permute(0, 2, 3, 1) * 255).clamp(0, 255).byte().contiguous(),
        ),
        Row(
            "swap_channels",
            [u8(frames, h, w, 3)],
            lambda x: x[..., ::-1].copy(),
            torch=lambda x: x.flip(-1),
        ),
        Row(
            "drop_alpha",
            [u8(frames, h, w, 4)],
            lambda x: x[..., :3].copy(),
            torch=lambda x: x[..., :3].contiguous(),
        ),
        Row(
            "grey",
            [u8(frames, h, w, 3)],
            lambda x: grey(x.astype("float32")),
            torch=lambda x: grey(x),
        ),
        Row(
            "mirror_image",
            [u8(frames, h, w, 3)],
            lambda x: x[:, :, ::-1].copy(),
            torch=lambda x: x.flip(2),
        ),
        Row(
            "crop_image",
            [u8(frames, h, w, 3)],
            lambda x: x[:, 3:-3, 5:-5].copy(),
            torch=lambda x: x[:, 3:-3, 5:-5].contiguous(),
        ),
        Row(
            "transpose_u8",
            [u8(2 * side, 2 * other), u8(2 * other, 2 * side)],
            lambda a, _: a.T.copy(),
            torch=lambda a, _: a.T.contiguous(),
        ),
        Row(
            "transpose_f16",
            [f16(side, other), f16(other, side)],
            lambda a, _: a.T.copy(),
            torch=lambda a, _: a.T.contiguous(),
        ),
        Row(
            "transpose_thin",
            [f32(size(2**23), 5), f32(5, size(2**23))],
            lambda a, _: a.T.copy(),
            torch=lambda a, _: a.T.contiguous(),
        ),
        Row(
            "transpose_stack",
            [f32(size(2**20), 6, 6)] * 2,
            lambda a, _: a.swapaxes(1, 2).copy(),
            torch=lambda a, _: a.mT.contiguous(),
        ),
        Row(
            "split_heads_bf16",
            [bf16(16, size(2048), 32, 64), bf16(16, 32, size(2048), 64)],
            lambda a, _: a.swapaxes(1, 2).copy(),
            torch=lambda a, _: a.transpose(1, 2).contiguous(),
        ),
        Row(
            "channels_last_f16",
            [f16(size(256), 96, 55, 55), f16(size(256), 55, 55, 96)],
            lambda a, _: a.transpose(0, 2, 3, 1).copy(),
            torch=lambda a, _: a.permute(0, 2, 3, 1).contiguous(),
        ),
        Row("symmetrise_f64", [f64(other, other)], lambda a: (a + a.T) / 2),
        Row("every_second", [f32(2 * side, other)], lambda a: a[::2, ::2] * 2),
        Row("columns_of_3", [f32(size(2**24), 3)], lambda p: p[:, 0] * p[:, 1] + p[:, 2]),
    ]
