// Refuses arrays that do not describe a sparse matrix, and says where they go wrong.
#pragma once

#include <gpuarray/sparse/structure.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

namespace gpuarray::detail {

template <class Index>
void require_countable(std::int64_t count, const char* things) {
  if (count <= std::numeric_limits<Index>::max()) return;
  fail<value_error>({"32-bit indices cannot number the ", count, " ", things,
                     " of a sparse matrix; choose std::int64_t as its index type"});
}

template <class Index>
void require_matrix_shape(const shape& extents) {
  refuse_in_capture("making the structure of a sparse matrix");
  if (extents.size() != 2 || extents[0] < 0 || extents[1] < 0) {
    fail<shape_error>({"a sparse matrix has two extents, neither negative, but not ", extents});
  }
  require_countable<Index>(extents[0], "rows");
  require_countable<Index>(extents[1], "columns");
  if (extents[0] == INT64_MAX || extents[1] == INT64_MAX) {
    fail<shape_error>({"shape ", extents, " is too large for a sparse matrix"});
  }
}

inline void require_length(const char* name, const shape& given, std::int64_t length,
                           const char* reason) {
  if (given == shape{length}) return;
  fail<shape_error>({name, " of a sparse matrix needs shape ", shape{length}, ", ", reason,
                     ", but has shape ", given});
}

/// Waits.
template <class Mask>
std::optional<std::int64_t> first_flagged(const Mask& mask) {
  const gpu_array<std::int64_t> places = flatnonzero(mask);
  if (places.size() == 0) return std::nullopt;
  return places(0).item();
}

/// Indices of any integer type, in one of the two that are checked. Unsigned ones that are too
/// large for that turn negative.
template <class X>
auto as_signed(const X& indices) {
  constexpr bool fits_32_bits = sizeof(element_t<X>) < 4 || is_same<element_t<X>, int32>;
  return packed_as<conditional_t<fits_32_bits, std::int32_t, std::int64_t>>(indices);
}

template <class Given>
std::optional<std::int64_t> first_outside(const gpu_array<Given>& indices, std::int64_t extent) {
  const auto last =
      static_cast<Given>(std::min<std::int64_t>(extent - 1, std::numeric_limits<Given>::max()));
  // One pass clears them all, since a negative index is the greatest without its sign.
  const auto all = indices.template astype<std::make_unsigned_t<Given>>();
  if (all.size() == 0 || std::cmp_less_equal(gpuarray::max(all).item(), last)) return std::nullopt;
  return first_flagged(indices < Given{0} || indices > last);
}

/// The rows or the columns of triplets.
template <class Index, class Given>
gpu_array<Index> checked_coordinates(const gpu_array<Given>& given, const shape& extents,
                                     int axis) {
  if (const auto entry = first_outside(given, extents[axis])) {
    fail<index_error>({axis == 0 ? "row " : "column ", given(*entry).item(), " of entry ", *entry,
                       " is out of bounds for a sparse matrix of shape ", extents});
  }
  return packed_as<Index>(given);
}

/// As in SciPy, entries after the last row are dropped.
template <class Index, class Starts, class Columns>
structure_ptr<Index> checked_structure(const gpu_array<Starts>& indptr,
                                       const gpu_array<Columns>& indices, const shape& extents) {
  require_length("indptr", indptr.shape(), extents[0] + 1, "one more than its rows");
  if (const Starts first = indptr(0).item(); first != 0) {
    fail<value_error>({"indptr of a sparse matrix starts with 0, but indptr[0] is ", first});
  }
  if (const auto row = first_flagged(indptr(from(1)) < indptr(slice(-1)))) {
    fail<value_error>({"indptr of a sparse matrix cannot decrease, but row ", *row, " starts at ",
                       indptr(*row).item(), " and ends at ", indptr(*row + 1).item()});
  }
  const std::int64_t entries = indptr(-1).item();
  if (entries > indices.size()) {
    fail<value_error>({"indptr of a sparse matrix ends with indptr[", extents[0], "] = ", entries,
                       ", but there are only ", indices.size(), " entries"});
  }
  require_countable<Index>(entries, "entries");
  const gpu_array<Index> own_indptr = indptr.template astype<Index>();
  const gpu_array<Columns> used = indices(slice(entries));
  if (const auto entry = first_outside(used, extents[1])) {
    fail<index_error>({"column ", used(*entry).item(), " of entry ", *entry, ", in row ",
                       rows_of_entries(own_indptr, entries)(*entry).item(),
                       ", is out of bounds for a sparse matrix of shape ", extents});
  }
  return make_structure<Index>(own_indptr, used.template astype<Index>(), extents[1],
                               column_order::unknown);
}

}  // namespace gpuarray::detail
