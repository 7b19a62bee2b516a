// Defines what index_check.hpp declares.
#pragma once

#include <gpuarray/kernel/indexing/screen.hpp>
#include <gpuarray/runtime/index_check.hpp>
#include <gpuarray/runtime/stream.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <string>

namespace gpuarray::detail {

/// Pinning is slow, so cells come a page at a time, and are kept until the program ends.
class refusal_cells {
 public:
  explicit refusal_cells(device where) : where_(where) {
    // Registered after CUDA has started, so it runs before CUDA shuts down.
    [[maybe_unused]] static const int at_exit = std::atexit([] {
      for (const std::atomic<void*>& state : states_of<refusal_cells>) {
        if (auto* each = static_cast<refusal_cells*>(state.load())) each->free_pages();
      }
    });
  }

  uint64* take() {
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) add_page();
    uint64* cell = unused_.back();
    unused_.pop_back();
    *cell = 0;
    return cell;
  }

  void give_back(uint64* cell) noexcept {
    const std::lock_guard lock(mutex_);
    unused_.push_back(cell);  // it has room for all
  }

 private:
  static constexpr std::size_t cells_per_page = 512;

  void add_page() {
    unused_.reserve((pages_.size() + 1) * cells_per_page);
    const gpu_guard guard(where_);
    void* page = nullptr;
    check(cudaHostAlloc(&page, cells_per_page * sizeof(uint64), cudaHostAllocDefault),
          "allocating pinned memory");
    pages_.push_back(static_cast<uint64*>(page));
    for (std::size_t index = 0; index < cells_per_page; ++index)
      unused_.push_back(pages_.back() + index);
  }

  /// Unless an expression or a graph outlives `main`.
  void free_pages() {
    if (is_forked_child()) return;
    const std::lock_guard lock(mutex_);
    if (unused_.size() < pages_.size() * cells_per_page) return;
    for (uint64* page : pages_) discard(cudaFreeHost(page));
    pages_.clear();
    unused_.clear();
  }

  device where_;
  std::mutex mutex_;
  std::vector<uint64*> unused_;
  std::vector<uint64*> pages_;
};

GPUARRAY_DETAIL_DEFINE index_check::index_check(device where, const taken_axes& taken,
                                                bool is_signed)
    : taken_(taken), is_signed_(is_signed) {
  if (where.is_cpu()) return;
  pool_ = &state_of<refusal_cells>(where);
  cell_ = pool_->take();
}

GPUARRAY_DETAIL_DEFINE index_check::~index_check() {
  if (pool_ != nullptr && !is_forked_child()) pool_->give_back(cell_);
}

GPUARRAY_DETAIL_DEFINE bool index_check::has_refused() const {
  return std::atomic_ref(*cell_).load() != 0;
}

GPUARRAY_DETAIL_DEFINE void index_check::throw_if_refused() const {
  if (const uint64 bits = std::atomic_ref(*cell_).load(); bits != 0)
    throw index_error(explain(bits));
}

GPUARRAY_DETAIL_DEFINE std::string index_check::take_refusal() const {
  const std::atomic_ref cell(*cell_);
  return cell.load() == 0 ? "" : explain(cell.exchange(0));
}

GPUARRAY_DETAIL_DEFINE std::string index_check::explain(uint64 bits) const {
  const std::string index = is_signed_ ? message({static_cast<int64>(bits)}) : message({bits});
  return out_of_bounds(name_of_index(index, taken_.extent - taken_.places + 1), taken_.named,
                       taken_.extent);
}

GPUARRAY_DETAIL_DEFINE early_check::~early_check() {
  if (reports_ != nullptr) {
    // After an exception, the screening may yet write to its cells.
    if (!has_all_reports()) {
      const quiet_gpu_guard guard(where_);
      discard(cudaStreamSynchronize(handle_of(stream_on(where_))));
    }
    state_of<refusal_cells>(where_).give_back(reports_);
  }
  if (marked_ != nullptr) discard(cudaEventDestroy(marked_));
}

GPUARRAY_DETAIL_DEFINE bool early_check::has_all_reports() const {
  return std::atomic_ref(*reports_).load() == 0x0101010101010101;
}

GPUARRAY_DETAIL_DEFINE uint8* early_check::expect_screening() {
  static_assert(screening_blocks == sizeof *reports_);
  reports_ = state_of<refusal_cells>(where_).take();
  return reinterpret_cast<uint8*>(reports_);
}

GPUARRAY_DETAIL_DEFINE void early_check::mark_stream() {
  const gpu_guard guard(where_);
  check(cudaEventCreateWithFlags(&marked_, cudaEventDisableTiming), "creating an event");
  check(cudaEventRecord(marked_, current_stream()), "recording an event");
}

GPUARRAY_DETAIL_DEFINE bool early_check::try_wait() const {
  if (marked_ != nullptr) check(cudaEventSynchronize(marked_), "waiting for a check of indices");
  if (reports_ == nullptr) return marked_ != nullptr;
  // Some drivers hold a launch back until they are asked about it. After a long time a kernel may
  // have failed, and waiting for its end adds little.
  using std::chrono::microseconds;
  const auto start = std::chrono::steady_clock::now();
  for (const microseconds limit : {microseconds(30), microseconds(2000)}) {
    do {
      if (has_all_reports()) return true;
    } while (std::chrono::steady_clock::now() - start < limit);
    check_finished(cudaStreamQuery(current_stream()), "waiting for a check of indices");
  }
  return false;
}

/// The replays that may yet store an index. They keep their cells from being used again.
class watched_replays {
 public:
  static inline constinit std::atomic<bool> has_any{false};

  /// Never destroyed, so arrays may outlive `main`.
  static watched_replays& instance() {
    static auto* const only = new watched_replays;
    return *only;
  }

  void add(const std::shared_ptr<const index_checks>& checks, const event& end) {
    const std::lock_guard lock(mutex_);
    has_any = true;
    for (replay& each : replays_) {
      if (each.checks != checks) continue;
      each.end = end;  // the replays of one graph run in order
      return;
    }
    replays_.push_back({checks, end});
  }

  void report() {
    const std::lock_guard lock(mutex_);
    std::string first;
    for (std::size_t index = replays_.size(); index-- > 0;) {
      const bool is_done = replays_[index].end.is_done();
      for (const std::shared_ptr<index_check>& each : *replays_[index].checks) {
        const std::string refusal = each->take_refusal();
        if (first.empty()) first = refusal;
      }
      if (!is_done) continue;
      std::swap(replays_[index], replays_.back());
      replays_.pop_back();
    }
    has_any = !replays_.empty();
    if (!first.empty()) fail<index_error>({"in the replay of a graph, ", first});
  }

 private:
  struct replay {
    std::shared_ptr<const index_checks> checks;
    event end;
  };

  std::mutex mutex_;
  std::vector<replay> replays_;
};

GPUARRAY_DETAIL_DEFINE void watch_replay(device where,
                                         const std::shared_ptr<const index_checks>& checks) {
  const device_scope scope(where);
  event end;
  end.record();
  watched_replays::instance().add(checks, end);
}

GPUARRAY_DETAIL_DEFINE void report_replayed_indices() {
  if (watched_replays::has_any && !is_forked_child()) watched_replays::instance().report();
}

}  // namespace gpuarray::detail
