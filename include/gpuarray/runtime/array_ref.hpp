// An array without its element type.
#pragma once

#include <gpuarray/core/layout.hpp>
#include <gpuarray/runtime/buffer.hpp>
#include <gpuarray/runtime/current_device.hpp>
#include <gpuarray/runtime/recorder.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <utility>

namespace gpuarray::detail {

/// What a handle is in NumPy's terms, apart from its elements.
struct handle_kind {
  /// With rank 0, its copies are values of their own.
  bool is_scalar = false;
  /// It is `a(i)`, or a copy or a view of that.
  bool is_element = false;

  friend bool operator==(handle_kind, handle_kind) = default;
};

/// How graphs find a handle that they have used.
struct handle_watch {
  array_ref* handle;  // null once it is gone
  /// What it was moved to. If it then goes, it has only changed its address, as in a vector.
  std::shared_ptr<handle_watch> successor = nullptr;
  /// What it was bound to when it went.
  const buffer* last_memory = nullptr;
  layout last_view = {};
};

/// Its members are kept out of line, because every node of every expression uses them.
struct array_ref {
  std::shared_ptr<buffer> memory;  // null in a default or moved-from array, which is empty
  layout view;
  /// When a capture made this handle, or the one that it was copied from. It tells a capture's own
  /// handles from those outside.
  std::uint64_t born = 0;
  /// Copying and assigning leave it alone.
  handle_kind kind;

  array_ref() noexcept;
  array_ref(std::shared_ptr<buffer> owner, const layout& elements,
            std::uint64_t parent_born = 0) noexcept;
  array_ref(const array_ref& other) noexcept;
  array_ref(array_ref&& other) noexcept;
  array_ref& operator=(array_ref other) noexcept;
  ~array_ref();

  /// Move assignment from another handle, without the temporary.
  void take(array_ref& other) noexcept;
  /// The same for a copy.
  void share(const array_ref& other) noexcept;

  /// Follows the same values to where `other` has them, which is no rebinding.
  void relocate(const array_ref& other) noexcept {
    memory = other.memory;
    view = other.view;
    if (!is_outside_capture()) born = other.born;
  }

  bool is_outside_capture() const {
    return active_recorder != nullptr && born < active_recorder->started;
  }
  bool is_watched_by_capture() const {
    return is_outside_capture() || (active_recorder != nullptr && watch_);
  }

  std::shared_ptr<handle_watch> watched() const;

  device where() const { return memory ? memory->where : current_device(); }

  /// Like `located`, it first launches what is queued.
  std::byte* data() const;

  /// The layout with an address in place of its offset, so that any two can be compared.
  layout located() const;

  array_ref with(const layout& elements) const;

 private:
  /// Empties the handle that this one was moved from. A capture leaves those from outside as they
  /// are, even if it is refused halfway.
  void leave(array_ref& other) const noexcept;

  std::uint64_t birth_of_copy() const {
    if (is_outside_capture()) active_recorder->watch(*this);
    return birth(born);
  }

  static std::uint64_t birth(std::uint64_t parent) {
    if (active_recorder == nullptr) return 0;
    return parent >= active_recorder->started ? parent : recorder::tick();
  }

  mutable std::shared_ptr<handle_watch> watch_;
};

array_ref allocate(device where, const shape& extents, std::int64_t item_size);

void require_writable(const array_ref& target);

void require_same_device(device a, device b);

void require_same_shape(const shape& a, const shape& b, const char* what);

/// The library's way into its own public classes.
struct access {
  template <class Array>
  static auto& handle(Array&& array) {
    return array.handle_;
  }
  /// The elements to read. Those of a temporary may be moved away.
  template <class Array>
  static auto&& ref(Array&& array) {
    if constexpr (!requires { array.handle_; }) {
      return std::forward<Array>(array).ref_;
    } else if constexpr (std::is_const_v<std::remove_reference_t<Array>>) {
      return std::as_const(array.handle_.read());
    } else if constexpr (std::is_reference_v<Array>) {
      return array.handle_.read();
    } else {
      return std::move(array.handle_.release());
    }
  }
  template <class Array>
  static Array make(array_ref ref) {
    return Array(std::move(ref), access{});
  }
  template <class Stream>
  static const stream_ptr& state(const Stream& queue) {
    return queue.state_;
  }
  template <class Expression>
  static auto&& tree(Expression&& expression) {
    if constexpr (requires { expression.selected(); }) {
      return tree(expression.selected());
    } else {
      return std::forward<Expression>(expression).tree_;
    }
  }
};

}  // namespace gpuarray::detail
