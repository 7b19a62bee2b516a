// The sort of lines that fit in a block's shared memory, as many at once as do.
//
// Each thread orders a run of keys in its registers, and the runs of a line then merge in pairs. On
// chip that takes fewer instructions than a pass for each digit.
#pragma once

#include <gpuarray/kernel/sorting/key_order.hpp>
#include <gpuarray/kernel/sorting/teamwork.hpp>

namespace gpuarray::detail {

template <class Bits>
struct tile_sort {
  GPUARRAY_DETAIL_NAMED("sorting/tile_sort.hpp", "", tile_sort, Bits);
  static constexpr int run_bits = 4;
  static constexpr int run = 1 << run_bits;
  static constexpr int size = run * block_threads;
  static constexpr int resident_blocks = sizeof(Bits) == 8 ? 3 : 4;

  /// A gap after each run spreads the threads over the memory banks. A merge reads one past the
  /// end.
  struct on_chip {
    wrapping_t<Bits> keys[size + block_threads + 1];
    uint16 origins[size + block_threads];
    /// Keys alone do not tell -0 from 0, or one NaN from another.
    bool loses_bits;
  };

  ordering_job<Bits> job;
  int64 lines;
  divider length;
  divider kept;   // the length of the results' lines, which may be shorter
  divider inner;  // between neighbours in a line; unless 1, there are under 2^31 elements
  divider lines_per_tile;
  /// The slots of a line: whole runs, or a power of two of which a run holds several.
  divider pitch;
  /// Of each slot of a run, from the first: in the lines laid end to end, and in its own line.
  uint32 offsets[run];
  uint32 columns[run];
};

#if defined(__CUDACC__)

template <class Bits>
struct tile_sort_thread {
  using work = tile_sort<Bits>;
  using key = wrapping_t<Bits>;
  static constexpr uint32 run_length = work::run;

  const work& args;
  typename work::on_chip& shared;
  int64 first_line;
  uint32 lines;

  struct spot {
    bool exists;
    uint32 line;  // in the tile
    uint32 column;
  };

  GPUARRAY_DETAIL_DEVICE static uint32 spaced(uint32 slot) { return slot + slot / run_length; }

  /// Neighbouring items are neighbours in memory.
  template <bool IsStrided>
  GPUARRAY_DETAIL_DEVICE spot spot_of(uint32 item, const divider& length) const {
    const divider& fastest = IsStrided ? args.lines_per_tile : length;
    const uint32 slow = fastest.quotient(item);
    const uint32 fast = item - slow * fastest.divisor;
    if constexpr (IsStrided) return {fast < lines && slow < length.divisor, fast, slow};
    return {slow < lines, slow, fast};
  }

  template <bool IsStrided>
  GPUARRAY_DETAIL_DEVICE int64 offset_of(uint32 line, uint32 column, const divider& length) const {
    if constexpr (IsStrided) {
      const uint32 number = static_cast<uint32>(first_line) + line;
      return number +
             (args.inner.quotient(number) * (length.divisor - 1) + column) * args.inner.divisor;
    }
    return first_line * length.divisor + (line * length.divisor + column);
  }

