// What is worth knowing of a step's term before it is computed again for each of its readers.
#pragma once

#include <gpuarray/eval/fuse/group_formula.hpp>

#include <string_view>
#include <vector>

namespace gpuarray::detail {

/// In instructions. They are rough, since they only have to tell a cheap term from a costly one.
struct operation_costs {
  static constexpr int load = 2;
  static constexpr int division = 10;
  static constexpr int function = 25;
  static constexpr int complex_factor = 4;
  /// Where doubles run at half the rate of floats, and where at 1/32 or less.
  static constexpr int double_factor = 2;
  static constexpr int slow_double_factor = 16;
  /// Of an axis that is wrapped or clamped, and of choosing a piece.
  static constexpr int index_rule = 2;
  static constexpr int choice = 6;
};

template <class OnDemand = void>
class basic_step_summary {
 public:
  /// With nothing merged.
  formula graph;
  /// Its values come cheaply only in their own order.
  bool draws_numbers = false;

  static const basic_step_summary& of(const step& one) {
    return lasting_value_for<basic_step_summary>(part_of(one),
                                                 [&] { return new basic_step_summary(one); });
  }

  int cost(bool has_slow_doubles) const {
    using costs = operation_costs;
    return cost_ +
           in_doubles_ * (has_slow_doubles ? costs::slow_double_factor : costs::double_factor);
  }

  /// If a node only reads an array at computed places, the input that stands for that; or else -1.
  int table_of(const formula::node& node) const {
    const type_facts& operation = *node.operation;
    const bool only_reads =
        is_named(operation, "gather") && is_named(*operation.arguments[0], "array_arg");
    return only_reads ? graph[node.arguments.back()].input : -1;
  }

  bool only_reads_table(int input) const {
    for (const formula::node& node : graph.nodes) {
      if (table_of(node) == input) return true;
    }
    return false;
  }

 private:
  explicit basic_step_summary(const step& one) : graph(formula_of(one)) {
    for (const formula::node& node : graph.nodes) {
      draws_numbers |= is_named(*node.operation, "generated_arg");
      if (node.is_leaf()) {
        cost_ += node.is_scalar() ? 0 : operation_costs::load;
        continue;
      }
      const type_facts* type = graph[node.arguments.back()].type;
      const bool is_complex_number = is_named(*type, "complex");
      if (is_complex_number) type = type->arguments[0];
      (is_named(*type, "double") ? in_doubles_ : cost_) +=
          cost_of(*node.operation) * (is_complex_number ? operation_costs::complex_factor : 1);
    }
  }

  static bool is_named(const type_facts& type, std::string_view name) {
    return type.name != nullptr && std::string_view(type.name).ends_with(name);
  }

  static int cost_of(const type_facts& operation) {
    for (const char* name : {"divide", "sqrt", "reciprocal", "remainder", "quotient", "gather"}) {
      if (is_named(operation, name)) return operation_costs::division;
    }
    for (const char* header : {"ops/arithmetic.hpp", "ops/compare.hpp", "ops/bits.hpp",
                               "ops/rounding.hpp", "rounding_cast.hpp", "term.hpp"}) {
      if (operation.header != nullptr && std::string_view(operation.header) == header) return 1;
    }
    return operation_costs::function;
  }

  int cost_ = 0;
  int in_doubles_ = 0;
};
using step_summary = basic_step_summary<>;

}  // namespace gpuarray::detail
