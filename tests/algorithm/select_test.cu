#include "support.hpp"

#include <set>

TEST_CASE("nonzero gives one array of indices for each axis") {
  const auto a = ga::to_gpu({0.F, not_a_number, -0.F, 0.5F, 0.F, -2.F}, {2, 3});
  const auto indices = nonzero(a);
  REQUIRE(indices.size() == 2);
  CHECK(values_of(indices[0]) == longs{0, 1, 1});
  CHECK(values_of(indices[1]) == longs{1, 0, 2});
  CHECK(values_of(flatnonzero(a.transpose())) == longs{1, 2, 5});
  CHECK(values_of(nonzero(a(1)).at(0)) == longs{0, 2});
  CHECK(nonzero(ga::empty<float>({3, 0})).at(1).shape() == ga::shape{0});
  CHECK_REFUSES(nonzero(a(0, 0)), value_error, "at least one axis");
}

TEST_CASE("nonzero finds the indices of every third element") {
  longs expected[3];
  for (int i = 0; i < 5 * 31 * 17; i += 3) {
    expected[0].push_back(i / (31 * 17));
    expected[1].push_back(i / 17 % 31);
    expected[2].push_back(i % 17);
  }
  std::vector<std::uint8_t> flags(std::size_t{5} * 31 * 17);
  for (std::size_t i = 0; i < flags.size(); i += 3) flags[i] = 1;
  const auto indices = nonzero(ga::to_gpu(flags, {5, 31, 17}).view<bool>());
  for (std::size_t axis = 0; axis < 3; ++axis) CHECK(values_of(indices.at(axis)) == expected[axis]);
}

TEST_CASE("extract and flatnonzero agree with a loop") {
  for (const std::size_t size : {1U, 31U, 32U, 33U, 1000U, 80001U}) {
    for (const int lowest : {-1, -200, 1}) {
      CAPTURE(size, lowest);
      const ints values = random_values<int>(size + 1, lowest, 1);
      ints positive;
      longs places;
      for (std::size_t i = 1; i <= size; ++i) {
        if (values[i] <= 0) continue;
        positive.push_back(static_cast<int>(i));
        places.push_back(static_cast<std::int64_t>(i) - 1);
      }
      const auto a = ga::to_gpu(values);
      CHECK(values_of(extract(a(slice(1, none)) > 0, counting(size, 1))) == positive);
      CHECK(values_of(flatnonzero(ga::eval(a > 0)(slice(1, none)))) == places);
    }
  }
}

TEST_CASE("extract reads views in C order, and any byte but 0 as true") {
  const auto a = counting({2, 3});
  CHECK(table_of(extract(a.transpose() > 1, a.transpose() + 1)) == table{4, {4, 5, 3, 6}});
  std::vector<std::uint8_t> bytes(40);
  bytes[3] = 2;
  bytes[35] = 0x80;
  CHECK(values_of(extract(ga::to_gpu(bytes).view<bool>(), counting(40))) == ints{3, 35});
  CHECK_REFUSES(extract(a(0) > 0, a), shape_error, "(3,)", "(2, 3)");
}

TEST_CASE("unique sorts, and counts all NaNs as one") {
  const auto a =
      ga::to_gpu({2.F, -not_a_number, 0.F, -0.F, not_a_number, -1.F, 2.F, infinity}, {2, 4});
  CHECK(same_numbers(values_of(unique(a)), {-1, 0, 2, infinity, not_a_number}));
  CHECK(values_of(unique(a(0, 0))) == floats{2});
  CHECK(unique(ga::empty<float>({0, 2})).shape() == ga::shape{0});

  const ints values = random_values<int>(20001, -9000, 9000);
  const std::set<int> distinct(values.begin(), values.end());
  CHECK(values_of(unique(ga::to_gpu(values))) == ints(distinct.begin(), distinct.end()));
}

TEST_CASE("results stay on the device of the arguments", "[gpu]") {
  const auto a = ga::to_gpu(random_values<int>(17000, 0, 9));
  const ga::device_scope scope(ga::device::cpu());
  CHECK(argsort(a).device() == a.device());
  CHECK(unique(a).device() == a.device());
  CHECK(median(a).device() == a.device());
  CHECK(searchsorted(a, 2.5).device() == a.device());
  CHECK(bincount(a).device() == a.device());
  CHECK_REFUSES(extract(a > 0, counting(17000)), value_error, "cannot mix");
}
