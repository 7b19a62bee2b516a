// The kernel for reductions whose results share elements: over windows, or between all pairs of two
// sets. A block copies what its tile of results reads to shared memory, and each thread holds
// several results in registers, as in a matrix product.
#pragma once

#include <gpuarray/kernel/async_copy.hpp>
#include <gpuarray/kernel/tiled/elements.hpp>

namespace gpuarray::detail {

#if defined(__CUDACC__)

/// As `start_copy`, for one element.
template <int Size>
GPUARRAY_DETAIL_DEVICE void start_item_copy(unsigned char* to, const unsigned char* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Size >= 4) {
    const auto target = static_cast<uint32>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(target), "l"(from), "n"(Size)
                 : "memory");
  } else
#endif
  {
    *reinterpret_cast<opaque_item<Size>*>(to) = *reinterpret_cast<const opaque_item<Size>*>(from);
  }
}

/// Where a tile overhangs, the last element on each side stands in for the rest.
template <int Box, class Tile>
GPUARRAY_DETAIL_DEVICE void copy_box(const Tile& tile) {
  constexpr tile_box box = Tile::tiling::layout.boxes[Box];
  constexpr int size = box.extent[0] * box.extent[1] * box.extent[2] * box.extent[3];
  const tile_operand& input = tile.args.operands[1 + Box];
  int start[tile_rank] = {};
  GPUARRAY_DETAIL_UNROLL
  for (int axis = 0; axis < tile_rank; ++axis) {
    start[box.side[axis]] += box.multiple[axis] * tile.start.index[axis];
  }
  GPUARRAY_DETAIL_UNROLL
  for (int round = 0; round < size; round += block_threads) {
    uint32 number = static_cast<uint32>(round) + threadIdx.x;
    if (round + block_threads > size && number >= size) break;
    const unsigned char* from = tile.bases[1 + Box];
    int to = 0;
    int left = size;
    GPUARRAY_DETAIL_UNROLL
    for (int side = 0; side < tile_rank; ++side) {
      if (box.pitch[side] == 0) continue;
      const auto extent = static_cast<uint32>(box.extent[side]);
      left /= box.extent[side];
      const auto digit = static_cast<int>(left == 1 ? number : number % extent);
      number /= extent;
      const int index = start[side] + digit;
      from += int64{index < input.last[side] ? index : input.last[side]} * input.step[side];
      to += digit * box.pitch[side];
    }
    const int bytes = box.offset + to * box.item_size;
    start_item_copy<box.item_size>(shared_memory + bytes, from);
  }
}

/// Within a turn, a box that stands still along the run axis is copied once.
template <int Box, class Tile>
GPUARRAY_DETAIL_DEVICE void refresh_box(const Tile& tile, [[maybe_unused]] bool is_new_turn) {
  if constexpr (Tile::tiling::layout.boxes[Box].item_size > 0) {
    constexpr bool moves = Tile::tiling::layout.boxes[Box].multiple[run_axis] != 0;
    if (moves || is_new_turn) copy_box<Box>(tile);
  }
}

/// Sets the tile's start and bases for one turn of this block.
template <class Tile>
GPUARRAY_DETAIL_DEVICE void locate_tile(Tile& tile, uint32 turn) {
  using tiling = typename Tile::tiling;
  constexpr int operands = 1 + tiling::layout.box_count;
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < operands; ++i) tile.bases[i] = tile.args.operands[i].base;
  uint32 number = blockIdx.x;
  GPUARRAY_DETAIL_UNROLL
  for (int axis = 0; axis < as_constant<tiling::layout.rank>; ++axis) {
    if (axis == as_constant<tiling::layout.block_rank>) number = turn;
    if (axis == run_axis && as_constant<tiling::layout.stores_states> == 0) {
      tile.start.index[run_axis] = 0;
      continue;
    }
    const divider& along = tile.args.grid.axes[axis];
    const uint32 rest = along.quotient(number);
    const auto digit = static_cast<int>(number - rest * along.divisor);
    number = rest;
    if (axis == across_axis) {
      tile.start.index[across_axis] = digit * as_constant<tiling::layout.extent[across_axis]>;
    } else if (axis == down_axis) {
      tile.start.index[down_axis] = digit * as_constant<tiling::layout.extent[down_axis]>;
    } else if (axis == run_axis) {
      tile.start.index[run_axis] = digit * tile.args.grid.share_length;
      tile.bases[0] = displaced(tile.bases[0], digit * tile.args.operands[0].stride[axis]);
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < operands; ++i) {
        tile.bases[i] = displaced(tile.bases[i], digit * tile.args.operands[i].stride[axis]);
      }
    }
  }
}

