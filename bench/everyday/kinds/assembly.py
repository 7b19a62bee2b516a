"""Arrays made from other arrays, and from nothing."""

from ..row import Library, Row, Size, extents, f16, f32, f64, i64, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n, side, device = size(2**25), size(8192), library.device
    return [
        Row(
            "concatenate",
            [f32(n), f32(n // 2), f32(n // 3)],
            lambda a, b, c: xp.concatenate([a, b, c]),
        ),
        Row(
            "concatenate_columns_f16",
            [f16(n // 64, 100), f16(n // 64, 7)],
            lambda a, b: xp.concatenate([a, b], 1),
        ),
        Row("concatenate_small", [f32(size(1000))] * 3, lambda a, b, c: xp.concatenate([a, b, c])),
        Row("stack_256", [f32(256, size(1000)).split()], lambda parts: xp.stack(parts)),
        Row("stack_last", [f32(n)] * 3, lambda x, y, z: xp.stack([x, y, z], -1)),
        Row("stack_last_u8", [u8(side, side // 2)] * 3, lambda r, g, b: xp.stack([r, g, b], -1)),
        Row("stack_last_40", [f32(40, n // 32).split()], lambda parts: xp.stack(parts, -1)),
        Row("stack_expressions", [f32(n)] * 2, lambda x, y: xp.stack([x + y, x - y], -1)),
        Row(
            "pad_image_u8",
            [u8(size(512), 224, 224, 3)],
            lambda a: xp.pad(a, ((0, 0), (4, 4), (4, 4), (0, 0)), "edge"),
            torch=lambda a: nn.pad(a, (0, 0, 4, 4, 4, 4), "replicate"),
        ),
        Row("tile", [f32(size(1000), size(1100))], lambda a: xp.tile(a, (8, 6))),
        Row(
            "repeat_3",
            [f32(n // 2)],
            lambda x: xp.repeat(x, 3),
            torch=lambda x: x.repeat_interleave(3),
        ),
        Row(
            "repeat_heads_f16",
            [f16(8, 8, size(2048), 128)],
            lambda a: xp.repeat(a, 4, 1),
            torch=lambda a: a.repeat_interleave(4, 1),
        ),
        Row(
            "repeat_counts",
            [f32(n // 8), i64(n // 8).below(8)],
            lambda x, counts: xp.repeat(x, counts),
            torch=lambda x, counts: x.repeat_interleave(counts),
        ),
        Row(
            "repeat_skewed_counts",
            [f32(size(10**4)), i64(size(10**4)).below(10**4).skewed()],
            lambda x, counts: xp.repeat(x, counts),
            torch=lambda x, counts: x.repeat_interleave(counts),
        ),
        Row("roll_2d", [f32(side, side)], lambda a: xp.roll(a, (3, -5), (0, 1))),
        Row("roll_small", [f64(size(10**4))], lambda x: xp.roll(x, 1)),
        Row(
            "pad_constant",
            [f32(side, side)],
            lambda a: xp.pad(a, 2),
            torch=lambda a: nn.pad(a, (2, 2, 2, 2)),
        ),
        Row(
            "pad_reflect_f16",
            [f16(size(2**14), 56, 56)],
            lambda a: xp.pad(a, ((0, 0), (3, 3), (3, 3)), "reflect"),
            torch=lambda a: nn.pad(a, (3, 3, 3, 3), "reflect"),
        ),
        Row(
            "pad_wrap_3d_f64",
            [f64(size(256), size(256), size(256))],
            lambda a: xp.pad(a, 1, "wrap"),
            torch=lambda a: nn.pad(a[None], (1,) * 6, "circular")[0],
        ),
        Row(
            "meshgrid",
            [f32(side), f32(side - 1)],
            lambda x, y: tuple(xp.meshgrid(x, y, indexing="xy")),
            torch=lambda x, y: tuple(g.contiguous() for g in xp.meshgrid(x, y, indexing="xy")),
        ),
        Row("diff", [f32(side, side)], lambda a: xp.diff(a, 2)),
        Row("outer", [f32(side)] * 2, lambda x, y: xp.outer(x, y)),
        Row(
            "triangles",
            [f32(size(200), size(500), size(500))],
            lambda a: xp.tril(a) - xp.triu(a, 1),
        ),
        Row(
            "zeros",
            [extents(2 * n)],
            lambda shape: xp.zeros(shape, "float32"),
            torch=lambda shape: torch.zeros(shape, device=device),
        ),
        Row(
            "arange_i64",
            [extents(n)],
            lambda shape: xp.arange(shape[0]),
            torch=lambda shape: torch.arange(shape[0], device=device),
        ),
        Row(
            "linspace",
            [extents(n)],
            lambda shape: xp.linspace(0, 1, shape[0], dtype="float32"),
            torch=lambda shape: torch.linspace(0, 1, shape[0], device=device),
        ),
        Row(
            "eye",
            [extents(side)],
            lambda shape: xp.eye(shape[0], dtype="float32"),
            torch=lambda shape: torch.eye(shape[0], device=device),
        ),
    ]
