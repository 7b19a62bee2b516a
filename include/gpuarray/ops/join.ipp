// Defines what join.hpp declares.
#pragma once

#include <gpuarray/eval/operands.hpp>
#include <gpuarray/ops/join.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE joined_array::joined_array(std::span<const frame> parts, joining how,
                                                  std::int64_t axis, std::int64_t item_size)
    : how_(how) {
  if (parts.empty()) fail<value_error>({"there must be at least one array to join"});
  const shape first = widened(parts[0].extents);
  if (how >= joining::vertically) {
    axis = how == joining::in_depth ? 2 : how == joining::vertically || first.size() == 1 ? 0 : 1;
  }
  if (how == joining::along_axis && first.empty()) {
    fail<shape_error>({"arrays of shape () have no axis to concatenate along; use stack"});
  }
  shape extents = how == joining::flattened ? shape{0} : first;
  if (how == joining::along_new_axis) {
    extents = expanded(stretched({{}, {}, 0, 1}, first), axis).extents;
  }
  axis_ = checked_axis(extents, axis);
  extents[axis_] = 0;
  for (const frame& part : parts) {
    require_same_device(*parts[0].where, *part.where);
    require_match(first, widened(part.extents));
    extents[axis_] = extent_sum(extents[axis_], length_of(part.extents));
  }
  result = allocate_result(*parts[0].where, extents, item_size);
  for (int each = 0; each < extents.size(); ++each) {
    if (each != axis_) (each < axis_ ? rows_ : inner_size_) *= extents[each];
  }
}

GPUARRAY_DETAIL_DEFINE array_ref joined_array::place_at(std::int64_t first,
                                                        const shape& part) const {
  array_ref place = part_along(result, axis_, first, length_of(part));
  try_reshape(place.view, part);  // it drops a unit axis or splits a contiguous one
  return place;
}

GPUARRAY_DETAIL_DEFINE array_ref joined_array::next_place(const shape& part) {
  flush();
  return place_at(std::exchange(filled_, filled_ + length_of(part)), part);
}

/// Fills in the steps of a part whose first `outer_axes` count the rows, if three serve.
inline bool describe_part(const layout& view, int outer_axes, std::int64_t units_per_item,
                          joined_part& part) {
  enum : std::uint8_t { in_line, across_lines, across_rows };
  std::int64_t counts[] = {units_per_item, 1, 1};
  std::int64_t steps[] = {1, 0, 0};
  int level = in_line;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    const std::int64_t step = view.steps.data()[axis] * units_per_item;
    if (view.extents.data()[axis] == 1) continue;
    if (magnitude(step) > INT32_MAX) return false;
    if (axis < outer_axes) level = across_rows;
    if (counts[level] > 1 && step != steps[level] * counts[level]) {
      if (level != in_line) return false;
      level = across_lines;
    }
    if (counts[level] == 1) steps[level] = step;
    counts[level] *= view.extents.data()[axis];
  }
  if (counts[in_line] > INT32_MAX) return false;
  part.line = divider::by(static_cast<uint32>(counts[in_line]));
  part.step = static_cast<int>(steps[in_line]);
  part.line_step = static_cast<int>(steps[across_lines]);
  part.row_step = static_cast<int>(steps[across_rows]);
  return true;
}

inline bool is_full(std::size_t parts, const join_kernels& kernels, device where) {
  return parts == kernels.most_parts || (parts == few_joined_parts && where.is_gpu() &&
                                         !state_of<gpu_memories>(where).has_large_parameters);
}

