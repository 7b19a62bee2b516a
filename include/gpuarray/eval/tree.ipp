// Defines what tree.hpp declares.
#pragma once

#include <gpuarray/eval/tree.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE void narrow_reading(operand& input) {
  if (!input.since || active_recorder != nullptr) return;
  write_log& log = input.memory->writes;
  if (!log.was_written(*input.since, input.view)) input.since = log.watch(input.view);
}

GPUARRAY_DETAIL_DEFINE operand& tree_builder::start_reading(const array_ref& array) {
  widen(array.view.extents);
  if (array.memory) {
    place_on(whole_, array.memory->where);
    if (!array.memory->is_deferred) {
      next_->since = array.memory->writes.watch(array.view, current_capture());
    }
  }
  return *next_++;
}

GPUARRAY_DETAIL_DEFINE void tree_builder::add(const array_ref& array) {
  start_reading(array).share(array);
}

GPUARRAY_DETAIL_DEFINE void tree_builder::add(array_ref&& array) {
  start_reading(array).take(array);
}

GPUARRAY_DETAIL_DEFINE void tree_builder::add(const frame& part, std::span<const operand> inputs) {
  widen(part);
  for (const operand& input : inputs) *next_++ = input;
}

GPUARRAY_DETAIL_DEFINE void tree_builder::take(const frame& part, std::span<operand> inputs) {
  widen(part);
  for (operand& input : inputs) {
    if (input.is_outside_capture()) {
      *next_++ = input;
      continue;
    }
    operand& added = *next_++;  // new, so a swap moves
    added.since.swap(input.since);
    added.table.swap(input.table);
    added.feeds_check = input.feeds_check;
    added.drawn_in = input.drawn_in;
    added.is_position = std::exchange(input.is_position, false);  // marks it as moved from
    added.take(input);
  }
}

GPUARRAY_DETAIL_DEFINE void tree_builder::widen(const frame& part) {
  widen(part.extents);
  if (part.where) place_on(whole_, *part.where);
}

GPUARRAY_DETAIL_DEFINE void tree_builder::widen(const shape& extents) {
  if (whole_.extents.empty()) {
    whole_.extents = extents;
  } else if (!extents.empty() && extents != whole_.extents) {
    whole_.extents = broadcast_shapes(whole_.extents, extents);
  }
}

}  // namespace gpuarray::detail
