// Launches formulas that were put together at run time. Equal ones share their kernels.
#pragma once

#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/backend/gpu/nvrtc/formula_kernels.hpp>
#include <gpuarray/eval/fuse/composed_types.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gpuarray::detail {

/// `graph` has one root, which is a reducer if there is a `group_size`. Its parameters may lie in
/// any of the parts that a launch is given. `subject` is the kernels' first template argument.
template <class OnDemand = void>
kernel_set& kernels_of_formula(const formula& graph, const type_facts& subject,
                               int group_size = 0) {
  struct entry {
    entry(const formula& nodes, const type_facts& first_argument, int size)
        : part{nullptr, 0, size > 0},
          family{&first_argument, {&part, 1}, size},
          kernels(family, nodes) {}

    const part_type part;
    family_facts family;
    formula_kernels kernels;
  };
  number_key key;
  key.add_address(&subject);
  key.add(group_size);
  key.add(graph.roots[0]);
  for (const formula::node& node : graph.nodes) {
    key.add_address(node.operation);
    key.add_address(node.type);
    key.add(node.input);
    if (!node.operation->is_empty) {
      key.add(static_cast<std::int64_t>(node.parameters.part));
      key.add(static_cast<std::int64_t>(node.parameters.offset));
    }
    key.add(std::ssize(node.arguments));
    for (const int each : node.arguments) key.add(each);
  }
  static auto& known = *new lasting_cache;
  return known.find(key, [&] { return new entry(graph, subject, group_size); }).kernels;
}

/// The `elementwise_facts_of` a formula. `loops` has the inputs that it reads, in its own order.
inline elementwise_facts facts_of_formula(const plan& loops, const packed_part& term) {
  int widest = term.widest_input;
  for (int index = 0; index < loops.outputs; ++index) {
    widest = std::max(widest, static_cast<int>(loops[index].item_size));
  }
  std::size_t in_memory = 0;
  for (const plan_operand& input : loops.inputs()) in_memory += input.is_position ? 0 : 1;
  return {widest, is_access_size(widest) ? widest_access / widest : 1,
          in_memory > 0 ? 1 : packed_policy::turns_without_input,
          in_memory >= stencil_policy::least_inputs && in_memory == term.inputs.size() &&
              widest <= widest_access};
}

/// Runs the kernels of an elementwise formula. `loops` has the targets and
/// `kernels.parts[0].inputs`.
inline void launch_formula(device where, plan loops, kernel_set& kernels,
                           std::span<const part_value> parts, bool may_pack = true) {
  const gpu_guard guard(where);
  simplify(loops);
  elementwise_facts facts = facts_of_formula(loops, kernels.parts[0]);
  if (!may_pack) facts.pack_size = 0;
  launch_pieces(where, loops, facts, kernels, {parts, loops.inputs()});
  count_kernel();
}

}  // namespace gpuarray::detail
