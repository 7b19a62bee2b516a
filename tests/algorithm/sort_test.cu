#include "support.hpp"

#include <algorithm>
#include <complex>
#include <limits>
#include <numeric>

namespace {

/// Many ties, and every special value with both signs.
floats awkward_floats(std::size_t count) {
  floats values = random_values<float>(count, -300, 300);
  const floats special{not_a_number, -not_a_number, infinity, -infinity, -0.F, 1e-45F, -1e-45F};
  for (float& value : values) {
    if (value > 293) value = special[static_cast<std::size_t>(300 - value)];
  }
  return values;
}

template <class T>
void check_sorts(const std::vector<T>& values, const line_shape& form) {
  CAPTURE(form.outer, form.length, form.inner);
  std::vector<T> sorted(form.size());
  longs order(form.size());
  std::vector<std::size_t> line(form.length);
  form.for_each_line([&](std::size_t first) {
    const auto at = [&](std::size_t step) { return values[first + step * form.inner]; };
    std::iota(line.begin(), line.end(), 0);
    const auto nans = std::stable_partition(line.begin(), line.end(),
                                            [&](std::size_t i) { return !std::isnan(at(i)); });
    std::stable_sort(line.begin(), nans,
                     [&](std::size_t i, std::size_t j) { return at(i) < at(j); });
    for (std::size_t step = 0; step < form.length; ++step) {
      sorted[first + step * form.inner] = at(line[step]);
      order[first + step * form.inner] = static_cast<std::int64_t>(line[step]);
    }
  });
  const auto a = ga::to_gpu(values, form.extents());
  CHECK(same_numbers(values_of(sort(a, 1)), sorted));
  CHECK(same_bytes(argsort(a, 1).get(), order));
  CHECK(same_bytes(a.get(), values));
}

}  // namespace

TEST_CASE("sorting puts every NaN last, and keeps equal elements in order") {
  const auto a = ga::to_gpu({2.F, -not_a_number, -infinity, 0.F, -0.F, not_a_number, infinity});
  CHECK(values_of(argsort(a)) == longs{2, 3, 4, 0, 6, 1, 5});
  const floats sorted = sort(a).get();
  CHECK(same_numbers(sorted, {-infinity, 0, 0, 2, infinity, not_a_number, not_a_number}));
  CHECK((!std::signbit(sorted[1]) && std::signbit(sorted[2])));
}

TEST_CASE("sorting takes views, expressions and empty arrays") {
  const auto a = ga::to_gpu({3, -1, 2, 0, 5, -4}, {2, 3});
  CHECK(table_of(sort(a)) == table{{2, 3}, {-1, 2, 3, -4, 0, 5}});
  CHECK(table_of(sort(a + 1, 0)) == table{{2, 3}, {1, 0, -3, 4, 6, 3}});
  CHECK(sort(a, 0).strides() == ga::strides{3, 1});
  CHECK(values_of(argsort(flip(a).transpose())) == longs{0, 1, 1, 0, 0, 1});
  CHECK(sort(ga::empty<int>({3, 0})).shape() == ga::shape{3, 0});
  CHECK(argsort(ga::empty<int>({0, 3})).shape() == ga::shape{0, 3});
  CHECK(argsort(a(0, 0)).shape() == ga::shape{1});
  CHECK_REFUSES(sort(a(0, 0)), index_error, "axis -1");
  CHECK_REFUSES(argsort(a, 2), index_error, "axis 2");
}

TEST_CASE("sort and argsort agree with the standard library for every layout", "[cards]") {
  // Around the size of a tile, and past the length at which one row goes to the radix sort.
  for (const line_shape& form : std::vector<line_shape>{{1, 1, 1},
                                                        {2500, 1, 1},
                                                        {1501, 3, 1},
                                                        {5, 1000, 1},
                                                        {3, 2048, 1},
                                                        {3, 2049, 1},
                                                        {2, 9001, 1},
                                                        {1, 70001, 1},
                                                        {3, 37, 5},
                                                        {1, 2500, 3}}) {
    check_sorts(awkward_floats(form.size()), form);
  }
  check_sorts(random_values<float>(17001, -5, 5), {1, 17001, 1});
  check_sorts(floats(17001, -not_a_number), {1, 17001, 1});
  check_sorts(random_values<int>(17001, INT32_MIN, INT32_MAX), {1, 17001, 1});
}

TEST_CASE("several long rows are sorted one by one", "[hardware]") {
  const line_shape form{3, (1 << 19) + 1, 1};
  check_sorts(awkward_floats(form.size()), form);
}

TEST_CASE("16-bit floats sort as their values do") {
  const floats values = awkward_floats(17001);
  const auto halves = ga::to_gpu(std::vector<ga::float16>(values.begin(), values.end()));
  const auto widened = [](const ga::host_array<ga::float16>& x) {
    return floats(x.begin(), x.end());
  };
  CHECK(same_numbers(widened(sort(halves).get()),
                     values_of(sort(ga::to_gpu(widened(halves.get()))))));
}

TEST_CASE("complex numbers sort by real part, then imaginary part, then NaNs") {
  const float n = not_a_number;
  const auto a = ga::to_gpu<std::complex<float>>(
      {{n, n}, {n, 2}, {1, n}, {1, 5}, {n, -1}, {0, n}, {1, -5}, {-3, 9}});
  CHECK(values_of(argsort(a)) == longs{7, 6, 3, 5, 2, 4, 1, 0});
}

