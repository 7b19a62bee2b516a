#include "support.hpp"

#include <algorithm>

TEST_CASE("histogram has NumPy's counts and edges") {
  const auto a = ga::to_gpu({1.F, 2.F, 1.F, 4.F, -2.F, 2.5F}, {2, 3});
  const auto [counts, edges] = histogram(a, 4);
  CHECK(values_of(counts) == longs{1, 0, 3, 2});
  CHECK(values_of(edges) == floats{-2, -0.5F, 1, 2.5F, 4});
  CHECK(histogram(a).first.shape() == ga::shape{10});
  CHECK(values_of(histogram(a.transpose(), 2, {0, 2}).first) == longs{0, 3});
  CHECK(values_of(histogram(a(0, 0), 2).second) == floats{0.5F, 1, 1.5F});
  CHECK(values_of(histogram(ga::empty<float>(0), 2).second) == floats{0, 0.5F, 1});

  const auto special = ga::to_gpu({not_a_number, infinity, -infinity, 0.5F});
  CHECK(values_of(histogram(special, 2, {0, 1}).first) == longs{0, 1});
  CHECK(values_of(histogram(special, ga::to_gpu({-infinity, 0.F, infinity})).first) == longs{1, 2});
  CHECK(values_of(histogram(a, ga::to_gpu({1.F, 1.F, 2.5F, 4.F})).first) == longs{0, 3, 2});

  const auto of_integers = histogram(counting(4) + 1, 2);
  CHECK(values_of(of_integers.first) == longs{2, 2});
  CHECK(values_of(of_integers.second) == doubles{1, 2.5, 4});
}

TEST_CASE("a histogram's edges have NumPy's bits") {
  // A given range is cut in double, and one from the data in the data's type.
  const auto a = ga::to_gpu({-0.7F, 2.3F});
  CHECK(values_of(histogram(a, 7, {-0.7, 2.3}).second(slice(1, -1))) ==
        floats{-0.27142858505249023F, 0.15714286267757416F, 0.5857142806053162F, 1.014285683631897F,
               1.4428571462631226F, 1.8714286088943481F});
  CHECK(values_of(histogram(a, 7).second(slice(1, -1))) ==
        floats{-0.27142855525016785F, 0.15714287757873535F, 0.5857142806053162F,
               1.0142858028411865F, 1.442857027053833F, 1.8714284896850586F});
}

TEST_CASE("a histogram's range may be wider than the largest number") {
  constexpr float big = 0x1p127F;
  const auto a = ga::to_gpu({-big, -1.F, 0.F, big / 2, big});
  const auto [counts, edges] = histogram(a, 4);
  CHECK(values_of(counts) == longs{1, 1, 1, 2});
  CHECK(values_of(edges) == floats{-big, -big / 2, 0, big / 2, big});
  CHECK(values_of(histogram(counting(3, -1), 2, {-1.5e308, 1.5e308}).first) == longs{1, 2});
  CHECK_REFUSES(histogram(a, 2, {-1e300, 1e300}), value_error, "finite");
}

TEST_CASE("a histogram compares 64-bit integers with its edges exactly") {
  constexpr std::int64_t base = std::int64_t{1} << 61;
  const auto a = ga::to_gpu(longs{base - 1, base + 1, base + 4095, base + 4096, base + 8193});
  const auto edges = ga::to_gpu<std::uint64_t>({base, base + 2, base + 4096, base + 8192});
  CHECK(values_of(histogram(a, edges).first) == longs{1, 1, 1});
  CHECK(values_of(histogram(a, 2, {base, base + 8192}).first) == longs{2, 1});
  CHECK(values_of(histogram(a, 2, {base + 2, base + 8193}).first) == longs{1, 2});
  // The outer edges are rounded, but the least and the greatest element still count.
  CHECK(values_of(histogram(a, 2).first) == longs{3, 2});
}

TEST_CASE("histogram adds weights in their own type") {
  const auto a = ga::to_gpu({1.F, 2.F, 1.F, 4.F});
  const auto weights = ga::to_gpu({0.5F, -1.F, 0.25F, 8.F});
  CHECK(values_of(histogram(a, 3, weights).first) == floats{0.75F, -1, 8});
  CHECK(values_of(histogram(a, 2, {0, 3}, counting(4, -3)).first) == ints{-4, -2});
  CHECK(values_of(histogram(a, ga::to_gpu({0.F, 3.F, 4.F}), weights).first) == floats{-0.25F, 8});
  CHECK_REFUSES(histogram(a, 2, weights(slice(1, none))), shape_error, "(3,)", "(4,)");
}

