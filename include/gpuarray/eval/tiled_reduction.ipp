// Defines what tiled_reduction.hpp declares.
#pragma once

#include <gpuarray/eval/operands.hpp>
#include <gpuarray/eval/reduction_part.ipp>
#include <gpuarray/eval/tiled_reduction.hpp>
#include <gpuarray/runtime/profiler_range.hpp>
#include <gpuarray/schedule/direct_schedule.hpp>
#include <gpuarray/schedule/tiled_schedule.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

struct tiled_reduction_policy {
  /// Any kernel does fewer elements in about the time of a launch, so they get none compiled.
  static constexpr std::int64_t least_elements = 1 << 19;
  /// An inner result is computed for each use, as for each coordinate of a force.
  static constexpr std::int64_t most_inner_uses = 4;
};

/// A quick test, which most reductions fail: whether it is large, and nested or reads nothing once.
inline bool may_suit_tiles(const deferred& node, std::span<const operand> inputs) {
  const std::int64_t elements = element_count(node.input_shape);
  if (!node.where.is_gpu() || elements == 0) return false;
  bool suits = elements >= tiled_reduction_policy::least_elements;
  for (const operand& input : inputs) {
    if (const deferred* inner = deferred_in(input)) {
      if (element_count(inner->input_shape) >= tiled_reduction_policy::least_elements) return true;
    } else if (suits && !input.is_position) {
      const byte_range span = bytes_spanned(input.view);
      const std::int64_t spanned = (span.last - span.first) / input.view.item_size + 1;
      suits = std::min(without_repeats(input.view).size(), spanned) <= elements / 2;
    }
  }
  return suits;
}

inline bool may_suit_direct(const deferred& node) {
  const std::int64_t elements = element_count(node.input_shape);
  return node.where.is_gpu() && elements >= tiled_reduction_policy::least_elements &&
         elements / element_count(node.result_shape()) <= direct_policy::longest_result;
}

class tiled_reduction {
 public:
  tiled_reduction(const deferred& node, std::span<const operand> inputs)
      : node_(node), inputs_(inputs), work_{{plan(node.input_shape, 1, 0)}} {}

  // These three return whether they succeed. The plan comes first, and then one schedule.

  bool make_plan() {
    const std::int64_t result_size = node_.loops->on_cpu.result_size;
    work_.loops.set(0, contiguous_layout(node_.result_shape(), result_size));
    // A sum keeps its rounding errors beside it.
    work_.state_size =
        std::max(divide_up(node_.loops->on_gpu.state_size, result_size), std::int64_t{2}) *
        result_size;
    work_.weight = add_part(node_);
    if (work_.weight == 0 || inputs_.empty() || !add_inputs()) return false;
    simplify(work_.loops, 1);
    if (inner_length_ > 0) {
      if (work_.loops.rank == max_rank) return false;
      const int axis = work_.inner_axis = work_.loops.rank++;
      work_.loops.extent[axis] = inner_length_;
      for (int index = 1; index < work_.loops.count(); ++index) {
        work_.loops[index].stride[axis] = inner_steps_[index];
      }
    }
    return work_.fits_a_launch();
  }

  bool schedule_tiles() {
    tiled_plan apart = work_;
    return try_tiles(work_) || (keep_repeats_apart(apart) && try_tiles(apart));
  }

  bool schedule_short() {
    launch_ = tiled_launch(work_.loops);
    return schedule_direct(work_, launch_);
  }

  array_ref run(const array_ref* target) {
    array_ref result = target != nullptr ? *target
                                         : allocate(node_.where, node_.result_shape(),
                                                    node_.loops->on_cpu.result_size);
    const profiler_range range("gpuarray::reduction");
    const pass_use arrays({&result, 1}, inputs_);
    launch_.layout.dividing_parts = dividing_parts_;
    if (launch_.states == 1) {
      launch(launch_.is_direct ? kernel_kind::direct : kernel_kind::tiled, result);
      return result;
    }
    const array_ref states =
        allocate(node_.where, {launch_.states, result.view.size()}, work_.state_size);
    launch(kernel_kind::tiled, states);
    launch_.turn_to_merge(states.located().offset, result.view.size(), work_.state_size);
    launch(kernel_kind::tiled_merge, result);
    return result;
  }

 private:
  using policy = tiled_reduction_policy;

  bool try_tiles(tiled_plan work) {
    launch_ = tiled_launch(work.loops);
    return tiled_schedule(work, launch_).run();
  }

  void launch(kernel_kind kind, const array_ref& output) {
    launch_.operands[0].base = displaced(launch_.operands[0].base, output.located().offset);
    node_.loops->tiled->launch(
        kind, node_.where, launch_,
        {node_.loops->result, span_of(types_), span_of(values_), span_of(sources_)});
    count_kernel();
  }

