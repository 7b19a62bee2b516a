// Defines what selection.hpp declares.
#pragma once

#include <gpuarray/core/selection.hpp>
#include <gpuarray/core/span_of.hpp>

#include <utility>
#include <vector>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE layout selection_map::starts_in(const layout& source) const {
  layout result = source.origin();
  for (const std::int64_t extent : extents) result.add_axis(extent, 0);
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (walked_by[axis] >= 0 && source.extents[axis] != 1) {
      result.steps[walked_by[axis]] = source.steps[axis];
    }
  }
  return result;
}

GPUARRAY_DETAIL_DEFINE layout selection_map::block_of(const layout& view) const {
  layout result = view.origin();
  for (int axis = block_first; axis < block_first + block_rank; ++axis) {
    result.add_axis(view.extents[axis], view.steps[axis]);
  }
  return result;
}

GPUARRAY_DETAIL_DEFINE layout selection_map::rest_of(const layout& view) const {
  layout result = view.origin();
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (axis < block_first || axis >= block_first + block_rank) {
      result.add_axis(view.extents[axis], view.steps[axis]);
    }
  }
  return result;
}

GPUARRAY_DETAIL_DEFINE layout selection_map::with_block_first(const layout& view) const {
  layout result = block_of(view);
  const layout rest = rest_of(view);
  for (int axis = 0; axis < rest.rank(); ++axis)
    result.add_axis(rest.extents[axis], rest.steps[axis]);
  return result;
}

/// `remaining` is `source` with -1 for each axis that an array takes. `block_first` of the others
/// come before the block.
inline selection_map map_around(const shape& remaining, const shape& block, int block_first) {
  selection_map map{{}, {}, block_first, block.size()};
  shape kept;
  for (const std::int64_t extent : remaining) {
    const int place = kept.size() < block_first ? kept.size() : kept.size() + block.size();
    map.walked_by.push_back(extent < 0 ? -1 : place);
    if (extent >= 0) kept.push_back(extent);
  }
  for (int axis = 0; axis < block_first; ++axis) map.extents.push_back(kept[axis]);
  for (const std::int64_t extent : block) map.extents.push_back(extent);
  for (int axis = block_first; axis < kept.size(); ++axis) map.extents.push_back(kept[axis]);
  return map;
}

/// Beside an array, an integer counts as an array too.
inline bool joins_block(const index_request& request) {
  if (request.extents != nullptr) return !request.window.given;
  return request.basic.kind == index_item::form::element;
}

inline int axes_named_by(const index_request& request) {
  if (request.extents != nullptr) return request.axes_taken;
  const index_item::form kind = request.basic.kind;
  return kind == index_item::form::new_axis || kind == index_item::form::rest ? 0 : 1;
}

GPUARRAY_DETAIL_DEFINE selection_plan::selection_plan(const shape& indexed_shape,
                                                      std::span<const index_request> requests,
                                                      std::span<taken_axes> taken)
    : requests_(requests) {
  int unnamed = indexed_shape.size();
  bool has_basic = false;
  for (const index_request& request : requests) {
    unnamed -= axes_named_by(request);
    has_basic |= request.extents == nullptr;
  }
  shape remaining = indexed_shape;
  if (has_basic || unnamed < 0) remaining = source_in(stretched({{}, {}, 0, 1}, remaining)).extents;

  shape block;
  int runs = 0;  // of neighbouring indices that join the block
  int block_first = 0;
  int named = 0;
  int axis = 0;  // of the source
  int kept = 0;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const index_request& request = requests[index];
    if (joins_block(request) && (index == 0 || !joins_block(requests[index - 1]))) {
      block_first = runs++ == 0 ? kept : 0;
    }
    if (request.extents == nullptr) {
      const bool is_rest = request.basic.kind == index_item::form::rest;
      const int made = is_rest ? unnamed : joins_block(request) ? 0 : 1;
      named += is_rest ? unnamed : axes_named_by(request);
      axis += made;
      kept += made;
      continue;
    }
    if (request.mask != nullptr) require_mask_matches(*request.mask, indexed_shape, named);
    taken_axes& own = taken[index] = {axis, request.axes_taken, named};
    for (; axis < own.first + own.count; ++axis, ++named) {
      own.places = own.extent *= std::exchange(remaining[axis], -1);
    }
    if (!request.window.given) {
      block = broadcast_indices(block, *request.extents);
      continue;
    }
    if (!request.extents->empty()) {
      fail<shape_error>({"a window has one start, but this one has shape ", *request.extents});
    }
    own.places = starts_of_window(request.window.value, own.extent, own.named);
    remaining[own.first] = request.window.value;
    ++kept;
  }
  map = map_around(remaining, block, block_first);
}

GPUARRAY_DETAIL_DEFINE layout selection_plan::source_in(const layout& view) const {
  std::vector<index_item> items;
  items.reserve(requests_.size());
  for (const index_request& request : requests_) {
    for (int count = 0; count < request.axes_taken; ++count) items.push_back(request.basic);
  }
  return indexed(view, span_of(items));
}

GPUARRAY_DETAIL_DEFINE selection_map flat_selection(const shape& source, const shape& indices) {
  shape remaining = source;
  for (int axis = 0; axis < source.size(); ++axis) remaining[axis] = -1;
  return map_around(remaining, indices, 0);
}

GPUARRAY_DETAIL_DEFINE selection_map selection_on_axis(const shape& source, int axis,
                                                       const shape& indices) {
  shape remaining = source;
  remaining[axis] = -1;
  return map_around(remaining, indices, axis);
}

GPUARRAY_DETAIL_DEFINE selection_map selection_along_axis(const shape& source, int axis,
                                                          const shape& indices) {
  if (indices.size() != source.size()) {
    fail<shape_error>(
        {"take_along_axis needs indices with as many axes as the array, but the shapes are ",
         indices, " and ", source});
  }
  shape lines = source;
  lines[axis] = 1;
  selection_map map{broadcast_shapes(lines, indices), {}, 0, source.size()};
  for (int each = 0; each < source.size(); ++each)
    map.walked_by.push_back(each == axis ? -1 : each);
  return map;
}

GPUARRAY_DETAIL_DEFINE layout places_in(const layout& source, std::span<const taken_axes> taken) {
  layout result = source.origin();
  for (const taken_axes& each : taken) {
    for (int axis = each.first; axis < each.first + each.count; ++axis) {
      result.add_axis(each.count == 1 ? each.places : source.extents[axis], source.steps[axis]);
    }
  }
  return result;
}

GPUARRAY_DETAIL_DEFINE shape broadcast_indices(const shape& a, const shape& b) {
  try {
    return broadcast_shapes(a, b);
  } catch (const shape_error&) {
    fail<index_error>({"index arrays of shapes ", a, " and ", b, " cannot be broadcast together"});
  }
}

GPUARRAY_DETAIL_DEFINE void require_mask_matches(const shape& mask, const shape& indexed_shape,
                                                 int first) {
  bool matches = first + mask.size() <= indexed_shape.size();
  for (int axis = 0; matches && axis < mask.size(); ++axis) {
    matches = mask[axis] == indexed_shape[first + axis];
  }
  if (matches) return;
  fail<index_error>({"a mask of shape ", mask, " does not match shape ", indexed_shape,
                     " from axis ", first, " on; ga::copyto broadcasts its mask"});
}

GPUARRAY_DETAIL_DEFINE void require_places(const taken_axes& taken, const shape& result) {
  if (taken.places == 0 && element_count(result) > 0) refuse_index("every index", taken.named, 0);
}

}  // namespace gpuarray::detail
