// A contiguous array seen as lines along one axis.
#pragma once

#include <gpuarray/core/shape.hpp>
#include <gpuarray/kernel/config.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// Its shape is (outer, length, inner).
struct lines {
  int64 outer = 1;
  int64 length = 1;
  int64 inner = 1;

  std::int64_t size() const { return outer * length * inner; }
};

inline lines lines_along(const shape& extents, int axis) {
  lines result;
  for (int each = 0; each < extents.size(); ++each) {
    (each < axis ? result.outer : each == axis ? result.length : result.inner) *= extents[each];
  }
  return result;
}

}  // namespace gpuarray::detail
