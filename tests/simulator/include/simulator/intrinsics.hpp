// CUDA's built-in variables and device functions. One thread runs at a time, and only a barrier or
// a shuffle lets another run, so plain reads and writes are atomic.
#pragma once

#include <vector_types.h>

#include <bit>

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;
inline constexpr int warpSize = 32;

namespace simulator {

/// Waits for the other lanes of the warp, and returns the word that lane `source` passed.
unsigned exchange(unsigned mask, unsigned word, unsigned source);

/// Waits likewise, and returns the lanes that passed `wanted`.
unsigned lanes_passing(unsigned mask, unsigned word, unsigned wanted);

inline unsigned lane() { return threadIdx.x % warpSize; }

/// A source outside the caller's group of `width` lanes gives the caller its own value.
template <class T>
T shuffle(unsigned mask, T value, unsigned source, int width) {
  const auto group = static_cast<unsigned>(width);
  if (source / group != lane() / group) source = lane();
  return std::bit_cast<T>(exchange(mask, std::bit_cast<unsigned>(value), source));
}

template <class T>
T replace(T* address, T value) {
  const T old = *address;
  *address = value;
  return old;
}

}  // namespace simulator

void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE());
inline void __threadfence() {}
inline void __threadfence_system() {}

inline void __cluster_barrier_arrive_relaxed() {}
void __cluster_barrier_wait();
/// Only for reading: it points into a copy.
void* __cluster_map_shared_rank(const void* own, unsigned block);

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  const auto group = static_cast<unsigned>(width);
  const unsigned first = simulator::lane() / group * group;
  return simulator::shuffle(mask, value, first + static_cast<unsigned>(source) % group, width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return simulator::shuffle(mask, value, simulator::lane() - delta, width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return simulator::shuffle(mask, value, simulator::lane() + delta, width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  // Unlike the others, it may read from an earlier group.
  const unsigned source = simulator::lane() ^ static_cast<unsigned>(bits);
  return simulator::shuffle(mask, value, source, source < simulator::lane() ? warpSize : width);
}

inline void __syncwarp(unsigned mask = ~0U) { simulator::exchange(mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return simulator::lanes_passing(mask, vote ? 1 : 0, 1);
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) != 0; }
inline bool __all_sync(unsigned mask, bool vote) { return __ballot_sync(mask, !vote) == 0; }
inline unsigned __match_any_sync(unsigned mask, unsigned word) {
  return simulator::lanes_passing(mask, word, word);
}

inline int __popc(unsigned word) { return std::popcount(word); }
inline int __clz(int word) { return std::countl_zero(static_cast<unsigned>(word)); }
inline int __ffs(int word) {
  return word == 0 ? 0 : std::countr_zero(static_cast<unsigned>(word)) + 1;
}

template <class T, class U>
T atomicOr(T* address, U value) {
  return simulator::replace<T>(address, *address | static_cast<T>(value));
}
template <class T, class U>
T atomicAdd(T* address, U value) {
  return simulator::replace<T>(address, *address + static_cast<T>(value));
}
template <class T, class U>
T atomicMin(T* address, U value) {
  const auto other = static_cast<T>(value);
  return simulator::replace(address, other < *address ? other : *address);
}
template <class T, class U>
T atomicMax(T* address, U value) {
  const auto other = static_cast<T>(value);
  return simulator::replace(address, other > *address ? other : *address);
}
template <class T, class U, class V>
T atomicCAS(T* address, U expected, V value) {
  return simulator::replace(
      address, *address == static_cast<T>(expected) ? static_cast<T>(value) : *address);
}
