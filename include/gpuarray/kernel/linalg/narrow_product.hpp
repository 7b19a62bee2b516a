// The tasks for products that would leave most of a library's tile empty. Memory bounds these, so
// threads read their operands where they lie, through the cache, with any strides.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/linalg/numbers.hpp>
#include <gpuarray/kernel/linalg/product.hpp>

namespace gpuarray::detail {

/// An integer `K` is unsigned: a sum that wraps has the same bits whatever the signs.
template <class K>
struct product_ring {
  static constexpr bool is_exact = is_same<K, bool> || is_integer<K>;
  using stored = stored_t<K>;
  using sum = conditional_t<is_exact, wrapping_t<K>, compute_t<K>>;

  GPUARRAY_DETAIL_INLINE static stored* place(const matrix_stack& in, int64 matrix, int64 row,
                                              int64 column) {
    return static_cast<stored*>(in.data) +
           (matrix * in.matrix_step + row * in.row_step + column * in.column_step);
  }
  GPUARRAY_DETAIL_INLINE static sum widened(stored value) {
    return convert<sum>(convert<K>(value));
  }
  GPUARRAY_DETAIL_INLINE static sum load(const matrix_stack& from, int64 matrix, int64 row,
                                         int64 column) {
    return widened(*place(from, matrix, row, column));
  }
  GPUARRAY_DETAIL_INLINE static sum multiply_add(sum a, sum b, sum total) {
    if constexpr (is_exact) {
      return is_same<K, bool> ? total | (a & b) : total + a * b;
    } else {
      return plus_product(total, a, b);
    }
  }
  GPUARRAY_DETAIL_INLINE static sum add(sum a, sum b) {
    if constexpr (is_same<K, bool>) {
      return a | b;
    } else {
      return a + b;
    }
  }
  GPUARRAY_DETAIL_INLINE static void store(const matrix_stack& to, int64 matrix, int64 row,
                                           int64 column, sum total) {
    *place(to, matrix, row, column) = convert<stored>(total);
  }
};

/// A thread takes this many rows, or columns, which are spread evenly over the result so that
/// neighbouring threads take neighbouring ones.
inline constexpr int narrow_side = 4;

/// For short sums. A thread makes `narrow_side` elements of one column.
template <class K>
struct shallow_product {
  GPUARRAY_DETAIL_NAMED("linalg/narrow_product.hpp", "", shallow_product, K);
  product work;
  divider across;
  divider down;
  uint32 threads;
};

/// For long sums. Lanes of one block share a square tile of the result, and `splits` such groups
/// share its sums. If there are several, each leaves its part in `parts`.
template <class K>
struct deep_product {
  GPUARRAY_DETAIL_NAMED("linalg/narrow_product.hpp", "", deep_product, K);
  product work;
  divider across;
  divider down;
  divider splits;
  uint32 groups;
  int lane_shift;
  bool lanes_are_neighbours;  // or else the same lanes of neighbouring tiles are
  void* parts;                // by matrix, row, column and split
};

/// Adds those parts in a fixed order, with `merging_lanes` threads for each element.
template <class K>
struct merged_product {
  GPUARRAY_DETAIL_NAMED("linalg/narrow_product.hpp", "", merged_product, K);
  product work;
  int splits;
  const void* parts;
};
inline constexpr int merging_lanes = 64;

#if defined(__CUDACC__)

/// Adds the terms `first`, `first + step` and so on of a thread's elements to `totals`. Those past
/// an edge of the result repeat its first.
template <class K, int Columns>
GPUARRAY_DETAIL_DEVICE void add_terms(typename product_ring<K>::sum (&totals)[narrow_side][Columns],
                                      const product& work, int64 matrix, uint32 row, uint32 down,
                                      uint32 column, uint32 across, int64 first, int64 step) {
  using ring = product_ring<K>;
  using stored = typename ring::stored;
  constexpr int at_once = sizeof(K) <= 4 ? 4 : sizeof(K) == 8 ? 2 : 1;  // as registers allow
  int in_a[narrow_side] = {};
  int in_b[Columns] = {};
  GPUARRAY_DETAIL_UNROLL
  for (uint32 i = 1; i < narrow_side; ++i) {
    if (row + i * down < work.rows) in_a[i] = static_cast<int>(work.a.row_step * i * down);
  }
  GPUARRAY_DETAIL_UNROLL
  for (uint32 j = 1; j < Columns; ++j) {
    if (column + j * across < work.columns) {
      in_b[j] = static_cast<int>(work.b.column_step * j * across);
    }
  }
  const stored* a = ring::place(work.a, matrix, row, first);
  const stored* b = ring::place(work.b, matrix, first, column);
  GPUARRAY_DETAIL_NO_UNROLL
  for (int64 k = first; k < work.depth;) {
    stored from_a[at_once][narrow_side] = {};
    stored from_b[at_once][Columns] = {};
    GPUARRAY_DETAIL_UNROLL
    for (int turn = 0; turn < at_once; ++turn) {
      if (k < work.depth) {
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < narrow_side; ++i) from_a[turn][i] = a[in_a[i]];
        GPUARRAY_DETAIL_UNROLL
        for (int j = 0; j < Columns; ++j) from_b[turn][j] = b[in_b[j]];
      }
      k += step;
      a += step * work.a.column_step;
      b += step * work.b.row_step;
    }
    GPUARRAY_DETAIL_UNROLL
    for (int n = 0; n < at_once * narrow_side * Columns; ++n) {
      const int turn = n / Columns / narrow_side;
      const int i = n / Columns % narrow_side;
      const int j = n % Columns;
      totals[i][j] = ring::multiply_add(ring::widened(from_a[turn][i]),
                                        ring::widened(from_b[turn][j]), totals[i][j]);
    }
  }
}

