// A plan: the loop nest of one statement, with its operands broadcast and its axes simplified.
#pragma once

#include <gpuarray/core/layout.hpp>
#include <gpuarray/core/span_of.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

constexpr bool has_axis(unsigned set, int axis) { return ((set >> axis) & 1U) != 0; }

struct plan_operand {
  std::int64_t address;  // of the first element; for a position, its value
  std::int64_t item_size;
  bool is_position;
  std::int64_t stride[max_rank];  // in elements; 0 past the plan's rank

  void advance(int axis, std::int64_t count) { address += count * stride[axis] * item_size; }

  friend bool operator==(const plan_operand&, const plan_operand&) = default;
};

/// Axis 0 is the innermost loop, the reverse of a shape's order. Outputs come before inputs.
struct plan {
  int rank = 0;
  std::int64_t extent[max_rank] = {1, 1, 1, 1, 1, 1, 1, 1};
  int outputs = 0;
  bool is_masked = false;  // the loop says which elements of the one output to store
  std::vector<plan_operand> operands;

  plan(const shape& extents, std::size_t output_count, std::size_t input_count)
      : rank(extents.size()),
        outputs(static_cast<int>(output_count)),
        operands(output_count + input_count) {
    for (int axis = 0; axis < rank; ++axis) extent[axis] = extents.data()[rank - 1 - axis];
  }

  int count() const { return static_cast<int>(operands.size()); }
  plan_operand& operator[](int index) { return operands[static_cast<std::size_t>(index)]; }
  const plan_operand& operator[](int index) const {
    return operands[static_cast<std::size_t>(index)];
  }

  std::span<const plan_operand> inputs() const {
    return span_of(operands).subspan(static_cast<std::size_t>(outputs));
  }

  std::int64_t size() const {
    std::int64_t total = 1;
    for (int axis = 0; axis < rank; ++axis) total *= extent[axis];
    return total;
  }

  /// The offset of `view` is its address.
  void set(int index, const layout& view, bool is_position = false) {
    plan_operand& operand = (*this)[index];
    operand = {view.offset, view.item_size, is_position, {}};
    for (int axis = 0; axis < rank; ++axis) {
      operand.stride[axis] = broadcast_step(view, rank - 1 - axis, rank);
    }
  }

  /// Keeps `length` indices of an axis, from `first` on.
  void narrow(int axis, std::int64_t first, std::int64_t length) {
    extent[axis] = length;
    for (plan_operand& operand : operands) operand.advance(axis, first);
  }

  void swap_axes(int a, int b) {
    std::swap(extent[a], extent[b]);
    for (plan_operand& operand : operands) std::swap(operand.stride[a], operand.stride[b]);
  }

  void remove_axis(int axis) {
    for (--rank; axis < rank; ++axis) swap_axes(axis, axis + 1);
    extent[rank] = 1;
    for (plan_operand& operand : operands) operand.stride[rank] = 0;
  }
};

/// Drops axes of extent 1 and joins neighbours that every operand walks as one, from axis `first`.
inline void merge_axes(plan& loops, int first = 0) {
  for (int axis = loops.rank - 1; axis >= first; --axis) {
    if (loops.extent[axis] == 1) loops.remove_axis(axis);
  }
  for (int axis = loops.rank - 1; axis > first; --axis) {
    bool continues = true;
    for (const plan_operand& operand : loops.operands) {
      continues &= operand.stride[axis] == operand.stride[axis - 1] * loops.extent[axis - 1];
    }
    if (!continues) continue;
    loops.extent[axis - 1] *= loops.extent[axis];
    loops.remove_axis(axis);
  }
  if (loops.rank == 0) loops.rank = 1;
}

/// Positive if axis `a` belongs outside axis `b`. The first operand from `lead` on that moves along
/// both decides.
inline std::int64_t compare_axes(const plan& loops, int lead, int a, int b) {
  for (int index = lead; index < loops.count(); ++index) {
    const plan_operand& operand = loops[index];
    if (operand.is_position || operand.stride[a] == 0 || operand.stride[b] == 0) continue;
    const std::int64_t order = magnitude(operand.stride[a]) - magnitude(operand.stride[b]);
    if (order != 0) return order;
  }
  return 0;
}

