// The sources that evaluate a reduction's term, and the reductions inside it, on a tile that lies
// in shared memory. Each load is a constant distance from a thread's origin.
#pragma once

#include <gpuarray/kernel/tiled/fold.hpp>
#include <gpuarray/kernel/tiled/layout.hpp>

namespace gpuarray::detail {

/// An inner reduction of up to this many elements is unrolled.
inline constexpr int longest_unrolled_layers = 2 * fold_policy::longest_run;

#if defined(__CUDACC__)

struct tile_point {
  int index[tile_rank];
};

/// What all of a block's threads know of its tile.
template <class Tiling, class... Parts>
struct tile_view {
  using tiling = Tiling;
  using parts = type_list<Parts...>;
  static constexpr int cells = Tiling::layout.cells[across_axis] * Tiling::layout.cells[down_axis];
  template <int Part>
  static constexpr int first_input = sum_of_first<Part, decltype(Parts::term)::inputs::size...>;

  const tiled_arguments<Tiling, Parts...>& args;
  tile_point start;
  unsigned char* bases[1 + Tiling::layout.box_count];
};

template <class Tiling, int Box, int... Axes>
GPUARRAY_DETAIL_DEVICE int offset_in_box(const tile_point& point, indices<Axes...> /*each*/) {
  return (... +
          (point.index[Axes] *
           as_constant<Tiling::layout.boxes[Box].multiple[Axes] *
                       Tiling::layout.boxes[Box].pitch[Tiling::layout.boxes[Box].side[Axes]]>));
}

/// Where element `element` of a step lies for one of a thread's results, seen from its origin.
template <class Tiling>
GPUARRAY_DETAIL_DEVICE tile_point shift_of(int cell, int element) {
  constexpr int row = Tiling::layout.cells[across_axis];
  constexpr int step = Tiling::layout.step;
  return {{cell % row * as_constant<Tiling::layout.spacing[across_axis]>,
           cell / row * as_constant<Tiling::layout.spacing[down_axis]>, element % step,
           element / step}};
}

/// `Inner` has the results of the inner parts, of which this row takes the one at `number`.
template <class Tile, int Part, class Inner>
struct tile_row {
  using tiling = typename Tile::tiling;
  using inputs = typename decltype(nth<Part, typename Tile::parts>::type::term)::inputs;

  const Tile& tile;
  const tile_point& origin;
  tile_point shift;
  const Inner& inner;
  int number;

  template <int I>
  GPUARRAY_DETAIL_DEVICE auto input() const {
    using type = typename nth<I, inputs>::type;
    constexpr int source = tiling::sources[Tile::template first_input<Part> + I];
    if constexpr (source < 0) {
      return at<~source - 1>(inner).values[number].value;
    } else if constexpr (is_in_memory<type>) {
      constexpr make_indices<tile_rank> axes;
      const auto* box = reinterpret_cast<const stored_t<type>*>(
          shared_memory + as_constant<tiling::layout.boxes[source].offset>);
      return static_cast<value_t<type>>(
          (box + offset_in_box<tiling, source>(origin,
                                               axes))[offset_in_box<tiling, source>(shift, axes)]);
    } else {
      return reinterpret_cast<int64>(tile.bases[1 + source]) +
             distance<source>(make_indices<tile_rank>{});
    }
  }

 private:
  template <int Box, int... Axes>
  GPUARRAY_DETAIL_DEVICE int64 distance(indices<Axes...> /*each*/) const {
    return (... + (int64{tile.start.index[Axes] + origin.index[Axes]} *
                   known_step<tiling, Box, Axes>(tile.args.operands))) +
           (... + (int64{shift.index[Axes]} * known_step<tiling, Box, Axes>(tile.args.operands)));
  }
};

/// Its cells are `Size` elements, from `outer_first` on, of each of the outer reduction's cells.
template <class Tile, int Part, int Size>
struct inner_source {
  const Tile& tile;
  tile_point origin;
  int outer_first;
  int first;

  GPUARRAY_DETAIL_DEVICE void skip(int count) { origin.index[layer_axis] += count; }

  template <int>
  GPUARRAY_DETAIL_DEVICE inner_source take(int from) const {
    return {tile, origin, outer_first, from};
  }

  GPUARRAY_DETAIL_DEVICE auto element(int cell, int index) const {
    tile_point shift = shift_of<typename Tile::tiling>(cell / Size, outer_first + cell % Size);
    shift.index[layer_axis] = first + index;
    return element_of(at<Part>(tile.args.parts),
                      tile_row<Tile, Part, int>{tile, origin, shift, first, 0});
  }
};

template <class Tile, int Part, int Size>
struct inner_results {
  static constexpr int count = Tile::cells * Size;

  slot<typename decltype(nth<Part, typename Tile::parts>::type::reducer)::result> values[count];

  GPUARRAY_DETAIL_DEVICE explicit inner_results(const inner_source<Tile, Part, Size>& source) {
    constexpr int length = Tile::tiling::layout.extent[layer_axis];
    const auto reducer =
        folding_form<typename Tile::tiling, Part, length>(at<Part>(source.tile.args.parts).reducer);
    slot<decltype(reducer.start())> totals[count];
    start_totals(reducer, totals);
    if constexpr (length <= longest_unrolled_layers) {
      fold<length>(reducer, totals, source);
    } else {
      fold_in_steps<fold_policy::longest_run>(reducer, totals, source, length);
    }
    GPUARRAY_DETAIL_UNROLL
    for (int cell = 0; cell < count; ++cell) {
      values[cell].value = reducer.finish(totals[cell].value);
    }
  }
};

/// `Size` elements of each of a thread's results. `Is` count the inner parts.
template <class Tile, int Size, int... Is>
struct tile_group {
  const Tile& tile;
  tile_point origin;
  int first;
  record<inner_results<Tile, 1 + Is, Size>...> inner;

  GPUARRAY_DETAIL_DEVICE auto element(int cell, int index) const {
    const tile_point shift = shift_of<typename Tile::tiling>(cell, first + index);
    return element_of(at<0>(tile.args.parts), tile_row<Tile, 0, decltype(inner)>{
                                                  tile, origin, shift, inner, cell * Size + index});
  }
};

template <class Tile>
struct tile_source {
  const Tile& tile;
  tile_point origin;

  GPUARRAY_DETAIL_DEVICE void skip(int count) { origin.index[run_axis] += count; }

  template <int Size>
  GPUARRAY_DETAIL_DEVICE auto take(int first) const {
    return take<Size>(first, make_indices<Tile::parts::size - 1>{});
  }

  template <int Size, int... Is>
  GPUARRAY_DETAIL_DEVICE tile_group<Tile, Size, Is...> take(int first,
                                                            indices<Is...> /*each*/) const {
    return {
        tile, origin, first, {{inner_results<Tile, 1 + Is, Size>({tile, origin, first, 0})}...}};
  }
};

#endif

}  // namespace gpuarray::detail
