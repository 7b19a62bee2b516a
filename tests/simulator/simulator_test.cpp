// The simulator's own tests. Expected values follow the CUDA C++ Programming Guide.
#include <cuda_runtime.h>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <thread>
#include <vector>

namespace gpuarray::detail {
extern __shared__ __align__(16) unsigned char shared_memory[];
}  // namespace gpuarray::detail

namespace {

constexpr unsigned all_lanes = 0xffffffffU;
constexpr int unwritten = 0x7b7b7b7b;

int* shared_ints() { return reinterpret_cast<int*>(gpuarray::detail::shared_memory); }
int thread() { return static_cast<int>(threadIdx.x); }

cudaError_t launch(void (*kernel)(int*), int* data, unsigned blocks, unsigned threads,
                   std::size_t shared_bytes = 0) {
  void* arguments[] = {static_cast<void*>(&data)};
  return cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments, shared_bytes);
}

/// Runs a kernel on `count` zeros and returns them, or nothing if a call fails.
std::vector<int> run(void (*kernel)(int*), std::size_t count, unsigned blocks, unsigned threads,
                     std::size_t shared_bytes = 0) {
  const std::size_t bytes = count * sizeof(int);
  std::vector<int> result(count);
  int* data = nullptr;
  const bool worked =
      cudaMalloc(&data, bytes) == cudaSuccess && cudaMemsetAsync(data, 0, bytes) == cudaSuccess &&
      launch(kernel, data, blocks, threads, shared_bytes) == cudaSuccess &&
      cudaMemcpy(result.data(), data, bytes, cudaMemcpyDeviceToHost) == cudaSuccess &&
      cudaFree(data) == cudaSuccess;
  return worked ? result : std::vector<int>{};
}

void sum_thread_numbers(int* total) {
  int value = thread();
  for (int bits = 16; bits > 0; bits /= 2) value += __shfl_xor_sync(all_lanes, value, bits);
  if (thread() % 32 == 0) shared_ints()[thread() / 32] = value;
  __syncthreads();
  if (thread() >= 32) return;
  value = shared_ints()[thread()];
  for (unsigned step = 16; step > 0; step /= 2) value += __shfl_down_sync(all_lanes, value, step);
  if (thread() == 0) atomicAdd(total, value);
}

}  // namespace

TEST_CASE("every thread of every block runs once") {
  const auto count = [](int* out) { ++out[blockIdx.x * blockDim.x + threadIdx.x]; };
  CHECK(run(count, 21, 3, 7) == std::vector<int>(21, 1));
}

TEST_CASE("a barrier shows each thread the writes of the others") {
  const auto reverse = [](int* out) {
    shared_ints()[thread()] = thread();
    __syncthreads();
    out[thread()] = shared_ints()[3 - thread()];
  };
  CHECK(run(reverse, 4, 1, 4, 16) == std::vector{3, 2, 1, 0});
}

TEST_CASE("a block reduction works from several host threads at once") {
  std::vector<int> other;
  std::thread worker([&] { other = run(sum_thread_numbers, 1, 20, 1024, 128); });
  const std::vector<int> own = run(sum_thread_numbers, 1, 30, 1024, 128);
  worker.join();
  CHECK(other == std::vector{20 * 1023 * 1024 / 2});
  CHECK(own == std::vector{30 * 1023 * 1024 / 2});
}

TEST_CASE("shuffles stay within their group of lanes") {
  const auto up = [](int* out) { out[thread()] = __shfl_up_sync(all_lanes, thread(), 1, 4); };
  const auto down = [](int* out) { out[thread()] = __shfl_down_sync(all_lanes, thread(), 2, 4); };
  const auto pick = [](int* out) { out[thread()] = __shfl_sync(all_lanes, thread(), 5, 4); };
  const auto swap = [](int* out) { out[thread()] = __shfl_xor_sync(all_lanes, thread(), 4, 4); };
  CHECK(run(up, 8, 1, 8) == std::vector{0, 0, 1, 2, 4, 4, 5, 6});
  CHECK(run(down, 8, 1, 8) == std::vector{2, 3, 2, 3, 6, 7, 6, 7});
  CHECK(run(pick, 8, 1, 8) == std::vector{1, 1, 1, 1, 5, 5, 5, 5});
  CHECK(run(swap, 8, 1, 8) == std::vector{0, 1, 2, 3, 0, 1, 2, 3});
}

TEST_CASE("atomics return the old value") {
  const auto update = [](int* out) {
    atomicMin(out, -thread());
    atomicMax(out + 1, thread());
    if (atomicCAS(out + 2, 0, 7) == 0) atomicAdd(out + 3, 1);
  };
  CHECK(run(update, 4, 2, 10) == std::vector{-9, 9, 7, 1});
}

