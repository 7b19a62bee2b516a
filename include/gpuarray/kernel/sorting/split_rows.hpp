// Splits each row around some pivots, into groups that keep their order: the elements below the
// first pivot, those equal to it, those between it and the next, and so on.
//
// Each warp has a stretch of the row. It counts its groups in one pass, and writes them in another.
#pragma once

#include <gpuarray/kernel/sorting/radix_select.hpp>

namespace gpuarray::detail {

template <class Bits>
struct split_rows {
  GPUARRAY_DETAIL_NAMED("sorting/split_rows.hpp", "", split_rows, Bits);
  static constexpr int most_groups = 2 * radix_select_policy::most_ranks + 1;
  /// The loads that a thread has under way.
  static constexpr int batch = 8;

  struct on_chip {
    wrapping_t<Bits> pivots[radix_select_policy::most_ranks];
    uint32 of_warps[warps_in_block][most_groups];
    uint64 of_earlier_blocks[most_groups];
    uint64 of_row[most_groups];
  };

  ordering_job<Bits> job;
  int64 length;
  int64 kept;    // the length of the results' rows; if shorter, none above the last pivot is kept
  uint32 share;  // of a row, for one block
  uint32 blocks_per_row;
  const Bits* pivots;  // as a selection stores them
  uint32 pivot_count;
  bool counts;
  bool writes;
  /// From a launch that counts to one that writes: by block and thread, and by row, group and
  /// block.
  uint32* of_warps;
  uint32* of_blocks;
};

#if defined(__CUDACC__)

template <class Bits>
struct split_rows_thread {
  using work = split_rows<Bits>;
  using key = wrapping_t<Bits>;

  const work& args;
  typename work::on_chip& shared;
  int64 row;
  uint32 block;  // in the row
  uint32 groups;

  /// Lane g holds the cursor of group g. Returns where that is after the warp's stretch.
  template <bool Writes>
  GPUARRAY_DETAIL_DEVICE uint64 walk(uint64 cursor) const {
    const uint32 lane = threadIdx.x % 32;
    const uint32 stretch = args.share / warps_in_block;
    const int64 column = int64{block} * args.share + int64{threadIdx.x / 32} * stretch;
    const auto count =
        static_cast<uint32>(greater_of<int64>(lesser<int64>(args.length - column, stretch), 0));
    const int64 start = row * args.length + column;
    const key limit = args.kept < args.length ? shared.pivots[args.pivot_count - 1] : ~key{0};
    for (uint32 first = lane; first - lane < count; first += 32 * work::batch) {
      key loaded[work::batch];
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < work::batch; ++i) {
        loaded[i] = first + 32 * i < count ? (args.job.source + start + first)[int64{32} * i] : 0;
      }
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < work::batch; ++i) {
        const key own = args.job.order(loaded[i]);
        const bool matters = first + 32 * i < count && own <= limit;
        uint32 left = __ballot_sync(~0U, matters);
        if (left == 0) continue;
        // Each pivot in turn takes two groups from the lanes that are left.
        uint32 group = 0;
        uint32 alike = 0;
        uint32 counted = 0;
        const auto take = [&](uint32 number, uint32 lanes) {
          if (lane == number) counted = lanes;
          if ((left >> lane & 1U) != 0) {
            group = number;
            alike = lanes;
          }
          left &= ~lanes;
        };
        GPUARRAY_DETAIL_NO_UNROLL
        for (uint32 each = 0; each < args.pivot_count; ++each) {
          take(2 * each, left & __ballot_sync(~0U, own < shared.pivots[each]));
          take(2 * each + 1, left & __ballot_sync(~0U, own == shared.pivots[each]));
        }
        take(groups - 1, left);
        if constexpr (Writes) {
          const auto to =
              static_cast<int64>(word_of_lane(cursor, group)) + __popc(alike & ((1U << lane) - 1));
          if (matters && to < args.kept) {
            const int64 at = row * args.kept + to;
            if (args.job.values != nullptr) args.job.values[at] = static_cast<Bits>(loaded[i]);
            if (args.job.places != nullptr) args.job.places[at] = column + (first + 32 * i);
          }
        }
        cursor += static_cast<uint32>(__popc(counted));
      }
    }
    return cursor;
  }

  GPUARRAY_DETAIL_DEVICE uint32* counts_of_blocks(uint32 group) const {
    return args.of_blocks + (row * groups + group) * args.blocks_per_row;
  }

  GPUARRAY_DETAIL_DEVICE void sum_blocks() const {
    for (uint32 group = threadIdx.x / 32; group < groups; group += warps_in_block) {
      uint64 earlier = 0;
      uint64 all = 0;
      for (uint32 other = threadIdx.x % 32; other < args.blocks_per_row; other += 32) {
        const uint32 found = counts_of_blocks(group)[other];
        earlier += other < block ? found : 0;
        all += found;
      }
      const auto plus = [](uint64 a, uint64 b) { return a + b; };
      earlier = joined_over_warp(earlier, plus);
      all = joined_over_warp(all, plus);
      if (threadIdx.x % 32 != 0) continue;
      shared.of_earlier_blocks[group] = earlier;
      shared.of_row[group] = all;
    }
  }

  GPUARRAY_DETAIL_DEVICE void run() const {
    const uint32 thread = threadIdx.x;
    const uint32 group = thread % 32;
    if (thread < args.pivot_count) {
      const int64 number = row * args.pivot_count + thread;
      shared.pivots[thread] = args.job.order(args.pivots[number * picked::size + picked::at_rank]);
    }
    __syncthreads();
    const int64 number = int64{blockIdx.x} * block_threads + thread;
    const auto own = args.counts ? static_cast<uint32>(walk<false>(0)) : args.of_warps[number];
    if (group < groups) shared.of_warps[thread / 32][group] = own;
    if (!args.counts) sum_blocks();
    __syncthreads();

    uint64 of_earlier_warps = 0;
    uint64 of_block = 0;
    for (uint32 warp = 0; warp < warps_in_block && group < groups; ++warp) {
      if (warp == thread / 32) of_earlier_warps = of_block;
      of_block += shared.of_warps[warp][group];
    }
    if (!args.writes) {
      args.of_warps[number] = own;
      if (thread < groups) counts_of_blocks(group)[block] = static_cast<uint32>(of_block);
      return;
    }
    const bool has_others = !args.counts && group < groups;
    walk<true>(sum_of_earlier_lanes(has_others ? shared.of_row[group] : of_block) +
               (has_others ? shared.of_earlier_blocks[group] : 0) + of_earlier_warps);
  }
};

template <class Bits>
GPUARRAY_DETAIL_DEVICE void run_thread(const split_rows<Bits>& args) {
  split_rows_thread<Bits>{
      args, *reinterpret_cast<typename split_rows<Bits>::on_chip*>(shared_memory),
      blockIdx.x / args.blocks_per_row, blockIdx.x % args.blocks_per_row, 2 * args.pivot_count + 1}
      .run();
}

#endif

}  // namespace gpuarray::detail
