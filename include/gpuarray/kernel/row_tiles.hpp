// Where a block of the rows kernel finds its rows, and how it moves them to and from shared memory.
#pragma once

#include <gpuarray/kernel/async_copy.hpp>
#include <gpuarray/kernel/ops/compare.hpp>

namespace gpuarray::detail {

/// A block takes a tile: some neighbouring rows, or one slice of each. The digits of a tile's
/// number count along the axis of those neighbours, and then along the other axes.
inline constexpr int row_tile_axes = max_rank - 1;

/// It counts bytes. Offsets wrap around like the two's complement numbers that they stand for.
struct row_operand {
  unsigned char* base;  // for a position, its first value
  uint32 stride[row_tile_axes];
  int row_step;  // between the rows of a tile
  int step;      // between the elements of a row
  /// Of its copy on the chip, where the two steps then apply, or of a reduction's results.
  uint32 shared_offset;
};

inline constexpr uint32 not_on_chip = ~0U;

/// A tile lies in memory as evenly spaced pieces: its rows, or its columns. The copy of each is as
/// misaligned as the piece, so that all but the tile's two ends moves in whole words.
struct row_copy {
  row_operand whole;
  divider words;  // the most that a piece touches
  int shrinkage;  // of the distance between pieces; with 0 the tile moves as one run
  int item_size;
  bool pieces_are_rows;
  int ahead;  // how far on a later block's tile is, to prefetch it; 0 for none
};

struct row_tiling {
  divider tiles[row_tile_axes];
  uint32 tile_rows;
  uint32 axis_rows;    // in all the tiles of the first axis
  uint32 slice_shift;  // 2^slice_shift blocks, a cluster, share each row
  int slice_length;
  uint32 prefetching_blocks;
};

/// Where a block finds the rows of an operand.
struct alignas(widest_access) row_origin {
  unsigned char* first;
  int row_step;
  int step;
};

#if defined(__CUDACC__)

inline constexpr int lanes_in_warp = 32;

GPUARRAY_DETAIL_DEVICE int misalignment(const void* address, int of = widest_access) {
  return static_cast<int>(reinterpret_cast<uint64>(address)) & (of - 1);
}

/// This block's tile.
class row_tile {
 public:
  uint32 rows;

  GPUARRAY_DETAIL_DEVICE row_tile(const row_tiling& grid, bool may_be_sliced)
      : grid_(grid), may_be_sliced_(may_be_sliced) {
    const uint32 shift = may_be_sliced ? grid.slice_shift : 0;
    const uint32 number = blockIdx.x >> shift;
    start_ = static_cast<int>(blockIdx.x - (number << shift)) * grid.slice_length;
    outer_ = grid.tiles[0].quotient(number);
    inner_ = number - outer_ * grid.tiles[0].divisor;
    const uint32 left = grid.axis_rows - inner_ * grid.tile_rows;
    rows = left < grid.tile_rows ? left : grid.tile_rows;
  }

  /// How many elements the block takes of a row of `length`.
  GPUARRAY_DETAIL_DEVICE int slice_of(int length) const {
    if (!may_be_sliced_) return length;
    const int left = length > start_ ? length - start_ : 0;
    return left < grid_.slice_length ? left : grid_.slice_length;
  }

  GPUARRAY_DETAIL_DEVICE unsigned char* first_row_in(const row_operand& operand,
                                                     bool is_on_chip) const {
    unsigned char* const first = start_in(operand);
    return is_on_chip ? copy_of(first, operand) : first;
  }

  GPUARRAY_DETAIL_DEVICE row_origin origin_in(const row_operand& operand) const {
    return {first_row_in(operand, operand.shared_offset != not_on_chip), operand.row_step,
            operand.step};
  }

