// Reductions of arrays and expressions.
#include "../row.hpp"

namespace everyday {
namespace {

const kind reductions_rows("reductions", [](const kind& row) {
  row("sum", [](f32 x) { return sum(x); });
  row("sum_f16", [](f16 x) { return sum(x); });
  row("sum_u8", [](u8 x) { return sum(x); });
  row("sum_c64", [](c64 x) { return sum(x); });
  row("sum_columns", [](f32 a) { return sum(a, 0); });
  row("mean_3_columns", [](f32 a) { return mean(a, 0); });
  row("sum_rows_of_3", [](f32 a) { return sum(a, 1); });
  row("mean_rows_of_49_f16", [](f16 a) { return mean(a, {2, 3}); });
  row("mean_of_5_rows", [](f32 a) { return mean(a, 0); });
  row("sum_middle_f64", [](f64 a) { return sum(a, 1); });
  row("mean_channels_bf16", [](bf16 a) { return mean(a, {0, 2, 3}); });
  row("prod_rows", [](f32 a) { return prod(a, 1); });
  row("max_i64", [](i64 x) { return max(x); });
  row("min_columns_u8", [](u8 a) { return min(a, 0); });
  row("argmax", [](f32 x) { return argmax(x); });
  row("argmax_rows_f16", [](f16 a) { return argmax(a, 1); });
  row("argmin_columns", [](f32 a) { return argmin(a, 0); });
  row("argmax_rows_of_10", [](f32 a) { return argmax(a, 1); });
  row("any_greater", [](f32 x) { return any(x > 2); });
  row("all_rows_bool", [](mask a) { return all(a, 1); });
  row("count_nonzero_bool", [](mask x) { return count_nonzero(x); });
  row("var", [](f32 x) { return var(x); });
  row("stddev_columns_f64", [](f64 a) { return stddev(a, 0, ga::ddof(1)); });
  row("norm_rows", [](f32 a) { return norm(a, none, 1); });
  row("nansum", [](f32 x) { return nansum(x); });
  row("nanmean_columns", [](f32 a) { return nanmean(a, 0); });
  row("nanstd_rows", [](f32 a) { return nanstd(a, 1); });
  row("nanmax", [](f32 x) { return nanmax(x); });
  row("nanargmin_rows", [](f32 a) { return nanargmin(a, 1); });
  row("mean_and_var", [](f32 x) { return ga::eval(mean(x, keepdims), var(x, keepdims)); });
  row("min_and_max_columns",
      [](f32 a) { return ga::eval(min(a, 0, keepdims), max(a, 0, keepdims)); });
  row("squared_error", [](f32 x, f32 y) { return mean(square(x - y)); });
  row("dot_f64", [](f64 x, f64 y) { return dot(x, y); });
  row("vdot_c64", [](c64 x, c64 y) { return vdot(x, y); });
  row("allclose", [](f32 x, f32 y) { return allclose(x, y, 0, 2); });
  row("array_equal_i32", [](i32 x, i32 y) { return array_equal(x, y); });
  row("dot_item", [](f32 x, f32 y) { return dot(x, y).item(); });
  row("small_sum", [](f32 x) { return sum(x); });
  row("cached_max", [](f32 x) { return max(x); });
  row("small_mean_columns", [](f64 a) { return mean(a, 0); });
});

}  // namespace
}  // namespace everyday
