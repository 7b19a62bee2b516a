// What goes into the schedules of the tiled reductions, and what comes out.
#pragma once

#include <gpuarray/kernel/tiled/layout.hpp>
#include <gpuarray/schedule/reduction_plan.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

inline constexpr int no_axis = -1;

/// Fewer do not pay for the launch that merges the states of several blocks.
inline constexpr std::int64_t least_shared_elements = 1 << 22;

/// Its inputs are distinct, and include those of the reductions inside it.
struct tiled_plan : reduction_plan {
  /// The one that those reduce.
  int inner_axis = no_axis;
  /// About how many instructions an element takes.
  std::int64_t weight = 1;
  std::int64_t state_size = 0;
  /// A reduced axis of this extent counts as kept, and so each result has as many states.
  std::int64_t kept_apart = 1;

  std::int64_t extent(int axis) const { return axis == no_axis ? 1 : loops.extent[axis]; }
  std::int64_t stride(int operand, int axis) const {
    return axis == no_axis ? 0 : loops[operand].stride[axis];
  }
  std::int64_t bytes_apart(int operand, int axis) const {
    return stride(operand, axis) * loops[operand].item_size;
  }

  /// For the box of an input that is not copied.
  int known_stride(int operand, int axis) const {
    const std::int64_t found = stride(operand, axis);
    return found == 0 || found == 1 ? static_cast<int>(found) : other_stride;
  }

  /// Whether the kernels' 32-bit indices and steps are enough, and each element is one access.
  bool fits_a_launch() const {
    bool fits = loops.count() <= 1 + most_boxes && results() < 2 * launch_limit;
    for (int axis = 0; axis < loops.rank; ++axis)
      fits &= !reduces(axis) || extent(axis) < launch_limit;
    for (int index = 0; index < loops.count(); ++index) {
      const plan_operand& operand = loops[index];
      fits &= is_access_size(operand.item_size) && operand.address % operand.item_size == 0;
      for (int axis = 0; axis < loops.rank; ++axis) {
        fits &= magnitude(bytes_apart(index, axis)) < 2 * launch_limit;
      }
    }
    return fits;
  }
};

struct tiled_launch {
  bool is_direct = false;
  tile_layout layout{};
  tile_grid grid{};
  tile_operand operands[1 + most_boxes]{};
  std::int64_t blocks = 0;
  /// Of each result, if they are stored. Operand 0 is then an offset into those.
  std::int64_t states = 1;
  std::int64_t shared_bytes = 0;

  /// Starts with each operand's address.
  explicit tiled_launch(const plan& loops) {
    layout.box_count = loops.count() - 1;
    for (int index = 0; index < loops.count(); ++index) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): a position is a number in place of a pointer
      operands[index].base = reinterpret_cast<unsigned char*>(loops[index].address);
    }
  }

  /// Adds an axis of `places` to the grid, each one index apart on `axis` of the plan.
  void add_axis(const tiled_plan& work, int axis, std::int64_t places) {
    grid.axes[layout.rank] = divider::by(static_cast<uint32>(places));
    for (int index = 0; index < work.loops.count(); ++index) {
      operands[index].stride[layout.rank] = work.bytes_apart(index, axis);
    }
    ++layout.rank;
  }

  /// Makes it the launch that merges the states at `address`.
  void turn_to_merge(std::int64_t address, std::int64_t results, std::int64_t state_size) {
    const std::int64_t width = std::min(power_of_two_above(results), sector_items);
    operands[0].base = nullptr;
    operands[1].base = displaced(nullptr, address);
    operands[1].step[0] = static_cast<int>(state_size);
    grid.extent[across_axis] = static_cast<int>(results);
    grid.extent[down_axis] = static_cast<int>(width);
    grid.extent[run_axis] = static_cast<int>(states);
    blocks = divide_up(results, width);
    shared_bytes = block_threads * state_size;
  }
};

}  // namespace gpuarray::detail
