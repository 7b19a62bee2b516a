// One kernel for a statement whose lazy reductions all run along the same axis, that of its rows.
// The threads of a row take each reduction in turn, then the statement, from a copy on the chip.
#pragma once

#include <gpuarray/kernel/cluster.hpp>
#include <gpuarray/kernel/quick_row.hpp>
#include <gpuarray/kernel/reduce.hpp>
#include <gpuarray/kernel/row_sweep.hpp>

namespace gpuarray::detail {

struct rows_kernel_policy {
  /// Longer packs would only lengthen the code.
  static constexpr int most_in_pack = 8;
  /// A reducer has a cost for each pack, so it takes two words. The statement takes one, so that
  /// the stores of a warp have no gaps.
  static constexpr int reduced_pack_bytes = 2 * widest_access;
  /// All that CUDA allows, which leaves 64 registers for each.
  static constexpr int most_threads = 1024;
  /// Each makes the parameter longer.
  static constexpr int most_copies = 4;
};

/// The reductions that a list of inputs needs, each after those that it needs itself.
template <class Input>
struct phases_of {
  using type = type_list<>;
};
template <class... Inputs>
struct phases_of<type_list<Inputs...>> : join<typename phases_of<Inputs>::type...> {};
template <class Reducer, class Term>
struct phases_of<reduced<Reducer, Term>> : join<typename phases_of<typename Term::inputs>::type,
                                                type_list<reduction_term<Reducer, Term>>> {};
template <class Term>
using phases_t = typename phases_of<typename Term::inputs>::type;

template <class Phase>
inline constexpr int input_count = decltype(Phase::term)::inputs::size;

struct rows_grid {
  row_tiling tiles;
  /// A block has a power of two of lanes for each of a power of two of seats. If a tile has more
  /// rows than seats, they take turns.
  uint32 lanes;
  uint32 seats;
  /// In a thread's number. One of the two is 0, for those that are neighbours.
  uint32 lane_shift;
  uint32 seat_shift;
  uint32 shuffled_lanes;  // a warp's, if lanes are neighbours, or else 1
  /// Shared memory starts with the states that lanes merge. This is where the origins lie.
  uint32 origins;
  /// How far after the results of a phase a block leaves its totals for its cluster.
  uint32 slice_states;
  int copied_length;
  int copies_in;
  int copy_count;
  row_copy copies[rows_kernel_policy::most_copies];
};

/// The operands are the outputs, the statement's inputs, and then each phase's inputs. The first
/// header is the statement's.
template <class Outputs, class Term, class Phases = phases_t<Term>>
struct rows_arguments;

template <class Outputs, class Term, class... Phases>
struct rows_arguments<Outputs, Term, type_list<Phases...>> {
  static constexpr int own_count = Outputs::size + Term::inputs::size;
  static constexpr int count = (own_count + ... + input_count<Phases>);

  rows_grid grid;
  sweep_header headers[1 + sizeof...(Phases)];
  row_operand operands[count];
  record<Phases...> phases;
  Term term;
};

#if defined(__CUDACC__)

template <class Reducer, class Term>
GPUARRAY_DETAIL_DEVICE void run_phase(const reduction_term<Reducer, Term>& work,
                                      const rows_grid& grid, const sweep_header& header,
                                      row_operands operands, const row_place& here) {
  using policy = rows_kernel_policy;
  using state = typename Reducer::state;
  constexpr int size =
      row_pack_size(typename Term::inputs{}, policy::reduced_pack_bytes, policy::most_in_pack);
  if (header.length == 0) return;
  state total = work.reducer.start();
  if (here.has_row()) {
    const row_sweep<size, typename Term::inputs> sweep(here, operands, header);
    if constexpr (size > 1) {
      sweep.for_packs(
          [&](const auto& inputs, int /*index*/) { add_group<size>(work, total, inputs, size); });
    }
    sweep.for_the_rest(
        [&](const auto& inputs, int /*index*/) { add_group<1>(work, total, inputs, 1); });
  }

  if (here.lanes > 1) {
    // In a cluster, each block goes round again to merge the totals of all.
    uint32 slices = 1U << grid.tiles.slice_shift;
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 lanes = here.lanes;; lanes = slices, slices = 1) {
      merge_lanes(work.reducer, total, here.lane, lanes, 1U << grid.lane_shift);
      if (slices == 1) break;
      state& published = here.seat_in<state>(header.shared_offset + grid.slice_states);
      if (here.lane == 0) {
        published = total;
        publish_to_cluster();
      }
      arrive_in_cluster();
      wait_for_cluster();
      if (here.lane < slices) total = *in_block_of_cluster(&published, here.lane);
    }
  }
  if (here.lane == 0) {
    here.seat_in<typename Reducer::result>(header.shared_offset) = work.reducer.finish(total);
  }
  if (here.lanes > grid.shuffled_lanes) {
    __syncthreads();
  } else {
    __syncwarp();
  }
}

