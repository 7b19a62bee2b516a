// Matrix products and factorisations.
#include "../row.hpp"

#include <gpuarray/linalg.hpp>

namespace everyday {
namespace {

namespace la = ga::linalg;

const kind linalg_rows("linalg", [](const kind& row) {
  row("dot_matrices", [](f32 a, f32 b) { return dot(a, b); });
  row("matmul_f16", [](f16 a, f16 b) { return matmul(a, b); });
  row("matmul_c64", [](c64 a, c64 b) { return matmul(a, b); });
  row("matmul_small_f64", [](f64 a, f64 b) { return matmul(a, b); });
  row("matmul_thin", [](f32 a, f32 b) { return matmul(a, b); });
  row("matmul_stack_4x4", [](f32 a, f32 b) { return matmul(a, b); });
  row("matmul_stack_64", [](f32 a, f32 b) { return matmul(a, b); });
  row("matrix_vector", [](f32 a, f32 b) { return matmul(a, b); });
  row("vector_matrix_f64", [](f64 a, f64 b) { return matmul(a, b); });
  row("gram_thin", [](f32 a) { return matmul(transpose(a), a); });
  row("converted_matrix_vector", [](u8 a, f32 x) { return matmul(a.astype<float>() / 255, x); });
  row("matmul_i32", [](i32 a, i32 b) { return matmul(a, b); });
  row("solve_stack_4x4", [](f32 a, f32 b) { return la::solve(a, b); });
  row("solve_f64", [](f64 a, f64 b) { return la::solve(a, b); });
  row("inv_stack_3x3", [](f32 a) { return la::inv(a); });
  row("inv_stack_32_f64", [](f64 a) { return la::inv(a); });
  row("inv", [](f32 a) { return la::inv(a); });
  row("det_stack_3x3", [](f64 a) { return la::det(a); });
  row("cholesky_stack_8", [](f32 a) { return la::cholesky(a); });
  row("cholesky_f64", [](f64 a) { return la::cholesky(a); });
  row("eigvalsh", [](f32 a) { return la::eigvalsh(a); });
  row("slogdet_stack_16", [](f32 a) {
    const auto found = la::slogdet(a);
    return std::tuple(found.sign, found.logabsdet);
  });
  row("qr_stack_4x4", [](f32 a) {
    const auto found = la::qr(a);
    return std::tuple(found.q, found.r);
  });
  row("qr_tall", [](f32 a) {
    const auto found = la::qr(a);
    return std::tuple(found.q, found.r);
  });
  row("svd_stack_4x4", [](f32 a) {
    const auto found = la::svd(a);
    return std::tuple(found.u, found.s, found.vh);
  });
  row("eigh_stack_3x3", [](f32 a) {
    const auto found = la::eigh(a);
    return std::tuple(found.eigenvalues, found.eigenvectors);
  });
  row("eigh_f64", [](f64 a) {
    const auto found = la::eigh(a);
    return std::tuple(found.eigenvalues, found.eigenvectors);
  });
  row("dot_thin", [](f32 a, f32 b) { return dot(a, b); });
  row("matmul_stack_16", [](f32 a, f32 b) { return matmul(a, b); });
  row("shifted_thin", [](f32 a, f32 b) { return matmul(a - 0.5F, b); });
  row("solve_stack_32", [](f32 a, f32 b) { return la::solve(a, b); });
  row("solve_stack_64_f64", [](f64 a, f64 b) { return la::solve(a, b); });
  row("solve_stack_200", [](f32 a, f32 b) { return la::solve(a, b); });
  row("inv_stack_64", [](f32 a) { return la::inv(a); });
  row("inv_stack_200", [](f32 a) { return la::inv(a); });
  row("vector_vector", [](f32 a, f32 b) { return matmul(a, b); });
  row("det_stack_32", [](f64 a) { return la::det(a); });
  row("cholesky_stack_64", [](f32 a) { return la::cholesky(a); });
  row("cholesky_stack_200", [](f32 a) { return la::cholesky(a); });
  row("eigvalsh_stack_24", [](f32 a) { return la::eigvalsh(a); });
  row("eigvalsh_stack_64", [](f32 a) { return la::eigvalsh(a); });
  row("eigvalsh_stack_200", [](f32 a) { return la::eigvalsh(a); });
  row("svdvals_stack_32", [](f32 a) { return la::svdvals(a); });
  row("eigh_stack_64", [](f32 a) { return la::eigh(a).eigenvalues; });
  row("svd_100", [](f32 a) { return la::svd(a).s; });
  row("svd_400_f64", [](f64 a) { return la::svd(a).s; });
  row("svdvals", [](f32 a) { return la::svdvals(a); });
});

}  // namespace
}  // namespace everyday
