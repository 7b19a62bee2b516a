// The streams that the library knows, and which of them is current on each thread.
#pragma once

#include <gpuarray/runtime/per_device.hpp>

#include <memory>
#include <mutex>

namespace gpuarray::detail {

/// Work reaches a stream only inside a scope. When the last scope ends, an event marks the end of
/// that work, and the stream itself is not needed again: its owner may destroy it.
class stream_state {
 public:
  device where;
  cudaStream_t handle = nullptr;  // stays null on the CPU
  bool is_owned = false;

  /// A GPU's default stream, which is always in scope. It is named explicitly, because a compiler
  /// flag changes what the null stream means.
  GPUARRAY_DETAIL_COLD explicit stream_state(device location)
      : where(location), handle(cudaStreamLegacy), scopes_(1) {}

  GPUARRAY_DETAIL_COLD stream_state(device location, cudaStream_t native, bool owned)
      : where(location), handle(native), is_owned(owned) {}

  GPUARRAY_DETAIL_COLD ~stream_state() {
    if (is_forked_child()) return;
    if (mark_ != nullptr) discard(cudaEventDestroy(mark_));
    if (is_owned) discard(cudaStreamDestroy(handle));
  }
  stream_state(const stream_state&) = delete;
  stream_state& operator=(const stream_state&) = delete;

  void enter() {
    const std::lock_guard lock(mutex_);
    ++scopes_;
  }

  GPUARRAY_DETAIL_COLD void leave() noexcept {
    const std::lock_guard lock(mutex_);
    if (--scopes_ == 0 && where.is_gpu() && !is_forked_child()) discard(move_mark());
  }

  /// Has `waiter` wait for the work that this stream has been given so far.
  GPUARRAY_DETAIL_COLD cudaError_t hold_up(cudaStream_t waiter) noexcept {
    const std::lock_guard lock(mutex_);
    const cudaError_t status = scopes_ > 0 ? move_mark() : cudaSuccess;
    return status != cudaSuccess || mark_ == nullptr ? status
                                                     : cudaStreamWaitEvent(waiter, mark_, 0);
  }

  /// Waits on the host for that work.
  GPUARRAY_DETAIL_COLD void finish() {
    cudaEvent_t mark = nullptr;
    {
      const std::lock_guard lock(mutex_);
      if (scopes_ > 0) check(move_mark(), "marking a stream");
      mark = mark_;
    }
    if (mark != nullptr) check(cudaEventSynchronize(mark), "waiting for work on the GPU");
  }

  /// Out of scope, with all its work done.
  GPUARRAY_DETAIL_COLD bool is_idle() {
    const std::lock_guard lock(mutex_);
    return scopes_ == 0 && (mark_ == nullptr || has_finished(cudaEventQuery(mark_)));
  }

 private:
  GPUARRAY_DETAIL_COLD cudaError_t move_mark() noexcept {
    const quiet_gpu_guard guard(where);
    const cudaError_t status =
        mark_ != nullptr ? cudaSuccess : cudaEventCreateWithFlags(&mark_, cudaEventDisableTiming);
    return status != cudaSuccess ? status : cudaEventRecord(mark_, handle);
  }

  std::mutex mutex_;
  cudaEvent_t mark_ = nullptr;
  int scopes_ = 0;
};

/// Null for a device's default stream, so that a program with no other stream counts no references.
using stream_ptr = std::shared_ptr<stream_state>;

inline stream_state& state_behind(const stream_ptr& stream, device where) {
  return stream ? *stream : state_of<stream_state>(where);
}

inline cudaStream_t handle_of(const stream_ptr& stream) {
  return stream ? stream->handle : cudaStreamLegacy;
}

struct stream_frame {
  device where;
  stream_ptr stream;
  const stream_frame* outer;
};

inline constinit thread_local const stream_frame* innermost_frame = nullptr;

/// This thread's current stream on a device.
inline const stream_ptr& stream_on(device where) {
  for (const stream_frame* frame = innermost_frame; frame != nullptr; frame = frame->outer) {
    if (frame->where == where) return frame->stream;
  }
  // A union is never destroyed, so arrays may use this after `main`.
  // Not constinit, which nvcc 12.1 refuses for a type whose destructor is not constexpr.
  static const union lasting {
    constexpr lasting() : none() {}
    ~lasting() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    stream_ptr none;
  } fallback;
  return fallback.none;
}

/// The streams of one GPU that may still have work, whether or not anything else refers to them.
class busy_streams {
 public:
  GPUARRAY_DETAIL_COLD explicit busy_streams(device where) : where_(where) {
    check(cudaStreamCreateWithFlags(&for_freeing_, cudaStreamNonBlocking), "creating a stream");
  }

  /// Waits for the users of a buffer that is dropped outside their scopes, and holds up no work.
  cudaStream_t for_freeing() const { return for_freeing_; }

  GPUARRAY_DETAIL_COLD void add(const stream_ptr& stream) {
    const std::lock_guard lock(mutex_);
    for (const link* each = first_.get(); each != nullptr; each = each->next.get()) {
      if (each->stream == stream) return;
    }
    // Links are never changed, so `finish` can walk them without the lock.
    std::shared_ptr<const link> kept;
    // NOLINTBEGIN(modernize-make-shared): it would add to every file's compile time
    for (const link* each = first_.get(); each != nullptr; each = each->next.get()) {
      if (!each->stream->is_idle()) kept.reset(new link{each->stream, kept});
    }
    first_.reset(new link{stream, kept});
    // NOLINTEND(modernize-make-shared)
  }

  GPUARRAY_DETAIL_COLD void finish() {
    const gpu_guard guard(where_);
    check(cudaStreamSynchronize(cudaStreamLegacy), "waiting for work on the GPU");
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const link> all = first_;
    lock.unlock();
    for (const link* each = all.get(); each != nullptr; each = each->next.get()) {
      each->stream->finish();
    }
    check(cudaStreamSynchronize(for_freeing_), "waiting for work on the GPU");
  }

 private:
  struct link {
    stream_ptr stream;
    std::shared_ptr<const link> next;
  };

  device where_;
  cudaStream_t for_freeing_ = nullptr;
  std::mutex mutex_;
  std::shared_ptr<const link> first_;
};

}  // namespace gpuarray::detail
