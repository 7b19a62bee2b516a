// One kernel for roll and pad, in which each axis of the result maps to one of an
// array. Both have statements for what this kernel does not take.
#pragma once

#include <gpuarray/eval/unit_copies.hpp>
#include <gpuarray/kernel/assembly/remapped.hpp>
#include <gpuarray/ops/copier.hpp>

#include <cstdint>

namespace gpuarray::detail {

/// The default suits an axis that stays as it is.
struct axis_rule {
  extension kind = extension::edge;
  /// The result's index of the array's first element.
  std::int64_t before = 0;
  std::int64_t period = 1;
  std::int64_t mirror = 0;
};

struct remapper {
  int unit_bytes;
  void (*copy)(device, const unit_target&, const remapped_source&, const column_tiles*);
};

template <class K>
inline constexpr remapper remapper_of{unit_bytes_of<K>,
                                      copy_units<unit_bytes_of<K>, remapped_source>};

/// Fills the new array `result`, with a rule for each axis. `constant` is one element, or null for
/// zero. Returns false for 2^31 units or more, for a large transpose, and for a constant of several
/// units.
bool try_remap(const array_ref& result, const array_ref& source, const axis_rule* rules,
               const remapper& kernel, const void* constant);

/// Its parts can be computed one by one, at no further cost.
template <class X>
concept is_elementwise_expression = !array_handle<X> && !has_reductions<typename term_t<X>::inputs>;

/// Whether `x` is an expression so large that storing it would take longer than a few launches.
template <array_like X>
bool is_worth_fusing(const X& x) {
  constexpr std::int64_t least_bytes = std::int64_t{1} << 24;
  return is_elementwise_expression<X> &&
         x.size() >= least_bytes / std::int64_t{sizeof(element_t<X>)};
}

}  // namespace gpuarray::detail
