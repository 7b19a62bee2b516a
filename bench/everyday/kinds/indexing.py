"""Gathers and scatters."""

from ..row import Array, Library, Row, Size, f16, f32, f64, i32, i64, mask, u8

UNORDERED = "of equal indices, the peers let any win"


def put(x: Array, at: Array, values: Array) -> Array:
    x[at] = values
    return x


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n, side = size(2**24), size(5000)

    def add_at(x: Array, at: Array, values: Array) -> Array:
        xp.add.at(x, at, values)
        return x

    return [
        Row("take", [f32(n), i64(n).below(n)], lambda x, at: x.take(at)),
        Row(
            "take_small",
            [f32(size(10**4)), i64(size(10**4)).below(size(10**4))],
            lambda x, at: x.take(at),
        ),
        Row(
            "table_of_bytes",
            [u8(256), u8(4 * n)],
            lambda table, image: table[image],
            torch=lambda table, image: table[image.int()],
        ),
        Row(
            "embedding_f16",
            [f16(size(50000), 768), i64(size(2**16)).below(size(50000)).skewed()],
            lambda table, ids: table[ids],
            torch=lambda table, ids: nn.embedding(ids, table),
        ),
        Row(
            "take_rows_of_3",
            [f32(n // 16, 3), i32(n // 2).below(n // 16)],
            lambda points, at: points[at],
        ),
        Row(
            "take_columns",
            [f32(side, side), i64(side // 2).below(side)],
            lambda a, at: a.take(at, 1),
            torch=lambda a, at: a.index_select(1, at),
        ),
        Row(
            "take_along_rows",
            [f32(side, side), i64(side, side).below(side)],
            lambda a, at: xp.take_along_axis(a, at, 1),
            torch=lambda a, at: a.gather(1, at),
        ),
        Row(
            "pairs_of_indices",
            [f64(side, side), i64(n // 2).below(side), i64(n // 2).below(side)],
            lambda a, i, j: a[i, j],
        ),
        Row(
            "submatrix",
            [f32(side, side), i64(side // 2).below(side), i64(side // 2).below(side)],
            lambda a, i, j: a[i[:, None], j],
        ),
        Row("subset_sum", [i64(n).below(n // 8), f32(n // 8)], lambda at, x: x[at].sum()),
        Row("put_permutation", [f32(n), i64(n).permutation(), f32(n)], put),
        Row("put_rows", [f32(n // 32, 100), i64(n // 32).permutation(), f32(n // 32, 100)], put),
        Row(
            "put_small",
            [f32(size(10**4)), i64(size(10**4)).permutation(), f32(size(10**4))],
            put,
            inexact=UNORDERED,
        ),
        Row(
            "add_at",
            [f32(n // 16), i64(n).below(n // 16), f32(n)],
            add_at,
            torch=lambda x, at, values: x.index_add_(0, at, values),
        ),
        Row(
            "add_at_skewed",
            [f64(1000), i64(n // 4).below(1000).skewed(), f64(n // 4)],
            add_at,
            torch=lambda x, at, values: x.index_add_(0, at, values),
        ),
        Row(
            "add_at_rows",
            [f32(n // 512, 64), i64(n // 32).below(n // 512), f32(n // 32, 64)],
            add_at,
            torch=lambda a, at, values: a.index_add_(0, at, values),
        ),
        Row(
            "update_all",
            [f32(n // 8), i64(n // 8).permutation(), f32(n // 8)],
            lambda x, at, values: put(x, at, x[at] + values),
            inexact=UNORDERED,
        ),
        Row(
            "masked_fill",
            [f32(2 * n), mask(2 * n)],
            lambda x, chosen: put(x, chosen, 0),
            torch=lambda x, chosen: x.masked_fill_(chosen, 0),
        ),
        Row(
            "copy_where",
            [f32(2 * n), f32(2 * n), mask(2 * n)],
            lambda x, y, chosen: xp.copyto(x, y, where=chosen) or x,
            torch=lambda x, y, chosen: x.copy_(torch.where(chosen, y, x)),
        ),
    ]
