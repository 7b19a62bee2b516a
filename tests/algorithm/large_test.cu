// More elements than 32 bits can count. The answers are in closed form.
#include "support.hpp"

namespace {
constexpr std::int64_t past_int32 = (std::int64_t{1} << 31) + 10;
}  // namespace

TEST_CASE("a cumsum of 2^25 float ones reaches 2^25", "[large]") {
  CHECK(cumsum(ga::ones<float>(1 << 25))(-1).item() == 0x1p25F);
  CHECK(cumsum(ga::ones<float>({1 << 25, 2}), 0)(-1, 1).item() == 0x1p25F);
}

TEST_CASE("scans and selections count past 2^31", "[large]") {
  const auto flags = ga::ones<bool>(past_int32);
  flags(5).set({false});
  CHECK(values_of(cumsum(flags)(slice(-2, none))) == longs{past_int32 - 2, past_int32 - 1});
  CHECK(values_of(cumsum(flags.reshape({-1, 2}), 0)(-1)) ==
        longs{past_int32 / 2, past_int32 / 2 - 1});
  const auto places = flatnonzero(flags);
  CHECK(places.size() == past_int32 - 1);
  CHECK(places(-1).item() == past_int32 - 1);
}

TEST_CASE("sorts and histograms count past 2^31", "[large]") {
  const auto a = ga::ones<float>(past_int32);
  a(3).set({2.F});
  a(-1).set({-1.F});
  CHECK(values_of(histogram(a, 3).first) == longs{1, 0, past_int32 - 1});
  const auto sorted = sort(a);
  CHECK(values_of(sorted(slice(none, 2))) == floats{-1, 1});
  CHECK(values_of(searchsorted(sorted, ga::to_gpu({1.F, 2.F}))) == longs{1, past_int32 - 1});
  CHECK(values_of(topk(-a, 2).second) == longs{past_int32 - 1, 0});
  CHECK(quantile(a, 0).item() == -1);
  CHECK(sort(a.reshape({-1, 2}))(-1, 0).item() == -1);
}
