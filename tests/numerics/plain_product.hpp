// NumPy's matmul by plain loops.
#pragma once

#include "support.hpp"

namespace numerics {

inline tensor plain_product(tensor a, tensor b) {
  const bool a_is_vector = a.extents.size() == 1;
  const bool b_is_vector = b.extents.size() == 1;
  if (a_is_vector) a.extents = {1, a.size()};
  if (b_is_vector) b.extents = {b.size(), 1};
  const int64_t rows = a.extents[-2];
  const int64_t depth = a.extents[-1];
  const int64_t columns = b.extents[-1];

  ga::shape batch;
  for (int axis = -std::max(a.extents.size(), b.extents.size()); axis < -2; ++axis) {
    const int64_t of_a = -axis <= a.extents.size() ? a.extents[axis] : 1;
    batch.push_back(of_a == 1 && -axis <= b.extents.size() ? b.extents[axis] : of_a);
  }
  const auto matrix = [&](const tensor& of, int64_t index) {
    int64_t offset = 0;
    int64_t step = of.extents[-2] * of.extents[-1];
    for (int axis = -3; axis >= -of.extents.size(); --axis) {
      offset += index % batch[axis + 2] % of.extents[axis] * step;
      index /= batch[axis + 2];
      step *= of.extents[axis];
    }
    return of.values.data() + offset;
  };

  ga::shape extents = batch;
  if (!a_is_vector) extents.push_back(rows);
  if (!b_is_vector) extents.push_back(columns);
  tensor c(extents);
  for (int64_t i = 0; i < c.size(); ++i) {
    const number* row = matrix(a, i / columns / rows) + i / columns % rows * depth;
    const number* column = matrix(b, i / columns / rows) + i % columns;
    // By parts, since std::complex is ten times as slow without optimisation.
    const auto* x = reinterpret_cast<const long double*>(row);
    const auto* y = reinterpret_cast<const long double*>(column);
    long double real = 0;
    long double imag = 0;
    for (int64_t k = 0; k < 2 * depth; k += 2) {
      real += x[k] * y[k * columns] - x[k + 1] * y[k * columns + 1];
      imag += x[k] * y[k * columns + 1] + x[k + 1] * y[k * columns];
    }
    c[i] = {real, imag};
  }
  return c;
}

}  // namespace numerics
