// Runs a statement that only copies from one array through one array of indices.
#pragma once

#include <gpuarray/eval/gather.hpp>
#include <gpuarray/eval/unit_copies.hpp>
#include <gpuarray/kernel/indexing/taken_runs.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// Returns false, and does nothing, unless it is faster than the statement's own kernels. It may
/// begin a screening in `early`.
using gather_copier = bool (*)(device where, const plan& loops, const void* term,
                               early_check* early);

template <class K, class Index, class Resolve, class Axes>
using plain_gather =
    call<K, gather<array_arg<K>, Axes>, call<int64, Resolve, array_arg<Index>>, position_arg>;

/// How a simplified plan of such a statement is copied.
struct taken_plan {
  bool is_worthwhile = false;
  taken_layout walk{};
  /// How many indices there are, if they are worth screening; or else 0.
  std::int64_t screened = 0;

  taken_plan(const plan& loops, bool is_checked);
};

template <class K, class Index, class Resolve, class Axes>
bool copy_taken(device where, const plan& loops, const void* erased, early_check* early) {
  const taken_plan how(loops, early != nullptr);
  if (!how.is_worthwhile) return false;
  const auto& term = *static_cast<const plain_gather<K, Index, Resolve, Axes>*>(erased);
  const Resolve& resolve = at<0>(term.args).op;
  // NOLINTBEGIN(performance-no-int-to-ptr): a plan holds addresses as numbers
  index_screen<Index> screen{
      {reinterpret_cast<const Index*>(loops[1].address), {}}, how.screened, nullptr};
  const unit_target target{reinterpret_cast<void*>(loops[0].address), loops.size(), {}, 0, true};
  // NOLINTEND(performance-no-int-to-ptr)
  if constexpr (is_same<Resolve, checked_index>) {
    screen.indices.resolve = resolve;
    if (how.screened > 0) screen.reports = early->expect_screening();
  }
  const taken_source<Index, Resolve, Axes> source{term.op.first[0], screen, how.walk, resolve,
                                                  at<0>(term.op.axes)};
  copy_units<static_cast<int>(sizeof(K))>(where, target, source, nullptr);
  return true;
}

template <class Outputs, class Term>
inline constexpr gather_copier gather_copier_of = nullptr;
template <class K, class Index, class Resolve, class Axes>
  requires(sizeof(K) == unit_bytes_of<K> && !is_same<K, bool>)
inline constexpr gather_copier
    gather_copier_of<type_list<K>, plain_gather<K, Index, Resolve, Axes>> =
        copy_taken<K, Index, Resolve, Axes>;

}  // namespace gpuarray::detail
