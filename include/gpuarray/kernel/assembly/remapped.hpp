// The source of roll and pad: each axis of the result maps to one of an array.
#pragma once

#include <gpuarray/kernel/assembly/columns.hpp>

namespace gpuarray::detail {

/// What an axis shows beyond the array's own elements.
/// A period that is longer than the axis goes on backwards.
enum class extension : uint8 { edge, constant, periodic };

struct axis_map {
  divider extent;  // of the result
  divider period;
  uint32 length;  // of the source
  uint32 mirror;  // the sum of two indices that show the same element in a period
  int shift;
  int step;
  extension kind;

  /// `count` indices of the result that move along the source by `direction`.
  struct stretch {
    int index;  // -1 for the constant
    int direction;
    uint32 count;
  };

  GPUARRAY_DETAIL_INLINE stretch from(uint32 index) const {
    const uint32 moved = index + static_cast<uint32>(shift);
    if (kind != extension::periodic) {
      if (moved < length) return {static_cast<int>(moved), 1, length - moved};
      const bool is_before = static_cast<int>(moved) < 0;
      const int nearest = is_before ? 0 : static_cast<int>(length) - 1;
      return {kind == extension::edge ? nearest : -1, 0, is_before ? 0 - moved : ~0U};
    }
    const uint32 phase = moved - period.quotient(moved) * period.divisor;
    if (phase < length) return {static_cast<int>(phase), 1, length - phase};
    return {static_cast<int>(mirror - phase), -1, period.divisor - phase};
  }
};

/// For a result and an array that each span fewer than 2^31 units. Axis 0 is the innermost. It is a
/// block that moves whole.
struct remapped_source {
  GPUARRAY_DETAIL_NAMED("assembly/remapped.hpp", "", remapped_source);
  pack_bits constant;
  const void* first;
  bool is_seamless;  // each block continues the one before it
  int rank;
  int column_rank;  // how many axes make up a row of the table
  axis_map axes[max_rank + 1];

  GPUARRAY_DETAIL_INLINE unit_run run_at(int64 unit) const {
    const divider& block = axes[0].extent;
    const uint32 blocks = block.quotient(static_cast<uint32>(unit));
    const uint32 within = static_cast<uint32>(unit) - blocks * block.divisor;
    const uint32 row = axes[1].extent.quotient(blocks);
    const uint32 column = blocks - row * axes[1].extent.divisor;
    const axis_map::stretch inner = axes[1].from(column);
    const int outer = offset_over(2, rank, row);

    const uint32 in_row = axes[1].extent.divisor - column;
    const uint32 count = inner.count < in_row ? inner.count : in_row;
    if (inner.index < 0 || outer == constant_row)
      return {nullptr, 0, 0, count * block.divisor - within};
    const int offset = outer + inner.index * axes[1].step + static_cast<int>(within) * axes[0].step;
    if (block.divisor == 1) return {first, offset, inner.direction * axes[1].step, count};
    const uint32 joined = is_seamless && inner.direction == 1 ? count : 1;
    return {first, offset, axes[0].step, joined * block.divisor - within};
  }

  GPUARRAY_DETAIL_INLINE unit_column column_at(uint32 column) const {
    const int offset = offset_over(0, column_rank, column);
    return offset == constant_row ? unit_column{} : unit_column{first, offset, 0};
  }

  GPUARRAY_DETAIL_INLINE int row_at(uint32 row) const {
    return offset_over(column_rank, rank, row);
  }

 private:
  GPUARRAY_DETAIL_INLINE int offset_over(int axis, int end, uint32 number) const {
    uint32 offset = 0;
    int signs = 0;
    GPUARRAY_DETAIL_NO_UNROLL
    for (; axis < end; ++axis) {
      const axis_map& along = axes[axis];
      const uint32 rest = along.extent.quotient(number);
      const int index = along.from(number - rest * along.extent.divisor).index;
      number = rest;
      offset += static_cast<uint32>(index) * static_cast<uint32>(along.step);
      signs |= index;
    }
    return signs < 0 ? constant_row : static_cast<int>(offset);
  }
};

}  // namespace gpuarray::detail
