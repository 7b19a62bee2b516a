// Finds the elements of some ranks in each row, without moving any.
//
// A pass counts the keys of a range in equal bins, and the bin that has the rank becomes the range.
// A block with a row of its own makes all the passes. Blocks that share one add up their counts,
// the last to do so narrows the range, and the next pass is another launch.
#pragma once

#include <gpuarray/kernel/sorting/key_order.hpp>
#include <gpuarray/kernel/sorting/teamwork.hpp>

namespace gpuarray::detail {

struct radix_select_policy {
  /// Three passes then find a key of 32 bits.
  static constexpr int bin_bits = 11;
  /// Each rank has its own blocks, so for more of them a sort is as fast.
  static constexpr int most_ranks = 5;
};

inline constexpr int select_bins = 1 << radix_select_policy::bin_bits;

/// What a selection stores for each row and rank, in this order.
struct picked {
  static constexpr int at_rank = 0;
  static constexpr int at_next_rank = 1;  // unless there is none
  static constexpr int last = 2;
  static constexpr int size = 3;
};

/// The keys that may have the rank.
struct key_range {
  uint64 low;
  uint64 span;
  uint64 rank;  // among these
  bool is_final;
};

/// What one pass finds. Each word starts at zero and only grows.
struct key_extremes {
  uint64 greatest;
  uint64 least_inverted;
  uint64 gap_inverted;  // from the range to the least key above it
};

/// For one rank of a row that blocks share. It starts as zeros.
struct shared_search {
  uint64 counts[select_bins];
  key_extremes extremes;
  uint64 arrivals;
  key_range range;
};

template <class Bits>
struct radix_select {
  GPUARRAY_DETAIL_NAMED("sorting/radix_select.hpp", "", radix_select, Bits);
  static constexpr int most_passes = (8 * sizeof(Bits) - 1) / radix_select_policy::bin_bits + 1;
  static constexpr int resident_blocks = 4;

  struct on_chip {
    alignas(widest_access) uint32 counts[select_bins];
    key_extremes extremes;
    uint64 sums[warps_in_block];
    key_range range;
    bool is_last;
  };

  const Bits* source;
  key_order<Bits> order;
  int64 length;
  uint32 share;  // of a row, for one block
  uint32 blocks_per_row;
  int64 ranks[radix_select_policy::most_ranks];
  uint32 rank_count;
  /// Otherwise any element will do that has as many up to it as the one of that rank.
  bool is_exact;
  int pass;
  shared_search* searches;
  Bits* results;
};

#if defined(__CUDACC__)

GPUARRAY_DETAIL_DEVICE void widen(key_extremes& extremes, const key_extremes& part) {
  atomicMax(&extremes.greatest, part.greatest);
  atomicMax(&extremes.least_inverted, part.least_inverted);
  atomicMax(&extremes.gap_inverted, part.gap_inverted);
}

template <class Bits>
struct radix_select_thread {
  using work = radix_select<Bits>;
  using key = wrapping_t<Bits>;
  static constexpr uint32 bins_per_thread = select_bins / block_threads;

  const work& args;
  typename work::on_chip& shared;
  const Bits* source;
  uint32 count;

  GPUARRAY_DETAIL_DEVICE static int shift_for(const key_range& range) {
    const uint64 excess = range.span >> radix_select_policy::bin_bits;
    const auto high = static_cast<int>(excess >> 32);
    return high != 0 ? 64 - __clz(high) : 32 - __clz(static_cast<int>(excess));
  }

  GPUARRAY_DETAIL_DEVICE void count_bins(const key_range& range) const {
    for (uint32 i = 0; i < bins_per_thread; ++i) shared.counts[i * block_threads + threadIdx.x] = 0;
    if (threadIdx.x == 0) shared.extremes = {};
    __syncthreads();
    const auto low = static_cast<key>(range.low);
    const auto span = static_cast<key>(range.span);
    const int shift = shift_for(range);
    key greatest = 0;
    key least = ~key{0};
    key gap = ~key{0};
    visit_with_block(source, count, [&](key bits) {
      // Keys below the range wrap around to beyond those above it.
      const key offset = args.order(bits) - low;
      const bool is_inside = offset <= span;
      gap = lesser(gap, is_inside ? ~key{0} : offset);
      greatest = greater_of(greatest, is_inside ? offset : 0);
      least = lesser(least, offset);
      if (is_inside) atomicAdd(&shared.counts[offset >> shift], 1U);
    });
    const key_extremes of_warp{greatest_in_warp(greatest), greatest_in_warp<key>(~least),
                               greatest_in_warp<key>(~gap)};
    if (threadIdx.x % 32 == 0) widen(shared.extremes, of_warp);
    __syncthreads();
  }

