// Python's basic indexing: integers, slices, newaxis and the ellipsis.
#pragma once

#include <gpuarray/core/layout.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace gpuarray {

/// The type of `none`.
struct none_t {};
/// The type of `newaxis`.
struct newaxis_t {};
/// The type of `ellipsis`.
struct ellipsis_t {};

/// An absent argument, such as an open end of a slice.
inline constexpr none_t none{};
/// Inserts an axis of extent 1.
inline constexpr newaxis_t newaxis{};
/// Stands for all the axes that the other indices leave.
inline constexpr ellipsis_t ellipsis{};

/// An argument that is an integer or `none`.
struct optional_integer {
  // NOLINTBEGIN(google-explicit-constructor): stands for "an integer or none"

  /// No integer.
  constexpr optional_integer(none_t /*absent*/) {}
  /// An integer of any type.
  template <integer_like I>
  constexpr optional_integer(I number) : value(detail::to_int64(number)), given(true) {}
  // NOLINTEND(google-explicit-constructor)

  std::int64_t value = 0;  ///< The integer, if it was given.
  bool given = false;      ///< False for `none`.
};

namespace detail {

struct index_item;

}  // namespace detail

/// `slice()` is Python's `:`, `slice(stop)` is `:stop`, and so on, as with Python's own `slice`.
class slice {
 public:
  constexpr slice() = default;
  /// Python's `:stop`.
  constexpr explicit slice(optional_integer stop) : stop_(stop) {}
  /// Python's `start:stop:step`. Each can be `none`.
  constexpr slice(optional_integer start, optional_integer stop, optional_integer step = none)
      : start_(start), stop_(stop), step_(step) {}

 private:
  friend struct detail::index_item;
  optional_integer start_ = none;
  optional_integer stop_ = none;
  optional_integer step_ = none;
};

/// Python's `:`.
inline constexpr slice every{};

/// Python's `start:`.
template <integer_like I>
[[nodiscard]] constexpr slice from(I start) {
  return {start, none};
}

/// What `window` returns for a start that is a number.
struct fixed_window {
  std::int64_t start;   ///< The first index.
  std::int64_t length;  ///< The number of elements.
};

/// As an index, exactly `length` elements from `start` on. A negative start counts from the end.
/// Unlike a slice, it throws `index_error` if it does not fit.
template <integer_like I>
[[nodiscard]] constexpr fixed_window window(I start, std::int64_t length) {
  return {detail::to_int64(start), length};
}

namespace detail {

/// `axis` is -1 for a flattened array.
inline std::string out_of_bounds(const std::string& what, int axis, std::int64_t extent) {
  if (axis < 0) return message({what, " is out of bounds for an array of size ", extent});
  return message({what, " is out of bounds for axis ", axis, " with size ", extent});
}

[[noreturn]] inline void refuse_index(const std::string& what, int axis, std::int64_t extent) {
  throw index_error(out_of_bounds(what, axis, extent));
}

inline std::string name_of_index(const std::string& value, std::int64_t window_length) {
  if (window_length == 1) return message({"index ", value});
  return message({"index ", value, ", the start of a window of ", window_length, ","});
}

inline std::int64_t starts_of_window(std::int64_t length, std::int64_t extent, int axis) {
  if (length < 0) fail<value_error>({"a window cannot have the negative length ", length});
  if (length > extent) refuse_index(message({"a window of ", length}), axis, extent);
  return extent - length + 1;
}

struct index_item {
  enum class form { element, range, window, new_axis, rest };

  // NOLINTBEGIN(google-explicit-constructor): stands for any one index
  template <integer_like I>
  index_item(I index) : kind(form::element), start(index) {}
  index_item(const slice& s) : kind(form::range), start(s.start_), stop(s.stop_), step(s.step_) {}
  index_item(const fixed_window& part) : kind(form::window), start(part.start), stop(part.length) {}
  index_item(newaxis_t /*tag*/) : kind(form::new_axis) {}
  index_item(ellipsis_t /*tag*/) : kind(form::rest) {}
  // NOLINTEND(google-explicit-constructor)

