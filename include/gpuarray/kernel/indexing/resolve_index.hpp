// The functors that turn an index into a position from the front of its axis.
#pragma once

#include <gpuarray/kernel/ops/arithmetic.hpp>
#include <gpuarray/kernel/ops/compare.hpp>

namespace gpuarray::detail {

/// The position of an index that is out of range. Reads take it for 0, and writes skip it.
inline constexpr int64 no_position = -1;

/// A negative index counts from the end. One out of range is noted.
struct checked_index {
  GPUARRAY_DETAIL_NAMED("indexing/resolve_index.hpp", "", checked_index);
  int64 extent;
  int64 last;
  uint64* refused;  // stays 0 if all is well, since 0 is in range; null if nobody asks

  template <class Index>
  GPUARRAY_DETAIL_INLINE int64 operator()(Index index) const {
    if constexpr (sizeof(Index) <= 4) {
      // A GPU has only 32-bit arithmetic, and what follows gains from knowing that the result fits.
      const auto most = static_cast<uint32>(last < 0x7fffffff ? last : 0x7fffffff);
      if (static_cast<uint32>(index) <= most) return static_cast<uint32>(index);
    }
    const auto bits = static_cast<uint64>(static_cast<int64>(index));
    const uint64 from_front = is_negative(index) ? bits + static_cast<uint64>(extent) : bits;
    const bool is_inside = from_front <= static_cast<uint64>(last);
    // Any one will do. It is the host's memory, where a GPU's atomics would queue for minutes.
#if defined(__CUDA_ARCH__) || defined(_MSC_VER)
    if (both(!is_inside, refused != nullptr)) *refused = bits;
#else
    if (!is_inside && refused != nullptr) __atomic_store_n(refused, bits, __ATOMIC_RELAXED);
#endif
    return is_inside ? static_cast<int64>(from_front) : no_position;
  }
};

struct clipped_index {
  GPUARRAY_DETAIL_NAMED("indexing/resolve_index.hpp", "", clipped_index);
  int64 last;

  template <class Index>
  GPUARRAY_DETAIL_INLINE int64 operator()(Index index) const {
    using word = conditional_t<sizeof(Index) <= 4, uint32, uint64>;
    constexpr auto widest = static_cast<int64>(static_cast<word>(~0ULL >> 1));
    const auto most = static_cast<word>(last < widest ? last : widest);
    const word least = is_negative(index) ? 0 : static_cast<word>(index);
    return static_cast<int64>(least < most ? least : most);
  }
};

struct wrapped_index {
  GPUARRAY_DETAIL_NAMED("indexing/resolve_index.hpp", "", wrapped_index);
  int64 extent;

  template <class Index>
  GPUARRAY_DETAIL_INLINE int64 operator()(Index index) const {
    const auto bits = static_cast<uint64>(static_cast<int64>(index));
    const auto size = static_cast<uint64>(extent);
    // A negative index is as far from the end as its complement is from the front.
    uint64 distance = is_negative(index) ? ~bits : bits;
    if (distance >= size) distance = distance - size < size ? distance - size : distance % size;
    return static_cast<int64>(is_negative(index) ? size - 1 - distance : distance);
  }
};

/// The number in C order of the place that has these positions. Later arguments are ignored.
template <int Count>
struct place_number {
  GPUARRAY_DETAIL_NAMED("indexing/resolve_index.hpp", "", place_number, number_argument<Count>);
  int64 extents[Count];

  template <class... Positions>
  GPUARRAY_DETAIL_INLINE int64 operator()(Positions... each) const {
    const int64 positions[] = {each...};
    int64 number = 0;
    for (int axis = 0; axis < Count; ++axis) {
      if (positions[axis] == no_position) return no_position;
      number = number * extents[axis] + positions[axis];
    }
    return number;
  }
};

}  // namespace gpuarray::detail
