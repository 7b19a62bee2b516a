// Adds elements to several results at once, in unrolled code. The compiler then sees which loads
// and operations the results have in common, and does each of them once.
//
// The elements come from a source. Its `take<Size>(first)` gives a group, whose `element(cell, i)`
// is element `first + i` of that cell's result, and its `skip(count)` moves it on.
#pragma once

#include <gpuarray/kernel/float_reducers.hpp>
#include <gpuarray/kernel/reduce.hpp>

namespace gpuarray::detail {

struct fold_policy {
  /// The elements of each sum that are in registers together: 16 bytes of floats.
  static constexpr int group_size = 4;
  /// So many are summed before they join the total. Each group is a tree, so an element passes
  /// through five roundings, where it passes through four to eighteen in NumPy's blocks.
  static constexpr int longest_run = 4 * group_size;
  /// Up to this many elements, plain sums of runs round less often than NumPy's blocks do.
  static constexpr int longest_plain_sum = 128;
};

#if defined(__CUDACC__)

/// Stands for a sum of real or complex numbers where instructions are the limit. It takes whole
/// runs. Unless the sum `IsShort`, it collects the rounding errors of adding those.
template <class T, bool IsShort, bool Divides>
struct sum_of_runs {
  using input = T;
  using result = T;
  struct state {
    T total;
    T error;
  };

  real_t<T> divisor;

  GPUARRAY_DETAIL_DEVICE state start() const { return {T(0), T(0)}; }
  GPUARRAY_DETAIL_DEVICE void add_run(state& s, T run) const {
    const T total = op::add{}(s.total, run);
    if constexpr (!IsShort) s.error += op::add{}(op::subtract{}(s.total, total), run);
    s.total = total;
  }
  GPUARRAY_DETAIL_DEVICE state merge(state a, const state& b) const {
    a.error += b.error;
    add_run(a, b.total);
    return a;
  }
  GPUARRAY_DETAIL_DEVICE T finish(const state& s) const {
    if constexpr (is_complex<T>) {
      return {part(s.total.real(), s.error.real()), part(s.total.imag(), s.error.imag())};
    } else {
      return part(s.total, s.error);
    }
  }

  /// An infinite total has no meaningful error.
  GPUARRAY_DETAIL_DEVICE real_t<T> part(real_t<T> total, real_t<T> error) const {
    if (!IsShort && without_sign(error) <= real_max<real_t<T>>) total += error;
    return Divides ? op::divide{}(total, divisor) : total;
  }
};

template <class... Floats>
__device__ GPUARRAY_DETAIL_NOINLINE float norm_in_double(Floats... values) {
  if (((values == 0) && ...)) return 0;
  return static_cast<float>(rounded::sqrt((... + times(double{values}, double{values}))));
}

/// Stands for the norm of so few floats that they come as one group.
struct short_norm {
  using input = float;
  using state = float;
  using result = float;

  GPUARRAY_DETAIL_DEVICE float start() const { return 0; }
  template <int Size>
  GPUARRAY_DETAIL_DEVICE void add_all(float& root, const float (&values)[Size],
                                      int /*count*/) const {
    root = of(values, make_indices<Size>{});
  }
  GPUARRAY_DETAIL_DEVICE float finish(float root) const { return root; }

  template <int... Is>
  GPUARRAY_DETAIL_DEVICE static float of(const float* values, indices<Is...> /*each*/) {
    float squares = 0;
    ((squares = libm::fma(values[Is], values[Is], squares)), ...);
    return has_full_precision(squares) ? rounded::sqrt(squares) : norm_in_double(values[Is]...);
  }
};

/// The reducer that folds `Length` elements in place of that of a part. 0 stands for any number.
template <class Tiling, int Part, int Length, class Reducer>
GPUARRAY_DETAIL_DEVICE auto folding_form([[maybe_unused]] const Reducer& how) {
  using input = typename Reducer::input;
  if constexpr (is_floating<real_t<input>> && requires { how.divisor; }) {
    constexpr bool is_short = Length > 0 && Length <= fold_policy::longest_plain_sum;
    constexpr bool divides = (Tiling::layout.dividing_parts >> Part & 1) != 0;
    return sum_of_runs<input, is_short, divides>{static_cast<real_t<input>>(how.divisor)};
  } else if constexpr (is_same<cpu_form_t<Reducer>, reducer::norm<float>> && Length > 0 &&
                       Length <= 2 * fold_policy::group_size) {
    return short_norm{};
  } else if constexpr (is_same<Reducer, reducer::in_floats<reducer::norm<input>, true>>) {
    return reducer::in_floats<reducer::norm<input>, false>{};
  } else {
    return how;
  }
}

/// Other reducers have work to do for each group, and more of it if their state is large.
template <class Reducer>
inline constexpr int fold_group_size =
    (sizeof(typename Reducer::state) > 16 ? 4 : 2) * fold_policy::group_size;
template <class T, bool IsShort, bool Divides>
inline constexpr int fold_group_size<sum_of_runs<T, IsShort, Divides>> = fold_policy::group_size;

template <int Count, class T>
GPUARRAY_DETAIL_DEVICE T sum_as_tree(const T* values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    constexpr int half = (Count + 1) / 2;
    return op::add{}(sum_as_tree<half>(values), sum_as_tree<Count - half>(values + half));
  }
}

