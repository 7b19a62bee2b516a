// Shares a reduction's elements among the lanes of a block, and among blocks.
#pragma once

#include <gpuarray/kernel/reduce_short.hpp>
#include <gpuarray/schedule/reduction_plan.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace gpuarray::detail {

constexpr std::int64_t power_of_two_below(std::int64_t n) {
  return std::max<std::int64_t>(power_of_two_above(n + 1) / 2, 1);
}

/// It depends on shapes, strides and the model of GPU, never on addresses, so results repeat.
class reduction_schedule {
  plan kept_axes_;
  plan reduced_axes_;

 public:
  thread_layout kept;
  thread_layout reduced;
  bool is_short = false;
  std::int64_t lanes = 1;
  std::int64_t results_per_block = block_threads;
  /// How many blocks share each result.
  std::int64_t shares = 1;

  /// `work` fits in one launch. Only a launch that has all of its results' elements may be short.
  reduction_schedule(const reduction_plan& work, int group_size, std::int64_t state_size,
                     bool may_be_short, int multiprocessors)
      : kept_axes_(work.only(false)),
        reduced_axes_(work.only(true)),
        kept(kept_axes_),
        reduced(reduced_axes_),
        results_(kept_axes_.size()),
        length_(reduced_axes_.size()) {
    is_short = may_be_short && !work.is_empty && length_ <= short_policy::longest_result &&
               reduced_axes_.rank == 1;
    if (is_short) {
      lay_series();
      reduced.step_along(0, 1, short_policy::group_size);
    } else {
      for (int axis = 0; axis < kept_axes_.rank; ++axis) kept.add_rest(axis);
      // A few reduced neighbours do not fill a cache line, so the results around them have to.
      const std::int64_t run = work.loops.extent[0];
      const std::int64_t groups = divide_up(length_, group_size);
      if (work.reduces(0) && (run >= sector_items || run == length_ || results_ == 1)) {
        share_rows(groups);
      } else {
        share_columns(groups);
      }
      // With no loads to coalesce, a thread takes neighbours, which a counter generates together.
      const bool takes_neighbours = !walks_memory(reduced_axes_) || suits_words(group_size);
      const step_choice steps =
          choose_steps(reduced_axes_, takes_neighbours ? 1 : lanes, group_size);
      reduced.add_all(steps, group_size);
      indices_per_turn_ = steps.axis == 0 ? lanes * group_size : reduced_axes_.extent[steps.axis];
      choose_shares(work.loops, state_size, multiprocessors);
    }
    if (work.is_empty) reduced.map.threads = 0;
  }

  reduction_schedule(const reduction_schedule&) = delete;
  reduction_schedule& operator=(const reduction_schedule&) = delete;
  ~reduction_schedule() = default;

  std::int64_t threads_per_block() const { return lanes * results_per_block; }
  std::int64_t kept_blocks() const { return divide_up(kept.threads, results_per_block); }
  std::int64_t blocks() const { return kept_blocks() * shares; }
  std::int64_t shared_bytes(std::int64_t state_size) const {
    return lanes > 1 || shares > 1 ? threads_per_block() * state_size : 0;
  }

  /// The launch adds the memory that it needs.
  reduction_grid grid() const {
    const std::int64_t turns = divide_up(divide_up(reduced.threads, lanes), shares);
    reduction_grid made{};
    made.kept = kept.map;
    made.reduced = reduced.map;
    made.inner =
        divider::by(static_cast<uint32>(lanes_are_neighbours_ ? lanes : results_per_block));
    made.kept_blocks = divider::by(static_cast<uint32>(kept_blocks()));
    made.lanes = static_cast<uint32>(lanes);
    made.results_per_block = static_cast<uint32>(results_per_block);
    made.groups_per_share = static_cast<uint32>(turns * lanes);
    made.indices_per_turn = static_cast<uint32>(indices_per_turn_);
    made.shares = static_cast<uint32>(shares);
    made.team_shift = shift_to_cover(lanes * policy::states_per_lane);
    made.lanes_are_neighbours = lanes_are_neighbours_;
    made.groups_are_runs = groups_are_runs();
    made.groups_fill_words = made.groups_are_runs && groups_are_aligned();
    return made;
  }

