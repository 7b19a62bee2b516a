// Decides which steps are never stored, because their readers compute what they need of them.
#pragma once

#include <gpuarray/eval/fuse/elementwise_group.hpp>
#include <gpuarray/eval/fuse/producers/piece_table.hpp>
#include <gpuarray/eval/fuse/producers/step_summary.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpuarray::detail {

struct inlining_policy {
  /// How far a pass looks ahead.
  static constexpr std::size_t most_steps = 64;
  /// A GPU issues about this many instructions while its memory moves a byte.
  static constexpr double instructions_per_byte = 10;
  /// What its memory moves in the time of a launch.
  static constexpr double bytes_per_launch = 4e6;
  /// What a gather moves for each element of each array.
  static constexpr double sector_bytes = 32;
  /// The budget of one element, before equal loads and subexpressions are merged. About half of
  /// such a kernel's registers then hold loaded values.
  static constexpr int most_loads = 56;
  static constexpr int most_cost = 1000;
  /// With more arrays, a thread cannot load enough of each at once to keep the memory busy.
  static constexpr std::size_t most_arrays = 12;
  /// Sums of indices into arrays up to this size fit 32 bits.
  static constexpr std::int64_t most_elements = std::int64_t{1} << 29;
};

/// An array in memory that a step needs, itself or through the steps inside it.
struct memory_read {
  const operand* array;
  /// Only at the step's own element, to which the array's view is broadcast.
  bool is_in_lane;
  bool is_inlined;
};

/// A step, with all that has been inlined into it.
template <class OnDemand = void>
struct basic_expanded_step {
  static constexpr std::size_t nowhere = SIZE_MAX;

  std::vector<memory_read> reads;
  int loads = 0;
  int cost = 0;
  bool is_known = false;
  /// It can be evaluated, and so can take in others.
  bool has_formula = false;
  /// Only a reader of the same lane can take it in.
  bool is_pinned = false;
  bool is_crosswise = false;
  /// It computes indices, or chooses among pieces.
  bool is_mapped = false;
  bool has_inlined = false;
  bool has_inlined_across = false;
  /// A target overlaps what it reads in other lanes.
  bool writes_aside = false;
  /// If it is inlined itself, its place among the tables, and its last reader.
  std::size_t table = nowhere;
  std::size_t last_reader = 0;

  bool is_inlined() const { return table != nowhere; }

  bool reads_buffer(const buffer* memory, std::size_t among = SIZE_MAX) const {
    for (std::size_t index = 0; index < std::min(among, reads.size()); ++index) {
      if (reads[index].array->memory.get() == memory) return true;
    }
    return false;
  }

  /// Calls `visit` with one read of each buffer.
  template <class Visit>
  void for_each_array(const Visit& visit) const {
    for (std::size_t index = 0; index < reads.size(); ++index) {
      if (!reads_buffer(reads[index].array->memory.get(), index)) visit(*reads[index].array);
    }
  }
};
using expanded_step = basic_expanded_step<>;

inline bool is_vast(const shape& extents) {
  return element_count(extents) > inlining_policy::most_elements;
}
inline bool is_vast(const array_ref& array) {
  return array.memory->owned_bytes > inlining_policy::most_elements * array.view.item_size;
}

inline bool can_be_read_anywhere(const operand& input) {
  return input.memory && input.memory->where.is_gpu() && !is_exposed(input) &&
         !is_large_and_crosswise(input.view) && !is_vast(input);
}

inline bool is_assembly(const step& one) { return one.assembles != assembly::none; }

/// Whether `input` of `reader` is, at each element, what `writer` has for the same element.
inline bool is_lane_of(const step& writer, const array_ref& target, const step& reader,
                       const operand& input) {
  return !input.table && !is_assembly(reader) && reader.extents == writer.extents &&
         is_same_lane(target, input);
}

/// Such a reduction has kernels that share what they read, so nothing is inlined into it.
inline bool reduces_repeats_of(const step& reader, const array_ref& array) {
  return reader.kind == step_kind::reduction &&
         element_count(reader.extents) * array.view.item_size > array.memory->owned_bytes;
}

