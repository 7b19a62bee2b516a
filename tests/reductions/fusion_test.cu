// Lazy reductions: their values, and how many kernels and buffers they cost.
#include "reference.hpp"

#include <bit>

namespace {

auto softmax(const ga::gpu_array<float>& x, int axis) {
  const auto e = exp(x - max(x, axis, ga::keepdims));
  return e / sum(e, axis, ga::keepdims);
}

/// Applies `map(row, element)` along the last axis.
template <class Map>
reals by_rows(const ga::gpu_array<float>& x, Map map) {
  reals results;
  for (const reals& row : grouping(values_of(x), x.shape(), -1).groups) {
    for (const long double value : map(row)) results.push_back(value);
  }
  return results;
}

reals plain_softmax(reals row) {
  const long double top = plain_max(row);
  for (long double& value : row) value = std::exp(value - top);
  const long double total = plain_sum(row);
  for (long double& value : row) value /= total;
  return row;
}

reals plain_centred(reals row) {
  const long double centre = plain_mean(row);
  for (long double& value : row) value -= centre;
  return row;
}

ga::gpu_array<float> coarse_array(const ga::shape& extents) {
  dice random(static_cast<std::uint64_t>(product_of(extents)));
  return ga::to_gpu(coarse_values(random, product_of(extents)), extents);
}

constexpr long double few_roundings = 1e-6L;

}  // namespace

TEST_CASE("softmax along the last axis is one kernel and no temporary", "[cards]") {
  for (const ga::shape& extents : std::vector<ga::shape>{{1},
                                                         {5},
                                                         {1001, 1},
                                                         {300, 3},
                                                         {129, 8},
                                                         {77, 33},
                                                         {9, 1000},
                                                         {3, 4097},
                                                         {2, 40001},
                                                         {5, 7, 61},
                                                         {17001, 3},
                                                         {4101, 16},
                                                         {700, 197}}) {
    CAPTURE(extents);
    const auto x = coarse_array(extents);
    auto y = ga::empty_like(x);
    CHECK(cost_of([&] { y = softmax(x, -1); }) == cost{1, 0});
    CHECK(is_near(y, by_rows(x, plain_softmax), few_roundings));
  }
}

TEST_CASE("softmax along another axis is one kernel on a GPU", "[cards]") {
  for (const ga::shape& extents : std::vector<ga::shape>{
           {1, 67, 45}, {3, 5, 1200}, {2, 3, 9001}, {1, 900, 36}, {1, 801, 41}, {1, 2000, 3}}) {
    CAPTURE(extents);
    const auto x = coarse_array(extents);
    auto y = ga::empty_like(x);
    CHECK(cost_of([&] { y = softmax(x, 1); }).kernels == (x.device().is_gpu() ? 1 : 3));
    CHECK(is_near(swapaxes(y, 1, 2), by_rows(swapaxes(x, 1, 2), plain_softmax), few_roundings));
  }
}

TEST_CASE("a row may span several axes, if every operand walks them as one") {
  const auto x = coarse_array({5, 6, 7});
  const auto y = ga::empty_like(x);
  const auto centre = [&](const ga::gpu_array<float>& from) {
    return cost_of([&] { assign(y, from - mean(from, {1, 2}, ga::keepdims)); }).kernels;
  };
  const reals expected = by_rows(x.reshape({5, 42}), plain_centred);
  CHECK(centre(x) == 1);
  CHECK(is_near(y, expected, 0, few_roundings));
  CHECK(centre(swapaxes(swapaxes(x, 1, 2).copy(), 1, 2)) == 2);
  CHECK(is_near(y, expected, 0, few_roundings));
}

TEST_CASE("a fused row has the same bits at any address", "[cards]") {
  for (const ga::shape& extents :
       std::vector<ga::shape>{{4200, 12}, {40, 256}, {3, 1001}, {1, 30000}}) {
    const auto x = coarse_array(extents);
    const auto expected = ga::eval(softmax(x, -1)).get();
    const auto memory = ga::empty<float>(2 * x.size() + 8);
    for (const int offset : {1, 2}) {
      CAPTURE(extents, offset);
      const ga::gpu_array<float> from = memory(slice(offset, offset + x.size())).reshape(extents);
      const ga::gpu_array<float> to =
          memory(slice(x.size() + 6, 2 * x.size() + 6)).reshape(extents);
      assign(from, x);
      assign(to, softmax(from, -1));
      CHECK(std::ranges::equal(to.get(), expected));
    }
  }
}

