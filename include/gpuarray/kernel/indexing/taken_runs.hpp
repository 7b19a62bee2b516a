// The source of a gather that only copies, so that it finds each run once and not each element.
#pragma once

#include <gpuarray/kernel/assembly/runs.hpp>
#include <gpuarray/kernel/indexing/gather.hpp>
#include <gpuarray/kernel/indexing/screen.hpp>

namespace gpuarray::detail {

/// How the three axes of a result move along the indices and along the table. Axis 0 is the
/// innermost, and the result has fewer than 2^31 elements.
struct taken_layout {
  divider extents[2];
  int index_steps[3];
  int table_steps[3];
  int64 start;
};

template <class Index, class Resolve, class Axes>
struct taken_source {
  GPUARRAY_DETAIL_NAMED("indexing/taken_runs.hpp", "", taken_source, Index, code_argument<Resolve>,
                        Axes);
  const void* table;
  index_screen<Index> screen;
  taken_layout walk;
  Resolve resolve;
  Axes axes;

  GPUARRAY_DETAIL_INLINE void screen_indices() const { screen.run(); }

  GPUARRAY_DETAIL_INLINE unit_run run_at(int64 number) const {
    const uint32 rows = walk.extents[0].quotient(static_cast<uint32>(number));
    const uint32 plane = walk.extents[1].quotient(rows);
    const uint32 column = static_cast<uint32>(number) - rows * walk.extents[0].divisor;
    const uint32 digits[] = {column, rows - plane * walk.extents[1].divisor, plane};
    int64 index = 0;
    int64 offsets[] = {walk.start};
    GPUARRAY_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      index += int64{static_cast<int>(digits[axis])} * walk.index_steps[axis];
      offsets[0] += int64{static_cast<int>(digits[axis])} * walk.table_steps[axis];
    }
    const int64 position = resolve(screen.indices.first[index]);
    axes.advance(position < 0 ? 0 : position, offsets);
    return {table, offsets[0], walk.table_steps[0],
            walk.index_steps[0] == 0 ? walk.extents[0].divisor - column : 1};
  }
};

}  // namespace gpuarray::detail
