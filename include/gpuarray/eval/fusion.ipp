// Defines what fusion.hpp declares.
#pragma once

#include <gpuarray/backend/cpu/rows.hpp>
#include <gpuarray/backend/gpu/launch_rows.ipp>
#include <gpuarray/eval/fusion.hpp>
#include <gpuarray/eval/reduction.ipp>
#include <gpuarray/eval/row_phases.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE bool fuse_or_resolve(const statement& work,
                                            std::span<const array_ref> targets,
                                            const gpu_rows& on_gpu, const shared_pass& together) {
  // As when an expression is saved in pieces.
  if (std::none_of(work.inputs.begin(), work.inputs.end(), deferred_in)) return false;
  row_phases found(targets, work.inputs);
  const device where = targets[0].where();
  // A capture on the CPU records plain passes.
  if (!found.can_fuse || is_better_tiled(found.nodes, targets[0].view.size()) ||
      !gains_from_fusing(found.rows, row_hardware_of(where)) ||
      (where.is_cpu() && active_recorder != nullptr)) {
    resolve_reductions(work.inputs, together);
    return false;
  }
  found.rows.loops.is_masked = work.loops.is_masked;
  const profiler_range range("gpuarray::fused_rows");
  const pass_use arrays(targets, work.inputs);
  if (where.is_cpu()) {
    std::vector<cpu_reduction_work> phases;
    phases.reserve(found.nodes.size());
    for (const deferred* node : found.nodes) phases.push_back(cpu_work_of(*node, node->work));
    cpu_rows::run(found.rows, phases, work.loops.on_cpu, work.term);
  } else {
    std::vector<part_value> parts{{work.term}};
    for (std::size_t phase = 0; phase < found.nodes.size(); ++phase) {
      const auto same_as = static_cast<std::size_t>(found.rows.phases[phase].same_as);
      parts.push_back({found.nodes[phase]->work, same_as != phase});
    }
    launch_rows(where, found.rows, on_gpu, span_of(parts));
  }
  count_kernel();
  require_in_range(work.inputs, where);
  return true;
}

}  // namespace gpuarray::detail
