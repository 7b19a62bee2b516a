// The fits behind i0, against its power series in long double.
#include <gpuarray/kernel/numerics/windows.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

TEMPLATE_TEST_CASE("i0 keeps its digits on both sides of its change of method", "", float, double) {
  using T = TestType;
  if (sizeof(long double) == sizeof(T)) SKIP("the series needs a wider type");
  const gpuarray::detail::op::i0 i0;
  const T most = sizeof(T) == 4 ? 91 : 713;
  long double worst = 0;
  for (int step = 1; step <= 4000; ++step) {
    const T share = static_cast<T>(step) / 4000;
    const T x = most * share * share * share;
    const long double half = static_cast<long double>(x) / 2;
    long double sum = 1;
    long double term = 1;
    for (int k = 1; term > sum * 1e-20L; ++k) sum += term *= half / k * half / k;
    worst = std::max(std::abs(i0(-x) / sum - 1), worst);
    REQUIRE(std::isfinite(worst));
  }
  CHECK(worst < 8 * std::numeric_limits<T>::epsilon());
  CHECK(i0(T{0}) == 1);
}

}  // namespace