  /// Leaves the next range in shared memory. `counts` are of this thread's bins.
  template <class Count>
  GPUARRAY_DETAIL_DEVICE void narrow(const key_range& range, const Count (&counts)[bins_per_thread],
                                     bool is_first_pass, Bits* result) const {
    const int shift = shift_for(range);
    const uint64 least = static_cast<key>(~shared.extremes.least_inverted);
    const uint64 greatest = shared.extremes.greatest;
    const auto element = [&](uint64 offset) {
      return args.order.element(static_cast<key>(range.low + offset));
    };
    if (threadIdx.x == 0) {
      if (is_first_pass) result[picked::last] = element(greatest);
      result[picked::at_next_rank] = element(~shared.extremes.gap_inverted);
    }
    Count total = 0;
    for (const Count each : counts) total += each;
    uint64 before = sum_of_earlier_threads<uint64>(total, shared.sums);
    if (before > range.rank + 1 || before + total <= range.rank) return;
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < bins_per_thread; before += counts[i++]) {
      const uint64 start = uint64{threadIdx.x * bins_per_thread + i} << shift;
      const uint64 low = greater_of(start, least);
      if (range.rank + 1 - before < counts[i]) result[picked::at_next_rank] = element(low);
      const uint64 rank = range.rank - before;
      if (rank >= counts[i]) continue;
      const uint64 high = lesser(start + ((uint64{1} << shift) - 1), greatest);
      result[picked::at_rank] = element(high);
      shared.range = {range.low + low, high - low, rank,
                      shift == 0 || least == greatest || (!args.is_exact && rank + 1 == counts[i])};
    }
  }

  GPUARRAY_DETAIL_DEVICE void search_alone(key_range range, Bits* result) const {
    for (bool is_first_pass = true; !range.is_final; is_first_pass = false) {
      count_bins(range);
      uint32 counts[bins_per_thread];
      using words = opaque_item<sizeof counts, widest_access>;
      const words own = reinterpret_cast<const words*>(shared.counts)[threadIdx.x];
      memcpy(counts, &own, sizeof counts);
      narrow(range, counts, is_first_pass, result);
      __syncthreads();
      range = shared.range;
    }
  }

  GPUARRAY_DETAIL_DEVICE void search_together(const key_range& range, shared_search& search,
                                              Bits* result) const {
    if (range.is_final) return;
    count_bins(range);
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < bins_per_thread; ++i) {
      const uint32 bin = i * block_threads + threadIdx.x;
      if (shared.counts[bin] != 0) atomicAdd(&search.counts[bin], uint64{shared.counts[bin]});
    }
    if (threadIdx.x == 0) widen(search.extremes, shared.extremes);
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
      shared.is_last = (atomicAdd(&search.arrivals, uint64{1}) + 1) % args.blocks_per_row == 0;
    }
    __syncthreads();
    if (!shared.is_last) return;

    __threadfence();
    const auto peek = [](const volatile uint64& word) -> uint64 { return word; };
    uint64* own = search.counts + int64{threadIdx.x} * bins_per_thread;
    uint64 counts[bins_per_thread];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < bins_per_thread; ++i) counts[i] = peek(own[i]);
    if (threadIdx.x == 0) {
      shared.extremes = {peek(search.extremes.greatest), peek(search.extremes.least_inverted),
                         peek(search.extremes.gap_inverted)};
      search.extremes = {};
    }
    for (uint32 i = 0; i < bins_per_thread; ++i) own[i] = 0;
    __syncthreads();
    narrow(range, counts, args.pass == 0, result);
    __syncthreads();
    if (threadIdx.x == 0) search.range = shared.range;
  }
};

template <class Bits>
GPUARRAY_DETAIL_DEVICE void run_thread(const radix_select<Bits>& args) {
  // Neighbouring blocks read the same elements for different ranks.
  const uint32 rank = blockIdx.x % args.rank_count;
  const uint32 block = blockIdx.x / args.rank_count;
  const int64 row = block / args.blocks_per_row;
  const int64 column = int64{block % args.blocks_per_row} * args.share;
  const radix_select_thread<Bits> thread{
      args, *reinterpret_cast<typename radix_select<Bits>::on_chip*>(shared_memory),
      args.source + row * args.length + column,
      static_cast<uint32>(lesser<int64>(args.length - column, args.share))};
  const int64 number = row * args.rank_count + rank;
  const key_range whole{0, integer_max<Bits>, static_cast<uint64>(args.ranks[rank]), false};
  Bits* result = args.results + number * picked::size;
  if (args.blocks_per_row == 1) {
    thread.search_alone(whole, result);
  } else {
    shared_search& search = args.searches[number];
    thread.search_together(args.pass == 0 ? whole : key_range{search.range}, search, result);
  }
}

#endif

}  // namespace gpuarray::detail
