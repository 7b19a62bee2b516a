// The GPU's form of the variance of floats. It sums deviations and their squares to 48 bits, which
// leaves so many to spare that most data needs no centre, and its states simply add.
#pragma once

#include <gpuarray/kernel/float_reducers.hpp>

namespace gpuarray::detail {

/// The sums of some real numbers' deviations from a centre, and of their squares.
struct float_moments {
  float centre;
  wide_float deviations;
  wide_float squares;
};

// These are calls, as `plus_in_double` is.

/// Also moves the centre to the mean, since a number out of range has fewer bits to spare.
GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline float_moments merged_in_double(float_moments a,
                                                                           float_pair count_of_a,
                                                                           float_moments b,
                                                                           float_pair count_of_b) {
  using wide = reducer::variance<double, false>;
  const auto state_of = [](const float_moments& s, float_pair count) {
    return wide::state{s.centre, widened(s.deviations), widened(s.squares), widened(count)};
  };
  wide::state both = wide{}.merge(state_of(a, count_of_a), state_of(b, count_of_b));
  const auto centre = static_cast<float>(both.centre);
  wide::move(both, centre);
  // Only the squares are tested before use, so the deviations leave the range only with them.
  const bool is_small = libm::fabs(both.deviations) < 1;
  return {centre, is_small ? pair_of(both.deviations) : narrowed(both.deviations),
          narrowed(both.squares)};
}

GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline wide_float spread_in_double(float_moments s,
                                                                        float_pair count) {
  const double deviations = widened(s.deviations);
  const double spread = widened(s.squares) - times(deviations, deviations / widened(count));
  return narrowed(spread < 0 ? 0 : spread);
}

GPUARRAY_DETAIL_INLINE float_moments moved(const float_moments& s, float_pair count, float centre) {
  const float_pair shift = exact_sum(s.centre, -centre);
  const float_pair deviations = plus(s.deviations, product_of(count, shift));
  const float_pair sum = plus(s.deviations, deviations);
  return {centre, deviations, plus(s.squares, product_of(shift, exact_sum(sum.high, sum.low)))};
}

/// For equal centres.
GPUARRAY_DETAIL_INLINE float_moments added(const float_moments& a, const float_moments& b) {
  return {a.centre, normalised(plus(a.deviations, b.deviations)),
          normalised(plus(a.squares, b.squares))};
}

GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE inline float_moments merged_at_mean(float_moments a,
                                                                         float_pair count_of_a,
                                                                         float_moments b,
                                                                         float_pair count_of_b) {
  if (count_of_a.high == 0) return b;
  if (count_of_b.high == 0) return a;
  const float excess =
      libm::fma(b.centre - a.centre, count_of_b.high, a.deviations.high + b.deviations.high);
  const float centre = a.centre + rounded::divide(excess, count_of_a.high + count_of_b.high);
  const float_moments both = added(moved(a, count_of_a, centre), moved(b, count_of_b, centre));
  return has_full_precision(both.squares.high) ? both
                                               : merged_in_double(a, count_of_a, b, count_of_b);
}

GPUARRAY_DETAIL_INLINE float_moments merged(const float_moments& a, float_pair count_of_a,
                                            const float_moments& b, float_pair count_of_b) {
  const float_moments both = added(a, b);
  if (a.centre == b.centre && is_finite_float(both.squares.high)) return both;
  return merged_at_mean(a, count_of_a, b, count_of_b);
}

/// The sum of the squared deviations from the mean.
GPUARRAY_DETAIL_INLINE wide_float spread_of(const float_moments& s, float_pair count) {
  const float_pair mean = quotient_of(s.deviations, count, rough_inverse(count.high));
  const float_pair spread = plus(s.squares, product_of(s.deviations, {-mean.high, -mean.low}));
  const float_pair exact = exact_sum(spread.high, spread.low);
  if (!is_finite_float(exact.high)) return spread_in_double(s, count);
  return exact.high < 0 ? float_pair{} : exact;
}

/// Values that agree in five bits are measured from `first`, which is one of them. Where a group's
/// sums are rounded, two bits are enough for that.
template <bool IsExact, int Size>
GPUARRAY_DETAIL_INLINE float centre_of(const float (&values)[Size], float first) {
  float reach = 0;
  GPUARRAY_DETAIL_UNROLL
  for (const float value : values)
    reach = libm::fmax(reach, libm::fabs(rounded::subtract(value, first)));
  return (IsExact ? 32 : 4) * reach < libm::fabs(first) ? first : 0;
}

/// Values that are not kept equal the centre.
template <bool IsExact, int Size>
GPUARRAY_DETAIL_INLINE void add_moments(float_moments& s, float_pair count,
                                        const float (&values)[Size], const bool (&is_kept)[Size]) {
  float deviations[Size];
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < Size; ++i) deviations[i] = rounded::subtract(values[i], s.centre);
  float_moments group{0, {pairwise_sum<Size>(deviations), 0}, {}};
  if constexpr (IsExact) {
    const float largest = largest_of(deviations);
    group = {0, group_sum(deviations, largest), group_squares(deviations, largest)};
  } else {
    GPUARRAY_DETAIL_UNROLL
    for (const float each : deviations)
      group.squares.high = libm::fma(each, each, group.squares.high);
  }
  const float_moments next = added(s, group);
  if (has_full_precision(next.squares.high) || are_zeros(deviations)) {
    if (is_finite_float(next.squares.high)) s = next;
    return;
  }
  uint32 kept = 0;
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < Size; ++i) kept |= static_cast<uint32>(is_kept[i]) << i;
  in_turn(values, [&](float value, int index) {
    if ((kept >> index & 1U) == 0) return;
    s = merged_in_double(s, count, {value, {}, {}}, {1, 0});
    count = normalised({count.high, count.low + 1});
  });
}

