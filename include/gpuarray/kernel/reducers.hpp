// What reductions compute. Every reducer has
//   input, state, result   its types; 16-bit floats come and go as float;
//   start()                the state of no elements;
//   add(state, input)      takes in one element;
//   add_all(state, values, count)  optional: takes in the first `count` of an array, more cheaply;
//   merge(a, b)            the state of the elements of both;
//   finish(state)          the result.
// Elements arrive in any order and grouping, but in the same one on every run.
#pragma once

#include <gpuarray/kernel/convert.hpp>
#include <gpuarray/kernel/extremes.hpp>
#include <gpuarray/kernel/term.hpp>

namespace gpuarray::detail {

/// What sums and products of `T` are accumulated in.
template <class T>
using wide_t = conditional_t<
    is_complex<T>, complex<double>,
    conditional_t<is_floating<T>, double, conditional_t<is_unsigned_integer<T>, uint64, int64>>>;

GPUARRAY_DETAIL_INLINE double real_dot(double a, double b) { return times(a, b); }
GPUARRAY_DETAIL_INLINE double real_dot(complex<double> a, complex<double> b) {
  return times(a.real(), b.real()) + times(a.imag(), b.imag());
}

/// Part by part, so that an infinite part does not make the other one NaN.
GPUARRAY_DETAIL_INLINE double divided(double total, double count) { return total / count; }
GPUARRAY_DETAIL_INLINE complex<double> divided(complex<double> total, double count) {
  return {total.real() / count, total.imag() / count};
}
GPUARRAY_DETAIL_INLINE double scaled(double value, double factor) { return times(value, factor); }
GPUARRAY_DETAIL_INLINE complex<double> scaled(complex<double> value, double factor) {
  return scale_parts(value, factor);
}

namespace reducer {

/// A mean is a sum with a divisor, so both share their kernels.
template <class T, class Result>
struct sum {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", sum, T, Result);
  using any_nan = void;
  using input = T;
  using state = wide_t<T>;
  using result = Result;

  double divisor;

  GPUARRAY_DETAIL_INLINE state start() const { return convert<state>(0); }
  GPUARRAY_DETAIL_INLINE void add(state& total, T x) const {
    total = merge(total, convert<state>(x));
  }
  /// A group of narrow integers fits in 32 bits, which take half the instructions.
  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const T (&values)[Size], int count) const
    requires(sizeof(T) <= 2)
  {
    int32 subtotal = 0;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) subtotal += static_cast<int32>(values[i]);
    if (count < Size) {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 1; i < Size; ++i) subtotal -= i < count ? 0 : static_cast<int32>(values[i]);
    }
    total = merge(total, convert<state>(subtotal));
  }
  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const { return op::add{}(a, b); }
  GPUARRAY_DETAIL_INLINE result finish(state total) const {
    if constexpr (is_floating<real_t<Result>>) {
      using real_state = wide_t<Result>;
      if (divisor != 1) return convert<Result>(divided(convert<real_state>(total), divisor));
    }
    return convert<Result>(total);
  }
};

template <class T, class Result>
struct product {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", product, T, Result);
  using any_nan = void;
  using input = T;
  using state = wide_t<T>;
  using result = Result;

  GPUARRAY_DETAIL_INLINE state start() const { return convert<state>(1); }
  GPUARRAY_DETAIL_INLINE void add(state& total, T x) const {
    total = merge(total, convert<state>(x));
  }
  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const { return op::multiply{}(a, b); }
  GPUARRAY_DETAIL_INLINE result finish(state total) const { return convert<Result>(total); }
};

/// The root of the sum of squared magnitudes.
template <class T>
struct norm {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", norm, T);
  using any_nan = void;
  using input = T;
  using state = double;
  using result = real_t<T>;

  GPUARRAY_DETAIL_INLINE state start() const { return 0; }
  GPUARRAY_DETAIL_INLINE void add(state& total, T x) const {
    total += real_dot(convert<wide_t<T>>(x), convert<wide_t<T>>(x));
  }
  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const { return a + b; }
  GPUARRAY_DETAIL_INLINE result finish(state total) const {
    return static_cast<result>(rounded::sqrt(total));
  }
};

template <class T>
struct nan_mean {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", nan_mean, T);
  using any_nan = void;
  using input = T;
  struct state {
    GPUARRAY_DETAIL_NAMED("reducers.hpp", "", state, member_of<nan_mean>);
    wide_t<T> total;
    int64 count;
  };
  using result = T;

