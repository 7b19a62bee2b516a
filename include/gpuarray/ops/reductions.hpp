// The public reductions. `f(x)` and `f(x, axes)` run at once and return an array, without waiting.
// With `ga::keepdims` they return a lazy expression.
#pragma once

#include <gpuarray/ops/blas_hook.hpp>
#include <gpuarray/ops/compare.hpp>
#include <gpuarray/ops/math.hpp>
#include <gpuarray/ops/operators.hpp>
#include <gpuarray/ops/reduction_recipes.hpp>
#include <gpuarray/ops/vectorize.hpp>
#include <gpuarray/ops/views.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpuarray {

/// `var(x, ga::ddof(1))` divides by the count less one.
struct ddof {
  /// The divisor is the count less this.
  constexpr explicit ddof(double lost_degrees) : value(lost_degrees) {}
  double value;  ///< The degrees of freedom that are lost.
};

/// NumPy's default `ord`. <gpuarray/linalg.hpp> has the overloads of `norm` for the others.
struct norm_order {
  // NOLINTBEGIN(google-explicit-constructor): it stands for the argument

  /// The Euclidean norm.
  norm_order(none_t /*euclidean*/) {}
  /// Does not compile: other orders need <gpuarray/linalg.hpp>.
  template <class Mistake, class... More>
    requires(!std::is_same_v<Mistake, none_t> && !std::is_same_v<Mistake, keepdims_t> &&
             !std::is_same_v<Mistake, norm_order>)
  norm_order(const Mistake& /*first*/, const More&... /*rest*/) {
    static_assert(detail::never<Mistake>,
                  "gpuarray: norm's second argument is NumPy's ord, which needs "
                  "<gpuarray/linalg.hpp> unless it is ga::none; axes come third, as in "
                  "norm(x, ga::none, 1)");
  }
  // NOLINTEND(google-explicit-constructor)
};

namespace detail {

template <class F, class T>
concept folds =
    requires(const F& functor, const T& value) { static_cast<T>(functor(value, value)); };

template <class K, class F, class Identity>
struct user_recipe {
  const F& functor;
  const Identity& identity;

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    static_assert(
        folds<F, compute_t<K>>,
        "gpuarray: reduce needs a const operator that makes one element of two; convert the "
        "elements first with astype or vectorize");
    using how = reducer::user<compute_t<K>, op::user<K, F>>;
    return prepare<K>(how{{}, {functor}, scalar_as<K>(identity)}, std::forward<X>(x));
  }
};

/// The shapes in which two arrays meet for `dot`: the axes of `a` but its last, those of `b` but
/// the one that is summed over, and then that one.
struct dot_axes {
  axes added_to_a;
  int summed_in_b;

  dot_axes(const shape& a, const shape& b) : summed_in_b(b.size() > 1 ? -2 : -1) {
    if (a[-1] != b[summed_in_b]) {
      fail<shape_error>(
          {"dot cannot pair shapes ", a, " and ", b, ": ", a[-1], " is not ", b[summed_in_b]});
    }
    for (int axis = 1; axis < b.size(); ++axis) added_to_a.push_back(a.size() - 2 + axis);
  }
};

template <class A, class B>
using dot_t = reduced_t<typename recipe::dot<A, B>::result, A, B>;

/// The recipe gives -1 for a result that has only NaNs.
template <bool Greatest, array_like X>
auto arg_extremum_past_nans(const char* name, X&& x, const axis_choice& along) {
  auto found =
      apply_reduction<false>(recipe::arg_extremum<Greatest, true>{}, std::forward<X>(x), along);
  if (found.size() > 0 &&
      apply_reduction<false>(recipe::extremum<false, false>{}, found, none).item() < 0) {
    fail<value_error>({name, " has no value where every element is NaN"});
  }
  return found;
}

}  // namespace detail

