// Nearly the precision and all the range of `double`, from `float` instructions. Most cards have 64
// of those for each `double` one.
#pragma once

#include <gpuarray/kernel/libm.hpp>
#include <gpuarray/kernel/real.hpp>

namespace gpuarray::detail {

/// The number `high + low`, where `low` is the rounding error of `high`: 48 bits in all.
struct float_pair {
  GPUARRAY_DETAIL_NAMED("wide_float.hpp", "", float_pair);
  float high;
  float low;
};

GPUARRAY_DETAIL_INLINE float_pair pair_of(double value) {
  const auto high = static_cast<float>(value);
  return {high, static_cast<float>(value - static_cast<double>(high))};
}

GPUARRAY_DETAIL_INLINE float_pair exact_sum(float a, float b) {
  const float sum = rounded::add(a, b);
  const float from_b = sum - a;
  return {sum, (a - (sum - from_b)) + rounded::subtract(b, from_b)};
}

GPUARRAY_DETAIL_INLINE float_pair exact_product(float a, float b) {
  const float product = rounded::multiply(a, b);
  return {product, libm::fma(a, b, -product)};
}

/// For a pair whose `low` has collected several errors.
GPUARRAY_DETAIL_INLINE float_pair normalised(float_pair x) {
  const float high = rounded::add(x.high, x.low);
  return {high, x.low - (high - x.high)};
}

// The results of these four are not normalised.

GPUARRAY_DETAIL_INLINE float_pair plus(float_pair a, float b) {
  const float_pair sum = exact_sum(a.high, b);
  return {sum.high, a.low + sum.low};
}

GPUARRAY_DETAIL_INLINE float_pair plus(float_pair a, float_pair b) {
  return plus({a.high, a.low + b.low}, b.high);
}

GPUARRAY_DETAIL_INLINE float_pair product_of(float_pair a, float b) {
  const float_pair product = exact_product(a.high, b);
  return {product.high, libm::fma(a.low, b, product.low)};
}

GPUARRAY_DETAIL_INLINE float_pair product_of(float_pair a, float_pair b) {
  const float_pair product = product_of(a, b.high);
  return {product.high, libm::fma(a.high, b.low, product.low)};
}

/// `inverse` is about `1 / b.high`.
GPUARRAY_DETAIL_INLINE float_pair quotient_of(float_pair a, float_pair b, float inverse) {
  const float guess = rounded::multiply(a.high, inverse);
  const float rest = libm::fma(-guess, b.high, a.high) + libm::fma(-guess, b.low, a.low);
  return normalised({guess, rounded::multiply(rest, inverse)});
}

/// To 22 bits, for a number between 2^-126 and 2^126.
GPUARRAY_DETAIL_INLINE float rough_inverse(float x) {
#if defined(__CUDA_ARCH__)
  return __fdividef(1, x);
#else
  return 1 / x;
#endif
}

GPUARRAY_DETAIL_INLINE float root_of(float_pair x) {
  const float guess = rounded::sqrt(x.high);
  const float rest = libm::fma(-guess, guess, x.high) + x.low;
  return guess == 0 ? guess : libm::fma(rest, rough_inverse(2 * guess), guess);
}

template <int Size>
GPUARRAY_DETAIL_INLINE float largest_of(const float (&values)[Size]) {
  float largest = libm::fabs(values[0]);
  GPUARRAY_DETAIL_UNROLL
  for (int i = 1; i < Size; ++i) largest = libm::fmax(largest, libm::fabs(values[i]));
  return largest;
}

// A sum that starts from a number larger than all of its terms finds each rounding error in fewer
// steps. No value exceeds `largest` in size.

template <int Size>
GPUARRAY_DETAIL_INLINE float_pair group_sum(const float (&values)[Size], float largest) {
  const float start = rounded::multiply(2 * Size, largest);
  float_pair sum{start, 0};
  GPUARRAY_DETAIL_UNROLL
  for (const float value : values) {
    const float next = rounded::add(sum.high, value);
    sum = {next, sum.low + rounded::subtract(value, next - sum.high)};
  }
  return {sum.high - start, sum.low};
}

template <int Size>
GPUARRAY_DETAIL_INLINE float_pair group_squares(const float (&values)[Size], float largest) {
  const float start = rounded::multiply(Size * largest, largest);
  float_pair sum{start, 0};
  GPUARRAY_DETAIL_UNROLL
  for (const float value : values) {
    const float next = libm::fma(value, value, sum.high);
    sum = {next, sum.low + libm::fma(value, value, sum.high - next)};
  }
  return {sum.high - start, sum.low};
}

GPUARRAY_DETAIL_INLINE bool is_finite_float(float x) { return libm::fabs(x) <= real_max<float>; }

/// Whether the rounding error of a product of this size is itself a normal float.
GPUARRAY_DETAIL_INLINE bool has_full_precision(float x) {
  return libm::fabs(x) >= 0x1p-100F && is_finite_float(x);
}

/// A `float_pair`, unless the number is out of its range. Then `high` is a NaN, and the rest of the
/// two holds the top 54 bits of a `double`. Arithmetic on the pair thus needs no test before it: a
/// result that is not finite is computed again, from `widened` operands.
using wide_float = float_pair;

inline constexpr int dropped_double_bits = 10;

GPUARRAY_DETAIL_INLINE double widened(wide_float x) {
  if (is_finite_float(x.high)) return static_cast<double>(x.high) + static_cast<double>(x.low);
  const uint64 bits = uint64{bit_cast<uint32>(x.high)} << 32 | bit_cast<uint32>(x.low);
  return bit_cast<double>(bits << dropped_double_bits);
}

GPUARRAY_DETAIL_INLINE wide_float narrowed(double value) {
  const float_pair pair = pair_of(value);
  if (value == 0 || (has_full_precision(pair.high) && is_finite_float(pair.high + pair.low))) {
    return pair;
  }
  const uint64 bits = bit_cast<uint64>(value) >> dropped_double_bits;
  return {bit_cast<float>(0x7fc00000U | static_cast<uint32>(bits >> 32)),
          bit_cast<float>(static_cast<uint32>(bits))};
}

/// The number `digits * 2^exponent`, for products, which soon leave any range.
struct scaled_float {
  GPUARRAY_DETAIL_NAMED("wide_float.hpp", "", scaled_float);
  float_pair digits;
  int exponent;

