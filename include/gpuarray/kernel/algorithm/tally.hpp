// The task that adds up a weight for each element in that element's bin.
//
// Each multiprocessor runs one block, which adds into a table in shared memory. If the bins do not
// fit there, they are cut into a few windows, and the blocks of each window read all the elements.
// If that would take too many, the table is a cache of the first bins to occur, which include the
// common ones, and the rest go straight to the result.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/atomic.hpp>

namespace gpuarray::detail {

struct tally_policy {
  static constexpr int threads = 1024;
  /// A thread loads this many bytes, or elements, before it uses any.
  static constexpr int batch_bytes = 64;
  static constexpr int most_in_batch = 32;
  /// The same for elements that are not read in packs.
  static constexpr int single_batch = 4;
  /// With a copy of each bin for each lane, a warp's additions never collide. Weights are added by
  /// a loop that other warps make repeat, so they gain from more.
  static constexpr int most_copies = 32;
  static constexpr int most_weighted_copies = 128;
  static constexpr int bytes_for_copies = 64 << 10;
  /// Reading the elements this often costs about as much as adding each in global memory. Weights
  /// and searches cost more, so they have one.
  static constexpr int most_windows = 4;
  /// Each window's blocks add all its bins to the result, which fewer elements do not repay.
  static constexpr int least_per_windowed_bin = 32;
  static constexpr int cache_bits = 12;
  /// Too few to overflow a partial count.
  static constexpr int64 most_per_block = int64{1} << 31;
  /// On the CPU, each part has bins of its own to clear and add up, so it takes several elements
  /// for each. Few bins count as more, so that a part outweighs handing it to a thread.
  static constexpr int cpu_elements_per_bin = 8;
  static constexpr int cpu_least_bins = 8192;
  static constexpr int cpu_most_parts = 16;
};

/// A block counts in `partial`, which GPUs add to fastest, and the result is kept in `total`.
struct unit_weights {
  GPUARRAY_DETAIL_NAMED("algorithm/tally.hpp", "", unit_weights);
  using partial = uint32;
  using total = int64;
  static constexpr int item_size = 0;

  GPUARRAY_DETAIL_INLINE partial operator[](int64 /*number*/) const { return 1; }

  template <int Size>
  GPUARRAY_DETAIL_INLINE unit_weights pack_at(int64 /*number*/) const {
    return {};
  }
};

/// `Size` neighbours, from an address that is a multiple of their size.
template <class K, int Size>
GPUARRAY_DETAIL_INLINE pack<K, Size> aligned_pack(const stored_t<K>* first) {
  pack<K, Size> loaded;
  loaded.bits.value = *reinterpret_cast<const typename pack<K, Size>::word*>(first);
  return loaded;
}

template <class K, class Total>
struct stored_weights {
  GPUARRAY_DETAIL_NAMED("algorithm/tally.hpp", "", stored_weights, K, Total);
  using partial = Total;
  using total = Total;
  static constexpr int item_size = sizeof(K);

  const stored_t<K>* weights;

  GPUARRAY_DETAIL_INLINE partial operator[](int64 number) const {
    return convert<Total>(static_cast<K>(weights[number]));
  }

  template <int Size>
  GPUARRAY_DETAIL_INLINE pack<K, Size> pack_at(int64 number) const {
    return aligned_pack<K, Size>(weights + number);
  }
};

struct tally_table {
  int size;       // in bins
  int copy_bits;  // there are 2^copy_bits of each
  int windows;    // 0 for a cache
};

/// `Binner` maps an element to its bin, or to -1.
template <class K, class Binner, class Weights>
struct tally {
  GPUARRAY_DETAIL_NAMED("algorithm/tally.hpp", "", tally, K, code_argument<Binner>,
                        code_argument<Weights>);
  using total = typename Weights::total;
  static constexpr int threads_per_block = tally_policy::threads;
  static constexpr int item_size = sizeof(K);
  static constexpr int pack_size =
      widest_access / (item_size > Weights::item_size ? item_size : Weights::item_size);
  /// The table then has a place for each value, and only those are mapped to bins.
  static constexpr bool is_by_byte = item_size == 1;

  const stored_t<K>* elements;
  int64 count;
  /// The elements are read in this many packs, after `lead` single ones. The rest are single too.
  /// Packs are only for quick bins in a table that is no cache.
  int64 packs;
  int lead;
  int64 bins;
  total* totals;
  tally_table table;
  Binner bin_of;
  Weights weights;
};

#if defined(__CUDACC__)

template <class K, class Binner, class Weights>
class tally_thread {
  using work = tally<K, Binner, Weights>;
  using partial = typename Weights::partial;
  using total = typename Weights::total;
  using policy = tally_policy;

 public:
  GPUARRAY_DETAIL_DEVICE explicit tally_thread(const work& args)
      : args_(args),
        windows_(args.table.windows > 1 ? static_cast<uint32>(args.table.windows) : 1),
        first_bin_(static_cast<int>(blockIdx.x % windows_) * args.table.size),
        own_copy_(partials() + (thread() & ((1 << args.table.copy_bits) - 1))) {}

  GPUARRAY_DETAIL_DEVICE void run() const {
    for (int i = thread(); i < args_.table.size << args_.table.copy_bits; i += policy::threads) {
      partials()[i] = 0;
      if (is_cache()) tags()[i] = 0;
    }
    __syncthreads();
    const int64 first = int64{blockIdx.x / windows_} * policy::threads + thread();
    const int64 threads = int64{gridDim.x / windows_} * policy::threads;
    take_packs(first, threads);
    take_singles(first, threads);
    __syncthreads();
    for (int place = thread(); place < args_.table.size; place += policy::threads) hand_in(place);
  }

 private:
  static constexpr bool is_weighted = Weights::item_size > 0;

