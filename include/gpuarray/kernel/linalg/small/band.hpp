// The implicit QR iterations that take a real tridiagonal or bidiagonal matrix to a diagonal one.
// One thread runs each sweep, and leaves its rotations for others to apply to the vectors.
#pragma once

#include <gpuarray/kernel/linalg/small/team.hpp>

namespace gpuarray::detail {

/// Of a normal number.
template <class Real>
GPUARRAY_DETAIL_INLINE Real inverse_root(Real x) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_same<Real, float>) {
    float rough;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
    return libm::fma(libm::fma(-x * rough, rough, 1.F), 0.5F * rough, rough);
  } else {
    return ::rsqrt(x);
  }
#else
  return 1 / rounded::sqrt(x);
#endif
}

template <class Real>
struct rotation {
  Real cosine;
  Real sine;

  /// The one that takes (x, y) to (length, 0). Neither is large, but both may be tiny.
  GPUARRAY_DETAIL_INLINE static rotation clearing(Real x, Real y, Real& length) {
    Real back = 1;
    Real squares = libm::fma(x, x, y * y);
    if (squares < real_format<Real>::tiny) {
      const unit_scale<Real> scale(larger_key(size_key(x), size_key(y)));
      x *= scale.there;
      y *= scale.there;
      back = scale.back;
      squares = libm::fma(x, x, y * y);
      length = 0;
      if (squares == 0) return {1, 0};
    }
    const Real inverse = inverse_root(squares);
    length = squares * inverse * back;
    return {x * inverse, y * inverse};
  }

  template <class K>
  GPUARRAY_DETAIL_INLINE void turn(K& x, K& y) const {
    const K first = mixed(x, y, sine);
    y = mixed(y, x, -sine);
    x = first;
  }

 private:
  template <class K>
  GPUARRAY_DETAIL_INLINE K mixed(K own, K other, Real share) const {
    if constexpr (is_complex<K>) {
      return {mixed(own.real(), other.real(), share), mixed(own.imag(), other.imag(), share)};
    } else {
      return libm::fma(cosine, own, share * other);
    }
  }
};

template <class Real>
GPUARRAY_DETAIL_INLINE Real length_of(Real x, Real y) {
  Real length;
  rotation<Real>::clearing(x, y, length);
  return length;
}

/// Rotation i of a sweep turns the vectors `first + i * step` and the next in that direction.
struct band_sweep {
  int first;
  int step;
  int rotations;
};

template <class Real>
struct band_row {
  Real before;
  Real diagonal;
};

/// A diagonal and the line beside it. The matrix's largest element is near to 1.
template <class Real>
struct band {
  local_line<Real> diagonal;
  local_line<Real> beside;

  /// For `index > 0`. Past `last`, it repeats that row. A sweep reads a turn ahead, since each of
  /// its steps waits for the one before.
  GPUARRAY_DETAIL_INLINE band_row<Real> row(int index, int last) const {
    if (index > last) index = last;
    return {beside[index - 1], diagonal[index]};
  }

  /// The part that a sweep crosses, in its order.
  GPUARRAY_DETAIL_INLINE band along(band_sweep sweep) const {
    return {{&diagonal[sweep.first], sweep.step},
            {&beside[sweep.step > 0 ? sweep.first : sweep.first - 1], sweep.step}};
  }
};

struct band_policy {
  /// An element beside the diagonal is dropped if it is negligible to its neighbours, which keeps
  /// small values accurate. After this many sweeps in vain, negligible to the matrix is enough.
  static constexpr int patience = 8;
  /// From this order on, values without vectors are found sooner by bisection.
  static constexpr int least_bisected_order = 20;
  /// LAPACK's limit. About two are usual.
  static constexpr int most_sweeps_per_value = 30;
};

#if defined(__CUDACC__)

/// Chooses the next sweep: over the last block that is not yet diagonal, from its larger end.
template <class Real>
class band_progress {
 public:
  GPUARRAY_DETAIL_INLINE explicit band_progress(int n)
      : last_(n - 1), first_(n), sweeps_left_(band_policy::most_sweeps_per_value * n) {}

  GPUARRAY_DETAIL_INLINE bool has_converged() const { return last_ == 0; }

  /// Without rotations when there is no more to do. All lanes of the team call it, and get the
  /// same.
  template <class K>
  GPUARRAY_DETAIL_DEVICE band_sweep next(const matrix_team<K>& team, const band<Real>& matrix) {
    const int old_first = first_;
    const int old_last = last_;
    const auto last_row_where = [&](bool splits) {
      return static_cast<int>(team.largest(1, last_ + 1, [&](int row) {
        return static_cast<uint32>(splits_before(matrix, row) == splits ? row : 0);
      }));
    };
    last_ = last_row_where(false);
    first_ = last_row_where(true);
    if (last_ == 0 || sweeps_left_ == 0) return {0, 1, 0};
    --sweeps_left_;

    in_vain_ = first_ == old_first && last_ == old_last ? in_vain_ + 1 : 0;
    if (last_ < old_first) {
      runs_down_ = libm::fabs(matrix.diagonal[first_]) >= libm::fabs(matrix.diagonal[last_]);
    }
    return {runs_down_ ? first_ : last_, runs_down_ ? 1 : -1, last_ - first_};
  }

  /// Drops what joins the chosen block to the one before. One lane calls it.
  GPUARRAY_DETAIL_INLINE void isolate_block(const band<Real>& matrix) const {
    if (first_ > 0) matrix.beside[first_ - 1] = 0;
  }

