// The inside of an expression: a term, and the flat list of operands that its leaves read.
#pragma once

#include <gpuarray/kernel/term.hpp>
#include <gpuarray/runtime/array_ref.hpp>
#include <gpuarray/runtime/index_check.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray::detail {

struct table_use;

/// The operands that one checked index is computed from follow each other.
enum class check_input : std::uint8_t { none, first, further };

struct operand : array_ref {
  /// Learns of the writes to it after the expression was built.
  std::shared_ptr<reading> since = nullptr;
  /// For the position of a random draw.
  capture_id drawn_in = no_capture;
  bool is_position = false;
  check_input feeds_check = check_input::none;
  /// For a position that says where a gather starts to read.
  std::shared_ptr<const table_use> table = nullptr;
};

/// An operand that is read at computed places. Any of its elements may be, so all count for overlap
/// and for staleness.
struct table_use {
  table_use(operand&& read, index_checks&& bounds)
      : source(std::move(read)), checks(std::move(bounds)) {}

  operand source;
  index_checks checks;
};

/// After a view was taken of `input`, so that writes to the rest of it no longer concern it.
void narrow_reading(operand& input);

/// The shape of an expression, and its device unless it reads no array.
struct frame {
  shape extents;
  std::optional<device> where;
};

/// Gives `whole` that device, or throws if it has another.
inline void place_on(frame& whole, device where) {
  if (whole.where && *whole.where != where) require_same_device(*whole.where, where);
  whole.where = where;
}

/// Collects the operands and the frame of a node from those of its arguments.
class tree_builder {
 public:
  tree_builder(frame& whole, operand* inputs) : whole_(whole), next_(inputs) {}

  void add(const array_ref& array);
  void add(array_ref&& array);

  void add(const frame& part, std::span<const operand> inputs);

  void take(const frame& part, std::span<operand> inputs);

  /// For operands that are in place already.
  void skip(const frame& part, std::size_t count) {
    widen(part);
    next_ += count;
  }

 private:
  /// Makes the next operand ready for `array`.
  operand& start_reading(const array_ref& array);

  void widen(const frame& part);

  void widen(const shape& extents);

  frame& whole_;
  operand* next_;
};

/// Every node of a statement lives until its end, so `x + x + ...` would take a stack that is
/// quadratic in its operands. These are on the heap, and a node can take over its argument's.
template <std::size_t Count>
class many_operands {
 public:
  static constexpr std::size_t size() { return Count; }
  operand* data() { return filled().data(); }
  const operand* data() const { return filled().data(); }
  operand* begin() { return data(); }
  operand* end() { return data() + Count; }
  const operand* begin() const { return data(); }
  const operand* end() const { return data() + Count; }
  operand& operator[](std::size_t index) { return data()[index]; }

  template <std::size_t Fewer>
  void start_with(many_operands<Fewer>& first) {
    items_.swap(first.filled());
  }

 private:
  template <std::size_t>
  friend class many_operands;

  std::vector<operand>& filled() const {
    if (items_.size() != Count) items_.resize(Count);
    return items_;
  }

  mutable std::vector<operand> items_;
};

template <class Term>
struct tree {
  static constexpr auto count = static_cast<std::size_t>(Term::inputs::size);
  static constexpr bool is_on_heap = count > 16;
  using operands = conditional_t<is_on_heap, many_operands<count>, std::array<operand, count>>;

  // Not an aggregate, whose operands would all be zeroed before they are constructed.
  explicit tree(const Term& root) : term(root) {}
  tree(const Term& root, const frame& outline, operands&& leaves)
      : term(root), whole(outline), inputs(std::move(leaves)) {}

  Term term;
  frame whole;
  operands inputs;
};

}  // namespace gpuarray::detail
