// What nvcc gives every .cu file, for a plain C++ compiler. Include it first, with -include.
#pragma once

// The types and declarations are the toolkit's own, read as a host compiler reads them.
#pragma push_macro("__CUDACC__")
#undef __CUDACC__
#include <cuda_runtime_api.h>
#pragma pop_macro("__CUDACC__")

#include <simulator/intrinsics.hpp>
#include <simulator/launch.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

#undef __grid_constant__
#define __grid_constant__
#undef __launch_bounds__
#define __launch_bounds__(...)
// Only the one `extern` array is shared. A local variable cannot be weak, so it does not compile.
#undef __shared__
#define __shared__ __attribute__((weak))

template <class T>
cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
  return cudaMalloc(reinterpret_cast<void**>(pointer), bytes);
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute name, int value) {
  if (name == cudaFuncAttributeNonPortableClusterSizeAllowed) return cudaSuccess;
  if (name != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaErrorInvalidValue;
  return simulator::grant_shared(reinterpret_cast<void (*)()>(kernel), value);
}

namespace simulator {

/// CUDA copies the arguments, which a delayed or captured launch relies on.
template <class... Parameters>
auto bound(void (*kernel)(Parameters...), const Parameters&... copies) {
  return [=] { kernel(copies...); };
}

template <class... Parameters>
auto indices_of_parameters(void (* /*kernel*/)(Parameters...)) {
  static_assert((sizeof(Parameters) + ... + 0) <= 32764, "too many bytes of kernel parameters");
  return std::index_sequence_for<Parameters...>{};
}

template <class... Parameters, std::size_t... Is>
cudaError_t bind_and_launch(void (*kernel)(Parameters...), void** arguments,
                            std::index_sequence<Is...> /*each*/, dim3 grid, dim3 block,
                            std::size_t shared_bytes, cudaStream_t stream) {
  const auto thread = bound(kernel, *static_cast<const Parameters*>(arguments[Is])...);
  using body = decltype(thread);
  const auto destroy = +[](const void* kept) { delete static_cast<body*>(kept); };
  return launch([](const void* kept) { (*static_cast<body*>(kept))(); },
                {static_cast<const void*>(new body(thread)), destroy}, grid, block, shared_bytes,
                stream);
}

template <class Kernel>
cudaError_t launch_granted(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                           std::size_t shared_bytes, cudaStream_t stream) {
  return bind_and_launch(kernel, arguments, indices_of_parameters(kernel), grid, block,
                         shared_bytes, stream);
}

}  // namespace simulator

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes = 0, cudaStream_t stream = nullptr)
  requires std::is_function_v<Kernel>
{
  const cudaError_t status =
      simulator::check_shared(reinterpret_cast<void (*)()>(kernel), shared_bytes);
  if (status != cudaSuccess) return status;
  return simulator::launch_granted(kernel, grid, block, arguments, shared_bytes, stream);
}

template <class Parameter>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameter),
                               Parameter argument) {
  if (const cudaError_t status = simulator::cluster_next_launch(*config); status != cudaSuccess) {
    return status;
  }
  void* arguments[] = {&argument};
  return cudaLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream);
}

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* facts, void (* /*kernel*/)(Parameters...)) {
  facts->ptxVersion = 90;
  return cudaSuccess;
}

template <class... Parameters>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, void (* /*kernel*/)(Parameters...),
                                                 const cudaLaunchConfig_t* /*config*/) {
  *blocks = simulator::largest_cluster;
  return cudaSuccess;
}
