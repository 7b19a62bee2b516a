// Finds where a stencil loop overwrites a field before its values matter. A pass over memory that
// starts there need not load it, and one that ends there need not store it.
#pragma once

#include <gpuarray/eval/fuse/loops/stencil_grid.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_dead_fields {
 public:
  basic_dead_fields(const rolled_loop& loop, const stencil_grid& grid) : loop_(loop), grid_(grid) {}

  void find() {
    region old;  // these keep their memory
    region reached;
    lengths_.reserve(grid_.fields.size() * grid_.steps.size());
    for (std::size_t field = 0; field < grid_.fields.size(); ++field) {
      for (std::size_t first = 0; first < grid_.steps.size(); ++first) {
        lengths_.push_back(
            grid_.is_temporary(grid_.fields[field]) ? never : follow(field, first, old, reached));
      }
    }
  }

  /// Before placed step `number`, counted through the whole loop.
  bool has(std::size_t field, std::size_t number) const {
    const std::size_t period = grid_.steps.size();
    return lengths_[field * period + number % period] <= period * loop_.passes - number;
  }

 private:
  using region = std::vector<sweep_box>;

  static constexpr std::size_t never = SIZE_MAX;
  /// A frame has four. Many more mean that the old values spread.
  static constexpr std::size_t most_boxes = 16;

  static sweep_box overlap(const sweep_box& a, const sweep_box& b) {
    return {std::max(a.top, b.top), std::min(a.bottom, b.bottom), std::max(a.left, b.left),
            std::min(a.right, b.right)};
  }

  static void add(region& to, const sweep_box& box) {
    if (box.top < box.bottom && box.left < box.right) to.push_back(box);
  }

  static void add_outside(region& to, const sweep_box& whole, const sweep_box& hole) {
    if (!whole.meets(hole)) return add(to, whole);
    const sweep_box cut = overlap(whole, hole);
    add(to, {whole.top, cut.top, whole.left, whole.right});
    add(to, {cut.bottom, whole.bottom, whole.left, whole.right});
    add(to, {cut.top, cut.bottom, whole.left, cut.left});
    add(to, {cut.top, cut.bottom, cut.right, whole.right});
  }

  /// How many steps it takes until no cell depends on the field's old values. Boundaries often copy
  /// an old corner, and then overwrite it.
  std::size_t follow(std::size_t field, std::size_t first, region& old, region& reached) const {
    old.assign(1, grid_.fields[field].written);
    for (std::size_t count = 0; count < grid_.steps.size() && old.size() <= most_boxes; ++count) {
      const stencil_grid::placed_step& placed = grid_.steps[(first + count) % grid_.steps.size()];
      reached.clear();
      bool is_written = false;
      for (const std::size_t each : placed.operands) {
        const stencil_grid::access& own = grid_.accesses[each];
        if (loop_.operands[each].is_written) {
          if (own.field != field && !reached.empty()) return never;
          is_written |= own.field == field;
        } else if (own.field == field) {
          const int down = placed.box.top - own.cells.top;
          const int across = placed.box.left - own.cells.left;
          for (const sweep_box& box : old)
            add(reached, overlap(box, own.cells).moved(down, across));
        }
      }
      if (!is_written) continue;
      for (const sweep_box& box : old) add_outside(reached, box, placed.box);
      if (reached.empty()) return count + 1;
      old.swap(reached);
    }
    return never;
  }

  const rolled_loop& loop_;
  const stencil_grid& grid_;
  std::vector<std::size_t> lengths_;  // for each field and placed step
};
using dead_fields = basic_dead_fields<>;

}  // namespace gpuarray::detail
