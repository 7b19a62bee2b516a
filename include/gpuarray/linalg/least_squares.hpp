// What follows from the singular values: ranks, pseudoinverses and least squares.
#pragma once

#include <gpuarray/linalg/matmul.hpp>
#include <gpuarray/linalg/solvers.hpp>
#include <gpuarray/numerics/arguments.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpuarray {
namespace linalg {

/// A number, or `none` for the default. Singular values up to it count as zero.
struct tolerance {
  // NOLINTBEGIN(google-explicit-constructor): it stands for the argument

  /// The default.
  constexpr tolerance(none_t /*absent*/) {}
  /// A number of any type.
  template <builtin_number Number>
  constexpr tolerance(Number number) : value(static_cast<double>(number)), given(true) {}
  // NOLINTEND(google-explicit-constructor)

  double value = 0;    ///< The number, if it was given.
  bool given = false;  ///< False for `none`.
};

/// What `lstsq` returns.
template <class T>
struct lstsq_result {
  gpu_array<T> x;  ///< The solution.
  /// The squared error for each right side. Empty unless `a` is tall and has full rank.
  real_array<T> residuals;
  std::int64_t rank;  ///< The rank of `a`.
  real_array<T> s;    ///< The singular values of `a`.
};

}  // namespace linalg

namespace detail {

/// As a share of the largest singular value, what rounding can make of one that is zero.
template <class K>
double rounding_share(const shape& extents) {
  return double{real_format<real_t<K>>::epsilon} *
         static_cast<double>(std::max(extents[-2], extents[-1]));
}

/// Of descending singular values, those above this share of the first.
template <class Real>
auto stand_out(const gpu_array<Real>& s, double share) {
  return s > share * s(ellipsis, slice(1));
}

/// The conjugate transpose of each matrix.
template <class T>
gpu_array<T> adjoint(const gpu_array<T>& a) {
  return swapaxes(as_array(conjugated(a)), -2, -1);
}

/// Each row over its singular value, or zero if that does not stand out.
template <class T, class Real>
gpu_array<T> over_singular_values(const gpu_array<T>& rows, const gpu_array<Real>& s,
                                  double share) {
  return where(expand_dims(stand_out(s, share), -1), rows / expand_dims(s, -1), 0);
}

struct tall_policy {
  static constexpr std::int64_t block_rows = 128;
  /// Wider blocks would shrink too little in each round.
  static constexpr std::int64_t most_columns = block_rows / 3;
  /// The shared memory that any GPU has for a block.
  static constexpr std::int64_t most_block_bytes = 48 << 10;
};

/// `svd(a, mode::reduced)`. The libraries sweep a tall matrix once for each column. Here its blocks
/// of rows are factored side by side, and their triangles make a far shorter matrix with the same
/// singular values.
template <class T>
linalg::svd_result<T> reduced_svd(const gpu_array<T>& a) {
  constexpr std::int64_t height = tall_policy::block_rows;
  const std::int64_t n = a.ndim() == 2 ? a.shape()[1] : 0;
  if (n == 0 || n > tall_policy::most_columns || a.shape()[0] < 2 * height ||
      (height + 1) * (n + 1) * std::int64_t{sizeof(T)} > tall_policy::most_block_bytes) {
    return linalg::svd(a, linalg::mode::reduced);
  }
  const std::int64_t blocks = a.shape()[0] / height;
  // The rows that fill no block pass through.
  const auto joined = [n](const gpu_array<T>& stack, const gpu_array<T>& rest) {
    return concatenate({stack.reshape(-1, n), rest});
  };
  const auto [q, r] = linalg::qr(a(slice(blocks * height)).reshape(blocks, height, n));
  const auto parts = reduced_svd<T>(joined(r, a(slice(blocks * height, none))));
  const gpu_array<T> u = joined(matmul(q, parts.u(slice(blocks * n)).reshape(blocks, n, n)),
                                parts.u(slice(blocks * n, none)));
  return {u, parts.s, parts.vh};
}

}  // namespace detail

namespace linalg {

/// How many singular values exceed `tol`, or else `rtol` times the largest. A vector has rank 1
/// unless it is zero.
template <array_like A>
[[nodiscard]] gpu_array<std::int64_t> matrix_rank(const A& a, tolerance tol = none,
                                                  tolerance rtol = none) {
  if (tol.given && rtol.given) {
    detail::fail<value_error>({"linalg::matrix_rank takes either tol or rtol"});
  }
  if (a.ndim() < 2) return astype<std::int64_t>(any(a));
  const auto s = svdvals(a);
  if (tol.given) return count_nonzero(s > tol.value, -1);
  const double share =
      rtol.given ? rtol.value : detail::rounding_share<detail::solved_t<A>>(a.shape());
  return count_nonzero(detail::stand_out(s, share), -1);
}

/// The Moore-Penrose inverse. `rcond` is a share of the largest singular value: by default 1e-15,
/// or in single precision 2^-23 times the longer side.
template <array_like A>
[[nodiscard]] gpu_array<solution_t<A>> pinv(const A& a, tolerance rcond = none) {
  using element = detail::solved_t<A>;
  const auto [u, s, vh] = detail::reduced_svd(detail::stored_as<element>(a));
  const double share = rcond.given ? rcond.value
                       : detail::is_same<detail::real_t<element>, float>
                           ? detail::rounding_share<element>(a.shape())
                           : 1e-15;
  return matmul(detail::adjoint(detail::over_singular_values(vh, s, share)), detail::adjoint(u));
}

/// The shortest x that minimises `norm(matmul(a, x) - b)`, for one matrix. `b` is a vector, or has
/// a column for each problem. `rcond` is by default the precision times the longer side.
template <array_like A, array_like B>
[[nodiscard]] auto lstsq(const A& a, const B& b, tolerance rcond = none) {
  using element = detail::promote_t<detail::solved_t<A>, detail::solved_t<B>>;
  using array = detail::array_for<element>;
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape()[0] != b.shape()[0]) {
    detail::fail<shape_error>(
        {"linalg::lstsq needs a matrix, and a vector or a matrix with as "
         "many rows, but has shapes ",
         a.shape(), " and ", b.shape()});
  }
  const auto [rows, columns] = a.shape();
  const array sides = detail::stored_as<element>(b).reshape(rows, b.ndim() == 1 ? 1 : b.shape()[1]);
  const auto [u, s, vh] = detail::reduced_svd(detail::stored_as<element>(a));
  // LAPACK reads a share outside (0, 1) as the unit roundoff.
  const double share = !rcond.given ? detail::rounding_share<element>(a.shape())
                       : rcond.value > 0 && rcond.value < 1
                           ? rcond.value
                           : detail::rounding_share<element>({1, 1}) / 2;
  const array projected = matmul(detail::adjoint(u), sides);
  const array x = matmul(detail::adjoint(vh), detail::over_singular_values(projected, s, share));
  lstsq_result<typename array::value_type> result{
      b.ndim() == 1 ? x.reshape(columns) : x, empty_like(s(slice(0))),
      count_nonzero(detail::stand_out(s, share), -1).item(), s};
  if (result.rank == columns && rows > columns) {
    result.residuals = sum(square(abs(sides - matmul(u, projected))), 0);
  }
  return result;
}

}  // namespace linalg
}  // namespace gpuarray
