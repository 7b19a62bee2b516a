// Whatever the strides, each element of a tile has to lie where its box's copy puts it.
#include <gpuarray/schedule/tiled_schedule.hpp>

#include "layouts.hpp"

namespace {

using namespace ga::detail;

/// Any axis of an input may be repeated or reversed, and may slide over the axis before it.
tiled_plan random_plan(dice& random) {
  ga::shape extents;
  for (std::int64_t rank = random.between(2, 5), size = 1; rank > 0; --rank, size *= extents[-1]) {
    extents.push_back(random.between(2, size > 1 << 26 ? 9 : random.among({5, 70, 5000, 1 << 22})));
  }
  tiled_plan work{{plan(extents, 1, 2)}, no_axis, random.among({2, 3, 40}), 16};
  for (int index = 0; index < 3; ++index) {
    plan_operand& operand = work.loops[index];
    operand = {0, random.among({1, 4, 8}), false, {}};
    std::int64_t size = 1;
    std::int64_t step = 0;
    for (int axis = 0; axis < work.loops.rank; ++axis) {
      if (random.one_in(index == 0 || size > 1000 ? 2 : 4)) continue;
      step = index > 0 && step != 0 && random.one_in(2) ? step * random.among({1, 2, 9}) : size;
      size += step * (work.extent(axis) - 1);
      operand.stride[axis] = index > 0 && random.one_in(8) ? -step : step;
    }
  }
  return work;
}

}  // namespace

TEST_CASE("the boxes of a tile hold its elements, within shared memory") {
  int tiled = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    dice random(seed);
    tiled_plan work = random_plan(random);
    tiled_launch launch(work.loops);
    if (!tiled_schedule(work, launch).run()) continue;
    ++tiled;
    const tile_layout& tile = launch.layout;
    REQUIRE(tile.threads[0] * tile.threads[1] * tile.threads[2] == block_threads);
    REQUIRE(launch.shared_bytes <= most_shared_bytes);
    const tile_axes axes(work);
    std::int64_t end = 0;
    for (int index = 1; index < 3; ++index) {
      const tile_box& box = tile.boxes[index - 1];
      const tile_operand& input = launch.operands[index];
      int reach[tile_rank] = {};
      std::int64_t last[tile_rank] = {};
      for (int axis = 0; axis < tile_rank; ++axis) {
        const int side = box.side[axis];
        REQUIRE(std::int64_t{box.multiple[axis]} * input.step[side] ==
                work.bytes_apart(index, axes.of[axis]));
        reach[side] += box.multiple[axis] * (tile.extent[axis] - 1);
        last[side] += box.multiple[axis] * (work.extent(axes.of[axis]) - 1);
      }
      std::int64_t items = 1;
      for (int side = 0; side < tile_rank && box.pitch[side] != 0; ++side) {
        REQUIRE((reach[side] < box.extent[side] && input.last[side] == last[side] &&
                 box.pitch[side] >= items));
        items += std::int64_t{box.pitch[side]} * (box.extent[side] - 1);
      }
      REQUIRE(box.offset >= end);
      end = box.offset + items * box.item_size;
    }
    REQUIRE(end <= launch.shared_bytes);
  }
  CHECK(tiled > 500);
}
