// Runs one block at a time. A thread keeps its fiber only while it waits at a barrier or shuffle.
#include "fiber.hpp"
#include "machine.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace gpuarray::detail {
alignas(16) unsigned char shared_memory[simulator::max_shared_bytes];
}  // namespace gpuarray::detail

namespace simulator {
namespace {

constexpr unsigned lanes = warpSize;
constexpr unsigned unwritten_word = unwritten_byte * 0x01010101U;

enum class waiting { no, at_barrier, at_shuffle, for_cluster };

struct thread_state {
  waiting state;
  fiber* stack;
  const char* file;  // of the barrier
  int line;
  unsigned word;  // offered to the shuffle
};

// Guarded by device_access.
void (*kernel)(const void*);
const void* kernel_context;
unsigned next_thread;
thread_state threads[max_threads_per_block];
unsigned shuffled_words[lanes];
unsigned shuffling_lanes;
fiber* idle_fibers[max_threads_per_block * largest_cluster];
unsigned idle_count;

/// A block of the running cluster, as it last stopped.
struct stopped_block {
  std::vector<thread_state> threads;
  std::vector<unsigned char> shared;
  std::vector<unsigned char> published;  // its shared memory at the last barrier of the cluster
};
stopped_block cluster[largest_cluster];
thread_local unsigned next_cluster_blocks = 1;

std::mutex granting;
std::map<std::pair<int, void (*)()>, int> grants;  // by GPU and kernel

[[noreturn]] void stop(unsigned thread, const char* problem) {
  (void)std::fflush(nullptr);
  (void)std::fprintf(stderr, "simulator: thread %u of block %u %s\n", thread, blockIdx.x, problem);
  for (unsigned i = 0; i < blockDim.x; ++i) {
    const thread_state& other = threads[i];
    if (other.state != waiting::at_barrier || (i > 0 && threads[i - 1].line == other.line))
      continue;
    (void)std::fprintf(stderr, "  thread %u waits at %s:%d\n", i, other.file, other.line);
  }
  std::_Exit(EXIT_FAILURE);
}

void run_threads(fiber& self) {
  for (;;) {
    while (next_thread < blockDim.x) {
      threadIdx.x = next_thread++;
      kernel(kernel_context);
    }
    idle_fibers[idle_count++] = &self;
    self.yield();
  }
}

void wait(thread_state state) {
  threads[threadIdx.x] = state;
  state.stack->yield();
}

void release(unsigned thread) {
  if (threads[thread].state == waiting::no) return;
  threads[thread].state = waiting::no;
  threadIdx.x = thread;
  threads[thread].stack->resume();
}

/// Completes the shuffle that the warp of these threads waits at, if there is one.
bool release_warp(unsigned first, unsigned end) {
  const auto shuffles = [](const thread_state& lane) { return lane.state == waiting::at_shuffle; };
  if (std::none_of(threads + first, threads + end, shuffles)) return false;
  std::fill_n(shuffled_words, lanes, unwritten_word);
  shuffling_lanes = 0;
  for (unsigned i = first; i < end; ++i) {
    if (threads[i].state == waiting::no) continue;
    if (!shuffles(threads[i])) stop(i, "skips a shuffle that its warp waits at");
    shuffled_words[i - first] = threads[i].word;
    shuffling_lanes |= 1U << (i - first);
  }
  for (unsigned i = first; i < end; ++i) release(i);
  return true;
}

/// Completes the block's barrier that the live threads wait at, if there is one.
bool release_barrier() {
  const thread_state* first = nullptr;
  for (unsigned i = 0; i < blockDim.x; ++i) {
    if (threads[i].state == waiting::no) continue;
    if (first == nullptr) first = &threads[i];
    if (threads[i].line != first->line || std::strcmp(threads[i].file, first->file) != 0) {
      stop(i, "does not reach the barrier that others wait at");
    }
  }
  if (first == nullptr || first->state == waiting::for_cluster) return false;
  for (unsigned i = 0; i < blockDim.x; ++i) release(i);
  return true;
}

/// Until the block ends, or waits for its cluster.
void continue_block() {
  do {
    for (unsigned first = 0; first < blockDim.x; first += lanes) {
      while (release_warp(first, std::min(first + lanes, blockDim.x))) {
      }
    }
  } while (release_barrier());
}

void start_block(std::size_t shared_bytes) {
  std::memset(gpuarray::detail::shared_memory, unwritten_byte, shared_bytes);
  next_thread = 0;
  bool any_waits = false;
  while (next_thread < blockDim.x) {
    fiber* stack = idle_count > 0 ? idle_fibers[--idle_count] : new fiber(run_threads);
    stack->resume();
    any_waits = any_waits || threads[threadIdx.x].state != waiting::no;
  }
  if (any_waits) continue_block();
}

/// Its blocks take turns with the one shared memory, from one barrier of the cluster to the next.
void run_cluster(unsigned first, unsigned blocks, std::size_t shared_bytes) {
  unsigned char* shared = gpuarray::detail::shared_memory;
  for (bool is_new = true;; is_new = false) {
    unsigned ended = 0;
    for (unsigned rank = blocks; rank-- > 0;) {
      blockIdx.x = first + rank;
      stopped_block& block = cluster[rank];
      if (is_new) {
        start_block(shared_bytes);
      } else {
        std::copy(block.threads.begin(), block.threads.end(), threads);
        std::memcpy(shared, block.shared.data(), shared_bytes);
        for (unsigned i = 0; i < blockDim.x; ++i) release(i);
        continue_block();
      }
      if (threads[0].state == waiting::no) {
        block.published.clear();
        ++ended;
        continue;
      }
      block.threads.assign(threads, threads + blockDim.x);
      block.shared.assign(shared, shared + shared_bytes);
      std::fill_n(threads, blockDim.x, thread_state{});
    }
    if (ended == blocks) return;
    if (ended > 0) stop(0, "ends while its cluster waits");
    for (unsigned rank = 0; rank < blocks; ++rank) cluster[rank].published = cluster[rank].shared;
  }
}

void run_grid(void (*thread)(const void*), const void* context, dim3 grid, dim3 block,
              std::size_t shared_bytes, unsigned cluster_blocks) {
  const device_access access;
  kernel = thread;
  kernel_context = context;
  gridDim = grid;
  blockDim = block;
  unsigned char* shared = gpuarray::detail::shared_memory;
  __asan_poison_memory_region(shared, max_shared_bytes);
  __asan_unpoison_memory_region(shared, shared_bytes);
  // Backwards, while threads go forwards: a kernel that relies on either order gets a wrong answer.
  for (unsigned index = grid.x / cluster_blocks; index-- > 0;) {
    run_cluster(index * cluster_blocks, cluster_blocks, shared_bytes);
  }
}

}  // namespace

unsigned exchange(unsigned mask, unsigned word, unsigned source) {
  if (mask != 0xffffffffU)
    stop(threadIdx.x, "shuffles with a partial mask, which is not simulated");
  wait({waiting::at_shuffle, &fiber::running(), nullptr, 0, word});
  return shuffled_words[source];
}

unsigned lanes_passing(unsigned mask, unsigned word, unsigned wanted) {
  exchange(mask, word, 0);
  unsigned found = 0;
  for (unsigned i = 0; i < lanes; ++i) found |= shuffled_words[i] == wanted ? 1U << i : 0;
  return found & shuffling_lanes;
}

cudaError_t grant_shared(void (*function)(), int bytes) {
  if (bytes < 0 || bytes > current_card().shared_per_block) return report(cudaErrorInvalidValue);
  const std::lock_guard lock(granting);
  grants[{current_gpu(), function}] = bytes;
  return cudaSuccess;
}

cudaError_t check_shared(void (*function)(), std::size_t bytes) {
  const std::lock_guard lock(granting);
  const auto found = grants.find({current_gpu(), function});
  const int granted = found == grants.end() ? default_shared_bytes : found->second;
  return bytes <= static_cast<std::size_t>(granted) ? cudaSuccess : report(cudaErrorInvalidValue);
}

cudaError_t cluster_next_launch(const cudaLaunchConfig_t& config) {
  const unsigned blocks = config.numAttrs == 1 ? config.attrs->val.clusterDim.x : 1;
  if (current_card().major < 9 || blocks > largest_cluster || config.gridDim.x % blocks != 0) {
    return report(cudaErrorInvalidClusterSize);
  }
  next_cluster_blocks = blocks;
  return cudaSuccess;
}

cudaError_t launch(void (*thread)(const void*), std::shared_ptr<const void> context, dim3 grid,
                   dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  const unsigned cluster_blocks = std::exchange(next_cluster_blocks, 1);
  const bool is_flat = grid.y == 1 && grid.z == 1 && block.y == 1 && block.z == 1;
  if (!is_flat || grid.x == 0 || grid.x > 0x7fffffffU || block.x == 0 ||
      block.x > max_threads_per_block) {
    return report(cudaErrorInvalidConfiguration);
  }
  if (!belongs_to_current_gpu(stream)) return report(cudaErrorInvalidResourceHandle);

  return submit(stream, [=, kept = std::move(context)] {
    run_grid(thread, kept.get(), grid, block, shared_bytes, cluster_blocks);
  });
}

}  // namespace simulator

void __syncthreads(const char* file, int line) {
  using namespace simulator;
  wait({waiting::at_barrier, &fiber::running(), file, line, 0});
}

void __cluster_barrier_wait() {
  using namespace simulator;
  wait({waiting::for_cluster, &fiber::running(), __FILE__, __LINE__, 0});
}

void* __cluster_map_shared_rank(const void* own, unsigned block) {
  using namespace simulator;
  if (cluster[block].published.empty()) stop(threadIdx.x, "reads a block that is not running");
  return cluster[block].published.data() +
         (static_cast<const unsigned char*>(own) - gpuarray::detail::shared_memory);
}
