// The tasks that find the eigenvalues and singular values of small matrices, by LAPACK's method:
// reflections reduce a matrix to a band, and rotations take that to a diagonal.
#pragma once

#include <gpuarray/kernel/linalg/small/bisection.hpp>
#include <gpuarray/kernel/linalg/small/reflection.hpp>

namespace gpuarray::detail {

/// Reads the lower triangle. The results are the values and the vectors. The room holds a
/// `band_room`, a spare column, and the columns of `a`.
template <class K>
struct small_eigh {
  GPUARRAY_DETAIL_NAMED("linalg/small/spectrum.hpp", "", small_eigh, K);
  small_job job;
};

/// `a` has no more columns than rows. The results are the values, u and vh. The room holds a
/// `band_room`, the columns of `a`, as many more as u needs, and those of v.
template <class K>
struct small_svd {
  GPUARRAY_DETAIL_NAMED("linalg/small/spectrum.hpp", "", small_svd, K);
  small_job job;
};

/// The elements that the band of order `n` needs, with what goes with it. `sides` is the number of
/// matrices of vectors that there can be.
GPUARRAY_FN constexpr int band_room(int n, int sides) { return 2 * (1 + sides) * n; }

#if defined(__CUDACC__)

/// The start of a team's room.
template <class K, int Sides>
class band_workspace {
 public:
  using real = real_t<K>;

  GPUARRAY_DETAIL_DEVICE band_workspace(const matrix_team<K>& team, int n)
      : team_(team), reals_(reinterpret_cast<real*>(team.room())), n_(n) {}

  GPUARRAY_DETAIL_DEVICE band<real> matrix() const { return {{reals_, 1}, {reals_ + n_, 1}}; }
  GPUARRAY_DETAIL_DEVICE K* end() const { return team_.room() + band_room(n_, Sides); }

  /// The rotations take their place, once the reflections have been multiplied.
  GPUARRAY_DETAIL_DEVICE K* factors(int side) const { return team_.room() + (2 + side) * n_; }
  GPUARRAY_DETAIL_DEVICE rotation<real>* rotations(int side) const {
    return reinterpret_cast<rotation<real>*>(reals_ + (2 + 2 * side) * n_);
  }

  /// The leader calls `sweep(how)` until the band is diagonal, and after each all lanes call
  /// `follow(how)`. It returns whether that happened.
  template <class Sweep, class Follow>
  GPUARRAY_DETAIL_DEVICE bool diagonalise(bool with_vectors, const Sweep& sweep,
                                          const Follow& follow) const {
    band_progress<real> progress(n_);
    for (;;) {
      const band_sweep how = progress.next(team_, matrix());
      team_.meet();
      if (__any_sync(~0U, how.rotations > 0) == 0) break;
      if (team_.leads() && how.rotations > 0) {
        progress.isolate_block(matrix());
        sweep(how);
      }
      team_.meet();
      if (with_vectors) follow(how);
    }
    return progress.has_converged();
  }

  /// Applies a sweep's rotations to the columns of `vectors`.
  GPUARRAY_DETAIL_DEVICE void rotate(local_matrix<K> vectors, int rows, band_sweep how,
                                     int side) const {
    if (how.rotations == 0) return;
    const rotation<real>* turns = rotations(side);
    team_.each(0, rows, [&](int i) {
      const local_line<K> line{&vectors(i, how.first), how.step * vectors.column_step};
      K carried = line[0];
      int k = 0;
      GPUARRAY_DETAIL_NO_UNROLL
      for (; k + line_group <= how.rotations; k += line_group) {
        K values[line_group + 1] = {carried};
        GPUARRAY_DETAIL_UNROLL
        for (int j = 0; j < line_group; ++j) {
          values[j + 1] = line[k + j + 1];
          turns[k + j].turn(values[j], values[j + 1]);
        }
        GPUARRAY_DETAIL_UNROLL
        for (int j = 0; j < line_group; ++j) line[k + j] = values[j];
        carried = values[line_group];
      }
      GPUARRAY_DETAIL_NO_UNROLL
      for (; k < how.rotations; ++k) {
        K next = line[k + 1];
        turns[k].turn(carried, next);
        line[k] = carried;
        carried = next;
      }
      line[k] = carried;
    });
  }

