// Copies from a GPU's memory to shared memory that do not hold up the thread.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

#if defined(__CUDACC__)

/// Starts a copy of one aligned word into shared memory. It takes no register, so a thread can have
/// its whole share under way.
GPUARRAY_DETAIL_DEVICE void start_copy(unsigned char* to, const unsigned char* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto target = static_cast<uint32>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(from) : "memory");
#else
  using word = opaque_item<widest_access>;
  *reinterpret_cast<word*>(to) = *reinterpret_cast<const word*>(from);
#endif
}

/// The same for one number of 4 or 8 bytes.
template <class T>
GPUARRAY_DETAIL_DEVICE void start_small_copy(T* to, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto target = static_cast<uint32>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(target), "l"(from),
               "n"(static_cast<int>(sizeof(T)))
               : "memory");
#else
  *to = *from;
#endif
}

/// Every thread of the block has to call it.
GPUARRAY_DETAIL_DEVICE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

#endif

}  // namespace gpuarray::detail
