// Sparse matrices from triplets, from a dense array and from diagonals.
#pragma once

#include <gpuarray/sparse/csr_array.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <vector>

namespace gpuarray {
namespace sparse {

/// The element type of a sparse matrix that is made from `X`: its own, or `double` for integers and
/// `bool`, or `float` for 16-bit floats.
template <class X>
using entry_t = detail::public_t<
    detail::conditional_t<(detail::kind_of<detail::element_t<X>> < detail::kind::floating), double,
                          detail::promote_t<detail::element_t<X>, float>>>;

}  // namespace sparse

namespace detail {

/// The elements of a contiguous table that are not zero. Each keeps its column of the table.
template <class Index, class T>
csr_parts<T, Index> compressed(const gpu_array<T>& table) {
  const auto [rows, width] = table.shape();
  if (table.size() == 0) return without_entries<T, Index>(table.device(), table.shape());
  const gpu_array<std::int64_t> places = flatnonzero(table);
  require_countable<Index>(places.size(), "entries");
  const gpu_array<std::int64_t> row_places =
      counting_on<std::int64_t>(table.device(), rows + 1) * width;
  return {make_structure(packed_as<Index>(searchsorted(places, row_places)),
                         packed_as<Index>(places % width), width, column_order::canonical),
          in_order(table.ravel(), places)};
}

/// The numbers of the diagonals, from the lowest to the highest.
inline std::vector<std::size_t> ascending_diagonals(const std::vector<std::int64_t>& offsets) {
  std::vector<std::size_t> order(offsets.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return offsets[a] < offsets[b]; });
  for (std::size_t each = 1; each < order.size(); ++each) {
    if (offsets[order[each]] != offsets[order[each - 1]]) continue;
    fail<value_error>({"diags_array has the offset ", offsets[order[each]], " twice"});
  }
  return order;
}

/// As in SciPy, a diagonal may be longer than its place. This is the part that counts.
template <class T>
gpu_array<T> fitted_diagonal(const gpu_array<T>& given, std::int64_t offset, const shape& extents) {
  const auto [rows, columns] = extents;
  if (offset < -rows || offset > columns) {
    fail<index_error>({"the offset ", offset, " is out of bounds for shape ", extents});
  }
  const std::int64_t length =
      offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset);
  if (given.ndim() > 1 || (given.size() != 1 && given.size() < length)) {
    fail<shape_error>({"the diagonal at offset ", offset, " of shape ", extents, " needs ", length,
                       " values or one, but has shape ", given.shape()});
  }
  if (given.size() == 1) return broadcast_to(given.reshape(1), length);
  return given(slice(length));
}

}  // namespace detail

