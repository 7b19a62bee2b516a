// Defines what statement.hpp declares.
#pragma once

#include <gpuarray/backend/cpu/blocks.hpp>
#include <gpuarray/eval/fuse/step.hpp>
#include <gpuarray/eval/gather.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/eval/statement.hpp>
#include <gpuarray/runtime/array_transfer.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <vector>

namespace gpuarray::detail {

inline void run_on_gpu(device where, const loop_pair& loops, const void* term, plan& nest,
                       std::span<const operand> inputs) {
  const bool is_checked = may_refuse(inputs);
  std::vector<plan> parts = is_checked ? parts_with_every_index(nest, inputs) : std::vector<plan>{};
  simplify(nest);
  early_check early(where);
  if (loops.copy_gather == nullptr ||
      !loops.copy_gather(where, nest, term, is_checked ? &early : nullptr)) {
    for (plan& part : parts) {
      simplify(part);
      launch_elementwise(where, part, loops.on_gpu, term);
    }
    if (!parts.empty()) early.mark_stream();
    launch_elementwise(where, nest, loops.on_gpu, term);
    count_kernel();
  }
  require_in_range(inputs, where, &early);
}

inline void launch_loops(const loop_pair& loops, const void* term,
                         std::span<const array_ref> targets, std::span<const operand> inputs) {
  const profiler_range range("gpuarray::elementwise");
  const pass_use arrays(targets, inputs);
  plan nest = make_plan(targets[0].view.extents, targets, inputs);
  nest.is_masked = loops.is_masked;
  const device where = targets[0].where();
  if (where.is_gpu()) return run_on_gpu(where, loops, term, nest, inputs);
  simplify(nest);
  if (active_recorder != nullptr) {
    run_or_record([nest, loop = loops.on_cpu, kept = copy_of(term, loops.term_type)] {
      plan scratch = nest;
      run_on_cpu(scratch, loop, kept.get());
    });
  } else {
    run_on_cpu(nest, loops.on_cpu, term);
  }
  count_kernel();
  require_in_range(inputs, where);
}

inline void launch_elementwise_step(const step& queued) {
  launch_loops(queued.loops, queued.parameters(), span_of(queued.targets), span_of(queued.inputs));
}

inline void run_loops(const loop_pair& loops, const void* term, std::span<const array_ref> targets,
                      std::span<const operand> inputs) {
  if (active_queue != nullptr && loops.term_type.copy == nullptr &&
      queue_step({step_kind::elementwise, "elementwise", launch_elementwise_step,
                  targets[0].view.extents, loops},
                 bytes_of(term, loops.term_type), targets, inputs)) {
    return;
  }
  launch_loops(loops, term, targets, inputs);
}

/// For targets that no input overlaps with another layout.
inline void run(const statement& work, std::span<const array_ref> targets) {
  if (targets[0].view.size() == 0 || work.ran_fused(targets)) return;
  run_loops(work.loops, work.term, targets, work.inputs);
}

inline void copy_elements(const loop_pair& copier, const array_ref& target,
                          const array_ref& source) {
  if (target.view.size() == 0) return;
  const operand input{source};
  const array_arg<uint8> stateless{};
  run_loops(copier, &stateless, {&target, 1}, {&input, 1});
}

GPUARRAY_DETAIL_DEFINE array_ref contiguous_copy(const loop_pair& copier, const array_ref& source) {
  array_ref result = allocate_result(source.where(), source.view.extents, source.view.item_size);
  copy_elements(copier, result, source);
  return result;
}

inline bool conflicts(std::span<const array_ref> targets, const operand& input) {
  for (const array_ref& target : targets) {
    if (conflicts(target, input)) return true;
  }
  return false;
}

inline bool any_conflicts(std::span<const array_ref> targets, const statement& work) {
  for (const operand& input : work.inputs) {
    if (conflicts(targets, input)) return true;
  }
  return false;
}

GPUARRAY_DETAIL_DEFINE void run_into_new(const statement& work, std::span<array_ref> results) {
  require_fresh(work.inputs, work.whole.extents);
  for (array_ref& result : results) {
    result = allocate_result(work.where(), work.whole.extents, result.view.item_size);
  }
  run(work, results);
}

/// Whether nothing but `work` would see `handle = work` overwrite the handle's buffer.
inline bool can_reuse(const array_ref& handle, const statement& work) {
  const buffer* memory = handle.memory.get();
  if (memory == nullptr || memory->is_read_only || handle.view.extents != work.whole.extents ||
      memory->owned_bytes != byte_count(handle) || memory->where != work.where() ||
      !is_contiguous(handle.view)) {
    return false;
  }
  // In `u = u + roll(u, 1)`, one kernel can do it all only if it writes to new memory.
  if (active_queue != nullptr && active_queue->holds_assembly && memory->queued.count() > 0) {
    return false;
  }
  long owners = 1;
  for (const operand& input : work.inputs) owners += input.memory == handle.memory ? 1 : 0;
  return owners_of(handle.memory) == owners;
}

GPUARRAY_DETAIL_DEFINE void run_and_rebind(const statement& work, array_ref& handle) {
  const bool is_held = is_held_by_capture(handle);
  if (is_held) {
    active_recorder->require_replaceable(handle,
                                         {nullptr, contiguous_layout(work.whole.extents, 1)});
    require_same_device(handle.where(), work.where());
  }
  if ((is_held || can_reuse(handle, work)) && !any_conflicts({&handle, 1}, work) &&
      !may_refuse(work.inputs)) {
    require_fresh(work.inputs, work.whole.extents);
    if (active_recorder != nullptr && !is_held) active_recorder->note_reused(handle);
    run(work, {&handle, 1});
    if (is_held) active_recorder->note_replaced(handle);
    if (active_recorder == nullptr && handle.memory->is_pending) handle.memory->is_pending = false;
    return;
  }
  array_ref result;
  result.view.item_size = handle.view.item_size;
  run_into_new(work, {&result, 1});
  rebind(handle, std::move(result));
}

inline void check_targets(const statement& work, std::span<const array_ref> targets) {
  const shape& extents = targets[0].view.extents;
  for (const array_ref& target : targets) {
    require_writable(target);
    if (work.whole.where && target.memory) require_same_device(target.where(), *work.whole.where);
    for (const array_ref* earlier = targets.data(); earlier != &target; ++earlier) {
      require_same_shape(earlier->view.extents, target.view.extents, "the targets of ga::tie");
      require_same_device(earlier->where(), target.where());
      if (target.memory && earlier->memory && shares_memory(*earlier, {target})) {
        fail<value_error>({"targets ", earlier - targets.data(), " and ", &target - targets.data(),
                           " of ga::tie overlap, so the result would be ambiguous"});
      }
    }
  }
  if (!fits_into(work.whole.extents, extents)) {
    fail<shape_error>(
        {"cannot write values of shape ", work.whole.extents, " into shape ", extents});
  }
  require_fresh(work.inputs, work.whole.extents);
}

/// Computes all the results before it writes any.
inline void run_aside(const statement& work, std::span<const array_ref> targets,
                      const loop_pair* copiers) {
  std::vector<array_ref> results(targets.size());
  for (std::size_t index = 0; index < targets.size(); ++index) {
    results[index] =
        allocate_result(targets[0].where(), targets[0].view.extents, targets[index].view.item_size);
  }
  run(work, span_of(results));
  for (std::size_t index = 0; index < targets.size(); ++index) {
    copy_elements(copiers[index], targets[index], results[index]);
  }
}

/// Sets aside whichever is smaller, the inputs in conflict or the results.
inline void run_with_overlap(const statement& work, std::span<const array_ref> targets,
                             const loop_pair* copiers) {
  const layout& first = targets[0].view;
  std::int64_t in_conflict = 0;
  bool can_copy_inputs = true;
  for (const operand& input : work.inputs) {
    if (!conflicts(targets, input)) continue;
    in_conflict += without_repeats(input.view).size();
    // The target's copier needs elements of the target's size, and aligned as its own are.
    can_copy_inputs &= !input.table && input.view.item_size == first.item_size &&
                       in_conflict <= first.size() && input.memory == targets[0].memory &&
                       (input.view.offset - first.offset) % first.item_size == 0;
  }
  if (can_copy_inputs) {
    for (operand& input : work.inputs) {
      if (!conflicts(targets, input)) continue;
      input = {contiguous_copy(copiers[0], input.with(without_repeats(input.view)))};
    }
    run_loops(work.loops, work.term, targets, work.inputs);
    return;
  }
  run_aside(work, targets, copiers);
}

GPUARRAY_DETAIL_DEFINE void run_in_place(const statement& work, std::span<const array_ref> targets,
                                         const loop_pair* copiers) {
  check_targets(work, targets);
  if (targets[0].view.size() == 0) return;
  if (may_refuse(work.inputs)) {
    run_aside(work, targets, copiers);
  } else if (!work.ran_fused(targets)) {
    if (any_conflicts(targets, work)) {
      run_with_overlap(work, targets, copiers);
    } else {
      run_loops(work.loops, work.term, targets, work.inputs);
    }
  }
  for (operand& input : work.inputs) input.since.reset();  // it has been read
  for (const array_ref& target : targets) log_write(target);
}

GPUARRAY_DETAIL_DEFINE void upload_in_place(const loop_pair& copier, const array_ref& target,
                                            const void* source) {
  require_writable(target);
  if (target.view.size() == 0) return;
  if (is_contiguous(target.view)) {
    upload(target, source);
  } else {
    const array_ref packed = allocate(target.where(), target.view.extents, target.view.item_size);
    upload(packed, source);
    copy_elements(copier, target, packed);
  }
  log_write(target);
}

}  // namespace gpuarray::detail
