// Defines what tickets.hpp declares.
#pragma once

#include <gpuarray/runtime/array_use.hpp>
#include <gpuarray/runtime/lasting_memory.hpp>
#include <gpuarray/runtime/tickets.hpp>

namespace gpuarray::detail {

/// Launches on one stream never overlap, so they can all use the same. Other streams may end at any
/// time, and a graph may run on any, so theirs are cleared for each launch.
struct default_stream_tickets : lasting_memory {
  static constexpr std::int64_t count = 1 << 14;

  explicit default_stream_tickets(device where)
      : lasting_memory(where, count * sizeof(uint32), on_gpu) {}
};

GPUARRAY_DETAIL_DEFINE tickets::tickets(device where, std::int64_t count) {
  if (!stream_on(where) && count <= default_stream_tickets::count) {
    data_ = static_cast<uint32*>(state_of<default_stream_tickets>(where).data());
  }
  if (data_ != nullptr) return;
  own_ = zeroed(where, count, sizeof(uint32));
  data_ = reinterpret_cast<uint32*>(own_.data());
}

}  // namespace gpuarray::detail
