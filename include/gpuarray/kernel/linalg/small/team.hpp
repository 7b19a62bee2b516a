// Stacks of small matrices. A team of threads copies one matrix to shared memory, works on it
// there, and writes its results, so a whole function is one launch.
#pragma once

#include <gpuarray/kernel/async_copy.hpp>
#include <gpuarray/kernel/linalg/numbers.hpp>
#include <gpuarray/kernel/linalg/product.hpp>

namespace gpuarray::detail {

inline constexpr int team_warp = 32;

/// The verdict on a matrix that holds NaN or infinity. Others are as LAPACK's: 0, or positive.
inline constexpr int not_finite = integer_min<int>;

/// The extents of a matrix that a block copies in or out.
struct matrix_extents {
  int rows;
  int columns;
  divider by_size;
  divider by_columns;

  GPUARRAY_FN static matrix_extents of(int rows, int columns) {
    return {rows, columns, divider::by(larger_key(static_cast<uint32>(rows * columns), 1)),
            divider::by(larger_key(static_cast<uint32>(columns), 1))};
  }
};

struct small_input {
  matrix_stack matrices;
  matrix_extents extents;
};

/// In C order. One without data is not wanted.
struct small_result {
  void* data;
  matrix_extents extents;
};

/// A block is one warp of teams, or one team of several warps.
struct small_job {
  small_input a;
  small_input b;
  small_result results[3];
  int64 count;
  bool is_transposed;  // `a` is the transpose of the caller's matrix
  int lane_shift;      // a team has 2^lane_shift threads
  int pitch;           // between the lines of a matrix in shared memory; odd, to spread over banks
  int room;            // the elements of shared memory that each team has
  int* verdicts;       // one for each matrix, if they are wanted
  uint64* has_failed;  // in host memory; set if a verdict is not 0
};

template <class T>
struct local_line {
  T* first;
  int step;

  GPUARRAY_DETAIL_INLINE T& operator[](int index) const { return *from(index).first; }
  GPUARRAY_DETAIL_INLINE local_line from(int index) const {
    const int distance = index * step;
    return {first + distance, step};
  }
};

template <class K>
struct local_matrix {
  K* first;
  int row_step;
  int column_step;

  GPUARRAY_DETAIL_INLINE K& operator()(int i, int j) const { return *from(i, j).first; }
  GPUARRAY_DETAIL_INLINE local_matrix from(int i, int j) const {
    return {first + (i * row_step + j * column_step), row_step, column_step};
  }
  GPUARRAY_DETAIL_INLINE local_matrix transposed() const { return {first, column_step, row_step}; }
  GPUARRAY_DETAIL_INLINE local_line<K> row(int i) const { return {from(i, 0).first, column_step}; }
  GPUARRAY_DETAIL_INLINE local_line<K> column(int j) const { return transposed().row(j); }
};

/// A store to shared memory holds up all later loads, so lines are taken this many at a time.
inline constexpr int line_group = 4;

template <bool Conjugates, class K>
GPUARRAY_DETAIL_INLINE K conjugate_if(K value) {
  return Conjugates ? conjugate_of(value) : value;
}

/// `y += factor * x`, or its conjugate.
template <bool Conjugates = false, class K>
GPUARRAY_DETAIL_INLINE void add_multiple(local_line<K> y, K factor, local_line<K> x, int length) {
  int i = 0;
  GPUARRAY_DETAIL_NO_UNROLL
  for (; i + line_group <= length; i += line_group) {
    K sums[line_group];
    GPUARRAY_DETAIL_UNROLL
    for (int j = 0; j < line_group; ++j) {
      sums[j] = plus_product(y[i + j], factor, conjugate_if<Conjugates>(x[i + j]));
    }
    GPUARRAY_DETAIL_UNROLL
    for (int j = 0; j < line_group; ++j) y[i + j] = sums[j];
  }
  GPUARRAY_DETAIL_NO_UNROLL
  for (; i < length; ++i) y[i] = plus_product(y[i], factor, conjugate_if<Conjugates>(x[i]));
}

/// The sum of `y` times `x`, or its conjugate.
template <bool Conjugates, class K>
GPUARRAY_DETAIL_INLINE K line_product(local_line<K> y, local_line<K> x, int length) {
  K sums[2] = {K{0}, K{0}};
  int i = 0;
  GPUARRAY_DETAIL_NO_UNROLL
  for (; i + line_group <= length; i += line_group) {
    GPUARRAY_DETAIL_UNROLL
    for (int j = 0; j < line_group; ++j) {
      sums[j % 2] = plus_product(sums[j % 2], y[i + j], conjugate_if<Conjugates>(x[i + j]));
    }
  }
  GPUARRAY_DETAIL_NO_UNROLL
  for (; i < length; ++i) sums[0] = plus_product(sums[0], y[i], conjugate_if<Conjugates>(x[i]));
  return sums[0] + sums[1];
}

#if defined(__CUDACC__)

/// One thread's view of its team. All threads of a block make the same calls, in the same order.
/// Places in shared memory are given within the caller's own room.
template <class K>
class matrix_team {
 public:
  using real = real_t<K>;

  GPUARRAY_DETAIL_DEVICE explicit matrix_team(const small_job& job)
      : job_(job),
        lanes_(1 << job.lane_shift),
        lane_(static_cast<int>(threadIdx.x) & (lanes_ - 1)),
        number_(static_cast<int>(threadIdx.x) >> job.lane_shift),
        teams_(static_cast<int>(blockDim.x) >> job.lane_shift),
        first_(int64{blockIdx.x} * teams_),
        present_(job.count - first_ < teams_ ? static_cast<int>(job.count - first_) : teams_) {}

