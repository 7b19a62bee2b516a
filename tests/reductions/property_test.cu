// Reductions of random views over random axes, against plain loops.
#include "reference.hpp"

namespace {

constexpr long double float_rounding = 6e-8L;

void check_against_loops(const ga::gpu_array<float>& x, const std::vector<float>& values,
                         const ga::axes& along) {
  const grouping expected(values, x.shape(), along);
  const auto totals = sum(x, along);
  REQUIRE(totals.shape() == expected.extents);
  REQUIRE(is_near(totals, expected.each(plain_sum), float_rounding));
  REQUIRE(is_near(var(x, along), expected.each(plain_variance), 2 * float_rounding));
  if (values.empty()) return;
  REQUIRE(is_exactly(argmax(x, along), expected.each([](const reals& v) {
    return std::ranges::max_element(v) - v.begin();
  })));
}

/// The squared distances between all pairs of two sets, which take one kernel and no temporary.
void check_distances(std::int64_t points, std::int64_t centres, std::int64_t length) {
  CAPTURE(points, centres, length);
  dice random(2);
  const std::vector<float> p = coarse_values(random, product_of({points, length}));
  const std::vector<float> c = coarse_values(random, product_of({centres, length}));
  reals expected(static_cast<std::size_t>(points * centres));
  for (std::int64_t pair = 0; pair < points * centres; ++pair) {
    const float* point = p.data() + pair / centres * length;
    const float* centre = c.data() + pair % centres * length;
    long double total = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      const long double difference = point[i] - centre[i];
      total += difference * difference;
    }
    expected[static_cast<std::size_t>(pair)] = total;
  }
  const auto gaps = ga::to_gpu(p, {points, 1, length}) - ga::to_gpu(c, {centres, length});
  ga::gpu_array<float> distances;
  const ga::statistics before = ga::stats();
  CHECK(cost_of([&] { distances = sum(square(gaps), 2); }) == cost{1, 1});
  CHECK(ga::stats().bytes_allocated - before.bytes_allocated == distances.nbytes());
  CHECK(is_near(distances, expected, float_rounding));
}

}  // namespace

TEST_CASE("reductions of random views match plain loops") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    dice random(seed);
    const int rank = static_cast<int>(random.among({0, 1, 2, 2, 2, 3, 3, 3, 4, 5, 8}));
    const placement where(random, random_shape(random, rank, random.among({300, 5000, 40000})),
                          random.one_in(3), false);
    ga::axes along;
    for (int axis = 0; axis < rank; ++axis) {
      if (random.one_in(2)) along.push_back(random.one_in(2) ? axis : axis - rank);
    }
    random.shuffle(along);
    CAPTURE(seed, where, along);
    const std::vector<float> memory = coarse_values(random, where.end());
    std::vector<float> values;
    for (const std::size_t index : where.indices()) values.push_back(memory[index]);
    check_against_loops(where.in(ga::to_gpu(memory)), values, along);
  }
}

TEST_CASE("reductions that are shared among blocks match plain loops", "[cards]") {
  dice random(1);
  const std::vector<ga::shape> shapes{{2, 150001}, {150001, 2}, {50021, 3},    {601, 523},
                                      {7, 40009},  {9001, 37},  {3, 20011, 5}, {131, 7, 301}};
  for (const ga::shape& extents : shapes) {
    std::vector<float> values = coarse_values(random, product_of(extents));
    const auto x = ga::to_gpu(values, extents);
    const std::vector<float> backwards(values.rbegin(), values.rend());
    for (const ga::axes& along : std::vector<ga::axes>{0, 1, {0, -1}}) {
      CAPTURE(extents, along);
      check_against_loops(x, values, along);
      REQUIRE(is_near(sum(flip(x), along), grouping(backwards, extents, along).each(plain_sum),
                      float_rounding));
    }
  }
}

