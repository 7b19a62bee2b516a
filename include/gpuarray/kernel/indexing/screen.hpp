// A check of indices by the first blocks of a kernel, which the host can wait for alone.
#pragma once

#include <gpuarray/kernel/indexing/resolve_index.hpp>

namespace gpuarray::detail {

/// Each has a byte of one word on the host.
inline constexpr int screening_blocks = 8;

template <class Body>
concept screens_indices = requires(const Body& body) { body.screen_indices(); };

/// For what is read once, and should leave the cache to the rest.
template <class Index>
GPUARRAY_DETAIL_INLINE Index load_once(const Index* place) {
#if defined(__CUDA_ARCH__)
  return __ldcs(place);
#else
  return *place;
#endif
}

template <class Index>
struct checked_indices {
  const Index* first;
  checked_index resolve;
  /// With this, a kernel can follow a screening before the host knows the outcome. Each screening
  /// block writes a byte of it, on the GPU.
  uint64* verdicts = nullptr;

  GPUARRAY_DETAIL_INLINE bool are_refused() const { return verdicts != nullptr && *verdicts != 0; }

  GPUARRAY_DETAIL_INLINE int64 operator[](int64 number) const { return resolve(first[number]); }
};

template <class Index>
struct index_screen {
  checked_indices<Index> indices;
  int64 count;
  /// A block sets its byte once it has noted any index that is out of range. Null for no screening.
  uint8* reports;

  GPUARRAY_DETAIL_INLINE void run() const {
#if defined(__CUDACC__) && (defined(__CUDA_ARCH__) || !defined(__NVCC__))
    if (reports == nullptr || blockIdx.x >= screening_blocks) return;
    constexpr int loads = 8;
    const int64 threads = int64{screening_blocks} * blockDim.x;
    bool has_refused = false;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int64 own = blockIdx.x * blockDim.x + threadIdx.x; own < count; own += loads * threads) {
      Index group[loads];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i)
        group[i] = indices.first[own + i * threads < count ? own + i * threads : own];
      GPUARRAY_DETAIL_UNROLL
      for (const Index index : group) has_refused |= indices.resolve(index) == no_position;
    }
    auto* verdicts = reinterpret_cast<uint8*>(indices.verdicts);
    if (verdicts != nullptr && threadIdx.x == 0) verdicts[blockIdx.x] = 0;
    if (has_refused) __threadfence_system();
    __syncthreads();
    if (verdicts != nullptr && has_refused) verdicts[blockIdx.x] = 1;
    if (threadIdx.x == 0) *static_cast<volatile uint8*>(reports + blockIdx.x) = 1;
#endif
  }
};

}  // namespace gpuarray::detail
