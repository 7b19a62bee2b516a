// Statements on a GPU, from a file that nvcc does not compile.
#include "support/dice.hpp"

#include <gpuarray/gpuarray.hpp>
#include <gpuarray/random.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

namespace ga = gpuarray;
using Catch::Matchers::WithinRel;

namespace {

using floats = std::vector<float>;

/// Small halves of both signs, so that sums and products are exact.
floats pattern(std::size_t count, std::size_t salt = 0) {
  floats values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>((i * 7 + salt * 5) % 23) / 2 - 5;
  }
  return values;
}

template <class F>
floats table(std::size_t count, const F& value_at) {
  floats values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = value_at(i);
  return values;
}

template <class X>
floats values_of(const X& x) {
  return x.get();
}

template <class F>
std::int64_t compilations_in(const F& work) {
  const std::int64_t before = ga::stats().compilations;
  work();
  return ga::stats().compilations - before;
}

/// Applies `fold(total, result, element)` to the elements of each result in turn.
template <class Fold>
floats folded(std::size_t results, std::size_t length, const Fold& fold) {
  return table(results, [&](std::size_t result) {
    float total = 0;
    for (std::size_t element = 0; element < length; ++element) total = fold(total, result, element);
    return total;
  });
}

struct particle {
  float mass;
  short charge;

  friend bool operator==(const particle&, const particle&) = default;
};

}  // namespace

TEST_CASE("a statement is one kernel, compiled once for all shapes and scalars") {
  const floats x = pattern(1003);
  const floats y = pattern(1003, 1);
  const auto on_x = ga::to_gpu(x);
  const auto on_y = ga::to_gpu(y);
  CHECK(compilations_in([&] {
          for (int step = -8; step < 8; ++step) {
            const auto a = static_cast<float>(step);
            const ga::slice part(0, 1003 - 61 * (step + 8));
            const std::int64_t kernels = ga::stats().kernels;
            const ga::gpu_array z = a * on_x(part) + 3 * on_y(part);
            CHECK(ga::stats().kernels == kernels + 1);
            CHECK(values_of(z) == table(static_cast<std::size_t>(z.size()),
                                        [&](std::size_t i) { return a * x[i] + 3 * y[i]; }));
          }
        }) == 1);
}

TEST_CASE("what was merged is told apart when it stops being equal") {
  const floats x = pattern(77);
  const floats y = pattern(77, 1);
  const auto on_x = ga::to_gpu(x);
  const auto on_y = ga::to_gpu(y);
  const auto check = [&](float a, float b, bool same_array) {
    CHECK(values_of((on_x - a) * ((same_array ? on_x : on_y) - b)) ==
          table(77, [&](std::size_t i) { return (x[i] - a) * ((same_array ? x : y)[i] - b); }));
  };
  CHECK(compilations_in([&] { check(1, 1, true), check(2, 2, true); }) == 1);
  CHECK(compilations_in([&] {
          for (int step = 0; step < 30; ++step) check(2, static_cast<float>(step % 5), true);
        }) == 1);
  CHECK(compilations_in([&] { check(1, 1, false), check(1, 2, false), check(3, 3, true); }) == 1);
}

TEST_CASE("views, broadcasts, positions and several results") {
  constexpr std::size_t n = 45;
  const floats x = pattern(n * n + 1);
  const auto matrix = ga::to_gpu(x)(ga::slice(1, ga::none)).reshape({n, n});
  const auto at = [&](std::size_t row, std::size_t column) { return x[1 + row * n + column]; };
  const auto turned = matrix.transpose() * 2;
  const auto [sum, lower] = ga::eval(turned * turned + matrix(3), tril(turned).astype<double>());
  CHECK(values_of(sum) == table(n * n, [&](std::size_t i) {
          return 4 * at(i % n, i / n) * at(i % n, i / n) + at(3, i % n);
        }));
  const auto doubles = lower.get();
  CHECK(floats(doubles.begin(), doubles.end()) ==
        table(n * n, [&](std::size_t i) { return i % n <= i / n ? 2 * at(i % n, i / n) : 0; }));
}

