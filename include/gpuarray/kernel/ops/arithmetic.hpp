// Arithmetic on one element. Integers wrap around, and dividing one by zero gives zero.
#pragma once

#include <gpuarray/kernel/complex_math.hpp>
#include <gpuarray/kernel/vector_math.hpp>

namespace gpuarray::detail {

template <class T>
GPUARRAY_DETAIL_INLINE wrapping_t<T> wrapping(T x) {
  return static_cast<wrapping_t<T>>(x);
}

template <class T>
GPUARRAY_DETAIL_INLINE bool is_negative(T x) {
  if constexpr (is_unsigned_integer<T> || is_same<T, bool>) {
    return false;
  } else {
    return x < 0;
  }
}

template <class T>
GPUARRAY_DETAIL_INLINE wrapping_t<T> integer_magnitude(T x) {
  return is_negative(x) ? 0 - wrapping(x) : wrapping(x);
}

template <class T>
struct division {
  T quotient;
  T remainder;
};

/// C++'s `/` and `%`, without the two inputs that trap.
template <class T>
GPUARRAY_DETAIL_INLINE division<T> truncated_division(T a, T b) {
  if (b == 0) return {0, 0};
  if constexpr (is_signed_integer<T>) {
    if (b == -1) return {wrapped<T>(0 - wrapping(a)), 0};
  }
  return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

/// Within an ulp, or else 0 or infinite.
GPUARRAY_DETAIL_INLINE float rough_reciprocal(float x) {
#if defined(__CUDA_ARCH__)
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return libm::fabs(x) < 0x1p126F ? 1 / x : 0;
#endif
}

/// C's `fmod`, given about `1 / |b|`. A small quotient is estimated a little low, so the whole
/// number nearest to it is right or one too large, and the remainder is exact either way.
template <class T>
GPUARRAY_DETAIL_INLINE T remainder_by_inverse(T a, T b, T inverse) {
  constexpr T most_quotient = is_same<T, float> ? 0x1p19 : 0x1p48;
  constexpr T without_fraction = is_same<T, float> ? 0x1.8p23 : 0x1.8p52;
  const T estimate = libm::fma(libm::fabs(a), inverse, T{-0.25});
  if (!(estimate < most_quotient && inverse > 0)) return libm::fmod(a, b);
  const T whole = rounded::subtract(rounded::add(estimate, without_fraction), without_fraction);
  const T rest = libm::fma(-whole, libm::fabs(b), libm::fabs(a));
  return libm::copysign(rest < 0 ? rounded::add(rest, libm::fabs(b)) : rest, a);
}

/// C's `fmod`. CUDA's own branches on the sizes of its arguments, so a warp takes several paths.
template <class T>
GPUARRAY_DETAIL_INLINE T truncated_remainder(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_same<T, float>) {
    return remainder_by_inverse(a, b, rough_reciprocal(libm::fabs(b)));
  } else {
    return remainder_by_inverse(a, b, rounded::divide(T{1}, libm::fabs(b)));
  }
#else
  return libm::fmod(a, b);
#endif
}

/// From C's remainder of reals to Python's.
template <class T>
GPUARRAY_DETAIL_INLINE T with_sign_of_divisor(T remainder, T b) {
  const bool is_opposite = (int{remainder != 0} & int{(remainder < 0) != (b < 0)}) != 0;
  return libm::copysign(is_opposite ? rounded::add(remainder, b) : remainder, b);
}

/// Python's `divmod`: the remainder has the sign of the divisor.
template <class T>
GPUARRAY_DETAIL_INLINE division<T> floored_division(T a, T b) {
  if constexpr (is_integer<T>) {
    const division<T> d = truncated_division(a, b);
    if (d.remainder == 0 || is_negative(d.remainder) == is_negative(b)) return d;
    return {static_cast<T>(d.quotient - 1), static_cast<T>(d.remainder + b)};
  } else {
    T remainder = truncated_remainder(a, b);
    if (b == 0) return {rounded::divide(a, b), remainder};
    T quotient = rounded::divide(rounded::subtract(a, remainder), b);
    if (remainder != 0 && (remainder < 0) != (b < 0)) quotient = rounded::subtract(quotient, T{1});
    remainder = with_sign_of_divisor(remainder, b);
    if (quotient == 0) return {libm::copysign(T{0}, rounded::divide(a, b)), remainder};
    // The quotient is whole but for the rounding of the division.
    const T whole = libm::floor(quotient);
    return {quotient - whole > T{0.5} ? whole + 1 : whole, remainder};
  }
}

namespace op {

struct add {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", add);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_floating<T>) {
      return rounded::add(a, b);
    } else if constexpr (is_complex<T>) {
      return a + b;
    } else {
      return wrapped<T>(wrapping(a) + wrapping(b));
    }
  }
};

struct subtract {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", subtract);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_floating<T>) {
      return rounded::subtract(a, b);
    } else if constexpr (is_complex<T>) {
      return a - b;
    } else {
      return wrapped<T>(wrapping(a) - wrapping(b));
    }
  }
};

