// The Bessel function I0, window functions, and the steps that `unwrap` takes back.
#pragma once

#include <gpuarray/kernel/convert.hpp>
#include <gpuarray/kernel/ops/arithmetic.hpp>

namespace gpuarray::detail {

/// By Horner's rule. The constant comes first.
template <class T, class... Higher>
GPUARRAY_DETAIL_INLINE T polynomial_at([[maybe_unused]] T x, T constant, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return constant;
  } else {
    return constant + times(x, polynomial_at(x, higher...));
  }
}

/// Each polynomial is a least-squares fit of the relative error at Chebyshev's nodes, redone as
/// each coefficient was rounded. That error is below the unit roundoff.
template <class T>
struct bessel_i0 {
  static constexpr T least_large = is_same<T, float> ? 9 : 16;

  /// I0(x) below `least_large`.
  GPUARRAY_DETAIL_INLINE static T of_square(T square) {
    if constexpr (is_same<T, float>) {
      return polynomial_at(square, 1.F, 0.25F, 0.0156250037F, 0.000434025715F, 6.78208926e-06F,
                           6.77778758e-08F, 4.73042439e-10F, 2.3362022e-12F, 1.0661691e-14F,
                           1.47439849e-17F, 1.54207792e-19F);
    } else {
      return polynomial_at(square, 1.0, 0.25, 0.015625000000000038, 0.00043402777777774875,
                           6.78168402778605e-06, 6.781684027655067e-08, 4.709502798164142e-10,
                           2.402807543106644e-12, 9.385967250450612e-15, 2.896902634011444e-17,
                           7.242274794258344e-20, 1.4963079836582555e-22, 2.5981284445211557e-25,
                           3.8398250734581556e-28, 4.92399786956535e-31, 5.322498513282129e-34,
                           5.836431902453749e-37, 3.0034360334403796e-40, 7.041082462851586e-43,
                           -2.5510486415605443e-46, 5.517424976315035e-49);
    }
  }

  /// I0(x) sqrt(x) / exp(x) from there on.
  GPUARRAY_DETAIL_INLINE static T of_inverse(T inverse) {
    if constexpr (is_same<T, float>) {
      return polynomial_at(inverse, 0.398942292F, 0.0498637073F, 0.0283146929F, 0.0233363714F,
                           0.0937124789F);
    } else {
      return polynomial_at(inverse, 0.39894228040143265, 0.049867785050284705, 0.02805062901730318,
                           0.029219425870121593, 0.04473922351638033, 0.09085861906956731,
                           0.21467780723737212, 1.165949883119265, -8.340578697521869,
                           163.24663383308803, -1229.655082644579, 5084.027214854978);
    }
  }

  GPUARRAY_DETAIL_INLINE static T inverse_root(T x) {
#if defined(__CUDA_ARCH__)
    if constexpr (is_same<T, double>) return ::rsqrt(x);
    if constexpr (is_same<T, float>) return __frsqrt_rn(x);
#else
    return rounded::divide(T{1}, rounded::sqrt(x));
#endif
  }

  /// For `x >= 0`, I0(x) is `factor * exp(exponent)`.
  GPUARRAY_DETAIL_INLINE explicit bessel_i0(T x) {
    if (x < least_large) {
      factor = of_square(x * x);
      exponent = 0;
    } else {
      const T root = inverse_root(x);
      factor = of_inverse(root * root) * root;
      exponent = x;
    }
  }

  T factor;
  T exponent;
};

namespace op {

struct i0 {
  GPUARRAY_DETAIL_NAMED("numerics/windows.hpp", "op::", i0);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    if (is_infinite_real(x)) return libm::fabs(x);
    const bessel_i0<T> value(libm::fabs(x));
    if (value.exponent == 0) return value.factor;
    // The exponential overflows sooner than the result.
    const T root = libm::exp(value.exponent / 2);
    return value.factor * root * root;
  }
};

/// Where element `index` of a window lies, from -1 to 1. A single one lies at 0.
GPUARRAY_DETAIL_INLINE double place_in_window(int64 index, int64 length) {
  return length == 1
             ? 0
             : static_cast<double>(2 * index + 1 - length) / static_cast<double>(length - 1);
}

/// A sum of cosines and a triangle, with these heights.
struct classic_window {
  GPUARRAY_DETAIL_NAMED("numerics/windows.hpp", "op::", classic_window);
  int64 length;
  double constant;
  double first_cosine;
  double second_cosine;
  double slope;

  GPUARRAY_DETAIL_INLINE double operator()(int64 index) const {
    if (length == 1) return 1;
    const double place = libm::fabs(place_in_window(index, length));
    if (slope != 0) return constant - times(slope, place);
    const double cosine = libm::cos(3.141592653589793 * place);
    return constant + times(first_cosine, cosine) +
           times(second_cosine, times(2 * cosine, cosine) - 1);
  }
};

struct kaiser_window {
  GPUARRAY_DETAIL_NAMED("numerics/windows.hpp", "op::", kaiser_window);
  int64 length;
  double beta;
  bessel_i0<double> peak;

  GPUARRAY_DETAIL_INLINE double operator()(int64 index) const {
    if (length == 1) return 1;
    const double place = place_in_window(index, length);
    const double share = (1 - place) * (1 + place);
    if (peak.exponent == 0) return bessel_i0<double>::of_square(beta * beta * share) / peak.factor;
    const bessel_i0<double> value(beta * libm::sqrt(share));
    return value.factor / peak.factor * libm::exp(value.exponent - peak.exponent);
  }
};

/// What has to be added to a step between neighbours to bring it within half a period.
template <class T>
struct period_correction {
  GPUARRAY_DETAIL_NAMED("numerics/windows.hpp", "op::", period_correction, T);
  T period;
  T half;
  /// Smaller steps stay as they are.
  conditional_t<is_integer<T>, double, T> least_jump;
  /// Then a step of half a period could go either way, and keeps its sign.
  bool is_even;

  GPUARRAY_DETAIL_INLINE T operator()(T step) const {
    if (static_cast<decltype(least_jump)>(absolute{}(step)) < least_jump) return 0;
    const T shifted = remainder{}(add{}(step, half), period);
    const T nearest = is_even && shifted == 0 && step > 0 ? half : subtract{}(shifted, half);
    return subtract{}(nearest, step);
  }
};

}  // namespace op
}  // namespace gpuarray::detail
