// What a kernel with inlined steps needs for a launch. It holds no address and no scalar, so it
// serves again when the same statements run on other arrays.
#pragma once

#include <gpuarray/backend/gpu/kernel_set.hpp>
#include <gpuarray/backend/gpu/launch.hpp>
#include <gpuarray/eval/fuse/step.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// A view of one of `group_buffers`.
struct numbered_array {
  static constexpr int no_buffer = -1;

  int buffer;
  layout view;
  bool is_position = false;

  friend bool operator==(const numbered_array&, const numbered_array&) = default;
};

/// The buffers of a group, in the order of their first use.
template <class OnDemand = void>
class basic_group_buffers {
 public:
  struct entry {
    std::shared_ptr<buffer> memory;
    /// The offset of its first use. Others count from it, so the passes of a loop share a recipe.
    std::int64_t origin;
  };

  std::vector<entry> all;

  int number_of(const array_ref& array) {
    if (!array.memory) return numbered_array::no_buffer;
    std::size_t number = 0;
    while (number < all.size() && all[number].memory != array.memory) ++number;
    if (number == all.size()) all.push_back({array.memory, array.view.offset});
    return static_cast<int>(number);
  }

  std::int64_t origin_of(int number) const {
    return number == numbered_array::no_buffer ? 0 : all[static_cast<std::size_t>(number)].origin;
  }

  numbered_array numbered(const array_ref& array, bool is_position = false) {
    numbered_array found{number_of(array), array.view, is_position};
    found.view.offset -= origin_of(found.buffer);
    return found;
  }

  /// Makes a new handle a view of its buffer.
  void bind(array_ref& handle, const numbered_array& array) const {
    handle.view = array.view;
    if (array.buffer == numbered_array::no_buffer) return;
    const entry& own = all[static_cast<std::size_t>(array.buffer)];
    handle.memory = own.memory;
    handle.view.offset += own.origin;
  }

  array_ref operator[](const numbered_array& array) const {
    array_ref found;
    bind(found, array);
    return found;
  }
};
using group_buffers = basic_group_buffers<>;

struct kernel_recipe {
  /// The places are among `parameters`.
  struct address {
    std::size_t place;
    int buffer;
    std::int64_t offset;
  };
  struct copied_bytes {
    std::size_t place;
    parameter_place from;
    std::size_t size;
  };
  /// A target that the kernel reads in other lanes. It writes a new buffer, which is then copied.
  struct aside {
    numbered_array destination;
    kernel_set* copier;
  };

  shape extents;
  std::vector<numbered_array> targets;
  /// Of its reductions.
  std::vector<numbered_array> results;
  /// Those of the formula, with views of `extents`.
  std::vector<numbered_array> inputs;
  /// The arrays that it reads at computed places.
  std::vector<numbered_array> tables;
  /// Their buffers have the numbers after the group's.
  std::vector<aside> asides;

  /// The formula's parts are the steps of the group, and then these.
  std::vector<std::byte> parameters;
  std::vector<address> addresses;
  std::vector<copied_bytes> copies;

  /// Null if it has nothing to store.
  kernel_set* kernels = nullptr;
  bool may_pack = true;
  gpu_reduction reduction{nullptr, 0, 0, true};
};

}  // namespace gpuarray::detail
