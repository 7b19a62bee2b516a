// Products on a GPU with two small extents: stacks of small matrices, a tall matrix times a small
// one, and long sums for a small result.
#pragma once

#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/kernel/linalg/narrow_product.hpp>
#include <gpuarray/linalg/product.hpp>
#include <gpuarray/runtime/array_ref.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

struct narrow_policy {
  /// With longer sums, a thread should make a tile, and so load less for each term.
  static constexpr int most_shallow_depth = 16;
  /// cuBLAS takes as long for a tile of this side, however empty, as a thread for this many loads.
  static constexpr int library_tile = 32;
  static constexpr int loads_per_library_tile = 4900;
  /// And as long to start.
  static constexpr int loads_per_library_call = 1 << 23;
  /// With more rows or columns, cuBLAS fills its tiles well enough for long sums.
  static constexpr int most_side = 16;
  /// Its dot product is quicker from this length on.
  static constexpr int least_library_dot = 1 << 20;
  /// Merging the lanes of a sum has a cost, so each takes at least this many terms.
  static constexpr int terms_per_lane = 16;
  /// For each multiprocessor. Sums are split until there are this many threads.
  static constexpr int wanted_threads = 512;
};

/// Whether these kernels beat cuBLAS, which `has_tensor_cores` makes twice as fast on full tiles.
inline bool is_narrow(const product& work, bool has_tensor_cores) {
  using policy = narrow_policy;
  const std::int64_t longer = std::max(work.rows, work.columns);
  if (work.depth > policy::most_shallow_depth) {
    if (work.count * longer == 1) return work.depth < policy::least_library_dot;
    const int most_elements = policy::most_side * policy::most_side / (has_tensor_cores ? 2 : 1);
    return longer <= policy::most_side && work.rows * work.columns <= most_elements;
  }
  constexpr int overhead = 3;  // a result's own cost, in loads
  const std::int64_t results = divide_up(work.rows, narrow_side) * narrow_side * work.columns;
  const std::int64_t tiles =
      divide_up(work.rows, policy::library_tile) * divide_up(work.columns, policy::library_tile);
  const int speed = has_tensor_cores && longer > policy::library_tile ? 2 : 1;
  return results <= (tiles * policy::loads_per_library_tile / speed +
                     policy::loads_per_library_call / work.count) /
                        (work.depth + overhead);
}

inline divider tiles_of(std::int64_t extent) {
  return divider::by(static_cast<uint32>(divide_up(extent, narrow_side)));
}

template <class K>
void launch_shallow_product(device where, const product& work) {
  const divider down = tiles_of(work.rows);
  const std::int64_t threads = work.count * down.divisor * work.columns;
  launch_task(where,
              shallow_product<K>{work, divider::by(static_cast<uint32>(work.columns)), down,
                                 static_cast<uint32>(threads)},
              divide_up(threads, block_threads));
}

template <class K>
void launch_deep_product(device where, const product& work) {
  constexpr std::int64_t sum_size = sizeof(typename product_ring<K>::sum);
  constexpr int warp = 32;
  deep_product<K> task{work, tiles_of(work.columns), tiles_of(work.rows), {}, 0, 0, false, nullptr};
  const std::int64_t tiles = std::int64_t{task.across.divisor} * task.down.divisor;
  task.lanes_are_neighbours =
      magnitude(work.rows >= work.columns ? work.a.column_step : work.b.row_step) == 1;

  // A block takes all the tiles of a matrix if it can, since they read the same operands.
  const std::int64_t most_sharers = work.depth / narrow_policy::terms_per_lane;
  const std::int64_t most_lanes =
      std::min(most_sharers,
               std::max<std::int64_t>(block_threads / tiles, task.lanes_are_neighbours ? warp : 1));
  while (2 << task.lane_shift <= most_lanes) ++task.lane_shift;
  const std::int64_t wanted =
      std::int64_t{state_of<gpu_memories>(where).multiprocessors} * narrow_policy::wanted_threads;
  const std::int64_t splits = std::max<std::int64_t>(
      std::min<std::int64_t>(most_sharers, wanted / (work.count * tiles)) >> task.lane_shift, 1);
  task.splits = divider::by(static_cast<uint32>(splits));
  task.groups = static_cast<uint32>(work.count * tiles * splits);

  const std::int64_t elements = work.count * work.rows * work.columns;
  const array_ref parts = splits > 1 ? allocate(where, elements * splits, sum_size) : array_ref();
  task.parts = parts.data();
  launch_task(where, task, divide_up(task.groups, block_threads >> task.lane_shift),
              task.lane_shift > 0 ? sum_size * narrow_side * block_threads : 0);
  if (splits == 1) return;
  launch_task(where, merged_product<K>{work, static_cast<int>(splits), parts.data()},
              divide_up(elements * merging_lanes, block_threads), sum_size * block_threads);
}

/// Halves the result until 32 bits can number the threads of a launch, and the elements between
/// the rows of `a` and between the columns of `b`.
template <class K>
void narrow_product(device where, const product& work) {
  constexpr std::int64_t most_elements = 1 << 30;
  constexpr std::int64_t item_size = sizeof(K);
  const bool is_too_tall = (work.rows - 1) * magnitude(work.a.row_step) > INT32_MAX;
  const bool is_too_wide = (work.columns - 1) * magnitude(work.b.column_step) > INT32_MAX;
  const bool is_too_large = work.count * work.rows * work.columns > most_elements;
  if (!is_too_tall && !is_too_wide && !is_too_large) {
    const bool is_shallow = work.depth <= narrow_policy::most_shallow_depth;
    return (is_shallow ? launch_shallow_product<K> : launch_deep_product<K>)(where, work);
  }
  product first = work;
  product second = work;
  if (is_too_large && work.count > 1) {
    first.count /= 2;
    second = part_of(work, first.count, work.count - first.count, item_size);
  } else if (is_too_large ? work.rows > work.columns : is_too_tall) {
    second.rows -= first.rows /= 2;
    advance(second.a, first.rows * work.a.row_step * item_size);
    advance(second.c, first.rows * work.c.row_step * item_size);
  } else {
    second.columns -= first.columns /= 2;
    advance(second.b, first.columns * work.b.column_step * item_size);
    advance(second.c, first.columns * item_size);
  }
  narrow_product<K>(where, first);
  narrow_product<K>(where, second);
}

template <class K>
void narrow_products(device where, const product_plan& plan) {
  plan.for_each([&](const product& work) { narrow_product<K>(where, work); });
}

}  // namespace gpuarray::detail
