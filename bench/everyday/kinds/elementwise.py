"""Elementwise functions, types and broadcasts, and the host's cost of small statements."""

from ..row import Library, Row, Size, bf16, c64, c128, f16, f32, f64, i16, i32, i64, mask, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch, nn = library.xp, library.torch, library.nn
    n, side = size(2**25), size(6000)
    return [
        Row(
            "arithmetic",
            [f32(n).signed()] * 2,
            lambda x, y: (
                xp.square(x - y) / (abs(y) + 1)
                + xp.sign(x) * xp.sqrt(abs(x))
                - xp.reciprocal(y + 3)
            ),
        ),
        Row(
            "exponentials",
            [f32(n)],
            lambda x: xp.exp2(x) + xp.expm1(x) + xp.log2(x + 1) + xp.log10(x + 2) * xp.log1p(x),
        ),
        Row(
            "angles",
            [f32(n).signed()],
            lambda x: xp.sin(x) * xp.cos(xp.deg2rad(x)) + xp.tan(x / 2) + xp.rad2deg(xp.sinc(x)),
        ),
        Row(
            "inverse_angles",
            [f32(n)] * 2,
            lambda x, y: (
                xp.arcsin(x) + xp.arccos(y) * xp.arctan(x) + xp.arctan2(x, y) * xp.hypot(x, y)
            ),
        ),
        Row(
            "hyperbolic",
            [f32(n)],
            lambda x: (
                xp.sinh(x) / xp.cosh(x) + xp.arcsinh(x) + xp.arccosh(x + 2) + xp.arctanh(x / 2)
            ),
        ),
        Row(
            "powers",
            [f32(n)] * 2,
            lambda x, y: x**y + x**2.5 + xp.cbrt(y),
            torch=lambda x, y: x**y + x**2.5 + y ** (1 / 3),
        ),
        Row(
            "logaddexp",
            [f32(n).signed()] * 2,
            lambda x, y: xp.logaddexp(x, y) - xp.logaddexp2(x, y),
        ),
        Row(
            "rounding",
            [f32(n).signed()],
            lambda x: (
                xp.floor(x)
                + xp.ceil(x * 4)
                + xp.trunc(x * 2)
                + xp.round(x * 8)
                + xp.fmod(x, 0.75)
                + x % 0.5
            ),
        ),
        Row(
            "cleaning",
            [f32(n).with_nans(), f32(n).signed()],
            lambda x, y: xp.clip(xp.nan_to_num(x), 0.25, 0.75) + xp.copysign(xp.fmax(x, y), y),
        ),
        Row(
            "predicates",
            [f32(n).with_nans(), f32(n).signed()],
            lambda x, y: (xp.isnan(x) | xp.isclose(x, y)) != (xp.signbit(y) & ~xp.isinf(y)),
        ),
        Row("frexp", [f32(n)], lambda x: tuple(xp.frexp(x))),
        Row(
            "gelu_bf16",
            [bf16(n).signed()],
            lambda x: 0.5 * x * (1 + library.scipy("special").erf(x * 0.70710678)),
            torch=lambda x: nn.gelu(x),
        ),
        Row(
            "swiglu_f16",
            [f16(n).signed()] * 2,
            lambda x, y: x / (1 + xp.exp(-x)) * y,
            torch=lambda x, y: nn.silu(x) * y,
        ),
        Row("tanh_f16", [f16(n).signed()], lambda x: xp.tanh(x)),
        Row("damped_wave_f64", [f64(n)], lambda t: xp.exp(-t) * xp.sin(30 * t) + xp.log(t + 1)),
        Row("product_c64", [c64(n).signed()] * 2, lambda x, y: x * y.conj()),
        Row("polar_c64", [c64(n).signed()], lambda x: (abs(x), xp.angle(x))),
        Row("exp_quotient_c128", [c128(n // 4).within(1, 2)] * 2, lambda x, y: xp.exp(x) / y),
        Row("bits_i32", [i32(n).below(2**20)] * 2, lambda x, y: ((x << 3) ^ (y >> 2)) & (~x | y)),
        Row("digits_i64", [i64(n).within(-(2**20), 2**20)], lambda x: x // 1000 + x % 7),
        Row("posterise_u8", [u8(4 * n)], lambda x: x // 24 * 24),
        Row("gcd_i32", [i32(n // 4).below(2**20)] * 2, lambda x, y: xp.gcd(x, y)),
        Row("logic_bool", [mask(4 * n)] * 3, lambda a, b, c: (a & b) | ~c),
        Row("difference_u8", [u8(4 * n)] * 2, lambda a, b: xp.maximum(a, b) - xp.minimum(a, b)),
        Row("cast_f32_f16", [f32(2 * n)], lambda x: x.astype("float16"), torch=lambda x: x.half()),
        Row(
            "cast_i16_f32",
            [i16(2 * n)],
            lambda x: x.astype("float32") / 32768,
            torch=lambda x: x / 32768,
        ),
        Row(
            "cast_f64_i32",
            [f64(n).below(1000)],
            lambda x: x.astype("int32"),
            torch=lambda x: x.int(),
        ),
        Row("where_mask", [mask(n), f32(n)], lambda m, x: xp.where(m, x, 0)),
        Row(
            "column_and_row",
            [f32(side, side + 1), f32(side, 1), f32(side + 1)],
            lambda a, column, line: a * column + line,
        ),
        Row(
            "channel_scale_f16",
            [f16(size(256), 512, 14, 14).signed(), f16(512, 1, 1), f16(512, 1, 1)],
            lambda x, scale, shift: xp.maximum(x * scale + shift, 0),
            torch=lambda x, scale, shift: torch.relu(x * scale + shift),
        ),
        Row(
            "inner_axis_3",
            [f32(n // 2, 3), f32(n // 2, 1), f32(3)],
            lambda points, weight, origin: (points - origin) * weight,
        ),
        Row("small_sum", [f32(size(1000))] * 2, lambda x, y: x + y),
        Row(
            "small_in_place",
            [f32(size(1000))] * 2,
            lambda x, y: x.__iadd__(y),
            torch=lambda x, y: x.add_(y),
        ),
        Row("small_slices", [f64(size(100), size(90))], lambda a: a[1:] - a[:-1]),
        Row(
            "cached_saxpy",
            [f32(size(2**20))] * 2,
            lambda x, y: 3 * x + y,
            torch=lambda x, y: torch.add(y, x, alpha=3),
        ),
    ]