/// Whether storing `target` could change what another lane has still to read.
inline bool overwrites(const array_ref& target, const memory_read& read) {
  return may_meet(target, *read.array) && !(read.is_in_lane && is_same_lane(target, *read.array));
}

template <class OnDemand = void>
class basic_inlining_plan {
 public:
  std::span<const step> steps;
  std::vector<piece_table> tables;

  basic_inlining_plan(std::span<const step> waiting, bool has_slow_doubles)
      : steps(waiting), has_slow_doubles_(has_slow_doubles) {
    expanded_.reserve(waiting.size());  // so that references stay valid
  }

  const expanded_step& operator[](std::size_t index) const { return expanded_[index]; }

  /// Steps are decided in order, so what a step takes in is settled by then.
  const expanded_step& decide(std::size_t index) {
    expanded_step& own = expansion(index);
    if (own.is_inlined() || !own.has_formula || steps[index].kind == step_kind::reduction ||
        steps[index].reach[0] >= steps.size() - index) {
      return own;
    }
    producer made{{steps, index}, index, index};
    if (try_gather_writers(made) && try_find_readers(made) && is_within_budget(made) && pays(made))
      take_in(made);
    return own;
  }

 private:
  using policy = inlining_policy;

  struct reader {
    std::size_t index;
    int views = 0;
    int operands = 0;
    bool is_in_lane = true;
    bool gathers = false;
  };

  /// The steps that write one temporary.
  struct producer {
    piece_table table;
    std::size_t first;
    std::size_t last;
    std::size_t last_reader = 0;
    expanded_step whole = {};
    std::vector<reader> readers = {};
  };

  expanded_step& expansion(std::size_t index) {
    if (index >= expanded_.size()) expanded_.resize(index + 1);
    expanded_step& own = expanded_[index];
    if (std::exchange(own.is_known, true)) return own;
    const step& one = steps[index];
    own.is_pinned = is_vast(one.extents);
    own.reads.reserve(one.inputs.size());
    for (const operand& input : one.inputs) {
      const operand& array = array_behind(input);
      if (!array.memory) continue;
      own.reads.push_back({&array, !input.table && !is_assembly(one), false});
      own.is_pinned |= is_vast(array);
      own.is_crosswise |= !input.table && is_large_and_crosswise(array.view);
    }
    own.loads = static_cast<int>(own.reads.size());
    if (is_assembly(one)) {
      describe_assembly(one, own);
    } else if (one.kind != step_kind::call && !one.loops.is_masked) {
      const step_summary& summary = step_summary::of(one);
      own.has_formula = element_count(one.extents) > 0;
      own.cost = summary.cost(has_slow_doubles_);
      own.is_pinned |= summary.draws_numbers;
      for (const array_ref& target : one.targets)
        own.is_crosswise |= is_large_and_crosswise(target.view);
    }
    return own;
  }

  static void describe_assembly(const step& one, expanded_step& own) {
    own.is_mapped = true;
    own.has_formula = !own.is_pinned && one.targets[0].view.item_size <= widest_access &&
                      !piece_table({&one, 1}, 0).pieces().empty() && one.inputs[0].view.size() > 0;
    own.cost = own.loads * (operation_costs::load + 1);
    if (one.assembles == assembly::joined) return;
    for (int axis = 0; axis < one.extents.size(); ++axis) {
      const extension kind = parameters_of<remapping>(one).rules[axis].kind;
      if (kind == extension::periodic || one.extents[axis] != one.inputs[0].view.extents[axis])
        own.cost += (kind == extension::constant ? 2 : 1) * operation_costs::index_rule;
    }
  }

