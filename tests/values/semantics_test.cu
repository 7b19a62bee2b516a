// What the tables do not show: mixed types, scalars, fusion, writes, powers and vectorize.
#include <gpuarray/gpuarray.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cmath>
#include <complex>
#include <cstdint>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include "tables.hpp"

namespace ga = gpuarray;
using Catch::Matchers::ContainsSubstring;

namespace {

template <class T>
ga::gpu_array<T> array(const std::vector<T>& values) {
  return ga::to_gpu(values);
}

/// Scattered over -4 to 4, with every bit of the fraction in use.
std::vector<float> scattered_floats(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = 4 * std::cos(static_cast<float>(i));
  return values;
}

struct particle {
  float mass;
  short charge;
};

struct scaled_momentum {
  float scale;

  template <class T>
  GPUARRAY_FN auto operator()(particle p, T speed, int sign) const {
    return scale * p.mass * speed * static_cast<float>(sign * p.charge);
  }
};

}  // namespace

TEST_CASE("mixed integer types promote, and compare exactly") {
  const auto bytes = array<std::uint8_t>({200, 0});
  const auto ints = array<std::int32_t>({-1, 7});
  const auto longs = array<std::int64_t>({-1, INT64_MAX});
  const auto naturals = array<std::uint64_t>({1, std::uint64_t{INT64_MAX} + 1});
  const auto [wrapped, below, above, signs, widened, halved, mixed] =
      ga::eval(bytes + 100, bytes < 300, -1 >= bytes, longs < naturals,
               ints + array<std::uint32_t>({0, 0}), ints / 2, ints + array<float>({0.5F, 0.5F}));
  CHECK_HOLDS(wrapped, "uint8 44 100");
  CHECK_HOLDS(below, "bool 1 1");
  CHECK_HOLDS(above, "bool 0 0");
  CHECK_HOLDS(signs, "bool 1 1");
  CHECK_HOLDS(widened, "int64 -1 7");
  CHECK_HOLDS(halved, "float64 -0.5 3.5");
  CHECK_HOLDS(mixed, "float64 -0.5 7.5");
}

TEST_CASE("a scalar that the elements cannot take is refused when the expression is built") {
  auto bytes = array<std::uint8_t>({200});
  CHECK_THROWS_AS(bytes + 300, ga::value_error);
  CHECK_THROWS_WITH(-1 * bytes, ContainsSubstring("-1") && ContainsSubstring("uint8"));
  CHECK_THROWS_AS(array<std::int64_t>({1}) + UINT64_MAX, ga::value_error);
  CHECK_THROWS_AS(clip(bytes, 256, 300), ga::value_error);
  CHECK_THROWS_AS(pow(array<int>({2}), -1), ga::value_error);
  CHECK_NOTHROW(bytes / 300);
}

TEST_CASE("the least 16-bit integer is its own negative in what follows") {
  using shorts = std::vector<std::int16_t>;
  const auto x = array<std::int16_t>({-32768, -5, 32767});
  const auto wide = array<int>({-32768, -5, 32768});
  const auto [negated, magnitude, quotient, narrowed, halved] =
      ga::eval(sign(-x), sign(abs(x)), sign(floor_divide(x, -1)),
               sign((-wide).astype<std::int16_t>()), -x >> 1);
  CHECK(shorts(negated.get()) == shorts{-1, 1, -1});
  CHECK(shorts(magnitude.get()) == shorts{-1, 1, 1});
  CHECK(shorts(quotient.get()) == shorts{-1, 1, -1});
  CHECK(shorts(narrowed.get()) == shorts{-1, 1, -1});
  CHECK(shorts(halved.get()) == shorts{-16384, 2, -16384});
  CHECK(std::vector<double>((-x / 2).get()) == std::vector<double>{-16384, 2.5, -16383.5});
}

TEST_CASE("integers are divided by a scalar as in Python") {
  using longs = std::vector<std::int64_t>;
  const auto x = array<std::int64_t>({INT64_MIN, -86401, -86400, 0, 86399, INT64_MAX});
  const auto [days, rest] = ga::eval(floor_divide(x, 86400), x % -7);
  CHECK(longs(days.get()) == longs{-106751991167301, -2, -1, 0, 0, 106751991167300});
  CHECK(longs(rest.get()) == longs{-1, 0, -6, 0, -2, 0});
}

