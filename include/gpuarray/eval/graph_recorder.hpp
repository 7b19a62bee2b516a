// Collects what a capture touches and, on the CPU, what it does.
#pragma once

#include <gpuarray/eval/fuse/step.hpp>
#include <gpuarray/eval/recording.hpp>
#include <gpuarray/eval/stream_capture.hpp>
#include <gpuarray/runtime/graph_memory.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_graph_recorder final : public recorder {
 public:
  /// `capturing` and `on_gpu` are null on the CPU.
  basic_graph_recorder(device location, stream_ptr capturing, stream_capture* on_gpu,
                       recording& into)
      : recorder(location, std::move(capturing)),
        on_gpu_(on_gpu),
        into_(into),
        memory_(std::make_shared<basic_graph_memory<OnDemand>>(location)) {
    active_recorder = this;
  }
  /// Nothing has run, so handles are left as they were. Only results stay, if all went well.
  ~basic_graph_recorder() override {
    active_recorder = nullptr;
    for (recorded_handle& each : into_.handles) {
      if (array_ref* handle = each.current())
        each.kind_after = std::exchange(handle->kind, each.kind_before);
    }
    for (const auto& [index, before] : results_) {
      if (array_ref* handle = into_.handles[index].current()) *handle = before;
    }
  }
  basic_graph_recorder(const basic_graph_recorder&) = delete;
  basic_graph_recorder& operator=(const basic_graph_recorder&) = delete;

  /// Call it when the function has returned.
  void finish() {
    evict_surviving_scalars();
    for (const auto& [memory, known] : outside_) {
      if (known.replaced_at != 0 && known.handles > 1) refuse_shared(known.entry->mention);
    }
    // Scratch space is not declared, and two replays must not use it at once.
    for (const std::shared_ptr<buffer>& block : memory_->blocks()) keep(block, {}).how = use::write;
    keep_results();
    for (const auto& [index, before] : std::exchange(results_, {})) {
      into_.handles[index].expect_current();
    }
    into_.kernels = kernels;
  }

  std::shared_ptr<buffer> allocate(device location, std::int64_t bytes, allocation when) override {
    require_own_device(location);
    std::shared_ptr<buffer> made = memory_->allocate(bytes, when);
    inside_[made.get()] = {};  // a dropped buffer may have had this address
    return made;
  }

  void watch(const array_ref& handle) override {
    if (!watched_.insert(handle.watched().get()).second) return;
    into_.handles.push_back({handle.watched(), {handle.view, statements}});
    into_.handles.back().expect_current();
    if (handle.memory && !handle.memory->is_deferred) ++outside(handle).handles;
  }

  void note(const array_ref& array, use how) override {
    require_own_device(array.where());
    if (memory_->has_made(*array.memory)) return note_inside(array, how);
    if (array.is_outside_capture()) watch(array);
    outside_buffer& known = outside(array);
    if (array.born >= started && array.born < known.replaced_at) {
      fail<stale_expression>(
          {"inside ga::capture, `u = ...` writes in place, so an earlier handle or view of shape ",
           array.view.extents, " no longer has the old values; keep them with copy()"});
    }
    if (how == use::read) {
      known.entry->reads_old_values |= !known.is_filled;
      return;
    }
    known.entry->how = use::write;
    if (array.view.size() == 0) return;
    known.entry->written.add(array.view);
    known.is_filled |= array.memory->is_filled_by(array.view);
    if (inside_buffer* twin = twin_of(known)) ++twin->writes_to_copy;
  }

  void note_lazy(const array_ref& input, const std::shared_ptr<reading>& since) override {
    std::vector<operand>& kept = into_.lazy_operands;
    if (kept.empty() || kept.back().since != since || kept.back().view != input.view) {
      kept.push_back({input, since});
    }
  }

  void note_checks(const index_checks& checks) override {
    if (!into_.checks) into_.checks = std::make_shared<index_checks>();
    for (const std::shared_ptr<index_check>& each : checks) into_.checks->push_back(each);
  }

  void note_result(const array_ref& handle, const array_ref& values) override {
    if (values.view.size() > 0 && watched_.contains(handle.watched().get())) {
      fail<value_error>(
          {"inside ga::capture, an array is read while it is empty and then given "
           "shape ",
           values.view.extents, ", which a replay could not repeat"});
    }
    const capture_pause pause(true);
    results_.push_back({into_.handles.size(), handle});
    into_.handles.push_back(
        {handle.watched(), {handle.view, std::max<std::int64_t>(statements - 1, 0)}});
  }

  void note_reused(const array_ref& handle) override { inside_.erase(handle.memory.get()); }

  void require_replaceable(const array_ref& handle, const array_ref& values) override {
    if (handle.view.extents != values.view.extents) {
      fail<shape_error>({"inside ga::capture, `u = ...` writes in place, so shape ",
                         handle.view.extents, " cannot become ", values.view.extents});
    }
    if (!is_contiguous(handle.view) || !is_contiguous(values.view)) {
      fail<value_error>({"inside ga::capture, `u = ...` needs contiguous arrays; use ga::assign"});
    }
    if (handle.memory->owned_bytes == 0) {
      fail<value_error>({"inside ga::capture, `u = ...` would overwrite the memory that shape ",
                         handle.view.extents, " wraps; write ga::assign(u, ...) if you mean that"});
    }
    require_writable(handle);
  }

  void note_replaced(const array_ref& handle) override {
    log_write(handle);
    outside_buffer& known = outside(handle);
    known.replaced_at = tick();
    known.entry->most_holders = 1;
    // The statements would have parted the two, so that write was not one to both.
    if (inside_buffer* twin = twin_of(known)) {
      --twin->writes_to_copy;
      twin->is_copied = false;
    }
    known.twin.reset();
  }

  void replace(const array_ref& handle, const array_ref& values) override {
    if (values.memory == handle.memory && values.view == handle.view) {
      watch(handle);
      note(values, use::read);
      return;
    }
    if (!values.memory || !memory_->has_made(*values.memory)) {
      fail<value_error>(
          {"inside ga::capture, arrays from outside cannot be swapped or rebound to "
           "each other, because a replay could not repeat it; capture two steps, or "
           "copy with ga::assign"});
    }
    require_replaceable(handle, values);
    if (inside_[values.memory.get()].is_copied && outside(handle).twin.lock() != values.memory) {
      refuse_twin(values.view.extents);
    }
    queue_copy(handle, values);
    note_replaced(handle);
    inside_[values.memory.get()].is_copied = true;
    outside(handle).twin = values.memory;
  }

  void add_call(void (*call)(const void*), const void* action, const erased_type& type) override {
    into_.cpu_steps.push_back({call, copy_of(action, type)});
  }

  std::shared_ptr<void>& plans() override { return into_.plans; }
  void suspend_stream() override {
    launch_own_queue("planning a transform");
    on_gpu_->suspend();
  }
  void resume_stream() override { on_gpu_->resume(); }

  stretch take_from(const std::shared_ptr<replayed_counter>& counter,
                    std::uint64_t count) override {
    const auto [place, is_new] = counters_.emplace(counter.get(), into_.counters.size());
    if (is_new) {
      // It is set before the first step, so it cannot take a temporary's place.
      const std::shared_ptr<buffer> cell = std::make_shared<owned_buffer>(where, 8);
      keep(cell, {}).how = use::write;
      into_.counters.push_back(
          {counter, counter->seed, reinterpret_cast<std::uint64_t*>(cell->data)});
    }
    recorded_counter& found = into_.counters[place->second];
    return {std::exchange(found.taken, found.taken + count), found.base};
  }

 private:
  /// `u = local` makes the two share. A graph copies instead, and so `local` is a twin of `u`.
  struct inside_buffer {
    bool is_copied = false;
    int writes_to_copy = 0;
    array_mention mention = {};
  };

  struct outside_buffer {
    recorded_buffer* entry = nullptr;
    int handles = 0;
    std::uint64_t replaced_at = 0;
    bool is_filled = false;
    std::weak_ptr<buffer> twin;
  };

  /// One of the handles that was empty and has been bound.
  struct bound_result {
    std::size_t index;
    array_ref before;
  };

  recorded_buffer& keep(const std::shared_ptr<buffer>& memory, const array_mention& mention) {
    return into_.buffers.emplace_back(memory, mention);
  }

  outside_buffer& outside(const array_ref& array) {
    outside_buffer& known = outside_[array.memory.get()];
    if (known.entry == nullptr) known.entry = &keep(array.memory, {array.view, statements});
    return known;
  }

  inside_buffer* twin_of(const outside_buffer& known) {
    const std::shared_ptr<buffer> twin = known.twin.lock();
    const auto found = inside_.find(twin.get());
    return found != inside_.end() && found->second.is_copied ? &found->second : nullptr;
  }

  void note_inside(const array_ref& array, use how) {
    inside_buffer& known = inside_[array.memory.get()];
    if (known.writes_to_copy > 0 || (known.is_copied && how == use::write)) {
      refuse_twin(array.view.extents);
    }
    if (known.mention.view.size() == 0) known.mention = {array.view, statements};
  }

  [[noreturn]] static void refuse_twin(const shape& extents) {
    fail<value_error>({"inside ga::capture, `u = local` copies, so an array of shape ", extents,
                       " cannot stay shared with one from outside; write u = local.copy()"});
  }

  /// A scalar that outlives the function has the value that its element had in the replay.
  void evict_surviving_scalars() {
    std::vector<std::shared_ptr<buffer>> lenders = memory_->alive();
    for (const recorded_buffer& each : into_.buffers) lenders.push_back(each.whole.memory);
    const layout everything{{std::int64_t{1} << 60}, {1}, -(std::int64_t{1} << 59), 1};
    for (const std::shared_ptr<buffer>& each : lenders) {
      each->borrowers.evict_from(everything, started);
    }
  }

  /// The arrays that the function made and left behind. Each replay fills them anew.
  void keep_results() {
    const std::size_t first = into_.buffers.size();
    for (const std::shared_ptr<buffer>& result : memory_->alive()) {
      const inside_buffer& known = inside_[result.get()];
      if (known.is_copied || known.writes_to_copy > 0) refuse_twin(known.mention.view.extents);
      recorded_buffer& entry = keep(result, known.mention);
      entry.how = use::write;
      entry.written.add(contiguous_layout({result->owned_bytes}, 1));
    }
    for (std::size_t index = first; index < into_.buffers.size(); ++index) {
      into_.buffers[index].most_holders = std::max(into_.buffers[index].holders(), 1L);
    }
  }

  void require_own_device(device location) const {
    if (location != where) {
      fail<value_error>({"a capture on ", where, " cannot record work on ", location});
    }
  }

  stream_capture* on_gpu_;
  recording& into_;
  std::shared_ptr<basic_graph_memory<OnDemand>> memory_;
  std::map<const buffer*, inside_buffer> inside_;
  std::map<const buffer*, outside_buffer> outside_;
  std::set<const handle_watch*> watched_;
  std::vector<bound_result> results_;
  std::map<const replayed_counter*, std::size_t> counters_;
};

}  // namespace gpuarray::detail
