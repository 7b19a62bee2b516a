// The scalars of the iterative solvers, and the vector passes of `cg` and `bicgstab`.
//
// The host queues several steps before it looks, so each pass does nothing once the run has ended.
#pragma once

#include <gpuarray/kernel/sparse/vector_pass.hpp>

namespace gpuarray::detail {

/// A run of steps starts from the true residual. It ends when the residual that it carries along
/// meets the target, or when it breaks down.
struct run_progress {
  double residual;  // its norm
  int64 steps;
  bool is_running;
};

template <class K>
struct krylov_state {
  using scalar = solver_scalar_t<K>;
  run_progress progress;
  pass_sums<K> product;
  /// Its `dot` is the residual's inner product with the preconditioned one, or with its shadow.
  pass_sums<K> rho;
  scalar previous_rho;
  scalar alpha;
  scalar previous_alpha;
  scalar omega;
  scalar second_part;  // for `gmres`

  GPUARRAY_DETAIL_INLINE void set_residual(double norm, double target) {
    progress.residual = norm;
    progress.is_running = norm > target;
  }
};

/// `a / b`, or 0 if that is no finite `K`, which is how a solver breaks down.
template <class K>
GPUARRAY_DETAIL_INLINE K coefficient(solver_scalar_t<K> a, solver_scalar_t<K> b) {
  const auto quotient = static_cast<K>(quotient_of(a, b));
  return size_key(quotient) < real_format<real_t<K>>::key_of_infinity ? quotient : K{};
}

/// `y + a * x`
template <class K>
GPUARRAY_DETAIL_INLINE K plus_scaled(K y, K a, K x) {
  return op::add{}(y, op::multiply{}(a, x));
}

/// `r = b - product`, which starts a run. A null product is zero.
template <class K>
struct start_run {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", start_run, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = true;

  krylov_state<K>* state;
  const K* b;
  const K* product;
  K* r;

  GPUARRAY_DETAIL_INLINE bool begin() const { return true; }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& total) const {
    const K rest = product != nullptr ? b[i] - product[i] : b[i];
    r[i] = rest;
    total.add_square(rest);
  }
  GPUARRAY_DETAIL_INLINE void finish(const sums& total) const {
    state->progress = {rounded::sqrt(total.squares), 0, true};
    state->rho.dot = total.squares;
  }
};

/// `r -= alpha * q`, where `q = A p`.
template <class K>
struct cg_residual {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", cg_residual, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = true;

  krylov_state<K>* state;
  double target;
  const K* q;
  K* r;
  K alpha = {};

  GPUARRAY_DETAIL_INLINE bool begin() {
    alpha = coefficient<K>(state->rho.dot, state->product.dot);
    return state->progress.is_running;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& total) const {
    const K rest = plus_scaled(r[i], -alpha, q[i]);
    r[i] = rest;
    total.add_square(rest);
  }
  GPUARRAY_DETAIL_INLINE void finish(const sums& total) const {
    state->progress.is_running = false;
    if (alpha == K{}) return;
    ++state->progress.steps;
    state->set_residual(rounded::sqrt(total.squares), target);
    state->previous_alpha = state->alpha;
    state->alpha = alpha;
    state->previous_rho = state->rho.dot;
    state->rho.dot = total.squares;  // unless a preconditioner replaces it
  }
};

/// `next = z + beta * p`. To save a pass over `x`, only each odd step moves it: along the direction
/// before `p`, which `next` still holds, and then along `p`. The last step of a run needs that too.
template <class K>
struct cg_direction {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", cg_direction, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = false;

  const krylov_state<K>* state;
  int64 number;  // of the step
  const K* z;
  const K* p;
  K* next;
  K* x;
  K previous_alpha = {};
  K alpha = {};
  K beta = {};

  GPUARRAY_DETAIL_INLINE bool begin() {
    previous_alpha = static_cast<K>(state->previous_alpha);
    alpha = static_cast<K>(state->alpha);
    beta = coefficient<K>(state->rho.dot, state->previous_rho);
    return state->progress.steps == number + 1;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& /*total*/) const {
    const K direction = p[i];
    const K turned = plus_scaled(z[i], beta, direction);
    if ((number & 1) != 0) {
      x[i] = plus_scaled(plus_scaled(x[i], previous_alpha, next[i]), alpha, direction);
    }
    next[i] = turned;
  }
};

/// The move that is still owed when a run ends with an even step.
template <class K>
struct cg_last_move {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", cg_last_move, K);
  const krylov_state<K>* state;
  const K* p;
  K* x;

  GPUARRAY_DETAIL_INLINE void operator()(int64 i) const {
    x[i] = plus_scaled(x[i], static_cast<K>(state->alpha), p[i]);
  }
};

/// Either half of a step: `x += length * direction` and `r -= length * product`.
template <class K>
struct bicgstab_move {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", bicgstab_move, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = true;

  krylov_state<K>* state;
  double target;
  const K* direction;  // may be `r`
  const K* product;
  const K* shadow;  // null in the first half
  K* x;
  K* r;
  K length = {};

  GPUARRAY_DETAIL_INLINE bool begin() {
    const sums measured = state->product;
    length = shadow == nullptr ? coefficient<K>(state->rho.dot, measured.dot)
                               : coefficient<K>(conjugate_of(measured.dot), measured.squares);
    return state->progress.is_running;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& total) const {
    if (length == K{}) return;
    const K moved = plus_scaled(x[i], length, direction[i]);
    const K rest = plus_scaled(r[i], -length, product[i]);
    if (shadow != nullptr) total.add_product(shadow[i], rest);
    total.add_square(rest);
    x[i] = moved;
    r[i] = rest;
  }
  GPUARRAY_DETAIL_INLINE void finish(const sums& total) const {
    state->progress.is_running = false;
    if (length == K{}) return;
    state->set_residual(rounded::sqrt(total.squares), target);
    if (shadow == nullptr) {
      ++state->progress.steps;
      state->alpha = length;
    } else {
      state->omega = length;
      state->previous_rho = state->rho.dot;
      state->rho.dot = total.dot;
    }
  }
};

/// `p = r + beta * (p - omega * v)`
template <class K>
struct bicgstab_direction {
  GPUARRAY_DETAIL_NAMED("sparse/krylov.hpp", "", bicgstab_direction, K);
  using sums = pass_sums<K>;
  static constexpr bool has_sums = false;

  const krylov_state<K>* state;
  const K* r;
  const K* v;
  K* p;
  K omega = {};
  K beta = {};

  GPUARRAY_DETAIL_INLINE bool begin() {
    omega = static_cast<K>(state->omega);
    beta = coefficient<K>(state->rho.dot * state->alpha, state->previous_rho * state->omega);
    return state->progress.is_running;
  }
  GPUARRAY_DETAIL_INLINE void operator()(int64 i, sums& /*total*/) const {
    p[i] = plus_scaled(r[i], beta, plus_scaled(p[i], -omega, v[i]));
  }
};

}  // namespace gpuarray::detail
