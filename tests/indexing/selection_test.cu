// Indexing with arrays and masks. The literal tables are NumPy's answers.
#include <arrays/support.hpp>

#include <gpuarray/algorithm.hpp>

#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

using ga::every;

TEST_CASE("arrays of indices broadcast, and their axes take the place of those they index") {
  const auto a = counting({2, 3, 4});
  const auto i = ga::to_gpu({1, 0});
  const auto j = ga::to_gpu({2, -3}, {2, 1});
  CHECK(table_of(a(i)(0, 0)) == table{4, {12, 13, 14, 15}});
  CHECK(table_of(a(i, j, 1)) == table{{2, 2}, {21, 9, 13, 1}});
  CHECK(table_of(a(every, i, i)) == table{{2, 2}, {5, 0, 17, 12}});
  CHECK(table_of(a(ga::ellipsis, ga::from(2), i)) == table{{2, 1, 2}, {9, 8, 21, 20}});
  CHECK(table_of(a(ga::ix_(i, i, i))) == table{{2, 2, 2}, {17, 16, 13, 12, 5, 4, 1, 0}});
  CHECK(a(ga::empty<int>({0, 5})).shape() == ga::shape{0, 5, 3, 4});
  CHECK(ga::empty<int>(0)(ga::empty<int>(0)).get().empty());
}

TEST_CASE("indices that are apart put their axes first") {
  const auto a = counting({2, 3, 4});
  const auto i = ga::to_gpu({1, 0});
  CHECK(table_of(a(i, every, i)) == table{{2, 3}, {13, 17, 21, 0, 4, 8}});
  CHECK(table_of(a(0, every, i)) == table{{2, 3}, {1, 5, 9, 0, 4, 8}});
  CHECK(table_of(a(every, i, ga::newaxis, i)) == table{{2, 2, 1}, {5, 17, 0, 12}});
  CHECK(table_of(a(every, i, ga::ellipsis, i)) == table{{2, 2}, {5, 17, 0, 12}});
}

TEST_CASE("a mask selects on any axes") {
  const auto a = counting({2, 3, 2});
  const auto middle = ga::to_gpu({true, false, true});
  CHECK(table_of(a(a % 5 == 0)) == table{3, {0, 5, 10}});
  CHECK(table_of(a(every, middle, 1)) == table{{2, 2}, {1, 5, 7, 11}});
  CHECK(table_of(a(ga::to_gpu({1, 0}), middle)) == table{{2, 2}, {6, 7, 4, 5}});
  CHECK(table_of(a.transpose()(a.transpose() < 3)) == table{3, {0, 2, 1}});
  CHECK(table_of((a + counting({3, 1}))(every, a(0) > 3)) == table{{2, 2}, {6, 7, 12, 13}});
  CHECK(table_of(a(nonzero(a % 5 == 0))) == table{3, {0, 5, 10}});
  CHECK(a(ga::to_gpu({true}, {})).shape() == ga::shape{1, 2, 3, 2});
  CHECK(a(a > 99).shape() == ga::shape{0});
  CHECK(sum(2 * a(a > 8)).item() == 60);
  const ga::gpu_array kept = a(a > 9);
  CHECK(values_of(kept) == ints{10, 11});
  CHECK_REFUSES(a(middle), index_error, "mask of shape (3,)", "axis 0");
  CHECK_REFUSES(a(0, 0, middle), index_error, "mask of shape (3,)", "axis 2");
}

TEST_CASE("a gather is part of its statement's one kernel") {
  const auto a = counting({100, 3});
  const auto i = ga::to_gpu({7, -1});
  ga::gpu_array<int> x;
  CHECK(cost_of([&] { (void)a(i); }) == cost{0, 0});
  CHECK(cost_of([&] { x = (a * 2)(i + 1) * 10 + 1; }) == cost{1, 1});
  CHECK(values_of(x) == ints{481, 501, 521, 1, 21, 41});
  CHECK(cost_of([&] { x = a(clipped(i)); }) == cost{1, 0});
  CHECK(cost_of([&] { x = a(i)(every, ga::to_gpu({2}))(ga::from(1)); }).kernels == 1);
  CHECK(table_of(x) == table{{1, 1}, {299}});
  CHECK(cost_of([&] { CHECK(sum(a(i)).item() == 960); }).kernels == 1);
  CHECK(values_of(a(i) - max(a(i), -1, ga::keepdims)) == ints{-2, -1, 0, -2, -1, 0});
  CHECK(values_of(sum(a, 1)(i)) == std::vector<std::int64_t>{66, 894});
  CHECK(values_of(a(argmax(a(every, 0)))) == ints{297, 298, 299});
  CHECK(values_of(ga::arange<int>(3, 50, 5)(i)) == ints{38, 48});
}

