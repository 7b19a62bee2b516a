// What a `gpu_array` is bound to: shared elements, or a scalar, which is a value as in NumPy.
#pragma once

#include <gpuarray/eval/fuse/step.hpp>
#include <gpuarray/runtime/array_use.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace gpuarray::detail {

/// A value that stays where it lies in another array until that is written, and is copied then.
/// So `a(k)` costs nothing in a statement, and yet `auto t = a(k)` keeps its value.
class borrowed_value final : public borrower {
 public:
  explicit borrowed_value(array_ref from)
      : borrower(from.view, current_capture()), source_(std::move(from)) {
    source_.memory->borrowers.add(*this);
    ++source_.memory->keepers;
  }
  ~borrowed_value() override {
    --source_.memory->keepers;
    source_.memory->borrowers.remove(*this);
  }
  borrowed_value(const borrowed_value&) = delete;
  borrowed_value& operator=(const borrowed_value&) = delete;

  const array_ref& source() const { return source_; }
  array_ref& current() { return has_copy() ? copy_ : source_; }

  array_ref& copied() {
    if (!has_copy()) source_.memory->borrowers.evict(*this);
    return copy_;
  }

 private:
  void make_copy() override {
    const byte_range span = bytes_spanned(view);
    array_ref made = allocate(source_.where(), span.last - span.first + 1, 1);
    made.view = view;
    made.view.offset -= span.first;
    if (active_recorder == nullptr && source_.memory->is_pending) {
      made.memory->is_pending = true;
    } else {
      queue_copy(made, source_);
    }
    copy_ = std::move(made);
  }

  array_ref source_;
  array_ref copy_;
};

/// Whether a handle is a temporary, as in `a(0) += 1`, or has a name, as in `t += 1`.
enum class naming : std::uint8_t { temporary, named };

template <class X>
inline constexpr naming naming_of =
    std::is_lvalue_reference_v<X> ? naming::named : naming::temporary;

class handle;

/// What a view is made from. An array takes it as it is, which saves moving a handle.
struct view_recipe {
  const handle& whole;
  const array_ref& elements;
  layout part;
  naming how;
};

/// Its const members change where a scalar's value lies, but never the value.
class handle {
 public:
  explicit handle(std::int64_t item_size);
  explicit handle(array_ref elements);
  explicit handle(const view_recipe& made);
  handle(const handle& other);
  /// A capture leaves the handles from outside as they are, so it copies their values.
  handle(handle&& other) noexcept;
  handle& operator=(const handle&) = delete;
  ~handle();

  void rebind(handle other);

  /// `evaluate(ref)` binds `ref` to the result of an expression.
  template <class Evaluate>
  void rebind_to_result(const Evaluate& evaluate) {
    if (is_outside_capture()) own();
    evaluate(ref_);
    borrowed_.reset();
    ref_.kind = {true, false};
    writes_to_source_ = false;
  }

  /// Only its extents and strides are sure to be current.
  const layout& view() const { return ref_.view; }

  array_ref& read() const;

  /// For a temporary that is about to go.
  array_ref& release();

  /// For `assign`, `fill` and their kin, which NumPy's scalars do not have.
  const array_ref& target(naming how) const;

  /// For code that may read it or write it. Only a temporary element gives its array's memory.
  const array_ref& lend(naming how) const;

  /// Before `+=` and its kin, after which the handle is an ordinary target.
  void begin_update(naming how) const {
    how == naming::named ? own() : target(how);
    if (is_outside_capture()) active_recorder->watch(ref_);
    ref_.kind.is_element = false;
  }

  /// Says that, if it has rank 0, NumPy would give a scalar.
  void mark_as_result() { ref_.kind.is_scalar = true; }

  /// Another view of the same elements. `change` maps a layout to that of the view.
  template <class Change>
  view_recipe viewed(const Change& change, naming how) const {
    const array_ref& elements = elements_to_view(how);
    return {*this, elements, change(elements.view), how};
  }

  /// Makes this view of rank 0 what `a(i)` is.
  void become_element();

 private:
  struct stealing {};

  static handle& as_temporary(handle&& copy) { return static_cast<handle&>(copy); }

  handle(handle& other, stealing /*tag*/) noexcept;

  const array_ref& elements_to_view(naming how) const;

  bool is_scalar() const { return ref_.kind.is_scalar && ref_.view.rank() == 0; }
  bool is_element() const { return ref_.kind.is_element; }
  bool is_value() const { return borrowed_ || is_element() || is_scalar(); }
  bool is_outside_capture() const { return ref_.is_outside_capture(); }

  void become_view_of_value(const handle& whole, naming how);

  void borrow();

  void stop_borrowing(const array_ref& elements) const;

  /// The elements, in memory that no write to another array reaches. Threads may call it at once.
  array_ref& settled() const {
    return !borrowed_ || is_outside_capture() ? own() : borrowed_->copied();
  }

  array_ref& own() const {
    if (borrowed_) move_to_copy();
    return ref_;
  }

  void move_to_copy() const;

  mutable array_ref ref_;  // without its memory while the value is borrowed
  mutable std::unique_ptr<borrowed_value> borrowed_;
  /// As a temporary, it is written where it is borrowed from.
  mutable bool writes_to_source_ = false;
};

/// The elements that a write to `array` goes to. Forward it, so that `a(i)` is seen for what it is.
template <class Array>
const array_ref& target_of(Array&& array) {
  return access::handle(array).target(naming_of<Array>);
}

/// The same, for code that may only read them.
template <class Array>
const array_ref& lent_elements(Array&& array) {
  return access::handle(array).lend(naming_of<Array>);
}

}  // namespace gpuarray::detail