  /// Its digits lie between 1 and 2, unless it is 0, infinite or NaN.
  GPUARRAY_DETAIL_INLINE static scaled_float of(float x) {
    const bool is_subnormal = libm::fabs(x) < 0x1p-126F;
    const auto bits = bit_cast<uint32>(is_subnormal ? x * 0x1p24F : x);
    const auto biased = static_cast<int>(bits >> 23 & 0xffU);
    if (biased == 0 || biased == 0xff) return {{x, 0}, 0};
    return {{bit_cast<float>((bits & 0x807fffffU) | 0x3f800000U), 0},
            biased - (is_subnormal ? 127 + 24 : 127)};
  }

  /// The digits may grow by up to 64 such factors before it is `rescaled`.
  GPUARRAY_DETAIL_INLINE scaled_float times(float x) const {
    const scaled_float factor = of(x);
    return {product_of(digits, factor.digits.high), exponent + factor.exponent};
  }

  GPUARRAY_DETAIL_INLINE scaled_float times(const scaled_float& other) const {
    return {product_of(digits, other.digits), exponent + other.exponent};
  }

  GPUARRAY_DETAIL_INLINE scaled_float rescaled() const {
    if (!has_full_precision(digits.high)) return {{digits.high, 0}, 0};
    const float_pair pair = normalised(digits);
    const uint32 biased = bit_cast<uint32>(pair.high) >> 23 & 0xffU;
    const auto factor = bit_cast<float>((254 - biased) << 23);
    constexpr int most = 1 << 29;  // so that two exponents add up
    const int sum = exponent + static_cast<int>(biased) - 127;
    return {{pair.high * factor, pair.low * factor}, sum > most ? most : sum < -most ? -most : sum};
  }

  /// Of one that is `rescaled`.
  GPUARRAY_DETAIL_INLINE float value() const { return ::ldexpf(digits.high, exponent); }
};

}  // namespace gpuarray::detail
