// The GPU's running sums and products of `float`, 16-bit and `complex<float>` elements. They are
// kept in pairs of floats, since most cards are slow at `double`.
#pragma once

#include <gpuarray/kernel/algorithm/scanners.hpp>
#include <gpuarray/kernel/wide_float.hpp>

namespace gpuarray::detail::scanner {

/// `low` is NaN beside an infinite `high`, and a zero there could change the sign of one in `high`.
GPUARRAY_DETAIL_INLINE bool has_low_part(float_pair x) { return libm::fabs(x.low) > 0; }
GPUARRAY_DETAIL_INLINE float nearest_to(float_pair x) {
  return has_low_part(x) ? rounded::add(x.high, x.low) : x.high;
}
GPUARRAY_DETAIL_INLINE float_pair settled(float_pair x) {
  return has_low_part(x) ? normalised(x) : float_pair{x.high, 0};
}

/// `x * 2^exponent`. An exponent beyond 252 either way counts as that.
GPUARRAY_DETAIL_INLINE float shifted(float x, int exponent) {
  const int biased = (exponent < -252 ? -252 : exponent > 252 ? 252 : exponent) + 2 * 127;
  const auto power = [](int bits) { return bit_cast<float>(bits << 23); };
  return rounded::multiply(rounded::multiply(x, power(biased >> 1)), power(biased - (biased >> 1)));
}
GPUARRAY_DETAIL_INLINE float_pair shifted(float_pair x, int exponent) {
  return {shifted(x.high, exponent), shifted(x.low, exponent)};
}

// The sign of a NaN means nothing to arithmetic, which spares 16-bit floats some instructions.

template <class K>
GPUARRAY_DETAIL_INLINE float as_float(K x) {
  if constexpr (is_same<K, float16>) {
    return float16_format::decode(bit_cast<uint16>(x));
  } else {
    return x;
  }
}

template <class K>
GPUARRAY_DETAIL_INLINE K rounded_to(float x) {
  if constexpr (is_half<K>) {
    return quickly_rounded<K>(x);
  } else {
    return x;
  }
}

/// A sum of any size. That of a stretch from the middle of a line can overflow where no prefix
/// does.
struct running_sum {
  static constexpr int large_shift = 40;

  float_pair value;
  int shift;  // the sum is `value * 2^shift`

  GPUARRAY_DETAIL_INLINE bool is_ordinary() const {
    return shift == 0 && is_finite_float(rounded::add(value.high, value.low));
  }

  GPUARRAY_DETAIL_INLINE running_sum then(const running_sum& other) const {
    const running_sum sum{plus(value, other.value), shift | other.shift};
    return sum.is_ordinary() ? sum : large_sum(*this, other);
  }

  GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE static running_sum large_sum(running_sum a, running_sum b) {
    const float_pair large = settled(
        plus(shifted(a.value, a.shift - large_shift), shifted(b.value, b.shift - large_shift)));
    const bool stays_large = is_finite_float(large.high) && libm::fabs(large.high) > 0x1p86F;
    return stays_large ? running_sum{large, large_shift}
                       : running_sum{shifted(large, large_shift), 0};
  }
};

template <int Parts>
struct running_sums {
  running_sum part[Parts];
};

template <class K, bool IsQuick = false>
struct float_sum {
  GPUARRAY_DETAIL_NAMED("algorithm/float_scanners.hpp", "scanner::", float_sum, K,
                        number_argument<IsQuick>);
  static constexpr int parts = is_complex<K> ? 2 : 1;
  using input = K;
  using state = running_sums<parts>;
  using result = K;
  using quick = float_sum<K, true>;

  GPUARRAY_DETAIL_INLINE static state none() {
    state zeros{};
    for (running_sum& each : zeros.part) each.value.high = -0.F;  // which keeps the sign of a zero
    return zeros;
  }

  GPUARRAY_DETAIL_INLINE state lift(K x) const {
    if constexpr (is_complex<K>) {
      return {{{{x.real(), 0}, 0}, {{x.imag(), 0}, 0}}};
    } else {
      return {{{{as_float(x), 0}, 0}}};
    }
  }

