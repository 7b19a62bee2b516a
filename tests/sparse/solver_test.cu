// The iterative solvers.
#include <cmath>
#include <functional>
#include <numeric>
#include <string>

#include "matrix_support.hpp"

namespace sparse_tests {
namespace {

using options = sp::solver_options<double>;
using linear = sp::linear_operator<double>;

sp::solver_result<double> solve(const std::string& method, const linear& a, const numbers& b,
                                const options& chosen = {}) {
  const array given = ga::to_gpu(b);
  if (method == "cg") return cg(a, given, chosen);
  return method == "gmres" ? gmres(a, given, chosen) : bicgstab(a, given, chosen);
}

double norm_of(const numbers& x) {
  return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
}

TEST_CASE("the solvers meet their tolerance, and report the true residual") {
  const std::string method = GENERATE("cg", "bicgstab", "gmres");
  CAPTURE(method);
  dice roll(7);
  const auto plain = plain_matrix::tridiagonal(500, -1, 3, method == "cg" ? -1 : -1.5);
  const matrix a = csr(plain);
  const numbers x = random_numbers(roll, 500);
  const numbers b = plain.times(x);
  const auto residual_of = [&](const array& found) {
    return norm_of(elementwise(b, plain.times(on_host(found)), std::minus()));
  };

  const auto found = solve(method, a, b, {.rtol = 1e-10, .restart = 7});
  CHECK(found.converged);
  CHECK(found.residual <= 1e-10 * norm_of(b));
  CHECK(std::abs(found.residual - residual_of(found.x)) < 1e-13);
  CHECK(largest_difference(on_host(found.x), x) < 1e-7);

  const auto cut_short = solve(method, a, b, {.restart = 2, .maxiter = 3});
  CHECK_FALSE(cut_short.converged);
  CHECK(cut_short.iterations == (method == "gmres" ? 6 : 3));
  CHECK(std::abs(cut_short.residual - residual_of(cut_short.x)) < 1e-13);
  CHECK(solve(method, a, b, {.x0 = found.x}).iterations == 0);
  CHECK(solve(method, a, b, {.rtol = 0, .atol = norm_of(b) / 2}).iterations == 1);

  SECTION("with functions, of which one returns its argument") {
    const auto times = [&](const array& v) { return matmul(a, v); };
    const auto same = [](const array& v) { return v; };
    const auto again = solve(method, times, b, {.rtol = 1e-10, .restart = 7, .M = same});
    CHECK(again.iterations == found.iterations);
    CHECK(largest_difference(on_host(again.x), x) < 1e-7);
  }
  SECTION("bit for bit, whatever the units, and inside fuse") {
    const auto scaled = [](const numbers& v) {
      return elementwise(v, v, [](double each, double) { return each * 0x1p-700; });
    };
    const auto tiny =
        ga::fuse([&] { return solve(method, a, scaled(b), {.rtol = 1e-10, .restart = 7}); });
    CHECK(on_host(tiny.x) == scaled(on_host(found.x)));
  }
}

TEST_CASE("the inverse as a preconditioner solves in one iteration, and n take n at most") {
  const std::string method = GENERATE("cg", "bicgstab", "gmres");
  const matrix a = sp::diags_array({ga::to_gpu({1.0, 2.0, 4.0, 8.0})}, {0});
  const matrix inverse = sp::diags_array({ga::to_gpu({1.0, 0.5, 0.25, 0.125})}, {0});
  const auto found = solve(method, a, {8, 8, 8, 8}, {.M = inverse});
  CHECK(found.iterations == 1);
  CHECK(largest_difference(on_host(found.x), {8, 4, 2, 1}) < 1e-14);
  CHECK(solve(method, a.to_dense(), {8, 8, 8, 8}, {.rtol = 1e-10}).iterations == 4);
}

TEST_CASE("one cycle of gmres is backward stable, whatever the condition") {
  constexpr int size = 60;
  numbers diagonal;
  for (int i = 0; i < size; ++i) diagonal.push_back(std::pow(1e-10, i / (size - 1.0)));
  const auto found = solve("gmres", sp::diags_array({ga::to_gpu(diagonal)}, {0}), numbers(size, 1),
                           {.rtol = 0, .restart = size, .maxiter = 1});
  CHECK(found.residual < 2e-15 * norm_of(on_host(found.x)));
}

TEST_CASE("a solver that cannot converge stops early, and says so") {
  const std::string method = GENERATE("cg", "bicgstab", "gmres");
  CAPTURE(method);
  const auto stuck = solve(method, matrix({2, 2}), {3, 4}, {.maxiter = 1'000'000'000});
  CHECK_FALSE(stuck.converged);
  CHECK(stuck.residual == 5);
  CHECK(on_host(stuck.x) == numbers{0, 0});
  CHECK_FALSE(solve(method, sp::eye_array(2), {NAN, 1}).converged);
  CHECK_FALSE(solve(method, sp::eye_array(2), {INFINITY, 1}).converged);
  const auto poisoned = solve(method, csr({NAN, 1}, {0, 1}, {0, 1, 2}, {2, 2}), {1, 1});
  CHECK_FALSE(poisoned.converged);
  CHECK(poisoned.iterations == 0);

  dice roll(8);
  const auto exacting = solve(method, csr(plain_matrix::tridiagonal(50, -1, 3.1, -1)),
                              random_numbers(roll, 50), {.rtol = 1e-20, .maxiter = 1'000'000'000});
  CHECK_FALSE(exacting.converged);
  CHECK(exacting.residual < 1e-14);
}

TEST_CASE("the solvers check their arguments") {
  const matrix a = sp::eye_array(2);
  const auto zero = solve("cg", a, {0, 0}, {.x0 = ga::to_gpu({1.0, 1.0})});
  CHECK((zero.converged && on_host(zero.x) == numbers{0, 0}));
  CHECK(solve("gmres", matrix(), {}).converged);
  CHECK_REFUSES(solve("cg", a, {1, 2, 3}), shape_error, "the matrix needs shape (3, 3)");
  CHECK_REFUSES(solve("cg", a, {1, 2}, {.M = untidy()}), shape_error, "the preconditioner");
  CHECK_REFUSES(solve("cg", a, {1, 2}, {.x0 = ga::to_gpu({1.0})}), shape_error, "x0");
  CHECK_REFUSES(solve("cg", a, {1, 2}, {.rtol = -1}), value_error, "rtol = -1");
  CHECK_REFUSES(solve("gmres", a, {1, 2}, {.restart = 0}), value_error, "restart");
  const auto first = [](const array& v) -> array { return v(ga::slice(1)); };
  CHECK_REFUSES(solve("cg", first, {1, 2}), shape_error, "into one of shape (1,)");
  const array b = ga::to_gpu({1.0, 2.0});
  CHECK_REFUSES(ga::capture([&] { (void)cg(a, b); }), value_error, "iterative solver");
}

}  // namespace
}  // namespace sparse_tests
