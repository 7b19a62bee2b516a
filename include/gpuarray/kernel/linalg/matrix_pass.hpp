// The functor that prepares matrices for a factoriser, and copies what it leaves.
#pragma once

#include <gpuarray/kernel/linalg/numbers.hpp>
#include <gpuarray/kernel/linalg/product.hpp>

namespace gpuarray::detail {

enum class matrix_pass : uint8 {
  copy,
  copy_conjugated,
  copy_lower,
  copy_upper,
  copy_upper_conjugated,
  identity,
  /// These three work in place, and set `flag` if an element that counts is NaN or infinite.
  check,
  mirror_lower,
  mirror_upper,
  /// These have a flag for each matrix: the first sets it, and the others overwrite that matrix.
  find_nan,
  flagged_to_identity,
  flagged_to_nan,
};

/// One pass over `count` matrices. The copies write them to `target` in C order.
struct matrix_job {
  matrix_pass pass;
  matrix_stack matrices;
  int64 rows;
  int64 columns;
  int64 count;
  void* target;
  int* flag;
};

/// All passes share one kernel, since any is cheap beside a factorisation.
template <class K>
struct matrix_pass_body {
  GPUARRAY_DETAIL_NAMED("linalg/matrix_pass.hpp", "", matrix_pass_body, K);
  matrix_job job;

  GPUARRAY_DETAIL_INLINE void operator()(int64 index) const {
    const int64 j = index % job.columns;
    const int64 i = index / job.columns % job.rows;
    const matrix_stack& stack = job.matrices;
    K* matrix = static_cast<K*>(stack.data) + index / job.columns / job.rows * stack.matrix_step;
    K& element = matrix[i * stack.row_step + j * stack.column_step];
    const matrix_pass pass = job.pass;

    if (pass < matrix_pass::identity) {
      const bool is_kept = pass <= matrix_pass::copy_conjugated ||
                           (pass == matrix_pass::copy_lower ? j <= i : j >= i);
      const bool conjugates =
          pass == matrix_pass::copy_conjugated || pass == matrix_pass::copy_upper_conjugated;
      const K value = conjugates ? conjugate_of(element) : element;
      static_cast<K*>(job.target)[index] = is_kept ? value : K{0};
    } else if (pass == matrix_pass::identity) {
      element = i == j ? K{1} : K{0};
    } else if (pass >= matrix_pass::find_nan) {
      volatile int& flag = job.flag[index / job.columns / job.rows];
      if (pass == matrix_pass::find_nan) {
        if (!(element == element)) flag = 1;  // NOLINT(misc-redundant-expression)
      } else if (flag != 0) {
        element = pass == matrix_pass::flagged_to_nan ? K{real_nan<real_t<K>>()}
                  : i == j                            ? K{1}
                                                      : K{0};
      }
    } else if (pass == matrix_pass::check) {
      note(element);
    } else if (i == j) {
      element = K{convert<real_t<K>>(element)};
      note(element);
    } else if ((pass == matrix_pass::mirror_lower) == (j < i)) {
      matrix[j * stack.row_step + i * stack.column_step] = conjugate_of(element);
      note(element);
    }
  }

  GPUARRAY_DETAIL_INLINE void note(K value) const {
    // Only a finite number leaves zero. Threads that race here all store the same value.
    // NOLINTNEXTLINE(misc-redundant-expression)
    if (!(value - value == K{0})) *static_cast<volatile int*>(job.flag) = 1;
  }
};

}  // namespace gpuarray::detail
