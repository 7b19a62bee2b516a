// The steps that one thread has held back, and their launch.
#pragma once

#include <gpuarray/eval/fuse/admission.hpp>
#include <gpuarray/eval/fuse/launch_groups.hpp>
#include <gpuarray/runtime/owned_buffer.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

struct queue_policy {
  /// The device idles while the first steps are queued, so they are few. Each time that the queue
  /// is full, it may grow to twice the length.
  static constexpr std::size_t first_steps = 128;
  /// About 1 MB. Steps that have left the host's cache cost more than the launches that they save.
  static constexpr std::size_t most_steps = 512;
  /// Only a replay's launches count, and a longer group would save no more that are worth having.
  static constexpr std::size_t most_captured_steps = 2048;
  /// A full queue is cut at a chance place, where temporaries are still named, and that would need
  /// kernels of its own. So no group takes the last steps, and none starts just before those.
  static constexpr std::size_t unsettled_steps = 16;
  static constexpr std::size_t room_for_group = elementwise_group_policy::most_steps;
  /// An array from `empty` gets its memory at once, and may be dropped while its steps wait. So the
  /// queue is launched after this many of the largest, which counts as at least 4 MiB.
  static constexpr std::int64_t most_allocated = 4;
  static constexpr std::int64_t least_allocation = std::int64_t{4} << 20;
};

/// Another thread launches it when that needs one of its arrays. So queues are never destroyed, but
/// serve one `ga::fuse` after another.
template <class OnDemand = void>
class basic_thread_queue final : public step_queue {
 public:
  /// Makes an idle queue this thread's active one.
  static void open() {
    basic_thread_queue* queue = first().load();
    while (queue != nullptr && queue->is_open_.exchange(true)) queue = queue->next_;
    if (queue == nullptr) queue = new basic_thread_queue;
    const std::lock_guard lock(queue->mutex_);
    queue->recorder_ = active_recorder;
    queue->outer_ = std::exchange(active_queue, queue);
    queue->limit_ = active_recorder != nullptr ? policy::most_captured_steps : policy::first_steps;
    queue->prints_ = prints_groups();
  }

  /// Launches the rest. Returns the first error that has not been thrown.
  std::exception_ptr close() noexcept {
    launch_quietly("the function returns");
    const std::lock_guard lock(mutex_);
    frame_.stream.reset();
    active_queue = outer_;
    is_open_ = false;
    return std::exchange(failure_, nullptr);
  }

  bool serves(const recorder* capture) const { return recorder_ == capture; }

  bool add(const step_work& work, std::span<const std::byte> parameters,
           std::span<const array_ref> targets, std::span<const operand> inputs) override {
    if (const char* why = admission_.objection(work, parameters.data(), targets, inputs)) {
      launch(why);
      return false;
    }
    for (const operand& input : inputs) declare(array_behind(input), use::read);
    for (const array_ref& target : targets) declare(target, use::write);
    if (recorder_ != nullptr) require_in_range(inputs, recorder_->where);
    const std::lock_guard lock(mutex_);
    const device where = targets[0].where();
    if (where != frame_.where) launch_locked("another device");
    if (count_ >= limit_) {
      if (limit_ < policy::most_steps) limit_ *= 2;
      launch_locked("the queue is full", policy::unsettled_steps);
    }
    if (count_ == 0) frame_ = {where, stream_on(where), nullptr};
    if (count_ == steps_.size()) steps_.emplace_back();
    fill(steps_[count_], work, parameters, targets, inputs);
    ++count_;
    if (recorder_ != nullptr) ++recorder_->statements;
    return true;
  }

  array_ref promise(device where, const shape& extents, std::int64_t item_size) override {
    const layout view = contiguous_layout(extents, item_size);
    const std::int64_t bytes = view.size() * item_size;
    if (bytes == 0 || is_short(where, bytes)) return allocate(where, extents, item_size);
    promised_bytes_.fetch_add(bytes, std::memory_order_relaxed);
    if (recorder_ != nullptr) return {recorder_->allocate(where, bytes, allocation::later), view};
    return {std::make_shared<owned_buffer>(where, bytes, allocation::later), view};
  }

