// Where an array's elements lie in its buffer.
#pragma once

#include <gpuarray/core/shape.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

struct layout {
  shape extents{0};
  strides steps{1};
  std::int64_t offset = 0;  // of the first element, in bytes
  std::int64_t item_size = 1;

  int rank() const { return extents.size(); }
  std::int64_t size() const { return element_count(extents); }

  void add_axis(std::int64_t extent, std::int64_t step) {
    extents.push_back(extent);
    steps.push_back(step);
  }

  /// The first element alone, to which a view adds its own axes.
  layout origin() const { return {{}, {}, offset, item_size}; }

  /// Views of one array mostly differ in their offsets.
  friend bool operator==(const layout& a, const layout& b) {
    return a.offset == b.offset && a.item_size == b.item_size && a.extents == b.extents &&
           a.steps == b.steps;
  }
};

/// C order.
inline layout contiguous_layout(const shape& extents, std::int64_t item_size) {
  check_shape(extents, item_size);
  layout result{extents, extents, 0, item_size};
  std::int64_t step = 1;
  for (int axis = extents.size() - 1; axis >= 0; --axis) {
    result.steps.data()[axis] = step;
    step *= std::max<std::int64_t>(extents.data()[axis], 1);
  }
  return result;
}

inline bool is_contiguous(const layout& view) {
  if (view.size() == 0) return true;
  std::int64_t step = 1;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = view.extents.data()[axis];
    if (extent != 1 && view.steps.data()[axis] != step) return false;
    step *= extent;
  }
  return true;
}

/// Whether `view` is large, and its neighbours in C order lie further apart than those along
/// another axis, as in a transpose. Only a statement reads that well.
inline bool is_large_and_crosswise(const layout& view) {
  constexpr std::int64_t cached_bytes = std::int64_t{1} << 18;
  if (view.size() * view.item_size <= cached_bytes) return false;
  std::int64_t innermost = 0;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    const std::int64_t step = view.extents[axis] > 1 ? magnitude(view.steps[axis]) : 0;
    if (step != 0 && step < innermost) return true;
    if (innermost == 0) innermost = step;
  }
  return false;
}

/// The step of `view` along `axis` of a shape of rank `rank` that it broadcasts to.
inline std::int64_t broadcast_step(const layout& view, int axis, int rank) {
  const int own = axis - rank + view.rank();
  return own < 0 || view.extents.data()[own] == 1 ? 0 : view.steps.data()[own];
}

/// Whether `from` broadcasts to `to`, once any leading ones that `to` has no room for are dropped.
inline bool fits_into(const shape& from, const shape& to) {
  if (from == to) return true;
  for (int axis = -from.size(); axis < 0; ++axis) {
    if (from[axis] != 1 && (axis < -to.size() || from[axis] != to[axis])) return false;
  }
  return true;
}

/// For extents that `view` fits into.
inline layout stretched(const layout& view, const shape& extents) {
  layout result = view.origin();
  for (int axis = 0; axis < extents.size(); ++axis) {
    result.add_axis(extents[axis], broadcast_step(view, axis, extents.size()));
  }
  return result;
}

/// `view` with each broadcast axis cut to one element.
inline layout without_repeats(layout view) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.steps[axis] == 0) view.extents[axis] = std::min<std::int64_t>(view.extents[axis], 1);
  }
  return view;
}

/// Both ends are included.
struct byte_range {
  std::int64_t first;
  std::int64_t last;

  bool meets(const byte_range& other) const { return first <= other.last && other.first <= last; }
  /// The least range that covers both.
  byte_range with(const byte_range& other) const {
    return {std::min(first, other.first), std::max(last, other.last)};
  }
};

inline constexpr byte_range no_bytes{INT64_MAX, INT64_MIN};

/// For a view that is not empty.
inline byte_range bytes_spanned(const layout& view) {
  byte_range range{view.offset, view.offset + view.item_size - 1};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t reach =
        (view.extents.data()[axis] - 1) * view.steps.data()[axis] * view.item_size;
    (reach < 0 ? range.first : range.last) += reach;
  }
  return range;
}

}  // namespace gpuarray::detail
