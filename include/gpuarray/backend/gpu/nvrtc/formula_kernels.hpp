// The kernels of one formula.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/formula_source.hpp>
#include <gpuarray/backend/gpu/nvrtc/generated_kernels.hpp>

#include <algorithm>
#include <atomic>
#include <memory>

namespace gpuarray::detail {

class formula_kernels final : public generated_kernels {
 public:
  formula_kernels(const family_facts& family, const formula_values& values, bool merges)
      : family_(family) {
    formula_builder builder(graph_, values, merges);
    for (const part_type& each : family.parts) builder.add_part(each);
    for (std::size_t part = 0; part < family.parts.size(); ++part) {
      parts.push_back(pack_part(graph_, family, part));
    }
  }

  /// For a formula of one part that was put together at run time.
  formula_kernels(const family_facts& family, const formula& graph)
      : family_(family), graph_(graph) {
    parts.push_back(pack_part(graph_, family, 0));
  }

  formula_kernels(const formula_kernels& general, std::span<const int> constants)
      : family_(general.family_),
        graph_(general.graph_),
        constants_(constants.begin(), constants.end()) {
    parts = general.parts;
  }

  bool can_specialise() const override { return true; }

  kernel_set& specialised(std::span<const int> constants, int most) override {
    for (formula_kernels* last = this; most > 0; --most) {
      formula_kernels* kernels = last->next_specialised_.load(std::memory_order_acquire);
      if (kernels == nullptr) {
        auto made = std::make_unique<formula_kernels>(*this, constants);
        if (last->next_specialised_.compare_exchange_strong(kernels, made.get()))
          return *made.release();
      }
      const std::vector<int>& known = kernels->constants_;
      if (std::equal(known.begin(), known.end(), constants.begin(), constants.end()))
        return *kernels;
      last = kernels;
    }
    return *this;
  }

  bool holds_for(const formula_values& values) const { return graph_.holds_for(values); }

  program source(kernel_kind kind, std::size_t parameter_bytes) const override {
    return formula_source(graph_, family_, span_of(constants_)).write(kind, parameter_bytes);
  }

 private:
  const family_facts& family_;
  formula graph_;
  std::vector<int> constants_;
  std::atomic<formula_kernels*> next_specialised_{nullptr};
};

}  // namespace gpuarray::detail
