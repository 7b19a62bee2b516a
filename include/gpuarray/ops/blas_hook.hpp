// How `dot` reaches BLAS. <gpuarray/linalg.hpp> offers its product when the program starts, so
// `dot` has one definition, whichever files include that header, and in whatever order.
#pragma once

#include <gpuarray/ops/copier.hpp>

#include <atomic>
#include <cstdint>

namespace gpuarray::detail {

enum class blas_element : std::uint8_t { half, brain, single, wide, single_pair, wide_pair };

template <class K>
inline constexpr blas_element blas_element_of =
    is_same<K, float16>          ? blas_element::half
    : is_same<K, bfloat16>       ? blas_element::brain
    : is_same<K, float>          ? blas_element::single
    : is_same<K, double>         ? blas_element::wide
    : is_same<K, complex<float>> ? blas_element::single_pair
                                 : blas_element::wide_pair;

struct blas_offer {
  /// Whether it beats a fused reduction, for `dot` of these shapes.
  bool (*is_faster)(const shape& a, const shape& b, device where);
  array_ref (*dot)(const array_ref& a, const array_ref& b, blas_element type, element_copier copy);
};

/// Null in a program without linalg.
inline constinit std::atomic<const blas_offer*> offered_blas{nullptr};

}  // namespace gpuarray::detail
