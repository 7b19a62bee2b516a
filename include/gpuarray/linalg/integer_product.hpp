// Products of integers and bools, which no BLAS has. They take operands with any strides.
#pragma once

#include <gpuarray/backend/for_each.hpp>
#include <gpuarray/kernel/linalg/integer_product.hpp>
#include <gpuarray/linalg/narrow_product.hpp>
#include <gpuarray/platform/thread_pool.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

template <class K>
void cpu_integer_tile(const product& work, tile_position at) {
  constexpr int side = integer_product_policy::tile;
  using ring = product_ring<K>;
  using sum = typename ring::sum;
  const std::int64_t rows = std::min<std::int64_t>(side, work.rows - at.row);
  const std::int64_t columns = std::min<std::int64_t>(side, work.columns - at.column);
  sum totals[side][side];
  sum panel[side][side];  // of b, so that the innermost loop is contiguous
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) totals[i][j] = 0;
  }
  for (std::int64_t first = 0; first < work.depth; first += side) {
    const std::int64_t depth = std::min<std::int64_t>(side, work.depth - first);
    for (int k = 0; k < depth; ++k) {
      for (int j = 0; j < columns; ++j) {
        panel[k][j] = ring::load(work.b, at.matrix, first + k, at.column + j);
      }
    }
    for (int i = 0; i < rows; ++i) {
      for (int k = 0; k < depth; ++k) {
        const sum a = ring::load(work.a, at.matrix, at.row + i, first + k);
        for (int j = 0; j < columns; ++j) {
          totals[i][j] = ring::multiply_add(a, panel[k][j], totals[i][j]);
        }
      }
    }
  }
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      ring::store(work.c, at.matrix, at.row + i, at.column + j, totals[i][j]);
    }
  }
}

template <class K>
void cpu_integer_product(const product& work) {
  parallel_for(tile_count(work),
               [&](std::int64_t tile) { cpu_integer_tile<K>(work, position_of(work, tile)); });
}

template <class K>
void gpu_integer_products(device where, const product_plan& plan, bool /*allows_tf32*/) {
  plan.for_each([&](const product& work) {
    if (std::min(work.rows, work.columns) > integer_product_policy::widest_thin_result &&
        std::max(work.rows, work.columns) > integer_product_policy::tile / 2) {
      launch_task(where, tiled_product<K>{work},
                  std::min<std::int64_t>(tile_count(work), INT32_MAX),
                  sizeof(typename tiled_product<K>::slabs));
    } else {
      narrow_product<K>(where, work);
    }
  });
}

}  // namespace gpuarray::detail
