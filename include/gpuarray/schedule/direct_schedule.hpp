// Lays a reduction of very few elements a result over the threads of the direct kernel.
#pragma once

#include <gpuarray/schedule/tiled_plan.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

struct direct_policy {
  /// Each length is a kernel of its own, whose code grows with it.
  static constexpr int longest_result = 128;
  static constexpr int most_unrolled = 2048;
  /// Neighbouring threads may start this many bytes apart. With more, their rows do not all stay
  /// in the cache while they are read, and lanes along the rows are faster.
  static constexpr int widest_spacing = 160;
  /// A thread takes results until it has this many bytes under way, or this many results.
  static constexpr int bytes_in_flight = 64;
  static constexpr int most_cells = 4;
  /// Dense rows of this many bytes go through shared memory. Shorter ones touch few cache lines.
  static constexpr int least_staged_bytes = 32;
  /// Columns of bytes are prefetched, if they are longer than a thread can have under way.
  static constexpr int least_prefetched_rows = 32;
};

/// Chooses how each input is fetched, which leaves the order of its elements as it is.
inline void choose_fetches(const tiled_plan& work, tiled_launch& launch) {
  using policy = direct_policy;
  tile_layout& layout = launch.layout;
  for (int index = 0; index < layout.box_count; ++index) {
    tile_box& box = layout.boxes[index];
    const tile_operand& operand = launch.operands[1 + index];
    if (box.item_size == 0 || layout.extent[0] != layout.step) continue;
    if (operand.stride[0] == 1 && box.item_size == 1 && box.multiple[0] == other_stride &&
        layout.step >= policy::least_prefetched_rows) {
      layout.prefetched_boxes |= 1 << index;
    }
    const int pitch = layout.step * box.item_size;
    // A gap spreads the rows over the banks. Within a cache line, it would slow the copy by more.
    const int own_pitch = pitch % cache_line_bytes == 0 ? pitch + widest_access : pitch;
    const std::int64_t end =
        launch.shared_bytes + std::int64_t{own_pitch} * layout.cells[0] * block_threads;
    if (layout.rank == 1 && box.multiple[0] == 1 && operand.stride[0] == pitch &&
        pitch >= policy::least_staged_bytes && work.loops[1 + index].address % widest_access == 0 &&
        end <= most_shared_bytes) {
      box.pitch[0] = pitch;
      box.pitch[1] = own_pitch;
      box.pitch[2] = static_cast<int>(launch.shared_bytes);
      launch.shared_bytes = end;
    }
  }
}

/// Whether a warp's threads would read a few neighbours from each of many cache lines, as in a sum
/// over the middle axis of (n, 128, 2).
inline bool scatters_warps(const tiled_launch& launch, int index, std::int64_t item_size) {
  const tile_operand& operand = launch.operands[index];
  const std::int64_t neighbours = launch.grid.axes[0].divisor;
  return launch.layout.rank > 1 && operand.stride[0] == item_size && neighbours < sector_items &&
         magnitude(operand.stride[1]) > neighbours * direct_policy::least_staged_bytes;
}

/// Returns false if the kernel does not suit.
inline bool schedule_direct(const tiled_plan& work, tiled_launch& launch) {
  const plan& loops = work.loops;
  const std::int64_t length = loops.size() / work.results();
  if (work.inner_axis != no_axis || length > direct_policy::longest_result ||
      length * work.weight > direct_policy::most_unrolled) {
    return false;
  }
  int reduced[max_rank];
  std::fill_n(reduced, max_rank, no_axis);
  int reduced_rank = 0;
  tile_layout& layout = launch.layout;
  for (int axis = 0; axis < loops.rank; ++axis) {
    if (work.reduces(axis)) {
      reduced[reduced_rank++] = axis;
    } else {
      launch.add_axis(work, axis, loops.extent[axis]);
    }
  }
  if (reduced_rank > tile_rank) return false;

  std::int64_t bytes = 1;
  for (int index = 1; index < loops.count(); ++index) {
    const plan_operand& input = loops[index];
    tile_operand& operand = launch.operands[index];
    tile_box& box = layout.boxes[index - 1];
    std::int64_t low_bits = input.address | widest_access;
    for (const std::int64_t stride : operand.stride) low_bits |= stride;
    for (int axis = 0; axis < tile_rank; ++axis) {
      const std::int64_t stride = work.stride(index, reduced[axis]);
      box.multiple[axis] = work.known_stride(index, reduced[axis]);
      operand.step[axis] = static_cast<int>(stride * input.item_size);
      if (stride != 1) low_bits |= operand.step[axis];
    }
    if (input.is_position) continue;
    if (magnitude(operand.stride[0]) > direct_policy::widest_spacing ||
        scatters_warps(launch, index, input.item_size))
      return false;
    box.item_size = static_cast<int>(input.item_size);
    box.offset = static_cast<int>(low_bits & -low_bits);
    bytes += length * input.item_size;
  }
  for (int axis = 0; axis < tile_rank; ++axis) {
    layout.extent[axis] = static_cast<int>(work.extent(reduced[axis]));
  }
  layout.step = static_cast<int>(length);
  layout.cells[0] = static_cast<int>(
      std::min<std::int64_t>(power_of_two_above(divide_up(direct_policy::bytes_in_flight, bytes)),
                             direct_policy::most_cells));
  choose_fetches(work, launch);
  launch.is_direct = true;
  launch.grid.turns = static_cast<uint32>(work.results());
  launch.blocks = divide_up(work.results(), std::int64_t{layout.cells[0]} * block_threads);
  return true;
}

}  // namespace gpuarray::detail
