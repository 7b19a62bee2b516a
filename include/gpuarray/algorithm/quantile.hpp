// Medians and quantiles, by selection.
#pragma once

#include <gpuarray/algorithm/partition.hpp>
#include <gpuarray/core/subnormals.hpp>
#include <gpuarray/kernel/algorithm/read_quantile.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gpuarray {
namespace detail {

template <class K>
using quantile_t = conditional_t<kind_of<K> == kind::floating, K, double>;

inline void require_fraction(double q) {
  if (q < 0 || q > 1 || op::is_nan{}(q))
    fail<value_error>({"a quantile must be in [0, 1], but is ", q});
}

inline axes every_axis(int rank) {
  axes all;
  for (int axis = 0; axis < rank; ++axis) all.push_back(axis);
  return all;
}

/// An order of the axes in which those of a quantile are neighbours, and the lines that they form.
struct quantile_lines {
  axes order;
  shape kept;
  lines form;

  /// Leaves the axes where they are if it can, unless `in_rows`.
  quantile_lines(const shape& original, const axes& along, bool in_rows) {
    const axis_set chosen(along, original);
    int first = 0;
    int end = original.size();
    while (first < end && !chosen.contains(first)) ++first;
    while (first < end && !chosen.contains(end - 1)) --end;
    if (in_rows || end - first != along.size()) end = original.size();
    const auto take = [&](int from, int to, bool is_reduced, int64& product) {
      for (int axis = from; axis < to; ++axis) {
        if (chosen.contains(axis) != is_reduced) continue;
        if (!is_reduced) kept.push_back(original[axis]);
        order.push_back(axis);
        product *= original[axis];
      }
    };
    take(0, end, false, form.outer);
    take(0, end, true, form.length);
    take(end, original.size(), false, form.inner);
  }
};

/// The rank at or below each fraction.
inline std::vector<std::int64_t> ranks_below(std::span<const double> fractions, int64 length) {
  const subnormal_scope exact;
  std::vector<std::int64_t> ranks;
  ranks.reserve(fractions.size());
  for (const double q : fractions) ranks.push_back(static_cast<int64>(quantile_place(q, length)));
  return ranks;
}

/// With the ranks that `read_quantile` also reads.
inline std::vector<std::int64_t> with_next_and_last(const std::vector<std::int64_t>& ranks,
                                                    int64 length) {
  std::vector<std::int64_t> all = ranks;
  for (const std::int64_t rank : ranks) all.push_back(std::min<std::int64_t>(rank + 1, length - 1));
  all.push_back(length - 1);
  return distinct_ranks(std::move(all));
}

/// The axes of the `fractions` come first in the result. Those are doubles on the device of `x`, or
/// null if `on_host` has the only one.
template <class Result, class X>
gpu_array<public_t<Result>> quantiles_of(X&& x, std::span<const double> on_host,
                                         const array_ref* fractions, const axes& along,
                                         bool is_median) {
  using element = element_t<X>;
  require_real_numbers<X>();
  const device where = x.device();
  quantile_lines lined(x.shape(), along, false);
  if (!stays_strided<element>(where, lined.form)) lined = {x.shape(), along, true};
  const lines& form = lined.form;
  shape extents = fractions != nullptr ? fractions->view.extents : shape();
  for (const std::int64_t extent : lined.kept) extents.push_back(extent);
  const array_ref source =
      contiguous_elements(gpuarray::transpose(std::forward<X>(x), lined.order));

  const profiler_range range("gpuarray::quantile");
  const array_use reading(source, use::read);
  const std::vector<std::int64_t> ranks = ranks_below(on_host, form.length);
  const bool are_picked = where.is_gpu() && form.size() > 0 && selects_by_radix(form, ranks.size());
  array_ref ranked;
  if (are_picked) {
    ranked = picked_on_gpu(where, job_for<element, false>(source, {}), form, ranks);
  } else if (form.size() > 0) {
    ranked = allocate(where, form.size(), sizeof(element));
    const auto job = job_for<element, false>(source, ranked);
    if (where.is_cpu()) {
      partition_on_cpu<false>(job, form, with_next_and_last(ranks, form.length));
    } else {
      sort_on_gpu<false>(where, job, form);
    }
  }

  gpu_array<public_t<Result>> result(allocate(where, extents, sizeof(Result)), {});
  for_each_index(where, result.size(),
                 read_quantile<element, Result>{
                     elements_of<element>(ranked), form.outer * form.inner, form.length, form.inner,
                     fractions != nullptr ? elements_of<double>(*fractions) : nullptr,
                     on_host.empty() ? 0 : on_host[0], std::ssize(on_host), are_picked, is_median,
                     elements_of<Result>(access::ref(result))});
  access::handle(result).mark_as_result();
  return result;
}

}  // namespace detail

/// The middle value over some axes, or the mean of the middle two. It is NaN if any element is, or
/// if there is none. Integers give `double`.
template <array_like X>
[[nodiscard]] auto median(X&& x, const axes& along) {
  const double half = 0.5;
  return detail::quantiles_of<detail::quantile_t<detail::element_t<X>>>(
      std::forward<X>(x), {&half, 1}, nullptr, along, true);
}

template <array_like X>
[[nodiscard]] auto median(X&& x) {
  const axes all = detail::every_axis(x.ndim());
  return median(std::forward<X>(x), all);
}

/// The value below which the fraction `q` of the elements lie, interpolated linearly. Types and NaN
/// are as for `median`.
template <array_like X>
[[nodiscard]] auto quantile(X&& x, double q, const axes& along) {
  detail::require_fraction(q);
  return detail::quantiles_of<detail::quantile_t<detail::element_t<X>>>(std::forward<X>(x), {&q, 1},
                                                                        nullptr, along, false);
}

/// Several quantiles. The axes of `q` come first in the result. Waits to check `q`.
template <array_like X, array_like Q>
[[nodiscard]] auto quantile(X&& x, const Q& q, const axes& along) {
  using common = detail::promote_t<detail::element_t<X>, detail::element_t<Q>>;
  detail::require_real_numbers<Q>();
  detail::require_same_device(x.device(), q.device());
  const gpu_array<double> fractions(detail::contiguous_elements(q.template astype<double>()), {});
  const std::vector<double> on_host = fractions.get();
  for (const double each : on_host) detail::require_fraction(each);
  const detail::array_use reading(detail::access::ref(fractions), detail::use::read);
  return detail::quantiles_of<detail::quantile_t<common>>(
      std::forward<X>(x), on_host, &detail::access::ref(fractions), along, false);
}

template <array_like X, class Q>
[[nodiscard]] auto quantile(X&& x, const Q& q) {
  const axes all = detail::every_axis(x.ndim());
  return quantile(std::forward<X>(x), q, all);
}

}  // namespace gpuarray
