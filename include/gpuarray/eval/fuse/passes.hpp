// The passes, and the choice among their offers.
#pragma once

#include <gpuarray/eval/fuse/cpu_strips.hpp>
#include <gpuarray/eval/fuse/direct_store.hpp>
#include <gpuarray/eval/fuse/elementwise_group.hpp>
#include <gpuarray/eval/fuse/loops/chain.hpp>
#include <gpuarray/eval/fuse/producers/pass.hpp>

#include <initializer_list>
#include <memory>
#include <utility>

namespace gpuarray::detail {

/// The group of the most steps, and of equals that of the earliest pass. Null if there is none.
template <class OnDemand = void>
std::unique_ptr<step_group> best_group(waiting_steps& waiting) {
  const std::initializer_list<fusion_pass> passes = {
      join_elementwise, store_directly, inline_producers, run_in_strips, chain_small_steps};
  std::unique_ptr<step_group> best;
  for (const fusion_pass pass : passes) {
    std::unique_ptr<step_group> offer = pass(waiting);
    if (offer && (!best || offer->steps.size() > best->steps.size())) best = std::move(offer);
    if (best) waiting.offered = best->steps.size();
    if (waiting.offered == waiting.steps.size()) break;
  }
  return best;
}

}  // namespace gpuarray::detail
