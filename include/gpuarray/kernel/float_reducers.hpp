// The GPU's forms of the reducers that accumulate floats in `double`. They compute on pairs of
// floats, and hand the rare step that leaves the range of those to the reducer that they stand for.
#pragma once

#include <gpuarray/kernel/reducers.hpp>
#include <gpuarray/kernel/wide_float.hpp>

namespace gpuarray::detail {

template <class T>
concept made_of_floats = is_same<real_t<T>, float>;

/// One `Part` for a real number, and two for a complex one.
template <class Part, class T>
struct parts_of {
  static constexpr int count = is_complex<T> ? 2 : 1;
  Part each[count];
};

template <class T>
GPUARRAY_DETAIL_INLINE real_t<T> part_of(const T& x, [[maybe_unused]] int part) {
  if constexpr (is_complex<T>) {
    return part == 0 ? x.real() : x.imag();
  } else {
    return x;
  }
}

/// The `T` whose parts `part(0)` and, if it is complex, `part(1)` give.
template <class T, class Part>
GPUARRAY_DETAIL_INLINE T from_parts(const Part& part) {
  if constexpr (is_complex<T>) {
    return {part(0), part(1)};
  } else {
    return part(0);
  }
}

template <int Size>
GPUARRAY_DETAIL_INLINE float pairwise_sum(const float* values) {
  if constexpr (Size == 1) {
    return values[0];
  } else {
    return rounded::add(pairwise_sum<Size / 2>(values),
                        pairwise_sum<Size - Size / 2>(values + Size / 2));
  }
}

/// Whether all are zeros, and not too small to square.
template <int Size>
GPUARRAY_DETAIL_INLINE bool are_zeros(const float (&values)[Size]) {
  uint32 bits = 0;
  GPUARRAY_DETAIL_UNROLL
  for (const float value : values) bits |= bit_cast<uint32>(value);
  return bits << 1 == 0;
}

// These are calls, so that no compiler runs their `double` instructions ahead of the test.

GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline wide_float plus_in_double(wide_float a, wide_float b) {
  return narrowed(widened(a) + widened(b));
}

GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline wide_float plus_product_in_double(wide_float total,
                                                                              float a, float b) {
  return narrowed(widened(total) + static_cast<double>(a) * static_cast<double>(b));
}

GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline float quotient_in_double(wide_float a, float_pair b,
                                                                     bool takes_root) {
  const double quotient = widened(a) / widened(b);
  return static_cast<float>(takes_root ? rounded::sqrt(quotient) : quotient);
}

GPUARRAY_DETAIL_INLINE wide_float wide_sum(wide_float a, wide_float b) {
  const float_pair sum = normalised(plus(a, b));
  return is_finite_float(sum.high) ? sum : plus_in_double(a, b);
}

/// `inverse` is about `1 / b.high`.
GPUARRAY_DETAIL_INLINE float wide_quotient(wide_float a, float_pair b, float inverse,
                                           bool takes_root = false) {
  const float_pair quotient = quotient_of(a, b, inverse);
  const bool is_zero = a.high == 0 && quotient.high == 0;
  if (!is_zero && !(has_full_precision(a.high) && has_full_precision(quotient.high))) {
    return quotient_in_double(a, b, takes_root);
  }
  return takes_root ? root_of(quotient) : quotient.high;
}

/// For a rare step. Shifting keeps the values in registers, with one copy of the code.
template <int Size, class Use>
GPUARRAY_DETAIL_INLINE void in_turn(const float (&values)[Size], const Use& use) {
  float left[Size];
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < Size; ++i) left[i] = values[i];
  GPUARRAY_DETAIL_NO_UNROLL
  for (int turn = 0; turn < Size; ++turn) {
    use(left[0], turn);
    GPUARRAY_DETAIL_UNROLL
    for (int i = 1; i < Size; ++i) left[i - 1] = left[i];
  }
}

