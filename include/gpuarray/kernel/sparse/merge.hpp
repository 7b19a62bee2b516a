// The functor behind the sum, the difference and the elementwise product of two sparse matrices.
#pragma once

#include <gpuarray/kernel/sparse/csr.hpp>

namespace gpuarray::detail {

enum class combination : uint8 { sum, difference, product };

/// Walks through both matrices at once, and keeps the results that are not zero. Each entry is a
/// step of the walk, and so is the end of each row. An index stands for `piece` steps, so the work
/// is even whatever the rows' lengths.
///
/// The columns of each row ascend, unless `b` has no entries.
template <class K, class Index>
struct merge_rows {
  GPUARRAY_DETAIL_NAMED("sparse/merge.hpp", "", merge_rows, K, Index);
  csr_view<K, Index> a;
  csr_view<K, Index> b;
  combination how;
  int64 rows;
  int64 steps;
  int64 piece;
  /// The first pass only counts the results of each piece.
  uint32* counts;
  /// The second has their running sums, unless there is one piece, and writes.
  const uint64* ends;
  Index* indptr;
  Index* indices;
  K* values;

  struct position {
    int64 walked;  // steps
    int64 row;
    int64 in_a;
    int64 in_b;
  };

  GPUARRAY_DETAIL_INLINE position position_at(int64 step) const {
    const auto first_step = [&](int64 row) { return int64{a.indptr[row]} + b.indptr[row] + row; };
    const int64 row = first_reached(0, rows, [&](int64 r) { return first_step(r + 1) > step; });
    const int64 taken = step - first_step(row);
    const int64 a_start = a.indptr[row];
    const int64 b_start = b.indptr[row];
    const int64 a_length = a.indptr[row + 1] - a_start;
    const int64 b_length = b.indptr[row + 1] - b_start;
    const int64 from_a = first_reached(
        taken > b_length ? taken - b_length : 0, taken < a_length ? taken : a_length,
        [&](int64 n) { return a.indices[a_start + n] > b.indices[b_start + taken - 1 - n]; });
    const int64 from_b = taken - from_a;
    // Two entries of one column belong to the piece that has a's.
    const bool splits_pair = from_a > 0 && from_b < b_length &&
                             a.indices[a_start + from_a - 1] == b.indices[b_start + from_b];
    const int64 skipped = splits_pair ? 1 : 0;
    return {step + skipped, row, a_start + from_a, b_start + from_b + skipped};
  }

  GPUARRAY_DETAIL_INLINE K combined(K left, K right) const {
    if (how == combination::product) return op::multiply{}(left, right);
    return how == combination::sum ? op::add{}(left, right) : op::subtract{}(left, right);
  }

  /// Takes the entry with the lower column, or both.
  GPUARRAY_DETAIL_INLINE K next_value(Index of_a, Index of_b, position& at) const {
#if defined(__CUDA_ARCH__)
    const K left = of_a <= of_b ? a.values[at.in_a++] : K{};
    const K right = of_b <= of_a ? b.values[at.in_b++] : K{};
    return combined(left, right);
#else
    if (of_a == of_b) return combined(a.values[at.in_a++], b.values[at.in_b++]);
    // A CPU would mispredict a branch on which it is.
    const K zero{};
    const K* const lefts[] = {&zero, a.values + at.in_a};
    const K* const rights[] = {&zero, b.values + at.in_b};
    const int64 from_a = of_a < of_b;
    at.in_a += from_a;
    at.in_b += 1 - from_a;
    return combined(*lefts[from_a], *rights[1 - from_a]);
#endif
  }

  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const {
    const bool writes = counts == nullptr;
    const int64 stop = (number + 1) * piece < steps ? (number + 1) * piece : steps;
    int64 kept = writes && number > 0 ? static_cast<int64>(ends[number - 1]) : 0;
    for (position at = position_at(number * piece); at.walked < stop; ++at.row, ++at.walked) {
      const int64 a_end = a.indptr[at.row + 1];
      const int64 b_end = b.indptr[at.row + 1];
      while (at.walked < stop && (at.in_a < a_end || at.in_b < b_end)) {
        const Index of_a = at.in_a < a_end ? a.indices[at.in_a] : integer_max<Index>;
        const Index of_b = at.in_b < b_end ? b.indices[at.in_b] : integer_max<Index>;
        const K value = next_value(of_a, of_b, at);
        at.walked += of_a == of_b ? 2 : 1;
        if (value == K{}) continue;
        if (writes) {
          indices[kept] = of_a < of_b ? of_a : of_b;
          values[kept] = value;
        }
        ++kept;
      }
      if (writes && at.walked < stop) indptr[at.row + 1] = static_cast<Index>(kept);
    }
    if (!writes) counts[number] = static_cast<uint32>(kept);
  }
};

}  // namespace gpuarray::detail
