// Writing to the elements that an array of indices names.
#pragma once

#include <gpuarray/array/selection.hpp>
#include <gpuarray/kernel/indexing/add_at.hpp>
#include <gpuarray/ops/create.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace gpuarray {
namespace detail {

/// A view of the first `count` elements in C order, and of fewer than that many more.
inline layout leading_part(layout view, std::int64_t count) {
  for (int axis = 0; axis < view.rank() && view.size() > count; ++axis) {
    view.extents[axis] = divide_up(count, view.size() / view.extents[axis]);
    if (view.extents[axis] > 1) break;
  }
  return view;
}

/// Those of the values of `put` that `count` indices use.
template <class Values>
auto values_for(std::int64_t count, Values&& values) {
  if constexpr (array_like<Values>) {
    return rearranged(std::forward<Values>(values),
                      [&](const layout& view) { return leading_part(view, count); });
  } else {
    return values;
  }
}

/// `indices` for the axes `taken` of `target`, yet to be checked.
template <class Indices>
turn_indices turns_for(const array_ref& target, Indices&& indices, const taken_axes& taken) {
  using index = element_t<Indices>;
  require_places(taken, indices.shape());
  const array_ref stored = values_apart_from<index>(target, std::forward<Indices>(indices));
  const std::shared_ptr<index_check> check = check_for<index>(target.where(), taken);
  return {indices_apart_from<index>(target, stored), resolver_for(taken, check),
          check ? index_checks{check} : index_checks{}};
}

inline scattered_rows first_axis_rows(const array_ref& array) {
  layout within = array.view.origin();
  for (int axis = 1; axis < array.view.rank(); ++axis)
    within.add_axis(array.view.extents[axis], array.view.steps[axis]);
  return {array, {array.view.extents[0], array.view.steps[0], 0, 1}, within};
}

template <class T>
bool has_aligned_packs(const plain_rows<T>& rows, std::int64_t row_size) {
  constexpr int size = add_at_policy::loads;
  return rows.step == 1 && row_size % size == 0 && rows.row_step % size == 0 &&
         reinterpret_cast<std::uintptr_t>(rows.first) % (size * sizeof(T)) == 0;
}

template <class T>
bool try_plain_rows(const array_ref& array, std::int64_t row_size, plain_rows<T>& rows) {
  layout view = array.view;
  if (view.size() > INT32_MAX || !try_reshape(view, {view.size() / row_size, row_size}) ||
      magnitude(view.steps[0]) > INT32_MAX || magnitude(view.steps[1]) > INT32_MAX) {
    return false;
  }
  rows = {elements_of<T>(array), static_cast<int>(view.steps[0]), static_cast<int>(view.steps[1])};
  return true;
}

/// `values` have the shape of the selection.
template <class Total, class K, class Index>
void add_rows(const array_ref& target, const turn_indices& indices, const array_ref& values) {
  using policy = add_at_policy;
  const std::int64_t count = values.view.size();
  add_indexed<Total, K, Index> add{indices.as<Index>(), rows_of<Total>(first_axis_rows(target)),
                                   numbered_elements<stored_t<K>>(values), count};
  if (target.where().is_cpu()) return for_each_on_cpu(count, add, cpu_in_order.cpu_grain);
  const std::int64_t row_size = add.target.row_size.divisor;
  std::int64_t share = block_threads;
  std::int64_t shared_bytes = 0;
  if (try_plain_rows(target, row_size, add.plain_target) &&
      try_plain_rows(values, row_size, add.plain_values)) {
    constexpr std::int64_t round = std::int64_t{policy::loads} * block_threads;
    share = round;
    add.keeps_totals = count >= policy::kept_totals && (row_size <= policy::longest_kept_row ||
                                                        target.view.size() <= policy::kept_totals);
    if (add.keeps_totals) {
      share = policy::kept_totals *
              std::clamp<std::int64_t>(count / policy::kept_totals / policy::least_blocks, 1,
                                       policy::most_reuse);
      shared_bytes = policy::kept_totals * std::int64_t{sizeof(Total) + sizeof(uint32)};
    }
    add.rounds = static_cast<uint32>(share / round);
    add.row_size = divider::by(static_cast<uint32>(row_size));
    add.has_packs = has_aligned_packs(add.plain_target, row_size) &&
                    has_aligned_packs(add.plain_values, row_size);
  }
  launch_task(target.where(), add, divide_up(count, share), shared_bytes);
  count_kernel();
}

/// GPUs have no atomic addition for most narrow types. The values are summed in a wider one, with
/// a row of totals for each index or for each row of `target`, whichever are fewer.
template <class K, class Index>
void add_narrow_rows(const array_ref& target, const turn_indices& indices,
                     const array_ref& values) {
  using total = conditional_t<is_half<K>, float, conditional_t<is_same<K, bool>, uint64, uint32>>;
  const device where = target.where();
  const std::int64_t turns = indices.array.view.size();
  const bool is_sparse = turns < target.view.extents[0] && turns <= INT32_MAX;
  shape extents = target.view.extents;
  array_ref slots;
  turn_table table{};
  if (is_sparse) {
    extents[0] = turns;
    table = make_turn_table(where, turns, INT64_MAX, slots);
  }
  const array_ref leaders = allocate(where, turns, sizeof(int64));
  for_each_index(where, turns,
                 find_leaders<Index>{indices.as<Index>(), table, elements_of<int64>(leaders)},
                 cpu_in_order);
  const array_ref totals = access::ref(full_on<public_t<total>>(where, extents, no_total<total>()));
  add_rows<total, K, int64>(totals, known_positions(leaders), values);
  const add_totals<total, K, Index> add{is_sparse ? indices.as<Index>() : checked_indices<Index>{},
                                        rows_of<stored_t<K>>(first_axis_rows(target)),
                                        elements_of<total>(totals)};
  for_each_index(where, totals.view.size(), add);
}

/// Whether to add unchecked, and put a copy of `target` back if an index is refused.
inline bool is_cheaper_to_undo(const array_ref& target, const turn_indices& indices) {
  return target.where().is_gpu() && active_recorder == nullptr && !indices.checks.empty() &&
         indices.array.view.size() > early_check::most_quick_indices &&
         is_contiguous(target.view) &&
         byte_count(target) * add_at_policy::least_indices_per_copy <= byte_count(indices.array);
}

template <class K, class Index>
void add_or_undo(const array_ref& target, const turn_indices& indices, const array_ref& values) {
  const device where = target.where();
  const array_ref before = allocate(where, byte_count(target), 1);
  const array_use reading(values, use::read);
  const array_use writing(target, use::write);
  const auto copy = [&](const array_ref& to, const array_ref& from) {
    const gpu_guard guard(where);
    check(cudaMemcpyAsync(to.data(), from.data(), static_cast<std::size_t>(byte_count(target)),
                          cudaMemcpyDeviceToDevice, current_stream()),
          "copying an array");
  };
  copy(before, target);
  add_rows<K, K, Index>(target, indices, values);
  try {
    require_passed(indices.checks, where);
  } catch (const index_error&) {
    copy(target, before);
    throw;
  }
}

template <class K, class Index>
void add_elements(const array_ref& target, turn_indices indices, const array_ref& values) {
  const profiler_range range("gpuarray::add_at");
  const array_use indexing(indices.array, use::read);
  if constexpr (sizeof(K) >= 4) {
    if (values.view.size() > 0 && is_cheaper_to_undo(target, indices))
      return add_or_undo<K, Index>(target, indices, values);
  }
  turn_check check(indices, search_turns<Index>);
  check.begin();
  if (values.view.size() == 0) return check.finish();
  const array_use reading(values, use::read);
  const array_use writing(target, use::write);
  if constexpr (sizeof(K) >= 4) {
    add_rows<K, K, Index>(target, indices, values);
  } else {
    add_narrow_rows<K, Index>(target, indices, values);
  }
  check.finish();
}

}  // namespace detail