/// For a result of 16 bits, the roundings within a group are too small to keep.
template <bool IsExact, int Size>
GPUARRAY_DETAIL_INLINE void add_floats(wide_float& total, const float (&values)[Size]) {
  float_pair sum = total;
  if constexpr (IsExact) {
    GPUARRAY_DETAIL_UNROLL
    for (const float value : values) sum = plus(sum, value);
  } else {
    sum = plus(sum, pairwise_sum<Size>(values));
  }
  sum = normalised(sum);
  if (!is_finite_float(sum.high)) {
    sum = total;
    in_turn(values,
            [&](float value, int /*index*/) { sum = plus_product_in_double(sum, value, 1); });
  }
  total = sum;
}

template <bool IsExact, int Size>
GPUARRAY_DETAIL_INLINE void add_squares(wide_float& total, const float (&values)[Size]) {
  float_pair sum = total;
  if constexpr (IsExact) {
    sum = plus(sum, group_squares(values, largest_of(values)));
  } else {
    float squares = 0;
    GPUARRAY_DETAIL_UNROLL
    for (const float value : values) squares = libm::fma(value, value, squares);
    sum = plus(sum, squares);
  }
  sum = normalised(sum);
  if (!has_full_precision(sum.high)) {
    if (are_zeros(values)) return;
    sum = total;
    in_turn(values,
            [&](float value, int /*index*/) { sum = plus_product_in_double(sum, value, value); });
  }
  total = sum;
}

/// One part of each of the first `count` values, and then `filler`.
template <int Size, class T>
GPUARRAY_DETAIL_INLINE void take_part(float (&taken)[Size], const T (&values)[Size], int part,
                                      int count, float filler = 0) {
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < Size; ++i) taken[i] = part_of(values[i], part);
  if (count >= Size) return;
  GPUARRAY_DETAIL_UNROLL
  for (int i = 1; i < Size; ++i) taken[i] = i < count ? taken[i] : filler;
}

namespace reducer {

/// Each derives from the reducer that it stands for, which the CPU runs in its place, and has
/// `widen` to give that one's state. `IsExact` is false where the result has 16 bits.
template <class Wide, bool IsExact>
struct in_floats {};

#define GPUARRAY_DETAIL_IN_FLOATS(header, ...)                                          \
  using wide_reducer = __VA_ARGS__;                                                     \
  template <class State>                                                                \
  GPUARRAY_DETAIL_INLINE void add(State& total, typename wide_reducer::input x) const { \
    const typename wide_reducer::input only[] = {x};                                    \
    add_all(total, only, 1);                                                            \
  }                                                                                     \
  GPUARRAY_DETAIL_NAMED(header, "reducer::", in_floats, code_argument<wide_reducer>,    \
                        number_argument<IsExact>)

template <made_of_floats T, bool IsExact>
struct in_floats<sum<T, T>, IsExact> : sum<T, T> {
  GPUARRAY_DETAIL_IN_FLOATS("float_reducers.hpp", sum<T, T>);
  using state = parts_of<wide_float, T>;

  float_pair split_divisor;
  float_pair inverse;

  GPUARRAY_FN static in_floats of(const wide_reducer& wide) {
    return {wide, pair_of(wide.divisor), pair_of(1 / wide.divisor)};
  }

  GPUARRAY_DETAIL_INLINE state start() const { return {}; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const T (&values)[Size], int count) const {
    for (int part = 0; part < state::count; ++part) {
      float taken[Size];
      take_part(taken, values, part, count);
      add_floats<IsExact>(total.each[part], taken);
    }
  }

  GPUARRAY_DETAIL_INLINE state merge(state a, const state& b) const {
    for (int part = 0; part < state::count; ++part) {
      a.each[part] = wide_sum(a.each[part], b.each[part]);
    }
    return a;
  }

  GPUARRAY_DETAIL_INLINE T finish(const state& total) const {
    return from_parts<T>([&](int part) {
      const wide_float own = total.each[part];
      if (split_divisor.high == 1 && is_finite_float(own.high)) return own.high;
      return wide_quotient(own, split_divisor, inverse.high);
    });
  }