  form kind;
  optional_integer start = none;
  optional_integer stop = none;  // for a window, its length
  optional_integer step = none;
};

/// Adds to `result` the part of an axis that a slice selects.
inline void add_sliced_axis(layout& result, const index_item& item, std::int64_t extent,
                            std::int64_t stride) {
  const std::int64_t step = item.step.given ? std::max(item.step.value, -INT64_MAX) : 1;
  if (step == 0) fail<value_error>({"a slice's step cannot be zero"});
  const bool forward = step > 0;
  const std::int64_t low = forward ? 0 : -1;
  const std::int64_t high = forward ? extent : extent - 1;
  const auto clamped = [&](optional_integer bound, std::int64_t open) {
    if (!bound.given) return open;
    return std::min(std::max(bound.value < 0 ? bound.value + extent : bound.value, low), high);
  };
  const std::int64_t start = clamped(item.start, forward ? low : high);
  const std::int64_t stop = clamped(item.stop, forward ? high : low);
  const std::int64_t distance = std::max<std::int64_t>(forward ? stop - start : start - stop, 0);
  const std::int64_t length = step == 1 ? distance : divide_up(distance, magnitude(step));
  if (length > 0) result.offset += start * stride * result.item_size;
  // A step that is never taken may be too large to multiply.
  result.add_axis(length, length > 1 ? stride * step : stride);
}

inline layout indexed(const layout& view, std::span<const index_item> items) {
  using form = index_item::form;
  int named = 0;
  int ellipses = 0;
  for (const index_item& item : items) {
    if (item.kind != form::new_axis && item.kind != form::rest) ++named;
    if (item.kind == form::rest) ++ellipses;
  }
  if (ellipses > 1) fail<index_error>({"an index can have only one ellipsis"});
  if (named > view.rank()) {
    fail<index_error>({"too many indices: ", named, " for an array of shape ", view.extents});
  }

  layout result = view.origin();
  const std::int64_t* const extents = view.extents.data();
  const std::int64_t* const steps = view.steps.data();
  int axis = 0;
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) result.add_axis(extents[axis], steps[axis]);
  };
  for (const index_item& item : items) {
    if (item.kind == form::rest) {
      keep_axes(view.rank() - named);
    } else if (item.kind == form::new_axis) {
      result.add_axis(1, 0);
    } else if (item.kind == form::range) {
      add_sliced_axis(result, item, extents[axis], steps[axis]);
      ++axis;
    } else {
      const std::int64_t extent = extents[axis];
      const std::int64_t length = item.kind == form::window ? item.stop.value : 1;
      const std::int64_t places =
          item.kind == form::window ? starts_of_window(length, extent, axis) : extent;
      const std::int64_t index = item.start.value;
      const std::int64_t place = index < 0 ? index + extent : index;
      if (place < 0 || place >= places)
        refuse_index(name_of_index(message({index}), length), axis, extent);
      if (length > 0) result.offset += place * steps[axis] * view.item_size;
      if (item.kind == form::window) result.add_axis(length, steps[axis]);
      ++axis;
    }
  }
  keep_axes(view.rank() - axis);
  return result;
}

inline layout indexed(const layout& view, std::initializer_list<index_item> items) {
  return indexed(view, std::span(items.begin(), items.size()));
}

/// `view` with one axis cut by `range`.
inline layout sliced(const layout& view, std::int64_t axis, const slice& range) {
  const int chosen = checked_axis(view.extents, axis);
  layout result = view.origin();
  for (int each = 0; each < view.rank(); ++each) {
    add_sliced_axis(result, each == chosen ? range : slice(), view.extents[each], view.steps[each]);
  }
  return result;
}

}  // namespace detail
}  // namespace gpuarray
