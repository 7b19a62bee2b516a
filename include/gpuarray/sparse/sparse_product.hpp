// The product of two sparse matrices, on either device.
#pragma once

#include <gpuarray/runtime/profiler_range.hpp>
#include <gpuarray/sparse/merge.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// Gustavson's method: each row is added up in a dense one.
template <class K, class Index>
class row_accumulator {
 public:
  row_accumulator(csr_view<K, Index> a, csr_view<K, Index> b, std::int64_t columns)
      : a_(a), b_(b), last_rows_(static_cast<std::size_t>(columns) + 1, -1) {}

  /// How many columns the row's terms have.
  Index count(Index row) { return walk<false>(row, nullptr); }

  /// Writes the entries that were counted, in the order of their columns. Returns whether one is 0.
  bool write(Index row, Index* indices, K* values) {
    sums_.resize(last_rows_.size());
    const std::span<Index> columns(indices, indices + walk<true>(row, indices));
    sort_columns(row, columns);
    bool has_zero = false;
    for (const Index column : columns) {
      const K sum = sums_.data()[column];
      has_zero |= sum == K{};
      *values++ = sum;
    }
    return has_zero;
  }

 private:
  using key = std::make_unsigned_t<Index>;

  /// Counts the columns of the row's terms. If it `Adds` those up, it also lists the `columns`.
  template <bool Adds>
  GPUARRAY_DETAIL_CPU_LOOP Index walk(Index row, [[maybe_unused]] Index* columns) {
    const csr_view<K, Index> a = a_;
    const csr_view<K, Index> b = b_;
    Index* const last_rows = last_rows_.data();
    [[maybe_unused]] K* const sums = sums_.data();
    Index found = 0;
    for (int64 left = a.indptr[row], row_end = a.indptr[row + 1]; left < row_end; ++left) {
      [[maybe_unused]] const K factor = a.values[left];
      const int64 end = b.indptr[a.indices[left] + 1];
      for (int64 right = b.indptr[a.indices[left]]; right < end; ++right) {
        const Index column = b.indices[right];
        const bool is_new = last_rows[column] != row;
        last_rows[column] = row;
        if constexpr (Adds) {
          const K term = op::multiply{}(factor, b.values[right]);
          if (is_new) columns[found] = column;
          sums[column] = is_new ? term : op::add{}(sums[column], term);
        }
        found += is_new ? 1 : 0;
      }
    }
    return found;
  }

  /// Most rows of a grid have the columns of the one before, shifted, and so need no sort.
  void sort_columns(Index row, std::span<Index> columns) {
    const std::span<const Index> before = std::exchange(last_columns_, columns);
    const auto returns = [&](Index column) { return last_rows_.data()[column + 1] == row; };
    if (before.size() == columns.size() && std::all_of(before.begin(), before.end(), returns)) {
      std::transform(before.begin(), before.end(), columns.begin(), [](Index c) { return c + 1; });
      return;
    }
    spare_.resize(columns.size());
    key* const keys = reinterpret_cast<key*>(columns.data());
    sort_keys(keys, spare_.data(), std::ssize(columns), keys, 1);
  }

  csr_view<K, Index> a_;
  csr_view<K, Index> b_;
  std::vector<Index> last_rows_;  // in which each column had a term
  std::span<Index> last_columns_;
  std::vector<K> sums_;
  std::vector<key> spare_;
};

/// It counts each row's entries first, so that it can write them straight to their place.
template <class T, class Index>
csr_parts<T, Index> sparse_product_on_cpu(const csr_parts<T, Index>& a,
                                          const csr_parts<T, Index>& b) {
  using index = kernel_t<Index>;
  using accumulator = row_accumulator<kernel_t<T>, index>;
  constexpr std::int64_t band = 256;  // rows for a thread at a time
  const device where = device::cpu();
  const std::int64_t rows = a.structure->rows();
  const std::int64_t columns = b.structure->columns();
  const lent_matrix left(a);
  const lent_matrix right(b);
  // Each thread has a dense row of its own, so there are no more than the entries can pay for.
  const std::int64_t threads = std::clamp<std::int64_t>(
      (a.values.size() + b.values.size()) / (columns + sparse_policy::cpu_piece), 1, cpu_threads());
  const auto for_each_row = [&](const auto& visit) {
    std::atomic<std::int64_t> next{0};
    parallel_for(threads, [&](std::int64_t /*thread*/) {
      accumulator sums(left.get(), right.get(), columns);
      for (std::int64_t row = 0; (row = next.fetch_add(band)) < rows;) {
        for (const std::int64_t end = std::min(rows, row + band); row < end; ++row) {
          visit(sums, static_cast<index>(row));
        }
      }
    });
  };

  const auto indptr = zeros_on<Index>(where, rows + 1);
  const auto to_indptr = to_write(indptr);
  index* const starts = to_indptr;
  for_each_row([&](accumulator& sums, index row) { starts[row + 1] = sums.count(row); });
  const std::int64_t entries = std::accumulate(starts, starts + rows + 1, std::int64_t{0});
  require_countable<Index>(entries, "entries");
  std::inclusive_scan(starts, starts + rows + 1, starts);

  const auto indices = empty_on<Index>(where, entries);
  const auto values = empty_on<T>(where, entries);
  const auto to_indices = to_write(indices);
  const auto to_values = to_write(values);
  std::atomic<bool> has_zeros{false};
  for_each_row([&](accumulator& sums, index row) {
    const index start = starts[row];
    if (sums.write(row, to_indices.get() + start, to_values.get() + start)) {
      has_zeros.store(true, std::memory_order_relaxed);
    }
  });
  count_kernel();
  const csr_parts<T, Index> product{
      make_structure(indptr, indices, columns, column_order::canonical), values};
  return has_zeros ? without_zeros(product) : product;
}

