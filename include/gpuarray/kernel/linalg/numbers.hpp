// The arithmetic of matrix kernels, written once for real and complex elements.
#pragma once

#include <gpuarray/kernel/convert.hpp>

namespace gpuarray::detail {

template <class K>
GPUARRAY_DETAIL_INLINE K conjugate_of(K value) {
  if constexpr (is_complex<K>) value.imag(-value.imag());
  return value;
}

template <class K>
GPUARRAY_DETAIL_INLINE real_t<K> real_part_of(K value) {
  return convert<real_t<K>>(value);
}

template <class K>
GPUARRAY_DETAIL_INLINE real_t<K> imaginary_part_of([[maybe_unused]] K value) {
  if constexpr (is_complex<K>) {
    return value.imag();
  } else {
    return 0;
  }
}

/// `total + a * b`, in fused operations.
template <class K>
GPUARRAY_DETAIL_INLINE K plus_product(K total, K a, K b) {
  if constexpr (is_complex<K>) {
    return {libm::fma(-a.imag(), b.imag(), libm::fma(a.real(), b.real(), total.real())),
            libm::fma(a.imag(), b.real(), libm::fma(a.real(), b.imag(), total.imag()))};
  } else {
    return libm::fma(a, b, total);
  }
}

template <class K>
GPUARRAY_DETAIL_INLINE K times_real(K value, real_t<K> factor) {
  if constexpr (is_complex<K>) {
    return {value.real() * factor, value.imag() * factor};
  } else {
    return value * factor;
  }
}

template <class K>
GPUARRAY_DETAIL_INLINE K quotient_of(K a, K b) {
  if constexpr (is_complex<K>) {
    return a / b;
  } else {
    return rounded::divide(a, b);
  }
}

template <class K>
GPUARRAY_DETAIL_INLINE real_t<K> squared_size_of(K value) {
  if constexpr (is_complex<K>) {
    return libm::fma(value.real(), value.real(), value.imag() * value.imag());
  } else {
    return value * value;
  }
}

GPUARRAY_DETAIL_INLINE uint32 larger_key(uint32 a, uint32 b) { return a > b ? a : b; }

/// The leading bits of a number's size, or of its larger part's. Keys order as sizes do, with NaN
/// above infinity, and only zero has the key 0.
template <class K>
GPUARRAY_DETAIL_INLINE uint32 size_key(K value) {
  constexpr uint32 without_sign = 0x7fffffff;
  if constexpr (is_complex<K>) {
    return larger_key(size_key(value.real()), size_key(value.imag()));
  } else if constexpr (is_same<K, float>) {
    return bit_cast<uint32>(value) & without_sign;
  } else {
    const auto bits = bit_cast<uint64>(value);
    const uint32 has_low_bits = static_cast<uint32>(bits) != 0 ? 1 : 0;
    return (static_cast<uint32>(bits >> 32) & without_sign) | has_low_bits;
  }
}

template <class Real>
struct real_format {
  static constexpr bool is_single = is_same<Real, float>;
  static constexpr uint32 exponent_shift = is_single ? 23 : 20;  // within a key
  static constexpr uint32 bias = is_single ? 127 : 1023;
  static constexpr uint32 key_of_infinity = (2 * bias + 1) << exponent_shift;
  /// The gap between 1 and the next number.
  static constexpr Real epsilon = static_cast<Real>(is_single ? 0x1p-23 : 0x1p-52);
  static constexpr Real least_normal = static_cast<Real>(is_single ? 0x1p-126 : 0x1p-1022);
  /// Above this, a sum loses nothing to terms that have underflowed.
  static constexpr Real tiny = static_cast<Real>(is_single ? 0x1p-100 : 0x1p-960);
};

/// Powers of two that take the number with a given key near to 1, and back. Squares of what has
/// been scaled cannot overflow, and underflow only if they are negligible.
template <class Real>
struct unit_scale {
  Real there;
  Real back;

  GPUARRAY_DETAIL_INLINE explicit unit_scale(uint32 key) {
    constexpr uint32 twice_bias = 2 * real_format<Real>::bias;
    const uint32 found = larger_key(key >> real_format<Real>::exponent_shift, 1);
    const uint32 exponent = found < twice_bias ? found : twice_bias - 1;
    there = with_exponent(twice_bias - exponent);
    back = with_exponent(exponent);
  }

  GPUARRAY_DETAIL_INLINE static Real with_exponent(uint32 biased) {
    const wrapping_t<Real> key = biased << real_format<Real>::exponent_shift;
    return bit_cast<Real>(key << (8 * sizeof(Real) - 32));
  }
};

}  // namespace gpuarray::detail
