// Joins narrow parts. A warp reads down one column, and a tile crosses through shared memory.
#pragma once

#include <gpuarray/kernel/assembly/joined.hpp>

namespace gpuarray::detail {

struct interleave_policy {
  /// Several blocks fit on a multiprocessor of any card.
  static constexpr int most_tile_bytes = 32768;
  /// A table of few columns gets tiles of about this size, so that each warp has work.
  static constexpr int usual_tile_bytes = 16384;
  /// With rows further apart, on average, a warp's load touches too many cache lines.
  static constexpr int widest_row_step_bytes = 16;
  /// With fewer rows, most lanes would idle.
  static constexpr int least_rows = 128;

  /// The loads that a lane has in flight.
  GPUARRAY_FN static constexpr int loads_for(int unit_bytes) {
    return unit_bytes == 1 ? 16 : 32 / unit_bytes;
  }
};

/// A tile is `strips` strips high, and a warp loads one column of a strip at a time.
struct interleaved_tiles {
  divider across;  // how many tiles lie side by side
  divider width;
  uint32 strips;
  uint32 rows;  // of the table
};

/// The byte of shared memory for one of a tile. The gaps spread a column over the banks.
template <int Bytes>
GPUARRAY_FN constexpr uint32 skewed(uint32 byte) {
  return byte + byte / 128 * (Bytes < 4 ? 4 : Bytes);
}

template <int Bytes, int Capacity>
struct interleave {
  GPUARRAY_DETAIL_NAMED("assembly/interleave.hpp", "", interleave, number_argument<Bytes>,
                        number_argument<Capacity>);
  unit_target target;
  interleaved_tiles tiles;
  joined_source<Capacity> source;
};

#if defined(__CUDACC__)

template <int Bytes, int Capacity>
GPUARRAY_DETAIL_DEVICE void run_thread(const interleave<Bytes, Capacity>& args) {
  using unit = unit_t<Bytes>;
  constexpr int loads = interleave_policy::loads_for(Bytes);
  constexpr uint32 strip_rows = loads * 32;
  const interleaved_tiles& tiles = args.tiles;
  const uint32 width = tiles.width.divisor;
  const uint32 pitch = args.source.table.width.divisor + args.target.gap;
  const uint32 band = tiles.across.quotient(blockIdx.x);
  const uint32 left = (blockIdx.x - band * tiles.across.divisor) * width;
  const uint32 top = band * tiles.strips * strip_rows;
  const auto least = [](uint32 a, uint32 b) { return a < b ? a : b; };
  const uint32 rows = least(tiles.rows - top, tiles.strips * strip_rows);
  const uint32 columns = least(args.source.table.width.divisor - left, width);
  const auto on_chip = [](uint32 number) -> unit& {
    return *reinterpret_cast<unit*>(shared_memory + skewed<Bytes>(number * Bytes));
  };

  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 job = threadIdx.x / 32; job < tiles.strips * width; job += block_threads / 32) {
    const uint32 strip = tiles.width.quotient(job);
    const uint32 column = job - strip * width;
    const uint32 row = strip * strip_rows + threadIdx.x % 32;
    if (column >= columns) continue;
    const unit_column from = args.source.column_at(left + column);
    const unit* first = static_cast<const unit*>(from.base) + from.offset;
    unit items[loads];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < loads; ++i) {
      const auto own = static_cast<int>(top + least(row + i * 32, rows - 1));
      items[i] = load_unit(first + int64{own} * from.row_step);
    }
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < loads; ++i) on_chip((row + i * 32) * width + column) = items[i];
  }
  __syncthreads();

  unit* corner = static_cast<unit*>(args.target.first) + uint64{top} * pitch + left;
  uint32 done = 0;
  if (width == pitch && args.target.takes_packs) {
    using word = unit_t<(Bytes < 4 ? 4 : Bytes)>;
    constexpr uint32 words = widest_access / sizeof(word);
    const uint32 packs = rows * width * Bytes / widest_access;
    for (uint32 pack = threadIdx.x; pack < packs; pack += block_threads) {
      const unsigned char* from = shared_memory + skewed<Bytes>(pack * widest_access);
      word items[words];
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < words; ++i) items[i] = reinterpret_cast<const word*>(from)[i];
      reinterpret_cast<pack_bits*>(corner)[pack] = bit_cast<pack_bits>(items);
    }
    done = packs * (widest_access / Bytes);
  }
  for (uint32 number = done + threadIdx.x; number < rows * width; number += block_threads) {
    const uint32 row = tiles.width.quotient(number);
    const uint32 column = number - row * width;
    if (column < columns) corner[uint64{row} * pitch + column] = on_chip(number);
  }
}

#endif

}  // namespace gpuarray::detail
