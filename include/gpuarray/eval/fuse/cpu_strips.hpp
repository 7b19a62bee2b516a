// The pass that runs large steps on the CPU strip by strip, so that they meet in the cache.
#pragma once

#include <gpuarray/backend/cpu/strips.hpp>
#include <gpuarray/eval/fuse/group.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// The plans of steps. Space `i` is `buffers[i]`.
template <class OnDemand = void>
class basic_stripped_steps {
 public:
  std::vector<strip_plan> plans;
  std::vector<buffer*> buffers{nullptr};

  address_space space_of(const array_ref& array) {
    const auto found = std::find(buffers.begin(), buffers.end(), array.memory.get());
    const auto space = static_cast<address_space>(found - buffers.begin());
    if (space == buffers.size()) buffers.push_back(array.memory.get());
    return space;
  }

  void add(const step& one) {
    strip_plan made{{one.extents, one.targets.size(), one.inputs.size()}, {}, {}};
    const auto add_operand = [&](const array_ref& array, bool is_position) {
      made.loops.set(static_cast<int>(made.spaces.size()), array.view, is_position);
      made.spaces.push_back(space_of(array));
    };
    for (const array_ref& target : one.targets) add_operand(target, false);
    for (const operand& input : one.inputs) {
      add_operand(input, input.is_position);
      const operand& table = array_behind(input);
      if (input.table && table.memory)
        made.tables.push_back({space_of(table), bytes_spanned(table.view)});
    }
    made.loops.is_masked = one.loops.is_masked;
    simplify(made.loops);
    plans.push_back(std::move(made));
  }
};
using stripped_steps = basic_stripped_steps<>;

template <class OnDemand = void>
class basic_strip_group final : public step_group {
 public:
  basic_strip_group(std::span<const step> members, stripped_steps stripped, const char* why)
      : step_group(members, "in strips"), stripped_(std::move(stripped)) {
    boundary = why;
    stripped_.plans.erase(stripped_.plans.begin() + std::ssize(members), stripped_.plans.end());
  }

  void launch() override {
    const profiler_range range("gpuarray::fused");
    std::vector<cpu_work> work;
    work.reserve(steps.size());
    std::vector<bool> is_used(stripped_.buffers.size());
    for (const step& each : steps) {
      work.push_back({each.loops.on_cpu, copy_of(each.parameters(), each.loops.term_type)});
      // The CPU has no streams to order, so the uses need not last until the work is done.
      const pass_use arrays(span_of(each.targets), span_of(each.inputs));
    }
    for (const strip_plan& each : stripped_.plans) {
      for (const address_space space : each.spaces) is_used[space] = space != space_of_positions;
    }
    const auto runner =
        std::make_shared<strip_runner>(std::move(stripped_.plans), std::move(work), temporaries());
    for (address_space space = 0; space < is_used.size(); ++space) {
      if (is_used[space] && runner->needs_memory(space))
        runner->set_memory(space,
                           reinterpret_cast<std::intptr_t>(stripped_.buffers[space]->provided()));
    }
    run_or_record([runner] { runner->run(); });
    count_kernel();
  }

 private:
  /// For each space, whether it has no memory, and no later step reads it.
  std::vector<bool> temporaries() {
    std::vector<bool> found;
    found.reserve(stripped_.buffers.size());
    for (const buffer* memory : stripped_.buffers)
      found.push_back(memory != nullptr && memory->data == nullptr);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      for (std::size_t target = 0; target < steps[index].targets.size(); ++target) {
        if (steps[index].must_store(target, steps.size() - 1 - index))
          found[stripped_.space_of(steps[index].targets[target])] = false;
      }
    }
    return found;
  }

  stripped_steps stripped_;
};

inline bool is_worth_stripping(const step& one) {
  return one.kind == step_kind::elementwise &&
         byte_count(one.targets[0]) >= strip_policy::least_plan_bytes;
}

template <class OnDemand = void>
std::unique_ptr<step_group> run_in_strips(waiting_steps& waiting) {
  const std::span<const step> steps = waiting.steps;
  if (!waiting.where.is_cpu() || !is_worth_stripping(steps[0])) return nullptr;
  const char* why = "the cache holds no more steps";
  stripped_steps stripped;
  std::size_t size = 0;
  std::size_t last_reader = 0;  // of a temporary
  int large = 0;
  for (std::size_t index = 0; index < std::min(steps.size(), strip_policy::most_plans); ++index) {
    const step& one = steps[index];
    // Blocks of a transposed array need more rows than a strip has.
    const auto is_transposed = [](const array_ref& array) {
      return array.memory && is_large_and_crosswise(array.view);
    };
    if (one.kind != step_kind::elementwise || is_transposed(one.targets[0]) ||
        std::any_of(one.inputs.begin(), one.inputs.end(), is_transposed)) {
      why = "the next step does not go in strips";
      break;
    }
    stripped.add(one);
    if (is_worth_stripping(one)) {
      if (++large > strip_policy::most_large_plans) break;
      if (index > 0 && !strip_schedule(span_of(stripped.plans)).is_balanced(cpu_threads())) {
        why = "a later step starts where an earlier one ends";
        break;
      }
      size = index + 1;
    }
    if (one.targets[0].memory->data == nullptr && one.reach[0] != step::outlives_queue)
      last_reader = std::max(last_reader, index + one.reach[0]);
    // Half a run is long enough, where it ends with no temporary to store.
    if (last_reader <= index && 2 * large >= strip_policy::most_large_plans) break;
  }
  if (size > 1)
    return std::make_unique<basic_strip_group<OnDemand>>(steps.first(size), std::move(stripped),
                                                         why);
  waiting.refusal = why;
  return nullptr;
}

}  // namespace gpuarray::detail
