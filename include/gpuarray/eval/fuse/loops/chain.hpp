// The pass that runs small steps in one block, which saves the launch of each.
#pragma once

#include <gpuarray/eval/fuse/loops/chain_scratch.hpp>
#include <gpuarray/eval/fuse/loops/step_code.hpp>
#include <gpuarray/kernel/loops/chain.hpp>
#include <gpuarray/schedule/plan.hpp>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace gpuarray::detail {

struct chain_costs {
  /// Of a link with a single element: its addresses, a load, a store and a barrier.
  static constexpr double link_ns = 500;
  static constexpr double reducing_link_ns = 1100;
  /// The instructions that each word of an operand stands for, if neighbouring threads take
  /// neighbours; and that the whole operand does, if not.
  static constexpr int coalesced_word = 6;
  static constexpr int scattered_operand = 64;
  /// No step beyond this size could be worth a place, and a link counts in 16 bits.
  static constexpr std::int64_t largest_step = 1 << 15;
  /// The statements that one kernel has code for, and how far past a chain they are collected. The
  /// next chains of a loop then find their kernel compiled.
  static constexpr std::size_t most_kinds = 32;
  static constexpr std::size_t look_ahead = 128;
};

/// One step, laid over rows and columns.
template <class OnDemand = void>
struct basic_chain_layout {
  plan loops;
  chain_fold fold{};
  std::int64_t threads = 0;  // 0 if it does not suit a chain
  double ns = 0;

  static bool may_suit(const step& work) {
    return element_count(work.extents) <= chain_costs::largest_step && can_repeat(work) &&
           step_code::of(work).term_layout().alignment <= widest_access &&
           (work.kind != step_kind::reduction ||
            work.reduction->on_gpu.state_size <= chain_policy::most_state_bytes);
  }

  /// A bound on `ns` that needs no layout.
  static double least_ns(const step& work, const gpu_rates& gpu) {
    std::int64_t instructions = step_code::of(work).instructions(gpu);
    for (std::size_t slot = 0; slot < operand_count(work); ++slot) {
      instructions += std::min<std::int64_t>(coalesced(operand_of(work, slot).view.item_size),
                                             chain_costs::scattered_operand);
    }
    return time_of(work, instructions);
  }

  basic_chain_layout(const step& work, const gpu_rates& gpu)
      : loops(work.extents, 0, operand_count(work)) {
    for (int slot = 0; slot < loops.count(); ++slot) {
      const array_ref& array = operand_of(work, static_cast<std::size_t>(slot));
      loops.set(slot, array.view, !array.memory);
    }
    const bool is_reduction = work.kind == step_kind::reduction;
    simplify(loops, is_reduction ? 1 : 0);
    if (loops.rank > 2 || axis_to_split(loops, INT_MAX / 4, {}) >= 0) return;
    is_reduction ? lay_out_reduction() : lay_out_rows();
    // A reduction without lanes has its threads go down the results.
    const int along = is_reduction && fold.lane_shift == 0 ? 1 : 0;
    std::int64_t instructions = step_code::of(work).instructions(gpu);
    for (const plan_operand& each : loops.operands) {
      const bool is_scattered = !each.is_position && magnitude(each.stride[along]) > 2;
      instructions += is_scattered ? chain_costs::scattered_operand : coalesced(each.item_size);
    }
    ns = time_of(work, instructions);
  }

 private:
  static constexpr std::int64_t most_threads = chain_policy::most_threads;

  static std::int64_t coalesced(std::int64_t item_size) {
    return chain_costs::coalesced_word * divide_up(item_size, 4);
  }

  static double time_of(const step& work, std::int64_t instructions) {
    const bool is_reduction = work.kind == step_kind::reduction;
    return (is_reduction ? chain_costs::reducing_link_ns : chain_costs::link_ns) +
           static_cast<double>(element_count(work.extents) * instructions) /
               gpu_rates::instructions_per_ns;
  }

