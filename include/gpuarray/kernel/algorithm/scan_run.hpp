// One thread's part of a scan along the last axis: a run of up to 63 neighbours in shared memory.
#pragma once

#include <gpuarray/kernel/algorithm/scanners.hpp>

namespace gpuarray::detail {

#if defined(__CUDACC__)

GPUARRAY_DETAIL_DEVICE uint32 set_in_any_lane(uint32 bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_or_sync(~0U, bits);
#else
  GPUARRAY_DETAIL_UNROLL
  for (int apart = 16; apart > 0; apart /= 2) bits |= __shfl_xor_sync(~0U, bits, apart);
  return bits;
#endif
}

/// The thread's own elements. `next_row` is the first of them that starts a row, or else too
/// large.
struct own_run {
  int count;
  int next_row;
  int row_length;
};

template <class Scanner>
struct run_scan {
  using state = typename Scanner::state;
  using input = stored_t<typename Scanner::input>;
  using result = stored_t<typename Scanner::result>;

  /// The elements that a thread reads before it writes any results.
  static constexpr int batch = 4;

  /// Reads a batch, and then calls `take(form, i, item)` with the cheapest form of `pass` for it.
  template <int Batch, class Pass, class Take>
  GPUARRAY_DETAIL_DEVICE static void take_batch(const Pass& pass, const input* items,
                                                const Take& take) {
    slot<input> loaded[Batch];
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Batch; ++i) loaded[i].value = items[i];
    if constexpr (has_plain_form<Pass>) {
      if (Pass::are_plain(loaded)) {
        GPUARRAY_DETAIL_UNROLL
        for (int i = 0; i < Batch; ++i) take(typename Pass::plain{}, i, loaded[i].value);
        return;
      }
    }
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Batch; ++i) take(pass, i, loaded[i].value);
  }

  template <class Pass>
  GPUARRAY_DETAIL_DEVICE static prefix<state> fold(const Pass& pass, const input* items,
                                                   int count) {
    prefix<state> sum;
    sum.take(pass, items[0]);
    int done = 1;
    if constexpr (takes_batches<Pass>) {
      GPUARRAY_DETAIL_NO_UNROLL
      for (; done + batch <= count; done += batch) {
        take_batch<batch>(pass, items + done, [&](const auto& form, int /*i*/, const input& item) {
          sum.take(form, item);
        });
        sum.template end_batch<Pass>();
      }
    }
    for (; done < count; ++done) sum.take(pass, items[done]);
    sum.template end_batch<Pass>();
    return sum;
  }

  /// Not inside the lambda that calls it, where nvcc 12.1 would compile the discarded branch.
  template <bool MayStartRows, class Pass>
  GPUARRAY_DETAIL_DEVICE static void watch(float& alarm, const prefix<state>& running) {
    if constexpr (MayStartRows && can_fail<Scanner>) alarm = Pass::watch(alarm, running.get());
  }

  /// Returns whether the results are sound, if `pass` is the quick scanner.
  template <bool MayStartRows, int Batch, class Pass>
  GPUARRAY_DETAIL_DEVICE static bool scan(const Pass& pass, const prefix<state>& before,
                                          const input* items, result* results, own_run own) {
    const bool is_one_row = !MayStartRows || own.next_row >= own.count;
    // With nothing before it, a run starts a row. Saying so spares each element a test.
    prefix<state> running;
    running.set(before.get());
    running.template start_run<Pass>();
    float alarm = 0;
    uint64 starts = 0;  // a bit for each element
    uint32 batches_with_starts = 0;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = own.next_row; MayStartRows && i < own.count; i += own.row_length) {
      starts |= uint64{1} << i;
      if constexpr (Batch > 1) batches_with_starts |= 1U << static_cast<uint32>(i) / Batch;
    }
    int done = 0;
    const auto take_within_row = [&](const auto& form, int i, const input& item) {
      results[done + i] = running.take(form, item);
    };
    const auto take = [&](const auto& form, int i, const input& item) {
      watch<MayStartRows, Pass>(alarm, running);  // a failure shows until it is cleared
      if ((static_cast<uint32>(starts >> done) >> i & 1U) != 0) running.template clear<Pass>();
      take_within_row(form, i, item);
    };
    if constexpr (Batch > 1) {
      if constexpr (MayStartRows) batches_with_starts = set_in_any_lane(batches_with_starts);
      GPUARRAY_DETAIL_NO_UNROLL
      for (; done + Batch <= own.count; done += Batch, batches_with_starts >>= 1) {
        if (batches_with_starts % 2 == 0) {
          take_batch<Batch>(pass, items + done, take_within_row);
        } else {
          take_batch<Batch>(pass, items + done, take);
        }
        running.template end_batch<Pass>();
      }
    }
    GPUARRAY_DETAIL_NO_UNROLL
    for (; done < own.count; ++done) take(pass, 0, items[done]);
    watch<MayStartRows, Pass>(alarm, running);
    if (is_one_row) return is_sound<Pass>(before, running);
    return alarm == 0 && is_sound<Scanner>(prefix<state>{}, before);
  }
};

#endif

}  // namespace gpuarray::detail
