// A gather that only copies, through narrow indices, as in a table of colours. The general kernels
// would spend more time on each index than the memory does.
#pragma once

#include <gpuarray/kernel/assembly/runs.hpp>

namespace gpuarray::detail {

/// The indices and the result are contiguous and aligned.
template <int Bytes, class Index, class Resolve>
struct look_up {
  GPUARRAY_DETAIL_NAMED("indexing/look_up.hpp", "", look_up, number_argument<Bytes>, Index,
                        code_argument<Resolve>);
  using unit = unit_t<Bytes>;
  static constexpr int index_bytes = sizeof(Index);
  static constexpr int size = widest_access / (Bytes > index_bytes ? Bytes : index_bytes);
  static constexpr int group_size = size < 8 ? 4 : 2;
  using index_pack = opaque_item<size * index_bytes>;
  using unit_pack = opaque_item<size * Bytes>;

  unit* target;
  const Index* indices;
  int64 count;
  const unit* table;
  int step;
  uint32 last;  // up to here, an index is its own position
  Resolve resolve;

  GPUARRAY_DETAIL_INLINE index_pack read(int64 pack) const {
    return is_whole(pack) ? reinterpret_cast<const index_pack*>(indices)[pack] : index_pack{};
  }

  GPUARRAY_DETAIL_INLINE void write(int64 pack, const index_pack& bits) const {
    Index own[size];
    memcpy(own, &bits, sizeof own);
    uint32 greatest = 0;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index is to count as a large one
      if (static_cast<uint32>(own[i]) > greatest) greatest = static_cast<uint32>(own[i]);
    }
    if (is_whole(pack) && greatest <= last) {
      unit items[size];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < size; ++i) items[i] = load_unit(table + int64{own[i]} * step);
      reinterpret_cast<unit_pack*>(target)[pack] = bit_cast<unit_pack>(items);
      return;
    }
    GPUARRAY_DETAIL_NO_UNROLL
    for (int64 number = pack * size; number < count && number < (pack + 1) * size; ++number) {
      const int64 position = resolve(indices[number]);
      target[number] = load_unit(table + (position < 0 ? 0 : position) * step);
    }
  }

 private:
  GPUARRAY_DETAIL_INLINE bool is_whole(int64 pack) const { return (pack + 1) * size <= count; }
};

}  // namespace gpuarray::detail