 private:
  GPUARRAY_DETAIL_INLINE bool splits_before(const band<Real>& matrix, int index) const {
    constexpr Real epsilon = real_format<Real>::epsilon;
    const Real floor = in_vain_ < band_policy::patience ? real_format<Real>::tiny : epsilon;
    const Real around = libm::fabs(matrix.diagonal[index - 1]) + libm::fabs(matrix.diagonal[index]);
    return libm::fabs(matrix.beside[index - 1]) <= libm::fma(epsilon, around, floor);
  }

  int last_;
  int first_;
  int sweeps_left_;
  int in_vain_ = 0;
  bool runs_down_ = true;
};

#endif

/// One sweep over a symmetric matrix of `last + 1` rows, with Wilkinson's shift.
template <class Real>
GPUARRAY_DETAIL_INLINE void sweep_tridiagonal(const band<Real>& matrix, int last,
                                              rotation<Real>* rotations) {
  const local_line<Real> d = matrix.diagonal;
  const local_line<Real> e = matrix.beside;
  const Real half_gap = (d[last - 1] - d[last]) / 2;
  const Real corner = e[last - 1];
  const Real reach = half_gap + libm::copysign(length_of(half_gap, corner), half_gap);
  const Real shift = d[last] - corner * rounded::divide(corner, reach);

  rotation<Real> turn{1, 1};
  Real leading = d[0] - shift;
  Real here = d[0];
  band_row<Real> coming = matrix.row(1, last);
  GPUARRAY_DETAIL_NO_UNROLL
  for (int i = 0; i < last; ++i) {
    const auto [before, below] = coming;
    coming = matrix.row(i + 2, last);
    const Real coupling = turn.cosine * before;
    Real length;
    turn = rotation<Real>::clearing(leading, turn.sine * before, length);
    const Real mixed = (below - here) * turn.sine + 2 * turn.cosine * coupling;
    const Real moved = turn.sine * mixed;
    if (i > 0) e[i - 1] = length;
    d[i] = here + moved;
    rotations[i] = turn;
    here = below - moved;
    leading = turn.cosine * mixed - coupling;
  }
  d[last] = here;
  e[last - 1] = leading;
}

/// The smaller singular value of the last 2 x 2 block; or 0, if the matrix is so nearly singular
/// that a shift would be lost, or would stop a sweep at a zero on the diagonal.
template <class Real>
GPUARRAY_DETAIL_INLINE Real bidiagonal_shift(const band<Real>& matrix, int last) {
  constexpr Real epsilon = real_format<Real>::epsilon;
  Real least = libm::fabs(matrix.diagonal[0]);
  Real most = least;
  for (int i = 1; i <= last; ++i) {
    least = libm::fmin(least, libm::fabs(matrix.diagonal[i]));
    most = libm::fmax(most, libm::fabs(matrix.diagonal[i]));
  }
  if (least <= libm::fma(epsilon, most, real_format<Real>::tiny)) return 0;
  const Real upper = libm::fabs(matrix.diagonal[last - 1]);
  const Real lower = libm::fabs(matrix.diagonal[last]);
  const Real corner = matrix.beside[last - 1];
  const Real larger = (length_of(upper + lower, corner) + length_of(upper - lower, corner)) / 2;
  return rounded::divide(upper, larger) * lower;
}

/// One sweep of Golub and Kahan over an upper bidiagonal matrix of `last + 1` rows; or, without a
/// shift, one of Demmel and Kahan, which subtracts nothing.
template <class Real>
GPUARRAY_DETAIL_INLINE void sweep_bidiagonal(const band<Real>& matrix, int last,
                                             rotation<Real>* of_left, rotation<Real>* of_right) {
  const local_line<Real> d = matrix.diagonal;
  const local_line<Real> e = matrix.beside;
  const Real shift = bidiagonal_shift(matrix, last);
  rotation<Real> left{1, 0};
  rotation<Real> right{1, 0};
  Real length;
  if (shift == 0) {
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 0; i < last; ++i) {
      right = rotation<Real>::clearing(d[i] * right.cosine, e[i], length);
      if (i > 0) e[i - 1] = left.sine * length;
      left = rotation<Real>::clearing(left.cosine * length, d[i + 1] * right.sine, d[i]);
      of_left[i] = left;
      of_right[i] = right;
    }
    const Real end = d[last] * right.cosine;
    d[last] = end * left.cosine;
    e[last - 1] = end * left.sine;
    return;
  }

  Real here = d[0];
  Real next_to = e[0];
  Real leading =
      (libm::fabs(here) - shift) * (libm::copysign(Real{1}, here) + rounded::divide(shift, here));
  Real bulge = next_to;
  Real given_below = d[1];
  GPUARRAY_DETAIL_NO_UNROLL
  for (int i = 0; i < last; ++i) {
    const auto [further, coming] = matrix.row(i + 2, last);
    right = rotation<Real>::clearing(leading, bulge, length);
    if (i > 0) e[i - 1] = length;
    right.turn(here, next_to);
    Real below = right.cosine * given_below;
    left = rotation<Real>::clearing(here, right.sine * given_below, d[i]);
    left.turn(next_to, below);
    of_left[i] = left;
    of_right[i] = right;
    leading = next_to;
    here = below;
    given_below = coming;
    bulge = left.sine * further;
    next_to = left.cosine * further;
  }
  d[last] = here;
  e[last - 1] = leading;
}

}  // namespace gpuarray::detail
