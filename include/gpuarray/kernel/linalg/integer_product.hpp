// The task that multiplies matrices of integers or bools.
#pragma once

#include <gpuarray/kernel/linalg/narrow_product.hpp>

namespace gpuarray::detail {

struct integer_product_policy {
  /// A block of threads, or a task on the CPU, makes one square tile of a result.
  static constexpr int tile = 64;
  /// A result with no more rows or columns would leave most of a tile idle.
  static constexpr int widest_thin_result = 8;
};

struct tile_position {
  int64 matrix;
  int64 row;
  int64 column;
};

GPUARRAY_DETAIL_INLINE int64 tiles_along(int64 extent) {
  return (extent + integer_product_policy::tile - 1) / integer_product_policy::tile;
}
GPUARRAY_DETAIL_INLINE int64 tile_count(const product& work) {
  return work.count * tiles_along(work.rows) * tiles_along(work.columns);
}
GPUARRAY_DETAIL_INLINE tile_position position_of(const product& work, int64 tile) {
  const int64 across = tiles_along(work.columns);
  const int64 down = tiles_along(work.rows);
  return {tile / across / down, tile / across % down * integer_product_policy::tile,
          tile % across * integer_product_policy::tile};
}

/// Each thread makes 4 x 4 elements of a tile, from slabs of the operands in shared memory.
template <class K>
struct tiled_product {
  GPUARRAY_DETAIL_NAMED("linalg/integer_product.hpp", "", tiled_product, K);
  static constexpr int side = 16;
  static constexpr int each = integer_product_policy::tile / side;
  struct alignas(widest_access) neighbours {
    typename product_ring<K>::sum items[each];
  };
  using slabs = neighbours[2][side][side + 1];  // the spare one spreads a column over the banks

  product work;
};

#if defined(__CUDACC__)

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const tiled_product<K>& args) {
  const product& work = args.work;
  using ring = product_ring<K>;
  using sum = typename ring::sum;
  using neighbours = typename tiled_product<K>::neighbours;
  constexpr int side = tiled_product<K>::side;
  constexpr int each = tiled_product<K>::each;
  static_assert(side * side == block_threads);
  auto& slabs = *reinterpret_cast<typename tiled_product<K>::slabs*>(shared_memory);
  const int x = static_cast<int>(threadIdx.x) % side;
  const int y = static_cast<int>(threadIdx.x) / side;

  for (int64 tile = blockIdx.x; tile < tile_count(work); tile += gridDim.x) {
    const tile_position at = position_of(work, tile);
    // Past an edge, the last row or column stands in, for results that are not stored.
    const typename ring::stored* from[2][each];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < each; ++i) {
      const int64 row = at.row + y + int64{i} * side;
      const int64 column = at.column + x + int64{i} * side;
      from[0][i] = ring::place(work.a, at.matrix, row < work.rows ? row : work.rows - 1, 0);
      from[1][i] =
          ring::place(work.b, at.matrix, 0, column < work.columns ? column : work.columns - 1);
    }
    neighbours next[2];
    const auto fetch = [&](int64 first) {
      const int64 in_a = (first + x) * work.a.column_step;
      const int64 in_b = (first + y) * work.b.row_step;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < each; ++i) {
        next[0].items[i] = first + x < work.depth ? ring::widened(from[0][i][in_a]) : 0;
        next[1].items[i] = first + y < work.depth ? ring::widened(from[1][i][in_b]) : 0;
      }
    };
    sum totals[each][each] = {};
    fetch(0);
    for (int64 first = 0; first < work.depth; first += side) {
      slabs[0][x][y] = next[0];
      slabs[1][y][x] = next[1];
      fetch(first + side);  // the barrier keeps these loads ahead of the arithmetic that hides them
      __syncthreads();
      GPUARRAY_DETAIL_UNROLL
      for (int k = 0; k < side; ++k) {
        const neighbours a = slabs[0][k][y];
        const neighbours b = slabs[1][k][x];
        GPUARRAY_DETAIL_UNROLL
        for (int n = 0; n < each * each; ++n) {
          sum& total = totals[n / each][n % each];
          total = ring::multiply_add(a.items[n / each], b.items[n % each], total);
        }
      }
      __syncthreads();
    }
    GPUARRAY_DETAIL_UNROLL
    for (int n = 0; n < each * each; ++n) {
      const int64 row = at.row + y + int64{n} / each * side;
      const int64 column = at.column + x + int64{n} % each * side;
      if (row < work.rows && column < work.columns) {
        ring::store(work.c, at.matrix, row, column, totals[n / each][n % each]);
      }
    }
  }
}

#endif

}  // namespace gpuarray::detail
