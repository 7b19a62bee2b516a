// One pass of the radix sort, which orders each row by one digit and reads and writes it once.
//
// A block counts the digits of its tile and publishes the counts. It orders the tile in shared
// memory, and then looks back over the row's earlier tiles to learn where each digit's run goes.
// This is the method known as Onesweep.
#pragma once

#include <gpuarray/kernel/sorting/digit_counts.hpp>

namespace gpuarray::detail {

struct radix_pass_policy {
  /// A tile fills the shared memory that any block can have, as longer runs are written faster.
  static constexpr int thread_bytes = 148;
  /// More would not stay in registers.
  static constexpr int most_turns = 32;
  /// Turns between two checks for the end of a smaller tile.
  static constexpr int turn_group = 4;
  /// Earlier tiles that are read at once. One by one, a look-back falls ever further behind.
  static constexpr int window = 2;
  /// Others work while one waits for its tile or looks back.
  static constexpr int resident_blocks = 4;
};

template <class Bits, bool HasPlaces>
struct radix_pass {
  GPUARRAY_DETAIL_NAMED("sorting/radix_pass.hpp", "", radix_pass, Bits, number_argument<HasPlaces>);
  using policy = radix_pass_policy;
  static constexpr int resident_blocks = policy::resident_blocks;
  static constexpr int fitting = policy::thread_bytes / (sizeof(Bits) + (HasPlaces ? 4 : 0));
  static constexpr int most_turns = fitting < policy::most_turns ? fitting : policy::most_turns;
  static constexpr int size = most_turns * block_threads;

  struct on_chip {
    /// Where in the results the ordered tile would start, if it all had this digit.
    int64 offsets[digit_values];
    uint64 row_sums[warps_in_block];
    uint32 tile_sums[warps_in_block];
    /// How often each warp has a digit, and then where in the tile its next one goes.
    uint32 cursors[warps_in_block][digit_values];
    uint32 places[HasPlaces ? size : 1];
    uint32 tile;
    Bits elements[size];
  };

  ordering_job<Bits> job;
  /// The passes take turns to write these, so that the last writes the first.
  Bits* elements[2];
  void* places[2];
  /// Otherwise the places have 32 bits until the last pass.
  bool has_wide_places;
  int digit;
  int turns;  // the elements of each thread
  uint32 tiles_per_row;
  int64 length;
  const key_spread* spread;
  const uint64* counts;
  uint64* ticket;
  /// For each tile and value of the digit, a number above a byte that says what it is. That names
  /// the pass, so all passes share these.
  uint64* published;
};

#if defined(__CUDACC__)

template <class Bits, bool HasPlaces>
struct radix_pass_thread {
  using work = radix_pass<Bits, HasPlaces>;
  using policy = radix_pass_policy;
  using key = wrapping_t<Bits>;
  static constexpr uint32 most_turns = work::most_turns;
  /// The low bit of what is published: the number is the end of the tile's run, and not its length.
  static constexpr uint32 is_end = 1;

  const work& args;
  typename work::on_chip& shared;
  bool is_first_pass;
  int later_passes;
  uint32 tile;
  uint32 tile_in_row;
  int64 row;
  int64 column;
  uint32 count;

  GPUARRAY_DETAIL_DEVICE uint32 digit_of(key bits) const {
    return static_cast<uint32>(args.job.order(bits) >> (8 * args.digit)) % digit_values;
  }

  GPUARRAY_DETAIL_DEVICE uint32 tag() const { return 2 * static_cast<uint32>(args.digit) + 2; }

  GPUARRAY_DETAIL_DEVICE volatile uint64* published(uint32 by_tile) const {
    return args.published + int64{by_tile} * digit_values + threadIdx.x;
  }

  /// Where the row's run of this thread's digit starts.
  GPUARRAY_DETAIL_DEVICE uint64 start_in_row() const {
    const uint64 least = later_passes == 0 ? ~args.spread->least_inverted >> (8 * args.digit) : 0;
    const uint64 value = (least + threadIdx.x) % digit_values;
    const uint64* counts = args.counts + (row * int{sizeof(Bits)} + args.digit) * digit_values;
    shared.offsets[value] =
        static_cast<int64>(sum_of_earlier_threads(counts[value], shared.row_sums));
    __syncthreads();
    return static_cast<uint64>(shared.offsets[threadIdx.x]);
  }

  /// Where the run of the tile before this one ends.
  GPUARRAY_DETAIL_DEVICE uint64 look_back() const {
    uint64 sum = 0;
    for (uint32 unread = tile_in_row;;) {
      uint64 words[policy::window];
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < policy::window; ++i) {
        words[i] = i < unread ? *published(tile - tile_in_row + unread - 1 - i) : 0;
      }
      GPUARRAY_DETAIL_UNROLL
      for (const uint64 word : words) {
        if ((word & 0xffU & ~is_end) != tag()) break;
        sum += word >> 8;
        if ((word & is_end) != 0) return sum;
        --unread;
      }
    }
  }

  GPUARRAY_DETAIL_DEVICE void write_tile() const {
    Bits* elements = later_passes == 0 ? args.job.values : args.elements[later_passes % 2];
    void* places = args.places[later_passes % 2];
    const auto* wide = static_cast<const int64*>(args.places[1 - later_passes % 2]);
    const int64 row_start = row * args.length;
    const auto each_item = [&](const auto& write) {
      for (uint32 item = threadIdx.x; item < count; item += block_threads) {
        const Bits bits = shared.elements[item];
        const int64 to = shared.offsets[digit_of(bits)] + item;
        if (!HasPlaces || elements != nullptr) elements[to] = bits;
        write(to, item);
      }
    };
    if constexpr (!HasPlaces) {
      each_item([](int64 /*to*/, uint32 /*item*/) {});
    } else if (later_passes > 0 && !args.has_wide_places) {
      each_item(
          [&](int64 to, uint32 item) { static_cast<uint32*>(places)[to] = shared.places[item]; });
    } else {
      const int64* labels = later_passes == 0 ? args.job.labels : nullptr;
      each_item([&](int64 to, uint32 item) {
        int64 place = shared.places[item];
        if (args.has_wide_places) {  // only the index in the tile went along
          place = is_first_pass ? column + place : wide[row_start + column + place];
        }
        static_cast<int64*>(places)[to] = labels != nullptr ? labels[row_start + place] : place;
      });
    }
  }

