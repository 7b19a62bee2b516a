// Sorts unsigned integers on the CPU, by Highway's vectorised quicksort or else by their digits.
// Every real type is sorted as such keys.
#pragma once

#include <gpuarray/backend/cpu/vectorised.hpp>
#include <gpuarray/core/shape.hpp>
#include <gpuarray/kernel/sorting/key_order.hpp>
#include <gpuarray/platform/thread_pool.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#if defined(GPUARRAY_WITH_HIGHWAY)
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace gpuarray::detail {

struct key_sort_policy {
  /// Up to so many, comparing all pairs beats any branch that cannot be predicted.
  static constexpr int few = 32;
  /// The ends of so many buckets stay in the first-level cache, and their pages in the TLB.
  static constexpr int most_digit_bits = 11;
  /// Keys within so narrow a range are only counted, if they outnumber it.
  static constexpr int most_counted_bits = 16;
  /// So many 16-bit keys are counted faster than the library sorts them.
  static constexpr std::int64_t least_counted_shorts = 1 << 19;
  /// Enough to outweigh handing a task to a thread.
  static constexpr std::int64_t task_elements = 1 << 16;
};

/// Orders as `key_order` does, but has a key for each bit pattern, so the elements can be restored.
/// -0 comes just before 0.
template <class Bits>
struct distinct_keys {
  Bits float_sign;
  Bits of_minus_zero;
  Bits of_zero;

  explicit distinct_keys(const key_order<Bits>& order)
      : float_sign(static_cast<Bits>(order.float_sign)),
        of_minus_zero(static_cast<Bits>(order.of_zero)),
        of_zero(static_cast<Bits>(order.of_zero + (float_sign != 0 ? 1 : 0))) {}

  Bits key_of(Bits bits) const {
    return static_cast<Bits>((bits & float_sign) != 0 ? of_minus_zero + float_sign - bits
                                                      : of_zero + bits);
  }
  Bits element_of(Bits key) const {
    const auto bits = static_cast<Bits>(key - of_zero);
    return (bits & float_sign) != 0 ? static_cast<Bits>(of_minus_zero + float_sign - key) : bits;
  }

  void to_keys(const Bits* elements, Bits* keys, std::int64_t count) const {
    vectorised([=, *this] {
      for (std::int64_t i = 0; i < count; ++i) keys[i] = key_of(elements[i]);
    });
  }
  void to_elements(Bits* keys, std::int64_t count) const {
    vectorised([=, *this] {
      for (std::int64_t i = 0; i < count; ++i) keys[i] = element_of(keys[i]);
    });
  }
};

/// How many threads `count` elements can keep busy.
inline int threads_for(std::int64_t count, int threads) {
  return static_cast<int>(
      std::clamp<std::int64_t>(count / key_sort_policy::task_elements, 1, threads));
}

/// Calls `visit(part, first, end)` for `parts` nearly equal stretches, each on its own thread.
template <class Visit>
void for_each_part(std::int64_t count, int parts, const Visit& visit) {
  if (parts == 1) return visit(std::size_t{0}, std::int64_t{0}, count);
  parallel_for(parts, [&](std::int64_t part) {
    visit(static_cast<std::size_t>(part), count * part / parts, count * (part + 1) / parts);
  });
}

/// The least and the greatest of `key_at(0)` to `key_at(count - 1)`.
template <class Key, class KeyAt>
std::pair<Key, Key> range_of_keys(std::int64_t count, int parts, KeyAt key_at) {
  const auto range_of = [key_at](std::int64_t first, std::int64_t end) {
    return vectorised([=] {
      Key low = integer_max<Key>;
      Key high = 0;
      for (std::int64_t i = first; i < end; ++i) {
        const Key key = key_at(i);
        low = key < low ? key : low;
        high = key > high ? key : high;
      }
      return std::pair(low, high);
    });
  };
  if (parts == 1) return range_of(0, count);
  std::vector<std::pair<Key, Key>> ranges(static_cast<std::size_t>(parts));
  for_each_part(count, parts, [&](std::size_t part, std::int64_t first, std::int64_t end) {
    ranges[part] = range_of(first, end);
  });
  std::pair<Key, Key> all = ranges[0];
  for (const auto& [low, high] : ranges)
    all = {std::min(all.first, low), std::max(all.second, high)};
  return all;
}

/// Adds to each of `Lanes` counts how many of the keys are less than its own.
template <int Lanes, class Key>
GPUARRAY_DETAIL_ALWAYS_INLINE void count_less(const Key* keys, int count, Key* less) {
  for (int other = 0; other < count; ++other) {
    const Key each = keys[other];
    // g++ would unroll 16 lanes whole, and vectorise the outer loop.
    GPUARRAY_DETAIL_UNROLL_4
    for (int i = 0; i < Lanes; ++i) less[i] = static_cast<Key>(less[i] + (each < keys[i] ? 1 : 0));
  }
}

/// Calls `put(rank, index, key)` for each of at most `few` keys, once all have been read. Equal
/// keys keep their order.
template <class Key, class KeyAt, class Put>
void rank_few(int count, KeyAt key_at, Put put) {
  vectorised([=] {
    constexpr int most = key_sort_policy::few;
    Key keys[most] = {};
    Key less[most] = {};
    for (int i = 0; i < count; ++i) keys[i] = key_at(i);
    count <= most / 2 ? count_less<most / 2>(keys, count, less)
                      : count_less<most>(keys, count, less);
    uint8 equal[most] = {};
    for (int i = 0; i < count; ++i) put(static_cast<int>(less[i]) + equal[less[i]]++, i, keys[i]);
  });
}

template <class Key>
void sort_few(const Key* keys, std::int64_t count, Key* result) {
  rank_few<Key>(
      static_cast<int>(count), [keys](int i) { return keys[i]; },
      [result](int rank, int /*index*/, Key key) { result[rank] = key; });
}

/// Returns false if the library is absent, or has no sort for such keys.
template <class Key>
bool sort_by_library([[maybe_unused]] const Key* keys, [[maybe_unused]] std::int64_t count,
                     [[maybe_unused]] Key* result) {
#if defined(GPUARRAY_WITH_HIGHWAY)
  if constexpr (sizeof(Key) > 1) {
    using word = by_size_t<sizeof(Key), void, std::uint16_t, std::uint32_t, std::uint64_t>;
    if (result != keys) std::copy_n(keys, count, result);
    hwy::Sorter()(reinterpret_cast<word*>(result), static_cast<std::size_t>(count),
                  hwy::SortAscending());
    return true;
  }
#endif
  return false;
}

/// Leaves the sorted keys in `result`, which is `keys` or `spare`. It splits them into buckets by
/// the leading digit of their range, from one of those into the other, and goes on in each bucket.
template <class Key>
void sort_keys(Key* keys, Key* spare, std::int64_t count, Key* result, int threads) {
  using policy = key_sort_policy;
  if (count <= policy::few) return sort_few(keys, count, result);
  const int parts = threads_for(count, threads);
  const bool counting_wins = sizeof(Key) == 2 && count >= policy::least_counted_shorts;
  if (parts == 1 && !counting_wins && sort_by_library(keys, count, result)) return;
  const auto range = range_of_keys<Key>(count, parts, [keys](std::int64_t i) { return keys[i]; });
  const Key low = range.first;
  const auto span = static_cast<uint64>(range.second - low);
  const auto span_bits = static_cast<int>(std::bit_width(span));
  const auto count_bits = static_cast<int>(std::bit_width(static_cast<uint64>(count)));
  // A bucket gets about half of `few` keys.
  const int digit_bits = span_bits <= std::min(count_bits - 1, int{policy::most_counted_bits})
                             ? span_bits
                             : std::min(count_bits - 4, int{policy::most_digit_bits});
  const int shift = span_bits - digit_bits;
  const auto buckets = static_cast<std::size_t>(span >> shift) + 1;
  const auto bucket_of = [low, shift](Key key) { return static_cast<uint64>(key - low) >> shift; };

  // First each part's counts, and then where it writes next.
  std::vector<std::ptrdiff_t> cursors(buckets * static_cast<std::size_t>(parts));
  for_each_part(count, parts, [&, bucket_of](std::size_t part, std::int64_t i, std::int64_t end) {
    std::ptrdiff_t* own = &cursors[part * buckets];
    for (; i < end; ++i) ++own[bucket_of(keys[i])];
  });
  std::ptrdiff_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (std::size_t at = bucket; at < cursors.size(); at += buckets) {
      total += std::exchange(cursors[at], total);
    }
  }
  if (shift == 0) {
    return for_each_part(
        static_cast<std::int64_t>(buckets), parts,
        [&](std::size_t /*part*/, std::int64_t first, std::int64_t end) {
          for (auto at = static_cast<std::size_t>(first); std::cmp_less(at, end); ++at) {
            std::fill(result + cursors[at], result + (at + 1 < buckets ? cursors[at + 1] : count),
                      static_cast<Key>(low + at));
          }
        });
  }
  for_each_part(count, parts, [&, bucket_of](std::size_t part, std::int64_t i, std::int64_t end) {
    std::ptrdiff_t* own = &cursors[part * buckets];
    for (; i < end; ++i) spare[own[bucket_of(keys[i])]++] = keys[i];
  });

  const std::ptrdiff_t* ends = &cursors[cursors.size() - buckets];
  // A bucket that would hold the other threads up is split by all of them.
  const std::int64_t large = std::max(count / parts, 2 * policy::task_elements);
  const auto sort_bucket = [&](std::int64_t bucket, bool on_all_threads) {
    const std::int64_t first = bucket > 0 ? ends[bucket - 1] : 0;
    const std::int64_t size = ends[bucket] - first;
    if (size == 0 || on_all_threads != (size > large)) return;
    sort_keys(spare + first, keys + first, size, result + first, on_all_threads ? threads : 1);
  };
  const auto last = static_cast<std::int64_t>(buckets);
  for (std::int64_t bucket = 0; bucket < last; ++bucket) sort_bucket(bucket, parts > 1);
  if (parts > 1) parallel_for(last, [&](std::int64_t bucket) { sort_bucket(bucket, false); });
}

}  // namespace gpuarray::detail
