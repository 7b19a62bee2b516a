// The general kernels of an elementwise statement: packed for aligned rows, strided for any layout.
#pragma once

#include <gpuarray/kernel/quick_division.hpp>
#include <gpuarray/kernel/tile.hpp>

namespace gpuarray::detail {

inline constexpr int packed_block_threads = 128;
inline constexpr int packed_rank = 3;

struct packed_policy {
  /// The end of a row is done one element at a time, which rows of fewer packs cannot afford.
  static constexpr int least_packs_in_uneven_row = 32;
  /// With nothing to read, one pack is over sooner than the GPU can start another thread, so the
  /// threads of a flat grid take several.
  static constexpr uint32 turns_without_input = 8;
};

struct strided_policy {
  /// A thread loads this many elements at once, or of narrow ones a sector, within the registers.
  static constexpr int group_size = 8;
  static constexpr int narrow_group_bytes = 32;
  static constexpr int group_registers = 40;
  /// Aiming at these, not the most that fit, leaves ptxas the registers to load a group at once.
  static constexpr int resident_blocks = 4;
  /// Each operand takes three registers before any is loaded. More than this need a larger share.
  static constexpr int most_operands_of_share = 10;
  /// Threads in a row that touch neighbouring elements, so that their loads coalesce.
  static constexpr int coalesced_threads = 64;
  /// If an element moves no more bytes than this, instructions limit the speed. A thread then takes
  /// several groups, which share the cost of finding its place.
  static constexpr int light_bytes = 6;
  static constexpr int light_steps = 32;
  /// Aligning the stores of a row leaves some lanes idle at both its ends, which a long row hides.
  static constexpr int least_aligned_row = 1024;
  static constexpr int aligned_bytes = 64;  // that a thread stores there
};

/// A short form of a `thread_map`: small launches are bound by the size of their arguments.
struct packed_grid {
  uint32 packs;
  uint32 row_length;
  bool is_flat;
  bool spreads;        // some input is broadcast along the packs
  bool has_one_input;  // all the inputs are the same elements
  divider extent[packed_rank - 1];
};

struct packed_operand {
  unsigned char* base;
  uint32 stride[packed_rank];
  int step;
};

GPUARRAY_FN constexpr int elementwise_group_size(int widest, int input_words) {
  using policy = strided_policy;
  return group_size_for(input_words,
                        widest <= 2 ? policy::narrow_group_bytes / widest : policy::group_size,
                        policy::group_registers);
}

/// Narrow elements leave so few instructions for each that unpacking one array several times, as in
/// `x * x * x`, would limit the speed.
template <class... Inputs>
inline constexpr bool gains_from_one_input = false;
template <class First, class Second, class... Rest>
inline constexpr bool gains_from_one_input<First, Second, Rest...> =
    sizeof...(Rest) > 0 && is_in_memory<First>&& size_of<First> <= 2 && is_same<First, Second> &&
    (is_same<First, Rest> && ...);

template <class Outputs, class Term, class Inputs = typename Term::inputs>
struct elementwise_sizes;

template <class Outputs, class Term, class... Ins>
struct elementwise_sizes<Outputs, Term, type_list<Ins...>> {
  static constexpr int operands = Outputs::size + Term::inputs::size;
  static constexpr int widest = widest_of(join_t<Outputs, type_list<Ins...>>{});
  static constexpr int pack = is_access_size(widest) ? widest_access / widest : 1;
  static constexpr int group = elementwise_group_size(widest, words_of(type_list<Ins...>{}));
  static constexpr int resident_blocks =
      operands <= strided_policy::most_operands_of_share       ? strided_policy::resident_blocks
      : operands <= 2 * strided_policy::most_operands_of_share ? 2
                                                               : 1;
  static constexpr uint32 most_turns =
      (is_in_memory<Ins> || ...) ? 1 : packed_policy::turns_without_input;
};

template <class Outputs, class Term>
struct packed_arguments {
  packed_grid grid;
  packed_operand operands[elementwise_sizes<Outputs, Term>::operands];
  Term term;
};

template <class Outputs, class Term>
struct strided_arguments {
  thread_map map;
  tile_shape tile;
  kernel_operand operands[elementwise_sizes<Outputs, Term>::operands];
  Term term;
};

#if defined(__CUDACC__)

template <class Outputs, class Term, class Inputs = typename Term::inputs,
          class = make_indices<Outputs::size>, class = make_indices<Inputs::size>>
struct elementwise_thread;

template <class... Outs, class Term, class... Ins, int... Os, int... Is>
struct elementwise_thread<type_list<Outs...>, Term, type_list<Ins...>, indices<Os...>,
                          indices<Is...>> {
  using sizes = elementwise_sizes<type_list<Outs...>, Term>;
  using packed = packed_arguments<type_list<Outs...>, Term>;
  using strided = strided_arguments<type_list<Outs...>, Term>;
  static constexpr int outputs = sizeof...(Outs);
  static constexpr int operands = sizes::operands;

  /// Without inputs a thread takes several packs, and could not go on after one that was in doubt.
  static constexpr bool is_quick =
      divides_quickly<Term> && sizeof...(Ins) > 0 && !is_masked<type_list<Outs...>>;

  /// A store between the loads from a table would have each wait for the one before.
  static constexpr bool may_gather =
      (is_same<Ins, position> || ...) && !is_masked<type_list<Outs...>>;

  const Term& term;
  cursor cursors[operands];

  /// Does the next `count` elements, `Size` at a time.
  template <int Size>
  GPUARRAY_DETAIL_DEVICE void run_groups(int count) {
    GPUARRAY_DETAIL_NO_UNROLL
    for (; count > 0; count -= Size) {
      record<group<Ins, Size>...> inputs;
      (at<Is>(inputs).load(cursors[outputs + Is], count), ...);
      if constexpr (is_quick && Size > 1) {
        record<group<Outs, Size>...> values;
        if (!evaluate_quickly<Size>(inputs, values)) {
          run_groups<1>(count < Size ? count : Size);
          continue;
        }
        store_held<Size>(values, count);
      } else if constexpr (may_gather && Size > 1) {
        record<group<Outs, Size>...> values;
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < Size; ++i) {
          hold(values, i, term.template eval<0>(row_of<decltype(inputs)>{inputs, i}));
        }
        store_held<Size>(values, count);
      } else {
        store_group<Size, Outs...>(term, inputs, cursors, count, indices<Os...>{});
      }
      skip(Size);
    }
  }

