// The pass that runs elementwise steps of one shape as one kernel. A value goes to its readers in a
// register, and to memory only if something else may read it.
#pragma once

#include <gpuarray/eval/fuse/formula_launch.hpp>
#include <gpuarray/eval/fuse/group.hpp>
#include <gpuarray/eval/fuse/group_formula.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace gpuarray::detail {

struct elementwise_group_policy {
  /// NVRTC's time grows with the steps, and a further launch costs little beside so many.
  static constexpr std::size_t most_steps = 32;
  /// Up to this many elements, a launch costs more than any layout of the arrays.
  static constexpr std::int64_t small_size = std::int64_t{1} << 16;
  /// The arrays that a kernel loads and stores. With more, large ones lack the registers to keep
  /// the memory busy.
  static constexpr std::size_t most_operands = 16;
  static constexpr std::size_t most_small_operands = 40;
};

template <class OnDemand = void>
class basic_elementwise_group final : public step_group {
 public:
  basic_elementwise_group(lane_run run, const char* why)
      : step_group(run.steps(), "one elementwise kernel"), run_(std::move(run)) {
    boundary = why;
  }

  void launch() override {
    const profiler_range range("gpuarray::fused");
    kernel_set& kernels = find_kernels();
    const std::vector<int>& read = kernels.parts[0].inputs;
    std::vector<array_ref> targets;
    targets.reserve(run_.values.size());
    for (const lane_run::value& each : run_.values) {
      if (run_.is_stored(each)) targets.push_back(*each.array);
    }
    std::vector<operand> inputs;
    inputs.reserve(read.size());
    for (const int each : read) inputs.push_back(*run_.loads[static_cast<std::size_t>(each)]);
    std::vector<part_value> parts;
    parts.reserve(steps.size());
    bool may_pack = true;
    for (const step& each : steps) {
      parts.push_back({each.parameters()});
      may_pack &= each.kind == step_kind::call || each.loops.is_masked ||
                  each.loops.on_gpu.facts.pack_size > 0;
    }
    const pass_use arrays(span_of(targets), span_of(inputs));
    launch_formula(steps[0].where(), make_plan(steps[0].extents, span_of(targets), span_of(inputs)),
                   kernels, span_of(parts), may_pack);
  }

 private:
  /// By what the formula would be made from, which is much quicker than making it.
  kernel_set& find_kernels() const {
    number_key key;
    key.add(std::ssize(steps));
    for (const step& each : steps) {
      key.add_address(each.loops.family);
      if (each.kind == step_kind::call)
        key.add(each.targets[0].view.item_size * (each.is_zeros() ? -1 : 1));
    }
    for (const lane_run::source& each : run_.sources) {
      key.add(static_cast<std::int64_t>(2 * each.index) + (each.is_forwarded ? 1 : 0));
    }
    for (const lane_run::value& each : run_.values) key.add(run_.is_stored(each) ? 1 : 0);
    static auto& known = *new lasting_cache;
    return known.find(key, [&] {
      group_formula joined(run_);
      std::vector<int> stored;
      for (std::size_t index = 0; index < run_.values.size(); ++index) {
        if (run_.is_stored(run_.values[index])) stored.push_back(joined.values[index]);
      }
      const type_facts& subject = joined.nodes.finish(stored);
      return &kernels_of_formula(joined.graph, subject);
    });
  }

  lane_run run_;
};

/// Whether a formula can move its elements without knowing their type.
inline bool is_movable(const layout& view) {
  return is_access_size(view.item_size) && view.offset % view.item_size == 0;
}

/// Why a step cannot be the next of `run`; or null.
template <class OnDemand = void>
const char* objection_to_kind(const lane_run& run, const step& next) {
  constexpr const char* other = "the next step is not elementwise";
  const array_ref& target = next.targets[0];
  if (next.simple != simple_call::none) {
    return is_movable(target.view) && (next.is_zeros() || is_movable(next.inputs[0].view)) ? nullptr
                                                                                           : other;
  }
  if (next.kind != step_kind::elementwise) return other;
  if (overwrites_targets(next)) return nullptr;
  // A formula loads and stores all the elements, where the mask may select few.
  const bool is_cheap =
      target.view.size() <= elementwise_group_policy::small_size || run.has_lane(target);
  return is_cheap && is_movable(target.view) ? nullptr : "the next step is a masked write";
}

/// The axis along which neighbours lie closest.
inline int innermost_axis(const layout& view) {
  int found = -1;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.extents[axis] == 1) continue;
    if (found < 0 || magnitude(view.steps[axis]) < magnitude(view.steps[found])) found = axis;
  }
  return found;
}

/// Why one kernel for `run` and `next` would be no faster than two; or null.
template <class OnDemand = void>
const char* drawback_of_joining(const lane_run& run, const step& next) {
  using policy = elementwise_group_policy;
  if (run.size() == policy::most_steps) return "a kernel takes no more steps";
  const bool is_small = element_count(next.extents) <= policy::small_size;
  const std::size_t new_loads = run.new_loads();
  std::size_t operands = run.loads.size() + new_loads + next.targets.size();
  for (const lane_run::value& each : run.values) {
    const bool is_read_later =
        run.steps()[each.step].must_store(each.target, run.size() - each.step);
    operands += !each.is_overwritten && is_read_later ? 1 : 0;
  }
  // A stencil has many loads, and one more store costs it nothing.
  const std::size_t allowed = is_small ? policy::most_small_operands : policy::most_operands;
  if (operands > allowed + (new_loads == 0 ? run.loads.size() : 0)) {
    return "a kernel takes no more arrays";
  }
  if (is_small) return nullptr;
  for (const array_ref& target : next.targets) {
    if (innermost_axis(target.view) != innermost_axis(run.values[0].array->view)) {
      return "the next step writes in another order";
    }
  }
  return nullptr;
}

template <class OnDemand = void>
std::unique_ptr<step_group> join_elementwise(waiting_steps& waiting) {
  const std::span<const step> steps = waiting.steps;
  lane_run run(steps);
  if (!waiting.can_compile || objection_to_kind(run, steps[0]) != nullptr) return nullptr;
  const char* why = nullptr;
  while (why == nullptr) {
    run.take_next();
    if (run.size() == steps.size()) break;
    const step& next = steps[run.size()];
    why = objection_to_kind(run, next);
    if (why == nullptr) why = run.obstacle();
    if (why == nullptr) why = drawback_of_joining(run, next);
  }
  // The GPU clears and copies memory without a kernel of ours.
  bool has_only_calls = true;
  for (const step& each : run.steps()) has_only_calls &= each.kind == step_kind::call;
  if (run.size() > 1 && !has_only_calls)
    return std::make_unique<basic_elementwise_group<OnDemand>>(std::move(run), why);
  if (why != nullptr) waiting.refusal = why;
  return nullptr;
}

}  // namespace gpuarray::detail
