// The properties of factorisations, for whichever code finds them.
#pragma once

#include "plain_product.hpp"

#include <gpuarray/linalg/product.hpp>

namespace numerics {

using tensors = std::vector<tensor>;

/// Runs the solvers on one element type, with input in random layouts.
struct solvers {
  element_type type;
  /// Calls a function by name. `other` stands for `triangle::upper` or `mode::complete`.
  tensors (*call)(const std::string& name, const array_ref& a, bool other, const array_ref& b);
  dice roll{4};

  tensors operator()(const std::string& name, const tensor& a, bool other = false,
                     const tensor& b = tensor()) {
    const array_ref on_a = type.upload(a, &roll);
    const array_ref on_b = type.upload(b, &roll);
    tensors results = call(name, on_a, other, on_b);
    const auto is_intact = [&](const array_ref& array, const tensor& given) {
      const double error = error_of(type.download(array), type.rounded(given));
      return error == error_of(given, given);  // which NaN makes infinite
    };
    if (!is_intact(on_a, a) || !is_intact(on_b, b)) throw std::logic_error("an input has changed");
    return results;
  }

  double tolerance() const { return type.is_double() ? 1e-13 : 5e-5; }
  tensor random(const ga::shape& extents) { return random_tensor(roll, extents, type.is_complex); }
};

/// A stack whose elements are `value(matrix, row, column)`.
template <class Value>
inline tensor stack_of(const ga::shape& like, int64_t rows, int64_t columns, const Value& value) {
  tensor result(ga::detail::stack_shape(ga::detail::batch_of(like), rows, columns));
  for (int64_t i = 0; i < result.size(); ++i) {
    result[i] = value(i / columns / rows, i / columns % rows, i % columns);
  }
  return result;
}

inline number at(const tensor& a, int64_t matrix, int64_t row, int64_t column) {
  return a[(matrix * a.extents[-2] + row) * a.extents[-1] + column];
}

inline tensor adjoint(const tensor& a) {
  return stack_of(a.extents, a.extents[-1], a.extents[-2],
                  [&](auto m, auto i, auto j) { return conj(at(a, m, j, i)); });
}

inline tensor identity_like(const tensor& a, int64_t n) {
  return stack_of(a.extents, n, n, [](auto, auto i, auto j) { return number(i == j ? 1 : 0); });
}

inline tensor diagonal_like(const tensor& a, int64_t rows, int64_t columns, const tensor& values) {
  return stack_of(a.extents, rows, columns, [&](auto m, auto i, auto j) {
    return i == j ? values[m * values.extents[-1] + i] : number();
  });
}

inline tensor triangle_of(const tensor& a, bool upper, number elsewhere) {
  return stack_of(a.extents, a.extents[-2], a.extents[-1], [&](auto m, auto i, auto j) {
    return (upper ? j >= i : j <= i) ? at(a, m, i, j) : elsewhere;
  });
}

/// Well conditioned. Its heavy elements lie off the diagonal, so that rows must be exchanged.
inline tensor regular(solvers& run, const ga::shape& extents) {
  const tensor a = run.random(extents);
  const int64_t n = extents[-1];
  return stack_of(extents, n, n, [&](auto m, auto i, auto j) {
    return at(a, m, i, j) + number((i + 1) % n == j ? 200 * n : 0);
  });
}

inline double departure_from_orthonormal(const tensor& q) {
  return error_of(plain_product(adjoint(q), q), identity_like(q, q.extents[-1]));
}

inline bool is_ordered(const tensor& values, int direction) {
  for (int64_t i = 1; i < values.size(); ++i) {
    if (i % values.extents[-1] > 0 && direction * (values[i] - values[i - 1]).real() < 0)
      return false;
  }
  return true;
}

inline void check_cholesky(solvers& run, const tensor& a, bool upper) {
  const tensor half = triangle_of(a, upper, not_a_number);
  const tensor factor = run("cholesky", half, upper)[0];
  CHECK(error_of(factor, triangle_of(factor, upper, 0)) == 0);
  const tensor lower = upper ? adjoint(factor) : factor;
  CHECK(error_of(plain_product(lower, adjoint(lower)), a) < run.tolerance());
}

inline void check_eigh(solvers& run, const tensor& a, bool upper) {
  const ga::shape& extents = a.extents;
  const tensor half = triangle_of(a, upper, not_a_number);
  const tensors found = run("eigh", half, upper);
  const tensor values = diagonal_like(a, extents[-1], extents[-1], found[0]);
  CHECK(error_of(plain_product(a, found[1]), plain_product(found[1], values)) < run.tolerance());
  CHECK(departure_from_orthonormal(found[1]) < run.tolerance());
  CHECK(is_ordered(found[0], 1));
  CHECK(error_of(run("eigvalsh", half, upper)[0], found[0]) < run.tolerance());
}

inline void check_qr_and_svd(solvers& run, const tensor& a, bool complete) {
  const ga::shape& extents = a.extents;
  const int64_t rank = std::min(extents[-2], extents[-1]);
  const int64_t left = complete ? extents[-2] : rank;
  const int64_t right = complete ? extents[-1] : rank;

  const tensors qr = run("qr", a, complete);
  REQUIRE((qr[0].extents[-1] == left && qr[1].extents[-2] == left));
  CHECK(error_of(plain_product(qr[0], qr[1]), a) < run.tolerance());
  CHECK(departure_from_orthonormal(qr[0]) < run.tolerance());
  CHECK(error_of(qr[1], triangle_of(qr[1], true, 0)) == 0);

  const tensors svd = run("svd", a, complete);
  REQUIRE(
      (svd[0].extents[-1] == left && svd[1].extents[-1] == rank && svd[2].extents[-2] == right));
  const tensor scaled = plain_product(svd[0], diagonal_like(a, left, right, svd[1]));
  CHECK(error_of(plain_product(scaled, svd[2]), a) < run.tolerance());
  CHECK(departure_from_orthonormal(svd[0]) < run.tolerance());
  CHECK(departure_from_orthonormal(adjoint(svd[2])) < run.tolerance());
  CHECK(is_ordered(svd[1], -1));
  CHECK(error_of(run("svdvals", a)[0], svd[1]) < run.tolerance());
}

/// Hermitian matrices that stall a careless iteration, or overflow a careless norm.
inline tensors awkward_matrices(solvers& run, int64_t n) {
  const tensor noise = run.random({n, n});
  const auto hermitian = [&](int64_t i, int64_t j) {
    return noise[i * n + j] + conj(noise[j * n + i]);
  };
  const auto power = [](long double exponent) { return std::exp2(std::round(exponent)); };
  const long double range = run.type.is_double() ? 1000 : 110;
  const auto grade = [&](int64_t i) { return power(-range / 4 * i / n); };
  const auto element = [&](int kind, int64_t i, int64_t j) -> number {
    switch (kind) {
      case 0:
        return 0;
      case 1:
        return 1;
      case 2:
        return i + j == n - 1 ? 1 : 0;
      case 3:
        return std::abs(i - j) == 1 ? 1 : 0;
      case 4:
        return i == j ? std::abs(i - n / 2) : std::abs(i - j) == 1 ? 1 : 0;
      case 5:
        return 1.0L / (i + j + 1);
      case 6:
        return (i == j ? 1 : 0) - 2.0L / n;
      case 7:
        return i % 3 == 1 || j % 3 == 1 ? 0 : hermitian(i, j);
      case 8:
        return hermitian(i, j) * grade(i) * grade(j);
      case 9:
        return hermitian(i, j) * grade(n - 1 - i) * grade(n - 1 - j);
      case 10:
        return hermitian(i, j) * power(range);
      default:
        return hermitian(i, j) * power(-range);
    }
  };
  tensors matrices;
  for (int kind = 0; kind < 12; ++kind) {
    matrices.push_back(run.type.rounded(
        stack_of({n, n}, n, n, [&](auto, auto i, auto j) { return element(kind, i, j); })));
  }
  return matrices;
}

inline void check_awkward_matrices(solvers& run, int64_t n) {
  int kind = 0;
  for (const tensor& a : awkward_matrices(run, n)) {
    CAPTURE(run.type.name, n, kind++);
    check_eigh(run, a, false);
    check_qr_and_svd(run, a, true);
  }
}

}  // namespace numerics
