// The kernel that reduces a term over some axes. The order of its sums is fixed.
#pragma once

#include <gpuarray/kernel/host_echo.hpp>
#include <gpuarray/kernel/quick_division.hpp>
#include <gpuarray/kernel/reducers.hpp>
#include <gpuarray/kernel/word_loads.hpp>

namespace gpuarray::detail {

/// These set the order in which elements meet, so another value changes the last digits of sums.
struct reduction_policy {
  /// A thread loads this many bytes of its widest input at once, within the registers. With fewer,
  /// the memory would stand idle while it computes.
  static constexpr int group_bytes = 64;
  static constexpr int largest_group = 32;
  static constexpr int group_registers = 32;
  /// Threads take neighbours of up to this size, which they load as words.
  static constexpr int widest_in_words = 2;
  /// That fails for a group at the end of a row that is not whole groups, which a long row hides.
  static constexpr int least_uneven_row = 4096;
  /// Enough blocks to fill a large GPU twice.
  static constexpr int filling_blocks = 2048;
  /// Merging lanes has a cost, so each takes this many groups when there are results enough.
  static constexpr int groups_per_lane = 8;
  /// Neighbouring results that a block reads side by side, so that its loads coalesce.
  static constexpr int columns_per_block = 64;
  /// A team of shares has as many as give each lane of its last block this many states to merge.
  static constexpr uint32 states_per_lane = 16;
  /// More shares balance the load better, but each leaves a state for each result of its block.
  /// So a block reads about this many bytes, as far as the bounds on their number allow.
  static constexpr int block_bytes = 128 << 10;
  static constexpr int least_sharing_blocks = filling_blocks;
  static constexpr int most_sharing_blocks = 8 * filling_blocks;
  /// A multiprocessor holds this many blocks, or one fewer if their states are heavy, as those of
  /// variances are. Those also take longer to merge.
  static constexpr int resident_blocks = 4;
  static constexpr int widest_light_state = 16;
  static constexpr int least_heavy_blocks = 768;
  /// Blocks that are all resident at once leave no half-empty wave at the end. That outweighs
  /// balance, if they take this much of the room.
  static constexpr int least_full_percent = 85;
  /// A share of fewer turns would not pay for its state, unless the GPU had few blocks without it.
  static constexpr int least_turns = 4;
  /// Merging shares takes as long as this many turns.
  static constexpr int turns_of_a_merge = 3;
  /// A block's states fit in the shared memory of any GPU.
  static constexpr unsigned most_state_bytes = 128;
};

template <class Reducer, class Term>
struct reduction_term {
  Reducer reducer;
  Term term;
};

/// In a block, `lanes` threads share each result, and take turns with its groups of elements.
/// Several blocks, its `shares`, may share it too. They form teams: each stores its states and
/// takes a ticket, and whichever comes last merges the team's states, in order. Teams form teams in
/// turn.
struct reduction_grid {
  thread_map kept;     // from the number of a result to its place
  thread_map reduced;  // from the number of a group to its place
  divider inner;       // of a block's threads: the lanes if they are neighbours, else the results
  divider kept_blocks;
  uint32 lanes;
  uint32 results_per_block;
  uint32 groups_per_share;
  /// How far a lane's next group lies along the axis of its steps, if that has room for it.
  uint32 indices_per_turn;
  uint32 shares;
  uint32 team_shift;
  bool lanes_are_neighbours;
  bool groups_are_runs;    // of neighbours, in every input
  bool groups_fill_words;  // and each whole one is aligned
  /// Where a result has too many elements for one launch, its state passes from one to the next.
  bool resumes;
  bool suspends;
  unsigned char* carried;  // those states, laid out like the results from `first_result` on
  unsigned char* first_result;
  unsigned char* states;  // for each result of each block
  uint32* tickets;        // for each block; 0 before the launch, and after it
  host_echo echo;
};

GPUARRAY_FN constexpr int reduction_group_size(int widest, int input_words) {
  // Elements that are computed, not loaded, are as many as floats would be.
  const int bytes = input_words == 0 ? 4 : widest;
  int most = reduction_policy::largest_group;
  while (most > 1 && most * bytes > reduction_policy::group_bytes) most /= 2;
  return group_size_for(input_words, most, reduction_policy::group_registers);
}

/// Operand 0 is the output.
template <class Reducer, class Term>
struct reduction_arguments {
  static constexpr int count = 1 + Term::inputs::size;
  static constexpr int group_size =
      reduction_group_size(widest_of(typename Term::inputs{}), words_of(typename Term::inputs{}));

