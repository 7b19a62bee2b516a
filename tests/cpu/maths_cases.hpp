// Maths functions against the C library's for `long double`, and against themselves.
#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <limits>

#include "support.hpp"

namespace cpu_tests {

/// Starts with every pair of special values, for `repeats` of 1 and of their count.
template <class T>
std::vector<T> arguments(std::size_t repeats) {
  using limits = std::numeric_limits<T>;
  const T specials[] = {0,
                        limits::denorm_min(),
                        limits::min() / 3,
                        limits::min(),
                        0.5,
                        1,
                        2,
                        3,
                        103,
                        104,
                        745,
                        746,
                        limits::max(),
                        limits::infinity(),
                        limits::quiet_NaN()};
  constexpr std::size_t count = 2 * std::size(specials);
  dice random(repeats);
  std::vector<T> values = patterned_as<T>(pattern::any_bits, 4001, random);
  for (std::size_t i = 0; i < 3000; ++i) {
    const std::size_t which = i / repeats % count;
    const T fraction = static_cast<T>(static_cast<std::int64_t>(random.bits())) * T{0x1p-63};
    values[i] = i < count * count ? specials[which / 2] * (which % 2 == 0 ? T{1} : T{-1})
                                  : fraction * static_cast<T>(random.among({1, 8, 200}));
  }
  for (T& each : values) each = each != each ? limits::quiet_NaN() : each;
  return values;
}

template <class T>
bool is_accurate(T actual, long double exact) {
  const auto nearest = static_cast<T>(exact);
  const T size = std::fabs(nearest);
  if (exact == 0 || !(size < std::numeric_limits<T>::infinity()))
    return same_number(actual, nearest);
  // The reference has an error of its own where `long double` is `double`.
  constexpr int allowed = sizeof(long double) > sizeof(T) ? 4 : 6;
  const T unit = std::nextafter(size / 2, size + 1) - size / 2;
  return std::fabs(actual - exact) <= allowed * 2 * static_cast<long double>(unit);
}

template <class T>
struct maths_check {
  std::vector<T> xs = arguments<T>(1);
  std::vector<T> ys = arguments<T>(30);
  ga::gpu_array<T> x = ga::to_gpu(xs);
  ga::gpu_array<T> y = ga::to_gpu(ys);

  using array = const ga::gpu_array<T>&;

