// The kernel of a statement whose many inputs share their strides, as shifted slices do.
//
// A thread keeps one offset for all such inputs, where `strided_kernel` needs three registers for
// each. NVRTC is also told which inputs are shifts of which. It then sees that a thread's next
// element reads most of the last one's values, and keeps those in registers.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

struct stencil_policy {
  /// With fewer inputs, before and after equal ones are merged, `strided_kernel` is as fast.
  static constexpr int least_inputs = 9;
  static constexpr int least_distinct_inputs = 8;
  /// Inputs with the same strides share a grid. Only NVRTC makes kernels for several.
  static constexpr int most_grids = 4;
  /// Instructions limit the speed of elements up to this size, so a thread takes two runs of them.
  static constexpr int light_bytes = 4;
  /// The elements that a thread computes before it stores any, if they share values. The first
  /// element of such a run loads all its own.
  static constexpr int run = 8;
  /// For the values that a thread loads before it uses any.
  static constexpr int loading_registers = 32;
  /// Fewer, with more registers each, were slower even for 27 doubles.
  static constexpr int resident_blocks = 4;
  /// The registers for kept values that this leaves. Larger stencils halve the blocks, and those
  /// of over twice the size keep nothing.
  static constexpr int keeping_registers = 54;
  /// The arrays of grid 0 that are fetched ahead.
  static constexpr int most_prefetched = 4;
  /// Shifts beyond these are between planes or arrays, so they would change with the shape.
  static constexpr int most_across = 8;
  static constexpr int most_down = 8;
};

/// An input is what input `source` has `down` steps of the thread later, and `across` elements on.
struct stencil_tap {
  int source;
  int grid;
  int down;
  int across;
};
inline constexpr int tap_members = sizeof(stencil_tap) / sizeof(int);

template <class Outputs, class Term, class Inputs = typename Term::inputs>
inline constexpr bool may_be_stencil = false;
template <class Outputs, class Term, class... Ins>
inline constexpr bool may_be_stencil<Outputs, Term, type_list<Ins...>> =
    sizeof...(Ins) >= stencil_policy::least_inputs && !is_masked<Outputs> &&
    (is_in_memory<Ins> && ...) && widest_of(join_t<Outputs, type_list<Ins...>>{}) <= widest_access;

struct stencil_prefetches {
  const unsigned char* base[stencil_policy::most_prefetched];
  int item_size[stencil_policy::most_prefetched];  // 0 after the last
};

template <class Outputs, class Term, int Grids = 1, int... Taps>
struct stencil_arguments {
  thread_map map;
  stencil_prefetches prefetches;
  /// The outputs, and then for each grid a position that counts elements.
  kernel_operand operands[Outputs::size + Grids];
  const unsigned char* inputs[Term::inputs::size];
  Term term;
};

/// `Numbers` are the members of each input's tap, or none if the shifts are not known.
template <int Inputs, int... Numbers>
struct stencil_taps {
  static constexpr int numbers[] = {Numbers..., 0};

  GPUARRAY_FN static constexpr stencil_tap of(int input) {
    if (sizeof...(Numbers) == 0) return {input, 0, 0, 0};
    const int* own = numbers + int64{tap_members} * input;
    return {own[0], own[1], own[2], own[3]};
  }

  /// Whether the thread's last element has read this input's value.
  GPUARRAY_FN static constexpr bool is_kept(int input) {
    const stencil_tap tap = of(input);
    for (int each = 0; sizeof...(Numbers) > 0 && each < Inputs; ++each) {
      const stencil_tap other = of(each);
      if (other.source == tap.source && other.across == tap.across && other.down == tap.down + 1) {
        return true;
      }
    }
    return false;
  }
};

#if defined(__CUDACC__)

template <class Arguments, class Outputs, class Term, class Taps,
          class Inputs = typename Term::inputs, class = make_indices<Outputs::size>,
          class = make_indices<Inputs::size>>
struct stencil_thread;

template <class Arguments, class... Outs, class Term, class Taps, class... Ins, int... Os,
          int... Is>
