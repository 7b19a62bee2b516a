// A transposed operand is read along its own rows, and crosses to the threads that need it through
// shared memory.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

/// A tile spans x, the output's innermost axis, and y, the operand's. Thread axis 0 and guard 1
/// follow x; thread axis 1 and guard 0 follow y.
struct tile_shape {
  int is_used;
  uint32 x_shift;  // the extents are powers of two
  uint32 y_shift;
  uint32 pitch;  // of a line of constant y in shared memory, padded against bank conflicts
};

/// The two parts that one thread plays in a tile. It fetches neighbours along x, and
/// computes elements that step along y. A block may hold several small tiles.
class tile_roles {
 public:
  GPUARRAY_DETAIL_INLINE tile_roles(const tile_shape& tile, const thread_map& map, uint32 number)
      : tile_(tile),
        map_(map),
        threads_shift_(tile.x_shift + map.step_shift),
        lane_(number & ((1U << threads_shift_) - 1)),
        number_(number) {}

  /// Moves this thread's share of an on-chip operand into `shared`.
  template <class Item, int Size>
  GPUARRAY_DETAIL_INLINE void fetch(const kernel_operand& operand, unsigned char* shared) const {
    const uint32 x = (lane_ >> tile_.y_shift) * Size;
    const uint32 y = lane_ & ((1U << tile_.y_shift) - 1);
    place<1> corner{};
    corner.advance(map_, &operand, 2, map_.rank, number_ >> threads_shift_);
    const int count = place<1>::steps_below(corner.guard[1] + x, map_.guard_limit[1], 0, Size);
    if (number_ >= map_.threads || corner.guard[0] + y >= map_.guard_limit[0] || count == 0) return;

    cursor from =
        cursor::into(operand, corner.offset[0] + x * operand.stride[0] + y * operand.stride[1]);
    from.step = static_cast<int>(operand.stride[0]);
    group<Item, Size> items;
    items.load(from, count);
    // Small items go in whole words, since it is the number of accesses that limits them.
    constexpr int bytes = static_cast<int>(sizeof items);
    using line = opaque_item<bytes, (alignof(Item) < 4 && bytes >= 4 ? 4 : alignof(Item))>;
    *reinterpret_cast<line*>(slot_at(operand, shared, x, y)) = bit_cast<line>(items);
  }

  /// Where the elements that this thread computes with then lie.
  GPUARRAY_DETAIL_INLINE cursor fetched(const kernel_operand& operand,
                                        unsigned char* shared) const {
    return {slot_at(operand, shared, lane_ & ((1U << tile_.x_shift) - 1), lane_ >> tile_.x_shift),
            static_cast<int>((tile_.pitch << map_.step_shift) * operand.item_size)};
  }

 private:
  GPUARRAY_DETAIL_INLINE unsigned char* slot_at(const kernel_operand& operand,
                                                unsigned char* shared, uint32 x, uint32 y) const {
    const uint32 line = ((number_ % block_threads) >> threads_shift_ << tile_.y_shift) + y;
    return shared + (operand.shared_offset + (line * tile_.pitch + x) * operand.item_size);
  }

  const tile_shape& tile_;
  const thread_map& map_;
  uint32 threads_shift_;
  uint32 lane_;
  uint32 number_;
};

/// Moves items of `Bytes` bytes if any of `Inputs` has that size, as aligned as all such ones are.
template <int Bytes, int Size, class... Inputs>
GPUARRAY_DETAIL_INLINE void fetch_of_size(const tile_roles& roles, const kernel_operand& operand,
                                          unsigned char* shared) {
  constexpr int alignments = (0 | ... |
                              (is_in_memory<Inputs> && size_of<Inputs> == Bytes
                                   ? static_cast<int>(alignof(value_t<Inputs>))
                                   : 0));
  if constexpr (alignments != 0) {
    using item = opaque_item<Bytes, (alignments & -alignments)>;
    if (operand.item_size == Bytes) roles.fetch<item, Size>(operand, shared);
  }
}

}  // namespace gpuarray::detail
