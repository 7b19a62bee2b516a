// Clusters: neighbouring blocks that run together, and read each other's shared memory.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

#if defined(__CUDACC__)

// Code for GPUs before Hopper is never launched in clusters.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

/// The two halves of a barrier for every thread of the cluster. Others see only those earlier
/// writes that were published, which is slow.
GPUARRAY_DETAIL_DEVICE void arrive_in_cluster() { __cluster_barrier_arrive_relaxed(); }
GPUARRAY_DETAIL_DEVICE void wait_for_cluster() { __cluster_barrier_wait(); }
GPUARRAY_DETAIL_DEVICE void publish_to_cluster() {
#if defined(__CUDA_ARCH__)
  asm volatile("fence.acq_rel.cluster;" ::: "memory");
#endif
}

/// The same place in the shared memory of another block, which must not have ended.
template <class T>
GPUARRAY_DETAIL_DEVICE const T* in_block_of_cluster(const T* own, uint32 block) {
  return static_cast<const T*>(__cluster_map_shared_rank(own, block));
}

#else

GPUARRAY_DETAIL_DEVICE void arrive_in_cluster() {}
GPUARRAY_DETAIL_DEVICE void wait_for_cluster() {}
GPUARRAY_DETAIL_DEVICE void publish_to_cluster() {}
template <class T>
GPUARRAY_DETAIL_DEVICE const T* in_block_of_cluster(const T* own, uint32 /*block*/) {
  return own;
}

#endif
#endif

}  // namespace gpuarray::detail