  bool try_gather_writers(producer& made) {
    const std::span<const piece_table::piece> pieces = made.table.pieces();
    if (pieces.empty() && steps[made.first].targets.size() > 1) return false;
    if (!pieces.empty()) made.last = pieces.back().step;
    for (std::size_t index = made.first; index <= made.last; ++index) {
      const expanded_step& own = expansion(index);
      if (!own.has_formula || steps[index].kind == step_kind::reduction) return false;
      if (pieces.size() > 1 && own.reads_buffer(steps[index].targets[0].memory.get())) return false;
      for (const std::size_t reach : steps[index].reach) {
        if (reach >= steps.size() - index) return false;
        made.last_reader = std::max(made.last_reader, index + reach);
      }
      const int copies = static_cast<int>(steps[index].targets.size());
      for (int copy = 0; copy < copies; ++copy) add_expansion(made.whole, own, pieces.size() <= 1);
    }
    if (pieces.size() <= 1) return true;
    made.whole.is_mapped = true;
    made.whole.cost += static_cast<int>(pieces.size() - 1) * operation_costs::choice;
    return true;
  }

  static void add_expansion(expanded_step& into, const expanded_step& added, bool is_in_lane,
                            int copies = 1) {
    into.reads.reserve(into.reads.size() + added.reads.size());
    for (memory_read read : added.reads) {
      read = {read.array, read.is_in_lane && is_in_lane, true};
      const auto is_equal = [&](const memory_read& known) {
        return known.array == read.array && known.is_in_lane == read.is_in_lane;
      };
      if (std::none_of(into.reads.begin(), into.reads.end(), is_equal)) into.reads.push_back(read);
    }
    into.loads += copies * added.loads;
    into.cost += copies * added.cost;
    into.is_pinned |= added.is_pinned;
    into.is_crosswise |= added.is_crosswise;
    into.is_mapped |= added.is_mapped;
    into.has_inlined_across |= added.has_inlined_across;
  }

  bool reads_from(const producer& made, const array_ref& array) const {
    const array_ref& target = steps[made.first].targets[0];
    return made.table.pieces().empty() ? may_meet(target, array) : array.memory == target.memory;
  }

  /// Fails if a reader cannot take it in, or comes after a write to it or to what it is made from.
  bool try_find_readers(producer& made) {
    bool is_stale = false;
    for (std::size_t index = made.last + 1; index <= made.last_reader; ++index) {
      const step& one = steps[index];
      reader found{index};
      for (const operand& input : one.inputs) {
        if (!reads_from(made, array_behind(input))) continue;
        if (is_stale || !expansion(index).has_formula || !try_add_read(made, found, input))
          return false;
      }
      if (found.views > 0) made.readers.push_back(found);
      if (index == made.last_reader) break;
      for (const array_ref& target : one.targets) {
        is_stale |= reads_from(made, target);
        for (const memory_read& read : made.whole.reads) is_stale |= may_meet(target, *read.array);
      }
    }
    return true;
  }

  bool try_add_read(const producer& made, reader& found, const operand& input) const {
    const step& writer = steps[made.first];
    const step& one = steps[found.index];
    const auto is_equal = [&](const operand& earlier) {
      return !input.table && earlier.memory == input.memory && earlier.view == input.view;
    };
    found.views += std::none_of(one.inputs.data(), &input, is_equal) ? 1 : 0;
    ++found.operands;
    // Only the elementwise kernels read a transposed array well.
    const bool is_elementwise = one.kind == step_kind::elementwise;
    if (made.whole.is_crosswise && (!is_elementwise || made.whole.is_mapped)) return false;
    const bool is_one_target = made.first == made.last && writer.targets.size() == 1;
    if (is_one_target && is_lane_of(writer, writer.targets[0], one, input)) return true;

    found.is_in_lane = false;
    found.gathers |= input.table != nullptr;
    const layout& view = array_behind(input).view;
    const std::int64_t item_size = writer.targets[0].view.item_size;
    if (made.table.pieces().empty() || made.whole.is_pinned || is_vast(one.extents) ||
        view.item_size != item_size || view.offset % item_size != 0 ||
        (made.whole.is_mapped && is_large_and_crosswise(view))) {
      return false;
    }
    if (reduces_repeats_of(one, writer.targets[0])) return false;
    return !input.table ||
           (!input.table->source.table && !made.whole.is_crosswise &&
            step_summary::of(one).only_reads_table(static_cast<int>(&input - one.inputs.data())));
  }

