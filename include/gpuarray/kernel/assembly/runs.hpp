// Fills an array a pack at a time, from a source that says where each run of it comes from.
//
// Elements move as units of their alignment, so all the types of one alignment share a kernel. A
// source has `run_at(number)`, for the number of a unit of the result in C order.
#pragma once

#include <gpuarray/kernel/in_groups.hpp>

namespace gpuarray::detail {

// A concept, since nvcc 12.1 takes such a test of a member's member to hold always.
template <class Source>
concept has_constant = requires(Source source) { source.constant; };

struct runs_policy {
  /// One pack for each thread keeps too few bytes in flight while it finds its run.
  static constexpr int packs_per_thread = 2;
  /// The code for a pack of narrow units is long, and is not repeated.
  static constexpr int narrow_packs_per_thread = 1;
};

template <int Bytes>
using unit_t = conditional_t<Bytes <= 8, unsigned_of_size<Bytes>, opaque_item<Bytes>>;

using pack_bits = opaque_item<widest_access>;

/// Evenly spaced units of a source, which are neighbours in the result. None passes its end.
struct unit_run {
  const void* base;  // null for the source's `constant`
  int64 offset;
  int step;
  uint32 count;
};

/// Rows of `width` units, with `gap` units after each that belong to another launch.
struct unit_target {
  void* first;
  int64 units;
  divider width;
  uint32 gap;
  bool takes_packs;  // each is aligned, and lies in one row

  template <class Unit>
  GPUARRAY_DETAIL_INLINE Unit* at(int64 number) const {
    if (gap != 0) number += int64{width.quotient(static_cast<uint32>(number))} * gap;
    return static_cast<Unit*>(first) + number;
  }
};

/// It may read three bytes past the pack.
GPUARRAY_DETAIL_INLINE pack_bits load_unaligned(const void* first) {
  pack_bits bits;
#if defined(__CUDA_ARCH__)
  const auto skew = static_cast<uint32>(reinterpret_cast<uint64>(first) % 4);
  const auto* words = reinterpret_cast<const uint32*>(static_cast<const char*>(first) - skew);
  uint32 loaded[5];
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < 5; ++i) loaded[i] = i < 4 || skew != 0 ? __ldg(words + i) : 0;
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < 4; ++i) bits.parts[i] = __funnelshift_r(loaded[i], loaded[i + 1], 8 * skew);
#else
  memcpy(&bits, first, sizeof bits);
#endif
  return bits;
}

/// No kernel writes to what it reads with this.
template <class Unit>
GPUARRAY_DETAIL_INLINE Unit load_unit(const Unit* place) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Unit) == widest_access) {
    const uint4 words = __ldg(reinterpret_cast<const uint4*>(place));
    return {{words.x, words.y, words.z, words.w}};
  } else {
    return __ldg(place);
  }
#else
  Unit value;
  memcpy(&value, place, sizeof value);
  return value;
#endif
}

template <int Bytes, class Source>
struct copy_runs {
  GPUARRAY_DETAIL_NAMED("assembly/runs.hpp", "", copy_runs, number_argument<Bytes>,
                        code_argument<Source>);
  using unit = unit_t<Bytes>;
  static constexpr int size = widest_access / Bytes;
  static constexpr int group_size =
      Bytes < 4 ? runs_policy::narrow_packs_per_thread : runs_policy::packs_per_thread;

  unit_target target;
  Source source;

  GPUARRAY_DETAIL_INLINE void screen_indices() const
    requires screens_indices<Source>
  {
    source.screen_indices();
  }

  GPUARRAY_DETAIL_INLINE pack_bits read(int64 pack) const {
    unit_run run = source.run_at(pack * size);
    const unit* place = static_cast<const unit*>(run.base) + run.offset;
    const bool is_dense = run.step == 1 && run.base != nullptr;
    bool is_whole =
        is_dense && run.count >= size && reinterpret_cast<uint64>(place) % widest_access == 0;
#if defined(__CUDA_ARCH__)
    // A warp that took both ways would wait for the memory twice.
    if constexpr (size > 1) is_whole = __all_sync(~0U, is_whole);
#endif
    if (is_whole) return load_unit(reinterpret_cast<const pack_bits*>(place));
    if constexpr (Bytes < 4) {
      if (is_dense && run.count * uint64{Bytes} >= widest_access + 3) return load_unaligned(place);
    }
    unit items[size];
    if (run.step == 0 && run.count >= size) {
      const unit only = value_at(run, place);
      for (unit& item : items) item = only;
      return bit_cast<pack_bits>(items);
    }
    const int present = units_in(pack);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      if (i > 0 && i < present) {
        if (--run.count > 0) {
          place += run.step;
        } else {
          run = source.run_at(pack * size + i);
          place = static_cast<const unit*>(run.base) + run.offset;
        }
      }
      items[i] = value_at(run, place);
    }
    return bit_cast<pack_bits>(items);
  }

  GPUARRAY_DETAIL_INLINE void write(int64 pack, const pack_bits& bits) const {
    const int present = units_in(pack);
    if (target.takes_packs && present == size) {
      *reinterpret_cast<pack_bits*>(target.at<unit>(pack * size)) = bits;
      return;
    }
    unit items[size];
    memcpy(items, &bits, sizeof bits);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      if (i < present) *target.at<unit>(pack * size + i) = items[i];
    }
  }

 private:
  GPUARRAY_DETAIL_INLINE int units_in(int64 pack) const {
    const int64 left = target.units - pack * size;
    return left < size ? static_cast<int>(left) : size;
  }

  GPUARRAY_DETAIL_INLINE unit value_at([[maybe_unused]] const unit_run& run,
                                       const unit* place) const {
    if constexpr (has_constant<Source>) {
      unit value;
      memcpy(&value, &source.constant, sizeof value);
      if (run.base != nullptr) value = load_unit(place);
      return value;
    } else {
      return load_unit(place);
    }
  }
};

/// For the count of a run.
GPUARRAY_DETAIL_INLINE uint32 capped_count(int64 count) {
  return count >> 31 != 0 ? 1U << 31 : static_cast<uint32>(count);
}

}  // namespace gpuarray::detail