GPUARRAY_DETAIL_DEFINE void joined_array::add(const array_ref& part, const join_kernels& kernels) {
  const layout view = widened(part.view);
  if (view.size() == 0) {
    filled_ += length_of(view.extents);
    return;
  }
  const std::int64_t units_per_item = view.item_size / kernels.unit_bytes;
  const std::int64_t units = view.size() * units_per_item;
  const std::int64_t per_index = inner_size_ * units_per_item;
  joined_part described{};
  const bool rows_fit = rows_ == 1 || result.view.extents[axis_] * per_index <= INT32_MAX;
  if (units > INT32_MAX || !rows_fit || is_large_and_crosswise(view) ||
      !describe_part(view, axis_, units_per_item, described)) {
    return kernels.copy(next_place(part.view.extents), part);
  }
  if (is_full(batch_.size(), kernels, result.where()) ||
      (filled_ - batch_start_) * per_index * rows_ + units > INT32_MAX) {
    flush();
  }
  if (batch_.empty()) batch_start_ = filled_;
  described.start = static_cast<uint32>((filled_ - batch_start_) * per_index);
  kernels_ = &kernels;
  batch_.push_back(described);
  waiting_.push_back({part});
  filled_ += length_of(view.extents);
}

struct join_step {
  joining_outline outline;
  const join_kernels* kernels;
  joined_part parts[few_joined_parts];  // only while it waits in a queue
};

/// `parts` describe `sources`, apart from their addresses.
inline void join_arrays(const join_step& how, joined_part* parts, const array_ref& target,
                        std::span<const operand> sources) {
  const auto [unit_bytes, rows] = how.outline;
  const std::size_t count = sources.size();
  const std::int64_t width = byte_count(target) / unit_bytes / rows;
  const std::int64_t gap = rows == 1 || is_contiguous(target.view)
                               ? 0
                               : target.memory->owned_bytes / unit_bytes / rows - width;
  const std::int64_t bounds = target.view.offset | (gap == 0 ? 0 : width | gap) * unit_bytes;
  uint32 part_width = parts[1].start;
  for (std::size_t index = 0; index < count; ++index) {
    parts[index].first = sources[index].data();
    const std::int64_t end = index + 1 < count ? parts[index + 1].start : width;
    if (end - parts[index].start != part_width) part_width = 0;
  }
  const divider row = divider::by(static_cast<uint32>(width));
  join_launch job{
      target.where(),
      {target.data(), rows * width, row, static_cast<uint32>(gap), bounds % widest_access == 0},
      {row, part_width == 0 ? divider{} : divider::by(part_width), static_cast<uint32>(count)},
      parts,
      nullptr};
  column_tiles columns{};
  if (prefers_columns(job.where, rows, width * unit_bytes / std::ssize(sources))) {
    columns = tiles_over(job.target, unit_bytes);
    job.columns = &columns;
  }

  const profiler_range range("gpuarray::join");
  const pass_use arrays({&target, 1}, sources);
  (count <= few_joined_parts ? how.kernels->for_few : how.kernels->for_many)(job);
}

inline void launch_join_step(const step& queued) {
  join_step how = parameters_of<join_step>(queued);
  join_arrays(how, how.parts, queued.targets[0], span_of(queued.inputs));
}

GPUARRAY_DETAIL_DEFINE void joined_array::flush() {
  if (batch_.empty()) return;
  if (batch_.size() == 1) {
    kernels_->copy(place_at(batch_start_, waiting_[0].view.extents), waiting_[0]);
  } else {
    const array_ref target = part_along(result, axis_, batch_start_, filled_ - batch_start_);
    join_step job{{kernels_->unit_bytes, rows_}, kernels_, {}};
    const bool may_wait = active_queue != nullptr && batch_.size() <= few_joined_parts;
    if (may_wait) std::copy(batch_.begin(), batch_.end(), job.parts);
    if (!may_wait ||
        !queue_assembly(assembly::joined, launch_join_step, job, target, span_of(waiting_)))
      join_arrays(job, batch_.data(), target, span_of(waiting_));
  }
  batch_.clear();
  waiting_.clear();
}

GPUARRAY_DETAIL_DEFINE void joined_array::require_match(const shape& first,
                                                        const shape& part) const {
  if (how_ == joining::flattened || part == first) return;
  if (how_ == joining::along_new_axis) {
    fail<shape_error>({"cannot stack arrays of different shapes ", first, " and ", part});
  }
  shape others = part;
  if (part.size() == first.size()) others[axis_] = first[axis_];
  if (others != first) {
    fail<shape_error>({"cannot concatenate shapes ", first, " and ", part, " along axis ", axis_});
  }
}

}  // namespace gpuarray::detail
