// The kernels for rows in registers and for scans of few columns, which serve only large arrays.
#pragma once

#include "support.hpp"
#include "support/dice.hpp"

#include <gpuarray/algorithm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

/// The largest distance of `found` from `expected`, as a share of the latter plus `floor`.
inline double worst_error(const floats& found, const std::vector<double>& expected, double floor) {
  REQUIRE(found.size() == expected.size());
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double error = std::abs(found[i] - expected[i]) / (std::abs(expected[i]) + floor);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

/// Calls `transform(row, length)` on each row of a copy in `double`.
template <class Transform>
std::vector<double> by_rows(const floats& x, std::size_t length, const Transform& transform) {
  std::vector<double> rows(x.begin(), x.end());
  for (std::size_t first = 0; first < rows.size(); first += length) transform(&rows[first], length);
  return rows;
}

inline void softmax_of(double* row, std::size_t length) {
  const double top = *std::max_element(row, row + length);
  double total = 0;
  for (std::size_t i = 0; i < length; ++i) total += row[i] = std::exp(row[i] - top);
  for (std::size_t i = 0; i < length; ++i) row[i] /= total;
}

inline void standardise(double* row, std::size_t length) {
  double centre = 0;
  double squares = 0;
  for (std::size_t i = 0; i < length; ++i) centre += row[i];
  centre /= static_cast<double>(length);
  for (std::size_t i = 0; i < length; ++i) squares += (row[i] - centre) * (row[i] - centre);
  const double spread = std::sqrt(squares / static_cast<double>(length));
  for (std::size_t i = 0; i < length; ++i) row[i] = (row[i] - centre) / spread;
}

TEST_CASE("a masked softmax in place, on odd rows that registers hold") {
  constexpr std::size_t side = 301;
  floats x = pattern(12 * side * side);
  // Their quotients are too small for the quick division.
  for (std::size_t i = 0; i < x.size(); i += 1009) x[i] = -78;
  const floats marks = pattern(side * side, 1);
  auto scores = ga::to_gpu(x, {12, side, side});
  const ga::gpu_array<bool> keeps = ga::to_gpu(marks, {side, side}) > -3;
  const auto masked = where(keeps, scores, -1e9F);
  const auto powers = exp(masked - max(masked, -1, ga::keepdims));
  const std::int64_t kernels = ga::stats().kernels;
  ga::assign(scores, powers / sum(powers, -1, ga::keepdims));
  CHECK(ga::stats().kernels == kernels + 1);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = marks[i % marks.size()] > -3 ? x[i] : -1e9F;
  CHECK(worst_error(values_of(scores), by_rows(x, side, softmax_of), 0x1p-126) < 0x1p-21);
}

inline void check_layer_norm(std::size_t length, std::size_t pitch, std::size_t skipped) {
  CAPTURE(length, pitch, skipped);
  const std::size_t rows = (1U << 20) / length + 3;
  const floats memory = pattern(rows * pitch);
  const floats weights = pattern(length, 1);
  const auto first = static_cast<std::int64_t>(skipped);
  const auto x = ga::to_gpu(memory, {rows, pitch})(
      ga::every, ga::slice(first, first + static_cast<std::int64_t>(length)));
  std::vector<double> expected = by_rows(
      table(rows * length,
            [&](std::size_t i) { return memory[i / length * pitch + skipped + i % length]; }),
      length, standardise);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] *= weights[i % length];
  const auto found =
      (x - mean(x, 1, ga::keepdims)) / stddev(x, 1, ga::keepdims) * ga::to_gpu(weights);
  CHECK(worst_error(values_of(found), expected, 1) < 0x1p-20);
}

TEST_CASE("short rows reach the registers through shared memory") { check_layer_norm(44, 48, 0); }

TEST_CASE("several warps hold a long row") { check_layer_norm(2605, 2606, 1); }

TEST_CASE("rows of any length, pitch and alignment stay in registers", "[hardware]") {
  dice random(7);
  for (const std::size_t length : {2U, 3U, 5U, 16U, 32U, 41U, 64U, 96U, 100U, 128U, 130U, 197U,
                                   256U, 770U, 1280U, 4096U, 9002U, 20480U}) {
    const auto gap = static_cast<std::size_t>(random.among({0, 0, 1, 4}));
    check_layer_norm(length, length + gap, random.one_in(2) ? gap : 0);
  }
}

/// `skipped` misaligns the rows.
inline void check_row_sums(std::size_t length, std::size_t skipped) {
  CAPTURE(length, skipped);
  const std::size_t rows = (1U << 23) / length + 3;
  std::vector<std::int16_t> memory(skipped + rows * length);
  std::vector<std::int64_t> sums(rows);
  for (std::size_t i = 0; i < rows * length; ++i) {
    sums[i / length] += memory[skipped + i] = static_cast<std::int16_t>(i * i % 1009);
  }
  const auto x =
      ga::to_gpu(memory)(ga::from(static_cast<std::int64_t>(skipped))).reshape({rows, length});
  CHECK(std::vector<std::int64_t>(sum(x, 1).get()) == sums);
}

