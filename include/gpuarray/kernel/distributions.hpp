// From Philox's bits to the values of random draws. docs/random.md promises these sequences.
#pragma once

#include <gpuarray/kernel/libm.hpp>
#include <gpuarray/kernel/philox.hpp>

namespace gpuarray::detail::draw {

/// From 0 up to but not including 1, evenly spaced.
GPUARRAY_DETAIL_INLINE float below_one(uint32 bits) {
  return static_cast<float>(static_cast<int32>(bits >> 8)) * 0x1p-24F;
}
GPUARRAY_DETAIL_INLINE double below_one(uint64 bits) {
  return static_cast<double>(static_cast<int64>(bits >> 11)) * 0x1p-53;
}

/// A standard exponential variate. All the bits count near 0, where they make the tail.
GPUARRAY_DETAIL_INLINE float minus_log(uint32 bits) {
  const float fraction = static_cast<float>(bits) * 0x1p-32F + 0x1p-33F;
#if defined(__CUDA_ARCH__)
  // logf takes three times as long. The instruction errs by 2^-22, so a series takes over near 1.
  float exponent;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(exponent) : "f"(fraction));
  const float gap = 1 - fraction;
  const float series = gap * fmaf(gap, fmaf(gap, fmaf(gap, 0.25F, 1.0F / 3), 0.5F), 1);
  return gap < 0x1p-5F ? series : exponent * -0.69314718F;
#else
  return 0 - libm::log(fraction);
#endif
}
GPUARRAY_DETAIL_INLINE double minus_log(uint64 bits) {
  return 0 - libm::log(static_cast<double>(bits) * 0x1p-64 + 0x1p-65);
}

template <class T>
struct value_pair {
  T first;
  T second;
};

/// Box and Muller's method: two independent standard normal variates.
GPUARRAY_DETAIL_INLINE value_pair<float> box_muller(uint32 radial, uint32 angular) {
  const float squared = 2 * minus_log(radial);
  const float angle = static_cast<float>(static_cast<int32>(angular)) * 0x1.921fb6p-30F;
#if defined(__CUDA_ARCH__)
  // One instruction each. From -pi to pi, the sine and cosine err by less than 2^-21.
  float radius;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(squared));
  return {radius * __cosf(angle), radius * __sinf(angle)};
#else
  const float radius = libm::sqrt(squared);
  return {radius * libm::cos(angle), radius * libm::sin(angle)};
#endif
}
GPUARRAY_DETAIL_INLINE value_pair<double> box_muller(uint64 radial, uint64 angular) {
  const double radius = libm::sqrt(2 * minus_log(radial));
  const double half_turns = static_cast<double>(static_cast<int64>(angular)) * 0x1p-63;
#if defined(__CUDA_ARCH__)
  // It needs none of the stack that sincos takes for huge angles.
  double sine;
  double cosine;
  sincospi(half_turns, &sine, &cosine);
  return {radius * cosine, radius * sine};
#else
  const double angle = half_turns * 3.141592653589793;
  return {radius * libm::cos(angle), radius * libm::sin(angle)};
#endif
}

template <class T>
struct uniform {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", uniform, T);
  T low;
  T width;
  T largest;  // rounding could otherwise reach the upper bound

  GPUARRAY_DETAIL_INLINE T operator()(wrapping_t<T> bits) const {
    const T value = rounded::add(low, rounded::multiply(width, below_one(bits)));
    return value < largest ? value : largest;
  }
};

template <class T>
struct normal {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", normal, T);
  T mean;
  T deviation;

  GPUARRAY_DETAIL_INLINE value_pair<T> pair(wrapping_t<T> radial, wrapping_t<T> angular) const {
    const value_pair<T> standard = box_muller(radial, angular);
    return {rounded::add(mean, rounded::multiply(deviation, standard.first)),
            rounded::add(mean, rounded::multiply(deviation, standard.second))};
  }
};

template <class T>
struct exponential {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", exponential, T);
  T scale;

  GPUARRAY_DETAIL_INLINE T operator()(wrapping_t<T> bits) const {
    return rounded::multiply(scale, minus_log(bits));
  }
};

/// Lemire's method (2019): the upper half of bits times the count, with the few products rejected
/// that would favour some values.
template <class T>
struct integers {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", integers, T);
  using word = wrapping_t<T>;
  word low;
  word span;       // one less than the count, which may not fit
  word threshold;  // 2^bits modulo the count

  struct candidate {
    T value;
    bool is_rejected;
  };