  void lay_out_rows() {
    threads = std::min(loops.size(), most_threads);
    if (loops.extent[0] <= most_threads) return;
    if (loops.rank == 2) return loops.swap_axes(0, 1);
    loops.extent[0] = most_threads;
    for (plan_operand& each : loops.operands) each.stride[1] = each.stride[0] * most_threads;
  }

  /// The results go down the rows.
  void lay_out_reduction() {
    if (loops[0].stride[0] != 0) loops.swap_axes(0, 1);
    if (loops[0].stride[0] != 0) return;
    const std::int64_t results = loops[0].stride[1] != 0 ? loops.extent[1] : 1;
    const std::int64_t length = loops.extent[0] * loops.extent[1] / results;
    fold = {static_cast<uint32>(results), static_cast<uint32>(length), 0};
    while ((results << (fold.lane_shift + 1)) <= most_threads &&
           (std::int64_t{chain_policy::group_size} << fold.lane_shift) < length) {
      ++fold.lane_shift;
    }
    threads = std::min(results << fold.lane_shift, most_threads);
  }
};
using chain_layout = basic_chain_layout<>;

/// A compiled kernel serves every chain whose statements it has.
template <class OnDemand = void>
class basic_chain_kernels {
 public:
  struct entry {
    std::vector<const step_code*> kinds;
    std::unique_ptr<basic_loop_kernel<OnDemand>> kernel;
    entry* next;

    std::size_t place_of(const step_code* code) const {
      return static_cast<std::size_t>(std::find(kinds.begin(), kinds.end(), code) - kinds.begin());
    }
  };

  static const entry& find(std::span<const step_code* const> kinds, std::span<const step> later) {
    static std::mutex searching;
    static entry* first = nullptr;
    const std::lock_guard lock(searching);
    for (const entry* each = first; each != nullptr; each = each->next) {
      const auto is_known = [&](const step_code* code) {
        return each->place_of(code) < each->kinds.size();
      };
      if (std::all_of(kinds.begin(), kinds.end(), is_known)) return *each;
    }
    auto made = std::make_unique<entry>(entry{{kinds.begin(), kinds.end()}, nullptr, first});
    for (const step& each : later.first(std::min(later.size(), chain_costs::look_ahead))) {
      if (made->kinds.size() == chain_costs::most_kinds || !chain_layout::may_suit(each)) continue;
      const step_code* code = &step_code::of(each);
      if (made->place_of(code) == made->kinds.size()) made->kinds.push_back(code);
    }
    std::string text = "#include <gpuarray/kernel/loops/chain.hpp>\n";
    std::string name = "chain_kernel<";
    for (std::size_t index = 0; index < made->kinds.size(); ++index) {
      const bool is_reduction = made->kinds[index]->is_reduction();
      text += made->kinds[index]->source(index);
      name += message({index > 0 ? ", " : "", is_reduction ? "step" : "chain_step<step", index,
                       is_reduction ? "" : ">"});
    }
    made->kernel = std::make_unique<basic_loop_kernel<OnDemand>>(text, name + ">", "chain_tape");
    return *(first = made.release());
  }
};

template <class OnDemand = void>
class basic_chain_group final : public step_group {
 public:
  /// False if even the quickest links could not make it the best offer.
  static bool may_win(const waiting_steps& waiting) {
    const std::span<const step> needed = waiting.steps.first(waiting.offered + 1);
    if (!std::all_of(needed.begin(), needed.end(), chain_layout::may_suit)) return false;
    const gpu_rates& gpu = state_of<gpu_rates>(waiting.where);
    double saved = -gpu_rates::launch_ns();
    std::size_t group_start = 0;
    for (std::size_t count = 0; count < waiting.steps.size(); ++count) {
      const step& next = waiting.steps[count];
      if (count >= needed.size() && !chain_layout::may_suit(next)) break;
      if (starts_group(waiting.steps, count, group_start)) saved += gpu_rates::launch_ns();
      saved -= chain_layout::least_ns(next, gpu);
      if (saved > 0) return true;
      if (saved < -most_loss()) break;
    }
    return false;
  }

