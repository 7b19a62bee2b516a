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
  product work;
};

#if defined(__CUDACC__)

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const tiled_product<K>& args) {
  const product& work = args.work;
  using ring = product_ring<K>;
  using sum = typename ring::sum;
  constexpr int side = 16;
  constexpr int each = integer_product_policy::tile / side;
  static_assert(side * side == block_threads);
  __shared__ sum slabs[2][side][integer_product_policy::tile + 1];
  const int x = static_cast<int>(threadIdx.x) % side;
  const int y = static_cast<int>(threadIdx.x) / side;

  for (int64 tile = blockIdx.x; tile < tile_count(work); tile += gridDim.x) {
    const tile_position at = position_of(work, tile);
    sum totals[each][each] = {};
    for (int64 first = 0; first < work.depth; first += side) {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < each; ++i) {
        const int64 row = at.row + y + int64{i} * side;
        const int64 column = at.column + x + int64{i} * side;
        slabs[0][x][y + i * side] = row < work.rows && first + x < work.depth
                                        ? ring::load(work.a, at.matrix, row, first + x)
                                        : 0;
        slabs[1][y][x + i * side] = column < work.columns && first + y < work.depth
                                        ? ring::load(work.b, at.matrix, first + y, column)
                                        : 0;
      }
      __syncthreads();
      for (int k = 0; k < side; ++k) {
        GPUARRAY_DETAIL_UNROLL
        for (int n = 0; n < each * each; ++n) {
          sum& total = totals[n / each][n % each];
          total = ring::multiply_add(slabs[0][k][y + n / each * side],
                                     slabs[1][k][x + n % each * side], total);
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
