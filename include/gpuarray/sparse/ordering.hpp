// Puts entries in the order of their rows, and moves between the ways of naming those.
#pragma once

#include <gpuarray/algorithm/search.hpp>
#include <gpuarray/algorithm/select.hpp>
#include <gpuarray/algorithm/sort.hpp>
#include <gpuarray/kernel/sparse/entries.hpp>
#include <gpuarray/sparse/cpu_ordering.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

struct sparse_policy {
  /// The entries that a CPU thread takes at a time.
  static constexpr std::int64_t cpu_piece = 1 << 15;
  /// A product of so few is done before another thread would have woken.
  static constexpr std::int64_t unshared_pieces = 4;
  /// The steps of a merge for one thread of a GPU: enough to outweigh finding where they start.
  static constexpr std::int64_t gpu_merge_piece = 16;
};

/// For a body whose index stands for a whole piece.
inline constexpr for_each_options piece_by_piece{1};

/// `order` needs no check.
template <class T, class Index>
gpu_array<T> in_order(const gpu_array<T>& items, const gpu_array<Index>& order) {
  if (order.size() == 0) return empty_on<T>(order.device(), 0);
  return items(clipped(order));
}

template <class Index>
gpu_array<Index> counting_on(device where, std::int64_t count) {
  const device_scope scope(where);
  return arange<Index>(count);
}

/// Waits.
template <class Index>
std::int64_t longest_run(const gpu_array<Index>& starts) {
  if (starts.size() < 2) return 0;
  return gpuarray::max(starts(from(1)) - starts(slice(-1))).item();
}

template <class Index>
gpu_array<Index> rows_of_entries(const gpu_array<Index>& indptr, std::int64_t entries) {
  const device where = indptr.device();
  const std::int64_t piece = where.is_cpu() ? sparse_policy::cpu_piece : 1;
  const auto rows = empty_on<Index>(where, entries);
  for_each_index(where, divide_up(entries, piece),
                 find_rows<kernel_t<Index>>{to_read(indptr), indptr.size() - 1, entries, piece,
                                            to_write(rows)},
                 piece_by_piece);
  return rows;
}

/// For each entry, whether it starts a row or has a greater column than the one before. One more
/// is true, for the end.
template <class Index>
gpu_array<bool> where_columns_advance(const gpu_array<Index>& indptr,
                                      const gpu_array<Index>& indices) {
  const auto advances = empty_on<bool>(indices.device(), indices.size() + 1);
  advances(slice(1, -1)) = indices(from(1)) > indices(slice(-1));
  advances(clipped(indptr)) = true;
  return advances;
}

/// `order` lists the entries group by group, and each group begins at one of the `starts`.
template <class Index>
struct grouping {
  gpu_array<Index> order;
  gpu_array<Index> starts;
};

/// Entries with one key keep their order. The keys are below `groups`.
template <class Index>
grouping<Index> grouped_by(const gpu_array<Index>& keys, std::int64_t groups) {
  if (keys.device().is_cpu()) {
    const auto order = empty_on<Index>(keys.device(), keys.size());
    const auto places = to_write(order);
    const auto put = [to = places.get()](std::int64_t place, std::int64_t entry) {
      to[place] = static_cast<Index>(entry);
    };
    return {order, counting_sort(keys, groups, put, places.get())};
  }
  const auto order = packed_as<Index>(argsort(keys));
  return {order, packed_as<Index>(searchsorted(in_order(keys, order),
                                               counting_on<Index>(keys.device(), groups + 1)))};
}

/// Of entries in any order. Waits.
template <class Index>
distinct_places<Index> distinct_places_on_gpu(const gpu_array<Index>& row,
                                              const gpu_array<Index>& column, std::int64_t rows) {
  const auto by_column = packed_as<Index>(argsort(column));
  const auto [by_row, indptr] = grouped_by(in_order(row, by_column), rows);
  const gpu_array<Index> order = in_order(by_column, by_row);
  const gpu_array<Index> indices = in_order(column, order);
  const gpu_array<bool> is_new = where_columns_advance(indptr, indices);
  if (selection_of(is_new).selected == is_new.size()) return {indptr, indices, order, {}};
  const auto starts = packed_as<Index>(flatnonzero(is_new));
  return {packed_as<Index>(searchsorted(starts, indptr)),
          in_order<Index, Index>(indices, starts(slice(-1))), order, starts};
}

/// The sum of each group's values. A default `order` leaves them as they lie.
template <class T, class Index>
gpu_array<T> sums_of_groups(const gpu_array<T>& values, const grouping<Index>& groups,
                            std::int64_t longest) {
  using body = add_runs<kernel_t<T>, kernel_t<Index>>;
  const device where = groups.starts.device();
  const auto add = [&](const gpu_array<Index>& starts, const gpu_array<T>& of_chunks) {
    const std::int64_t runs = starts.size() - 1;
    auto sums = empty_on<T>(where, runs);
    const std::int64_t mean_length = values.size() / std::max<std::int64_t>(runs, 1);
    for_each_index(where, runs,
                   body{to_read(values), to_read(groups.order), to_read(starts), to_read(of_chunks),
                        to_write(sums)},
                   {divide_up(sparse_policy::cpu_piece, mean_length + 1)});
    return sums;
  };
  if (longest < 2 * body::chunk) return add(groups.starts, {});
  const gpu_array<Index> chunk_starts =
      counting_on<Index>(where, values.size() / body::chunk + 1) * body::chunk;
  return add(groups.starts, add(chunk_starts, {}));
}

}  // namespace gpuarray::detail
