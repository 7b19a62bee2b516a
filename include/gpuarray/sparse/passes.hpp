// Runs the vector passes of kernel/sparse/ on either device.
#pragma once

#include <gpuarray/backend/cpu/loop.hpp>
#include <gpuarray/kernel/sparse/vector_pass.hpp>
#include <gpuarray/sparse/lent.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

struct vector_pass_policy {
  /// One block adds up the sums of all tiles, while the rest of the GPU waits.
  static constexpr std::int64_t most_tiles = 8192;
  /// Enough for a CPU thread to outweigh waking it.
  static constexpr std::int64_t cpu_tile = 1 << 15;
  /// Sums that a CPU thread keeps apart, so that no addition waits for the one before.
  static constexpr int cpu_chains = 4;
};

template <class Body>
GPUARRAY_DETAIL_CPU_LOOP typename Body::sums run_cpu_tile(Body body, std::int64_t first,
                                                          std::int64_t end) {
  constexpr int chains = vector_pass_policy::cpu_chains;
  typename Body::sums totals[chains] = {};
  for (; first + chains <= end; first += chains) {
    for (int chain = 0; chain < chains; ++chain) body(first + chain, totals[chain]);
  }
  for (; first < end; ++first) body(first, totals[0]);
  for (int chain = 1; chain < chains; ++chain) totals[0] = totals[0] + totals[chain];
  return totals[0];
}

/// The tiles do not depend on the GPU or on the number of threads, and so the sums do not.
template <class K>
class pass_runner {
 public:
  explicit pass_runner(device where) : where_(where) {}

  device where() const { return where_; }

  template <class Body>
  void run(std::int64_t count, const Body& body) {
    where_.is_cpu() ? run_on_cpu(count, body) : run_on_gpu(count, body);
  }

  template <class Body>
  void run_on_gpu(std::int64_t count, const Body& body) {
    const std::int64_t most_tiles = Body::has_sums ? vector_pass_policy::most_tiles : INT32_MAX;
    const std::int64_t tile = divide_up(count, most_tiles * block_threads) * block_threads;
    using sums = typename Body::sums;
    static_assert(sizeof(sums) <= 2 * sizeof(pass_sums<K>));
    if (Body::has_sums && ticket_.size() == 0) {
      of_tiles_ = empty_on<pass_sums<K>>(where_, 2 * most_tiles);
      ticket_ = zeros_on<uint32>(where_, 1);
    }
    launch_task(
        where_,
        vector_pass<Body>{body, count, tile, runs_backwards_,
                          reinterpret_cast<sums*>(to_write(of_tiles_).get()), to_write(ticket_)},
        divide_up(count, tile), Body::has_sums ? block_threads * sizeof(sums) : 0);
    runs_backwards_ = !runs_backwards_;
    count_kernel();
  }

 private:
  template <class Body>
  static void run_on_cpu(std::int64_t count, Body body) {
    constexpr std::int64_t tile = vector_pass_policy::cpu_tile;
    const subnormal_scope scope;
    if (!body.begin()) return;
    using sums = typename Body::sums;
    std::vector<sums> of_tiles(static_cast<std::size_t>(divide_up(count, tile)));
    parallel_for(std::ssize(of_tiles), [&](std::int64_t each) {
      of_tiles.data()[each] = run_cpu_tile(body, each * tile, std::min(count, (each + 1) * tile));
    });
    if constexpr (Body::has_sums) {
      sums total{};
      for (const sums& each : of_tiles) total = total + each;
      body.finish(total);
    }
    count_kernel();
  }

  device where_;
  gpu_array<pass_sums<K>> of_tiles_;
  gpu_array<uint32> ticket_;
  bool runs_backwards_ = false;
};

}  // namespace gpuarray::detail
