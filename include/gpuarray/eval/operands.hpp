// Checks the operands of an expression, and enters them in a plan.
#pragma once

#include <gpuarray/eval/deferred.hpp>
#include <gpuarray/runtime/array_use.hpp>
#include <gpuarray/runtime/stream.hpp>
#include <gpuarray/schedule/plan.hpp>

#include <span>

namespace gpuarray::detail {

void require_unwritten(const operand& input);

/// Throws unless every operand still holds what it held when the expression was built.
void require_fresh(std::span<const operand> inputs, const shape& extents);

bool shares_memory(const array_ref& target, const operand& input);

/// Whether writing `target` could change an element of `input` before it has been read.
bool conflicts(const array_ref& target, const operand& input);

/// Whether a pass over `inputs` can end in `index_error`. One in a capture cannot.
bool may_refuse(std::span<const operand> inputs);

/// After such a pass, waits and throws. A capture leaves that to the waits after its replays.
void require_passed(const index_checks& checks, device where, const early_check* early = nullptr);
/// The same for the checks that `inputs` carry.
void require_in_range(std::span<const operand> inputs, device where,
                      const early_check* early = nullptr);

/// The `array_use` of all the arrays of one pass, tables and those inside lazy reductions included.
class pass_use {
 public:
  [[nodiscard]] pass_use(std::span<const array_ref> targets, std::span<const operand> inputs)
      : targets_(targets), inputs_(inputs) {
    for_each_array(inputs, begin_use);
    for (const array_ref& target : targets) begin_use(target, use::write);
  }
  ~pass_use() {
    for_each_array(inputs_, end_use);
    for (const array_ref& target : targets_) end_use(target, use::write);
  }
  pass_use(const pass_use&) = delete;
  pass_use& operator=(const pass_use&) = delete;

 private:
  static void for_each_array(std::span<const operand> inputs, void (*mark)(const array_ref&, use)) {
    for (const operand& input : inputs) {
      if (const deferred* reduction = deferred_in(input)) {
        for_each_array(reduction->inputs, mark);
      } else if (input.table) {
        for_each_array({&input.table->source, 1}, mark);
      } else {
        mark(input, use::read);
      }
    }
  }

  std::span<const array_ref> targets_;
  std::span<const operand> inputs_;
  open_use open_;
};

/// For a term that holds it. Unlike `data()`, it leaves queued steps where they are.
inline const std::byte* table_address(const operand& table) {
  const std::byte* first = table.memory ? table.memory->provided() : nullptr;
  return first != nullptr ? first + table.view.offset : nullptr;
}

/// A plan over `extents`, not yet simplified.
plan make_plan(const shape& extents, std::span<const array_ref> outputs,
               std::span<const operand> inputs);

}  // namespace gpuarray::detail