  GPUARRAY_DETAIL_DEVICE void run() const {
    const uint32 thread = threadIdx.x;
    const uint32 lane = thread % 32;
    const auto turns = static_cast<uint32>(args.turns);
    uint32* cursors = shared.cursors[thread / 32];
    // Each warp has a stretch of the tile, so that equal digits keep their order.
    const uint32 first = thread / 32 * 32 * turns + lane;
    const uint32 present = first < count ? lesser((count - first + 31) / 32, turns) : 0;
    const int64 start = row * args.length + column + first;
    const Bits* source = is_first_pass ? args.job.source : args.elements[1 - later_passes % 2];

    // Absent elements have the greatest digit that any can, which leaves them at the tile's end.
    const key_order<Bits>& order = args.job.order;
    const key absent = order.element(
        order.flipped != 0 ? order.flipped : lesser(key{0xff} << (8 * args.digit), order.ceiling));
    key elements[most_turns];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < most_turns; ++i)
      elements[i] = i < present ? (source + start)[int64{32} * i] : absent;
    [[maybe_unused]] uint32 places[most_turns];
    if constexpr (HasPlaces) {
      const auto* carried = static_cast<const uint32*>(args.places[1 - later_passes % 2]);
      const bool are_carried = !is_first_pass && !args.has_wide_places;
      const uint32 first_place = first + (args.has_wide_places ? 0 : static_cast<uint32>(column));
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < most_turns; ++i) {
        places[i] =
            are_carried && i < present ? (carried + start)[int64{32} * i] : first_place + 32 * i;
      }
    }

    uint32 digits[(most_turns + 3) / 4] = {};
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < most_turns; ++i) {
      if (i % policy::turn_group == 0 && i >= turns) break;
      const uint32 digit = digit_of(elements[i]);
      atomicAdd(cursors + digit, 1U);
      digits[i / 4] += digit << (i % 4 * 8);
    }
    __syncthreads();

    uint32 run_length = 0;
    GPUARRAY_DETAIL_UNROLL
    for (const auto& of_warp : shared.cursors) run_length += of_warp[thread];
    if (thread == digit_of(absent)) run_length -= turns * block_threads - count;
    uint64 run_start = tile_in_row == 0 ? start_in_row() : 0;
    *published(tile) = (run_start + run_length) << 8 | tag() | (tile_in_row == 0 ? is_end : 0);
    const uint32 start_in_tile = sum_of_earlier_threads(run_length, shared.tile_sums);
    uint32 next = start_in_tile;
    GPUARRAY_DETAIL_UNROLL
    for (auto& of_warp : shared.cursors) {
      const uint32 found = of_warp[thread];
      of_warp[thread] = next;
      next += found;
    }
    __syncthreads();

    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < most_turns; ++i) {
      if (i % policy::turn_group == 0 && i >= turns) break;
      const uint32 digit = digits[i / 4] >> (i % 4 * 8) & 0xffU;
      const uint32 alike = lanes_with_byte(digit);
      const uint32 to = cursors[digit] + static_cast<uint32>(__popc(alike & ((1U << lane) - 1)));
      __syncwarp();
      if (alike >> lane == 1) cursors[digit] = to + 1;
      __syncwarp();
      shared.elements[to] = static_cast<Bits>(elements[i]);
      if constexpr (HasPlaces) shared.places[to] = places[i];
    }

    if (tile_in_row > 0) {
      run_start = look_back();
      *published(tile) = (run_start + run_length) << 8 | tag() | is_end;
    }
    shared.offsets[thread] = row * args.length + static_cast<int64>(run_start) - start_in_tile;
    __syncthreads();
    write_tile();
  }
};

template <class Bits, bool HasPlaces>
GPUARRAY_DETAIL_DEVICE void run_thread(const radix_pass<Bits, HasPlaces>& args) {
  auto& shared = *reinterpret_cast<typename radix_pass<Bits, HasPlaces>::on_chip*>(shared_memory);
  const uint32 needed = args.spread->needed_digits();
  if ((needed >> args.digit & 1U) == 0) return;
  // Tiles go to blocks in the order in which those start, so none waits for one that cannot run.
  if (threadIdx.x == 0) shared.tile = static_cast<uint32>(atomicAdd(args.ticket, uint64{1}));
  GPUARRAY_DETAIL_UNROLL
  for (auto& of_warp : shared.cursors) of_warp[threadIdx.x] = 0;
  __syncthreads();
  const uint32 tile = shared.tile;
  const uint32 tile_in_row = tile % args.tiles_per_row;
  const int size = args.turns * block_threads;
  const int64 column = int64{tile_in_row} * size;
  radix_pass_thread<Bits, HasPlaces>{args,
                                     shared,
                                     needed % (1U << args.digit) == 0,
                                     __popc(needed >> args.digit) - 1,
                                     tile,
                                     tile_in_row,
                                     tile / args.tiles_per_row,
                                     column,
                                     static_cast<uint32>(lesser<int64>(args.length - column, size))}
      .run();
}

#endif

}  // namespace gpuarray::detail
