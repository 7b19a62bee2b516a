// An array that is written in pieces, as `concatenate` writes its result.
#pragma once

#include <gpuarray/eval/fuse/assembly.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpuarray::detail {

/// An array as a table, whose columns are shared out among the targets of steps in a row, or the
/// inputs of a join. An ordinary result is one row and one piece.
class piece_table {
 public:
  /// A reader evaluates them all, and then chooses.
  static constexpr int most_pieces = 4;

  struct piece {
    std::size_t step;
    std::size_t operand;
    std::int64_t start;
    std::int64_t length;
  };

  std::int64_t width = 0;

  /// It is empty unless the steps from `first` on begin by filling one array.
  piece_table(std::span<const step> steps, std::size_t first)
      : memory_(steps[first].targets[0].memory.get()),
        item_size_(steps[first].targets[0].view.item_size) {
    for (std::size_t index = first; index < steps.size() && try_add(steps[index], index); ++index) {
      if (filled_ == width) return;
    }
    count_ = 0;
  }

  template <class OnDemand = void>
  std::span<const piece> pieces() const {
    return {pieces_, count_};
  }

 private:
  bool try_add(const step& writer, std::size_t index) {
    for (std::size_t target = 0; target < writer.targets.size(); ++target) {
      const layout& view = writer.targets[target].view;
      if (writer.targets[target].memory.get() != memory_ || view.item_size != item_size_ ||
          view.offset != filled_ * item_size_) {
        return false;
      }
      if (writer.assembles != assembly::joined) {
        if (!try_add(index, target, view.size(), rows_of(view))) return false;
        continue;
      }
      for (std::size_t input = 0; input < writer.inputs.size(); ++input) {
        const std::int64_t rows = parameters_of<joining_outline>(writer).rows;
        if (!try_add(index, input, writer.inputs[input].view.size(), rows)) return false;
      }
    }
    return true;
  }

  bool try_add(std::size_t index, std::size_t operand, std::int64_t size, std::int64_t rows) {
    if (rows == 0 || count_ == most_pieces) return false;
    if (count_ == 0) width = memory_->owned_bytes / item_size_ / rows;
    if (width * rows * item_size_ != memory_->owned_bytes) return false;
    pieces_[count_++] = {index, operand, filled_, size / rows};
    filled_ += size / rows;
    return filled_ <= width;
  }

  /// If `view` is a run of columns in C order, the rows of that table; or else 0.
  std::int64_t rows_of(const layout& view) const {
    std::int64_t length = 1;
    std::int64_t rows = 1;
    std::int64_t pitch = 0;
    for (int axis = view.rank() - 1; axis >= 0; --axis) {
      if (view.extents[axis] == 1) continue;
      if (rows == 1 && view.steps[axis] == length) {
        length *= view.extents[axis];
        continue;
      }
      if (rows == 1) pitch = view.steps[axis];
      if (view.steps[axis] != pitch * rows) return 0;
      rows *= view.extents[axis];
    }
    return rows == 1 || pitch * rows * item_size_ == memory_->owned_bytes ? rows : 0;
  }

  const buffer* memory_;
  std::int64_t item_size_;
  piece pieces_[most_pieces] = {};
  std::size_t count_ = 0;
  std::int64_t filled_ = 0;
};

}  // namespace gpuarray::detail
