// Defines what built_kernels.hpp declares.
#pragma once

#include <gpuarray/backend/gpu/built_kernels.hpp>
#include <gpuarray/backend/gpu/kernel_set.hpp>

namespace gpuarray::detail {

class built_kernels final : public kernel_set {
 public:
  built_kernels(built_launcher launcher, const publication::list& others,
                std::span<const whole_part> whole)
      : launch_(launcher), others_(others) {
    int input = 0;
    for (const whole_part& each : whole) {
      packed_part packed;
      packed.input_words = each.input_words;
      packed.pieces.push_back({{parts.size(), 0}, 0, each.size});
      packed.layout.add(each.size, each.alignment);
      for (int left = each.inputs; left > 0; --left) packed.inputs.push_back(input++);
      parts.push_back(std::move(packed));
    }
  }

 private:
  cudaError_t start(kernel_kind kind, device where, parameter_block& parameter,
                    launch_size size) override {
    const built_launch job = describe(kind, where, parameter, size);
    cudaError_t status = launch_(job);
    // The linker may have chosen a file that was built for other GPUs.
    for (const publication* other = others_; other != nullptr && lacks_code(status);
         other = other->next) {
      discard(status);
      status = other->launch(job);
    }
    return status;
  }

  static bool lacks_code(cudaError_t status) {
    return status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
           status == cudaErrorInvalidDeviceFunction;
  }

  built_launcher launch_;
  const publication::list& others_;
};

GPUARRAY_DETAIL_DEFINE kernel_set& make_built_kernels(built_launcher launch,
                                                      const publication::list& others,
                                                      std::span<const whole_part> parts) {
  return *new built_kernels(launch, others, parts);
}

// Libraries are loaded and unloaded one at a time, so these two need no lock.

GPUARRAY_DETAIL_DEFINE publication::publication(list& all, kernel_supply supply,
                                                built_launcher launcher) noexcept
    : kernels(supply), launch(launcher), next(all.load()), all_(all) {
  all = this;
}

GPUARRAY_DETAIL_DEFINE publication::~publication() {
  list* link = &all_;
  while (*link != this) link = &link->load()->next;
  *link = next.load();
}

}  // namespace gpuarray::detail
