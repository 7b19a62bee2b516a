// The kernels of one formula, each compiled for a GPU when it is first launched there.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/code_cache.hpp>
#include <gpuarray/backend/gpu/nvrtc/driver.hpp>
#include <gpuarray/backend/gpu/nvrtc/formula_source.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

namespace gpuarray::detail {

class formula_kernels final : public kernel_set {
 public:
  formula_kernels(const family_facts& family, const formula_values& values, bool merges)
      : family_(family) {
    formula_builder builder(graph_, values, merges);
    for (const part_type& each : family.parts) builder.add_part(each);
    for (std::size_t part = 0; part < family.parts.size(); ++part) {
      parts.push_back(pack_part(graph_, family, part));
    }
  }

  formula_kernels(const formula_kernels& general, std::span<const int> constants)
      : family_(general.family_),
        graph_(general.graph_),
        constants_(constants.begin(), constants.end()) {
    parts = general.parts;
  }

  /// Constants that keep changing, as in a loop over shifts, end up with the general kernels.
  kernel_set& specialised(std::span<const int> constants) override {
    for (std::atomic<formula_kernels*>& place : specialised_) {
      formula_kernels* kernels = place.load(std::memory_order_acquire);
      if (kernels == nullptr) {
        auto made = std::make_unique<formula_kernels>(*this, constants);
        if (place.compare_exchange_strong(kernels, made.get())) return *made.release();
      }
      const std::vector<int>& known = kernels->constants_;
      if (std::equal(known.begin(), known.end(), constants.begin(), constants.end()))
        return *kernels;
    }
    return *this;
  }

  bool holds_for(const formula_values& values) const { return graph_.holds_for(values); }

  program source(kernel_kind kind, std::size_t parameter_bytes) const {
    return formula_source(graph_, family_, constants_).write(kind, parameter_bytes);
  }

 private:
  struct loaded_kernel {
    kernel_kind kind;
    device where;
    void* handle;
    loaded_kernel* next;
    std::atomic<bool> may_use_all_shared{false};
  };

  cudaError_t start(kernel_kind kind, device where, parameter_block& parameter,
                    launch_size size) override {
    loaded_kernel* kernel = find(kind, where);
    if (kernel == nullptr) kernel = load(kind, where, parameter.size());
    const cuda_driver& driver = cuda_driver::loaded();
    const built_launch job = describe(kind, where, parameter, size);
    if (job.shared_room > 0 && !kernel->may_use_all_shared) {
      const cudaError_t status = driver.allow_shared(kernel->handle, job.shared_room, where);
      if (status != cudaSuccess) return status;
      kernel->may_use_all_shared = true;
    }
    void* parameters[] = {job.parameter};
    if (job.largest_cluster != nullptr) {
      return driver.find_largest_cluster(where, kernel->handle, cluster_config(job).whole,
                                         *job.largest_cluster);
    }
    if (job.cluster_blocks > 1) {
      return driver.launch(where, kernel->handle, cluster_config(job).whole, parameters);
    }
    return driver.launch(where, kernel->handle, job.grid, job.block, job.shared_bytes, job.stream,
                         parameters);
  }

  loaded_kernel* find(kernel_kind kind, device where) const {
    loaded_kernel* each = first_.load(std::memory_order_acquire);
    while (each != nullptr && (each->kind != kind || each->where != where)) each = each->next;
    return each;
  }

  /// Threads that race here add equal entries.
  loaded_kernel* load(kernel_kind kind, device where, std::size_t parameter_bytes) {
    code_entry& entry = cached_code(source(kind, parameter_bytes), architecture_of(where));
    const cuda_driver& driver = cuda_driver::loaded();
    void* handle = nullptr;
    {
      const std::lock_guard lock(entry.filling);
      if (entry.library == nullptr) {
        check(driver.load(entry.code.image, entry.library), "loading a kernel");
      }
      check(
          driver.call("cuLibraryGetKernel", &handle, entry.library, entry.code.symbols[0].c_str()),
          "loading a kernel");
    }
    auto* added = new loaded_kernel{kind, where, handle, first_.load()};
    while (!first_.compare_exchange_weak(added->next, added)) {
    }
    return added;
  }

  const family_facts& family_;
  formula graph_;
  std::vector<int> constants_;
  std::atomic<formula_kernels*> specialised_[6] = {};
  std::atomic<loaded_kernel*> first_{nullptr};
};

}  // namespace gpuarray::detail
