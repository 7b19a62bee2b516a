// The GPU's scan along the last axis, which reads and writes each element once.
//
// The rows are laid end to end and cut into tiles, one for each block. A block publishes its tile's
// total; the last of every 32 also publishes the total of those 32, and so on up a tree. What comes
// before a tile is then at most 31 nodes from each level. Unlike a look-back that takes whatever is
// ready, this groups the elements in the same way on every run.
#pragma once

#include <gpuarray/kernel/algorithm/scan_run.hpp>
#include <gpuarray/kernel/algorithm/tile_copy.hpp>

namespace gpuarray::detail {

struct tile_scan_policy {
  /// A tile has a fixed cost, so it is as large as lets this many blocks share a multiprocessor,
  /// and cover each other's waits.
  static constexpr int resident_blocks = 4;
  static constexpr int thread_bytes = 252;
  /// The elements of a thread.
  static constexpr int longest_run = thread_bytes / 4;
  /// Small arrays have shorter runs, to give each multiprocessor this many blocks.
  static constexpr int least_resident_blocks = 2;
  static constexpr int least_run = 7;
  /// Of a tile that holds whole rows. Emptier ones cost more than waiting for others does.
  static constexpr int least_full_percent = 60;
};

/// The total of a stretch of elements, or of its part in the last row that it reaches.
template <class State>
struct stretch {
  static constexpr int size = (sizeof(State) + 3) / 4;
  static constexpr uint32 empty = 0;
  static constexpr uint32 inside_a_row = 1;
  static constexpr uint32 starts_a_row = 3;

  uint32 words[size];
  uint32 status;

  GPUARRAY_DETAIL_INLINE State get() const {
    slot<State> total;
    memcpy(static_cast<void*>(&total), words, sizeof(State));
    return total.value;
  }
  GPUARRAY_DETAIL_INLINE void set(const State& total) { memcpy(words, &total, sizeof(State)); }
};

template <class Scanner, class Source = stored_items<stored_t<typename Scanner::input>>>
struct tile_scan {
  GPUARRAY_DETAIL_NAMED("algorithm/scan_tiles.hpp", "", tile_scan, code_argument<Scanner>,
                        code_argument<Source>);
  using input = stored_t<typename Scanner::input>;
  using result = stored_t<typename Scanner::result>;
  using total = stretch<typename Scanner::state>;

  static constexpr bool fits = sizeof(input) <= 64 && alignof(input) <= widest_access;
  static constexpr bool in_place = sizeof(input) == sizeof(result);
  static constexpr int item_bytes = sizeof(input) + (in_place ? 0 : sizeof(result));
  static constexpr int longest_run = item_bytes <= 4
                                         ? tile_scan_policy::longest_run
                                         : (tile_scan_policy::thread_bytes / item_bytes - 1) | 1;
  static constexpr int warps = block_threads / 32;
  static constexpr int level_bits = 5;  // a node has a child for each of a warp's lanes

  struct summary {
    total of_warps[warps];
    total of_levels[warps];
    uint32 tile;
  };
  static constexpr int summary_bytes =
      (sizeof(summary) + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes;

  Source source;
  result* target;
  int64 count;
  int64 row_length;
  int run;  // each thread scans this many neighbours
  int tile_size;
  int reach;  // no row has elements in more threads of a tile than this
  uint32 tiles;
  int levels;  // 0 if the tiles hold whole rows
  uint64* ticket;
  /// The tree, level by level. Each word holds half a word of a total beside that total's status,
  /// so a reader that sees one half sees the other, with no fence.
  uint64* nodes;
  Scanner scanner;

  GPUARRAY_DETAIL_INLINE int64 words_below(int level) const {
    int64 below = 0;
    for (int each = 0; each < level; ++each) below += (tiles >> (level_bits * each)) + 1;
    return below * total::size;
  }
};

#if defined(__CUDACC__)

template <class Scanner, class Source>
struct tile_scan_thread {
  using work = tile_scan<Scanner, Source>;
  using state = typename Scanner::state;
  using total = typename work::total;
  using input = typename work::input;
  using result = typename work::result;
  using runs = run_scan<Scanner>;

  const work& args;
  int lane;
  int warp;

  GPUARRAY_DETAIL_DEVICE total joined(const total& a, total b) const {
    if (b.status == total::empty) return a;
    if (a.status != total::empty && b.status == total::inside_a_row) {
      b.set(args.scanner.merge(a.get(), b.get()));
      b.status = a.status;
    }
    return b;
  }