TEST_CASE("indices of any integer type are checked, clipped or wrapped") {
  const auto a = counting(5, 10);
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  const auto narrow = ga::to_gpu<std::int8_t>({-128, -6, -5, -1, 4, 5, 127});
  CHECK(values_of(a(clipped(narrow))) == ints{10, 10, 10, 10, 14, 14, 14});
  CHECK(values_of(a(wrapped(narrow))) == ints{12, 14, 10, 14, 14, 10, 12});
  CHECK(values_of(a(wrapped(ga::to_gpu({least})))) == ints{12});
  CHECK(values_of(a(wrapped(ga::to_gpu({most})))) == ints{10});
  CHECK(values_of(a(clipped(ga::to_gpu({most})))) == ints{14});
  const auto vast = ga::flat_index({std::int64_t{1} << 40});
  CHECK(vast(clipped(ga::to_gpu({0xffffffffU}))).item() == 0xffffffff);
  CHECK(vast(ga::to_gpu({-1})).item() == (std::int64_t{1} << 40) - 1);
  CHECK_REFUSES(a(ga::to_gpu({most})).get(), index_error, "index 18446744073709551615 ");
  CHECK_REFUSES(a(ga::to_gpu({least})).get(), index_error, "index -9223372036854775808 ");
  CHECK_REFUSES(ga::empty<int>(0)(clipped(narrow)), index_error, "size 0");
  CHECK_REFUSES(counting({2, 2})(counting(2), counting(3)), index_error, "(2,)", "(3,)");
  CHECK_REFUSES(a(narrow, narrow), index_error, "too many");
}

TEST_CASE("a statement with an index out of range writes nothing") {
  const auto a = counting({2, 3});
  const auto bad = ga::to_gpu({0, 3, 1});
  ga::gpu_array x = counting({2, 3}, 10);
  CHECK_REFUSES(x = a(every, bad), index_error, "index 3 ", "axis 1 with size 3");
  CHECK_REFUSES(x(every) = a(every, bad), index_error, "index 3 ");
  CHECK_REFUSES(x += a(every, bad), index_error, "index 3 ");
  CHECK_REFUSES(x(every) = a - max(a(every, bad), -1, ga::keepdims), index_error, "index 3 ");
  CHECK_REFUSES(copyto(x, a(every, bad), a >= 0), index_error, "index 3 ");
  CHECK_REFUSES(x(every, bad) = 0, index_error, "index 3 ");
  CHECK_REFUSES(x(every, bad) += 1, index_error, "index 3 ");
  CHECK_REFUSES(x(std::vector{counting(1), ga::to_gpu({-4})}) = 0, index_error, "index -4 ",
                "axis 1");
  CHECK_REFUSES(sum(a(0, bad)(counting(2))).item(), index_error, "index 3 ");
  CHECK(values_of(x) == ints{10, 11, 12, 13, 14, 15});
}

TEST_CASE("a large lookup of rows checks every index") {
  const auto rows = counting({3, 4096});
  const auto ids = ga::eval(counting({2, 513}) % 3);
  ga::gpu_array found = rows(ids) + 1;
  CHECK(bool(all(found == ids(ga::ellipsis, ga::newaxis) * 4096 + ga::arange(1, 4097))));
  ids(1, 512) = -4;
  CHECK_REFUSES(found = rows(ids), index_error, "index -4 ");
  CHECK_REFUSES(found = rows.transpose()(every, ids), index_error, "index -4 ");
  CHECK_REFUSES(found = rows(ids)(every, clipped(counting(513))), index_error, "index -4 ");
  CHECK(found(0, 1, 2).item() == 4099);
}