TEST_CASE("a stencil is compiled once for its shifts, and may read its target and a row") {
  const auto check = [](std::size_t height, std::size_t width) {
    const floats u = pattern(height * width);
    const floats z = pattern(height * width, 1);
    const auto on_u = ga::to_gpu(u, {height, width});
    const auto on_z = ga::to_gpu(z, {height, width});
    const ga::slice before(0, -2);
    const ga::slice inside(1, -1);
    const auto after = ga::from(2);
    on_z(inside, inside) += on_u(after, inside) - 2 * on_u(before, inside) +
                            on_u(inside, before) * on_u(inside, inside) -
                            on_u(before, after) * on_u(0, inside) + on_u(after, before) -
                            on_u(after, after);
    CHECK(values_of(on_z) == table(z.size(), [&](std::size_t i) {
            if (i < width || i >= z.size() - width || (i + 1) % width < 2) return z[i];
            return z[i] + u[i + width] - 2 * u[i - width] + u[i - 1] * u[i] -
                   u[i - width + 1] * u[i % width] + u[i + width - 1] - u[i + width + 1];
          }));
  };
  check(47, 45);
  CHECK(compilations_in([&] { check(21, 300); }) == 0);
}

TEST_CASE("reductions of short rows, of long ones, and in two passes") {
  constexpr std::size_t size = std::size_t{3} * 20011;
  const floats x = pattern(size);
  const auto on_x = ga::to_gpu(x);
  for (const std::int64_t length : {3, 20011, 3 * 20011}) {
    const auto rows = on_x.reshape({-1, length});
    const auto count = static_cast<std::size_t>(length);
    CHECK(values_of(sum((rows + 1) * (rows + 1), 1)) == table(size / count, [&](std::size_t row) {
            float total = 0;
            for (std::size_t i = row * count; i < (row + 1) * count; ++i) {
              total += (x[i] + 1) * (x[i] + 1);
            }
            return total;
          }));
  }
  floats with_nan = pattern(99);
  with_nan[71] = NAN;
  CHECK(argmin(ga::to_gpu(with_nan)).item() == 71);
}

TEST_CASE("softmax is one kernel, and so is the same statement with nothing repeated") {
  constexpr std::size_t rows = 5;
  constexpr std::size_t length = 131;
  const floats x = pattern(rows * length);
  const floats y = pattern(rows * length, 3);
  const auto on_x = ga::to_gpu(x, {rows, length});
  for (const bool repeats : {true, false}) {
    const auto on_y = repeats ? on_x : ga::to_gpu(y, {rows, length});
    const auto raised = [](const auto& a) { return exp(a - max(a, -1, ga::keepdims)); };
    const std::int64_t kernels = ga::stats().kernels;
    const floats result = values_of(raised(on_x) / sum(raised(on_y), -1, ga::keepdims));
    CHECK(ga::stats().kernels == kernels + 1);
    for (std::size_t row = 0; row < rows; ++row) {
      const float* above = &x[row * length];
      const float* below = &(repeats ? x : y)[row * length];
      const double most_below = *std::max_element(below, below + length);
      const double most_above = *std::max_element(above, above + length);
      double total = 0;
      for (std::size_t i = 0; i < length; ++i) total += std::exp(below[i] - most_below);
      for (std::size_t i = 0; i < length; ++i) {
        REQUIRE_THAT(result[row * length + i],
                     WithinRel(std::exp(above[i] - most_above) / total, 1e-6));
      }
    }
  }
}

TEST_CASE("one draw is merged with itself, and not with the next") {
  ga::random::generator random(7);
  const auto first = random.uniform<float>(0, 1, {101});
  const auto second = random.uniform<float>(0, 1, {101});
  CHECK(values_of(first - first) == floats(101, 0));  // NOLINT(misc-redundant-expression)
  const floats apart = values_of(first - second);
  CHECK(std::ranges::count(apart, 0.F) == 0);
}

TEST_CASE("a user's struct is filled and moved without its source") {
  const auto a = ga::to_gpu(std::vector<particle>{{1, 2}, {3, -4}, {5, 6}});
  a(ga::slice(0, 1)).fill(particle{-7, 8});
  CHECK(std::vector<particle>(flip(a).get()) == std::vector<particle>{{5, 6}, {3, -4}, {-7, 8}});
}

TEST_CASE("a lambda is refused with the way out, and changes nothing") {
  const auto a = ga::to_gpu({1.F, 2.F});
  const auto twice = ga::vectorize([] GPUARRAY_FN(float x) { return 2 * x; });
  const auto names_the_fix = Catch::Matchers::Matches(".*compiled by nvcc.*\\.cu file.*jit.hpp.*");
  CHECK_THROWS_WITH(ga::assign(a, twice(a)), names_the_fix);
  CHECK_THROWS_WITH(sum(twice(a)), names_the_fix);
  CHECK_THROWS_WITH(ga::assign(a, twice(a) - max(a, -1, ga::keepdims)), names_the_fix);
  CHECK(values_of(a) == floats{1, 2});
}

