// A step as the kernels of loops and chains take it: its operands, its source and its cost.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/formula_source.hpp>
#include <gpuarray/backend/gpu/nvrtc/generated_kernels.hpp>
#include <gpuarray/eval/fuse/elementwise_group.hpp>
#include <gpuarray/eval/fuse/lasting_cache.hpp>
#include <gpuarray/ir/weight.hpp>
#include <gpuarray/runtime/array_use.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// Equal for steps that have the same types. Null for a call that no formula can stand for.
inline const void* code_identity(const step& work) {
  if (work.kind == step_kind::reduction) return work.reduction;
  if (work.kind == step_kind::elementwise) return work.loops.family;
  static constexpr std::uint64_t of_calls[2][widest_access + 1] = {};
  const bool has_formula = work.is_zeros() || (work.is_copy() && is_movable(work.inputs[0].view));
  if (!has_formula || !is_movable(work.targets[0].view)) return nullptr;
  return &of_calls[work.is_zeros() ? 0 : 1][work.targets[0].view.item_size];
}

/// A gather may assume that its kernel writes none of its tables, and holds their addresses.
inline bool can_repeat(const step& work) {
  for (const operand& input : work.inputs) {
    if (input.table) return false;
  }
  return code_identity(work) != nullptr && element_count(work.extents) > 0;
}

/// The targets come first. A masked write then reads its target, as `loop_step` has it.
inline std::size_t operand_count(const step& work) {
  return work.targets.size() + (work.loops.is_masked ? 1 : 0) + work.inputs.size();
}

/// A position has no memory.
inline const array_ref& operand_of(const step& work, std::size_t slot) {
  if (slot == 0) return work.targets[0];
  const std::size_t first_input = work.targets.size() + (work.loops.is_masked ? 1 : 0);
  if (slot >= first_input) return work.inputs[slot - first_input];
  return work.targets[work.loops.is_masked ? 0 : slot];
}

/// What the cost of a kernel is estimated from. The rates are those of an H100's multiprocessor.
struct gpu_rates {
  static constexpr double instructions_per_ns = 220;
  static constexpr double bytes_per_ns = 23;
  /// From one small kernel to the next. Outside a graph, that is the host's time.
  static double launch_ns() { return active_recorder != nullptr ? 1400 : 3000; }

  int multiprocessors;
  /// The instructions that one operation on doubles stands for.
  int double_cost;

  explicit gpu_rates(device where)
      : multiprocessors(state_of<gpu_memories>(where).multiprocessors),
        double_cost(state_of<gpu_memories>(where).has_slow_doubles ? 64 : 2) {}
};

/// It merges nothing, so it serves every step with these types.
template <class OnDemand = void>
class basic_step_code {
 public:
  static const basic_step_code& of(const step& work) {
    return lasting_value_for<basic_step_code>(code_identity(work),
                                              [&] { return new basic_step_code(work); });
  }

  bool is_reduction() const { return !is_call() && family_.parts[0].is_reduction; }
  const struct_layout& term_layout() const { return packed_.layout; }

  /// For one element.
  int instructions(const gpu_rates& gpu) const {
    return weight_ + double_weight_ * gpu.double_cost;
  }

  /// For `tie(a, b) = tuple(x, y)`, the target that each input serves. Otherwise empty.
  const std::vector<std::size_t>& targets_of_inputs() const { return targets_of_inputs_; }

  /// Leaves the padding as it is.
  void write_term(const step& work, unsigned char* to) const {
    for (const packed_part::piece& each : packed_.pieces) {
      std::memcpy(to + each.offset, piece_of(work, each), each.size);
    }
  }

  bool has_same_term(const step& a, const step& b) const {
    for (const packed_part::piece& each : packed_.pieces) {
      if (std::memcmp(piece_of(a, each), piece_of(b, each), each.size) != 0) return false;
    }
    return true;
  }

  /// Declares `step<number>`: a `loop_step`, or for a reduction a `chain_reduction`. The assertion
  /// checks the host's layout of the term against NVRTC's.
  std::string source(std::size_t number) const {
    if (is_call()) {
      return message(
          {"#include <gpuarray/kernel/loops/step.hpp>\nusing namespace gpuarray::detail;\n",
           "using step", number, " = ", call_, ";\n"});
    }
    const std::string part = message({"part", number});
    const std::string term = part + "::term0";
    const std::string both = message({part, "::reducer0, ", term});
    return message({formula_source(graph_, family_).write_part(part),
                    "#include <gpuarray/kernel/loops/", is_reduction() ? "chain_reduction" : "step",
                    ".hpp>\nusing namespace gpuarray::detail;\n", "using step", number,
                    is_reduction() ? " = chain_reduction<" : " = loop_step<", part, "::subject, ",
                    is_reduction() ? both : term, ">;\nstatic_assert(sizeof(",
                    is_reduction() ? "reduction_term<" + both + ">" : term,
                    ") == ", packed_.layout.size(), ");\n"});
  }