TEST_CASE("a large selection of rows and columns checks every index") {
  const auto a = counting({3, 5});
  const auto down = ga::eval(counting({2051, 1}) % 3);
  const auto across = ga::eval(counting(2049) % 5);
  ga::gpu_array found = a(down, across);
  CHECK(bool(all(found == down * 5 + across)));
  // Only the sum of the last of each is out of range.
  down(-1) = 2;
  const auto shifts = ga::zeros<int>(2049);
  shifts(-1) = 1;
  down(slice(none, -1)) = 1;
  CHECK_REFUSES(found = a(down + shifts, across), index_error, "index 3 ");
  across(-1) = 5;
  CHECK_REFUSES(found = a(down, across), index_error, "index 5 ");
  across(-1) = 0;
  down(-1) = -4;
  CHECK_REFUSES(found = a(down, across), index_error, "index -4 ");
  CHECK(found(2, 4).item() == 14);
}

TEST_CASE("of equal indices the last wins, and an update counts once") {
  const auto a = counting({3, 2});
  const auto i = ga::to_gpu({2, 0, -1});
  a(i) = counting({3, 2}, 10);
  CHECK(values_of(a) == ints{12, 13, 2, 3, 14, 15});
  a(i, 1) += ga::to_gpu({100, 200, 300});
  CHECK(values_of(a) == ints{12, 213, 2, 3, 14, 315});
  a.transpose()(every, i) = ga::to_gpu({-1, -2}, {2, 1});
  CHECK(values_of(a) == ints{-1, -2, 2, 3, -1, -2});
  a(wrapped(i + 2), 0) = 7;
  CHECK(values_of(a) == ints{-1, -2, 7, 3, 7, -2});
  CHECK_REFUSES(a(i) = counting(3), shape_error, "(3,)", "(3, 2)");
  CHECK_REFUSES(a(i) += counting({1, 3, 2}), shape_error, "more axes");

  for (const int rows : {7, 50000}) {
    const auto wide = ga::zeros<int>({rows, 2});
    wide(counting(3000) % 7) = counting({3000, 1});
    CHECK(values_of(wide(slice(7), 1)) == ints{2996, 2997, 2998, 2999, 2993, 2994, 2995});
  }
}

TEST_CASE("a mask takes one value for each element that it selects") {
  const auto a = counting({2, 3});
  a(a % 2 == 1) = ga::to_gpu({10, 30, 50});
  CHECK(values_of(a) == ints{0, 10, 2, 30, 4, 50});
  a(a > 9) -= a(a < 9);
  CHECK(values_of(a) == ints{0, 10, 2, 28, 4, 46});
  a(every, ga::to_gpu({true, false, true})) = ga::to_gpu({-1, -2});
  CHECK(values_of(a) == ints{-1, 10, -2, -1, 4, -2});
  a(a == -1) = a(a == -2);
  CHECK(values_of(a) == ints{-2, 10, -2, -2, 4, -2});
  CHECK_REFUSES(a(a > 0) = counting(3), shape_error, "(3,)", "(2,)");
}

TEST_CASE("an array can be its own index, source and target") {
  ga::gpu_array x = ga::to_gpu({2, 0, 3, 1});
  x(every) = x(x);
  CHECK(values_of(x) == ints{3, 2, 1, 0});
  x(x) = x + 10;
  CHECK(values_of(x) == ints{10, 11, 12, 13});
  const auto order = ga::to_gpu({1, 2, 3, 0});
  x(every) = x(clipped(order));
  x = x(clipped(order));
  CHECK(values_of(x) == ints{12, 13, 10, 11});
  x(order) = x;
  CHECK(values_of(x) == ints{11, 12, 13, 10});
  copyto(x, x(clipped(order)), order != 2);
  CHECK(values_of(x) == ints{12, 12, 10, 11});
  x(order) = x(flip(order));
  CHECK(values_of(x) == ints{12, 12, 11, 10});

  const ga::gpu_array many = counting(100000);
  many(every) = many(wrapped(many - 777));
  CHECK(bool(all(many == (ga::arange(100000) + 99223) % 100000)));
}

TEST_CASE("a gather is stale after a write to what it may read") {
  const auto a = counting({2, 3});
  const auto i = ga::to_gpu({2, 0});
  const auto picked = a(0, i);
  const auto large = a(a > 3);
  a(1) = 0;
  CHECK(values_of(picked) == ints{2, 0});
  CHECK_THROWS_AS(large.get(), ga::stale_expression);
  a(0, 1) = 9;
  CHECK_THROWS_AS(picked.get(), ga::stale_expression);
  const auto again = a(0, i);
  i(0) = 1;
  CHECK_THROWS_AS(again.get(), ga::stale_expression);
  const auto doubled = 2 * a;
  a(0, i) = 5;
  CHECK_THROWS_AS(doubled.get(), ga::stale_expression);
}

