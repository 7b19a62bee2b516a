// `pow`, `sinh` and `tanh` for AVX-512, from an exponential and a logarithm whose tables fit in
// registers.
#pragma once

#include <gpuarray/kernel/avx512_steps.hpp>
#include <gpuarray/kernel/libm.hpp>

#if defined(GPUARRAY_DETAIL_CHOOSES_VECTORS)

namespace gpuarray::detail {

/// A number is the sum of the two.
struct two_doubles {
  double high;
  double low;
};

/// log(1 + i / 16). The high parts are multiples of 2^-40.
inline constexpr two_doubles logs_of_sixteenths[] = {{0, 0},
                                                     {0x1.f0a30c012p-5, -0x1.3ab33d066d1d2p-42},
                                                     {0x1.e27076e2bp-4, -0x1.a342c2af0003cp-45},
                                                     {0x1.5ff3070a78p-3, 0x1.3d3c873e20a07p-43},
                                                     {0x1.c8ff7c79a8p-3, 0x1.a21ac25d81ef3p-43},
                                                     {0x1.1675cababcp-2, -0x1.9f1fc63382a8fp-42},
                                                     {0x1.4618bc21c4p-2, 0x1.ec27d0b7b37b3p-42},
                                                     {0x1.739d7f6bbcp-2, 0x1.0069ce24c53fbp-42},
                                                     {0x1.9f323ecbf8p-2, 0x1.84bf2b68d766fp-42},
                                                     {0x1.c8ff7c79a8p-2, 0x1.a21ac25d81ef3p-42},
                                                     {0x1.f128f5fafp-2, 0x1.bb2cd720ec44cp-44},
                                                     {0x1.0be72e4252p-1, 0x1.5056d312f7668p-42},
                                                     {0x1.1e85f5e704p-1, 0x1.a07bd8b34be7cp-46},
                                                     {0x1.307d7334f2p-1, -0x1.e83c094debc15p-42},
                                                     {0x1.41d8fe8468p-1, -0x1.aa33736867a17p-42},
                                                     {0x1.52a2d265bcp-1, 0x1.6abb9df22bc57p-43},
                                                     {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43}};

/// 2^(i / 16)
inline constexpr two_doubles powers_of_sixteenths[] = {
    {0x1p0, 0},
    {0x1.0b5586cf9890fp0, 0x1.8a62e4adc610bp-54},
    {0x1.172b83c7d517bp0, -0x1.19041b9d78a76p-55},
    {0x1.2387a6e756238p0, 0x1.9b07eb6c70573p-54},
    {0x1.306fe0a31b715p0, 0x1.6f46ad23182e4p-55},
    {0x1.3dea64c123422p0, 0x1.ada0911f09ebcp-55},
    {0x1.4bfdad5362a27p0, 0x1.d4397afec42e2p-56},
    {0x1.5ab07dd485429p0, 0x1.6324c054647adp-54},
    {0x1.6a09e667f3bcdp0, -0x1.bdd3413b26456p-54},
    {0x1.7a11473eb0187p0, -0x1.41577ee04992fp-55},
    {0x1.8ace5422aa0dbp0, 0x1.6e9f156864b27p-54},
    {0x1.9c49182a3f09p0, 0x1.c7c46b071f2bep-56},
    {0x1.ae89f995ad3adp0, 0x1.7a1cd345dcc81p-54},
    {0x1.c199bdd85529cp0, 0x1.11065895048ddp-55},
    {0x1.d5818dcfba487p0, 0x1.2ed02d75b3707p-55},
    {0x1.ea4afa2a490dap0, -0x1.e9c23179c2893p-54}};

/// `Vector` is 64 bytes of `T`.
template <class T, class Vector>
class vector_exponentials : avx512_steps<T, Vector> {
 public:
  /// exp(y log x)
  GPUARRAY_DETAIL_AVX512 static Vector pow(Vector x, Vector y) {
    const sum log_x = logarithm(x);
    const Vector exponent = y * (log_x.high + log_x.low);
    const auto [steps, entry] = nearest_power(exponent);
    Vector rest = fused(y, log_x.high, steps * -step.high);
    rest = fused(y, log_x.low, fused(steps, all(-step.low), rest));
    const Vector excess = fused(exp_tail(rest), rest * rest, rest);
    const Vector result = scaled(entry.high + fused(entry.high, excess, entry.low), steps);

    // The exponent may be too large to cut, or `x` or its reciprocal no positive normal number.
    constexpr auto least_base = static_cast<T>(is_float ? 0x1p-125 : 0x1p-1021);
    const uint32 plain = lanes_below(exponent * exponent, all(is_float ? 160 * 160 : 1100 * 1100)) &
                         lanes_below(all(least_base), x) & lanes_below(x, all(1 / least_base));
    return is_all(plain) ? result : with_other_lanes(result, plain, x, y);
  }

