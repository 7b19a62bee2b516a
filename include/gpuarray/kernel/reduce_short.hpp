// The kernel for results of very few elements, where finding a thread's place would cost more than
// the elements do. A thread takes a series of results, and keeps the inputs that they share.
#pragma once

#include <gpuarray/kernel/reduce.hpp>

namespace gpuarray::detail {

struct short_reduction_policy {
  /// A thread holds two groups at a time: two results, or the halves of one.
  static constexpr int group_size = 4;
  static constexpr int longest_result = 2 * group_size;
  /// A series of results spreads the cost of a thread's start, as far as this many threads remain.
  static constexpr int least_threads = reduction_policy::filling_blocks / 2 * block_threads;
  /// Where memory is the limit, a series is this many rounds of what a thread holds.
  static constexpr int most_rounds = 4;
  /// Between all pairs of two sets, instructions are the limit, and it is longer.
  static constexpr int longest_series = 32;
};

#if defined(__CUDACC__)

template <class Out, class Reducer, class Term, class... Ins, int... Is>
GPUARRAY_DETAIL_DEVICE void reduce_series(const reduction_arguments<Reducer, Term>& args,
                                          type_list<Ins...> /*inputs*/, indices<Is...> /*each*/) {
  constexpr int size = short_reduction_policy::group_size;
  const reduction_grid& grid = args.grid;
  const uint32 number = blockIdx.x * block_threads + threadIdx.x;
  if (number >= grid.kept.threads) return;
  auto here = place<1 + sizeof...(Ins)>::of_thread(grid.kept, args.kept, number);
  const int results = here.steps(grid.kept);
  cursor output = cursor::into(args.kept[0], here.offset[0]);

  // Neighbouring threads often share an input's series, and so prefetch all of it between them.
  [[maybe_unused]] const auto prefetch_one = [&](bool has_memory, int operand) {
    if (!has_memory || grid.kept.step_shift != 0) return;
    cursor series = cursor::into(args.kept[operand], here.offset[operand]);
    series.skip(
        clamped(static_cast<int>(threadIdx.x % short_reduction_policy::longest_series), results));
    prefetch(series.first);
  };
  (prefetch_one(is_in_memory<Ins>, 1 + Is), ...);

  const auto length = static_cast<int>(grid.reduced.guard_limit[0]);
  const bool is_halved = length > size;
  const int counts[2] = {is_halved ? size : length, is_halved ? length - size : length};
  record<group<Ins, size>...> groups[2];
  GPUARRAY_DETAIL_NO_UNROLL
  for (int left = results; left > 0; --left) {
    [[maybe_unused]] const auto load = [&](auto& first, auto& second, int operand) {
      const auto step = static_cast<uint32>(args.kept[operand].step);
      if (step == 0 && left < results) return;
      const kernel_operand& input = args.reduced[operand];
      uint32& offset = here.offset[operand];
      const uint32 apart = is_halved ? size * static_cast<uint32>(input.step) : left > 1 ? step : 0;
      if (!may_load_words<size, Ins...> || !grid.groups_fill_words) {
        first.load(cursor::into(input, offset), counts[0]);
        second.load(cursor::into(input, offset + apart), counts[1]);
      } else if constexpr (may_load_words<size, Ins...>) {
        load_whole(first, cursor::into(input, offset));
        load_whole(second, cursor::into(input, offset + apart));
      }
      offset += is_halved ? step : 2 * step;
    };
    (load(at<Is>(groups[0]), at<Is>(groups[1]), 1 + Is), ...);

    typename Reducer::state total = args.work.reducer.start();
    add_group<size>(args.work, total, groups[0], counts[0]);
    if (!is_halved) {
      store_total<Out>(args, output, total);
      if (--left == 0) return;
      output.skip(1);
      total = args.work.reducer.start();
    }
    add_group<size>(args.work, total, groups[1], counts[1]);
    store_total<Out>(args, output, total);
    output.skip(1);
  }
}

inline namespace GPUARRAY_DETAIL_COMPILER {

/// The reduced axes are one, which no blocks share.
template <class Out, class Reducer, class Term>
__global__ void __launch_bounds__(block_threads) short_reduce_kernel(
    const GPUARRAY_DETAIL_GRID_CONSTANT reduction_arguments<Reducer, Term> args) {
  reduce_series<Out>(args, typename Term::inputs{}, make_indices<Term::inputs::size>{});
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
