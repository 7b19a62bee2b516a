#include "support.hpp"

#include <complex>

namespace {

/// The map x -> scale * x + shift. Composing two is associative, but does not commute.
struct affine {
  GPUARRAY_FN affine(std::uint32_t times, std::uint32_t plus, std::uint32_t steps)
      : scale(times), shift(plus), count(steps) {}

  std::uint32_t scale;
  std::uint32_t shift;
  std::uint32_t count;
};

struct compose {
  GPUARRAY_FN affine operator()(affine a, affine b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift, a.count + b.count};
  }
};

void check_sums(const line_shape& form) {
  CAPTURE(form.outer, form.length, form.inner);
  // One element more, so that the array can start at an odd address.
  const floats numbers = random_values<float>(form.size() + 1, -9, 9);
  floats sums(form.size());
  form.for_each_line([&](std::size_t first) {
    double total = 0;
    for (std::size_t step = 0, i = first; step < form.length; ++step, i += form.inner) {
      sums[i] = static_cast<float>(total += numbers[i + 1]);
    }
  });
  const auto shifted = ga::to_gpu(numbers)(slice(1, none)).reshape(form.extents());
  CHECK(same_bytes(cumsum(shifted, 1).get(), sums));
  CHECK(same_bytes(cumsum(shifted.copy(), -2).get(), sums));
}

void check_compositions(const line_shape& form) {
  CAPTURE(form.outer, form.length, form.inner);
  std::vector<affine> maps;
  for (const auto value : random_values<std::uint32_t>(form.size(), 0, 9999)) {
    maps.emplace_back(2 * value + 1, value / 3, 1);
  }
  const affine initial(3, 5, 0);
  auto inclusive = maps;
  auto exclusive = maps;
  form.for_each_line([&](std::size_t first) {
    affine before = initial;
    for (std::size_t step = 0, i = first; step < form.length; ++step, i += form.inner) {
      if (step > 0) inclusive[i] = compose{}(inclusive[i - form.inner], maps[i]);
      exclusive[i] = before;
      before = compose{}(before, maps[i]);
    }
  });
  const auto a = ga::to_gpu(maps, form.extents());
  CHECK(same_bytes(inclusive_scan(a, compose{}, 1).get(), inclusive));
  CHECK(same_bytes(exclusive_scan(a, compose{}, initial, 1).get(), exclusive));
}

std::vector<line_shape> scan_layouts() {
  std::vector<line_shape> forms{{9001, 1, 1},  {5003, 3, 1},  {300, 47, 1}, {9, 3840, 1},
                                {3, 30011, 1}, {1, 20001, 2}, {3, 4099, 9}, {5, 7, 301},
                                {2, 3, 33001}, {1, 700, 130}, {2, 30, 3},   {60, 250, 1},
                                {9, 1100, 1}};
  // Around the sizes of a thread's run, of a tile, and of 32 tiles.
  for (const std::size_t length : {1U, 2U, 47U, 49U, 3840U, 3841U, 12032U, 12033U, 126721U}) {
    forms.push_back({1, length, 1});
  }
  return forms;
}

constexpr line_shape layouts_past_1024_tiles[] = {{1, 12400003, 1}, {3, 4200001, 1}};

}  // namespace

TEST_CASE("cumsum and cumprod have NumPy's values, shapes and types") {
  const auto a = ga::to_gpu({1, -2, 3, 4, 5, -6}, {2, 3});
  static_assert(holds<std::int64_t, decltype(cumsum(a))>);
  CHECK(cumsum(a).shape() == ga::shape{6});
  CHECK(values_of(cumsum(a)) == longs{1, -1, 2, 6, 11, 5});
  CHECK(values_of(cumsum(a, 0)) == longs{1, -2, 3, 5, 3, -3});
  CHECK(values_of(cumsum(a.transpose())) == longs{1, 5, 3, 8, 11, 5});
  CHECK(values_of(cumsum(a + 1, -1)) == longs{2, 1, 5, 5, 11, 6});
  CHECK(values_of(cumprod(a, 1)) == longs{1, -2, -6, 4, 20, -120});
  CHECK(values_of(cumsum(a > 0)) == longs{1, 1, 2, 3, 4, 4});
  CHECK(values_of(cumsum(ga::to_gpu({INT32_MAX, INT32_MAX}))) == longs{2147483647, 4294967294});

  CHECK(cumsum(ga::to_gpu({7}, {}), 0).shape() == ga::shape{1});
  CHECK(cumsum(ga::empty<int>({0, 3})).shape() == ga::shape{0});
  CHECK(cumsum(ga::empty<int>({0, 3}), 1).shape() == ga::shape{0, 3});
  CHECK_REFUSES(cumsum(a, 2), index_error, "axis 2");
  CHECK(same_numbers(values_of(cumsum(ga::to_gpu({1.F, infinity, -infinity, 2.F}))),
                     {1, infinity, not_a_number, not_a_number}));
  CHECK(std::signbit(cumsum(ga::to_gpu({-0.F})).item()));
}

