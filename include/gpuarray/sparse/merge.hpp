// Combines two sparse matrices entry by entry, and drops zeros.
#pragma once

#include <gpuarray/algorithm/scan.hpp>
#include <gpuarray/kernel/sparse/merge.hpp>
#include <gpuarray/sparse/checks.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

template <class T, class Index>
csr_parts<T, Index> without_entries(device where, const shape& extents) {
  return {make_structure(zeros_on<Index>(where, extents[0] + 1), empty_on<Index>(where, 0),
                         extents[1], column_order::canonical),
          empty_on<T>(where, 0)};
}

/// A copy, if they would otherwise hold more than twice their memory, as in SciPy.
template <class T>
gpu_array<T> first_entries(const gpu_array<T>& items, std::int64_t count) {
  const gpu_array<T> first = items(slice(count));
  return 2 * count < items.size() ? first.copy() : first;
}

/// Waits. Both are canonical, or else `b` has no entries.
template <class T, class Index>
csr_parts<T, Index> merged_entries(const csr_parts<T, Index>& a, const csr_parts<T, Index>& b,
                                   combination how) {
  refuse_in_capture("making the structure of a sparse matrix");
  const csr_structure<Index>& of_a = *a.structure;
  const device where = of_a.where();
  const std::int64_t steps = of_a.entries() + b.structure->entries() + of_a.rows();
  if (steps == 0) return without_entries<T, Index>(where, of_a.extents);
  // Counting first doubles the work, which a lone CPU thread saves by taking room for every entry.
  // Threads that shared a fresh page would each clear it, so each takes one long piece.
  const int threads = cpu_threads() > 2 ? cpu_threads() : 1;
  const std::int64_t piece =
      where.is_cpu()
          ? std::clamp<std::int64_t>(divide_up(steps, threads), sparse_policy::cpu_piece, INT32_MAX)
          : sparse_policy::gpu_merge_piece;
  const bool is_one_walk = where.is_cpu() && steps <= piece;
  const auto run = [&](uint32* counts, const uint64* ends, kernel_t<Index>* indptr,
                       kernel_t<Index>* indices, kernel_t<T>* values) {
    for_each_index(where, divide_up(steps, piece),
                   merge_rows<kernel_t<T>, kernel_t<Index>>{
                       lent_matrix(a).get(), lent_matrix(b).get(), how, of_a.rows(), steps, piece,
                       counts, ends, indptr, indices, values},
                   piece_by_piece);
  };
  gpu_array<std::uint64_t> ends;
  if (!is_one_walk) {
    const auto counts = empty_on<uint32>(where, divide_up(steps, piece));
    run(to_write(counts), nullptr, nullptr, nullptr, nullptr);
    ends = cumsum(counts);
  }
  const std::int64_t room = is_one_walk ? steps - of_a.rows() : to_int64(ends(-1).item());
  require_countable<Index>(room, "entries");
  const auto indptr = zeros_on<Index>(where, of_a.rows() + 1);
  const auto indices = empty_on<Index>(where, room);
  const auto values = empty_on<T>(where, room);
  run(nullptr, to_read(ends), to_write(indptr), to_write(indices), to_write(values));
  const std::int64_t entries = is_one_walk ? indptr(-1).item() : room;
  return {make_structure(indptr, first_entries(indices, entries), of_a.columns(),
                         of_a.is_canonical() ? column_order::canonical : column_order::unknown),
          first_entries(values, entries)};
}

/// Waits. The other entries keep their order. If there are no zeros, this is `a` itself.
template <class T, class Index>
csr_parts<T, Index> without_zeros(const csr_parts<T, Index>& a) {
  if (selection_of(a.values).selected == a.values.size()) return a;
  return merged_entries(a, without_entries<T, Index>(a.structure->where(), a.structure->extents),
                        combination::difference);
}

/// Waits, and copies.
template <class T, class Index>
csr_parts<T, Index> run_of_rows(const csr_parts<T, Index>& a, std::int64_t first,
                                std::int64_t count, column_order order) {
  refuse_in_capture("making the structure of a sparse matrix");
  const gpu_array<Index> starts = a.structure->indptr(slice(first, first + count + 1));
  const Index before = starts(0).item();
  const slice entries(before, starts(-1).item());
  return {make_structure<Index>(starts - before, a.structure->indices(entries).copy(),
                                a.structure->columns(), order),
          a.values(entries).copy()};
}

}  // namespace gpuarray::detail
