// Recognises a loop in a run of steps: a body that repeats with other offsets and scalars.
#pragma once

#include <gpuarray/eval/fuse/loops/step_code.hpp>
#include <gpuarray/kernel/loops/lanes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpuarray::detail {

/// An operand of the body. Either it moves through one buffer at a steady pace, or it is in a
/// *temporary*: a buffer that a target of the body, its *maker*, fills anew in each pass.
struct loop_operand {
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t step;
  std::size_t slot;
  bool is_written;
  std::int64_t advance = 0;  // in bytes
  std::size_t maker = none;
  /// How many passes earlier the temporary was made. Until then the operand is any array.
  std::size_t age = 0;
  /// In the first pass that is like all later ones.
  const array_ref* model = nullptr;

  bool is_temporary() const { return maker != none; }
};

template <class OnDemand = void>
class basic_rolled_loop {
 public:
  static constexpr std::size_t most_steps = term_tape::most_steps;
  static constexpr std::size_t most_age = lanes_policy::most_history;
  /// Fewer passes could be chance, and other groups take them as well. Only sweeps gain from two.
  static constexpr std::size_t least_passes = 4;

  /// `passes` is as many as there are at the start of `waiting`, or 0 if there are not two.
  basic_rolled_loop(std::span<const step> waiting, std::size_t body_steps)
      : period(body_steps), waiting_(waiting) {
    std::size_t known = 1;
    while (known <= most_age && has_form_of_body(known)) ++known;
    if (known < 2 || !classify(known - 1)) return;
    while ((passes < known || has_form_of_body(passes)) && follows_pattern(passes)) {
      if (!fits_tape(passes)) {
        // The rest should be enough for another launch of the same kernel.
        if (passes >= 2 * least_passes) passes -= least_passes;
        break;
      }
      ++passes;
    }
    if (passes < std::max<std::size_t>(2, oldest_ + 1)) passes = 0;
  }

  std::size_t period;
  std::size_t passes = 0;
  /// By step, with each step's inputs before its targets, which is the order in which they happen.
  std::vector<loop_operand> operands;

  static bool have_same_form(const step& a, const step& b) {
    return code_identity(a) == code_identity(b) && a.extents == b.extents &&
           a.reduced_axes == b.reduced_axes;
  }

  std::span<const step> steps() const { return waiting_.first(period * passes); }
  const step& step_at(std::size_t index, std::size_t pass = 0) const {
    return waiting_[pass * period + index];
  }
  const array_ref& array_of(const loop_operand& each, std::size_t pass) const {
    return operand_of(step_at(each.step, pass), each.slot);
  }
  const array_ref& array_of(const loop_operand& each) const { return *each.model; }

  const step_code& code_of(std::size_t index) const { return *codes_[index]; }
  bool has_changing_terms() const { return changing_terms_ != 0; }
  bool carries_temporaries() const { return oldest_ > 0; }

  /// Whether some step of the body needs no temporary of the steps before it.
  bool has_clean_cut() const {
    for (std::size_t cut = 0; cut < period; ++cut) {
      const auto crosses = [&](const loop_operand& each) {
        if (!each.is_temporary()) return false;
        const std::size_t made = operands[each.maker].step;
        return (cut > made ? cut : cut + period) <= each.step + each.age * period;
      };
      if (std::none_of(operands.begin(), operands.end(), crosses)) return true;
    }
    return false;
  }

  bool is_elementwise() const {
    for (std::size_t index = 0; index < period; ++index) {
      if (code_of(index).is_reduction()) return false;
    }
    return true;
  }

  /// Whether anything after the loop may read what a target gets in a pass.
  bool outlives(const loop_operand& target, std::size_t pass) const {
    return step_at(target.step, pass)
        .must_store(target.slot, (passes - pass) * period - target.step - 1);
  }

