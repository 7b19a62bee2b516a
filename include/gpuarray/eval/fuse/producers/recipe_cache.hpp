// The recipes of recent groups. Writing one takes longer than several launches.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/code_cache.hpp>
#include <gpuarray/eval/fuse/producers/recipe_writer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace gpuarray::detail {

/// All that the recipes of a group depend on. It numbers the buffers on its way.
template <class OnDemand = void>
class basic_recipe_key {
 public:
  number_key numbers;

  basic_recipe_key(const kernel_cuts& cuts, group_buffers& buffers)
      : numbers(usual_words * cuts.size), buffers_(buffers) {
    buffers.all.reserve(2 * cuts.size);
    numbers.add(cuts.inlining.steps[0].where().index());
    numbers.add(static_cast<std::int64_t>(cuts.size));
    for (std::size_t index = 0; index < cuts.size; ++index) {
      const step& one = cuts.inlining.steps[index];
      const std::int64_t outline[] = {reinterpret_cast<std::intptr_t>(one.loops.family),
                                      reinterpret_cast<std::intptr_t>(one.reduction),
                                      static_cast<std::int64_t>(one.assembles),
                                      cuts.inlining[index].is_inlined() ? 1 : 0,
                                      one.loops.is_copy ? 1 : 0,
                                      std::ssize(one.targets),
                                      std::ssize(one.inputs),
                                      one.extents.size()};
      numbers.add_all(outline);
      numbers.add_all({one.extents.begin(), one.extents.end()});
      if (is_assembly(one)) add_assembly(one);
      // Pieces are found by their places in the whole buffer.
      if (is_assembly(one) || cuts.inlining[index].is_inlined())
        numbers.add(one.targets[0].view.offset);
      for (std::size_t target = 0; target < one.targets.size(); ++target) {
        add_array(one.targets[target],
                  static_cast<std::int64_t>(std::min(one.reach[target], cuts.size - index)));
      }
      for (const operand& input : one.inputs) add_operand(input);
    }
    for (const group_buffers::entry& each : buffers.all) numbers.add(each.memory->owned_bytes);
  }

 private:
  static constexpr std::size_t usual_words = 64;  // of a step

  void add_array(const array_ref& array, std::int64_t role) {
    const layout& view = array.view;
    const int buffer = buffers_.number_of(array);
    numbers.add(buffer);
    numbers.add(role);
    numbers.add(view.offset - buffers_.origin_of(buffer));
    numbers.add(view.item_size);
    numbers.add(view.rank());
    for (int axis = 0; axis < view.rank(); ++axis) {
      numbers.add(view.extents.data()[axis]);
      numbers.add(view.steps.data()[axis]);
    }
  }

  void add_operand(const operand& input) {
    add_array(input, (input.is_position ? 1 : 0) + (input.table ? 2 : 0));
    if (input.table) add_operand(input.table->source);
  }

  void add_assembly(const step& one) {
    numbers.add(static_cast<std::int64_t>(alignment_of_target(one, 0)));
    if (one.assembles == assembly::joined)
      return numbers.add(parameters_of<joining_outline>(one).rows);
    for (int axis = 0; axis < one.extents.size(); ++axis) {
      const axis_rule& rule = parameters_of<remapping>(one).rules[axis];
      const std::int64_t words[] = {static_cast<std::int64_t>(rule.kind), rule.before, rule.period,
                                    rule.mirror};
      numbers.add_all(words);
    }
  }

  group_buffers& buffers_;
};
using recipe_key = basic_recipe_key<>;

/// One for each kernel. That of a lone step is empty.
using group_recipes = std::vector<kernel_recipe>;

template <class OnDemand = void>
std::shared_ptr<const group_recipes> recipes_of(const kernel_cuts& cuts, group_buffers& buffers) {
  /// Shapes are part of a key, so a loop over them would fill any cache.
  constexpr std::size_t most_groups = 256;
  struct cache {
    std::mutex mutex;
    std::map<number_key, std::shared_ptr<const group_recipes>> groups;
  };
  static auto& known = *new cache;  // never destroyed, so that statements may run after `main`
  const recipe_key key(cuts, buffers);
  const std::lock_guard lock(known.mutex);
  if (const auto found = known.groups.find(key.numbers); found != known.groups.end())
    return found->second;

  // If NVRTC fails, the steps are run again one by one, so none may have run by then.
  if (cuts.is_lone(cuts.kernels[0]))
    (void)cached_code({}, architecture_of(cuts.inlining.steps[0].where()));
  const auto made = std::make_shared<group_recipes>();
  for (const fused_kernel& kernel : cuts.kernels) {
    made->push_back(cuts.is_lone(kernel) ? kernel_recipe{}
                                         : recipe_writer(cuts, kernel, buffers).write());
  }
  if (known.groups.size() == most_groups) known.groups.clear();
  return known.groups[key.numbers] = made;
}

}  // namespace gpuarray::detail
