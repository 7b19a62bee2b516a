// Products of vectors, matrices and tensors. In a program that has <gpuarray/linalg.hpp>, BLAS
// multiplies their matrices. Each runs at once, and returns without waiting.
#pragma once

#include <gpuarray/gpuarray.hpp>
#include <gpuarray/kernel/numerics/cross.hpp>
#include <gpuarray/numerics/contraction.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace gpuarray {
namespace detail {

/// Gives each axis of `own` a partner of extent 1 where `other` has its own axis, after it or
/// before. Axes that are 1 in the product too are left out.
inline shape interleaved(const shape& own, const shape& other, bool comes_first) {
  shape result;
  for (int axis = 0; axis < own.size(); ++axis) {
    if (!comes_first && other[axis] != 1) result.push_back(1);
    if (own[axis] != 1) result.push_back(own[axis]);
    if (comes_first && other[axis] != 1) result.push_back(1);
  }
  return result;
}

}  // namespace detail

/// Einstein's summation, as in `einsum("ij,jk->ik", a, b)`. It multiplies the operands in the
/// cheapest order. One operand with nothing to sum gives a view.
template <numeric_array_like First, numeric_array_like... Rest>
[[nodiscard]] auto einsum(std::string_view subscripts, const First& first, const Rest&... rest) {
  const shape shapes[] = {first.shape(), rest.shape()...};
  return detail::contracted(detail::subscript_reader(subscripts, shapes).read(), first, rest...);
}

/// Sums products over each of `axes_a` together with its partner in `axes_b`.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto tensordot(const A& a, const B& b, const axes& axes_a, const axes& axes_b) {
  return detail::contracted(detail::paired_axes("tensordot", a.shape(), b.shape(), axes_a, axes_b),
                            a, b);
}

/// Sums products over the last `count` axes of `a` and the first `count` of `b`.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto tensordot(const A& a, const B& b, std::int64_t count = 2) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    detail::fail<shape_error>(
        {"tensordot cannot sum over ", count, " axes of shapes ", a.shape(), " and ", b.shape()});
  }
  axes last;
  axes first;
  for (std::int64_t axis = 0; axis < count; ++axis) {
    last.push_back(axis - count);
    first.push_back(axis);
  }
  return tensordot(a, b, last, first);
}

/// Sums products over the last axis of both, for every pair of vectors.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto inner(const A& a, const B& b) {
  const axes last = a.ndim() == 0 || b.ndim() == 0 ? axes{} : axes{-1};
  return detail::contracted(detail::paired_axes("inner", a.shape(), b.shape(), last, last), a, b);
}

/// The sum of `conj(a) * b` along one axis of each. The others broadcast.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto vecdot(const A& a, const B& b, std::int64_t axis = -1) {
  if (a.shape()[axis] != b.shape()[axis]) {
    detail::fail<shape_error>({"vecdot needs vectors of one length along axis ", axis,
                               ", but the shapes are ", a.shape(), " and ", b.shape()});
  }
  using total = detail::recipe::dot<A, B>;
  return detail::apply_reduction<false>(
      total{}, total::products(detail::conjugated(moveaxis(a, axis, -1)), moveaxis(b, axis, -1)),
      -1);
}

/// The sum along a `diagonal`.
template <numeric_array_like X>
[[nodiscard]] auto trace(X&& x, std::int64_t offset = 0, std::int64_t axis1 = 0,
                         std::int64_t axis2 = 1) {
  return sum(diagonal(std::forward<X>(x), offset, axis1, axis2), -1);
}

/// The Kronecker product: a block for each element of `a`, which holds `b` times that element.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto kron(const A& a, const B& b) {
  const int rank = std::max(a.ndim(), b.ndim());
  const shape blocks = detail::with_leading_ones(a.shape(), rank);
  const shape block = detail::with_leading_ones(b.shape(), rank);
  shape extents;
  int split_rank = 0;
  for (int axis = 0; axis < rank; ++axis) {
    detail::check_shape({blocks[axis], block[axis]}, 1);
    extents.push_back(blocks[axis] * block[axis]);
    split_rank += (blocks[axis] != 1 ? 1 : 0) + (block[axis] != 1 ? 1 : 0);
  }
  if (split_rank <= detail::max_rank) {
    return (a.reshape(detail::interleaved(blocks, block, true)) *
            b.reshape(detail::interleaved(block, blocks, false)))
        .reshape(extents);
  }
  // Too many axes to broadcast, so the repeats are stored.
  array_of_t<A> repeated = a.reshape(blocks);
  for (int axis = 0; axis < rank; ++axis) repeated = repeat(repeated, block[axis], axis);
  return (repeated * tile(b.reshape(block), blocks)).reshape(extents);
}

/// The cross products of vectors that lie along `axis` of `a`, `b` and the result.
template <numeric_array_like A, numeric_array_like B>
[[nodiscard]] auto cross(const A& a, const B& b, std::int64_t axis = -1) {
  using element = detail::promoted_t<A, B>;
  using result = detail::array_for<element>;
  static_assert(!detail::is_same<element, bool>,
                "gpuarray: cross cannot subtract bools; convert with astype<int>()");
  if (a.shape()[axis] != 3 || b.shape()[axis] != 3) {
    detail::fail<shape_error>({"cross needs vectors of 3 elements along axis ", axis,
                               ", but the shapes are ", a.shape(), " and ", b.shape()});
  }
  const auto u = moveaxis(a, axis, -1);
  const auto v = moveaxis(b, axis, -1);
  const shape extents = moveaxis(u * v, -1, axis).shape();
  result products = detail::empty_on<typename result::value_type>(a.device(), extents);
  const auto w = moveaxis(products, axis, -1);
  tie(w(ellipsis, 0), w(ellipsis, 1), w(ellipsis, 2)) =
      detail::apply_as<element>(detail::op::cross<element>{}, u(ellipsis, 0), u(ellipsis, 1),
                                u(ellipsis, 2), v(ellipsis, 0), v(ellipsis, 1), v(ellipsis, 2));
  return products;
}

}  // namespace gpuarray

GPUARRAY_DETAIL_INCLUDED(products);
