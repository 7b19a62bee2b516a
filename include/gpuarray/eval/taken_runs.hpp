// Runs a statement that only copies from one array through one array of indices.
#pragma once

#include <gpuarray/eval/gather.hpp>
#include <gpuarray/eval/unit_copies.hpp>
#include <gpuarray/kernel/indexing/look_up.hpp>
#include <gpuarray/kernel/indexing/taken_runs.hpp>

#include <algorithm>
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
  /// Each result has its own index, in contiguous and aligned memory.
  bool is_one_for_one = false;
  taken_layout walk{};
  /// How many indices there are, if they are worth screening; or else 0.
  std::int64_t screened = 0;

  taken_plan(const plan& loops, bool is_checked);
};

/// The step of a table that has one axis, or else 0.
inline std::int64_t only_step(const one_axis<1>& axis) { return axis.steps[0]; }
inline std::int64_t only_step(const flattened_axes<1>& axes) {
  return axes.inner_rank == 0 ? only_step(axes.outermost) : 0;
}

template <class K, class Index, class Resolve>
bool try_look_up(device where, const plan& loops, const void* table, std::int64_t step,
                 const Resolve& resolve) {
  using body = look_up<static_cast<int>(sizeof(K)), Index, Resolve>;
  using unit = typename body::unit;
  if (step == 0 || magnitude(step) > INT32_MAX) return false;
  std::int64_t last = 0;
  if constexpr (is_same<Resolve, wrapped_index>) {
    last = resolve.extent - 1;
  } else {
    last = resolve.last;
  }
  // NOLINTBEGIN(performance-no-int-to-ptr): a plan holds addresses as numbers
  const body work{reinterpret_cast<unit*>(loops[0].address),
                  reinterpret_cast<const Index*>(loops[1].address),
                  loops.size(),
                  static_cast<const unit*>(table) + loops[2].address,
                  static_cast<int>(step),
                  static_cast<uint32>(std::min<std::int64_t>(last, INT32_MAX)),
                  resolve};
  // NOLINTEND(performance-no-int-to-ptr)
  run_in_groups<body>(where, {divide_up(loops.size(), body::size), work});
  return true;
}

template <class K, class Index, class Resolve, class Axes>
bool copy_taken(device where, const plan& loops, const void* erased, early_check* early) {
  const taken_plan how(loops, early != nullptr);
  const auto& term = *static_cast<const plain_gather<K, Index, Resolve, Axes>*>(erased);
  const Resolve& resolve = at<0>(term.args).op;
  if (!how.is_worthwhile) {
    if constexpr (sizeof(Index) <= 2) {
      return how.is_one_for_one && try_look_up<K, Index>(where, loops, term.op.first[0],
                                                         only_step(at<0>(term.op.axes)), resolve);
    }
    return false;
  }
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
