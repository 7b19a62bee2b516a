// linalg's own kernels, below the functions that need cuBLAS and cuSOLVER, for the simulator.
#include "solver_checks.hpp"

#include <gpuarray/linalg/integer_product.hpp>
#include <gpuarray/linalg/small_solver.hpp>

namespace numerics {
namespace {

using namespace ga::detail;  // NOLINT(google-build-using-namespace)

/// The results in the public order, or if a matrix has failed only the verdicts.
template <class K>
tensors call_small(const std::string& name, const array_ref& a, bool other, const array_ref& b) {
  const bool is_solve = name == "solve" || name == "inv";
  const bool is_eigh = name.starts_with("eig");
  const bool is_svd = name.starts_with("svd");
  const small_routines routines = is_solve             ? small_routines_of<small_solve, K>()
                                  : is_eigh            ? small_routines_of<small_eigh, K>()
                                  : is_svd             ? small_routines_of<small_svd, K>()
                                  : name == "qr"       ? small_routines_of<small_qr, K>()
                                  : name == "cholesky" ? small_routines_of<small_cholesky, K>()
                                                       : small_routines_of<small_determinant, K>();
  small_solver solver(a, batch_of(a.view.extents), routines);
  const bool has_run = is_solve             ? solver.solve(name == "solve" ? &b : nullptr)
                       : is_eigh            ? solver.eigh(other, name == "eigh")
                       : is_svd             ? solver.svd(name == "svd", other)
                       : name == "qr"       ? solver.qr(other)
                       : name == "cholesky" ? solver.cholesky(other)
                                            : solver.determinants(name == "slogdet");
  if (!has_run) return {};
  if (solver.verdicts.memory) return {type_of<int>().download(solver.verdicts)};
  tensors results;
  for (const array_ref& each : solver.results) {
    if (!each.memory) break;
    const bool is_real = each.view.item_size < a.view.item_size;
    results.push_back((is_real ? type_of<real_t<K>>() : type_of<public_t<K>>()).download(each));
  }
  if (name == "svd") std::swap(results[0], results[1]);
  return results;
}

std::vector<solvers> both_solvers() {
  return {{type_of<float>(), call_small<float>},
          {type_of<complex128>(), call_small<ga::complex<double>>}};
}

TEST_CASE("teams of any size factorise square matrices") {
  const ga::shape shapes[] = {{1, 1}, {35, 1, 1}, {2, 9, 2, 2}, {11, 3, 3}, {3, 7, 7}, {2, 33, 33}};
  for (solvers& run : both_solvers()) {
    for (const ga::shape& extents : shapes) {
      CAPTURE(run.type.name, extents);
      const int64_t n = extents[-1];
      const tensor a = regular(run, extents);
      const tensor b = run.random(stack_shape(batch_of(extents), n, 2));
      CHECK(error_of(plain_product(a, run("solve", a, false, b)[0]), b) < run.tolerance());
      CHECK(error_of(plain_product(a, run("inv", a)[0]), identity_like(a, n)) < run.tolerance());
      const tensor definite = run.type.rounded(plain_product(a, adjoint(a)));
      check_cholesky(run, definite, n % 2 == 1);
      check_eigh(run, definite, n % 2 == 1);
    }
  }
}

TEST_CASE("teams factorise tall, wide and awkward matrices") {
  const ga::shape shapes[] = {{1, 1}, {9, 3, 3}, {3, 7, 4}, {3, 4, 7},
                              {5, 1}, {1, 5},    {35, 3},   {20, 21}};
  for (solvers& run : both_solvers()) {
    for (const ga::shape& extents : shapes) {
      for (const bool complete : {false, true}) {
        CAPTURE(run.type.name, extents, complete);
        check_qr_and_svd(run, run.random(extents), complete);
      }
    }
    check_awkward_matrices(run, 6);
  }
}

TEST_CASE("a long stack has fewer lanes for each matrix than rows") {
  solvers run = both_solvers()[0];
  const tensor a = regular(run, {32 * 8 * small_policy::wanted_warps + 1, 2, 2});
  const tensor expected = stack_of(a.extents, 1, 1, [&](auto m, auto, auto) {
    return at(a, m, 0, 0) * at(a, m, 1, 1) - at(a, m, 0, 1) * at(a, m, 1, 0);
  });
  tensor found = run("det", a)[0];
  found.extents = expected.extents;
  CHECK(error_of(found, expected) < run.tolerance());
}

TEST_CASE("each small matrix gets its own verdict") {
  const tensor stack({4, 2, 2}, {4, 2, 2, 5, 1, 2, 2, 4, 0, 0, 0, not_a_number, 1, 2, 2, 1});
  for (solvers& run : both_solvers()) {
    CHECK(error_of(run("inv", stack)[0], tensor(4, {0, 1, 0, 0})) == 0);
    CHECK(error_of(run("cholesky", stack)[0], tensor(4, {0, 1, not_finite, 1})) == 0);
    for (const char* name : {"eigh", "svdvals"}) {
      CHECK(error_of(run(name, stack)[0], tensor(4, {0, 0, not_finite, 0})) == 0);
    }
    const tensor found = run("det", stack)[0];
    CHECK((found[0] == number(16) && found[1] == number(0) && found[3] == number(-3)));
    CHECK(std::isnan(found[2].real()));
    const tensors parts = run("slogdet", tensor({2, 2}, {0, 2, 3, 0}));
    CHECK(parts[0][0] == number(-1));
    CHECK(error_of(parts[1], tensor({}, {std::log(6.0L)})) < run.tolerance());
    CHECK(run("qr", tensor({128, 1024})).empty());  // no block has room for it
  }
}

template <class T, class K>
void check_narrow_products() {
  const ga::shape shapes[][2] = {{{301, 3}, {3, 3}},        {{3, 5}, {5, 130}},
                                 {{2, 9, 5, 2}, {9, 2, 7}}, {{7, 6, 20}, {7, 20, 9}},
                                 {{5, 700}, {700, 6}},      {{2, 3, 9001}, {9001, 1}}};
  const element_type type = type_of<T>();
  dice roll(5);
  for (const auto& [left, right] : shapes) {
    CAPTURE(type.name, left, right);
    const tensor a = type.rounded(random_tensor(roll, left, type.is_complex, 3));
    const tensor b = type.rounded(random_tensor(roll, right, type.is_complex, 3));
    const tensor expected = type.rounded(plain_product(a, b));
    const array_ref on_a = type.upload(a, &roll);
    const array_ref on_b = type.upload(b, &roll);
    const array_ref c = allocate(on_a.where(), expected.extents, type.size);
    narrow_products<K>(c.where(), product_plan(on_a.located(), on_b.located(), c.located()));
    CHECK(error_of(type.download(c), expected) == 0);
  }
}

TEST_CASE("narrow products are exact, whether their sums are short, shared or split") {
  check_narrow_products<complex128, ga::complex<double>>();
  check_narrow_products<std::int8_t, uint8>();
}

TEST_CASE("tiles of an integer product are exact up to their edges") {
  const element_type type = type_of<std::int8_t>();
  dice roll(6);
  for (const int64_t depth : {1, 32, 37}) {
    const tensor a = random_tensor(roll, {2, 67, depth}, false);
    const tensor b = random_tensor(roll, {depth, 83}, false);
    const tensor expected = type.rounded(plain_product(a, b));
    const array_ref on_a = type.upload(a, &roll);
    const array_ref on_b = type.upload(b, &roll);
    const array_ref c = allocate(on_a.where(), expected.extents, type.size);
    gpu_integer_products<uint8>(c.where(),
                                product_plan(on_a.located(), on_b.located(), c.located()), false);
    CHECK(error_of(type.download(c), expected) == 0);
  }
}

}  // namespace
}  // namespace numerics
