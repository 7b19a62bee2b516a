// The tasks behind nonzero, extract and unique. A mask is packed into words, whose bits are counted
// by groups. On the GPU a warp takes a group.
#pragma once

#include <gpuarray/kernel/algorithm/scanners.hpp>
#include <gpuarray/kernel/algorithm/sources.hpp>

namespace gpuarray::detail {

inline constexpr int flags_per_word = 32;
inline constexpr int words_per_group = 32;

struct select_policy {
  /// With at most this many selected in a group, each lane moves those of its own word. Otherwise
  /// the warp takes one word after another, so that its accesses coalesce.
  static constexpr int few_in_group = 48;
  /// A lane loads this many items, or bytes, before it stores any.
  static constexpr int batch = 8;
  static constexpr int batch_bytes = 64;
  static constexpr int cpu_task_groups = 64;
};

GPUARRAY_DETAIL_INLINE int set_bits(uint32 word) {
#if defined(__CUDA_ARCH__)
  return __popc(word);
#else
  const uint32 pairs = word - (word >> 1 & 0x55555555U);
  const uint32 nibbles = (pairs & 0x33333333U) + (pairs >> 2 & 0x33333333U);
  return static_cast<int>(((nibbles + (nibbles >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
#endif
}

/// `word` is not 0.
GPUARRAY_DETAIL_INLINE int lowest_set_bit(uint32 word) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
  return __builtin_ctz(word);
#else
  return set_bits(~word & (word - 1));
#endif
}

/// Little-endian, as all the library's hosts are.
GPUARRAY_DETAIL_INLINE uint32 bits_of_nonzero_bytes(uint32 bytes) {
  const uint32 top_bits = (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) & 0x80808080U;
  return top_bits * 0x00204081U >> 28;
}

struct pack_flags {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", pack_flags);
  const uint8* flags;
  int64 count;
  uint32* words;
  uint32* counts;

  /// Stores a word, and returns how many of its bits are set.
  GPUARRAY_DETAIL_INLINE int pack(int64 number) const {
    using whole_word = opaque_item<flags_per_word, widest_access>;
    const int64 first = number * flags_per_word;
    uint32 word = 0;
    if (count - first >= flags_per_word && reinterpret_cast<uint64>(flags) % widest_access == 0) {
      const whole_word loaded = *reinterpret_cast<const whole_word*>(flags + first);
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < flags_per_word / 4; ++i)
        word |= bits_of_nonzero_bytes(loaded.parts[i]) << (4 * i);
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < flags_per_word; ++i)
        word |= uint32{first + i < count && flags[first + i] != 0} << i;
    }
    words[number] = word;
    return set_bits(word);
  }

  GPUARRAY_DETAIL_INLINE void operator()(int64 group) const {
    int set = 0;
    for (int i = 0; i < words_per_group; ++i) set += pack(group * words_per_group + i);
    counts[group] = static_cast<uint32>(set);
  }
};

/// `Mover` has `load(number)` for an element's number, and `store(place, item)`.
template <class Mover>
struct move_selected {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", move_selected, code_argument<Mover>);
  const uint32* words;
  const int64* counts;
  int64 groups;
  Mover mover;

  /// Returns the place after the last.
  GPUARRAY_DETAIL_INLINE int64 move_word(int64 number, uint32 word, int64 place) const {
    for (; word != 0; word &= word - 1) {
      mover.store(place++, mover.load(number * flags_per_word + lowest_set_bit(word)));
    }
    return place;
  }

  GPUARRAY_DETAIL_INLINE void operator()(int64 group) const {
    int64 place = group == 0 ? 0 : counts[group - 1];
    for (int64 number = group * words_per_group; place < counts[group]; ++number) {
      place = move_word(number, words[number], place);
    }
  }
};

#if defined(__CUDACC__)

/// The sum of the values of this lane and those before it.
GPUARRAY_DETAIL_DEVICE int sum_up_to_lane(int value) {
  GPUARRAY_DETAIL_UNROLL
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const int earlier = __shfl_up_sync(~0U, value, distance);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

GPUARRAY_DETAIL_DEVICE void run_thread(const pack_flags& args) {
  const int64 number = int64{blockIdx.x} * block_threads + threadIdx.x;
  const int64 group = number / words_per_group;
  if (group * words_per_group * flags_per_word >= args.count) return;
  const int set = sum_up_to_lane(args.pack(number));
  if (threadIdx.x % 32 == 31) args.counts[group] = static_cast<uint32>(set);
}

template <class Mover>
GPUARRAY_DETAIL_DEVICE void run_thread(const move_selected<Mover>& args) {
  using item = decltype(args.mover.load(0));
  constexpr int batch = group_size_for(static_cast<int>(sizeof(item)), select_policy::batch,
                                       select_policy::batch_bytes);
  const int64 number = int64{blockIdx.x} * block_threads + threadIdx.x;
  const int64 group = number / words_per_group;
  if (group >= args.groups) return;
  const uint32 own = args.words[number];
  const int64 start = group == 0 ? 0 : args.counts[group - 1];
  if (args.counts[group] - start <= select_policy::few_in_group) {
    args.move_word(number, own, start + sum_up_to_lane(set_bits(own)) - set_bits(own));
    return;
  }
  const uint32 lane = threadIdx.x % 32;
  const int64 first = group * words_per_group * flags_per_word + lane;
  int moved = 0;
  GPUARRAY_DETAIL_NO_UNROLL
  for (int done = 0; done < words_per_group; done += batch) {
    uint32 words[batch];
    slot<item> items[batch];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      words[i] = __shfl_sync(~0U, own, done + i);
      if ((words[i] >> lane & 1U) != 0)
        items[i].value = args.mover.load(first + int64{done + i} * flags_per_word);
    }
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      const int before = moved + set_bits(words[i] & ((1U << lane) - 1));
      if ((words[i] >> lane & 1U) != 0) args.mover.store(start + before, items[i].value);
      moved += set_bits(words[i]);
    }
  }
}

#endif

/// `Source` maps the number of an element to its value.
template <class Item, class Source>
struct move_items {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", move_items, Item, code_argument<Source>);
  Source source;
  Item* target;

  GPUARRAY_DETAIL_INLINE Item load(int64 number) const { return source[number]; }
  GPUARRAY_DETAIL_INLINE void store(int64 place, const Item& item) const { target[place] = item; }
};

struct own_number {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", own_number);
  GPUARRAY_DETAIL_INLINE int64 operator[](int64 number) const { return number; }
};

/// Stores an element's index on each axis.
struct write_indices {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", write_indices);
  int rank;
  bool fits_dividers;
  divider dividers[max_rank];
  int64 extents[max_rank];
  int64* targets[max_rank];
  int spacing;  // of the indices in each target

  GPUARRAY_DETAIL_INLINE int64 load(int64 number) const { return number; }
  GPUARRAY_DETAIL_INLINE void store(int64 place, int64 number) const {
    place *= spacing;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int axis = rank - 1; axis > 0; --axis) {
      const int64 rest = fits_dividers ? dividers[axis].quotient(static_cast<uint32>(number))
                                       : number / extents[axis];
      targets[axis][place] = number - rest * extents[axis];
      number = rest;
    }
    targets[0][place] = number;
  }
};

template <class K>
struct starts_a_value {
  GPUARRAY_DETAIL_NAMED("algorithm/select.hpp", "", starts_a_value, K);
  GPUARRAY_DETAIL_INLINE bool operator()(compute_t<K> previous, compute_t<K> value) const {
    return !(previous == value) && !op::is_nan{}(previous);
  }
};

}  // namespace gpuarray::detail
