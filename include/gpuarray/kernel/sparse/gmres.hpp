// The vector passes of `gmres`, and its small least-squares problem.
#pragma once

#include <gpuarray/kernel/sparse/krylov.hpp>

namespace gpuarray::detail {

/// The Hessenberg matrix, which Givens rotations make triangular as it grows. Each step has a
/// record: its rotation, its element of the right side, and its column.
template <class K>
struct least_squares {
  using scalar = solver_scalar_t<K>;
  static constexpr int head = 3;

  scalar* records;

  /// Of the records before this step.
  GPUARRAY_DETAIL_INLINE static constexpr int64 size_for(int64 step) {
    return head * step + step * (step + 1) / 2;
  }

  GPUARRAY_DETAIL_INLINE scalar& cosine(int64 step) const { return records[size_for(step)]; }
  GPUARRAY_DETAIL_INLINE scalar& sine(int64 step) const { return records[size_for(step) + 1]; }
  GPUARRAY_DETAIL_INLINE scalar& right(int64 step) const { return records[size_for(step) + 2]; }
  GPUARRAY_DETAIL_INLINE scalar* column(int64 step) const {
    return records + size_for(step) + head;
  }

  /// Rotates a new column, which has `below` under its diagonal. Returns its new diagonal element.
  GPUARRAY_DETAIL_INLINE double add_column(int64 step, double below) const {
    scalar* h = column(step);
    scalar upper = h[0];
    for (int64 k = 0; k < step; ++k) {
      const scalar lower = h[k + 1];
      h[k] = plus_scaled(op::multiply{}(sine(k), lower), conjugate_of(cosine(k)), upper);
      upper = plus_scaled(op::multiply{}(cosine(k), lower), -sine(k), upper);
    }
    pass_sums<scalar> both{{}, times(below, below)};
    both.add_square(upper);
    const double diagonal = rounded::sqrt(both.squares);
    h[step] = diagonal;
    cosine(step) = quotient_of(upper, scalar(diagonal));
    sine(step) = rounded::divide(below, diagonal);
    right(step + 1) = -sine(step) * right(step);
    right(step) = conjugate_of(cosine(step)) * right(step);
    return diagonal;
  }
};

/// Divides the newest vector of the basis by its norm.
template <class K>
struct gmres_normalize {
  GPUARRAY_DETAIL_NAMED("sparse/gmres.hpp", "", gmres_normalize, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = false;

  const krylov_state<K>* state;
  K* w;
  double factor = 0;

  GPUARRAY_DETAIL_INLINE bool begin() {
    factor = 1 / rounded::sqrt(real_part_of(state->rho.dot));
    return state->progress.is_running;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& /*total*/) const {
    w[i] = static_cast<K>(times_real(solver_scalar_t<K>(w[i]), factor));
  }
};

/// The inner products of two vectors of the basis with `w`, and of the second with the first.
template <class K>
struct pair_sums {
  using scalar = solver_scalar_t<K>;
  scalar first;
  scalar second;
  scalar overlap;

  GPUARRAY_DETAIL_INLINE void add(K of_first, K of_second, K of_w) {
    first = plus_scaled(first, conjugate_of(scalar(of_first)), scalar(of_w));
    second = plus_scaled(second, conjugate_of(scalar(of_second)), scalar(of_w));
    overlap = plus_scaled(overlap, conjugate_of(scalar(of_second)), scalar(of_first));
  }

  friend GPUARRAY_DETAIL_INLINE pair_sums operator+(pair_sums a, pair_sums b) {
    return {a.first + b.first, a.second + b.second, a.overlap + b.overlap};
  }
};

/// Modified Gram-Schmidt: takes the vectors `low` to `high` of the basis out of `w`, and measures
/// the parts of the next two. After the last, it ends the step.
template <class K>
struct gmres_orthogonalize {
  GPUARRAY_DETAIL_NAMED("sparse/gmres.hpp", "", gmres_orthogonalize, K);
  using sums = pair_sums<K>;
  static constexpr bool has_sums = true;

  krylov_state<K>* state;
  least_squares<K> problem;
  double target;
  int64 step;
  int64 low;
  int64 high;  // the same, or one more
  const K* taken[2];
  const K* next[2];
  K* w;
  K parts[2] = {};

  GPUARRAY_DETAIL_INLINE bool begin() {
    parts[0] = static_cast<K>(state->product.dot);
    parts[1] = low < high ? static_cast<K>(state->second_part) : K{};
    return state->progress.is_running;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& total) const {
    const K first = next[0][i];
    const K rest = plus_scaled(plus_scaled(w[i], -parts[0], taken[0][i]), -parts[1], taken[1][i]);
    total.add(high < step ? first : rest, next[1][i], rest);
    w[i] = rest;
  }
  GPUARRAY_DETAIL_INLINE void finish(const sums& total) const {
    problem.column(step)[high] = parts[1];
    problem.column(step)[low] = parts[0];
    state->product.dot = total.first;
    // The second's part of what is left once the first has been taken out.
    state->second_part = plus_scaled(total.second, -total.first, total.overlap);
    if (high < step) return;
    if (step == 0) problem.right(0) = state->progress.residual;
    const double noise = real_format<real_t<K>>::epsilon * rounded::sqrt(state->product.squares);
    const double below = rounded::sqrt(real_part_of(total.first));
    state->progress.is_running = false;
    if (!(problem.add_column(step, below) > noise)) return;
    ++state->progress.steps;
    state->rho.dot = total.first;
    // If nothing is left of `w`, the basis holds the solution.
    if (below <= noise) return;
    state->set_residual(state->progress.residual * real_part_of(problem.sine(step)), target);
  }
};

/// Turns the right side into the weights of the basis, on one thread.
template <class K>
struct gmres_weights {
  GPUARRAY_DETAIL_NAMED("sparse/gmres.hpp", "", gmres_weights, K);
  least_squares<K> problem;
  int64 steps;
  K* weights;

  GPUARRAY_DETAIL_INLINE void operator()(int64 /*only*/) const {
    for (int64 step = steps - 1; step >= 0; --step) {
      auto rest = problem.right(step);
      for (int64 later = step + 1; later < steps; ++later) {
        rest = plus_scaled(rest, -problem.column(later)[step], solver_scalar_t<K>(weights[later]));
      }
      weights[step] = static_cast<K>(quotient_of(rest, problem.column(step)[step]));
    }
  }
};

/// The weighted sum of the basis, whose vectors lie `spacing` apart.
template <class K>
struct gmres_correction {
  GPUARRAY_DETAIL_NAMED("sparse/gmres.hpp", "", gmres_correction, K);
  const K* basis;
  int64 spacing;
  const K* weights;
  int64 steps;
  K* correction;

  GPUARRAY_DETAIL_INLINE void operator()(int64 i) const {
    K total{};
    for (int64 k = 0; k < steps; ++k)
      total = plus_scaled(total, weights[k], basis[k * spacing + i]);
    correction[i] = total;
  }
};

}  // namespace gpuarray::detail
