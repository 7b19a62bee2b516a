// Launches work that is not one result for each element: a task, or a functor for each index. The
// caller holds an `array_use` for each array behind their pointers that it did not just allocate.
#pragma once

#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/kernel/for_each.hpp>
#include <gpuarray/kernel/in_groups.hpp>
#include <gpuarray/platform/thread_pool.hpp>
#include <gpuarray/runtime/array_use.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// The elements of an array, as kernels of type `K` read them.
template <class K>
stored_t<K>* elements_of(const array_ref& array) {
  return reinterpret_cast<stored_t<K>*>(array.data());
}

struct for_each_options {
  /// How many indices one CPU thread takes at a time.
  std::int64_t cpu_grain = 16384;
  /// The threads of a smaller grid take several indices each.
  std::int64_t most_blocks = INT32_MAX;
};

/// The CPU takes the indices in order, on one thread.
inline constexpr for_each_options cpu_in_order{INT64_MAX};

/// A thread takes `grain` indices at a time.
template <class Body>
void for_each_on_cpu(std::int64_t count, const Body& body, std::int64_t grain) {
  run_or_record([count, body, grain] {
    parallel_for(divide_up(count, grain), [&](std::int64_t task) {
      const std::int64_t first = task * grain;
      const std::int64_t last = first + std::min(grain, count - first);
      for (std::int64_t index = first; index < last; ++index) body(index);
    });
  });
  count_kernel();
}

template <class Body>
void for_each_index(device where, std::int64_t count, const Body& body,
                    for_each_options options = {}) {
  if (count == 0) return;
  if (where.is_cpu()) return for_each_on_cpu(count, body, options.cpu_grain);
  launch_task(where, for_each_arguments<Body>{count, body},
              std::min(divide_up(count, block_threads), options.most_blocks));
  count_kernel();
}

/// For a body that reads and then writes: see kernel/in_groups.hpp.
template <class Body>
void run_in_groups(device where, const in_groups<Body>& work, for_each_options options = {}) {
  if (work.count == 0) return;
  if (where.is_cpu()) return for_each_on_cpu(work.count, work, options.cpu_grain);
  launch_task(where, work,
              std::max<std::int64_t>(divide_up(work.count, block_threads * Body::group_size),
                                     screens_indices<Body> ? screening_blocks : 1));
  count_kernel();
}

}  // namespace gpuarray::detail
