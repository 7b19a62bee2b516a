// What counts as an array or an expression, and how expressions are built from them.
#pragma once

#include <gpuarray/array/handle.hpp>
#include <gpuarray/array/size_limit.hpp>
#include <gpuarray/core/element.hpp>
#include <gpuarray/core/sealed.hpp>
#include <gpuarray/eval/tree.hpp>
#include <gpuarray/kernel/convert.hpp>
#include <gpuarray/kernel/rounding_cast.hpp>

#include <type_traits>
#include <utility>

namespace gpuarray {

template <class T>
class gpu_array;
template <class T>
class array_view;
template <class Term>
class expression;

namespace detail {

template <class Term>
using expression_of = expression<sealed_t<Term>>;

template <class X>
inline constexpr bool is_array_handle = false;
template <class T>
inline constexpr bool is_array_handle<gpu_array<T>> = true;
template <class T>
inline constexpr bool is_array_handle<array_view<T>> = true;
template <class X>
inline constexpr bool is_expression = false;
template <class Term>
inline constexpr bool is_expression<expression<Term>> = true;

/// A trait and not a member, which users would see.
template <class X>
struct term_for {};
template <class T>
struct term_for<gpu_array<T>> {
  using type = array_arg<kernel_t<T>>;
};
template <class T>
struct term_for<array_view<T>> : term_for<gpu_array<T>> {};
template <class Term>
struct term_for<expression<Term>> {
  using type = typename Term::term;
};

template <class X>
using term_t = typename term_for<std::remove_cvref_t<X>>::type;
template <class X>
using element_t = typename term_t<X>::type;

}  // namespace detail

/// An array or a view: something with memory.
template <class X>
concept array_handle = detail::is_array_handle<std::remove_cvref_t<X>>;
/// An array, a view or an expression, with or without `const` and a reference.
template <class X>
concept array_like = array_handle<X> || detail::is_expression<std::remove_cvref_t<X>>;

/// An `array_like` of `bool`.
template <class X>
concept mask_like = array_like<X> && std::is_same_v<detail::element_t<X>, bool>;
/// An `array_like` of integers.
template <class X>
concept integer_array_like = array_like<X> && detail::is_integer<detail::element_t<X>>;
/// An `array_like` of numbers or `bool`, not of structs.
template <class X>
concept numeric_array_like =
    array_like<X> && (detail::kind_of<detail::element_t<X>> != detail::kind::other);
/// An array or a view of complex numbers.
template <class X>
concept complex_handle = array_handle<X> && detail::is_complex<detail::element_t<X>>;

/// The array that holds the values of `X`.
template <class X>
using array_of_t = gpu_array<typename std::remove_cvref_t<X>::value_type>;

namespace detail {

/// Another kind of array, such as a distributed one. Its `term_for` says how to read it.
template <class X>
concept is_other_handle = requires(const X& x) { term_for<std::remove_cvref_t<X>>::term_of(x); };

template <class X>
decltype(auto) term_of(const X& x) {
  if constexpr (array_handle<X>) {
    return term_t<X>{};
  } else if constexpr (is_other_handle<X>) {
    return term_for<X>::term_of(x);
  } else {
    return (access::tree(x).term);
  }
}

/// Operands are moved out of a temporary, so that `a = f(a)` can tell that nothing else sees `a`.
template <class X>
void add_operands(tree_builder& builder, X&& x) {
  if constexpr (is_same<X, array_ref>) {
    builder.add(std::forward<X>(x));
  } else if constexpr (array_handle<X> && std::is_reference_v<X>) {
    builder.add(lent_elements(x));  // a named scalar stays as it is when its array is written
  } else if constexpr (array_handle<X>) {
    builder.add(access::ref(std::forward<X>(x)));
  } else if constexpr (is_other_handle<X>) {
    builder.add(term_for<std::remove_cvref_t<X>>::elements_of(x));
  } else if constexpr (!std::is_reference_v<X> &&
                       !std::is_const_v<std::remove_reference_t<decltype(access::tree(x))>>) {
    builder.take(access::tree(x).whole, access::tree(x).inputs);
  } else {
    builder.add(access::tree(x).whole, access::tree(x).inputs);
  }
}

/// For a first argument that is a temporary with many operands.
template <class Term, class First, class... Xs>
  requires tree<typename First::term>::is_on_heap
expression_of<Term> make_expression(const Term& term, expression<First>&& first, Xs&&... xs) {
  expression_of<Term> result(term, access{});
  tree<Term>& built = access::tree(result);
  tree<typename First::term>& start = access::tree(first);
  const bool can_take = !start.inputs[0].is_outside_capture();
  if (can_take) built.inputs.start_with(start.inputs);
  tree_builder builder(built.whole, built.inputs.data());
  can_take ? builder.skip(start.whole, start.count) : builder.add(start.whole, start.inputs);
  (add_operands(builder, std::forward<Xs>(xs)), ...);
  return result;
}

template <class Term, class... Xs>
expression_of<Term> make_expression(const Term& term, Xs&&... xs) {
  expression_of<Term> result(term, access{});
  [[maybe_unused]] tree_builder builder(access::tree(result).whole,
                                        access::tree(result).inputs.data());
  (add_operands(builder, std::forward<Xs>(xs)), ...);
  return result;
}

template <array_like X>
expression_of<term_t<X>> as_expression(X&& x) {
  return make_expression(term_of(x), std::forward<X>(x));
}

template <class K>
expression_of<scalar_arg<K>> make_scalar(const compute_t<K>& value) {
  return make_expression(scalar_arg<K>{value});
}

/// Broadcasts the arguments against each other.
template <class Result, class Op, array_like... Xs>
auto make_call(const Op& op, Xs&&... xs) {
  using term = call<Result, Op, term_t<Xs>...>;
  if constexpr (is_oversized<term>) {
    expression_of<oversized<Result>> result({}, access{});
    tree_builder builder(access::tree(result).whole, nullptr);
    (builder.skip({xs.shape(), xs.device()}, 0), ...);
    return result;
  } else {
    return make_expression(term{op, {{term_of(xs)}...}}, std::forward<Xs>(xs)...);
  }
}

/// An expression of shape `view.extents` whose elements are their own offsets in `view`.
template <class Term = position_arg>
expression_of<Term> make_position(const layout& view, const Term& term = {}) {
  expression_of<Term> result(term, access{});
  tree<Term>& built = access::tree(result);
  built.whole.extents = view.extents;
  built.inputs[0].view = view;
  built.inputs[0].is_position = true;
  return result;
}

/// An expression of shape `extents` whose elements are their index along `axis`.
template <class Term = position_arg>
expression_of<Term> index_along(const shape& extents, int axis) {
  layout view = stretched({{}, {}, 0, 1}, extents);
  view.steps[axis] = 1;
  return make_position<Term>(view);
}

/// `astype`. Unlike promotion, it rounds a 16-bit value on the way in and on the way out.
template <class K, array_like X>
auto cast_to(X&& x) {
  using from = element_t<X>;
  static_assert(is_same<K, from> || (kind_of<K> != kind::other && kind_of<from> != kind::other),
                "gpuarray: astype converts only between number types; use ga::vectorize");
  if constexpr (is_same<K, from> && (!is_half<K> || array_handle<X>)) {
    return as_expression(std::forward<X>(x));
  } else {
    return make_call<K>(rounding_cast<K, from>{}, std::forward<X>(x));
  }
}

/// Refuses, at compile time, a write that would drop a fraction or an imaginary part.
template <class To, class From>
constexpr bool check_storable() {
  constexpr bool numbers = kind_of<To> != kind::other && kind_of<From> != kind::other;
  constexpr bool storable =
      is_same<To, From> ||
      (numbers && (kind_of<From> <= kind_of<To> || (is_integer<From> && is_integer<To>)));
  static_assert(!is_results<From>,
                "gpuarray: this expression has several results; pass it to ga::eval or ga::tie");
  static_assert(storable || is_results<From>,
                "gpuarray: these values are of a higher kind than the array that receives them "
                "(bool < integer < real < complex); convert them with astype<T>()");
  return storable;
}

}  // namespace detail
}  // namespace gpuarray
