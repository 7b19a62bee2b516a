// Counters by which the blocks of one launch find out which of them is the last.
#pragma once

#include <gpuarray/runtime/array_ref.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// They are 0 when the next launch on the current stream starts, and it has to leave them so.
class tickets {
 public:
  tickets(device where, std::int64_t count);

  uint32* data() const { return data_; }

 private:
  array_ref own_;
  uint32* data_ = nullptr;
};

}  // namespace gpuarray::detail