  GPUARRAY_DETAIL_AVX512 static Vector sinh(Vector x) {
    const sum t = expm1(magnitude(x));
    const Vector grown = t.high + t.low;
    Vector result = signed_as(T{0.5} * (grown + grown / (grown + 1)), x);
    // The exponential overflows a little sooner.
    const uint32 plain = lanes_below(magnitude(x), all(is_float ? 88 : 709));
    for (int lane = 0; !is_all(plain) && lane < lanes; ++lane) {
      if ((plain >> lane & 1U) == 0) result[lane] = libm::sinh<T>(x[lane]);
    }
    return result;
  }

  /// t / (t + 2), where t = expm1(2 |x|)
  GPUARRAY_DETAIL_AVX512 static Vector tanh(Vector x) {
    const Vector limit = all(20);  // from where the result is 1
    const sum t = expm1(2 * (magnitude(x) > limit ? limit : magnitude(x)));
    const Vector divisor = t.high + 2;
    const Vector divisor_low = t.low + (t.high - (divisor - 2));
    const Vector inverse = 1 / (divisor + divisor_low);
    const Vector ratio = (t.high + t.low) * inverse;
    const Vector rest = fused(-ratio, divisor, t.high) + fused(-ratio, divisor_low, t.low);
    return signed_as(fused(rest, inverse, ratio), x);
  }

 private:
  using base = avx512_steps<T, Vector>;
  using base::is_float, base::lanes, base::all, base::bits_of, base::fused, base::lanes_below,
      base::is_all, base::look_up, base::scaled, base::rough_reciprocal, base::exponent_of,
      base::magnitude, base::signed_as;
  using typename base::bits;

  struct sum {
    Vector high;
    Vector low;
  };
  struct power_of_2 {
    Vector steps;  // the exponent, which is a multiple of 1/16
    sum entry;     // the power for its fraction
  };
  struct parts {
    T high;
    T low;
  };
  struct table {
    alignas(64) T high[16];
    alignas(64) T low[16];
  };

  /// With a high part that is a multiple of `unit`.
  static constexpr parts cut(two_doubles x, double unit) {
    const double high = static_cast<double>(static_cast<int64>(x.high / unit)) * unit;
    return {static_cast<T>(high), static_cast<T>((x.high - high) + x.low)};
  }

  static constexpr table table_of(const two_doubles* values, double unit) {
    table result{};
    for (int i = 0; i < 16; ++i) {
      result.high[i] = cut(values[i], unit).high;
      result.low[i] = cut(values[i], unit).low;
    }
    return result;
  }

  static constexpr two_doubles log_2 = logs_of_sixteenths[16];
  /// Any exponent times log 2, plus an entry, is exact in multiples of this.
  static constexpr double log_unit = is_float ? 0x1p-16 : 0x1p-40;
  static constexpr table logs = table_of(logs_of_sixteenths, log_unit);
  static constexpr table powers = table_of(powers_of_sixteenths, is_float ? 0x1p-23 : 0x1p-52);
  /// log 2, with a high part whose product with any `steps` is exact.
  static constexpr parts step = cut(log_2, is_float ? 0x1p-11 : 0x1p-36);

  static constexpr double log_series(int n) { return (n % 2 == 0 ? -1.0 : 1.0) / n; }
  static constexpr double exp_series(int n) { return n == 0 ? 1 : exp_series(n - 1) / n; }