namespace sparse {

/// Entry `i` is `values(i)` at `(row(i), column(i))`. Entries of one place are added, and zeros
/// stay. Waits, and throws `index_error` for a place outside `extents`.
template <class Index = std::int32_t, array_like Values, integer_array_like Rows,
          integer_array_like Columns>
[[nodiscard]] csr_array<entry_t<Values>, Index> from_triplets(const Values& values, const Rows& row,
                                                              const Columns& column,
                                                              const shape& extents) {
  detail::require_matrix_shape<Index>(extents);
  detail::require_same_device(values.device(), row.device());
  detail::require_same_device(values.device(), column.device());
  detail::require_length("values", values.shape(), values.size(), "with one axis");
  detail::require_length("row", row.shape(), values.size(), "as its values have");
  detail::require_length("column", column.shape(), values.size(), "as its values have");
  detail::require_countable<Index>(values.size(), "entries");
  const auto rows = detail::checked_coordinates<Index>(detail::as_signed(row), extents, 0);
  const auto columns = detail::checked_coordinates<Index>(detail::as_signed(column), extents, 1);
  return {detail::of_triplets(detail::packed_as<entry_t<Values>>(values), rows, columns, extents),
          {}};
}

/// The elements of a matrix that are not zero. Waits.
template <class Index = std::int32_t, array_like X>
[[nodiscard]] csr_array<entry_t<X>, Index> from_dense(const X& x) {
  detail::require_matrix_shape<Index>(x.shape());
  return {detail::compressed<Index>(detail::packed_as<entry_t<X>>(x)), {}};
}

/// A matrix from its diagonals. Diagonal `i` has the elements `(r, r + offsets[i])`. One value
/// fills a whole diagonal, and zeros are not stored. Without `extents`, it is the square that the
/// first diagonal fits. Waits.
template <class T = double, class Index = std::int32_t>
[[nodiscard]] csr_array<T, Index> diags_array(const std::vector<gpu_array<T>>& diagonals,
                                              const std::vector<std::int64_t>& offsets,
                                              shape extents = {}) {
  if (diagonals.size() != offsets.size() || (diagonals.empty() && extents.empty())) {
    detail::fail<value_error>({"diags_array needs an offset for each diagonal, but has ",
                               diagonals.size(), " diagonals and ", offsets.size(), " offsets"});
  }
  if (extents.empty()) {
    const std::int64_t furthest = INT64_MAX / 2;  // any that is further is refused all the same
    const std::int64_t side =
        diagonals[0].size() + std::abs(std::clamp(offsets[0], -furthest, furthest));
    extents = {side, side};
  }
  detail::require_matrix_shape<Index>(extents);
  if (diagonals.empty()) return csr_array<T, Index>(extents);

  const device_scope scope(diagonals[0].device());
  const auto table = detail::zeros_on<T>(current_device(), {extents[0], diagonals.size()});
  std::vector<Index> shifts;
  for (const std::size_t each : detail::ascending_diagonals(offsets)) {
    const gpu_array<T> values = detail::fitted_diagonal(diagonals[each], offsets[each], extents);
    table(window(std::max<std::int64_t>(-offsets[each], 0), values.size()), shifts.size()) = values;
    shifts.push_back(static_cast<Index>(offsets[each]));
  }
  const csr_array<T, Index> packed(detail::compressed<Index>(table), {});
  const gpu_array<Index> columns =
      packed.row_indices() + detail::in_order<Index, Index>(to_gpu(shifts), packed.indices());
  return {{detail::make_structure<Index>(packed.indptr(), columns, extents[1],
                                         detail::column_order::canonical),
           packed.data()},
          {}};
}

/// A matrix from arrays in braces, of which array `i` lies on diagonal `offsets[i]`. Waits.
template <class T, class Index = std::int32_t>
[[nodiscard]] csr_array<T, Index> diags_array(std::initializer_list<gpu_array<T>> diagonals,
                                              const std::vector<std::int64_t>& offsets,
                                              const shape& extents = {}) {
  return diags_array<T, Index>(std::vector<gpu_array<T>>(diagonals), offsets, extents);
}

/// A matrix with a number on each diagonal: `diags_array({-1.0, 2.0, -1.0}, {-1, 0, 1}, {n, n})`.
template <scalar_like T, class Index = std::int32_t>
[[nodiscard]] csr_array<T, Index> diags_array(std::initializer_list<T> numbers,
                                              const std::vector<std::int64_t>& offsets,
                                              const shape& extents) {
  std::vector<gpu_array<T>> diagonals;
  for (const T& number : numbers) diagonals.push_back(to_gpu({number}));
  return diags_array<T, Index>(diagonals, offsets, extents);
}

/// A matrix with ones on diagonal `k`.
template <class T = double, class Index = std::int32_t>
[[nodiscard]] csr_array<T, Index> eye_array(std::int64_t rows, optional_integer columns = none,
                                            std::int64_t k = 0) {
  return diags_array<T, Index>({T(1)}, {k}, {rows, columns.given ? columns.value : rows});
}

}  // namespace sparse
}  // namespace gpuarray