  reduction_grid grid;
  kernel_operand kept[count];
  kernel_operand reduced[count];
  reduction_term<Reducer, Term> work;
};

#if defined(__CUDACC__)

/// `value` with `shuffle` applied to each of its words.
template <class T, class Shuffle>
GPUARRAY_DETAIL_DEVICE T exchanged(const T& value, const Shuffle& shuffle) {
  uint32 words[words_for(sizeof value)] = {};
  memcpy(words, &value, sizeof value);
  GPUARRAY_DETAIL_UNROLL
  for (uint32& word : words) word = shuffle(word);
  slot<T> other;
  memcpy(static_cast<void*>(&other), words, sizeof value);
  return other.value;
}

/// Merges the states of `lanes` threads that are `spacing` apart, as a tree, into the first `left`.
/// Every thread of the block has to call it. Neighbouring lanes come in whole warps.
template <class Reducer>
GPUARRAY_DETAIL_DEVICE void merge_lanes(const Reducer& reducer, typename Reducer::state& own,
                                        uint32 lane, uint32 lanes, uint32 spacing,
                                        uint32 left = 1) {
  using state = typename Reducer::state;
  static_assert(
      sizeof(state) <= reduction_policy::most_state_bytes && alignof(state) <= widest_access,
      "gpuarray: reduce takes types of up to 128 bytes, aligned to at most 16");
  state* mine = reinterpret_cast<state*>(shared_memory) + threadIdx.x;
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 half = lanes / 2; half >= left; half /= 2) {
    slot<state> partner;
    if (spacing == 1 && half < 32) {
      partner.value =
          exchanged(own, [&](uint32 word) { return __shfl_down_sync(~0U, word, half); });
    } else {
      // Each thread writes its slot once, so one barrier a round is enough.
      if (lane >= half && lane < 2 * half) *mine = own;
      __syncthreads();
      const uint32 apart = half * spacing;
      if (lane < half) partner.value = mine[apart];
    }
    if (lane < half) own = reducer.merge(own, partner.value);
  }
}

template <class Reducer, class Term, class Groups, int... Is>
GPUARRAY_DETAIL_DEVICE void add_rows(const reduction_term<Reducer, Term>& work,
                                     typename Reducer::state& total, const Groups& inputs,
                                     int count, indices<Is...> /*rows*/) {
  if constexpr (divides_quickly<Term>) {
    bool is_certain = true;
    const typename Reducer::input quick[] = {
        static_cast<typename argument_of_op<Reducer, Term>::type>(work.term).template eval<0>(
            quick_element<Groups>{{inputs, Is}, is_certain})...};
    if (is_certain) return add_values(work.reducer, total, quick, count);
  }
  const typename Reducer::input values[] = {
      static_cast<typename argument_of_op<Reducer, Term>::type>(work.term).template eval<0>(
          row_of<Groups>{inputs, Is})...};
  add_values(work.reducer, total, values, count);
}

/// Adds the first `count` rows of `inputs`, which are at least one.
template <int Size, class Reducer, class Term, class Groups>
GPUARRAY_DETAIL_DEVICE void add_group(const reduction_term<Reducer, Term>& work,
                                      typename Reducer::state& total, const Groups& inputs,
                                      int count) {
  add_rows(work, total, inputs, count, make_indices<Size>{});
}

/// Hides that an address is a sum, or else nvcc adds its terms again for each element.
template <class Input>
GPUARRAY_DETAIL_DEVICE cursor summed_up(cursor start) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_in_memory<Input>) {
    asm("" : "+l"(start.first));
    __builtin_assume(__isGlobal(start.first));
  }
#endif
  return start;
}

