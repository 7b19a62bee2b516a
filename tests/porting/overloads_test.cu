// Unqualified calls, where nvcc declares functions of the same names for numbers.
#include <arrays/support.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace own_overloads {
namespace {

// For each call below, the overload that cannot take the array matches the second argument better.
int scaled(const ga::gpu_array<float>& /*x*/, float /*factor*/) { return 1; }
[[maybe_unused]] int scaled(float /*x*/, int /*factor*/) { return 0; }
[[maybe_unused]] int scaled(bool /*x*/, long /*factor*/) { return 0; }
[[maybe_unused]] int scaled(const ga::gpu_array<double>& /*x*/, double /*factor*/) { return 0; }
[[maybe_unused]] int scaled(const std::vector<float>& /*x*/, unsigned /*factor*/) { return 0; }

template <std::integral Number>
void operator+=(Number& total, const ga::gpu_array<int>& x) {
  total += x.item();
}

// The library's own refuses these elements.
int sum(const ga::gpu_array<odd_item<3>>& /*x*/) { return 2; }

}  // namespace

TEST_CASE("min and max of an array take an axis of any integer type") {
  const auto a = counting({2, 3});
  CHECK(values_of(min(a, 0)) == ints{0, 1, 2});
  CHECK(values_of(max(a, -1)) == ints{2, 5});
  CHECK(values_of(min(a, std::int64_t{1})) == ints{0, 3});
  CHECK(values_of(max(a, std::size_t{0})) == ints{3, 4, 5});
  CHECK(values_of(max(a.astype<float>(), 0U).astype<int>()) == ints{3, 4, 5});
}

TEST_CASE("the explanations of mistakes leave a user's overloads as they are") {
  const ga::gpu_array<float> a = counting(3).astype<float>();
  CHECK(scaled(a, 2) == 1);
  CHECK(scaled(a, 2L) == 1);
  CHECK(scaled(a, 2.0) == 1);
  CHECK(scaled(a, 2U) == 1);
  CHECK(scaled(a(0), 2) == 1);
  CHECK(scaled(ga::max(a), 2) == 1);
  int total = 1;
  total += counting(3)(2) + 1;
  CHECK(total == 4);
  const ga::gpu_array<odd_item<3>> structs;
  CHECK(sum(structs) == 2);
}

}  // namespace own_overloads
