// The small blocks that were last freed on the default stream, for its next arrays of those sizes.
// Freeing and allocating in CUDA's pool adds about a quarter to the time of a small statement.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gpuarray::detail {

struct spare_policy {
  /// Enough for the temporaries of a loop's body.
  static constexpr std::size_t blocks = 16;
#if defined(__SANITIZE_ADDRESS__)
  static constexpr std::int64_t largest_bytes = 0;  // so that a use after freeing is found
#else
  /// A statement on a larger array keeps the GPU busy for longer than the host.
  static constexpr std::int64_t largest_bytes = 8 << 20;
#endif
};

class spare_blocks {
 public:
  /// Null if there is none of that size.
  void* take(std::int64_t bytes) {
    for (std::size_t index = count_; index-- > 0;) {
      if (blocks_[index].bytes == bytes) return remove(index);
    }
    return nullptr;
  }

  /// Null if there is none.
  void* take_oldest() { return count_ > 0 ? remove(0) : nullptr; }

  /// Returns the block that had to make room, if any.
  void* keep(void* data, std::int64_t bytes) {
    void* dropped = count_ == blocks_.size() ? take_oldest() : nullptr;
    blocks_[count_++] = {data, bytes};
    return dropped;
  }

 private:
  struct block {
    void* data;
    std::int64_t bytes;
  };

  void* remove(std::size_t index) {
    void* data = blocks_[index].data;
    for (--count_; index < count_; ++index) blocks_[index] = blocks_[index + 1];
    return data;
  }

  std::array<block, spare_policy::blocks> blocks_{};  // the oldest first
  std::size_t count_ = 0;
};

}  // namespace gpuarray::detail
