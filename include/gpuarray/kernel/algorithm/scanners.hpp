// What scans compute. Every scanner has
//   input, state, result   its types;
//   lift(input)            the state of one element;
//   merge(a, b)            the state of the elements of `a` followed by those of `b`;
//   finish(before, after)  an element's result, from the states without it and with it. `before` is
//                          null for the first element of a line.
// If errors build up over thousands of merges in a row, `settle(state)` between them prevents that.
// Where `none()` gives the state of no elements, a line starts from that, without a test.
// It may also name a cheaper scanner with the same state, `quick`. That merges only single
// elements, at most 63 in a row. If it can fail, the scanner has
//   is_sound(start, end)   whether the quick one was right all the way from `start`, or null;
//   unchecked_merge(a, b)  `merge`, provided that its result is sound from null;
//   watch(alarm, state)    `alarm`, or NaN if the step that led from a sound state to this one
//   failed.
// Along the last axis, `batched_form(scanner)` may be cheaper still. That has its own `is_sound`
// and `watch`, and needs `end_batch(state)` after every four elements. It may have
// `start_run(state)`, and name a form, `plain`, for a batch whose elements `are_plain`.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/reducers.hpp>

namespace gpuarray::detail::scanner {

template <class K>
inline constexpr bool is_exact = is_integer<K> || is_same<K, bool>;

template <class K>
using total_t = conditional_t<is_exact<K>, wide_t<K>, K>;

template <class K, class Op>
struct in_wide_type {
  GPUARRAY_DETAIL_NAMED("algorithm/scanners.hpp", "scanner::", in_wide_type, K, code_argument<Op>);
  using input = K;
  using state = wide_t<compute_t<K>>;
  using result = total_t<K>;

  GPUARRAY_DETAIL_INLINE state lift(K x) const { return convert<state>(x); }
  GPUARRAY_DETAIL_INLINE state merge(state a, state b) const { return Op{}(a, b); }
  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, state after) const {
    return convert<result>(after);
  }
};

/// Keeps the exponent apart. The product of a stretch from the middle of a line could otherwise
/// overflow where no prefix does, and 0, 1, 2 ... 1000 would give zero times infinity.
template <class K>
struct inexact_product {
  GPUARRAY_DETAIL_NAMED("algorithm/scanners.hpp", "scanner::", inexact_product, K);
  using input = K;
  using wide = wide_t<compute_t<K>>;
  struct state {
    GPUARRAY_DETAIL_NAMED("algorithm/scanners.hpp", "", state, member_of<inexact_product>);
    wide fraction;
    int64 exponent;
  };
  using result = K;

  GPUARRAY_DETAIL_INLINE state lift(K x) const { return rescaled(convert<wide>(x), 0); }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return rescaled(op::multiply{}(a.fraction, b.fraction), a.exponent + b.exponent);
  }
  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, const state& after) const {
#if !defined(__CUDA_ARCH__)
    if (after.exponent == 0) return convert<K>(after.fraction);
#endif
    constexpr int64 most = 2044;  // out of range, with any fraction
    const int64 capped = after.exponent > most ? most : after.exponent;
    return convert<K>(shifted(after.fraction, static_cast<int>(capped < -most ? -most : capped)));
  }

 private:
  GPUARRAY_DETAIL_INLINE static double shifted(double value, int exponent) {
    const int biased = exponent + 2 * 1023;
    const auto power = [](int bits) { return bit_cast<double>(int64{bits} << 52); };
    return rounded::multiply(rounded::multiply(value, power(biased >> 1)),
                             power(biased - (biased >> 1)));
  }
  GPUARRAY_DETAIL_INLINE static complex<double> shifted(complex<double> value, int exponent) {
    return {shifted(value.real(), exponent), shifted(value.imag(), exponent)};
  }

  /// It is -1023 for zero and subnormal numbers, and 1024 for infinities and NaNs.
  GPUARRAY_DETAIL_INLINE static int exponent_of(double value) {
    return static_cast<int>(bit_cast<uint64>(value) >> 52 & 0x7ffU) - 1023;
  }
  GPUARRAY_DETAIL_INLINE static int exponent_of(complex<double> value) {
    const int real = exponent_of(value.real());
    const int imag = exponent_of(value.imag());
    return real > imag ? real : imag;
  }

  /// Two fractions can be multiplied without leaving the range. The exponent of a zero does not
  /// matter.
  GPUARRAY_DETAIL_INLINE static state rescaled(wide value, int64 exponent) {
    const int own = exponent_of(value);
    if ((own >= -400 && own <= 400) || own == 1024) return {value, exponent};
    return {shifted(value, -own), exponent + own};
  }
};

