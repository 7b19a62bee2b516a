// From a reduction's arguments to its result or its lazy expression.
#pragma once

#include <gpuarray/array/array_view.hpp>
#include <gpuarray/eval/reduction.hpp>
#include <gpuarray/eval/reduction_node.hpp>
#include <gpuarray/kernel/float_variance.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace gpuarray {

/// The type of `keepdims`.
struct keepdims_t {
  /// There is no default constructor, so that `sum(x, {})` can only mean a list of axes.
  constexpr explicit keepdims_t(none_t /*tag*/) {}
};

/// As the last argument of a reduction, keeps the reduced axes with extent 1, and makes it lazy.
inline constexpr keepdims_t keepdims{none};

/// One axis, a list of them, or `none` for all.
struct axis_choice {
  axis_choice() = default;

  // NOLINTBEGIN(google-explicit-constructor): it stands for any of these

  /// All axes.
  axis_choice(none_t /*all*/) : is_all(true) {}
  /// One axis, or several in braces.
  template <integer_like First, integer_like... Rest>
  axis_choice(First first, Rest... rest) : chosen(first, rest...) {}
  /// The axes in a container.
  template <class List>
    requires(!integer_like<List> && std::is_convertible_v<const List&, axes>)
  axis_choice(const List& list) : chosen(list) {}
  /// Does not compile: an array or a real number is not an axis.
  template <class Mistake>
    requires(array_like<Mistake> || (scalar_like<Mistake> && !integer_like<Mistake>))
  axis_choice(const Mistake& /*value*/) {
    static_assert(detail::never<Mistake>,
                  "gpuarray: a reduction's second argument is an axis, which must be an integer; "
                  "to compare elements one by one, use ga::maximum or ga::minimum");
  }
  // NOLINTEND(google-explicit-constructor)

  axes chosen;          ///< The axes, unless all are meant.
  bool is_all = false;  ///< True for `none`.
};

namespace detail {

inline axis_set axes_of(const axis_choice& along, const shape& extents) {
  return along.is_all ? axis_set::all(extents) : axis_set(along.chosen, extents);
}

/// The elements of one result.
struct reduction_span {
  shape extents;
  axis_set axes;

  std::int64_t size() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < extents.size(); ++axis)
      count *= axes.contains(axis) ? extents[axis] : 1;
    return count;
  }

  void require_elements(const char* name) const {
    if (size() == 0) {
      fail<value_error>({name, " has no value for no elements, and a reduced axis of shape ",
                         extents, " is empty"});
    }
  }

  /// Counts the elements of each result in C order.
  layout numbering() const {
    layout view{extents, extents, 0, 1};
    std::int64_t step = 1;
    for (int axis = extents.size() - 1; axis >= 0; --axis) {
      view.steps[axis] = axes.contains(axis) ? std::exchange(step, step * extents[axis]) : 0;
    }
    return view;
  }
};

/// What a recipe makes of its input: a reducer, the expression that feeds it, and the element type
/// of the result.
template <class Result, class Reducer, class Term>
struct prepared_reduction {
  Reducer reducer;
  expression_of<Term> input;
};

/// An expression of 16-bit floats is rounded first, as if it had been stored.
template <class Result, class Reducer, array_like X>
auto prepare(const Reducer& reducer, X&& x) {
  using element = element_t<X>;
  using in_floats = reducer::in_floats<Reducer, !is_half<Result>>;
  if constexpr (!is_same<cpu_form_t<in_floats>, in_floats>) {
    return prepare<Result>(in_floats::of(reducer), std::forward<X>(x));
  } else if constexpr (is_half<element> && !is_same<term_t<X>, array_arg<element>>) {
    using rounding = conditional_t<takes_any_nan<Reducer>, quick_rounding<element>,
                                   rounding_cast<element, element>>;
    auto stored = make_call<element>(rounding{}, std::forward<X>(x));
    return prepared_reduction<Result, Reducer, term_t<decltype(stored)>>{reducer,
                                                                         std::move(stored)};
  } else {
    return prepared_reduction<Result, Reducer, term_t<X>>{reducer,
                                                          as_expression(std::forward<X>(x))};
  }
}

template <class Result, class... Terms>
struct reduced_array {
  using type = gpu_array<public_t<Result>>;
};
/// What `run_now` gives for a reduction of `Xs`.
template <class Result, class... Xs>
using reduced_t = typename reduced_array<Result, term_t<Xs>...>::type;
/// The same by a recipe. Naming it is no error for any `X`, since another overload may win.
template <class Recipe, class X>
using reduced_by_t = reduced_t<typename Recipe::template result_for<element_t<X>>, X>;

template <class Result, class Reducer, class Term>
call_item_for_a_number<gpu_array<public_t<Result>>> run_now(
    prepared_reduction<Result, Reducer, Term> work, axis_set along) {
  const device where = work.input.device();
  reduction_node<Reducer, Term> node(work.reducer, std::move(access::tree(work.input)), where,
                                     along, reduction_loops_of<Result, Reducer, Term>);
  array_ref result = run_reduction(node, node.operands);
  result.view = without_axes(result.view, along);
  gpu_array<public_t<Result>> total(std::move(result), access{});
  access::handle(total).mark_as_result();
  return total;
}

template <class Result, class Reducer, class Term>
expression_of<reduced_arg<Result, Reducer, Term>> defer(
    prepared_reduction<Result, Reducer, Term> work, axis_set along) {
  using stored = typename Reducer::result;
  const device where = work.input.device();
  std::shared_ptr<buffer> node = std::make_shared<reduction_node<Reducer, Term>>(
      work.reducer, std::move(access::tree(work.input)), where, along,
      reduction_loops_of<stored, Reducer, Term>);
  const layout view =
      contiguous_layout(static_cast<deferred&>(*node).result_shape(), sizeof(stored));
  expression_of<reduced_arg<Result, Reducer, Term>> result({}, access{});
  tree_builder(access::tree(result).whole, access::tree(result).inputs.data())
      .add(array_ref{std::move(node), view});
  return result;
}

/// `recipe(x, span)` returns a `prepared_reduction`.
template <bool Lazy, class Recipe, array_like X>
auto apply_reduction(const Recipe& recipe, X&& x, const axis_choice& along) {
  const reduction_span span{x.shape(), axes_of(along, x.shape())};
  if constexpr (Lazy) {
    return defer(recipe(std::forward<X>(x), span), span.axes);
  } else {
    return run_now(recipe(std::forward<X>(x), span), span.axes);
  }
}

}  // namespace detail
}  // namespace gpuarray