TEST_CASE("elements of every size can be selected") {
  const auto i = ga::to_gpu({1, 0});
  const auto items = ga::to_gpu(std::vector{odd_item<3>(1), odd_item<3>(2)});
  CHECK(same_bytes(items(i).get(), flip(items).get()));
  items(i(0)) = odd_item<3>(1);
  CHECK(same_bytes(items.get(), std::vector{odd_item<3>(1), odd_item<3>(1)}));
  const auto waves = ga::to_gpu({std::complex(1., 2.), std::complex(3., 4.)});
  CHECK(waves(i).get()[0] == std::complex(3., 4.));
  const auto halves = ga::eval(counting(2).astype<ga::float16>());
  halves(i) += 0.5;
  CHECK(values_of(halves(i).astype<float>()) == std::vector{1.5F, 0.5F});
  CHECK(ga::to_gpu({true, false})(i).get()[1]);
}

TEST_CASE("a window has a fixed length, and has to fit") {
  const auto a = counting({2, 5});
  const auto at = [](int start) { return ga::to_gpu({start}, {}); };
  CHECK(table_of(a(every, ga::window(-3, 2))) == table{{2, 2}, {2, 3, 7, 8}});
  CHECK(table_of(a(every, window(at(-3), 2))) == table{{2, 2}, {2, 3, 7, 8}});
  CHECK(table_of(a(at(1), window(clipped(at(9)), 2))) == table{2, {8, 9}});
  CHECK(table_of(a(ga::to_gpu({1, 0, 1}), window(at(4), 1))) == table{{3, 1}, {9, 4, 9}});
  a(every, window(at(1), 3)) = counting(3, 20);
  CHECK(values_of(a) == ints{0, 20, 21, 22, 4, 5, 20, 21, 22, 9});
  CHECK_REFUSES(a(0, ga::window(4, 2)), index_error, "index 4", "window of 2", "size 5");
  CHECK_REFUSES(a(0, window(at(-1), 2)).get(), index_error, "index -1", "window of 2", "size 5");
  CHECK_REFUSES(a(0, window(at(0), 6)), index_error, "window of 6");
  CHECK_REFUSES(a(0, window(counting(2), 1)), shape_error, "one start");
}

TEST_CASE("a graph steps through time with a position on the device") {
  const auto signal = counting(6, 10);
  const auto cache = ga::zeros<int>({2, 4, 2});
  const auto counts = ga::zeros<int>(4);
  const auto last = ga::zeros<int>(2);
  ga::gpu_array position = ga::zeros<int>({});
  const ga::graph step = ga::capture([&] {
    cache(1, position) = signal(window(position, 2)) * 2;
    add_at(counts, position % 2, 1);
    put(last, position % 2, take(signal, position));
    position += 1;
  });
  for (int turn = 0; turn < 3; ++turn) step();
  CHECK(values_of(cache(1)) == ints{20, 22, 22, 24, 24, 26, 0, 0});
  CHECK(values_of(counts) == ints{2, 1, 0, 0});
  CHECK(values_of(last) == ints{12, 11});
}

TEST_CASE("a replay's bad index is thrown once, by the next wait") {
  const auto whole = counting(12);
  const auto a = whole(slice(4, 8));
  const auto i = ga::to_gpu({1, 2});
  const auto out = ga::zeros<int>(2);
  const ga::graph step = ga::capture([&] {
    ga::assign(out, a(i));
    a(i) = -1;
    add_at(a, i, 0);
  });
  i.set({3, 4});
  step();
  CHECK_REFUSES(ga::synchronize(), index_error, "replay", "index 4 ", "size 4");
  CHECK(values_of(whole) == ints{0, 1, 2, 3, 4, 5, 6, -1, 8, 9, 10, 11});
  i.set({-5, 0});
  step();
  CHECK_REFUSES(out.get(), index_error, "index -5 ");
  i.set({1, 2});
  step();
  CHECK(values_of(out) == ints{5, 6});
  CHECK_REFUSES(ga::capture([&] { (void)a(a > 0).size(); }), value_error, "depends on the data");
}
