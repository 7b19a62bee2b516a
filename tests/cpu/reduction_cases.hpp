// Reductions and scans against plain loops, at the lengths where the CPU changes its method.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>

#include "support.hpp"

namespace cpu_tests {

/// Checks the reductions along the last axis of a matrix.
template <class T>
void check_rows(const ga::gpu_array<T>& matrix) {
  const auto values = matrix.get();
  const auto greatest = max(matrix, 1).get();
  const auto places = argmax(matrix, 1).get();
  const auto totals = sum(matrix, 1).get();
  const std::int64_t length = matrix.shape()[1];
  int wrong = 0;
  for (std::int64_t row = 0; row < matrix.shape()[0]; ++row) {
    const T* line = values.data() + row * length;
    std::int64_t best = 0;
    double total = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      if (line[best] == line[best] && !(line[i] <= line[best])) best = i;
      total += line[i];
    }
    wrong += places[row] != best || !same_number<double>(greatest[row], line[best]) ||
             !same_number(static_cast<double>(totals[row]), total);
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("extremes, their places and sums are right in any layout", "", float, bool,
                   std::int16_t) {
  dice random(3);
  ga::set_cpu_threads(3);
  for (const std::int64_t length : {1, 63, 64, 100, 1025, 16385, 600'000}) {
    CAPTURE(length);
    const std::int64_t rows = length > 20'000 ? 1 : 5;
    auto matrix = ga::empty<TestType>({rows, length});
    TestType* values = matrix.data();
    for (std::int64_t i = 0; i < matrix.size(); ++i) {
      values[i] =
          static_cast<TestType>(std::is_same_v<TestType, bool> ? 0 : random.between(-9, -1));
    }
    // Ties among the greatest, and for floats among NaNs.
    for (int each = 0; each < 6; ++each) {
      values[random.between(0, matrix.size() - 1)] =
          std::is_same_v<TestType, float> && each > 3 ? std::numeric_limits<TestType>::quiet_NaN()
                                                      : TestType{1};
    }
    on_each_vector_set([&] {
      check_rows(matrix);
      check_rows<TestType>(flip(matrix, 1));
      if (rows > 1) check_rows<TestType>(transpose(matrix));
    });
  }
}

TEST_CASE("a complex sum keeps its parts apart, at any length and step") {
  std::vector<std::complex<float>> values(5000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {static_cast<float>(i), -1};
  const auto z = ga::to_gpu(values);
  on_each_vector_set([&] {
    for (const int step : {1, 2, 3}) {
      for (const int count : {1, 63, 64, 79, 1024, 1500}) {
        CAPTURE(step, count);
        const int total = count * (count - 1) / 2 * step;
        CHECK(sum(z(ga::slice(0, count * step, step))).item() ==
              std::complex(static_cast<float>(total), static_cast<float>(-count)));
      }
    }
  });
}

TEST_CASE("each of many columns has its own variance") {
  // Column c holds 1000 + c * {0, 1, 2, 3, 4}.
  std::vector<float> values;
  std::vector<float> expected(1100);
  for (int row = 0; row < 5; ++row) {
    for (int c = 0; c < 1100; ++c) values.push_back(static_cast<float>(1000 + c * row));
  }
  for (std::size_t c = 0; c < 1100; ++c) expected[c] = static_cast<float>(2 * c * c);
  on_each_vector_set(
      [&] { CHECK(same_bytes(values_of(var(ga::to_gpu(values, {5, 1100}), 0)), expected)); });
}

TEST_CASE("nanmax tells minus infinity from no number at all") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> values(300, std::numeric_limits<double>::quiet_NaN());
  values[170] = values[210] = -infinity;
  values[299] = -5;
  const std::vector<double> greatest = nanmax(ga::to_gpu(values, {3, 100}), 1).get();
  CHECK(greatest[0] != greatest[0]);
  CHECK(greatest[1] == -infinity);
  CHECK(greatest[2] == -5);
}

TEST_CASE("a scan gives the same bits on any number of threads") {
  dice random(4);
  std::vector<double> values(240'000);
  for (double& each : values) each = 1 / static_cast<double>(random.between(1, 1000));
  for (const std::int64_t columns : {1, 3, 1200}) {
    CAPTURE(columns);
    const auto matrix = ga::to_gpu(values).reshape({-1, columns});
    ga::set_cpu_threads(1);
    const std::vector<double> alone = cumsum(matrix, 0).get();
    ga::set_cpu_threads(7);
    CHECK(same_bytes(alone, values_of(cumsum(matrix, 0))));
    std::vector<double> totals(static_cast<std::size_t>(columns));
    int wrong = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double total = totals[i % totals.size()] += values[i];
      wrong += !(::fabs(alone[i] - total) < 1e-11 * total);
    }
    CHECK(wrong == 0);
  }
}

}  // namespace cpu_tests
