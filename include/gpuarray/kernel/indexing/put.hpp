// The functors that write to computed places.
#pragma once

#include <gpuarray/kernel/indexing/turns.hpp>
#include <gpuarray/kernel/wide_divider.hpp>

namespace gpuarray::detail {

/// The offsets of a view's elements, by their number in C order. Axis 0 is the outermost.
struct numbering {
  int rank;
  wide_divider extents[max_rank];
  int64 steps[max_rank];

  GPUARRAY_DETAIL_INLINE int64 offset_of(int64 number) const {
    int64 offset = 0;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int axis = rank - 1; axis > 0; --axis) offset += extents[axis].split(number) * steps[axis];
    return offset + number * steps[0];
  }
};

template <class T>
struct numbered {
  T* first;
  numbering order;

  GPUARRAY_DETAIL_INLINE T* at(int64 number) const { return first + order.offset_of(number); }
};

/// The rows of an array that indices can name.
template <class T>
struct numbered_rows {
  numbered<T> starts;
  numbering within;
  wide_divider row_size;

  GPUARRAY_DETAIL_INLINE T* at(int64 row, int64 element) const {
    return starts.at(row) + within.offset_of(element);
  }
};

/// A turn whose index is out of range is skipped, since a replay learns too late to write nothing.
template <class Raw, class Index>
struct write_indexed {
  GPUARRAY_DETAIL_NAMED("indexing/put.hpp", "", write_indexed, Raw, Index);
  static constexpr int group_size = sizeof(Raw) <= widest_access ? 4 : 1;

  checked_indices<Index> rows;
  numbered_rows<Raw> target;
  numbered<Raw> values;
  wide_divider value_count;  // they repeat if they are too few
  int64 values_before;       // those of earlier launches
  turn_table last_turns;
  bool goes_by_rows;  // and not by turns

  struct item {
    Raw* place;
    slot<Raw> value;
  };

  GPUARRAY_DETAIL_INLINE item read(int64 number) const {
    const int64 element = target.row_size.split(number);
    item found{nullptr, {}};
    if (rows.are_refused()) return found;
    const int64 turn = goes_by_rows ? int64{last_turns.slots[number]} - 1 : number;
    const int64 row = goes_by_rows ? number : rows[turn];
    if (turn < 0 || row == no_position || !(goes_by_rows || is_last(turn, row))) return found;
    int64 place = values_before + turn * target.row_size.divisor + element;
    if (place >= value_count.divisor) place = value_count.split(place);
    found.place = target.at(row, element);
    found.value.value = *values.at(place);
    return found;
  }

  GPUARRAY_DETAIL_INLINE void write(int64 /*number*/, const item& found) const {
    if (found.place != nullptr) *found.place = found.value.value;
  }

 private:
  GPUARRAY_DETAIL_INLINE bool is_last(int64 turn, int64 row) const {
    if (last_turns.slots == nullptr) return true;
    const auto own = static_cast<uint32>(turn) + 1;
    if (last_turns.mask == 0) return last_turns.slots[row] == own;
    return last_turns.find<false>(rows, row, own).holder == own;
  }
};

}  // namespace gpuarray::detail
