// NumPy's order for sorting: every NaN is last and equal to the others, and -0 equals 0.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/ops/compare.hpp>

namespace gpuarray::detail {

template <class T>
GPUARRAY_DETAIL_INLINE bool sorts_before(T a, T b) {
  if constexpr (is_complex<T>) {
    // Numbers, then those with a NaN imaginary part, a NaN real part, and both.
    const op::is_nan is_nan{};
    const int a_class = 2 * int{is_nan(a.real())} + int{is_nan(a.imag())};
    const int b_class = 2 * int{is_nan(b.real())} + int{is_nan(b.imag())};
    if (a_class != b_class) return a_class < b_class;
    return a.real() < b.real() || (!(b.real() < a.real()) && a.imag() < b.imag());
  } else if constexpr (is_floating<T>) {
    return both(!(a >= b), !op::is_nan{}(a));
  } else {
    return a < b;
  }
}

/// A stored element of kernel type `K`, as it is compared in the type `As`.
template <class K, class As = K>
GPUARRAY_DETAIL_INLINE compute_t<As> comparable(stored_t<K> stored) {
  return convert<compute_t<As>>(static_cast<K>(stored));
}

/// How many of `count` sorted elements come before `value`. Equal ones do if `passes_equal`.
template <class K, class As, class Index>
GPUARRAY_DETAIL_INLINE Index count_before(const stored_t<K>* sorted, Index count,
                                          compute_t<As> value, bool passes_equal) {
  Index low = 0;
  // The answer is at most `reach` past `low`. All threads take the same number of steps.
  for (Index reach = count; reach > 0; reach >>= 1) {
    const Index middle = low + ((reach - 1) >> 1);
    const compute_t<As> probe = comparable<K, As>(sorted[middle]);
    const bool passes = passes_equal ? !sorts_before(value, probe) : sorts_before(probe, value);
    low = passes ? middle + 1 : low;
  }
  return low;
}

}  // namespace gpuarray::detail
