// Lets a task on the GPU compute an expression as it reads it, where that needs no layouts.
#pragma once

#include <gpuarray/backend/gpu/nvcc_flags.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/kernel/algorithm/sources.hpp>

namespace gpuarray::detail {

template <class Input>
inline constexpr bool is_plain_array = is_in_memory<Input> && is_same<Input, value_t<Input>>;

/// A term of many inputs gains little, since storing it is a small part of its work.
template <class Term, class Inputs = typename Term::inputs>
inline constexpr bool can_be_computed = false;
template <class Term, class... Inputs>
inline constexpr bool can_be_computed<Term, type_list<Inputs...>> =
    !is_same<Term, array_arg<typename Term::type>> && sizeof...(Inputs) >= 1 &&
    sizeof...(Inputs) <= 4 && (is_plain_array<Inputs> && ...);

/// Whether it is on a GPU, and each input is one element or all of them in C order.
inline bool is_dense_on_gpu(const frame& whole, std::span<const operand> inputs) {
  for (const operand& input : inputs) {
    const bool is_whole = input.view.extents == whole.extents && is_contiguous(input.view);
    if (!input.memory || (!is_whole && input.view.size() != 1)) return false;
  }
  return whole.where && whole.where->is_gpu();
}

/// The caller holds a `pass_use` of the inputs.
template <class Term>
computed_items<Term> items_of(const tree<Term>& values) {
  require_exact_device_flags<Term>();
  computed_items<Term> items{{}, {}, values.term};
  int each = 0;
  for (const operand& input : values.inputs) {
    items.addresses[each] = reinterpret_cast<int64>(input.data());
    items.steps[each++] = input.view.size() == 1 ? 0 : static_cast<int>(input.view.item_size);
  }
  return items;
}

}  // namespace gpuarray::detail
