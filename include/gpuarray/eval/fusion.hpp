// Runs a statement that has lazy reductions: as one pass if it can be, else reductions first.
#pragma once

#include <gpuarray/eval/shared_pass.hpp>
#include <gpuarray/eval/statement.hpp>

#include <span>

namespace gpuarray::detail {

/// It either runs the whole statement and returns true, or computes its reductions.
bool fuse_or_resolve(const statement& work, std::span<const array_ref> targets,
                     const gpu_rows& on_gpu, const shared_pass& together);

template <class Outputs, class Term>
bool settle_reductions(const statement& work, std::span<const array_ref> targets) {
  return fuse_or_resolve(work, targets, gpu_rows_of<Outputs, Term>, shared_pass_of<Term>);
}

}  // namespace gpuarray::detail