/// Writes `values`, repeated as often as needed, at `indices` of the flattened `target`. Of equal
/// indices the last wins. Waits, and for an index out of range throws `index_error` and writes
/// nothing.
template <array_handle Target, array_like Indices, class Values>
void put(Target&& target, Indices&& indices, Values&& values) {
  using element = detail::element_t<Target>;
  detail::check_write_lasts<Target>();
  const detail::array_ref& written = detail::target_of(std::forward<Target>(target));
  detail::require_writable(written);
  const auto source = detail::values_apart_from<element>(
      written, detail::values_for(indices.size(), std::forward<Values>(values)));
  if (indices.size() == 0 || source.view.size() == 0) return;
  if constexpr (detail::check_index_type<Indices>()) {
    detail::write_places(
        {written, written.view, written.view.origin()},
        detail::turns_for(written, std::forward<Indices>(indices),
                          detail::all_axes(written.view.extents)),
        source, detail::scatter_kernels_of<detail::raw_t<element>, detail::element_t<Indices>>);
  }
}

/// `numpy.add.at`: `target[indices] += values` along the first axis, where an index that occurs
/// twice adds twice. Waits, and for an index out of range throws `index_error` and writes nothing.
template <array_handle Target, array_like Indices, class Values>
void add_at(Target&& target, Indices&& indices, Values&& values) {
  using element = detail::element_t<Target>;
  detail::check_write_lasts<Target>();
  static_assert(detail::kind_of<element> != detail::kind::other, "gpuarray: add_at adds numbers");
  const detail::array_ref& written = detail::target_of(std::forward<Target>(target));
  detail::require_writable(written);
  const auto source = detail::values_apart_from<element>(written, std::forward<Values>(values));
  const int axis = detail::checked_axis(written.view.extents, 0);
  const shape selection =
      detail::selection_on_axis(written.view.extents, axis, indices.shape()).extents;
  detail::check_shape(selection, 1);
  if (!detail::fits_into(source.view.extents, selection)) {
    detail::fail<shape_error>({"cannot add values of shape ", source.view.extents,
                               " to a selection of shape ", selection});
  }
  if (indices.size() == 0) return;
  if constexpr (detail::check_index_type<Indices>()) {
    detail::add_elements<element, detail::element_t<Indices>>(
        written,
        detail::turns_for(written, std::forward<Indices>(indices),
                          detail::whole_axis(written.view.extents, axis)),
        source.with(detail::stretched(source.view, selection)));
  }
  detail::log_write(written);
}

}  // namespace gpuarray