 private:
  explicit basic_step_code(const step& work) {
    if (work.kind == step_kind::call) {
      call_ = message({work.is_zeros() ? "zeroing_step<" : "copying_step<",
                       work.targets[0].view.item_size, ">"});
      return;
    }
    family_ = work.kind == step_kind::reduction
                  ? family_facts{work.reduction->result, {&work.reduction->part, 1}, 0}
                  : *work.loops.family;
    graph_ = formula_of(work);
    packed_ = pack_part(graph_, family_, 0);
    // The one byte of an empty reducer has any value.
    if (is_reduction() && graph_[graph_.roots[0]].operation->is_empty) packed_.pieces.pop_back();
    if (work.targets.size() > 1) sort_inputs(work.inputs.size());
    for (const formula::node& node : graph_.nodes) {
      if (node.is_leaf()) continue;
      const type_facts* real = graph_[node.arguments.back()].type;
      const bool is_complex = real->name != nullptr && std::string_view(real->name) == "complex";
      if (is_complex) real = real->arguments[0];
      (real == &facts_of<double> ? double_weight_ : weight_) +=
          weight_of(*node.operation) * (is_complex ? 3 : 1);
    }
  }

  void sort_inputs(std::size_t count) {
    const formula::node& root = graph_[graph_.roots[0]];
    const char* name = root.operation->name;
    if (name == nullptr || std::string_view(name) != "bundle_results") return;
    targets_of_inputs_.resize(count);
    for (std::size_t target = 0; target < root.arguments.size(); ++target) {
      for (const int id : graph_.nodes_under(root.arguments[target])) {
        const int input = graph_[id].input;
        if (input >= 0) targets_of_inputs_[static_cast<std::size_t>(input)] = target;
      }
    }
  }

  bool is_call() const { return !call_.empty(); }

  static const std::byte* piece_of(const step& work, const packed_part::piece& piece) {
    return static_cast<const std::byte*>(work.parameters()) + piece.from.offset;
  }

  std::string call_;  // the type of a step that has no formula
  family_facts family_{};
  formula graph_;
  packed_part packed_;
  std::vector<std::size_t> targets_of_inputs_;
  int weight_ = 0;
  int double_weight_ = 0;
};
using step_code = basic_step_code<>;

/// Puts the values in the places of `$0` to `$9`.
template <class... Values>
std::string filled_in(std::string_view pattern, const Values&... values) {
  const std::string texts[] = {message({values})...};
  std::string made;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '$') {
      made += texts[pattern[++at] - '0'];
    } else {
      made += pattern[at];
    }
  }
  return made;
}

template <class OnDemand = void>
class basic_loop_kernel final : public generated_kernels {
 public:
  /// `parameter` is the type of the kernel's one parameter.
  basic_loop_kernel(std::string text, std::string name, std::string parameter)
      : text_(std::move(text)), name_(std::move(name)), parameter_(std::move(parameter)) {}

  program source(kernel_kind /*kind*/, std::size_t parameter_bytes) const override {
    program made;
    made.source =
        message({text_, "static_assert(sizeof(", parameter_, ") == ", parameter_bytes, ");\n"});
    made.names.push_back(name_);
    made.is_generated = true;
    return made;
  }

  void run(device where, parameter_block& parameter, launch_size size) {
    const profiler_range range("gpuarray::fused");
    const gpu_guard guard(where);
    launch(kernel_kind::loop, where, parameter, size);
    count_kernel();
  }

 private:
  std::string text_;
  std::string name_;
  std::string parameter_;
};
using loop_kernel = basic_loop_kernel<>;

/// The `array_use` of each buffer that a launch has taken an address in.
template <class OnDemand = void>
class basic_used_arrays {
 public:
  basic_used_arrays() = default;
  ~basic_used_arrays() {
    for (const entry& each : entries_) end_use(*each.array, each.how);
  }
  basic_used_arrays(const basic_used_arrays&) = delete;
  basic_used_arrays& operator=(const basic_used_arrays&) = delete;

  /// `offset` bytes into the buffer of `array`. For a position, the offset is the value.
  unsigned char* address(const array_ref& array, std::int64_t offset, use how) {
    if (!array.memory) return displaced(nullptr, offset);
    auto* start = reinterpret_cast<unsigned char*>(array.memory->settled());
    for (const entry& each : entries_) {
      if (each.array->memory == array.memory && (each.how == how || each.how == use::write)) {
        return displaced(start, offset);
      }
    }
    begin_use(array, how);
    entries_.push_back({&array, how});
    return displaced(start, offset);
  }

 private:
  struct entry {
    const array_ref* array;
    use how;
  };

  std::vector<entry> entries_;
};
using used_arrays = basic_used_arrays<>;

}  // namespace gpuarray::detail
