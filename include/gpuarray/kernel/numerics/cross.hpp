// The cross product as one operation, so that a kernel loads each component once.
#pragma once

#include <gpuarray/kernel/ops/arithmetic.hpp>
#include <gpuarray/kernel/term.hpp>

namespace gpuarray::detail::op {

template <class Stored>
struct cross {
  GPUARRAY_DETAIL_NAMED("numerics/cross.hpp", "op::", cross, Stored);
  using value = compute_t<Stored>;

  GPUARRAY_DETAIL_INLINE results<Stored, Stored, Stored> operator()(value ux, value uy, value uz,
                                                                    value vx, value vy,
                                                                    value vz) const {
    return {{{area(uy, uz, vy, vz)}, {area(uz, ux, vz, vx)}, {area(ux, uy, vx, vy)}}};
  }

  GPUARRAY_DETAIL_INLINE static Stored area(value ux, value uy, value vx, value vy) {
    return static_cast<Stored>(subtract{}(multiply{}(ux, vy), multiply{}(uy, vx)));
  }
};

}  // namespace gpuarray::detail::op