  /// Sorts by `key(value)`, and stores that times `factor`.
  template <class Key>
  GPUARRAY_DETAIL_DEVICE void store_values(const small_result& to, real factor,
                                           const Key& key) const {
    const band<real> found = matrix();
    real* sorted = reals_ + 2 * n_;
    team_.each(0, n_, [&](int i) { found.beside[i] = as_real(i); });  // in case of NaN
    team_.meet();
    team_.each(0, n_, [&](int i) {
      const real own = key(found.diagonal[i]);
      int place = 0;
      for (int j = 0; j < n_; ++j) {
        const real other = key(found.diagonal[j]);
        place += other < own || (other == own && j < i) ? 1 : 0;
      }
      found.beside[place] = as_real(i);
      sorted[place] = own * factor;
    });
    team_.meet();
    team_.store(to, [&](auto of, int /*row*/, int j) { return of(sorted[j]); });
  }

  /// Stores `value(place)` times `factor`.
  template <class Value>
  GPUARRAY_DETAIL_DEVICE void store_bisected(const small_result& to, real factor,
                                             const Value& value) const {
    real* sorted = reals_ + 2 * n_;
    team_.each(0, n_, [&](int place) { sorted[place] = value(place) * factor; });
    team_.meet();
    team_.store(to, [&](auto of, int /*row*/, int j) { return of(sorted[j]); });
  }

  /// Where the value that was stored at `place` lies on the diagonal.
  template <class Counterpart>
  GPUARRAY_DETAIL_DEVICE int source_of(Counterpart of, int place) const {
    return place < n_ ? as_index(of(matrix().beside[place])) : place;
  }

 private:
  GPUARRAY_DETAIL_DEVICE static real as_real(int index) {
    return bit_cast<real>(static_cast<wrapping_t<real>>(index));
  }
  GPUARRAY_DETAIL_DEVICE static int as_index(real bits) {
    return static_cast<int>(bit_cast<wrapping_t<real>>(bits));
  }

