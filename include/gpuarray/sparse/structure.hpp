// Where the entries of a sparse matrix lie. That never changes, so matrices share it, along with
// whatever has been worked out about it.
#pragma once

#include <gpuarray/kernel/sparse/short_rows.hpp>
#include <gpuarray/sparse/ordering.hpp>

#if !defined(GPUARRAY_DISABLE_CUDA)
#include <gpuarray/sparse/cusparse_products.hpp>
#include <gpuarray/sparse/cusparse_triangle.hpp>
#endif

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace gpuarray::detail {

/// A fact about a structure, found when it is first needed. It is found at once even in a capture,
/// since no replay could change it.
template <class Value>
class found_once {
 public:
  template <class Find>
  const Value& get(const Find& find) const {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      const capture_pause pause(true);
      value_.emplace(find());
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

template <class T, class Index>
struct csr_parts;
template <class Index>
class csr_structure;
template <class Index>
using structure_ptr = std::shared_ptr<const csr_structure<Index>>;

/// Another structure for the same entries, and how their values get there.
template <class Index>
struct restructuring {
  structure_ptr<Index> structure;
  /// The old entries of each new one. It has `starts` only if some have several.
  grouping<Index> sources;
  std::int64_t most_sources;

  template <class T>
  csr_parts<T, Index> applied_to(const gpu_array<T>& values) const {
    if (most_sources == 1) return {structure, in_order(values, sources.order)};
    return {structure, sums_of_groups(values, sources, most_sources)};
  }
};

/// In a canonical structure the columns of each row strictly ascend.
enum class column_order : std::uint8_t { unknown, canonical };

template <class Index>
structure_ptr<Index> make_structure(const gpu_array<Index>& indptr, const gpu_array<Index>& indices,
                                    std::int64_t columns, column_order order) {
  return std::make_shared<const csr_structure<Index>>(indptr, indices, columns, order);
}

template <class Index>
restructuring<Index> canonical_form(const distinct_places<Index>& places, std::int64_t columns) {
  return {make_structure(places.indptr, places.indices, columns, column_order::canonical),
          {places.order, places.starts},
          std::max<std::int64_t>(longest_run(places.starts), 1)};
}

/// Moves each entry to its `row`, where they keep their order. `column_of` gets ascending entries.
template <class T, class Index, class ColumnOf>
csr_parts<T, Index> moved_to_rows_on_cpu(const gpu_array<T>& values, const gpu_array<Index>& row,
                                         ColumnOf column_of, const shape& extents,
                                         column_order order) {
  const auto indices = empty_on<Index>(row.device(), row.size());
  const auto moved = empty_on<T>(row.device(), row.size());
  const auto from = to_read(values);
  const auto to_indices = to_write(indices);
  const auto to_values = to_write(moved);
  const auto put = [column_of, given = from.get(), columns = to_indices.get(),
                    to = to_values.get()](std::int64_t place, std::int64_t entry) mutable {
    columns[place] = column_of(entry);
    to[place] = given[entry];
  };
  const auto indptr = counting_sort(row, extents[0], put, to_indices.get(), to_values.get());
  return {make_structure(indptr, indices, extents[1], order), moved};
}

template <class Index>
class csr_structure {
 public:
  /// The arrays are valid and contiguous, and no user has a handle to them.
  csr_structure(const gpu_array<Index>& row_starts, const gpu_array<Index>& columns_of_entries,
                std::int64_t columns, column_order order)
      : indptr(row_starts),
        indices(columns_of_entries),
        extents{row_starts.size() - 1, columns},
        order_(order) {
    access::ref(indptr).memory->is_read_only = true;
    access::ref(indices).memory->is_read_only = true;
  }

  device where() const { return indptr.device(); }
  std::int64_t rows() const { return extents[0]; }
  std::int64_t columns() const { return extents[1]; }
  std::int64_t entries() const { return indices.size(); }

  bool is_canonical() const {
    return order_ == column_order::canonical || is_canonical_.get([&] {
      return selection_of(where_columns_advance(indptr, indices)).selected == entries() + 1;
    });
  }

  std::int64_t longest_row() const {
    return longest_row_.get([&] { return longest_run(indptr); });
  }

  const gpu_array<uint8>& echo_lags() const {
    return echo_lags_.get([&] {
      auto lags = empty_on<uint8>(where(), rows());
      for_each_index(
          where(), divide_up(rows(), short_rows_policy::longest_echo),
          find_echoes<kernel_t<Index>>{to_read(indptr), to_read(indices), rows(), to_write(lags)});
      return lags;
    });
  }

  /// Whether most rows are echoes. Neighbouring rows then read neighbouring elements of a vector.
  bool is_grid() const {
    return is_grid_.get([&] { return 2 * selection_of(echo_lags()).selected > rows(); });
  }

  const restructuring<Index>& canonical() const {
    return canonical_.get([&] {
      return canonical_form(
          where().is_cpu()
              ? distinct_places_on_cpu(indptr, indices, columns())
              : distinct_places_on_gpu(rows_of_entries(indptr, entries()), indices, rows()),
          columns());
    });
  }

  bool has_duplicates() const { return !is_canonical() && canonical().most_sources > 1; }

  /// The CPU moves the first values along with the columns, unless a graph has to repeat that. Most
  /// matrices are transposed once, and so never need the order of their entries.
  template <class T>
  csr_parts<T, Index> transposed(const gpu_array<T>& values) const {
    const bool moves_along = where().is_cpu() && active_recorder == nullptr;
    std::optional<csr_parts<T, Index>> first;
    const structure_ptr<Index>& structure = transposed_.get([&] {
      if (!moves_along) {
        const auto& [order, starts] = by_column();
        return make_structure(starts, in_order(rows_of_entries(indptr, entries()), order), rows(),
                              order_);
      }
      const auto starts = to_read(indptr);
      const auto row_of = [ends = starts.get() + 1, row = Index{0}](std::int64_t entry) mutable {
        while (ends[row] <= entry) ++row;
        return row;
      };
      first = moved_to_rows_on_cpu(values, indices, row_of, {columns(), rows()}, order_);
      return first->structure;
    });
    return {structure, first ? first->values : in_order(values, by_column().order)};
  }

  const gpu_array<Index> indptr;
  const gpu_array<Index> indices;
  const shape extents;

#if !defined(GPUARRAY_DISABLE_CUDA)
  template <class T>
  csr_operand operand_with(const gpu_array<T>& values) const {
    return {cuda_type_of<kernel_t<T>>, columns(), access::ref(indptr), access::ref(indices),
            access::ref(values)};
  }

  mutable cusparse_products products;
  /// Each triangle keeps its last analysis: a factorisation often stores both in one matrix.
  mutable std::mutex solving;
  mutable std::unique_ptr<cusparse_triangle> upper_and_lower[2];
#endif

 private:
  const grouping<Index>& by_column() const {
    return by_column_.get([&] { return grouped_by(indices, columns()); });
  }

  column_order order_;
  found_once<bool> is_canonical_;
  found_once<bool> is_grid_;
  found_once<std::int64_t> longest_row_;
  found_once<gpu_array<uint8>> echo_lags_;
  found_once<restructuring<Index>> canonical_;
  found_once<grouping<Index>> by_column_;
  found_once<structure_ptr<Index>> transposed_;
};

/// A structure and its values, which are contiguous.
template <class T, class Index>
struct csr_parts {
  structure_ptr<Index> structure;
  gpu_array<T> values;

  csr_parts canonical() const {
    return structure->is_canonical() ? *this : structure->canonical().applied_to(values);
  }
};

/// The canonical matrix of entries that lie within `extents`. Waits.
template <class T, class Index>
csr_parts<T, Index> of_triplets(const gpu_array<T>& values, const gpu_array<Index>& row,
                                const gpu_array<Index>& column, const shape& extents) {
  if (row.device().is_gpu()) {
    return canonical_form(distinct_places_on_gpu(row, column, extents[0]), extents[1])
        .applied_to(values);
  }
  const auto columns = to_read(column);
  const auto column_of = [given = columns.get()](std::int64_t entry) { return given[entry]; };
  const auto unsorted =
      moved_to_rows_on_cpu(values, row, column_of, extents, column_order::unknown);
  return unsorted.structure->canonical().applied_to(unsorted.values);
}

/// As `to_read` of an array.
template <class T, class Index>
class lent_matrix {
 public:
  using view = csr_view<kernel_t<T>, kernel_t<Index>>;

  [[nodiscard]] explicit lent_matrix(const csr_parts<T, Index>& matrix)
      : indptr_(to_read(matrix.structure->indptr)),
        indices_(to_read(matrix.structure->indices)),
        values_(to_read(matrix.values)) {}

  view get() const { return {indptr_, indices_, values_}; }

 private:
  lent<const kernel_t<Index>> indptr_;
  lent<const kernel_t<Index>> indices_;
  lent<const kernel_t<T>> values_;
};

}  // namespace gpuarray::detail
