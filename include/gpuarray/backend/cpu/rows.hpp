// A statement that is fused with its reductions, on the CPU.
#pragma once

#include <gpuarray/backend/cpu/reduce.hpp>
#include <gpuarray/schedule/row_plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

/// Takes a few rows at a time through every phase, while they are in cache.
class cpu_rows {
 public:
  /// `phases` has the reduction of each of the plan's.
  static void run(const row_plan& work, const std::vector<cpu_reduction_work>& phases,
                  cpu_loop_function loop, const void* term) {
    constexpr std::int64_t cached_elements = 16 * cpu_block_elements;
    const block_grid grid{work.loops,
                          {work.length, std::min({divide_up(cached_elements, work.longest),
                                                  work.loops.extent[1], cpu_block_elements})}};
    parallel_for(grid.count(~0U), [&](std::int64_t block) {
      std::int64_t index[max_rank] = {};
      grid.locate(block, ~0U, index);
      const cpu_rows some(work, phases, index, grid.size_at(index).rows);
      some.reduce();
      some.store(loop, term);
    });
  }

 private:
  cpu_rows(const row_plan& work, const std::vector<cpu_reduction_work>& phases,
           const std::int64_t* index, std::int64_t rows)
      : work_(work), phases_(phases), index_(index), rows_(rows) {
    for (const cpu_reduction_work& phase : phases) {
      phase_bytes_ = std::max(phase_bytes_, rows * phase.loops->result_size);
    }
    constexpr auto line = static_cast<std::int64_t>(host_memory::alignment);
    phase_bytes_ = divide_up(phase_bytes_, line) * line;
    results_ = host_memory(phase_bytes_ * std::ssize(phases));
  }

  void reduce() const {
    for (std::size_t number = 0; number < phases_.size(); ++number) {
      const row_plan::phase& phase = work_.phases[number];
      if (static_cast<std::size_t>(phase.same_as) != number) continue;
      reduction_plan part{plan({rows_, phase.length}, 1, static_cast<std::size_t>(phase.inputs))};
      part.loops[0] = results_of(phase);
      for (int each = 0; each < phase.inputs; ++each) {
        part.loops[1 + each] = rows_of(phase.first_operand + each);
      }
      cpu_reduction(part, phases_[number]).run();
    }
  }

  void store(cpu_loop_function loop, const void* term) const {
    const int outputs = work_.loops.outputs;
    plan part({rows_, work_.length}, static_cast<std::size_t>(outputs),
              static_cast<std::size_t>(work_.phases[0].first_operand - outputs));
    for (int each = 0; each < part.count(); ++each) part[each] = rows_of(each);
    part.is_masked = work_.loops.is_masked;
    simplify(part);
    run_on_cpu(part, loop, term);
  }

  plan_operand results_of(const row_plan::phase& phase) const {
    return {reinterpret_cast<std::intptr_t>(results_.data() + phase.same_as * phase_bytes_),
            phases_[static_cast<std::size_t>(phase.same_as)].loops->result_size,
            false,
            {0, 1}};
  }

  plan_operand rows_of(int index) const {
    if (work_.is_result(index)) return results_of(work_.source_of(index));
    plan_operand whole = work_.loops[index];
    for (int axis = 1; axis < max_rank; ++axis) whole.advance(axis, index_[axis]);
    return {whole.address, whole.item_size, whole.is_position, {whole.stride[0], whole.stride[1]}};
  }

  const row_plan& work_;
  const std::vector<cpu_reduction_work>& phases_;
  const std::int64_t* index_;
  std::int64_t rows_;
  std::int64_t phase_bytes_ = 0;
  host_memory results_;
};

}  // namespace gpuarray::detail
