// Packs the elements that a mask selects.
#pragma once

#include <gpuarray/core/slice.hpp>
#include <gpuarray/eval/scan.hpp>
#include <gpuarray/kernel/algorithm/select.hpp>
#include <gpuarray/runtime/array_transfer.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// A mask as bits, with the running count of those set up to the end of each group of words.
struct counted_flags {
  array_ref words;
  array_ref counts;
  std::int64_t selected = 0;
};

/// The CPU calls `task` for each group. On the GPU a group is a warp's.
template <class Task>
void for_each_group(device where, std::int64_t groups, const Task& task) {
  if (where.is_cpu()) return for_each_on_cpu(groups, task, select_policy::cpu_task_groups);
  launch_task(where, task, divide_up(groups * words_per_group, block_threads));
  count_kernel();
}

/// Waits. `flags` are contiguous. As a template, it is compiled only where it is used.
template <class Scanner = scanner::sum<uint32>, class Packer = pack_flags>
counted_flags count_flags(const array_ref& flags) {
  const device where = flags.where();
  const std::int64_t groups = divide_up(flags.view.size(), int64{flags_per_word} * words_per_group);
  counted_flags result{allocate(where, groups * words_per_group, sizeof(uint32)), {}, 0};
  if (groups == 0) return result;
  const profiler_range range("gpuarray::select");
  const array_use reading(flags, use::read);
  const array_ref in_groups = allocate(where, groups, sizeof(uint32));
  for_each_group(where, groups,
                 Packer{elements_of<bool>(flags), flags.view.size(),
                        elements_of<uint32>(result.words), elements_of<uint32>(in_groups)});
  result.counts = scanned(in_groups, std::nullopt, Scanner{}, Scanner{});
  download(result.counts.with(indexed(result.counts.view, {index_item(-1)})), &result.selected);
  return result;
}

template <class Mover>
void move_each(const counted_flags& chosen, const Mover& mover) {
  if (chosen.selected == 0) return;
  const std::int64_t groups = chosen.counts.view.size();
  for_each_group(chosen.words.where(), groups,
                 move_selected<Mover>{elements_of<uint32>(chosen.words),
                                      elements_of<int64>(chosen.counts), groups, mover});
}

template <class Item, class Source>
array_ref compacted(const counted_flags& chosen, Source source) {
  array_ref result = allocate(chosen.words.where(), chosen.selected, sizeof(Item));
  move_each(chosen, move_items<Item, Source>{source, elements_of<Item>(result)});
  return result;
}

}  // namespace gpuarray::detail