  /// The one nearest to exp(x).
  GPUARRAY_DETAIL_AVX512_STEP power_of_2 nearest_power(Vector x) {
    constexpr auto rounder = static_cast<T>(is_float ? 0x1.8p19 : 0x1.8p48);
    const Vector shifted = fused(x, all(static_cast<T>(1 / log_2.high)), all(rounder));
    return {shifted - rounder,
            {look_up(powers.high, bits_of(shifted)), look_up(powers.low, bits_of(shifted))}};
  }

  /// (exp(x) - 1 - x) / x^2, up to half a step from 0.
  GPUARRAY_DETAIL_AVX512_STEP Vector exp_tail(Vector x) {
    return polynomial<exp_series, 2, is_float ? 4 : 8>(x, x * x);
  }

  /// `x` is not negative.
  GPUARRAY_DETAIL_AVX512_STEP sum expm1(Vector x) {
    const auto [steps, entry] = nearest_power(x);
    const Vector exact = fused(steps, all(-step.high), x);
    const Vector rest = fused(steps, all(-step.low), exact);
    const Vector tail = fused(exp_tail(rest), rest * rest, steps * -step.low);
    const Vector power = scaled(entry.high, steps);
    const Vector high = fused(power, exact, power - 1);
    const Vector error = fused(power, exact, (power - 1) - high);
    return {high, fused(power, tail, error + scaled(entry.low, steps))};
  }

  /// To about ten bits more than a `T` has, since `y` magnifies the error.
  GPUARRAY_DETAIL_AVX512_STEP sum logarithm(Vector x) {
    // With five bits of 1 / x, r = x * inverse - 1 is exact, and at most about 1/32.
    constexpr int dropped = is_float ? 19 : 48;
    const bits leading =
        (bits_of(rough_reciprocal(x)) + (signed_of_size<sizeof(T)>{1} << (dropped - 1))) >> dropped;
    const auto inverse = reinterpret_cast<Vector>(leading << dropped);
    const Vector r = fused(x, inverse, all(-1));

    // log x = log(1 + r) - log(inverse)
    const Vector scale = exponent_of(inverse);
    constexpr parts octave = cut(log_2, log_unit);
    const Vector known = fused(scale, all(octave.high), look_up(logs.high, leading));
    const Vector known_low = fused(scale, all(octave.low), look_up(logs.low, leading));

    // The terms r and -r^2 / 2 are added with their rounding errors.
    const Vector linear = r - known;
    const Vector half = r * T{-0.5};
    const Vector high = fused(half, r, linear);
    const Vector errors = ((r - (linear + known)) - known_low) + fused(half, r, linear - high);
    const Vector square = r * r;
    return {high,
            fused(polynomial<log_series, 3, is_float ? 7 : 12>(r, square), square * r, errors)};
  }

  /// The terms `First` to `Last` of a series, over x^First. Two at a time shorten the chain.
  template <double (*Coefficient)(int), int First, int Last>
  GPUARRAY_DETAIL_AVX512_STEP Vector polynomial(Vector x, Vector square) {
    constexpr auto first = static_cast<T>(Coefficient(First));
    constexpr auto second = static_cast<T>(Coefficient(First + 1));
    if constexpr (First == Last) {
      return all(first);
    } else if constexpr (First + 1 == Last) {
      return fused(x, all(second), all(first));
    } else {
      return fused(polynomial<Coefficient, First + 2, Last>(x, square), square,
                   fused(x, all(second), all(first)));
    }
  }

  GPUARRAY_DETAIL_AVX512 GPUARRAY_DETAIL_NOINLINE static Vector with_other_lanes(Vector result,
                                                                                 uint32 done,
                                                                                 Vector x,
                                                                                 Vector y) {
    for (int lane = 0; lane < lanes; ++lane) {
      if ((done >> lane & 1U) == 0) result[lane] = libm::pow<T, T>(x[lane], y[lane]);
    }
    return result;
  }
};

}  // namespace gpuarray::detail

#endif