TEST_CASE("threads that need one kernel at once compile it once") {
  const auto a = ga::to_gpu({-1.5F, 2.F});
  std::vector<floats> results(4);
  CHECK(compilations_in([&] {
          std::vector<std::jthread> threads;
          threads.reserve(results.size());
          for (floats& result : results) threads.emplace_back([&] { result = values_of(abs(a)); });
        }) == 1);
  CHECK(results == std::vector<floats>(4, {1.5F, 2.F}));
}

TEST_CASE("a statement is first compiled inside a capture") {
  const auto a = ga::to_gpu({1.F, -2.F});
  const ga::graph step = ga::capture([&] { a /= 4; });
  step();
  step();
  CHECK(values_of(a) == floats{0.0625F, -0.125F});
}

// Hidden, since it needs a process that has not found NVRTC.
TEST_CASE("without NVRTC a statement is refused, and changes nothing", "[.no_nvrtc]") {
  const auto a = ga::to_gpu({1.F, 2.F});
  const std::int64_t kernels = ga::stats().kernels;
  CHECK_THROWS_AS(a += 1, ga::version_error);
  CHECK_THROWS_WITH(sum(a), Catch::Matchers::ContainsSubstring("GPUARRAY_NVRTC is \"/nowhere\""));
  CHECK(ga::stats().kernels == kernels);
  CHECK(values_of(a) == floats{1, 2});
}

// Only reductions of 2^19 elements or more are tiled. No extent here fills its tiles.

TEST_CASE("distances between all pairs, by lanes that share each of them") {
  const floats x = pattern(67 * 127);
  const floats y = pattern(70 * 127, 1);
  const auto on_x = ga::to_gpu(x, {67, 1, 127});
  const auto backwards = ga::to_gpu(y, {70, 127})(ga::slice(ga::none, ga::none, -1));
  CHECK(values_of(sum(square(on_x - backwards), 2)) ==
        folded(67 * 70, 127, [&](float total, std::size_t pair, std::size_t k) {
          const float gap = x[pair / 70 * 127 + k] - y[(69 - pair % 70) * 127 + k];
          return total + gap * gap;
        }));
}

TEST_CASE("a moving mean keeps small elements beside a large one, and an infinite one to itself") {
  constexpr std::size_t window = 301;
  floats x(3500 + window - 1);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = i % 500 == 0 ? 0x1p24F : 1.F / 32;
  x[2000] = INFINITY;
  const floats means = values_of(mean(sliding_window_view(ga::to_gpu(x), window), 1));
  for (std::size_t i = 0; i < means.size(); ++i) {
    double total = 0;
    for (std::size_t k = 0; k < window; ++k) total += x[i + k];
    CAPTURE(i);
    REQUIRE_THAT(means[i], WithinRel(total / window, 0x1.8p-23));
  }
}

TEST_CASE("a filter over the windows of several planes") {
  const floats image = pattern(2 * 3 * 79 * 85);
  const floats taps = pattern(3 * 5 * 3, 1);
  const auto windows = sliding_window_view(ga::to_gpu(image, {2, 3, 79, 85}), {5, 3}, {2, 3});
  CHECK(values_of(sum(windows * ga::to_gpu(taps, {3, 1, 1, 5, 3}), {1, 4, 5})) ==
        folded(2 * 75 * 83, 45, [&](float total, std::size_t at, std::size_t k) {
          const std::size_t plane = at / (75 * 83) * 3 + k / 15;
          const std::size_t row = at / 83 % 75 + k / 3 % 5;
          return total + image[(plane * 79 + row) * 85 + at % 83 + k % 3] * taps[k];
        }));
}

TEST_CASE("pooling finds the first place of each maximum") {
  const floats image = pattern(21 * 111 * 109);
  const ga::slice apart(ga::none, ga::none, 2);
  const auto windows = sliding_window_view(ga::to_gpu(image, {21, 111, 109}), {3, 3}, {1, 2});
  const std::vector<std::int64_t> places = argmax(windows(ga::slice(), apart, apart), {3, 4}).get();
  CHECK(floats(places.begin(), places.end()) ==
        folded(21 * 55 * 54, 9, [&](float best, std::size_t at, std::size_t k) {
          const std::size_t corner = (at / (55 * 54) * 111 + at / 54 % 55 * 2) * 109 + at % 54 * 2;
          const auto value = [&](std::size_t i) { return image[corner + i / 3 * 109 + i % 3]; };
          return value(k) > value(static_cast<std::size_t>(best)) ? static_cast<float>(k) : best;
        }));
}

