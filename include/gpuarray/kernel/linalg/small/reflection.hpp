// Householder reflections, with LAPACK's conventions, and the task that finds QR factors by them.
#pragma once

#include <gpuarray/kernel/linalg/small/team.hpp>

namespace gpuarray::detail {

/// The results are q and r. The room holds the columns of `a`, as many more as q needs, and then
/// one of factors.
template <class K>
struct small_qr {
  GPUARRAY_DETAIL_NAMED("linalg/small/reflection.hpp", "", small_qr, K);
  small_job job;
};

#if defined(__CUDACC__)

/// Finds H = I - factor v v', whose adjoint takes `x` to a real multiple of the first axis. It
/// leaves that multiple in `x[0]`, and after it `v`, whose first element is 1.
template <class K>
GPUARRAY_DETAIL_DEVICE K make_reflection(const matrix_team<K>& team, local_line<K> x, int length) {
  using real = real_t<K>;
  const K given = x[0];
  const uint32 tail_key = team.largest(1, length, [&](int i) { return size_key(x[i]); });
  const unit_scale<real> scale(larger_key(tail_key, size_key(given)));
  const real squares =
      team.total(0, length, [&](int i) { return squared_size_of(times_real(x[i], scale.there)); });
  team.meet();
  K factor{0};
  if (tail_key != 0 || imaginary_part_of(given) != 0) {
    const K head = times_real(given, scale.there);
    const real image = -libm::copysign(rounded::sqrt(squares), real_part_of(head));
    factor = quotient_of(K{image} - head, K{image});
    const K to_unit = quotient_of(K{1}, head - K{image});
    team.each(0, length, [&](int i) {
      x[i] = i == 0 ? K{image * scale.back} : times_real(x[i], scale.there) * to_unit;
    });
  }
  team.meet();
  return factor;
}

/// Multiplies `a` from the left by I - factor v v', or with the conjugate of `v`.
template <bool Conjugates = false, class K>
GPUARRAY_DETAIL_DEVICE void reflect(const matrix_team<K>& team, K factor, local_line<K> v,
                                    local_matrix<K> a, int rows, int columns) {
  if (size_key(factor) != 0) {
    team.each(0, columns, [&](int j) {
      const local_line<K> tail = a.column(j).from(1);
      const K change = -factor * (a(0, j) + line_product<!Conjugates>(tail, v.from(1), rows - 1));
      a(0, j) += change;
      add_multiple<Conjugates>(tail, change, v.from(1), rows - 1);
    });
  }
  team.meet();
}

/// Clears the first column of `a` below its top, and applies the same to the other columns.
template <class K>
GPUARRAY_DETAIL_DEVICE K clear_column(const matrix_team<K>& team, local_matrix<K> a, int rows,
                                      int columns, K& kept_factor) {
  const K factor = make_reflection(team, a.column(0), rows);
  if (team.leads()) kept_factor = factor;
  reflect(team, conjugate_of(factor), a.column(0), a.from(0, 1), rows, columns - 1);
  return factor;
}

/// Replaces the `count` reflections below the diagonal with the first `columns` of their product.
template <class K>
GPUARRAY_DETAIL_DEVICE void multiply_reflections(const matrix_team<K>& team, local_matrix<K> q,
                                                 int rows, int columns, const K* factors,
                                                 int count) {
  team.each(count, columns, [&](int j) {
    for (int i = 0; i < rows; ++i) q(i, j) = i == j ? K{1} : K{0};
  });
  team.meet();
  for (int k = count - 1; k >= 0; --k) {
    const K factor = factors[k];
    reflect(team, factor, q.column(k).from(k), q.from(k, k + 1), rows - k, columns - k - 1);
    team.each(0, rows, [&](int i) {
      q(i, k) = i < k ? K{0} : i == k ? K{1} - factor : -factor * q(i, k);
    });
    team.meet();
  }
}

/// The same for n - 1 reflections that leave the first axis alone, and lie in `q.from(1, 1)`.
template <class K>
GPUARRAY_DETAIL_DEVICE void multiply_inner_reflections(const matrix_team<K>& team,
                                                       local_matrix<K> q, int n, const K* factors) {
  team.each(0, n, [&](int i) { q(i, 0) = q(0, i) = i == 0 ? K{1} : K{0}; });
  multiply_reflections(team, q.from(1, 1), n - 1, n - 1, factors, n - 1);
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_qr<K>& task) {
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int rows = job.a.extents.rows;
  const int columns = job.a.extents.columns;
  const int rank = rows < columns ? rows : columns;
  const int kept = job.results[0].extents.columns;
  const local_matrix<K> a{team.room(), 1, job.pitch};
  K* factors = &a(0, kept > columns ? kept : columns);
  team.load(job.a, a);
  finish_copies();

  for (int k = 0; k < rank; ++k) {
    clear_column(team, a.from(k, k), rows - k, columns - k, factors[k]);
  }
  team.store(job.results[1], [&](auto of, int i, int j) { return j >= i ? of(a(i, j)) : K{0}; });
  team.meet();
  multiply_reflections(team, a, rows, kept, factors, rank);
  team.store(job.results[0], [&](auto of, int i, int j) { return of(a(i, j)); });
}

#endif

}  // namespace gpuarray::detail
