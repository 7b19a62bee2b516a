// The algorithms work on contiguous arrays. This brings their arguments into that form.
#pragma once

#include <gpuarray/eval/scan.hpp>
#include <gpuarray/gpuarray.hpp>

#include <cstdint>
#include <utility>

namespace gpuarray::detail {

template <class X>
constexpr void require_numbers() {
  static_assert(kind_of<element_t<X>> != kind::other,
                "gpuarray: this function needs elements that are numbers");
}

template <class X>
constexpr void require_real_numbers() {
  static_assert(kind_of<element_t<X>> <= kind::floating,
                "gpuarray: this function needs real numbers; take real, imag or abs first");
}

}  // namespace gpuarray::detail