TEST_CASE("floats saturate when converted to integers") {
  const auto x = array<float>({NAN, -INFINITY, 3e9F, -2.9F, 255.9F});
  const auto [bytes, ints, naturals, brains] =
      ga::eval(x.astype<std::uint8_t>(), x.astype<int>(), x.astype<std::uint64_t>(),
               x.astype<ga::bfloat16>().astype<float>());
  CHECK_HOLDS(bytes, "uint8 0 0 255 0 255");
  CHECK_HOLDS(ints, "int32 0 -2147483648 2147483647 -2 255");
  CHECK_HOLDS(naturals, "uint64 0 0 3000000000 0 255");
  CHECK_HOLDS(brains, "float32 nan -inf 3003121664 -2.90625 256");
}

TEST_CASE("products and sums are contracted only by fma") {
  const std::vector<float> values = scattered_floats(1001);
  const auto x = ga::to_gpu(values);
  const auto y = ga::to_gpu(values);
  const auto [root, residue] = ga::eval(sqrt(x * x - y * y), fma(x, x, -(y * y)));
  CHECK(std::vector<float>(root.get()) == std::vector<float>(values.size(), 0));
  std::vector<float> lost;
  lost.reserve(values.size());
  for (const double value : values) {
    lost.push_back(static_cast<float>(value * value - static_cast<float>(value * value)));
  }
  CHECK(std::vector<float>(residue.get()) == lost);
}

TEST_CASE("16-bit floats round at stores and comparisons") {
  const auto h = array<ga::float16>({0.1, 1, 60000});
  const auto [tenth, unchanged, overflowed, kept] =
      ga::eval(h == 0.1, h + 0x1p-12 == h, isinf(h * 2), h * 2 / 2);
  CHECK_HOLDS(tenth, "bool 1 0 0");
  CHECK_HOLDS(unchanged, "bool 0 1 1");
  CHECK_HOLDS(overflowed, "bool 0 0 1");
  CHECK_HOLDS(kept, "float16 0.1 1 60000");
}

TEST_CASE("a dot product of 16-bit floats rounds only its sum") {
  // The first two products are beyond float16, and the third has more bits than it holds.
  const auto a = array<ga::float16>({300, 300, 2047, 2046});
  const auto b = array<ga::float16>({300, -300, 3, -3});
  CHECK_HOLDS(dot(a, b), "float16 3");
  CHECK_HOLDS(vdot(a, b), "float16 3");
}

TEST_CASE("a complex reciprocal has NumPy's zeros, infinities and NaNs") {
  const auto z = array<std::complex<float>>({{0, 0}, {1e-44F, 0}, {0, -1e-44F}, {2, 0}, {1, 1}});
  CHECK_HOLDS(reciprocal(z), "complex64 nan nan inf -0 0 inf 0.5 -0 0.5 -0.5");
}

TEST_CASE("the three spellings of a power agree, and are within their error bound") {
  using namespace ga::literals;
  const std::vector<float> values = scattered_floats(1003);
  const auto x = ga::to_gpu(values);
  const auto constants =
      ga::eval(x * *0_c, x * *1_c, x * *2_c, x * *3_c, x * *4_c, ga::pow<5>(x), x * *6_c, x * *7_c);
  const auto each = std::apply([](const auto&... a) { return std::vector{a...}; }, constants);
  for (int n = 0; n <= 7; ++n) {
    CAPTURE(n);
    const std::vector<float> actual = pow(x, n).get();
    CHECK(actual == std::vector<float>(each[static_cast<std::size_t>(n)].get()));
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      worst = std::fmax(worst, std::abs(actual[i] / std::pow(double{values[i]}, n) - 1));
    }
    CHECK(worst <= std::fmax(n - 1, 0) * 0x1p-24);
  }
  CHECK_HOLDS(pow(array<float>({-2, 0.5F}), 9), "float32 -512 0.001953125");
}

