// Scans, and selections whose size depends on the data.
#include "../row.hpp"

#include <gpuarray/algorithm.hpp>

namespace everyday {
namespace {

const kind scans_rows("scans", [](const kind& row) {
  row("cumsum", [](f32 a) { return cumsum(a, 0); });
  row("cumsum_f64", [](f64 a) { return cumsum(a, 0); });
  row("cumsum_i32", [](i32 a) { return cumsum(a, 0); });
  row("cumsum_bool", [](mask a) { return cumsum(a, 0); });
  row("cumsum_c64", [](c64 a) { return cumsum(a, 0); });
  row("cumsum_f16_rows", [](f16 a) { return cumsum(a, 1); });
  row("cumsum_middle", [](f32 a) { return cumsum(a, 1); });
  row("cumsum_3_rows", [](f32 a) { return cumsum(a, 0); });
  row("cumsum_rows", [](f32 a) { return cumsum(a, 1); });
  row("cumsum_rows_of_10", [](f32 a) { return cumsum(a, 1); });
  row("cumsum_columns", [](f32 a) { return cumsum(a, 0); });
  row("cumsum_4_columns", [](f32 a) { return cumsum(a, 0); });
  row("cumsum_small", [](f32 a) { return cumsum(a, 0); });
  row("cumsum_squares", [](f32 x) { return cumsum(square(x)); });
  row("cumprod_rows", [](f32 a) { return cumprod(a, 1); });
  row("cumprod_f64", [](f64 a) { return cumprod(a, 1); });
  row("select_half", [](f32 x) { return x(x > 0.5); });
  row("extract_sparse", [](mask chosen, f64 x) { return extract(chosen, x); });
  row("select_rows", [](mask chosen, f32 a) { return a(chosen); });
  row("select_small", [](f32 x) { return x(x > 0.5); });
  row("flatnonzero", [](mask x) { return flatnonzero(x); });
  row("nonzero_2d", [](f32 a) { return nonzero(a > 0.75); });
});

}  // namespace
}  // namespace everyday
