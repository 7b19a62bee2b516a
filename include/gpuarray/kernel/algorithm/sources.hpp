// What a task reads by the numbers of its elements: a contiguous array, or a term of such arrays.
#pragma once

#include <gpuarray/kernel/flat_reader.hpp>

namespace gpuarray::detail {

template <class Item>
struct stored_items {
  GPUARRAY_DETAIL_NAMED("algorithm/sources.hpp", "", stored_items, Item);
  const Item* first;

  GPUARRAY_DETAIL_INLINE Item operator[](int64 number) const { return first[number]; }

  /// `lanes` threads share the work.
  GPUARRAY_DETAIL_INLINE void prefetch(int64 start, int count, uint32 lane, uint32 lanes) const {
    prefetch_lines(first + start, count * static_cast<int>(sizeof(Item)), lane, lanes);
  }
};

template <class Term>
struct computed_items {
  GPUARRAY_DETAIL_NAMED("algorithm/sources.hpp", "", computed_items, Term);
  using type = typename Term::type;
  static constexpr int inputs = Term::inputs::size;

  int64 addresses[inputs];
  int steps[inputs];  // in bytes; 0 for an input of one element
  Term term;

  GPUARRAY_DETAIL_INLINE stored_t<type> operator[](int64 number) const {
    return evaluate(number, typename Term::inputs{}, make_indices<inputs>{});
  }

  GPUARRAY_DETAIL_INLINE void prefetch(int64 start, int count, uint32 lane, uint32 lanes) const {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < inputs; ++i) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): as in `addressed`
      const auto* first = reinterpret_cast<const void*>(addresses[i] + start * steps[i]);
      prefetch_lines(first, count * steps[i], lane, lanes);
    }
  }

 private:
  template <class... Inputs, int... Is>
  GPUARRAY_DETAIL_INLINE stored_t<type> evaluate(int64 number, type_list<Inputs...> /*inputs*/,
                                                 indices<Is...> /*each*/) const {
    using groups = record<addressed<Inputs>...>;
    const groups elements{{{addresses[Is] + number * steps[Is]}}...};
    return stored_result<0, type, Term>(term.template eval<0>(row_of<groups>{elements, 0}));
  }
};

}  // namespace gpuarray::detail