/// Turns and orders the axes so that operand `lead` walks its memory forwards, and merges them.
inline void simplify(plan& loops, int lead = 0) {
  merge_axes(loops);
  if (lead >= loops.count()) return;
  bool changed = false;
  for (int axis = 0; axis < loops.rank; ++axis) {
    if (loops[lead].stride[axis] < 0) {
      for (plan_operand& operand : loops.operands) {
        operand.advance(axis, loops.extent[axis] - 1);
        operand.stride[axis] = -operand.stride[axis];
      }
      changed = true;
    }
    for (int moving = axis, inner = axis - 1; inner >= 0; --inner) {
      const std::int64_t order = compare_axes(loops, lead, inner, moving);
      if (order < 0) break;
      if (order == 0) continue;
      loops.swap_axes(inner, moving);
      moving = inner;
      changed = true;
    }
  }
  if (changed) merge_axes(loops);
}

/// The axis along which an input lies closest together, if that is not the innermost; or else 0.
inline int crosswise_axis(const plan& loops, const plan_operand& input) {
  int best = 0;
  if (input.is_position) return best;
  for (int axis = 1; axis < loops.rank; ++axis) {
    const std::int64_t stride = magnitude(input.stride[axis]);
    if (stride != 0 && stride < magnitude(input.stride[best])) best = axis;
  }
  return best;
}

/// The first input that has a crosswise axis, as a transposed one does; or else null.
inline const plan_operand* find_crosswise_input(const plan& loops) {
  for (int index = loops.outputs; index < loops.count(); ++index) {
    if (crosswise_axis(loops, loops[index]) != 0) return &loops[index];
  }
  return nullptr;
}

/// Bit sets of plan axes: those that count towards a limit, and those that may be cut to meet it.
struct split_axes {
  unsigned measured = ~0U;
  unsigned cut = ~0U;
};

/// Kernels count in 32 bits. Returns the axis to halve so that `loops` comes closer to `limit`
/// elements and operands of twice that many bytes, or -1 if it fits.
inline int axis_to_split(const plan& loops, std::int64_t limit, split_axes axes) {
  std::int64_t size = 1;
  int outermost = -1;
  for (int axis = 0; axis < loops.rank; ++axis) {
    if (has_axis(axes.measured, axis)) size *= loops.extent[axis];
    if (has_axis(axes.cut, axis) && loops.extent[axis] > 1) outermost = axis;
  }
  for (const plan_operand& operand : loops.operands) {
    const auto reach = [&](int axis) {
      return (loops.extent[axis] - 1) * magnitude(operand.stride[axis]);
    };
    std::int64_t span = 0;
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (has_axis(axes.measured, axis)) span += reach(axis);
    }
    if (span * operand.item_size < 2 * limit) continue;
    int longest = -1;
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (has_axis(axes.cut, axis) && reach(axis) > (longest < 0 ? 0 : reach(longest)))
        longest = axis;
    }
    return longest;
  }
  return size > limit ? outermost : -1;
}

/// Calls `visit(piece)` for pieces of `loops` that each fit under `limit`.
template <class Visit>
void for_each_piece(const plan& loops, std::int64_t limit, split_axes axes, const Visit& visit) {
  const int axis = axis_to_split(loops, limit, axes);
  if (axis < 0) {
    visit(loops);
    return;
  }
  // A round cut keeps the second half aligned.
  constexpr std::int64_t round = 1024;
  const std::int64_t whole = loops.extent[axis];
  const std::int64_t half = whole >= 4 * round ? whole / 2 / round * round : whole / 2;
  plan piece = loops;
  piece.narrow(axis, 0, half);
  for_each_piece(piece, limit, axes, visit);
  piece.narrow(axis, half, whole - half);
  for_each_piece(piece, limit, axes, visit);
}

}  // namespace gpuarray::detail
