// The source of repeat, when each element has its own count.
#pragma once

#include <gpuarray/kernel/assembly/runs.hpp>
#include <gpuarray/kernel/wide_divider.hpp>

namespace gpuarray::detail {

/// A scanner for running sums that turn negative for good at a negative count or an overflow.
template <class Count>
struct sum_counts {
  GPUARRAY_DETAIL_NAMED("assembly/repeated.hpp", "", sum_counts, Count);
  using input = Count;
  using state = int64;
  using result = int64;

  GPUARRAY_DETAIL_INLINE int64 lift(Count count) const { return static_cast<int64>(count); }
  GPUARRAY_DETAIL_INLINE int64 merge(int64 a, int64 b) const {
    const auto sum = static_cast<int64>(static_cast<uint64>(a) + static_cast<uint64>(b));
    return (a | b | sum) < 0 ? -1 : sum;
  }
  GPUARRAY_DETAIL_INLINE int64 finish(const int64* /*before*/, int64 after) const { return after; }
};

/// The array is (lines, length, block), and the result is (lines, total, block).
struct repeated_source {
  GPUARRAY_DETAIL_NAMED("assembly/repeated.hpp", "", repeated_source);
  const void* first;
  const int64* ends;  // the running sums of the counts
  int64 length;
  wide_divider total;
  wide_divider block;
  int64 line_step;
  int64 step;
  int block_step;
  /// The element that each multiple of 2^mark_shift shows, which shortens the search; or null.
  const int64* marks;
  int mark_shift;

  GPUARRAY_DETAIL_INLINE unit_run run_at(int64 number) const {
    const int64 within = block.split(number);
    const int64 index = total.split(number);
    const int64* mark = marks == nullptr ? nullptr : marks + (index >> mark_shift);
    const int64 element =
        mark == nullptr ? element_at(index, 0, length - 1) : element_at(index, mark[0], mark[1]);
    const int64 offset = number * line_step + element * step + within * block_step;
    if (block.divisor == 1) return {first, offset, 0, capped_count(ends[element] - index)};
    return {first, offset, block_step, capped_count(block.divisor - within)};
  }

  /// The element that `index` shows, which is from `low` to `high`.
  GPUARRAY_DETAIL_INLINE int64 element_at(int64 index, int64 low, int64 high) const {
    while (low < high) {
      const int64 middle = (low + high) >> 1;
      if (ends[middle] > index) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

struct find_marks {
  GPUARRAY_DETAIL_NAMED("assembly/repeated.hpp", "", find_marks);
  repeated_source source;
  int64* marks;

  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const {
    marks[number] = source.element_at(number << source.mark_shift, 0, source.length - 1);
  }
};

}  // namespace gpuarray::detail
