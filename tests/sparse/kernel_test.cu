// The sparse kernels by themselves, which is as far as a simulated GPU without cuSPARSE can go.
#include <gpuarray/sparse/solvers.hpp>

#include <functional>
#include <numeric>

#include "support.hpp"

namespace sparse_tests {
namespace {

namespace detail = ga::detail;
using parts = detail::csr_parts<double, std::int32_t>;

parts parts_of(const plain_matrix& plain) {
  return {detail::make_structure(ga::to_gpu(plain.indptr), ga::to_gpu(plain.indices), plain.columns,
                                 detail::column_order::canonical),
          ga::to_gpu(plain.data)};
}

array times_short_rows(const parts& a, const array& x) {
  const auto y = ga::empty<double>(a.structure->rows());
  detail::pass_runner<double> passes(x.device());
  detail::multiply_by_short_rows<false>(a, x, y, passes, {});
  return y;
}

TEST_CASE("short rows multiply a vector with any number of lanes, and measure it", "[gpu]") {
  dice roll(1);
  for (const int most : {3, 30, 64}) {
    const auto plain = plain_matrix::random(roll, 301, 301, most, 64);
    const numbers x = random_numbers(roll, 301);
    const numbers expected = plain.times(x);
    CHECK(on_host(times_short_rows(parts_of(plain), ga::to_gpu(x))) == expected);

    const array given = ga::to_gpu(x);
    const auto y = ga::empty<double>(301);
    const auto sums = ga::empty<detail::pass_sums<double>>(1);
    detail::pass_runner<double> passes(y.device());
    detail::multiply_by_short_rows<true>(
        parts_of(plain), given, y, passes,
        {detail::to_read(given), detail::to_write(sums), detail::to_read(ga::to_gpu({true}))});
    CHECK(on_host(y) == expected);
    CHECK(sums.item().dot == std::inner_product(x.begin(), x.end(), expected.begin(), 0.0));
    CHECK(sums.item().squares ==
          std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0));
  }
}

TEST_CASE("rows that repeat the one before, shifted, read its columns", "[gpu]") {
  dice roll(9);
  plain_matrix plain{300, 320};
  for (std::int64_t row = 0; row < 300; ++row) {
    const bool is_empty = row == 200 || row == 201;
    for (const int offset : {7, 0, row == 10 ? 1 : 20}) {
      if (!is_empty) plain.add(row + offset, static_cast<double>(roll.between(1, 9)));
    }
    plain.end_row();
  }
  const parts a = parts_of(plain);
  const auto lags = a.structure->echo_lags().get();
  integers found;
  for (const int row : {9, 10, 11, 127, 128, 199, 201, 202}) found.push_back(lags.data()[row]);
  CHECK(found == integers{9, 0, 0, 116, 0, 71, 1, 0});
  const numbers x = random_numbers(roll, 320);
  CHECK(on_host(times_short_rows(a, ga::to_gpu(x))) == plain.times(x));
}

TEST_CASE("a merge may be cut anywhere, even between two entries of one column") {
  dice roll(2);
  const numbers a = plain_matrix::random(roll, 40, 50, 6, 200).dense();
  const numbers b = plain_matrix::random(roll, 40, 50, 30, 200).dense();
  const auto check = [&](detail::combination how, auto combine) {
    const parts found = merged_entries(parts_of(plain_matrix::of_dense(a, 40, 50)),
                                       parts_of(plain_matrix::of_dense(b, 40, 50)), how);
    const auto expected = plain_matrix::of_dense(elementwise(a, b, combine), 40, 50);
    CHECK(on_host(found.structure->indptr) == expected.indptr);
    CHECK(on_host(found.structure->indices) == expected.indices);
    CHECK(on_host(found.values) == expected.data);
  };
  check(detail::combination::sum, std::plus());
  check(detail::combination::difference, std::minus());
  check(detail::combination::product, std::multiplies());
}

TEST_CASE("rows of any length are added up, and each entry finds its row") {
  dice roll(3);
  const auto plain = plain_matrix::random(roll, 12, 9, 600, 1100);
  const parts a = parts_of(plain);
  const array sums =
      detail::sums_of_groups<double, std::int32_t>(a.values, {{}, a.structure->indptr}, 1100);
  CHECK(on_host(sums) == plain.times(numbers(9, 1)));
  integers rows;
  plain.for_each([&](std::size_t row, auto...) { rows.push_back(static_cast<std::int32_t>(row)); });
  CHECK(on_host(detail::rows_of_entries(a.structure->indptr, a.values.size())) == rows);
}

TEST_CASE("a long row is sorted even if its columns leave no bits for their places") {
  constexpr int length = 40;
  std::int64_t given[length];
  std::int64_t columns[length];
  std::int64_t order[length];
  for (int i = 0; i < length; ++i) given[i] = std::int64_t{(length - 1 - i) / 2} << 58;
  std::vector<detail::uint64> keys;
  detail::sort_row<std::int64_t>(given, 100, length, columns, order, 63, keys);
  for (int i = 0; i < length; ++i) {
    CHECK(columns[i] == std::int64_t{i / 2} << 58);
    CHECK(order[i] == 100 + ((length - 1 - i) ^ 1));
  }
}

TEST_CASE("the solvers' passes add up several tiles, and stop in the middle of a batch", "[gpu]") {
  dice roll(4);
  const auto plain = plain_matrix::tridiagonal(300, -1, 30, -1);
  const parts a = parts_of(plain);
  const numbers x = random_numbers(roll, 300);
  const array b = ga::to_gpu(plain.times(x));
  const auto times = [&](const array& v) { return times_short_rows(a, v); };
  const ga::sparse::solver_options<double> options{.rtol = 1e-7};
  for (const auto& found :
       {cg(times, b, options), bicgstab(times, b, options), gmres(times, b, options)}) {
    CHECK(found.converged);
    CHECK(found.iterations <= 5);  // each gains a factor of 30
    CHECK(largest_difference(on_host(found.x), x) < 1e-5);
  }
}

}  // namespace
}  // namespace sparse_tests
