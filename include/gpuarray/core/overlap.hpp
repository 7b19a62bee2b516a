// Whether two views share memory, or one view reaches an element twice.
#pragma once

#include <gpuarray/core/layout.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// Asks whether a sum of `weight * n`, each n between 0 and its own limit, can fall in a range.
/// That is NP-hard in general, so the search gives up, and answers yes, after a fixed effort.
class bounded_sum {
 public:
  /// Adds a term with n from `first` to `last`.
  void add(std::int64_t weight, std::int64_t first, std::int64_t last) {
    least_ += weight * (weight < 0 ? last : first);
    weight = magnitude(weight);
    if (weight == 0 || first == last) return;
    int slot = 0;
    while (slot < count_ && terms_[slot].weight > weight) ++slot;
    if (slot == count_ || terms_[slot].weight != weight) {
      for (int each = count_++; each > slot; --each) terms_[each] = terms_[each - 1];
      terms_[slot] = {weight, 0, 0, 0};
    }
    terms_[slot].limit += last - first;
  }

  bool may_fall_in(std::int64_t low, std::int64_t high) {
    terms_[count_] = {};
    for (int each = count_ - 1; each >= 0; --each) {
      term& t = terms_[each];
      t.reach = terms_[each + 1].reach + t.weight * t.limit;
      t.divisor = t.weight;
      for (std::int64_t other = terms_[each + 1].divisor; other != 0;) {
        const std::int64_t remainder = t.divisor % other;
        t.divisor = other;
        other = remainder;
      }
    }
    return search(0, low - least_, high - least_);
  }

 private:
  struct term {
    std::int64_t weight;
    std::int64_t limit;
    std::int64_t reach;    // the largest sum of this term and the lighter ones
    std::int64_t divisor;  // their greatest common divisor
  };

  bool search(int level, std::int64_t low, std::int64_t high) {
    const term& t = terms_[level];
    if (high < 0 || low > t.reach) return false;
    if (level == count_ || --effort_ < 0) return true;
    if (high / t.divisor * t.divisor < low) return false;
    const std::int64_t first =
        divide_up(std::max<std::int64_t>(low - terms_[level + 1].reach, 0), t.weight);
    for (std::int64_t n = std::min(high / t.weight, t.limit); n >= first; --n) {
      if (search(level + 1, low - n * t.weight, high - n * t.weight)) return true;
    }
    return false;
  }

  term terms_[2 * max_rank + 1];  // the first `count_`
  int count_ = 0;
  std::int64_t least_ = 0;
  int effort_ = 10'000;
};

/// For views whose offsets count from the same address. False is certain.
inline bool may_overlap(const layout& a, const layout& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  if (a.offset == b.offset) return true;
  if (!bytes_spanned(a).meets(bytes_spanned(b))) return false;
  bounded_sum difference;
  for (int axis = 0; axis < a.rank(); ++axis) {
    difference.add(a.steps[axis] * a.item_size, 0, a.extents[axis] - 1);
  }
  for (int axis = 0; axis < b.rank(); ++axis) {
    difference.add(-b.steps[axis] * b.item_size, 0, b.extents[axis] - 1);
  }
  const std::int64_t gap = b.offset - a.offset;
  return difference.may_fall_in(gap - a.item_size + 1, gap + b.item_size - 1);
}

/// Whether each axis steps past all that the later ones span, as in a slice of an array in C order.
inline bool has_nested_axes(const layout& view) {
  std::int64_t span = 0;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = view.extents.data()[axis];
    if (extent == 1) continue;
    const std::int64_t step = magnitude(view.steps.data()[axis]);
    if (step <= span) return false;
    span += (extent - 1) * step;
  }
  return true;
}

/// False is certain.
inline bool may_overlap_itself(const layout& view) {
  if (view.size() == 0 || has_nested_axes(view)) return false;
  // Two indices that collide differ first on some axis.
  for (int first = 0; first < view.rank(); ++first) {
    if (view.extents[first] == 1) continue;
    bounded_sum difference;
    difference.add(view.steps[first], 1, view.extents[first] - 1);
    for (int axis = first + 1; axis < view.rank(); ++axis) {
      difference.add(view.steps[axis], 1 - view.extents[axis], view.extents[axis] - 1);
    }
    if (difference.may_fall_in(0, 0)) return true;
  }
  return false;
}

/// Whether each element of `target` is the element of `source` that is read to compute it. Writing
/// is then safe in any order.
inline bool same_elements(const layout& target, const layout& source) {
  if (target.offset != source.offset || target.item_size != source.item_size) return false;
  const int rank = target.rank();
  for (int axis = 0; axis < rank; ++axis) {
    if (broadcast_step(target, axis, rank) != broadcast_step(source, axis, rank)) return false;
  }
  return true;
}

}  // namespace gpuarray::detail
