// The CPU's selection, row by row.
#pragma once

#include <gpuarray/algorithm/lines.hpp>
#include <gpuarray/algorithm/sorting/cpu_sort.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// Calls `visit(row, threads)`, now or when a graph is replayed. The threads take a row each,
/// unless it `SharesRows` and they are too few.
template <bool SharesRows, class Visit>
void for_each_row_on_cpu(const lines& form, const Visit& visit) {
  constexpr std::int64_t task_size = 1 << 14;  // enough to outweigh handing a task to a thread
  run_or_record([rows = form.outer, length = form.length, visit] {
    const int threads = threads_for(length, cpu_threads());
    const bool is_shared = SharesRows && rows < threads;
    const std::int64_t per_task = is_shared ? rows : divide_up(task_size, length);
    parallel_for(divide_up(rows, per_task), [&](std::int64_t task) {
      const std::int64_t end = std::min<std::int64_t>((task + 1) * per_task, rows);
      for (std::int64_t row = task * per_task; row < end; ++row)
        visit(row, is_shared ? threads : 1);
    });
  });
  count_kernel();
}

/// Orders places by their elements, and those of equal elements by themselves.
template <class Bits>
struct place_order {
  const Bits* row;
  key_order<Bits> order;

  struct key {
    wrapping_t<Bits> of_element;
    int64 place;

    bool operator<(const key& other) const {
      return either(of_element < other.of_element,
                    both(of_element == other.of_element, place < other.place));
    }
  };

  key key_of(int64 place) const { return {order(row[place]), place}; }
  bool operator()(int64 a, int64 b) const { return key_of(a) < key_of(b); }
  void sort_few(int64* places, std::int64_t count) const {
    std::sort(places, places + count, *this);
  }
  int64* extreme_of(int64* places, std::int64_t count, bool is_greatest) const {
    return is_greatest ? std::max_element(places, places + count, *this)
                       : std::min_element(places, places + count, *this);
  }
};

/// The same for items that are their own keys.
template <class Key>
struct own_order {
  Key key_of(Key item) const { return item; }
  bool operator()(Key a, Key b) const { return a < b; }
  void sort_few(Key* keys, std::int64_t count) const { detail::sort_few(keys, count, keys); }
  Key* extreme_of(Key* keys, std::int64_t count, bool is_greatest) const {
    const auto range = range_of_keys<Key>(count, 1, [keys](std::int64_t i) { return keys[i]; });
    return std::find(keys, keys + count, is_greatest ? range.second : range.first);
  }
};

/// Moves the items that go first to the front, without a branch, and returns their count.
template <class Item, class GoesFirst>
std::int64_t move_to_front(Item* items, std::int64_t count, GoesFirst goes_first) {
  std::int64_t front = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const Item item = items[i];
    items[i] = items[front];
    items[front] = item;
    front += goes_first(item) ? 1 : 0;
  }
  return front;
}

/// The place of number `i` in a sample, with uneven steps in case the items have a period.
inline std::int64_t sampled_place(int i, std::int64_t spacing) {
  const uint64 hash = static_cast<uint64>(i + 1) * 0x9e3779b97f4a7c15U;
  return i * spacing + static_cast<std::int64_t>(multiply_high(hash, static_cast<uint64>(spacing)));
}

/// An item from a sample, a little nearer to the middle than `rank`. That rank then most likely
/// falls in the smaller side, and near its end.
template <class Item, class Order>
Item pivot_near(const Item* items, std::int64_t count, std::int64_t rank, const Order& order) {
  constexpr int most_root = 32;
  const int root = std::min(1 << (std::bit_width(static_cast<uint64>(count)) / 4), most_root);
  const int size = root * root;
  Item sample[most_root * most_root];
  for (int i = 0; i < size; ++i) sample[i] = items[sampled_place(i, count / size)];
  const auto expected = static_cast<int>(rank / divide_up(count, size));
  const int chosen = expected < size / 2 ? expected + root / 2 : expected - root / 2;
  if (size <= key_sort_policy::few) {
    order.sort_few(sample, size);
  } else {
    std::nth_element(sample, sample + chosen, sample + size, order);
  }
  return sample[chosen];
}