  /// Adding weights is slowest where they collide, so those of a run of one bin are added once.
  template <class Bin>
  struct run_of {
    Bin bin = -1;
    partial sum = 0;
  };

  GPUARRAY_DETAIL_DEVICE static int thread() { return static_cast<int>(threadIdx.x); }
  GPUARRAY_DETAIL_DEVICE static partial* partials() {
    return reinterpret_cast<partial*>(shared_memory);
  }
  /// For each place of a cache, one more than its bin, or 0.
  GPUARRAY_DETAIL_DEVICE static uint32* tags() {
    return reinterpret_cast<uint32*>(partials() + (1 << policy::cache_bits));
  }
  GPUARRAY_DETAIL_DEVICE bool is_cache() const {
    return !work::is_by_byte && args_.table.windows == 0;
  }

  GPUARRAY_DETAIL_DEVICE void take_packs(int64 first, int64 threads) const {
    constexpr int size = work::pack_size;
    constexpr int by_bytes = policy::batch_bytes / (size * (work::item_size + Weights::item_size));
    constexpr int batch =
        by_bytes * size < policy::most_in_batch ? by_bytes : policy::most_in_batch / size;
    run_of<int> held;
    for (; first < args_.packs; first += batch * threads) {
      pack<K, size> elements[batch];
      decltype(args_.weights.template pack_at<size>(0)) weights[batch];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int64 own = first + i * threads < args_.packs ? first + i * threads : first;
        elements[i] = aligned_pack<K, size>(args_.elements + args_.lead + own * size);
        weights[i] = args_.weights.template pack_at<size>(args_.lead + own * size);
      }
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads >= args_.packs) break;
        GPUARRAY_DETAIL_UNROLL
        for (int j = 0; j < size; ++j) {
          const auto element = static_cast<stored_t<K>>(elements[i][j]);
          const int bin = work::is_by_byte ? byte_of(element) : args_.bin_of.quick(element);
          take(held, bin, convert<partial>(weights[i][j]));
        }
      }
    }
    if constexpr (is_weighted) add(held.bin, held.sum);
  }

  GPUARRAY_DETAIL_DEVICE void take_singles(int64 first, int64 threads) const {
    constexpr int batch = policy::single_batch;
    const int64 packed = args_.packs * work::pack_size;
    const int64 count = args_.count - packed;
    run_of<int64> held;
    for (; first < count; first += batch * threads) {
      stored_t<K> elements[batch];
      partial weights[batch];
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int64 own = first + i * threads < count ? first + i * threads : first;
        const int64 number = own < args_.lead ? own : own + packed;
        elements[i] = args_.elements[number];
        weights[i] = args_.weights[number];
      }
      GPUARRAY_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads >= count) break;
        take(held, work::is_by_byte ? byte_of(elements[i]) : args_.bin_of(elements[i]), weights[i]);
      }
    }
    if constexpr (is_weighted) add(held.bin, held.sum);
  }

  GPUARRAY_DETAIL_DEVICE static int byte_of(stored_t<K> element) { return convert<uint8>(element); }

  template <class Bin>
  GPUARRAY_DETAIL_DEVICE void take(run_of<Bin>& held, Bin bin, partial weight) const {
    if constexpr (is_weighted) {
      if (bin != held.bin) {
        add(held.bin, held.sum);
        held = {bin, 0};
      }
      held.sum = op::add{}(held.sum, weight);
    } else {
      add(bin, weight);
    }
  }

  /// -1 is outside every window.
  GPUARRAY_DETAIL_DEVICE void add(int bin, partial weight) const {
    const auto place = static_cast<uint32>(bin - first_bin_);
    if ((work::is_by_byte && !is_weighted) || place < static_cast<uint32>(args_.table.size)) {
      add_to(own_copy_ + (place << args_.table.copy_bits), weight);
    }
  }

  GPUARRAY_DETAIL_DEVICE void add(int64 bin, partial weight) const {
    if (!is_cache()) return add(static_cast<int>(bin), weight);
    if (bin >= 0) add_through_cache(bin, weight);
  }

  GPUARRAY_DETAIL_DEVICE void add_through_cache(int64 bin, partial weight) const {
    const auto tag = static_cast<uint32>(bin) + 1;
    const uint32 place = tag * 0x9e3779b1U >> (32 - policy::cache_bits);
    if (bin <= integer_max<int>) {
      uint32 found = *static_cast<volatile uint32*>(tags() + place);
      if (found == 0) found = atomicCAS(tags() + place, 0U, tag);
      if (found == 0 || found == tag) return add_to(partials() + place, weight);
    }
    add_to(args_.totals + bin, static_cast<total>(weight));
  }

  GPUARRAY_DETAIL_DEVICE void hand_in(int place) const {
    const int copies = 1 << args_.table.copy_bits;
    total sum = 0;
    // Each thread starts at another copy, and so in another bank.
    for (int copy = place; copy < place + copies; ++copy) {
      sum = op::add{}(sum, static_cast<total>(partials()[place * copies + (copy & (copies - 1))]));
    }
    if (sum == 0) return;
    int64 bin = is_cache() ? int64{tags()[place]} - 1 : first_bin_ + place;
    if constexpr (work::is_by_byte) bin = args_.bin_of(static_cast<stored_t<K>>(place));
    if (bin >= 0) add_to(args_.totals + bin, sum);
  }

  const work& args_;
  uint32 windows_;
  int first_bin_;
  partial* own_copy_;
};

template <class K, class Binner, class Weights>
GPUARRAY_DETAIL_DEVICE void run_thread(const tally<K, Binner, Weights>& args) {
  tally_thread<K, Binner, Weights>(args).run();
}

#endif

}  // namespace gpuarray::detail
