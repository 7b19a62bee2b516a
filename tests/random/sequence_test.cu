// The exact values of draws. The same expectations on each device make the devices agree.
#include <random/reference.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace {

/// Its first draw carries from the lower word of the counter into the upper one.
generator near_a_carry() { return generator(0xfedcba9876543210U).advance(0xfffffff0U); }

/// The largest error, as a multiple of `1 + |expected|`.
template <class X, class Expected>
double worst_error(const X& drawn, const Expected& expected) {
  double worst = 0;
  std::int64_t index = 0;
  for (const auto value : drawn.get()) {
    const double exact = expected(index++);
    const double error = std::fabs(value - exact) / (1 + std::fabs(exact));
    worst = std::isnan(error) ? 1 : std::max(worst, error);
  }
  return worst;
}

template <class T, class Low, class High>
bool draws_documented_integers(Low low, High high, bool endpoint = false) {
  generator rng = near_a_carry();
  const reference::draw next{rng, sizeof(T) == 8 ? 64 : 32};
  const auto count =
      static_cast<reference::wide>(high) - static_cast<reference::wide>(low) + (endpoint ? 1 : 0);
  return values_of(rng.integers<T>(low, high, 203, endpoint)) ==
         reference::each<T>(203, [&](std::int64_t i) {
           return static_cast<std::uint64_t>(low) + next.integer(i, count);
         });
}

}  // namespace

TEST_CASE("Philox gives the known answers that Random123 publishes") {
  using reference::philox;
  using reference::words;
  CHECK(philox({0, 0, 0, 0}, 0) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, UINT64_MAX) ==
        words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
  CHECK(values_of(generator(0).integers<std::uint32_t>(0, UINT32_MAX, 4, true)) ==
        std::vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
}

TEST_CASE("uniform and bernoulli draws have the documented bits at every length") {
  generator rng = near_a_carry();
  for (const std::int64_t size : {1003, 0, 1, 2, 3, 4, 5, 7, 17, 512, 513}) {
    CAPTURE(size);
    const reference::draw floats{rng, 32};
    CHECK(values_of(rng.uniform<float>(size)) ==
          reference::each<float>(size, [&](std::int64_t i) { return floats.uniform(i); }));
    const reference::draw doubles{rng, 64};
    CHECK(values_of(rng.uniform(size)) ==
          reference::each<double>(size, [&](std::int64_t i) { return doubles.uniform(i); }));
    const reference::draw scaled{rng, 32};
    CHECK(values_of(rng.uniform<float>(-3, 4, size)) ==
          reference::each<float>(size, [&](std::int64_t i) {
            return -3 + double{static_cast<float>(7 * scaled.uniform(i))};
          }));
    const reference::draw flips{rng, 32};
    CHECK(values_of(rng.bernoulli(0.375, size)) ==
          reference::each<bool>(size, [&](std::int64_t i) { return flips.word(i) < 3U << 29; }));
  }
}

TEST_CASE("integers have the documented bits, also where half the words are rejected") {
  CHECK(draws_documented_integers<std::int8_t>(-128, 128));
  CHECK(draws_documented_integers<std::int8_t>(-7, -2, true));
  CHECK(draws_documented_integers<std::int8_t>(5, 6));
  CHECK(draws_documented_integers<std::uint32_t>(0, std::int64_t{1} << 32));
  CHECK(draws_documented_integers<std::uint32_t>(9U, 0x8000000aU));
  CHECK(draws_documented_integers<std::int64_t>(-5, 6));
  CHECK(draws_documented_integers<std::int64_t>(INT64_MIN, 1));
  CHECK(draws_documented_integers<std::int64_t>(INT64_MIN, INT64_MAX, true));
  CHECK(draws_documented_integers<std::int64_t>(3, std::uint64_t{1} << 63));
}

TEST_CASE("normal, lognormal and exponential draws follow the documented formulas") {
  constexpr std::int64_t size = 20'001;
  generator rng = near_a_carry();
  reference::draw next{rng, 32};
  const auto normal = [&](std::int64_t i) { return next.normal(i); };
  CHECK(worst_error(rng.normal<float>(size), normal) < 5e-6);
  next = {rng, 32};
  CHECK(worst_error(rng.exponential<float>(size),
                    [&](std::int64_t i) { return next.exponential(i); }) < 5e-7);
  next = {rng, 64};
  CHECK(worst_error(rng.normal(size), normal) < 1e-14);
  next = {rng, 64};
  CHECK(worst_error(rng.lognormal(-1, 0.5, size),
                    [&](std::int64_t i) { return std::exp(-1 + next.normal(i) / 2); }) < 1e-14);
}

TEST_CASE("the extreme words give finite values") {
  namespace draw = ga::detail::draw;
  CHECK(draw::below_one(~0U) == 1 - 0x1p-24F);
  CHECK(draw::below_one(~0ULL) == 1 - 0x1p-53);
  CHECK(draw::minus_log(~0U) == 0);
  CHECK_FALSE(std::signbit(draw::minus_log(~0U)));
  CHECK(std::fabs(draw::box_muller(0U, 0U).first - std::sqrt(66 * std::numbers::ln2)) < 1e-5);
  CHECK(std::fabs(draw::box_muller(0ULL, 0ULL).first - std::sqrt(130 * std::numbers::ln2)) < 1e-13);
  CHECK(draw::exact_poisson::by_inversion(1 - 0x1p-53, 9.99) < 50);
}

// Worked out from the documentation's rules with Python's integers and its math module.
TEST_CASE("poisson and permutation keep their sequences") {
  using counts = std::vector<std::int64_t>;
  generator rng(2024);
  CHECK(values_of(rng.poisson(3.5, 10)) == counts{2, 3, 1, 3, 3, 3, 3, 5, 1, 4});
  CHECK(values_of(rng.poisson(40, 24)) == counts{43, 44, 37, 32, 35, 49, 44, 39, 37, 38, 38, 32,
                                                 37, 39, 46, 39, 48, 28, 34, 47, 32, 46, 46, 49});
  CHECK(values_of(rng.permutation(10)) == counts{8, 1, 3, 5, 6, 9, 4, 7, 0, 2});
  CHECK(values_of(rng.permutation(1'000'000'000'000)(slice(-3, none))) ==
        counts{404245526646, 135541451115, 654821193407});
}

TEST_CASE("poisson's shortcut through float changes no count") {
  constexpr std::uint64_t seed = 0x1234567800000009;
  // From 10^-3 to 10^8, with as many again on either side of the change of method at 10.
  std::vector<double> rates(60000);
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(rates.size());
    rates[i] = i % 2 == 0 ? std::pow(10, 11 * along - 3) : 30 * along;
  }
  std::vector<std::int64_t> exact(rates.size());
  for (std::size_t i = 0; i < rates.size(); ++i) {
    exact[i] = ga::detail::draw::exact_poisson::count({seed, i}, rates[i]);
  }
  CHECK(same_bytes(generator(seed).poisson(ga::to_gpu(rates)).get(), exact));
}

