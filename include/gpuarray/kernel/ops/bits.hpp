// Bit operations on one integer or bool. A shift by the width or more shifts every bit out.
#pragma once

#include <gpuarray/kernel/ops/arithmetic.hpp>

namespace gpuarray::detail::op {

struct bitwise_and {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", bitwise_and);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) & wrapping(b));
  }
};

struct bitwise_or {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", bitwise_or);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) | wrapping(b));
  }
};

struct bitwise_xor {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", bitwise_xor);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) ^ wrapping(b));
  }
};

struct invert {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", invert);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    if constexpr (is_same<T, bool>) {
      return !x;
    } else {
      return static_cast<T>(~wrapping(x));
    }
  }
};

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define GPUARRAY_DETAIL_SHIFTS_BY_STEPS
/// For a shift that is not constant, g++ widens each byte of a vector to 32 bits.
template <bool IsLeft, class T>
GPUARRAY_DETAIL_INLINE T shifted_byte(T x, uint8 count) {
  const auto sign = static_cast<uint8>(!IsLeft && is_negative(x) ? 255 : 0);
  auto bits = static_cast<uint8>(x ^ sign);
  const auto step = [&](int by) {
    const auto chosen = static_cast<uint8>((count & by) != 0 ? 255 : 0);
    const auto moved = static_cast<uint8>(IsLeft ? bits << by : bits >> by);
    bits = static_cast<uint8>((moved & chosen) | (bits & ~chosen));
  };
  step(1);
  step(2);
  step(4);
  return static_cast<T>((bits & static_cast<uint8>(count < 8 ? 255 : 0)) ^ sign);
}
#endif

struct left_shift {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", left_shift);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x, T count) const {
#if defined(GPUARRAY_DETAIL_SHIFTS_BY_STEPS)
    if constexpr (sizeof(T) == 1) return shifted_byte<true>(x, static_cast<uint8>(count));
#endif
    constexpr wrapping_t<T> last = 8 * sizeof(T) - 1;
    const auto shifted = static_cast<T>(wrapping(x) << (wrapping(count) & last));
    return wrapping(count) <= last ? shifted : T{0};
  }
};

struct right_shift {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", right_shift);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x, T count) const {
#if defined(GPUARRAY_DETAIL_SHIFTS_BY_STEPS)
    if constexpr (sizeof(T) == 1) return shifted_byte<false>(x, static_cast<uint8>(count));
#endif
    constexpr wrapping_t<T> last = 8 * sizeof(T) - 1;
    const auto shifted = static_cast<T>(x >> (wrapping(count) & last));
    return wrapping(count) <= last ? shifted : static_cast<T>(is_negative(x) ? -1 : 0);
  }
};

/// Counts the ones in the absolute value, as NumPy does.
struct bitwise_count {
  GPUARRAY_DETAIL_NAMED("ops/bits.hpp", "op::", bitwise_count);
  template <class T>
  GPUARRAY_DETAIL_INLINE uint8 operator()(T x) const {
#if defined(__CUDA_ARCH__)
    uint64 bits = integer_magnitude(x);
    bits = static_cast<uint64>(__popcll(bits));
#else
    // In the element's own width, so that a vector holds as many as it can.
    using word = unsigned_of_size<sizeof(T)>;
    constexpr word all = integer_max<word>;
    auto bits = static_cast<word>(integer_magnitude(x));
    bits = static_cast<word>(bits - ((bits >> 1) & (all / 3)));
    bits = static_cast<word>((bits & (all / 5)) + ((bits >> 2) & (all / 5)));
    bits = static_cast<word>(static_cast<word>(bits + (bits >> 4)) & (all / 17));
    bits = static_cast<word>(static_cast<word>(bits * wrapping(all / 255)) >> (8 * sizeof(T) - 8));
#endif
    return static_cast<uint8>(bits);
  }
};

}  // namespace gpuarray::detail::op

#undef GPUARRAY_DETAIL_SHIFTS_BY_STEPS
