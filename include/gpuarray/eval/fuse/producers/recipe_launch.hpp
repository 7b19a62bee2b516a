// Launches a recipe on the arrays and scalars of a group's steps.
#pragma once

#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/eval/fuse/formula_launch.hpp>
#include <gpuarray/eval/fuse/producers/recipe.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/runtime/echoes.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_recipe_launch {
 public:
  basic_recipe_launch(const kernel_recipe& recipe, std::span<const step> steps,
                      group_buffers& buffers)
      : recipe_(recipe), where_(steps[0].where()), buffers_(buffers), own_(recipe.parameters) {
    parts_.reserve(steps.size() + 1);
    for (const step& each : steps) parts_.push_back({each.parameters()});
    parts_.push_back({own_.data()});
  }

  void run() {
    if (recipe_.kernels == nullptr) return;
    const std::size_t of_group = buffers_.all.size();
    for (const kernel_recipe::aside& each : recipe_.asides) {
      buffers_.all.push_back(
          {allocate(where_, recipe_.extents, each.destination.view.item_size).memory, 0});
    }
    const std::vector<array_ref> targets = arrays(recipe_.targets);
    recipe_.results.empty() ? store(targets) : store_and_reduce(targets);
    for (std::size_t index = 0; index < recipe_.asides.size(); ++index) {
      copy_back(recipe_.asides[index], static_cast<int>(of_group + index));
    }
    buffers_.all.resize(of_group);
  }

 private:
  std::vector<array_ref> arrays(const std::vector<numbered_array>& numbered) const {
    std::vector<array_ref> found;
    found.reserve(numbered.size());
    for (const numbered_array& each : numbered) buffers_.bind(found.emplace_back(), each);
    return found;
  }

  void add_operand(std::vector<operand>& to, const numbered_array& array) const {
    buffers_.bind(to.emplace_back(), array);
    to.back().is_position = array.is_position;
  }

  std::vector<operand> operands(const std::vector<numbered_array>& numbered) const {
    std::vector<operand> found;
    found.reserve(numbered.size());
    for (const numbered_array& each : numbered) add_operand(found, each);
    return found;
  }

  void fill_parameters() {
    for (const kernel_recipe::address& each : recipe_.addresses) {
      const std::int64_t address = buffers_[{each.buffer, {{}, {}, each.offset}}].located().offset;
      std::memcpy(&own_[each.place], &address, sizeof address);
    }
    for (const kernel_recipe::copied_bytes& each : recipe_.copies) {
      std::memcpy(&own_[each.place], each.from.in({span_of(parts_), {}}), each.size);
    }
  }

  void store(const std::vector<array_ref>& targets) {
    const std::vector<int>& read = recipe_.kernels->parts[0].inputs;
    std::vector<operand> inputs;
    inputs.reserve(read.size());
    for (const int each : read) add_operand(inputs, recipe_.inputs[static_cast<std::size_t>(each)]);
    const std::vector<operand> tables = operands(recipe_.tables);
    const pass_use in_lane(span_of(targets), span_of(inputs));
    const pass_use elsewhere({}, span_of(tables));
    fill_parameters();
    launch_formula(where_, make_plan(recipe_.extents, span_of(targets), span_of(inputs)),
                   *recipe_.kernels, span_of(parts_), recipe_.may_pack);
  }

  void store_and_reduce(const std::vector<array_ref>& targets) {
    const std::vector<array_ref> results = arrays(recipe_.results);
    const std::vector<operand> inputs = operands(recipe_.inputs);
    const std::vector<operand> tables = operands(recipe_.tables);
    const pass_use in_lane(span_of(targets), span_of(inputs));
    const pass_use elsewhere(span_of(results), span_of(tables));
    fill_parameters();
    plan loops = make_plan(recipe_.extents, {results.data(), 1}, span_of(inputs));
    const bool is_joint = results.size() > 1;
    if (is_joint) {  // its output only counts the results
      loops[0].address = 0;
      loops[0].item_size = 1;
    }
    simplify(loops, 1);
    const reduction_plan work{std::move(loops)};
    launch_reduction(where_, work, recipe_.reduction, *recipe_.kernels, span_of(parts_),
                     is_joint ? host_echo{} : expect_echo(results[0]));
    count_kernel();
  }

  void copy_back(const kernel_recipe::aside& each, int buffer) const {
    const array_ref target = buffers_[each.destination];
    const operand source{
        buffers_[{buffer, contiguous_layout(recipe_.extents, target.view.item_size)}]};
    const pass_use both({&target, 1}, {&source, 1});
    launch_formula(where_, make_plan(recipe_.extents, {&target, 1}, {&source, 1}), *each.copier,
                   {});
  }

  const kernel_recipe& recipe_;
  device where_;
  group_buffers& buffers_;
  std::vector<std::byte> own_;
  std::vector<part_value> parts_;
};
using recipe_launch = basic_recipe_launch<>;

}  // namespace gpuarray::detail
