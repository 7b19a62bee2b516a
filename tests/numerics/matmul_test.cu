#include "plain_product.hpp"

#include <cuda_runtime_api.h>

#include <gpuarray/linalg.hpp>

namespace numerics {
namespace {

struct multiplier {
  element_type type;
  tensor (*multiply)(const array_ref&, const array_ref&);
};

template <class T>
multiplier multiplier_of() {
  static_assert(
      std::is_same_v<decltype(matmul(ga::gpu_array<T>(), ga::gpu_array<T>())), ga::gpu_array<T>>);
  return {type_of<T>(), [](const array_ref& a, const array_ref& b) {
            return on_host(ga::linalg::matmul(typed<T>(a), typed<T>(b)));
          }};
}

std::vector<multiplier> multipliers() {
  return {multiplier_of<float>(),       multiplier_of<double>(),
          multiplier_of<complex64>(),   multiplier_of<complex128>(),
          multiplier_of<ga::float16>(), multiplier_of<ga::bfloat16>(),
          multiplier_of<std::int8_t>(), multiplier_of<std::int32_t>(),
          multiplier_of<int64_t>(),     multiplier_of<bool>()};
}

/// The sums are exact in float, so the result must be the exact one, rounded once.
double product_error(const multiplier& with, dice& roll, const ga::shape& left,
                     const ga::shape& right, dice* layouts) {
  const element_type& type = with.type;
  const int most = std::string(type.name) == "bool" ? 1 : 9;
  const tensor a = type.rounded(random_tensor(roll, left, type.is_complex, most));
  const tensor b = type.rounded(random_tensor(roll, right, type.is_complex, most));
  const array_ref on_a = type.upload(a, layouts);
  const array_ref on_b = type.upload(b, layouts);
  const double error = error_of(with.multiply(on_a, on_b), type.rounded(plain_product(a, b)));
  return error + error_of(type.download(on_a), a) + error_of(type.download(on_b), b);
}

TEST_CASE("matmul is exact for any type, rank, batch and layout") {
  dice roll(1);
  for (const multiplier& with : multipliers()) {
    for (int trial = 0; trial < 250; ++trial) {
      const auto extent = [&] { return roll.one_in(25) ? 0 : roll.among({1, 1, 2, 3, 5, 17}); };
      const int64_t depth = extent();
      const int64_t batch[] = {roll.between(1, 3), roll.between(1, 3), extent() % 4};
      const auto operand = [&](int64_t rows, int64_t columns) {
        if (roll.one_in(5)) return ga::shape{depth};
        ga::shape extents;
        for (auto axis = roll.between(0, 3); axis < 3; ++axis) {
          extents.push_back(roll.one_in(3) ? 1 : batch[axis]);
        }
        return ga::detail::stack_shape(extents, rows, columns);
      };
      const ga::shape left = operand(extent(), depth);
      const ga::shape right = operand(depth, extent());
      CAPTURE(with.type.name, trial, left, right);
      REQUIRE(product_error(with, roll, left, right, trial % 4 == 0 ? nullptr : &roll) == 0);
    }
  }
}

TEST_CASE("matmul is exact across tiles, along long sums and over long stacks") {
  const ga::shape shapes[][2] = {{{2, 67, 70}, {70, 65}},  {{3, 5001}, {5001}},
                                 {{301}, {2, 301, 9}},     {{70001, 1, 2}, {70001, 2, 1}},
                                 {{2, 9001}, {9001, 1}},   {{3, 18, 19}, {3, 19, 20}},
                                 {{2, 9, 17}, {2, 17, 66}}};
  dice roll(2);
  for (const multiplier& with : multipliers()) {
    for (const auto& [left, right] : shapes) {
      CAPTURE(with.type.name, left, right);
      CHECK(product_error(with, roll, left, right, &roll) == 0);
    }
  }
}

TEST_CASE("matmul copies only the operands that BLAS cannot read") {
  const auto a = on_device<float>(pattern({6, 40, 40}));
  const auto copies = [](const ga::gpu_array<float>& x, const ga::gpu_array<float>& y) {
    const auto values = [](const ga::gpu_array<float>& each) {
      return type_of<float>().download(ga::detail::access::ref(each));
    };
    const ga::statistics before = ga::stats();
    const auto result = matmul(x, y);
    const ga::statistics after = ga::stats();
    CHECK(error_of(on_host(result), plain_product(values(x), values(y))) == 0);
    const int64_t count = after.kernels - before.kernels - 1;
    const int64_t workspaces = x.device().is_gpu() ? 1 : 0;
    CHECK(after.allocations - before.allocations == 1 + workspaces + count);
    return count;
  };
  const ga::slice all;
  const ga::slice second(0, ga::none, 2);
  const ga::slice reversed(ga::none, ga::none, -1);
  CHECK(copies(a(0).transpose(), a(1).transpose()) == 0);
  CHECK(copies(a(0, ga::slice(1, 24), ga::slice(1, 26)), a(1, ga::slice(3, 28), ga::slice(23))) ==
        0);
  CHECK(copies(a(second, second), a.transpose({0, 2, 1})(second)) == 0);
  CHECK(copies(a, a(2, all, 3)) == 0);
  CHECK(copies(a(2, all, 3), a) == 0);
  CHECK(copies(a(all, ga::newaxis), broadcast_to(a(0), {5, 40, 40})) == 0);
  // A GPU copies heads that would take many calls.
  const auto heads = a.reshape(6, 20, 4, 20).transpose({0, 2, 1, 3});
  CHECK(copies(heads, heads.transpose({0, 1, 3, 2})) == (a.device().is_gpu() ? 2 : 0));
  CHECK(copies(heads(ga::slice(2)), heads(ga::slice(2, 4))) == 0);
  CHECK(copies(a(0, all, second), a(1, second)) == 1);
  CHECK(copies(broadcast_to(a(0, reversed), {6, 40, 40}), a(reversed)) == 2);
  CHECK(copies(broadcast_to(a(0, 0), {40, 40}), a(1)) == 1);
}

TEST_CASE("matmul takes expressions, and promotes as NumPy does") {
  const auto a = ga::to_gpu({1.F, -2.F, 3.F, 4.F}, {2, 2});
  const ga::gpu_array<double> mixed = matmul(a, ga::to_gpu({16777217, -1}));
  CHECK(error_of(on_host(mixed), tensor(2, {16777219, 50331647})) == 0);
  CHECK(error_of(on_host(matmul(a * 2, a(1))), tensor(2, {-10, 50})) == 0);
}

TEST_CASE("matmul does not store an expression that it multiplies by a vector or a tiny matrix") {
  const ga::shape shapes[][2] = {{{30, 20}, {20}},  {{2, 3, 9, 5}, {3, 5, 1}}, {{20}, {20}},
                                 {{50, 3}, {3, 3}}, {{20}, {2, 20, 30}},       {{2, 4}, {4, 50}}};
  dice roll(6);
  for (const auto& [left, right] : shapes) {
    CAPTURE(left, right);
    const tensor a = random_tensor(roll, left, false);
    const tensor b = random_tensor(roll, right, false);
    tensor expected = plain_product(a, b);
    for (number& value : expected.values) value *= 2;
    const auto x = typed<float>(type_of<float>().upload(a, &roll));
    const auto y = typed<float>(type_of<float>().upload(b, &roll));
    const int64_t before = ga::stats().allocations;
    const auto found = a.size() >= b.size() ? matmul(x * 2, y) : matmul(x, y * 2);
    CHECK(ga::stats().allocations - before == 1);
    CHECK(error_of(on_host(found), expected) == 0);
  }
}

TEST_CASE("dot of matrices goes to BLAS, with NumPy's axes") {
  const auto a = on_device<float>(pattern({2, 30, 40}));
  const auto b = on_device<float>(pattern({3, 40, 20}));
  const auto takes_blas = [](const auto& x, const auto& y) {
    return ga::detail::offered_blas.load()->is_faster(ga::detail::dot_operand_of<float>(x),
                                                      ga::detail::dot_operand_of<float>(y),
                                                      ga::device::cpu());
  };
  const auto two_columns = b(0, ga::slice(), ga::slice(0, 2));
  CHECK((takes_blas(a, b) && takes_blas(a * 2, b) && takes_blas(a, two_columns)));
  CHECK_FALSE(takes_blas(a * 2, two_columns));
  CHECK_FALSE(takes_blas(sliding_window_view(a.ravel(), 40), two_columns));
  CHECK(error_of(on_host(dot(a, b(0))), plain_product(on_host(a), on_host(b(0).copy()))) == 0);
  tensor rows = on_host(a);
  rows.extents = {2, 30, 1, 1, 40};
  tensor expected = plain_product(rows, on_host(b));
  expected.extents = {2, 30, 3, 20};
  CHECK(error_of(on_host(dot(a, b)), expected) == 0);
  for (number& value : expected.values) value *= 2;
  CHECK(error_of(on_host(dot(a * 2, b)), expected) == 0);
}

TEST_CASE("matmul keeps every bit of integers and floats, unless asked for TF32") {
  const int64_t large = 3037000499;
  CHECK(matmul(ga::to_gpu({large, int64_t{-1}}), ga::to_gpu({large, int64_t{2}})).item() ==
        large * large - 2);
  CHECK(matmul(ga::to_gpu({INT32_MAX, 1}), ga::to_gpu({1, 1})).item() == INT32_MIN);

  const int64_t n = 512;
  tensor fine({n, n});
  tensor identity({n, n});
  for (number& value : fine.values) value = 1 + 0x1p-20L;
  for (int64_t i = 0; i < n; ++i) identity[i * n + i] = 1;
  const auto a = on_device<float>(fine);
  const auto b = on_device<float>(identity);
  const double coarse = error_of(on_host(matmul(a, b, ga::linalg::precision::tf32)), fine);
  int major = 0;
  if (a.device().is_gpu()) {
    REQUIRE(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, a.device().index()) ==
            cudaSuccess);
  }
  CHECK((coarse > 0) == (major >= 8));
  CHECK(coarse < 1e-3);
  CHECK(error_of(on_host(matmul(a, b)), fine) == 0);
}

TEST_CASE("matmul spreads NaN, even from a factor of zero") {
  const auto a = ga::to_gpu({not_a_number, 1.0, 2.0, 3.0}, {2, 2});
  const tensor c = on_host(matmul(a, ga::to_gpu({0.0, 1.0, 1.0, 1.0}, {2, 2})));
  CHECK((std::isnan(c[0].real()) && std::isnan(c[1].real())));
  CHECK((c[2] == number(3) && c[3] == number(5)));
}

TEST_CASE("matmul takes complex numbers that are aligned only as their parts are") {
  const auto z = ga::to_gpu({9.F, 1.F, 2.F, 3.F, -4.F})(ga::slice(1, 5)).view<complex64>();
  CHECK(matmul(z, z).item() == complex64(-10, -20));
}

TEST_CASE("matmul refuses shapes that do not fit") {
  const auto product = [](const ga::shape& left, const ga::shape& right) {
    return matmul(broadcast_to(ga::zeros<float>({}), left),
                  broadcast_to(ga::zeros<float>({}), right));
  };
  CHECK_THROWS_AS(product({}, {2, 2}), ga::shape_error);
  CHECK_THROWS_WITH(product({2, 3}, {2, 3}), ContainsSubstring("(2, 3) and (2, 3)"));
  CHECK_THROWS_AS(product({3}, {1}), ga::shape_error);
  CHECK_THROWS_WITH(product({2, 4, 3}, {5, 3, 4}),
                    ContainsSubstring("batch axes of shapes (2, 4, 3)"));
  const int64_t huge = int64_t{1} << 40;
  CHECK_THROWS_WITH(product({huge}, {huge}), ContainsSubstring("at most 2147483647"));
  CHECK_THROWS_WITH(product({huge, 0}, {0, huge}), ContainsSubstring("too large"));
}

TEST_CASE("matmul and solve refuse operands on two devices", "[gpu]") {
  const auto a = ga::to_gpu({1.F}, {1, 1});
  CHECK_THROWS_AS(matmul(a, a.to(ga::device::cpu())), ga::value_error);
  CHECK_THROWS_AS(ga::linalg::solve(a, a.to(ga::device::cpu())), ga::value_error);
}

TEST_CASE("matmul can be captured") {
  auto x = ga::to_gpu({1.F, 0.F});
  auto n = ga::to_gpu({1, 0});
  const auto step = ga::to_gpu({1.F, 1.F, 1.F, 0.F}, {2, 2});
  const auto whole_step = ga::to_gpu({1, 1, 1, 0}, {2, 2});
  const ga::graph fibonacci = ga::capture([&] {
    x = matmul(matmul(step, step), x);
    n = matmul(whole_step, n);
  });
  CHECK(error_of(on_host(x), tensor(2, {1, 0})) == 0);
  for (int replay = 0; replay < 5; ++replay) fibonacci();
  CHECK(error_of(on_host(x), tensor(2, {89, 55})) == 0);
  CHECK(error_of(on_host(n), tensor(2, {8, 5})) == 0);
}

TEST_CASE("threads multiply at once, each on its own stream") {
  CHECK(worst_on_threads([](std::uint64_t seed) {
          dice roll(seed);
          double total = 0;
          for (int trial = 0; trial < 10; ++trial) {
            total += product_error(multiplier_of<float>(), roll, {5, 2000}, {2000, 4}, &roll);
          }
          return total;
        }) == 0);
}

TEST_CASE("matmul fills a result of more than 2^31 elements", "[large]") {
  const int64_t n = 46400;
  dice roll(3);
  const tensor a = random_tensor(roll, {n, 2}, false);
  const tensor b = random_tensor(roll, {2, n}, false);
  const number corner = a[2 * n - 2] * b[n - 1] + a[2 * n - 1] * b[2 * n - 1];
  CHECK(number(matmul(on_device<float>(a), on_device<float>(b))(-1, -1).item()) == corner);
  CHECK(number(matmul(on_device<int>(a), on_device<int>(b))(-1, -1).item()) == corner);
}

}  // namespace
}  // namespace numerics