  GPUARRAY_DETAIL_DEVICE K* room() const {
    return reinterpret_cast<K*>(shared_memory) + number_ * job_.room;
  }
  GPUARRAY_DETAIL_DEVICE bool leads() const { return lane_ == 0; }
  GPUARRAY_DETAIL_DEVICE static void meet() { __syncthreads(); }

  /// Shares out `work(i)`, for `first <= i < end`.
  template <class Work>
  GPUARRAY_DETAIL_DEVICE void each(int first, int end, const Work& work) const {
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = first + lane_; i < end; i += lanes_) work(i);
  }

  /// Every lane gets the largest `key(i)`, or 0.
  template <class Key>
  GPUARRAY_DETAIL_DEVICE uint32 largest(int first, int end, const Key& key) const {
    return fold<uint32>(first, end, key, [](uint32 a, uint32 b) { return larger_key(a, b); });
  }
  template <class Term>
  GPUARRAY_DETAIL_DEVICE real total(int first, int end, const Term& term) const {
    return fold<real>(first, end, term, [](real a, real b) { return rounded::add(a, b); });
  }

  /// Starts to copy. Teams past the end of the stack repeat its last matrix.
  GPUARRAY_DETAIL_DEVICE void load(const small_input& from, local_matrix<K> to) const {
    const matrix_stack& stack = from.matrices;
    const K* matrices = static_cast<const K*>(stack.data) + first_ * stack.matrix_step;
    each_element(teams_, from.extents, [&](int /*index*/, int team, int i, int j) {
      const K* source = matrices + clamped(team, present_) * stack.matrix_step +
                        i * stack.row_step + j * stack.column_step;
      // In global memory, a complex number is aligned only as its parts are.
      auto* target = reinterpret_cast<real*>(&to(i, j) + (team - number_) * job_.room);
      start_small_copy(target, reinterpret_cast<const real*>(source));
      if constexpr (is_complex<K>) {
        start_small_copy(target + 1, reinterpret_cast<const real*>(source) + 1);
      }
    });
  }

  /// Neighbouring threads write neighbouring elements, whichever team made them.
  /// `value(of, i, j)` reads the element, where `of(x)` is that team's counterpart of `x`.
  template <class Value>
  GPUARRAY_DETAIL_DEVICE void store(const small_result& to, const Value& value) const {
    if (to.data == nullptr) return;
    using element = decltype(value(counterpart{}, 0, 0));
    using whole = opaque_item<static_cast<int>(sizeof(element))>;
    const int elements = to.extents.rows * to.extents.columns;
    whole* target = static_cast<whole*>(to.data) + first_ * elements;
    each_element(present_, to.extents, [&](int index, int team, int i, int j) {
      target[index] = bit_cast<whole>(value(counterpart{(team - number_) * job_.room}, i, j));
    });
  }

  /// For results that are one number. Only the leader calls it.
  template <class T>
  GPUARRAY_DETAIL_DEVICE void store_own(void* results, T value) const {
    if (number_ < present_) static_cast<T*>(results)[first_ + number_] = value;
  }

  GPUARRAY_DETAIL_DEVICE void report(int verdict) const {
    if (!leads()) return;
    store_own(job_.verdicts, verdict);
    if (verdict != 0) *static_cast<volatile uint64*>(job_.has_failed) = 1;
  }

  struct counterpart {
    int distance;

    template <class T>
    GPUARRAY_DETAIL_DEVICE T operator()(const T& own) const {
      const int bytes = distance * static_cast<int>(sizeof(K));
      return *reinterpret_cast<const T*>(reinterpret_cast<const unsigned char*>(&own) + bytes);
    }
  };

 private:
  template <class Work>
  GPUARRAY_DETAIL_DEVICE static void each_element(int teams, const matrix_extents& extents,
                                                  const Work& work) {
    const auto size = static_cast<uint32>(extents.rows * extents.columns);
    GPUARRAY_DETAIL_NO_UNROLL
    for (uint32 index = threadIdx.x; index < static_cast<uint32>(teams) * size;
         index += blockDim.x) {
      const uint32 team = extents.by_size.quotient(index);
      const uint32 within = index - team * size;
      const auto i = static_cast<int>(extents.by_columns.quotient(within));
      work(static_cast<int>(index), static_cast<int>(team), i,
           static_cast<int>(within) - i * extents.columns);
    }
  }

  /// Each warp of a large team does all of it, which is quicker than meeting.
  template <class T, class Term, class Merge>
  GPUARRAY_DETAIL_DEVICE T fold(int first, int end, const Term& term, const Merge& merge) const {
    const int width = lanes_ < team_warp ? lanes_ : team_warp;
    T result = 0;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int i = first + (lane_ & (width - 1)); i < end; i += width) {
      result = merge(result, term(i));
    }
    GPUARRAY_DETAIL_NO_UNROLL
    for (int distance = 1; distance < width; distance *= 2) {
      auto other = bit_cast<opaque_item<static_cast<int>(sizeof(T))>>(result);
      for (uint32& word : other.parts) word = __shfl_xor_sync(~0U, word, distance);
      result = merge(result, bit_cast<T>(other));
    }
    return result;
  }

  const small_job& job_;
  int lanes_;
  int lane_;
  int number_;
  int teams_;
  int64 first_;
  int present_;
};

/// The largest key in the lower triangle. The diagonal's imaginary parts do not count.
template <class K>
GPUARRAY_DETAIL_DEVICE uint32 largest_in_triangle(const matrix_team<K>& team, local_matrix<K> a,
                                                  int n) {
  return team.largest(0, n, [&](int i) {
    uint32 key = size_key(real_part_of(a(i, i)));
    for (int j = 0; j < i; ++j) key = larger_key(key, size_key(a(i, j)));
    return key;
  });
}

#endif

}  // namespace gpuarray::detail
