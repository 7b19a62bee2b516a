// How the threads of a row go over its elements: in packs, and then singly over what is left.
#pragma once

#include <gpuarray/kernel/row_tiles.hpp>

namespace gpuarray::detail {

/// One pass over a row. Which lane takes which element depends on no address in a reduction.
struct sweep_header {
  int length;            // 0 for a repeat of an earlier phase
  uint32 shared_offset;  // of a phase's results
  /// Of a pack's elements: 1, or the number of lanes for those that cannot move in words.
  int spacing;
  /// The packs start where the first output's address has none of these bits.
  int alignment_mask;
};

#if defined(__CUDACC__)

/// Some of the operands.
struct row_operands {
  const row_operand* given;
  const row_origin* origins;

  GPUARRAY_DETAIL_DEVICE row_operands from(int index) const {
    return {given + index, origins + index};
  }
};

/// Where a thread of the rows kernel stands.
struct row_place {
  const row_tile& tile;
  uint32 lanes;
  uint32 lane;
  uint32 seat;  // among the rows that the block works on at a time
  uint32 row;   // in the tile

  GPUARRAY_DETAIL_DEVICE bool has_row() const { return row < tile.rows; }

  /// This block's slice of the thread's row.
  GPUARRAY_DETAIL_DEVICE cursor find(row_operands operands, int index) const {
    const row_origin origin = operands.origins[index];
    cursor rows{origin.first, origin.row_step};
    rows.skip(static_cast<int>(row));
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(rows.first));  // or else nvcc adds the row's offset again for each pack
#endif
    return {rows.first, origin.step};
  }

  template <class T>
  GPUARRAY_DETAIL_DEVICE T& seat_in(uint32 shared_offset) const {
    return reinterpret_cast<T*>(shared_memory + shared_offset)[seat];
  }
};

/// The elements of a row from `index` on, `spacing` apart.
GPUARRAY_DETAIL_DEVICE cursor elements_from(cursor row, int index, int spacing) {
  row.skip(index);
  return {row.first, static_cast<int>(int64{row.step} * spacing)};
}

GPUARRAY_DETAIL_DEVICE uint32 two_halves(uint16 low, uint16 high) {
#if defined(__CUDA_ARCH__)
  // In this form ptxas rounds two floats to 16 bits by one instruction.
  uint32 both;
  asm("mov.b32 %0, {%1, %2};" : "=r"(both) : "h"(low), "h"(high));
  return both;
#else
  return low | uint32{high} << 16;
#endif
}

/// `Size` elements of an operand in memory. They stay packed until they are used.
template <class T, int Size>
struct row_pack {
  static constexpr int bytes = Size * size_of<T>;
  static constexpr int word_bytes = bytes < widest_access ? bytes : widest_access;
  using words = opaque_item<bytes, word_bytes>;

  GPUARRAY_DETAIL_DEVICE static bool fills_words(const cursor& elements) {
    return elements.step == size_of<T> && misalignment(elements.first, word_bytes) == 0;
  }

  bool is_in_words;
  words bits;

  GPUARRAY_DETAIL_DEVICE void prepare(const row_place& /*here*/, const row_operand& /*from*/,
                                      const cursor& first) {
    is_in_words = fills_words(first);
  }

  GPUARRAY_DETAIL_DEVICE void load(const cursor& from, int /*count*/) {
    if (is_in_words) {
      bits = from.front<words>();
    } else {
      group<T, Size> all;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Size; ++i) all.items[i].value = from.at<stored_t<T>>(i);
      set(all);
    }
  }

  // Copying the bytes of 16-bit floats would cost nvcc more instructions than shifts do.

  GPUARRAY_DETAIL_DEVICE void set(const group<T, Size>& all) {
    if constexpr (is_half<T>) {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Size / 2; ++i) {
        bits.parts[i] = two_halves(bit_cast<uint16>(all[2 * i]), bit_cast<uint16>(all[2 * i + 1]));
      }
    } else {
      memcpy(static_cast<void*>(&bits), &all, bytes);
    }
  }

  GPUARRAY_DETAIL_DEVICE value_t<T> operator[](int index) const {
    if constexpr (is_half<T>) {
      return bit_cast<T>(static_cast<uint16>(bits.parts[index / 2] >> index % 2 * 16));
    } else {
      slot<stored_t<T>> item;
      memcpy(static_cast<void*>(&item), reinterpret_cast<const char*>(&bits) + index * size_of<T>,
             size_of<T>);
      return static_cast<value_t<T>>(item.value);
    }
  }

  GPUARRAY_DETAIL_DEVICE static void store(const group<T, Size>& all, const cursor& to,
                                           bool in_words) {
    row_pack packed;
    packed.set(all);
    if (in_words) {
      to.front<words>() = packed.bits;
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Size; ++i) to.at<stored_t<T>>(i) = packed[i];
    }
  }
};

