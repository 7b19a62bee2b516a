// The view that indexing returns.
#pragma once

#include <gpuarray/array/assigned.hpp>
#include <gpuarray/array/gpu_array.hpp>

#include <utility>

namespace gpuarray {

/// Part of another array, or a rearrangement of it. Assigning to an unnamed one writes in place.
template <class T>
class array_view : public gpu_array<T> {
 public:
  array_view(detail::array_ref ref, detail::access key) : gpu_array<T>(std::move(ref), key) {}
  array_view(detail::handle&& bound, detail::access key) : gpu_array<T>(std::move(bound), key) {}
  array_view(const detail::view_recipe& made, detail::access key) : gpu_array<T>(made, key) {}
  array_view(const array_view&) = default;
  array_view(array_view&&) noexcept = default;
  ~array_view() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)

  /// Writes an array, an expression or a scalar into the elements, broadcasting it.
  template <class X>
  assigned_t<T, X> operator=(X&& values) && {
    using stored = detail::kernel_t<T>;
    if constexpr (array_like<X>) {
      auto source = detail::as_expression(std::forward<X>(values));
      const gpuarray::shape given = source.shape();
      const detail::array_ref& target = detail::target_of(std::move(*this));
      detail::evaluator::write<stored>({&target, 1}, std::move(source));
      return detail::make_expression(detail::array_arg<stored>{},
                                     detail::without_repeats(target, given));
    } else {
      auto source = detail::right_side<stored>(values);
      detail::evaluator::write<stored>({&detail::target_of(std::move(*this)), 1},
                                       std::move(source));
      return values;
    }
  }

  /// Does not compile: write to a named view with `assign`.
  template <class X>
  void operator=(X&& /*values*/) const& {
    static_assert(detail::never<X>,
                  "gpuarray: `view = values` could mean to rebind a named view or to write to it; "
                  "write with ga::assign(view, values), or declare it as a gpu_array to rebind it");
  }
  /// Does not compile: write to a named view with `assign`.
  void operator=(const array_view& /*values*/) const& { *this = nullptr; }
  GPUARRAY_DETAIL_MISTAKE("write a(i).set({1.f, 2.f}), or a(i) = ga::to_gpu({1.f, 2.f})")
  void operator=(detail::number_list) && GPUARRAY_DETAIL_DELETED;
  // NOLINTEND(misc-unconventional-assign-operator)
};

}  // namespace gpuarray
