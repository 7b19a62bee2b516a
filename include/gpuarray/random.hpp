// Random numbers as lazy expressions, from a counter-based generator.
#pragma once

#include <gpuarray/eval/replayed_position.hpp>
#include <gpuarray/gpuarray.hpp>
#include <gpuarray/kernel/distributions.hpp>
#include <gpuarray/kernel/poisson.hpp>

#include <cmath>
#include <cstdint>
#include <utility>

namespace gpuarray {
namespace detail {

/// Rounds a distribution's parameter to `T`, in which it must be finite and at least `least`.
template <class T>
T real_parameter(const char* name, double value, double least = -real_max<double>) {
  static_assert(is_floating<T>,
                "gpuarray: this distribution draws float or double; convert the draw with astype, "
                "or use integers");
  constexpr double largest = real_max<conditional_t<is_same<T, float>, float, double>>;
  const subnormal_scope scope(value, least);
  if (!(std::fabs(value) <= largest)) {
    fail<value_error>({name, " must be a finite ", type_name<T>(), ", but is ", value});
  }
  if (value < least) fail<value_error>({name, " must be at least ", least, ", but is ", value});
  return scope.finished(static_cast<T>(value));
}

template <integer_like I>
std::uint64_t unsigned_parameter(const char* name, I value) {
  if (std::cmp_less(+value, 0)) fail<value_error>({name, " cannot be negative, but is ", value});
  return static_cast<std::uint64_t>(value);
}

}  // namespace detail

namespace random {

/// A place in the sequence of one seed. Each draw takes the next stretch of that sequence, and is
/// an expression with the same values whenever and wherever it is read. A call that throws leaves
/// the place unchanged. A copy repeats the original's draws. Threads need one each, or a lock.
class generator {
 public:
  template <integer_like Seed>
  explicit generator(Seed seed) : place_(detail::unsigned_parameter("a seed", seed)) {}

  std::uint64_t seed() const { return place_.seed(); }
  /// How many 128-bit blocks have been used or skipped, modulo 2^64.
  std::uint64_t position() const { return place_.value(); }

  /// Skips `delta` blocks, in constant time.
  template <integer_like Delta>
  generator& advance(Delta delta) {
    take_blocks(detail::unsigned_parameter("the number of blocks to skip", delta));
    return *this;
  }

  friend bool operator==(const generator&, const generator&) = default;

  /// From `low` up to, but never including, `high`; or `low` if the two are equal.
  template <class T = double>
  [[nodiscard]] auto uniform(double low, double high, const shape& size) {
    const detail::subnormal_scope scope(low, high);
    const T first = detail::real_parameter<T>("uniform's low", low);
    const T last = detail::real_parameter<T>("uniform's high", high, low);
    const T width = detail::real_parameter<T>("uniform's high - low", double{last - first});
    return draw<T>(detail::draw::uniform<T>{first, width, detail::libm::nextafter(last, first)},
                   size);
  }
  template <class T = double>
  [[nodiscard]] auto uniform(const shape& size) {
    return uniform<T>(0, 1, size);
  }

  template <class T = double>
  [[nodiscard]] auto normal(double loc, double scale, const shape& size) {
    return draw<T>(detail::draw::normal<T>{detail::real_parameter<T>("normal's loc", loc),
                                           detail::real_parameter<T>("normal's scale", scale, 0)},
                   size);
  }
  template <class T = double>
  [[nodiscard]] auto normal(const shape& size) {
    return normal<T>(0, 1, size);
  }

  /// `mean` and `sigma` are those of the logarithm.
  template <class T = double>
  [[nodiscard]] auto lognormal(double mean, double sigma, const shape& size) {
    const detail::draw::normal<T> logarithm{
        detail::real_parameter<T>("lognormal's mean", mean),
        detail::real_parameter<T>("lognormal's sigma", sigma, 0)};
    return detail::make_call<T>(detail::op::exp{}, draw<T>(logarithm, size));
  }
  template <class T = double>
  [[nodiscard]] auto lognormal(const shape& size) {
    return lognormal<T>(0, 1, size);
  }

  /// `scale` is the mean.
  template <class T = double>
  [[nodiscard]] auto exponential(double scale, const shape& size) {
    const T mean = detail::real_parameter<T>("exponential's scale", scale, 0);
    return draw<T>(detail::draw::exponential<T>{mean}, size);
  }
  template <class T = double>
  [[nodiscard]] auto exponential(const shape& size) {
    return exponential<T>(1, size);
  }