/// The results of a tile from one of them on, across and down.
struct result_block {
  unsigned char* first;
  const int* step;
  int columns;
  int rows;

  template <class Tile>
  GPUARRAY_DETAIL_DEVICE result_block(const Tile& tile, int across, int down)
      : step(tile.args.operands[0].step) {
    across += tile.start.index[across_axis];
    down += tile.start.index[down_axis];
    first = displaced(tile.bases[0], distance(across, down));
    columns = tile.args.grid.extent[across_axis] - across;
    rows = tile.args.grid.extent[down_axis] - down;
  }

  GPUARRAY_DETAIL_DEVICE int64 distance(int across, int down) const {
    return int64{down} * step[down_axis] + int64{across} * step[across_axis];
  }
  GPUARRAY_DETAIL_DEVICE bool has(int across, int down) const {
    return both(across < columns, down < rows);
  }
  template <class Out>
  GPUARRAY_DETAIL_DEVICE void store(int across, int down, const Out& value) const {
    if (has(across, down)) *reinterpret_cast<Out*>(first + distance(across, down)) = value;
  }
};

/// Whether results cross shared memory: to meet those of other lanes, or for stores to coalesce.
template <class Tiling>
inline constexpr bool exchanges_results =
    Tiling::layout.threads[run_axis] > 1 ||
    (Tiling::layout.cells[across_axis] > 1 && Tiling::layout.threads[across_axis] > 1 &&
     Tiling::layout.spacing[across_axis] == 1);

template <class Out, class Tiling, class Reducer>
GPUARRAY_DETAIL_DEVICE auto stored_form(const Reducer& reducer,
                                        const typename Reducer::state& total) {
  if constexpr (Tiling::layout.stores_states != 0) {
    return total;
  } else {
    return convert<Out>(reducer.finish(total));
  }
}

template <class Out, class Tile, class Reducer, int Cells>
GPUARRAY_DETAIL_DEVICE void store_tile(const Tile& tile, const Reducer& reducer,
                                       const slot<typename Reducer::state> (&totals)[Cells],
                                       const tile_point& origin, int lane) {
  using tiling = typename Tile::tiling;
  constexpr int lanes = tiling::layout.threads[run_axis];
  constexpr int width = tiling::layout.extent[across_axis];
  constexpr int results = width * tiling::layout.extent[down_axis];
  auto* states = reinterpret_cast<typename Reducer::state*>(shared_memory);
  auto* finished =
      reinterpret_cast<decltype(stored_form<Out, tiling>(reducer, *states))*>(shared_memory);
  const int own = origin.index[down_axis] * width + origin.index[across_axis];
  if constexpr (exchanges_results<tiling>) __syncthreads();
  GPUARRAY_DETAIL_UNROLL
  for (int cell = 0; cell < Cells; ++cell) {
    const tile_point shift = shift_of<tiling>(cell, 0);
    const int apart = shift.index[down_axis] * width + shift.index[across_axis];
    if constexpr (lanes > 1) {
      (states + lane * results + own)[apart] = totals[cell].value;
    } else if constexpr (exchanges_results<tiling>) {
      (finished + own)[apart] = stored_form<Out, tiling>(reducer, totals[cell].value);
    } else {
      result_block(tile, origin.index[across_axis], origin.index[down_axis])
          .store(shift.index[across_axis], shift.index[down_axis],
                 stored_form<Out, tiling>(reducer, totals[cell].value));
    }
  }
  if constexpr (exchanges_results<tiling>) {
    __syncthreads();
    const result_block whole(tile, 0, 0);
    GPUARRAY_DETAIL_UNROLL
    for (int round = 0; round < results; round += block_threads) {
      const uint32 number = static_cast<uint32>(round) + threadIdx.x;
      const auto across = static_cast<int>(results == width ? number : number % width);
      const auto down = static_cast<int>(results == width ? 0 : number / width);
      if (round + block_threads > results && number >= results) break;
      if constexpr (lanes > 1) {
        typename Reducer::state total = states[number];
        GPUARRAY_DETAIL_NO_UNROLL
        for (uint32 other = 1; other < lanes; ++other) {
          total = reducer.merge(total, states[other * results + number]);
        }
        whole.store(across, down, stored_form<Out, tiling>(reducer, total));
      } else {
        whole.store(across, down, finished[number]);
      }
    }
  }
}

