// Runs reductions: at once, or when a statement needs their results.
#pragma once

#include <gpuarray/eval/deferred.hpp>
#include <gpuarray/eval/shared_pass.hpp>

#include <span>

namespace gpuarray::detail {

/// The result keeps the reduced axes. `inputs` are the node's own.
array_ref run_reduction(const deferred& node, std::span<operand> inputs);

/// Replaces lazy reductions by their results, computing each distinct one once.
void resolve_reductions(std::span<operand> inputs, const shared_pass& together = {});

}  // namespace gpuarray::detail
