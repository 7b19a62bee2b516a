// Moves a tile of neighbouring elements between a GPU's memory and a block's shared memory.
#pragma once

#include <gpuarray/kernel/algorithm/sources.hpp>
#include <gpuarray/kernel/async_copy.hpp>

namespace gpuarray::detail {

struct tile_copy_policy {
  /// The words or elements that a thread loads before it stores any.
  static constexpr int batch = 8;
};

#if defined(__CUDACC__)

/// Copies up to `Most` bytes with the whole block, each thread's loads before its stores.
template <class Word, int Most>
GPUARRAY_DETAIL_DEVICE void copy_words(void* to, const void* from, int bytes) {
  constexpr int turns = (Most / static_cast<int>(sizeof(Word)) - 1) / block_threads + 1;
  constexpr int batch = turns < tile_copy_policy::batch ? turns : tile_copy_policy::batch;
  const int count = bytes / static_cast<int>(sizeof(Word));
  GPUARRAY_DETAIL_NO_UNROLL
  for (auto first = static_cast<int>(threadIdx.x); first < count; first += batch * block_threads) {
    Word words[batch];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      words[i] = static_cast<const Word*>(from)[clamped(first + i * block_threads, count)];
    }
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      const int index = first + i * block_threads;
      if (index < count) static_cast<Word*>(to)[index] = words[i];
    }
  }
}

/// A copy into shared memory is complete after `finish_copies`.
template <int Size, bool IntoShared, class T>
GPUARRAY_DETAIL_DEVICE void copy_tile(T* to, const T* from, int count) {
  constexpr int most = Size * static_cast<int>(sizeof(T));
  const int bytes = count * static_cast<int>(sizeof(T));
  const uint64 low_bits =
      reinterpret_cast<uint64>(to) | reinterpret_cast<uint64>(from) | static_cast<uint64>(bytes);
  if (low_bits % widest_access != 0) {
    copy_words<opaque_item<alignof(T)>, most>(to, from, bytes);
  } else if constexpr (IntoShared) {
    for (int at = static_cast<int>(threadIdx.x) * widest_access; at < bytes;
         at += block_threads * widest_access) {
      start_copy(reinterpret_cast<unsigned char*>(to) + at,
                 reinterpret_cast<const unsigned char*>(from) + at);
    }
  } else {
    // Shared memory answers so soon that loads need not go ahead of stores.
    using word = opaque_item<widest_access>;
    for (auto at = static_cast<int>(threadIdx.x); at < bytes / widest_access; at += block_threads) {
      reinterpret_cast<word*>(to)[at] = reinterpret_cast<const word*>(from)[at];
    }
  }
}

template <int Size, class T>
GPUARRAY_DETAIL_DEVICE void fill_tile(T* items, stored_items<T> source, int64 start, int count) {
  copy_tile<Size, true>(items, source.first + start, count);
}

template <int Size, class T, class Term>
GPUARRAY_DETAIL_DEVICE void fill_tile(T* items, const computed_items<Term>& source, int64 start,
                                      int count) {
  constexpr int batch = tile_copy_policy::batch;
  GPUARRAY_DETAIL_NO_UNROLL
  for (auto first = static_cast<int>(threadIdx.x); first < count; first += batch * block_threads) {
    slot<T> values[batch];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      values[i].value = source[start + clamped(first + i * block_threads, count)];
    }
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (first + i * block_threads < count) items[first + i * block_threads] = values[i].value;
    }
  }
}

#endif

}  // namespace gpuarray::detail