/// Loads a group of each input, and adds its first `count` rows. If it `is_inner_run`, the words
/// around it belong to its row.
template <int Size, class... Ins, class Reducer, class Term, int... Is>
GPUARRAY_DETAIL_DEVICE void add_turn(const reduction_term<Reducer, Term>& work,
                                     typename Reducer::state& total, const cursor* starts,
                                     int count, bool fills_words, bool is_inner_run,
                                     indices<Is...> /*each*/) {
  constexpr int widest = widest_of(type_list<Ins...>{});
  if constexpr (may_load_words<Size, Ins...> && widest <= reduction_policy::widest_in_words) {
    // It has its own copy of the code, or single loads would be packed into words first.
    if ((fills_words && count == Size) || is_inner_run) {
      record<group<Ins, Size>...> words;
      (load_run(at<Is>(words), starts[Is]), ...);
      return add_group<Size>(work, total, words, Size);
    }
  }
  constexpr bool needs_no_packing =
      may_load_words<Size, Ins...> && ((size_of<Ins> % 4 == 0) && ...);
  record<group<Ins, Size>...> inputs;
  if (count < Size) {
    (at<Is>(inputs).load(starts[Is], count), ...);
  } else if (!needs_no_packing || !fills_words) {
    (at<Is>(inputs).load(starts[Is], Size), ...);
  } else if constexpr (needs_no_packing) {
    (load_whole(at<Is>(inputs), starts[Is]), ...);
  }
  add_group<Size>(work, total, inputs, count);
}

template <class Out, class Reducer, class Term>
GPUARRAY_DETAIL_DEVICE void store_total(const reduction_arguments<Reducer, Term>& args,
                                        const cursor& output,
                                        const typename Reducer::state& total) {
  if constexpr (requires { args.work.reducer.outputs; }) {
    args.work.reducer.store(reinterpret_cast<int64>(output.first), total);
  } else {
    const auto result = convert<Out>(args.work.reducer.finish(total));
    output.front<Out>() = result;
    args.grid.echo.send(result);
  }
}

/// `__threadfence` also waits for an order among all fences, which a ticket does not need.
GPUARRAY_DETAIL_DEVICE void order_memory() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

/// Whether this block is the last of `members` to arrive, and can read what the others stored.
GPUARRAY_DETAIL_DEVICE bool arrives_last(uint32* ticket, uint32 members) {
  unsigned char& verdict = shared_memory[0];  // `merge_lanes` never uses slot 0
  __syncthreads();
  if (threadIdx.x == 0) {
    order_memory();
    const bool is_last = members == 1 || atomicAdd(ticket, 1U) == members - 1;
    if (is_last) order_memory();
    if (is_last && members > 1) *ticket = 0;
    verdict = is_last ? 1 : 0;
  }
  __syncthreads();
  return verdict != 0;
}

/// Merges the states of all lanes and shares of a result into that of lane 0 of one block. Returns
/// whether this is that block.
template <class Reducer>
GPUARRAY_DETAIL_DEVICE bool merge_shares(const Reducer& reducer, const reduction_grid& grid,
                                         typename Reducer::state& total, uint32 lane, uint32 column,
                                         uint32 share) {
  using state = typename Reducer::state;
  constexpr int at_once = sizeof(state) <= 16 ? 4 : 1;
  const auto state_of_block = [&](uint32 number) -> state& {
    const uint32 index = number * grid.results_per_block + column;
    return reinterpret_cast<state*>(grid.states)[index];
  };
  uint32 block = blockIdx.x;                // whose place this block's states take
  uint32 apart = grid.kept_blocks.divisor;  // the places of successive members of a team
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 count = grid.shares;; count = ((count - 1) >> grid.team_shift) + 1) {
    merge_lanes(reducer, total, lane, grid.lanes,
                grid.lanes_are_neighbours ? 1 : grid.results_per_block);
    if (count == 1) return true;
    if (lane == 0) state_of_block(block) = total;
    const uint32 team_size = 1U << grid.team_shift;
    const uint32 first = share & (0 - team_size);
    const uint32 members = count - first < team_size ? count - first : team_size;
    block -= (share - first) * apart;
    // A team's second place is no team's second place on another level.
    if (!arrives_last(grid.tickets + block + apart, members)) return false;

    total = reducer.start();
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 member = lane; member < members; member += at_once * grid.lanes) {
      slot<state> parts[at_once];
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0, next = member; i < at_once; ++i, next += grid.lanes) {
        parts[i].value = next < members ? state_of_block(block + next * apart) : reducer.start();
      }
      GPUARRAY_DETAIL_UNROLL
      for (const slot<state>& part : parts) total = reducer.merge(total, part.value);
    }
    share >>= grid.team_shift;
    apart <<= grid.team_shift;
  }
}

