// The functor that reads a quantile from the elements of the ranks around it.
#pragma once

#include <gpuarray/kernel/algorithm/order.hpp>
#include <gpuarray/kernel/sorting/radix_select.hpp>

namespace gpuarray::detail {

GPUARRAY_DETAIL_INLINE double quantile_place(double q, int64 length) {
  return rounded::multiply(q, static_cast<double>(length - 1));
}

template <class K, class Result>
struct read_quantile {
  GPUARRAY_DETAIL_NAMED("algorithm/read_quantile.hpp", "", read_quantile, K, Result);
  const stored_t<K>* ranked;
  int64 lines;
  int64 length;
  int64 inner;
  const double* fractions;  // null if there is only the first
  double first_fraction;
  int64 fraction_count;
  /// Otherwise `ranked` has whole lines, which agree with a sort where they are read.
  bool are_picked;
  bool is_median;
  Result* results;

  /// Which zero has a rank depends on the method, so both count as 0.
  GPUARRAY_DETAIL_INLINE double value_at(int64 start, int64 rank, int if_picked) const {
    const double value =
        comparable<K, double>(ranked[start + (are_picked ? if_picked : rank * inner)]);
    return value == 0 ? 0.0 : value;
  }

  GPUARRAY_DETAIL_INLINE double interpolate(double q, int64 start) const {
    using namespace rounded;  // NOLINT(google-build-using-namespace)
    if (length == 0) return real_nan<double>();
    const double place = quantile_place(q, length);
    const auto below = static_cast<int64>(place);
    const double weight = subtract(place, static_cast<double>(below));
    const double low = value_at(start, below, picked::at_rank);
    if (op::is_nan{}(value_at(start, length - 1, picked::last))) return real_nan<double>();
    if (weight == 0) return low;
    const double high = value_at(start, below + 1, picked::at_next_rank);
    const double gap = subtract(high, low);
    const double sum = add(low, high);
    if (!is_finite_real(is_median ? sum : gap)) {
      return add(multiply(low, subtract(1.0, weight)), multiply(high, weight));
    }
    if (is_median) return multiply(sum, 0.5);
    // From the nearer end, as NumPy does, so that the result never leaves the interval.
    return weight < 0.5 ? add(low, multiply(gap, weight))
                        : subtract(high, multiply(gap, subtract(1.0, weight)));
  }

  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const {
    const int64 which = fraction_count == 1 ? 0 : number / lines;
    const int64 line = number - which * lines;
    const int64 across = inner == 1 ? 0 : line % inner;
    const int64 start = are_picked ? (line * fraction_count + which) * picked::size
                                   : (line - across) * length + across;
    results[number] =
        convert<Result>(interpolate(which == 0 ? first_fraction : fractions[which], start));
  }
};

}  // namespace gpuarray::detail
