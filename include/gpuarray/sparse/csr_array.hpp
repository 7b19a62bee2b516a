// The sparse matrix.
#pragma once

#include <gpuarray/sparse/merge.hpp>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <utility>

namespace gpuarray {
namespace detail {

template <class T, class Index>
struct csr_access;

}  // namespace detail

namespace sparse {

/// A shared handle to a matrix in compressed sparse rows on one device, as SciPy's `csr_array`.
/// Its values can be written. Its structure cannot.
template <class T, class Index = std::int32_t>
class csr_array {
  static_assert(detail::is_one_of<T, float, double, std::complex<float>, std::complex<double>>,
                "gpuarray: a sparse matrix holds float, double, or a std::complex of either");
  static_assert(detail::is_one_of<Index, std::int32_t, std::int64_t>,
                "gpuarray: the indices of a sparse matrix are std::int32_t or std::int64_t");

  using parts = detail::csr_parts<T, Index>;

 public:
  /// The type of the values.
  using value_type = T;
  /// The type of the indices.
  using index_type = Index;

  /// A matrix of shape (0, 0), to be assigned later.
  csr_array() : csr_array(gpuarray::shape{0, 0}) {}

  /// A matrix of zeros on the current device.
  explicit csr_array(const gpuarray::shape& extents) : csr_array(zeros_of(extents), {}) {}

  /// Row `i` has the entries from `indptr(i)` up to `indptr(i + 1)`. Those may be in any order, and
  /// count as their sum if they share a column. It checks and copies the two integer arrays, which
  /// waits, and shares `data` if that is a contiguous array of `T`.
  template <array_like Data, integer_array_like Indices, integer_array_like Indptr>
  csr_array(const Data& data, const Indices& indices, const Indptr& indptr,
            const gpuarray::shape& extents)
      : csr_array(checked(data, indices, indptr, extents), {}) {}

  csr_array(const parts& made, detail::access /*key*/)
      : indptr_(made.structure->indptr), parts_(made) {}
  // Declared so that a move copies, and leaves no matrix without a structure behind.
  csr_array(const csr_array&) = default;
  csr_array& operator=(const csr_array&) & = default;
  ~csr_array() = default;

  /// The numbers of rows and columns.
  const gpuarray::shape& shape() const { return parts_.structure->extents; }
  /// Always 2.
  int ndim() const { return 2; }
  /// The number of stored entries, with explicit zeros and duplicates.
  std::int64_t nnz() const { return parts_.structure->entries(); }
  /// Where the entries are.
  gpuarray::device device() const { return parts_.structure->where(); }

  /// The stored values. Writing to them changes the matrix.
  array_view<T> data() const { return watched().values(every); }
  /// The column of each entry, read-only.
  array_view<Index> indices() const { return watched().structure->indices(every); }
  /// Where each row starts, and then `nnz()`, read-only.
  array_view<Index> indptr() const { return watched().structure->indptr(every); }
  /// The row of each entry, as a new array.
  [[nodiscard]] gpu_array<Index> row_indices() const {
    return detail::rows_of_entries(watched().structure->indptr, nnz());
  }

  /// Whether the columns of each row strictly ascend.
  bool has_canonical_format() const { return parts_.structure->is_canonical(); }

  /// Rebinds this handle to a matrix in canonical format. Its copies keep their entries.
  void sum_duplicates() & { *this = {watched().canonical(), {}}; }
  /// Rebinds this handle to a matrix without the entries that are zero. Waits.
  void eliminate_zeros() & { *this = {detail::without_zeros(watched()), {}}; }

  /// The same structure with other values, as in `A.with_data(abs(A.data()))`. It shares a
  /// contiguous array.
  template <array_like X>
  [[nodiscard]] csr_array<typename X::value_type, Index> with_data(const X& values) const {
    detail::require_same_device(device(), values.device());
    detail::require_length("data", values.shape(), nnz(), "one value for each entry");
    return {{watched().structure, detail::packed_as<typename X::value_type>(values)}, {}};
  }

  /// A matrix with values of its own, which shares the structure.
  [[nodiscard]] csr_array copy() const { return with_data(data().copy()); }
  /// A matrix of the conjugate values, which shares the structure.
  [[nodiscard]] csr_array conj() const { return with_data(gpuarray::conj(data())); }
  /// A matrix of the values converted to `U`, which shares the structure.
  template <class U>
  [[nodiscard]] csr_array<U, Index> astype() const {
    return with_data(data().template astype<U>());
  }

  /// The matrix on another device. It shares if it is already there, and copies otherwise.
  [[nodiscard]] csr_array to(gpuarray::device where) const {
    if (where == device()) return *this;
    return {{detail::make_structure(indptr().to(where), indices().to(where), shape()[1],
                                    detail::column_order::unknown),
             data().to(where)},
            {}};
  }