 private:
  using policy = reduction_policy;
  using short_policy = short_reduction_policy;

  static bool walks_memory(const plan& loops) {
    for (const plan_operand& operand : loops.operands) {
      for (const std::int64_t stride : operand.stride) {
        if (stride != 0 && !operand.is_position) return true;
      }
    }
    return false;
  }

  /// Whether the inputs are narrow, and in runs that are long or whole words apart. One load for
  /// each element would then take more instructions than the memory leaves time for.
  bool suits_words(int group_size) const {
    for (int index = 1; index < reduced_axes_.count(); ++index) {
      const plan_operand& input = reduced_axes_[index];
      if (input.is_position) continue;
      if (input.stride[0] != 1 || input.item_size > policy::widest_in_words ||
          input.item_size * group_size % widest_access != 0) {
        return false;
      }
      if (reduced_axes_.extent[0] >= policy::least_uneven_row) continue;
      if (input.item_size > 1 && reduced_axes_.extent[0] % group_size != 0) return false;
      for (int axis = 0; axis < max_rank; ++axis) {
        const std::int64_t apart =
            kept_axes_[index].stride[axis] | (axis > 0 ? input.stride[axis] : 0);
        if (apart * input.item_size % widest_access != 0) return false;
      }
    }
    return true;
  }

  // These two change how elements are loaded, but not their order.

  bool groups_are_runs() const {
    for (std::size_t index = 1; index < reduced.operands.size(); ++index) {
      const kernel_operand& input = reduced.operands[index];
      if (!reduced_axes_.operands[index].is_position && input.step != input.item_size) return false;
    }
    return reduced.map.step_shift == 0;
  }

  bool groups_are_aligned() const {
    const thread_map& map = reduced.map;
    if (is_short && map.guard_limit[0] % static_cast<uint32>(map.most_steps) != 0) return false;
    uint32 low_bits = 0;
    for (std::size_t index = 1; index < reduced.operands.size(); ++index) {
      const kernel_operand& input = reduced.operands[index];
      if (reduced_axes_.operands[index].is_position) continue;
      low_bits |= static_cast<uint32>(reinterpret_cast<std::uintptr_t>(input.base));
      low_bits |= static_cast<uint32>(kept.operands[index].step);
      for (const uint32 stride : input.stride) low_bits |= stride;
      for (const uint32 stride : kept.operands[index].stride) low_bits |= stride;
    }
    return low_bits % widest_access == 0;
  }

  /// Whether an input that differs from lane to lane stays the same along a kept axis.
  bool repeats_along(int axis) const {
    for (int index = 1; index < kept_axes_.count(); ++index) {
      const plan_operand& input = kept_axes_[index];
      if (!input.is_position && input.stride[0] != 0 && input.stride[axis] == 0) return true;
    }
    return false;
  }

  /// Gives each thread a series of results.
  void lay_series() {
    const std::int64_t at_a_time = length_ > short_policy::group_size ? 1 : 2;
    const std::int64_t affordable = results_ / short_policy::least_threads;
    const std::int64_t longest = std::min<std::int64_t>(affordable, short_policy::longest_series);
    for (int axis = 1; axis < kept_axes_.rank; ++axis) {
      const std::int64_t extent = kept_axes_.extent[axis];
      if (std::min(longest, extent) <= at_a_time || !repeats_along(axis)) continue;
      kept.add_all({axis, 1}, static_cast<int>(divide_up(extent, divide_up(extent, longest))));
      return;
    }
    const std::int64_t rounds = std::min<std::int64_t>(
        std::max<std::int64_t>(affordable / at_a_time, 1), short_policy::most_rounds);
    kept.add_all(block_threads, static_cast<int>(at_a_time * rounds));
  }

