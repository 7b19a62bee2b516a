// Takes out of a row's loop the steps of a term that are the same all along the row, which the
// compilers do not. The term is evaluated once before the loop to record those, and in the loop
// each is replaced by its record. What either evaluation then leaves unused is compiled away.
#pragma once

#include <gpuarray/kernel/quick_division.hpp>

namespace gpuarray::detail {

template <class Input>
inline constexpr bool is_row_constant = false;
template <class Reducer, class Term>
inline constexpr bool is_row_constant<reduced<Reducer, Term>> = true;
template <class... Inputs>
inline constexpr bool is_row_constant<type_list<Inputs...>> = (is_row_constant<Inputs> && ...);

struct row_constants {
  static constexpr int most = 16;  // further ones are computed in the loop
  float floats[most];
  double doubles[most];
};

/// While it records, only the results of reductions are read, and zeros stand for the rest.
template <class Groups, bool Records>
struct quick_row {
  const Groups& groups;
  int index;
  row_constants& constants;
  /// If it turns false, the term's value is of no use.
  bool& is_certain;
  mutable int next = 0;

  GPUARRAY_DETAIL_INLINE explicit operator row_of<Groups>() const { return {groups, index}; }

  template <int I>
  GPUARRAY_DETAIL_INLINE auto input() const {
    if constexpr (Records && !requires { at<I>(groups).held; }) {
      return decltype(at<I>(groups)[index]){};
    } else {
      return at<I>(groups)[index];
    }
  }

  /// `Args` are the terms that gave `values`.
  template <class... Args, class Op, class... Values>
  GPUARRAY_DETAIL_INLINE auto call_op(const Op& op, Values... values) const {
    constexpr bool are_constant[] = {false, is_row_constant<typename Args::inputs>...};
    constexpr bool last_is_constant = are_constant[sizeof...(Args)];
    return apply<is_row_constant<join_t<typename Args::inputs...>>, last_is_constant>(op,
                                                                                      values...);
  }

  template <bool IsConstant, bool LastIsConstant, class Op, class... Values>
  GPUARRAY_DETAIL_INLINE auto apply(const Op& op, Values... values) const {
    if constexpr (IsConstant) {
      return kept(op(values...));
    } else if constexpr (LastIsConstant && is_same<Op, op::divide> &&
                         (is_same<Values, float> && ...)) {
      return quotient(values...);
    } else {
      return op(values...);
    }
  }

 private:
  template <class T>
  GPUARRAY_DETAIL_INLINE T kept(T value) const {
    if constexpr (is_same<T, float>) return kept_in(constants.floats, value);
    if constexpr (is_same<T, double>) return kept_in(constants.doubles, value);
    if constexpr (!is_floating<T>) return value;
  }

  template <class T>
  GPUARRAY_DETAIL_INLINE T kept_in(T* records, T value) const {
    if (next == row_constants::most) return value;
    if constexpr (Records) records[next] = value;
    return records[next++];
  }

  GPUARRAY_DETAIL_INLINE float quotient(float a, float b) const {
    const float_divisor by = float_divisor::of(b);
    return float_divisor{b, kept(by.inverse), kept(by.least), kept(by.harmless)}.divide(a,
                                                                                        is_certain);
  }
};

}  // namespace gpuarray::detail
