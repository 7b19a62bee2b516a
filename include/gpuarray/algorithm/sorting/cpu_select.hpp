// The CPU's selection, row by row.
#pragma once

#include <gpuarray/algorithm/lines.hpp>
#include <gpuarray/kernel/sorting/key_order.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

namespace gpuarray::detail {

/// Calls `visit(row)` on all threads, now or when a graph is replayed.
template <class Visit>
void for_each_row_on_cpu(const lines& form, const Visit& visit) {
  constexpr std::int64_t task_size = 1 << 14;  // enough to outweigh handing a task to a thread
  run_or_record([rows = form.outer, per_task = divide_up(task_size, form.length), visit] {
    parallel_for(divide_up(rows, per_task), [&](std::int64_t task) {
      const std::int64_t end = std::min<std::int64_t>((task + 1) * per_task, rows);
      for (std::int64_t row = task * per_task; row < end; ++row) visit(row);
    });
  });
  count_kernel();
}

/// Puts the right item at each of the ascending and distinct `ranks`, which lie in [begin, end).
template <class Item, class Less>
void settle_ranks(Item* row, std::int64_t begin, std::int64_t end,
                  std::span<const std::int64_t> ranks, const Less& less) {
  if (ranks.empty()) return;
  const std::size_t half = (ranks.size() - 1) / 2;
  Item* wanted = row + ranks[half];
  if (ranks[half] == begin) {
    std::iter_swap(wanted, std::min_element(wanted, row + end, less));
  } else if (ranks[half] == end - 1) {
    std::iter_swap(wanted, std::max_element(row + begin, row + end, less));
  } else {
    std::nth_element(row + begin, wanted, row + end, less);
  }
  settle_ranks(row, begin, ranks[half], ranks.first(half), less);
  settle_ranks(row, ranks[half] + 1, end, ranks.subspan(half + 1), less);
}

/// Orders places by their elements, and those of equal elements by themselves.
template <class Bits>
struct place_order {
  const Bits* row;
  key_order<Bits> order;

  bool operator()(int64 a, int64 b) const {
    const auto of_a = order(row[a]);
    const auto of_b = order(row[b]);
    return of_a != of_b ? of_a < of_b : a < b;
  }
};

template <bool HasPlaces, class Bits>
void partition_on_cpu(const ordering_job<Bits>& job, const lines& form,
                      const std::vector<std::int64_t>& ranks) {
  for_each_row_on_cpu(form, [job, length = form.length, ranks](std::int64_t row) {
    const Bits* source = job.source + row * length;
    if constexpr (HasPlaces) {
      int64* places = job.places + row * length;
      std::iota(places, places + length, int64{0});
      settle_ranks(places, 0, length, ranks, place_order<Bits>{source, job.order});
    } else {
      std::memcpy(job.values + row * length, source,
                  static_cast<std::size_t>(length) * sizeof(Bits));
      settle_ranks(job.values + row * length, 0, length, ranks,
                   [&](Bits a, Bits b) { return job.order(a) < job.order(b); });
    }
  });
}

/// Writes the first `kept` of each row as a stable sort would leave them.
template <class Bits>
void first_on_cpu(const ordering_job<Bits>& job, const lines& form, std::int64_t kept) {
  for_each_row_on_cpu(form, [job, length = form.length, kept](std::int64_t row) {
    const Bits* source = job.source + row * length;
    const place_order<Bits> less{source, job.order};
    // A heap of the best so far, which most elements need only be compared with.
    int64* places = job.places + row * kept;
    std::iota(places, places + kept, int64{0});
    std::make_heap(places, places + kept, less);
    for (int64 place = kept; place < length; ++place) {
      if (!less(place, places[0])) continue;
      std::pop_heap(places, places + kept, less);
      places[kept - 1] = place;
      std::push_heap(places, places + kept, less);
    }
    std::sort(places, places + kept, less);
    for (int64 i = 0; i < kept; ++i) job.values[row * kept + i] = source[places[i]];
  });
}

}  // namespace gpuarray::detail