#define GPUARRAY_DETAIL_REDUCTION(name, ...)                                                    \
  [[nodiscard]] auto name(X&& x, const axis_choice& along = none)                               \
      -> detail::call_item_for_a_number<detail::reduced_by_t<detail::recipe::__VA_ARGS__, X>> { \
    return detail::apply_reduction<false>(detail::recipe::__VA_ARGS__{}, std::forward<X>(x),    \
                                          along);                                               \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, const axis_choice& along, keepdims_t /*tag*/) {                \
    return detail::apply_reduction<true>(detail::recipe::__VA_ARGS__{}, std::forward<X>(x),     \
                                         along);                                                \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, keepdims_t tag) {                                              \
    return name(std::forward<X>(x), none, tag);                                                 \
  }                                                                                             \
  static_assert(true)

/// The sum over some axes, or all. The result is an array, whose number `item()` gives. Integers
/// and bools widen to 64 bits. With `keepdims` it is lazy.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(sum, sum<false>);
/// `sum` over some axes or all, with 0 for NaN.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(nansum, sum<true>);
/// The product over some axes, or all. Integers and bools widen to 64 bits.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(prod, product<false>);
/// `prod` over some axes or all, with 1 for NaN.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(nanprod, product<true>);
/// The mean over some axes, or all. Integers and bools give `double`.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(mean, mean<false>);
/// `mean` over some axes or all, of the elements that are not NaN.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(nanmean, mean<true>);
/// The least element over some axes or all, or NaN if there is one. `minimum` is elementwise.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(min, extremum<false, false>);
/// The least element over some axes or all, ignoring NaN.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(nanmin, extremum<false, true>);
/// The greatest element over some axes or all, or NaN if there is one. `maximum` is elementwise.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(max, extremum<true, false>);
/// The greatest element over some axes or all, ignoring NaN.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(nanmax, extremum<true, true>);
/// The index of the first least element, or of the first NaN. It counts the axes in C order.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(argmin, arg_extremum<false, false>);
/// The index of the first greatest element, or of the first NaN. It counts the axes in C order.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(argmax, arg_extremum<true, false>);
/// Whether any element is not zero, over some axes or all.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(any, truth<true>);
/// Whether no element is zero, over some axes or all.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(all, truth<false>);
/// The number of elements that are not zero, over some axes or all.
template <array_like X>
GPUARRAY_DETAIL_REDUCTION(count_nonzero, count_nonzero);

/// The Euclidean norm. As in NumPy, the axes come third: `norm(x, ga::none, 1)`.
template <array_like X>
[[nodiscard]] auto norm(X&& x, norm_order /*ord*/ = none, const axis_choice& along = none)
    -> detail::call_item_for_a_number<detail::reduced_by_t<detail::recipe::norm, X>> {
  return detail::apply_reduction<false>(detail::recipe::norm{}, std::forward<X>(x), along);
}
/// The Euclidean norm over some axes, which are kept with extent 1. Lazy.
template <array_like X>
[[nodiscard]] auto norm(X&& x, norm_order /*ord*/, const axis_choice& along, keepdims_t /*tag*/) {
  return detail::apply_reduction<true>(detail::recipe::norm{}, std::forward<X>(x), along);
}
/// The Euclidean norm, with every axis kept. An axis in place of `ord` is told its mistake.
template <array_like X>
[[nodiscard]] auto norm(X&& x, norm_order ord, keepdims_t tag) {
  return norm(std::forward<X>(x), ord, none, tag);
}
/// The Euclidean norm, with every axis kept with extent 1. Lazy.
template <array_like X>
[[nodiscard]] auto norm(X&& x, keepdims_t tag) {
  return norm(std::forward<X>(x), none, none, tag);
}