  /// Takes the first steps for as long as that saves time.
  explicit basic_chain_group(const waiting_steps& waiting)
      : step_group(waiting.steps.first(0), "a chain in one block"), waiting_(waiting.steps) {
    const gpu_rates& gpu = state_of<gpu_rates>(waiting.where);
    boundary = "the next step is too large for a chain";
    double saved = -gpu_rates::launch_ns();
    double most_saved = 0;
    std::size_t group_start = 0;
    for (const step& next : waiting_) {
      if (!chain_layout::may_suit(next)) break;
      const chain_layout laid(next, gpu);
      if (laid.threads == 0) break;
      const std::size_t count = order_.size();
      if (starts_group(waiting_, count, group_start)) saved += gpu_rates::launch_ns();
      saved -= laid.ns;
      if (saved < most_saved - most_loss()) break;
      if (!add(next, laid)) {
        boundary = "the chain is full";
        break;
      }
      // A step that would have joined the last one's kernel goes with it, or neither does.
      if (saved > most_saved || (group_start < steps.size() && saved > 0)) {
        most_saved = std::max(most_saved, saved);
        steps = waiting_.first(count + 1);
      }
    }
    if (steps.size() > 2 && only_feeds_next(steps.back())) steps = steps.first(steps.size() - 1);
  }

  void launch() override {
    order_.resize(steps.size());
    const std::size_t used = *std::max_element(order_.begin(), order_.end()) + std::size_t{1};
    const std::size_t end = used < links_.size() ? links_[used].start : end_;
    links_.resize(used);
    kinds_.resize(links_.back().kinds_so_far);
    const auto& compiled =
        basic_chain_kernels<OnDemand>::find(span_of(kinds_), waiting_.subspan(steps.size()));

    chain_scratch scratch(steps);
    used_arrays arrays;
    std::int64_t threads = 32;
    std::int64_t state_bytes = 0;
    for (const link& each : links_) {
      const step& work = *each.work;
      item_at<chain_link>(each.start).kind =
          static_cast<uint16>(compiled.place_of(&step_code::of(work)));
      for (std::size_t slot = 0; slot < operand_count(work); ++slot) {
        auto& base =
            item_at<chain_operand>(first_operand(each) + slot * sizeof(chain_operand)).base;
        base =
            scratch.address(arrays, operand_of(work, slot), reinterpret_cast<std::intptr_t>(base),
                            slot < work.targets.size() ? use::write : use::read);
      }
      while (threads < each.threads) threads *= 2;
      if (work.kind == step_kind::reduction) state_bytes = chain_policy::most_state_bytes;
    }
    for (std::size_t index = 0; index < order_.size(); ++index) {
      item_at<uint16>(end + index * sizeof(uint16)) =
          static_cast<uint16>(links_[order_[index]].start);
    }
    tape_.order = static_cast<uint32>(end);
    tape_.length = static_cast<uint32>(order_.size());
    tape_.shared_offset = static_cast<uint32>(threads * state_bytes);
    parameter_block parameter;
    parameter.add(&tape_);
    compiled.kernel->run(steps[0].where(), parameter,
                         {1, threads, threads * state_bytes + chain_tape::capacity});
  }

 private:
  struct link {
    const step* work;
    std::size_t start;
    std::int64_t threads;
    std::size_t kinds_so_far;
  };

  /// At the end of a chain, its result would need memory of its own.
  static bool only_feeds_next(const step& work) {
    return work.targets.size() == 1 && work.targets[0].memory->data == nullptr &&
           work.reach[0] == 1;
  }

  /// A slow step is still worth its place between quick ones, up to the launches around it.
  static double most_loss() { return 2 * gpu_rates::launch_ns(); }

  /// Whether a step would need a launch of its own, in which case it becomes `group_start`. Steps
  /// of one shape share a kernel anyway, unless one reads or writes across the lanes.
  static bool starts_group(std::span<const step> all, std::size_t index, std::size_t& group_start) {
    const step& next = all[index];
    for (const step& earlier : all.subspan(group_start, index - group_start)) {
      if (earlier.kind != step_kind::elementwise || next.kind != step_kind::elementwise ||
          earlier.extents != next.extents || crosses_lanes(earlier, next) ||
          crosses_lanes(next, earlier)) {
        group_start = index;
        break;
      }
    }
    return group_start == index;
  }

