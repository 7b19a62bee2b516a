// Defines what handle.hpp declares.
#pragma once

#include <gpuarray/array/handle.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE handle::handle(std::int64_t item_size) { ref_.view.item_size = item_size; }

GPUARRAY_DETAIL_DEFINE handle::handle(array_ref elements) : ref_(std::move(elements)) {}

GPUARRAY_DETAIL_DEFINE handle::handle(const view_recipe& made)
    : ref_(made.elements.with(made.part)) {
  if (made.whole.is_value()) become_view_of_value(made.whole, made.how);
}

GPUARRAY_DETAIL_DEFINE handle::handle(const handle& other)
    : ref_(other.is_scalar() ? other.read() : other.settled()) {
  ref_.kind = other.ref_.kind;
  if (is_scalar()) borrow();
}

GPUARRAY_DETAIL_DEFINE handle::handle(handle&& other) noexcept
    : handle(other.is_value() && other.is_outside_capture() ? as_temporary(handle(other)) : other,
             stealing{}) {}

GPUARRAY_DETAIL_DEFINE handle::~handle() {}  // NOLINT(modernize-use-equals-default)

GPUARRAY_DETAIL_DEFINE void handle::rebind(handle other) {
  // A graph gives a handle its value on each replay, so that needs memory of its own.
  if (ref_.is_watched_by_capture()) {
    own();
    other.own();
  }
  detail::rebind(ref_, std::move(other.ref_));
  borrowed_ = std::move(other.borrowed_);
  ref_.kind = other.ref_.kind;
  writes_to_source_ = false;
}

GPUARRAY_DETAIL_DEFINE array_ref& handle::read() const {
  if (!borrowed_) return ref_;
  return is_outside_capture() ? own() : borrowed_->current();
}

GPUARRAY_DETAIL_DEFINE const array_ref& handle::elements_to_view(naming how) const {
  if (!borrowed_) return ref_;
  if (!is_element() && (how == naming::named || !writes_to_source_)) settled();
  return read();
}

GPUARRAY_DETAIL_DEFINE array_ref& handle::release() {
  if (borrowed_) stop_borrowing(writes_to_source_ ? read() : settled());
  return ref_;
}

GPUARRAY_DETAIL_DEFINE const array_ref& handle::target(naming how) const {
  if (is_element() && (how == naming::named || !writes_to_source_)) {
    fail<value_error>(
        {"a named element such as `t = a(i)` is a value, as in NumPy, and cannot be written "
         "into; write a(i) = x, or name a(i, ga::ellipsis) for a view, or a(i).copy()"});
  }
  return lend(how);
}

GPUARRAY_DETAIL_DEFINE const array_ref& handle::lend(naming how) const {
  if (!borrowed_) return ref_;
  if (how == naming::named || !writes_to_source_) return settled();
  stop_borrowing(borrowed_->source());
  return ref_;
}

GPUARRAY_DETAIL_DEFINE void handle::become_element() {
  if (is_value()) return;
  ref_.kind = {true, true};
  writes_to_source_ = true;
  borrow();
}

GPUARRAY_DETAIL_DEFINE handle::handle(handle& other, stealing /*tag*/) noexcept
    : ref_(std::move(other.ref_)),
      borrowed_(std::move(other.borrowed_)),
      writes_to_source_(other.writes_to_source_) {
  ref_.kind = other.is_outside_capture() ? other.ref_.kind : std::exchange(other.ref_.kind, {});
}

GPUARRAY_DETAIL_DEFINE void handle::become_view_of_value(const handle& whole, naming how) {
  ref_.kind = {true, whole.is_element()};
  const bool is_in_source = whole.borrowed_ && !whole.borrowed_->has_copy();
  writes_to_source_ = (!is_in_source && !is_element()) ||
                      (is_in_source && whole.writes_to_source_ && how == naming::temporary);
  if (ref_.view.size() > 0) borrow();
}

GPUARRAY_DETAIL_DEFINE void handle::borrow() {
  borrowed_ = std::make_unique<borrowed_value>(ref_);
  ref_.memory.reset();
}

GPUARRAY_DETAIL_DEFINE void handle::stop_borrowing(const array_ref& elements) const {
  if (&elements != &ref_) ref_.relocate(elements);
  borrowed_.reset();
}

GPUARRAY_DETAIL_DEFINE void handle::move_to_copy() const {
  // A scalar from outside a capture has its value already, so the copy is no part of the graph.
  const capture_pause pause(is_outside_capture());
  stop_borrowing(borrowed_->copied());
  writes_to_source_ = false;
}

}  // namespace gpuarray::detail
