// How the threads of a row go over its elements, a pack at a time.
#pragma once

#include <gpuarray/kernel/row_tiles.hpp>

namespace gpuarray::detail {

/// One pass over a row. Which lane takes which element depends on no address in a reduction.
struct sweep_header {
  int length;            // 0 for a repeat of an earlier phase
  uint32 shared_offset;  // of a phase's results
  /// A pack's elements are 2^spacing_shift apart: 1, or the number of lanes for elements that
  /// cannot move in words.
  uint32 spacing_shift;
  /// Packs start where the first output's address has none of these bits, if they are not spaced.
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
  bool is_alone;  // known to the compiler: the row has no other thread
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

/// The first `count` of the elements of a row from `index` on. A larger count means a whole pack.
struct pack_place {
  int index;
  uint32 spacing_shift;
  int count;

  GPUARRAY_DETAIL_DEVICE cursor in(cursor row) const {
    row.skip(index);
    return {row.first, static_cast<int>(static_cast<uint32>(row.step) << spacing_shift)};
  }
};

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

  GPUARRAY_DETAIL_DEVICE void load(const cursor& from, int count) {
    if (is_in_words && count >= Size) {
      bits = from.front<words>();
    } else {
      group<T, Size> all;
      all.load(from, count);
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
                                           bool in_words, int count) {
    row_pack packed;
    packed.set(all);
    if (in_words && count >= Size) {
      to.front<words>() = packed.bits;
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Size; ++i) to.at<stored_t<T>>(clamped(i, count)) = packed[i];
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

/// A thread's share of a slice.
template <int Size, class... Ins, int... Is>
class row_sweep<Size, type_list<Ins...>, indices<Is...>> {
 public:
  template <int Count>
  using packs = record<row_group<Ins, Count>...>;

  /// The packs start `lead_in` places before the slice.
  GPUARRAY_DETAIL_DEVICE row_sweep(const row_place& here, row_operands inputs,
                                   const sweep_header& header, uint32 lead_in = 0)
      : here_(here),
        operands_(inputs.given),
        rows_{here.find(inputs, Is)...},
        pace_(static_cast<int>(here.lanes) * Size),
        shift_(here.is_alone ? 0 : header.spacing_shift) {
    next_ = static_cast<int>(shift_ == 0 ? here.lane * Size : here.lane) -
            static_cast<int>(lead_in & static_cast<uint32>(pace_ - 1));
    if (lead_in != 0 && next_ <= -Size) next_ += pace_;
    const int length = here.tile.slice_of(header.length);
    left_ = length == 0 ? 0 : (length - next_ + (1 << shift_) - 1) >> shift_;
  }

  /// Where this thread's next pack would start in an operand, if it were whole.
  GPUARRAY_DETAIL_DEVICE cursor next_pack_in(const cursor& row) const {
    return pack_place{next_, shift_, Size}.in(row);
  }

  /// Reads the results of reductions, which all packs share.
  template <class Packs>
  GPUARRAY_DETAIL_DEVICE void prepare(Packs& inputs) const {
    (at<Is>(inputs).prepare(here_, operands_[Is], next_pack_in(rows_[Is])), ...);
  }

  template <class Packs>
  GPUARRAY_DETAIL_DEVICE void load(Packs& inputs, [[maybe_unused]] pack_place place) const {
    // The choice of each operand is compiled to instructions that take their time either way.
    constexpr int choices = (0 + ... + requires { at<Is>(inputs).is_in_words; });
    if (choices > 1 && place.count >= Size && (lies_in_words(at<Is>(inputs)) && ...)) {
      (at<Is>(inputs).load(place.in(rows_[Is]), Size), ...);
    } else {
      (at<Is>(inputs).load(place.in(rows_[Is]), place.count), ...);
    }
  }

  GPUARRAY_DETAIL_DEVICE bool has_pack() const { return left_ > 0; }

  /// Returns the next pack, and moves on.
  template <bool MayStartEarly>
  GPUARRAY_DETAIL_DEVICE pack_place take_pack() {
    pack_place place{next_, shift_, left_};
    if constexpr (MayStartEarly) {
      place.index = next_ < 0 ? 0 : next_;
      place.count = (left_ < Size ? left_ : Size) + next_ - place.index;
    }
    next_ += pace_;
    left_ -= pace_ >> shift_;
    return place;
  }

 private:
  template <class Group>
  GPUARRAY_DETAIL_DEVICE static bool lies_in_words(const Group& input) {
    if constexpr (requires { input.is_in_words; }) {
      return input.is_in_words;
    } else {
      return true;
    }
  }

  const row_place& here_;
  const row_operand* operands_;
  cursor rows_[sizeof...(Ins) > 0 ? sizeof...(Ins) : 1];
  int pace_;
  uint32 shift_;
  int next_;  // the index of the next pack
  int left_;  // the elements from there on, at the spacing of a pack
};

#endif

}  // namespace gpuarray::detail
