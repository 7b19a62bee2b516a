// NumPy's rules for reductions: result types, NaN, ties, empty input, accuracy and errors.
#include "reference.hpp"

#include <complex>

namespace {

struct interval {
  GPUARRAY_FN interval(float from, float to) : low(from), high(to) {}
  float low;
  float high;
};

struct hull {
  GPUARRAY_FN interval operator()(interval a, interval b) const {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
};

struct exclusive_or {
  GPUARRAY_FN int operator()(int a, int b) const { return a ^ b; }
};

}  // namespace

TEST_CASE("integer reductions widen as NumPy's do") {
  const ga::gpu_array<std::int64_t> total = sum(ga::to_gpu<std::int8_t>({100, 100, -1}));
  CHECK(total.ndim() == 0);
  CHECK(total.item() == 199);
  const auto bytes = ga::to_gpu<std::uint8_t>({200, 100, 0, 3});
  const ga::gpu_array<std::uint64_t> product = prod(bytes(slice(2)));
  CHECK(product.item() == 20000);
  const ga::gpu_array<double> average = mean(bytes);
  CHECK(average.item() == 75.75);
  const ga::gpu_array<std::uint8_t> wrapped = dot(bytes, bytes);
  CHECK(wrapped.item() == (200 * 200 + 100 * 100 + 9) % 256);
  CHECK(max(ga::to_gpu({-3, -7})).item() == -3);
}

TEST_CASE("NaN wins unless it is skipped, and the first of a tie wins") {
  const float nan = not_a_number;
  const auto x = ga::to_gpu({4.F, nan, -2.F, nan});
  CHECK(std::isnan(min(x).item()));
  CHECK(std::isnan(max(x).item()));
  CHECK(std::isnan(sum(x).item()));
  CHECK(std::isnan(var(x).item()));
  CHECK(argmin(x).item() == 1);
  CHECK(argmax(x).item() == 1);
  CHECK(nanmin(x).item() == -2);
  CHECK(nanmax(x).item() == 4);
  CHECK(nansum(x).item() == 2);
  CHECK(nanprod(x).item() == -8);
  CHECK(nanmean(x).item() == 1);
  CHECK(nanvar(x).item() == 9);
  CHECK(nanstd(x).item() == 3);
  CHECK(nanvar(x, ga::ddof(1)).item() == 18);
  CHECK(nanargmin(x).item() == 2);
  CHECK(count_nonzero(x).item() == 4);
  CHECK(all(x).item());

  const auto columns = x.reshape({2, 2});
  CHECK(is_exactly(nanmin(columns, 0), {-2, nan}));
  CHECK(is_exactly(nanmean(columns, 0), {1, nan}));
  CHECK(is_exactly(nanvar(columns, 0), {9, nan}));
  CHECK(is_exactly(nansum(columns, 0), {2, 0}));
  CHECK_REFUSES(nanargmin(columns, 0), value_error, "nanargmin", "NaN");
  CHECK(nanargmin(columns, 1, ga::keepdims).shape() == ga::shape{2, 1});

  CHECK(argmax(ga::to_gpu({2.F, 9.F, 9.F, 1.F, 1.F})).item() == 1);
  CHECK(argmin(ga::to_gpu({2.F, 9.F, 9.F, 1.F, 1.F})).item() == 3);
  CHECK(argmax(ga::to_gpu({-infinity, -infinity})).item() == 0);
  CHECK(argmax(ga::to_gpu({-0.F, 0.F})).item() == 0);

  std::vector<float> many(100'003, 1);
  many[99'000] = many[70'001] = nan;
  CHECK(argmax(ga::to_gpu(many)).item() == 70'001);
  CHECK(std::isnan(min(ga::to_gpu(many)).item()));
}

TEST_CASE("empty input gives the identity, or is refused where there is none") {
  const auto x = ga::empty<float>({0, 3});
  CHECK(is_exactly(sum(x, 0), {0, 0, 0}));
  CHECK(sum(x, 1).shape() == ga::shape{0});
  CHECK(nanprod(x).item() == 1);
  CHECK(prod(ga::empty<std::uint8_t>({0, 3})).item() == 1);
  CHECK(std::isnan(mean(x).item()));
  CHECK(std::isnan(var(x).item()));
  CHECK(all(x).item());
  CHECK_FALSE(any(x).item());
  CHECK_REFUSES(max(x), value_error, "max", "(0, 3)");
  CHECK_REFUSES(argmin(x, 0), value_error, "argmin", "(0, 3)");
  CHECK_REFUSES(min(x, 0, ga::keepdims), value_error, "min");
  CHECK(max(x, 1).shape() == ga::shape{0});
}

TEST_CASE("axes are checked, and an empty list of them reduces nothing") {
  const auto x = ga::to_gpu({1.F, -2.F, 3.F, 4.F, 5.F, 6.F}, {2, 3});
  CHECK(sum(x, {}).shape() == x.shape());
  CHECK(is_exactly(sum(x, {}), {1, -2, 3, 4, 5, 6}));
  CHECK(sum(x, none).item() == 17);
  CHECK(sum(x, {-1, 0}).item() == 17);
  CHECK(sum(x(1, 1)).item() == 5);
  CHECK(sum(x, ga::keepdims).shape() == ga::shape{1, 1});
  CHECK_REFUSES(sum(x, 2), index_error, "axis 2", "dimension 2");
  CHECK_REFUSES(sum(x, -3), index_error, "axis -3");
  CHECK_REFUSES(sum(x, {0, -2}), value_error, "twice");
  CHECK(is_exactly(any(x(slice(), slice(0, 0)), 1), {0, 0}));
}

TEST_CASE("norm takes NumPy's arguments, and keepdims needs no axes before it") {
  const auto x = ga::to_gpu({1.F, -2.F, 3.F, 4.F, 5.F, 6.F}, {2, 3});
  CHECK(is_near(norm(x, none), {std::sqrt(91.L)}, 1e-7L));
  CHECK(is_near(norm(x, none, 0), {std::sqrt(17.L), std::sqrt(29.L), std::sqrt(45.L)}, 1e-7L));
  CHECK(norm(x, none, -1, ga::keepdims).shape() == ga::shape{2, 1});
  CHECK(norm(x, ga::keepdims).shape() == ga::shape{1, 1});
  CHECK(var(x, ga::ddof(1), ga::keepdims).shape() == ga::shape{1, 1});
  CHECK(is_near(ga::eval(var(x, ga::ddof(1), ga::keepdims)), {(91 - 17.L * 17 / 6) / 5}, 1e-7L));
}

TEST_CASE("sums and variances keep their digits") {
  const auto ones = broadcast_to(ga::to_gpu({1.F}), {2, 1'100'000});
  CHECK(sum(ones).item() == 2'200'000);
  CHECK(var(ga::to_gpu({10000.F, 10001.F, 10002.F})).item() == 2.F / 3);
  CHECK(stddev(ga::to_gpu({10000.F, 10001.F, 10002.F}), ga::ddof(1)).item() == 1);
  CHECK(std::isinf(var(ga::to_gpu({1.F, 2.F}), ga::ddof(2)).item()));
  CHECK(sum(ga::to_gpu({3e38F, 3e38F, -3e38F})).item() == 3e38F);
  CHECK(is_near(norm(ga::to_gpu({3e30F, -4e30F})), {5e30L}, 1e-7L));
  const ga::gpu_array<ga::float16> half = mean(ga::to_gpu(std::vector<ga::float16>(4, 30000)));
  CHECK(static_cast<float>(half.item()) == 30000);

  // The first element, from which deviations start, is far from the rest.
  dice random(4);
  std::vector<double> values = coarse_values<double>(random, 200'001);
  for (double& value : values) value += 1e9;
  values[0] += 1e4;
  CHECK(is_near(var(ga::to_gpu(values)), {plain_variance({values.begin(), values.end()})}, 1e-12L));
}

TEST_CASE("floats keep their digits at any size, length and axis") {
  dice random(6);
  constexpr long double half_place = 0x1.01p-24L;
  for (const auto& [extents, axis] : std::vector<std::pair<ga::shape, int>>{
           {{70'001}, 0}, {{9'001, 5}, 0}, {{37, 301}, 1}, {{500, 3}, 1}, {{19, 70}, 0}}) {
    for (const int exponent : {0, -70, -130, 70, 120}) {
      const auto offset = static_cast<float>(random.between(0, 1) * 100);
      CAPTURE(extents, axis, exponent, offset);
      std::vector<float> values(static_cast<std::size_t>(product_of(extents)));
      for (float& value : values) {
        value = std::ldexp(static_cast<float>(random.between(-99'999, 99'999)) / 77'777 + offset,
                           exponent);
      }
      values[0] = std::ldexp(-200.F, exponent);
      const auto x = ga::to_gpu(values, extents);
      const grouping lines(values, extents, {axis});
      const auto length = [](const reals& v) {
        const long double root = std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.L));
        return root > std::numeric_limits<float>::max() ? HUGE_VALL : root;
      };
      const auto spread = [](const reals& v) { return std::sqrt(plain_variance(v)); };
      constexpr long double least = 0x1p-149L;
      CHECK(is_near(mean(x, axis), lines.each(plain_mean), half_place, least));
      CHECK(is_near(nanmean(x, axis), lines.each(plain_mean), half_place, least));
      CHECK(is_near(norm(x, none, axis), lines.each(length), half_place, least));
      CHECK(is_near(stddev(x, axis), lines.each(spread), 2 * half_place, least));
      CHECK(is_near(nanstd(x, axis), lines.each(spread), 2 * half_place, least));
    }
  }
  CHECK(var(ga::full<float>(1003, 0.1F)).item() == 0);
  CHECK(sum(ga::to_gpu({1.F, 1e8F, -1e8F})).item() == 1);
  CHECK(prod(ga::to_gpu({0x1p100F, 0x1p100F, 3.F, 0x1p-140F, 0x1p-60F})).item() == 3);
  CHECK(std::signbit(prod(ga::to_gpu({2.F, -0.F})).item()));
  CHECK(prod(ga::full<float>(30'000, 1.5F)).item() == infinity);
  CHECK(
      is_near(prod(ga::full<float>(30'000, 1.001F)), {std::pow(1.L * 1.001F, 30'000)}, half_place));
}

TEST_CASE("a result is read as it is now, however many came after it") {
  const auto x = ga::to_gpu({1.F, 2.F, 4.F});
  const auto first = sum(x);
  auto changed = sum(x, 0).reshape({1});
  changed += 1;
  CHECK(changed.item() == 8);
  CHECK((-sum(x)).item() == -7);
  for (int turn = 0; turn < 1024; ++turn) (void)max(x);
  CHECK(first.item() == 7);
}

TEST_CASE("complex reductions") {
  using complex = std::complex<float>;
  const auto z = ga::to_gpu<complex>({{1, 2}, {3, -4}, {3, 5}});
  CHECK(sum(z).item() == complex(7, 3));
  CHECK(max(z).item() == complex(3, 5));
  CHECK(vdot(z, flip(z)).item() == complex(51, 0));
  const ga::gpu_array<float> spread = var(z);
  CHECK(is_near(spread, {134.L / 9}, 1e-7L));
}

TEST_CASE("dot follows NumPy's rule for each rank") {
  const auto a = counting({2, 3}, -2);
  CHECK(table_of(dot(a(1), a(0))) == table{{}, {-4}});
  CHECK(table_of(dot(a, a(1))) == table{{2}, {-4, 14}});
  CHECK(table_of(dot(a(1), counting({3, 2}))) == table{{2}, {16, 22}});
  CHECK(table_of(dot(a, counting({2, 3, 2}))) ==
        table{{2, 2, 2}, {-2, -5, -20, -23, 16, 22, 52, 58}});
  CHECK(table_of(dot(a(1, 1), a)) == table{{2, 3}, {-4, -2, 0, 2, 4, 6}});
  CHECK(vdot(a, a.transpose()).item() == 14);
  CHECK_REFUSES(dot(a, a), shape_error, "(2, 3) and (2, 3)");
  CHECK_REFUSES(dot(a(0), a(0, slice(1))), shape_error, "(3,) and (1,)");
  CHECK_REFUSES(vdot(a, a(0)), shape_error, "(2, 3) and (3,)");
}

TEST_CASE("allclose and array_equal") {
  const auto x = ga::to_gpu({1.F, -2.F, not_a_number});
  const auto y = ga::to_gpu({1.000001F, -2.F, not_a_number});
  CHECK_FALSE(allclose(x, y));
  CHECK(allclose(x, y, 1e-5, 1e-8, true));
  CHECK_FALSE(allclose(x, y, 1e-7, 0, true));
  CHECK_FALSE(array_equal(x, x));
  CHECK(array_equal(x, x, true));
  CHECK_FALSE(array_equal(x, y, true));
  CHECK(array_equal(x(slice(1, 2)), y(slice(1, 2))));
  CHECK_FALSE(array_equal(x(slice(1, 2)), y(1)));
}

TEST_CASE("reduce takes a user's operator and type", "[nvcc]") {
  dice random(5);
  const std::vector<float> values = coarse_values(random, 120'003);
  std::vector<interval> points;
  points.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    points.emplace_back(values[i] * static_cast<float>(i), values[i] * static_cast<float>(i));
  }
  const auto hulls =
      reduce(ga::to_gpu(points, {40'001, 3}), hull{}, interval(infinity, -infinity), 0).get();
  for (std::size_t column = 0; column < 3; ++column) {
    interval expected = points[column];
    for (std::size_t i = column; i < points.size(); i += 3) {
      expected = {std::min(expected.low, points[i].low), std::max(expected.high, points[i].high)};
    }
    CHECK(hulls[column].low == expected.low);
    CHECK(hulls[column].high == expected.high);
  }
  // The exclusive or of 0 to n is n when 4 divides n.
  CHECK(reduce(counting(100'001), exclusive_or{}, 0).item() == 100'000);
  CHECK(reduce(counting(0), exclusive_or{}, 0).item() == 0);
  CHECK(reduce(counting(3), exclusive_or{}, 0, ga::keepdims).shape() == ga::shape{1});
}

TEST_CASE("counts and indices have 64 bits", "[large]") {
  constexpr std::int64_t past = std::int64_t{1} << 31;
  const auto bytes = ga::zeros<std::uint8_t>(past + 9);
  bytes(past + 5).set({1});
  CHECK(argmax(bytes).item() == 2147483653);
  bytes.fill(1);
  CHECK(sum(bytes).item() == past + 9);
  const auto matrix = bytes(slice(past)).reshape({1 << 15, 1 << 16});
  CHECK(values_of(sum(matrix, 0)) == std::vector<std::uint64_t>(1 << 16, 1 << 15));
  // Each of these results is short, but its elements lie too far apart for one launch.
  CHECK(values_of(sum(matrix(slice(none, none, 4099), slice(1001)), 0)) ==
        std::vector<std::uint64_t>(1001, 8));
  CHECK(values_of(sum(flip(matrix), 1)) == std::vector<std::uint64_t>(1 << 15, 1 << 16));
  CHECK(values_of(sum(broadcast_to(bytes, {3, past + 9}), 1)) ==
        std::vector<std::uint64_t>(3, past + 9));
  CHECK(sum(broadcast_to(bytes, {3, past + 9})).item() == 3 * (past + 9));
  CHECK(is_exactly(mean(ga::ones<float>({1 << 25, 2}), 0), {1, 1}));
}

TEST_CASE("long axes are not limited by the grid") {
  for (const ga::shape& extents :
       std::vector<ga::shape>{{2, 1'100'000}, {1'100'000, 2}, {2, 2, 70'000}, {70'000, 2, 2}}) {
    CHECK(sum(ga::ones<float>(extents) + 1).item() == static_cast<float>(2 * product_of(extents)));
  }
}

TEST_CASE("an expression of 16-bit floats is rounded before it is reduced") {
  // Each product is 3075, which float16 holds as 3076. Three of 3075 would round to 9224.
  const auto tripled = ga::to_gpu(std::vector<ga::float16>(3, 1025)) * 3;
  CHECK(float{sum(tripled).item()} == 9232);
  CHECK(float{sum(tripled, -1, ga::keepdims).item()} == 9232);
}
