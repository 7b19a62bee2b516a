// What the comparisons in tests/functions cannot reach: eigenvectors, and matrices that are large
// enough for the libraries.
#include "plain_product.hpp"

#include <gpuarray/linalg.hpp>

namespace numerics {
namespace {

bool has_general_eigenvalues() {
#if defined(GPUARRAY_DISABLE_CUDA)
  return true;
#else
  return CUSOLVER_VERSION >= 11701 || ga::current_device().is_cpu();
#endif
}

tensor scaled_by(tensor values, long double factor) {
  for (number& value : values.values) value *= factor;
  return values;
}

template <class T>
void check_eigenvectors(const ga::shape& extents, long double scale, double bound) {
  CAPTURE(type_of<T>().name, extents, scale);
  dice roll(5);
  const tensor a =
      type_of<T>().rounded(scaled_by(random_tensor(roll, extents, type_of<T>().is_complex), scale));
  const auto input = typed<T>(type_of<T>().upload(a, &roll));
  const auto [values, vectors] = ga::linalg::eig(input);
  const tensor w = on_host(values);
  const tensor v = on_host(vectors);
  const int64_t n = extents[-1];
  tensor stretched = v;
  tensor lengths(w.extents);
  for (int64_t i = 0; i < v.size(); ++i) {
    const int64_t column = i / (n * n) * n + i % n;
    stretched[i] *= w[column];
    lengths[column] += std::norm(v[i]);
  }
  CHECK(error_of(plain_product(a, v), stretched) < bound);
  for (const number& length : lengths.values) CHECK(std::abs(length - 1.0L) < bound);
  // The sums of their squares show that both calls found every value.
  const tensor square = plain_product(a, a);
  const tensor alone = on_host(ga::linalg::eigvals(input));
  number trace = 0;
  long double size = 0;
  for (int64_t i = 0; i < w.size(); ++i) {
    trace += square[i * n + i % n];
    size += std::norm(w[i]);
  }
  for (const tensor* found : {&w, &alone}) {
    number total = 0;
    for (const number& value : found->values) total += value * value;
    CHECK(std::abs(total - trace) < bound * size);
  }
}

TEST_CASE("eig finds vectors that the matrix only stretches") {
  if (!has_general_eigenvalues()) {
    CHECK_THROWS_WITH(ga::linalg::eig(ga::eye(2)), ContainsSubstring("CUDA 12.6.2"));
    return;
  }
  for (const ga::shape& extents : std::vector<ga::shape>{{1, 1}, {2, 2}, {2, 3, 5, 5}, {40, 40}}) {
    check_eigenvectors<double>(extents, 1, 1e-12);
    check_eigenvectors<complex64>(extents, 1, 1e-4);
  }
  for (const long double scale : {1e-290L, 1e290L})
    check_eigenvectors<double>({9, 9}, scale, 1e-12);
  CHECK(ga::linalg::eig(ga::empty<double>({3, 0, 0})).eigenvalues.shape() == ga::shape{3, 0});
  CHECK_THROWS_AS(ga::linalg::eig(ga::to_gpu({not_a_number}, {1, 1})), ga::linalg_error);
  CHECK_THROWS_AS(ga::linalg::eig(ga::zeros<double>({2, 3})), ga::shape_error);
}

TEST_CASE("roots of very different sizes keep their digits") {
  if (!has_general_eigenvalues()) return;
  const std::vector<double> wanted{0, 1e-6, 1e-3, 1, 1e3, 1e6};
  const auto polynomial = ga::pad(ga::poly(ga::to_gpu(wanted)), {2, 0});
  std::vector<complex128> found = ga::roots(polynomial).get();
  std::sort(found.begin(), found.end(), [](auto a, auto b) { return a.real() < b.real(); });
  REQUIRE(found.size() == wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    CHECK(std::abs(found[i] - wanted[i]) <= 1e-9 * wanted[i]);
  }
}

TEST_CASE("a large singular matrix keeps its singular values at any scale") {
  // Two blocks of equal elements, whose values are their sides times those elements.
  tensor a({140, 130});
  for (int64_t i = 0; i < a.size(); ++i) {
    a[i] = i / 130 < 100 ? (i % 130 < 100 ? 3 : 0) : (i / 130 < 130 && i % 130 >= 100 ? 2 : 0);
  }
  tensor values(130);
  values[0] = 300;
  values[1] = 60;
  for (const long double scale : {1e-36L, 1e-24L, 1.0L, 1e30L}) {
    CAPTURE(scale);
    const auto input = on_device<float>(scaled_by(a, scale));
    CHECK(error_of(on_host(ga::linalg::svdvals(input)), scaled_by(values, scale)) < 1e-5);
    CHECK(error_of(on_host(ga::linalg::svd(input).s), scaled_by(values, scale)) < 1e-5);
  }
  for (const long double scale : {1e-290L, 1e290L}) {
    CAPTURE(scale);
    const auto input = on_device<double>(scaled_by(a, scale));
    const tensor found = scaled_by(on_host(ga::linalg::svd(input).s), 1 / scale);
    CHECK(error_of(found, values) < 1e-13);
  }
}

TEST_CASE("least squares of a tall matrix finds the shortest solution, at any rank") {
  dice roll(6);
  for (const int64_t half : {128, 1501}) {
    for (const bool repeats_column : {false, true}) {
      CAPTURE(half, repeats_column);
      // Each row comes twice, and its two errors cancel, so they leave the solution as it is.
      const int64_t n = 20;
      tensor a = random_tensor(roll, {2 * half, n}, false);
      tensor x = random_tensor(roll, {n, 2}, false);
      for (int64_t i = 0; repeats_column && i < half; ++i) a[i * n + 1] = a[i * n];
      for (int64_t i = 0; repeats_column && i < 2; ++i) x[2 + i] = x[i];
      for (int64_t i = 0; i < half * n; ++i) a[half * n + i] = a[i];
      tensor b = plain_product(a, x);
      for (int64_t i = 0; i < b.size(); ++i) b[i] += i < 2 * half ? 50 : -50;

      const auto matrix = typed<double>(type_of<double>().upload(a, &roll));
      const auto found = ga::linalg::lstsq(matrix, on_device<double>(b));
      CHECK(found.rank == (repeats_column ? n - 1 : n));
      CHECK(error_of(on_host(found.x), x) < 1e-12);
      CHECK(error_of(on_host(found.s), on_host(ga::linalg::svdvals(matrix))) < 1e-13);
      const number residual = 5000.0L * static_cast<long double>(half);
      CHECK(error_of(on_host(found.residuals),
                     repeats_column ? tensor(ga::shape{0}) : tensor(2, {residual, residual})) <
            1e-11);
      a[5 * n + 3] = not_a_number;
      CHECK_THROWS_AS(ga::linalg::lstsq(on_device<double>(a), on_device<double>(b)),
                      ga::linalg_error);
    }
  }
}

TEST_CASE("einsum says where its subscripts are wrong") {
  const auto a = ga::zeros<double>({2, 3});
  const auto refuses = [&](const char* subscripts, const char* place, const char* why) {
    CHECK_THROWS_WITH(ga::einsum(subscripts, a, a),
                      ContainsSubstring(std::string("at index ") + place + " of \"" + subscripts) &&
                          ContainsSubstring(why));
  };
  refuses("ij,k1", "4", "expected a letter");
  refuses("ij,ij-i", "5", "expected a letter");
  refuses("i..,ij", "1", "expected a letter");
  refuses("...i...,ij", "4", "only one ...");
  refuses("ij", "2", "2 operands, but subscripts for 1");
  refuses("ij,ij,ij", "5", "more than the 2 operands");
  refuses("ij,ijk", "3", "3 subscripts for an operand of shape (2, 3)");
  refuses("ij,jk", "3", "axis 0 of shape (2, 3) has to match an earlier one of extent 3");
  refuses("ii,jk", "1", "extent 2");
  refuses("ij,ij->ik", "8", "no operand has this subscript");
  refuses("ij,ij->ii", "8", "twice");
  refuses("...j,ij->i", "9", "needs ...");
  refuses("ij,ij->i,j", "8", "have to come last");
}

TEST_CASE("einsum multiplies in the cheapest order") {
  // From left to right, each of these would store 2^40 elements.
  const auto v = ga::full(1 << 20, 0x1p-10);
  CHECK(ga::einsum("i,j,j->i", v, v, v)(5).item() == 0x1p-10);
  CHECK(ga::einsum("a,b,c,d,e,e,d,c,b,a", v, v, v, v, v, v, v, v, v, v).item() == 1);
}

TEST_CASE("einsum gives large products to BLAS, in any layout and in a graph") {
  dice roll(2);
  const tensor a = random_tensor(roll, {2, 30, 40}, false);
  const tensor b = random_tensor(roll, {2, 40, 36}, false);
  const tensor expected = plain_product(a, b);
  for (int turn = 0; turn < 4; ++turn) {
    const auto x = typed<double>(type_of<double>().upload(a, &roll)).reshape(2, 5, 6, 8, 5);
    const auto y = typed<double>(type_of<double>().upload(b, &roll)).reshape(2, 8, 5, 36);
    const auto found = ga::zeros<double>({36, 5, 2, 6});
    const ga::graph step =
        ga::capture([&] { assign(found, ga::einsum("bijkl,bklm->mibj", x, y)); });
    step();
    const auto ordered = found.transpose(2, 1, 3, 0).copy().reshape(2, 30, 36);
    CHECK(error_of(on_host(ordered), expected) == 0);
  }
}

}  // namespace
}  // namespace numerics
