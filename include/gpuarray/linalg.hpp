// Matrix products, solvers and factorisations. Link gpuarray::linalg.
#pragma once

#include <gpuarray/gpuarray.hpp>
#include <gpuarray/linalg/blas_dot.hpp>
#include <gpuarray/linalg/matmul.hpp>
#include <gpuarray/linalg/solvers.hpp>

namespace gpuarray::linalg {

using gpuarray::norm;  // NOLINT(misc-unused-using-decls): NumPy has it here

}  // namespace gpuarray::linalg