  GPUARRAY_DETAIL_INLINE wide_t<T> widen(const state& total) const {
    return from_parts<wide_t<T>>([&](int part) { return widened(total.each[part]); });
  }
};

template <made_of_floats T, bool IsExact>
struct in_floats<nan_mean<T>, IsExact> : nan_mean<T> {
  GPUARRAY_DETAIL_IN_FLOATS("float_reducers.hpp", nan_mean<T>);
  using summer = in_floats<sum<T, T>, IsExact>;
  struct state {
    typename summer::state total;
    float_pair count;
  };

  GPUARRAY_FN static in_floats of(const wide_reducer& wide) { return {wide}; }

  GPUARRAY_DETAIL_INLINE state start() const { return {}; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& s, const T (&values)[Size], int count) const {
    T numbers[Size];
    float added = 0;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      const bool counts = both(i < count, !op::is_nan{}(values[i]));
      numbers[i] = counts ? values[i] : T(0);
      added += counts ? 1.F : 0.F;
    }
    summer{}.add_all(s.total, numbers, Size);
    s.count = normalised(plus(s.count, added));
  }

  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return {summer{}.merge(a.total, b.total), normalised(plus(a.count, b.count))};
  }

  GPUARRAY_DETAIL_INLINE T finish(const state& s) const {
    return summer{{}, s.count, {rough_inverse(s.count.high), 0}}.finish(s.total);
  }

  GPUARRAY_DETAIL_INLINE typename wide_reducer::state widen(const state& s) const {
    return {summer{}.widen(s.total), static_cast<int64>(widened(s.count))};
  }
};

template <made_of_floats T, bool IsExact>
struct in_floats<norm<T>, IsExact> : norm<T> {
  GPUARRAY_DETAIL_IN_FLOATS("float_reducers.hpp", norm<T>);
  using state = wide_float;

  GPUARRAY_FN static in_floats of(const wide_reducer& wide) { return {wide}; }

  GPUARRAY_DETAIL_INLINE state start() const { return {}; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const T (&values)[Size], int count) const {
    for (int part = 0; part < parts_of<float, T>::count; ++part) {
      float taken[Size];
      take_part(taken, values, part, count);
      add_squares<IsExact>(total, taken);
    }
  }

  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const { return wide_sum(a, b); }
  GPUARRAY_DETAIL_INLINE float finish(state total) const {
    return is_finite_float(total.high) ? root_of(total) : quotient_in_double(total, {1, 0}, true);
  }
  GPUARRAY_DETAIL_INLINE double widen(state total) const { return widened(total); }
};

template <bool IsExact>
struct in_floats<product<float, float>, IsExact> : product<float, float> {
  GPUARRAY_DETAIL_IN_FLOATS("float_reducers.hpp", product<float, float>);
  using state = scaled_float;

  GPUARRAY_FN static in_floats of(const wide_reducer& wide) { return {wide}; }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base is the CPU's form
  GPUARRAY_DETAIL_INLINE state start() const { return {{1, 0}, 0}; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const float (&values)[Size], int count) const {
    static_assert(Size <= 64);
    float taken[Size];
    take_part(taken, values, 0, count, 1);
    float_pair digits = total.digits;
    float least = 1;
    GPUARRAY_DETAIL_UNROLL
    for (const float value : taken) {
      digits = product_of(digits, value);
      least = libm::fmin(least, libm::fabs(digits.high));
    }
    if (has_full_precision(least) && libm::fabs(digits.high) < 0x1p126F) {
      total.digits = digits;
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (const float value : taken) total = total.times(value);
    }
    total = total.rescaled();
  }

  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return a.times(b).rescaled();
  }
  GPUARRAY_DETAIL_INLINE float finish(const state& total) const { return total.value(); }
  GPUARRAY_DETAIL_INLINE double widen(const state& total) const {
    const double digits = static_cast<double>(total.digits.high);
    return ::ldexp(total.digits.low == 0 ? digits : digits + total.digits.low, total.exponent);
  }
};

}  // namespace reducer
}  // namespace gpuarray::detail