namespace reducer {

template <made_of_floats T, bool SkipsNan, bool IsExact>
struct in_floats<variance<T, SkipsNan>, IsExact> : variance<T, SkipsNan> {
  GPUARRAY_DETAIL_IN_FLOATS("float_variance.hpp", variance<T, SkipsNan>);
  static constexpr int parts = parts_of<float, T>::count;
  struct state {
    float_moments each[parts];
    float_pair count;
  };

  float_pair lost;

  GPUARRAY_FN static in_floats of(const wide_reducer& wide) {
    return {wide, pair_of(wide.lost_degrees)};
  }

  GPUARRAY_DETAIL_INLINE state start() const { return {}; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& s, const T (&values)[Size], int count) const {
    bool is_kept[Size];
    T first = values[0];
    GPUARRAY_DETAIL_UNROLL
    for (int i = Size - 1; i >= 0; --i) {
      is_kept[i] = both(i == 0 || i < count, !(SkipsNan && op::is_nan{}(values[i])));
      if (SkipsNan && is_kept[i]) first = values[i];
    }
    float kept = Size;
    for (int part = 0; part < parts; ++part) {
      float_moments& own = s.each[part];
      float taken[Size];
      take_part(taken, values, part, Size);
      if (s.count.high == 0) {
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < Size; ++i) {
          if (SkipsNan && !is_kept[i]) taken[i] = part_of(first, part);
        }
        own.centre = centre_of<IsExact>(taken, part_of(first, part));
      }
      if (SkipsNan || count < Size) {
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < Size; ++i) {
          taken[i] = is_kept[i] ? taken[i] : own.centre;
          if (part == 0 && !is_kept[i]) kept -= 1;
        }
      }
      add_moments<IsExact>(own, s.count, taken, is_kept);
    }
    s.count = normalised({s.count.high, s.count.low + kept});
  }

  GPUARRAY_DETAIL_INLINE state merge(state a, const state& b) const {
    for (int part = 0; part < parts; ++part) {
      a.each[part] = merged(a.each[part], a.count, b.each[part], b.count);
    }
    a.count = normalised(plus(a.count, b.count));
    return a;
  }

  GPUARRAY_DETAIL_INLINE float finish(const state& s) const {
    float_pair degrees = normalised(plus(s.count, {-lost.high, -lost.low}));
    if (s.count.high == 0 || (SkipsNan && degrees.high <= 0)) return real_nan<float>();
    if (degrees.high < 0) degrees = {};
    wide_float spread = spread_of(s.each[0], s.count);
    if constexpr (parts > 1) spread = wide_sum(spread, spread_of(s.each[1], s.count));
    return wide_quotient(spread, degrees, rough_inverse(degrees.high), this->takes_root != 0);
  }

  GPUARRAY_DETAIL_INLINE typename wide_reducer::state widen(const state& s) const {
    double squares = 0;
    for (const float_moments& part : s.each) squares += widened(part.squares);
    return {from_parts<wide_t<T>>([&](int part) { return double{s.each[part].centre}; }),
            from_parts<wide_t<T>>([&](int part) { return widened(s.each[part].deviations); }),
            squares, widened(s.count)};
  }
};

}  // namespace reducer
}  // namespace gpuarray::detail
