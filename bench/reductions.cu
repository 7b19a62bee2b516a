// Rows of reductions, alone and fused with the statement around them.
#include "data.hpp"
#include "formulas.hpp"

#include <string>

namespace bench {
namespace {

void sq_distance(row& result) {
  const std::int64_t n = long_extent();
  const auto x = random_array<float>(n);
  const auto y = random_array<float>(n);
  auto total = ga::empty<float>({});
  result.kernel(operands(x, y), operands(total), 1.03, [&] { total = sum(square(x - y)); });
}

template <class T = float>
void add_sum(const std::string& name, const ga::shape& extents, const ga::axes& along,
             double goal) {
  add_row(name, [=](row& result) {
    const auto a = random_array<T>(extents, 0, 2);
    auto totals = ga::empty_like(sum(a, along));
    result.kernel(operands(a), operands(totals), goal, [&] { totals = sum(a, along); });
  });
}

void largest(row& result) {
  const std::int64_t n = long_extent();
  const auto x = random_array<float>(n);
  auto position = ga::empty<std::int64_t>({});
  result.kernel(operands(x), operands(position), 1.10, [&] { position = argmax(x); });
}

void variance(row& result) {
  const auto x = random_array<float>(long_extent());
  result.at_memory_limit(x.nbytes(), 0, [&] { (void)var(x); });
}

void add_softmax(const std::string& name, const ga::shape& extents, int axis, double goal) {
  add_row(name, [=](row& result) {
    const auto x = random_array<float>(extents, -5, 5);
    auto y = ga::empty_like(x);
    result.kernel(operands(x), operands(y), goal, [&] {
      const auto e = exp(x - max(x, axis, ga::keepdims));
      y = e / sum(e, axis, ga::keepdims);
    });
  });
}

void layernorm(row& result) {
  const std::int64_t width = extent(4096);
  const auto x = random_array<float>({scaled_extent(65536), width});
  const auto weight = random_array<float>(width);
  const auto bias = random_array<float>(width);
  auto y = ga::empty_like(x);
  result.kernel(operands(x, weight, bias), operands(y), 1.35, [&] {
    y = (x - mean(x, -1, ga::keepdims)) / sqrt(var(x, -1, ga::keepdims) + 1e-5) * weight + bias;
  });
}

/// With `keepdims` the sum is lazy, so the distances are never stored.
void nearest(row& result) {
  const auto points = random_array<float>({scaled_extent(1 << 20), coordinates});
  const auto centres = random_array<float>({extent(64), coordinates});
  auto labels = ga::empty<std::int64_t>(points.shape()[0]);
  const double seconds = result.contest(operands(points, centres), operands(labels), [&] {
    const auto gaps = points(ga::slice(), ga::newaxis) - centres;
    labels = argmin(sum(square(gaps), 2, ga::keepdims), 1).ravel();
  });
  result.against_memory_limit(points.nbytes() + labels.nbytes(), 0, seconds);
}

}  // namespace

void add_reduction_rows() {
  const std::int64_t n = long_extent();
  const std::int64_t m = matrix_extent();
  add_row("sq_distance", sq_distance);
  add_sum("sum_axis0", {m, m}, 0, 1.10);
  add_sum("sum_axis1", {m, m}, 1, 1.05);
  add_sum("sum_narrow", {n / 4, 4}, 1, 1.15);
  add_row("argmax", largest);
  add_softmax("softmax", {scaled_extent(65536), extent(4096)}, -1, 1.35);
  add_row("layernorm", layernorm);
  add_row("nearest", nearest);
  add_row("var", variance);
  add_sum<ga::float16>("sum_f16", 2 * n, 0, 0);
  add_sum<std::uint8_t>("sum_bytes", 4 * n, 0, 0);
  add_softmax("softmax_axis0", {m, m}, 0, 0);

  constexpr double no_cliff = 1.6;
  constexpr std::int64_t swept = std::int64_t{1} << 26;
  const auto sized = [](std::int64_t round) { return round > 2 ? extent(round) : round; };
  for (const int axis : {0, 1}) {
    for (std::int64_t rows = 2; rows < swept; rows *= 2) {
      add_sum("sweep_sum" + std::to_string(axis) + "_" + std::to_string(rows),
              {sized(rows), sized(swept / rows)}, axis, no_cliff);
    }
  }
  for (const std::int64_t inner : {2, 8, 64, 4096}) {
    for (const std::int64_t middle : {2, 16, 128, 8192}) {
      add_sum("sweep_middle_" + std::to_string(middle) + "x" + std::to_string(inner),
              {sized(swept / middle / inner), sized(middle), sized(inner)}, 1, no_cliff);
    }
  }
  for (std::int64_t length = 8; length <= (1 << 20); length *= 2) {
    add_softmax("sweep_softmax_" + std::to_string(length), {(1 << 28) / length, extent(length)}, -1,
                0);
  }
}

}  // namespace bench