  GPUARRAY_DETAIL_INLINE candidate propose(word bits) const {
    const value_pair<word> product = times_count(bits);
    return {static_cast<T>(low + product.first), product.second < threshold};
  }

  /// The upper half and the lower.
  GPUARRAY_DETAIL_INLINE value_pair<word> times_count(word bits) const {
    if constexpr (sizeof(word) == 8) {
      // Most counts fit 32 bits, which takes a third of the multiplications.
      if (span < 0xffffffffU) {
        const uint32 count = static_cast<uint32>(span) + 1;
        const uint64 lower = uint64{static_cast<uint32>(bits)} * count;
        const uint64 upper = (bits >> 32) * count + (lower >> 32);
        return {upper >> 32, upper << 32 | static_cast<uint32>(lower)};
      }
    }
    const word lower = bits * span + bits;
    return {multiply_high(bits, span) + (lower < bits ? 1U : 0U), lower};
  }
};

struct bernoulli {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", bernoulli);
  uint64 threshold;

  GPUARRAY_DETAIL_INLINE bool operator()(uint32 bits) const { return bits < threshold; }
};

/// The operation of a `generated_arg`, for the distributions above. Each element takes as many bits
/// as a `T` has, and at least 32.
template <class T, class Distribution>
struct from_words {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", from_words, T, code_argument<Distribution>);
  using word = wrapping_t<T>;

  random_source source;
  Distribution distribution;

  template <int Size>
  GPUARRAY_DETAIL_INLINE void operator()(int64 first, T (&values)[Size]) const {
    philox_block block{};
    [[maybe_unused]] bool is_rejected[Size] = {};
    [[maybe_unused]] bool any_is_rejected = false;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      const int64 index = first | i;
      if (i % parts_per_block<word> == 0) block = source.block_of<word>(index);
      if constexpr (requires { &Distribution::pair; }) {
        if (i % 2 != 0) continue;
        const auto both =
            distribution.pair(block.part<word>(index & -2), block.part<word>(index | 1));
        values[i] = (index & 1) != 0 ? both.second : both.first;
        if constexpr (Size > 1) values[i | 1] = both.second;
      } else if constexpr (requires { &Distribution::propose; }) {
        const auto drawn = distribution.propose(block.part<word>(index));
        values[i] = drawn.value;
        any_is_rejected |= is_rejected[i] = drawn.is_rejected;
      } else {
        values[i] = distribution(block.part<word>(index));
      }
    }
    if constexpr (requires { &Distribution::propose; }) {
      if (!any_is_rejected) return;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (is_rejected[i]) values[i] = redrawn(first | i);
      }
    }
  }

  GPUARRAY_DETAIL_INLINE T redrawn(int64 index) const {
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 attempt = 1;; ++attempt) {
      const auto drawn =
          distribution.propose(source.block_of<word>(index, attempt).template part<word>(index));
      if (!drawn.is_rejected) return drawn.value;
    }
  }
};

/// A Feistel network shuffles the cells of a grid that is just large enough, and an index that
/// lands past the end goes through it again. Every element is thus found alone, without a sort.
struct permutation {
  GPUARRAY_DETAIL_NAMED("distributions.hpp", "draw::", permutation);
  static constexpr uint32 rounds = 12;

  random_source source;
  uint64 size;
  uint64 columns;
  uint64 rows;

  GPUARRAY_FN static permutation of(const random_source& source, uint64 size) {
    // Short sides would need more rounds. An even one lets odd permutations occur.
    uint64 columns = 16;
    while (columns * columns < size / 2) columns *= 2;
    const uint64 rows = (size + columns - 1) / columns;
    return {source, size, columns, rows < 16 ? 16 : rows};
  }

  GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE int64 operator()(int64 index) const {
    uint64 row = static_cast<uint64>(index) / columns;
    uint64 column = static_cast<uint64>(index) % columns;
    do {
      GPUARRAY_DETAIL_NO_UNROLL
      for (uint32 round = 1; round <= rounds; round += 2) {
        column = shifted(column, columns, source.block(0, static_cast<uint32>(row), round));
        row = shifted(row, rows, source.block(0, static_cast<uint32>(column), round + 1));
      }
    } while (row * columns + column >= size);
    return static_cast<int64>(row * columns + column);
  }

  GPUARRAY_DETAIL_INLINE static uint64 shifted(uint64 place, uint64 side,
                                               const philox_block& block) {
    const uint64 moved = place + multiply_high(block.part<uint64>(0), side);
    return moved < side ? moved : moved - side;
  }
};

}  // namespace gpuarray::detail::draw
