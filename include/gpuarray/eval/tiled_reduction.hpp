// Runs the GPU reductions whose results share elements, are very short, or hold other reductions.
#pragma once

#include <gpuarray/eval/deferred.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace gpuarray::detail {

// These two run nothing, and give an array without memory, where other kernels suit better.

/// `inputs` are the node's own, or what they have been resolved to. The result is new,
/// unless `target` is given.
array_ref reduce_in_tiles(const deferred& node, std::span<const operand> inputs,
                          const array_ref* target = nullptr);

/// Only if there are lazy reductions among `inputs`, which are then never stored.
array_ref reduce_nested(const deferred& node, std::span<const operand> inputs);

/// Whether one of them is faster in tiles, and stored, than fused with its statement.
bool is_better_tiled(const std::vector<const deferred*>& nodes, std::int64_t statement_size = 0);

}  // namespace gpuarray::detail