  /// Lays the lines end to end in shared memory.
  template <bool IsStrided>
  GPUARRAY_DETAIL_DEVICE void read_tile() const {
    const uint32 count = lines * args.length.divisor;
    const Bits* rows = args.job.source + first_line * args.length.divisor + threadIdx.x;
    key loaded[run_length];
    uint32 slots[run_length];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < run_length; ++i) {
      const uint32 item = threadIdx.x + i * block_threads;
      if constexpr (IsStrided) {
        const spot at = spot_of<true>(item, args.length);
        loaded[i] =
            args.job.source[at.exists ? offset_of<true>(at.line, at.column, args.length) : 0];
        slots[i] = spaced(at.exists ? at.line * args.length.divisor + at.column : work::size);
      } else {
        loaded[i] = item < count ? rows[int64{i} * block_threads] : 0;
        slots[i] = spaced(threadIdx.x) + spaced(i * block_threads);
      }
    }
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < run_length; ++i) shared.keys[slots[i]] = loaded[i];
  }

  /// Calls `write(to, slot, line)` for each element of a result.
  template <bool IsStrided, class Write>
  GPUARRAY_DETAIL_DEVICE void each_result(const Write& write) const {
    const uint32 items = (IsStrided ? args.lines_per_tile.divisor : lines) * args.kept.divisor;
    for (uint32 item = threadIdx.x; item < items; item += block_threads) {
      const spot at = spot_of<IsStrided>(item, args.kept);
      if (IsStrided && !at.exists) continue;
      write(offset_of<IsStrided>(at.line, at.column, args.kept),
            spaced(at.line * args.pitch.divisor + at.column), at.line);
    }
  }

  template <bool IsStrided>
  GPUARRAY_DETAIL_DEVICE void write_tile(bool loses_bits) const {
    const ordering_job<Bits>& job = args.job;
    const key_order<Bits> order = job.order;
    const auto origin_of = [&](uint32 slot, uint32 line) {
      return offset_of<IsStrided>(line, shared.origins[slot], args.length);
    };
    if (Bits* values = job.values; values != nullptr && loses_bits) {
      each_result<IsStrided>([&](int64 to, uint32 slot, uint32 line) {
        const key own = shared.keys[slot];
        values[to] =
            order.may_be_shared(own) ? job.source[origin_of(slot, line)] : order.element(own);
      });
    } else if (values != nullptr) {
      each_result<IsStrided>([&](int64 to, uint32 slot, uint32 /*line*/) {
        values[to] = order.element(shared.keys[slot]);
      });
    }
    if (int64* places = job.places; places != nullptr && job.labels != nullptr) {
      each_result<IsStrided>([&](int64 to, uint32 slot, uint32 line) {
        places[to] = job.labels[origin_of(slot, line)];
      });
    } else if (places != nullptr) {
      each_result<IsStrided>(
          [&](int64 to, uint32 slot, uint32 /*line*/) { places[to] = shared.origins[slot]; });
    }
  }

  /// Batcher's odd-even merges, up to the length of a line.
  template <bool HasOrigins>
  GPUARRAY_DETAIL_DEVICE void sort_run(key (&keys)[run_length],
                                       uint32 (&origins)[run_length]) const {
    GPUARRAY_DETAIL_UNROLL
    for (int level = 0; level < work::run_bits; ++level) {
      if (1U << level >= args.length.divisor) break;
      GPUARRAY_DETAIL_UNROLL
      for (int step = 0; step < work::run_bits; ++step) {
        GPUARRAY_DETAIL_UNROLL
        for (int a = 0; a < work::run; ++a) {
          const int distance = 1 << level >> step;
          const int b = a + distance;
          if (distance == 0 || ((a & distance) == 0) != (step == 0) || (a ^ b) >> level > 1)
            continue;
          const key low = keys[a];
          const key high = keys[b];
          const uint32 of_low = origins[a];
          const uint32 of_high = origins[b];
          bool swaps = high < low;
          if constexpr (HasOrigins && sizeof(key) == 4) {
            swaps = (uint64{high} << 32 | of_high) < (uint64{low} << 32 | of_low);
          } else if constexpr (HasOrigins) {
            swaps |= (high == low) & (of_high < of_low);
          }
          keys[a] = swaps ? high : low;
          keys[b] = swaps ? low : high;
          origins[a] = swaps ? of_high : of_low;
          origins[b] = swaps ? of_low : of_high;
        }
      }
    }
  }

  /// Takes the run that comes `skipped` after the start of the merge of two stretches, which lie
  /// from `left` to `middle` and from there to `end`.
  template <bool HasOrigins>
  GPUARRAY_DETAIL_DEVICE void merge_run(uint32 left, uint32 middle, uint32 end, uint32 skipped,
                                        key (&keys)[run_length],
                                        uint32 (&origins)[run_length]) const {
    const uint32 both = left + middle + skipped;  // the sum of the two slots that it starts at
    uint32 a = left + skipped - lesser(skipped, end - middle);
    for (uint32 limit = lesser(left + skipped, middle); a < limit;) {
      const uint32 probe = (a + limit) / 2;
      const bool is_skipped = shared.keys[spaced(probe)] <= shared.keys[spaced(both - probe - 1)];
      a = is_skipped ? probe + 1 : a;
      limit = is_skipped ? limit : probe;
    }
    key next_a = shared.keys[spaced(a)];
    key next_b = shared.keys[spaced(both - a)];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < run_length; ++i) {
      const uint32 b = both + i - a;
      const bool takes_a = (b >= end) | ((a < middle) & (next_a <= next_b));
      const uint32 taken = takes_a ? a : b;
      keys[i] = takes_a ? next_a : next_b;
      if constexpr (HasOrigins) origins[i] = shared.origins[spaced(taken)];
      const key following = shared.keys[spaced(taken + 1)];
      next_a = takes_a ? following : next_a;
      next_b = takes_a ? next_b : following;
      a += takes_a ? 1 : 0;
    }
  }

  /// `column` is that of the thread's first slot.
  template <bool HasOrigins>
  GPUARRAY_DETAIL_DEVICE void sort_tile(key (&keys)[run_length], uint32 column) const {
    const uint32 pitch = args.pitch.divisor;
    const uint32 first = threadIdx.x * run_length;
    const uint32 line_start = first - column;
    const bool has_run = first < lines * pitch;
    uint32 origins[run_length];
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < run_length; ++i) origins[i] = column + args.columns[i];
    if (has_run) sort_run<HasOrigins>(keys, origins);
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 width = run_length;; width *= 2) {
      GPUARRAY_DETAIL_UNROLL
      for (uint32 i = 0; i < run_length; ++i) {
        shared.keys[spaced(first) + i] = keys[i];
        if constexpr (HasOrigins)
          shared.origins[spaced(first) + i] = static_cast<uint16>(origins[i]);
      }
      __syncthreads();
      if (width >= pitch) return;
      const uint32 skipped = column & (2 * width - 1);
      const uint32 left = first - skipped;
      if (has_run && left + width < line_start + pitch) {
        merge_run<HasOrigins>(left, left + width, lesser(left + 2 * width, line_start + pitch),
                              skipped, keys, origins);
      }
      __syncthreads();
    }
  }

  GPUARRAY_DETAIL_DEVICE void run() const {
    const bool is_strided = args.inner.divisor > 1;
    if (threadIdx.x == 0) shared.loses_bits = false;
    is_strided ? read_tile<true>() : read_tile<false>();
    __syncthreads();

    const key_order<Bits> order = args.job.order;
    const uint32 line = args.pitch.quotient(threadIdx.x * run_length);
    const uint32 column = threadIdx.x * run_length - line * args.pitch.divisor;
    const uint32 start = line * args.length.divisor + column;
    const uint32 left = line < lines ? args.length.divisor - column : 0;
    key keys[run_length];
    bool has_lost = false;
    GPUARRAY_DETAIL_UNROLL
    for (uint32 i = 0; i < run_length; ++i) {
      // An absent element may be any bits, which at worst cost time.
      const key bits = shared.keys[spaced(start + args.offsets[i])];
      const key own = order(bits);
      has_lost |= (bits == order.float_sign) | ((own ^ order.flipped) == order.ceiling);
      keys[i] = args.columns[i] < left ? own : ~key{0};
    }
    if (has_lost && order.float_sign != 0 && left > 0) shared.loses_bits = true;
    __syncthreads();

    const bool loses_bits = shared.loses_bits;
    if (loses_bits || args.job.places != nullptr) {
      sort_tile<true>(keys, column);
    } else {
      sort_tile<false>(keys, column);
    }
    is_strided ? write_tile<true>(loses_bits) : write_tile<false>(loses_bits);
  }
};

template <class Bits>
GPUARRAY_DETAIL_DEVICE void run_thread(const tile_sort<Bits>& args) {
  const int64 first_line = int64{blockIdx.x} * args.lines_per_tile.divisor;
  const int64 lines = lesser<int64>(args.lines - first_line, args.lines_per_tile.divisor);
  tile_sort_thread<Bits>{args, *reinterpret_cast<typename tile_sort<Bits>::on_chip*>(shared_memory),
                         first_line, static_cast<uint32>(lines)}
      .run();
}

#endif

}  // namespace gpuarray::detail
