// The host's side of the iterative methods. It queues their steps, and now and then looks at how
// far they have come.
#pragma once

#include <gpuarray/kernel/sparse/gmres.hpp>
#include <gpuarray/kernel/sparse/krylov.hpp>
#include <gpuarray/sparse/linear_operator.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

struct krylov_policy {
  /// A look leaves the GPU idle for about as long as a step on a small system takes. So this many
  /// steps lie between two, if those after the end cost little.
  static constexpr std::int64_t cheap_steps = 16;
  /// Otherwise they pass over this many unknowns in all.
  static constexpr std::int64_t unknowns_between_looks = 1 << 20;
  /// A long run can afford to overshoot by one part in this many.
  static constexpr std::int64_t overshoot = 16;
};

/// What the three methods share. Each has a `residual()` for the start of a run to fill, and a
/// `run(most)` that improves `x` by up to that many steps and returns how many it took.
template <class T>
class krylov_system {
 public:
  using element = kernel_t<T>;
  using state = krylov_state<element>;

  /// `preconditioner` may be null.
  krylov_system(const linear_map<T>& matrix, const linear_map<T>* preconditioner,
                const gpu_array<T>& guess)
      : a(matrix),
        m(preconditioner),
        x(guess),
        size(guess.size()),
        passes(guess.device()),
        scalars(zeros_on<state>(guess.device(), 1)) {}

  gpu_array<T> new_vector() const { return empty_on<T>(passes.where(), size); }

  /// `r = b - A x`. Waits, and returns its norm.
  double start(const gpu_array<T>& b, bool is_x_zero, const gpu_array<T>& r) {
    if (!is_x_zero) a.apply(x, r);
    passes.run(size, start_run<element>{to_write(scalars), to_read(b),
                                        is_x_zero ? nullptr : to_read(r).get(), to_write(r)});
    return progress().residual;
  }

  /// `to = map from`, whose inner products with `partner` and with itself go to `slot`.
  void multiply(const linear_map<T>& map, const gpu_array<T>& from, const gpu_array<T>& to,
                const gpu_array<T>& partner, pass_sums<element> state::* slot) {
    const auto on_device = to_write(scalars);
    map.apply_and_measure(
        from, to, passes,
        {to_read(partner), &(on_device.get()->*slot), &on_device.get()->progress.is_running});
  }

  /// `M from`, which `spare` takes unless there is no preconditioner.
  gpu_array<T> preconditioned(const gpu_array<T>& from, const gpu_array<T>& spare) const {
    if (m == nullptr) return from;
    m->apply(from, spare);
    return spare;
  }

  /// Calls `queue_step(number)` until the run ends. Waits, and returns the steps that counted.
  template <class Step>
  std::int64_t repeat(std::int64_t most, const Step& queue_step) {
    using policy = krylov_policy;
    const bool is_cheap = a.can_skip() && m == nullptr;
    const std::int64_t least = is_cheap
                                   ? policy::cheap_steps
                                   : std::clamp<std::int64_t>(policy::unknowns_between_looks / size,
                                                              1, policy::cheap_steps / 4);
    for (std::int64_t queued = 0;;) {
      const std::int64_t batch =
          passes.where().is_cpu() ? 1 : std::max(least, queued / policy::overshoot);
      for (const std::int64_t end = queued + std::min(batch, most - queued); queued < end;) {
        queue_step(queued++);
      }
      const run_progress now = progress();
      if (!now.is_running || queued == most) return now.steps;
    }
  }

  const linear_map<T>& a;
  const linear_map<T>* m;
  gpu_array<T> x;
  std::int64_t size;
  /// The residual's norm that ends a run.
  double target = 0;
  pass_runner<element> passes;
  gpu_array<state> scalars;

 private:
  run_progress progress() const { return scalars.item().progress; }
};

template <class T>
class cg_method {
 public:
  explicit cg_method(krylov_system<T>& system) : s_(system) {}

  const gpu_array<T>& residual() const { return r_; }

  std::int64_t run(std::int64_t most) {
    using element = kernel_t<T>;
    using state = krylov_state<element>;
    // `A p` is finished with by the time that the preconditioned residual is made.
    const gpu_array<T>& z = s_.m != nullptr ? q_ : r_;
    const auto precondition = [&] {
      if (s_.m != nullptr) s_.multiply(*s_.m, r_, z, r_, &state::rho);
    };
    precondition();
    assign(even_p_, z);
    const std::int64_t steps = s_.repeat(most, [&](std::int64_t number) {
      const gpu_array<T>& p = number % 2 == 0 ? even_p_ : odd_p_;
      const gpu_array<T>& next = number % 2 == 0 ? odd_p_ : even_p_;
      s_.multiply(s_.a, p, q_, p, &state::product);
      s_.passes.run(s_.size, cg_residual<element>{to_write(s_.scalars), s_.target, to_read(q_),
                                                  to_write(r_)});
      precondition();
      s_.passes.run(s_.size, cg_direction<element>{to_read(s_.scalars), number, to_read(z),
                                                   to_read(p), to_write(next), to_write(s_.x)});
    });
    if (steps % 2 == 1) {
      for_each_index(s_.passes.where(), s_.size,
                     cg_last_move<element>{to_read(s_.scalars), to_read(even_p_), to_write(s_.x)});
    }
    return steps;
  }