TEST_CASE("integer and complex powers are exact") {
  const auto n = array<std::int64_t>({3, 0, -1});
  const auto z = array<std::complex<double>>({{-3, 0}, {0, 0}, {-9, -0.0}});
  const auto [large, self, inverse, squared, one, root] =
      ga::eval(pow(n, 39), pow(n, n), pow(n, n - 4), pow(z, 2), pow(z, 0), sqrt(z));
  CHECK_HOLDS(large, "int64 4052555153018976267 0 -1");
  CHECK_HOLDS(self, "int64 27 1 -1");
  CHECK_HOLDS(inverse, "int64 0 0 -1");
  CHECK_HOLDS(squared, "complex128 9 -0 0 0 81 0");
  CHECK_HOLDS(one, "complex128 1 0 1 0 1 0");
  CHECK(root.get()[2] == std::complex<double>(0, -3));
}

TEST_CASE("in-place operators write through arrays and views") {
  auto a = array<std::int8_t>({1, 2, 127});
  const auto alias = a;
  (a += 1) += 1;
  CHECK_HOLDS(alias, "int8 3 4 -127");
  auto tail = a(ga::slice(1, 3));
  tail += -1;
  a(ga::slice(0, 1)) += 10;
  CHECK_HOLDS(alias, "int8 13 3 -128");
  CHECK_THROWS_AS(a += 128, ga::value_error);
  a *= array<std::int64_t>({-20});  // computed in int64, then narrowed
  CHECK_HOLDS(alias, "int8 -4 -60 0");
}

TEST_CASE("frexp, modf and divmod give two results") {
  const auto x = array<double>({-6.5, 0, INFINITY});
  const auto [fraction, exponent] = ga::eval(frexp(x));
  const auto [part, whole] = ga::eval(modf(x));
  const auto [quotient, rest] = ga::eval(divmod(x, 4));
  CHECK_HOLDS(fraction, "float64 -0.8125 0 inf");
  CHECK_HOLDS(exponent, "int32 3 0 0");
  CHECK_HOLDS(part, "float64 -0.5 0 0");
  CHECK_HOLDS(whole, "float64 -6 0 inf");
  CHECK_HOLDS(quotient, "float64 -2 0 nan");
  CHECK_HOLDS(rest, "float64 1.5 0 nan");
}

TEST_CASE("a vectorized functor broadcasts and fuses", "[nvcc]") {
  const auto particles = ga::to_gpu(std::vector<particle>{{2, 1}, {3, -1}}, {2, 1});
  const auto speeds = array<float>({1, 2, 4});
  const auto momentum = ga::vectorize(scaled_momentum{0.5F});
  const auto before = ga::stats().kernels;
  const auto result =
      ga::eval(momentum(where(speeds < 3, particles, particle{8, 1}), speeds + 1, -1) + 1);
  CHECK(ga::stats().kernels == before + 1);
  CHECK(result.shape() == ga::shape{2, 3});
  CHECK_HOLDS(result, "float32 -1 -2 -19 4 5.5 -19");
}

TEST_CASE("a vectorized lambda captures, takes complex numbers and returns tuples", "[nvcc]") {
  const float turn = 2;
  const auto split = ga::vectorize([turn] GPUARRAY_FN(ga::complex<float> z, float h) {
    return std::tuple(z * ga::complex<float>(0, turn), z.real() > 0, ga::float16(h / 2));
  });
  const auto [turned, right, halved] = ga::eval(
      split(array<std::complex<float>>({{1, 2}, {-3, 4}}), array<ga::float16>({1, -5}) + 2));
  CHECK_HOLDS(turned, "complex64 -4 2 -8 -6");
  CHECK_HOLDS(right, "bool 1 0");
  CHECK_HOLDS(halved, "float16 1.5 -1.5");
}

TEST_CASE("arrays, expressions and host arrays can be written to a stream") {
  const auto a = ga::to_gpu(std::vector<float>{1, -2.5F, 3, 4}, {2, 2});
  std::ostringstream out;
  out << a << '\n' << pow(a, 2) << '\n' << a(0).get() << '\n' << a(1, 1);
  CHECK(out.str() ==
        "[[ 1.  -2.5]\n [ 3.   4. ]]\n[[ 1.    6.25]\n [ 9.   16.  ]]\n[ 1.  -2.5]\n4.0");
}
