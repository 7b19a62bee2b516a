// Lays the threads of `stencil_kernel` over a plan, and finds how its inputs are shifted.
#pragma once

#include <gpuarray/kernel/stencil.hpp>
#include <gpuarray/schedule/patches.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace gpuarray::detail {

class stencil_schedule {
  using policy = stencil_policy;

  plan grids_;  // the outputs, and for each grid a position that counts its elements

 public:
  std::span<const plan_operand> inputs;
  thread_layout layout;
  stencil_prefetches prefetches{};

  /// `loops` is simplified, and its inputs are all in memory.
  static bool suits(const plan& loops) {
    const std::span<const plan_operand> all = loops.inputs();
    if (std::ssize(all) < policy::least_distinct_inputs) return false;
    int grids = 0;
    for (const plan_operand& input : all) {
      if (&all.data()[place_among(all, input)] != &input) continue;
      if (++grids > policy::most_grids || crosswise_axis(loops, input) != 0) return false;
    }
    // The last run of a thread is moved back to fit, so the axis has to hold a whole one.
    const step_choice steps = choose_steps(loops, warp_threads, policy::run);
    return loops.extent[steps.axis] >= steps.spacing * policy::run;
  }

  stencil_schedule(const plan& loops, std::int64_t look_ahead)
      : grids_(with_grids(loops)), inputs(loops.inputs()), layout(grids_) {
    const shifted_inputs shifts(loops);
    if (shifts.outermost_axis > 0) {
      const bool is_light = inputs[0].item_size <= policy::light_bytes;
      const std::int64_t runs = is_light && loops.size() >= busy_elements ? 2 : 1;
      lay_patches(layout, grids_, shifts, runs * policy::run, look_ahead);
    } else {
      lay_in_order(look_ahead / shifts.leading_bytes);
    }
    int count = 0;
    for (const int index : shifts.leading) {
      if (count == policy::most_prefetched || grid_of(loops[index]) != 0) continue;
      prefetches.base[count] = displaced(nullptr, loops[index].address);
      prefetches.item_size[count++] = static_cast<int>(loops[index].item_size);
    }
  }

  int grids() const { return grids_.count() - grids_.outputs; }

  /// The kernel's template arguments: the count of grids, and the members of each input's tap.
  std::vector<int> constants() const {
    std::vector<int> numbers{grids()};
    numbers.reserve(1 + tap_members * inputs.size());
    for (int input = 0; input < std::ssize(inputs); ++input) {
      stencil_tap tap{input, grid_of(inputs.data()[input]), 0, 0};
      for (int source = 0; source < input && tap.source == input; ++source) {
        const int* earlier = numbers.data() + 1 + std::ptrdiff_t{tap_members} * source;
        if (earlier[0] == source && earlier[1] == tap.grid) find_shift(source, tap);
      }
      numbers.insert(numbers.end(), {tap.source, tap.grid, tap.down, tap.across});
    }
    return numbers;
  }

 private:
  /// Of the first that has the strides of `input`.
  static int place_among(std::span<const plan_operand> all, const plan_operand& input) {
    int place = 0;
    while (place < std::ssize(all) && !have_same_strides(all.data()[place], input)) ++place;
    return place;
  }

  int grid_of(const plan_operand& input) const { return place_among(grids_.inputs(), input); }

  /// Grid 0 has the most inputs.
  static plan with_grids(const plan& loops) {
    const std::span<const plan_operand> all = loops.inputs();
    plan result = loops;
    result.operands.resize(static_cast<std::size_t>(loops.outputs));
    int most = 0;
    for (const plan_operand& input : all) {
      if (place_among(result.inputs(), input) < std::ssize(result.inputs())) continue;
      plan_operand& grid = result.operands.emplace_back(input);
      grid.address = 0;
      grid.item_size = 1;
      int count = 0;
      for (const plan_operand& other : all) count += have_same_strides(other, input) ? 1 : 0;
      if (count > most) std::swap(grid, result[result.outputs]);
      most = std::max(most, count);
    }
    return result;
  }

  /// For shifts along a row alone. Threads prefetch about `ahead` elements on.
  void lay_in_order(std::int64_t ahead) {
    const step_choice steps = choose_steps(grids_, warp_threads, policy::run);
    if (steps.axis != grids_.rank - 1) layout.guard(1, grids_.rank - 1);
    layout.add_all(steps, policy::run);
    thread_map& map = layout.map;
    if (map.rank == 0) return;
    const thread_axis& last = map.axes[map.rank - 1];
    if (last.guard_step[0] == 0 && last.guard_step[1] == 0) return;
    const std::int64_t places = ahead * last.extent.divisor / grids_.size();
    map.ahead_axis = map.rank - 1;
    map.ahead = places < last.extent.divisor ? static_cast<uint32>(places) : 0;
  }

  /// `tap` names its own input. It is made to name `source`, if that lies near.
  void find_shift(int source, stencil_tap& tap) const {
    const plan_operand& from = inputs.data()[source];
    const plan_operand& own = inputs.data()[tap.source];
    const std::int64_t step = layout.operands.data()[grids_.outputs + tap.grid].step;
    const std::int64_t bytes = own.address - from.address;
    const std::int64_t reach = policy::most_down * magnitude(step) + policy::most_across;
    if (own.item_size != from.item_size || magnitude(bytes) > reach * own.item_size) return;
    const std::int64_t shift = bytes / own.item_size;
    const std::int64_t half = magnitude(step) / 2;
    const std::int64_t down = step == 0 ? 0 : (shift + (shift < 0 ? -half : half)) / step;
    const std::int64_t across = shift - down * step;
    if (magnitude(across) > policy::most_across || shift * own.item_size != bytes) return;
    tap = {source, tap.grid, static_cast<int>(down), static_cast<int>(across)};
  }
};

}  // namespace gpuarray::detail
