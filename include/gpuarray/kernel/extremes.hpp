// The greatest and the least of two values, where their order of arrival is open.
#pragma once

#include <gpuarray/kernel/ops/compare.hpp>

namespace gpuarray::detail {

/// The value that nothing exceeds (`Greatest`), or that nothing is below.
template <class T, bool Greatest>
GPUARRAY_DETAIL_INLINE T extreme() {
  if constexpr (is_complex<T>) {
    return {extreme<real_t<T>, Greatest>(), extreme<real_t<T>, Greatest>()};
  } else if constexpr (is_floating<T>) {
    return Greatest ? real_infinity<T>() : -real_infinity<T>();
  } else if constexpr (is_same<T, bool>) {
    return Greatest;
  } else {
    return Greatest ? integer_max<T> : integer_min<T>;
  }
}

/// NaN wins. Which zero or which NaN does is left open, as the order of a reduction leaves it.
template <bool Greatest, class T>
GPUARRAY_DETAIL_INLINE T extreme_of(T a, T b) {
  return conditional_t<Greatest, op::maximum, op::minimum>{}(a, b);
}

/// NaN loses.
template <bool Greatest, class T>
GPUARRAY_DETAIL_INLINE T extreme_number_of(T a, T b) {
  return conditional_t<Greatest, op::fmax, op::fmin>{}(a, b);
}

#if defined(__CUDA_ARCH__)
template <bool Greatest>
GPUARRAY_DETAIL_INLINE float extreme_number_of(float a, float b) {
  return Greatest ? ::fmaxf(a, b) : ::fminf(a, b);
}
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
/// One instruction for three.
template <bool Greatest>
GPUARRAY_DETAIL_INLINE float extreme_of(float a, float b) {
  float best;
  if constexpr (Greatest) {
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(best) : "f"(a), "f"(b));
  } else {
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(best) : "f"(a), "f"(b));
  }
  return best;
}
#endif

}  // namespace gpuarray::detail