template <class... Outs, class Term, int... Os>
GPUARRAY_DETAIL_DEVICE void store_row(const Term& term, const sweep_header& header,
                                      row_operands operands, const row_place& here,
                                      indices<Os...> outputs) {
  using inputs = typename Term::inputs;
  constexpr int size = row_pack_size(join_t<type_list<Outs...>, inputs>{}, widest_access,
                                     rows_kernel_policy::most_in_pack);
  constexpr int item_size = sum_of_first<1, size_of<Outs>...>;
  const cursor rows[] = {here.find(operands, Os)...};
  const int head =
      (-misalignment(rows[0].first, cache_line_bytes) & header.alignment_mask) / item_size;
  const row_sweep<size, inputs> sweep(here, operands.from(sizeof...(Outs)), header, head);
  const auto store_one = [&](const auto& values, int index) {
    const cursor places[] = {elements_from(rows[Os], index, 1)...};
    store_group<1, Outs...>(term, values, places, 1, outputs);
  };

  if constexpr (size > 1) {
    const bool in_words[] = {row_pack<Outs, size>::fills_words(sweep.first_pack_in(rows[Os]))...};
    using packs = decltype(sweep.prepared());
    constexpr bool has_mask = is_masked<type_list<Outs...>>;
    constexpr bool is_quick = may_be_quick<Term> && !has_mask;
    [[maybe_unused]] row_constants constants;
    if constexpr (is_quick) {
      bool ignored = true;
      term.template eval<0>(quick_row<packs, true>{sweep.prepared(), 0, constants, ignored});
    }
    sweep.for_packs([&](const packs& values, int index) {
      const cursor places[] = {elements_from(rows[Os], index, header.spacing)...};
      if constexpr (has_mask) {
        store_group<size, Outs...>(term, values, places, size, outputs);
      } else {
        record<group<Outs, size>...> results;
        bool is_certain = true;
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < size; ++i) {
          const auto keep = [&](const auto& row) {
            const auto value = term.template eval<0>(row);
            ((at<Os>(results).items[i].value = stored_result<Os, Outs, Term>(value)), ...);
          };
          if constexpr (is_quick) {
            keep(quick_row<packs, false>{values, i, constants, is_certain});
          } else {
            keep(row_of<packs>{values, i});
          }
        }
        if (!is_certain) return sweep.for_each_in_pack(index, store_one);
        (row_pack<Outs, size>::store(at<Os>(results), places[Os], in_words[Os]), ...);
      }
    });
  }
  sweep.for_the_rest(store_one);
}

template <class... Outs, class Term, class... Phases, int... Ss>
GPUARRAY_DETAIL_DEVICE void run_rows(
    const rows_arguments<type_list<Outs...>, Term, type_list<Phases...>>& args,
    indices<Ss...> /*phases*/) {
  constexpr int own_count = sizeof...(Outs) + Term::inputs::size;
  constexpr int count = (own_count + ... + input_count<Phases>);
  const rows_grid& grid = args.grid;
  const row_tile tile(grid.tiles);
  GPUARRAY_DETAIL_NO_UNROLL
  for (int each = 0; each < grid.copies_in; ++each) {
    tile.move<true>(grid.copies[each], grid.copied_length);
  }
  // One thread for each operand spares all the others that work, and the registers.
  auto* const origins = reinterpret_cast<row_origin*>(shared_memory + grid.origins);
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 each = threadIdx.x; each < count; each += blockDim.x) {
    origins[each] = tile.origin_in(args.operands[each]);
  }
  finish_copies();

  const row_operands all{args.operands, origins};
  const uint32 lane = threadIdx.x >> grid.lane_shift & (grid.lanes - 1);
  const uint32 seat = threadIdx.x >> grid.seat_shift & (grid.seats - 1);
  const bool is_in_cluster = grid.tiles.slice_shift != 0;
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 first = 0; first < tile.rows; first += grid.seats) {
    const row_place here{tile, grid.lanes, lane, seat, first + seat};
    (run_phase(at<Ss>(args.phases), grid, args.headers[1 + Ss],
               all.from(own_count + sum_of_first<Ss, input_count<Phases>...>), here),
     ...);
    // No block may end while another reads its totals. A cluster takes one turn.
    if (is_in_cluster) arrive_in_cluster();
    if (here.has_row()) {
      store_row<Outs...>(args.term, args.headers[0], all, here, make_indices<sizeof...(Outs)>{});
    }
  }

  if (grid.copy_count > grid.copies_in) __syncthreads();
  GPUARRAY_DETAIL_NO_UNROLL
  for (int each = grid.copies_in; each < grid.copy_count; ++each) {
    tile.move<false>(grid.copies[each], grid.copied_length);
  }
  if (is_in_cluster) wait_for_cluster();
}

inline namespace GPUARRAY_DETAIL_COMPILER {

template <class Outputs, class Term, class Phases = phases_t<Term>>
__global__ void __launch_bounds__(rows_kernel_policy::most_threads, 1)
    rows_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT rows_arguments<Outputs, Term, Phases> args) {
  run_rows(args, make_indices<Phases::size>{});
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
