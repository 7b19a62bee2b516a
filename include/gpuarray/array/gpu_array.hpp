// The array handle.
#pragma once

#include <gpuarray/array/assigned.hpp>
#include <gpuarray/array/expression.hpp>
#include <gpuarray/array/handle.hpp>
#include <gpuarray/array/pinned_array.hpp>
#include <gpuarray/array/promote.hpp>
#include <gpuarray/kernel/access.hpp>
#include <gpuarray/runtime/array_transfer.hpp>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace gpuarray {
namespace detail {

/// The right side of a write to elements of kernel type `K`: an array, an expression or a scalar.
template <class K, class X>
auto right_side(X&& x) {
  if constexpr (array_like<X>) {
    return as_expression(std::forward<X>(x));
  } else {
    return make_scalar<K>(scalar_as<K>(x));
  }
}

inline void require_aligned(const array_ref& array, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(array.data()) % alignment != 0) {
    fail<value_error>({"the first element's address is not a multiple of ", alignment,
                       " bytes, as its type needs"});
  }
}

}  // namespace detail

/// Whether an array's elements lie without gaps in C order, in Fortran order, or in either.
struct array_flags {
  bool c_contiguous;  ///< In C order.
  bool f_contiguous;  ///< In Fortran order.
  bool forc;          ///< In either.
};