TEST_CASE("cumsum agrees with a loop for every layout", "[cards]") {
  for (const line_shape& form : scan_layouts()) check_sums(form);
}

TEST_CASE("cumsum agrees with a loop over more than 1024 tiles", "[hardware]") {
  for (const line_shape& form : layouts_past_1024_tiles) check_sums(form);
}

TEST_CASE("scans keep the order of the elements for every layout", "[nvcc]") {
  for (const line_shape& form : scan_layouts()) check_compositions(form);
}

TEST_CASE("scans keep the order of the elements over more than 1024 tiles", "[hardware][nvcc]") {
  for (const line_shape& form : layouts_past_1024_tiles) check_compositions(form);
}

TEST_CASE("a scan takes a lambda, and a number to start from", "[nvcc]") {
  const int floor = counting(1, 2).item();
  const auto higher = [floor] GPUARRAY_FN(int a, int b) {
    const int most = a > b ? a : b;
    return most > floor ? most : floor;
  };
  const auto a = ga::to_gpu({1, -3, 5, 4, 9, 0}, {2, 3});
  CHECK(table_of(inclusive_scan(a, higher)) == table{6, {1, 2, 5, 5, 9, 9}});
  CHECK(table_of(exclusive_scan(a, higher, 3)) == table{6, {3, 3, 3, 5, 5, 9}});
  CHECK(table_of(exclusive_scan(a, higher, -1, 0)) == table{{2, 3}, {-1, -1, -1, 2, 2, 5}});
}

TEST_CASE("a float cumsum does not stall at 2^24") {
  floats values(20001, 1);
  values[0] = 0x1p24F;
  const floats sums = cumsum(ga::to_gpu(values)).get();
  CHECK(sums[2] == 0x1p24F + 2);
  CHECK(sums.back() == 0x1p24F + 20000);
  CHECK(cumsum(ga::to_gpu(values, {6667, 3}), 0)(-1, 0).item() == 0x1p24F + 6666);
}

TEST_CASE("a float cumsum is rounded about once, along any axis", "[cards]") {
  for (const line_shape& form :
       std::vector<line_shape>{{1, 90001, 1}, {900, 61, 1}, {1, 20001, 3}, {1, 300, 200}}) {
    CAPTURE(form.outer, form.length, form.inner);
    floats values = random_values<float>(form.size(), -500, 1000);
    for (float& value : values) value = 1 / (value + 0.3F);
    const auto a = ga::to_gpu(values, form.extents());
    const floats sums = cumsum(a, 1).get();
    double worst = 0;
    form.for_each_line([&](std::size_t first) {
      double total = 0;
      double size = 0;
      for (std::size_t step = 0, i = first; step < form.length; ++step, i += form.inner) {
        total += values[i];
        size += std::fabs(values[i]);
        const double bound = 0x1p-24 * std::fabs(total) + 0x1p-36 * size;
        worst = std::fmax(worst, std::fabs(sums[i] - total) / bound);
      }
    });
    CHECK(worst <= 1);
    CHECK(same_bytes(cumsum(a, 1).get(), sums));
  }
}

TEST_CASE("a float cumsum overflows only where a running sum does") {
  // In units of 2^127, the running sums are -1, 0, 1, 2, 3, 2, 1, 0, and so on.
  constexpr float big = 0x1p127F;
  constexpr float steps[] = {-big, big, big, big, big, -big, -big, -big};
  constexpr float sums[] = {-big, 0, big, infinity, infinity, infinity, big, 0};
  for (const line_shape& form :
       std::vector<line_shape>{{1, 20000, 1}, {500, 11, 1}, {1, 9000, 2}, {3, 7, 3001}}) {
    CAPTURE(form.outer, form.length, form.inner);
    floats values(form.size());
    floats expected(form.size());
    form.for_each_line([&](std::size_t first) {
      const std::size_t spoilt = form.length * 3 / 4;
      for (std::size_t step = 0, i = first; step < form.length; ++step, i += form.inner) {
        values[i] = step == spoilt ? -infinity : steps[step % 8];
        expected[i] = step >= spoilt ? -infinity : sums[step % 8];
      }
    });
    CHECK(same_numbers<float>(cumsum(ga::to_gpu(values, form.extents()), 1).get(), expected));
  }
  const floats minus_zeros(9000, -0.F);
  CHECK(same_bytes(cumsum(ga::to_gpu(minus_zeros)).get(), minus_zeros));
}

TEST_CASE("a float cumprod is rounded about once, along any axis") {
  for (const line_shape& form :
       {line_shape{1, 20001, 1}, line_shape{1, 9001, 2}, line_shape{500, 251, 1}}) {
    floats values = random_values<float>(form.size(), -100, 100);
    for (float& value : values) value = 1 + value / 3001;
    const floats products = cumprod(ga::to_gpu(values, form.extents()), 1).get();
    double worst = 0;
    form.for_each_line([&](std::size_t first) {
      double product = 1;
      for (std::size_t step = 0, i = first; step < form.length; ++step, i += form.inner) {
        product *= values[i];
        worst = std::fmax(worst, std::fabs(products[i] / product - 1));
      }
    });
    CHECK(worst < 0x1.01p-24);
  }
}