TEST_CASE("rows of 16-bit floats, with a second input and weights", "[cards]") {
  for (const ga::shape& extents : std::vector<ga::shape>{{4100, 7}, {9, 1024}, {5, 1003}}) {
    CAPTURE(extents);
    const auto wide = coarse_array(extents);
    const ga::gpu_array x = wide.astype<ga::float16>();
    const ga::gpu_array<ga::float16> other = flip(x, 0).copy();
    const ga::gpu_array<ga::float16> weight = x(0);
    const auto values = values_of(wide);
    const auto [rows, length] = extents;
    const auto at = [&](std::int64_t row, std::int64_t index) {
      return values[static_cast<std::size_t>(row * extents[1] + index)];
    };
    reals expected = by_rows(wide, plain_centred);
    for (std::int64_t i = 0; i < wide.size(); ++i) {
      long double& value = expected[static_cast<std::size_t>(i)];
      value = value * at(0, i % length) + at(rows - 1 - i / length, i % length);
    }
    ga::gpu_array<ga::float16> y;
    CHECK(cost_of([&] { y = (x - mean(x, -1, ga::keepdims)) * weight + other; }).kernels == 1);
    CHECK(is_near(y, expected, 0x1p-11L, 2e-5L));
  }
}

TEST_CASE("short rows that repeat along the longest axis") {
  const auto few = coarse_array({3, 7});
  const ga::gpu_array<float> x = broadcast_to(few, {200, 3, 7});
  CHECK(is_near(softmax(x, -1), by_rows(x, plain_softmax), few_roundings));
}

TEST_CASE("softmax of random views into random views") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    dice random(seed);
    const ga::shape extents = random_shape(random, static_cast<int>(random.between(1, 4)), 4000);
    if (product_of(extents) == 0) continue;
    const placement from(random, extents, false, false);
    const placement to(random, extents, false, false);
    const auto axis = static_cast<int>(random.between(0, extents.size() - 1));
    CAPTURE(seed, from, to, axis);
    const auto memory = coarse_array(std::max(from.end(), to.end()));
    const ga::gpu_array<float> x = from.in(memory);
    const reals expected = by_rows(swapaxes(x, axis, -1), plain_softmax);
    const ga::gpu_array<float> y = to.in(random.one_in(2) ? memory : memory.copy());
    assign(y, softmax(x, axis));
    REQUIRE(is_near(swapaxes(y, axis, -1), expected, few_roundings));
  }
}