TEST_CASE("a reduction along rows that registers hold") { check_row_sums(1502, 1); }

TEST_CASE("reductions along rows of any length stay in registers", "[hardware]") {
  for (const std::size_t length : {81U, 136U, 4096U, 9001U}) check_row_sums(length, length % 2);
  for (const std::size_t length : {9U, 132U, 2501U}) {
    CAPTURE(length);
    const std::size_t rows = (1U << 20) / length + 3;
    const floats values = pattern(rows * length);
    const floats offsets = pattern(rows, 1);
    std::vector<double> expected(rows);
    for (std::size_t i = 0; i < values.size(); ++i)
      expected[i / length] += std::exp(0.5 * values[i]);
    for (std::size_t row = 0; row < rows; ++row)
      expected[row] = std::log(expected[row]) + offsets[row];
    const auto x = 0.5F * ga::to_gpu(values, {rows, length});
    const auto top = max(x, 1, ga::keepdims);
    const auto found =
        top + log(sum(exp(x - top), 1, ga::keepdims)) + ga::to_gpu(offsets, {rows, 1});
    CHECK(worst_error(values_of(found), expected, 1) < 0x1p-19);
  }
}

template <class T>
void check_few_columns(std::int64_t planes, std::int64_t columns, std::int64_t skipped) {
  CAPTURE(planes, columns, skipped);
  const std::int64_t length = (1 << 19) / planes / columns + 1;
  std::vector<T> memory(static_cast<std::size_t>(skipped + planes * length * columns));
  for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<T>(i * i % 13);
  floats expected(memory.begin() + skipped, memory.end());
  for (std::int64_t i = 0; i < std::ssize(expected); ++i) {
    if (i / columns % length > 0) expected.begin()[i] += expected.begin()[i - columns];
  }
  const auto x = ga::to_gpu(memory)(ga::from(skipped)).reshape({planes, length, columns});
  const std::int64_t kernels = ga::stats().kernels;
  const auto sums = cumsum(x, 1);
  CHECK(ga::stats().kernels == kernels + 1);
  const auto found = sums.get();
  CHECK(std::equal(found.begin(), found.end(), expected.begin(),
                   [](auto a, float b) { return static_cast<float>(a) == b; }));
}

TEST_CASE("a scan down a few long columns is one kernel") { check_few_columns<float>(3, 4, 1); }

TEST_CASE("scans of few columns, of any length", "[hardware]") {
  for (const std::int64_t columns : {2, 3, 4}) {
    for (const std::int64_t planes : {1, 50, 9000}) {
      check_few_columns<float>(planes, columns, planes % 2);
      check_few_columns<std::uint8_t>(planes, columns, planes % 2);
    }
  }
}

TEST_CASE("a 16-bit cumsum keeps small terms, signed zeros and infinities") {
  constexpr float big = 0x1p127F;
  constexpr std::size_t length = 403;
  const auto element = [](std::size_t row, std::size_t i) {
    const float swings[] = {-big, big, big, big, big, -big, -big, -big};
    const float all[] = {i == 0     ? 0x1p24F
                         : i == 400 ? -0x1p24F
                                    : 1,
                         -0.F, swings[i % 8], i == 0 ? INFINITY : -big,
                         i == 9     ? INFINITY
                         : i == 300 ? -INFINITY
                                    : 1};
    return all[row % 5];
  };
  std::vector<ga::bfloat16> x;
  std::vector<ga::bfloat16> expected;
  for (std::size_t row = 0; row < 40; ++row) {
    double total = -0.0;
    for (std::size_t i = 0; i < length; ++i) {
      x.emplace_back(element(row, i));
      expected.emplace_back(total += element(row, i));
    }
  }
  const auto found = cumsum(ga::to_gpu(x, {40, length}), 1).get();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const float a = found[i];
    const float b = expected[i];
    // The batches that hold 2^24 may round by the stated bound.
    const float bound = i / length % 5 == 0 ? 0x1p25F * 0x1p-21F : 0;
    const bool agree = (a == b || std::abs(a - b) <= bound) && std::signbit(a) == std::signbit(b);
    wrong += agree || (std::isnan(a) && std::isnan(b)) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("short rows and columns of bytes are fetched ahead", "[hardware]") {
  constexpr std::size_t rows = 6007;
  constexpr std::size_t length = 101;
  std::vector<std::uint8_t> bytes(rows * length);
  std::vector<std::uint64_t> of_rows(rows);
  std::vector<std::uint64_t> of_columns(rows);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(i * i % 251);
    of_rows[i / length] += bytes[i];
    of_columns[i % rows] += bytes[i];
  }
  CHECK(std::vector<std::uint64_t>(sum(ga::to_gpu(bytes, {rows, length}), 1).get()) == of_rows);
  CHECK(std::vector<std::uint64_t>(sum(ga::to_gpu(bytes, {length, rows}), 0).get()) == of_columns);
}