/// Takes a group of elements from `first` on, of `count`.
template <class Reducer, int Cells, class Source, int... Is>
GPUARRAY_DETAIL_DEVICE void fold_group(const Reducer& reducer,
                                       slot<typename Reducer::state> (&totals)[Cells],
                                       slot<typename Reducer::input> (&runs)[Cells],
                                       const Source& source, int first, int count,
                                       indices<Is...> /*each*/) {
  constexpr int size = sizeof...(Is);
  const auto taken = source.template take<size>(first);
  GPUARRAY_DETAIL_UNROLL
  for (int cell = 0; cell < Cells; ++cell) {
    const typename Reducer::input values[] = {taken.element(cell, Is)...};
    auto& total = totals[cell].value;
    if constexpr (auto& run = runs[cell].value; requires { reducer.add_run(total, run); }) {
      const auto part = sum_as_tree<size>(values);
      run = first % fold_policy::longest_run == 0 ? part : op::add{}(run, part);
      const int end = first + size;
      if (end == count || end % fold_policy::longest_run == 0) reducer.add_run(total, run);
    } else {
      add_values(reducer, total, values, size);
    }
  }
}

template <class Reducer, int Cells>
GPUARRAY_DETAIL_DEVICE void start_totals(const Reducer& reducer,
                                         slot<typename Reducer::state> (&totals)[Cells]) {
  GPUARRAY_DETAIL_UNROLL
  for (int cell = 0; cell < Cells; ++cell) totals[cell].value = reducer.start();
}

/// Takes the next `Count` elements.
template <int Count, class Reducer, int Cells, class Source>
GPUARRAY_DETAIL_DEVICE void fold(const Reducer& reducer,
                                 slot<typename Reducer::state> (&totals)[Cells],
                                 const Source& source) {
  constexpr int size = fold_group_size<Reducer>;
  constexpr int whole = Count - Count % size;
  slot<typename Reducer::input> runs[Cells];
  if constexpr (whole > 0) {
    GPUARRAY_DETAIL_UNROLL
    for (int first = 0; first < whole; first += size) {
      fold_group(reducer, totals, runs, source, first, Count, make_indices<size>{});
    }
  }
  if constexpr (whole < Count) {
    fold_group(reducer, totals, runs, source, whole, Count, make_indices<Count - whole>{});
  }
}

/// Takes fewer than `2 * Step` elements, by the binary digits of their count.
template <int Step, class Reducer, int Cells, class Source>
GPUARRAY_DETAIL_DEVICE void fold_rest(const Reducer& reducer,
                                      slot<typename Reducer::state> (&totals)[Cells],
                                      Source& source, int count) {
  if ((count & Step) != 0) {
    fold<Step>(reducer, totals, source);
    source.skip(Step);
  }
  if constexpr (Step > 1) fold_rest<Step / 2>(reducer, totals, source, count);
}

/// Takes any number of elements. `Step` is a power of two.
template <int Step, class Reducer, int Cells, class Source>
GPUARRAY_DETAIL_DEVICE void fold_in_steps(const Reducer& reducer,
                                          slot<typename Reducer::state> (&totals)[Cells],
                                          Source source, int count) {
  GPUARRAY_DETAIL_NO_UNROLL
  for (int left = count / Step; left > 0; --left) {
    fold<Step>(reducer, totals, source);
    source.skip(Step);
  }
  fold_rest<Step / 2>(reducer, totals, source, count);
}

template <class Reducer, class Term, class Row>
GPUARRAY_DETAIL_DEVICE auto element_of(const reduction_term<Reducer, Term>& work, const Row& row) {
  return static_cast<typename argument_of_op<Reducer, Term>::type>(work.term).template eval<0>(row);
}

#endif

}  // namespace gpuarray::detail
