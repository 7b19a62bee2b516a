// The functors that map an element to its bin, or to -1, and the one that makes even edges.
#pragma once

#include <gpuarray/kernel/algorithm/exact_number.hpp>

namespace gpuarray::detail {

/// Each bin includes its lower edge, and the last its upper edge too. Both sides compare as
/// `Common`.
template <class K, class Edge, class Common>
struct bin_between_edges {
  GPUARRAY_DETAIL_NAMED("algorithm/bins.hpp", "", bin_between_edges, K, Edge, Common);
  static constexpr bool searches = true;

  const stored_t<Edge>* edges;
  int64 bins;

  GPUARRAY_DETAIL_INLINE int64 operator()(stored_t<K> element) const {
    const auto value = comparable<K, Common>(element);
    if (!(value <= comparable<Edge, Common>(edges[bins]))) return -1;
    if (bins > integer_max<int> / 2) return search(value);
    // Every element takes the same steps, so a warp stays together.
    int first = 0;
    for (auto left = static_cast<int>(bins); left > 1; left -= left >> 1) {
      const int middle = first + (left >> 1);
      if (comparable<Edge, Common>(edges[middle]) <= value) first = middle;
    }
    return comparable<Edge, Common>(edges[0]) <= value ? first : -1;
  }

  GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE int64 search(compute_t<Common> value) const {
    return count_before<Edge, Common>(edges, bins, value, true) - 1;
  }
};

/// `numpy.linspace`, computed in `Real`.
template <class Real>
struct even_steps {
  Real low;
  Real step;
  Real scale;  // of the other two

  GPUARRAY_DETAIL_INLINE Real operator[](int64 number) const {
    const Real offset = rounded::multiply(static_cast<Real>(number), step);
    return rounded::multiply(rounded::add(offset, low), scale);
  }
};

template <class Edge>
struct even_edges {
  GPUARRAY_DETAIL_NAMED("algorithm/bins.hpp", "", even_edges, Edge);
  Edge* edges;
  int64 bins;
  Edge last;
  bool steps_in_double;
  even_steps<double> in_double;
  even_steps<Edge> in_own_type;

  GPUARRAY_DETAIL_INLINE Edge operator[](int64 number) const {
    if (number == bins) return last;
    return steps_in_double ? static_cast<Edge>(in_double[number]) : in_own_type[number];
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const { edges[number] = (*this)[number]; }
};

/// The same as `bin_between_edges`, for even edges. Arithmetic finds an element's place in units of
/// bins, and only an element whose place is near an edge is compared with that.
template <class K, class Edge>
struct bin_of_even_edges {
  GPUARRAY_DETAIL_NAMED("algorithm/bins.hpp", "", bin_of_even_edges, K, Edge);
  using common = compared_t<K, Edge, Edge>;
  static constexpr bool searches = false;

  const Edge* edges;
  int64 bins;
  common low;  // the range, which the outer edges may only be near
  common high;
  Edge bins_per_unit;
  /// Each edge's place is closer than this to its number.
  Edge margin;

  GPUARRAY_DETAIL_INLINE int64 operator()(stored_t<K> element) const {
    const auto value = comparable<K, common>(element);
    if (!(low <= value && value <= high)) return -1;
    const Edge place = rounded::multiply(
        rounded::subtract(comparable<K, Edge>(element), static_cast<Edge>(low)), bins_per_unit);
    if (!(margin < Edge{0.5})) return search(value, place);
    // The sum holds the nearest integer in its low bits.
    constexpr auto shifter = static_cast<Edge>(sizeof(Edge) == 4 ? 0x1p23 : 0x1p52);
    const Edge shifted = rounded::add(place, shifter);
    const auto edge =
        static_cast<int>(bit_cast<wrapping_t<Edge>>(shifted) - bit_cast<wrapping_t<Edge>>(shifter));
    const Edge beyond = rounded::subtract(place, rounded::subtract(shifted, shifter));
    const bool is_below = libm::fabs(beyond) < margin ? value < common(edges[edge]) : beyond < 0;
    const int bin = is_below && edge > 0 ? edge - 1 : edge;
    const int last = static_cast<int>(bins) - 1;
    return bin < last ? bin : last;
  }

  /// Among the edges within the margin, or all of them if that is infinite.
  GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE int64 search(common value, Edge place) const {
    int64 first = 0;
    int64 last = bins - 1;
    if (margin < static_cast<Edge>(bins)) {
      const auto guess = static_cast<int64>(place);
      const int64 reach = static_cast<int64>(margin) + 1;
      last = guess + reach < last ? guess + reach : last;
      first = guess - reach < 0 ? 0 : guess - reach < last ? guess - reach : last;
    }
    return first + count_before<Edge, common>(edges + first + 1, last - first, value, true);
  }
};

template <class K>
struct bin_by_value {
  GPUARRAY_DETAIL_NAMED("algorithm/bins.hpp", "", bin_by_value, K);
  static constexpr bool searches = false;

  GPUARRAY_DETAIL_INLINE int64 operator()(stored_t<K> element) const {
    return static_cast<int64>(static_cast<K>(element));
  }
};

}  // namespace gpuarray::detail
