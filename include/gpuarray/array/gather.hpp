// Builds the expression that reads another one at computed places.
#pragma once

#include <gpuarray/array/expression.hpp>
#include <gpuarray/core/selection.hpp>
#include <gpuarray/eval/gather.hpp>
#include <gpuarray/eval/reduction.hpp>
#include <gpuarray/kernel/indexing/gather.hpp>
#include <gpuarray/kernel/indexing/resolve_index.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace gpuarray::detail {

/// One array of indices, as an expression of positions from the front.
template <class Positions, bool IsFlattened>
struct lookup {
  template <int Inputs>
  using axes_for = conditional_t<IsFlattened, flattened_axes<Inputs>, one_axis<Inputs>>;

  Positions positions;
  taken_axes taken;
  std::shared_ptr<index_check> check = nullptr;
};

template <class Indices>
constexpr bool check_index_type() {
  static_assert(integer_array_like<Indices>,
                "gpuarray: indices must be integers; select by a mask with a(mask), and convert "
                "other numbers with astype<int>()");
  return integer_array_like<Indices>;
}

/// The device of the first that has one of its own. Those of `indices` have none.
template <array_like... Xs>
std::optional<device> own_device(const Xs&... xs) {
  std::optional<device> found;
  const auto ask = [&]<class X>(const X& x) {
    if constexpr (array_handle<X>) {
      found = x.device();
    } else {
      found = access::tree(x).whole.where;
    }
    return found.has_value();
  };
  (void)(ask(xs) || ...);
  return found;
}

/// Null if every value of the type is in range, as a byte is for a table of 256.
template <class Index>
std::shared_ptr<index_check> check_for(device where, const taken_axes& taken) {
  constexpr bool is_signed = is_signed_integer<Index>;
  if constexpr (sizeof(Index) <= 2 && !is_signed) {
    if (taken.places >> (8 * sizeof(Index)) != 0) return nullptr;
  }
  return std::make_shared<index_check>(where, taken, is_signed);
}

inline checked_index resolver_for(const taken_axes& taken,
                                  const std::shared_ptr<index_check>& check) {
  return {taken.extent, taken.places - 1, check ? check->cell() : nullptr};
}

template <bool IsFlattened, class Indices>
auto checked_lookup(Indices&& indices, const taken_axes& taken, std::optional<device> where) {
  if (!where) where = indices.device();
  std::shared_ptr<index_check> check = check_for<element_t<Indices>>(*where, taken);
  auto positions = make_call<int64>(resolver_for(taken, check), std::forward<Indices>(indices));
  place_on(access::tree(positions).whole, *where);  // as its cell is
  check_input role = check_input::first;
  for (operand& input : access::tree(positions).inputs) {
    input.feeds_check = std::exchange(role, check_input::further);
  }
  return lookup<decltype(positions), IsFlattened>{std::move(positions), taken, std::move(check)};
}

template <int Inputs>
void set_steps(one_axis<Inputs>& along, std::span<const operand> inputs, const taken_axes& taken) {
  for (int input = 0; input < Inputs; ++input) {
    along.steps[input] = inputs[static_cast<std::size_t>(input)].view.steps[taken.first];
  }
}

template <int Inputs>
void set_steps(flattened_axes<Inputs>& along, std::span<const operand> inputs,
               const taken_axes& taken) {
  const plan merged = merged_axes(inputs, taken);
  along.inner_rank = merged.rank - 1;
  for (int axis = 0; axis < merged.rank; ++axis) {
    const bool is_inner = axis < along.inner_rank;
    if (is_inner) along.extents[axis] = wide_divider::by(merged.extent[axis]);
    one_axis<Inputs>& own = is_inner ? along.inner[axis] : along.outermost;
    for (int input = 0; input < Inputs; ++input) own.steps[input] = merged[input].stride[axis];
  }
}

/// A position that stands for `input`, which the term now reads as a table.
inline expression_of<position_arg> starts_of(operand& input, const selection_map& map,
                                             const frame& source, index_checks checks) {
  expression_of<position_arg> starts({}, access{});
  access::tree(starts).whole = {map.extents, source.where};
  access::tree(starts).inputs[0] = as_table(std::move(input), map, std::move(checks));
  return starts;
}

template <int... As, int... Is, class Source, class... Lookups>
auto gathered_by(indices<As...> /*of_lookups*/, indices<Is...> /*of_inputs*/,
                 expression<Source>& source, const selection_map& map, Lookups&... lookups) {
  using term = typename Source::term;
  constexpr int count = term::inputs::size;
  tree<term>& from = access::tree(source);
  check_shape(map.extents, sizeof(typename term::type));
  (require_places(lookups.taken, map.extents), ...);
  if constexpr (has_reductions<typename term::inputs>) {
    require_fresh(from.inputs, from.whole.extents);
    resolve_reductions(from.inputs);
  }
  for (operand& input : from.inputs) input.view = stretched(input.view, from.whole.extents);

  gather<term, typename Lookups::template axes_for<count>...> read{{}, {}, from.term};
  (set_steps(at<As>(read.axes), from.inputs, lookups.taken), ...);
  for (int input = 0; input < count; ++input)
    read.first[input] = table_address(from.inputs.data()[input]);

  index_checks checks;
  ((lookups.check ? checks.push_back(std::move(lookups.check)) : void()), ...);
  if (const int later = map.extents.size() - map.block_first - map.block_rank; later > 0) {
    const auto aligned = [&](layout view) {
      for (int axis = 0; axis < later; ++axis) view.add_axis(1, 0);
      return view;
    };
    ((lookups.positions = rearranged(std::move(lookups.positions), aligned)), ...);
  }
  return make_call<typename term::type>(
      read, std::move(lookups.positions)...,
      starts_of(from.inputs[Is], map, from.whole, Is == 0 ? std::move(checks) : index_checks{})...);
}

/// The axes of each lookup's positions are those of the map's block. All come as rvalues, since
/// each further move would show in a small statement's time.
template <class Source, class... Lookups>
auto gathered(expression<Source>&& source, const selection_map& map, Lookups&&... lookups) {
  return gathered_by(make_indices<sizeof...(Lookups)>{}, make_indices<Source::term::inputs::size>{},
                     source, map, lookups...);
}

/// For a gather from one array, the number of each place that it names, in the block's shape.
template <class Sealed, std::size_t Count>
array_ref place_numbers(expression<Sealed> chosen, const selection_map& map,
                        const std::array<taken_axes, Count>& taken) {
  place_number<static_cast<int>(Count)> number{};
  for (std::size_t each = 0; each < Count; ++each) number.extents[each] = taken[each].places;
  auto& built = access::tree(chosen);
  auto numbers = [&]<class Result, class Op, class... Args>(const call<Result, Op, Args...>& read) {
    using term = call<int64, decltype(number), Args...>;
    return expression_of<term>(term{number, read.args}, access{});
  }(built.term);
  tree_builder(access::tree(numbers).whole, access::tree(numbers).inputs.data())
      .take(built.whole, built.inputs);
  return access::ref(evaluator::create<std::int64_t>(
      rearranged(std::move(numbers), [&](const layout& view) { return map.block_of(view); })));
}

}  // namespace gpuarray::detail