struct multiply {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", multiply);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_floating<T>) {
      return rounded::multiply(a, b);
    } else if constexpr (is_complex<T>) {
      return a * b;
    } else if constexpr (is_same<T, bool>) {
      return a && b;
    } else {
      return wrapped<T>(wrapping(a) * wrapping(b));
    }
  }
};

/// Real and complex numbers only: promotion turns integers into `double`.
struct divide {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", divide);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_complex<T>) {
      return a / b;
    } else {
      return rounded::divide(a, b);
    }
  }
};

struct floor_divide {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", floor_divide);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    return floored_division(a, b).quotient;
  }
};

struct remainder {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", remainder);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_integer<T>) {
      return floored_division(a, b).remainder;
    } else {
      // A GPU's compiler would keep the division for the unused quotient.
      return with_sign_of_divisor(truncated_remainder(a, b), b);
    }
  }
};

struct fmod {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", fmod);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (is_integer<T>) {
      return truncated_division(a, b).remainder;
    } else {
      return truncated_remainder(a, b);
    }
  }
};

struct fma {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", fma);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b, T c) const {
    if constexpr (is_floating<T>) {
      return libm::fma(a, b, c);
    } else {
      return add{}(multiply{}(a, b), c);
    }
  }
};

struct positive {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", positive);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    return x;
  }
};

struct negative {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", negative);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    if constexpr (is_integer<T>) {
      return wrapped<T>(0 - wrapping(x));
    } else if constexpr (is_complex<T>) {
      return {negated(x.real()), negated(x.imag())};
    } else {
      return negated(x);
    }
  }
};

struct square {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", square);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    return multiply{}(x, x);
  }
};

struct reciprocal {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", reciprocal);
  using any_nan = void;

  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    if constexpr (is_integer<T>) {
      return integer_magnitude(x) == 1 ? x : T{0};
    } else if constexpr (is_complex<T>) {
      return of_parts(x.real(), x.imag());
    } else {
      return divide{}(T{1}, x);
    }
  }

  /// Unlike `1 / z`, this divides each part, so one that overflows does not make the other NaN.
  template <class T>
  static GPUARRAY_DETAIL_INLINE complex<T> of_parts(T x, T y) {
    const bool is_wide = libm::fabs(y) <= libm::fabs(x);
    const T major = is_wide ? x : y;
    const T minor = is_wide ? y : x;
    const T ratio = rounded::divide(minor, major);
    const T divisor = rounded::add(major, rounded::multiply(minor, ratio));
    return {rounded::divide(is_wide ? T{1} : ratio, divisor),
            rounded::divide(is_wide ? -ratio : T{-1}, divisor)};
  }
};

struct hypot;

struct absolute {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", absolute);
  template <class T>
  GPUARRAY_DETAIL_INLINE real_t<T> operator()(T x) const {
    if constexpr (is_complex<T> && has_vector_routine<hypot, real_t<T>>) {
      return by_vector_routine<hypot>(x.real(), x.imag());
    } else if constexpr (is_complex<T>) {
      return gpuarray::abs(x);
    } else if constexpr (is_floating<T>) {
      return without_sign(x);
    } else {
      return wrapped<T>(integer_magnitude(x));
    }
  }
};

struct sign {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", sign);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    if constexpr (is_complex<T>) {
      return direction(x.real(), x.imag());
    } else if constexpr (is_floating<T>) {
      return x == x ? static_cast<T>(int{x > 0} - int{x < 0}) : x;
    } else {
      return static_cast<T>(int{x > 0} - int{is_negative(x)});
    }
  }

  template <class T>
  static GPUARRAY_DETAIL_INLINE complex<T> direction(T x, T y) {
    if (is_infinite_real(x) && !is_infinite_real(y)) return {libm::copysign(T{1}, x), 0};
    if (is_infinite_real(y) && !is_infinite_real(x)) return {0, libm::copysign(T{1}, y)};
    // The magnitude could overflow, or lose its digits.
    const T large = larger_part(complex<T>(x, y));
    const T scale = large > real_max<T> / 2 ? T{0.5} : large < 4 / real_max<T> ? T{0x1p60} : T{1};
    x *= scale;
    y *= scale;
    const T magnitude = libm::hypot(x, y);
    if (magnitude == 0) return {0, 0};
    return {x / magnitude, y / magnitude};
  }
};

struct gcd {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", gcd);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    return wrapped<T>(of_magnitudes(integer_magnitude(a), integer_magnitude(b)));
  }

  template <class Unsigned>
  static GPUARRAY_DETAIL_INLINE Unsigned of_magnitudes(Unsigned a, Unsigned b) {
    while (b != 0) {
      const Unsigned rest = a % b;
      a = b;
      b = rest;
    }
    return a;
  }
};

struct lcm {
  GPUARRAY_DETAIL_NAMED("ops/arithmetic.hpp", "op::", lcm);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    const auto divisor = gcd::of_magnitudes(integer_magnitude(a), integer_magnitude(b));
    if (divisor == 0) return 0;
    return wrapped<T>(integer_magnitude(a) / divisor * integer_magnitude(b));
  }
};

}  // namespace op
}  // namespace gpuarray::detail