  /// From `low` up to `high`, which only `endpoint` includes. All are exactly equally likely.
  template <class T = std::int64_t, integer_like Low, integer_like High>
  [[nodiscard]] auto integers(Low low, High high, const shape& size, bool endpoint = false) {
    using element = detail::kernel_t<T>;
    using word = detail::wrapping_t<element>;
    static_assert(detail::is_integer<element>,
                  "gpuarray: integers draws an integer type; for bool use bernoulli");
    if (endpoint ? std::cmp_greater(+low, +high) : std::cmp_greater_equal(+low, +high)) {
      detail::fail<value_error>({"there are no integers from ", low, " up to ", high});
    }
    const auto first = static_cast<word>(+detail::scalar_as<element>(low));
    // An excluded bound may lie one past the type's range.
    const bool fits = std::cmp_less_equal(+high, 0) ||
                      static_cast<std::uint64_t>(high) - (endpoint ? 0 : 1) <=
                          static_cast<std::uint64_t>(+detail::integer_max<element>);
    if (!fits) {
      detail::fail<value_error>(
          {"integers' high, ", high, ", is out of bounds for ", detail::type_name<element>()});
    }
    const word span = static_cast<word>(high) - first - (endpoint ? 0U : 1U);
    const word count = span + 1;
    const word threshold = count == 0 ? 0 : (0 - count) % count;
    return draw<element>(detail::draw::integers<element>{first, span, threshold}, size);
  }

  /// True with probability `p`, rounded to a multiple of 2^-32.
  [[nodiscard]] auto bernoulli(double p, const shape& size) {
    if (const bool is_probability = p >= 0 && p <= 1; !is_probability) {
      detail::fail<value_error>({"bernoulli's p must be from 0 to 1, but is ", p});
    }
    const auto threshold = static_cast<detail::uint64>(std::round(p * 0x1p32));
    return draw<bool>(detail::draw::bernoulli{threshold}, size);
  }

  /// Counts with mean `lam`, as `std::int64_t`.
  [[nodiscard]] auto poisson(double lam, const shape& size) {
    require_rate(lam);
    return counts(detail::make_scalar<double>(lam), size);
  }

  /// One count for each mean in `lam`. It waits for the device, to check them.
  template <array_like Means>
  [[nodiscard]] auto poisson(const Means& lam) {
    static_assert(detail::kind_of<detail::element_t<Means>> <= detail::kind::floating,
                  "gpuarray: poisson's means must be real numbers");
    if (lam.size() > 0) {
      require_rate(static_cast<double>(min(lam).item()));
      require_rate(static_cast<double>(max(lam).item()));
    }
    return counts(lam.template astype<double>(), lam.shape());
  }

  /// 0 up to `n` in a random order, as `std::int64_t`.
  template <integer_like Size>
  [[nodiscard]] auto permutation(Size n) {
    const detail::layout indices = numbered<std::int64_t>({n});
    const auto order = detail::draw::permutation::of(take_blocks(1), static_cast<std::uint64_t>(n));
    return detail::make_call<detail::int64>(order, positions(indices));
  }

 private:
  /// The one place where the generator moves.
  detail::random_source take_blocks(std::uint64_t count) {
    const auto [first, base] = place_.take(count);
    return {detail::philox(seed()), first, reinterpret_cast<const detail::uint64*>(base)};
  }

  detail::random_source take_blocks_for(const detail::layout& indices, int per_block) {
    return take_blocks(static_cast<std::uint64_t>(detail::divide_up(indices.size(), per_block)));
  }

  /// A draw that a capture makes reads that graph's memory, so it is marked as the capture's own.
  template <class Term = detail::position_arg>
  static detail::expression_of<Term> positions(const detail::layout& indices,
                                               const Term& term = {}) {
    auto result = detail::make_position(indices, term);
    detail::access::tree(result).inputs[0].drawn_in = detail::current_capture();
    return result;
  }

  /// Counts the elements of a draw in C order.
  template <class K>
  static detail::layout numbered(const shape& size) {
    detail::check_shape(size, sizeof(K));
    return detail::contiguous_layout(size, 1);
  }

  template <class K, class Distribution>
  using draw_term = detail::generated_arg<K, detail::draw::from_words<K, Distribution>>;

  template <class K, class Distribution>
  detail::expression_of<draw_term<K, Distribution>> draw(const Distribution& distribution,
                                                         const shape& size) {
    const detail::layout indices = numbered<K>(size);
    const auto source = take_blocks_for(indices, detail::parts_per_block<detail::wrapping_t<K>>);
    return positions(indices, draw_term<K, Distribution>{{source, distribution}});
  }

  template <class Rate>
  detail::expression_of<
      detail::call<detail::int64, detail::draw::poisson, detail::position_arg, typename Rate::term>>
  counts(expression<Rate> rate, const shape& size) {
    const detail::layout indices = numbered<std::int64_t>(size);
    return detail::make_call<detail::int64>(detail::draw::poisson{take_blocks_for(indices, 1)},
                                            positions(indices), std::move(rate));
  }

  static void require_rate(double lam) {
    if (const bool fits = lam >= 0 && lam <= detail::draw::poisson::largest_rate; !fits) {
      detail::fail<value_error>({"poisson's lam must be from 0 to ",
                                 detail::draw::poisson::largest_rate, ", but is ", lam});
    }
  }

  detail::replayed_position place_;
};

}  // namespace random
}  // namespace gpuarray
