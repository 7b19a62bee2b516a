// Launches the kernels that fill a new array with units of other arrays.
#pragma once

#include <gpuarray/backend/for_each.hpp>
#include <gpuarray/kernel/assembly/columns.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// The bytes of the units in which elements of kernel type `K` move.
template <class K>
inline constexpr int unit_bytes_of = alignof(K) < widest_access ? alignof(K) : widest_access;

inline unit_target whole_target(const array_ref& array, std::int64_t unit_bytes) {
  return {array.data(), byte_count(array) / unit_bytes, {}, 0, true};
}

/// Whether a table of this many rows is better copied by columns than by runs.
inline bool prefers_columns(device where, std::int64_t rows, std::int64_t run_bytes) {
  return where.is_gpu() && rows >= columns_policy::loads_for(1) &&
         run_bytes < columns_policy::shortest_run_bytes;
}

/// For a target with its width.
inline column_tiles tiles_over(const unit_target& target, std::int64_t unit_bytes) {
  const std::int64_t columns = target.width.divisor;
  const std::int64_t across = divide_up(columns, block_threads);
  const std::int64_t width = across == 1 ? columns : divide_up(columns, across * 32) * 32;
  std::int64_t height = across == 1 ? block_threads / width : 1;
  // Stores that fill whole sectors are worth a few idle threads.
  for (std::int64_t lower = height; 4 * lower >= 3 * height; --lower) {
    if (lower * width * unit_bytes % 32 != 0) continue;
    height = lower;
    break;
  }
  return {divider::by(static_cast<uint32>(across)), divider::by(static_cast<uint32>(width)),
          static_cast<uint32>(height), static_cast<uint32>(target.units / columns)};
}

/// By columns if there are `tiles`, and otherwise by runs.
template <int Bytes, class Source>
void copy_units(device where, const unit_target& target, const Source& source,
                const column_tiles* tiles) {
  if constexpr (requires { source.column_at(0U); }) {
    if (tiles != nullptr) {
      using work = walk_columns<Bytes, Source>;
      const std::int64_t rows = std::int64_t{tiles->height} * columns_policy::loads_for(Bytes);
      launch_task(where, work{target, *tiles, source},
                  tiles->across.divisor * divide_up(tiles->rows, rows),
                  work::lists_rows ? rows * std::int64_t{sizeof(int)} : 0);
      return count_kernel();
    }
  }
  run_in_groups<copy_runs<Bytes, Source>>(
      where, {divide_up(target.units, widest_access / Bytes), {target, source}});
}

}  // namespace gpuarray::detail
