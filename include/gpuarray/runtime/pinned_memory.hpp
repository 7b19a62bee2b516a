// Host memory that a GPU copies to and from while the host goes on.
#pragma once

#include <gpuarray/core/containers.hpp>
#include <gpuarray/runtime/host_memory.hpp>
#include <gpuarray/runtime/transfer.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

namespace gpuarray {
namespace detail {

template <class T>
T take_out(vector<T>& items, T* place) {
  T taken = std::move(*place);
  for (; place + 1 != items.end(); ++place) *place = std::move(place[1]);
  items.pop_back();
  return taken;
}

/// The bytes from `first` up to `end` of a block.
struct pinned_use {
  std::int64_t first;
  std::int64_t end;
  bool writes;

  bool conflicts_with(const pinned_use& other) const {
    return (writes || other.writes) && larger(first, other.first) < smaller(end, other.end);
  }
};

/// Memory, with the transfers that may still be using it.
class pinned_block {
 public:
  /// For the CPU it is plain memory, so that CUDA is not started.
  GPUARRAY_DETAIL_COLD pinned_block(device where, std::int64_t bytes)
      : capacity(bytes), is_pinned(where.is_gpu()) {
    if (is_pinned) {
      const gpu_guard guard(where);
      const cudaError_t status =
          cudaHostAlloc(&memory_, static_cast<std::size_t>(bytes), cudaHostAllocPortable);
      if (status != cudaErrorMemoryAllocation) check(status, "allocating pinned memory");
      discard(status);
      if (status != cudaSuccess) memory_ = nullptr;
    } else {
      memory_ = host_memory::try_allocate(static_cast<std::size_t>(bytes));
    }
  }

  GPUARRAY_DETAIL_COLD ~pinned_block() {
    if (memory_ == nullptr) return;
    if (!is_pinned) {
      host_memory::release(memory_, static_cast<std::size_t>(capacity));
    } else if (!is_forked_child()) {
      for (const auto& each : pending_) discard(cudaEventSynchronize(each->done));
      discard(cudaFreeHost(memory_));
    }
  }
  pinned_block(const pinned_block&) = delete;
  pinned_block& operator=(const pinned_block&) = delete;

  const std::int64_t capacity;
  const bool is_pinned;

  /// Null if there was no room.
  std::byte* data() const { return static_cast<std::byte*>(memory_); }

  void wait_on_host(const pinned_use& wanted) {
    if (!is_pinned) return;
    if (is_forked_child()) fail<cuda_error>({fork_advice});
    if (has_pending_) finish_conflicting(wanted);
  }

  /// Queues a copy between `part` and memory on the current GPU.
  GPUARRAY_DETAIL_HOST void start_transfer(const pinned_use& part, void* on_gpu) {
    cudaStream_t stream = current_stream();
    // NOLINTNEXTLINE(modernize-make-shared): it would add to every file's compile time
    const std::shared_ptr<started_transfer> made(new started_transfer(part));
    const std::lock_guard lock(mutex_);
    forget_finished();
    for (const auto& each : pending_) {
      if (!each->part.conflicts_with(part)) continue;
      check(cudaStreamWaitEvent(stream, each->done, 0), "ordering two transfers");
    }
    pending_.push_back(made);
    has_pending_ = true;
    void* on_host = data() + part.first;
    check(
        cudaMemcpyAsync(part.writes ? on_host : on_gpu, part.writes ? on_gpu : on_host,
                        static_cast<std::size_t>(part.end - part.first), cudaMemcpyDefault, stream),
        "copying between the host and the GPU");
    check(cudaEventRecord(made->done, stream), "marking a transfer");
  }

  GPUARRAY_DETAIL_COLD bool is_idle() {
    const std::lock_guard lock(mutex_);
    forget_finished();
    return pending_.empty();
  }

 private:
  struct started_transfer {
    explicit started_transfer(const pinned_use& bytes) : part(bytes) {
      check(cudaEventCreateWithFlags(&done, cudaEventDisableTiming), "creating an event");
    }
    ~started_transfer() {
      if (!is_forked_child()) discard(cudaEventDestroy(done));
    }
    started_transfer(const started_transfer&) = delete;
    started_transfer& operator=(const started_transfer&) = delete;

    pinned_use part;
    cudaEvent_t done = nullptr;
  };

  /// It stops at the first that is running, so that a long queue costs one query. A failed one
  /// stays, for a reader of its bytes to hear of.
  GPUARRAY_DETAIL_COLD void forget_finished() {
    while (!pending_.empty()) {
      const cudaError_t status = cudaEventQuery(pending_.front()->done);
      if (!has_finished(status) || status != cudaSuccess) break;
      take_out(pending_, pending_.begin());
    }
    has_pending_ = !pending_.empty();
  }

  /// Waits without the lock, which threads that use other parts of the block need.
  GPUARRAY_DETAIL_COLD void finish_conflicting(const pinned_use& wanted) {
    std::shared_ptr<started_transfer> awaited;
    while ((awaited = next_conflicting(wanted, awaited.get()))) {
      check(cudaEventSynchronize(awaited->done), "waiting for a transfer");
    }
  }

