// Small stand-ins for std::vector, std::span and std::unique_ptr, for the library's own use.
//
// Every file that includes the library compiles its host code again, three times under nvcc. The
// standard's versions, at some forty element types, took longer than all the rest of that code.
#pragma once

#include <gpuarray/kernel/config.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>

namespace gpuarray::detail {

/// Owns one object that `new` made.
template <class T>
class owned {
 public:
  owned() = default;
  explicit owned(T* object) : object_(object) {}
  owned(owned&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  /// `other` may be a member of the object that this owns.
  owned& operator=(owned&& other) noexcept {
    T* taken = other.object_;
    other.object_ = nullptr;
    reset(taken);
    return *this;
  }
  ~owned() { reset(nullptr); }

  GPUARRAY_DETAIL_HOST void reset(T* object) noexcept {
    T* previous = object_;
    object_ = object;
    delete previous;
  }

  T* release() noexcept {
    T* released = object_;
    object_ = nullptr;
    return released;
  }

  GPUARRAY_DETAIL_ALWAYS_INLINE T* get() const { return object_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T* operator->() const { return object_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T& operator*() const { return *object_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

/// Elements that something else owns.
template <class T>
class span {
 public:
  span() = default;
  span(T* first, std::size_t count) : first_(first), size_(count) {}
  // NOLINTBEGIN(google-explicit-constructor): converts as std::span does
  template <std::size_t Size>
  span(T (&items)[Size]) : first_(items), size_(Size) {}
  template <class Items, class = decltype(static_cast<T*>(std::declval<Items&>().data()))>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): from a span it copies too
  span(Items&& items) : first_(items.data()), size_(items.size()) {}
  // NOLINTEND(google-explicit-constructor)

  T* data() const { return first_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return first_; }
  T* end() const { return first_ + size_; }
  T& operator[](std::size_t index) const { return first_[index]; }

 private:
  T* first_ = nullptr;
  std::size_t size_ = 0;
};

/// A growing array of a type that has a default constructor.
template <class T>
class vector {
 public:
  using value_type = T;

  vector() = default;
  GPUARRAY_DETAIL_HOST explicit vector(std::size_t count)
      : first_(count > 0 ? new T[count]() : nullptr), size_(count), room_(count) {}
  GPUARRAY_DETAIL_HOST vector(const T* first, const T* last)
      : vector(static_cast<std::size_t>(last - first)) {
    for (T& item : *this) item = *first++;
  }
  GPUARRAY_DETAIL_ALWAYS_INLINE vector(std::initializer_list<T> items)
      : vector(items.begin(), items.end()) {}
  GPUARRAY_DETAIL_ALWAYS_INLINE vector(const vector& other) : vector(other.begin(), other.end()) {}
  vector(vector&& other) noexcept { swap(other); }
  vector& operator=(vector other) noexcept {
    swap(other);
    return *this;
  }
  GPUARRAY_DETAIL_ALWAYS_INLINE ~vector() {
    if constexpr (std::is_trivially_destructible_v<T>) {
      delete[] first_;
    } else {
      destroy();
    }
  }

  /// Appends `count` default values.
  GPUARRAY_DETAIL_ALWAYS_INLINE void grow(std::size_t count) {
    if (size_ + count > room_) make_room(2 * (size_ + count));
    size_ += count;
  }

  GPUARRAY_DETAIL_ALWAYS_INLINE void push_back(T item) {
    grow(1);
    back() = static_cast<T&&>(item);
  }

  void pop_back() { first_[--size_] = T(); }

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    push_back(T(static_cast<Arguments&&>(arguments)...));
    return back();
  }

  GPUARRAY_DETAIL_ALWAYS_INLINE std::size_t size() const { return size_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE bool empty() const { return size_ == 0; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T* data() { return first_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T* data() const { return first_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T* begin() { return first_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T* begin() const { return first_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T* end() { return first_ + size_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T* end() const { return first_ + size_; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T& operator[](std::size_t index) { return first_[index]; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T& operator[](std::size_t index) const {
    return first_[index];
  }
  GPUARRAY_DETAIL_ALWAYS_INLINE T& front() { return first_[0]; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T& front() const { return first_[0]; }
  GPUARRAY_DETAIL_ALWAYS_INLINE T& back() { return first_[size_ - 1]; }
  GPUARRAY_DETAIL_ALWAYS_INLINE const T& back() const { return first_[size_ - 1]; }

 private:
  GPUARRAY_DETAIL_HOST void destroy() noexcept { delete[] first_; }

  GPUARRAY_DETAIL_COLD void make_room(std::size_t room) {
    static_assert(std::is_nothrow_move_assignable_v<T>);
    T* larger = new T[room]();
    for (std::size_t index = 0; index < size_; ++index) {
      larger[index] = static_cast<T&&>(first_[index]);
    }
    delete[] first_;
    first_ = larger;
    room_ = room;
  }

  template <class Value>
  static void swap(Value& a, Value& b) noexcept {
    const Value kept = a;
    a = b;
    b = kept;
  }

  void swap(vector& other) noexcept {
    swap(first_, other.first_);
    swap(size_, other.size_);
    swap(room_, other.room_);
  }

  T* first_ = nullptr;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
};

}  // namespace gpuarray::detail
