// Explicit evaluation: into existing arrays with assign and tie, into new ones with eval.
#pragma once

#include <gpuarray/array/array_view.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace gpuarray {
namespace detail {

template <class X>
inline constexpr bool is_temporary_array = false;
template <class T>
inline constexpr bool is_temporary_array<gpu_array<T>> = true;

/// `Target` is a reference unless it is a temporary.
template <class Target>
constexpr void check_write_lasts() {
  static_assert(!is_temporary_array<std::remove_cv_t<Target>>,
                "gpuarray: a write to a temporary gpu_array would be lost; name the array first");
}

template <array_like... Xs>
auto as_results(Xs&&... xs) {
  return make_call<results<element_t<Xs>...>>(bundle_results<element_t<Xs>...>{},
                                              std::forward<Xs>(xs)...);
}

/// `right_side`, for an argument of `as_results`, which need not be an expression.
template <class K, class X>
decltype(auto) as_argument(X&& x) {
  if constexpr (array_like<X>) {
    return std::forward<X>(x);
  } else {
    return right_side<K>(x);
  }
}

/// Shares an array, and evaluates an expression.
template <array_like X>
array_of_t<X> as_array(X&& x) {
  return std::forward<X>(x);
}

/// Shares a contiguous array, and copies or evaluates anything else.
template <array_like X>
array_ref contiguous_elements(X&& x) {
  array_ref array = access::ref(as_array(std::forward<X>(x)));
  if constexpr (array_handle<X>) {
    if (!is_contiguous(array.view)) return evaluator::copy<element_t<X>>(array);
  }
  return array;
}

namespace sealed {

/// What `tie` returns.
template <class... Ks>
class [[nodiscard]] tied_arrays {
 public:
  explicit tied_arrays(std::array<array_ref, sizeof...(Ks)> targets)
      : targets_(std::move(targets)) {}

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  template <class... Xs>
  void operator=(std::tuple<Xs...> values) const {
    static_assert(sizeof...(Xs) == sizeof...(Ks),
                  "gpuarray: ga::tie needs one value for each of its targets");
    std::apply(
        [&](auto&&... each) {
          evaluator::write<Ks...>(
              targets_, as_results(as_argument<Ks>(std::forward<decltype(each)>(each))...));
        },
        std::move(values));
  }

  template <class A, class B>
  void operator=(std::pair<A, B> values) const {
    *this = std::tuple<A, B>(std::move(values));
  }

  template <class Term>
  void operator=(expression<Term> values) const {
    evaluator::write<Ks...>(targets_, std::move(values));
  }

  // Assigning one tie to another would otherwise copy the handles and write nothing.
  tied_arrays(const tied_arrays&) = delete;
  void operator=(const tied_arrays&) = delete;
  // NOLINTEND(misc-unconventional-assign-operator)

 private:
  std::array<array_ref, sizeof...(Ks)> targets_;
};

}  // namespace sealed

using sealed::tied_arrays;

}  // namespace detail

/// Writes an array, an expression or a scalar into the elements of `target`, broadcasting it.
template <array_handle Target, class X>
void assign(Target&& target, X&& values) {
  using element = detail::element_t<Target>;
  detail::check_write_lasts<Target>();
  auto source = detail::right_side<element>(std::forward<X>(values));
  detail::evaluator::write<element>({&detail::target_of(std::forward<Target>(target)), 1},
                                    std::move(source));
}

/// `tie(a, b) = std::tuple(e1, e2)` writes both with one kernel. Both sides see the old values.
template <array_handle... Targets>
auto tie(Targets&&... targets) {
  (detail::check_write_lasts<Targets>(), ...);
  return detail::tied_arrays<detail::element_t<Targets>...>(
      {detail::target_of(std::forward<Targets>(targets))...});
}

/// Evaluates an expression into a new array. Several expressions, or one with several results, give
/// a `std::tuple` of arrays from one kernel.
template <array_like X, array_like... Rest>
[[nodiscard]] auto eval(X&& first, Rest&&... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    (detail::require_same_shape(first.shape(), rest.shape(), "the expressions of ga::eval"), ...);
    return detail::evaluator::create_all(
        detail::as_results(std::forward<X>(first), std::forward<Rest>(rest)...));
  } else if constexpr (detail::is_results<detail::element_t<X>>) {
    return detail::evaluator::create_all(detail::as_expression(std::forward<X>(first)));
  } else {
    return detail::evaluator::create<typename std::remove_cvref_t<X>::value_type>(
        detail::as_expression(std::forward<X>(first)));
  }
}

}  // namespace gpuarray
