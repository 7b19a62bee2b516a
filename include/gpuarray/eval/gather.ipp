// Defines what gather.hpp declares.
#pragma once

#include <gpuarray/eval/gather.hpp>
#include <gpuarray/eval/taken_runs.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE operand as_table(operand input, const selection_map& map,
                                        index_checks checks) {
  operand starts;
  starts.is_position = true;
  starts.view = map.starts_in(input.view);
  if (!input.is_position) {  // the functor has its address
    starts.view.offset = 0;
    starts.view.item_size = 1;
  }
  starts.table = std::make_shared<table_use>(std::move(input), std::move(checks));
  return starts;
}

GPUARRAY_DETAIL_DEFINE plan merged_axes(std::span<const operand> inputs, const taken_axes& taken) {
  plan merged(places_in(inputs[0].view, {&taken, 1}).extents, 0, inputs.size());
  int index = 0;
  for (const operand& input : inputs) merged.set(index++, places_in(input.view, {&taken, 1}));
  merge_axes(merged);
  return merged;
}

/// For each checked index, the axes along which it varies. None if that is not known.
inline std::vector<unsigned> axes_of_checks(const plan& loops, std::span<const operand> inputs) {
  std::vector<unsigned> checks;
  int index = loops.outputs;
  for (const operand& input : inputs) {
    // The indices inside a table vary with those that read it.
    if (input.table &&
        (input.table->source.feeds_check != check_input::none || input.table->source.table)) {
      return {};
    }
    if (input.feeds_check == check_input::first) checks.push_back(0);
    for (int axis = 0; input.feeds_check != check_input::none && axis < loops.rank; ++axis) {
      if (loops[index].stride[axis] != 0) checks.back() |= 1U << axis;
    }
    ++index;
  }
  return checks;
}

GPUARRAY_DETAIL_DEFINE std::vector<plan> parts_with_every_index(const plan& loops,
                                                                std::span<const operand> inputs) {
  // Outside these bounds, the parts take longer than the GPU would idle after a wait for the whole.
  constexpr std::int64_t least_results = std::int64_t{1} << 22;
  constexpr std::int64_t most_indices = std::int64_t{1} << 16;
  constexpr std::size_t most_parts = 3;
  if (loops.size() < least_results) return {};
  const auto along = [&](unsigned varying) {
    plan part = loops;
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (!has_axis(varying, axis)) part.narrow(axis, 0, 1);
    }
    return part;
  };
  std::vector<plan> parts;
  unsigned varying = 0;  // in the last part, which takes further checks while it stays small
  for (const unsigned own : axes_of_checks(loops, inputs)) {
    if (!parts.empty() && along(varying | own).size() <= most_indices) {
      parts.pop_back();
      varying |= own;
    } else {
      varying = own;
    }
    parts.push_back(along(varying));
    if (parts.back().size() > most_indices || parts.size() > most_parts) return {};
  }
  return parts;
}

GPUARRAY_DETAIL_DEFINE taken_plan::taken_plan(const plan& loops, bool is_checked) {
  // Shorter rows that are not whole packs would each be found several times.
  constexpr std::int64_t least_uneven_row_bytes = 256;
  // Below this size, the wait for a check outweighs the kernel.
  constexpr std::int64_t most_quick_results = std::int64_t{1} << 17;
  // The few blocks that screen are done before the others, if each index serves this many bytes.
  constexpr std::int64_t least_bytes_per_index = 512;
  const plan_operand& result = loops[0];
  const plan_operand& indices = loops[1];
  const plan_operand& starts = loops[2];
  if (loops.rank > 3 || loops.size() > INT32_MAX || result.address % widest_access != 0) return;
  std::int64_t count = 1;
  std::int64_t results = 1;
  bool is_dense = true;
  for (int axis = 0; axis < loops.rank; results *= loops.extent[axis++]) {
    if (result.stride[axis] != results || magnitude(indices.stride[axis]) > INT32_MAX ||
        magnitude(starts.stride[axis]) > INT32_MAX) {
      return;
    }
    walk.index_steps[axis] = static_cast<int>(indices.stride[axis]);
    walk.table_steps[axis] = static_cast<int>(starts.stride[axis]);
    if (indices.stride[axis] == 0) continue;
    is_dense &= indices.stride[axis] == count;
    count *= loops.extent[axis];
  }
  for (int axis = 0; axis < 2; ++axis)
    walk.extents[axis] = divider::by(static_cast<uint32>(loops.extent[axis]));
  walk.start = starts.address;
  if (is_checked && is_dense &&
      (count <= early_check::most_quick_indices ||
       count * least_bytes_per_index <= results * result.item_size)) {
    screened = count;
  }
  const std::int64_t row_bytes = loops.extent[0] * result.item_size;
  const bool has_rows = indices.stride[0] == 0 && starts.stride[0] == 1 &&
                        (row_bytes % widest_access == 0 || row_bytes >= least_uneven_row_bytes);
  is_one_for_one = loops.rank == 1 && indices.stride[0] == 1 && starts.stride[0] == 0 &&
                   indices.address % widest_access == 0;
  is_worthwhile = has_rows || (screened > 0 && results <= most_quick_results);
}

}  // namespace gpuarray::detail
