// How the CPU orders entries: into rows by counting, and then within each row.
#pragma once

#include <gpuarray/algorithm/sorting/cpu_keys.hpp>
#include <gpuarray/sparse/lent.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace gpuarray::detail {

struct cpu_ordering_policy {
  /// A place is asked for this many entries before it is written, so that cache misses overlap.
  static constexpr std::int64_t prefetch_distance = 32;
  /// The rows that a thread takes at a time.
  static constexpr std::int64_t band = 1024;
};

/// Calls `put(place, entry)` to fill the `targets` in the order of the keys, which are below
/// `groups`. Each thread gives its copy of `put` ascending entries, and those of one key keep their
/// order. Returns where each group starts, and then the end.
template <class Index, class Put, class... Items>
gpu_array<Index> counting_sort(const gpu_array<Index>& keys, std::int64_t groups, const Put& put,
                               const Items*... targets) {
  const std::int64_t count = keys.size();
  // Each thread has a cursor for each group, so there are no more than the entries can pay for.
  const int parts = static_cast<int>(std::clamp<std::int64_t>(
      count / (groups + key_sort_policy::task_elements) / 2, 1, cpu_threads()));
  auto starts = zeros_on<Index>(keys.device(), groups + 1);
  const auto spare = zeros_on<Index>(keys.device(), (parts - 1) * groups);
  const auto given = to_read(keys);
  const auto of_last = to_write(starts);
  const auto of_others = to_write(spare);
  const auto* const key = given.get();
  // The last thread's cursor ends as the next group's start.
  const auto cursors_of = [&](auto part) {
    const auto number = static_cast<std::int64_t>(part);
    return number + 1 == parts ? of_last.get() + 1 : of_others.get() + number * groups;
  };

  for_each_part(count, parts, [&](std::size_t part, std::int64_t entry, std::int64_t end) {
    for (auto* const cursors = cursors_of(part); entry < end; ++entry) ++cursors[key[entry]];
  });
  kernel_t<Index> total = 0;
  for (std::int64_t group = 0; group < groups; ++group) {
    for (int part = 0; part < parts; ++part) total += std::exchange(cursors_of(part)[group], total);
  }
  for_each_part(count, parts, [&](std::size_t part, std::int64_t entry, std::int64_t end) {
    Put own = put;
    for (auto* const cursors = cursors_of(part); entry < end; ++entry) {
      const std::int64_t later = std::min(entry + cpu_ordering_policy::prefetch_distance, end - 1);
      (prefetch(targets + cursors[key[later]]), ...);
      own(cursors[key[entry]]++, entry);
    }
  });
  count_kernel();
  return starts;
}

/// Writes the columns of a row in ascending order, and the entries that they come from, of which
/// the first has the number `start`. Equal columns keep their order.
template <class Index>
void sort_row(const Index* given, Index start, Index length, Index* columns, Index* order,
              int column_bits, std::vector<uint64>& keys) {
  if (length <= key_sort_policy::few) {
    return rank_few<Index>(
        static_cast<int>(length), [given](int i) { return given[i]; },
        [=](int rank, int i, Index column) {
          columns[rank] = column;
          order[rank] = start + i;
        });
  }
  const auto shift = static_cast<int>(std::bit_width(static_cast<uint64>(length)));
  if (column_bits + shift > 64) {
    std::iota(order, order + length, start);
    std::sort(order, order + length, [=](Index a, Index b) {
      return std::pair(given[a - start], a) < std::pair(given[b - start], b);
    });
  } else {
    keys.resize(2 * static_cast<std::size_t>(length));
    uint64* const key = keys.data();
    for (Index i = 0; i < length; ++i) {
      key[i] = static_cast<uint64>(given[i]) << shift | static_cast<uint64>(i);
    }
    sort_keys(key, key + length, length, key, 1);
    const uint64 mask = (uint64{1} << shift) - 1;
    for (Index i = 0; i < length; ++i) order[i] = start + static_cast<Index>(key[i] & mask);
  }
  for (Index i = 0; i < length; ++i) columns[i] = given[order[i] - start];
}

/// The places of a matrix, each once and in order. Place `i` has the entries that `order` lists
/// from `starts[i]` on. There are no `starts` if each has one.
template <class Index>
struct distinct_places {
  gpu_array<Index> indptr;
  gpu_array<Index> indices;
  gpu_array<Index> order;
  gpu_array<Index> starts;
};

template <class Index>
distinct_places<Index> distinct_places_on_cpu(const gpu_array<Index>& indptr,
                                              const gpu_array<Index>& indices,
                                              std::int64_t columns) {
  using index = kernel_t<Index>;
  const device where = indptr.device();
  const std::int64_t rows = indptr.size() - 1;
  const auto column_bits = static_cast<int>(std::bit_width(static_cast<uint64>(columns)));
  const auto old_starts = to_read(indptr);
  const auto for_each_row = [&](const auto& visit) {
    constexpr std::int64_t band = cpu_ordering_policy::band;
    parallel_for(divide_up(rows, band), [&](std::int64_t each) {
      auto own = visit;
      for (std::int64_t row = each * band; row < std::min(rows, (each + 1) * band); ++row) {
        own(row, old_starts.get()[row], old_starts.get()[row + 1]);
      }
    });
    count_kernel();
  };

  distinct_places<Index> all{zeros_on<Index>(where, rows + 1),
                             empty_on<Index>(where, indices.size()),
                             empty_on<Index>(where, indices.size()),
                             {}};
  const auto given = to_read(indices);
  const auto new_starts = to_write(all.indptr);
  const auto sorted = to_write(all.indices);
  const auto order = to_write(all.order);
  const auto is_new = [column = sorted.get()](index start, index entry) {
    return entry == start || column[entry] != column[entry - 1];
  };
  for_each_row([&, keys = std::vector<uint64>()](std::int64_t row, index start, index end) mutable {
    sort_row(given.get() + start, start, end - start, sorted.get() + start, order.get() + start,
             column_bits, keys);
    index count = 0;
    for (index entry = start; entry < end; ++entry) count += is_new(start, entry);
    new_starts.get()[row + 1] = count;
  });
  std::inclusive_scan(new_starts.get(), new_starts.get() + rows + 1, new_starts.get());
  const std::int64_t places = new_starts.get()[rows];
  if (places == indices.size()) return all;

  distinct_places<Index> distinct{all.indptr, empty_on<Index>(where, places), all.order,
                                  empty_on<Index>(where, places + 1)};
  const auto kept = to_write(distinct.indices);
  const auto firsts = to_write(distinct.starts);
  for_each_row([&](std::int64_t row, index start, index end) {
    for (index entry = start, place = new_starts.get()[row]; entry < end; ++entry) {
      if (!is_new(start, entry)) continue;
      kept.get()[place] = sorted.get()[entry];
      firsts.get()[place++] = entry;
    }
  });
  firsts.get()[places] = old_starts.get()[rows];
  return distinct;
}

}  // namespace gpuarray::detail
