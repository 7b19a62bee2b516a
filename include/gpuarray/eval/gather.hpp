// The operands of a term that is evaluated at computed places.
#pragma once

#include <gpuarray/core/selection.hpp>
#include <gpuarray/eval/operands.hpp>

#include <span>
#include <vector>

namespace gpuarray::detail {

/// The position that takes the place of `input`, whose view has the shape of the map's source.
operand as_table(operand input, const selection_map& map, index_checks checks);

/// The axes that one array indexes, merged where all of `inputs` allow it.
plan merged_axes(std::span<const operand> inputs, const taken_axes& taken);

/// Where each index serves many results, as in a lookup of rows, the few results that use every
/// index: for `ix_`, a row and a column. None if they are many. `loops` is not yet simplified.
std::vector<plan> parts_with_every_index(const plan& loops, std::span<const operand> inputs);

}  // namespace gpuarray::detail
