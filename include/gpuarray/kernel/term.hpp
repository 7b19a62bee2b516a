// Terms: what a statement does to one element, with no shapes, strides or pointers.
//
// A term is a tree of values. It holds the statement's scalars and functors, and stands for its
// arrays by position: the leaves that read an array are numbered from left to right. Every term has
//   type               its element type;
//   inputs             a type_list of what its leaves read, in order;
//   eval<First>(row)   its value, where `row.input<First + i>()` is the element of its i-th leaf.
#pragma once

#include <gpuarray/kernel/float16.hpp>
#include <gpuarray/kernel/meta.hpp>

namespace gpuarray::detail {

/// 16-bit floats stay `float` between operations.
template <class T>
using compute_t = conditional_t<is_one_of<T, float16, bfloat16>, float, T>;

template <class T>
struct array_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", array_arg, T);
  using type = T;
  using inputs = type_list<T>;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE compute_t<T> eval(const Row& row) const {
    return static_cast<compute_t<T>>(row.template input<First>());
  }
};

/// An operation declares `any_nan` if the sign of a NaN means nothing to it, as in arithmetic. The
/// 16-bit floats that it reads and gives are then converted in fewer GPU instructions.
template <class Op>
concept takes_any_nan = requires { typename Op::any_nan; };

struct quick_float16_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", quick_float16_arg);
  using type = float16;
  using inputs = type_list<float16>;

  quick_float16_arg() = default;
  GPUARRAY_DETAIL_INLINE explicit quick_float16_arg(array_arg<float16> /*leaf*/) {}

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE float eval(const Row& row) const {
    return float16_format::decode(bit_cast<uint16>(float16(row.template input<First>())));
  }
};

/// What `Op` evaluates for its argument `Arg`.
template <class Op, class Arg>
struct argument_of_op {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", argument_of_op, code_argument<Op>, Arg);
  using type = const Arg&;
};
template <takes_any_nan Op>
struct argument_of_op<Op, array_arg<float16>> {
  using type = quick_float16_arg;
};

/// An input with no memory behind it: the value of an element is its offset.
struct position {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", position);
};

/// Reads a `position`. Its operand's strides say which index it counts, so views apply to it.
struct position_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", position_arg);
  using type = int64;
  using inputs = type_list<position>;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE int64 eval(const Row& row) const {
    return row.template input<First>();
  }
};

/// A position that `T`s are generated from, by a method that makes neighbours more cheaply
/// together.
template <class T>
struct counter {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", counter, T);
};

/// `op(first, values)` fills an array of any power-of-two size, of which `first` is a multiple.
template <class T, class Op>
struct generated_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", generated_arg, T, code_argument<Op>);
  using type = T;
  using inputs = type_list<counter<T>>;

  Op op;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE T eval(const Row& row) const {
    const auto place = row.template input<First>();
    if constexpr (is_same<decltype(place), const int64>) {
      T only[1];
      op(place, only);
      return only[0];
    } else {
      return place.generated_by(op);
    }
  }
};

/// An input that is a lazy reduction of `Term`. The evaluator either stores it first or fuses it.
template <class Reducer, class Term>
struct reduced {};

template <class T, class Reducer, class Term>
struct reduced_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", reduced_arg, T, code_argument<Reducer>, Term);
  using type = T;
  using inputs = type_list<reduced<Reducer, Term>>;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE compute_t<T> eval(const Row& row) const {
    return row.template input<First>();
  }
};

template <class T>
struct scalar_arg {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", scalar_arg, T);
  using type = T;
  using inputs = type_list<>;

  compute_t<T> value;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE compute_t<T> eval(const Row& /*row*/) const {
    return value;
  }
};

/// Applies `op` to the `compute_t` values of its arguments. Promotion has already chosen `Result`
/// and converted the arguments.
template <class Result, class Op, class... Args>
struct call {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", call, Result, code_argument<Op>, Args...);
  using type = Result;
  using inputs = join_t<typename Args::inputs...>;
  using root = Op;

  Op op;
  record<Args...> args;

  template <int First, class Row>
  GPUARRAY_DETAIL_INLINE compute_t<Result> eval(const Row& row) const {
    return apply<First>(row, make_indices<sizeof...(Args)>{});
  }

  template <int First, class Row, int... Is>
  GPUARRAY_DETAIL_INLINE compute_t<Result> apply(const Row& row, indices<Is...> /*each*/) const {
    if constexpr (requires { row.is_certain; }) {  // see quick_division.hpp
      return row.template call_op<Args...>(
          op, static_cast<typename argument_of_op<Op, Args>::type>(at<Is>(args))
                  .template eval<First + sum_of_first<Is, Args::inputs::size...>>(row)...);
    } else {
      return op(static_cast<typename argument_of_op<Op, Args>::type>(at<Is>(args))
                    .template eval<First + sum_of_first<Is, Args::inputs::size...>>(row)...);
    }
  }
};

/// The `type` of a term with several results. Its value holds each in its element type.
template <class... Ts>
struct results {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", results, Ts...);
  record<Ts...> values;
};

template <class T>
inline constexpr bool is_results = false;
template <class... Ts>
inline constexpr bool is_results<results<Ts...>> = true;

template <class... Ts>
struct bundle_results {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", bundle_results, Ts...);
  GPUARRAY_DETAIL_INLINE results<Ts...> operator()(const compute_t<Ts>&... values) const {
    return {{{static_cast<Ts>(values)}...}};
  }
};

/// The one output of a masked write. Its term gives `results<T, bool>`: a value, and whether to
/// store it.
template <class T>
struct masked {
  GPUARRAY_DETAIL_NAMED("term.hpp", "", masked, T);
};

template <class Outputs>
inline constexpr bool is_masked = false;
template <class T>
inline constexpr bool is_masked<type_list<masked<T>>> = true;

/// Result `I` of a term of type `T`, rounded to its element type.
template <int I, class T>
GPUARRAY_DETAIL_INLINE auto result_at(const compute_t<T>& value) {
  if constexpr (is_results<T>) {
    return at<I>(value.values);
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace gpuarray::detail
