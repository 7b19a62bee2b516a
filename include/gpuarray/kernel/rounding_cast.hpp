// The functor behind astype.
#pragma once

#include <gpuarray/kernel/convert.hpp>
#include <gpuarray/kernel/term.hpp>

namespace gpuarray::detail {

template <class To, class From>
struct rounding_cast {
  GPUARRAY_DETAIL_NAMED("rounding_cast.hpp", "", rounding_cast, To, From);
  GPUARRAY_DETAIL_INLINE compute_t<To> operator()(const compute_t<From>& value) const {
    return static_cast<compute_t<To>>(convert<To>(static_cast<From>(value)));
  }
};

/// Rounds a 16-bit float's `float`, for a reader to which the sign of a NaN means nothing.
template <class Half>
struct quick_rounding {
  GPUARRAY_DETAIL_NAMED("rounding_cast.hpp", "", quick_rounding, Half);
  using any_nan = void;

  GPUARRAY_DETAIL_INLINE float operator()(float value) const {
    using format = conditional_t<is_same<Half, float16>, float16_format, bfloat16_format>;
    return format::decode(format::encode(value));
  }
};

}  // namespace gpuarray::detail
