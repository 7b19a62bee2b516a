// The indices whose values are on a device: arrays, masks, and ways to use them.
#pragma once

#include <gpuarray/array/assign.hpp>
#include <gpuarray/array/gather.hpp>
#include <gpuarray/eval/compaction.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace gpuarray {

/// What `clipped` returns.
template <class Term>
struct clipped_indices {
  expression<Term> indices;  ///< The indices as given.
};

/// What `wrapped` returns.
template <class Term>
struct wrapped_indices {
  expression<Term> indices;  ///< The indices as given.
};

/// What `window` returns for a start that is on a device.
template <class Start>
struct device_window {
  Start start;          ///< The first index.
  std::int64_t length;  ///< The number of elements.
};

/// As an index, takes each of `indices` to the nearest end of the axis if it lies beyond, like
/// NumPy's mode "clip". A negative one gives the first element. Nothing has to wait for a check.
template <integer_array_like X>
[[nodiscard]] auto clipped(X&& indices) {
  return clipped_indices<detail::sealed_t<detail::term_t<X>>>{
      detail::as_expression(std::forward<X>(indices))};
}

/// As an index, takes `indices` modulo the axis's size, like NumPy's mode "wrap". Nothing has to
/// wait for a check.
template <integer_array_like X>
[[nodiscard]] auto wrapped(X&& indices) {
  return wrapped_indices<detail::sealed_t<detail::term_t<X>>>{
      detail::as_expression(std::forward<X>(indices))};
}

/// A `window` that starts at the value of an array of rank 0, which stays on its device.
template <integer_array_like Start>
[[nodiscard]] auto window(Start&& start, std::int64_t length) {
  auto lazy = detail::as_expression(std::forward<Start>(start));
  return device_window<decltype(lazy)>{std::move(lazy), length};
}

/// A `window` that is moved as far as it has to be to lie inside its axis.
template <class Term>
[[nodiscard]] device_window<clipped_indices<Term>> window(clipped_indices<Term> start,
                                                          std::int64_t length) {
  return {std::move(start), length};
}

/// Does not compile: a window cannot wrap around.
template <class Term>
auto window(const wrapped_indices<Term>& /*start*/, std::int64_t /*length*/) {
  static_assert(
      detail::never<Term>,
      "gpuarray: a window does not wrap; index with ga::wrapped(start + ga::arange(length))");
  return slice();
}

