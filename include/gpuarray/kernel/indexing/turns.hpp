// The indices of a scatter, one for each turn, and how their turns are put in order.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/atomic.hpp>
#include <gpuarray/kernel/indexing/screen.hpp>

namespace gpuarray::detail {

/// A slot for each row that is named. It holds one of the row's turns, counted from 1.
struct turn_table {
  uint32* slots;  // null for no table
  uint64 mask;    // of a hash table's size; 0 if a row is the number of its slot

  struct entry {
    uint32* slot;
    uint32 holder;
  };

  /// With `Claims`, the first turn to ask for a row becomes the holder of its slot.
  template <bool Claims, class Index>
  GPUARRAY_DETAIL_INLINE entry find(const checked_indices<Index>& rows, int64 row,
                                    uint32 own) const {
    uint64 place = static_cast<uint64>(row) * 0x9e3779b97f4a7c15ULL;
    for (place ^= place >> 32;; ++place) {
      uint32* slot = slots + (place & mask);
      const uint32 holder = Claims ? compare_and_swap(slot, 0, own) : *slot;
      if (holder == 0 || holder == own) return {slot, own};
      if (rows[holder - 1] == row) return {slot, holder};
    }
  }
};

/// Checks the indices, and leaves the last turn of each row in its slot.
template <class Index>
struct find_last_turns {
  GPUARRAY_DETAIL_NAMED("indexing/turns.hpp", "", find_last_turns, Index);
  static constexpr int group_size = 4;

  index_screen<Index> screen;
  turn_table table;
  /// The rows of this launch, whose slots stay in the cache.
  int64 first_row;
  uint64 row_count;
  bool looks_first;  // most turns would change nothing

  GPUARRAY_DETAIL_INLINE void screen_indices() const { screen.run(); }

  /// Later turns come first, so that the earlier ones find that they have lost.
  GPUARRAY_DETAIL_INLINE Index read(int64 number) const {
    return load_once(screen.indices.first + (screen.count - 1 - number));
  }

  GPUARRAY_DETAIL_INLINE void write(int64 number, Index index) const {
    const int64 row = screen.indices.resolve(index);
    if (static_cast<uint64>(row - first_row) >= row_count) return;
    const auto own = static_cast<uint32>(screen.count - number);
    // With one call for both ways, nvcc forgets that the table is global memory, and waits for it.
    if (table.mask == 0) {
      if (!looks_first || table.slots[row] < own) raise_to(table.slots + row, own);
      return;
    }
    const turn_table::entry found = table.find<true>(screen.indices, row, own);
    if (found.holder < own) raise_to(found.slot, own);
  }
};

/// Gives all the turns of one row the same leader: one of them, or with no table the row itself.
template <class Index>
struct find_leaders {
  GPUARRAY_DETAIL_NAMED("indexing/turns.hpp", "", find_leaders, Index);
  checked_indices<Index> rows;
  turn_table table;
  int64* leaders;

  GPUARRAY_DETAIL_INLINE void operator()(int64 turn) const {
    int64 leader = rows.are_refused() ? no_position : rows[turn];
    if (leader != no_position && table.slots != nullptr)
      leader = table.find<true>(rows, leader, static_cast<uint32>(turn) + 1).holder - 1;
    leaders[turn] = leader;
  }
};

}  // namespace gpuarray::detail
