// Numbers the distinct lazy reductions of a statement, so that one written twice is computed once.
#pragma once

#include <gpuarray/eval/operands.hpp>
#include <gpuarray/ir/formula.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

class reduction_numbers {
 public:
  /// Equal for two reductions if they give the same results. They count up from 0.
  int number_of(const deferred& node) {
    for (const entry& each : known_) {
      if (each.node == &node) return each.number;
    }
    plan reads = make_plan(node.input_shape, {}, node.inputs);
    for (int index = 0; index < reads.count(); ++index) {
      const deferred* inner = deferred_in(node.inputs[static_cast<std::size_t>(index)]);
      // It has no address yet, and no offset into its results is this large.
      if (inner != nullptr) reads[index].address += std::int64_t{number_of(*inner)} << 52;
    }
    inputs_.insert(inputs_.end(), reads.operands.begin(), reads.operands.end());
    parts_.push_back({node.work});
    values_ = {span_of(parts_), span_of(inputs_)};
    const int root = builder_.add_part(node.loops->part);

    const auto twin = std::find_if(known_.begin(), known_.end(), [&](const entry& each) {
      const deferred& other = *each.node;
      return each.root == root && other.input_shape == node.input_shape &&
             other.reduced_axes == node.reduced_axes && other.loops->result == node.loops->result;
    });
    const int number = twin != known_.end() ? twin->number : count_++;
    known_.push_back({&node, root, number});
    return number;
  }

 private:
  struct entry {
    const deferred* node;
    int root;
    int number;
  };

  std::vector<part_value> parts_;
  std::vector<plan_operand> inputs_;
  formula_values values_;
  formula graph_;
  formula_builder builder_{graph_, values_, true};
  std::vector<entry> known_;
  int count_ = 0;
};

}  // namespace gpuarray::detail