TEST_CASE("a view of a draw has the values of that view of the stored draw") {
  const auto check_views = [](const auto& lazy) {
    const ga::gpu_array stored = lazy;
    const auto agree = [&](const auto& view) {
      return same_bytes(view(lazy).get(), view(stored).get());
    };
    for (int first = 0; first < 5; ++first) {
      for (const int step : {1, 2, -1}) {
        CAPTURE(first, step);
        CHECK(agree([&](const auto& x) { return x(first, slice(first, none)); }));
        CHECK(agree(
            [&](const auto& x) { return x(slice(), slice(first, first + 128 * step, step)); }));
        CHECK(agree([&](const auto& x) { return x(slice(first, none, step), slice(4, none)); }));
      }
    }
    CHECK(agree([](const auto& x) { return x.transpose(); }));
    CHECK(agree(
        [](const auto& x) { return ga::broadcast_to(x(ga::ellipsis, 3, ga::newaxis), {11, 8}); }));
  };
  generator rng = near_a_carry();
  check_views(rng.uniform<float>({11, 301}));
  check_views(rng.normal<float>({11, 301}));
  check_views(rng.normal({11, 301}));
  check_views(rng.integers<std::uint32_t>(0, 0x80000001U, {11, 301}));
}

TEST_CASE("a draw has the same values wherever it is written") {
  const auto lazy = near_a_carry().normal<float>(1001);
  const auto expected = lazy.get();
  const auto target = ga::empty<float>(1010);
  for (int first = 0; first < 5; ++first) {
    target(slice(first, first + 1001)) = lazy;
    CHECK(same_bytes(target(slice(first, first + 1001)).get(), expected));
    target(slice(first + 1001, first, -1)) = lazy;
    CHECK(same_bytes(target(slice(first + 1001, first, -1)).get(), expected));
  }
  // Doubles make the packs half as long as a block.
  CHECK(std::ranges::equal(ga::gpu_array<double>(lazy).get(), expected));
}

TEST_CASE("a draw beside a division has the same values, also where the division is repeated") {
  const auto lazy = near_a_carry().bernoulli(0.5, 203);
  const auto is_kept = lazy.get();
  std::vector<ga::float16> values;
  values.reserve(203);
  for (int i = 0; i < 203; ++i) values.emplace_back(i % 37);  // 0 by -4 takes the slow way
  const auto x = ga::to_gpu(values);
  for (const int step : {1, 2}) {
    const auto found = eval(where(lazy, x / -4, 1)(slice(0, 203, step))).get();
    for (int i = 0; i < 203; i += step) {
      REQUIRE(float{found.data()[i / step]} ==
              (is_kept.data()[i] ? static_cast<float>(i % 37) / -4 : 1));
    }
  }
}

TEST_CASE("elements past 2^32 have their own blocks") {
  generator rng(5);
  const reference::draw next{rng, 32};
  constexpr std::int64_t size = (std::int64_t{1} << 40) + 3;
  CHECK(values_of(rng.uniform<float>(size)(slice(-11, none))) ==
        reference::each<float>(11, [&](std::int64_t i) { return next.uniform(size - 11 + i); }));
}

TEST_CASE("a draw that needs several launches continues across them", "[large]") {
  generator rng(6);
  const reference::draw next{rng, 32};
  const ga::gpu_array stored = rng.uniform<float>((std::int64_t{1} << 31) + 9);
  constexpr std::int64_t step = 1'000'003;
  const std::vector<float> sampled = stored(slice(none, none, -step)).get();
  CHECK(sampled == reference::each<float>(std::ssize(sampled), [&](std::int64_t i) {
          return next.uniform(stored.size() - 1 - i * step);
        }));
}
