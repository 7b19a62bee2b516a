// Defines what graph.hpp declares.
#pragma once

#include <gpuarray/eval/fuse.hpp>
#include <gpuarray/eval/gpu_graph.hpp>
#include <gpuarray/eval/graph.hpp>
#include <gpuarray/eval/graph_recorder.hpp>
#include <gpuarray/runtime/array_transfer.hpp>
#include <gpuarray/runtime/profiler_range.hpp>
#include <gpuarray/runtime/stream.hpp>

#include <memory>
#include <mutex>

namespace gpuarray::detail {

class graph_state {
 public:
  explicit graph_state(device location) : where_(location) {}
  ~graph_state() {
    if (where_.is_cpu() || is_forked_child() || !work_.plans) return;
    const quiet_gpu_guard guard(where_);
    if (last_replay_ != nullptr) {
      discard(cudaEventSynchronize(last_replay_));
      discard(cudaEventDestroy(last_replay_));
    }
    work_.plans.reset();
  }
  graph_state(const graph_state&) = delete;
  graph_state& operator=(const graph_state&) = delete;

  template <class OnDemand = void>
  void record(void (*body)(void*), void* context) {
    if (where_.is_cpu()) {
      basic_graph_recorder<OnDemand> recorder(where_, nullptr, nullptr, work_);
      fuse([&] { body(context); });
      recorder.finish();
      return;
    }
    // A stream of its own leaves the current one free to allocate, and to other threads.
    const gpu_guard guard(where_);
    const stream owner(where_);
    stream_capture capturing(owner.native(), on_gpu_.nodes());
    {
      basic_graph_recorder<OnDemand> recorder(where_, access::state(owner), &capturing, work_);
      fuse([&] { body(context); });
      recorder.finish();
    }
    capturing.finish();
    on_gpu_.prepare();
    if (work_.plans) {
      check(cudaEventCreateWithFlags(&last_replay_, cudaEventDisableTiming), "making an event");
    }
  }

  void replay(std::int64_t count) {
    const profiler_range range("gpuarray::graph");
    const gpu_guard guard(where_);
    const std::lock_guard lock(mutex_);
    // Otherwise the host has work between two replays.
    const bool goes_at_once = count > 1 && work_.counters.empty() && !may_make_itself_stale(work_);
    for (const std::int64_t together = goes_at_once ? count : 1; count > 0; count -= together) {
      begin_replays();
      for (std::int64_t turn = 0; where_.is_cpu() && turn < together; ++turn) {
        for (const recorded_call& step : work_.cpu_steps) step.call(step.action.get());
      }
      if (where_.is_gpu()) on_gpu_.launch(together, work_.kernels);
      end_replays(together);
    }
  }

  /// Returns -1, and does nothing, if the host has to test the flag.
  std::int64_t loop_on_gpu(const array_ref& flag, std::int64_t limit) {
    if (where_.is_cpu() || flag.where() != where_ || may_make_itself_stale(work_)) return -1;
    const profiler_range range("gpuarray::graph");
    const gpu_guard guard(where_);
    const std::lock_guard lock(mutex_);
    if (!on_gpu_.can_loop(where_, work_.counters)) return -1;
    const array_use testing(flag, use::read);
    begin_replays();
    const std::int64_t made = on_gpu_.loop(reinterpret_cast<const bool*>(flag.data()), limit);
    end_replays(made);
    return made;
  }

  void wait() const {
    const gpu_guard guard(where_);
    if (where_.is_gpu()) wait_for_stream();
  }

 private:
  void begin_replays() {
    require_replayable(work_);
    for_each_written(evict_borrowers);
    for (const recorded_buffer& each : work_.buffers) begin_use(each.whole, each.how);
    for (const recorded_counter& each : work_.counters) set_base(each);
  }

  void end_replays(std::int64_t count) {
    if (last_replay_ != nullptr) {
      check(cudaEventRecord(last_replay_, current_stream()), "replaying a graph");
    }
    for (const recorded_buffer& each : work_.buffers) end_use(each.whole, each.how);
    if (count == 0) return;
    for (const recorded_counter& each : work_.counters) {
      each.counter->value += each.taken * static_cast<std::uint64_t>(count);
    }
    for_each_written(log_write);
    for (recorded_handle& each : work_.handles) {
      if (each.kind_after != each.kind_before && each.current())
        each.current()->kind = each.kind_after;
    }
    running_counts.kernels += work_.kernels * count;
    if (work_.checks) watch_replay(where_, work_.checks);
  }

  void for_each_written(void (*visit)(buffer&, const layout&)) const {
    for (const recorded_buffer& each : work_.buffers) {
      for (const region_set::series& region : each.written.entries()) {
        visit(*each.whole.memory, region.whole());
      }
    }
  }

  void set_base(const recorded_counter& counter) const {
    if (where_.is_cpu()) {
      *counter.base = counter.counter->value;
      return;
    }
    // CUDA has read pageable memory by the time that the call returns.
    check(cudaMemcpyAsync(counter.base, &counter.counter->value, sizeof *counter.base,
                          cudaMemcpyHostToDevice, current_stream()),
          "moving a graph's generator");
  }

  device where_;
  recording work_;
  gpu_graph on_gpu_;
  /// Only if there are plans, which no stream frees. Replays run in order, so the last one tells.
  cudaEvent_t last_replay_ = nullptr;
  std::mutex mutex_;
};

template <class OnDemand>
std::shared_ptr<graph_state> record_graph(void (*body)(void*), void* context) {
  refuse_in_capture("another capture");
  auto recorded = std::make_shared<graph_state>(current_device());
  recorded->record(body, context);
  return recorded;
}

#if defined(GPUARRAY_COMPILED)
template std::shared_ptr<graph_state> record_graph(void (*body)(void*), void* context);
#endif

inline void begin_replay_call(const char* what, std::int64_t number) {
  if (number < 0) fail<value_error>({what, " cannot be negative, but is ", number});
  refuse_in_capture("replaying a graph");
}

GPUARRAY_DETAIL_DEFINE void replay_graph(graph_state* recorded, std::int64_t count) {
  if (recorded == nullptr && count >= 0) return;
  begin_replay_call("a count of replays", count);
  recorded->replay(count);
}

GPUARRAY_DETAIL_DEFINE std::int64_t repeat_graph(graph_state* recorded, const array_ref& tested,
                                                 std::int64_t limit) {
  // A replay may change the caller's handle, but only if the graph holds the buffer. This copy is
  // no owner, since a replay refuses `flag = ...` while another array shares the flag.
  const array_ref flag{{std::shared_ptr<buffer>(), tested.memory.get()}, tested.view};
  if (flag.view.rank() != 0) {
    fail<shape_error>({"repeat_while needs a flag of rank 0, not of shape ", flag.view.extents});
  }
  begin_replay_call("the limit of repeat_while", limit);
  std::int64_t made = recorded != nullptr && limit > 1 ? recorded->loop_on_gpu(flag, limit) : -1;
  if (made < 0) {
    for (made = 0; made < limit; ++made) {
      bool is_set = false;
      download(flag, &is_set);
      if (!is_set) return made;
      if (recorded == nullptr) return limit;
      recorded->replay(1);
    }
    if (recorded != nullptr) recorded->wait();
  }
  report_replayed_indices();
  return made;
}

}  // namespace gpuarray::detail