struct stencil_thread<Arguments, type_list<Outs...>, Term, Taps, type_list<Ins...>, indices<Os...>,
                      indices<Is...>> {
  using policy = stencil_policy;
  static constexpr int outputs = sizeof...(Outs);
  static constexpr int words = words_of(type_list<Ins...>{});
  static constexpr int new_words = (0 + ... + (Taps::is_kept(Is) ? 0 : words_for(size_of<Ins>)));
  static constexpr int group_size =
      group_size_for(new_words, policy::run, policy::loading_registers);
  static constexpr int run =
      new_words < words && words <= 2 * policy::keeping_registers ? policy::run : group_size;
  using own_place = place<sizeof(Arguments::operands) / sizeof(kernel_operand)>;

  const Arguments& args;
  own_place here;

  /// Where a grid has the thread's element `step`, in elements.
  GPUARRAY_DETAIL_DEVICE int offset_in(int grid, int step) const {
    const kernel_operand& position = args.operands[outputs + grid];
    const auto start = static_cast<uint32>(reinterpret_cast<uint64>(position.base));
    return static_cast<int>(start + here.offset[outputs + grid] +
                            static_cast<uint32>(step) * static_cast<uint32>(position.step));
  }

  template <int I, class Input>
  GPUARRAY_DETAIL_DEVICE void load(group<Input, group_size>& into, int first) const {
    constexpr stencil_tap tap = Taps::of(I);
    const auto* source = reinterpret_cast<const stored_t<Input>*>(args.inputs[tap.source]);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < group_size; ++i) {
      into.items[i].value = (source + offset_in(tap.grid, first + (i + tap.down)))[tap.across];
    }
  }

  /// Computes the thread's elements from `start` on, and stores all but `skipped` of them.
  GPUARRAY_DETAIL_DEVICE void compute_run(int start, int skipped) const {
    record<group<Outs, run>...> values;
    GPUARRAY_DETAIL_UNROLL
    for (int first = 0; first < run; first += group_size) {
      using groups = record<group<Ins, group_size>...>;
      groups inputs;
      (load<Is>(at<Is>(inputs), start + first), ...);
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < group_size; ++i) {
        const auto value = args.term.template eval<0>(row_of<groups>{inputs, i});
        ((at<Os>(values).items[first + i].value = stored_result<Os, Outs, Term>(value)), ...);
      }
    }
    const cursor to[] = {cursor::into(args.operands[Os], here.offset[Os])...};
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < run; ++i) {
      if (i < skipped) continue;
      ((to[Os].template at<stored_t<Outs>>(start + i) = at<Os>(values).items[i].value), ...);
    }
  }

  GPUARRAY_DETAIL_DEVICE void prefetch_ahead() const {
    const int step = here.step_to_prefetch(args.map, threadIdx.x);
    if (step < 0) return;
    const uint32 ahead = args.map.ahead * args.operands[outputs].stride[args.map.ahead_axis];
    const auto offset = static_cast<int>(static_cast<uint32>(offset_in(0, step)) + ahead);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < policy::most_prefetched; ++i) {
      if (args.prefetches.item_size[i] == 0) return;
      prefetch(args.prefetches.base[i] + int64{offset} * args.prefetches.item_size[i]);
    }
  }

  GPUARRAY_DETAIL_DEVICE void run_thread(uint32 number) {
    const thread_map& map = args.map;
    here = own_place::of_thread(map, args.operands, number);
    const int count = number < map.threads ? here.steps(map) : 0;
    if (map.ahead != 0 && count > 0) prefetch_ahead();
    // A run that would pass the end starts earlier, so that every thread has the same shifts.
    GPUARRAY_DETAIL_NO_UNROLL
    for (int done = 0; done < count; done += run) {
      const int start = done < count - run ? done : count - run;
      compute_run(start, done - start);
    }
  }
};

template <class Term>
inline constexpr int resident_stencil_blocks =
    stencil_policy::resident_blocks /
    (words_of(typename Term::inputs{}) > stencil_policy::keeping_registers ? 2 : 1);

inline namespace GPUARRAY_DETAIL_COMPILER {

template <class Outputs, class Term, int Grids = 1, int... Taps>
__global__ void __launch_bounds__(block_threads, resident_stencil_blocks<Term>) stencil_kernel(
    const GPUARRAY_DETAIL_GRID_CONSTANT stencil_arguments<Outputs, Term, Grids, Taps...> args) {
  using thread = stencil_thread<stencil_arguments<Outputs, Term, Grids, Taps...>, Outputs, Term,
                                stencil_taps<Term::inputs::size, Taps...>>;
  thread{args, {}}.run_thread(blockIdx.x * block_threads + threadIdx.x);
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
