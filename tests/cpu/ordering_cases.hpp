// Sorting and selection against std::stable_sort, bit for bit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "support.hpp"

namespace cpu_tests {

TEMPLATE_TEST_CASE("sorts are stable, and selections agree with them", "", float, double) {
  const auto less = [](TestType a, TestType b) { return a < b || (a == a && b != b); };
  dice random(5);
  ga::set_cpu_threads(3);
  for (const pattern kind : all_patterns) {
    for (const int count : {1, 32, 33, 1000, 200'000}) {
      CAPTURE(kind, count);
      const std::vector<TestType> values = patterned_as<TestType>(kind, count, random);
      const TestType* given = values.data();
      std::vector<std::int64_t> places(values.size());
      std::iota(places.begin(), places.end(), 0);
      std::stable_sort(places.begin(), places.end(),
                       [&](std::int64_t a, std::int64_t b) { return less(given[a], given[b]); });
      std::vector<TestType> sorted(values.size());
      for (std::size_t i = 0; i < sorted.size(); ++i) sorted[i] = given[places[i]];

      const auto x = ga::to_gpu(values);
      CHECK(same_bytes(values_of(sort(x)), sorted));
      CHECK(same_bytes(values_of(argsort(x)), places));

      const std::vector<std::int64_t> ranks{0, count / 3, random.between(0, count - 1), count - 1};
      const auto parted = partition(x, ranks).get();
      const auto chosen = argpartition(x, ranks).get();
      int wrong = 0;
      for (const std::int64_t rank : ranks) {
        const auto at = static_cast<std::size_t>(rank);
        wrong += chosen[rank] != places[at];
        for (std::int64_t i = 0; i < count; ++i) {
          for (const TestType each : {parted.data()[i], given[chosen.data()[i]]}) {
            wrong += (i <= rank && less(sorted[at], each)) || (i >= rank && less(each, sorted[at]));
          }
        }
      }
      CHECK(wrong == 0);
      ga::set_cpu_threads(1);
      CHECK(same_bytes(values_of(partition(x, ranks)), std::vector<TestType>(parted)));
      CHECK(same_bytes(values_of(argpartition(x, ranks)), std::vector<std::int64_t>(chosen)));
      ga::set_cpu_threads(3);
    }
  }
}

}  // namespace cpu_tests
