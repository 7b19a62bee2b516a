// The radix sort's first pass, which counts every digit of every row and finds the keys' spread.
#pragma once

#include <gpuarray/kernel/sorting/key_order.hpp>
#include <gpuarray/kernel/sorting/teamwork.hpp>

namespace gpuarray::detail {

/// A digit is a byte of a key, and a block has a thread for each of its values.
inline constexpr int digit_values = 256;
static_assert(digit_values == block_threads);

/// Of the keys of all rows. Each word starts at zero and only grows.
struct key_spread {
  uint64 ones;
  uint64 zeros;
  uint64 greatest;
  uint64 least_inverted;

  /// Bit d is set if the sort needs a pass for digit d. It needs none for a digit that all keys
  /// share. Nor does it above a digit that goes around less than once, as that of small numbers of
  /// both signs does: its values are in order if they start at the least key's.
  GPUARRAY_DETAIL_INLINE uint32 needed_digits() const {
    uint32 needed = 0;
    int shift = 0;
    for (; (greatest >> shift) - (~least_inverted >> shift) >= digit_values; shift += 8) {
      if (((ones & zeros) >> shift) % digit_values != 0) needed |= 1U << (shift / 8);
    }
    return needed | 1U << (shift / 8);
  }
};

template <class Bits>
struct digit_count {
  GPUARRAY_DETAIL_NAMED("sorting/digit_counts.hpp", "", digit_count, Bits);
  static constexpr int digits = sizeof(Bits);

  struct on_chip {
    uint32 counts[digits][digit_values];
    key_spread spread;
  };

  const Bits* source;
  key_order<Bits> order;
  int64 length;
  uint32 share;  // of a row, for one block
  uint32 blocks_per_row;
  uint64* counts;  // by row, digit and value
  key_spread* spread;
};

#if defined(__CUDACC__)

GPUARRAY_DETAIL_DEVICE void widen(key_spread& spread, const key_spread& part) {
  atomicOr(&spread.ones, part.ones);
  atomicOr(&spread.zeros, part.zeros);
  atomicMax(&spread.greatest, part.greatest);
  atomicMax(&spread.least_inverted, part.least_inverted);
}

template <class Bits>
GPUARRAY_DETAIL_DEVICE void run_thread(const digit_count<Bits>& args) {
  using work = digit_count<Bits>;
  using key = wrapping_t<Bits>;
  auto& shared = *reinterpret_cast<typename work::on_chip*>(shared_memory);
  const uint32 thread = threadIdx.x;
  const int64 row = blockIdx.x / args.blocks_per_row;
  const int64 column = int64{blockIdx.x % args.blocks_per_row} * args.share;
  const auto count = static_cast<uint32>(lesser<int64>(args.length - column, args.share));
  const Bits* source = args.source + row * args.length + column;
  for (auto& of_digit : shared.counts) of_digit[thread] = 0;
  if (thread == 0) shared.spread = {};
  __syncthreads();

  key ones = 0;
  key zeros = 0;
  key greatest = 0;
  key least = ~key{0};
  visit_with_block(source, count, [&](key bits) {
    const key own = args.order(bits);
    ones |= own;
    zeros |= ~own;
    greatest = greater_of(greatest, own);
    least = lesser(least, own);
    GPUARRAY_DETAIL_UNROLL
    for (int digit = 0; digit < work::digits; ++digit) {
      atomicAdd(&shared.counts[digit][(own >> (8 * digit)) % digit_values], 1U);
    }
  });
  const auto either = [](key a, key b) { return a | b; };
  const key_spread of_warp{joined_over_warp(ones, either), joined_over_warp(zeros, either),
                           greatest_in_warp(greatest),
                           ~uint64{static_cast<key>(~greatest_in_warp<key>(~least))}};
  if (thread % 32 == 0) widen(shared.spread, of_warp);
  __syncthreads();

  if (thread == 0) widen(*args.spread, shared.spread);
  uint64* totals = args.counts + row * work::digits * digit_values + thread;
  GPUARRAY_DETAIL_UNROLL
  for (int digit = 0; digit < work::digits; ++digit) {
    const uint64 found = shared.counts[digit][thread];
    if (found != 0) atomicAdd(totals + int64{digit} * digit_values, found);
  }
}

#endif

}  // namespace gpuarray::detail
