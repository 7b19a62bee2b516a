// What the threads of a warp or a block compute together, for the sorts and selections.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

inline constexpr int warps_in_block = block_threads / 32;

template <class T>
GPUARRAY_DETAIL_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
GPUARRAY_DETAIL_INLINE T greater_of(T a, T b) {
  return a < b ? b : a;
}

#if defined(__CUDACC__)

/// Visits each of `count` elements with some thread of the block, which has many loads under way.
template <class Bits, class Visit>
GPUARRAY_DETAIL_DEVICE void visit_with_block(const Bits* source, uint32 count, const Visit& visit) {
  constexpr uint32 batch = sizeof(Bits) == 8 ? 8 : 16;
  wrapping_t<Bits> loaded[batch];
  uint32 first = threadIdx.x;
  GPUARRAY_DETAIL_NO_UNROLL
  for (; first + (batch - 1) * block_threads < count; first += batch * block_threads) {
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < batch; ++i) loaded[i] = (source + first)[int64{i} * block_threads];
    GPUARRAY_DETAIL_UNROLL
    for (const auto bits : loaded) visit(bits);
  }
  if (first >= count) return;
  GPUARRAY_DETAIL_UNROLL
  for (uint32 i = 0; i + 1 < batch; ++i) {
    loaded[i] = source[lesser(first + i * block_threads, count - 1)];
  }
  GPUARRAY_DETAIL_UNROLL
  for (uint32 i = 0; i + 1 < batch; ++i) {
    if (first + i * block_threads >= count) return;
    visit(loaded[i]);
  }
}

/// The word of another lane, of 32 or 64 bits.
template <class Word>
GPUARRAY_DETAIL_DEVICE Word word_of_lane(Word own, uint32 lane) {
  Word word = __shfl_sync(~0U, static_cast<uint32>(own), static_cast<int>(lane));
  if constexpr (sizeof(Word) == 8) {
    word |= Word{__shfl_sync(~0U, static_cast<uint32>(own >> 32), static_cast<int>(lane))} << 32;
  }
  return word;
}

template <class Word, class Join>
GPUARRAY_DETAIL_DEVICE Word joined_over_warp(Word own, const Join& join) {
  GPUARRAY_DETAIL_UNROLL
  for (uint32 bit = 0; bit < 5; ++bit) {
    own = join(own, word_of_lane(own, threadIdx.x % 32 ^ 1U << bit));
  }
  return own;
}

template <class Word>
GPUARRAY_DETAIL_DEVICE Word greatest_in_warp(Word own) {
  return joined_over_warp(own, [](Word a, Word b) { return greater_of(a, b); });
}

template <class Word>
GPUARRAY_DETAIL_DEVICE Word sum_of_earlier_lanes(Word own) {
  const uint32 lane = threadIdx.x % 32;
  Word sum = own;
  GPUARRAY_DETAIL_UNROLL
  for (uint32 bit = 0; bit < 5; ++bit) {
    const Word earlier = word_of_lane(sum, (lane - (1U << bit)) % 32);
    if (lane >> bit != 0) sum += earlier;
  }
  return sum - own;
}

/// Has a barrier. `of_warps` is shared, and needs another barrier before its next use.
template <class Word>
GPUARRAY_DETAIL_DEVICE Word sum_of_earlier_threads(Word own, Word (&of_warps)[warps_in_block]) {
  Word sum = sum_of_earlier_lanes(own);
  if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = sum + own;
  __syncthreads();
  GPUARRAY_DETAIL_UNROLL
  for (uint32 warp = 0; warp + 1 < warps_in_block; ++warp) {
    if (warp < threadIdx.x / 32) sum += of_warps[warp];
  }
  return sum;
}

/// The lanes that pass the same byte. The GPU's own instruction takes a turn for each distinct one.
GPUARRAY_DETAIL_DEVICE uint32 lanes_with_byte(uint32 byte) {
#if defined(__CUDA_ARCH__)
  // The logic units are the busiest, so a multiplier inverts. Its -1 has to be hidden for that.
  const uint32 minus_one = blockDim.x - (block_threads + 1);
  uint32 alike[8];
  GPUARRAY_DETAIL_UNROLL
  for (int bit = 0; bit < 8; ++bit) {
    asm volatile(
        "{ .reg .pred is_set; and.b32 %0, %1, %2; setp.ne.u32 is_set, %0, 0;"
        "vote.sync.ballot.b32 %0, is_set, 0xffffffff; @!is_set mad.lo.s32 %0, %0, %3, %3; }"
        : "=r"(alike[bit])
        : "r"(byte), "r"(1U << bit), "r"(minus_one));
  }
  const auto in_all = [](uint32 a, uint32 b, uint32 c) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
  };
  return in_all(in_all(alike[0], alike[1], alike[2]), in_all(alike[3], alike[4], alike[5]),
                alike[6] & alike[7]);
#else
  return __match_any_sync(~0U, byte);
#endif
}

#endif

}  // namespace gpuarray::detail