  const matrix_team<K>& team_;
  real* reals_;
  int n_;
};

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_eigh<K>& task) {
  using real = real_t<K>;
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int n = job.a.extents.rows;
  const bool with_vectors = job.results[1].data != nullptr;
  const band_workspace<K, 1> work(team, n);
  const band<real> reduced = work.matrix();
  const local_matrix<K> vectors{work.end(), 1, job.pitch};
  const local_matrix<K> a = vectors.from(0, 1);
  team.load(job.a, a);
  finish_copies();

  const uint32 key = largest_in_triangle(team, a, n);
  const bool is_finite = key < real_format<real>::key_of_infinity;
  const unit_scale<real> scale(key);
  team.meet();
  team.each(0, n, [&](int i) {
    for (int j = 0; j <= i; ++j) {
      const K given = j == i ? K{real_part_of(a(i, j))} : a(i, j);
      const K value = is_finite ? times_real(given, scale.there) : K{0};
      a(i, j) = job.is_transposed ? conjugate_of(value) : value;
      a(j, i) = conjugate_of(a(i, j));
    }
  });
  team.meet();

  for (int k = 0; k + 1 < n; ++k) {
    const int rest = n - k - 1;
    const K factor = clear_column(team, a.from(k + 1, k), rest, rest + 1, work.factors(0)[k]);
    reflect<true>(team, factor, a.column(k).from(k + 1), a.from(k + 1, k + 1).transposed(), rest,
                  rest);
  }
  team.each(0, n, [&](int k) {
    reduced.diagonal[k] = real_part_of(a(k, k));
    if (k + 1 < n) reduced.beside[k] = real_part_of(a(k + 1, k));
  });
  team.meet();
  if (with_vectors) {
    multiply_inner_reflections(team, vectors, n, work.factors(0));
  } else if (n >= band_policy::least_bisected_order) {
    team.report(is_finite ? 0 : not_finite);
    return work.store_bisected(job.results[0], scale.back,
                               [&](int place) { return eigenvalue_of(reduced, n, place); });
  }

  const bool has_converged = work.diagonalise(
      with_vectors,
      [&](band_sweep how) {
        sweep_tridiagonal(reduced.along(how), how.rotations, work.rotations(0));
      },
      [&](band_sweep how) { work.rotate(vectors, n, how, 0); });
  team.report(!is_finite ? not_finite : has_converged ? 0 : 1);
  work.store_values(job.results[0], scale.back, [](real value) { return value; });
  team.store(job.results[1],
             [&](auto of, int i, int j) { return of(vectors(i, work.source_of(of, j))); });
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_svd<K>& task) {
  using real = real_t<K>;
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int rows = job.a.extents.rows;
  const int n = job.a.extents.columns;
  // If a = u s v^T, then a^T = v s u^T.
  const small_result& of_u = job.results[job.is_transposed ? 2 : 1];
  const small_result& of_v = job.results[job.is_transposed ? 1 : 2];
  const bool with_vectors = of_u.data != nullptr;
  const int kept = !with_vectors ? n : job.is_transposed ? of_u.extents.rows : of_u.extents.columns;
  const band_workspace<K, 2> work(team, n);
  const band<real> reduced = work.matrix();
  const local_matrix<K> u{work.end(), 1, job.pitch};
  const local_matrix<K> v{u.from(0, kept).first, 1, n | 1};
  team.load(job.a, u);
  finish_copies();

  const uint32 key = team.largest(0, rows, [&](int i) {
    uint32 in_row = 0;
    for (int j = 0; j < n; ++j) in_row = larger_key(in_row, size_key(u(i, j)));
    return in_row;
  });
  const bool is_finite = key < real_format<real>::key_of_infinity;
  const unit_scale<real> scale(key);
  team.meet();
  team.each(0, rows, [&](int i) {
    for (int j = 0; j < n; ++j) u(i, j) = is_finite ? times_real(u(i, j), scale.there) : K{0};
  });
  team.meet();

  for (int k = 0; k < n; ++k) {
    clear_column(team, u.from(k, k), rows - k, n - k, work.factors(0)[k]);
    if (k + 1 == n) break;
    clear_column(team, u.from(k, k + 1).transposed(), n - k - 1, rows - k, work.factors(1)[k]);
  }
  team.each(0, n, [&](int k) {
    reduced.diagonal[k] = real_part_of(u(k, k));
    if (k + 1 < n) reduced.beside[k] = real_part_of(u(k, k + 1));
    for (int i = k + 2; with_vectors && i < n; ++i) v(i, k + 1) = u(k, i);
  });
  team.meet();
  if (with_vectors) {
    multiply_inner_reflections(team, v, n, work.factors(1));
    multiply_reflections(team, u, rows, kept, work.factors(0), n);
  } else if (n >= band_policy::least_bisected_order) {
    team.report(is_finite ? 0 : not_finite);
    return work.store_bisected(job.results[0], scale.back,
                               [&](int place) { return singular_value_of(reduced, n, place); });
  }

  const bool has_converged = work.diagonalise(
      with_vectors,
      [&](band_sweep how) {
        const int left = how.step > 0 ? 0 : 1;  // reversing the band transposes it
        sweep_bidiagonal(reduced.along(how), how.rotations, work.rotations(left),
                         work.rotations(1 - left));
      },
      [&](band_sweep how) {
        work.rotate(u, rows, how, 0);
        work.rotate(v, n, how, 1);
      });
  team.report(!is_finite ? not_finite : has_converged ? 0 : 1);
  work.store_values(job.results[0], -scale.back, [](real value) { return -libm::fabs(value); });
  team.store(of_u, [&](auto of, int i, int j) {
    return of(u(job.is_transposed ? j : i, work.source_of(of, job.is_transposed ? i : j)));
  });
  team.store(of_v, [&](auto of, int i, int j) {
    const int source = work.source_of(of, job.is_transposed ? j : i);
    const K value = of(v(job.is_transposed ? i : j, source));
    return of(reduced.diagonal[source]) < 0 ? -value : value;
  });
}

#endif

}  // namespace gpuarray::detail
