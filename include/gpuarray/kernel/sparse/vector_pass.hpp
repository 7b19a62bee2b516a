// One pass over a solver's vectors, which also adds up the inner products that come next.
//
// Its body has `begin()`, which loads its coefficients and says whether there is work, and a call
// operator for an index and its `sums` so far. If it `has_sums`, one thread at the very end
// gives their totals to its `finish`.
#pragma once

#include <gpuarray/kernel/linalg/numbers.hpp>
#include <gpuarray/kernel/ops/arithmetic.hpp>
#include <gpuarray/kernel/reduce.hpp>

namespace gpuarray::detail {

/// The type of a solver's scalars.
template <class K>
using solver_scalar_t = conditional_t<is_complex<K>, complex<double>, double>;

template <class K>
struct pass_sums {
  using scalar = solver_scalar_t<K>;
  scalar dot;
  double squares;

  /// `dot` gains `conj(partner) * value`.
  GPUARRAY_DETAIL_INLINE void add_product(K partner, K value) {
    dot = op::add{}(dot, op::multiply{}(conjugate_of(scalar(partner)), scalar(value)));
  }

  GPUARRAY_DETAIL_INLINE void add_square(K value) {
    const double real = real_part_of(value);
    squares += times(real, real);
    if constexpr (is_complex<K>) squares += times(double{value.imag()}, double{value.imag()});
  }

  friend GPUARRAY_DETAIL_INLINE pass_sums operator+(pass_sums a, pass_sums b) {
    return {a.dot + b.dot, a.squares + b.squares};
  }
};

/// What `merge_lanes` needs to add up values.
template <class State>
struct adding_lanes {
  using state = State;
  GPUARRAY_DETAIL_INLINE State merge(State a, State b) const { return a + b; }
};

/// Whether a body has `prefetch_after(index)`, to prepare for the same thread's next index.
template <class Body>
inline constexpr bool prefetches_in_pass = false;

/// A block takes one tile of the indices. The tiles' sums are added in a fixed order.
template <class Body>
struct vector_pass {
  GPUARRAY_DETAIL_NAMED("sparse/vector_pass.hpp", "", vector_pass, code_argument<Body>);
  Body body;
  int64 count;
  int64 tile;
  /// Passes take turns, so each starts with what the last one left in the cache.
  bool runs_backwards;
  typename Body::sums* of_tiles;
  uint32* ticket;
};

#if defined(__CUDACC__)

template <class Body>
GPUARRAY_DETAIL_DEVICE void run_thread(const vector_pass<Body>& args) {
  using sums = typename Body::sums;
  Body body = args.body;
  if (!body.begin()) return;
  const uint32 number = args.runs_backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const int64 first = number * args.tile;
  const int64 end = first + args.tile < args.count ? first + args.tile : args.count;
  sums total{};
  GPUARRAY_DETAIL_NO_UNROLL
  for (int64 index = first + threadIdx.x; index < end; index += block_threads) {
    if constexpr (prefetches_in_pass<Body>) {
      if (index + block_threads < end) body.prefetch_after(index);
    }
    body(index, total);
  }

  if constexpr (Body::has_sums) {
    merge_lanes(adding_lanes<sums>{}, total, threadIdx.x, block_threads, 1);
    if (gridDim.x > 1) {
      if (threadIdx.x == 0) args.of_tiles[number] = total;
      if (!arrives_last(args.ticket, gridDim.x)) return;
      total = {};
      for (uint32 each = threadIdx.x; each < gridDim.x; each += block_threads) {
        total = total + args.of_tiles[each];
      }
      merge_lanes(adding_lanes<sums>{}, total, threadIdx.x, block_threads, 1);
    }
    if (threadIdx.x == 0) body.finish(total);
  }
}

#endif

/// Where a product `y = A x` leaves `vdot(partner, y)` and `vdot(y, y)` for a solver.
template <class K>
struct product_measure {
  const K* partner;
  pass_sums<K>* result;
  /// Nothing need be done once this is false.
  const bool* is_wanted;

  GPUARRAY_DETAIL_INLINE void add(int64 index, K value, pass_sums<K>& total) const {
    total.add_product(partner[index], value);
    total.add_square(value);
  }
};

/// Measures a product that other code has made.
template <class K>
struct measure_vector {
  GPUARRAY_DETAIL_NAMED("sparse/vector_pass.hpp", "", measure_vector, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = true;

  const K* y;
  product_measure<K> measure;

  GPUARRAY_DETAIL_INLINE bool begin() const { return *measure.is_wanted; }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& total) const {
    measure.add(i, y[i], total);
  }
  GPUARRAY_DETAIL_INLINE void finish(const sums& total) const { *measure.result = total; }
};

}  // namespace gpuarray::detail
