// A block of memory on one device, shared by the arrays that view it.
#pragma once

#include <gpuarray/core/device.hpp>
#include <gpuarray/core/write_log.hpp>
#include <gpuarray/runtime/aliases.hpp>
#include <gpuarray/runtime/borrowers.hpp>
#include <gpuarray/runtime/stream_order.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace gpuarray::detail {

/// On its own, this borrows memory that the caller owns.
class buffer {
 public:
  buffer(device location, void* memory)
      : where(location), data(static_cast<std::byte*>(memory)), own_order_(location) {}
  /// A part of `whole`, which must outlive it.
  buffer(buffer& whole, std::int64_t offset)
      : where(whole.where), data(whole.data + offset), order(whole.order), own_order_(where) {}
  virtual ~buffer() = default;
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;

  std::int64_t address() const { return reinterpret_cast<std::intptr_t>(data); }
  bool is_filled_by(const layout& view) const {
    return view.size() * view.item_size == owned_bytes && !may_overlap_itself(view);
  }

  device where;
  std::byte* data;
  std::int64_t owned_bytes = 0;
  bool is_read_only = false;
  /// It has no memory yet: it stands for the result of a lazy reduction.
  bool is_deferred = false;
  /// It has no values yet: it is the result of a graph that has not been replayed.
  std::atomic<bool> is_pending{false};
  /// Unless it is 0, its one value also went to the host with this number, and has not changed.
  std::atomic<std::uint64_t> echo{0};
  /// How many graphs and scalars keep it alive.
  std::atomic<long> keepers{0};
  write_log writes;
  borrower_list borrowers;
  address_listing<buffer> listing;
  stream_order& order = own_order_;

 private:
  stream_order own_order_;
};

}  // namespace gpuarray::detail