#define GPUARRAY_DETAIL_SPREAD(name, ...)                                                       \
  [[nodiscard]] auto name(X&& x, const axis_choice& along = none, ddof lost = ddof(0))          \
      -> detail::call_item_for_a_number<detail::reduced_by_t<detail::recipe::__VA_ARGS__, X>> { \
    return detail::apply_reduction<false>(detail::recipe::__VA_ARGS__{lost.value},              \
                                          std::forward<X>(x), along);                           \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, const axis_choice& along, ddof lost, keepdims_t /*tag*/) {     \
    return detail::apply_reduction<true>(detail::recipe::__VA_ARGS__{lost.value},               \
                                         std::forward<X>(x), along);                            \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, ddof lost)                                                     \
      -> detail::call_item_for_a_number<detail::reduced_by_t<detail::recipe::__VA_ARGS__, X>> { \
    return name(std::forward<X>(x), none, lost);                                                \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, ddof lost, keepdims_t tag) {                                   \
    return name(std::forward<X>(x), none, lost, tag);                                           \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, const axis_choice& along, keepdims_t tag) {                    \
    return name(std::forward<X>(x), along, ddof(0), tag);                                       \
  }                                                                                             \
  template <array_like X>                                                                       \
  [[nodiscard]] auto name(X&& x, keepdims_t tag) {                                              \
    return name(std::forward<X>(x), none, ddof(0), tag);                                        \
  }                                                                                             \
  static_assert(true)

/// The variance over some axes, or all. `ddof(1)` divides by the count less one.
template <array_like X>
GPUARRAY_DETAIL_SPREAD(var, variance<false, false>);
/// `var` over some axes or all, of the elements that are not NaN.
template <array_like X>
GPUARRAY_DETAIL_SPREAD(nanvar, variance<true, false>);
/// NumPy's `std`: the square root of `var`, over some axes or all.
template <array_like X>
GPUARRAY_DETAIL_SPREAD(stddev, variance<false, true>);
/// `stddev` over some axes or all, of the elements that are not NaN.
template <array_like X>
GPUARRAY_DETAIL_SPREAD(nanstd, variance<true, true>);