/// Puts the right item at each of the ascending and distinct `ranks`, which lie in [begin, end).
/// After `patience` splits, the standard library takes over, which bounds the time.
template <class Item, class Order>
void settle_ranks(Item* row, std::int64_t begin, std::int64_t end,
                  std::span<const std::int64_t> ranks, const Order& order, int patience) {
  if (ranks.empty()) return;
  Item* items = row + begin;
  const std::int64_t count = end - begin;
  if (count <= key_sort_policy::few) return order.sort_few(items, count);
  const std::int64_t wanted = ranks[(ranks.size() - 1) / 2];
  // The items from `low` to `high` end up where they belong.
  std::int64_t low = wanted;
  std::int64_t high = wanted + 1;
  if (wanted == begin || wanted == end - 1) {
    std::iter_swap(row + wanted, order.extreme_of(items, count, wanted != begin));
  } else if (patience <= 0) {
    std::nth_element(items, row + wanted, row + end, order);
  } else {
    const auto pivot = order.key_of(pivot_near(items, count, wanted - begin, order));
    low = high = begin + move_to_front(items, count,
                                       [order, pivot](Item x) { return order.key_of(x) < pivot; });
    if (low == begin) {
      high += move_to_front(items, count,
                            [order, pivot](Item x) { return !(pivot < order.key_of(x)); });
    }
  }
  const auto before = std::lower_bound(ranks.begin(), ranks.end(), low);
  const auto after = std::lower_bound(before, ranks.end(), high);
  settle_ranks(row, begin, low, {ranks.begin(), before}, order, patience - 1);
  settle_ranks(row, high, end, {after, ranks.end()}, order, patience - 1);
}

/// Writes `item_at(0)` to `item_at(count - 1)` to `row` in three parts, of which the second is
/// small and most likely has `rank`. Returns where that part begins and ends. Each keeps its order,
/// so any number of threads gives the same result.
template <class Item, class Order, class ItemAt>
std::pair<std::int64_t, std::int64_t> split_around(std::int64_t rank, Item* row, std::int64_t count,
                                                   ItemAt item_at, const Order& order,
                                                   int threads) {
  constexpr int size = 2048;
  constexpr int margin = 64;  // nearly three standard deviations
  Item sample[size];
  for (int i = 0; i < size; ++i) sample[i] = item_at(sampled_place(i, count / size));
  const auto expected = static_cast<int>(rank / divide_up(count, size));
  Item* const lower = sample + std::max(expected - margin, 0);
  Item* const upper = sample + std::min(expected + margin, size - 1);
  std::nth_element(sample, upper, sample + size, order);
  std::nth_element(sample, lower, upper, order);
  const auto low = order.key_of(*lower);
  const auto high = order.key_of(*upper);

  // For each thread, how many of the items before its own go first, and how many last.
  std::vector<std::pair<std::int64_t, std::int64_t>> before(static_cast<std::size_t>(threads) + 1);
  for_each_part(count, threads, [&](std::size_t part, std::int64_t first, std::int64_t end) {
    before[part + 1] = vectorised([=] {
      std::int64_t below = 0;
      std::int64_t above = 0;
      for (std::int64_t i = first; i < end; ++i) {
        const auto key = order.key_of(item_at(i));
        below += key < low ? 1 : 0;
        above += high < key ? 1 : 0;
      }
      return std::pair(below, above);
    });
  });
  for (std::size_t part = 1; part < before.size(); ++part) {
    before[part].first += before[part - 1].first;
    before[part].second += before[part - 1].second;
  }
  const std::int64_t begins = before.back().first;
  const std::int64_t ends = count - before.back().second;
  for_each_part(count, threads, [&](std::size_t part, std::int64_t first, std::int64_t end) {
    Item* below = row + before[part].first;
    Item* between = row + begins + (first - before[part].first - before[part].second);
    Item* above = row + ends + before[part].second;
    // In two steps, since only a vector makes keys and compares them without a branch.
    constexpr int batch = 256;
    Item items[batch];
    uint8 sides[batch];
    for (; first < end; first += batch) {
      const auto length = static_cast<int>(std::min<std::int64_t>(end - first, batch));
      vectorised([=, &items, &sides] {
        for (int i = 0; i < length; ++i) {
          items[i] = item_at(first + i);
          const auto key = order.key_of(items[i]);
          sides[i] = static_cast<uint8>(int{key < low} + 2 * int{high < key});
        }
      });
      for (int i = 0; i < length; ++i) {
        Item* const places[] = {between, below, above};
        const int side = sides[i];
        *places[side] = items[i];
        between += int{side == 0};
        below += side & 1;
        above += side >> 1;
      }
    }
  });
  return {begins, ends};
}