template <class Out, class Reducer, class Term, int Size, class... Ins, int... Is>
GPUARRAY_DETAIL_DEVICE void reduce_thread(const reduction_arguments<Reducer, Term>& args,
                                          type_list<Ins...> /*inputs*/, indices<Is...> /*each*/) {
  using state = typename Reducer::state;
  constexpr int operands = reduction_arguments<Reducer, Term>::count;
  const reduction_grid& grid = args.grid;
  const uint32 outer = grid.inner.quotient(threadIdx.x);
  const uint32 inner = threadIdx.x - outer * grid.inner.divisor;
  const uint32 lane = grid.lanes_are_neighbours ? inner : outer;
  const uint32 share = grid.kept_blocks.quotient(blockIdx.x);
  const uint32 column = grid.lanes_are_neighbours ? outer : inner;
  const uint32 number =
      (blockIdx.x - share * grid.kept_blocks.divisor) * grid.results_per_block + column;
  place<operands> origin{};
  origin.advance(grid.kept, args.kept, 0, grid.kept.rank, number);
  origin.guard[0] = 0;
  const bool has_result = number < grid.kept.threads;

  const auto carried = [&]() -> state& {
    const int64 bytes =
        reinterpret_cast<int64>(cursor::into(args.kept[0], origin.offset[0]).first) -
        reinterpret_cast<int64>(grid.first_result);
    return reinterpret_cast<state*>(grid.carried)[bytes / static_cast<int64>(sizeof(Out))];
  };

  state total = args.work.reducer.start();
  if (grid.resumes && share == 0 && lane == 0 && has_result) total = carried();
  const uint32 share_end = (share + 1) * grid.groups_per_share;
  const uint32 end = share_end < grid.reduced.threads ? share_end : grid.reduced.threads;
  const uint32 limit = grid.reduced.guard_limit[0];
  [[maybe_unused]] const uint32 steps = grid.indices_per_turn >> grid.reduced.step_shift;
  place<operands> here{};
  here.guard[0] = limit;
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 turn = share * grid.groups_per_share + lane; has_result && turn < end;
       turn += grid.lanes) {
    here.guard[0] += grid.indices_per_turn;
    if (here.guard[0] < limit) {
      ((here.offset[1 + Is] += steps * static_cast<uint32>(args.reduced[1 + Is].step)), ...);
    } else {
      here = origin;
      here.advance(grid.reduced, args.reduced, 0, grid.reduced.rank, turn);
    }
    const int count = here.steps_below(here.guard[0], limit, grid.reduced.step_shift, Size);
    if (count == 0) continue;
    const cursor starts[] = {
        summed_up<Ins>(cursor::into(args.reduced[1 + Is], here.offset[1 + Is]))..., {}};
    const bool is_inner_run =
        grid.groups_are_runs && here.guard[0] > 0 && here.guard[0] + Size + widest_access <= limit;
    add_turn<Size, Ins...>(args.work, total, starts, count, grid.groups_fill_words, is_inner_run,
                           indices<Is...>{});
  }

  if (!merge_shares(args.work.reducer, grid, total, lane, column, share)) return;
  if (lane != 0 || !has_result) return;
  if (grid.suspends) {
    carried() = total;
  } else {
    store_total<Out>(args, cursor::into(args.kept[0], origin.offset[0]), total);
  }
}

inline namespace GPUARRAY_DETAIL_COMPILER {

/// A thread loads `Size` elements at a time. With a light state, a bound would only invite ptxas to
/// take more registers than it needs.
template <class Out, class Reducer, class Term, int Size>
__global__ void __launch_bounds__(block_threads, sizeof(typename Reducer::state) >
                                                         reduction_policy::widest_light_state
                                                     ? reduction_policy::resident_blocks - 1
                                                     : 0)
    reduce_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT reduction_arguments<Reducer, Term> args) {
  reduce_thread<Out, Reducer, Term, Size>(args, typename Term::inputs{},
                                          make_indices<Term::inputs::size>{});
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