  void make_room(device where, std::int64_t bytes) override {
    if (is_short(where, bytes)) return launch("memory is short");
    const std::lock_guard lock(mutex_);
    if (count_ == 0) allocated_ = {};
    allocated_.largest = std::max(allocated_.largest, bytes);
    if (allocated_.bytes + bytes > policy::most_allocated * allocated_.largest) {
      launch_locked("many arrays have been allocated");
      allocated_ = {0, std::max(policy::least_allocation, bytes)};
    }
    allocated_.bytes += bytes;
  }

  bool can_inline(std::span<const operand> inputs) const override {
    return std::all_of(inputs.begin(), inputs.end(), can_be_read_anywhere) && can_compile_groups();
  }

  void launch(const char* why) override {
    const std::lock_guard lock(mutex_);
    launch_locked(why);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void launch_quietly(const char* why) noexcept override {
    const std::lock_guard lock(mutex_);
    try_launch(why);
  }

 private:
  using policy = queue_policy;

  struct allocations {
    std::int64_t bytes = 0;
    std::int64_t largest = policy::least_allocation;
  };

  /// Gives this thread, which may not be the queue's own, the state that the steps were queued in.
  class launch_scope {
   public:
    explicit launch_scope(basic_thread_queue& queue)
        : queue_(std::exchange(active_queue, nullptr)),
          recorder_(std::exchange(active_recorder, queue.recorder_)),
          frame_(std::exchange(innermost_frame, &queue.frame_)) {
      is_launching_queue = true;
    }
    ~launch_scope() {
      is_launching_queue = false;
      innermost_frame = frame_;
      active_recorder = recorder_;
      active_queue = queue_;
    }
    launch_scope(const launch_scope&) = delete;
    launch_scope& operator=(const launch_scope&) = delete;

   private:
    work_queue* queue_;
    recorder* recorder_;
    const stream_frame* frame_;
  };

  basic_thread_queue() : next_(first().load()) {
    do {
      number = next_ != nullptr ? next_->number + 1 : 1;
    } while (!first().compare_exchange_weak(next_, this));
    launcher_of_all_queues = launch_all;
  }

  static std::atomic<basic_thread_queue*>& first() {
    static constinit std::atomic<basic_thread_queue*> newest{nullptr};
    return newest;
  }

  /// A capture runs nothing, so nothing waits for its steps.
  static void launch_all(const char* why) {
    if (is_launching_queue) return;
    for (basic_thread_queue* each = first().load(); each != nullptr; each = each->next_) {
      const std::lock_guard lock(each->mutex_);
      if (each->recorder_ == nullptr) each->try_launch(why);
    }
  }

  /// Then nothing is put off, so that memory runs out at the statement that asks for too much.
  bool is_short(device where, std::int64_t bytes) const {
    return bytes > state_of<device_pool>(where).room() / 2 - promised_bytes_;
  }

  void declare(const array_ref& array, use how) const {
    if (!array.memory) return;
    if (recorder_ == nullptr) array.memory->queued.launch_others(how == use::write, number);
    declare_use(array, how);
  }

  /// Without its reading, which would count as an expression's.
  static void keep(operand& kept, const operand& input) {
    kept.memory = input.memory;
    kept.view = input.view;
    kept.is_position = input.is_position;
    kept.feeds_check = input.feeds_check;
    if (!input.table) return;
    operand source;
    keep(source, input.table->source);
    kept.table = std::make_shared<table_use>(std::move(source), index_checks(input.table->checks));
  }

  void fill(step& added, const step_work& work, std::span<const std::byte> parameters,
            std::span<const array_ref> targets, std::span<const operand> inputs) const {
    static_cast<step_work&>(added) = work;
    added.parameter_bytes = parameters.size();
    added.parameter_lines.resize(parameters.size() / sizeof(step::parameter_line) + 1);
    std::copy(parameters.begin(), parameters.end(),
              reinterpret_cast<std::byte*>(added.parameter_lines.data()));
    added.targets.clear();
    added.inputs.clear();
    added.targets.reserve(targets.size());
    added.inputs.reserve(inputs.size());
    for (const array_ref& target : targets) added.targets.emplace_back(target.memory, target.view);
    for (const operand& input : inputs) keep(added.inputs.emplace_back(), input);
    for_each_buffer(
        added, [&](buffer& each, bool writes) { each.queued.add(number, writes, launch_all); });
  }

  template <class Visit>
  static void for_each_buffer(const step& user, const Visit& visit) {
    for (const array_ref& target : user.targets) visit(*target.memory, true);
    for (const operand& input : user.inputs) {
      if (buffer* memory = array_behind(input).memory.get()) visit(*memory, false);
    }
  }

  /// Frees the temporaries that it was the last to read.
  static void release(step& done) noexcept {
    for_each_buffer(done, [](buffer& each, bool writes) { each.queued.remove(writes); });
    done.targets.clear();
    done.inputs.clear();
  }

  void try_launch(const char* why) noexcept {
    try {
      launch_locked(why);
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  /// The last `unsettled` steps stay, and maybe a few more.
  void launch_locked(const char* why, std::size_t unsettled = 0) {
    promised_bytes_.store(0, std::memory_order_relaxed);
    holds_assembly.store(false, std::memory_order_relaxed);
    if (count_ == 0) return;
    const launch_scope scope(*this);
    std::span<step> rest(steps_.data(), std::exchange(count_, 0));
    try {
      do {
        reach_.find(rest, number);
      } while (drop_dead_steps(rest));
      loop_search loops(rest.first(rest.size() - std::min(rest.size(), unsettled)), unsettled > 0);
      while (rest.size() > (unsettled > 0 ? unsettled + policy::room_for_group : 0)) {
        const std::size_t launched =
            launch_first_group(rest.first(rest.size() - unsettled), loops, why, prints_);
        if (launched == 0) break;
        for (step& done : rest.first(launched)) release(done);
        rest = rest.subspan(launched);
      }
    } catch (...) {
      for (step& lost : rest) abandon(lost);
      throw;
    }
    for (step& kept : rest) move_step(kept, steps_[count_++]);
  }

  /// Both keep memory for operands.
  static void move_step(step& from, step& to) {
    if (&from != &to) std::swap(from, to);
  }

  /// Returns whether there were any.
  bool drop_dead_steps(std::span<step>& steps) {
    std::size_t kept = 0;
    for (step& each : steps) {
      if (!is_dead(each)) {
        move_step(each, steps[kept++]);
        continue;
      }
      if (prints_) print_group({&each, 1}, "dropped", "nothing reads its results");
      release(each);
    }
    return std::exchange(steps, steps.first(kept)).size() > kept;
  }

  /// Its targets keep their old values. A new one has none, and refuses to be read.
  static void abandon(step& lost) noexcept {
    for (const array_ref& target : lost.targets) {
      if (target.memory->data == nullptr) target.memory->is_pending = true;
    }
    release(lost);
  }

  basic_thread_queue* next_;
  std::atomic<bool> is_open_{true};
  work_queue* outer_ = nullptr;
  admission admission_;
  std::atomic<std::int64_t> promised_bytes_{0};

  std::mutex mutex_;  // for all that follows
  recorder* recorder_ = nullptr;
  stream_frame frame_{device::cpu(), nullptr, nullptr};
  std::vector<step> steps_;  // the first `count_`, and spare ones
  std::size_t count_ = 0;
  std::size_t limit_ = 0;
  allocations allocated_;  // at once, while steps were waiting
  bool prints_ = false;
  reach_finder reach_;
  std::exception_ptr failure_;
};
using thread_queue = basic_thread_queue<>;

}  // namespace gpuarray::detail