/// Fills `row` with `item_at(0)` to `item_at(count - 1)`, so that the right one is at each rank.
template <class Item, class Order, class ItemAt>
void place_ranks(Item* row, std::int64_t count, std::span<const std::int64_t> ranks, ItemAt item_at,
                 const Order& order, int threads) {
  const int patience = 2 * static_cast<int>(std::bit_width(static_cast<uint64>(count)));
  if (ranks.empty() || threads_for(count, 2) == 1) {
    vectorised([=] {
      for (std::int64_t i = 0; i < count; ++i) row[i] = item_at(i);
    });
    return settle_ranks(row, 0, count, ranks, order, patience);
  }
  const auto [begin, end] =
      split_around(ranks[(ranks.size() - 1) / 2], row, count, item_at, order, threads);
  const auto before = std::lower_bound(ranks.begin(), ranks.end(), begin);
  const auto after = std::lower_bound(before, ranks.end(), end);
  settle_ranks(row, 0, begin, {ranks.begin(), before}, order, patience);
  settle_ranks(row, begin, end, {before, after}, order, patience);
  settle_ranks(row, end, count, {after, ranks.end()}, order, patience);
}

template <bool HasPlaces, class Bits>
void partition_on_cpu(const ordering_job<Bits>& job, const lines& form,
                      const std::vector<std::int64_t>& ranks) {
  const auto partition_row = [job, length = form.length, ranks](std::int64_t row, int threads) {
    const Bits* source = job.source + row * length;
    if constexpr (HasPlaces) {
      int64* places = job.places + row * length;
      if (length <= key_sort_policy::few) {
        return sort_few_places(source, job.order, reinterpret_cast<uint64*>(places), length);
      }
      place_ranks(
          places, length, ranks, [](std::int64_t i) { return int64{i}; },
          place_order<Bits>{source, job.order}, threads);
    } else {
      Bits* values = job.values + row * length;
      if (length <= key_sort_policy::few)
        return sort_few_elements(source, job.order, values, length);
      const distinct_keys<Bits> keys(job.order);
      place_ranks(
          values, length, ranks, [=](std::int64_t i) { return keys.key_of(source[i]); },
          own_order<Bits>{}, threads);
      for_each_part(length, threads,
                    [&](std::size_t /*part*/, std::int64_t first, std::int64_t end) {
                      keys.to_elements(values + first, end - first);
                    });
    }
  };
  for_each_row_on_cpu<true>(form, partition_row);
}

/// Writes the first `kept` of each row as a stable sort would leave them.
template <class Bits>
void first_on_cpu(const ordering_job<Bits>& job, const lines& form, std::int64_t kept) {
  const auto take_first = [job, length = form.length, kept](std::int64_t row, int /*threads*/) {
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
  };
  for_each_row_on_cpu<false>(form, take_first);
}

}  // namespace gpuarray::detail
