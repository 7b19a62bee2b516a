// A real signal's spectrum mirrors itself, so `fft` of reals transforms only half, and fills the
// rest.
#pragma once

#include <gpuarray/backend/for_each.hpp>
#include <gpuarray/kernel/fft/mirror.hpp>
#include <gpuarray/runtime/array_ref.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// Both are contiguous and new. One of the `transformed` axes is shorter in `half`.
template <class Real>
void mirror(const array_ref& whole, const array_ref& half, axis_set transformed, bool is_inverse,
            double factor) {
  mirror_body<Real> body{half.data(),       whole.data(), {},
                         whole.view.rank(), is_inverse,   static_cast<Real>(factor)};
  for (int axis = 0; axis < body.rank; ++axis) {
    const std::int64_t given = half.view.extents[axis];
    const auto divisor = static_cast<uint32>(std::clamp<std::int64_t>(given, 1, INT32_MAX));
    body.axes[body.rank - 1 - axis] = {whole.view.extents[axis], given, divider::by(divisor),
                                       transformed.contains(axis)};
  }
  for_each_index(whole.where(), half.view.size(), body);
}

}  // namespace gpuarray::detail
