// Finds the inputs that are shifted copies of each other, and lays threads over such a stencil.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

struct patch_policy {
  /// Inputs further apart than this many planes share no cache, so they are not a stencil.
  static constexpr int reach = 8;
  /// A shorter axis would leave most of a stencil's patch idle.
  static constexpr int least_extent = 16;
  /// The rows that a thread steps down, reading its neighbours again from the first-level cache.
  /// Elements of more than a register get half as many.
  static constexpr int steps = 8;
  /// Half a block, so that a patch has two planes or more.
  static constexpr int widest_patch = block_threads / 2;
  /// A band's size in halves of the distance of a prefetch: its planes stay in the second-level
  /// cache, as what is prefetched does.
  static constexpr int band_half_look_aheads = 3;
  /// The rows at a band's edges are read twice, so it is at least this many patches high.
  static constexpr int least_band_patches = 4;
};

inline bool have_same_strides(const plan_operand& a, const plan_operand& b) {
  return std::equal(a.stride, a.stride + max_rank, b.stride);
}

class shifted_inputs {
 public:
  /// Of the inner three axes, the outermost along which inputs are shifted, if patches suit it.
  int outermost_axis = 0;
  /// Of each array the copy that is furthest ahead, which alone reaches memory that others have
  /// not.
  std::vector<int> leading;
  /// Of one element of each.
  std::int64_t leading_bytes = 0;

  explicit shifted_inputs(const plan& loops) : loops_(loops) {
    for (int index = loops.outputs; index < loops.count(); ++index) {
      if (loops[index].is_position || source_of(index) != index) continue;
      std::int64_t lowest = loops[index].address;
      int highest = index;
      for (int other = index + 1; other < loops.count(); ++other) {
        if (!are_copies(index, other)) continue;
        lowest = std::min(lowest, loops[other].address);
        if (loops[other].address > loops[highest].address) highest = other;
      }
      note_array(highest, loops[highest].address - lowest);
    }
    if (loops.extent[0] < warp_threads ||
        loops.extent[outermost_axis] < patch_policy::least_extent) {
      outermost_axis = 0;
    }
    leading_bytes = std::max<std::int64_t>(leading_bytes, 1);
  }

 private:
  bool are_copies(int a, int b) const {
    const plan_operand& first = loops_[a];
    const plan_operand& second = loops_[b];
    const std::int64_t reach = patch_policy::reach * first.item_size *
                               magnitude(first.stride[std::min(loops_.rank - 1, 2)]);
    return magnitude(second.address - first.address) <= reach && !first.is_position &&
           !second.is_position && first.item_size == second.item_size &&
           have_same_strides(first, second);
  }

  int source_of(int index) const {
    int source = loops_.outputs;
    while (source < index && !are_copies(source, index)) ++source;
    return source;
  }

  /// The copies of an array start within `spread` bytes, and input `highest` is the last.
  void note_array(int highest, std::int64_t spread) {
    const plan_operand& input = loops_[highest];
    for (int axis = outermost_axis + 1; spread > 0 && axis < std::min(loops_.rank, 3); ++axis) {
      if (2 * spread > magnitude(input.stride[axis]) * input.item_size) outermost_axis = axis;
    }
    if (input.stride[0] == 0 || (loops_.rank > 1 && input.stride[1] == 0)) return;
    leading.push_back(highest);
    leading_bytes += input.item_size;
  }

  const plan& loops_;
};

/// Threads step across the rows and a block covers a patch, so that most of a stencil's
/// neighbours come from the first-level cache. Each takes `count` steps.
///
///   a patch, in one plane                 the patches, in the order of their blocks
///
///              axis 0 ->                            plane 0-1   plane 2-3
///   axis 1   t0 t1 t2 ..  step 0                   +----+----+ +----+----+
///     |      t0 t1 t2 ..  step 1           band 0  |  0 |  1 | |  4 |  5 |
///     v      :  :  :                               |  2 |  3 | |  6 |  7 |
///            t0 t1 t2 ..  step count - 1           +----+----+ +----+----+
///                                          band 1  |  8 |  9 | | 12 | 13 |
///   The block's other threads take                 | 10 | 11 | | 14 | 15 |
///   the same places in the next planes.            +----+----+ +----+----+
///
/// If only axis 1 is shifted, a patch is in one plane and there is one band. If axis 1 is short,
/// the threads step along axis 2 instead.
inline void lay_patches(thread_layout& layout, const plan& loops, const shifted_inputs& shifts,
                        std::int64_t count, std::int64_t look_ahead) {
  const plan_operand& output = loops[0];
  const int outermost = shifts.outermost_axis;
  const int along = loops.extent[1] >= patch_policy::least_extent ? 1 : 2;
  layout.step_along(along, 1, static_cast<int>(count));
  layout.guard(1, 0);
  layout.guard(2, 3 - along);
  const bool can_align = output.stride[0] == 1 && is_access_size(output.item_size);
  const std::int64_t skew = can_align ? output.address % cache_line_bytes / output.item_size : 0;
  layout.start_before(skew);

  const std::int64_t row = loops.extent[0] + skew;
  std::int64_t tiles[max_rank] = {1, 1, 1, 1, 1, 1, 1, 1};
  tiles[along] = count;
  const std::int64_t rows_ahead = look_ahead / (row * shifts.leading_bytes);
  if (outermost == 1) {
    layout.add(0, divide_up(row, warp_threads) * warp_threads);
  } else {
    const int across = 3 - along;
    const std::int64_t width = fitting_width(row, warp_threads, patch_policy::widest_patch);
    tiles[across] = std::min(loops.extent[across], block_threads / width);
    layout.add(0, width);
    layout.add(across, tiles[across]);
    layout.add(0, divide_up(row, width), width);
  }

  // All the planes are done for one band of rows before the next, so that neighbouring planes
  // stay in the second-level cache however large they are.
  const std::int64_t steps = divide_up(loops.extent[1], tiles[1]);
  const std::int64_t most = outermost == 1
                                ? steps
                                : std::max<std::int64_t>(patch_policy::band_half_look_aheads *
                                                             rows_ahead / (2 * tiles[2] * tiles[1]),
                                                         patch_policy::least_band_patches);
  const std::int64_t band = divide_up(steps, divide_up(steps, most));
  const std::int64_t band_rows = band * tiles[1];
  const bool is_ahead_in_band = outermost == 1 && band_rows > 2 * rows_ahead;
  // Prefetches along the thread axis just added, whose places are `apart` rows.
  const auto look_along_last_axis = [&](std::int64_t apart) {
    layout.map.ahead_axis = layout.map.rank - 1;
    layout.map.ahead = static_cast<uint32>((rows_ahead + apart / 2) / apart);
  };
  layout.add(1, band, tiles[1]);
  if (is_ahead_in_band) look_along_last_axis(tiles[1]);
  if (loops.rank > 2) {
    layout.add(2, divide_up(loops.extent[2], tiles[2]), tiles[2]);
    if (!is_ahead_in_band) look_along_last_axis(band_rows * tiles[2]);
  }
  layout.add_rest(1, band_rows);
  for (int axis = 3; axis < loops.rank; ++axis) layout.add_rest(axis);
}

}  // namespace gpuarray::detail
