// The GPU's scan along any axis. Neighbouring threads take neighbouring lines.
//
// A block steps down its lines. At each step, each of a line's lanes takes a batch of elements, and
// the lanes scan their totals. Too few lines to fill a GPU are cut into shares, and a first pass
// stores the total of each.
#pragma once

#include <gpuarray/kernel/algorithm/scanners.hpp>

namespace gpuarray::detail {

struct column_scan_policy {
  /// A thread loads this many elements, or bytes, before it uses any.
  static constexpr int batch = 16;
  static constexpr int batch_bytes = 64;
  /// Of a block's lines side by side. Memory is fastest in the widest pieces, but narrower ones are
  /// better than a second pass. They can be narrower still if they are aligned, or in the cache.
  static constexpr int width_bytes = 512;
  static constexpr int one_pass_width_bytes = 128;
  static constexpr int aligned_width_bytes = 64;
  static constexpr int cached_width_bytes = 32;
  static constexpr int threads_to_fill_a_multiprocessor = 1024;
  /// Shares read the elements twice, which pays only if a GPU is less full than one in this many.
  static constexpr int idle_ratio = 3;
  /// Fewer steps take less time than a second pass.
  static constexpr int least_steps = 4;
  /// The error of a sum grows with the number of its steps.
  static constexpr int most_steps = 1 << 14;
};

template <class Scanner>
struct column_scan {
  GPUARRAY_DETAIL_NAMED("algorithm/scan_columns.hpp", "", column_scan, code_argument<Scanner>);
  using input = stored_t<typename Scanner::input>;
  using result = stored_t<typename Scanner::result>;
  using state = typename Scanner::state;

  static constexpr int batch = group_size_for(
      static_cast<int>(sizeof(input)), column_scan_policy::batch, column_scan_policy::batch_bytes);
  /// Each has a state in shared memory.
  static constexpr int threads_per_block =
      group_size_for(static_cast<int>(sizeof(state)), block_threads, 32 << 10);

  const input* source;
  result* target;  // null in the first pass
  state* totals;   // of each share but the last, and in it of each line
  int64 lines;
  int64 length;
  int64 inner;
  int64 share_length;  // a whole number of steps
  uint32 blocks_per_share;
  int width_bits;  // a block takes 2^width_bits lines
  bool prefetches;
  Scanner scanner;
};

#if defined(__CUDACC__)

template <class Scanner>
class column_scan_thread {
  using work = column_scan<Scanner>;
  using state = typename work::state;
  using input = typename work::input;
  static constexpr int batch = work::batch;

 public:
  GPUARRAY_DETAIL_DEVICE explicit column_scan_thread(const work& args)
      : args_(args),
        width_(1 << args.width_bits),
        lanes_(work::threads_per_block >> args.width_bits),
        lane_(thread() >> args.width_bits) {}

  GPUARRAY_DETAIL_DEVICE void run() const {
    const uint32 share = blockIdx.x / args_.blocks_per_share;
    const int64 own_line = (int64{blockIdx.x % args_.blocks_per_share} << args_.width_bits) +
                           (thread() & (width_ - 1));
    // Threads with nothing to do repeat the last line or element, and store nothing.
    const bool has_line = own_line < args_.lines;
    const int64 line = has_line ? own_line : args_.lines - 1;
    const int64 line_start = line + line / args_.inner * (args_.length - 1) * args_.inner;
    const int64 begin = share * args_.share_length;
    const int64 end =
        begin + args_.share_length < args_.length ? begin + args_.share_length : args_.length;
    const bool stores = args_.target != nullptr;
    const int step = lanes_ * batch;

    prefix<state> carried;
    if (stores && share > 0) carried.set(total_of_shares(static_cast<int>(share), line));
    GPUARRAY_DETAIL_NO_UNROLL
    for (int64 top = begin; top < end; top += step) {
      const int64 left = end - top - int64{lane_} * batch;
      const int count = left < 1 ? 1 : left < batch ? static_cast<int>(left) : batch;
      const int64 offset = line_start + (left < 1 ? end - 1 : end - left) * args_.inner;
      slot<input> items[batch];
      const input* next = args_.source + offset;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i < count) items[i].value = *next;
        if (i + 1 < count) next += args_.inner;
      }

