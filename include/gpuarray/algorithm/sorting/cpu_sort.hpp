// The CPU's stable sort of rows.
#pragma once

#include <gpuarray/algorithm/lines.hpp>
#include <gpuarray/kernel/algorithm/order.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace gpuarray::detail {

/// Sorts pieces of the rows on all threads, and merges them. A stable sort has only one answer.
template <class Item, class Less>
void stable_sort_rows(Item* items, const lines& form, const Less& less) {
  constexpr std::int64_t piece = 1 << 15;  // enough to outweigh handing a task to a thread
  for (std::int64_t width = piece; width == piece || width / 2 < form.length; width *= 2) {
    const std::int64_t per_row = divide_up(form.length, width);
    const std::int64_t pieces = form.outer * per_row;
    const std::int64_t per_task = divide_up(piece, form.length);
    parallel_for(divide_up(pieces, per_task), [&](std::int64_t task) {
      for (auto each = task * per_task; each < std::min((task + 1) * per_task, pieces); ++each) {
        const std::int64_t row_start = each / per_row * form.length;
        const std::int64_t column = each % per_row * width;
        const std::int64_t count = std::min<std::int64_t>(width, form.length - column);
        Item* first = items + row_start + column;
        const auto in_row = [&](const Item& a, const Item& b) { return less(row_start, a, b); };
        if (width == piece) {
          std::stable_sort(first, first + count, in_row);
        } else if (count > width / 2) {
          std::inplace_merge(first, first + width / 2, first + count, in_row);
        }
      }
    });
  }
}

template <class K, bool WantsPlaces>
array_ref sorted_on_cpu(const array_ref& source, const lines& form) {
  using item = conditional_t<WantsPlaces, int64, K>;
  array_ref result = allocate(source.where(), source.view.extents, sizeof(item));
  run_or_record([keys = elements_of<K>(source), items = elements_of<item>(result), form] {
    const auto less = [](stored_t<K> a, stored_t<K> b) {
      return sorts_before(comparable<K>(a), comparable<K>(b));
    };
    if constexpr (WantsPlaces) {
      for (int64* row = items; row != items + form.size(); row += form.length) {
        std::iota(row, row + form.length, int64{0});
      }
      stable_sort_rows(items, form, [&](std::int64_t row_start, int64 a, int64 b) {
        return less(keys[row_start + a], keys[row_start + b]);
      });
    } else {
      copy_on_host(items, keys, form.size() * std::int64_t{sizeof(item)});
      stable_sort_rows(items, form, [&](std::int64_t /*row_start*/, stored_t<K> a, stored_t<K> b) {
        return less(a, b);
      });
    }
  });
  count_kernel();
  return result;
}

}  // namespace gpuarray::detail
