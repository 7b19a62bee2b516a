// Steps in a row in which each element depends only on the same element of the earlier ones, so
// that one thread can take it through them all.
#pragma once

#include <gpuarray/eval/fuse/dependence.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_lane_run {
 public:
  /// A target of one of the steps.
  struct value {
    const array_ref* array;
    std::size_t step;
    std::size_t target;
    bool is_overwritten = false;
  };

  /// Where an input comes from: one of `values`, or one of `loads`.
  struct source {
    bool is_forwarded;
    std::size_t index;
  };

  /// The first `size()` of `waiting` belong to it.
  explicit basic_lane_run(std::span<const step> waiting) : waiting_(waiting) {}

  std::vector<value> values;
  /// The distinct inputs that are not forwarded.
  std::vector<const operand*> loads;
  /// For the inputs of all the steps, in a row. A masked write has one more: its target.
  std::vector<source> sources;

  std::size_t size() const { return size_; }
  std::span<const step> steps() const { return waiting_.first(size_); }

  bool is_stored(const value& result) const {
    return !result.is_overwritten &&
           waiting_[result.step].must_store(result.target, size_ - 1 - result.step);
  }

  /// Why the lanes of the next step would not be independent; or null. It ignores the step's kind.
  const char* obstacle() const {
    const step& next = waiting_[size_];
    if (next.extents != waiting_[0].extents) return "the next step has another shape";
    for (const operand& input : next.inputs) {
      for (const value& earlier : values) {
        if (crosses_lanes(*earlier.array, input)) {
          return "the next step reads a result at other places";
        }
      }
    }
    for (const array_ref& target : next.targets) {
      for (const operand* load : loads) {
        if (crosses_lanes(target, *load)) return "the next step writes an input at other places";
      }
      for (const value& earlier : values) {
        if (!is_same_lane(target, *earlier.array) && may_meet(target, *earlier.array)) {
          return "the next step writes a result at other places";
        }
      }
    }
    return nullptr;
  }

  /// For a step without an obstacle.
  void take_next() {
    const step& next = waiting_[size_];
    if (size_ == 0) {
      constexpr std::size_t usual_count = 16;
      values.reserve(usual_count);
      loads.reserve(usual_count);
      sources.reserve(usual_count);
    }
    for (const operand& input : next.inputs) sources.push_back(source_of(input));
    if (!overwrites_targets(next)) {
      old_values_.push_back(std::make_shared<const operand>(operand{next.targets[0]}));
      sources.push_back(source_of(*old_values_.back()));
    }
    for (std::size_t target = 0; target < next.targets.size(); ++target) {
      for (value& earlier : values) {
        earlier.is_overwritten |= is_same_lane(next.targets[target], *earlier.array);
      }
      values.push_back({&next.targets[target], size_, target});
    }
    ++size_;
  }

  /// Whether the run, with the next step, touches these elements anyway.
  bool has_lane(const array_ref& array) const {
    for (const operand& input : waiting_[size_].inputs) {
      if (is_same_lane(array, input)) return true;
    }
    return find_value(array) < values.size() || find_load(array) < loads.size();
  }

  /// How many more loads the next step would need, at most.
  std::size_t new_loads() const {
    std::size_t count = 0;
    for (const operand& input : waiting_[size_].inputs) {
      count += find_value(input) == values.size() && find_load(input) == loads.size() ? 1 : 0;
    }
    return count;
  }

 private:
  static bool crosses_lanes(const array_ref& target, const operand& input) {
    const operand& array = array_behind(input);
    return array.memory == target.memory && (input.table || !is_same_lane(target, input)) &&
           may_meet(target, array);
  }

  std::size_t find_value(const array_ref& input) const {
    for (std::size_t index = values.size(); index-- > 0;) {
      if (is_same_lane(*values[index].array, input)) return index;
    }
    return values.size();
  }

  std::size_t find_load(const array_ref& input) const {
    std::size_t index = 0;
    // Positions are not merged, since equal ones are often so by chance.
    while (index < loads.size() && (!input.memory || loads[index]->memory != input.memory ||
                                    loads[index]->view != input.view)) {
      ++index;
    }
    return index;
  }

  source source_of(const operand& input) {
    if (const std::size_t index = find_value(input); index < values.size()) return {true, index};
    const std::size_t index = find_load(input);
    if (index == loads.size()) loads.push_back(&input);
    return {false, index};
  }

  std::span<const step> waiting_;
  std::size_t size_ = 0;
  std::vector<std::shared_ptr<const operand>> old_values_;
};
using lane_run = basic_lane_run<>;

}  // namespace gpuarray::detail
