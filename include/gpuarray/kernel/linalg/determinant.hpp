// From pivots to a determinant, and the functor behind det and slogdet of large matrices.
#pragma once

#include <gpuarray/kernel/linalg/numbers.hpp>

namespace gpuarray::detail {

/// A product that overflows only if its result does.
template <class K>
class pivot_product {
 public:
  struct parts {
    K sign;
    real_t<K> logarithm;
  };

  GPUARRAY_DETAIL_INLINE explicit pivot_product(bool is_singular)
      : is_singular_(is_singular), fraction_(is_singular ? 0.0 : 1.0) {}

  GPUARRAY_DETAIL_INLINE void multiply(K pivot, bool changes_sign) {
    if (is_singular_) return;
    fraction_ = moderated(fraction_ * moderated(convert<wide>(changes_sign ? -pivot : pivot)));
  }

  GPUARRAY_DETAIL_INLINE K value() const {
    return convert<K>(exponent_ == 0 ? fraction_ : scaled(fraction_, exponent_));
  }

  GPUARRAY_DETAIL_INLINE parts sign_and_logarithm() {
    const wide fraction = fraction_of(fraction_);
    const double size = size_of(fraction);
    return {is_singular_ ? K{0} : convert<K>(fraction / wide{size}),
            convert<real_t<K>>(::log(2 * size) + times(exponent_ - 1.0, 0.6931471805599453))};
  }

 private:
  using wide = conditional_t<is_complex<K>, complex<double>, double>;

  GPUARRAY_DETAIL_INLINE static wide scaled(wide value, int exponent) {
    if constexpr (is_complex<K>) {
      return {::ldexp(value.real(), exponent), ::ldexp(value.imag(), exponent)};
    } else {
      return ::ldexp(value, exponent);
    }
  }
  GPUARRAY_DETAIL_INLINE static double size_of(wide value) {
    if constexpr (is_complex<K>) {
      return libm::hypot(value.real(), value.imag());
    } else {
      return ::fabs(value);
    }
  }
  /// Moves the power of two to the exponent.
  GPUARRAY_DETAIL_INLINE wide fraction_of(wide value) {
    const double size = size_of(value);
    int power = 0;
    if (size - size == 0) ::frexp(size, &power);  // NOLINT(misc-redundant-expression)
    exponent_ += power;
    return scaled(value, -power);
  }
  /// The same, but only if a product of two such numbers could leave the range.
  GPUARRAY_DETAIL_INLINE wide moderated(wide value) {
    const uint32 key = size_key(value);
    return key > size_key(0x1p-400) && key < size_key(0x1p400) ? value : fraction_of(value);
  }

  bool is_singular_;
  wide fraction_;
  int exponent_ = 0;
};

/// From LU factors to determinants, or with `logarithms` to their signs and those.
struct determinant_job {
  const void* factors;
  const int* pivots;
  const int* info;
  int64 order;
  int64 count;
  void* results;
  void* logarithms;
};

template <class K>
struct determinant_body {
  GPUARRAY_DETAIL_NAMED("linalg/determinant.hpp", "", determinant_body, K);
  determinant_job job;

  GPUARRAY_DETAIL_INLINE void operator()(int64 index) const {
    const int64 n = job.order;
    pivot_product<K> product(job.info[index] != 0);
    for (int64 i = 0; i < n; ++i) {
      product.multiply(static_cast<const K*>(job.factors)[(index * n + i) * n + i],
                       job.pivots[index * n + i] != i + 1);
    }
    K& result = static_cast<K*>(job.results)[index];
    if (job.logarithms == nullptr) {
      result = product.value();
      return;
    }
    const auto parts = product.sign_and_logarithm();
    result = parts.sign;
    static_cast<real_t<K>*>(job.logarithms)[index] = parts.logarithm;
  }
};

}  // namespace gpuarray::detail
