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

  /// Runs of 16-bit floats start at a word, so they move two at a time.
  static constexpr bool moves_pairs = is_half<input> && is_half<result>;

  template <bool InPairs, int Batch>
  GPUARRAY_DETAIL_DEVICE static void load(slot<input> (&loaded)[Batch], const input* items) {
    if constexpr (InPairs) {
      const auto words = *reinterpret_cast<const opaque_item<sizeof loaded, 4>*>(items);
      memcpy(static_cast<void*>(loaded), &words, sizeof loaded);
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Batch; ++i) loaded[i].value = items[i];
    }
  }

  template <int Batch>
  GPUARRAY_DETAIL_DEVICE static void store(result* results, const slot<result> (&found)[Batch]) {
    if constexpr (moves_pairs) {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Batch; i += 2) {
        *reinterpret_cast<uint32*>(results + i) =
            two_halves(bit_cast<uint16>(found[i].value), bit_cast<uint16>(found[i + 1].value));
      }
    } else {
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < Batch; ++i) results[i] = found[i].value;
    }
  }

  /// Calls `take(form, i, item)` with the cheapest form of `pass` for the batch.
  template <int Batch, class Pass, class Take>
  GPUARRAY_DETAIL_DEVICE static void take_batch(const Pass& pass,
                                                const slot<input> (&loaded)[Batch],
                                                const Take& take) {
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
        slot<input> loaded[batch];
        load<false>(loaded, items + done);
        take_batch(pass, loaded,
                   [&](const auto& form, int /*i*/, const input& item) { sum.take(form, item); });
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
    slot<result> found[Batch];
    const auto take_within_row = [&](const auto& form, int i, const input& item) {
      found[i].value = running.take(form, item);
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
        slot<input> loaded[Batch];
        load<moves_pairs>(loaded, items + done);
        if (batches_with_starts % 2 == 0) {
          take_batch(pass, loaded, take_within_row);
        } else {
          take_batch(pass, loaded, take);
        }
        store(results + done, found);
        running.template end_batch<Pass>();
      }
    }
    GPUARRAY_DETAIL_NO_UNROLL
    for (; done < own.count; ++done) {
      take(pass, 0, items[done]);
      results[done] = found[0].value;
    }
    watch<MayStartRows, Pass>(alarm, running);
    if (is_one_row) return is_sound<Pass>(before, running);
    return alarm == 0 && is_sound<Scanner>(prefix<state>{}, before);
  }
};

#endif

}  // namespace gpuarray::detail
