// The source of concatenate and stack: a table whose columns are shared out among parts.
#pragma once

#include <gpuarray/kernel/assembly/columns.hpp>

namespace gpuarray::detail {

/// In each row it has lines of evenly spaced units.
struct joined_part {
  const void* first;
  uint32 start;  // its first column
  divider line;
  int step;
  int line_step;
  int row_step;
};

/// For fewer than 2^31 units.
struct joined_table {
  divider width;
  /// The width of each part if they all have the same, or else 0.
  divider part_width;
  uint32 count;
};

/// A launch takes longer with a large parameter, so there are two capacities.
inline constexpr int few_joined_parts = 12;
inline constexpr int most_joined_parts = 512;

template <int Capacity>
struct joined_source {
  GPUARRAY_DETAIL_NAMED("assembly/joined.hpp", "", joined_source, number_argument<Capacity>);
  joined_table table;
  joined_part parts[Capacity];

  GPUARRAY_DETAIL_INLINE const joined_part& part_with(uint32 column) const {
    if (table.part_width.divisor != 0) return parts[table.part_width.quotient(column)];
    uint32 low = 0;
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 count = table.count; count > 1; count -= count / 2) {
      if (parts[low + count / 2].start <= column) low += count / 2;
    }
    return parts[low];
  }

  GPUARRAY_DETAIL_INLINE static unit_run run_in(const joined_part& part, uint32 row,
                                                uint32 column) {
    const uint32 line = part.line.quotient(column - part.start);
    const uint32 within = column - part.start - line * part.line.divisor;
    const int64 offset = int64{static_cast<int>(row)} * part.row_step +
                         int64{static_cast<int>(line)} * part.line_step +
                         int64{static_cast<int>(within)} * part.step;
    return {part.first, offset, part.step, part.line.divisor - within};
  }

  GPUARRAY_DETAIL_INLINE unit_run run_at(int64 number) const {
    const uint32 row = table.width.quotient(static_cast<uint32>(number));
    const uint32 column = static_cast<uint32>(number) - row * table.width.divisor;
    return run_in(part_with(column), row, column);
  }

  GPUARRAY_DETAIL_INLINE unit_column column_at(uint32 column) const {
    const joined_part& part = part_with(column);
    return {part.first, run_in(part, 0, column).offset, part.row_step};
  }
};

}  // namespace gpuarray::detail
