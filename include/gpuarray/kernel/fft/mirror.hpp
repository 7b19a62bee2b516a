// The functor that makes the whole spectrum of a real signal from its half.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

struct mirror_axis {
  int64 extent;  // in the whole spectrum
  int64 given;   // in the half
  divider by_given;
  bool is_transformed;
};

/// Each element of the half goes to its own place, and its conjugate to the opposite frequency.
/// Both spectra are in C order.
template <class Real>
struct mirror_body {
  GPUARRAY_DETAIL_NAMED("fft/mirror.hpp", "", mirror_body, Real);
  using item = opaque_item<static_cast<int>(2 * sizeof(Real))>;

  const void* half;
  void* whole;
  mirror_axis axes[max_rank];  // from the last to the first
  int rank;
  bool is_inverse;
  Real factor;

  GPUARRAY_DETAIL_INLINE void operator()(int64 index) const {
    const auto given = bit_cast<complex<Real>>(static_cast<const item*>(half)[index]);
    int64 own = 0;
    int64 opposite = 0;
    int64 step = 1;
    bool has_opposite = true;
    GPUARRAY_DETAIL_NO_UNROLL
    for (int each = 0; each < rank; ++each) {
      const mirror_axis& axis = axes[each];
      const int64 rest = (index | axis.given) <= integer_max<int32>
                             ? axis.by_given.quotient(static_cast<uint32>(index))
                             : index / axis.given;
      const int64 place = index - rest * axis.given;
      const int64 other = axis.is_transformed && place > 0 ? axis.extent - place : place;
      if (axis.given < axis.extent) has_opposite = other >= axis.given;
      own += place * step;
      opposite += other * step;
      step *= axis.extent;
      index = rest;
    }
    const Real real = rounded::multiply(given.real(), factor);
    const Real imag = rounded::multiply(is_inverse ? -given.imag() : given.imag(), factor);
    item* target = static_cast<item*>(whole);
    target[own] = bit_cast<item>(complex<Real>(real, imag));
    if (has_opposite) target[opposite] = bit_cast<item>(complex<Real>(real, -imag));
  }
};

}  // namespace gpuarray::detail
