// The task that reads for several indices before it writes for any, which hides the memory's
// latency. Its body has
//   group_size            how many indices a thread takes;
//   read(index)           what `write` needs. All the threads of a block call it together;
//   write(index, item).
// If it also has `screen_indices()`, that runs first, and the grid has enough blocks for it.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/indexing/screen.hpp>

namespace gpuarray::detail {

template <class Body>
struct in_groups {
  GPUARRAY_DETAIL_NAMED("in_groups.hpp", "", in_groups, code_argument<Body>);
  int64 count;
  Body body;

  GPUARRAY_DETAIL_INLINE void operator()(int64 index) const { body.write(index, body.read(index)); }
};

#if defined(__CUDACC__)

template <class Body>
GPUARRAY_DETAIL_DEVICE void run_thread(const in_groups<Body>& args) {
  if constexpr (screens_indices<Body>) args.body.screen_indices();
  constexpr int size = Body::group_size;
  constexpr int share = size * block_threads;
  const int64 start = int64{blockIdx.x} * share;
  const int64 left = args.count - start;
  if (left <= 0) return;
  const int count = left < share ? static_cast<int>(left) : share;
  const auto own = static_cast<int>(threadIdx.x);
  decltype(args.body.read(0)) items[size];
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < size; ++i) {
    const int wanted = own + i * block_threads;
    items[i] = args.body.read(start + (wanted < count ? wanted : count - 1));
  }
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < size; ++i) {
    const int wanted = own + i * block_threads;
    if (wanted < count) args.body.write(start + wanted, items[i]);
  }
}

#endif

}  // namespace gpuarray::detail
