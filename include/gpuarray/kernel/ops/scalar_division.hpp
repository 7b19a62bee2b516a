// Floored division of integers by one scalar, as a multiplication. The method is that of Granlund
// and Montgomery, "Division by invariant integers using multiplication" (1994).
#pragma once

#include <gpuarray/kernel/ops/arithmetic.hpp>

namespace gpuarray::detail::op {

/// Gives what `floor_divide` does.
template <class T>
struct scalar_quotient {
  GPUARRAY_DETAIL_NAMED("ops/scalar_division.hpp", "op::", scalar_quotient, T);
  using word = wrapping_t<T>;
  static constexpr int bits = 8 * sizeof(word);

  word divisor;
  word multiplier;
  uint32 first_shift;
  uint32 second_shift;

  GPUARRAY_FN static scalar_quotient by(T divisor) {
    const word size = integer_magnitude(divisor);
    if (size <= 1) return {wrapping(divisor), 0, 0, 0};
    uint32 shift = 0;
    while (((size - 1) >> shift) > 1) ++shift;
    // Long division of (2^(shift + 1) - size) * 2^bits by size.
    word rest = (word{2} << shift) - size;
    word quotient = 0;
    for (int bit = 0; bit < bits; ++bit) {
      const bool fits = rest >= size - rest;
      quotient = 2 * quotient + (fits ? 1 : 0);
      rest = 2 * rest - (fits ? size : 0);
    }
    return {wrapping(divisor), quotient + 1, 1, shift};
  }

  GPUARRAY_DETAIL_INLINE word wide(T x) const {
    // A negative quotient is the complement of (|x| - 1) / |divisor|.
    const bool is_below = x != 0 && is_negative(x) != is_negative(static_cast<T>(divisor));
    const word flip = is_below ? ~word{0} : 0;
    const word size = integer_magnitude(x) + flip;
    const word upper = multiply_high(size, multiplier);
    return ((((size - upper) >> first_shift) + upper) >> second_shift) ^ flip;
  }

  GPUARRAY_DETAIL_INLINE T operator()(T x) const { return wrapped<T>(divisor == 0 ? 0 : wide(x)); }
};

/// Gives what `remainder` does.
template <class T>
struct scalar_remainder {
  GPUARRAY_DETAIL_NAMED("ops/scalar_division.hpp", "op::", scalar_remainder, T);
  scalar_quotient<T> quotient;

  GPUARRAY_FN static scalar_remainder by(T divisor) { return {scalar_quotient<T>::by(divisor)}; }

  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    const wrapping_t<T> divisor = quotient.divisor;
    return wrapped<T>(divisor == 0 ? 0 : wrapping(x) - quotient.wide(x) * divisor);
  }
};

}  // namespace gpuarray::detail::op