TEST_CASE("short rows are loaded as words only where they are aligned and whole") {
  dice random(4);
  constexpr std::int64_t rows = 37;
  const std::pair<int, int> windows[] = {{0, 8}, {4, 8}, {1, 8}, {8, 12}, {4, 16}, {4, 4}, {2, 4}};
  for (const std::int64_t pitch : {20, 21}) {
    const std::vector<float> memory = coarse_values(random, product_of({rows, pitch}));
    for (const auto& [first, length] : windows) {
      CAPTURE(pitch, first, length);
      std::vector<float> values;
      values.reserve(memory.size());
      for (std::int64_t i = 0; i < rows * length; ++i) {
        values.push_back(memory.data()[i / length * pitch + first + i % length]);
      }
      check_against_loops(ga::to_gpu(memory, {rows, pitch})(slice(), slice(first, first + length)),
                          values, 1);
    }
  }
}

TEST_CASE("long rows of narrow elements may start anywhere in a word") {
  // The pitch is odd, so the rows meet every misalignment. The last ends with its memory.
  constexpr std::int64_t rows = 17;
  for (const std::int64_t length : {4096, 4127, 4159}) {
    CAPTURE(length);
    const std::int64_t pitch = (length + 2) | 1;
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(rows * pitch));
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::uint8_t>(i * i % 251);
    std::vector<std::int16_t> weights(static_cast<std::size_t>(length + 1));
    std::iota(weights.begin(), weights.end(), std::int16_t{-1000});
    reals totals(rows);
    for (std::int64_t i = 0; i < rows * length; ++i) {
      const std::uint8_t byte = bytes.data()[(i / length + 1) * pitch - length + i % length];
      totals.data()[i / length] += byte ^ weights.data()[1 + i % length];
    }
    const auto x = ga::to_gpu(bytes, {rows, pitch})(slice(), slice(-length, none));
    CHECK(is_exactly(sum(x ^ ga::to_gpu(weights)(slice(1, none)), 1), totals));
  }
}

TEST_CASE("a reduction fuses its input, with broadcasting") {
  for (std::int64_t length = 1; length <= 9; ++length) check_distances(1003, 11, length);
}

TEST_CASE("a thread takes a series of short results") {
  check_distances(35'503, 37, 3);
  check_distances(21'503, 37, 8);
  dice random(5);
  const ga::shape extents{530'003, 5};
  const std::vector<float> values = coarse_values(random, product_of(extents));
  CHECK(is_near(sum(ga::to_gpu(values, extents), 1), grouping(values, extents, 1).each(plain_sum),
                float_rounding));
}

TEST_CASE("a thread takes the longest series of short results", "[large]") {
  for (const std::int64_t length : {2, 4, 7, 8}) check_distances(131'101, 65, length);
  check_distances(37, 230'003, 3);
  dice random(6);
  for (const ga::shape& extents : {ga::shape{2'100'001, 3}, ga::shape{6, 1'100'003}}) {
    const std::vector<float> values = coarse_values(random, product_of(extents));
    check_against_loops(ga::to_gpu(values, extents), values, extents[0] < extents[1] ? 0 : 1);
  }
}

TEST_CASE("results repeat bit for bit, at any address and with any number of threads") {
  dice random(3);
  std::vector<double> values(700'001);
  for (double& value : values) value = std::ldexp(static_cast<double>(random.bits()), -64) - 0.5;
  const auto x = ga::to_gpu(values);
  const auto shifted = ga::empty<double>(values.size() + 1)(slice(1, none));
  shifted.set(values);
  const double first = sum(x).item();
  const int threads = ga::cpu_threads();
  for (const int count : {1, 3, 7}) {
    ga::set_cpu_threads(count);
    CHECK(sum(x).item() == first);
    CHECK(sum(shifted).item() == first);
  }
  ga::set_cpu_threads(threads);
  CHECK(is_near(sum(x), {plain_sum({values.begin(), values.end()})}, 1e-13L));
}