  /// The transpose, with values of its own. Its structure is kept, so a later call only moves the
  /// values.
  [[nodiscard]] csr_array transpose() const {
    return {watched().structure->transposed(parts_.values), {}};
  }

  /// The matrix as an ordinary array.
  [[nodiscard]] gpu_array<T> to_dense() const {
    const auto dense = detail::zeros_on<T>(device(), shape());
    const csr_array sorted(watched().canonical(), {});
    detail::for_each_index(
        device(), sorted.nnz(),
        detail::place_entries<detail::kernel_t<T>, detail::kernel_t<Index>>{
            detail::to_read(sorted.data()), detail::to_read(sorted.row_indices()),
            detail::to_read(sorted.indices()), shape()[1], detail::to_write(dense)});
    return dense;
  }

  /// The elements `(i, i + k)`, as a new array.
  [[nodiscard]] gpu_array<T> diagonal(std::int64_t k = 0) const {
    const auto [rows, columns] = shape();
    if (k <= -rows || k >= columns) return detail::empty_on<T>(device(), 0);
    const std::int64_t row = std::max<std::int64_t>(-k, 0);
    const auto found = detail::empty_on<T>(device(), std::min(rows - row, columns - (row + k)));
    detail::for_each_index(device(), found.size(),
                           detail::read_diagonal<detail::kernel_t<T>, detail::kernel_t<Index>>{
                               detail::lent_matrix(watched().canonical()).get(), row, row + k,
                               detail::to_write(found)});
    return found;
  }

  /// The sum of all entries, with rank 0.
  [[nodiscard]] gpu_array<T> sum() const { return gpuarray::sum(data()); }
  /// The sum of each column for axis 0, and of each row for axis 1.
  [[nodiscard]] gpu_array<T> sum(std::int64_t axis) const {
    const parts lines = detail::checked_axis(shape(), axis) == 0 ? transpose().parts_ : watched();
    return detail::sums_of_groups<T, Index>(lines.values, {{}, lines.structure->indptr},
                                            lines.structure->longest_row());
  }

  /// A copy of a run of rows: Python's `A[start:stop]`. Waits.
  [[nodiscard]] csr_array operator()(const slice& rows) const {
    const detail::layout chosen = detail::sliced(detail::contiguous_layout(shape()[0], 1), 0, rows);
    if (chosen.steps[0] != 1) {
      detail::fail<value_error>({"a slice of a sparse matrix's rows needs the step 1"});
    }
    return {
        detail::run_of_rows(watched(), chosen.offset, chosen.size(), detail::column_order::unknown),
        {}};
  }

  /// SciPy's name for the elementwise `*this * other`.
  template <class Other>
  [[nodiscard]] auto multiply(const Other& other) const {
    return *this * other;
  }

 private:
  friend struct detail::csr_access<T, Index>;

  static parts zeros_of(const gpuarray::shape& extents) {
    detail::require_matrix_shape<Index>(extents);
    return detail::without_entries<T, Index>(current_device(), extents);
  }

  template <class Data, class Indices, class Indptr>
  static parts checked(const Data& data, const Indices& indices, const Indptr& indptr,
                       const gpuarray::shape& extents) {
    detail::require_matrix_shape<Index>(extents);
    detail::require_same_device(data.device(), indices.device());
    detail::require_same_device(data.device(), indptr.device());
    detail::require_length("data", data.shape(), data.size(), "with one axis");
    detail::require_length("indices", indices.shape(), data.size(), "as its data has");
    const auto structure = detail::checked_structure<Index>(detail::as_signed(indptr),
                                                            detail::as_signed(indices), extents);
    return {structure, detail::packed_as<T>(data)(slice(structure->entries()))};
  }

  const parts& watched() const {
    const detail::array_ref& handle = detail::access::ref(indptr_);
    if (handle.is_outside_capture()) detail::active_recorder->watch(handle);
    return parts_;
  }

  /// By this handle a graph notices that the matrix has been given another structure. It comes
  /// first, so that a capture refuses such an assignment before anything has changed.
  gpu_array<Index> indptr_;
  parts parts_;
};

}  // namespace sparse

namespace detail {

template <class T, class Index>
struct csr_access {
  static const csr_parts<T, Index>& parts(const sparse::csr_array<T, Index>& matrix) {
    return matrix.watched();
  }
};

/// With values of type `U`, which are shared if they have it already.
template <class U, class T, class Index>
csr_parts<U, Index> parts_as(const sparse::csr_array<T, Index>& matrix) {
  const csr_parts<T, Index>& own = csr_access<T, Index>::parts(matrix);
  return {own.structure, packed_as<U>(own.values)};
}

/// The element type in which two meet.
template <class T, class U>
using mixed_t = public_t<promote_t<kernel_t<T>, kernel_t<U>>>;

}  // namespace detail
}  // namespace gpuarray