  /// What a lane holds, or nothing if its number is negative.
  GPUARRAY_DETAIL_DEVICE static total from_lane(total own, int source) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < total::size; ++i) own.words[i] = __shfl_sync(~0U, own.words[i], source);
    own.status = __shfl_sync(~0U, own.status, source);
    if (source < 0) own.status = total::empty;
    return own;
  }

  /// `depth` earlier lanes belong to this one's row.
  template <bool IsChecked>
  GPUARRAY_DETAIL_DEVICE void merge_lanes(total& own, int distance, int depth) const {
    total earlier{};
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < total::size; ++i) {
      earlier.words[i] = __shfl_up_sync(~0U, own.words[i], static_cast<unsigned>(distance));
    }
    if (distance > depth) return;
    if constexpr (IsChecked) {
      own.set(args.scanner.merge(earlier.get(), own.get()));
    } else {
      own.set(Scanner::unchecked_merge(earlier.get(), own.get()));
    }
  }

  /// It looks back over at least `reach` lanes, counting each one's own. Empty lanes come last, and
  /// stay empty. Other blocks wait for this, so its steps test as little as they can.
  GPUARRAY_DETAIL_DEVICE total scan_warp(total own, int reach = 32) const {
    const uint32 starts = __ballot_sync(~0U, own.status == total::starts_a_row) << (31 - lane);
    const bool is_empty = own.status == total::empty;
    const int depth = is_empty ? 0 : starts == 0 ? lane : __clz(static_cast<int>(starts));
    if (!is_empty && starts != 0) own.status = total::starts_a_row;
    if constexpr (can_fail<Scanner>) {
      total quick = own;
      GPUARRAY_DETAIL_UNROLL
      for (int distance = 1; distance < 32; distance *= 2) {
        if (distance < reach) merge_lanes<false>(quick, distance, depth);
      }
      if (__all_sync(~0U, Scanner::is_sound(nullptr, quick.get()))) return quick;
    }
    GPUARRAY_DETAIL_NO_UNROLL
    for (int distance = 1; distance < reach; distance *= 2) merge_lanes<true>(own, distance, depth);
    return own;
  }

  GPUARRAY_DETAIL_DEVICE volatile uint64* node(int level, uint32 number) const {
    return args.nodes + args.words_below(level) + int64{number} * total::size;
  }

  /// The total of the nodes before the tile's own that share its parent.
  GPUARRAY_DETAIL_DEVICE total earlier_siblings(uint32 tile, int level) const {
    const uint32 own = tile >> (work::level_bits * level);
    const uint32 sibling = own / 32 * 32 + static_cast<uint32>(lane);
    const volatile uint64* words = node(level, sibling < own ? sibling : own);
    total found{};
    while (sibling < own && found.status == total::empty) {
      found.status = total::starts_a_row;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < total::size; ++i) {
        const uint64 word = words[i];
        found.words[i] = static_cast<uint32>(word);
        found.status &= static_cast<uint32>(word >> 32);
      }
    }
    return from_lane(scan_warp(found), static_cast<int>(own % 32) - 1);
  }

  /// Publishes each node that this tile is the last of. A node waits only for lower ones.
  GPUARRAY_DETAIL_DEVICE void publish(uint32 tile, total own) const {
    for (int level = 0;; ++level) {
      const uint32 number = tile >> (work::level_bits * level);
      if (lane == 31) {
        volatile uint64* words = node(level, number);
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < total::size; ++i) words[i] = uint64{own.status} << 32 | own.words[i];
      }
      if (number % 32 != 31 || level + 1 == args.levels) return;
      own = joined(earlier_siblings(tile, level), own);
    }
  }

  GPUARRAY_DETAIL_DEVICE total total_of(const input* items, own_run own) const {
    total found{};
    if (own.count <= 0) return found;
    const bool starts = own.next_row < own.count;
    const int needed = starts ? (own.count - 1 - own.next_row) % own.row_length + 1 : own.count;
    items += own.count - needed;
    prefix<state> sum = runs::fold(batched_form(args.scanner), items, needed);
    if (!is_sound<Scanner>(prefix<state>{}, sum)) sum = runs::fold(args.scanner, items, needed);
    found.set(sum.get());
    found.status = starts ? total::starts_a_row : total::inside_a_row;
    return found;
  }

  /// `start` is the number of the run's first element.
  GPUARRAY_DETAIL_DEVICE void store_run(const total& earlier, int64 start, input* items,
                                        result* results, own_run own) const {
    constexpr int batch = sizeof(input) <= 8 ? runs::batch : 1;
    prefix<state> before;
    if (earlier.status != total::empty) before.set(earlier.get());
    const auto& quick = batched_form(args.scanner);
    const bool worked = __any_sync(~0U, own.next_row < own.count)
                            ? runs::template scan<true, batch>(quick, before, items, results, own)
                            : runs::template scan<false, batch>(quick, before, items, results, own);
    if (worked) return;
    // The results may have taken the place of the items.
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 0; i < own.count; ++i) items[i] = args.source[start + i];
    runs::template scan<true, 1>(args.scanner, before, items, results, own);
  }

  GPUARRAY_DETAIL_DEVICE uint32 take_tile(typename work::summary& shared) const {
    if (args.levels == 0) return blockIdx.x;
    // This block's tile or a neighbour's can be on its way while the ticket is.
    if (blockIdx.x + 1 < args.tiles) {
      args.source.prefetch(int64{blockIdx.x} * args.tile_size, args.tile_size, threadIdx.x,
                           block_threads);
    }
    // Tiles go to blocks in the order in which those start, so none waits for one that cannot run.
    if (threadIdx.x == 0) shared.tile = static_cast<uint32>(atomicAdd(args.ticket, uint64{1}));
    __syncthreads();
    return shared.tile;
  }

  /// Of the earlier threads and tiles.
  GPUARRAY_DETAIL_DEVICE total total_before(const total& own, uint32 tile,
                                            typename work::summary& shared) const {
    const total in_warp = scan_warp(own, args.reach < 32 ? args.reach : 32);
    // A warp with an empty lane counts as empty, since nothing after it needs its total.
    if (lane == 31) shared.of_warps[warp] = in_warp;
    const total earlier_lanes = from_lane(in_warp, lane - 1);
    __syncthreads();

    // Each warp scans the totals of all, one in each lane.
    const total of_warps = scan_warp(lane < work::warps ? shared.of_warps[lane] : total{},
                                     args.reach < 32 ? 1 : work::warps);
    total before = joined(from_lane(of_warps, warp - 1), earlier_lanes);
    if (args.levels == 0) return before;
    if (warp < args.levels) {
      const total siblings = earlier_siblings(tile, warp);
      if (lane == 31) shared.of_levels[warp] = siblings;
    } else if (warp == work::warps - 1 && tile + 1 < args.tiles) {
      publish(tile, from_lane(of_warps, warp));
    }
    __syncthreads();

    GPUARRAY_DETAIL_NO_UNROLL
    for (int level = 0; level < args.levels; ++level)
      before = joined(shared.of_levels[level], before);
    return before;
  }

  GPUARRAY_DETAIL_DEVICE void run() const {
    auto& shared = *reinterpret_cast<typename work::summary*>(shared_memory);
    auto* items = reinterpret_cast<input*>(shared_memory + work::summary_bytes);
    auto* results =
        reinterpret_cast<result*>(items + (work::in_place ? 0 : args.run * block_threads));
    constexpr int largest = work::longest_run * block_threads;

    const uint32 tile = take_tile(shared);
    const int64 start = int64{tile} * args.tile_size;
    const int count =
        static_cast<int>(args.count - start < args.tile_size ? args.count - start : args.tile_size);
    fill_tile<largest>(items, args.source, start, count);

    const int first = static_cast<int>(threadIdx.x) * args.run;
    const auto within_run = [&](int64 n) { return static_cast<int>(n < args.run ? n : args.run); };
    const int64 column =
        args.levels == 0 ? int64{static_cast<uint32>(first) % static_cast<uint32>(args.row_length)}
                         : (start + first) % args.row_length;
    const own_run own{within_run(count - first),
                      within_run(column == 0 ? 0 : args.row_length - column),
                      within_run(args.row_length)};
    finish_copies();

    total before{};
    if (args.levels == 0 && args.row_length <= work::longest_run) {
      // It is quicker to read the start of so short a row again than to ask other threads.
      const auto earlier = static_cast<int>(own.count > 0 ? column : 0);
      before = total_of(items + first - earlier, {earlier, earlier, earlier});
      __syncthreads();
    } else {
      before = total_before(total_of(items + first, own), tile, shared);
    }
    store_run(before, start + first, items + first, results + first, own);
    __syncthreads();
    copy_tile<largest, false>(args.target + start, results, count);
  }
};

template <class Scanner, class Source>
GPUARRAY_DETAIL_DEVICE void run_thread(const tile_scan<Scanner, Source>& args) {
  const auto thread = static_cast<int>(threadIdx.x);
  tile_scan_thread<Scanner, Source>{args, thread % 32, thread / 32}.run();
}

#endif

}  // namespace gpuarray::detail