/// Shares the values, and the structure too if it has that type already.
template <class To, class T, class Index>
csr_parts<T, To> with_index_type(const csr_parts<T, Index>& canonical) {
  if constexpr (is_same<To, Index>) {
    return canonical;
  } else {
    const csr_structure<Index>& own = *canonical.structure;
    return {make_structure(packed_as<To>(own.indptr), packed_as<To>(own.indices), own.columns(),
                           column_order::canonical),
            canonical.values};
  }
}

/// The rows of one canonical matrix, and then those of another.
template <class T, class Index>
csr_parts<T, Index> stacked(const csr_parts<T, Index>& top, const csr_parts<T, Index>& bottom) {
  const auto joined = []<class U>(const gpu_array<U>& first, const gpu_array<U>& second) {
    auto both = empty_on<U>(first.device(), first.size() + second.size());
    both(slice(first.size())) = first;
    both(from(first.size())) = second;
    return both;
  };
  require_countable<Index>(top.values.size() + bottom.values.size(), "entries");
  const gpu_array<Index> later_ends =
      bottom.structure->indptr(from(1)) + static_cast<Index>(top.values.size());
  return {make_structure(joined(top.structure->indptr, later_ends),
                         joined(top.structure->indices, bottom.structure->indices),
                         top.structure->columns(), column_order::canonical),
          joined(top.values, bottom.values)};
}

struct sparse_product_policy {
  /// cuSPARSE's workspace grows with the terms of all the sums, so it gets this many at a time.
  static constexpr std::int64_t most_terms = 1 << 27;
};

#if !defined(GPUARRAY_DISABLE_CUDA)
/// Both are canonical. It halves the rows of `a` until cuSPARSE has room for them.
template <class T, class Index>
csr_parts<T, Index> sparse_product_on_gpu(const csr_parts<T, Index>& a,
                                          const csr_parts<T, std::int32_t>& b,
                                          std::int64_t most_terms) {
  const std::int64_t rows = a.structure->rows();
  const std::int64_t columns = b.structure->columns();
  const gpu_array<std::int32_t> lengths =
      b.structure->indptr(from(1)) - b.structure->indptr(slice(-1));
  const std::int64_t terms = gpuarray::sum(in_order(lengths, a.structure->indices)).item();
  if (terms == 0) return without_entries<T, Index>(a.structure->where(), {rows, columns});
  const bool is_small = std::max({terms, rows, a.values.size()}) <= most_terms;
  if (is_small || rows == 1) {
    try {
      const csr_parts<T, std::int32_t> left = with_index_type<std::int32_t>(a);
      const csr_buffers c = cusparse_sparse_product(left.structure->operand_with(left.values),
                                                    b.structure->operand_with(b.values));
      return without_zeros(with_index_type<Index>(
          csr_parts<T, std::int32_t>{make_structure<std::int32_t>({c.indptr, {}}, {c.indices, {}},
                                                                  columns, column_order::canonical),
                                     {c.values, {}}}));
    } catch (const out_of_memory&) {
      if (rows == 1) throw;
    }
  }
  const auto product_of_rows = [&](std::int64_t first, std::int64_t count) {
    return sparse_product_on_gpu(run_of_rows(a, first, count, column_order::canonical), b,
                                 most_terms);
  };
  const csr_parts<T, Index> top = product_of_rows(0, rows / 2);
  return stacked(top, product_of_rows(rows / 2, rows - rows / 2));
}
#endif

/// Waits. The result is canonical, and stores no zeros.
template <class T, class Index>
csr_parts<T, Index> sparse_product(const csr_parts<T, Index>& a, const csr_parts<T, Index>& b) {
  refuse_in_capture("making the structure of a sparse matrix");
  const profiler_range range("gpuarray::sparse::matmul");
#if defined(GPUARRAY_DISABLE_CUDA)
  return sparse_product_on_cpu(a, b);
#else
  if (a.structure->where().is_cpu()) return sparse_product_on_cpu(a, b);
  if (std::max({b.structure->rows(), b.structure->columns(), b.values.size()}) > INT32_MAX) {
    fail<shape_error>({"on a GPU, the right factor of a sparse product has at most ", INT32_MAX,
                       " rows, columns and entries, but this has shape ", b.structure->extents,
                       " and ", b.values.size(), " entries"});
  }
  return sparse_product_on_gpu(a.canonical(), with_index_type<std::int32_t>(b.canonical()),
                               sparse_product_policy::most_terms);
#endif
}

}  // namespace gpuarray::detail