TEST_CASE("what nothing wrote is not zero") {
  const auto read_shared = [](int* out) {
    out[blockIdx.x] = shared_ints()[0];
    shared_ints()[0] = 0;
  };
  CHECK(run(read_shared, 2, 2, 1, 4) == std::vector{unwritten, unwritten});
  const auto read_absent_lane = [](int* out) { *out = __shfl_down_sync(all_lanes, 0, 1); };
  CHECK(run(read_absent_lane, 1, 1, 1) == std::vector{unwritten});

  int* data = nullptr;
  int value = 0;
  REQUIRE(cudaMalloc(&data, sizeof value) == cudaSuccess);
  CHECK(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  CHECK(value == unwritten);
  CHECK(cudaFree(data) == cudaSuccess);
}

TEST_CASE("calls that CUDA refuses return its errors") {
  CHECK(launch(sum_thread_numbers, nullptr, 0, 32) == cudaErrorInvalidConfiguration);
  CHECK(launch(sum_thread_numbers, nullptr, 1, 1025) == cudaErrorInvalidConfiguration);
  CHECK(launch(sum_thread_numbers, nullptr, 1, 32, 49153) == cudaErrorInvalidValue);
  int host[2] = {};
  CHECK(cudaMemcpy(host, host + 1, sizeof(int), cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  int* data = nullptr;
  CHECK(cudaMalloc(&data, std::size_t{1} << 60) == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a kernel has the card's shared memory only once it is granted", "[cards]") {
  int most = 0;
  REQUIRE(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0) == cudaSuccess);
  const auto bytes = static_cast<std::size_t>(most);
  void (*kernel)(int*) = [](int* out) { *out = shared_ints()[0]; };
  const auto grant = [&](int asked) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, asked);
  };
  if (most > 48 << 10) CHECK(launch(kernel, nullptr, 1, 1, bytes) == cudaErrorInvalidValue);
  CHECK(grant(most + 1) == cudaErrorInvalidValue);
  CHECK(grant(most) == cudaSuccess);
  CHECK(run(kernel, 1, 1, 1, bytes) == std::vector{unwritten});
  CHECK(launch(kernel, nullptr, 1, 1, bytes + 1) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
}

TEST_CASE("a delayed stream runs only as far as something waits for it") {
  int* data = nullptr;
  cudaStream_t slow = nullptr;
  cudaEvent_t cleared = nullptr;
  REQUIRE(cudaMalloc(&data, sizeof(int)) == cudaSuccess);
  REQUIRE(cudaStreamCreateWithFlags(&slow, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaEventCreate(&cleared) == cudaSuccess);
  const auto value = [&] {
    int result = 1;
    cudaMemcpy(&result, data, sizeof result, cudaMemcpyDeviceToHost);
    return result;
  };
  simulator::delay(slow);
  cudaMemsetAsync(data, 0, sizeof(int), slow);
  cudaEventRecord(cleared, slow);
  cudaMemsetAsync(data, 0xff, sizeof(int), slow);
  CHECK(value() == unwritten);
  CHECK(cudaEventQuery(cleared) == cudaErrorNotReady);
  cudaStreamWaitEvent(nullptr, cleared, 0);
  CHECK(value() == 0);
  cudaStreamSynchronize(slow);
  CHECK(value() == -1);
  cudaEventDestroy(cleared);
  cudaStreamDestroy(slow);
  cudaFree(data);
}

// The cases below end the program. CMakeLists.txt runs each alone and checks its message.

TEST_CASE("a barrier on two paths", "[.]") {
  const auto kernel = [](int* /*out*/) {
    if (thread() == 0) {  // NOLINT(bugprone-branch-clone)
      __syncthreads();
    } else {
      __syncthreads();
    }
  };
  run(kernel, 1, 1, 2);
}

TEST_CASE("a lane that skips a shuffle", "[.]") {
  const auto kernel = [](int* out) {
    if (thread() != 0) *out = __shfl_sync(all_lanes, 1, 1);
    __syncthreads();
  };
  run(kernel, 1, 1, 32);
}

TEST_CASE("a write past shared memory", "[.]") {
  run([](int* /*out*/) { shared_ints()[thread()] = 1; }, 1, 1, 4, 12);
}

TEST_CASE("a write past device memory", "[.]") {
  run([](int* out) { out[thread()] = 1; }, 3, 1, 4);
}

TEST_CASE("a write to freed memory", "[.]") {
  int* data = nullptr;
  REQUIRE(cudaMalloc(&data, sizeof(int)) == cudaSuccess);
  REQUIRE(cudaFreeAsync(data, nullptr) == cudaSuccess);
  launch([](int* out) { *out = 1; }, data, 1, 1);
}

TEST_CASE("a misaligned vector access", "[.]") {
  run([](int* out) { *reinterpret_cast<int4*>(out + 8) = *reinterpret_cast<int4*>(out + 1); }, 12,
      1, 1);
}

TEST_CASE("a host read of device memory", "[.]") {
  int* data = nullptr;
  REQUIRE(cudaMalloc(&data, sizeof(int)) == cudaSuccess);
  CHECK(*data == unwritten);
}
