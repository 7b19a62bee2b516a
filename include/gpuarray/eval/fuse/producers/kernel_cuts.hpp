// Shares out among kernels the steps that are not inlined. A kernel's members have one shape. It
// stores those that something else may read, and reduces along one set of axes.
#pragma once

#include <gpuarray/eval/fuse/producers/inlining.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

struct kernel_cut_policy {
  static constexpr std::size_t most_members = 16;
  /// Of all members, before equal ones are merged. A reduction gets fewer, since its kernel does
  /// not keep a stencil's values in registers.
  static constexpr int most_loads = 40;
  static constexpr int most_reducing_loads = 16;
};

struct fused_kernel {
  std::vector<std::size_t> members;
  std::vector<std::size_t> reductions;  // among them
  int loads = 0;
  std::int64_t state_bytes = 0;  // at most
  bool is_crosswise = false;
  /// It does what joining elementwise steps cannot.
  bool gains = false;
};

template <class OnDemand = void>
class basic_kernel_cuts {
 public:
  inlining_plan inlining;
  std::vector<fused_kernel> kernels;
  /// Of the steps that the kernels stand for.
  std::size_t size = 0;
  const char* boundary = "the pass looks no further";

  /// It stops after the first kernel that leaves no inlined step still to be read.
  basic_kernel_cuts(std::span<const step> steps, bool has_slow_doubles)
      : inlining(steps, has_slow_doubles) {
    std::size_t last_reader = 0;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const expanded_step& own = inlining.decide(index);
      if (own.is_inlined()) {
        last_reader = std::max(last_reader, own.last_reader);
        continue;
      }
      if (const char* why = kernels.empty() ? "" : obstacle(kernels.back(), index)) {
        if (!kernels.empty() && size == kernels.back().members.back() + 1) {
          boundary = why;
          break;
        }
        kernels.emplace_back().members.reserve(policy::most_members);
      }
      add_member(kernels.back(), index);
      if (last_reader <= index) size = index + 1;
    }
  }

  bool gains() const {
    return std::any_of(kernels.begin(), kernels.end(),
                       [](const fused_kernel& kernel) { return kernel.gains; });
  }

  /// Whether it is one step, as that runs outside `ga::fuse`.
  bool is_lone(const fused_kernel& kernel) const {
    return kernel.members.size() == 1 && !inlining[kernel.members[0]].has_inlined;
  }

  /// The last step before `reader` that writes some of `array`, and which target that is.
  struct origin {
    std::size_t step = expanded_step::nowhere;
    std::size_t target = 0;
  };

  origin origin_of(std::size_t reader, const array_ref& array) const {
    while (reader-- > 0) {
      const std::vector<array_ref>& targets = inlining.steps[reader].targets;
      for (std::size_t target = 0; target < targets.size(); ++target) {
        if (may_meet(targets[target], array)) return {reader, target};
      }
    }
    return {};
  }

  bool must_store(const fused_kernel& kernel, std::size_t member, std::size_t target) const {
    const step& writer = inlining.steps[member];
    const array_ref& array = writer.targets[target];
    for (const std::size_t later : kernel.members) {
      if (later > member && may_write(inlining.steps[later], array)) return false;
    }
    const std::size_t last = kernel.members.back();
    if (writer.must_store(target, last - member)) return true;
    // An inlined step may read it from a later kernel.
    for (std::size_t later = last + 1; later < size; ++later) {
      if (inlining[later].reads_buffer(array.memory.get())) return true;
    }
    return false;
  }

  bool writes_aside(const fused_kernel& kernel, const array_ref& target) const {
    for (const std::size_t member : kernel.members) {
      for (const memory_read& read : inlining[member].reads) {
        if (overwrites(target, read)) return true;
      }
    }
    return false;
  }

 private:
  using policy = kernel_cut_policy;

  static std::int64_t with_state(std::int64_t bytes, const step& reduction) {
    const std::int64_t own = reduction.reduction->on_gpu.state_size;
    const std::int64_t alignment = std::min<std::int64_t>(own & -own, widest_access);
    return divide_up(bytes, alignment) * alignment + own;
  }

  void add_member(fused_kernel& kernel, std::size_t index) const {
    const step& one = inlining.steps[index];
    const expanded_step& own = inlining[index];
    if (one.kind == step_kind::reduction) {
      kernel.reductions.push_back(index);
      kernel.state_bytes = with_state(kernel.state_bytes, one);
    }
    kernel.members.push_back(index);
    kernel.loads += own.loads;
    kernel.is_crosswise |= own.is_crosswise;
    const bool is_joined = kernel.members.size() > 1 || own.has_inlined;
    const bool is_mapped = own.is_mapped || inlining[kernel.members[0]].is_mapped;
    kernel.gains |=
        own.has_inlined_across || (is_joined && (is_mapped || !kernel.reductions.empty()));
  }

  const char* obstacle(const fused_kernel& kernel, std::size_t index) const {
    const step& first = inlining.steps[kernel.members[0]];
    const step& next = inlining.steps[index];
    const expanded_step& own = inlining[index];
    if (!inlining[kernel.members[0]].has_formula) return "the last step has a kernel of its own";
    if (!own.has_formula) return "the next step has a kernel of its own";
    if (next.extents != first.extents) return "the next step has another shape";
    bool shares_an_array = false;
    std::size_t arrays = 0;
    for (const std::size_t member : kernel.members) {
      if (const char* why = hazard(member, index)) return why;
      const auto count = [&](const array_ref& array) {
        const bool is_shared = own.reads_buffer(array.memory.get());
        shares_an_array |= is_shared;
        arrays += is_shared ? 0 : 1;
      };
      inlining[member].for_each_array(count);
      for (const array_ref& target : inlining.steps[member].targets) count(target);
    }
    const bool reduces = next.kind == step_kind::reduction || !kernel.reductions.empty();
    const int most_loads = reduces ? policy::most_reducing_loads : policy::most_loads;
    if (kernel.members.size() == policy::most_members || kernel.loads + own.loads > most_loads ||
        arrays > 2 * inlining_policy::most_arrays) {
      return "a kernel takes no more arrays";
    }
    const bool is_special = reduces || own.is_mapped || inlining[kernel.members.back()].is_mapped;
    if (is_special && (kernel.is_crosswise || own.is_crosswise)) return "an array is transposed";
    const bool is_small = element_count(next.extents) <= elementwise_group_policy::small_size;
    if (is_special && !shares_an_array && !is_small) return "the next step shares no array";
    if (next.kind != step_kind::reduction) {
      const bool repeats = reduces && !is_small && reads_repeats(kernel.reductions[0]);
      return repeats ? "a reduction reads its elements many times" : nullptr;
    }
    if (!is_small && reads_repeats(index)) return "a reduction reads its elements many times";
    return kernel.reductions.empty() ? nullptr : obstacle_to_sharing(kernel, next);
  }

  const char* hazard(std::size_t member, std::size_t index) const {
    const step& earlier = inlining.steps[member];
    const step& next = inlining.steps[index];
    const bool has_reduction =
        earlier.kind == step_kind::reduction || next.kind == step_kind::reduction;
    for (const array_ref& target : earlier.targets) {
      for (const memory_read& read : inlining[index].reads) {
        if (earlier.kind == step_kind::reduction && may_meet(target, *read.array))
          return "the next step reads the result of a reduction";
        if (overwrites(target, read)) return "the next step reads a result at other places";
      }
      for (const array_ref& written : next.targets) {
        if (may_meet(target, written) && (has_reduction || !is_same_lane(target, written)))
          return "the next step writes a result at other places";
      }
    }
    for (const array_ref& target : next.targets) {
      for (const memory_read& read : inlining[member].reads) {
        // What only an inlined step reads is kept safe by writing aside.
        const bool is_in_the_way = next.kind == step_kind::reduction
                                       ? may_meet(target, *read.array)
                                       : !read.is_inlined && overwrites(target, read);
        if (is_in_the_way) return "the next step writes an input at other places";
      }
    }
    return nullptr;
  }

  /// Windows and pairs have kernels that share what they read.
  bool reads_repeats(std::size_t reduction) const {
    const step& one = inlining.steps[reduction];
    for (const operand& input : one.inputs) {
      if (!input.memory) continue;
      const byte_range range = bytes_spanned(input.view);
      if (2 * (range.last - range.first) >= element_count(one.extents) * input.view.item_size)
        return false;
    }
    return true;
  }

  const char* obstacle_to_sharing(const fused_kernel& kernel, const step& next) const {
    const step& first = inlining.steps[kernel.reductions[0]];
    if (next.reduced_axes != first.reduced_axes) return "the next reduction has other axes";
    const bool fits = with_state(kernel.state_bytes, next) + widest_access <=
                      std::int64_t{reduction_policy::most_state_bytes};
    return fits ? nullptr : "a kernel has no room for more reducers";
  }
};
using kernel_cuts = basic_kernel_cuts<>;

}  // namespace gpuarray::detail
