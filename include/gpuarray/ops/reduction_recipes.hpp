// NumPy's result type and empty-input rule for each reduction, and the reducer that computes it.
#pragma once

#include <gpuarray/array/promote.hpp>
#include <gpuarray/kernel/reducers.hpp>
#include <gpuarray/ops/reduce.hpp>

#include <utility>

namespace gpuarray::detail::recipe {

template <class X>
struct number_in {
  using type = element_t<X>;
  static_assert(kind_of<type> != kind::other,
                "gpuarray: these elements are not numbers; use ga::reduce with your own operator");
};
template <class X>
using number_t = typename number_in<X>::type;

template <class K>
inline constexpr bool is_inexact = kind_of<K> >= kind::floating;

/// The type of a sum or a product.
template <class K>
using total_t = conditional_t<is_inexact<K>, K, wide_t<K>>;
/// The type of a mean.
template <class K>
using inexact_t = conditional_t<is_inexact<K>, K, double>;

template <bool SkipsNan, int Replacement, class X>
decltype(auto) nan_as(X&& x) {
  if constexpr (SkipsNan && is_inexact<element_t<X>>) {
    return make_call<element_t<X>>(op::nan_replaced<Replacement>{}, std::forward<X>(x));
  } else {
    return std::forward<X>(x);
  }
}

template <class Result, class X>
auto summed(X&& x, double divisor = 1) {
  return prepare<Result>(reducer::sum<compute_t<number_t<X>>, compute_t<Result>>{divisor},
                         std::forward<X>(x));
}

template <bool SkipsNan>
struct sum {
  template <class K>
  using result_for = total_t<K>;

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    return summed<result_for<number_t<X>>>(nan_as<SkipsNan, 0>(std::forward<X>(x)));
  }
};

template <bool SkipsNan>
struct product {
  template <class K>
  using result_for = total_t<K>;

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    using result = result_for<number_t<X>>;
    return prepare<result>(reducer::product<compute_t<number_t<X>>, compute_t<result>>{},
                           nan_as<SkipsNan, 1>(std::forward<X>(x)));
  }
};

template <bool SkipsNan>
struct mean {
  template <class K>
  using result_for = inexact_t<K>;

  template <class X>
  auto operator()(X&& x, const reduction_span& span) const {
    using result = result_for<number_t<X>>;
    if constexpr (SkipsNan && is_inexact<number_t<X>>) {
      return prepare<result>(reducer::nan_mean<compute_t<result>>{}, std::forward<X>(x));
    } else if constexpr (!is_inexact<number_t<X>> && sizeof(number_t<X>) <= 2) {
      // 64 bits hold their exact sum.
      return summed<result>(std::forward<X>(x), static_cast<double>(span.size()));
    } else {
      return summed<result>(operand_as<result>(std::forward<X>(x)),
                            static_cast<double>(span.size()));
    }
  }
};

template <bool SkipsNan, bool TakesRoot>
struct variance {
  template <class K>
  using result_for = real_t<inexact_t<K>>;

  double lost_degrees;

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    using input = inexact_t<number_t<X>>;
    using how = reducer::variance<compute_t<input>, SkipsNan && is_inexact<number_t<X>>>;
    return prepare<result_for<input>>(how{lost_degrees, TakesRoot},
                                      operand_as<input>(std::forward<X>(x)));
  }
};

struct norm {
  template <class K>
  using result_for = real_t<inexact_t<K>>;

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    using input = inexact_t<number_t<X>>;
    return prepare<result_for<input>>(reducer::norm<compute_t<input>>{},
                                      operand_as<input>(std::forward<X>(x)));
  }
};

template <bool Greatest, bool SkipsNan>
struct extremum {
  template <class K>
  using result_for = K;

  template <class X>
  auto operator()(X&& x, const reduction_span& span) const {
    using element = number_t<X>;
    span.require_elements(Greatest ? "max" : "min");
    return prepare<element>(reducer::extremum < compute_t<element>, Greatest,
                            SkipsNan && is_inexact < element >> {}, std::forward<X>(x));
  }
};

template <bool Greatest, bool SkipsNan>
struct arg_extremum {
  template <class K>
  using result_for = int64;

  template <class X>
  auto operator()(X&& x, const reduction_span& span) const {
    using element = number_t<X>;
    using value = compute_t<element>;
    span.require_elements(Greatest ? "argmax" : "argmin");
    return prepare<int64>(
        reducer::arg_extremum < value, Greatest, SkipsNan && is_inexact < element >> {},
        make_call<reducer::indexed<value>>(reducer::with_index<value>{},
                                           stored_operand_as<element>(std::forward<X>(x)),
                                           make_position(span.numbering())));
  }
};

template <bool IsAny>
struct truth {
  template <class K>
  using result_for = bool;

  template <class X, class = number_t<X>>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    return prepare<bool>(reducer::extremum<bool, IsAny, false>{},
                         cast_to<bool>(std::forward<X>(x)));
  }
};

struct count_nonzero {
  template <class K>
  using result_for = int64;

  template <class X, class = number_t<X>>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    return summed<int64>(cast_to<bool>(std::forward<X>(x)));
  }
};

/// The sum of `products(a, b)`, in the type of `a * b`.
template <class A, class B>
struct dot {
  using result = loop_t<rule::common, A, B>;

  /// Those of 16-bit floats stay `float`, as in NumPy: one can overflow where the sum does not.
  template <class X, class Y>
  static auto products(X&& a, Y&& b) {
    using product = compute_t<result>;
    return elementwise<rule::common, op::multiply>(stored_operand_as<product>(std::forward<X>(a)),
                                                   stored_operand_as<product>(std::forward<Y>(b)));
  }

  template <class X>
  auto operator()(X&& x, const reduction_span& /*span*/) const {
    return summed<result>(std::forward<X>(x));
  }
};

}  // namespace gpuarray::detail::recipe
