// Defines what reduction_part.hpp declares.
#pragma once

#include <gpuarray/core/rearrange.hpp>
#include <gpuarray/eval/deferred.hpp>
#include <gpuarray/eval/reduction_part.hpp>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// Its input has the axes of the view, and then the reduced ones.
class reduction_part final : public deferred {
 public:
  /// `results` is a view of the result of `owner`, with no axis of extent 1.
  reduction_part(std::shared_ptr<buffer> owner, const layout& results)
      : deferred(owner->where), owner_(std::move(owner)) {
    const deferred& all = whole();
    loops = all.loops;
    work = all.work;
    term_offset = all.term_offset;
    input_shape = results.extents;
    for (int axis = 0; axis < all.input_shape.size(); ++axis) {
      if (!all.reduced_axes.contains(axis)) continue;
      reduced_axes.insert(input_shape.size());
      input_shape.push_back(all.input_shape[axis]);
    }
    for (const operand& input : all.inputs) {
      operands.push_back(input);
      operands.back().view = part_of(stretched(input.view, all.input_shape), results);
    }
    inputs = span_of(operands);
  }

  std::vector<operand> operands;

 private:
  const deferred& whole() const { return static_cast<const deferred&>(*owner_); }

  /// How many elements into `input` the first one behind a result lies.
  std::int64_t start_of(std::int64_t result, const layout& input) const {
    const shape extents = whole().result_shape();
    std::int64_t start = 0;
    for (int axis = extents.size() - 1; axis >= 0; --axis) {
      start += result % extents[axis] * input.steps[axis];
      result /= extents[axis];
    }
    return start;
  }

  /// An expression cannot be reshaped lazily, so a step among the results is one in `input` too.
  layout part_of(const layout& input, const layout& results) const {
    const std::int64_t first = results.offset / results.item_size;
    const std::int64_t start = start_of(first, input);
    layout part = input.origin();
    part.offset += start * input.item_size;
    for (int axis = 0; axis < results.rank(); ++axis) {
      part.add_axis(results.extents[axis], start_of(first + results.steps[axis], input) - start);
    }
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (whole().reduced_axes.contains(axis))
        part.add_axis(input.extents[axis], input.steps[axis]);
    }
    return part;
  }

  std::shared_ptr<buffer> owner_;
};

GPUARRAY_DETAIL_DEFINE void narrow_reductions(std::span<operand> inputs) {
  for (operand& input : inputs) {
    const deferred* reduction = deferred_in(input);
    if (reduction == nullptr || input.view.size() == 0) continue;
    const layout distinct = without_repeats(input.view);
    const layout results = without_unit_axes(distinct);
    int rank = results.rank();
    for (int axis = 0; axis < reduction->input_shape.size(); ++axis) {
      rank += reduction->reduced_axes.contains(axis) ? 1 : 0;
    }
    if (rank > max_rank || results.size() >= element_count(reduction->result_shape())) continue;
    const auto part = std::make_shared<reduction_part>(input.memory, results);
    narrow_reductions({part->operands.data(), part->operands.size()});
    input.memory = part;
    input.view =
        stretched(contiguous_layout(distinct.extents, distinct.item_size), input.view.extents);
  }
}

}  // namespace gpuarray::detail
