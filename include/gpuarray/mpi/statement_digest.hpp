// What a statement computes, and from what, as a digest. A statement sends nothing, so it leaves
// its digest in the array that it writes, and a collective call compares those of what it reads.
#pragma once

#include <gpuarray/kernel/float_reducers.hpp>
#include <gpuarray/kernel/ops/power.hpp>

#include <gpuarray/mpi/term.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

namespace gpuarray::detail {

/// Adds the scalars of a term or a reducer.
struct scalar_reader {
  digest& total;

  template <class Part>
  void add(const Part& part) const {
    total.add_numbers(part);
  }

  template <class T>
  void add(const scalar_arg<T>& scalar) const {
    add(scalar.value);
  }

  template <class Result, class Op, class... Args>
  void add(const call<Result, Op, Args...>& branch) const {
    add(branch.op);
    add(branch.args);
  }

  template <int... Is, class... Args>
  void add(const fields<indices<Is...>, Args...>& args) const {
    (add(at<Is>(args)), ...);
  }

  template <class Wide, bool IsExact>
  void add(const reducer::in_floats<Wide, IsExact>& narrow) const {
    add(static_cast<const Wide&>(narrow));
  }

  // These have members of several sizes, and so have padding.

  template <class T>
  void add(const op::scalar_power<T>& power) const {
    add(power.exponent);
  }

  template <class Real>
  void add(const op::is_close<Real>& test) const {
    total.add_numbers(test.relative).add_numbers(test.absolute_tolerance);
    add(test.equal_nan);
  }

  template <class T, class Op>
  void add(const reducer::user<T, Op>& fold) const {
    total.add_numbers(fold.op).add_numbers(fold.identity);
  }
};

inline void add_inputs(digest& total, const split_statement& statement) {
  total.add(statement.whole.extents);
  for (std::size_t index = 0; index < statement.inputs.size(); ++index) {
    const operand& input = statement.inputs[index];
    if (const placement* place = statement.reads[index].place.get()) {
      total.add(place->identity).add(place->history).add(input.view);
    } else if (input.is_position) {
      total.add(input.view);
    } else {
      total.add(input.view.extents);
    }
  }
}

/// For a statement that is not localised yet. One process has none to compare it with.
template <class Term>
digest statement_digest(const process_group& group, lowered<Term>& work) {
  digest total;
  if (group.size == 1) return total;
  total.add_type<Term>();
  scalar_reader{total}.add(access::tree(work.values).term);
  add_inputs(total, work.statement());
  return total;
}

/// Evenly spaced elements of `view`, of `bytes` at most.
inline layout thinned(layout view, std::int64_t bytes) {
  while (view.size() * view.item_size > bytes) {
    int longest = 0;
    for (int axis = 1; axis < view.rank(); ++axis) {
      if (view.extents[axis] > view.extents[longest]) longest = axis;
    }
    view.extents[longest] = divide_up(view.extents[longest], 2);
    view.steps[longest] *= 2;
  }
  return view;
}

/// For a contiguous array. It waits for the device.
inline void add_contents(digest& total, const array_ref& array) {
  constexpr std::int64_t piece_bytes = 4 << 20;
  std::string piece;
  for (std::int64_t done = 0; done < byte_count(array); done += piece_bytes) {
    const std::int64_t bytes = std::min(piece_bytes, byte_count(array) - done);
    piece.resize(static_cast<std::size_t>(bytes));
    download(array.with({{bytes}, {1}, array.view.offset + done, 1}), piece.data());
    total.add_text(piece);
  }
}

/// How much of each ordinary operand a collective call compares, so that the download stays short
/// beside a reduction.
inline constexpr std::int64_t sampled_bytes = 64 << 10;

template <class... Inputs>
void add_ordinary_values(digest& total, const split_statement& statement, std::int64_t bytes,
                         type_list<Inputs...> /*types*/) {
  std::size_t index = 0;
  [[maybe_unused]] const auto add = [&](auto* type) {
    using element = std::remove_pointer_t<decltype(type)>;
    if constexpr (kind_of<element> != kind::other) {
      const operand& input = statement.inputs[index];
      if (statement.reads[index].place || input.view.size() == 0) return;
      const array_ref part = input.with(thinned(without_repeats(input.view), bytes));
      add_contents(total, is_contiguous(part.view) ? part : evaluator::copy<element>(part));
    }
  };
  ((add(static_cast<Inputs*>(nullptr)), ++index), ...);
}

/// A collective call waits for the device anyway, so it compares ordinary operands too.
template <class Term>
digest collective_digest(const process_group& group, lowered<Term>& work,
                         std::int64_t bytes = sampled_bytes) {
  digest total = statement_digest(group, work);
  if (group.size > 1) {
    add_ordinary_values(total, work.statement(), bytes, typename local_term_t<Term>::inputs{});
  }
  return total;
}

template <array_like X>
digest collective_digest(const process_group& group, const X& x,
                         std::int64_t bytes = sampled_bytes) {
  lowered<term_t<X>> work(as_expression(x));
  return collective_digest(group, work, bytes);
}

}  // namespace gpuarray::detail
