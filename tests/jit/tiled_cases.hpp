// The tiled reductions. Only those of 2^19 elements or more are tiled. No extent here fills its
// tiles.
#pragma once

#include "support.hpp"
#include "support/dice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

/// Applies `fold(total, result, element)` to the elements of each result in turn.
template <class Fold>
floats folded(std::size_t results, std::size_t length, const Fold& fold) {
  return table(results, [&](std::size_t result) {
    float total = 0;
    for (std::size_t element = 0; element < length; ++element) total = fold(total, result, element);
    return total;
  });
}

TEST_CASE("distances between all pairs, by lanes that share each of them") {
  const floats x = pattern(67UL * 127);
  const floats y = pattern(70UL * 127, 1);
  const auto on_x = ga::to_gpu(x, {67, 1, 127});
  const auto backwards = ga::to_gpu(y, {70, 127})(ga::slice(ga::none, ga::none, -1));
  CHECK(values_of(sum(square(on_x - backwards), 2)) ==
        folded(67UL * 70, 127, [&](float total, std::size_t pair, std::size_t k) {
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
  const floats image = pattern(2UL * 3 * 79 * 85);
  const floats taps = pattern(3UL * 5 * 3, 1);
  const auto windows = sliding_window_view(ga::to_gpu(image, {2, 3, 79, 85}), {5, 3}, {2, 3});
  CHECK(values_of(sum(windows * ga::to_gpu(taps, {3, 1, 1, 5, 3}), {1, 4, 5})) ==
        folded(2UL * 75 * 83, 45, [&](float total, std::size_t at, std::size_t k) {
          const std::size_t plane = at / (75UL * 83) * 3 + k / 15;
          const std::size_t row = at / 83 % 75 + k / 3 % 5;
          return total + image[(plane * 79 + row) * 85 + at % 83 + k % 3] * taps[k];
        }));
}

TEST_CASE("pooling finds the first place of each maximum") {
  const floats image = pattern(21UL * 111 * 109);
  const ga::slice apart(ga::none, ga::none, 2);
  const auto windows = sliding_window_view(ga::to_gpu(image, {21, 111, 109}), {3, 3}, {1, 2});
  const std::vector<std::int64_t> places = argmax(windows(ga::slice(), apart, apart), {3, 4}).get();
  CHECK(floats(places.begin(), places.end()) ==
        folded(21UL * 55 * 54, 9, [&](float best, std::size_t at, std::size_t k) {
          const std::size_t corner =
              (at / (55UL * 54) * 111 + at / 54 % 55 * 2) * 109 + at % 54 * 2;
          const auto value = [&](std::size_t i) { return image[corner + i / 3 * 109 + i % 3]; };
          return value(k) > value(static_cast<std::size_t>(best)) ? static_cast<float>(k) : best;
        }));
}

TEST_CASE("the nearest centre is one kernel, which stores no distances") {
  const floats points = pattern(3001UL * 5);
  const floats centres =
      table(37UL * 5, [](std::size_t i) { return static_cast<float>(i * i % 11) - 5; });
  const auto on_points = ga::to_gpu(points, {3001, 1, 5});
  const auto on_centres = ga::to_gpu(centres, {37, 5});
  const std::int64_t kernels = ga::stats().kernels;
  const std::vector<std::int64_t> labels =
      argmin(sum(square(on_points - on_centres), 2, ga::keepdims), 1).get();
  CHECK(ga::stats().kernels == kernels + 1);
  const floats distances =
      folded(3001UL * 37, 5, [&](float total, std::size_t pair, std::size_t k) {
        const float gap = points[pair / 37 * 5 + k] - centres[pair % 37 * 5 + k];
        return total + gap * gap;
      });
  CHECK(floats(labels.begin(), labels.end()) == table(3001, [&](std::size_t point) {
          const float* row = &distances[point * 37];
          return static_cast<float>(std::min_element(row, row + 37) - row);
        }));
}

TEST_CASE("short norms of pairs neither overflow nor underflow", "[hardware]") {
  for (const float scale : {1.F, 0x1p100F, 0x1p-100F}) {
    const floats x = table(2UL * 601, [&](std::size_t i) {
      const std::size_t coordinate = i / 2 * (3 + i % 2);
      return static_cast<float>(coordinate) * scale;
    });
    const auto points = ga::to_gpu(x, {601, 2});
    CHECK(values_of(norm(points(ga::every, ga::newaxis) - points, ga::none, 2)) ==
          table(601UL * 601, [&](std::size_t pair) {
            const std::size_t row = pair / 601;
            return 5 * std::abs(static_cast<float>(row) - static_cast<float>(pair % 601)) * scale;
          }));
  }
}

TEST_CASE("a total over all pairs, by blocks that share it") {
  const floats x = pattern(200'001);
  const floats y = pattern(21, 1);
  double total = 0;
  for (const float a : x) {
    for (const float b : y) total += (a - b) * (a - b);
  }
  const std::int64_t kernels = ga::stats().kernels;
  CHECK_THAT(sum(square(ga::to_gpu(x, {200'001, 1}) - ga::to_gpu(y))).item(),
             WithinRel(total, 0x1p-23));
  CHECK(ga::stats().kernels == kernels + 2);
}

/// Any axis may be repeated or reversed, and may slide over the axis before it.
inline ga::strides random_steps(dice& random, const ga::shape& extents, std::int64_t& first,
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
    const std::int64_t least = random.among({1 << 19, 1 << 22});
    for (std::int64_t size = 1; size < least; size *= extents[-1]) {
      const std::int64_t most =
          extents.size() > 3 ? 4 * least : random.among({5, 20, 70, 300, 20'000});
      if (random.one_in(2)) reduced.push_back(extents.size());
      extents.push_back(random.between(extents.size() > 3 ? least / size + 1 : 2,
                                       std::min(most, 4 * least / size)));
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

TEST_CASE("reductions of random windows and repeats agree with the CPU", "[hardware]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) check_random_repeats<float>(seed);
}
