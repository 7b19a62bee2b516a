// Writes to the places that an array of indices names.
#pragma once

#include <gpuarray/backend/for_each.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/kernel/indexing/put.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// The index of each turn, in contiguous memory that the scatter leaves alone.
struct turn_indices {
  array_ref array;
  checked_index resolve;
  /// Empty if they have been checked.
  index_checks checks;
  bool are_distinct = false;
  /// Set by a `turn_check`.
  uint64* verdicts = nullptr;

  template <class Index>
  checked_indices<Index> as(std::int64_t first = 0) const {
    return {elements_of<Index>(array) + first, resolve, verdicts};
  }
};

/// For positions from the front, or `no_position`.
inline turn_indices known_positions(const array_ref& positions, bool are_distinct = false) {
  return {positions, {0, INT64_MAX, nullptr}, {}, are_distinct};
}

/// The first element of every row of `target` that could be named, and the elements of one.
struct scattered_rows {
  const array_ref& target;
  layout starts;
  layout within;
};

numbering numbering_of(layout view);

template <class T>
numbered<T> numbered_elements(const array_ref& array) {
  return {elements_of<T>(array), numbering_of(array.view)};
}

template <class T>
numbered_rows<T> rows_of(const scattered_rows& rows) {
  return {{elements_of<T>(rows.target), numbering_of(rows.starts)},
          numbering_of(rows.within),
          wide_divider::by(rows.within.size())};
}

/// An empty table with room for `turns` of `rows` rows, which `memory` then owns.
turn_table make_turn_table(device where, std::int64_t turns, std::int64_t rows, array_ref& memory);

/// Some of the turns, and what is known of their order.
struct turn_batch {
  const turn_indices& indices;
  std::int64_t first;
  std::int64_t count;
  turn_table table;
};

/// One launch of `find_last_turns`. It only checks if there are no rows.
struct turn_search {
  std::int64_t first_row = 0;
  std::int64_t row_count = 0;
  bool looks_first = false;
  uint8* reports = nullptr;
};

template <class Index>
void search_turns(const turn_batch& turns, const turn_search& search) {
  const bool only_screens = search.row_count == 0 && search.reports != nullptr;
  run_in_groups<find_last_turns<Index>>(
      turns.indices.array.where(),
      {only_screens ? 1 : turns.count,
       {{turns.indices.as<Index>(turns.first), turns.count, search.reports},
        turns.table,
        search.first_row,
        static_cast<uint64>(search.row_count),
        search.looks_first}});
}

using turn_searcher = void (*)(const turn_batch&, const turn_search&);

/// Keeps a scatter with an index out of range from writing. With few indices, the kernels see to
/// that and the host waits after it has launched them all. Otherwise it waits before they write.
class turn_check {
 public:
  turn_check(turn_indices& indices, turn_searcher launch)
      : indices_(indices), launch_(launch), early_(indices.array.where()) {}

  /// Checks in a launch that is needed anyway, and that meets all of `turns`.
  void begin_with(const turn_batch& turns, turn_search search);

  /// Checks in a launch of its own. A capture leaves that to the kernel that uses the indices.
  void begin();

  /// After the writes. This or the beginning throws `index_error`.
  void finish() const;

 private:
  turn_indices& indices_;
  turn_searcher launch_;
  early_check early_;
  array_ref verdicts_;
};

template <class Raw, class Index>
void write_turns(const turn_batch& turns, const scattered_rows& rows, const array_ref& values,
                 bool goes_by_rows) {
  const std::int64_t row_size = rows.within.size();
  const bool is_ordered = turns.indices.are_distinct || turns.table.slots != nullptr;
  run_in_groups<write_indexed<Raw, Index>>(
      rows.target.where(),
      {(goes_by_rows ? rows.starts.size() : turns.count) * row_size,
       {turns.indices.as<Index>(turns.first), rows_of<Raw>(rows), numbered_elements<Raw>(values),
        wide_divider::by(values.view.size()), turns.first * row_size, turns.table, goes_by_rows}},
      is_ordered ? for_each_options{} : cpu_in_order);
}

struct scatter_kernels {
  using writer = void (*)(const turn_batch&, const scattered_rows&, const array_ref&, bool);

  turn_searcher search;
  writer write_elements;
  writer write_packs;
};

template <class Raw, class Index>
inline constexpr scatter_kernels scatter_kernels_of{search_turns<Index>, write_turns<Raw, Index>,
                                                    write_turns<opaque_item<widest_access>, Index>};

/// `values` are taken in C order. Of the turns that name one row, the last wins.
void write_places(const scattered_rows& rows, turn_indices indices, const array_ref& values,
                  const scatter_kernels& kernels);

}  // namespace gpuarray::detail
