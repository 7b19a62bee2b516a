// The group of a loop whose passes are independent. Each step of the body runs once, with the loop,
// and one around it, as further axes. That needs no new kernel, and serves the CPU too.
#pragma once

#include <gpuarray/eval/fuse/loops/rolled_loop.hpp>
#include <gpuarray/runtime/device_pool.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace gpuarray::detail {

struct independent_policy {
  /// The temporaries of all the passes exist at once.
  static constexpr std::int64_t most_temporary_bytes = 32 << 20;
  /// With larger steps a launch costs nothing, and other groups of a body save passes over memory.
  static constexpr std::int64_t largest_step_on_gpu = 1 << 20;
  static constexpr std::int64_t largest_step_on_cpu = 1 << 12;
};

template <class OnDemand = void>
class basic_independent_group final : public step_group {
 public:
  /// `waiting` starts with the loop. Null unless its passes are independent.
  static std::unique_ptr<step_group> offer(const rolled_loop& loop, std::span<const step> waiting) {
    if (loop.passes < rolled_loop::least_passes || loop.has_changing_terms() ||
        loop.carries_temporaries()) {
      return nullptr;
    }
    auto group = std::make_unique<basic_independent_group>(loop);
    if (!group->take_inner_loop()) return nullptr;
    group->take_outer_loop(waiting);
    group->steps = waiting.first(group->loop_.steps().size() * group->rounds_);
    return group;
  }

  explicit basic_independent_group(const rolled_loop& loop)
      : step_group(loop.steps(), "independent passes as an axis"),
        loop_(loop),
        outer_advances_(loop.operands.size()) {}

  void launch() override {
    std::vector<array_ref> temporaries(loop_.operands.size());
    step wide;
    for (std::size_t index = 0; index < loop_.operands.size(); ++index) {
      const loop_operand& each = loop_.operands[index];
      const step& work = loop_.step_at(each.step);
      if (index == 0 || loop_.operands[index - 1].step != each.step) wide = widened(work);
      if (each.maker == index) {
        temporaries[index] = allocate(work.where(), {rounds_, loop_.passes, advance_of(index)}, 1);
      }
      const std::size_t first_input = operand_count(work) - work.inputs.size();
      if (!each.is_written && each.slot < first_input) continue;  // a masked write's own target
      array_ref& array =
          each.is_written ? wide.targets[each.slot] : wide.inputs[each.slot - first_input];
      array.view = swept(index, rounds_);
      if (each.is_temporary()) array.memory = temporaries[each.maker].memory;
      if (each.slot + 1 == work.targets.size()) wide.launch(wide);
    }
  }

 private:
  using policy = independent_policy;
  static constexpr int new_axes = 2;

  step widened(const step& work) const {
    step wide = work;
    wide.extents = {rounds_, loop_.passes};
    wide.reduced_axes = {};
    for (int axis = 0; axis < work.extents.size(); ++axis) {
      wide.extents.push_back(work.extents[axis]);
      if (work.reduced_axes.contains(axis)) wide.reduced_axes.insert(new_axes + axis);
    }
    return wide;
  }

  std::int64_t advance_of(std::size_t index) const {
    const loop_operand& each = loop_.operands[index];
    return each.is_temporary() ? loop_.array_of(each).memory->owned_bytes : each.advance;
  }

  /// An operand in all the passes of so many rounds of the outer loop.
  layout swept(std::size_t index, std::size_t rounds) const {
    const loop_operand& each = loop_.operands[index];
    const layout& own = loop_.array_of(each).view;
    const auto passes = static_cast<std::int64_t>(loop_.passes);
    const std::int64_t outer =
        each.is_temporary() ? passes * advance_of(index) : outer_advances_[index];
    layout wide = own.origin();
    wide.add_axis(static_cast<std::int64_t>(rounds), outer / own.item_size);
    wide.add_axis(passes, advance_of(index) / own.item_size);
    // The target of a reduction keeps its own shape.
    const shape& extents = each.is_written ? own.extents : loop_.step_at(each.step).extents;
    for (int axis = 0; axis < extents.size(); ++axis) {
      wide.add_axis(extents[axis], broadcast_step(own, axis, extents.size()));
    }
    return wide;
  }