 private:
  krylov_system<T>& s_;
  gpu_array<T> r_ = s_.new_vector();
  gpu_array<T> even_p_ = s_.new_vector();
  gpu_array<T> odd_p_ = s_.new_vector();
  gpu_array<T> q_ = s_.new_vector();
};

template <class T>
class bicgstab_method {
 public:
  explicit bicgstab_method(krylov_system<T>& system) : s_(system) {}

  const gpu_array<T>& residual() const { return r_; }

  std::int64_t run(std::int64_t most) {
    assign(shadow_, r_);
    assign(p_, r_);
    return s_.repeat(most, [&](std::int64_t /*step*/) {
      move_along(p_, v_, shadow_, {});
      move_along(r_, t_, r_, shadow_);
      s_.passes.run(s_.size, bicgstab_direction<element>{to_read(s_.scalars), to_read(r_),
                                                         to_read(v_), to_write(p_)});
    });
  }

 private:
  using element = kernel_t<T>;

  void move_along(const gpu_array<T>& given, const gpu_array<T>& product,
                  const gpu_array<T>& partner, const gpu_array<T>& shadow) {
    const gpu_array<T> direction = s_.preconditioned(given, spare_);
    s_.multiply(s_.a, direction, product, partner, &krylov_state<element>::product);
    s_.passes.run(s_.size, bicgstab_move<element>{to_write(s_.scalars), s_.target,
                                                  to_read(direction), to_read(product),
                                                  to_read(shadow), to_write(s_.x), to_write(r_)});
  }

  krylov_system<T>& s_;
  gpu_array<T> r_ = s_.new_vector();
  gpu_array<T> shadow_ = s_.new_vector();
  gpu_array<T> p_ = s_.new_vector();
  gpu_array<T> v_ = s_.new_vector();
  gpu_array<T> t_ = s_.new_vector();
  gpu_array<T> spare_ = s_.m != nullptr ? s_.new_vector() : gpu_array<T>();
};

/// It is preconditioned on the right, so the residual that it minimises is the true one.
template <class T>
class gmres_method {
 public:
  gmres_method(krylov_system<T>& system, std::int64_t restart)
      : s_(system),
        spacing_(divide_up(s_.size, vector_alignment) * vector_alignment),
        basis_(empty_on<T>(s_.passes.where(), {restart + 1, spacing_})),
        records_(empty_on<scalar>(s_.passes.where(), problem::size_for(restart) + problem::head)) {}

  gpu_array<T> residual() const { return vector(0); }

  /// One cycle, of at most `restart` steps.
  std::int64_t run(std::int64_t most) {
    const std::int64_t steps = s_.repeat(most, [&](std::int64_t step) { extend_basis(step); });
    if (steps == 0) return 0;
    const device where = s_.passes.where();
    const auto weights = empty_on<T>(where, steps);
    const gpu_array<T> correction = vector(steps);
    for_each_index(where, 1,
                   gmres_weights<element>{{to_write(records_)}, steps, to_write(weights)});
    for_each_index(where, s_.size,
                   gmres_correction<element>{to_read(basis_), spacing_, to_read(weights), steps,
                                             to_write(correction)});
    s_.x += s_.preconditioned(correction, spare_);
    return steps;
  }

 private:
  using element = kernel_t<T>;
  using problem = least_squares<element>;
  using scalar = public_t<solver_scalar_t<element>>;
  static constexpr std::int64_t vector_alignment = cache_line_bytes / sizeof(T);

  gpu_array<T> vector(std::int64_t number) const { return basis_(number, slice(s_.size)); }

  void extend_basis(std::int64_t step) {
    const gpu_array<T> newest = vector(step);
    s_.passes.run(s_.size, gmres_normalize<element>{to_read(s_.scalars), to_write(newest)});
    s_.multiply(s_.a, s_.preconditioned(newest, spare_), vector(step + 1), vector(0),
                &krylov_state<element>::product);
    const auto basis = to_write(basis_);
    // A vector that a pair lacks is its neighbour again, which costs no traffic.
    const auto at = [&](std::int64_t k) { return basis.get() + std::min(k, step) * spacing_; };
    for (std::int64_t k = 0; k <= step + 1; k += 2) {
      const std::int64_t low = std::max<std::int64_t>(k - 1, 0);
      s_.passes.run(s_.size, gmres_orthogonalize<element>{to_write(s_.scalars),
                                                          {to_write(records_)},
                                                          s_.target,
                                                          step,
                                                          low,
                                                          std::min(k, step),
                                                          {at(low), at(k)},
                                                          {at(k + 1), at(k + 2)},
                                                          at(step) + spacing_});
    }
  }

  krylov_system<T>& s_;
  std::int64_t spacing_;
  gpu_array<T> basis_;
  gpu_array<scalar> records_;
  gpu_array<T> spare_ = s_.m != nullptr ? s_.new_vector() : gpu_array<T>();
};

}  // namespace gpuarray::detail