  void operator()(const char* name, ga::gpu_array<T> (*statement)(array, array), T (*alone)(T, T),
                  long double (*exact)(long double, long double)) const {
    CAPTURE(name);
    on_each_vector_set([&] {
      const std::vector<T> results = statement(x, y).get();
      for (std::size_t i = 0; i < xs.size(); ++i) {
        if (!is_accurate(results[i], exact(xs[i], ys[i])) ||
            !same_number(results[i], alone(xs[i], ys[i]))) {
          FAIL_CHECK(xs[i] << " and " << ys[i] << " give " << results[i]);
          break;
        }
      }
    });
  }
};

#define CHECK_FUNCTION(name, functor, ...)                                                    \
  check(                                                                                      \
      #name,                                                                                  \
      [](const auto& x, [[maybe_unused]] const auto& y) {                                     \
        return ga::eval(ga::name(__VA_ARGS__));                                               \
      },                                                                                      \
      [](auto x, [[maybe_unused]] auto y) { return ga::detail::op::functor{}(__VA_ARGS__); }, \
      [](long double x, [[maybe_unused]] long double y) { return std::name(__VA_ARGS__); })
#define CHECK_UNARY(name) CHECK_FUNCTION(name, name, x)

TEMPLATE_TEST_CASE("a function is accurate, and the same for a lone element", "", float, double) {
  const maths_check<TestType> check;
  CHECK_UNARY(exp);
  CHECK_UNARY(exp2);
  CHECK_UNARY(expm1);
  CHECK_UNARY(log);
  CHECK_UNARY(log2);
  CHECK_UNARY(log10);
  CHECK_UNARY(log1p);
  CHECK_UNARY(sin);
  CHECK_UNARY(cos);
  CHECK_UNARY(tan);
  CHECK_UNARY(asin);
  CHECK_UNARY(acos);
  CHECK_UNARY(atan);
  CHECK_UNARY(sinh);
  CHECK_UNARY(cosh);
  CHECK_UNARY(tanh);
  CHECK_UNARY(asinh);
  CHECK_UNARY(acosh);
  CHECK_UNARY(atanh);
  CHECK_UNARY(cbrt);
  CHECK_UNARY(erf);
  CHECK_UNARY(erfc);
  CHECK_UNARY(sqrt);
  CHECK_FUNCTION(atan2, atan2, x, y);
  CHECK_FUNCTION(hypot, hypot, x, y);
  CHECK_FUNCTION(pow, power, x, y);
}

TEMPLATE_TEST_CASE("exact results are exact", "", float, double) {
  using list = std::vector<TestType>;
  const auto of = [](const list& values) { return ga::to_gpu(values); };
  on_each_vector_set([&] {
    CHECK(values_of(log10(of({1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}))) ==
          list{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    CHECK(values_of(cbrt(of({1, 8, 64, -125, 343, 1000, 1e6}))) == list{1, 2, 4, -5, 7, 10, 100});
    CHECK(values_of(log2(of({0.125, 8, 0x1p100}))) == list{-3, 3, 100});
    CHECK(values_of(exp2(of({-3, 3, 100}))) == list{0.125, 8, 0x1p100});
    CHECK(values_of(hypot(of({3, 5, 8}), of({4, 12, 15}))) == list{5, 13, 17});
    CHECK(values_of(pow(of({10, -3, 81, 2, 7}), of({10, 5, 0.5, -20, 1}))) ==
          list{1e10, -243, 9, 0x1p-20, 7});
  });
}

TEMPLATE_TEST_CASE("pow, sinh and tanh are accurate up to the ends of the range", "", float,
                   double) {
  using T = TestType;
  const double largest_log = std::log(double{std::numeric_limits<T>::max()});
  dice random(5);
  const auto fraction = [&] {
    return static_cast<double>(static_cast<std::int64_t>(random.bits())) * 0x1p-63;
  };
  std::vector<T> bases;
  std::vector<T> exponents;
  std::vector<T> angles;
  // A large exponent magnifies the error of the logarithm of a base near 1.
  for (const double spread : {1e-4, 0.05, 1.0, largest_log}) {
    for (int i = 0; i < 2000; ++i) {
      bases.push_back(static_cast<T>(std::exp(spread * fraction())));
      exponents.push_back(static_cast<T>(1.1 * largest_log * fraction() / std::log(bases.back())));
      angles.push_back(static_cast<T>(spread * fraction() + (i % 8 == 0 ? largest_log : 0)));
    }
  }
  on_each_vector_set([&] {
    const std::vector<T> powers = pow(ga::to_gpu(bases), ga::to_gpu(exponents)).get();
    const std::vector<T> sines = sinh(ga::to_gpu(angles)).get();
    const std::vector<T> tangents = tanh(ga::to_gpu(angles)).get();
    int wrong = 0;
    for (std::size_t i = 0; i < bases.size(); ++i) {
      wrong += !is_accurate(powers[i], powl(bases[i], exponents[i]));
      wrong += !is_accurate(sines[i], sinhl(angles[i]));
      wrong += !is_accurate(tangents[i], tanhl(angles[i]));
    }
    CHECK(wrong == 0);
  });
}

TEMPLATE_TEST_CASE("whole powers that fit are exact", "", float, double) {
  std::vector<TestType> bases;
  std::vector<TestType> exponents;
  std::vector<TestType> expected;
  for (std::int64_t base = 2; base < 200; ++base) {
    std::int64_t power = 1;
    for (int exponent = 0; power >> std::numeric_limits<TestType>::digits == 0; ++exponent) {
      bases.push_back(static_cast<TestType>(base));
      exponents.push_back(static_cast<TestType>(exponent));
      expected.push_back(static_cast<TestType>(power));
      power *= base;
    }
  }
  on_each_vector_set([&] {
    CHECK(same_bytes(values_of(pow(ga::to_gpu(bases), ga::to_gpu(exponents))), expected));
  });
}

TEMPLATE_TEST_CASE("fmod gives the C library's bits", "", float, double) {
  using T = TestType;
  std::vector<T> xs = arguments<T>(1);
  std::vector<T> ys = arguments<T>(30);
  // Beside a multiple, the rounded quotient can be too large.
  dice random(6);
  for (int i = 0; i < 4000; ++i) {
    ys.push_back(ys[static_cast<std::size_t>(i)]);
    xs.push_back(ys.back() * static_cast<T>(random.bits() >> random.between(8, 63)));
  }
  on_each_vector_set([&] {
    const std::vector<T> rests = fmod(ga::to_gpu(xs), ga::to_gpu(ys)).get();
    int wrong = 0;
    for (std::size_t i = 0; i < xs.size(); ++i)
      wrong += !same_number(rests[i], std::fmod(xs[i], ys[i]));
    CHECK(wrong == 0);
  });
}

TEST_CASE("a function of any float16 is that of its float, rounded") {
  std::vector<ga::float16> every(65536 + 7);
  for (std::size_t i = 0; i < every.size(); ++i) {
    every[i] = std::bit_cast<ga::float16>(static_cast<std::uint16_t>(i));
  }
  const auto halves = ga::to_gpu(every);
  const ga::gpu_array wide = halves.astype<float>();
  on_each_vector_set([&] {
    CHECK(same_numbers(exp(halves), ga::eval(exp(wide)).astype<ga::float16>()));
    CHECK(same_numbers(cbrt(halves), ga::eval(cbrt(wide)).astype<ga::float16>()));
    CHECK(same_numbers(log10(halves), ga::eval(log10(wide)).astype<ga::float16>()));
  });
}

TEMPLATE_TEST_CASE("every byte is shifted by every count", "", std::int8_t, std::uint8_t) {
  using T = TestType;
  std::vector<T> xs;
  std::vector<T> counts;
  std::vector<T> doubled;
  std::vector<T> halved;
  for (int pair = 0; pair < 65536; ++pair) {
    xs.push_back(static_cast<T>(pair));
    counts.push_back(static_cast<T>(pair / 256));
    const double factor = std::exp2(std::min(pair / 256, 8));
    doubled.push_back(static_cast<T>(static_cast<int>(xs.back() * factor)));
    halved.push_back(static_cast<T>(std::floor(xs.back() / factor)));
  }
  on_each_vector_set([&] {
    CHECK(same_bytes(values_of(ga::to_gpu(xs) << ga::to_gpu(counts)), doubled));
    CHECK(same_bytes(values_of(ga::to_gpu(xs) >> ga::to_gpu(counts)), halved));
  });
}

TEMPLATE_TEST_CASE("ldexp and frexp give the C library's bits", "", float, double) {
  const std::vector<TestType> xs = arguments<TestType>(1);
  dice random(2);
  std::vector<int> exponents(xs.size());
  for (int& each : exponents) {
    each =
        static_cast<int>(random.between(-5, 5) * std::numeric_limits<TestType>::max_exponent / 2 +
                         random.between(-60, 60));
  }
  const auto x = ga::to_gpu(xs);
  const std::vector<TestType> scaled = ldexp(x, ga::to_gpu(exponents)).get();
  const auto [fractions, powers] = ga::eval(frexp(x));
  const std::vector<TestType> fraction = fractions.get();
  const std::vector<int> power = powers.get();
  int wrong = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    int expected = 0;
    wrong += !same_number(scaled[i], std::ldexp(xs[i], exponents[i]));
    wrong += !same_number(fraction[i], std::frexp(xs[i], &expected));
    wrong += power[i] != (xs[i] - xs[i] == 0 ? expected : 0);
  }
  CHECK(wrong == 0);
}

TEST_CASE("an element's result does not depend on how it is reached") {
  const auto x = ga::to_gpu(arguments<float>(1));
  const auto y = ga::to_gpu(arguments<float>(30));
  // A gather evaluates its term element by element.
  const ga::gpu_array all = ga::arange<std::int64_t>(x.size());
  const auto formula = [](const auto& a, const auto& b) {
    return b * exp(-a) + sqrt(pow(log10(a), 1.7f) + 2) - sinc(b) * pow<9>(b);
  };
  on_each_vector_set([&] {
    const ga::gpu_array whole = formula(x, y);
    CHECK(same_numbers(whole, formula(x, y)(all)));
    CHECK(same_numbers(whole(ga::slice(-2, 3, -3)), formula(x, y)(ga::slice(-2, 3, -3))));
    ga::gpu_array in_place = x.copy();
    ga::assign(in_place, formula(in_place, y));
    CHECK(same_numbers(whole, in_place));
    CHECK(same_numbers(exp(-x), ga::fuse([&] { return ga::eval(exp(ga::eval(-x))); })));

    // 16-bit floats are rounded once, at the end.
    const ga::gpu_array halves = x.astype<ga::float16>();
    const ga::gpu_array widened = halves.astype<float>();
    CHECK(same_numbers(tanh(halves), ga::eval(tanh(widened)).astype<ga::float16>()));
    CHECK(same_numbers(-exp(halves * halves),
                       ga::eval(-exp(ga::eval(widened * widened))).astype<ga::float16>()));

    auto z = ga::empty<std::complex<float>>({x.size()});
    real(z) = x;
    imag(z) = y;
    CHECK(same_numbers(abs(z), hypot(x, y)));
    CHECK(same_numbers(angle(z), atan2(y, x)));
  });
}

TEST_CASE("get() takes over the memory of a temporary, and of nothing else") {
  struct recording : ga::allocator {
    void* allocate(std::size_t bytes, cudaStream_t /*stream*/) override {
      ++blocks;
      return ::operator new(bytes, std::align_val_t{64});
    }
    void deallocate(void* block, std::size_t /*bytes*/, cudaStream_t /*stream*/) noexcept override {
      --blocks;
      ::operator delete(block, std::align_val_t{64});
    }
    int blocks = 0;
  };
  const auto x = ga::to_gpu({1.f, 2.f, 3.f});
  const ga::memory_pool pool;
  const std::int64_t in_use = pool.usage().in_use;

  ga::detail::array_ref temporary = ga::detail::access::ref(x.copy());
  const void* place = temporary.data();
  const auto taken = ga::detail::download<float>(std::move(temporary));
  CHECK(taken.data() == place);
  CHECK(x.get().data() != x.const_data());
  const auto powers = pow(x, 5).get();
  CHECK(pool.usage().in_use == in_use);
  CHECK(std::vector<float>(powers) == std::vector{1.f, 32.f, 243.f});

  const auto source = std::make_shared<recording>();
  pool.set_allocator(source);
  CHECK(values_of(pow(x, 2)) == std::vector{1.f, 4.f, 9.f});
  pool.set_allocator(nullptr);
  CHECK(source->blocks == 0);
}

}  // namespace cpu_tests
