// Lays out in shared memory what a tile reads of each input.
#pragma once

#include <gpuarray/schedule/tile_axes.hpp>

#include <cstdint>

namespace gpuarray::detail {

class tile_boxes {
 public:
  /// Whether the indices on every side fit an `int`.
  bool is_in_reach = true;

  tile_boxes(const tiled_plan& work, const tile_axes& axes, tiled_launch& launch)
      : work_(work), axes_(axes), launch_(launch), layout_(launch.layout) {}

  /// For the layout's extents. Returns the bytes of all boxes, and stops once those are too many.
  std::int64_t lay() {
    std::int64_t bytes = 0;
    is_in_reach = true;
    for (int index = 1; index < work_.loops.count() && bytes <= most_shared_bytes; ++index) {
      tile_box& box = layout_.boxes[index - 1];
      box = {};
      if (work_.loops[index].is_position) {
        for (int axis = 0; axis < tile_rank; ++axis) {
          box.multiple[axis] = work_.known_stride(index, axes_.of[axis]);
        }
      } else {
        box.offset = static_cast<int>(bytes);
        bytes += divide_up(lay_box(index, box), widest_access) * widest_access;
      }
    }
    return bytes;
  }

 private:
  bool moves(int index, int axis) const { return work_.stride(index, axes_.of[axis]) != 0; }

  /// The axes make sides in the order of their strides, so that the copy coalesces. One that stays
  /// within the side before it shares that.
  std::int64_t lay_box(int index, tile_box& box) {
    const std::int64_t item_size = work_.loops[index].item_size;
    const auto step_on = [&](int axis) { return work_.bytes_apart(index, axes_.of[axis]); };
    tile_operand& operand = launch_.operands[index];
    std::int64_t sizes[tile_rank] = {1, 1, 1, 1};
    std::int64_t last[tile_rank] = {};
    int side = -1;
    for (unsigned done = 0;;) {
      int axis = no_axis;
      for (int each = 0; each < tile_rank; ++each) {
        if (has_axis(done, each) || !moves(index, each)) continue;
        if (axis == no_axis || magnitude(step_on(each)) < magnitude(step_on(axis))) axis = each;
      }
      if (axis == no_axis) break;
      done |= 1U << axis;
      const bool is_multiple = side >= 0 && step_on(axis) % operand.step[side] == 0;
      std::int64_t multiple = is_multiple ? step_on(axis) / operand.step[side] : 0;
      if (multiple <= 0 || multiple >= sizes[side] || multiple > last[side]) {
        multiple = 1;
        operand.step[++side] = static_cast<int>(step_on(axis));
      }
      box.side[axis] = side;
      box.multiple[axis] = static_cast<int>(multiple);
      sizes[side] += multiple * (layout_.extent[axis] - 1);
      last[side] += multiple * (work_.extent(axes_.of[axis]) - 1);
      if (sizes[side] > most_shared_bytes) return sizes[side];
    }
    box.item_size = static_cast<int>(item_size);
    std::int64_t bytes = item_size;
    for (int each = 0; each < tile_rank && bytes <= most_shared_bytes; ++each) {
      box.extent[each] = static_cast<int>(sizes[each]);
      if (each > side) continue;
      is_in_reach &= last[each] + sizes[each] < 2 * launch_limit;
      operand.last[each] = static_cast<int>(last[each]);
      // Rows of an odd number of words start in different banks.
      if (each == 1 && axes_.sliding == across_axis && moves(index, across_axis)) {
        bytes = divide_up(bytes, widest_access) * widest_access;
      }
      if (each > 0 && bytes % (std::int64_t{2} * widest_access) == 0) bytes += widest_access;
      box.pitch[each] = static_cast<int>(bytes / item_size);
      bytes *= sizes[each];
    }
    return bytes;
  }

  const tiled_plan& work_;
  const tile_axes& axes_;
  tiled_launch& launch_;
  tile_layout& layout_;
};

}  // namespace gpuarray::detail
