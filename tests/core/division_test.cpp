// Division by a prepared scalar, against the processor's own.
#include <gpuarray/kernel/ops/scalar_division.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include "layouts.hpp"

namespace {

using namespace ga::detail;

TEMPLATE_TEST_CASE("a prepared divisor divides exactly", "", int8, uint8, int16, int32, uint32,
                   int64, uint64) {
  using T = TestType;
  dice random(sizeof(T));
  std::vector<T> values;
  for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) {
    const uint64 power = uint64{1} << bit;
    for (const uint64 size : {power - 1, power, power + 1, power + random.bits() % power}) {
      values.insert(values.end(), {static_cast<T>(size), static_cast<T>(0 - size)});
    }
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

}  // namespace