  GPUARRAY_DETAIL_DEVICE void skip(int count) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < operands; ++i) cursors[i].skip(count);
  }

  template <class Values, class Value>
  GPUARRAY_DETAIL_DEVICE static void hold(Values& values, int index, const Value& value) {
    ((at<Os>(values).items[index].value = stored_result<Os, Outs, Term>(value)), ...);
  }

  template <int Size, class Values>
  GPUARRAY_DETAIL_DEVICE void store_held(const Values& values, int count) const {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      ((cursors[Os].template at<stored_t<Outs>>(clamped(i, count)) = at<Os>(values).items[i].value),
       ...);
    }
  }

  /// Returns whether all the values are certain.
  template <int Size, class Groups, class Values>
  GPUARRAY_DETAIL_DEVICE bool evaluate_quickly(const Groups& inputs, Values& values) const {
    bool is_certain = true;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      hold(values, i, term.template eval<0>(quick_element<Groups>{{inputs, i}, is_certain}));
    }
    return is_certain;
  }

  /// Returns false if it left the pack to be done one element at a time.
  GPUARRAY_DETAIL_DEVICE bool run_pack(const packed_grid& grid) {
    record<pack<Ins, sizes::pack>...> inputs;
    if constexpr (gains_from_one_input<Ins...>) {
      if (grid.has_one_input) {
        at<0>(inputs).load(cursors[outputs]);
        const auto only = at<0>(inputs);
        ((at<Is>(inputs) = only), ...);
        return store_pack(inputs);
      }
    }
    (at<Is>(inputs).load(cursors[outputs + Is]), ...);
    if (grid.spreads) (at<Is>(inputs).spread(cursors[outputs + Is]), ...);
    return store_pack(inputs);
  }

  template <class Packs>
  GPUARRAY_DETAIL_DEVICE bool store_pack(const Packs& inputs) {
    constexpr int size = sizes::pack;
    constexpr bool has_mask = is_masked<type_list<Outs...>>;
    record<group<Outs, size>...> values;
    if constexpr (is_quick && size > 1) {
      if (!evaluate_quickly<size>(inputs, values)) return false;
    } else {
      [[maybe_unused]] uint32 selected = 0;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < size; ++i) {
        const auto value = term.template eval<0>(row_of<Packs>{inputs, i});
        hold(values, i, value);
        if constexpr (has_mask) selected |= static_cast<uint32>(at<1>(value.values)) << i;
      }
      if constexpr (has_mask) {
        if (selected != (1U << size) - 1) {
          at<0>(values).store_some(cursors[0], selected);
          return true;
        }
      }
    }
    record<pack<Outs, size>...> packs;
    (at<Os>(packs).set(at<Os>(values)), ...);
    (at<Os>(packs).store(cursors[Os]), ...);
    return true;
  }

  GPUARRAY_DETAIL_DEVICE void run_packed(const packed& args) {
    const packed_grid& grid = args.grid;
    uint32 turns = grid.is_flat ? sizes::most_turns : 1;
    uint32 number = blockIdx.x * turns * packed_block_threads + threadIdx.x;
    if (number >= grid.packs) return;
    uint32 offsets[operands] = {};
    if (!grid.is_flat) {
      const uint32 rows = grid.extent[0].quotient(number);
      const uint32 plane = grid.extent[1].quotient(rows);
      const uint32 row = rows - plane * grid.extent[1].divisor;
      number -= rows * grid.extent[0].divisor;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < operands; ++i) {
        offsets[i] = row * args.operands[i].stride[1] + plane * args.operands[i].stride[2];
      }
    }
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < operands; ++i) {
      const packed_operand& operand = args.operands[i];
      const auto offset = static_cast<int>(offsets[i] + number * operand.stride[0]);
      cursors[i] = {displaced(operand.base, offset), operand.step};
    }
    auto room = static_cast<int>(grid.row_length - number * sizes::pack);
    GPUARRAY_DETAIL_NO_UNROLL
    for (; turns > 0 && room >= sizes::pack; --turns) {
      if (!run_pack(grid)) {
        room = sizes::pack;
        break;
      }
      if constexpr (sizes::most_turns == 1) return;
      room -= packed_block_threads * sizes::pack;
      skip(packed_block_threads * sizes::pack);
    }
    if (sizes::pack > 1 && turns > 0) run_groups<1>(room);
  }

  /// Asks for the elements of a later warp, one for each thread, so that it finds them in cache.
  GPUARRAY_DETAIL_DEVICE void prefetch_ahead(const strided& args,
                                             const place<operands>& here) const {
    const thread_map& map = args.map;
    const int step = here.step_to_prefetch(map, threadIdx.x);
    if (step < 0) return;
    GPUARRAY_DETAIL_UNROLL
    for (int i = outputs; i < operands; ++i) {
      const kernel_operand& operand = args.operands[i];
      if (operand.is_prefetched == 0) continue;
      const uint32 offset = here.offset[i] + map.ahead * operand.stride[map.ahead_axis];
      prefetch(&cursor::into(operand, offset).template at<unsigned char>(step));
    }
  }

  /// Fetches the on-chip operands, and turns their cursors to shared memory.
  GPUARRAY_DETAIL_DEVICE void fetch_tiles(const strided& args, uint32 number) {
    constexpr int size = sizes::group;
    const tile_roles roles(args.tile, args.map, number);
    GPUARRAY_DETAIL_NO_UNROLL
    for (int index = outputs; index < operands; ++index) {
      const kernel_operand& operand = args.operands[index];
      if (operand.is_on_chip == 0) continue;
      fetch_of_size<1, size, Ins...>(roles, operand, shared_memory);
      fetch_of_size<2, size, Ins...>(roles, operand, shared_memory);
      fetch_of_size<4, size, Ins...>(roles, operand, shared_memory);
      fetch_of_size<8, size, Ins...>(roles, operand, shared_memory);
      fetch_of_size<16, size, Ins...>(roles, operand, shared_memory);
    }
    __syncthreads();
    GPUARRAY_DETAIL_UNROLL
    for (int index = outputs; index < operands; ++index) {
      const kernel_operand& operand = args.operands[index];
      if (operand.is_on_chip != 0) cursors[index] = roles.fetched(operand, shared_memory);
    }
  }

  GPUARRAY_DETAIL_DEVICE void run_strided(const strided& args, uint32 number) {
    const thread_map& map = args.map;
    auto here = place<operands>::of_thread(map, args.operands, number);
    constexpr int item_size = widest_of(type_list<Outs...>{});
    int count = map.aligns_rows != 0 ? here.template align_row<item_size>(map, args.operands)
                                     : here.steps(map);
    if (number >= map.threads) count = 0;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < operands; ++i) cursors[i] = cursor::into(args.operands[i], here.offset[i]);
    if constexpr (operands > outputs) {
      if (map.ahead != 0 && count > 0) prefetch_ahead(args, here);
      if (args.tile.is_used != 0) fetch_tiles(args, number);
    }
    run_groups<sizes::group>(count);
  }
};

inline namespace GPUARRAY_DETAIL_COMPILER {

template <class Outputs, class Term>
__global__ void __launch_bounds__(packed_block_threads)
    packed_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT packed_arguments<Outputs, Term> args) {
  elementwise_thread<Outputs, Term>{args.term, {}}.run_packed(args);
}

template <class Outputs, class Term>
__global__ void __launch_bounds__(block_threads,
                                  (elementwise_sizes<Outputs, Term>::resident_blocks))
    strided_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT strided_arguments<Outputs, Term> args) {
  elementwise_thread<Outputs, Term>{args.term, {}}.run_strided(
      args, blockIdx.x * block_threads + threadIdx.x);
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
