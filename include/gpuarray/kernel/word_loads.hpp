// Loads a group of neighbours as words, which takes fewer instructions than one load for each.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

#if defined(__CUDACC__)

/// Whether `Size` neighbours of each input in memory could be loaded as whole words.
template <int Size, class... Ins>
inline constexpr bool may_load_words =
    (is_in_memory<Ins> || ...) &&
    ((!is_in_memory<Ins> ||
      (Size * size_of<Ins> % widest_access == 0 && alignof(stored_t<Ins>) <= widest_access)) &&
     ...);

/// For neighbours that fill aligned words.
template <class Input, int Size>
GPUARRAY_DETAIL_DEVICE void load_whole(group<Input, Size>& into, const cursor& from) {
  if constexpr (is_in_memory<Input>) {
    using words = opaque_item<static_cast<int>(sizeof into.items), widest_access>;
    const words all = from.front<words>();
    memcpy(static_cast<void*>(into.items), &all, sizeof into.items);
  } else {
    into.load(from, Size);
  }
}

/// For neighbours that may start anywhere. It reads the whole of each word that they touch.
template <class Input, int Size>
GPUARRAY_DETAIL_DEVICE void load_run(group<Input, Size>& into, const cursor& from) {
  if constexpr (is_in_memory<Input>) {
    constexpr int count = sizeof into.items / 4;
    using word = opaque_item<widest_access>;
    const auto skew = static_cast<uint32>(reinterpret_cast<uint64>(from.first) % widest_access);
    const auto* words = reinterpret_cast<const word*>(from.first - skew);
    uint32 parts[count + 4];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < count + 4; i += 4) {
      const word loaded = i < count || skew != 0 ? words[i / 4] : word{};
      memcpy(parts + i, &loaded, sizeof loaded);
    }
    if (skew != 0) {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < count + 2; ++i) parts[i] = (skew & 8) != 0 ? parts[i + 2] : parts[i];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < count + 1; ++i) parts[i] = (skew & 4) != 0 ? parts[i + 1] : parts[i];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < count; ++i) {
        parts[i] = static_cast<uint32>((uint64{parts[i + 1]} << 32 | parts[i]) >> skew % 4 * 8);
      }
    }
    memcpy(static_cast<void*>(into.items), parts, sizeof into.items);
  } else {
    into.load(from, Size);
  }
}

#endif

}  // namespace gpuarray::detail
