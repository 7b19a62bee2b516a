// The part of libcuda that loads and launches what src/nvrtc.cpp has built.
#include "../include/simulator/launch.hpp"
#include "card.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <driver_types.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vector_types.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace {

std::mutex granting;
std::map<const void*, int> grants;

int shared_granted_to(const void* kernel) {
  const std::lock_guard lock(granting);
  const auto found = grants.find(kernel);
  return found == grants.end() ? simulator::default_shared_bytes : found->second;
}

}  // namespace

/// How many libraries have been unloaded. Tests find it with dlsym.
int simulated_unloads = 0;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = nullptr;
  return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* /*options*/,
                           void** /*values*/, unsigned /*count*/, CUlibraryOption* /*more*/,
                           void** /*their_values*/, unsigned /*their_count*/) {
  std::uint64_t length = 0;
  std::memcpy(&length, image, sizeof length);
  // It stays open, because the loader would take a later file with its number for the same one.
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, static_cast<const char*>(image) + sizeof length, length) < 0) {
    return CUDA_ERROR_INVALID_IMAGE;
  }
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  *library = static_cast<CUlibrary>(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  return *library != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  *kernel = static_cast<CUkernel>(dlsym(library, (std::string("simulated_") + name).c_str()));
  return *kernel != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

// The code stays, since the loader would take a later file for the same one.
CUresult cuLibraryUnload(CUlibrary /*library*/) {
  ++simulated_unloads;
  return CUDA_SUCCESS;
}

// Kernels can use the variable, but the runtime's copies take it for host memory.
CUresult cuLibraryGetGlobal(CUdeviceptr* pointer, size_t* bytes, CUlibrary library,
                            const char* name) {
  void* const address = dlsym(library, name);
  Dl_info place{};
  void* symbol = nullptr;
  if (address == nullptr || dladdr1(address, &place, &symbol, RTLD_DL_SYMENT) == 0) {
    return CUDA_ERROR_NOT_FOUND;
  }
  *pointer = reinterpret_cast<CUdeviceptr>(address);
  *bytes = static_cast<const ElfW(Sym)*>(symbol)->st_size;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel /*kernel*/,
                              CUdevice /*device*/) {
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice /*device*/) {
  if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) return CUDA_SUCCESS;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
      value > simulator::current_card().shared_per_block) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const std::lock_guard lock(granting);
  grants[kernel] = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** /*extra*/) {
  if (shared_bytes > static_cast<unsigned>(shared_granted_to(kernel)))
    return CUDA_ERROR_INVALID_VALUE;
  using launcher = cudaError_t (*)(dim3, dim3, void**, std::size_t, cudaStream_t);
  return static_cast<CUresult>(reinterpret_cast<launcher>(kernel)(
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, parameters, shared_bytes, stream));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction kernel, void** parameters,
                          void** extra) {
  const cudaError_t status =
      simulator::cluster_next_launch(*reinterpret_cast<const cudaLaunchConfig_t*>(config));
  if (status != cudaSuccess) return static_cast<CUresult>(status);
  return ::cuLaunchKernel(kernel, config->gridDimX, config->gridDimY, config->gridDimZ,
                          config->blockDimX, config->blockDimY, config->blockDimZ,
                          config->sharedMemBytes, config->hStream, parameters, extra);
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  *function = reinterpret_cast<CUfunction>(kernel);
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction /*kernel*/,
                                            const CUlaunchConfig* /*config*/) {
  *blocks = simulator::largest_cluster;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
