// What a capture leaves for its replays, and the check that a replay would still be right.
#pragma once

#include <gpuarray/core/region_set.hpp>
#include <gpuarray/eval/operands.hpp>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// Tells the user which array is meant, since its name is not known.
struct array_mention {
  layout view;
  std::int64_t kernel = 0;

  friend std::string to_string(const array_mention& array) {
    return message({"the array of shape ", array.view.extents, " and ", array.view.item_size,
                    "-byte elements that the graph first uses in its statement ",
                    array.kernel + 1});
  }
};

/// A buffer that the graph keeps alive.
class recorded_buffer {
 public:
  recorded_buffer(std::shared_ptr<buffer> memory, const array_mention& first)
      : whole(std::move(memory), {}), mention(first) {
    ++whole.memory->keepers;
  }
  ~recorded_buffer() { --whole.memory->keepers; }
  recorded_buffer(const recorded_buffer&) = delete;
  recorded_buffer& operator=(const recorded_buffer&) = delete;

  /// How many arrays and views have it. Expressions and scalars look after their own values.
  long holders() const {
    return whole.memory.use_count() - whole.memory->keepers - whole.memory->writes.readers();
  }

  array_ref whole;  // only its buffer matters
  array_mention mention;
  use how = use::read;
  region_set written;
  bool reads_old_values = false;
  /// If the statements would give an array new memory where the graph writes this, how many may
  /// hold it. Any more would expect to keep the old values.
  long most_holders = 0;
};

struct handle_binding {
  const buffer* memory = nullptr;
  layout view = {};

  friend bool operator==(const handle_binding&, const handle_binding&) = default;
};

struct recorded_handle {
  std::shared_ptr<handle_watch> watch;
  array_mention mention;
  handle_binding expected = {};
  handle_kind kind_before = {};
  handle_kind kind_after = {};

  /// Null if it is gone.
  array_ref* current() {
    while (watch->handle == nullptr && watch->successor) watch = std::shared_ptr(watch->successor);
    return watch->handle;
  }

  handle_binding binding() {
    if (const array_ref* now = current()) return {now->memory.get(), now->view};
    return {watch->last_memory, watch->last_view};
  }

  void expect_current() {
    expected = binding();
    mention.view = expected.view;
    if (const array_ref* now = current()) kind_before = kind_after = now->kind;
  }
};

struct recorded_counter {
  std::shared_ptr<replayed_counter> counter;
  std::uint64_t seed = 0;
  std::uint64_t* base = nullptr;  // its value at the start of a replay, on the device
  std::uint64_t taken = 0;        // by one replay
};

struct recorded_call {
  void (*call)(const void*);
  std::shared_ptr<const void> action;
};

struct recording {
  std::vector<recorded_counter> counters;
  std::deque<recorded_buffer> buffers;
  std::vector<recorded_handle> handles;
  /// Those of expressions that were built before the capture.
  std::vector<operand> lazy_operands;
  std::vector<recorded_call> cpu_steps;
  std::shared_ptr<index_checks> checks;
  std::shared_ptr<void> plans;
  std::int64_t kernels = 0;
};

[[noreturn]] inline void refuse_shared(const array_mention& array) {
  fail<value_error>({array,
                     " is shared with another array or view, which would keep its values under "
                     "`u = ...`, while a graph writes in place; give the other a copy(), or write "
                     "ga::assign(u, ...) to change both"});
}

/// Whether it may write what an expression from outside reads, so that only one replay is right.
inline bool may_make_itself_stale(const recording& work) {
  for (const operand& input : work.lazy_operands) {
    if (!input.memory) continue;
    if (input.memory->listing.may_have_aliases()) return true;
    for (const recorded_buffer& each : work.buffers) {
      if (each.whole.memory == input.memory && each.how == use::write) return true;
    }
  }
  return false;
}

/// Throws unless a replay gives what the statements would if they ran now.
inline void require_replayable(recording& work) {
  for (recorded_handle& each : work.handles) {
    if (each.binding() == each.expected) continue;
    fail<value_error>(
        {each.mention,
         " was rebound or swapped, or moved from, after the capture; write to it in place with "
         "ga::assign, set or fill, or capture again"});
  }
  for (const recorded_counter& each : work.counters) {
    if (each.counter->seed == each.seed && !each.counter->is_left) continue;
    fail<value_error>(
        {"a generator that the graph draws from was swapped or given another seed after the "
         "capture; capture again"});
  }
  for (const operand& input : work.lazy_operands) require_unwritten(input);
  for (const recorded_buffer& each : work.buffers) {
    buffer& memory = *each.whole.memory;
    if (each.reads_old_values && memory.is_pending) refuse_pending(each.mention.view.extents);
    if (each.most_holders == 0) continue;
    if (each.holders() > each.most_holders || !memory.listing.aliases().empty()) {
      refuse_shared(each.mention);
    }
  }
}

}  // namespace gpuarray::detail
