#include <gpuarray/runtime/spare_blocks.hpp>

#include <catch2/catch_test_macros.hpp>

TEST_CASE("a spare block serves its own size once, and the oldest makes room") {
  constexpr std::size_t room = gpuarray::detail::spare_policy::blocks;
  std::array<char, room + 1> memory{};
  gpuarray::detail::spare_blocks spares;
  const auto keep = [&](std::size_t index) -> void* {
    return spares.keep(&memory[index], index % 2 == 0 ? 100 : 200);
  };
  const auto block = [&](std::size_t index) -> void* { return &memory[index]; };
  for (std::size_t index = 0; index < room; ++index) REQUIRE(keep(index) == nullptr);
  CHECK(keep(room) == block(0));
  CHECK(spares.take(150) == nullptr);
  CHECK(spares.take(200) == block(room - 1));
  CHECK(spares.take(200) == block(room - 3));
  for (std::size_t index = 1; index <= room; ++index) {
    if (index != room - 1 && index != room - 3) CHECK(spares.take_oldest() == block(index));
  }
  CHECK(spares.take_oldest() == nullptr);
}
