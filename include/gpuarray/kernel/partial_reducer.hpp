// A reduction over some of the elements, to be merged with others later.
#pragma once

#include <gpuarray/kernel/reducers.hpp>

namespace gpuarray::detail {
namespace reducer {

/// Its result is the state that `Reducer` has on the CPU.
template <class Reducer>
struct partial {
  GPUARRAY_DETAIL_NAMED("partial_reducer.hpp", "reducer::", partial, code_argument<Reducer>);
  using input = typename Reducer::input;
  using state = typename Reducer::state;
  using result = typename cpu_form_t<Reducer>::state;

  Reducer whole;

  GPUARRAY_DETAIL_INLINE state start() const { return whole.start(); }
  GPUARRAY_DETAIL_INLINE void add(state& total, const input& x) const { whole.add(total, x); }
  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const input (&values)[Size], int count) const {
    add_values(whole, total, values, count);
  }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return whole.merge(a, b);
  }
  GPUARRAY_DETAIL_INLINE result finish(const state& total) const {
    if constexpr (is_same<cpu_form_t<Reducer>, Reducer>) {
      return total;
    } else {
      return whole.widen(total);
    }
  }
};

}  // namespace reducer

template <class Reducer>
struct cpu_form<reducer::partial<Reducer>> {
  using type = reducer::partial<cpu_form_t<Reducer>>;
};

template <class Reducer>
inline constexpr bool ignores_repeats<reducer::partial<Reducer>> = ignores_repeats<Reducer>;

}  // namespace gpuarray::detail
