// The GPU's scan of many short lines along any axis. A thread takes several lines side by side,
// since one would give it too few loads to cover their latency.
#pragma once

#include <gpuarray/kernel/algorithm/scanners.hpp>

namespace gpuarray::detail {

struct short_column_policy {
  /// Longer lines have enough loads of their own.
  static constexpr int longest = 8;
  /// A thread takes this many lines, or as many as have states of these bytes.
  static constexpr int lines = 8;
  static constexpr int state_bytes = 96;
};

template <class Scanner>
struct short_column_scan {
  GPUARRAY_DETAIL_NAMED("algorithm/scan_short_columns.hpp", "", short_column_scan,
                        code_argument<Scanner>);
  using input = stored_t<typename Scanner::input>;
  using state = typename Scanner::state;
  static constexpr int lines_per_thread =
      group_size_for(static_cast<int>(sizeof(state)), short_column_policy::lines,
                     short_column_policy::state_bytes);

  const input* source;
  stored_t<typename Scanner::result>* target;
  uint32 lines;  // there are fewer than 2^31 elements
  uint32 length;
  divider inner;
  Scanner scanner;
};

#if defined(__CUDACC__)

template <class Scanner>
GPUARRAY_DETAIL_DEVICE void run_thread(const short_column_scan<Scanner>& args) {
  using work = short_column_scan<Scanner>;
  using running = prefix<typename work::state>;
  constexpr int size = work::lines_per_thread;
  const uint32 first = blockIdx.x * (size * block_threads) + threadIdx.x;
  if (first >= args.lines) return;
  const uint32 inner = args.inner.divisor;
  // Past the last line, a thread does its first one again.
  const auto start_of = [&](int i) {
    const uint32 own = first + static_cast<uint32>(i) * block_threads;
    const uint32 line = own < args.lines ? own : first;
    return line + args.inner.quotient(line) * (args.length - 1) * inner;
  };
  uint32 starts[size];
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < size; ++i) starts[i] = start_of(i);

  running totals[size];
  const auto take_row = [&](uint32 offset) {
    slot<typename work::input> items[size];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) items[i].value = args.source[starts[i] + offset];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) {
      args.target[starts[i] + offset] = totals[i].take(quick_form(args.scanner), items[i].value);
    }
  };
  take_row(0);
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 row = 1; row < args.length; ++row) take_row(row * inner);

  bool worked = true;
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < size; ++i) worked = worked && is_sound<Scanner>(running{}, totals[i]);
  GPUARRAY_DETAIL_NO_UNROLL
  for (int i = 0; i < size && !worked; ++i) {
    running total;
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 row = 0, at = start_of(i); row < args.length; ++row, at += inner) {
      args.target[at] = total.take(args.scanner, args.source[at]);
    }
  }
}

#endif

}  // namespace gpuarray::detail
