// Fills `rows_arguments`, and launches their kernel.
#pragma once

#include <gpuarray/backend/gpu/kernel_set.hpp>
#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/schedule/rows_schedule.hpp>

namespace gpuarray::detail {

inline void fill_rows(parameter_block& parameter, const row_plan& work,
                      const rows_schedule& schedule, const kernel_set& kernels,
                      const formula_values& values) {
  const packed_part& statement = kernels.parts[0];
  const auto for_each_phase = [&](const auto& visit) {
    for (std::size_t phase = 0; phase < work.phases.size(); ++phase) {
      if (!kernels.parts[1 + phase].is_left_out) visit(kernels.parts[1 + phase], phase);
    }
  };
  parameter.add(&schedule.grid);
  parameter.add(schedule.headers.data());
  for_each_phase(
      [&](const packed_part&, std::size_t phase) { parameter.add(&schedule.headers[1 + phase]); });

  const row_operand* operands = schedule.operands.data();
  parameter.add(operands, static_cast<std::size_t>(work.loops.outputs));
  for (const packed_part& each : kernels.parts) {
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
  fill_rows(parameter, work, schedule, kernels, values);
  if (schedule.slices > 1) {
    const int largest = kernels.largest_cluster(kernel_kind::rows, where, parameter);
    while (gpu.most_slices > largest) gpu.most_slices /= 2;
    if (schedule.slices > largest) return false;
  }
  kernels.launch(schedule.is_short ? kernel_kind::short_rows : kernel_kind::rows, where, parameter,
                 {schedule.blocks, schedule.threads, schedule.shared_bytes, schedule.slices});
  return true;
}

GPUARRAY_DETAIL_DEFINE void launch_rows(device where, const row_plan& work,
                                        const gpu_rows& compiled,
                                        std::span<const part_value> parts) {
  const gpu_guard guard(where);
  row_hardware gpu = row_hardware_of(where);
  const formula_values values{parts, work.loops.inputs()};
  kernel_set& kernels = compiled.kernels(values);
  constexpr unsigned outer_axes = ~1U;
  for_each_piece(work.loops, launch_limit, {outer_axes, outer_axes}, [&](const plan& piece) {
    while (!launch_piece(where, work, piece, compiled.sizes, gpu, kernels, values)) {
    }
  });
}

}  // namespace gpuarray::detail
