// A copy of a kernel's one result in host memory, so that reading it takes no transfer.
#pragma once

#include <gpuarray/kernel/meta.hpp>

namespace gpuarray::detail {

/// Each cell takes 32 bits of the value with the echo's number, in one store. The host can thus
/// tell it from what another stream's kernel has left there.
struct host_echo {
  static constexpr int most_cells = 4;

  uint64* cells;  // null for none
  uint32 number;

  template <class T>
  GPUARRAY_DETAIL_INLINE void send([[maybe_unused]] const T& value) const {
    if constexpr (sizeof(T) <= most_cells * sizeof(uint32)) {
      if (cells == nullptr) return;
      uint32 words[(sizeof(T) + 3) / 4] = {};
      memcpy(words, &value, sizeof(T));
      volatile uint64* cell = cells;
      for (const uint32 word : words) *cell++ = uint64{number} << 32 | word;
    }
  }
};

}  // namespace gpuarray::detail
