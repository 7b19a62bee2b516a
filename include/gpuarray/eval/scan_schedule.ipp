// Defines what scan_schedule.hpp declares.
#pragma once

#include <gpuarray/eval/scan_schedule.hpp>
#include <gpuarray/kernel/algorithm/scan_columns.hpp>
#include <gpuarray/kernel/algorithm/scan_short_columns.hpp>
#include <gpuarray/kernel/algorithm/scan_tiles.hpp>

#include <algorithm>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE tile_schedule schedule_tiles(const gpu_memories& card, const lines& form,
                                                    const tile_sizes& sizes) {
  using policy = tile_scan_policy;
  // A run is whole words, which its loads rely on. An odd number spreads a warp over the banks.
  const int in_word = std::max(4 / sizes.item_bytes, 1);
  const auto run_for = [&](std::int64_t size) {
    return (static_cast<int>(divide_up(size, std::int64_t{block_threads} * in_word)) | 1) * in_word;
  };
  const int room = card.shared_for_each_of(policy::resident_blocks) - sizes.summary_bytes;
  const int most = std::min(room / (block_threads * sizes.item_bytes), sizes.longest_run);
  const int longest = std::max((most / in_word - 1) | 1, 1) * in_word;
  const int largest = longest * block_threads;

  const std::int64_t spread = form.size() / card.multiprocessors / policy::least_resident_blocks;
  const bool is_small = spread < largest;
  const std::int64_t least = std::int64_t{policy::least_run} * block_threads;
  const int run = is_small ? std::min(longest, run_for(std::max(spread, least))) : longest;
  const int wanted = run * block_threads;
  if (form.length <= largest) {
    // Tiles of whole rows wait for no others. They are copied fastest if they fill whole words.
    std::int64_t rows = std::clamp<std::int64_t>(wanted / form.length, 1, form.outer);
    std::int64_t unit = 1;
    while (unit * form.length * sizes.narrowest % widest_access != 0) unit *= 2;
    if (rows >= unit && rows < form.outer) rows -= rows % unit;
    const auto size = static_cast<int>(rows * form.length);
    if (is_small || (rows % unit == 0 && size * 100 >= wanted * policy::least_full_percent)) {
      return {run_for(size), size, true};
    }
  }
  return {run, wanted, false};
}

inline std::int64_t threads_to_fill(const gpu_memories& card) {
  return std::int64_t{card.multiprocessors} * column_scan_policy::threads_to_fill_a_multiprocessor;
}

GPUARRAY_DETAIL_DEFINE bool has_many_short_lines(const gpu_memories& card, const lines& form) {
  return form.length <= short_column_policy::longest && form.size() <= INT32_MAX &&
         form.outer * form.inner >= threads_to_fill(card);
}

GPUARRAY_DETAIL_DEFINE column_schedule schedule_columns(const gpu_memories& card, const lines& form,
                                                        int threads, int batch, int item_size) {
  using policy = column_scan_policy;
  const std::int64_t count = form.outer * form.inner;
  const std::int64_t filling = threads_to_fill(card);
  constexpr int sector_bytes = 32;
  const auto is_busy = [&](std::int64_t working) { return policy::idle_ratio * working > filling; };
  int least_width = form.inner * item_size % sector_bytes == 0 ? int{policy::aligned_width_bytes}
                                                               : int{policy::one_pass_width_bytes};
  if (!is_busy(count * threads * item_size / least_width)) least_width = policy::width_bytes;
  if (4 * form.size() * item_size <= card.cache_bytes) least_width = policy::cached_width_bytes;
  int width_bits = 0;
  while (2 << width_bits <= threads) ++width_bits;
  const auto lanes = [&] { return std::int64_t{threads} >> width_bits; };
  for (; width_bits > 0 && lanes() * batch < form.length; --width_bits) {
    const int half = 1 << (width_bits - 1);
    const bool is_wide_enough = half * item_size >= least_width;
    if (half < count && (!is_wide_enough || is_busy(count * lanes()))) break;
  }

  const std::int64_t blocks = divide_up(count, 1 << width_bits);
  const std::int64_t step = lanes() * batch;
  const std::int64_t shares = filling / (blocks * threads);
  const std::int64_t steps = std::clamp<std::int64_t>(
      divide_up(divide_up(form.length, step), shares < policy::idle_ratio ? 1 : shares),
      policy::least_steps, policy::most_steps);
  const std::int64_t used = divide_up(form.length, steps * step);
  // A fuller GPU has enough loads under way, and prefetching slows it.
  return {width_bits, blocks, steps * step, used, !is_busy(used * blocks * threads / 2)};
}

}  // namespace gpuarray::detail
