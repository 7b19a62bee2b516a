// Fills a table whose runs are short. A thread finds the source of one column, and walks down it.
//
// A source has `column_at(column)`. Its rows are evenly spaced, unless it has `row_at(row)`, which
// gives an offset or `constant_row`. A block then keeps those in shared memory.
#pragma once

#include <gpuarray/kernel/assembly/runs.hpp>

namespace gpuarray::detail {

struct columns_policy {
  /// A warp that copies runs of fewer bytes often has to find several, one after the other.
  static constexpr int shortest_run_bytes = 4096;

  /// The loads that a thread has in flight. They also spread the cost of finding its column.
  GPUARRAY_FN static constexpr int loads_for(int unit_bytes) {
    return unit_bytes <= 4 ? 16 : 64 / unit_bytes;
  }
};

inline constexpr int constant_row = -0x7fffffff - 1;

struct unit_column {
  const void* base;  // null for the source's `constant`
  int64 offset;
  int row_step;
};

/// A block's threads lie over `height` rows of `width` columns, and step down by that height.
struct column_tiles {
  divider across;  // how many blocks lie side by side
  divider width;
  uint32 height;
  uint32 rows;  // of the table
};

template <int Bytes, class Source>
struct walk_columns {
  GPUARRAY_DETAIL_NAMED("assembly/columns.hpp", "", walk_columns, number_argument<Bytes>,
                        code_argument<Source>);
  static constexpr bool lists_rows = requires(Source source) { source.row_at(0U); };

  unit_target target;
  column_tiles tiles;
  Source source;
};

#if defined(__CUDACC__)

template <int Bytes, class Source>
GPUARRAY_DETAIL_DEVICE void run_thread(const walk_columns<Bytes, Source>& args) {
  using unit = unit_t<Bytes>;
  constexpr bool lists_rows = walk_columns<Bytes, Source>::lists_rows;
  constexpr uint32 loads = columns_policy::loads_for(Bytes);
  const column_tiles& tiles = args.tiles;
  const uint32 band = tiles.across.quotient(blockIdx.x);
  const uint32 top = band * loads * tiles.height;
  if (top >= tiles.rows) return;
  const uint32 rows =
      tiles.rows - top < loads * tiles.height ? tiles.rows - top : loads * tiles.height;
  [[maybe_unused]] auto* row_offsets = reinterpret_cast<int*>(shared_memory);
  if constexpr (lists_rows) {
    for (uint32 row = threadIdx.x; row < rows; row += block_threads)
      row_offsets[row] = args.source.row_at(top + row);
    __syncthreads();
  }

  const uint32 row = tiles.width.quotient(threadIdx.x);
  const uint32 column =
      (blockIdx.x - band * tiles.across.divisor - row) * tiles.width.divisor + threadIdx.x;
  if (row >= tiles.height || row >= rows || column >= args.target.width.divisor) return;
  const unit_column from = args.source.column_at(column);
  const uint32 pitch = args.target.width.divisor + args.target.gap;
  unit* to = static_cast<unit*>(args.target.first) + (uint64{top + row} * pitch + column);
  const uint64 to_next = uint64{tiles.height} * pitch;

  const unit* first = static_cast<const unit*>(from.base) + from.offset;
  const auto load = [&](uint32 own) {
    if constexpr (lists_rows) {
      unit value;
      memcpy(&value, &args.source.constant, sizeof value);
      const int offset = row_offsets[own];
      if (from.base != nullptr && offset != constant_row) value = load_unit(first + offset);
      return value;
    } else {
      return load_unit(first + int64{static_cast<int>(top + own)} * from.row_step);
    }
  };
  if (rows == loads * tiles.height) {
    unit items[loads];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < loads; ++i) items[i] = load(row + i * tiles.height);
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < loads; ++i) to[i * to_next] = items[i];
  } else {
    for (uint32 own = row, i = 0; own < rows; own += tiles.height) to[i++ * to_next] = load(own);
  }
}

#endif

}  // namespace gpuarray::detail
