// Defines what scatter.hpp declares.
#pragma once

#include <gpuarray/core/rearrange.hpp>
#include <gpuarray/eval/scatter.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>

#include <algorithm>

namespace gpuarray::detail {

struct scatter_policy {
  /// A slot counts in 32 bits.
  static constexpr std::int64_t most_turns = INT32_MAX;
  /// Up to this, a slot for every row is cheaper to clear than a hash table is to search.
  static constexpr std::int64_t most_rows_per_turn = 8;
  /// Up to this, reading every slot is cheaper than writing elements in the order of their turns.
  static constexpr std::int64_t most_visited_rows_per_turn = 4;
  /// An atomic operation is several times as fast in the cache, so a large table is filled a part
  /// of this fraction of the cache at a time. Each part costs a pass over the indices.
  static constexpr std::int64_t cache_fraction = 2;
  static constexpr std::int64_t most_parts = 12;
};

GPUARRAY_DETAIL_DEFINE numbering numbering_of(layout view) {
  try_reshape(view, view.size());
  numbering order{view.rank(), {}, {}};
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (axis > 0) order.extents[axis] = wide_divider::by(view.extents[axis]);
    order.steps[axis] = view.steps[axis];
  }
  return order;
}

GPUARRAY_DETAIL_DEFINE turn_table make_turn_table(device where, std::int64_t turns,
                                                  std::int64_t rows, array_ref& memory) {
  const bool is_hashed = rows > scatter_policy::most_rows_per_turn * turns;
  std::int64_t slots = is_hashed ? 2 : rows;
  while (is_hashed && slots < 2 * turns) slots *= 2;
  memory = zeroed(where, slots, sizeof(uint32));
  return {elements_of<uint32>(memory), is_hashed ? static_cast<uint64>(slots - 1) : 0};
}

GPUARRAY_DETAIL_DEFINE void turn_check::begin_with(const turn_batch& turns, turn_search search) {
  const device where = indices_.array.where();
  if (!indices_.checks.empty() && where.is_gpu() && active_recorder == nullptr &&
      indices_.array.view.size() <= early_check::most_quick_indices) {
    verdicts_ = allocate(where, {}, sizeof(uint64));
    indices_.verdicts = elements_of<uint64>(verdicts_);
    search.reports = early_.expect_screening();
  }
  launch_(turns, search);
  if (search.reports == nullptr) require_passed(indices_.checks, where);
}

GPUARRAY_DETAIL_DEFINE void turn_check::begin() {
  if (indices_.checks.empty()) return;
  if (active_recorder != nullptr) return active_recorder->note_checks(indices_.checks);
  begin_with({indices_, 0, indices_.array.view.size(), {}}, {});
}

GPUARRAY_DETAIL_DEFINE void turn_check::finish() const {
  if (verdicts_.memory) require_passed(indices_.checks, verdicts_.where(), &early_);
}

/// Threads have no order, so each row first learns which of its turns is the last.
inline void order_turns(const turn_batch& turns, std::int64_t rows, turn_searcher launch,
                        turn_check& check) {
  const std::int64_t cached_rows = state_of<gpu_memories>(turns.indices.array.where()).cache_bytes /
                                   scatter_policy::cache_fraction / std::int64_t{sizeof(uint32)};
  std::int64_t parts = divide_up(rows, std::max<std::int64_t>(cached_rows, 1));
  if (turns.table.mask != 0 || parts > scatter_policy::most_parts) parts = 1;
  turn_search search{0, divide_up(rows, parts), turns.count > 2 * rows};
  for (; search.first_row + search.row_count < rows; search.first_row += search.row_count) {
    launch(turns, search);
  }
  check.begin_with(turns, search);
}

/// Counts `view` in packs, if each of its runs is whole, aligned packs. With `has_runs`, its last
/// axis holds those; without, each element starts one.
inline bool try_packs(layout& view, bool has_runs) {
  const std::int64_t size = widest_access / view.item_size;
  const int outer = view.rank() - (has_runs ? 1 : 0);
  if (has_runs && (outer < 0 || view.steps[-1] != 1 || view.extents[-1] % size != 0)) return false;
  if (has_runs) view.extents[-1] /= size;
  for (int axis = 0; axis < outer; ++axis) {
    if (view.extents[axis] > 1 && view.steps[axis] % size != 0) return false;
    view.steps[axis] /= size;
  }
  view.item_size = widest_access;
  return true;
}

inline void write_batch(const turn_batch& turns, const scattered_rows& rows,
                        const array_ref& values, const scatter_kernels& kernels) {
  const std::int64_t row_size = rows.within.size();
  const bool goes_by_rows =
      turns.table.slots != nullptr && turns.table.mask == 0 &&
      rows.starts.size() <=
          turns.count * (row_size == 1 ? scatter_policy::most_visited_rows_per_turn : 1);
  const array_use writing(rows.target, use::write);
  if (row_size > 1 && is_access_size(values.view.item_size) &&
      (rows.target.located().offset | values.located().offset) % widest_access == 0) {
    scattered_rows packs = rows;
    layout packed = values.view;
    try_reshape(packs.within, row_size);
    try_reshape(packed, {packed.size() / row_size, row_size});
    if (try_packs(packs.within, true) && try_packs(packs.starts, false) && try_packs(packed, true))
      return kernels.write_packs(turns, packs, values.with(packed), goes_by_rows);
  }
  kernels.write_elements(turns, rows, values, goes_by_rows);
}

GPUARRAY_DETAIL_DEFINE void write_places(const scattered_rows& rows, turn_indices indices,
                                         const array_ref& values, const scatter_kernels& kernels) {
  const device where = rows.target.where();
  const profiler_range range("gpuarray::put");
  const array_use reading(values, use::read);
  const array_use indexing(indices.array, use::read);
  const std::int64_t turns = indices.array.view.size();
  const bool is_one_value = without_repeats(values.view).size() == 1;
  turn_check check(indices, kernels.search);
  if (indices.are_distinct || turns == 1 || is_one_value || where.is_cpu()) {
    check.begin();
    write_batch({indices, 0, turns, {}}, rows, values, kernels);
  } else {
    if (turns > scatter_policy::most_turns) check.begin();
    for (std::int64_t first = 0; first < turns; first += scatter_policy::most_turns) {
      const std::int64_t count = std::min(turns - first, scatter_policy::most_turns);
      array_ref slots;
      const turn_batch batch{indices, first, count,
                             make_turn_table(where, count, rows.starts.size(), slots)};
      order_turns(batch, rows.starts.size(), kernels.search, check);
      write_batch(batch, rows, values, kernels);
    }
  }
  check.finish();
  log_write(rows.target);
}

}  // namespace gpuarray::detail
