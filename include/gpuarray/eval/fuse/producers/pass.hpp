// The pass that inlines steps into their readers, and joins reductions to the steps around them.
#pragma once

#include <gpuarray/eval/fuse/group.hpp>
#include <gpuarray/eval/fuse/producers/recipe_cache.hpp>
#include <gpuarray/eval/fuse/producers/recipe_launch.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_inlined_group final : public step_group {
 public:
  explicit basic_inlined_group(kernel_cuts cuts)
      : step_group(cuts.inlining.steps.first(cuts.size), method_of(cuts)), cuts_(std::move(cuts)) {
    boundary = cuts_.boundary;
  }

  void launch() override {
    const profiler_range range("gpuarray::fused");
    group_buffers buffers;
    const std::shared_ptr<const group_recipes> recipes = recipes_of(cuts_, buffers);
    for (std::size_t index = 0; index < cuts_.kernels.size(); ++index) {
      if (cuts_.is_lone(cuts_.kernels[index])) {
        const step& alone = steps[cuts_.kernels[index].members[0]];
        alone.launch(alone);
      } else {
        recipe_launch((*recipes)[index], steps, buffers).run();
      }
    }
  }

 private:
  static const char* method_of(const kernel_cuts& cuts) {
    if (cuts.kernels.size() > 1) return "inlined into several kernels";
    return cuts.kernels[0].reductions.empty() ? "inlined into one kernel" : "one reducing kernel";
  }

  kernel_cuts cuts_;
};

/// Whether a reduction could share a kernel with one of the steps before it, or take one in.
inline bool may_meet_reduction(std::span<const step> before, const step& reduction) {
  for (const step& each : before) {
    if (each.extents == reduction.extents) return true;
    for (const array_ref& target : each.targets) {
      if (!reduces_repeats_of(reduction, target) && may_read(reduction, target)) return true;
    }
  }
  return false;
}

/// Whether the second step reads the result of a first that is a reduction, and is no new
/// temporary, which could be put off until a later kernel.
inline bool waits_for_reduction(const step& first, const step& second) {
  return first.kind == step_kind::reduction &&
         (second.kind == step_kind::reduction || second.targets[0].memory->data != nullptr) &&
         may_read(second, first.targets[0]);
}

/// A quick look for anything but elementwise steps that keep to their lanes.
template <class OnDemand = void>
bool may_gain_from_inlining(std::span<const step> steps) {
  std::size_t last = 0;
  for (std::size_t index = 0; index <= last && index < steps.size(); ++index) {
    const step& one = steps[index];
    if (one.kind == step_kind::call) return is_assembly(one);
    if (one.kind == step_kind::reduction) {
      return index == 0 || may_meet_reduction(steps.first(index), one);
    }
    bool is_followed = index + 1 < steps.size() && steps[index + 1].extents == one.extents;
    for (std::size_t target = 0; target < one.targets.size(); ++target) {
      const array_ref& array = one.targets[target];
      const bool is_temporary =
          one.reach[target] < steps.size() - index &&
          (array.memory->data == nullptr || array.memory->is_filled_by(array.view));
      const std::size_t end = index + (is_temporary ? one.reach[target] : is_followed ? 1 : 0);
      for (const step& reader : steps.subspan(index + 1, end - index)) {
        for (const operand& input : reader.inputs) {
          if (array_behind(input).memory != array.memory || is_lane_of(one, array, reader, input))
            continue;
          if (is_temporary && !reduces_repeats_of(reader, array)) return true;
          is_followed = false;
        }
      }
      if (is_temporary) last = std::max(last, end);
    }
    if (is_followed) last = std::max(last, index + 1);
  }
  return false;
}

template <class OnDemand = void>
std::unique_ptr<step_group> inline_producers(waiting_steps& waiting) {
  const std::span<const step> steps =
      waiting.steps.first(std::min(waiting.steps.size(), inlining_policy::most_steps));
  if (!waiting.can_compile || !may_gain_from_inlining(steps)) return nullptr;
  if (waits_for_reduction(steps[0], steps[1])) {
    waiting.refusal = "the next step reads the result of a reduction";
    return nullptr;
  }
  kernel_cuts cuts(steps, state_of<gpu_memories>(waiting.where).has_slow_doubles);
  if (cuts.gains()) return std::make_unique<basic_inlined_group<OnDemand>>(std::move(cuts));
  if (cuts.size == 1) waiting.refusal = cuts.boundary;
  return nullptr;
}

}  // namespace gpuarray::detail