#define GPUARRAY_DETAIL_NAN_ARG(name, greatest)                                        \
  [[nodiscard]] gpu_array<std::int64_t> name(X&& x, const axis_choice& along = none) { \
    return detail::arg_extremum_past_nans<greatest>(#name, std::forward<X>(x), along); \
  }                                                                                    \
  template <array_like X>                                                              \
  [[nodiscard]] auto name(const X& x, const axis_choice& along, keepdims_t /*tag*/) {  \
    return name(x, along).reshape(                                                     \
        detail::kept_shape(x.shape(), detail::axes_of(along, x.shape())));             \
  }                                                                                    \
  template <array_like X>                                                              \
  [[nodiscard]] auto name(const X& x, keepdims_t tag) {                                \
    return name(x, none, tag);                                                         \
  }                                                                                    \
  static_assert(true)

/// `argmin`, ignoring NaN. Waits, and throws `value_error` for a result with only NaNs.
template <array_like X>
GPUARRAY_DETAIL_NAN_ARG(nanargmin, false);
/// `argmax`, ignoring NaN. Waits, and throws `value_error` for a result with only NaNs.
template <array_like X>
GPUARRAY_DETAIL_NAN_ARG(nanargmax, true);

#undef GPUARRAY_DETAIL_REDUCTION
#undef GPUARRAY_DETAIL_SPREAD
#undef GPUARRAY_DETAIL_NAN_ARG

/// Folds with `op`, which is marked `GPUARRAY_FN`, associative and commutative. `identity` may be
/// combined with anything any number of times.
template <array_like X, class F, class T>
[[nodiscard]] auto reduce(X&& x, const F& op, const T& identity, const axis_choice& along = none) {
  return detail::apply_reduction<false>(
      detail::user_recipe<detail::element_t<X>, F, T>{op, identity}, std::forward<X>(x), along);
}

/// Folds with `op` over some axes, which are kept with extent 1. Lazy.
template <array_like X, class F, class T>
[[nodiscard]] auto reduce(X&& x, const F& op, const T& identity, const axis_choice& along,
                          keepdims_t /*tag*/) {
  return detail::apply_reduction<true>(
      detail::user_recipe<detail::element_t<X>, F, T>{op, identity}, std::forward<X>(x), along);
}

/// Folds with `op` over all axes, which are kept with extent 1. Lazy.
template <array_like X, class F, class T>
[[nodiscard]] auto reduce(X&& x, const F& op, const T& identity, keepdims_t tag) {
  return gpuarray::reduce(std::forward<X>(x), op, identity, none, tag);
}

/// Sums products over the last axis of `a` and the last but one of `b`, or its only one.
template <array_like A, array_like B>
[[nodiscard]] auto dot(const A& a, const B& b)
    -> detail::call_item_for_a_number<detail::dot_t<A, B>> {
  using recipe = detail::recipe::dot<A, B>;
  const auto total = [](const auto& x, const auto& y, const axis_choice& along) {
    return detail::apply_reduction<false>(recipe{}, recipe::products(x, y), along);
  };
  if (a.ndim() == 0 || b.ndim() == 0) return total(a, b, {});
  const detail::dot_axes paired(a.shape(), b.shape());
  using element = typename recipe::result;
  using array = gpu_array<detail::public_t<element>>;
  if constexpr (detail::kind_of<element> >= detail::kind::floating &&
                std::is_same_v<decltype(total(a, b, {})), array>) {
    const detail::blas_offer* blas = detail::offered_blas;
    if (blas != nullptr && blas->is_faster(detail::dot_operand_of<element>(a),
                                           detail::dot_operand_of<element>(b), a.device())) {
      return detail::access::make<array>(
          blas->dot(detail::elements_as<element>(a), detail::elements_as<element>(b),
                    detail::blas_element_of<element>, detail::copy_into<array>));
    }
  }
  return total(expand_dims(a, paired.added_to_a), moveaxis(b, paired.summed_in_b, -1), -1);
}

/// The sum of `conj(a) * b`, with both read in C order.
template <array_like A, array_like B>
[[nodiscard]] auto vdot(const A& a, const B& b)
    -> detail::call_item_for_a_number<detail::dot_t<A, B>> {
  if (a.size() != b.size()) {
    detail::fail<shape_error>(
        {"vdot needs equal sizes, but the shapes are ", a.shape(), " and ", b.shape()});
  }
  using recipe = detail::recipe::dot<A, B>;
  const auto total = [&](const auto& other) {
    if constexpr (detail::is_complex<detail::element_t<A>>) {
      return detail::apply_reduction<false>(recipe{}, recipe::products(conj(a), other), none);
    } else {
      return detail::apply_reduction<false>(recipe{}, recipe::products(a, other), none);
    }
  };
  return a.shape() == b.shape() ? total(b) : total(b.reshape(a.shape()));
}

/// Whether `isclose` holds for all the elements. Waits for the device.
template <class A, class B>
  requires function_operands<A, B>
[[nodiscard]] bool allclose(A&& a, B&& b, double rtol = 1e-5, double atol = 1e-8,
                            bool equal_nan = false) {
  return all(isclose(std::forward<A>(a), std::forward<B>(b), rtol, atol, equal_nan)).item();
}

/// Whether the shapes and all the elements are equal. Waits for the device.
template <array_like A, array_like B>
[[nodiscard]] bool array_equal(const A& a, const B& b) {
  return a.shape() == b.shape() && all(a == b).item();
}

/// Whether the shapes and all the elements are equal, where NaN may equal NaN. Waits for the
/// device.
template <array_like A, array_like B>
[[nodiscard]] bool array_equal(const A& a, const B& b, bool equal_nan) {
  return a.shape() == b.shape() && all((a == b) | (equal_nan & isnan(a) & isnan(b))).item();
}

}  // namespace gpuarray