  /// Returns its weight.
  std::int64_t add_part(const deferred& node) {
    if (types_.size() == most_boxes) return 0;
    if (node.loops->tiled->divides(node.work)) dividing_parts_ |= 1 << types_.size();
    types_.push_back(node.loops->part);
    values_.push_back({node.work});
    return node.loops->tiled->weight(node.loops->part, node.work);
  }

  /// The inputs of the inner reductions follow the outer one's.
  bool add_inputs() {
    sources_.resize(inputs_.size());
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const operand& input = inputs_[index];
      if (deferred_in(input) == nullptr) {
        if (!add_box(input, input.located(), 0, sources_[index])) return false;
        continue;
      }
      std::size_t twin = 0;
      while (inputs_[twin].memory != input.memory || inputs_[twin].view != input.view) ++twin;
      sources_[index] = twin < index ? sources_[twin] : ~static_cast<int>(types_.size());
      if (twin == index && !add_inner(input)) return false;
    }
    return true;
  }

  bool add_inner(const operand& results) {
    const deferred& inner = *deferred_in(results);
    const shape& extents = node_.input_shape;
    int reduced_rank = 0;
    for (int axis = 0; axis < inner.input_shape.size(); ++axis) {
      reduced_rank += inner.reduced_axes.contains(axis) ? 1 : 0;
    }
    const layout uses = stretched(results.view, extents);
    if (reduced_rank != 1 || extents.size() == max_rank ||
        uses.size() / policy::most_inner_uses > without_repeats(uses).size()) {
      return false;
    }
    const reduction_part part(results.memory, uses);
    const std::int64_t length = part.input_shape[-1];
    const std::int64_t weight = add_part(inner);
    if (weight == 0 || length == 0 || (inner_length_ > 0 && inner_length_ != length)) return false;
    inner_length_ = length;
    work_.weight += weight * std::min<std::int64_t>(length, longest_unrolled_layers);
    for (const operand& input : part.operands) {
      if (deferred_in(input) != nullptr) return false;
      const layout view = input.located();
      const layout outer = without_axes(view, axis_set(-1, view.extents));
      sources_.push_back(0);
      if (!add_box(input, outer, view.steps[-1], sources_.back())) return false;
    }
    return true;
  }

  /// A tile's overhang pairs elements that the statement does not, so nothing may gather by them.
  bool add_box(const operand& input, const layout& view, std::int64_t inner_step, int& source) {
    plan& loops = work_.loops;
    const int added = loops.count();
    if (input.table || added > most_boxes) return false;
    loops.operands.emplace_back();
    loops.set(added, view, input.is_position);
    inner_steps_[added] = inner_step;
    int index = 1;
    while (loops[index] != loops[added] || inner_steps_[index] != inner_step) ++index;
    if (index < added) loops.operands.pop_back();
    source = index - 1;
    return true;
  }

  const deferred& node_;
  std::span<const operand> inputs_;
  tiled_plan work_;
  int dividing_parts_ = 0;
  std::int64_t inner_length_ = 0;
  std::int64_t inner_steps_[1 + most_boxes] = {};
  std::vector<part_type> types_;
  std::vector<part_value> values_;
  std::vector<int> sources_;
  tiled_launch launch_{work_.loops};
};

GPUARRAY_DETAIL_DEFINE array_ref reduce_in_tiles(const deferred& node,
                                                 std::span<const operand> inputs,
                                                 const array_ref* target) {
  const bool may_tile = may_suit_tiles(node, inputs);
  if (!may_tile && !may_suit_direct(node)) return {};
  tiled_reduction work(node, inputs);
  if (!work.make_plan() || !((may_tile && work.schedule_tiles()) || work.schedule_short()))
    return {};
  try {
    return work.run(target);
  } catch (const version_error&) {
    // This NVRTC does not load, or does not know the GPU. A program of nvcc's can do without it.
    node.loops->tiled->disable();
    return {};
  }
}

GPUARRAY_DETAIL_DEFINE array_ref reduce_nested(const deferred& node,
                                               std::span<const operand> inputs) {
  if (std::none_of(inputs.begin(), inputs.end(), deferred_in)) return {};
  return reduce_in_tiles(node, inputs);
}

GPUARRAY_DETAIL_DEFINE bool is_better_tiled(const std::vector<const deferred*>& nodes,
                                            std::int64_t statement_size) {
  for (const deferred* node : nodes) {
    // A statement that visits each element anyway gains more by fusing.
    if (statement_size >= element_count(node->input_shape)) continue;
    if (!may_suit_tiles(*node, node->inputs)) continue;
    tiled_reduction work(*node, node->inputs);
    if (work.make_plan() && work.schedule_tiles()) return true;
  }
  return false;
}

}  // namespace gpuarray::detail
