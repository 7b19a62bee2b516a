// Sorting along an axis.
#pragma once

#include <gpuarray/algorithm/sorting/cpu_sort.hpp>
#include <gpuarray/algorithm/sorting/gpu_sort.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <cstdint>
#include <utility>

namespace gpuarray {
namespace detail {

/// Whether lines of `K` are ordered where they lie. Otherwise they are first copied into rows.
template <class K>
bool stays_strided(device where, const lines& form) {
  return !is_complex<K> && where.is_gpu() && sorts_strided(form, sizeof(K));
}

/// A contiguous array with the lines of another.
struct lined_up {
  int own_axis;  // of the other
  int axis;
  array_ref elements;
  lines form;

  template <class X>
  lined_up(X&& x, std::int64_t along)
      : own_axis(checked_axis(x.shape(), along)),
        axis(stays_strided<element_t<X>>(x.device(), lines_along(x.shape(), own_axis))
                 ? own_axis
                 : x.ndim() - 1),
        elements(contiguous_elements(gpuarray::moveaxis(std::forward<X>(x), own_axis, axis))),
        form(lines_along(elements.view.extents, axis)) {}

  /// Gives a result the other's order of axes.
  template <class T>
  gpu_array<T> restored(const array_ref& result) const {
    return {contiguous_elements(gpuarray::moveaxis(gpu_array<T>(result, {}), axis, own_axis)), {}};
  }
};

/// The sorted lines of a contiguous array, or the places that sort them.
template <class K, bool WantsPlaces>
array_ref sorted_lines(const array_ref& source, const lines& form) {
  const device where = source.where();
  if (form.size() == 0) {
    return allocate(where, source.view.extents, WantsPlaces ? sizeof(int64) : sizeof(K));
  }
  const profiler_range range("gpuarray::sort");
  const array_use reading(source, use::read);
  return where.is_cpu() ? sorted_on_cpu<K, WantsPlaces>(source, form)
                        : sorted_on_gpu<K, WantsPlaces>(source, form);
}

template <class Result, bool WantsPlaces, class X>
gpu_array<Result> sorted_along(X&& x, std::int64_t axis) {
  require_numbers<X>();
  const lined_up source(std::forward<X>(x), axis);
  return source.restored<Result>(
      sorted_lines<element_t<X>, WantsPlaces>(source.elements, source.form));
}

template <class X>
auto with_an_axis(X&& x) {
  return rearranged(std::forward<X>(x), [rank = x.ndim()](layout view) {
    if (rank == 0) view.add_axis(1, 1);
    return view;
  });
}

}  // namespace detail

/// A copy that ascends along an axis, with NaNs last.
template <array_like X, integer_like Axis = int>
[[nodiscard]] array_of_t<X> sort(X&& x, Axis axis = -1) {
  using value = typename array_of_t<X>::value_type;
  return detail::sorted_along<value, false>(std::forward<X>(x), detail::to_int64(axis));
}

/// The indices that sort along an axis. Equal elements keep their order; so do NaNs, and 0 and -0.
template <array_like X, integer_like Axis = int>
[[nodiscard]] gpu_array<std::int64_t> argsort(X&& x, Axis axis = -1) {
  return detail::sorted_along<std::int64_t, true>(detail::with_an_axis(std::forward<X>(x)),
                                                  detail::to_int64(axis));
}

}  // namespace gpuarray
