// Streams and events. On the CPU device every statement has finished when it returns, and these
// only keep the time.
#pragma once

#include <gpuarray/runtime/clock.hpp>
#include <gpuarray/runtime/current_device.hpp>
#include <gpuarray/runtime/recorder.hpp>

#include <cstdint>
#include <memory>
#include <utility>

namespace gpuarray {

namespace detail {
class graph_state;
}  // namespace detail

class event;

/// A queue of work on one device. Copies refer to the same one.
class stream {
 public:
  /// A new stream, which does not wait for CUDA's default stream.
  GPUARRAY_DETAIL_HOST explicit stream(gpuarray::device where = current_device()) : where_(where) {
    detail::require_usable(where);
    state_ = std::make_shared<detail::stream_state>(where, nullptr, false);
    if (where.is_cpu()) return;
    const detail::gpu_guard guard(where);
    detail::check(cudaStreamCreateWithFlags(&state_->handle, cudaStreamNonBlocking),
                  "creating a stream");
    state_->is_owned = true;
  }

  /// Borrows a stream of the current device. It has to live while a scope or a call uses it.
  GPUARRAY_DETAIL_HOST explicit stream(cudaStream_t native) : where_(current_device()) {
    if (native == cudaStreamPerThread) {
      detail::fail<value_error>(
          {"cudaStreamPerThread names another stream on each thread, so it "
           "cannot be borrowed; give each thread a ga::stream"});
    }
    if (native == nullptr || native == cudaStreamLegacy) return;
    if (where_.is_cpu()) {
      detail::fail<value_error>(
          {"cannot borrow a CUDA stream while the current device is the cpu"});
    }
    state_ = std::make_shared<detail::stream_state>(where_, native, false);
  }

  gpuarray::device device() const { return where_; }

  /// For launching other CUDA work in order with the library's. Null on the CPU.
  cudaStream_t native() const { return where_.is_cpu() ? nullptr : detail::handle_of(state_); }

  GPUARRAY_DETAIL_HOST void synchronize() const {
    detail::refuse_in_capture("waiting for a stream");
    if (where_.is_cpu()) return;
    const detail::gpu_guard guard(where_);
    detail::check(cudaStreamSynchronize(native()), "waiting for a stream");
  }

  GPUARRAY_DETAIL_HOST bool is_done() const {
    detail::refuse_in_capture("asking about a stream");
    if (where_.is_cpu()) return true;
    const detail::gpu_guard guard(where_);
    return detail::check_finished(cudaStreamQuery(native()), "asking about a stream");
  }

  /// Later work on this stream waits for `point`. Arrays need none of this: it is for other memory.
  void wait(const event& point) const;

  friend bool operator==(const stream& a, const stream& b) {
    return a.where_ == b.where_ &&
           (a.where_.is_cpu() ? a.state_ == b.state_ : a.native() == b.native());
  }

 private:
  friend class stream_scope;
  friend class detail::graph_state;
  friend stream current_stream();
  stream(gpuarray::device where, detail::stream_ptr state)
      : where_(where), state_(std::move(state)) {}

  gpuarray::device where_;
  detail::stream_ptr state_;
};

/// The stream that this thread's statements on the current device go to.
inline stream current_stream() {
  const device where = current_device();
  const detail::recorder* capture = detail::active_recorder;
  return {where, capture != nullptr && capture->where == where ? capture->stream
                                                               : detail::stream_on(where)};
}

/// Makes a stream, and its device, current on this thread for its lifetime.
class stream_scope {
 public:
  [[nodiscard]] GPUARRAY_DETAIL_HOST explicit stream_scope(const stream& chosen)
      : on_device_(chosen.where_), frame_{chosen.where_, chosen.state_, detail::innermost_frame} {
    detail::refuse_in_capture("a stream_scope");
    if (frame_.stream) {
      frame_.stream->enter();
      try {
        if (frame_.where.is_gpu())
          detail::state_of<detail::busy_streams>(frame_.where).add(frame_.stream);
      } catch (...) {
        frame_.stream->leave();
        throw;
      }
    }
    detail::innermost_frame = &frame_;
  }
  ~stream_scope() {
    detail::innermost_frame = frame_.outer;
    if (frame_.stream) frame_.stream->leave();
  }
  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;

 private:
  device_scope on_device_;
  detail::stream_frame frame_;
};

/// A point in the work of a stream. Copies refer to the same one.
class event {
 public:
  /// An event that has not been recorded, and so counts as done.
  event() = default;

  /// Marks the end of the work that `on` has been given so far. Copies keep the earlier point.
  GPUARRAY_DETAIL_HOST void record(const stream& on = current_stream()) {
    detail::refuse_in_capture("recording an event");
    auto made = std::make_shared<point>(on.device());
    if (made->where.is_gpu()) {
      const detail::gpu_guard guard(made->where);
      detail::check(cudaEventCreate(&made->handle), "creating an event");
      detail::check(cudaEventRecord(made->handle, on.native()), "recording an event");
    }
    point_ = std::move(made);
  }

  /// Null on the CPU, and before `record`.
  cudaEvent_t native() const { return point_ ? point_->handle : nullptr; }

  GPUARRAY_DETAIL_HOST void synchronize() const {
    detail::refuse_in_capture("waiting for an event");
    if (native() == nullptr) return;
    const detail::gpu_guard guard(point_->where);
    detail::check(cudaEventSynchronize(native()), "waiting for an event");
  }

  GPUARRAY_DETAIL_HOST bool is_done() const {
    if (native() == nullptr) return true;
    const detail::gpu_guard guard(point_->where);
    return detail::check_finished(cudaEventQuery(native()), "asking about an event");
  }

  /// Waits for both. They must have been recorded on the same device.
  GPUARRAY_DETAIL_HOST double seconds_since(const event& earlier) const {
    if (!point_ || !earlier.point_ || point_->where != earlier.point_->where) {
      detail::fail<value_error>(
          {"seconds_since needs two events that were recorded on one device"});
    }
    if (point_->where.is_cpu()) {
      return static_cast<double>(point_->host_time - earlier.point_->host_time) /
             detail::nanoseconds_per_second;
    }
    earlier.synchronize();
    synchronize();
    float milliseconds = 0;
    detail::check(cudaEventElapsedTime(&milliseconds, earlier.native(), native()),
                  "timing two events");
    return static_cast<double>(milliseconds) / 1000;
  }

 private:
  struct point {
    explicit point(device location) : where(location) {}
    ~point() {
      if (handle != nullptr && !detail::is_forked_child())
        detail::discard(cudaEventDestroy(handle));
    }
    point(const point&) = delete;
    point& operator=(const point&) = delete;

    device where;
    cudaEvent_t handle = nullptr;
    std::int64_t host_time = detail::monotonic_nanoseconds();
  };

  std::shared_ptr<const point> point_;
};

inline void stream::wait(const event& point) const {
  detail::refuse_in_capture("waiting for an event");
  if (where_.is_cpu()) {
    point.synchronize();
  } else if (point.native() != nullptr) {
    const detail::gpu_guard guard(where_);
    detail::check(cudaStreamWaitEvent(native(), point.native(), 0), "waiting for an event");
  }
}

/// Waits for all the statements issued so far on the current device, by any thread on any stream.
inline void synchronize() {
  detail::refuse_in_capture("synchronize()");
  const device where = current_device();
  if (where.is_gpu()) detail::state_of<detail::busy_streams>(where).finish();
}

}  // namespace gpuarray
