// Stands in for the library's file of this name, which examines the real driver.
#pragma once

#include <gpuarray/core/errors.hpp>
#include <gpuarray/runtime/startup.hpp>

#include <cstdlib>
#include <string_view>

namespace gpuarray::detail {

/// Only the stand-in for NVRTC makes code that runs here. A test that names none has none.
inline const int hides_real_nvrtc = setenv("GPUARRAY_NVRTC", "/nowhere", 0);

GPUARRAY_DETAIL_DEFINE device default_device() {
  const char* name = std::getenv("GPUARRAY_DEVICE");
  return name != nullptr && std::string_view(name) == "cpu" ? device::cpu() : device::gpu(0);
}

GPUARRAY_DETAIL_DEFINE void require_gpu(int index) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || index >= count) {
    fail<version_error>({"there is no gpu:", index, ": the simulator has ", count, " GPUs"});
  }
}

/// The real one throws when the binary holds no code for the GPU, which cannot happen here.
GPUARRAY_DETAIL_DEFINE void explain_launch_failure(cudaError_t /*status*/, int /*index*/) {}

}  // namespace gpuarray::detail