template <class Tiling>
inline constexpr int outer_layers =
    Tiling::layout.is_nested != 0 ? 1 : Tiling::layout.extent[layer_axis];

template <class Tiling>
inline constexpr bool has_turns = Tiling::layout.rank > Tiling::layout.block_rank;

template <class Tiling, class... Parts>
GPUARRAY_DETAIL_DEVICE auto outer_reducer(const tiled_arguments<Tiling, Parts...>& args) {
  constexpr bool is_one_fold = Tiling::layout.is_one_step != 0 &&
                               (Tiling::layout.unrolls_layers != 0 || outer_layers<Tiling> == 1);
  constexpr bool is_known = is_one_fold && !has_turns<Tiling> && Tiling::layout.stores_states == 0;
  constexpr int length = is_known ? Tiling::layout.step * outer_layers<Tiling> : 0;
  return folding_form<Tiling, 0, length>(at<0>(args.parts).reducer);
}

/// Adds a thread's `count` indices of the run axis, in all layers.
template <class Tile, class Reducer, int Cells>
GPUARRAY_DETAIL_DEVICE void fold_chunk(const Reducer& reducer,
                                       slot<typename Reducer::state> (&totals)[Cells],
                                       tile_source<Tile> source, [[maybe_unused]] int count) {
  using tiling = typename Tile::tiling;
  constexpr int step = tiling::layout.step;
  constexpr int layers = outer_layers<tiling>;
  if constexpr (tiling::layout.unrolls_layers != 0) {
    fold<step * layers>(reducer, totals, source);
  } else {
    GPUARRAY_DETAIL_NO_UNROLL
    for (int& layer = source.origin.index[layer_axis]; layer < layers; ++layer) {
      if constexpr (tiling::layout.is_one_step != 0) {
        fold<step>(reducer, totals, source);
      } else {
        fold_in_steps<step>(reducer, totals, source, count);
      }
    }
  }
}