  GPUARRAY_DETAIL_INLINE state merge(state a, const state& b) const {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i) {
      if constexpr (IsQuick) {
        a.part[i].value = plus(a.part[i].value, b.part[i].value.high);
      } else {
        a.part[i] = a.part[i].then(b.part[i]);
      }
    }
    return a;
  }

  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, const state& after) const {
    const auto value = [](const running_sum& sum) {
      return IsQuick ? nearest_to(sum.value) : shifted(nearest_to(sum.value), sum.shift);
    };
    if constexpr (is_complex<K>) {
      return {value(after.part[0]), value(after.part[1])};
    } else {
      return rounded_to<K>(value(after.part[0]));
    }
  }

  GPUARRAY_DETAIL_INLINE static state unchecked_merge(state a, const state& b) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i) {
      a.part[i] = {plus(a.part[i].value, b.part[i].value), a.part[i].shift | b.part[i].shift};
    }
    return a;
  }

  GPUARRAY_DETAIL_INLINE static void settle(state& total) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i) total.part[i].value = settled(total.part[i].value);
  }

  /// A sum that is already infinite or NaN cannot go wrong.
  GPUARRAY_DETAIL_INLINE static bool is_sound(const state* start, const state& end) {
    bool holds = true;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i) {
      holds = holds && (end.part[i].is_ordinary() ||
                        (start != nullptr && !is_finite_float(start->part[i].value.high)));
    }
    return holds;
  }

  GPUARRAY_DETAIL_INLINE static float watch(float alarm, const state& reached) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < parts; ++i) alarm = libm::fma(reached.part[i].value.low, 0.F, alarm);
    return alarm;
  }
};

/// For a result of 16 bits, the roundings within a batch are too small to keep. So `low` collects
/// the batch.
template <class K>
struct half_sum : float_sum<K> {
  using state = running_sums<1>;

  GPUARRAY_DETAIL_INLINE static state none() { return {{{{-0.F, -0.F}, 0}}}; }
  GPUARRAY_DETAIL_INLINE state lift(K x) const { return {{{{as_float(x), -0.F}, 0}}}; }
  GPUARRAY_DETAIL_INLINE state merge(state a, const state& b) const {
    a.part[0].value.low += b.part[0].value.high;
    return a;
  }
  GPUARRAY_DETAIL_INLINE K finish(const state* /*before*/, const state& after) const {
    return quickly_rounded<K>(value_of(after));
  }

  /// Unlike 0, -0 changes no number that it is added to.
  GPUARRAY_DETAIL_INLINE static void start_run(state& total) {
    if (!has_low_part(total.part[0].value)) total.part[0].value.low = -0.F;
  }
  GPUARRAY_DETAIL_INLINE static void end_batch(state& total) {
    total.part[0].value = exact_sum(total.part[0].value.high, total.part[0].value.low);
    start_run(total);
  }

  /// A batch can overflow, and so turn an infinite sum into NaN.
  GPUARRAY_DETAIL_INLINE static bool is_sound(const state* start, const state& end) {
    if (end.part[0].is_ordinary()) return true;
    if (start == nullptr) return false;
    const float first = start->part[0].value.high;
    return op::is_nan{}(first) || (!is_finite_float(first) && value_of(end) == first);
  }
  GPUARRAY_DETAIL_INLINE static float watch(float alarm, const state& reached) {
    return libm::fma(value_of(reached), 0.F, alarm);
  }

 private:
  GPUARRAY_DETAIL_INLINE static float value_of(const state& total) {
    return rounded::add(total.part[0].value.high, total.part[0].value.low);
  }
};

template <class K>
  requires is_half<K>
GPUARRAY_DETAIL_INLINE half_sum<K> batched_form(const float_sum<K>& /*exact*/) {
  return {};
}

template <class K, bool IsQuick = false>
struct float_product {
  GPUARRAY_DETAIL_NAMED("algorithm/float_scanners.hpp", "scanner::", float_product, K,
                        number_argument<IsQuick>);
  using input = K;
  using state = scaled_float;
  using result = K;
  using quick = float_product<K, true>;