TEST_CASE("reductions that cannot be fused run once each") {
  ga::gpu_array<float> y;
  // The maximum appears twice in the expression.
  const auto narrow = coarse_array({9, 67, 3});
  CHECK(cost_of([&] { y = softmax(narrow, 1); }).kernels == 3);
  CHECK(is_near(swapaxes(y, 1, 2), by_rows(swapaxes(narrow, 1, 2), plain_softmax), few_roundings));

  const auto long_row = coarse_array({1, 270'001});
  CHECK(cost_of([&] { y = softmax(long_row, 1); }).kernels == 3);
  CHECK(is_near(y, by_rows(long_row, plain_softmax), few_roundings));

  const auto x = coarse_array({67, 45});
  const reals whole = by_rows(x, plain_softmax);
  CHECK(is_near(softmax(x, -1)(slice(65, none)), {whole.end() - 90, whole.end()}, few_roundings));
  const auto square_matrix = coarse_array({9, 9});
  y = softmax(square_matrix, -1).transpose();
  CHECK(is_near(y.transpose(), by_rows(square_matrix, plain_softmax), few_roundings));
}

TEST_CASE(
    "a reduction written twice is computed once, and a different one is not mistaken for it") {
  const auto x = coarse_array({6, 5});
  const auto other = coarse_array({5, 6}).transpose()(slice(none, none, -1));
  const auto both = [&](const ga::gpu_array<float>& second, float factor, int axis) {
    return sum(2 * x, axis, ga::keepdims) - sum(factor * second, axis, ga::keepdims);
  };
  ga::gpu_array<float> y;
  CHECK(cost_of([&] { y = both(x, 2, 0); }).kernels == 2);
  for (const int axis : {0, 1}) {
    const reals sums = grouping(values_of(x), x.shape(), axis).each(plain_sum);
    reals others = grouping(values_of(other), x.shape(), axis).each(plain_sum);
    for (std::size_t i = 0; i < sums.size(); ++i) others[i] = 2 * (sums[i] - others[i]);
    CHECK(is_exactly(both(x, 2, axis), reals(sums.size())));
    CHECK(is_exactly(both(x, 1, axis), sums));
    CHECK(is_exactly(both(other, 2, axis), others));
  }
}

TEST_CASE("layer normalisation is one kernel", "[cards]") {
  const auto x = coarse_array({37, 515});
  const auto weight = coarse_array(515);
  const reals weights = grouping(values_of(weight), weight.shape(), 0).groups[0];
  auto y = ga::empty_like(x);
  CHECK(cost_of([&] {
          y = (x - mean(x, -1, ga::keepdims)) / sqrt(var(x, -1, ga::keepdims) + 1e-5) * weight + 1;
        }) == cost{1, 0});
  CHECK(is_near(y,
                by_rows(x,
                        [&](const reals& row) {
                          reals result = plain_centred(row);
                          const long double spread = std::sqrt(plain_variance(row) + 1e-5L);
                          for (std::size_t i = 0; i < row.size(); ++i)
                            result[i] = result[i] / spread * weights[i] + 1;
                          return result;
                        }),
                few_roundings, 4e-6L));
}

TEST_CASE("division by a row's result rounds correctly, whatever the numbers") {
  dice random(3);
  const float special[] = {0.F, -0.F, infinity, 1e-40F, 3e38F, -3.F};
  const auto any_floats = [&](std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) {
      const auto bits = static_cast<std::uint32_t>(random.between(0, 0xffffffff));
      value = random.one_in(4) ? special[random.between(0, 5)] : std::bit_cast<float>(bits);
    }
    return values;
  };
  const std::vector<float> dividends = any_floats(40'000);
  const std::vector<float> divisors = any_floats(10'000);
  const ga::gpu_array quotients =
      ga::to_gpu(dividends, {10'000, 4}) / max(ga::to_gpu(divisors, {10'000, 1}), -1, ga::keepdims);
  const std::vector<float> actual = values_of(quotients);
  int wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const float exact = dividends[i] / divisors[i / 4];
    const bool is_right =
        std::isnan(exact) ? std::isnan(actual[i])
                          : actual[i] == exact && std::signbit(actual[i]) == std::signbit(exact);
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a lazy reduction sees the values from before the write") {
  const auto x = coarse_array({40, 40});
  const reals centred = by_rows(x, plain_centred);
  CHECK(cost_of([&] { x -= mean(x, -1, ga::keepdims); }) == cost{1, 0});
  CHECK(is_near(x, centred, 0, few_roundings));

  // Row i loses the mean of column i, which other rows are writing.
  const auto y = coarse_array({300, 300});
  const reals means = grouping(values_of(y), y.shape(), 0).each(plain_mean);
  reals expected = by_rows(y, [](const reals& row) { return row; });
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] -= means[i / 300];
  y -= mean(y.transpose(), -1, ga::keepdims);
  CHECK(is_near(y, expected, 0, few_roundings));

  // One reduction serves every row, so fusing would repeat it.
  const auto row = ga::to_gpu({1.F, 2.F, 6.F});
  const auto z = ga::zeros<float>({2, 3});
  CHECK(cost_of([&] { z -= mean(row, -1, ga::keepdims); }).kernels == 2);
  CHECK(is_exactly(z, reals(6, -3)));
}

TEST_CASE("a lazy reduction goes stale with its operand") {
  const auto x = coarse_array({4, 3});
  const auto y = ga::zeros<float>({4, 3});
  const auto average = mean(x, -1, ga::keepdims);
  const auto doubled = 2 * x;
  x(0, 0).set({1.F});
  CHECK_REFUSES(y -= average, stale_expression, "eval");
  CHECK_REFUSES(sum(doubled), stale_expression, "eval");
  CHECK(is_exactly(y, reals(12)));
}

TEST_CASE("an immediate reduction of a lazy one") {
  const auto x = coarse_array({13, 29});
  const reals expected = grouping(values_of(x), x.shape(), 1).each([](const reals& row) {
    return plain_softmax(row)[0] / std::exp(row[0] - plain_max(row));
  });
  ga::gpu_array<float> totals;
  CHECK(cost_of([&] { totals = sum(exp(x - max(x, 1, ga::keepdims)), 1); }).kernels == 2);
  reals inverses;
  for (const long double value : expected) inverses.push_back(1 / value);
  CHECK(is_near(totals, inverses, few_roundings));
}

TEST_CASE("many long rows fuse, across several launches", "[large]") {
  const auto row = coarse_array(1'100'003);
  const ga::gpu_array<float> x = broadcast_to(row, {600, row.size()}).copy();
  CHECK(cost_of([&] { assign(x, softmax(x, -1)); }) == cost{1, 0});
  const reals expected = by_rows(row, plain_softmax);
  for (const int index : {0, 299, 300, 599}) CHECK(is_near(x(index), expected, few_roundings));
}

TEST_CASE("reductions over the same axes share a pass on a GPU") {
  const auto x = coarse_array({40, 7, 300});
  const ga::axes along{0, 2};
  const grouping planes(values_of(x), x.shape(), along);
  auto centre = ga::empty<float>({1, 7, 1});
  auto spread = ga::empty_like(centre);
  const auto moments = [&](const ga::axes& other) {
    ga::tie(centre, spread) = std::tuple(mean(x, along, ga::keepdims), var(x, other, ga::keepdims));
  };
  CHECK(cost_of([&] { moments(along); }).kernels == (x.device().is_gpu() ? 2 : 3));
  CHECK(is_near(centre, planes.each(plain_mean), few_roundings));
  CHECK(is_near(spread, planes.each(plain_variance), few_roundings));
  CHECK(cost_of([&] { moments({0, 1, 2}); }).kernels == 3);
  CHECK(is_near(spread,
                reals(7, plain_variance(grouping(values_of(x), x.shape(), {0, 1, 2}).groups[0])),
                few_roundings));
}