template <class Out, class Tiling, class... Parts, int... Boxes>
GPUARRAY_DETAIL_DEVICE void reduce_tile(const tiled_arguments<Tiling, Parts...>& args,
                                        indices<Boxes...> /*each*/) {
  using view = tile_view<Tiling, Parts...>;
  constexpr int row = Tiling::layout.threads[across_axis];
  constexpr int rows = Tiling::layout.threads[down_axis];
  constexpr int lanes = Tiling::layout.threads[run_axis];
  constexpr int chunk = Tiling::layout.extent[run_axis];
  constexpr int step = Tiling::layout.step;
  constexpr int apart[] = {Tiling::layout.spacing[0] == 1 ? Tiling::layout.cells[0] : 1,
                           Tiling::layout.spacing[1] == 1 ? Tiling::layout.cells[1] : 1};
  const auto lane = static_cast<int>(threadIdx.x / (row * rows) % lanes);
  const tile_point origin{{static_cast<int>(threadIdx.x % row) * apart[across_axis],
                           static_cast<int>(threadIdx.x / row % rows) * apart[down_axis], 0, 0}};

  const auto reducer = outer_reducer(args);
  slot<decltype(reducer.start())> totals[view::cells];
  start_totals(reducer, totals);
  view tile{args, {}, {}};
  const int length = Tiling::layout.is_one_step != 0 ? chunk : args.grid.extent[run_axis];
  const uint32 turns = has_turns<Tiling> ? args.grid.turns : 1;
  uint32 turn = 0;
  GPUARRAY_DETAIL_NO_UNROLL
  do {
    locate_tile(tile, turn);
    int& first = tile.start.index[run_axis];
    const int share_end = first + args.grid.share_length;
    const int end = Tiling::layout.stores_states != 0 && share_end < length ? share_end : length;
    GPUARRAY_DETAIL_NO_UNROLL
    for (bool is_new_turn = true; first < end; first += chunk, is_new_turn = false) {
      if (turn > 0 || !is_new_turn) __syncthreads();
      (refresh_box<Boxes>(tile, is_new_turn), ...);
      finish_copies();
      // The lanes take equal slices of what there is, in whole steps.
      const auto count = static_cast<uint32>(end - first < chunk ? end - first : chunk);
      const auto slice =
          static_cast<int>(lanes == 1 ? chunk : (count + lanes * step - 1) / (lanes * step) * step);
      tile_source<view> source{tile, origin};
      source.skip(lane * slice);
      const int left = static_cast<int>(count) - lane * slice;
      if (left > 0 &&
          result_block(tile, 0, 0).has(origin.index[across_axis], origin.index[down_axis])) {
        fold_chunk(reducer, totals, source, left < slice ? left : slice);
      }
    }
  } while (++turn < turns);
  store_tile<Out>(tile, reducer, totals, origin, lane);
}

/// A thread loads this many before it merges any.
inline constexpr uint32 states_at_once = 8;

inline namespace GPUARRAY_DETAIL_COMPILER {

/// The first of `Parts` is the reduction, and the others are those inside it.
template <class Out, class Tiling, class... Parts>
__global__ void __launch_bounds__(block_threads, 2) tiled_reduce_kernel(
    const GPUARRAY_DETAIL_GRID_CONSTANT tiled_arguments<Tiling, Parts...> args) {
  reduce_tile<Out>(args, make_indices<Tiling::layout.box_count>{});
}

/// Operand 1 holds the states. The grid's extents are the results, the results of a block, and the
/// states of a result.
template <class Out, class Tiling, class... Parts>
__global__ void __launch_bounds__(block_threads)
    tiled_merge_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT tiled_arguments<Tiling, Parts...> args) {
  const auto reducer = outer_reducer(args);
  using state = decltype(reducer.start());
  const auto results = static_cast<uint32>(args.grid.extent[across_axis]);
  const auto width = static_cast<uint32>(args.grid.extent[down_axis]);
  const auto count = static_cast<uint32>(args.grid.extent[run_axis]);
  const uint32 lanes = block_threads / width;
  const uint32 lane = threadIdx.x / width;
  const uint32 result = blockIdx.x * width + threadIdx.x % width;
  const tile_operand& states = args.operands[1];
  state total = reducer.start();
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 first = lane; first < count && result < results; first += states_at_once * lanes) {
    slot<state> parts[states_at_once];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0, next = first; i < states_at_once; ++i, next += lanes) {
      const int64 number = int64{next} * results + result;
      parts[i].value = next < count
                           ? *reinterpret_cast<state*>(states.base + number * states.step[0])
                           : reducer.start();
    }
    GPUARRAY_DETAIL_UNROLL
    for (const slot<state>& part : parts) total = reducer.merge(total, part.value);
  }
  merge_lanes(reducer, total, lane, lanes, width);
  if (lane > 0 || result >= results) return;
  reinterpret_cast<Out*>(args.operands[0].base)[result] = convert<Out>(reducer.finish(total));
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
