// Runs several statements strip by strip. Each thread takes a whole strip through all of them, one
// statement behind the thread that has the strip before.
#pragma once

#include <gpuarray/backend/cpu/blocks.hpp>
#include <gpuarray/schedule/strips.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

struct cpu_work {
  cpu_loop_function loop;
  std::shared_ptr<const void> term;
};

template <class OnDemand = void>
class basic_strip_runner {
 public:
  /// Nothing outside the plans reads a space that `is_temporary`.
  basic_strip_runner(std::vector<strip_plan> plans, std::vector<cpu_work> work,
                     const std::vector<bool>& is_temporary)
      : plans_(std::move(plans)), work_(std::move(work)), schedule_(span_of(plans_)) {
    progress_.resize(static_cast<std::size_t>(schedule_.strips + 1) * plans_.size());
    constexpr std::int64_t strips_per_task = 64;
    parallel_for(divide_up(schedule_.strips, strips_per_task), [&](std::int64_t task) {
      const std::int64_t end = std::min((task + 1) * strips_per_task, schedule_.strips);
      for (std::int64_t count = task * strips_per_task + 1; count <= end; ++count) {
        schedule_.find_progress(count, {&progress_[place_of(count, 0)], plans_.size()});
      }
    });
    spaces_.resize(is_temporary.size());
    for (address_space space = 0; space < spaces_.size(); ++space) {
      if (is_temporary[space]) try_window(space);
    }
  }
  basic_strip_runner(const basic_strip_runner&) = delete;
  basic_strip_runner& operator=(const basic_strip_runner&) = delete;
  ~basic_strip_runner() = default;

  /// The others live in each thread's scratch memory.
  bool needs_memory(address_space space) const { return spaces_[space].window_bytes == 0; }
  void set_memory(address_space space, std::int64_t address) { spaces_[space].address = address; }

  void run() const {
    team shared(plans_.size(), scratch_bytes_);
    parallel_for(std::min<std::int64_t>(cpu_threads(), schedule_.strips), [&](std::int64_t) {
      if (shared.next_strip >= schedule_.strips) return;
      try {
        const host_memory scratch(scratch_bytes_);
        for (std::int64_t strip = shared.next_strip++; strip < schedule_.strips;
             strip = shared.next_strip++) {
          run_strip(strip, shared, scratch.data());
        }
      } catch (...) {
        shared.abandon();
        throw;
      }
    });
  }

 private:
  struct space_place {
    std::int64_t address = 0;
    /// In scratch memory, of the part that one strip touches.
    std::int64_t window_start = 0;
    std::int64_t window_bytes = 0;
    std::size_t writer = 0;
  };

  /// What the threads share. Strips are taken in order, so whatever a thread waits for is running.
  struct team {
    static constexpr std::int64_t abandoned = INT64_MAX / 2;

    std::atomic<std::int64_t> next_strip{0};
    std::vector<std::atomic<std::int64_t>> finished;  // the strips of each plan
    host_memory carried;                              // of each window, for the next strip

    team(std::size_t plans, std::int64_t scratch_bytes) : finished(plans), carried(scratch_bytes) {}

    bool wait_for_turn(std::size_t plan, std::int64_t strip) const {
      std::int64_t seen = finished[plan];
      for (; seen < strip; seen = finished[plan]) finished[plan].wait(seen);
      return seen < abandoned;
    }
    void pass_turn(std::size_t plan) {
      ++finished[plan];
      finished[plan].notify_all();
    }
    void abandon() {
      next_strip = abandoned;
      for (std::atomic<std::int64_t>& count : finished) {
        count = abandoned;
        count.notify_all();
      }
    }
  };

  /// What a strip touches of a space, and where the strips before it stopped writing.
  struct window {
    std::int64_t first = INT64_MAX;
    std::int64_t end = INT64_MIN;
    std::int64_t written = INT64_MIN;

    std::int64_t carried_bytes() const { return written > first ? written - first : 0; }
  };

  std::size_t place_of(std::int64_t strips, std::size_t plan) const {
    return static_cast<std::size_t>(strips) * plans_.size() + plan;
  }
  std::int64_t done_after(std::int64_t strips, std::size_t plan) const {
    return progress_[place_of(std::min(strips, schedule_.strips), plan)];
  }

