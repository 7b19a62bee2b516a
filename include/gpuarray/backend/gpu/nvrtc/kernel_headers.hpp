// The headers of kernel/ as text, which a program carries so that it needs no source tree.
#pragma once

#include <gpuarray/core/errors.hpp>

#include <iterator>

#if __has_include(<gpuarray/backend/gpu/nvrtc/kernel_texts.hpp>)
#include <gpuarray/backend/gpu/nvrtc/kernel_texts.hpp>
#define GPUARRAY_DETAIL_HAS_KERNEL_TEXTS
#endif

namespace gpuarray::detail {

struct kernel_headers {
  int count;
  const char* const* names;
  const char* const* texts;
  const char* digest;
};

inline kernel_headers embedded_headers() {
#if defined(GPUARRAY_DETAIL_HAS_KERNEL_TEXTS)
  return {static_cast<int>(std::size(kernel_names)), kernel_names, kernel_texts,
          kernel_texts_digest};
#else
  fail<error>(
      {"this program was built without gpuarray's kernel_texts.hpp, so it cannot compile "
       "GPU code at run time; link the CMake target gpuarray::gpuarray, include an "
       "installed copy of gpuarray, or compile this file with nvcc"});
#endif
}

}  // namespace gpuarray::detail