template <class Input, int Size>
struct plain_row_group : group<Input, Size> {
  GPUARRAY_DETAIL_DEVICE void prepare(const row_place& /*here*/, const row_operand& /*from*/,
                                      const cursor& /*first*/) {}
};

template <class Input, int Size>
struct row_group : conditional_t<is_in_memory<Input> && (Size > 1), row_pack<Input, Size>,
                                 plain_row_group<Input, Size>> {};

/// The results of earlier phases are the same all along the row.
template <class Reducer, class Term, int Size>
struct row_group<reduced<Reducer, Term>, Size> {
  using result = typename Reducer::result;
  slot<result> held;

  GPUARRAY_DETAIL_DEVICE void prepare(const row_place& here, const row_operand& from,
                                      const cursor& /*first*/) {
    held.value = here.seat_in<result>(from.shared_offset);
  }
  GPUARRAY_DETAIL_INLINE void load(const cursor& /*from*/, int /*count*/) {}
  GPUARRAY_DETAIL_INLINE result operator[](int /*index*/) const { return held.value; }
};

/// What a pack has to hold of each element.
template <class Input>
inline constexpr int packed_size_of = size_of<Input>;
template <class Reducer, class Term>
inline constexpr int packed_size_of<reduced<Reducer, Term>> = 0;

/// As many elements as fit `bytes` of the widest operand, up to `most`.
template <class... Operands>
GPUARRAY_FN constexpr int row_pack_size(type_list<Operands...> /*operands*/, int bytes, int most) {
  if (!(is_access_size(packed_size_of<Operands>) && ...)) return 1;
  int size = most;
  while (((size * packed_size_of<Operands> > bytes) || ...)) size /= 2;
  return size;
}

template <int Size, class Inputs, class = make_indices<Inputs::size>>
class row_sweep;

/// A thread's share of a slice. The packs start at element `head`.
template <int Size, class... Ins, int... Is>
class row_sweep<Size, type_list<Ins...>, indices<Is...>> {
 public:
  GPUARRAY_DETAIL_DEVICE row_sweep(const row_place& here, row_operands inputs,
                                   const sweep_header& header, int head = 0)
      : here_(here),
        operands_(inputs.given),
        rows_{here.find(inputs, Is)...},
        spacing_(header.spacing),
        length_(here.tile.slice_of(header.length)),
        head_(head == 0 || head < length_ ? head : length_),
        first_(head_ + static_cast<int>(here.lane) * (spacing_ == 1 ? Size : 1)),
        packed_(Size == 1 ? 0 : (length_ - head_) & (spacing_ * -Size)) {}

  /// Where this thread's first pack would be in an operand.
  GPUARRAY_DETAIL_DEVICE cursor first_pack_in(const cursor& row) const {
    return elements_from(row, first_, spacing_);
  }

  /// The inputs of a pack, with nothing loaded but the results of reductions.
  template <int Count = Size>
  GPUARRAY_DETAIL_DEVICE auto prepared() const {
    record<row_group<Ins, Count>...> inputs;
    (at<Is>(inputs).prepare(here_, operands_[Is], first_pack_in(rows_[Is])), ...);
    return inputs;
  }

  /// Calls `use(inputs, index)`.
  template <class Use>
  GPUARRAY_DETAIL_DEVICE void for_packs(const Use& use) const {
    visit<Size>(first_, head_ + packed_, here_.lanes * Size, [](int index) { return index; }, use);
  }

  /// Goes over the pack at `first` again, one element at a time.
  template <class Use>
  GPUARRAY_DETAIL_DEVICE void for_each_in_pack(int first, const Use& use) const {
    visit<1>(0, Size, 1, [&](int number) { return first + number * spacing_; }, use);
  }

  template <class Use>
  GPUARRAY_DETAIL_DEVICE void for_the_rest(const Use& use) const {
    const auto index_of = [&](int number) {
      return static_cast<uint32>(number) < static_cast<uint32>(head_) ? number : number + packed_;
    };
    visit<1>(static_cast<int>(here_.lane), length_ - packed_, here_.lanes, index_of, use);
  }

 private:
  template <int Count, class Index, class Use>
  GPUARRAY_DETAIL_DEVICE void visit(int number, int end, uint32 pace, const Index& index_of,
                                    const Use& use) const {
    if (number >= end) return;
    auto inputs = prepared<Count>();
    GPUARRAY_DETAIL_NO_UNROLL
    do {
      const int index = index_of(number);
      (at<Is>(inputs).load(elements_from(rows_[Is], index, spacing_), Count), ...);
      use(inputs, index);
      number += static_cast<int>(pace);
    } while (number < end);
  }

  const row_place& here_;
  const row_operand* operands_;
  cursor rows_[sizeof...(Ins) > 0 ? sizeof...(Ins) : 1];
  int spacing_;
  int length_;
  int head_;
  int first_;
  int packed_;  // how many elements are in packs
};

#endif

}  // namespace gpuarray::detail
