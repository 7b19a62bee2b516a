// The functor that evaluates a term at computed places.
#pragma once

#include <gpuarray/kernel/flat_reader.hpp>
#include <gpuarray/kernel/wide_divider.hpp>

namespace gpuarray::detail {

/// How a position on one axis moves each of a term's inputs, in elements.
template <int Inputs>
struct one_axis {
  GPUARRAY_DETAIL_NAMED("indexing/gather.hpp", "", one_axis, number_argument<Inputs>);
  int64 steps[Inputs];

  GPUARRAY_DETAIL_INLINE void advance(int64 place, int64 (&offsets)[Inputs]) const {
    GPUARRAY_DETAIL_UNROLL
    for (int input = 0; input < Inputs; ++input) offsets[input] += place * steps[input];
  }
};

/// The same for a number in C order among several axes. Axis 0 is the innermost.
template <int Inputs>
struct flattened_axes {
  GPUARRAY_DETAIL_NAMED("indexing/gather.hpp", "", flattened_axes, number_argument<Inputs>);
  int64 inner_rank;
  wide_divider extents[max_rank - 1];
  one_axis<Inputs> inner[max_rank - 1];
  one_axis<Inputs> outermost;

  GPUARRAY_DETAIL_INLINE void advance(int64 number, int64 (&offsets)[Inputs]) const {
    GPUARRAY_DETAIL_NO_UNROLL
    for (int axis = 0; axis < static_cast<int>(inner_rank); ++axis)
      inner[axis].advance(extents[axis].split(number), offsets);
    outermost.advance(number, offsets);
  }
};

/// One element of a table, read when a term asks for it. It acts as a `group` of one.
template <class Input>
struct table_element {
  const void* first;
  int64 offset;

  GPUARRAY_DETAIL_INLINE value_t<Input> operator[](int /*index*/) const {
    if constexpr (is_counted<Input>) {
      return offset;
    } else {
      using stored = stored_t<Input>;
      const stored* place = static_cast<const stored*>(first) + offset;
#if defined(__CUDA_ARCH__)
      // No kernel writes to its tables. Knowing that, a thread loads ahead of its earlier stores.
      if constexpr (sizeof(stored) == alignof(stored) && sizeof(stored) <= 8) {
        const auto bits = __ldg(reinterpret_cast<const unsigned_of_size<sizeof(stored)>*>(place));
        slot<stored> loaded;
        memcpy(static_cast<void*>(&loaded), &bits, sizeof bits);
        return static_cast<value_t<Input>>(loaded.value);
      } else  // NOLINT(readability-else-after-return): or nvcc warns of what follows
#endif
      {
        return static_cast<value_t<Input>>(*place);
      }
    }
  }
};

/// Its arguments are a position for each of `Axes`, and then, for each input of `Term`, the offset
/// that it has where all those are 0.
template <class Term, class... Axes>
struct gather {
  GPUARRAY_DETAIL_NAMED("indexing/gather.hpp", "", gather, Term, Axes...);
  static constexpr int count = Term::inputs::size;
  using value = compute_t<typename Term::type>;

  const void* first[count];
  record<Axes...> axes;
  Term term;

  template <class... Numbers>
  GPUARRAY_DETAIL_INLINE value operator()(Numbers... each) const {
    const int64 numbers[] = {each...};
    return evaluate(numbers, typename Term::inputs{}, make_indices<count>{},
                    make_indices<sizeof...(Axes)>{});
  }

 private:
  template <class... Inputs, int... Is, int... As>
  GPUARRAY_DETAIL_INLINE value evaluate(const int64* numbers, type_list<Inputs...> /*inputs*/,
                                        indices<Is...> /*each*/, indices<As...> /*axes*/) const {
    int64 offsets[] = {numbers[sizeof...(Axes) + Is]...};
    (at<As>(axes).advance(numbers[As] < 0 ? 0 : numbers[As], offsets), ...);
    using groups = record<table_element<Inputs>...>;
    const groups inputs{{{first[Is], offsets[Is]}}...};
    return term.template eval<0>(row_of<groups>{inputs, 0});
  }
};

template <class Term>
inline constexpr bool has_gather = false;
template <class Result, class Op, class... Args>
inline constexpr bool has_gather<call<Result, Op, Args...>> = (has_gather<Args> || ...);
template <class Result, class... Parts, class... Args>
inline constexpr bool has_gather<call<Result, gather<Parts...>, Args...>> = true;
template <class T, class Reducer, class Term>
inline constexpr bool has_gather<reduced_arg<T, Reducer, Term>> = has_gather<Term>;

}  // namespace gpuarray::detail
