// The values of a band by bisection. It takes more work than QR iterations, and finds no vectors,
// but each value is found by itself, so all threads can share it.
#pragma once

#include <gpuarray/kernel/linalg/small/band.hpp>

namespace gpuarray::detail {

/// Of a normal number, to about a unit in the last place.
template <class Real>
GPUARRAY_DETAIL_INLINE Real quick_reciprocal(Real x) {
#if defined(__CUDA_ARCH__)
  Real result;
  if constexpr (is_same<Real, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  } else {
    result = __drcp_rn(x);
  }
  return result;
#else
  return 1 / x;
#endif
}

/// Eliminates along a symmetric tridiagonal matrix less x times the identity. By Sylvester's law,
/// it has as many pivots that are not positive as eigenvalues up to x.
template <class Real>
struct inertia {
  Real pivot = 1;
  int count = 0;

  GPUARRAY_DETAIL_INLINE void add_row(Real before, Real shifted_diagonal) {
    constexpr Real least = real_format<Real>::least_normal;
    pivot = libm::fma(-before * quick_reciprocal(pivot), before, shifted_diagonal);
    count += pivot < least ? 1 : 0;
    if (libm::fabs(pivot) < least) pivot = -least;
  }
};

/// The least x with `count_up_to(x) > place`. It halves the range of bit patterns, so a small value
/// gets as many digits as a large one.
template <class Real, class Count>
GPUARRAY_DETAIL_INLINE Real bisect(int place, const Count& count_up_to) {
  using bits = wrapping_t<Real>;
  constexpr bits sign = bits{1} << (8 * sizeof(Real) - 1);
  const auto number_at = [](bits key) { return bit_cast<Real>(key >= sign ? key - sign : ~key); };
  // The values of a band are less than this, as its elements are near to 1.
  constexpr auto bound = static_cast<Real>(0x1p24);
  bits below = ~bit_cast<bits>(-bound);
  bits above = bit_cast<bits>(bound) + sign;
  GPUARRAY_DETAIL_NO_UNROLL
  while (above - below > 1) {
    const bits middle = below + (above - below) / 2;
    if (count_up_to(number_at(middle)) > place) {
      above = middle;
    } else {
      below = middle;
    }
  }
  const Real found = number_at(above);
  return libm::fabs(found) <= 2 * real_format<Real>::least_normal ? 0 : found;
}

/// Counted from the least.
template <class Real>
GPUARRAY_DETAIL_INLINE Real eigenvalue_of(const band<Real>& matrix, int n, int place) {
  return bisect<Real>(place, [&](Real x) {
    inertia<Real> found;
    found.add_row(0, matrix.diagonal[0] - x);
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 1; i < n; ++i) found.add_row(matrix.beside[i - 1], matrix.diagonal[i] - x);
    return found.count;
  });
}

/// Counted from the largest. The singular values and their negatives are the eigenvalues of a
/// matrix with all elements of the band, in turn, beside a diagonal of zeros.
template <class Real>
GPUARRAY_DETAIL_INLINE Real singular_value_of(const band<Real>& matrix, int n, int place) {
  return bisect<Real>(2 * n - 1 - place, [&](Real x) {
    inertia<Real> found;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 0; i < n; ++i) {
      found.add_row(i > 0 ? matrix.beside[i - 1] : 0, -x);
      found.add_row(matrix.diagonal[i], -x);
    }
    return x < 0 ? 0 : found.count;
  });
}

}  // namespace gpuarray::detail
