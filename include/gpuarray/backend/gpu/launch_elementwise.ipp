// Fills the parameter of one of the elementwise kernels, and launches it.
#pragma once

#include <gpuarray/backend/gpu/kernel_set.hpp>
#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/schedule/elementwise_schedule.hpp>
#include <gpuarray/schedule/stencil_schedule.hpp>

namespace gpuarray::detail {

/// Returns false if `general` has no kernel for the schedule.
inline bool launch_stencil(device where, const stencil_schedule& schedule, kernel_set& general,
                           const formula_values& values) {
  // Constants that keep changing, as in a loop over shifts, end up with the general kernels.
  constexpr int most_forms = 6;
  kernel_set& kernels = general.specialised(span_of(schedule.constants()), most_forms);
  if (&kernels == &general && schedule.grids() > 1) return false;
  const thread_layout& layout = schedule.layout;
  parameter_block parameter;
  parameter.add(&layout.map);
  parameter.add(&schedule.prefetches);
  parameter.add(layout.operands.data(), layout.operands.size());
  for (const plan_operand& input : schedule.inputs) parameter.add(&input.address);
  kernels.parts[0].add_parameters(parameter, values);
  kernels.launch(kernel_kind::stencil, where, parameter,
                 {divide_up(layout.threads, block_threads), block_threads});
  return true;
}

inline bool is_stencil(const plan& loops, const elementwise_facts& facts) {
  return facts.may_be_stencil && !can_pack(loops, facts.pack_size) &&
         stencil_schedule::suits(loops);
}

/// For a gather: whether each row takes the same columns. That is faster without packs.
inline bool picks_columns(const plan& loops) {
  bool shares_indices = false;
  for (const plan_operand& input : loops.inputs()) {
    if (input.is_position && input.stride[0] != 0) return false;
    shares_indices |= !input.is_position && input.stride[0] != 0 && input.stride[1] == 0;
  }
  return shares_indices && loops.rank > 1;
}

inline bool are_mostly_repeats(std::span<const plan_operand> inputs) {
  std::size_t repeats = 0;
  for (auto each = inputs.begin(); each != inputs.end(); ++each) {
    if (std::find(inputs.begin(), each, *each) != each) ++repeats;
  }
  return 2 * repeats >= inputs.size();
}

GPUARRAY_DETAIL_DEFINE void launch_pieces(device where, const plan& loops,
                                          const elementwise_facts& facts, kernel_set& kernels,
                                          const formula_values& values) {
  const packed_part& term = kernels.parts[0];
  const int group_size = elementwise_group_size(facts.widest, term.input_words);
  const std::int64_t look_ahead = state_of<gpu_memories>(where).look_ahead;
  for_each_piece(loops, launch_limit, {}, [&](const plan& piece) {
    if (is_stencil(piece, facts) &&
        launch_stencil(where, stencil_schedule(piece, look_ahead), kernels, values)) {
      return;
    }
    const int pack_size = facts.gathers && picks_columns(piece) ? 0 : facts.pack_size;
    const elementwise_schedule schedule(piece, pack_size, group_size, look_ahead);
    const thread_layout& layout = schedule.layout;
    parameter_block parameter;
    launch_size size{divide_up(layout.threads, block_threads), block_threads,
                     schedule.shared_bytes};
    if (schedule.is_packed) {
      packed_grid& grid = *parameter.reserve<packed_grid>(1);
      schedule.shorten(grid, parameter.reserve<packed_operand>(layout.operands.size()));
      grid.has_one_input = !grid.spreads && formula::are_one_input(piece.inputs());
      const std::int64_t turns = grid.is_flat ? facts.most_turns : 1;
      size = {divide_up(layout.threads, turns * packed_block_threads), packed_block_threads};
    } else {
      parameter.add(&layout.map);
      parameter.add(&schedule.tile);
      parameter.add(layout.operands.data(), layout.operands.size());
    }
    term.add_parameters(parameter, values);
    kernels.launch(schedule.is_packed ? kernel_kind::packed : kernel_kind::strided, where,
                   parameter, size);
  });
}

GPUARRAY_DETAIL_DEFINE void launch_elementwise(device where, const plan& loops,
                                               const gpu_loop& compiled, const void* term) {
  const gpu_guard guard(where);
  const part_value parts[] = {{term}};
  const formula_values values{parts, loops.inputs()};
  const bool is_worth_compiling =
      compiled.specialisable != nullptr && loops.size() >= busy_elements &&
      (is_stencil(loops, compiled.facts) || are_mostly_repeats(values.inputs));
  kernel_set& kernels = (is_worth_compiling ? compiled.specialisable : compiled.kernels)(values);
  const std::vector<int>& read = kernels.parts[0].inputs;
  if (read.size() == values.inputs.size()) {
    return launch_pieces(where, loops, compiled.facts, kernels, values);
  }
  plan merged = loops;
  merged.operands.resize(static_cast<std::size_t>(loops.outputs));
  for (const int input : read) merged.operands.push_back(loops[loops.outputs + input]);
  launch_pieces(where, merged, compiled.facts, kernels, values);
}

}  // namespace gpuarray::detail
