// Looks ahead for the next loop that can be rolled up. Other passes see only the steps before it,
// or they would unroll its first passes, and compile another kernel for each length.
#pragma once

#include <gpuarray/eval/fuse/loops/independent.hpp>
#include <gpuarray/eval/fuse/loops/lanes.hpp>
#include <gpuarray/eval/fuse/loops/sweeps.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_loop_search {
 public:
  /// With `more_follow`, `batch` ends wherever the queue was full.
  basic_loop_search(std::span<const step> batch, bool more_follow)
      : batch_(batch),
        more_follow_(more_follow),
        end_(batch.size() - (more_follow ? std::min(batch.size() / 2, most_unseen) : 0)) {}

  /// The loop that `waiting` starts with, if any. Otherwise it cuts `waiting` before the next one,
  /// or to nothing if the rest should stay in the queue.
  std::unique_ptr<step_group> take_or_stop_before(waiting_steps& waiting) {
    const std::size_t first = batch_.size() - waiting.steps.size();
    if (start_ < first || can_compile_ != waiting.can_compile) {
      found_ = nullptr;
      obstacle_ = start_ > first ? first : obstacle_;
      start_ = first;
      can_compile_ = waiting.can_compile;
    }
    while (!found_ && start_ < end_) try_start();
    if (found_ && start_ == first) return std::move(found_);
    if (first >= end_) {
      waiting.steps = {};
    } else if (found_ || ends_at_loop_) {
      waiting.steps = waiting.steps.first(start_ - first);
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t most_steps = rolled_loop::most_steps;
  /// The most steps that a loop can have had without being recognised.
  static constexpr std::size_t most_unseen = rolled_loop::least_passes * most_steps;
  /// Above this, a body of several steps gains more from keeping values in registers than from
  /// having its axes ordered.
  static constexpr std::int64_t small_step = 1 << 14;
  /// Code that nearly repeats would be tried from each step with each period. So each step of a
  /// body that is tried in vain has to be earned by passing this many, once the patience is used
  /// up.
  static constexpr std::int64_t steps_for_a_try = 2;
  static constexpr std::int64_t most_patience = 1024;

  /// The longest loop wins, which may have a short one as its body.
  void try_start() {
    for (obstacle_ = std::max(obstacle_, start_);
         obstacle_ < batch_.size() && can_repeat(batch_[obstacle_]);) {
      ++obstacle_;
    }
    const std::span<const step> rest = batch_.subspan(start_, obstacle_ - start_);
    patience_ = std::min(patience_ + 1, most_patience);
    for (std::size_t period = 1; patience_ > 0 && period <= std::min(most_steps, rest.size() / 2);
         ++period) {
      const std::size_t longest = found_ ? found_->steps.size() : 0;
      if (period < longest || start_ < refused_until_[period] || !may_repeat(rest, period))
        continue;
      rolled_loop loop(rest, period);
      patience_ -= static_cast<std::int64_t>(period) * steps_for_a_try;
      if (loop.steps().size() <= longest) continue;
      if (more_follow_ && batch_.size() - start_ - loop.steps().size() < period) {
        // It may go on. Either all of it waits, or enough for the same kernel to take the rest.
        if (2 * start_ >= batch_.size()) {
          found_ = nullptr;
          end_ = start_;
          ends_at_loop_ = true;
          return;
        }
        if (loop.passes >= 2 * rolled_loop::least_passes) loop.passes -= rolled_loop::least_passes;
      }
      if (std::unique_ptr<step_group> group = offer(loop, rest)) {
        if (group->steps.size() <= longest) continue;
        group->boundary = "the next steps do not go on with the loop";
        found_ = std::move(group);
      } else {
        note_refusal(loop);
      }
    }
    if (found_) {
      patience_ = most_patience;
    } else {
      ++start_;
    }
  }

  /// A quick test of the first step. In only two or three passes, targets have to stay in place.
  bool may_repeat(std::span<const step> rest, std::size_t period) const {
    if (!rolled_loop::have_same_form(rest[0], rest[period]) || !can_carry_inputs(rest, period)) {
      return false;
    }
    const array_ref& first = rest[0].targets[0];
    const array_ref& second = rest[period].targets[0];
    const bool is_one_array = first.memory == second.memory;
    const std::int64_t advance = second.view.offset - first.view.offset;
    if (advance == 0) return can_compile_ || !is_one_array;
    const std::size_t last = (rolled_loop::least_passes - 1) * period;
    return is_one_array && last < rest.size() && rolled_loop::have_same_form(rest[0], rest[last]) &&
           rest[last].targets[0].view.offset - first.view.offset ==
               static_cast<std::int64_t>(rolled_loop::least_passes - 1) * advance;
  }

  /// An input of the first step that changes its array is carried from an earlier pass. Only a
  /// loop in the thread can do that, and only at a fixed place.
  static bool can_carry_inputs(std::span<const step> rest, std::size_t period) {
    const std::size_t last = (rolled_loop::least_passes - 1) * period;
    bool goes_on = false;
    for (std::size_t slot = 0; slot < rest[0].inputs.size(); ++slot) {
      const operand& second = rest[period].inputs[slot];
      if (second.memory == rest[0].inputs[slot].memory) continue;
      goes_on = goes_on || (last < rest.size() && rolled_loop::have_same_form(rest[0], rest[last]));
      if (!goes_on) return false;
      if (second.view.offset == rest[last].inputs[slot].view.offset) continue;
      for (std::size_t earlier = period; earlier-- > 0;) {
        if (rest[earlier].targets[0].memory == second.memory) return false;
      }
    }
    return true;
  }

  std::unique_ptr<step_group> offer(const rolled_loop& loop, std::span<const step> rest) const {
    std::unique_ptr<step_group> wide = basic_independent_group<OnDemand>::offer(loop, rest);
    const bool is_better_wide =
        wide && (loop.period == 1 || wide->steps.size() > loop.steps().size() ||
                 element_count(rest[0].extents) <= small_step);
    if (!can_compile_ || is_better_wide) return wide;
    if (std::unique_ptr<step_group> group = basic_lanes_group<OnDemand>::offer(loop)) return group;
    return wide ? std::move(wide) : basic_sweeps_group<OnDemand>::offer(loop);
  }

  /// The same loop would be found again from each of its steps, and with each multiple of its body.
  void note_refusal(const rolled_loop& loop) {
    std::size_t& first = first_refused_[loop.period];
    const std::size_t length = loop.steps().size();
    if (refused_end_[loop.period] <= start_) first = start_;
    refused_end_[loop.period] = start_ + length;
    // Temporaries that seem to be carried may only mean that the body begins at another step.
    const bool may_turn =
        loop.carries_temporaries() && start_ + 1 < first + loop.period && loop.has_clean_cut();
    // A swap repeats only after two or three passes, so so few say nothing about the multiples.
    const std::size_t stride = loop.passes >= rolled_loop::least_passes ? loop.period : most_steps;
    for (std::size_t period = loop.period; period <= most_steps; period += stride) {
      if (period == loop.period && may_turn) continue;
      refused_until_[period] =
          std::max(refused_until_[period], start_ + length - 2 * loop.period + 1);
    }
  }

  std::span<const step> batch_;
  bool more_follow_;
  std::size_t end_;  // no group starts here or later
  bool ends_at_loop_ = false;
  bool can_compile_ = false;
  std::size_t start_ = 0;  // of the loop that was found, or else of the next try
  std::unique_ptr<step_group> found_;
  std::size_t obstacle_ = 0;  // the next step that no loop can have
  std::int64_t patience_ = most_patience;
  // For each length of a body.
  std::size_t refused_until_[most_steps + 1] = {};
  std::size_t first_refused_[most_steps + 1] = {};
  std::size_t refused_end_[most_steps + 1] = {};
};
using loop_search = basic_loop_search<>;

}  // namespace gpuarray::detail
