// The state of a contiguous line of elements, in forms that compilers vectorise.
#pragma once

#include <gpuarray/backend/cpu/vectorised.hpp>
#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/reducers.hpp>

#include <algorithm>

namespace gpuarray::detail {

/// The sum of so many 16-bit integers fits in 32 bits, and a count of them in 16.
inline constexpr int longest_line = 1 << 14;
/// A shorter line does not repay the merging of lanes.
inline constexpr int shortest_line_in_lanes = 64;

/// Separate running states let a loop vectorise without reordering any one of them. They fill
/// eight AVX2 registers, which hides the latency of a step.
template <class State, class Item, class Add, class Merge>
GPUARRAY_DETAIL_ALWAYS_INLINE State fold_in_lanes(const State& start, const Item* line, int length,
                                                  const Add& add, const Merge& merge) {
  constexpr int lanes = sizeof(State) <= 4 ? 64 : sizeof(State) <= 8 ? 32 : 16;
  if (length < shortest_line_in_lanes) {
    State total = start;
    for (int i = 0; i < length; ++i) add(total, line[i]);
    return total;
  }
  loop_slot<State> running[lanes];
  for (loop_slot<State>& each : running) each.value = start;
  int i = 0;
  for (; i + lanes <= length; i += lanes) {
    prefetch_past(line + i, lanes * sizeof(Item));
    for (int lane = 0; lane < lanes; ++lane) add(running[lane].value, line[i + lane]);
  }
  for (int lane = 0; lane < length - i; ++lane) add(running[lane].value, line[i + lane]);
  constexpr int quarter = lanes / 4;
  for (int lane = 0; lane < quarter; ++lane) {
    running[lane].value =
        merge(merge(running[lane].value, running[lane + quarter].value),
              merge(running[lane + 2 * quarter].value, running[lane + 3 * quarter].value));
  }
  State total = running[0].value;
  for (int lane = 1; lane < quarter; ++lane) total = merge(total, running[lane].value);
  return total;
}

/// `length` is from 1 to `longest_line`.
template <class Reducer>
GPUARRAY_DETAIL_ALWAYS_INLINE typename Reducer::state fold_line(
    const Reducer& reducer, const stored_t<typename Reducer::input>* line, int length) {
  using state = typename Reducer::state;
  return fold_in_lanes<state>(
      reducer.start(), line, length,
      [&](state& total, const auto& x) {
        reducer.add(total, static_cast<typename Reducer::input>(x));
      },
      [&](const state& a, const state& b) { return reducer.merge(a, b); });
}

/// Compilers reorder integers by themselves, and the narrowest total takes the fewest steps.
template <class T, class Result>
  requires(is_integer<T> || is_same<T, bool>)
GPUARRAY_DETAIL_ALWAYS_INLINE wide_t<T> fold_line(const reducer::sum<T, Result>& /*reducer*/,
                                                  const stored_t<T>* line, int length) {
  using narrow =
      conditional_t<is_same<T, bool>, uint16, conditional_t<sizeof(T) <= 2, int32, uint64>>;
  narrow total = 0;
  for (int i = 0; i < length; ++i) {
    total = static_cast<narrow>(total + static_cast<narrow>(static_cast<T>(line[i])));
  }
  return static_cast<wide_t<T>>(total);
}

/// As a line of reals, whose even lanes take the real parts.
template <class T, class Result>
GPUARRAY_DETAIL_ALWAYS_INLINE complex<double> fold_line(
    const reducer::sum<complex<T>, Result>& /*reducer*/, const complex<T>* line, int length) {
  constexpr int lanes = 32;
  complex<double> total = 0;
  int i = 0;
  if (length >= shortest_line_in_lanes) {
    double running[lanes] = {};
    for (; i + lanes / 2 <= length; i += lanes / 2) {
      const auto* parts = reinterpret_cast<const T*>(line + i);
      prefetch_past(parts, lanes * sizeof(T));
      for (int lane = 0; lane < lanes; ++lane) running[lane] += parts[lane];
    }
    for (int lane = 0; lane < lanes; lane += 2) total += {running[lane], running[lane + 1]};
  }
  for (; i < length; ++i) total += complex<double>(line[i]);
  return total;
}

template <class T, bool Greatest, bool SkipsNan>
  requires(!is_complex<T>)
GPUARRAY_DETAIL_ALWAYS_INLINE T fold_line(const reducer::extremum<T, Greatest, SkipsNan>& reducer,
                                          const stored_t<T>* line, int length) {
  using stored = stored_t<T>;
  // One instruction, which passes over a NaN in `x`.
  const auto better = [](stored best, stored x) {
    return (Greatest ? x > best : x < best) ? x : best;
  };
  const auto worst = extreme<stored, !Greatest>();
  stored best = worst;
  if constexpr (sizeof(T) >= 4) {
    wrapping_t<T> has_nan = 0;
    best = fold_in_lanes(
        worst, line, length,
        [&](stored& total, stored x) {
          total = better(total, x);
          has_nan |= op::is_nan{}(x) ? ~wrapping_t<T>{0} : 0;
        },
        better);
    if constexpr (is_floating<T>) {
      if (has_nan != 0 && !SkipsNan) return real_nan<T>();
      if (has_nan != 0 && best == worst) {
        return std::find(line, line + length, worst) != line + length ? worst : reducer.start();
      }
    }
  } else {
    for (int i = 0; i < length; ++i) best = better(best, line[i]);
  }
  return static_cast<T>(best);
}

/// The line is in the cache, so it can be read again to measure from its own mean.
template <class T>
  requires is_floating<T>
GPUARRAY_DETAIL_ALWAYS_INLINE typename reducer::variance<T, false>::state fold_line(
    const reducer::variance<T, false>& /*reducer*/, const T* line, int length) {
  const auto plus = [](double a, double b) { return a + b; };
  const auto deviations = [&](double centre) {
    return fold_in_lanes(0.0, line, length, [&](double& total, T x) { total += x - centre; }, plus);
  };
  // Floats leave digits to spare, so any element will do.
  double centre = line[0];
  if constexpr (is_same<T, double>) centre += deviations(centre) / length;
  const auto add_square = [&](double& total, T x) { total += times(x - centre, x - centre); };
  return {centre, deviations(centre), fold_in_lanes(0.0, line, length, add_square, plus),
          static_cast<double>(length)};
}

/// A `partial` reducer has the states of its whole.
template <class Reducer>
  requires requires { &Reducer::whole; }
GPUARRAY_DETAIL_ALWAYS_INLINE typename Reducer::state fold_line(
    const Reducer& reducer, const stored_t<typename Reducer::input>* line, int length) {
  return fold_line(reducer.whole, line, length);
}

/// The first column, or the last, that holds `value`. One does. All NaNs are the same here.
template <class T>
GPUARRAY_DETAIL_ALWAYS_INLINE int column_of(T value, const stored_t<T>* line, int length,
                                            bool takes_last) {
  if (takes_last || op::is_nan{}(value)) {
    int column = takes_last ? length - 1 : 0;
    for (; static_cast<T>(line[column]) != value; column += takes_last ? -1 : 1) {
      if (op::is_nan{}(value) && op::is_nan{}(line[column])) break;
    }
    return column;
  }
  // A stretch is searched without a branch.
  constexpr int stretch = 256;
  for (int first = 0;; first += stretch) {
    const int end = std::min(first + stretch, length);
    int nearest = length;
    for (int i = first; i < end; ++i) {
      const int found = static_cast<T>(line[i]) == value ? i : length;
      nearest = found < nearest ? found : nearest;
    }
    if (nearest < length) return nearest;
  }
}

}  // namespace gpuarray::detail
