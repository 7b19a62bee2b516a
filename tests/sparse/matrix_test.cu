// Making sparse matrices, and computing with them.
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "matrix_support.hpp"

namespace sparse_tests {
namespace {

TEST_CASE("a sparse matrix keeps its entries as they are given, as SciPy does") {
  matrix a = untidy();
  CHECK(a.nnz() == 5);
  CHECK(stores(a.to(ga::device::cpu()), {3, 3, {0, 3, 3, 5}, {2, 0, 2, 1, 2}, {1, 5, 2, 0, 4}}));
  CHECK_FALSE(a.has_canonical_format());
  CHECK(on_host(a.to_dense()) == numbers{5, 0, 3, 0, 0, 0, 0, 0, 4});
  CHECK(on_host(a.row_indices()) == integers{0, 0, 0, 2, 2});
  CHECK(stores(a.transpose(), {3, 3, {0, 1, 2, 5}, {0, 2, 0, 0, 2}, {5, 0, 1, 2, 4}}));
  CHECK(stores(a(ga::from(-2)), {2, 3, {0, 0, 2}, {1, 2}, {0, 4}}));
  CHECK(on_host(a.diagonal()) == numbers{5, 0, 4});
  CHECK(on_host(a.diagonal(2)) == numbers{3});
  CHECK(a.diagonal(-3).size() == 0);
  CHECK(on_host(a.sum(0)) == numbers{5, 0, 7});
  CHECK(on_host(a.sum(-1)) == numbers{8, 0, 4});

  matrix b = a;
  b.eliminate_zeros();
  CHECK(stores(b, {3, 3, {0, 3, 3, 4}, {2, 0, 2, 2}, {1, 5, 2, 4}}));
  a.sum_duplicates();
  CHECK(a.has_canonical_format());
  CHECK(stores(a, {3, 3, {0, 2, 2, 4}, {0, 2, 1, 2}, {5, 3, 0, 4}}));
  CHECK(stores(triplets({4, 1, 0, 5, 2}, {2, 0, 2, 0, 0}, {2, 2, 1, 0, 2}, {3, 3}),
               {3, 3, {0, 2, 2, 4}, {0, 2, 1, 2}, {5, 3, 0, 4}}));
  CHECK(csr({1, 2}, {0, 7}, {0, 1}, {1, 1}).nnz() == 1);
}

TEST_CASE("broken structure is refused with the place") {
  CHECK_REFUSES(csr({1, 2}, {0, 3}, {0, 1, 1, 2}, {3, 3}), index_error, "3 of entry 1, in row 2");
  CHECK_REFUSES(csr({1}, {-1}, {0, 1}, {1, 3}), index_error, "column -1 of entry 0");
  CHECK_REFUSES(csr({1, 2}, {0, 1}, {0, 2, 1, 2}, {3, 3}), value_error, "row 1 starts at 2");
  CHECK_REFUSES(csr({1}, {0}, {1, 1}, {1, 1}), value_error, "indptr[0] is 1");
  CHECK_REFUSES(csr({1}, {0}, {0, 2}, {1, 1}), value_error, "indptr[1] = 2");
  CHECK_REFUSES(csr({1}, {0}, {0, 1}, {2, 2}), shape_error, "needs shape (3,)");
  CHECK_REFUSES(csr({1, 2}, {0}, {0, 1}, {1, 1}), shape_error, "indices");
  CHECK_REFUSES(csr({1}, {0}, {0, 1}, {1, std::int64_t{1} << 31}), value_error, "std::int64_t");
  CHECK_REFUSES(matrix({2, -1}), shape_error, "(2, -1)");
  CHECK_REFUSES(triplets({1, 2}, {0, 2}, {0, 0}, {2, 5}), index_error, "row 2 of entry 1");
  CHECK_REFUSES(triplets({1}, {0}, {0}, {1, 0}), index_error, "column 0 of entry 0");
  CHECK_REFUSES(untidy() + matrix({3, 4}), shape_error, "(3, 4)");
  CHECK_REFUSES(matmul(untidy(), ga::to_gpu(numbers(2))), shape_error, "(3, 3) and (2,)");
  CHECK_REFUSES(untidy()(ga::slice(0, 3, 2)), value_error, "step 1");
}

TEST_CASE("the values are shared and can be written, and the structure is neither") {
  const array values = ga::to_gpu({1.0, 2.0});
  const auto columns = ga::to_gpu({1, 0});
  matrix a(values, columns, ga::to_gpu({0, 1, 2}), {2, 2});
  columns.set({9, 9});
  a *= 3.0;
  CHECK(on_host(values) == numbers{3, 6});
  CHECK(on_host((a * values).to_dense()) == numbers{0, 18, 18, 0});
  CHECK_REFUSES(a.indices().set({9, 9}), value_error, "structure of a sparse matrix");
}

TEST_CASE("diagonals make a sparse matrix without zeros") {
  CHECK(stores(sp::diags_array({-1.0, 2.0, -3.0}, {-1, 0, 1}, {4, 4}),
               plain_matrix::tridiagonal(4, -1, 2, -3)));
  const array three = ga::to_gpu({1.0, 0.0, 3.0});
  CHECK(stores(sp::diags_array({three, three}, {1, -2}),
               {4, 4, {0, 1, 1, 3, 3}, {1, 0, 3}, {1, 1, 3}}));
  CHECK(stores(sp::eye_array(2, 3, 2), {2, 3, {0, 1, 1}, {2}, {1}}));
  CHECK_REFUSES(sp::diags_array({three}, {0}, {4, 4}), shape_error, "needs 4 values or one");
  CHECK_REFUSES(sp::diags_array({three, three}, {1, 1}), value_error, "offset 1 twice");
  CHECK_REFUSES(sp::eye_array(2, 2, 3), index_error, "offset 3");
}

TEST_CASE("sparse matrices may have no entries, rows or columns") {
  for (const ga::shape& extents : std::vector<ga::shape>{{0, 0}, {0, 2}, {2, 0}, {2, 3}}) {
    const auto [m, n] = extents;
    const matrix a = triplets({}, {}, {}, extents);
    const plain_matrix none{m, n, integers(static_cast<std::size_t>(m) + 1)};
    CHECK(stores(a + csr(none), none));
    CHECK(stores(sp::from_dense(a.to_dense()), none));
    CHECK(stores(a.transpose().transpose()(ga::every), none));
    CHECK(stores(matmul(a, sp::eye_array(n)), none));
    CHECK(on_host(matmul(a, a.sum(0))) == numbers(static_cast<std::size_t>(m)));
  }
}

TEST_CASE("random sparse matrices agree with their dense forms") {
  // Short rows, and then long ones, for which a GPU has other kernels.
  const int longest = GENERATE(7, 900);
  dice roll(5);
  const auto a = plain_matrix::random(roll, 37, 23, 7, longest);
  const auto b = plain_matrix::random(roll, 37, 23, 7, 7);
  const auto c = plain_matrix::random(roll, 23, 300, 7, longest);
  const numbers x = random_numbers(roll, 23 * std::int64_t{3});
  const numbers shifted(x.begin() + 1, x.begin() + 24);
  const array given = ga::to_gpu(x);

  CHECK(on_host(csr(a).to_dense()) == a.dense());
  CHECK(stores(sp::from_dense(csr(a).to_dense()), plain_matrix::of_dense(a.dense(), 37, 23)));
  CHECK(on_host(matmul(csr(a), array(given(ga::slice(1, 24))))) == a.times(shifted));
  CHECK(on_host(matmul(csr(a), given.reshape(23, 3))) == a.times(x, 3));
  CHECK(on_host(matmul(ga::to_gpu(shifted), csr(a).transpose())) == a.times(shifted));
  CHECK(stores(csr(a) - csr(b),
               plain_matrix::of_dense(elementwise(a.dense(), b.dense(), std::minus()), 37, 23)));
  CHECK(stores(matmul(csr(a), csr(c)), plain_matrix::of_dense(a.times(c.dense(), 300), 37, 300)));
}

TEST_CASE("new structures are right with any number of CPU threads") {
  constexpr int rows = 1800;
  constexpr int columns = 200;
  dice roll(12);
  const auto a = plain_matrix::random(roll, rows, columns, 600, 3000);
  const auto b = plain_matrix::random(roll, rows, columns, 90, 90);
  const auto c = plain_matrix::random(roll, columns, 40, 2, 40);
  std::vector<std::vector<std::pair<std::size_t, double>>> by_column(columns);
  a.for_each([&](auto i, auto j, double value) { by_column[j].emplace_back(i, value); });
  plain_matrix flipped{columns, rows};
  for (const auto& column : by_column) {
    for (const auto& [i, value] : column) flipped.add(static_cast<std::int64_t>(i), value);
    flipped.end_row();
  }
  const auto tidy = plain_matrix::of_dense(a.dense(), rows, columns);
  const auto sum =
      plain_matrix::of_dense(elementwise(a.dense(), b.dense(), std::plus()), rows, columns);
  const auto product = plain_matrix::of_dense(tidy.times(c.dense(), 40), rows, 40);

  const int usual = ga::cpu_threads();
  for (const int threads : {1, 3}) {
    CAPTURE(threads);
    ga::set_cpu_threads(threads);
    const matrix given = csr(a);
    const matrix transposed = given.transpose();
    CHECK(stores(transposed, flipped));
    CHECK(stores(given.transpose(), flipped));  // which only gathers the values
    matrix rebuilt = sp::from_triplets(transposed.data(), transposed.indices(),
                                       transposed.row_indices(), given.shape());
    CHECK(stores(rebuilt + csr(b), sum));
    rebuilt.eliminate_zeros();
    CHECK(stores(rebuilt, tidy));
    CHECK(stores(matmul(rebuilt, csr(c)), product));
  }
  ga::set_cpu_threads(usual);
}

TEST_CASE("the square of a grid's matrix has its columns in order") {
  const auto a = plain_matrix::tridiagonal(12, 1, 2, 3);
  CHECK(stores(matmul(csr(a), csr(a)), plain_matrix::of_dense(a.times(a.dense(), 12), 12, 12)));
}

TEST_CASE("large matrices with short rows multiply, from a grid or not", "[gpu]") {
  dice roll(10);
  constexpr int size = 400'000;
  const numbers x = random_numbers(roll, size);
  for (const auto& a :
       {plain_matrix::tridiagonal(size, 1, 2, 3), plain_matrix::random(roll, size, size, 9, 64)}) {
    REQUIRE(std::ssize(a.data) > ga::detail::short_rows_policy::few_entries);
    CHECK((on_host(matmul(csr(a), ga::to_gpu(x))) == a.times(x)));
  }
}

#if !defined(GPUARRAY_DISABLE_CUDA)
TEST_CASE("a product of sparse matrices that is too large is made in parts", "[gpu]") {
  dice roll(11);
  const auto a = plain_matrix::random(roll, 9, 8, 4, 30);
  const auto b = plain_matrix::random(roll, 8, 20, 6, 6);
  const auto tidy = [](const plain_matrix& plain) {
    return ga::detail::parts_as<double>(csr(plain)).canonical();
  };
  CHECK(stores({sparse_product_on_gpu(tidy(a), tidy(b), 10), {}},
               plain_matrix::of_dense(a.times(b.dense(), 20), 9, 20)));
}
#endif

TEST_CASE("only stored entries meet infinities, but the elementwise product sees both matrices") {
  const matrix a = csr({INFINITY}, {0}, {0, 1, 1}, {2, 2});
  const matrix b = csr({2}, {1}, {0, 0, 1}, {2, 2});
  CHECK(on_host(matmul(b, ga::to_gpu({double{INFINITY}, 1.0}))) == numbers{0, 2});
  const numbers product = on_host((a * b).data());
  REQUIRE(product.size() == 1);
  CHECK(std::isnan(product[0]));
}

TEST_CASE("a sparse product can be captured as the first use of a matrix, and fused") {
  const int longest = GENERATE(7, 900);
  dice roll(6);
  const auto plain = plain_matrix::random(roll, 30, 30, 7, longest);
  const numbers start = random_numbers(roll, 30);
  const numbers twice = plain.times(plain.times(start));
  const numbers doubled = elementwise(twice, twice, std::plus());
  const array x = ga::to_gpu(start);
  const auto steps = [&](const matrix& a) {
    const array y = x * 2.0;
    return matmul(a, matmul(a.transpose().transpose(), y));
  };

  std::optional<matrix> a = csr(plain);
  const array values = a->data();
  array result;
  const ga::graph step = ga::capture([&] { result = steps(*a); });
  step();
  CHECK(on_host(result) == doubled);

  // The graph keeps what it needs of the matrix, and reads the latest values on any stream.
  a.reset();
  const ga::stream side;
  const ga::stream_scope scope(side);
  values.set(elementwise(plain.data, plain.data, std::plus()));
  step();
  CHECK(on_host(result) == elementwise(twice, twice, [](double t, double) { return 8 * t; }));

  CHECK(on_host(ga::fuse([&] { return steps(csr(plain)); })) == doubled);
}

TEST_CASE("a graph does not outlast a matrix's structure, and cannot make one") {
  const array values = ga::to_gpu({1.0, 2.0});
  matrix a(values, ga::to_gpu({0, 1}), ga::to_gpu({0, 1, 2}), {2, 2});
  const matrix other(values, ga::to_gpu({1, 0}), ga::to_gpu({0, 1, 2}), {2, 2});
  array result;
  const ga::graph step = ga::capture([&] { result = matmul(a, values); });
  CHECK_REFUSES(ga::capture([&] { a = other; }), value_error, "capture");
  CHECK_REFUSES(ga::capture([&] { (void)(a + a); }), value_error, "structure of a sparse matrix");
  step();
  CHECK(on_host(result) == numbers{1, 4});
  a = other;
  CHECK_THROWS_AS(step(), ga::value_error);
}

TEST_CASE("a triangular solve reads one triangle, with its latest values") {
  const matrix a = csr({1, 2, 1, 3, 1}, {1, 0, 1, 0, 1}, {0, 2, 5}, {2, 2});  // [[2 1] [3 2]]
  const array b = ga::to_gpu({4.0, 8.0});
  CHECK(on_host(spsolve_triangular(a, b)) == numbers{2, 1});
  CHECK(on_host(spsolve_triangular(a, b, false)) == numbers{0, 4});
  CHECK(on_host(spsolve_triangular(a, b, true, true)) == numbers{4, -4});
  const array sides = ga::to_gpu({4.0, 2.0, 8.0, 5.0}, {2, 2});
  CHECK(on_host(spsolve_triangular(a, sides)) == numbers{2, 1, 1, 1});
  a.data().set({1, 4, 1, 6, 1});
  CHECK(on_host(spsolve_triangular(a, sides)) == numbers{1, 0.5, 1, 1});
  a.data().set({1, 4, 1, 6, -1});
  CHECK_REFUSES(spsolve_triangular(a, sides), linalg_error, "row 1");
  CHECK(on_host(spsolve_triangular(matrix({2, 2}), b, true, true)) == numbers{4, 8});
  CHECK_REFUSES(spsolve_triangular(matrix({2, 3}), b), shape_error, "square");
}

}  // namespace
}  // namespace sparse_tests