  GPUARRAY_DETAIL_INLINE state start() const { return {0, 0}; }
  GPUARRAY_DETAIL_INLINE void add(state& s, T x) const {
    if (!op::is_nan{}(x)) s = merge(s, {convert<wide_t<T>>(x), 1});
  }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return {a.total + b.total, a.count + b.count};
  }
  GPUARRAY_DETAIL_INLINE result finish(const state& s) const {
    return convert<T>(divided(s.total, static_cast<double>(s.count)));
  }
};

/// Sums deviations, and their squares, from a centre that lies among the data. That is stable like
/// Welford's method, but needs no division for each element.
template <class T, bool SkipsNan>
struct variance {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", variance, T, number_argument<SkipsNan>);
  using any_nan = void;
  using input = T;
  using wide = wide_t<T>;
  struct state {
    GPUARRAY_DETAIL_NAMED("reducers.hpp", "", state, member_of<variance>);
    wide centre;
    wide deviations;
    double squares;
    double count;
  };
  using result = real_t<T>;

  double lost_degrees;
  int64 takes_root;

  GPUARRAY_DETAIL_INLINE state start() const { return {0, 0, 0, 0}; }

  GPUARRAY_DETAIL_INLINE void add(state& s, T x) const {
    if (SkipsNan && op::is_nan{}(x)) return;
    if (s.count == 0) s.centre = convert<wide>(x);
    add_deviation(s, x);
  }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& s, const T (&values)[Size], int count) const
    requires(!SkipsNan)
  {
    add(s, values[0]);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 1; i < Size; ++i) {
      if (i < count) add_deviation(s, values[i]);
    }
  }

  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count;
    move(b, a.centre);
    state both{a.centre, a.deviations + b.deviations, a.squares + b.squares, count};
    // Floats leave digits to spare. For doubles, an outlying centre has to give way to the mean.
    if constexpr (is_same<result, double>) move(both, a.centre + divided(both.deviations, count));
    return both;
  }

  GPUARRAY_DETAIL_INLINE result finish(const state& s) const {
    const double degrees = s.count - lost_degrees;
    if (SkipsNan && degrees <= 0) return real_nan<result>();
    const double spread = s.squares - real_dot(s.deviations, divided(s.deviations, s.count));
    const double value = (spread < 0 ? 0 : spread) / (degrees < 0 ? 0 : degrees);
    return static_cast<result>(takes_root != 0 ? rounded::sqrt(value) : value);
  }

  GPUARRAY_DETAIL_INLINE static void move(state& s, wide centre) {
    const wide shift = s.centre - centre;
    const wide deviations = s.deviations + scaled(shift, s.count);
    s = {centre, deviations, s.squares + real_dot(shift, s.deviations + deviations), s.count};
  }

 private:
  GPUARRAY_DETAIL_INLINE static void add_deviation(state& s, T x) {
    const wide deviation = convert<wide>(x) - s.centre;
    s.deviations += deviation;
    s.squares += real_dot(deviation, deviation);
    s.count += 1;
  }
};

/// The base of reducers whose state is one more element. `Self` supplies `start` and `merge`.
template <class T, class Self>
struct same_type {  // NOLINT(bugprone-crtp-constructor-accessibility): reducers are aggregates
  using input = T;
  using state = T;
  using result = T;

  GPUARRAY_DETAIL_INLINE void add(T& total, const T& x) const {
    total = static_cast<const Self&>(*this).merge(total, x);
  }
  GPUARRAY_DETAIL_INLINE T finish(const T& total) const { return total; }
};

/// min and max, and so all and any too. NaN wins unless it is skipped.
template <class T, bool Greatest, bool SkipsNan>
struct extremum : same_type<T, extremum<T, Greatest, SkipsNan>> {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", extremum, T, number_argument<Greatest>,
                        number_argument<SkipsNan>);
  using any_nan = void;

  GPUARRAY_DETAIL_INLINE T start() const {
    if constexpr (SkipsNan) {
      return real_nan<real_t<T>>();
    } else {
      return extreme<T, !Greatest>();
    }
  }
  GPUARRAY_DETAIL_INLINE T merge(T a, T b) const {
    if constexpr (SkipsNan) {
      return extreme_number_of<Greatest>(a, b);
    } else {
      return extreme_of<Greatest>(a, b);
    }
  }
};

template <class T, class Op>
struct user : same_type<T, user<T, Op>> {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", user, T, code_argument<Op>);
  Op op;
  T identity;

