// Decides whether a statement's lazy reductions can be fused into it, and lists them if so.
#pragma once

#include <gpuarray/eval/reduction_numbers.hpp>
#include <gpuarray/schedule/row_plan.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpuarray::detail {

class row_phases {
 public:
  row_plan rows;
  /// The reduction of each phase.
  std::vector<const deferred*> nodes;
  bool can_fuse = true;

  /// Some input is a lazy reduction.
  row_phases(std::span<const array_ref> targets, std::span<const operand> inputs)
      : rows{plan(targets[0].view.extents, targets.size(), operands_in(inputs))},
        targets_(targets),
        extents_(targets[0].view.extents) {
    axes_ = axes_of(*deferred_in(*std::find_if(inputs.begin(), inputs.end(), deferred_in)));
    can_fuse = axes_ != 0 && axes_ >> extents_.size() == 0;
    if (!can_fuse) return;
    plan& loops = rows.loops;
    rows.length = length_in(extents_);
    rows.are_results.resize(loops.operands.size());
    for (const array_ref& target : targets)
      add_operand(next_operand_++, target.located(), extents_);
    next_operand_ += static_cast<int>(inputs.size());
    add_inputs(inputs, loops.outputs, extents_);
    if (!can_fuse) return;
    put_row_first();
    for (const plan_operand& each : loops.operands) {
      const std::int64_t step = magnitude(each.stride[0]) * each.item_size;
      can_fuse &= rows.longest < launch_limit / std::max<std::int64_t>(step, 1);
    }
  }

 private:
  /// As a set of a plan's axes, which count from the last.
  static unsigned axes_of(const deferred& node) {
    const int rank = node.input_shape.size();
    unsigned set = 0;
    for (int axis = 0; axis < rank; ++axis) {
      if (node.reduced_axes.contains(rank - 1 - axis)) set |= 1U << axis;
    }
    return set;
  }

  std::int64_t length_in(const shape& extents) const {
    std::int64_t length = 1;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (has_axis(axes_, axis)) length *= extents[-1 - axis];
    }
    return length;
  }

  /// It has to walk the reduced axes of `extents` as one. The first of them gets that one's stride.
  void add_operand(int index, const layout& view, const shape& extents, bool is_position = false) {
    rows.loops.set(index, view, is_position);
    std::int64_t* const stride = rows.loops[index].stride;
    std::int64_t step = 0;
    std::int64_t length = 1;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (!has_axis(axes_, axis) || extents[-1 - axis] == 1) continue;
      if (length == 1) step = stride[axis];
      can_fuse &= stride[axis] == step * length;
      length *= extents[-1 - axis];
    }
    stride[std::countr_zero(axes_)] = step;
  }

  void put_row_first() {
    plan& loops = rows.loops;
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (has_axis(axes_, axis)) loops.extent[axis] = 1;
    }
    for (int axis = std::countr_zero(axes_); axis > 0; --axis) loops.swap_axes(axis, axis - 1);
    loops.extent[0] = rows.length;
    merge_axes(loops, 1);
    rows.is_last_axis = has_axis(axes_, 0);
  }

  /// Those inside lazy reductions included.
  static std::size_t operands_in(std::span<const operand> inputs) {
    std::size_t count = inputs.size();
    for (const operand& input : inputs) {
      if (const deferred* node = deferred_in(input)) count += operands_in(node->inputs);
    }
    return count;
  }

  void add_inputs(std::span<const operand> inputs, int index, const shape& extents) {
    rows.longest = std::max(rows.longest, length_in(extents));
    for (const operand& input : inputs) {
      if (const deferred* node = deferred_in(input)) {
        can_fuse &= is_along_rows(*node, input.view);
        if (!can_fuse) return;
        rows.are_results[static_cast<std::size_t>(index)] = 1;
        rows.loops[index++] = {add_phase(*node), input.view.item_size, false, {}};
      } else {
        can_fuse &= is_safe(input, extents);
        add_operand(index++, input.located(), extents, input.is_position);
      }
    }
  }

  /// Returns the first phase that computes the same.
  int add_phase(const deferred& node) {
    // Its operands follow those of the phases that it needs.
    const auto inputs = static_cast<int>(node.inputs.size());
    const int first = next_operand_ + static_cast<int>(operands_in(node.inputs)) - inputs;
    add_inputs(node.inputs, first, node.input_shape);
    if (!can_fuse) return 0;
    next_operand_ = first + inputs;
    nodes.push_back(&node);
    const int number = numbers_.number_of(node);
    const auto same = std::find_if(nodes.begin(), nodes.end(), [&](const deferred* other) {
      return numbers_.number_of(*other) == number;
    });
    rows.phases.push_back(
        {length_in(node.input_shape), first, inputs, static_cast<int>(same - nodes.begin())});
    return rows.phases.back().same_as;
  }

  /// Whether each row of the statement needs the reduction of its own row, and no two need the
  /// same.
  bool is_along_rows(const deferred& node, const layout& use) const {
    if (axes_of(node) != axes_ || length_in(node.input_shape) == 0) return false;
    for (int axis = 0; axis < use.rank(); ++axis) {
      if (has_axis(axes_, axis) && broadcast_step(use, use.rank() - 1 - axis, use.rank()) != 0)
        return false;
    }
    const layout result = contiguous_layout(node.result_shape(), use.item_size);
    return result.size() == element_count(extents_) / rows.length &&
           fits_into(result.extents, extents_) && use.offset == 0 &&
           same_elements(stretched(result, extents_), use);
  }

  /// A row is written only after its reductions, so only other rows and later reads are at risk.
  bool is_safe(const operand& input, const shape& extents) const {
    bool has_own_rows = true;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (has_axis(axes_, axis)) has_own_rows &= extents[-1 - axis] == extents_[-1 - axis];
    }
    for (const array_ref& target : targets_) {
      if (has_own_rows ? conflicts(target, input) : shares_memory(target, input)) {
        return false;
      }
    }
    return true;
  }

  std::span<const array_ref> targets_;
  shape extents_;
  unsigned axes_ = 0;  // that the reductions run along
  reduction_numbers numbers_;
  int next_operand_ = 0;
};

}  // namespace gpuarray::detail