  static bool crosses_lanes(const step& writer, const step& other) {
    for (const array_ref& target : writer.targets) {
      for (std::size_t slot = 0; slot < operand_count(other); ++slot) {
        const array_ref& array = operand_of(other, slot);
        if (!is_same_lane(target, array) && may_meet(target, array)) return true;
      }
    }
    return false;
  }

  static bool is_same_statement(const step& a, const step& b) {
    if (a.targets[0].memory != b.targets[0].memory || code_identity(a) != code_identity(b)) {
      return false;
    }
    for (std::size_t slot = 0; slot < operand_count(a); ++slot) {
      const array_ref& first = operand_of(a, slot);
      const array_ref& second = operand_of(b, slot);
      if (first.memory != second.memory || first.view.offset != second.view.offset ||
          first.view != second.view) {
        return false;
      }
    }
    return a.extents == b.extents && a.reduced_axes == b.reduced_axes &&
           step_code::of(a).has_same_term(a, b);
  }

  static std::size_t first_operand(const link& each) {
    return each.start + sizeof(chain_link) +
           (each.work->kind == step_kind::reduction ? sizeof(chain_fold) : 0);
  }

  template <class T>
  T& item_at(std::size_t offset) {
    return *reinterpret_cast<T*>(tape_.bytes + offset);
  }

  /// Returns false if there is no room. An operand's base is its offset until the launch.
  bool add(const step& work, const chain_layout& laid) {
    const std::size_t room = chain_tape::capacity - (order_.size() + 1) * sizeof(uint16);
    if (end_ > room) return false;
    for (std::size_t index = 0; index < links_.size(); ++index) {
      if (!is_same_statement(*links_[index].work, work)) continue;
      order_.push_back(index);
      return true;
    }
    const step_code& code = step_code::of(work);
    if (std::find(kinds_.begin(), kinds_.end(), &code) == kinds_.end()) kinds_.push_back(&code);
    const link added{&work, end_, laid.threads, kinds_.size()};
    const std::size_t term = first_operand(added) + operand_count(work) * sizeof(chain_operand);
    const std::size_t end =
        (term + code.term_layout().size() + widest_access - 1) / widest_access * widest_access;
    if (end > room || kinds_.size() > chain_costs::most_kinds) return false;

    const std::int64_t size =
        code.is_reduction() ? chain_policy::most_threads : element_count(work.extents);
    item_at<chain_link>(end_) = {divider::by(static_cast<uint32>(laid.loops.extent[0])),
                                 static_cast<uint16>(size), 0};
    if (code.is_reduction()) item_at<chain_fold>(end_ + sizeof(chain_link)) = laid.fold;
    std::size_t place = first_operand(added);
    for (const plan_operand& each : laid.loops.operands) {
      item_at<chain_operand>(place) = {displaced(nullptr, each.address),
                                       static_cast<int>(each.stride[0] * each.item_size),
                                       static_cast<int>(each.stride[1] * each.item_size)};
      place += sizeof(chain_operand);
    }
    code.write_term(work, tape_.bytes + term);
    end_ = end;
    order_.push_back(links_.size());
    links_.push_back(added);
    return true;
  }

  std::span<const step> waiting_;
  chain_tape tape_{};
  std::size_t end_ = 0;  // of the links on the tape
  std::vector<link> links_;
  std::vector<std::size_t> order_;  // a link for each step
  std::vector<const step_code*> kinds_;
};

template <class OnDemand = void>
std::unique_ptr<step_group> chain_small_steps(waiting_steps& waiting) {
  if (!waiting.can_compile || !basic_chain_group<OnDemand>::may_win(waiting)) return nullptr;
  auto group = std::make_unique<basic_chain_group<OnDemand>>(waiting);
  if (group->steps.size() < 2) return nullptr;
  return group;
}

}  // namespace gpuarray::detail