  std::int64_t lanes_for(std::int64_t groups) const {
    const std::int64_t to_fill =
        divide_up(std::int64_t{policy::filling_blocks} / 2 * block_threads, results_);
    const std::int64_t wanted =
        std::max(groups / policy::groups_per_lane, power_of_two_above(to_fill));
    return power_of_two_below(std::min<std::int64_t>(std::min(wanted, groups), block_threads));
  }

  /// Lanes fill a sector, unless merging their indices would take longer than a short row does.
  std::int64_t lanes_along_row(std::int64_t groups) const {
    std::int64_t least = sector_items;
    for (const plan_operand& operand : reduced_axes_.operands) {
      if (operand.is_position && groups <= sector_items) least = sector_items / 2;
    }
    return std::max(lanes_for(groups), std::min(power_of_two_above(groups), least));
  }

  void share_rows(std::int64_t groups) {
    lanes_are_neighbours_ = true;
    lanes = lanes_along_row(groups);
    results_per_block = block_threads / lanes;
  }

  void share_columns(std::int64_t groups) {
    const std::int64_t row = kept_axes_.extent[0];
    const std::int64_t width = std::min<std::int64_t>(row, policy::columns_per_block);
    // With several very short rows of results in a block, neighbouring lanes read closer together.
    lanes_are_neighbours_ = row < sector_items && results_ > row;
    lanes = lanes_are_neighbours_ ? lanes_along_row(groups) : lanes_for(groups);
    lanes = std::min(lanes, power_of_two_below(block_threads / width));
    results_per_block = block_threads / lanes;
    if (row < results_per_block) results_per_block -= results_per_block % row;
  }

  /// Several inputs can take too many registers for that. They may also be shifts of one array,
  /// whose elements a long share would need again after the cache has dropped them.
  bool suits_one_wave(std::int64_t wave, bool is_heavy) const {
    int inputs = 0;
    for (int index = 1; index < reduced_axes_.count(); ++index) {
      inputs += reduced_axes_[index].is_position ? 0 : 1;
    }
    const std::int64_t used = wave - wave % kept_blocks();
    return inputs <= (is_heavy ? 2 : 1) && used * 100 >= wave * policy::least_full_percent;
  }

  static std::int64_t balancing_blocks(const plan& loops, bool is_heavy) {
    std::int64_t bytes = 0;
    for (int index = 1; index < loops.count(); ++index) {
      bytes += loops[index].is_position ? 0 : loops.size() * loops[index].item_size;
    }
    const std::int64_t blocks = std::clamp<std::int64_t>(
        bytes / policy::block_bytes, policy::least_sharing_blocks, policy::most_sharing_blocks);
    const bool reads_floats =
        loops.count() > 1 && loops[1].item_size <= std::int64_t{sizeof(float)};
    return reads_floats && is_heavy
               ? blocks * policy::least_heavy_blocks / policy::least_sharing_blocks
               : blocks;
  }

  void choose_shares(const plan& loops, std::int64_t state_size, std::int64_t multiprocessors) {
    const bool is_heavy = state_size > policy::widest_light_state;
    const std::int64_t wave = multiprocessors * (policy::resident_blocks - (is_heavy ? 1 : 0));
    const std::int64_t wanted =
        suits_one_wave(wave, is_heavy) ? wave : balancing_blocks(loops, is_heavy);
    const std::int64_t turns = divide_up(reduced.threads, lanes);
    if (turns <= policy::turns_of_a_merge) return;
    shares = std::max({std::min(wanted / kept_blocks(), turns / policy::least_turns),
                       std::min(wave / kept_blocks(), turns), std::int64_t{1}});
    shares = divide_up(turns, divide_up(turns, shares));
  }

  std::int64_t results_;
  std::int64_t length_;
  std::int64_t indices_per_turn_ = 0;
  bool lanes_are_neighbours_ = false;
};

}  // namespace gpuarray::detail