  GPUARRAY_DETAIL_INLINE static state none() { return {{1, 0}, 0}; }
  GPUARRAY_DETAIL_INLINE state lift(K x) const { return scaled_float::of(as_float(x)); }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    if constexpr (IsQuick) {
      return {product_of(a.digits, b.digits.high), a.exponent + b.exponent};
    } else {
      return a.times(b).rescaled();
    }
  }
  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, const state& after) const {
    // Two quick runs can leave digits too large for the least exponent that `shifted` has.
    return rounded_to<K>(
        shifted(rounded::multiply(nearest_to(after.digits), 0x1p-32F), after.exponent + 32));
  }
};

/// Takes the exponent out once for each batch, so that ordinary factors can keep theirs.
template <class K, bool IsPlain = false>
struct batched_product : float_product<K, true> {
  using state = scaled_float;
  using plain = batched_product<K, true>;

  /// Four such factors leave the digits their full precision.
  template <int Size>
  GPUARRAY_DETAIL_INLINE static bool are_plain(const slot<K> (&factors)[Size]) {
    const auto are_in_range = [&](bool counts_zero) {
      bool all = true;
      GPUARRAY_DETAIL_UNROLL
      for (const slot<K>& factor : factors) {
        const float size = libm::fabs(as_float(factor.value));
        all &= both(size <= 0x1p24F, either(size >= 0x1p-24F, counts_zero && size == 0));
      }
      return all;
    };
    return are_in_range(false) || are_in_range(true);  // the first takes fewer instructions
  }
  GPUARRAY_DETAIL_INLINE state lift(K x) const {
    return IsPlain ? state{{as_float(x), 0}, 0} : scaled_float::of(as_float(x));
  }
  GPUARRAY_DETAIL_INLINE K finish(const state* /*before*/, const state& after) const {
    return rounded_to<K>(shifted(nearest_to(after.digits), after.exponent));
  }
  GPUARRAY_DETAIL_INLINE static void end_batch(state& total) {
    const float size = libm::fabs(total.digits.high);
    if (!both(size >= 0.125F, size < 8)) total = total.rescaled();
  }
};

template <class K>
GPUARRAY_DETAIL_INLINE batched_product<K> batched_form(const float_product<K>& /*exact*/) {
  return {};
}

struct complex_float_product {
  GPUARRAY_DETAIL_NAMED("algorithm/float_scanners.hpp", "scanner::", complex_float_product);
  using input = complex<float>;
  /// The larger part lies between 1 and 2, unless it is 0, infinite or NaN.
  struct state {
    float_pair real;
    float_pair imag;
    int exponent;
  };
  using result = input;

  GPUARRAY_DETAIL_INLINE state lift(input x) const {
    return rescaled({x.real(), 0}, {x.imag(), 0}, 0);
  }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    const float_pair turned{-a.imag.high, -a.imag.low};
    return rescaled(settled(plus(product_of(a.real, b.real), product_of(turned, b.imag))),
                    settled(plus(product_of(a.real, b.imag), product_of(a.imag, b.real))),
                    a.exponent + b.exponent);
  }
  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, const state& after) const {
    return {shifted(after.real.high, after.exponent), shifted(after.imag.high, after.exponent)};
  }

 private:
  GPUARRAY_DETAIL_INLINE static state rescaled(float_pair real, float_pair imag, int exponent) {
    constexpr int most = 1 << 29;  // so that two exponents add up
    const int shift =
        scaled_float::of(libm::fmax(libm::fabs(real.high), libm::fabs(imag.high))).exponent;
    const int sum = exponent + shift;
    return {shifted(real, -shift), shifted(imag, -shift),
            sum > most    ? most
            : sum < -most ? -most
                          : sum};
  }
};

template <class K>
concept made_of_floats = is_same<real_t<compute_t<K>>, float>;

/// The scanner that a GPU uses in the place of this one.
template <class Scanner>
GPUARRAY_FN Scanner for_gpu(const Scanner& same) {
  return same;
}
template <made_of_floats K>
GPUARRAY_FN float_sum<K> for_gpu(const sum<K>& /*in_double*/) {
  return {};
}
template <made_of_floats K>
GPUARRAY_FN conditional_t<is_complex<K>, complex_float_product, float_product<K>> for_gpu(
    const inexact_product<K>& /*in_double*/) {
  return {};
}

}  // namespace gpuarray::detail::scanner
