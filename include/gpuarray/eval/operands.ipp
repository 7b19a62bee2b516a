// Defines what operands.hpp declares.
#pragma once

#include <gpuarray/eval/operands.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE void require_unwritten(const operand& input) {
  if (!input.memory->writes.was_written(*input.since, input.view, current_capture())) return;
  fail<stale_expression>(
      {"an operand of shape ", input.view.extents,
       " was written in place, or its data() was taken, after this expression was built; an "
       "expression is lazy, so keep its values with ga::eval(expression) before that"});
}

GPUARRAY_DETAIL_DEFINE void require_fresh(std::span<const operand> inputs, const shape& extents) {
  if (element_count(extents) == 0) return;
  for (const operand& input : inputs) {
    if (const deferred* reduction = deferred_in(input)) {
      require_fresh(reduction->inputs, reduction->input_shape);
    } else if (input.table) {
      require_fresh({&input.table->source, 1}, extents);
    } else if (!input.memory) {
      if (!input.is_position) fail<value_error>({"this expression has been moved from"});
      if (input.drawn_in != no_capture && input.drawn_in != current_capture()) {
        fail<value_error>({"a random draw made inside ga::capture can be read only there"});
      }
    } else if (input.since) {
      if (input.since->is_touched()) require_unwritten(input);
      if (active_recorder != nullptr && input.since->made_in() != current_capture()) {
        active_recorder->note_lazy(input, input.since);
      }
    }
  }
}

GPUARRAY_DETAIL_DEFINE bool shares_memory(const array_ref& target, const operand& input) {
  if (input.table) return shares_memory(target, input.table->source);
  if (!input.memory || input.memory->is_deferred) return false;
  // Two buffers can share memory only if one of them borrows it.
  if (target.memory != input.memory && target.memory->owned_bytes > 0 &&
      input.memory->owned_bytes > 0) {
    return false;
  }
  if (target.memory == input.memory) return may_overlap(target.view, input.view);
  return may_overlap(target.located(), input.located());
}

GPUARRAY_DETAIL_DEFINE bool conflicts(const array_ref& target, const operand& input) {
  if (input.table) return shares_memory(target, input);
  if (target.memory == input.memory) {
    return !same_elements(target.view, input.view) && may_overlap(target.view, input.view);
  }
  return shares_memory(target, input) && !same_elements(target.located(), input.located());
}

/// Whether `inputs` have any checks. With `found`, it lists them all there.
inline bool find_checks(std::span<const operand> inputs, index_checks* found) {
  bool has_any = false;
  for (const operand& input : inputs) {
    if (input.table) {
      const index_checks& own = input.table->checks;
      if (found != nullptr) found->insert(found->end(), own.begin(), own.end());
      has_any |= find_checks({&input.table->source, 1}, found) || !own.empty();
    } else if (const deferred* reduction = deferred_in(input)) {
      has_any |= find_checks(reduction->inputs, found);
    }
  }
  return has_any;
}

GPUARRAY_DETAIL_DEFINE bool may_refuse(std::span<const operand> inputs) {
  return active_recorder == nullptr && find_checks(inputs, nullptr);
}

GPUARRAY_DETAIL_DEFINE void require_passed(const index_checks& checks, device where,
                                           const early_check* early) {
  if (checks.empty()) return;
  if (active_recorder != nullptr) return active_recorder->note_checks(checks);
  if (where.is_gpu()) {
    const gpu_guard guard(where);
    bool must_finish = early == nullptr || !early->try_wait();
    // A kernel that will store to a cell has to end before the cell is used again.
    for (const std::shared_ptr<index_check>& each : checks) must_finish |= each->has_refused();
    if (must_finish) wait_for_stream();
  }
  report_replayed_indices();
  for (const std::shared_ptr<index_check>& each : checks) each->throw_if_refused();
}

GPUARRAY_DETAIL_DEFINE void require_in_range(std::span<const operand> inputs, device where,
                                             const early_check* early) {
  index_checks found;
  if (find_checks(inputs, &found)) require_passed(found, where, early);
}

GPUARRAY_DETAIL_DEFINE plan make_plan(const shape& extents, std::span<const array_ref> outputs,
                                      std::span<const operand> inputs) {
  plan loops(extents, outputs.size(), inputs.size());
  int index = 0;
  for (const array_ref& output : outputs) loops.set(index++, output.located());
  for (const operand& input : inputs) loops.set(index++, input.located(), input.is_position);
  return loops;
}

}  // namespace gpuarray::detail
