// A sparse matrix times dense vectors, on either device.
#pragma once

#include <gpuarray/kernel/sparse/short_rows.hpp>
#include <gpuarray/runtime/profiler_range.hpp>
#include <gpuarray/sparse/passes.hpp>
#include <gpuarray/sparse/structure.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// Each sum takes its terms in the order of the entries, as SciPy's does.
template <class K, class Index>
struct cpu_dense_product {
  static constexpr int widest_batch = 128 / sizeof(K);  // half of the vector registers

  csr_view<K, Index> a;
  std::int64_t rows;
  std::int64_t width;
  std::int64_t piece;  // of the entries and the rows together
  const K* x;
  K* y;

  std::int64_t first_row_of(std::int64_t number) const {
    return first_reached(0, rows, [&](int64 row) { return a.indptr[row] + row >= number * piece; });
  }

  void operator()(std::int64_t number) const {
    (width == 1 ? with_vector : with_matrix)(*this, first_row_of(number), first_row_of(number + 1));
  }

  /// The results from `first` on that lie in one row, as many at a time as stay in registers.
  template <int Count>
  void multiply_row(std::int64_t row, std::int64_t first, std::int64_t row_width) const {
    const std::int64_t start = a.indptr[row];
    prefetch_past(a.values + start, 1);
    prefetch_past(a.indices + start, 1);
    for (; first + Count <= row_width; first += Count) {
      K totals[Count] = {};
      for (std::int64_t entry = start; entry < a.indptr[row + 1]; ++entry) {
        const K* terms = x + a.indices[entry] * row_width + first;
        for (int i = 0; i < Count; ++i) {
          totals[i] = totals[i] + op::multiply{}(a.values[entry], terms[i]);
        }
      }
      for (int i = 0; i < Count; ++i) y[row * row_width + first + i] = totals[i];
    }
    if constexpr (Count > 1) {
      if (first < row_width) multiply_row<Count / 2>(row, first, row_width);
    }
  }

  GPUARRAY_DETAIL_CPU_LOOP static void with_vector(cpu_dense_product work, std::int64_t first,
                                                   std::int64_t end) {
    for (; first < end; ++first) work.multiply_row<1>(first, 0, 1);
  }

  GPUARRAY_DETAIL_CPU_LOOP static void with_matrix(cpu_dense_product work, std::int64_t first,
                                                   std::int64_t end) {
    for (; first < end; ++first) work.multiply_row<widest_batch>(first, 0, work.width);
  }
};

/// Whether a product with a vector runs in a kernel of our own. That is one launch where cuSPARSE
/// has several, and can take a solver's inner products along. Many scattered columns would push its
/// rows out of the first-level cache, and cuSPARSE is then faster.
template <class Index>
bool suits_short_rows(const csr_structure<Index>& structure) {
  return structure.where().is_gpu() && structure.entries() > 0 &&
         structure.longest_row() <= short_rows_policy::longest_row &&
         (structure.entries() <= short_rows_policy::few_entries || structure.is_grid());
}

template <bool Measures, class T, class Index>
void multiply_by_short_rows(const csr_parts<T, Index>& a, const gpu_array<T>& x,
                            const gpu_array<T>& y, pass_runner<kernel_t<T>>& passes,
                            const product_measure<kernel_t<T>>& measure) {
  using policy = short_rows_policy;
  const std::int64_t rows = a.structure->rows();
  const std::int64_t entries = a.structure->entries();
  const int per_lane = entries <= policy::few_entries ? policy::batch : policy::entries_per_lane;
  int lane_shift = 0;
  while ((rows * per_lane) << lane_shift < entries) ++lane_shift;
  const gpu_array<uint8>& lags = a.structure->echo_lags();
  constexpr int warp = 32;
  passes.run_on_gpu(divide_up(rows << lane_shift, warp) * warp,
                    multiply_short_rows<kernel_t<T>, kernel_t<Index>, Measures>{
                        lent_matrix(a).get(), to_read(lags), rows, entries, lane_shift, to_read(x),
                        to_write(y), measure});
}

/// Some releases of cuSPARSE fault on an operand that starts inside a pack of 16 bytes.
template <class T>
gpu_array<T> aligned_for_cusparse(const gpu_array<T>& array) {
  return access::ref(array).located().offset % widest_access == 0 ? array : array.copy();
}

/// `y = a x`, for `width` columns in C order. `y` is aligned, has elements, and overlaps nothing.
template <class T, class Index>
void multiply_dense(const csr_parts<T, Index>& a, const gpu_array<T>& x, const gpu_array<T>& y,
                    std::int64_t width) {
  const profiler_range range("gpuarray::sparse::matmul");
  const csr_structure<Index>& structure = *a.structure;
  if (structure.entries() == 0) return y.fill(0);
  if (structure.where().is_cpu()) {
    const std::int64_t piece = divide_up(sparse_policy::cpu_piece, width);
    const std::int64_t pieces = divide_up(structure.entries() + structure.rows(), piece);
    return for_each_on_cpu(
        pieces,
        cpu_dense_product<kernel_t<T>, kernel_t<Index>>{lent_matrix(a).get(), structure.rows(),
                                                        width, piece, to_read(x), to_write(y)},
        pieces <= sparse_policy::unshared_pieces ? pieces : 1);
  }
#if !defined(GPUARRAY_DISABLE_CUDA)
  if (width == 1 && suits_short_rows(structure)) {
    pass_runner<kernel_t<T>> passes(structure.where());
    return multiply_by_short_rows<false>(a, x, y, passes, {});
  }
  if (structure.has_duplicates()) return multiply_dense(a.canonical(), x, y, width);
  const gpu_array<T> values = aligned_for_cusparse(a.values);
  const gpu_array<T> vectors = aligned_for_cusparse(x);
  structure.products.multiply(structure.operand_with(values), access::ref(vectors), access::ref(y),
                              width);
  log_write(access::ref(y));
#endif
}

}  // namespace gpuarray::detail
