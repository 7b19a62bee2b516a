// Defines what reduction.hpp declares.
#pragma once

#include <gpuarray/backend/cpu/reduce.hpp>
#include <gpuarray/eval/fuse/step.hpp>
#include <gpuarray/eval/reduction.hpp>
#include <gpuarray/eval/reduction_numbers.hpp>
#include <gpuarray/eval/tiled_reduction.hpp>
#include <gpuarray/runtime/echoes.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace gpuarray::detail {

inline cpu_reduction_work cpu_work_of(const deferred& node, const void* work) {
  const auto* term = static_cast<const std::byte*>(work) + node.term_offset;
  return {&node.loops->on_cpu, work, term};
}

inline reduction_plan simplified(plan loops) {
  reduction_plan work{std::move(loops)};
  for (std::int64_t& extent : work.loops.extent) {
    work.is_empty |= extent == 0;
    extent = std::max<std::int64_t>(extent, 1);
  }
  simplify(work.loops, 1);
  return work;
}

/// `ready` are the node's inputs, with none deferred.
inline void reduce_into(const array_ref& result, const deferred& node,
                        std::span<const operand> ready) {
  if (reduce_in_tiles(node, ready, &result).memory) return;
  const reduction_loops& loops = *node.loops;
  const profiler_range range("gpuarray::reduction");
  const pass_use arrays({&result, 1}, ready);
  const reduction_plan work = simplified(make_plan(node.input_shape, {&result, 1}, ready));
  if (node.where.is_gpu()) {
    launch_reduction(node.where, work, loops.on_gpu, node.work, expect_echo(result));
  } else if (active_recorder != nullptr) {
    const std::shared_ptr<const void> kept = copy_of(node.work, loops.work_type);
    run_or_record(
        [work, kept, how = cpu_work_of(node, kept.get())] { cpu_reduction(work, how).run(); });
  } else {
    cpu_reduction(work, cpu_work_of(node, node.work)).run();
  }
  count_kernel();
  require_in_range(ready, node.where);
}

inline void launch_reduction_step(const step& queued) {
  deferred node(queued.where());
  node.input_shape = queued.extents;
  node.reduced_axes = queued.reduced_axes;
  node.inputs = span_of(queued.inputs);
  node.loops = queued.reduction;
  node.work = queued.parameters();
  node.term_offset = queued.term_offset;
  reduce_into(queued.targets[0], node, node.inputs);
}

inline array_ref reduce_ready(const deferred& node, std::span<const operand> ready) {
  const reduction_loops& loops = *node.loops;
  array_ref result = allocate_result(node.where, node.result_shape(), loops.on_cpu.result_size);
  if (result.view.size() == 0) return result;
  const bool is_queued = active_queue != nullptr && loops.work_type.copy == nullptr &&
                         queue_step({step_kind::reduction,
                                     "reduction",
                                     launch_reduction_step,
                                     node.input_shape,
                                     {},
                                     &loops,
                                     node.reduced_axes,
                                     node.term_offset,
                                     result.view.item_size},
                                    bytes_of(node.work, loops.work_type), {&result, 1}, ready);
  if (!is_queued) reduce_into(result, node, ready);
  return result;
}

/// The first lazy reduction with these loops, at any depth.
inline const deferred* find_reduction(std::span<const operand> inputs,
                                      const reduction_loops* loops) {
  for (const operand& input : inputs) {
    const deferred* node = deferred_in(input);
    if (node != nullptr && node->loops != loops) node = find_reduction(node->inputs, loops);
    if (node != nullptr) return node;
  }
  return nullptr;
}

class reduction_results {
 public:
  /// Computes the members of the pass in it, if they can share it.
  void share(std::span<const operand> inputs, const shared_pass& pass) {
    std::vector<const deferred*> nodes;
    std::vector<operand> ready;
    for (const reduction_loops* member : pass.members) {
      const deferred* node = nodes.emplace_back(find_reduction(inputs, member));
      if (node == nullptr || node->where.is_cpu() || node->input_shape != nodes[0]->input_shape ||
          node->reduced_axes != nodes[0]->reduced_axes || element_count(node->input_shape) == 0) {
        return;
      }
      ready.insert(ready.end(), node->inputs.begin(), node->inputs.end());
    }
    if (nodes.empty() || is_better_tiled(nodes)) return;
    const deferred& first = *nodes[0];
    std::vector<array_ref> outputs;
    for (const deferred* node : nodes) {
      outputs.push_back(
          allocate(first.where, first.result_shape(), node->loops->on_cpu.result_size));
      slot_of(*node) = outputs.back().memory;
    }
    const profiler_range range("gpuarray::reduction");
    const pass_use arrays(span_of(outputs), span_of(ready));
    plan loops = make_plan(first.input_shape, {outputs.data(), 1}, span_of(ready));
    loops[0].address = 0;
    loops[0].item_size = 1;
    pass.launch(first.where, simplified(std::move(loops)), nodes.data(), outputs.data());
    count_kernel();
    require_in_range(span_of(ready), first.where);
  }

  void resolve(std::span<operand> inputs) {
    for (operand& input : inputs) {
      const deferred* reduction = deferred_in(input);
      if (reduction == nullptr) continue;
      numbered_.push_back(input.memory);
      input.memory = result_of(*reduction);
    }
  }

 private:
  std::shared_ptr<buffer>& slot_of(const deferred& reduction) {
    const auto number = static_cast<std::size_t>(numbers_.number_of(reduction));
    if (number >= results_.size()) results_.resize(number + 1);
    return results_[number];
  }

  std::shared_ptr<buffer> result_of(const deferred& reduction) {
    if (const std::shared_ptr<buffer>& known = slot_of(reduction)) return known;
    if (const array_ref nested = reduce_nested(reduction, reduction.inputs); nested.memory) {
      return slot_of(reduction) = nested.memory;
    }
    std::vector<operand> ready(reduction.inputs.begin(), reduction.inputs.end());
    resolve({ready.data(), ready.size()});
    const array_ref result = reduce_ready(reduction, span_of(ready));
    return slot_of(reduction) = result.memory;
  }

  reduction_numbers numbers_;
  std::vector<std::shared_ptr<buffer>> numbered_;  // `numbers_` refers to them
  std::vector<std::shared_ptr<buffer>> results_;
};

GPUARRAY_DETAIL_DEFINE void resolve_reductions(std::span<operand> inputs,
                                               const shared_pass& together) {
  if (std::none_of(inputs.begin(), inputs.end(), deferred_in)) return;
  reduction_results results;
  results.share(inputs, together);
  results.resolve(inputs);
}

GPUARRAY_DETAIL_DEFINE array_ref run_reduction(const deferred& node, std::span<operand> inputs) {
  require_fresh(inputs, node.input_shape);
  if (array_ref nested = reduce_nested(node, inputs); nested.memory) return nested;
  resolve_reductions(inputs);
  return reduce_ready(node, inputs);
}

}  // namespace gpuarray::detail
