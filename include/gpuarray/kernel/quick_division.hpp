// Division of floats without a branch for each element. It notes the rare numbers that it cannot
// divide, and the kernel then evaluates those elements again in the ordinary way.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/ops/arithmetic.hpp>
#include <gpuarray/kernel/ops/compare.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_INLINE float one_if_positive(float x) {
#if defined(__CUDA_ARCH__)
  asm("set.gt.f32.f32 %0, %0, 0f00000000;" : "+f"(x));  // the compilers take three instructions
  return x;
#else
  return x > 0 ? 1.F : 0.F;
#endif
}

/// The steps of CUDA's own division, which round correctly unless one of them leaves the range of
/// normal numbers. The compiler shares the first among elements that have the same divisor.
struct float_divisor {
  float value;
  float inverse;
  float least;     // of the quotients that are certain
  float harmless;  // dividends up to this size come through, and so do NaNs

  GPUARRAY_DETAIL_INLINE static float_divisor of(float b) {
    const float rough = rough_reciprocal(b);
    const float inverse = libm::fma(rough, libm::fma(-b, rough, 1.F), rough);
    // Only a positive divisor leaves a zero with the right sign.
    return {b, inverse, libm::fma(libm::fabs(inverse), 0x1p-100F, 0x1p-124F),
            one_if_positive(inverse) - 1};
  }

  GPUARRAY_DETAIL_INLINE float divide(float a, bool& is_certain) const {
    const float first = rounded::multiply(a, inverse);
    const float second = libm::fma(-inverse, libm::fma(value, first, -a), first);
    is_certain &= either(libm::fabs(second) >= least, !(libm::fabs(a) > harmless));
    return second;
  }
};

/// A `row_of` on which a term divides in that way.
template <class Groups>
struct quick_element : row_of<Groups> {
  /// If it turns false, the term's value is of no use.
  bool& is_certain;

  template <class... Args, class Op, class... Values>
  GPUARRAY_DETAIL_INLINE auto call_op(const Op& op, Values... values) const {
    return apply<false, false>(op, values...);
  }

  template <bool IsConstant, bool LastIsConstant, class Op, class... Values>
  GPUARRAY_DETAIL_INLINE auto apply(const Op& op, Values... values) const {
    if constexpr (is_same<Op, op::divide> && (is_same<Values, float> && ...)) {
      const float both[] = {values...};
      return float_divisor::of(both[1]).divide(both[0], is_certain);
    } else {
      return op(values...);
    }
  }
};

/// One step of a formula, which may be evaluated on any kind of row.
template <bool IsConstant, bool LastIsConstant, class Row, class Op, class... Values>
GPUARRAY_DETAIL_INLINE auto applied(const Row& row, const Op& op, Values... values) {
  if constexpr (requires { row.is_certain; }) {
    return row.template apply<IsConstant, LastIsConstant>(op, values...);
  } else {
    return op(values...);
  }
}

/// Made-up values must reach neither the user's code nor a gather, whose tables are positions.
template <class Term>
inline constexpr bool has_only_own_code = true;
#if !defined(__CUDACC_RTC__)
template <class Result, class Op, class... Args>
inline constexpr bool has_only_own_code<call<Result, Op, Args...>> =
    (has_only_own_code<Args> && ...) && requires { stated_name(exactly<Op>{}); };
#endif

template <class Term, class Inputs = typename Term::inputs>
inline constexpr bool may_be_quick = false;
template <class Term, class... Inputs>
inline constexpr bool may_be_quick<Term, type_list<Inputs...>> =
    ((is_in_memory<Inputs> && requires { value_t<Inputs>{}; }) && ...) && has_only_own_code<Term>;

/// A formula's term says so itself.
template <class Term>
inline constexpr bool divides_floats = requires { typename Term::divides; };
template <class Result, class Op, class... Args>
inline constexpr bool divides_floats<call<Result, Op, Args...>> =
    (is_same<Op, op::divide> && is_same<compute_t<Result>, float>) || (divides_floats<Args> || ...);

/// Random draws beside arrays, as in dropout. They take no arguments, so they see no made-up value.
template <class Inputs>
inline constexpr bool mixes_draws = false;
template <class... Inputs>
inline constexpr bool mixes_draws<type_list<Inputs...>> =
    (is_in_memory<Inputs> || ...) &&
    ((!is_same<Inputs, position> && requires { value_t<Inputs>{}; }) && ...);

template <class Term>
concept divides_quickly =
    divides_floats<Term> &&
    (may_be_quick<Term> || (mixes_draws<typename Term::inputs> && has_only_own_code<Term>));

}  // namespace gpuarray::detail
