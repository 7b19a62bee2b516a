// Fills `rows_arguments`, and launches their kernel.
#pragma once

#include <gpuarray/backend/gpu/kernel_set.hpp>
#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/schedule/held_schedule.hpp>

#include <climits>
#include <span>
#include <vector>

namespace gpuarray::detail {

inline void fill_rows(parameter_block& parameter, const row_plan& work,
                      const rows_schedule& schedule, std::span<const packed_part> parts,
                      const formula_values& values) {
  const packed_part& statement = parts[0];
  const auto for_each_phase = [&](const auto& visit) {
    for (std::size_t phase = 0; phase < work.phases.size(); ++phase) {
      if (!parts[1 + phase].is_left_out) visit(parts[1 + phase], phase);
    }
  };
  parameter.add(&schedule.grid);
  parameter.add(schedule.headers.data());
  for_each_phase(
      [&](const packed_part&, std::size_t phase) { parameter.add(&schedule.headers[1 + phase]); });

  const row_operand* operands = schedule.operands.data();
  parameter.add(operands, static_cast<std::size_t>(work.loops.outputs));
  for (const packed_part& each : parts) {
    each.add_operands(parameter, operands + work.loops.outputs);
  }

  struct_layout phases;
  for_each_phase([&](const packed_part& each, std::size_t) { phases.add(each.layout); });
  parameter.reserve(0, phases.alignment);
  for_each_phase(
      [&](const packed_part& each, std::size_t) { each.add_parameters(parameter, values); });
  parameter.reserve(0, phases.alignment);
  statement.add_parameters(parameter, values);
}

inline row_hardware row_hardware_of(device where) {
  if (where.is_cpu()) return {};
  const gpu_memories& gpu = state_of<gpu_memories>(where);
  return {gpu.multiprocessors, gpu.shared_per_multiprocessor, gpu.most_shared, gpu.look_ahead,
          gpu.has_clusters ? rows_policy::most_slices : 1};
}

/// Returns false, with fewer slices in `gpu`, if the kernel cannot have the clusters it was given.
inline bool launch_piece(device where, const row_plan& work, const plan& piece, row_sizes sizes,
                         row_hardware& gpu, kernel_set& kernels, const formula_values& values) {
  const rows_schedule schedule(work, piece, sizes, gpu);
  parameter_block parameter;
  fill_rows(parameter, work, schedule, span_of(kernels.parts), values);
  if (schedule.slices > 1) {
    const int largest = kernels.largest_cluster(kernel_kind::rows, where, parameter);
    while (gpu.most_slices > largest) gpu.most_slices /= 2;
    if (schedule.slices > largest) return false;
  }
  kernels.launch(schedule.is_short ? kernel_kind::short_rows : kernel_kind::rows, where, parameter,
                 {schedule.blocks, schedule.threads, schedule.shared_bytes, schedule.slices});
  return true;
}

template <class Launch>
void for_each_piece_of_rows(const row_plan& work, const Launch& launch) {
  constexpr unsigned outer_axes = ~1U;
  for_each_piece(work.loops, launch_limit, {outer_axes, outer_axes}, launch);
}

/// Returns false if the kernel cannot be had. `parts` are those of the statement and its phases.
inline bool launch_held(device where, const row_plan& work, const held_schedule& held,
                        row_sizes sizes, kernel_set& general, std::span<const packed_part> parts,
                        const formula_values& values) try {
  if (!general.can_specialise()) return false;
  std::vector<int> operands;
  std::vector<int> phases;
  operands.reserve(work.loops.operands.size());
  for (int output = 0; output < work.loops.outputs; ++output) operands.push_back(output);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const int input : parts[part].inputs) operands.push_back(work.loops.outputs + input);
    if (part > 0 && !parts[part].is_left_out) phases.push_back(static_cast<int>(part) - 1);
  }
  for_each_piece_of_rows(work, [&](const plan& piece) {
    const rows_schedule schedule(work, piece, sizes, row_hardware_of(where), held.lanes);
    parameter_block parameter;
    fill_rows(parameter, work, schedule, parts, values);
    const std::vector<int> constants = held.constants(piece, schedule, operands, phases);
    // The order of its sums must not depend on earlier statements, so there is no limit.
    general.specialised(span_of(constants), INT_MAX)
        .launch(kernel_kind::held_rows, where, parameter,
                {schedule.blocks, schedule.threads, schedule.shared_bytes});
  });
  return true;
} catch (const version_error&) {
  // This NVRTC does not load, or does not know the GPU. A program of nvcc's can do without it.
  return false;
}

/// Runs a reduction as a statement that only stores its results, unless it returns false.
inline bool reduce_held_rows(device where, const reduction_plan& whole,
                             const gpu_reduction& compiled, const formula_values& values) {
  if (compiled.specialisable == nullptr || whole.is_empty || whole.reduced_axes() != 1 ||
      whole.loops.size() < held_policy::least_reduced_elements) {
    return false;
  }
  const row_plan work = as_rows(whole);
  const held_schedule held(work);
  if (!held.suits_a_reduction()) return false;
  kernel_set& general = compiled.specialisable(values);
  packed_part statement;
  statement.inputs = {whole.loops.count() - 1};
  const packed_part parts[] = {statement, general.parts[0]};
  return launch_held(where, work, held, {compiled.state_size, whole.loops[0].item_size}, general,
                     parts, values);
}

GPUARRAY_DETAIL_DEFINE void launch_rows(device where, const row_plan& work,
                                        const gpu_rows& compiled,
                                        std::span<const part_value> parts) {
  const gpu_guard guard(where);
  const formula_values values{parts, work.loops.inputs()};
  if (const held_schedule held(work); held.lanes > 0) {
    kernel_set& general = compiled.specialisable(values);
    if (launch_held(where, work, held, compiled.sizes, general, span_of(general.parts), values))
      return;
  }
  row_hardware gpu = row_hardware_of(where);
  kernel_set& kernels = compiled.kernels(values);
  for_each_piece_of_rows(work, [&](const plan& piece) {
    while (!launch_piece(where, work, piece, compiled.sizes, gpu, kernels, values)) {
    }
  });
}

}  // namespace gpuarray::detail
