// Elementwise functions, types and broadcasts, and the host's cost of small statements.
#include "../row.hpp"

namespace everyday {
namespace {

const kind elementwise_rows("elementwise", [](const kind& row) {
  row("arithmetic", [](f32 x, f32 y) {
    return square(x - y) / (abs(y) + 1) + sign(x) * sqrt(abs(x)) - reciprocal(y + 3);
  });
  row("exponentials",
      [](f32 x) { return exp2(x) + expm1(x) + log2(x + 1) + log10(x + 2) * log1p(x); });
  row("angles", [](f32 x) { return sin(x) * cos(deg2rad(x)) + tan(x / 2) + rad2deg(sinc(x)); });
  row("inverse_angles",
      [](f32 x, f32 y) { return arcsin(x) + arccos(y) * arctan(x) + arctan2(x, y) * hypot(x, y); });
  row("hyperbolic",
      [](f32 x) { return sinh(x) / cosh(x) + arcsinh(x) + arccosh(x + 2) + arctanh(x / 2); });
  row("powers", [](f32 x, f32 y) { return pow(x, y) + pow(x, 2.5) + cbrt(y); });
  row("logaddexp", [](f32 x, f32 y) { return logaddexp(x, y) - logaddexp2(x, y); });
  row("rounding", [](f32 x) {
    return floor(x) + ceil(x * 4) + trunc(x * 2) + rint(x * 8) + fmod(x, 0.75) + x % 0.5;
  });
  row("cleaning",
      [](f32 x, f32 y) { return clip(nan_to_num(x), 0.25, 0.75) + copysign(fmax(x, y), y); });
  row("predicates",
      [](f32 x, f32 y) { return (isnan(x) || isclose(x, y)) != (signbit(y) && !isinf(y)); });
  row("frexp", [](f32 x) { return eval(frexp(x)); });
  row("gelu_bf16", [](bf16 x) { return 0.5 * x * (1 + erf(x * 0.70710678)); });
  row("swiglu_f16", [](f16 x, f16 y) { return x / (1 + exp(-x)) * y; });
  row("tanh_f16", [](f16 x) { return tanh(x); });
  row("damped_wave_f64", [](f64 t) { return exp(-t) * sin(30 * t) + log(t + 1); });
  row("product_c64", [](c64 x, c64 y) { return x * conj(y); });
  row("polar_c64", [](c64 x) { return ga::eval(abs(x), angle(x)); });
  row("exp_quotient_c128", [](c128 x, c128 y) { return exp(x) / y; });
  row("bits_i32", [](i32 x, i32 y) { return ((x << 3) ^ (y >> 2)) & (~x | y); });
  row("digits_i64", [](i64 x) { return floor_divide(x, 1000) + x % 7; });
  row("posterise_u8", [](u8 x) { return floor_divide(x, 24) * 24; });
  row("gcd_i32", [](i32 x, i32 y) { return gcd(x, y); });
  row("logic_bool", [](mask a, mask b, mask c) { return (a & b) | ~c; });
  row("difference_u8", [](u8 a, u8 b) { return maximum(a, b) - minimum(a, b); });
  row("cast_f32_f16", [](f32 x) { return x.astype<ga::float16>(); });
  row("cast_i16_f32", [](i16 x) { return x.astype<float>() / 32768; });
  row("cast_f64_i32", [](f64 x) { return x.astype<std::int32_t>(); });
  row("where_mask", [](mask m, f32 x) { return where(m, x, 0); });
  row("column_and_row", [](f32 a, f32 column, f32 line) { return a * column + line; });
  row("channel_scale_f16",
      [](f16 x, f16 scale, f16 shift) { return maximum(x * scale + shift, 0); });
  row("inner_axis_3",
      [](f32 points, f32 weight, f32 origin) { return (points - origin) * weight; });
  row("small_sum", [](f32 x, f32 y) { return x + y; });
  row("small_in_place", [](f32 x, f32 y) {
    auto z = x;
    z += y;
    return z;
  });
  row("small_slices", [](f64 a) { return a(from(1), every) - a(slice(-1), every); });
  row("cached_saxpy", [](f32 x, f32 y) { return 3 * x + y; });
});

}  // namespace
}  // namespace everyday
