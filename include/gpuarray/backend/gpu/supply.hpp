// Where a family's kernels come from. No other code of a statement depends on the compiler.
//
// The linker keeps one body of each inline function, which may be that of another compiler. So a
// file that nvcc compiles also publishes its kernels, and a body without any looks for those first.
#pragma once

#include <gpuarray/backend/gpu/built_kernels.hpp>
#include <gpuarray/backend/gpu/nvrtc/supply.hpp>
#include <gpuarray/kernel/indexing/gather.hpp>

#if defined(__CUDACC__)
#include <gpuarray/backend/gpu/nvcc.hpp>
#endif

namespace gpuarray::detail {

/// Each use of an index repeats its operands, and only a formula can merge them. A bilinear sample
/// has dozens, of which three differ.
template <class Family>
inline constexpr bool repeats_its_indices = false;
template <class Outputs, class Term>
inline constexpr bool repeats_its_indices<elementwise_family<Outputs, Term>> =
    has_gather<Term> && Term::inputs::size >= 16;

template <class Family>
kernel_set& kernels_preferring_nvcc(const formula_values& values) {
#if defined(__CUDACC__)
  return kernels_by_nvcc<Family>(values);
#else
  const publication* published = publications_of<Family>;
  return published != nullptr ? published->kernels(values) : kernels_by_nvrtc<Family>(values);
#endif
}

template <class Family>
kernel_set& kernels_preferring_nvrtc(const formula_values& values) {
  static const bool can_compile = nvrtc_can_compile(facts_of<typename Family::parts>);
  return can_compile ? kernels_by_nvrtc<Family>(values) : kernels_preferring_nvcc<Family>(values);
}

template <class Family>
kernel_set& kernels_of(const formula_values& values) {
  if constexpr (repeats_its_indices<Family>) {
    return kernels_preferring_nvrtc<Family>(values);
  } else {
    return kernels_preferring_nvcc<Family>(values);
  }
}

}  // namespace gpuarray::detail
