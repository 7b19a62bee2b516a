// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each value of a counter.
#pragma once

#include <gpuarray/kernel/real.hpp>

namespace gpuarray::detail {

/// Four words, which are chosen by selection so that they can stay in registers.
struct philox_block {
  uint32 w0, w1, w2, w3;

  /// Part `index` modulo 4 if `Bits` has 32 bits, and modulo 2 if it has 64.
  template <class Bits>
  GPUARRAY_DETAIL_INLINE Bits part(int64 index) const {
    const auto lane = static_cast<uint32>(index);
    const bool is_upper = (lane & (sizeof(Bits) == 4 ? 2U : 1U)) != 0;
    const uint32 first = is_upper ? w2 : w0;
    const uint32 second = is_upper ? w3 : w1;
    if constexpr (sizeof(Bits) == 4) {
      return (lane & 1U) != 0 ? second : first;
    } else {
      return uint64{second} << 32 | first;
    }
  }
};

template <class Bits>
inline constexpr int parts_per_block = sizeof(Bits) == 4 ? 4 : 2;

/// It holds every round's key, so that no kernel has to derive them.
class philox {
 public:
  GPUARRAY_DETAIL_INLINE explicit philox(uint64 key) {
    GPUARRAY_DETAIL_UNROLL
    for (uint32 round = 0; round < rounds; ++round) {
      keys_[round][0] = static_cast<uint32>(key) + round * 0x9e3779b9U;
      keys_[round][1] = static_cast<uint32>(key >> 32) + round * 0xbb67ae85U;
    }
  }

  GPUARRAY_DETAIL_INLINE uint64 key() const { return uint64{keys_[0][1]} << 32 | keys_[0][0]; }

  GPUARRAY_DETAIL_INLINE philox_block operator()(philox_block words) const {
    GPUARRAY_DETAIL_UNROLL
    for (const auto& key : keys_) {
      const uint64 first = uint64{words.w0} * 0xd2511f53U;
      const uint64 second = uint64{words.w2} * 0xcd9e8d57U;
      words = {static_cast<uint32>(second >> 32) ^ words.w1 ^ key[0], static_cast<uint32>(second),
               static_cast<uint32>(first >> 32) ^ words.w3 ^ key[1], static_cast<uint32>(first)};
    }
    return words;
  }

 private:
  static constexpr uint32 rounds = 10;
  uint32 keys_[rounds][2];
};

/// The blocks that belong to one draw. Block numbers wrap around.
struct random_source {
  philox cipher;
  uint64 start;
  /// In a graph, where the generator stands at this replay. `start` then counts from there.
  const uint64* base = nullptr;

  GPUARRAY_DETAIL_INLINE uint64 number_of(uint64 offset) const {
    return (base != nullptr ? *base : 0) + start + offset;
  }

  /// The upper words of the counter give each block as many private ones as a method needs.
  GPUARRAY_DETAIL_INLINE philox_block block(uint64 offset, uint32 attempt = 0,
                                            uint32 round = 0) const {
    const uint64 number = number_of(offset);
    return cipher({static_cast<uint32>(number), static_cast<uint32>(number >> 32), attempt, round});
  }

  /// The block of element `index`, if each element takes one `Bits`.
  template <class Bits>
  GPUARRAY_DETAIL_INLINE philox_block block_of(int64 index, uint32 attempt = 0) const {
    return block(static_cast<uint64>(index) / parts_per_block<Bits>, attempt);
  }
};

}  // namespace gpuarray::detail