  /// Whether no pass touches what another writes.
  bool is_independent(std::size_t rounds) const {
    for (std::size_t index = 0; index < loop_.operands.size(); ++index) {
      const loop_operand& target = loop_.operands[index];
      if (!target.is_written || target.is_temporary()) continue;
      const layout written = swept(index, rounds);
      if (may_overlap_itself(written)) return false;
      for (std::size_t other = 0; other < loop_.operands.size(); ++other) {
        if (loop_.array_of(loop_.operands[other]).memory != loop_.array_of(target).memory) continue;
        const layout touched = swept(other, rounds);
        if (touched != written && may_overlap(written, touched)) return false;
      }
    }
    return true;
  }

  bool take_inner_loop() {
    const device where = loop_.step_at(0).where();
    const std::int64_t largest =
        where.is_gpu() ? policy::largest_step_on_gpu : policy::largest_step_on_cpu;
    std::int64_t temporary_bytes = 0;
    for (std::size_t index = 0; index < loop_.operands.size(); ++index) {
      const loop_operand& each = loop_.operands[index];
      const step& work = loop_.step_at(each.step);
      if (work.kind == step_kind::call || work.extents.size() > max_rank - new_axes ||
          (loop_.period > 1 && element_count(work.extents) > largest) ||
          advance_of(index) % loop_.array_of(each).view.item_size != 0) {
        return false;
      }
      if (each.maker == index) temporary_bytes += advance_of(index);
      // Its kernels take a contiguous result.
      if (work.kind == step_kind::reduction && each.is_written && each.maker != index) return false;
    }
    const std::int64_t room = std::clamp<std::int64_t>(state_of<device_pool>(where).room() / 4, 0,
                                                       policy::most_temporary_bytes);
    most_passes_ =
        temporary_bytes > 0 ? static_cast<std::size_t>(room / temporary_bytes) : SIZE_MAX;
    loop_.passes = std::min(loop_.passes, most_passes_);
    loop_.keep_temporaries_inside();
    return loop_.passes >= rolled_loop::least_passes && is_independent(1);
  }

  /// Whether `next` is the inner loop in round `rounds_`. The second round sets the advances.
  bool is_next_round(rolled_loop next) {
    next.keep_temporaries_inside();
    if (next.passes != loop_.passes || next.has_changing_terms() || next.carries_temporaries()) {
      return false;
    }
    for (std::size_t index = 0; index < loop_.period; ++index) {
      const step& work = loop_.step_at(index);
      if (!rolled_loop::have_same_form(work, next.step_at(index)) ||
          !loop_.code_of(index).has_same_term(work, next.step_at(index))) {
        return false;
      }
    }
    for (std::size_t index = 0; index < loop_.operands.size(); ++index) {
      const loop_operand& each = loop_.operands[index];
      const loop_operand& other = next.operands[index];
      const array_ref& first = loop_.array_of(each);
      const array_ref& later = next.array_of(other);
      if (each.maker != other.maker || each.advance != other.advance) return false;
      if (!each.is_temporary() && first.memory != later.memory) return false;
      std::int64_t& advance = outer_advances_[index];
      if (rounds_ == 1 && !each.is_temporary()) advance = later.view.offset - first.view.offset;
      layout expected = first.view;
      expected.offset += static_cast<std::int64_t>(rounds_) * advance;
      if (later.view != expected || advance % expected.item_size != 0) return false;
    }
    return true;
  }

  void take_outer_loop(std::span<const step> waiting) {
    const std::size_t length = loop_.steps().size();
    while ((rounds_ + 1) * length <= waiting.size() &&
           (rounds_ + 1) * loop_.passes <= most_passes_ &&
           is_next_round({waiting.subspan(rounds_ * length, length), loop_.period}) &&
           (rounds_ > 1 || is_independent(2))) {
      ++rounds_;
    }
    while (rounds_ > 2 && !is_independent(rounds_)) rounds_ = std::max<std::size_t>(rounds_ / 2, 2);
  }

  rolled_loop loop_;
  std::vector<std::int64_t> outer_advances_;  // for each operand, in bytes
  std::size_t rounds_ = 1;
  std::size_t most_passes_ = 0;
};

}  // namespace gpuarray::detail