namespace detail {

/// The elements that a mask selects, by their numbers in C order.
struct mask_numbers {
  gpu_array<std::int64_t> numbers;
  shape mask;
};

/// Waits. A mask that has no device of its own is computed on `where`.
template <class Mask>
mask_numbers numbers_of(const Mask& mask, std::optional<device> where) {
  refuse_in_capture("a selection, whose size depends on the data,");
  array_ref flags;
  if constexpr (array_handle<Mask>) {
    flags = contiguous_elements(mask);
  } else {
    auto lazy = as_expression(mask);
    if (!own_device(lazy)) access::tree(lazy).whole.where = where;
    flags = contiguous_elements(std::move(lazy));
  }
  return {{compacted<int64>(count_flags(flags), own_number{}), {}}, mask.shape()};
}

/// One array for each of several axes, as `nonzero` gives them.
template <class T>
struct index_list {
  const std::vector<gpu_array<T>>& arrays;
  shape extents;
};

/// Waits for a mask. Each overload of `request_of` and `lookup_of` takes one kind of result.
template <class Index>
decltype(auto) prepared(const Index& index, std::optional<device> where) {
  if constexpr (mask_like<Index>) {
    return numbers_of(index, where);
  } else {
    return (index);
  }
}
template <class T>
index_list<T> prepared(const std::vector<gpu_array<T>>& arrays, std::optional<device> /*where*/) {
  if (arrays.empty()) fail<index_error>({"a list of index arrays needs at least one"});
  shape extents;
  for (const gpu_array<T>& each : arrays) extents = broadcast_indices(extents, each.shape());
  return {arrays, extents};
}

template <basic_index Index>
index_request request_of(const Index& index) {
  return {index};
}
template <basic_index Index>
std::tuple<> lookup_of(const Index& /*index*/, const taken_axes& /*taken*/,
                       const frame& /*source*/) {
  return {};
}

template <integer_array_like Index>
index_request request_of(const Index& indices) {
  return {slice(), &indices.shape()};
}
template <integer_array_like Index>
auto lookup_of(const Index& indices, const taken_axes& taken, const frame& source) {
  return std::tuple(checked_lookup<false>(indices, taken, source.where));
}

template <class Resolve, class Term>
auto unchecked_lookup(const Resolve& resolve, const expression<Term>& indices,
                      const taken_axes& taken) {
  auto positions = make_call<int64>(resolve, indices);
  return std::tuple(lookup<decltype(positions), false>{std::move(positions), taken});
}

template <class Term>
index_request request_of(const clipped_indices<Term>& index) {
  return request_of(index.indices);
}
template <class Term>
auto lookup_of(const clipped_indices<Term>& index, const taken_axes& taken,
               const frame& /*source*/) {
  return unchecked_lookup(clipped_index{taken.places - 1}, index.indices, taken);
}

template <class Term>
index_request request_of(const wrapped_indices<Term>& index) {
  return request_of(index.indices);
}
template <class Term>
auto lookup_of(const wrapped_indices<Term>& index, const taken_axes& taken,
               const frame& /*source*/) {
  return unchecked_lookup(wrapped_index{taken.extent}, index.indices, taken);
}

template <class Start>
index_request request_of(const device_window<Start>& index) {
  index_request request = request_of(index.start);
  request.window = index.length;
  return request;
}
template <class Start>
auto lookup_of(const device_window<Start>& index, const taken_axes& taken, const frame& source) {
  return lookup_of(index.start, taken, source);
}

using numbered_lookup = lookup<expression_of<array_arg<int64>>, true>;

template <std::same_as<mask_numbers> Mask>
index_request request_of(const Mask& index) {
  return {slice(), &index.numbers.shape(), index.mask.size(), &index.mask};
}
template <std::same_as<mask_numbers> Mask>
auto lookup_of(const Mask& index, const taken_axes& taken, const frame& /*source*/) {
  return std::tuple(numbered_lookup{as_expression(index.numbers), taken});
}

template <class T>
index_request request_of(const index_list<T>& index) {
  return {slice(), &index.extents, static_cast<int>(index.arrays.size())};
}
/// A term has a fixed number of operands, so the arrays become one first.
template <class T>
auto lookup_of(const index_list<T>& index, const taken_axes& taken, const frame& source) {
  gpu_array<std::int64_t> numbers(zeroed(index.arrays[0].device(), {}, sizeof(int64)), {});
  int axis = taken.first;
  for (const gpu_array<T>& each : index.arrays) {
    taken_axes own = whole_axis(source.extents, axis);
    own.named = taken.named + axis++ - taken.first;
    require_places(own, index.extents);
    auto along = checked_lookup<false>(each, own, source.where);
    numbers =
        make_call<int64>(place_number<2>{{1, own.extent}}, numbers, std::move(along.positions));
    if (along.check) require_passed(index_checks{along.check}, numbers.device());
  }
  return std::tuple(numbered_lookup{as_expression(numbers), taken});
}

template <class Index>
concept known_index = requires(const Index& index) { request_of(prepared(index, {})); };

/// The device of an index's values, if they have one.
template <class Index>
std::optional<device> device_of_index([[maybe_unused]] const Index& index) {
  if constexpr (array_like<Index>) {
    return own_device(index);
  } else if constexpr (requires { index.indices; }) {
    return own_device(index.indices);
  } else if constexpr (requires { index.start.indices; } || requires { index.start.shape(); }) {
    return device_of_index(index.start);
  } else {
    return {};
  }
}

}  // namespace detail
}  // namespace gpuarray
