// Lays a scan over a GPU's threads. That depends only on the shape and the card, so results repeat.
#pragma once

#include <gpuarray/eval/line_form.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>

#include <cstdint>

namespace gpuarray::detail {

struct tile_sizes {
  int longest_run;
  int item_bytes;  // in shared memory
  int narrowest;   // of an element and a result
  int summary_bytes;
};

struct tile_schedule {
  int run;
  int tile_size;
  bool holds_whole_rows;
};

tile_schedule schedule_tiles(const gpu_memories& card, const lines& form, const tile_sizes& sizes);

bool has_many_short_lines(const gpu_memories& card, const lines& form);

struct column_schedule {
  int width_bits;
  std::int64_t blocks_per_share;
  std::int64_t share_length;
  std::int64_t shares;
  bool prefetches;
};

column_schedule schedule_columns(const gpu_memories& card, const lines& form, int threads,
                                 int batch, int item_size);

}  // namespace gpuarray::detail