  /// Inwards, `finish_copies` has to follow. Outwards, pieces that do not form one run have to be
  /// whole words. The rows have `length` elements.
  template <bool Inwards>
  GPUARRAY_DETAIL_DEVICE void move(const row_copy& copy, int length) const {
    const int elements = slice_of(length);
    if (elements == 0) return;
    const row_operand& whole = copy.whole;
    unsigned char* const global = start_in(whole);
    unsigned char* const shared = copy_of(global, whole);
    const int span =
        static_cast<int>(rows - 1) * whole.row_step + (elements - 1) * whole.step + copy.item_size;
    const int skew = misalignment(global);
    const int to_word = -skew & (widest_access - 1);
    const int head = to_word < span ? to_word : span;
    const int tail = span - ((span - head) & (widest_access - 1));
    const auto thread = static_cast<int>(threadIdx.x);
    const auto threads = static_cast<int>(blockDim.x);
    int last_shift = 0;
    if (copy.shrinkage == 0) {
      move_run<Inwards>(shared + head, global + head, tail - head);
    } else {
      const int pieces = copy.pieces_are_rows ? static_cast<int>(rows) : elements;
      const int pitch = copy.pieces_are_rows ? whole.row_step : whole.step;
      const int piece_bytes = span - (pieces - 1) * pitch;
      const auto words = static_cast<int>(copy.words.divisor);
      last_shift = (pieces - 1) * copy.shrinkage;
      if (!Inwards || (skew | pitch | piece_bytes) % widest_access == 0) {
        move_pieces<Inwards>(copy, shared, global, pieces, pitch, piece_bytes);
      } else {
        GPUARRAY_DETAIL_NO_UNROLL
        for (int number = thread; number < pieces * words; number += threads) {
          const auto piece = static_cast<int>(copy.words.quotient(static_cast<uint32>(number)));
          const int within = (number - piece * words) * widest_access;
          const int at = ((skew + piece * pitch) & -widest_access) - skew + within;
          if (at >= head && at < tail)
            start_copy(shared + (at - piece * copy.shrinkage), global + at);
        }
      }
    }
    if (Inwards && copy.ahead != 0 && blockIdx.x < grid_.prefetching_blocks) {
      prefetch_lines(global + copy.ahead, span, threadIdx.x, blockDim.x);
    }
    if (thread < head + span - tail) {
      const int at = thread < head ? thread : thread - head + tail;
      unsigned char& held = shared[thread < head ? at : at - last_shift];
      (Inwards ? held : global[at]) = Inwards ? global[at] : held;
    }
  }

 private:
  GPUARRAY_DETAIL_DEVICE unsigned char* start_in(const row_operand& operand) const {
    uint32 offset = inner_ * operand.stride[0];
    uint32 number = outer_;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int axis = 1; number != 0; ++axis) {
      const uint32 rest = grid_.tiles[axis].quotient(number);
      offset += (number - rest * grid_.tiles[axis].divisor) * operand.stride[axis];
      number = rest;
    }
    cursor row{displaced(operand.base, static_cast<int>(offset)), operand.step};
    row.skip(start_);
    return row.first;
  }

  /// Slices are whole words apart, so it does not matter by which step `first` was found.
  GPUARRAY_DETAIL_DEVICE static unsigned char* copy_of(const void* first,
                                                       const row_operand& operand) {
    return shared_memory + (static_cast<int>(operand.shared_offset) + misalignment(first));
  }

  template <bool Inwards>
  GPUARRAY_DETAIL_DEVICE static void move_word(unsigned char* shared, unsigned char* global) {
    using word = opaque_item<widest_access>;
    if constexpr (Inwards) {
      start_copy(shared, global);
    } else {
      *reinterpret_cast<word*>(global) = *reinterpret_cast<const word*>(shared);
    }
  }

  /// A warp takes several words for each lane at a time, which then differ only by constants.
  template <bool Inwards>
  GPUARRAY_DETAIL_DEVICE static void move_run(unsigned char* shared, unsigned char* global,
                                              int bytes) {
    constexpr int words = 4;
    const auto thread = static_cast<int>(threadIdx.x);
    const int lane = thread & (lanes_in_warp - 1);
    GPUARRAY_DETAIL_NO_UNROLL
    for (int at = ((thread - lane) * words + lane) * widest_access; at < bytes;
         at += static_cast<int>(blockDim.x) * words * widest_access) {
      GPUARRAY_DETAIL_UNROLL
      for (int each = 0; each < words; ++each) {
        const int further = each * lanes_in_warp * widest_access;
        if (at < bytes - further) move_word<Inwards>(shared + at + further, global + at + further);
      }
    }
  }

  /// For pieces that are whole words.
  template <bool Inwards>
  GPUARRAY_DETAIL_DEVICE static void move_pieces(const row_copy& copy, unsigned char* shared,
                                                 unsigned char* global, int pieces, int pitch,
                                                 int piece_bytes) {
    constexpr int at_once = 4;
    const divider words = copy.words;
    const int own_pitch = pitch - copy.shrinkage;
    const uint32 count = static_cast<uint32>(pieces) * words.divisor;
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 number = threadIdx.x; number < count;) {
      GPUARRAY_DETAIL_UNROLL
      for (int each = 0; each < at_once; ++each, number += blockDim.x) {
        const uint32 piece = words.quotient(number);
        const uint32 within = (number - piece * words.divisor) * widest_access;
        const uint32 on_chip = piece * static_cast<uint32>(own_pitch) + within;
        const uint32 in_memory = piece * static_cast<uint32>(pitch) + within;
        if (both(number < count, within < static_cast<uint32>(piece_bytes))) {
          move_word<Inwards>(shared + on_chip, global + in_memory);
        }
      }
    }
  }

  const row_tiling& grid_;
  bool may_be_sliced_;
  uint32 inner_;  // the first digit of its number
  uint32 outer_;  // the others
  int start_;     // the index of its first element in each row
};

#endif

}  // namespace gpuarray::detail
