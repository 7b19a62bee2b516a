// The kernels of one family, and how they take their parts. A launch needs to know no more.
#pragma once

#include <gpuarray/backend/gpu/families.hpp>
#include <gpuarray/backend/gpu/parameter_block.hpp>
#include <gpuarray/ir/formula.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>
#include <gpuarray/runtime/recorder.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <cstddef>
#include <cstring>
#include <vector>

namespace gpuarray::detail {

/// A part as a kernel's parameter holds it.
struct packed_part {
  struct piece {
    parameter_place from;
    std::size_t offset;
    std::size_t size;
  };

  bool is_left_out = false;
  /// Those of the statement's inputs that it reads, in its own order.
  std::vector<int> inputs;
  int input_words = 0;
  std::vector<piece> pieces;
  struct_layout layout;

  void add_operands(parameter_block& parameter, const kernel_operand* of_inputs) const {
    for (const int input : inputs) parameter.add(of_inputs + input);
  }

  void add_parameters(parameter_block& parameter, const formula_values& values) const {
    std::byte* place = parameter.reserve(layout.size(), layout.alignment);
    for (const piece& each : pieces)
      std::memcpy(place + each.offset, each.from.in(values), each.size);
  }
};

class kernel_set {
 public:
  kernel_set() = default;
  virtual ~kernel_set() = default;
  kernel_set(const kernel_set&) = delete;
  kernel_set& operator=(const kernel_set&) = delete;

  std::vector<packed_part> parts;

  /// On the current stream. The caller holds a `gpu_guard`.
  void launch(kernel_kind kind, device where, parameter_block& parameter, launch_size size) {
    const cudaError_t status = start(kind, where, parameter, size);
    if (status != cudaSuccess) fail_launch(status, where);
  }

 protected:
  /// All or nothing, so that threads which launch one kernel with different sizes do not race.
  static int shared_room_for(launch_size size, device where) {
    return size.shared_bytes > most_shared_bytes ? state_of<gpu_memories>(where).most_shared : 0;
  }

 private:
  virtual cudaError_t start(kernel_kind kind, device where, parameter_block& parameter,
                            launch_size size) = 0;
};

}  // namespace gpuarray::detail