  bool is_within_budget(const producer& made) const {
    for (const reader& each : made.readers) {
      const expanded_step& own = expanded_[each.index];
      std::size_t arrays = 0;
      own.for_each_array([&](const operand& array) { arrays += reads_from(made, array) ? 0 : 1; });
      made.whole.for_each_array(
          [&](const operand& array) { arrays += own.reads_buffer(array.memory.get()) ? 0 : 1; });
      if (own.loads - each.operands + each.views * made.whole.loads > policy::most_loads ||
          own.cost + each.views * made.whole.cost > policy::most_cost ||
          arrays > policy::most_arrays) {
        return false;
      }
    }
    return true;
  }

  bool makes_it_write_aside(const producer& made, const reader& each) const {
    for (const array_ref& target : steps[each.index].targets) {
      for (memory_read read : made.whole.reads) {
        read.is_in_lane &= each.is_in_lane;
        if (overwrites(target, read)) return true;
      }
    }
    return false;
  }

  /// Weighs the bytes that need not move against the instructions that are repeated. Readers of one
  /// shape are taken to share a kernel.
  bool pays(const producer& made) const {
    const array_ref& target = steps[made.first].targets[0];
    const auto item_size = static_cast<double>(target.view.item_size);
    const auto bytes = static_cast<double>(
        made.table.pieces().empty() ? byte_count(target) : target.memory->owned_bytes);
    const double size = bytes / item_size;
    const auto bytes_read = [&](const operand& array) {
      return std::min(static_cast<double>(array.memory->owned_bytes),
                      size * static_cast<double>(array.view.item_size));
    };
    double saved = policy::bytes_per_launch + bytes;
    made.whole.for_each_array([&](const operand& array) { saved += bytes_read(array); });
    double evaluations = -size;
    const reader* last = nullptr;
    for (const reader& each : made.readers) {
      const step& one = steps[each.index];
      const expanded_step& own = expanded_[each.index];
      const auto elements = static_cast<double>(element_count(one.extents));
      const bool shares_kernel = last != nullptr && steps[last->index].extents == one.extents;
      if (!shares_kernel || !each.is_in_lane || !last->is_in_lane)
        evaluations += elements * each.views;
      last = &each;
      if (!own.writes_aside && makes_it_write_aside(made, each)) {
        saved -= policy::bytes_per_launch + 2 * static_cast<double>(byte_count(one.targets[0]));
      }
      if (each.gathers) saved -= elements * policy::sector_bytes * (made.whole.loads - 1);
      if (shares_kernel || each.gathers) continue;
      const double share = std::min(elements / size, 1.0);
      saved += share * bytes;
      made.whole.for_each_array([&](const operand& array) {
        if (!own.reads_buffer(array.memory.get())) saved -= share * bytes_read(array);
      });
    }
    return saved * policy::instructions_per_byte > evaluations * made.whole.cost;
  }

  void take_in(const producer& made) {
    for (const reader& each : made.readers) {
      expanded_step& own = expanded_[each.index];
      own.writes_aside |= makes_it_write_aside(made, each);
      std::erase_if(own.reads, [&](const memory_read& read) {
        return !read.is_inlined && reads_from(made, *read.array);
      });
      own.loads -= each.operands;
      add_expansion(own, made.whole, each.is_in_lane, each.views);
      own.has_inlined = true;
      own.has_inlined_across |= !each.is_in_lane;
      own.is_mapped |= each.gathers;
    }
    for (std::size_t index = made.first; index <= made.last; ++index) {
      expanded_[index].table = tables.size();
      expanded_[index].last_reader = made.last_reader;
    }
    tables.push_back(made.table);
  }

  std::vector<expanded_step> expanded_;  // as far as it has looked
  bool has_slow_doubles_;
};
using inlining_plan = basic_inlining_plan<>;

}  // namespace gpuarray::detail
