// Every function on every element type. It takes minutes to compile, so it is a thorough test.
#include "support.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <complex>
#include <numeric>

namespace {

template <class T>
doubles as_doubles(const ga::gpu_array<T>& a) {
  doubles values;
  for (const T value : a.get()) values.push_back(static_cast<double>(value));
  return values;
}

/// Too large for a tile in shared memory.
struct wide_counter {
  int counts[19];
};

struct add_counters {
  GPUARRAY_FN wide_counter operator()(wide_counter a, const wide_counter& b) const {
    for (int i = 0; i < 19; ++i) a.counts[i] += b.counts[i];
    return a;
  }
};

struct keep_larger {
  template <class T>
  GPUARRAY_FN T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("the algorithms take each real type", "", bool, std::int8_t, std::uint16_t,
                   std::int64_t, std::uint64_t, ga::bfloat16, double) {
  using T = TestType;
  const int high = std::is_same_v<T, bool> ? 1 : 100;
  const int low = std::is_unsigned_v<T> ? 0 : -100;
  // The longer goes to the radix sort, and takes several tiles of a scan.
  for (const std::size_t size : {3001U, 20001U}) {
    const ints values = random_values<int>(size, low, high);
    const auto a = ga::to_gpu(std::vector<T>(values.begin(), values.end()));
    longs order(size);
    std::iota(order.begin(), order.end(), 0);
    const auto at = [&](std::int64_t i) { return values[static_cast<std::size_t>(i)]; };
    std::stable_sort(order.begin(), order.end(), [&](auto i, auto j) { return at(i) < at(j); });
    doubles sorted(size);
    std::transform(order.begin(), order.end(), sorted.begin(), at);
    CHECK(values_of(argsort(a)) == order);
    CHECK(as_doubles(sort(a)) == sorted);
    CHECK(as_doubles(take(a, ga::to_gpu(order))) == sorted);
    CHECK(as_doubles(median(a)) == doubles{sorted[size / 2]});
    const auto rank = static_cast<std::int64_t>(size / 3);
    CHECK(as_doubles(partition(a, rank)(rank)) == doubles{sorted[size / 3]});
    CHECK(at(argpartition(a, rank)(rank).item()) == sorted[size / 3]);
    CHECK(as_doubles(topk(a, 99).first) == doubles(sorted.rbegin(), sorted.rbegin() + 99));
    const auto zeros = std::equal_range(sorted.begin(), sorted.end(), 0);
    CHECK(searchsorted(sort(a), T{0}).item() == zeros.first - sorted.begin());
    CHECK(flatnonzero(a).size() == a.size() - (zeros.second - zeros.first));
    const auto top = std::lower_bound(sorted.begin(), sorted.end(), (low + high) / 2.0);
    CHECK(values_of(histogram(a, 2).first) == longs{top - sorted.begin(), sorted.end() - top});
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    CHECK(as_doubles(unique(a)) == sorted);

    using total = typename decltype(cumsum(a))::value_type;
    const auto sum = static_cast<total>(std::accumulate(values.begin(), values.end(), 0));
    CHECK(as_doubles(cumsum(a)(-1)) == doubles{static_cast<double>(sum)});
  }
  const auto a = ga::to_gpu({T{1}, T{1}, T{0}, T{1}});
  CHECK(as_doubles(cumprod(a)) == doubles{1, 1, 0, 0});
  const auto twice = ga::to_gpu({2, 2});
  add_at(a, twice, T{1});
  put(a, ga::to_gpu({0}), T{0});
  CHECK(as_doubles(a) == doubles{0, 1, std::is_same_v<T, bool> ? 1 : 2, 1});
}

TEMPLATE_TEST_CASE("a user's scan takes each real type", "[nvcc]", bool, std::int8_t, std::uint16_t,
                   std::int64_t, std::uint64_t, ga::bfloat16, double) {
  const int high = std::is_same_v<TestType, bool> ? 1 : 100;
  for (const std::size_t size : {3001U, 20001U}) {
    const ints values = random_values<int>(size, std::is_unsigned_v<TestType> ? 0 : -100, high);
    const auto a = ga::to_gpu(std::vector<TestType>(values.begin(), values.end()));
    doubles highest(size);
    std::partial_sum(values.begin(), values.end(), highest.begin(), keep_larger{});
    CHECK(as_doubles(inclusive_scan(a, keep_larger{})) == highest);
  }
}

TEST_CASE("the algorithms take complex doubles") {
  using complex = std::complex<double>;
  using complexes = std::vector<complex>;
  const auto a = ga::to_gpu<complex>({{1, 2}, {0, 0}, {1, -2}, {1, 2}});
  CHECK(values_of(cumsum(a)) == complexes{{1, 2}, {1, 2}, {2, 0}, {3, 2}});
  CHECK(values_of(unique(a)) == complexes{{0, 0}, {1, -2}, {1, 2}});
  CHECK(values_of(searchsorted(unique(a), a)) == longs{2, 0, 1, 2});
  CHECK(values_of(flatnonzero(a)) == longs{0, 2, 3});
}

TEST_CASE("a scan takes elements too large for a tile", "[nvcc]") {
  wide_counter one{};
  std::iota(std::begin(one.counts), std::end(one.counts), 1);
  const auto totals = inclusive_scan(ga::to_gpu(std::vector(5001, one)), add_counters{}).get();
  CHECK(totals[99].counts[0] == 100);
  CHECK(totals[5000].counts[18] == 5001 * 19);
}