  window window_of(address_space space, std::int64_t strip) const {
    window found;
    for (std::size_t plan = 0; plan < plans_.size(); ++plan) {
      for (const strip_use& use : schedule_.uses[plan]) {
        if (use.space != space) continue;
        found.first = std::min(found.first, use.lowest_from(done_after(strip, plan)));
        found.end = std::max(found.end, use.end_of(done_after(strip + 1, plan)));
        if (use.writes) found.written = use.end_of(done_after(strip, plan));
      }
    }
    found.first -= found.first % static_cast<std::int64_t>(host_memory::alignment);
    return found;
  }

  /// A space gets a window if only its first use writes, and little is carried between strips.
  void try_window(address_space space) {
    const strip_use* written = nullptr;
    space_place& place = spaces_[space];
    for (std::size_t plan = 0; plan < plans_.size(); ++plan) {
      for (const strip_use& use : schedule_.uses[plan]) {
        if (use.space != space) continue;
        if (use.writes != (written == nullptr) || (!use.writes && plan == place.writer)) return;
        if (!use.writes) continue;
        written = &use;
        place.writer = plan;
      }
    }
    if (written == nullptr || plans_[place.writer].loops.is_masked) return;
    const std::int64_t per_strip = (written->whole.last - written->whole.first) / schedule_.strips;
    std::int64_t widest = 0;
    for (std::int64_t strip = 0; strip < schedule_.strips; ++strip) {
      const window each = window_of(space, strip);
      if (each.end > each.first) widest = std::max(widest, each.end - each.first);
      if (each.carried_bytes() > 2 * per_strip || widest > 8 * per_strip) return;
    }
    constexpr auto line = static_cast<std::int64_t>(host_memory::alignment);
    place.window_bytes = divide_up(widest, line) * line;
    place.window_start = std::exchange(scratch_bytes_, scratch_bytes_ + place.window_bytes);
  }

  void run_strip(std::int64_t strip, team& shared, std::byte* scratch) const {
    std::vector<std::int64_t> origins(spaces_.size());
    for (address_space space = 0; space < spaces_.size(); ++space) {
      const auto start = reinterpret_cast<std::intptr_t>(scratch) + spaces_[space].window_start;
      origins[space] =
          needs_memory(space) ? spaces_[space].address : start - window_of(space, strip).first;
    }
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      const strip_plan& own = plans_[index];
      for_each_box(own.loops, done_after(strip, index), done_after(strip + 1, index),
                   [&](plan& box) {
                     for (std::size_t each = 0; each < own.spaces.size(); ++each) {
                       box.operands[each].address += origins[own.spaces[each]];
                     }
                     merge_axes(box);
                     run_on_cpu(box, work_[index].loop, work_[index].term.get());
                   });
      if (!shared.wait_for_turn(index, strip)) return;
      for (address_space space = 0; space < spaces_.size(); ++space) {
        if (needs_memory(space) || spaces_[space].writer != index) continue;
        carry(space, strip, origins[space], shared.carried.data() + spaces_[space].window_start);
      }
      shared.pass_turn(index);
    }
  }

  /// Takes in what earlier strips wrote for this one, and leaves the same for the next.
  void carry(address_space space, std::int64_t strip, std::int64_t origin, std::byte* kept) const {
    if (const window own = window_of(space, strip); own.carried_bytes() > 0) {
      std::memcpy(as_pointer(origin + own.first), kept,
                  static_cast<std::size_t>(own.carried_bytes()));
    }
    if (const window next = window_of(space, strip + 1); next.carried_bytes() > 0) {
      std::memcpy(kept, as_pointer(origin + next.first),
                  static_cast<std::size_t>(next.carried_bytes()));
    }
  }

  std::vector<strip_plan> plans_;
  std::vector<cpu_work> work_;
  strip_schedule schedule_;
  std::vector<std::int64_t> progress_;  // of each plan, after each count of strips
  std::vector<space_place> spaces_;
  std::int64_t scratch_bytes_ = 0;
};
using strip_runner = basic_strip_runner<>;

}  // namespace gpuarray::detail
