// Fills `reduction_arguments`, and launches a reduction.
#pragma once

#include <gpuarray/backend/gpu/kernel_set.hpp>
#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/backend/gpu/launch_rows.ipp>
#include <gpuarray/runtime/array_ref.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>
#include <gpuarray/runtime/tickets.hpp>
#include <gpuarray/schedule/reduction_schedule.hpp>

#include <optional>

namespace gpuarray::detail {

/// It is scheduled with all of its inputs, so that the order of its sums is the same whatever the
/// kernels merge.
class reduction_launch {
 public:
  reduction_launch(device where, const reduction_plan& whole, const gpu_reduction& compiled,
                   kernel_set& kernels, std::span<const part_value> parts, host_echo echo)
      : where_(where),
        whole_(whole),
        compiled_(compiled),
        echo_(echo),
        values_{parts, whole.loops.inputs()},
        kernels_(kernels) {}

  /// Where one result has too many elements for a launch, they are taken in stretches. A stretch
  /// leaves half of a launch's reach to the kept axes.
  void run() {
    if (axis_to_split(whole_.loops, launch_limit / 2, {}) < 0) {
      stretches_ = 1;
      return launch(whole_.loops, 0);
    }
    const unsigned reduced = whole_.reduced_axes();
    const auto for_each_stretch = [&](const auto& visit) {
      for_each_piece(whole_.loops, launch_limit / 2, {reduced, reduced}, visit);
    };
    for_each_stretch([&](const plan& /*stretch*/) { ++stretches_; });
    if (stretches_ > 1) carried_ = allocate(where_, whole_.results(), compiled_.state_size);
    std::int64_t done = 0;
    for_each_stretch([&](const plan& stretch) {
      for_each_piece(stretch, launch_limit, {~0U, ~reduced},
                     [&](const plan& piece) { launch(piece, done); });
      ++done;
    });
  }

 private:
  static unsigned char* bytes_of(const array_ref& array) {
    return reinterpret_cast<unsigned char*>(array.data());
  }

  unsigned char* first_result() const {
    const plan& loops = whole_.loops;
    plan_operand output = loops[0];
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (output.stride[axis] < 0) output.advance(axis, loops.extent[axis] - 1);
    }
    return displaced(nullptr, output.address);
  }

  void launch(const plan& piece, std::int64_t stretch) const {
    const reduction_schedule schedule(
        {piece, whole_.is_empty}, compiled_.group_size, compiled_.state_size,
        compiled_.may_be_short && stretches_ == 1, state_of<gpu_memories>(where_).multiprocessors);
    parameter_block parameter;
    reduction_grid& grid = *parameter.reserve<reduction_grid>(1) = schedule.grid();
    grid.echo = echo_;
    if (stretches_ > 1) {
      grid.resumes = stretch > 0;
      grid.suspends = stretch + 1 < stretches_;
      grid.carried = bytes_of(carried_);
      grid.first_result = first_result();
    }
    array_ref states;
    std::optional<tickets> counters;
    if (schedule.shares > 1) {
      states =
          allocate(where_, {schedule.blocks(), schedule.results_per_block}, compiled_.state_size);
      grid.states = bytes_of(states);
      grid.tickets = counters.emplace(where_, schedule.blocks()).data();
    }
    const packed_part& work = kernels_.parts[0];
    for (const thread_layout* axes : {&schedule.kept, &schedule.reduced}) {
      parameter.add(axes->operands.data());
      work.add_operands(parameter, axes->operands.data() + 1);
    }
    work.add_parameters(parameter, values_);
    kernels_.launch(schedule.is_short ? kernel_kind::short_reduce : kernel_kind::reduce, where_,
                    parameter,
                    {schedule.blocks(), schedule.threads_per_block(),
                     schedule.shared_bytes(compiled_.state_size)});
  }

  device where_;
  const reduction_plan& whole_;
  const gpu_reduction& compiled_;
  host_echo echo_;
  formula_values values_;
  kernel_set& kernels_;
  std::int64_t stretches_ = 0;
  array_ref carried_;
};

GPUARRAY_DETAIL_DEFINE void launch_reduction(device where, const reduction_plan& whole,
                                             const gpu_reduction& compiled, const void* work,
                                             host_echo echo) {
  const gpu_guard guard(where);
  const part_value parts[] = {{work}};
  const formula_values values{parts, whole.loops.inputs()};
  if (reduce_held_rows(where, whole, compiled, values)) return;
  reduction_launch(where, whole, compiled, compiled.kernels(values), parts, echo).run();
}

GPUARRAY_DETAIL_DEFINE void launch_reduction(device where, const reduction_plan& whole,
                                             const gpu_reduction& compiled, kernel_set& kernels,
                                             std::span<const part_value> parts, host_echo echo) {
  const gpu_guard guard(where);
  reduction_launch(where, whole, compiled, kernels, parts, echo).run();
}

}  // namespace gpuarray::detail
