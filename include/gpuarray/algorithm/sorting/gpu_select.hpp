// Launches the GPU's selection by radix, and the split of rows around what it found.
#pragma once

#include <gpuarray/algorithm/sorting/gpu_sort.hpp>
#include <gpuarray/kernel/sorting/split_rows.hpp>
#include <gpuarray/runtime/gpu_memories.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace gpuarray::detail {

struct gpu_select_policy {
  /// A shorter line has fewer elements than a pass has bins, and is sorted on chip in less time.
  static constexpr std::int64_t shortest_line = select_bins;
  /// One block reads a shorter row several times sooner than several launches read it once each.
  static constexpr std::int64_t shortest_shared_row = 16384;
  /// A block is worth this many elements, as it adds all its bins to the row's.
  static constexpr std::int64_t least_share = 4096;
};

/// Otherwise a sort gives the same ranks sooner.
inline bool selects_by_radix(const lines& form, std::size_t rank_count) {
  if (form.length > longest_line_on_chip) {
    return rank_count > 0 && rank_count <= radix_select_policy::most_ranks;
  }
  return rank_count == 1 && form.inner == 1 && form.length >= gpu_select_policy::shortest_line &&
         form.size() > gpu_sort_policy::small_array;
}

/// How the blocks that are resident together share the rows.
struct row_shares {
  uint32 share;
  uint32 blocks_per_row;

  row_shares(device where, std::int64_t rows, std::int64_t length) {
    using policy = gpu_select_policy;
    const std::int64_t resident = std::int64_t{state_of<gpu_memories>(where).multiprocessors} *
                                  radix_select<uint32>::resident_blocks;
    const std::int64_t wanted =
        length < policy::shortest_shared_row
            ? 1
            : std::clamp<std::int64_t>(resident / rows, 1, length / policy::least_share);
    share = static_cast<uint32>(
        std::min<std::int64_t>(divide_up(length, wanted * block_threads) * block_threads, 1 << 30));
    blocks_per_row = static_cast<uint32>(divide_up(length, share));
  }
};

/// The elements that are `picked` for each row and rank.
template <class Bits>
array_ref picked_on_gpu(device where, const ordering_job<Bits>& job, const lines& form,
                        std::span<const std::int64_t> ranks, bool is_exact = true) {
  using work = radix_select<Bits>;
  const std::int64_t searches = form.outer * std::ssize(ranks);
  const row_shares shares(where, searches, form.length);
  const bool is_shared = shares.blocks_per_row > 1;
  array_ref result = allocate(where, searches * picked::size, sizeof(Bits));
  const array_ref tallies =
      is_shared ? zeroed(where, searches, sizeof(shared_search)) : array_ref();
  work args{job.source,
            job.order,
            form.length,
            shares.share,
            shares.blocks_per_row,
            {},
            static_cast<uint32>(ranks.size()),
            is_exact,
            0,
            reinterpret_cast<shared_search*>(tallies.data()),
            elements_of<Bits>(result)};
  std::copy(ranks.begin(), ranks.end(), args.ranks);
  for (; args.pass < (is_shared ? work::most_passes : 1); ++args.pass) {
    launch_task(where, args, searches * shares.blocks_per_row, sizeof(typename work::on_chip));
    count_kernel();
  }
  return result;
}

/// Writes the first `kept` of each row, split at the ascending `ranks`. If those are not all, the
/// only rank is the last of them, and need not hold its own element.
template <class Bits>
void split_on_gpu(device where, const ordering_job<Bits>& job, const lines& form,
                  std::span<const std::int64_t> ranks, std::int64_t kept) {
  using work = split_rows<Bits>;
  const array_ref pivots = picked_on_gpu(where, job, form, ranks, kept == form.length);
  const row_shares shares(where, form.outer, form.length);
  const bool is_shared = shares.blocks_per_row > 1;
  const std::int64_t blocks = form.outer * shares.blocks_per_row;
  const array_ref counts =
      is_shared ? allocate(where, blocks * (block_threads + work::most_groups), sizeof(uint32))
                : array_ref();
  const auto launch = [&](bool does_count, bool does_write) {
    uint32* of_warps = elements_of<uint32>(counts);
    launch_task(where,
                work{job, form.length, kept, shares.share, shares.blocks_per_row,
                     elements_of<Bits>(pivots), static_cast<uint32>(ranks.size()), does_count,
                     does_write, of_warps, is_shared ? of_warps + blocks * block_threads : nullptr},
                blocks, sizeof(typename work::on_chip));
    count_kernel();
  };
  if (is_shared) launch(true, false);
  launch(!is_shared, true);
}

template <bool HasPlaces, class Bits>
void partition_on_gpu(device where, const ordering_job<Bits>& job, const lines& form,
                      std::span<const std::int64_t> ranks) {
  // With the split, a selection takes longer than any sort on chip.
  if (form.length > longest_line_on_chip && selects_by_radix(form, ranks.size())) {
    split_on_gpu(where, job, form, ranks, form.length);
  } else {
    sort_on_gpu<HasPlaces>(where, job, form);
  }
}

/// Writes the first `kept` of each line as a stable sort would leave them.
template <class Bits>
void first_on_gpu(device where, const ordering_job<Bits>& job, const lines& form,
                  std::int64_t kept) {
  const bool keeps_most = 2 * kept > form.length;
  if (form.length <= longest_line_on_chip && (keeps_most || !selects_by_radix(form, 1))) {
    sort_on_chip(where, job, form, kept);
  } else if (kept == form.length) {
    sort_on_gpu<true>(where, job, form);
  } else {
    const array_ref values = allocate(where, form.outer * kept, sizeof(Bits));
    const array_ref places = allocate(where, form.outer * kept, sizeof(int64));
    const std::int64_t last[] = {kept - 1};
    split_on_gpu<Bits>(
        where, {job.source, job.order, elements_of<Bits>(values), elements_of<int64>(places)}, form,
        last, kept);
    sort_on_gpu<true, Bits>(
        where,
        {elements_of<Bits>(values), job.order, job.values, job.places, elements_of<int64>(places)},
        {form.outer, kept, 1});
  }
}

}  // namespace gpuarray::detail
