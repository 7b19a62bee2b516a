// The kernel for all work that is not a statement or a reduction.
//
// A task is a struct of arguments, with an overload of `run_thread` beside it in the same header.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

/// The size of a task's blocks: its `threads_per_block`, if it names one.
template <class Arguments>
inline constexpr int task_threads = block_threads;
template <class Arguments>
  requires(Arguments::threads_per_block > 0)
inline constexpr int task_threads<Arguments> = Arguments::threads_per_block;

/// Its `resident_blocks` limits a thread's registers, so that a multiprocessor holds that many.
template <class Arguments>
inline constexpr int task_residents = 0;
template <class Arguments>
  requires(Arguments::resident_blocks > 0)
inline constexpr int task_residents<Arguments> = Arguments::resident_blocks;

#if defined(__CUDACC__)

inline namespace GPUARRAY_DETAIL_COMPILER {

template <class Arguments>
__global__ void __launch_bounds__(task_threads<Arguments>, task_residents<Arguments>)
    task_kernel(const GPUARRAY_DETAIL_GRID_CONSTANT Arguments arguments) {
  run_thread(arguments);
}

}  // namespace GPUARRAY_DETAIL_COMPILER

#endif

}  // namespace gpuarray::detail