  /// Gives up the last passes until no temporary outlives the loop. Such a one is usually in a
  /// variable that was declared before the loop.
  void keep_temporaries_inside() {
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (const loop_operand& each : operands) {
        if (each.is_written && each.is_temporary() &&
            step_at(each.step, pass).must_store(each.slot, period - 1 - each.step)) {
          passes = pass;
          return;
        }
      }
    }
  }

  void write_terms(term_tape& tape) const {
    struct_layout filled;
    for (std::size_t index = 0; index < period; ++index) {
      const struct_layout& term = code_of(index).term_layout();
      const std::size_t copies = changes(index) ? passes : 1;
      const std::size_t first = filled.add(copies * term.size(), term.alignment);
      tape.places[index] = {static_cast<uint16>(first),
                            static_cast<uint16>(changes(index) ? term.size() : 0)};
      for (std::size_t pass = 0; pass < copies; ++pass) {
        code_of(index).write_term(step_at(index, pass), tape.bytes + first + pass * term.size());
      }
    }
  }

  /// Declares `step0`, `step1` and so on.
  std::string source_of_steps() const {
    std::string text;
    for (std::size_t index = 0; index < period; ++index) text += code_of(index).source(index);
    return text;
  }

  /// The type that holds an operand's elements, in that source.
  static std::string held_type(const loop_operand& each) {
    return message({"step", each.step, "::operand<", each.slot, ">"});
  }

  number_key key_of_steps() const {
    number_key key;
    key.add(static_cast<std::int64_t>(period));
    for (std::size_t index = 0; index < period; ++index) key.add_address(codes_[index]);
    return key;
  }

 private:
  struct origin {
    std::size_t maker = loop_operand::none;
    std::size_t age = 0;
  };

  static bool have_same_strides(const layout& a, const layout& b) {
    if (a.rank() != b.rank() || a.item_size != b.item_size) return false;
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (a.extents.data()[axis] != b.extents.data()[axis] ||
          a.steps.data()[axis] != b.steps.data()[axis]) {
        return false;
      }
    }
    return true;
  }

  static bool fills_buffer(const array_ref& target) {
    return byte_count(target) == target.memory->owned_bytes;
  }

  bool changes(std::size_t index) const { return (changing_terms_ >> index & 1U) != 0; }

  bool has_form_of_body(std::size_t pass) const {
    if ((pass + 1) * period > waiting_.size()) return false;
    for (std::size_t index = 0; index < period; ++index) {
      if (!have_same_form(step_at(index), step_at(index, pass))) return false;
    }
    return true;
  }

  /// The last maker that filled the buffer of operand `index`.
  origin origin_of(std::size_t index, std::size_t pass) const {
    if (makers_.empty()) return {};
    const buffer* memory = array_of(operands[index], pass).memory.get();
    for (std::size_t age = 0; age <= std::min(pass, most_age); ++age) {
      for (std::size_t each = makers_.size(); each-- > 0;) {
        const std::size_t maker = makers_[each];
        if (age == 0 && maker > index) continue;
        if (array_of(operands[maker], pass - age).memory.get() == memory) return {maker, age};
      }
    }
    return {};
  }

  /// Guesses the pattern from the first two passes, and the ages from a later one.
  bool classify(std::size_t later) {
    std::size_t all = 0;
    for (const step& work : waiting_.first(period)) all += operand_count(work);
    operands.reserve(all);
    for (std::size_t index = 0; index < period; ++index) {
      const step& work = step_at(index);
      if (!can_repeat(work)) return false;
      codes_[index] = &step_code::of(work);
      const std::size_t count = operand_count(work);
      for (std::size_t turn = 0; turn < count; ++turn) {
        const std::size_t slot = (turn + work.targets.size()) % count;
        loop_operand each{index, slot, slot < work.targets.size()};
        const array_ref& first = array_of(each, 0);
        const array_ref& second = array_of(each, 1);
        each.model = &first;
        if (first.memory == second.memory) {
          each.advance = second.view.offset - first.view.offset;
        } else if (each.is_written && overwrites_targets(work) && fills_buffer(first)) {
          makers_.push_back(operands.size());
        }
        operands.push_back(each);
      }
    }
    for (std::size_t index = 0; index < operands.size(); ++index) {
      loop_operand& each = operands[index];
      const origin found = origin_of(index, later);
      if (found.maker == loop_operand::none) continue;
      each.maker = found.maker;
      each.age = found.age;
      each.advance = 0;
      each.model = &array_of(each, each.age);
      oldest_ = std::max(oldest_, each.age);
      if (each.is_written && each.age > 0) return false;
    }
    return true;
  }

  bool follows_pattern(std::size_t pass) const {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const loop_operand& each = operands[index];
      const array_ref& model = array_of(each);
      const array_ref& here = array_of(each, pass);
      if (!have_same_strides(model.view, here.view)) return false;
      const std::int64_t moved = here.view.offset - model.view.offset;
      if (!each.is_temporary()) {
        if (here.memory != model.memory ||
            moved != static_cast<std::int64_t>(pass) * each.advance) {
          return false;
        }
        for (const std::size_t maker : makers_) {
          if (array_of(operands[maker], pass).memory == here.memory) return false;
        }
        continue;
      }
      const origin found = origin_of(index, pass);
      if (pass < each.age ? found.maker != loop_operand::none
                          : found.maker != each.maker || found.age != each.age || moved != 0) {
        return false;
      }
      if (each.maker == index && !fills_buffer(here)) return false;
    }
    return true;
  }

  /// Notes the terms that change in this pass, if there is room for all their copies.
  bool fits_tape(std::size_t pass) {
    std::uint32_t changing = changing_terms_;
    struct_layout filled;
    for (std::size_t index = 0; index < period; ++index) {
      const step_code& code = code_of(index);
      const bool differs =
          changes(index) || !code.has_same_term(step_at(index), step_at(index, pass));
      changing |= (differs ? 1U : 0U) << index;
      filled.add((differs ? pass + 1 : 1) * code.term_layout().size(),
                 code.term_layout().alignment);
    }
    if (filled.end > term_tape::capacity || filled.alignment > widest_access) return false;
    changing_terms_ = changing;
    return true;
  }

  std::span<const step> waiting_;
  const step_code* codes_[most_steps] = {};
  std::vector<std::size_t> makers_;
  std::size_t oldest_ = 0;
  std::uint32_t changing_terms_ = 0;  // a bit for each step
};
using rolled_loop = basic_rolled_loop<>;

}  // namespace gpuarray::detail
