// Defines what tiled_kernels.hpp declares.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/formula_kernels.hpp>
#include <gpuarray/backend/gpu/nvrtc/tiled_kernels.hpp>
#include <gpuarray/ir/weight.hpp>
#include <gpuarray/schedule/tiled_plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace gpuarray::detail {

class tiled_kernel {
 public:
  tiled_kernel(const tiled_launch& schedule, const tiled_parts& parts, const formula_values& values)
      : layout_(schedule.layout),
        types_(parts.types.begin(), parts.types.end()),
        sources_(parts.sources.begin(), parts.sources.end()),
        family_{parts.result, span_of(types_), 0},
        kernels(family_, values, true) {
    int numbers[sizeof layout_ / sizeof(int)];
    std::memcpy(numbers, &layout_, sizeof layout_);
    tiling_ = "struct tiling {\n  static constexpr tile_layout layout{";
    for (std::size_t index = 0; index < layout_bytes() / sizeof(int); ++index) {
      tiling_ += message({numbers[index], ", "});
    }
    tiling_ += "};\n  static constexpr int sources[] = {";
    for (const packed_part& part : kernels.parts) {
      for (const int input : part.inputs) {
        tiling_ += message({sources_[static_cast<std::size_t>(input)], ", "});
      }
    }
    tiling_ += "};\n};\n";
    family_.tiling = tiling_.c_str();
  }

  /// The layouts of the direct kernel have no threads, so they equal none of the other's.
  bool serves(const tiled_launch& schedule, const tiled_parts& parts,
              const formula_values& values) const {
    const auto is_same_type = [](const part_type& a, const part_type& b) {
      return a.describe == b.describe;
    };
    return std::memcmp(&layout_, &schedule.layout, layout_bytes()) == 0 &&
           std::equal(types_.begin(), types_.end(), parts.types.begin(), parts.types.end(),
                      is_same_type) &&
           std::equal(sources_.begin(), sources_.end(), parts.sources.begin()) &&
           kernels.holds_for(values);
  }

 private:
  std::size_t layout_bytes() const {
    return offsetof(tile_layout, boxes) +
           static_cast<std::size_t>(layout_.box_count) * sizeof(tile_box);
  }

  tile_layout layout_;
  std::vector<part_type> types_;
  std::vector<int> sources_;
  std::string tiling_;
  family_facts family_;

 public:
  formula_kernels kernels;
  tiled_kernel* next = nullptr;
};

GPUARRAY_DETAIL_DEFINE int tiled_kernels::weight(const part_type& type, const void* work) {
  if (const int known = weight_; known != unknown) return known;
  const part_value part{work};
  const formula_values values{{&part, 1}, {}};
  formula graph;
  formula_builder(graph, values, false).add_part(type);
  int total = 0;
  for (const formula::node& node : graph.nodes) {
    if (!nvrtc_can_compile(*node.operation)) return weight_ = 0;
    // The other kernels generate neighbouring random numbers together.
    if (std::string_view(node.operation->name) == "generated_arg") return weight_ = 0;
    if (!node.is_leaf()) total += weight_of(*node.operation);
  }
  return weight_ = total;
}

GPUARRAY_DETAIL_DEFINE void tiled_kernels::launch(kernel_kind kind, device where,
                                                  const tiled_launch& schedule,
                                                  const tiled_parts& parts) {
  // To a formula, inputs are equal if they have the same source.
  std::vector<plan_operand> inputs;
  for (const int source : parts.sources) inputs.push_back({source, 0, false, {}});
  const formula_values values{parts.values, span_of(inputs)};
  tiled_kernel* found = first_.load(std::memory_order_acquire);
  while (found != nullptr && !found->serves(schedule, parts, values)) found = found->next;
  if (found == nullptr) {
    // Threads that race here add equal entries.
    found = new tiled_kernel(schedule, parts, values);
    while (!first_.compare_exchange_weak(found->next, found)) {
    }
  }

  parameter_block parameter;
  parameter.add(&schedule.grid);
  parameter.add(schedule.operands, 1 + static_cast<std::size_t>(schedule.layout.box_count));
  struct_layout all;
  for (const packed_part& each : found->kernels.parts) all.add(each.layout);
  parameter.reserve(0, all.alignment);
  for (const packed_part& each : found->kernels.parts) each.add_parameters(parameter, values);
  const gpu_guard guard(where);
  found->kernels.launch(kind, where, parameter,
                        {schedule.blocks, block_threads, schedule.shared_bytes});
}

}  // namespace gpuarray::detail