      // Neighbouring threads fetch different rows of the next step.
      const int row =
          ((thread() & (width_ - 1)) * (width_ < batch ? batch >> args_.width_bits : 1)) % batch;
      if (args_.prefetches && left > step + row)
        prefetch(args_.source + offset + (step + row) * args_.inner);

      prefix<state> before = carried;
      if (lanes_ > 1 || !stores || left > batch) {
        scan_lanes(total_of(items, count, offset));
        if (lane_ > 0) before.append(args_.scanner, up_to_lane(lane_ - 1));
        carried.append(args_.scanner, up_to_lane(lanes_ - 1));
        carried.template settle<Scanner>();
      }
      if (stores && has_line && left > 0) store(before, items, count, offset);
    }
    if (!stores && has_line && lane_ == 0) args_.totals[share * args_.lines + line] = carried.get();
  }

 private:
  GPUARRAY_DETAIL_DEVICE static int thread() { return static_cast<int>(threadIdx.x); }
  GPUARRAY_DETAIL_DEVICE state& up_to_lane(int lane) const {
    return reinterpret_cast<state*>(shared_memory)[thread() + (lane - lane_) * width_];
  }

  /// Leaves the results in `up_to_lane`.
  GPUARRAY_DETAIL_DEVICE void scan_lanes(state own) const {
    GPUARRAY_DETAIL_NO_UNROLL
    for (int distance = 1;; distance *= 2) {
      if (lanes_ > 1) __syncthreads();
      up_to_lane(lane_) = own;
      if (lanes_ > 1) __syncthreads();
      if (distance >= lanes_) return;
      if (lane_ >= distance) own = args_.scanner.merge(up_to_lane(lane_ - distance), own);
    }
  }

  GPUARRAY_DETAIL_DEVICE state total_of_shares(int shares, int64 line) const {
    const int each = (shares - 1) / lanes_ + 1;
    const int first = clamped(lane_ * each, shares);
    const int end = first + each < shares ? first + each : shares;
    prefix<state> own;
    for (int share = first; share < end; ++share) {
      own.append(args_.scanner, args_.totals[share * args_.lines + line]);
      own.template settle<Scanner>();
    }
    scan_lanes(own.get());
    return up_to_lane((shares - 1) / each);
  }

  GPUARRAY_DETAIL_DEVICE state total_of(const slot<input> (&items)[batch], int count,
                                        int64 offset) const {
    prefix<state> total;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (i > 0 && i >= count) break;
      total.take(quick_form(args_.scanner), items[i].value);
    }
    if (is_sound<Scanner>(prefix<state>{}, total)) return total.get();
    total = {};
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 0; i < count; ++i)
      total.take(args_.scanner, args_.source[offset + i * args_.inner]);
    return total.get();
  }

  GPUARRAY_DETAIL_DEVICE void store(prefix<state> before, const slot<input> (&items)[batch],
                                    int count, int64 offset) const {
    prefix<state> after = before;
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (i > 0 && i >= count) break;
      args_.target[offset + i * args_.inner] =
          after.take(quick_form(args_.scanner), items[i].value);
    }
    if (is_sound<Scanner>(before, after)) return;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = 0; i < count; ++i, offset += args_.inner) {
      args_.target[offset] = before.take(args_.scanner, args_.source[offset]);
    }
  }

  const work& args_;
  int width_;
  int lanes_;
  int lane_;
};

template <class Scanner>
GPUARRAY_DETAIL_DEVICE void run_thread(const column_scan<Scanner>& args) {
  column_scan_thread<Scanner>(args).run();
}

#endif

}  // namespace gpuarray::detail