  GPUARRAY_DETAIL_INLINE T start() const { return identity; }
  GPUARRAY_DETAIL_INLINE T merge(const T& a, const T& b) const { return op(a, b); }
};

template <class T>
struct indexed {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", indexed, T);
  T value;
  int64 index;
};

template <class T>
struct with_index {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", with_index, T);
  GPUARRAY_DETAIL_INLINE indexed<T> operator()(T value, int64 index) const {
    return {value, index};
  }
};

/// The first index of the extremum, where NaN wins unless it is skipped; -1 if nothing is left.
template <class T, bool Greatest, bool SkipsNan>
struct arg_extremum {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "reducer::", arg_extremum, T, number_argument<Greatest>,
                        number_argument<SkipsNan>);
  using input = indexed<T>;
  using state = indexed<T>;
  using result = int64;

  static constexpr int64 no_index = integer_max<int64>;

  GPUARRAY_DETAIL_INLINE state start() const { return {extreme<T, !Greatest>(), no_index}; }
  GPUARRAY_DETAIL_INLINE void add(state& best, const input& x) const {
    if (!(SkipsNan && op::is_nan{}(x.value))) best = merge(best, x);
  }
  /// Finds the value first, and then its index, as a 32-bit distance within the group.
  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& best, const input (&values)[Size], int /*count*/) const
    requires(!is_complex<T>)
  {
    T value = values[0].value;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 1; i < Size; ++i)
      value = extremum<T, Greatest, SkipsNan>{}.merge(value, values[i].value);
    if (SkipsNan && op::is_nan{}(value)) return;
    int32 nearest = integer_max<int32>;
    const auto find = [&](const auto& matches) {
      GPUARRAY_DETAIL_UNROLL
      for (const input& x : values) {
        const auto distance = static_cast<int32>(x.index - values[0].index);
        if (both(matches(x.value), distance < nearest)) nearest = distance;
      }
    };
    find([&](T x) { return x == value; });
    if (!SkipsNan && op::is_nan{}(value)) find(op::is_nan{});
    best = merge(best, {value, values[0].index + nearest});
  }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    const bool takes_b =
        either(beats(b.value, a.value), both(!beats(a.value, b.value), b.index < a.index));
    return {takes_b ? b.value : a.value, takes_b ? b.index : a.index};
  }
  GPUARRAY_DETAIL_INLINE result finish(const state& best) const {
    return best.index == no_index ? -1 : best.index;
  }

 private:
  GPUARRAY_DETAIL_INLINE static bool beats(T a, T b) {
    const bool holds = Greatest ? op::less_equal{}(a, b) : op::less_equal{}(b, a);
    return both(!holds, !op::is_nan{}(b));
  }
};

}  // namespace reducer

/// The reducer that the CPU runs for `Reducer`: itself, or its base.
template <class Reducer>
struct cpu_form {
  using type = Reducer;
};
template <class Reducer>
  requires requires { typename Reducer::wide_reducer; }
struct cpu_form<Reducer> {
  using type = typename Reducer::wide_reducer;
};
template <class Reducer>
using cpu_form_t = typename cpu_form<Reducer>::type;

/// Whether adding an element twice is the same as adding it once.
template <class Reducer>
inline constexpr bool ignores_repeats = false;
template <class T, bool Greatest, bool SkipsNan>
inline constexpr bool ignores_repeats<reducer::extremum<T, Greatest, SkipsNan>> = true;
template <class T, bool Greatest, bool SkipsNan>
inline constexpr bool ignores_repeats<reducer::arg_extremum<T, Greatest, SkipsNan>> = true;

/// Adds the first `count` values, which are at least one. The rest repeat some of those.
template <class Reducer, int Size>
GPUARRAY_DETAIL_INLINE void add_values(const Reducer& reducer, typename Reducer::state& total,
                                       const typename Reducer::input (&values)[Size], int count) {
  if constexpr (requires { reducer.add_all(total, values, count); }) {
    reducer.add_all(total, values, count);
  } else {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i == 0 || i < count || ignores_repeats<Reducer>) reducer.add(total, values[i]);
    }
  }
}

namespace op {

template <int Replacement>
struct nan_replaced {
  GPUARRAY_DETAIL_NAMED("reducers.hpp", "op::", nan_replaced, number_argument<Replacement>);
  template <class T>
  GPUARRAY_DETAIL_INLINE T operator()(T x) const {
    return is_nan{}(x) ? convert<T>(Replacement) : x;
  }
};

}  // namespace op
}  // namespace gpuarray::detail
