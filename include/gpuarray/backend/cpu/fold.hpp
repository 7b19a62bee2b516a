// The CPU loops of a reducer, which fold a block of values into states.
#pragma once

#include <gpuarray/backend/cpu/fold_line.hpp>
#include <gpuarray/backend/cpu/loop.hpp>
#include <gpuarray/core/subnormals.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>

namespace gpuarray::detail {

/// A block of values, and how they map to states.
struct fold_block {
  const std::byte* values;
  int columns;
  int rows;
  std::int64_t values_per_row;
  /// The step between states, which is 0 if reduced, along each side.
  std::int64_t column_step = 0;
  std::int64_t row_step = 0;
  /// The same for the elements' positions, if the folder takes them.
  std::int64_t first_position = 0;
  std::int64_t position_column_step = 0;
  std::int64_t position_row_step = 0;
};

struct cpu_folder {
  void (*start)(const void* reducer, std::byte* states, std::int64_t count);
  void (*fold)(const void* reducer, std::byte* states, const fold_block& block);
  /// Merges `parts` runs of `count` states, `spacing` states apart, and stores their results.
  void (*finish)(const void* reducer, std::byte* results, const std::byte* states,
                 std::int64_t count, std::int64_t parts, std::int64_t spacing);
  /// Whether no later element can change a state. It is null where that never happens.
  bool (*is_settled)(const std::byte* state);
  std::int64_t input_size;
  std::int64_t state_size;
  /// The term only reads one array, so its rows need no copy.
  bool takes_operand_as_is;
  /// The last operand is a position, which the loop of the values does not read.
  bool takes_positions;
  /// Any grouping of the elements gives the same result.
  bool is_exact;
};

struct cpu_reduction_loops {
  cpu_loop_function values;
  cpu_folder folder;
  std::int64_t result_size;
};

template <class Reducer>
inline constexpr bool is_exact_reducer = ignores_repeats<Reducer>;
template <class T, class Result>
inline constexpr bool is_exact_reducer<reducer::sum<T, Result>> = is_integer<wide_t<T>>;

template <class Reducer>
inline constexpr bool (*settled_test)(const std::byte*) = nullptr;
template <bool IsAny>
bool is_decided(const std::byte* state) {
  return *reinterpret_cast<const bool*>(state) == IsAny;  // an `indexed` starts with its value
}
template <bool IsAny>
inline constexpr auto settled_test<reducer::extremum<bool, IsAny, false>> = is_decided<IsAny>;
template <bool IsAny>
inline constexpr auto settled_test<reducer::arg_extremum<bool, IsAny, false>> = is_decided<IsAny>;

template <class Reducer>
void start_states(const void* erased, std::byte* states, std::int64_t count) {
  using state = typename Reducer::state;
  const state empty = static_cast<const Reducer*>(erased)->start();
  for (std::int64_t i = 0; i < count; ++i) new (reinterpret_cast<state*>(states) + i) state(empty);
}

/// Adds each element to a state of its own.
template <class Reducer>
GPUARRAY_DETAIL_ALWAYS_INLINE void fold_columns(const Reducer& reducer,
                                                typename Reducer::state* totals,
                                                const stored_t<typename Reducer::input>* line,
                                                int count) {
  GPUARRAY_DETAIL_INDEPENDENT
  for (int i = 0; i < count; ++i)
    reducer.add(totals[i], static_cast<typename Reducer::input>(line[i]));
}

/// The states of a row have equal counts, so one test tells whether they have their centres.
template <class T>
  requires is_floating<T>
GPUARRAY_DETAIL_ALWAYS_INLINE void fold_columns(const reducer::variance<T, false>& /*reducer*/,
                                                typename reducer::variance<T, false>::state* totals,
                                                const T* line, int count) {
  const double before = totals[0].count;
  for (int i = 0; before == 0 && i < count; ++i) totals[i].centre = line[i];
  for (int i = 0; i < count; ++i) {
    const double deviation = line[i] - totals[i].centre;
    totals[i].deviations += deviation;
    totals[i].squares += times(deviation, deviation);
    totals[i].count = before + 1;
  }
}

template <class Reducer>
void fold_values(const void* erased, std::byte* states, const fold_block& block) {
  using input = typename Reducer::input;
  vectorised([erased, states, &block] {
    const Reducer& reducer = *static_cast<const Reducer*>(erased);
    const int columns = block.columns;
    for (int row = 0; row < block.rows; ++row) {
      auto* totals = reinterpret_cast<typename Reducer::state*>(states) + row * block.row_step;
      const auto* line =
          reinterpret_cast<const stored_t<input>*>(block.values) + row * block.values_per_row;
      if (block.column_step == 0) {
        *totals = reducer.merge(*totals, fold_line(reducer, line, columns));
        continue;
      }
      // The processor would not foresee the jump to the next row.
      constexpr int item = sizeof *line;
      constexpr int stretch = std::max(512 / item, 16);
      for (int first = 0; first < columns; first += stretch) {
        if (columns > stretch)
          prefetch_past(line + first, stretch * sizeof *line, block.values_per_row * item);
        fold_columns(reducer, totals + first, line + first,
                     std::min(int{stretch}, columns - first));
      }
    }
  });
}

/// Finds a line's extremum first, and where it lies only if it wins.
template <class T, bool Greatest, bool SkipsNan>
void fold_with_positions(const void* /*reducer*/, std::byte* states, const fold_block& block) {
  vectorised([states, &block] {
    const reducer::arg_extremum<T, Greatest, SkipsNan> reducer{};
    const int columns = block.columns;
    const int64 step = block.position_column_step;
    for (int row = 0; row < block.rows; ++row) {
      auto* best = reinterpret_cast<reducer::indexed<T>*>(states) + row * block.row_step;
      const auto* line =
          reinterpret_cast<const stored_t<T>*>(block.values) + row * block.values_per_row;
      const int64 first = block.first_position + row * block.position_row_step;
      if (block.column_step != 0) {
        for (int i = 0; i < columns; ++i) {
          const auto x = static_cast<T>(line[i]);
          const bool loses = Greatest ? x < best[i].value : best[i].value < x;
          if (!loses) reducer.add(best[i], {x, first + i * step});
        }
        continue;
      }
      const T value = fold_line(reducer::extremum<T, Greatest, SkipsNan>{}, line, columns);
      const int64 lowest = step < 0 ? first + (columns - 1) * step : first;
      reducer::indexed<T> at_best = *best;
      reducer.add(at_best, {value, lowest});
      if (at_best.index != lowest) continue;
      reducer.add(*best, {value, first + column_of(value, line, columns, step < 0) * step});
    }
  });
}

template <class Out, class Reducer>
void finish_states(const void* erased, std::byte* results, const std::byte* states,
                   std::int64_t count, std::int64_t parts, std::int64_t spacing) {
  using state = typename Reducer::state;
  const subnormal_scope scope;  // it also runs outside parallel_for
  const Reducer& reducer = *static_cast<const Reducer*>(erased);
  const auto* all = reinterpret_cast<const state*>(states);
  for (std::int64_t i = 0; i < count; ++i) {
    state total = all[i];
    for (std::int64_t part = 1; part < parts; ++part) {
      total = reducer.merge(total, all[part * spacing + i]);
    }
    new (reinterpret_cast<Out*>(results) + i) Out(convert<Out>(reducer.finish(total)));
  }
}

/// `Values` gives what `Fold` reads.
template <class Out, class Reducer, class Input, class Values, auto Fold>
inline constexpr cpu_folder folder_of{start_states<Reducer>,
                                      Fold,
                                      finish_states<Out, Reducer>,
                                      settled_test<Reducer>,
                                      sizeof(Input),
                                      sizeof(typename Reducer::state),
                                      is_same<Values, array_arg<Input>>,
                                      !is_same<Input, typename Reducer::input>,
                                      is_exact_reducer<Reducer>};

template <class Out, class Reducer, class Term>
inline constexpr cpu_reduction_loops cpu_reduction_loops_of{
    cpu_loop<type_list<typename Reducer::input>, Term>::run,
    folder_of<Out, Reducer, typename Reducer::input, Term, fold_values<Reducer>>, sizeof(Out)};

template <class T, class Values>
using indexed_term = call<reducer::indexed<T>, reducer::with_index<T>, Values, position_arg>;

template <class T, class Values>
void run_without_positions(const void* term, std::byte* const* operands, std::int64_t count) {
  const auto& parts = static_cast<const indexed_term<T, Values>*>(term)->args;
  cpu_loop<type_list<T>, Values>::run(&at<0>(parts), operands, count);
}

template <class Out, class T, bool Greatest, bool SkipsNan, class Values>
  requires(!is_complex<T>)
inline constexpr cpu_reduction_loops cpu_reduction_loops_of<
    Out, reducer::arg_extremum<T, Greatest, SkipsNan>, indexed_term<T, Values>>{
    run_without_positions<T, Values>,
    folder_of<Out, reducer::arg_extremum<T, Greatest, SkipsNan>, T, Values,
              fold_with_positions<T, Greatest, SkipsNan>>,
    sizeof(Out)};

}  // namespace gpuarray::detail
