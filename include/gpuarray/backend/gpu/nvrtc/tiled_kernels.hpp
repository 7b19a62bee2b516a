// The tiled kernels of one reduction. Each is compiled for its layout, so only NVRTC supplies them,
// in a program of either compiler.
#pragma once

#include <gpuarray/backend/gpu/families.hpp>
#include <gpuarray/core/device.hpp>

#include <atomic>
#include <span>

namespace gpuarray::detail {

struct tiled_launch;
class tiled_kernel;

/// A reduction, and then those inside it.
struct tiled_parts {
  const type_facts* result;
  std::span<const part_type> types;
  std::span<const part_value> values;
  /// For each input of each part: its box, or the complement of the part that computes it.
  std::span<const int> sources;
};

class tiled_kernels {
 public:
  constexpr explicit tiled_kernels(bool (*test)(const void* reducer)) : divides(test) {}

  bool (*divides)(const void* reducer);

  /// About how many instructions an element takes, or 0 if NVRTC cannot compile the reduction.
  int weight(const part_type& type, const void* work);

  void disable() { weight_ = 0; }

  /// On the current stream.
  void launch(kernel_kind kind, device where, const tiled_launch& schedule,
              const tiled_parts& parts);

 private:
  static constexpr int unknown = -1;

  std::atomic<int> weight_{unknown};
  std::atomic<tiled_kernel*> first_{nullptr};
};

template <class Reducer>
bool has_divisor([[maybe_unused]] const void* reducer) {
  if constexpr (requires(Reducer sum) { sum.divisor; }) {
    return static_cast<const Reducer*>(reducer)->divisor != 1;
  } else {
    return false;
  }
}

template <class Out, class Reducer, class Term>
inline constinit tiled_kernels tiled_kernels_of{has_divisor<Reducer>};

}  // namespace gpuarray::detail
