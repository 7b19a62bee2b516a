// The tasks that solve small systems, and find determinants and Cholesky factors.
#pragma once

#include <gpuarray/kernel/linalg/determinant.hpp>
#include <gpuarray/kernel/linalg/small/team.hpp>

namespace gpuarray::detail {

/// A row's number has to fit the bits that it takes from its key.
inline constexpr int most_pivoted_rows = 256;

/// Result 0 is x with a x = b. Without data, `b` is the identity. The room holds [a b] by rows.
template <class K>
struct small_solve {
  GPUARRAY_DETAIL_NAMED("linalg/small/elimination.hpp", "", small_solve, K);
  small_job job;
};

/// Result 0 is the determinant; or its sign, if result 1 takes the logarithm.
template <class K>
struct small_determinant {
  GPUARRAY_DETAIL_NAMED("linalg/small/elimination.hpp", "", small_determinant, K);
  small_job job;
};

/// Reads the lower triangle. Result 0 is the lower factor, or the transpose of that.
template <class K>
struct small_cholesky {
  GPUARRAY_DETAIL_NAMED("linalg/small/elimination.hpp", "", small_cholesky, K);
  small_job job;
};

#if defined(__CUDACC__)

struct elimination_outcome {
  bool is_singular;
  bool is_odd;  // the number of exchanges
};

/// Makes the first `n` of `width` columns upper triangular, with partial pivoting. It goes on past
/// a pivot of zero, so a NaN anywhere in those columns reaches the last pivot.
template <class K>
GPUARRAY_DETAIL_DEVICE elimination_outcome eliminate(const matrix_team<K>& team, local_matrix<K> a,
                                                     int n, int width) {
  constexpr uint32 row_bits = most_pivoted_rows - 1;
  bool met_zero = false;
  bool is_odd = false;
  K pivot{1};
  for (int k = 0; k < n; ++k) {
    const uint32 best = team.largest(k, n, [&](int i) {
      const uint32 key = (size_key(a(i, k)) + row_bits) & ~row_bits;
      return key | (row_bits - static_cast<uint32>(i));
    });
    const auto chosen = static_cast<int>(row_bits - (best & row_bits));
    pivot = a(chosen, k);
    team.meet();
    if (chosen != k) {
      is_odd = !is_odd;
      team.each(k, width, [&](int j) {
        const K displaced = a(k, j);
        a(k, j) = a(chosen, j);
        a(chosen, j) = displaced;
      });
    }
    team.meet();
    const bool is_zero = best <= row_bits;
    met_zero |= is_zero;
    team.each(k + 1, n, [&](int i) {
      const K factor = is_zero ? K{0} : -quotient_of(a(i, k), pivot);
      add_multiple(a.row(i).from(k + 1), factor, a.row(k).from(k + 1), width - k - 1);
    });
    team.meet();
  }
  return {met_zero && size_key(pivot) <= real_format<real_t<K>>::key_of_infinity, is_odd};
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_solve<K>& task) {
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int n = job.a.extents.rows;
  const int sides = job.b.extents.columns;
  const local_matrix<K> a{team.room(), job.pitch, 1};
  const local_matrix<K> x = a.from(0, n);
  team.load(job.a, a);
  if (job.b.matrices.data != nullptr) {
    team.load(job.b, x);
  } else {
    team.each(0, n, [&](int i) {
      for (int j = 0; j < n; ++j) x(i, j) = i == j ? K{1} : K{0};
    });
  }
  finish_copies();

  team.report(eliminate(team, a, n, n + sides).is_singular ? 1 : 0);
  if (2 * sides >= n) {  // enough to keep the lanes busy, which then need not meet
    team.each(0, sides, [&](int j) {
      for (int k = n - 1; k >= 0; --k) {
        const K known =
            line_product<false>(x.column(j).from(k + 1), a.row(k).from(k + 1), n - k - 1);
        x(k, j) = quotient_of(x(k, j) - known, a(k, k));
      }
    });
    team.meet();
  } else {
    for (int k = n - 1; k >= 0; --k) {
      team.each(0, sides, [&](int j) { x(k, j) = quotient_of(x(k, j), a(k, k)); });
      team.meet();
      team.each(0, k, [&](int i) { add_multiple(x.row(i), -a(i, k), x.row(k), sides); });
      team.meet();
    }
  }
  team.store(job.results[0], [&](auto of, int i, int j) { return of(x(i, j)); });
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_determinant<K>& task) {
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int n = job.a.extents.rows;
  const local_matrix<K> a{team.room(), job.pitch, 1};
  team.load(job.a, a);
  finish_copies();

  const elimination_outcome outcome = eliminate(team, a, n, n);
  if (!team.leads()) return;
  pivot_product<K> product(outcome.is_singular);
  for (int k = 0; k < n; ++k) product.multiply(a(k, k), k == 0 && outcome.is_odd);
  if (job.results[1].data == nullptr) {
    team.store_own(job.results[0].data, product.value());
  } else {
    const auto parts = product.sign_and_logarithm();
    team.store_own(job.results[0].data, parts.sign);
    team.store_own(job.results[1].data, parts.logarithm);
  }
}

template <class K>
GPUARRAY_DETAIL_DEVICE void run_thread(const small_cholesky<K>& task) {
  using real = real_t<K>;
  const small_job& job = task.job;
  const matrix_team<K> team(job);
  const int n = job.a.extents.rows;
  const local_matrix<K> a{team.room(), job.pitch, 1};
  team.load(job.a, a);
  finish_copies();

  const bool is_finite = largest_in_triangle(team, a, n) < real_format<real>::key_of_infinity;
  bool is_definite = true;
  team.meet();
  for (int k = 0; k < n; ++k) {
    team.each(k, n, [&](int i) { a(i, k) -= line_product<true>(a.row(i), a.row(k), k); });
    team.meet();
    const real square = real_part_of(a(k, k));
    is_definite &= square > 0;
    const real root = rounded::sqrt(square);
    team.meet();
    team.each(k, n, [&](int i) {
      if constexpr (is_complex<K>) {
        a(i, k) = i == k ? K{root} : times_real(a(i, k), rounded::divide(real{1}, root));
      } else {
        a(i, k) = i == k ? root : rounded::divide(a(i, k), root);
      }
    });
    team.meet();
  }
  team.report(!is_finite ? not_finite : is_definite ? 0 : 1);
  team.store(job.results[0], [&](auto of, int i, int j) {
    const int row = job.is_transposed ? j : i;
    const int column = job.is_transposed ? i : j;
    return column <= row ? of(a(row, column)) : K{0};
  });
}

#endif

}  // namespace gpuarray::detail
