// The cuSOLVER handle of each GPU.
#pragma once

#include <gpuarray/runtime/cuda_library.hpp>
#include <gpuarray/runtime/per_device.hpp>

#include <cusolverDn.h>

#include <mutex>

namespace gpuarray::detail {

inline void check(cusolverStatus_t status, const char* action) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  const bool lacks_memory = status == CUSOLVER_STATUS_ALLOC_FAILED;
  const char* meaning = lacks_memory ? "out of memory"
                        : status == CUSOLVER_STATUS_INVALID_VALUE
                            ? "it refused an argument, as when a workspace exceeds 32-bit sizes"
                            : "see cusolverStatus_t";
  fail_in_library("cuSOLVER", action, status, meaning, lacks_memory);
}

struct cusolver_state {
  explicit cusolver_state(device /*where*/) {
    check(cusolverDnCreate(&handle), "starting");
    check(cudaEventCreateWithFlags(&last_use, cudaEventDisableTiming), "making an event");
  }

  std::mutex in_use;
  cusolverDnHandle_t handle = nullptr;
  cudaEvent_t last_use = nullptr;
};

/// The handle has scratch memory of its own, which two streams must not share. The work of a
/// session therefore follows that of the one before.
class cusolver_session {
 public:
  explicit cusolver_session(device where)
      : guard_(where), state_(state_of<cusolver_state>(where)), lock_(state_.in_use) {
    check(cusolverDnSetStream(handle(), library_stream()), "choosing a stream");
    check(cudaStreamWaitEvent(stream_, state_.last_use, 0), "ordering factorisations");
  }
  ~cusolver_session() { discard(cudaEventRecord(state_.last_use, stream_)); }
  cusolver_session(const cusolver_session&) = delete;
  cusolver_session& operator=(const cusolver_session&) = delete;

  cusolverDnHandle_t handle() const { return state_.handle; }

 private:
  gpu_guard guard_;
  cusolver_state& state_;
  std::lock_guard<std::mutex> lock_;
  cudaStream_t stream_ = current_stream();
};

}  // namespace gpuarray::detail
