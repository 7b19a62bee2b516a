// Division by a prepared divisor, against the processor's own and the C library's.
#include <gpuarray/kernel/ops/scalar_division.hpp>

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <limits>

#include "layouts.hpp"

namespace {

using namespace ga::detail;

TEMPLATE_TEST_CASE("a prepared divisor divides exactly", "", int8, uint8, int16, uint16, int32,
                   uint32, int64, uint64) {
  using T = TestType;
  dice random(sizeof(T));
  std::vector<T> values;
  for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) {
    const uint64 power = uint64{1} << bit;
    for (const uint64 size : {power - 1, power, power + 1, power + random.bits() % power}) {
      values.insert(values.end(), {static_cast<T>(size), static_cast<T>(0 - size)});
    }
  }
  if (sizeof(T) == 1) {
    for (int each = 0; each < 256; ++each) values.push_back(static_cast<T>(each));
  }
  for (const T divisor : values) {
    const auto quotient = op::scalar_quotient<T>::by(divisor);
    const auto remainder = op::scalar_remainder<T>::by(divisor);
    for (const T x : values) {
      const division<T> expected = floored_division(x, divisor);
      if (quotient(x) != expected.quotient || remainder(x) != expected.remainder) {
        FAIL(+x << " by " << +divisor << " gives " << +quotient(x) << " and " << +remainder(x));
      }
    }
  }
  CHECK(op::scalar_quotient<T>::by(7)(100) == 14);
}

TEMPLATE_TEST_CASE("a remainder by a rough inverse has the bits of fmod", "", float, double) {
  using T = TestType;
  using limits = std::numeric_limits<T>;
  dice random(sizeof(T));
  const auto check = [](T a, T b) {
    const T expected = std::fmod(a, b);
    for (const T toward : {T{0}, 1 / std::abs(b), limits::infinity()}) {
      T inverse = 1 / std::abs(b);
      if (std::isnormal(inverse)) inverse = std::nextafter(inverse, toward);
      const T found = remainder_by_inverse(a, b, inverse);
      const bool is_same_number =
          found == expected && std::signbit(found) == std::signbit(expected);
      if (std::isnan(expected) ? !std::isnan(found) : !is_same_number) {
        FAIL(std::hexfloat << a << " by " << b << " leaves " << found);
      }
    }
  };
  const T edges[] = {0,  -T{0},         limits::denorm_min(), limits::min(),      1,
                     -3, limits::max(), -limits::infinity(),  limits::quiet_NaN()};
  for (const T a : edges) {
    for (const T b : edges) check(a, b);
  }
  // Beside the multiples of a quarter of the divisor, where the estimate or the remainder turns.
  for (int trial = 0; trial < 20000; ++trial) {
    const auto size = static_cast<T>(random.bits() >> random.between(0, 63));
    const auto exponent = random.between(limits::min_exponent - 80, limits::max_exponent - 64);
    const T b = std::ldexp(random.one_in(2) ? size : -size, static_cast<int>(exponent));
    const T a = static_cast<T>(random.bits() >> random.between(0, 63)) / 4 * b;
    for (const T toward : {T{0}, a, 2 * a}) check(std::nextafter(a, toward), b);
  }
  CHECK(remainder_by_inverse(T{-7.5}, T{2}, T{0.5}) == T{-1.5});
}

TEMPLATE_TEST_CASE("every narrow divisor divides exactly", "", int8, uint8, int16, uint16) {
  using T = TestType;
  constexpr int most = (1 << std::numeric_limits<T>::digits) - 1;
  constexpr int least = most + 1 - (1 << 8 * sizeof(T));
  int wrong = 0;
  for (int divisor = least; divisor <= most; ++divisor) {
    const auto remainder = op::scalar_remainder<T>::by(static_cast<T>(divisor));
    const auto check = [&](int x) {
      if (x < least || x > most) return;
      const int quotient = divisor == 0 ? 0 : static_cast<int>(std::floor(1.0 * x / divisor));
      const int rest = divisor == 0 ? 0 : x - quotient * divisor;
      // `wide` is the form for a GPU.
      wrong +=
          static_cast<T>(remainder.quotient.wide(static_cast<T>(x))) != static_cast<T>(quotient);
      wrong += remainder.quotient(static_cast<T>(x)) != static_cast<T>(quotient) ||
               remainder(static_cast<T>(x)) != rest;
    };
    if (sizeof(T) == 1) {
      for (int x = least; x <= most; ++x) check(x);
      continue;
    }
    // An estimate is furthest out beside the largest multiples.
    const int size = std::max(std::abs(divisor), 1);
    for (const int x : {least, least / size * size, 0, most / size * size, most}) {
      for (const int offset : {-1, 0, 1}) check(x + offset);
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
