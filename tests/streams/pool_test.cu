// The pool's controls, and running out of memory.
#include "support.hpp"

#include <functional>
#include <memory>
#include <new>

namespace {

/// Grants a number of requests, refuses the next `refusals`, and then grants again.
class rationed : public ga::allocator {
 public:
  void* allocate(std::size_t bytes, cudaStream_t /*stream*/) override {
    if (grants-- <= 0 && refusals-- > 0) {
      if (refusals % 2 == 0) throw std::bad_alloc();
      return nullptr;
    }
    void* block = nullptr;
    if (on_cpu_) {
      block = ::operator new(bytes, std::align_val_t{64});
    } else if (cudaMalloc(&block, bytes) != cudaSuccess) {
      return nullptr;
    }
    live_bytes += bytes;
    return block;
  }

  void deallocate(void* block, std::size_t bytes, cudaStream_t stream) noexcept override {
    live_bytes -= bytes;
    if (on_cpu_) return ::operator delete(block, std::align_val_t{64});
    cudaStreamSynchronize(stream);
    cudaFree(block);
  }

  int grants = 0;
  int refusals = 0;
  std::size_t live_bytes = 0;

 private:
  bool on_cpu_ = ga::current_device().is_cpu();
};

}  // namespace

TEST_CASE("the pool reports its use and its peak, and keeps to a limit") {
  const ga::memory_pool pool;
  const std::int64_t base = pool.usage().in_use;
  pool.reset_peak();
  auto a = ga::empty<int>(100);
  (void)ga::empty<int>(50);
  CHECK(pool.usage().in_use == base + 400);
  CHECK(pool.usage().peak == base + 600);
  CHECK_FALSE(pool.usage().limit);

  pool.set_limit(base + 500);
  CHECK_REFUSES(pool.set_limit(-1), value_error, "-1");
  CHECK(pool.usage().limit == base + 500);
  CHECK_REFUSES(ga::empty<int>(26), out_of_memory, "104 bytes", "limit");
  CHECK_NOTHROW(ga::empty<int>(25));
  pool.set_limit(std::nullopt);
  CHECK(ga::empty<int>(26).size() == 26);
}

TEST_CASE("trim gives back what the pool had kept", "[hardware]") {
  constexpr std::int64_t bytes = 256 << 20;
  const ga::memory_pool pool;
  run_on(ga::stream(), [] { (void)ga::zeros<char>(bytes); });
  ga::synchronize();
  CHECK(pool.usage().reserved >= bytes);
  pool.trim();
  CHECK(pool.usage().reserved < bytes);
}

TEST_CASE("small blocks are used again in order, and trim gives them back too", "[hardware]") {
  constexpr std::int64_t count = 1 << 20;
  const ga::memory_pool pool;
  pool.trim();
  const std::int64_t before = pool.usage().reserved;
  {
    std::vector<ga::gpu_array<int>> all;
    all.reserve(40);
    for (int each = 0; each < 40; ++each) all.emplace_back(ga::full<int>(count, each) + 1);
    for (std::size_t each = 0; each < all.size(); ++each) {
      CHECK(all[each](count - 1).item() == static_cast<int>(each) + 1);
    }
  }
  pool.trim();
  CHECK(pool.usage().reserved <= before);
}

TEST_CASE("work goes on after a request that is far too large", "[fault]") {
  CHECK_REFUSES(ga::empty<char>(std::int64_t{1} << 60), out_of_memory, "1152921504606846976",
                "arrays hold");
  CHECK(sum(counting(10)).item() == 45);
}

TEST_CASE("a failed allocation is tried again, and a buffer keeps its allocator") {
  auto source = std::make_shared<rationed>();
  const std::weak_ptr<rationed> watcher = source;
  source->refusals = 1;
  ga::gpu_array<int> a;
  {
    const allocator_scope hook(std::move(source));
    a = counting(3);
  }
  REQUIRE_FALSE(watcher.expired());
  CHECK(watcher.lock()->live_bytes == 12);
  CHECK(values_of(a + 1) == ints{1, 2, 3});
  a = {};
  CHECK(watcher.expired());
}

TEST_CASE("whichever allocation fails, nothing leaks and no array changes") {
  const std::int64_t before = ga::stats().bytes_in_use;
  const auto source = std::make_shared<rationed>();
  const ga::stream other;
  int granted = 0;
  for (int failures = 1; failures > 0; ++granted) {
    CAPTURE(granted);
    failures = 0;
    {
      auto a = counting({3, 3});
      const auto long_array = counting(300000);
      ga::gpu_array<std::int64_t> total = sum(a);
      const std::function<void()> statements[] = {
          [&] { a = a + a.transpose(); },
          [&] { a(0) += a(slice(), 0); },
          [&] { a.transpose().set(ints{1, 2, 3, 4, 5, 6, 7, 8, 9}); },
          [&] { a(slice(), 1).set_async(flip(a(0)).get_async()); },
          [&] { total = sum(long_array); },
          [&] { run_on(other, [&] { a = ga::concatenate({a, a})(slice(1, 4)).copy(); }); },
          [&] { ga::capture([&] { a = ga::eval(a + 1) + a.transpose(); })(); },
      };
      const allocator_scope hook(source);
      source->grants = granted;
      source->refusals = 2;
      for (const auto& statement : statements) {
        const table old_a = table_of(a);
        const std::int64_t old_total = total.item();
        try {
          statement();
        } catch (const ga::out_of_memory&) {
          ++failures;
          CHECK(table_of(a) == old_a);
          CHECK(total.item() == old_total);
          statement();
        }
      }
      // Worked by hand: rows {1 7 7} {2 4 8} {3 1 9} before the last two statements.
      CHECK(values_of(a) == ints{5, 8, 10, 8, 3, 17, 10, 17, 15});
      CHECK(total.item() == std::int64_t{299999} * 300000 / 2);
    }
    CHECK(source->live_bytes == 0);
    CHECK(ga::stats().bytes_in_use == before);
  }
  CHECK(granted > 8);
}