TEST_CASE("the nearest centre is one kernel, which stores no distances") {
  const floats points = pattern(3001 * 5);
  const floats centres =
      table(37 * 5, [](std::size_t i) { return static_cast<float>(i * i % 11) - 5; });
  const auto on_points = ga::to_gpu(points, {3001, 1, 5});
  const auto on_centres = ga::to_gpu(centres, {37, 5});
  const std::int64_t kernels = ga::stats().kernels;
  const std::vector<std::int64_t> labels =
      argmin(sum(square(on_points - on_centres), 2, ga::keepdims), 1).get();
  CHECK(ga::stats().kernels == kernels + 1);
  const floats distances = folded(3001 * 37, 5, [&](float total, std::size_t pair, std::size_t k) {
    const float gap = points[pair / 37 * 5 + k] - centres[pair % 37 * 5 + k];
    return total + gap * gap;
  });
  CHECK(floats(labels.begin(), labels.end()) == table(3001, [&](std::size_t point) {
          const float* row = &distances[point * 37];
          return static_cast<float>(std::min_element(row, row + 37) - row);
        }));
}

TEST_CASE("a total over all pairs, by blocks that share it") {
  const floats x = pattern(25'001);
  const floats y = pattern(21, 1);
  double total = 0;
  for (const float a : x) {
    for (const float b : y) total += (a - b) * (a - b);
  }
  const std::int64_t kernels = ga::stats().kernels;
  CHECK_THAT(sum(square(ga::to_gpu(x, {25'001, 1}) - ga::to_gpu(y))).item(),
             WithinRel(total, 0x1p-23));
  CHECK(ga::stats().kernels == kernels + 2);
}

namespace {

/// Any axis may be repeated or reversed, and may slide over the axis before it.
ga::strides random_steps(dice& random, const ga::shape& extents, std::int64_t& first,
                         std::int64_t& size) {
  ga::axes order;
  for (int axis = 0; axis < extents.size(); ++axis) order.push_back(axis);
  random.shuffle(order);
  ga::strides steps = extents;
  std::int64_t last_step = 0;
  first = 0;
  size = 1;
  for (const std::int64_t axis : order) {
    std::int64_t& step = steps[static_cast<int>(axis)];
    step = 0;
    if (size < 1000 ? random.one_in(4) : !random.one_in(4)) continue;
    const bool slides = last_step != 0 && random.one_in(2);
    step = last_step =
        slides ? last_step * random.among({1, 1, 1, 2, 3, 8}) : size + random.among({0, 0, 1});
    const std::int64_t reach = step * (extents[static_cast<int>(axis)] - 1);
    size += reach;
    if (!random.one_in(8)) continue;
    step = -step;
    first += reach;
  }
  return steps;
}

template <class T>
void check_random_repeats(std::uint64_t seed) {
  const auto results_on = [seed](ga::device where) {
    const ga::device_scope scope(where);
    dice random(seed);
    ga::shape extents;
    ga::axes reduced;
    for (std::int64_t size = 1; size < 1 << 19; size *= extents[-1]) {
      const std::int64_t most =
          extents.size() > 3 ? 1 << 20 : random.among({5, 20, 70, 300, 20'000});
      if (random.one_in(2)) reduced.push_back(extents.size());
      extents.push_back(random.between(extents.size() > 3 ? (1 << 19) / size + 1 : 2,
                                       std::min(most, (1 << 21) / size)));
    }
    std::vector<ga::gpu_array<T>> memories;
    const auto random_view = [&] {
      std::int64_t first = 0;
      std::int64_t size = 0;
      const ga::strides steps = random_steps(random, extents, first, size);
      std::vector<T> values(static_cast<std::size_t>(size));
      for (T& value : values) value = static_cast<T>(random.between(-1, 1));
      return ga::wrap(memories.emplace_back(ga::to_gpu(values)).data() + first, extents, steps);
    };
    const auto factors = random_view();
    const auto terms = factors * random_view();
    const auto as_floats = [](const auto& x) { return values_of(x.template astype<float>()); };
    if (random.one_in(3)) return as_floats(argmax(terms, reduced));
    if (random.one_in(2)) return as_floats(sum(terms, reduced));
    return as_floats(sum(min(terms, random.between(0, extents.size() - 1), ga::keepdims), reduced));
  };
  CAPTURE(seed);
  REQUIRE((results_on(ga::device::gpu()) == results_on(ga::device::cpu())));
}

}  // namespace

TEST_CASE("reductions of random windows and repeats agree with the CPU", "[hardware]") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) check_random_repeats<float>(seed);
}