TEST_CASE("a cumsum of doubles is accurate, and repeats bit for bit") {
  doubles values = random_values<double>(150001, 1, 1000000);
  for (double& value : values) value = 1 / value;
  const auto a = ga::to_gpu(values);
  const doubles sums = cumsum(a).get();
  long double total = 0;
  long double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += values[i];
    worst = std::fmax(worst, std::fabs(sums[i] - total) / total);
  }
  CHECK(worst < 2e-14L);

  const int threads = ga::cpu_threads();
  for (const int count : {1, 3, threads}) {
    ga::set_cpu_threads(count);
    CHECK(same_bytes(cumsum(a).get(), sums));
  }
}

TEST_CASE("cumprod overflows only where a running product does") {
  floats rising(20000);
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = static_cast<float>(i);
  const auto a = ga::to_gpu(rising);
  CHECK(values_of(cumprod(a)) == floats(rising.size(), 0));
  const floats factorials = cumprod(a(slice(1, none))).get();
  CHECK(factorials[9] == 3628800);
  CHECK(factorials[33] == 2.952328e38F);
  CHECK(factorials.back() == infinity);

  floats down_and_up(80, 0x1p-100F);
  for (std::size_t i = 40; i < 80; ++i) down_and_up[i] = -0x1p100F;
  CHECK(cumprod(ga::to_gpu(down_and_up))(-2).item() == -0x1p-100F);

  doubles from_subnormal(9000, 0x1p-1070);
  for (std::size_t i = 4000; i < 9000; ++i) from_subnormal[i] = i < 8280 ? 0x1p1000 : 1;
  const doubles recovered = cumprod(ga::to_gpu(from_subnormal)).get();
  CHECK(recovered[0] == 0x1p-1070);
  CHECK(recovered[5000] == 0);
  CHECK(recovered[8278] == 0x1p-1000);
  CHECK(recovered.back() == 1);

  using complex = std::complex<float>;
  CHECK(values_of(cumprod(ga::to_gpu<complex>({{1, 2}, {0, 1}, {3, -1}}))) ==
        std::vector<complex>{{1, 2}, {-2, 1}, {-5, 5}});
  // Each turns by a right angle, and the sizes go out of range and come back.
  std::vector<complex> turns(8000, {0, 0x1p100F});
  for (std::size_t i = 4000; i < 8000; ++i) turns[i] = {0, 0x1p-100F};
  CHECK(cumprod(ga::to_gpu(turns))(-2).item() == complex{0, -0x1p100F});
}

TEST_CASE("cumprod keeps its digits through factors of any size") {
  // Stretches of one size, which lies on either side of 2^24 or is far out.
  constexpr int exponents[] = {-24, 24, 23, -25, -140, 120, 0, 22};
  const line_shape form{70, 131, 1};
  floats values(form.size());
  floats expected(form.size());
  form.for_each_line([&](std::size_t first) {
    long double product = 1;
    for (std::size_t i = first; i < first + form.length; ++i) {
      const float digits = i % 1999 == 0 ? 0 : i % 11 == 0 ? -1.5F : 1;
      values[i] = std::ldexp(digits, exponents[(i - first) / (1 + first % 9) % 8]);
      expected[i] = static_cast<float>(product *= values[i]);
    }
  });
  CHECK(same_bytes(cumprod(ga::to_gpu(values, form.extents()), 1).get(), expected));
}

TEST_CASE("a scan along the last axis is one kernel", "[gpu]") {
  const auto a = ga::zeros<float>({3, 20000});
  CHECK(cost_of([&] { (void)cumsum(a, 1); }) == cost{1, 2});
  // Short rows need no memory for the totals of tiles.
  CHECK(cost_of([&] { (void)cumsum(a.reshape(-1, 100), 1); }) == cost{1, 1});
}

TEST_CASE("a scan along the last axis stores no expression of contiguous arrays", "[gpu]") {
  const auto a = counting({3, 9000});
  longs expected(27000);
  for (std::int64_t i = 0; i < 27000; ++i)
    expected[static_cast<std::size_t>(i)] = (i + 1) * (i + 6) / 2;
  const auto three = counting(1, 3);
  CHECK(same_bytes(cumsum(a + three).get(), expected));
  CHECK(cost_of([&] { (void)cumsum(a + three); }) == cost{1, 2});
  CHECK(cumsum(a.transpose() + three)(1).item() == 9006);
  CHECK(cumsum(a + a(0))(9000).item() == 81000000);
}

TEST_CASE("algorithms refuse a stale expression") {
  const auto a = counting(3);
  const auto before = a + 1;
  a.set({3, 2, 1});
  CHECK_THROWS_AS(cumsum(before), ga::stale_expression);
  CHECK_THROWS_AS(sort(before), ga::stale_expression);
  CHECK_THROWS_AS(bincount(before), ga::stale_expression);
}
