// The simulated machine, and what the simulator's source files share.
#pragma once

#include "card.hpp"

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>

namespace simulator {

inline constexpr int gpu_count = 2;
inline constexpr int multiprocessor_count = 8;
inline constexpr std::size_t memory_per_gpu = std::size_t{4} << 30;
inline constexpr unsigned max_threads_per_block = 1024;

/// Fills memory that nothing has written. It reads as a huge number in every type.
inline constexpr unsigned char unwritten_byte = 0x7b;

int current_gpu();

/// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t report(cudaError_t status);

/// Whether work for the current GPU may go to this stream.
bool belongs_to_current_gpu(cudaStream_t stream);

/// Runs `work` now, unless the stream is delayed or capturing. It must own what it refers to.
cudaError_t submit(cudaStream_t stream, std::function<void()> work);

bool is_capturing(cudaStream_t stream);

/// While one exists, its thread alone may touch device memory.
class device_access {
 public:
  device_access();
  device_access(const device_access&) = delete;
  device_access& operator=(const device_access&) = delete;
  ~device_access();
};

}  // namespace simulator