TEST_CASE("histogram refuses bins that make no sense") {
  const auto a = ga::to_gpu({1.F, not_a_number});
  CHECK_REFUSES(histogram(a), value_error, "finite", "nan");
  CHECK_REFUSES(histogram(a, 0, {0, 1}), value_error, "at least one bin");
  CHECK_REFUSES(histogram(a, 2, {3, 1}), value_error, "[3, 1]");
  CHECK_REFUSES(histogram(a, 2, {0, infinity}), value_error, "finite");
  CHECK_REFUSES(histogram(a, 100, {1, 1.000001}), value_error, "100 bins");
  CHECK_REFUSES(histogram(a, ga::to_gpu({0.F, 2.F, 1.F})), value_error, "1 follows 2");
  CHECK_REFUSES(histogram(a, ga::zeros<float>({2, 2})), shape_error, "(2, 2)");
}

TEST_CASE("every element of a histogram lies between its bin's edges", "[cards]") {
  // Bins with a copy for each lane in shared memory, with fewer, with one, and with a cache.
  for (const std::size_t bins : {7U, 1000U, 8192U, 30001U}) {
    CAPTURE(bins);
    const floats edges = histogram(ga::empty<float>(0), bins, {-0.7, 2.3}).second.get();
    floats values = random_values<float>(70001, -1000, 2500);
    for (float& value : values) value /= 1000;
    for (const float edge : edges) {
      values.insert(values.end(), {edge, std::nextafter(edge, -9.F), std::nextafter(edge, 9.F)});
    }
    const floats weights = random_values<float>(values.size(), -9, 9);
    longs counts(bins);
    floats sums(bins);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] < edges.front() || values[i] > edges.back()) continue;
      const auto above = std::upper_bound(edges.begin(), edges.end() - 1, values[i]);
      const auto bin = static_cast<std::size_t>(above - edges.begin() - 1);
      ++counts[bin];
      sums[bin] += weights[i];
    }
    const auto a = ga::to_gpu(values);
    CHECK(values_of(histogram(a, bins, {-0.7, 2.3}).first) == counts);
    CHECK(values_of(histogram(a, ga::to_gpu(edges)).first) == counts);
    CHECK(values_of(histogram(a, bins, {-0.7, 2.3}, ga::to_gpu(weights)).first) == sums);
  }
}

TEST_CASE("edges that are a few floats apart hold their own elements") {
  floats values{1000};
  while (values.size() < 1638) values.push_back(std::nextafter(values.back(), 2000.F));
  for (const int bins : {30, 200, 700, 1500}) {
    CAPTURE(bins);
    const auto [counts, edges] = histogram(ga::to_gpu(values), bins);
    const floats cuts = edges.get();
    longs expected(cuts.size() - 1);
    for (const float value : values) {
      ++*(expected.begin() +
          (std::upper_bound(cuts.begin(), cuts.end() - 1, value) - cuts.begin() - 1));
    }
    CHECK(values_of(counts) == expected);
  }
}

TEST_CASE("bincount agrees with a loop for wide, skewed and misaligned data", "[cards]") {
  // In one table, in windows on some cards, and through a cache.
  for (const int bins : {300, 15000, 200000}) {
    CAPTURE(bins);
    ints values = random_values<int>(bins == 15000 ? 490003 : 30003, -bins, bins - 1);
    for (int& value : values) value = value < 0 ? -value % 3 * 99 : value;
    const ints weights = random_values<int>(values.size(), -9, 9);
    longs counts(static_cast<std::size_t>(bins));
    doubles sums(counts.size());
    for (std::size_t i = 1; i < values.size(); ++i) {
      ++counts[static_cast<std::size_t>(values[i])];
      sums[static_cast<std::size_t>(values[i])] += weights[i];
    }
    const auto a = ga::to_gpu(values)(slice(1, none));
    const auto b = ga::to_gpu(weights)(slice(1, none));
    CHECK(same_bytes(bincount(a, bins).get(), counts));
    CHECK(same_bytes(bincount(a, bins == 300 ? b.copy()(slice()) : b, bins).get(), sums));
  }
}

TEST_CASE("a histogram of bytes agrees with a loop") {
  const auto values = random_values<std::int8_t>(70001, -128, 127);
  longs counts(5);
  for (const std::int8_t value : values) {
    if (value >= -100 && value <= 100)
      ++counts[std::min(static_cast<std::size_t>(value + 100) / 40, std::size_t{4})];
  }
  CHECK(values_of(histogram(ga::to_gpu(values), 5, {-100, 100}).first) == counts);
}

TEST_CASE("bincount counts each value") {
  const auto a = ga::to_gpu({1, 3, 1, 0, 1});
  CHECK(values_of(bincount(a)) == longs{1, 3, 0, 1});
  CHECK(values_of(bincount(a + 1, 6)) == longs{0, 1, 3, 0, 1, 0});
  CHECK(values_of(bincount(a, counting(5, -1))) == doubles{2, 3, 0, 0});
  CHECK(bincount(ga::empty<int>(0)).shape() == ga::shape{0});
  CHECK(values_of(bincount(ga::empty<int>(0), 2)) == longs{0, 0});
  CHECK_REFUSES(bincount(ga::to_gpu({2, -5})), value_error, "-5");
  CHECK_REFUSES(bincount(a, -1), value_error, "minlength");
  CHECK_REFUSES(bincount(counting({2, 2})), shape_error, "(2, 2)");
}