  GPUARRAY_DETAIL_COLD std::shared_ptr<started_transfer> next_conflicting(
      const pinned_use& wanted, const started_transfer* finished) {
    const std::lock_guard lock(mutex_);
    for (std::shared_ptr<started_transfer>& each : pending_) {
      if (each.get() != finished) continue;
      take_out(pending_, &each);
      break;
    }
    has_pending_ = !pending_.empty();
    for (const std::shared_ptr<started_transfer>& each : pending_) {
      if (each->part.conflicts_with(wanted)) return each;
    }
    return nullptr;
  }

  void* memory_ = nullptr;
  std::mutex mutex_;
  vector<std::shared_ptr<started_transfer>> pending_;
  std::atomic<bool> has_pending_{false};
};

/// Keeps dropped blocks: a transfer may still need them, pinning is slow, and unpinning waits for
/// the GPU.
class pinned_cache {
 public:
  static constexpr std::int64_t most_bytes = std::int64_t{256} << 20;

  /// Never destroyed, so arrays may outlive `main`.
  static pinned_cache& instance() {
    static auto* const cache = new pinned_cache;
    return *cache;
  }

  GPUARRAY_DETAIL_COLD std::shared_ptr<pinned_block> allocate(device where, std::int64_t bytes) {
    const gpu_guard guard(where);
    owned<pinned_block> block;
    if (where.is_gpu()) {
      // Whole pages are pinned, and the bound has to count them.
      constexpr std::int64_t page = 4096;
      if (bytes < INT64_MAX - page) bytes = divide_up(bytes, page) * page;
      block = take_idle(bytes);
      shrink(most_bytes, true);
    }
    if (!block) block.reset(new pinned_block(where, bytes));
    if (block->data() == nullptr && where.is_gpu()) {
      shrink(0, true);
      block.reset(new pinned_block(where, bytes));
    }
    if (block->data() == nullptr) {
      fail<out_of_memory>({"cannot allocate ", bytes, " bytes of pinned host memory"});
    }
    if (where.is_gpu()) {
      // Registered after CUDA has started, so it runs before CUDA shuts down.
      [[maybe_unused]] static const int at_exit = std::atexit([] { instance().close(); });
    }
    return {block.release(), [this](pinned_block* dropped) { keep(dropped); }};
  }

  std::int64_t bytes() const { return bytes_; }

  /// Frees the oldest blocks until at most `allowed` bytes are kept.
  GPUARRAY_DETAIL_COLD void shrink(std::int64_t allowed, bool waits) noexcept {
    // Unpinning waits for the whole GPU, which a capture does not survive.
    if (is_forked_child() || active_recorder != nullptr) return;
    while (take_oldest(allowed, waits)) {
    }
  }

 private:
  GPUARRAY_DETAIL_COLD owned<pinned_block> take(owned<pinned_block>& place) {
    bytes_ -= place->capacity;
    return take_out(blocks_, &place);
  }

  GPUARRAY_DETAIL_COLD owned<pinned_block> take_idle(std::int64_t wanted) {
    const std::lock_guard lock(mutex_);
    for (owned<pinned_block>& each : blocks_) {
      const std::int64_t spare = each->capacity - wanted;
      if (spare >= 0 && spare <= wanted && each->is_idle()) return take(each);
    }
    return {};
  }

  GPUARRAY_DETAIL_COLD owned<pinned_block> take_oldest(std::int64_t allowed, bool waits) {
    const std::lock_guard lock(mutex_);
    for (owned<pinned_block>& each : blocks_) {
      if (bytes_ > allowed && (waits || each->is_idle())) return take(each);
    }
    return {};
  }

  GPUARRAY_DETAIL_COLD void keep(pinned_block* dropped) noexcept {
    owned<pinned_block> block(dropped);
    if (!block->is_pinned || is_forked_child() || is_closed_) return;
    // Unpinning any block now would wait for this one's transfer. The next allocation does it.
    const bool can_unpin = active_recorder == nullptr && block->is_idle();
    if (can_unpin && block->capacity > most_bytes) return;
    try {
      const std::lock_guard lock(mutex_);
      blocks_.push_back(std::move(block));
      bytes_ += dropped->capacity;
    } catch (const std::bad_alloc&) {
      return;
    }
    if (can_unpin) shrink(most_bytes, false);
  }

  void close() {
    is_closed_ = true;
    shrink(0, true);
  }

  std::mutex mutex_;
  vector<owned<pinned_block>> blocks_;
  std::atomic<std::int64_t> bytes_{0};
  std::atomic<bool> is_closed_{false};
};

}  // namespace detail

/// The pinned host memory that the library keeps for later use, in bytes.
inline std::int64_t pinned_cache_bytes() {
  std::int64_t bytes = detail::pinned_cache::instance().bytes();
  for (const std::atomic<void*>& state : detail::states_of<detail::staged_transfer>) {
    const auto* lanes = static_cast<const detail::staged_transfer*>(state.load());
    if (lanes != nullptr) bytes += lanes->pinned_bytes();
  }
  return bytes;
}

/// Gives that memory back to the system, after waiting for the transfers that use it.
inline void trim_pinned_cache() {
  detail::refuse_in_capture("trim_pinned_cache()");
  detail::pinned_cache::instance().shrink(0, true);
  detail::staged_transfer::release_all();
}

}  // namespace gpuarray
