// A little zeroed memory that a GPU's kernels use until the program ends.
#pragma once

#include <gpuarray/runtime/per_device.hpp>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace gpuarray::detail {

/// For a member of a `state_of`. It is freed at exit, so that no tool reports a leak.
class lasting_memory {
 public:
  enum place : bool { on_gpu, on_host };

  lasting_memory(device where, std::size_t bytes, place home) : where_(where), home_(home) {
    void* block = nullptr;
    if (home == on_host) {
      check(cudaHostAlloc(&block, bytes, cudaHostAllocDefault), "allocating pinned memory");
      std::memset(block, 0, bytes);
    } else {
      check(cudaMalloc(&block, bytes), "allocating memory on the GPU");
      check(cudaMemsetAsync(block, 0, bytes, cudaStreamLegacy), "clearing memory on the GPU");
    }
    data_ = block;
    // Registered after CUDA has started, so it runs before CUDA shuts down.
    [[maybe_unused]] static const int at_exit = std::atexit(free_all);
    while (!newest.compare_exchange_weak(older_, this)) {
    }
  }

  /// Null once the program is ending. On a GPU, it is cleared on the default stream.
  void* data() const { return data_; }

 private:
  static void free_all() {
    if (is_forked_child()) return;
    for (lasting_memory* each = newest; each != nullptr; each = each->older_) {
      const quiet_gpu_guard guard(each->where_);
      void* block = each->data_.exchange(nullptr);
      discard(each->home_ == on_host ? cudaFreeHost(block) : cudaFree(block));
    }
  }

  static inline constinit std::atomic<lasting_memory*> newest{nullptr};

  device where_;
  place home_;
  std::atomic<void*> data_;
  lasting_memory* older_ = nullptr;
};

}  // namespace gpuarray::detail