/// A shared handle to elements on one device. Copying it shares them, and assigning to it rebinds
/// it, as with a name in Python. What would be a scalar in NumPy, such as `a(i)`, is a value.
template <class T>
class gpu_array : public detail::mistaken_members_t<T> {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                "gpuarray: elements must be trivially copyable; pass nested rows to to_gpu "
                "without a shape, and join arrays with ga::stack");
  static_assert(!std::is_const_v<T>, "gpuarray: drop the const from the element type");
  static_assert(!detail::is_one_of<T, long double, std::complex<long double>>,
                "gpuarray: GPUs have no long double; use double");
  static_assert(alignof(T) <= detail::host_memory::alignment,
                "gpuarray: elements can be aligned to 64 bytes at most");

  using element = detail::kernel_t<T>;
  static constexpr auto item_size = static_cast<std::int64_t>(sizeof(T));
  static constexpr detail::naming named = detail::naming::named;
  static constexpr detail::naming temporary = detail::naming::temporary;

 public:
  /// The element type.
  using value_type = T;

  /// An array of shape (0,), to be assigned later.
  gpu_array() : handle_(item_size) {}
  gpu_array(detail::array_ref ref, detail::access /*key*/) : handle_(std::move(ref)) {}
  gpu_array(detail::handle&& bound, detail::access /*key*/) : handle_(std::move(bound)) {}
  gpu_array(const detail::view_recipe& made, detail::access /*key*/) : handle_(made) {}
  gpu_array(const gpu_array&) = default;
  gpu_array(gpu_array&&) noexcept = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): `rebind` takes a copy
  gpu_array& operator=(const gpu_array& other) & {
    handle_.rebind(other.handle_);
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a capture may refuse it
  gpu_array& operator=(gpu_array&& other) & {
    handle_.rebind(std::move(other.handle_));
    return *this;
  }
  ~gpu_array() = default;

  // NOLINTBEGIN(google-explicit-constructor)

  /// Evaluates an expression into a new array.
  template <class Term>
  gpu_array(expression<Term> values) : gpu_array(detail::evaluator::create<T>(std::move(values))) {}

  /// Shares, between two spellings of one type such as `long` and `long long`.
  template <class U>
    requires(!std::is_same_v<T, U> && same_element<T, U>)
  gpu_array(const gpu_array<U>& other) : handle_(detail::access::handle(other)) {}
  // NOLINTEND(google-explicit-constructor)

  /// Rebinds this handle to the result. Reuses the buffer if nothing else can see it.
  template <class Term>
  gpu_array& operator=(expression<Term> values) & {
    handle_.rebind_to_result([&](detail::array_ref& bound) {
      detail::evaluator::rebind<element>(bound, std::move(values));
    });
    return *this;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator): these only explain a mistake

  /// Does not compile: write `a.fill(value)`, or convert with `astype`.
  template <class X>
    requires(!std::is_convertible_v<X, gpu_array>)
  void operator=(X&& /*value*/) & {
    static_assert(!array_like<X>,
                  "gpuarray: the arrays have different element types; convert with astype<T>()");
    static_assert(array_like<X>,
                  "gpuarray: `a = value` would rebind a; write a.fill(value), a.set(range) or "
                  "a = ga::to_gpu(range)");
  }
  /// Does not compile: a write to a temporary array would be lost.
  template <class X>
  void operator=(X&& /*values*/) && {
    static_assert(detail::never<X>,
                  "gpuarray: assigning to a temporary gpu_array would write nothing; use "
                  "ga::assign(a, values) on a named array or a view");
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  /// The extent of each axis.
  const gpuarray::shape& shape() const { return handle_.view().extents; }
  /// The distance between neighbours along each axis, in elements.
  const gpuarray::strides& strides() const { return handle_.view().steps; }
  /// The number of axes.
  int ndim() const { return handle_.view().rank(); }
  /// The number of elements.
  std::int64_t size() const { return handle_.view().size(); }
  /// The size of the elements, in bytes.
  std::int64_t nbytes() const { return size() * item_size; }
  /// Whether the elements are contiguous, and in which order.
  array_flags flags() const {
    const bool as_c = detail::is_contiguous(handle_.view());
    const bool as_fortran = detail::is_contiguous(detail::reversed_axes(handle_.view()));
    return {as_c, as_fortran, as_c || as_fortran};
  }
  /// Where the elements are.
  gpuarray::device device() const { return handle_.read().where(); }
  /// The first element, in the memory of `device()`, for work on the current stream. Asking for it
  /// counts as a write.
  T* data() const& { return writable_data(handle_.lend(named)); }
  /// The first element, in the memory of `device()`. Asking for it counts as a write.
  T* data() const&& { return writable_data(handle_.lend(temporary)); }
  /// The first element, in the memory of `device()`. Asking for it counts only as a read.
  const T* const_data() const& { return readable_data(handle_.lend(named)); }
  /// The first element, in the memory of `device()`. Asking for it counts only as a read.
  const T* const_data() const&& { return readable_data(handle_.lend(temporary)); }

  /// Waits for the values, and downloads them in C order.
  host_array<T> get() const { return detail::download<T>(contiguous()); }
  /// Waits for the values, and downloads them into memory of the same size.
  void get(std::span<T> destination) const {
    detail::require_host_size(static_cast<std::int64_t>(destination.size()), shape());
    detail::download(contiguous(), destination.data());
  }
  /// Waits, and returns the only element.
  T item() const {
    detail::require_one_element(shape());
    detail::slot<detail::conditional_t<detail::is_same<T, bool>, detail::uint8, T>> only;
    detail::download(handle_.read(), &only);
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): one element means memory
    return static_cast<T>(only.value);
  }
  /// Waits, and tells whether the only element is not zero.
  explicit operator bool() const {
    detail::require_truth_value(shape());
    return detail::convert_scalar<bool>(item());
  }

  /// Overwrites the elements, in C order. The source may be reused on return.
  template <host_range Range>
  void set(Range&& values) const& {
    set_elements(handle_.target(named), values);
  }
  /// Overwrites the elements, in C order. The source may be reused on return.
  template <host_range Range>
  void set(Range&& values) const&& {
    set_elements(handle_.target(temporary), values);
  }
  /// Overwrites the elements, in C order.
  void set(std::initializer_list<T> values) const& { set_elements(handle_.target(named), values); }
  /// Overwrites the elements, in C order.
  void set(std::initializer_list<T> values) const&& {
    set_elements(handle_.target(temporary), values);
  }

  /// Queues a download into new pinned memory, and does not wait for it.
  [[nodiscard]] pinned_array<T> get_async() const {
    detail::refuse_async_in_capture();
    pinned_array<T> result(detail::allocate_pinned(device(), shape(), item_size), {});
    get_async(result);
    return result;
  }
  /// Queues a download into `destination`, and does not wait for it.
  void get_async(const pinned_array<T>& destination) const {
    const detail::pinned_ref& host = detail::access::ref(destination);
    detail::check_async(host, shape());
    detail::transfer_async(contiguous(), host, cudaMemcpyDeviceToHost);
  }
  /// Queues an upload that overwrites the elements, and does not wait for it.
  void set_async(const pinned_array<T>& values) const& {
    set_elements_async(handle_.target(named), detail::access::ref(values));
  }
  /// Queues an upload that overwrites the elements, and does not wait for it.
  void set_async(const pinned_array<T>& values) const&& {
    set_elements_async(handle_.target(temporary), detail::access::ref(values));
  }

  /// Writes `value` to every element.
  template <class Value>
  void fill(const Value& value) const& {
    fill_elements(handle_.target(named), value);
  }
  /// Writes `value` to every element.
  template <class Value>
  void fill(const Value& value) const&& {
    fill_elements(handle_.target(temporary), value);
  }

  /// A contiguous array with its own memory.
  gpu_array copy() const { return {detail::evaluator::copy<element>(handle_.read()), {}}; }

  /// PyCUDA's name for a copy of `flip(*this)`.
  [[nodiscard]] gpu_array reverse() const { return flip(*this).copy(); }

  /// PyCUDA's name for the expression `a * *this + b * y`.
  template <class A, class Y, class B>
  [[nodiscard]] auto mul_add(const A& a, const Y& y, const B& b) const {
    return a * *this + b * y;
  }

  /// The array on another device. It shares if the array is already there, and copies otherwise.
  gpu_array to(gpuarray::device where) const {
    if (where == device()) return *this;
    detail::require_usable(where);
    return {detail::copy_to(where, contiguous()), {}};
  }

  /// A lazy conversion to `U`.
  template <class U>
  [[nodiscard]] auto astype() const {
    return detail::cast_to<detail::kernel_t<U>>(*this);
  }

  /// Another shape, in which one extent may be -1. It shares the elements if strides allow that.
  gpu_array reshape(const gpuarray::shape& extents) const {
    const gpuarray::shape complete = detail::completed_shape(shape(), extents);
    const auto reshaped = [&](detail::layout view) {
      detail::try_reshape(view, complete);
      return view;
    };
    detail::layout trial = handle_.view();
    if (detail::try_reshape(trial, complete)) return {handle_.viewed(reshaped, named), {}};
    return {copy().handle_.viewed(reshaped, temporary), {}};
  }
  /// Another shape, as in `a.reshape(-1, 4)`. It shares the elements if strides allow that.
  template <integer_like First, integer_like Second, integer_like... Rest>
  gpu_array reshape(First first, Second second, Rest... rest) const {
    return reshape(gpuarray::shape{first, second, rest...});
  }
  /// The elements along one axis, in C order: shared if they are contiguous, or else a copy.
  gpu_array ravel() const {
    if (detail::is_contiguous(handle_.view())) return reshape(-1);
    return copy().reshape(-1);
  }

  /// NumPy's `a[...]`. Integers and slices give a view, and arrays a lazy selection.
  template <class... Indices>
  auto operator()(const Indices&... indices) const& {
    return detail::index_into(*this, indices...);
  }
  /// NumPy's `a[i, j]`: an element, whose number `item()` gives, or with fewer indices a view.
  template <integer_like... Indices>
  auto operator()(
      const Indices&... indices) const& -> detail::call_item_for_a_number<array_view<T>> {
    return detail::index_into(*this, indices...);
  }
  /// NumPy's `a[...]`, for integers and slices: a view.
  template <basic_index... Indices>
  auto operator()(const Indices&... indices) const&& {
    return detail::index_into(std::move(*this), indices...);
  }
  /// NumPy's `a[mask]`. Reading it waits. Writing one value, as in `a(a < 0) = 0`, does not.
  template <mask_like Mask>
  masked_elements<T, Mask> operator()(const Mask& mask) const& {
    return {*this, mask, {}};
  }
  /// A view with the axes in reverse order.
  array_view<T> transpose() const { return detail::rearranged(*this, detail::reversed_axes); }
  /// A view whose axis i is axis `order[i]`.
  array_view<T> transpose(const axes& order) const {
    return detail::rearranged(
        *this, [&](const detail::layout& elements) { return detail::permuted(elements, order); });
  }
  /// A view with the axes in this order.
  template <integer_like First, integer_like Second, integer_like... Rest>
  array_view<T> transpose(First first, Second second, Rest... rest) const {
    return transpose(axes{first, second, rest...});
  }

  /// The same bytes as another type. If its size differs, so does the last axis.
  template <class U>
  array_view<U> view() const {
    detail::handle result(handle_.viewed(
        [](const detail::layout& elements) { return detail::reinterpreted(elements, sizeof(U)); },
        named));
    detail::require_aligned(result.read(), alignof(U));
    return {std::move(result), {}};
  }

  GPUARRAY_DETAIL_ARRAY_MISTAKES;

 private:
  friend struct detail::access;

  static T* writable_data(const detail::array_ref& elements) {
    const bool is_read_only = elements.memory && elements.memory->is_read_only;
    return reinterpret_cast<T*>(
        detail::hand_out(elements, is_read_only ? detail::use::read : detail::use::write));
  }
  static const T* readable_data(const detail::array_ref& elements) {
    return reinterpret_cast<const T*>(detail::hand_out(elements, detail::use::read));
  }

  template <class Range>
  static void set_elements(const detail::array_ref& target, Range& values) {
    static_assert(detail::is_same<element, detail::kernel_t<range_element_t<Range&>>>,
                  "gpuarray: set() needs a range of the array's own element type");
    const detail::host_block block(values);
    detail::require_host_size(block.size(), target.view.extents);
    detail::evaluator::write_from_host<element>(target, block.data());
  }

  static void set_elements_async(const detail::array_ref& target, const detail::pinned_ref& host) {
    detail::check_async(host, target.view.extents);
    detail::require_writable(target);
    if (target.view.size() == 0) return;
    if (detail::is_contiguous(target.view)) {
      detail::transfer_async(target, host, cudaMemcpyHostToDevice);
      detail::log_write(target);
    } else {
      const gpu_array packed(detail::uploaded_async(target.where(), host, target.view.extents), {});
      detail::evaluator::write<element>({&target, 1}, detail::as_expression(packed));
    }
  }

  template <class Value>
  static void fill_elements(const detail::array_ref& target, const Value& value) {
    detail::evaluator::write<element>(
        {&target, 1}, detail::make_scalar<element>(detail::scalar_as<element>(value)));
  }

  detail::array_ref contiguous() const {
    const detail::array_ref& elements = handle_.read();
    return detail::is_contiguous(elements.view) ? elements
                                                : detail::evaluator::copy<element>(elements);
  }

  detail::handle handle_;
};

template <class Term>
gpu_array(expression<Term>) -> gpu_array<typename expression<Term>::value_type>;

}  // namespace gpuarray