TEST_CASE("an error that the caller left in CUDA does not fail a sort", "[hardware]") {
  const ints values = random_values<int>(20000, -9, 9);
  const auto a = ga::to_gpu(values);
  REQUIRE(cudaSetDevice(-1) != cudaSuccess);
  CHECK(sort(a)(0).item() == -9);
}

TEST_CASE("searchsorted finds either side, in the order of sort") {
  const auto a = ga::to_gpu({-infinity, 0.F, 2.F, 2.F, 5.F, not_a_number});
  const auto values = ga::to_gpu({2.F, -0.F, not_a_number, -infinity, 9.F, 3.F}, {2, 3});
  CHECK(searchsorted(a, values).shape() == ga::shape{2, 3});
  CHECK(values_of(searchsorted(a, values)) == longs{2, 1, 5, 0, 5, 4});
  CHECK(values_of(searchsorted(a, values, ga::side::right)) == longs{4, 2, 6, 1, 5, 4});
  CHECK(values_of(searchsorted(a(slice(none, none, 2)), values(0))) == longs{1, 1, 3});
  CHECK(values_of(searchsorted(ga::empty<float>(0), values(0))) == longs{0, 0, 0});
  CHECK(searchsorted(ga::to_gpu({1, 2, 3}), 2.5).item() == 2);
  CHECK_REFUSES(searchsorted(values, a), shape_error, "(2, 3)");
}

TEST_CASE("searchsorted compares 64-bit integers with other types exactly") {
  constexpr std::int64_t base = std::int64_t{1} << 61;
  std::vector<std::uint64_t> values;
  values.reserve(21);
  for (std::uint64_t i = 0; i < 20; ++i) values.push_back(base + i);
  values.push_back(UINT64_MAX);
  const auto table = ga::to_gpu(values);
  const auto wanted = ga::to_gpu<std::int64_t>({base + 7, -1, INT64_MIN, INT64_MAX, base - 1});
  CHECK(values_of(searchsorted(table, wanted)) == longs{7, 0, 0, 20, 0});
  CHECK(values_of(searchsorted(table, wanted, ga::side::right)) == longs{8, 0, 0, 20, 0});
  CHECK(searchsorted(table, base + 7).item() == 7);

  const auto reals = ga::to_gpu({-0x1p63, 0x1p61, 0x1p63, 0x1p64, double{not_a_number}});
  CHECK(values_of(searchsorted(table, reals)) == longs{0, 0, 20, 21, 21});
  CHECK(values_of(searchsorted(table, reals, ga::side::right)) == longs{0, 1, 20, 21, 21});
  CHECK(values_of(searchsorted(reals, wanted, ga::side::right)) == longs{2, 1, 1, 2, 1});
}

TEST_CASE("a quantile lies between its neighbours, however far apart they are") {
  constexpr double big = 0x1.8p1023;
  const auto opposite = ga::to_gpu({big, -big});
  CHECK(values_of(quantile(opposite, ga::to_gpu({0.25, 0.5, 0.75}))) ==
        doubles{-big / 2, 0, big / 2});
  CHECK(median(opposite).item() == 0);
  CHECK(median(ga::to_gpu({big, 0x1p1023})).item() == 0x1.4p1023);
  const double endless = std::numeric_limits<double>::infinity();
  CHECK(quantile(ga::to_gpu({1.0, endless}), 0.75).item() == endless);
  CHECK(quantile(ga::to_gpu({-endless, -endless}), 0.25).item() == -endless);
  CHECK(std::isnan(quantile(ga::to_gpu({-endless, endless}), 0.25).item()));
}

TEST_CASE("median and quantile have NumPy's values, shapes and types") {
  const auto a = ga::to_gpu({10, 7, 4, 3, -2, 1, 8, 8, 0, 5, 6, 2}, {2, 3, 2});
  static_assert(holds<double, decltype(median(a))>);
  CHECK(median(a).ndim() == 0);
  CHECK(median(a).item() == 4.5);
  CHECK(values_of(median(a, 1)) == doubles{4, 3, 6, 5});
  CHECK(values_of(median(a + 1, {2, 0})) == doubles{9, 4.5, 2.5});
  CHECK(quantile(a, 0).item() == -2);
  CHECK(quantile(a, 1).item() == 10);
  CHECK(values_of(quantile(a, 0.25, -2)) == doubles{1, 2, 3, 3.5});
  const auto several = quantile(a, ga::to_gpu({0.125, 0.875}), {1, 2});
  CHECK(several.shape() == ga::shape{2, 2});
  CHECK(values_of(several) == doubles{-0.125, 1.25, 8.125, 8});
  CHECK(values_of(quantile(a, ga::to_gpu({0.5, 0.75}))) == doubles{4.5, 7.25});

  CHECK_REFUSES(quantile(a, 1.5), value_error, "1.5");
  CHECK_REFUSES(quantile(a, ga::to_gpu({0.5, double{not_a_number}})), value_error, "nan");
  CHECK_REFUSES(median(a, 3), index_error, "axis 3");
}

TEST_CASE("a median is NaN for a NaN or for no elements") {
  const auto a = ga::to_gpu({1.F, -not_a_number, 3.F, infinity, -1.F, 2.F}, {2, 3});
  static_assert(holds<float, decltype(median(a))>);
  CHECK(same_numbers(values_of(median(a, 1)), {not_a_number, 2}));
  CHECK(same_numbers(values_of(median(a, 0)), {infinity, not_a_number, 2.5F}));
  CHECK(same_numbers(values_of(median(ga::empty<float>({0, 2}), 0)), floats(2, not_a_number)));
  CHECK(median(ga::empty<float>({0, 2}), 1).shape() == ga::shape{0});
  CHECK(median(a(1, 2)).item() == 2);
}
