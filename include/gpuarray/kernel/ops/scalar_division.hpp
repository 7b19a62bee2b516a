// Floored division of integers by one scalar, as a multiplication.
#pragma once

#include <gpuarray/kernel/ops/arithmetic.hpp>

namespace gpuarray::detail {

/// `(upper * 2^bits + lower) / divisor`, where `upper` is below `divisor`.
template <class Word>
GPUARRAY_FN Word long_quotient(Word upper, Word lower, Word divisor) {
  Word quotient = 0;
  for (int bit = 8 * sizeof(Word) - 1; bit >= 0; --bit) {
    const Word next = upper + (lower >> bit & 1U);
    const bool fits = next >= divisor - upper;
    quotient = 2 * quotient + (fits ? 1 : 0);
    upper += next - (fits ? divisor : 0);
  }
  return quotient;
}

/// The exponent of the leading bit.
template <class Word>
GPUARRAY_FN uint32 leading_place(Word x) {
  uint32 place = 0;
  while ((x >> place) > 1) ++place;
  return place;
}

/// For dividends that fill a word, by the method of Granlund and Montgomery, "Division by invariant
/// integers using multiplication" (1994).
template <class Word>
struct full_reciprocal {
  Word multiplier;
  uint32 first_shift;
  uint32 second_shift;

  GPUARRAY_FN static full_reciprocal of(Word divisor) {
    if (divisor <= 1) return {0, 0, 0};
    const uint32 shift = leading_place(divisor - 1);
    return {long_quotient<Word>((Word{2} << shift) - divisor, 0, divisor) + 1, 1, shift};
  }

  GPUARRAY_DETAIL_INLINE Word quotient(Word x) const {
    const Word upper = multiply_high(x, multiplier);
    return (((x - upper) >> first_shift) + upper) >> second_shift;
  }
};

/// Smaller dividends need no correction: with m = (2^k - 1) / d, x / d is (x + 1) m / 2^k, as long
/// as (x + 1) d <= 2^k. A divisor of 0 gives 0.
template <class T>
struct short_reciprocal {
  using word = wrapping_t<T>;
  word multiplier;
  word shift;

  GPUARRAY_FN static short_reciprocal of(word divisor) {
    if (divisor == 0) return {0, 0};
    if (sizeof(T) <= 2) return {(sizeof(T) == 1 ? 0xffffU : 0xffffffffU) / divisor, 0};
    const uint32 shift = leading_place(divisor);
    return {long_quotient<word>((word{1} << shift) - 1, ~word{0}, divisor), shift};
  }

  /// Of `next - 1`.
  GPUARRAY_DETAIL_INLINE word quotient_before(word next) const {
    if constexpr (sizeof(T) == 1) {
      return next * multiplier >> 16;
    } else {
      return multiply_high(next, multiplier) >> (sizeof(T) == 2 ? 0 : static_cast<uint32>(shift));
    }
  }
};

namespace op {

/// Gives what `floor_divide` does.
template <class T>
struct scalar_quotient {
  GPUARRAY_DETAIL_NAMED("ops/scalar_division.hpp", "op::", scalar_quotient, T);
  using word = wrapping_t<T>;
  static constexpr bool fills_word = is_unsigned_integer<T> && sizeof(T) == sizeof(word);
  using reciprocal = conditional_t<fills_word, full_reciprocal<word>, short_reciprocal<T>>;

  word divisor;
  reciprocal inverse;

  GPUARRAY_FN static scalar_quotient by(T divisor) {
    return {wrapping(divisor), reciprocal::of(integer_magnitude(divisor))};
  }

  GPUARRAY_DETAIL_INLINE word wide(T x) const {
    if constexpr (fills_word) {
      return divisor == 0 ? 0 : inverse.quotient(x);
    } else if constexpr (is_unsigned_integer<T>) {
      return inverse.quotient_before(wrapping(x) + 1);
    } else {
      // A negative quotient is the complement of (|x| - 1) / |divisor|.
      const auto by = static_cast<T>(divisor);
      const bool is_lower = x < T{by < 0};
      const word past = wrapping(x) - word{by < 0};
      const word size = inverse.quotient_before(is_lower ? 0 - past : past + 1);
      return (is_lower ? by > 0 : by < 0) ? ~size : size;
    }
  }

  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
#if !defined(__CUDA_ARCH__)
    if constexpr (sizeof(T) <= 2) return static_cast<T>(in_own_width(x) & unless_zero());
#endif
    return wrapped<T>(wide(x));
  }

  using narrow = unsigned_of_size<sizeof(T)>;

  /// A mask, since a choice by the whole word would widen each element.
  GPUARRAY_DETAIL_INLINE T unless_zero() const {
    return static_cast<T>(-int{static_cast<T>(divisor) != 0});
  }

  /// The same with 16-bit products, of which a CPU's vector holds many.
  GPUARRAY_DETAIL_INLINE T in_own_width(T x) const {
    if constexpr (is_signed_integer<T>) {
      // For a negative divisor, x / divisor is the complement of (x - 1) / |divisor|.
      const auto turned = static_cast<T>(static_cast<T>(divisor) >> (8 * sizeof(T) - 1));
      const auto below = static_cast<T>(x < static_cast<T>(-turned) ? -1 : 0);
      const narrow size = of_magnitude(static_cast<narrow>((x + turned) ^ below));
      return static_cast<T>(size ^ below ^ turned);
    } else {
      return of_magnitude(x);
    }
  }

  GPUARRAY_DETAIL_INLINE narrow of_magnitude(narrow size) const {
    // 65535 / |divisor|. Cut straight from a 32-bit word, it would make g++ multiply in 32 bits.
    const auto share =
        static_cast<uint16>(uint64{inverse.multiplier} >> (inverse.shift + 16 * (sizeof(T) - 1)));
    if constexpr (sizeof(T) == 1) {
      const auto next = static_cast<uint16>(size + 1);
      return static_cast<narrow>(uint32{next} * share >> 16);
    } else {
      const auto estimate = static_cast<uint16>(uint32{size} * share >> 16);  // at most 1 short
      const auto step = static_cast<uint16>(integer_magnitude(static_cast<T>(divisor)));
      const auto rest = static_cast<uint16>(size - uint32{estimate} * step);
      return static_cast<narrow>(estimate + (rest >= step ? 1 : 0));
    }
  }
};

/// Gives what `remainder` does.
template <class T>
struct scalar_remainder {
  GPUARRAY_DETAIL_NAMED("ops/scalar_division.hpp", "op::", scalar_remainder, T);
  scalar_quotient<T> quotient;

  GPUARRAY_FN static scalar_remainder by(T divisor) { return {scalar_quotient<T>::by(divisor)}; }

  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    const wrapping_t<T> divisor = quotient.divisor;
#if !defined(__CUDA_ARCH__)
    if constexpr (sizeof(T) <= 2) {
      return static_cast<T>((wrapping(x) - wrapping(quotient(x)) * divisor) &
                            wrapping(quotient.unless_zero()));
    }
#endif
    return wrapped<T>(divisor == 0 ? 0 : wrapping(x) - quotient.wide(x) * divisor);
  }
};

}  // namespace op
}  // namespace gpuarray::detail
