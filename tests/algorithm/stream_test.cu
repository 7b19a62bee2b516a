#include "support.hpp"

#include <gpuarray/array/graph.hpp>
#include <gpuarray/runtime/stream.hpp>

#include <functional>

TEST_CASE("algorithms wait for a write on another stream", "[hardware][ballast]") {
  const auto a = ga::zeros<int>(3);
  const auto ballast = ga::zeros<int>(1 << 22);
  const auto late = ga::to_gpu({5, 1, 3});
  const auto first = ga::to_gpu({0});
  const auto mask = ga::to_gpu({true, false, false});
  const auto bounds = ga::to_gpu({4});
  const ga::stream other;
  const std::vector<std::function<bool()>> readers{
      [&] { return cumsum(a)(-1).item() == 9; },
      [&] { return sort(a)(-1).item() == 5; },
      [&] { return topk(a, 1).first.item() == 5; },
      [&] { return take(a, first).item() == 5; },
      [&] { return repeat(a, {1, 0, 0}).item() == 5; },
      [&] { return extract(mask, a).item() == 5; },
      [&] { return searchsorted(a(slice(none, 1)), bounds).item() == 0; },
      [&] { return histogram(a, 2, {1, 9}).first(1).item() == 1; },
      [&] {
        add_at(a, first, bounds);
        return a(0).item() == 9;
      },
      [&] {
        put(a, first, bounds);
        other.synchronize();
        return a(0).item() == 4;
      }};
  // The first round loads the kernels, which takes longer than the other stream does.
  for (std::size_t turn = 0; turn < 2 * readers.size(); ++turn) {
    CAPTURE(turn);
    a.set({0, 0, 0});
    {
      const ga::stream_scope scope(other);
      for (int delay = 0; delay < 8; ++delay) (void)sort(ballast);
      ga::assign(a, late);
    }
    CHECK(readers[turn % readers.size()]());
  }
}

TEST_CASE("a graph replays scans, sorts and histograms") {
  const auto a = counting(20001);
  const auto totals = ga::empty<std::int64_t>(a.shape());
  ga::gpu_array<std::int64_t> order;
  ga::gpu_array<std::int64_t> best;
  ga::gpu_array<double> least;
  ga::gpu_array<std::int64_t> counts;
  const auto graph = ga::capture([&] {
    ga::assign(totals, cumsum(sort(a)));
    order = argsort(a);
    best = topk(a, 2).second;
    least = quantile(a, 0);
    counts = histogram(a, 2, {-4, 4}).first;
  });
  for (const int value : {2, -3}) {
    ints values(20001, value);
    values.back() = -100;
    a.set(values);
    graph();
    CHECK(order(0).item() == 20000);
    CHECK(values_of(best) == longs{0, 1});
    CHECK(least.item() == -100);
    CHECK(values_of(counts) == (value < 0 ? longs{20000, 0} : longs{0, 20000}));
    CHECK(totals(0).item() == -100);
    CHECK(totals(-1).item() == 20000 * value - 100);
  }
}

TEST_CASE("a capture refuses what it could not replay") {
  const auto a = counting(3);
  CHECK_REFUSES(ga::capture([&] { (void)flatnonzero(a > 0); }), value_error, "selection");
  CHECK_REFUSES(ga::capture([&] { (void)histogram(a, 2); }), value_error, "without a range");
}