template <class K>
using sum = in_wide_type<K, op::add>;
template <class K>
using product = conditional_t<is_exact<K>, in_wide_type<K, op::multiply>, inexact_product<K>>;

template <class K, class Op>
struct user {
  GPUARRAY_DETAIL_NAMED("algorithm/scanners.hpp", "scanner::", user, K, code_argument<Op>);
  using input = K;
  using state = compute_t<K>;
  using result = K;

  slot<state> initial;
  bool is_exclusive;
  // Last and aligned, because nvcc wraps a lambda on the host in an object with a pointer.
  alignas(void*) alignas(Op) Op combine;

  GPUARRAY_DETAIL_INLINE state lift(const K& x) const { return static_cast<state>(x); }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const { return combine(a, b); }
  GPUARRAY_DETAIL_INLINE result finish(const state* before, const state& after) const {
    if (!is_exclusive) return static_cast<K>(after);
    return static_cast<K>(before == nullptr ? initial.value : merge(initial.value, *before));
  }
};

}  // namespace gpuarray::detail::scanner

namespace gpuarray::detail {

template <class Scanner>
concept takes_batches = requires { &Scanner::end_batch; };

template <class Scanner>
concept has_plain_form = requires { typename Scanner::plain; };

/// The state of a line's elements so far. There may be none, since a scanner needs no identity.
template <class State>
class prefix {
 public:
  GPUARRAY_DETAIL_INLINE prefix() { memset(static_cast<void*>(&total_), 0, sizeof total_); }

  GPUARRAY_DETAIL_INLINE const State& get() const { return total_.value; }
  GPUARRAY_DETAIL_INLINE bool is_set() const { return is_set_; }
  GPUARRAY_DETAIL_INLINE void set(const State& total) {
    total_.value = total;
    is_set_ = true;
  }
  template <class Scanner>
  GPUARRAY_DETAIL_INLINE void clear() {
    if constexpr (requires { &Scanner::none; }) {
      set(Scanner::none());
    } else {
      is_set_ = false;
    }
  }

  template <class Scanner>
  GPUARRAY_DETAIL_INLINE void append(const Scanner& scanner, const State& later) {
    set(is_set_ ? scanner.merge(get(), later) : later);
  }

  template <class Scanner>
  GPUARRAY_DETAIL_INLINE void settle() {
    if constexpr (requires { &Scanner::settle; }) Scanner::settle(total_.value);
  }

  template <class Scanner>
  GPUARRAY_DETAIL_INLINE void start_run() {
    if constexpr (requires { &Scanner::start_run; }) Scanner::start_run(total_.value);
  }
  template <class Scanner>
  GPUARRAY_DETAIL_INLINE void end_batch() {
    if constexpr (takes_batches<Scanner>) Scanner::end_batch(total_.value);
  }

  /// Appends an element, and returns its result.
  template <class Scanner, class Result = stored_t<typename Scanner::result>>
  GPUARRAY_DETAIL_INLINE Result take(const Scanner& scanner,
                                     const stored_t<typename Scanner::input>& element) {
    const prefix before = *this;
    append(scanner, scanner.lift(static_cast<typename Scanner::input>(element)));
    return static_cast<Result>(before.is_set_ ? scanner.finish(&before.get(), get())
                                              : scanner.finish(nullptr, get()));
  }

 private:
  slot<State> total_;
  bool is_set_ = false;
};

template <class Scanner>
GPUARRAY_DETAIL_INLINE decltype(auto) quick_form(const Scanner& scanner) {
  if constexpr (requires { typename Scanner::quick; }) {
    return typename Scanner::quick{};
  } else {
    return scanner;
  }
}

template <class Scanner>
GPUARRAY_DETAIL_INLINE decltype(auto) batched_form(const Scanner& scanner) {
  return quick_form(scanner);
}

template <class Scanner>
concept can_fail = requires { &Scanner::is_sound; };

template <class Scanner, class State>
GPUARRAY_DETAIL_INLINE bool is_sound([[maybe_unused]] const prefix<State>& start,
                                     [[maybe_unused]] const prefix<State>& end) {
  if constexpr (can_fail<Scanner>) {
    return start.is_set() ? Scanner::is_sound(&start.get(), end.get())
                          : Scanner::is_sound(nullptr, end.get());
  } else {
    return true;
  }
}

}  // namespace gpuarray::detail