/// Lane 0 gets the sums over all lanes, which are `apart` threads from each other.
template <class K, int Count>
GPUARRAY_DETAIL_DEVICE void add_over_lanes(typename product_ring<K>::sum (&values)[Count], int lane,
                                           int lanes, int apart) {
  using ring = product_ring<K>;
  auto* own = reinterpret_cast<typename ring::sum*>(shared_memory) + threadIdx.x;
  for (int half = lanes / 2; half > 0; half /= 2) {
    GPUARRAY_DETAIL_UNROLL
    for (int j = 0; j < Count; ++j) {
      const int place = j * block_threads;
      if (lane >= half && lane < 2 * half) own[place] = values[j];
    }
    __syncthreads();
    GPUARRAY_DETAIL_UNROLL
    for (int j = 0; j < Count; ++j) {
      if (lane < half) values[j] = ring::add(values[j], own[j * block_threads + half * apart]);
    }
  }
  if (lanes > 1) __syncthreads();
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const shallow_product<K>& args) {
  using ring = product_ring<K>;
  const uint32 thread = blockIdx.x * block_threads + threadIdx.x;
  if (thread >= args.threads) return;
  const uint32 down = args.down.divisor;
  const uint32 line = args.across.quotient(thread);
  const uint32 column = thread - line * args.across.divisor;
  const uint32 matrix = args.down.quotient(line);
  const uint32 row = line - matrix * down;
  typename ring::sum totals[narrow_side][1] = {};
  add_terms<K>(totals, args.work, matrix, row, down, column, 0, 0, 1);
  GPUARRAY_DETAIL_UNROLL
  for (uint32 i = 0; i < narrow_side; ++i) {
    if (row + i * down < args.work.rows) {
      ring::store(args.work.c, matrix, row + i * down, column, totals[i][0]);
    }
  }
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const deep_product<K>& args) {
  using ring = product_ring<K>;
  const product& work = args.work;
  const uint32 lanes = 1U << args.lane_shift;
  const uint32 per_block = block_threads >> args.lane_shift;
  const uint32 lane = args.lanes_are_neighbours ? threadIdx.x % lanes : threadIdx.x / per_block;
  const uint32 group = blockIdx.x * per_block +
                       (args.lanes_are_neighbours ? threadIdx.x / lanes : threadIdx.x % per_block);
  const uint32 across = args.across.divisor;
  const uint32 down = args.down.divisor;
  const uint32 splits = args.splits.divisor;
  const uint32 line = args.across.quotient(group);
  const uint32 share = args.down.quotient(line);
  const uint32 matrix = args.splits.quotient(share);
  const uint32 column = group - line * across;
  const uint32 row = line - share * down;
  const uint32 split = share - matrix * splits;

  typename ring::sum totals[narrow_side][narrow_side] = {};
  const bool has_work = group < args.groups;
  if (has_work) {
    add_terms<K>(totals, work, matrix, row, down, column, across, int64{split} * lanes + lane,
                 int64{splits} * lanes);
  }
  GPUARRAY_DETAIL_UNROLL
  for (uint32 i = 0; i < narrow_side; ++i) {
    const uint32 first_row = i * down;
    if (first_row >= work.rows) break;
    add_over_lanes<K>(totals[i], static_cast<int>(lane), static_cast<int>(lanes),
                      args.lanes_are_neighbours ? 1 : static_cast<int>(per_block));
    GPUARRAY_DETAIL_UNROLL
    for (uint32 j = 0; j < narrow_side; ++j) {
      const int64 own_row = row + i * down;
      const int64 own_column = column + j * across;
      if (!has_work || lane != 0 || own_row >= work.rows || own_column >= work.columns) continue;
      if (splits == 1) {
        ring::store(work.c, matrix, own_row, own_column, totals[i][j]);
      } else {
        const int64 element = (matrix * work.rows + own_row) * work.columns + own_column;
        static_cast<typename ring::sum*>(args.parts)[element * splits + split] = totals[i][j];
      }
    }
  }
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const merged_product<K>& args) {
  using ring = product_ring<K>;
  const product& work = args.work;
  const auto lane = static_cast<int>(threadIdx.x % merging_lanes);
  const int64 element = (int64{blockIdx.x} * block_threads + threadIdx.x) / merging_lanes;
  const bool exists = element < work.count * work.rows * work.columns;
  const auto* parts = static_cast<const typename ring::sum*>(args.parts);
  typename ring::sum total[1] = {};
  for (int split = lane; split < (exists ? args.splits : 0); split += merging_lanes) {
    total[0] = ring::add(total[0], parts[element * args.splits + split]);
  }
  add_over_lanes<K>(total, lane, merging_lanes, 1);
  if (!exists || lane != 0) return;
  const int64 line = element / work.columns;
  ring::store(work.c, line / work.rows, line % work.rows, element % work.columns, total[0]);
}

#endif

}  // namespace gpuarray::detail
