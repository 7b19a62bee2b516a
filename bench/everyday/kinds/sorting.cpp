// Sorts, order statistics and searches.
#include "../row.hpp"

#include <gpuarray/algorithm.hpp>

namespace everyday {
namespace {

const kind sorting_rows("sorting", [](const kind& row) {
  row("sort", [](f32 a) { return sort(a, -1); });
  row("sort_f64", [](f64 a) { return sort(a, -1); });
  row("sort_f16", [](f16 a) { return sort(a, -1); });
  row("sort_skewed_i64", [](i64 a) { return sort(a, -1); });
  row("sort_u8", [](u8 a) { return sort(a, -1); });
  row("sort_small", [](f32 a) { return sort(a, -1); });
  row("sort_100000", [](f32 a) { return sort(a, -1); });
  row("sort_rows_of_16", [](f32 a) { return sort(a, -1); });
  row("sort_rows_of_1000", [](f32 a) { return sort(a, -1); });
  row("sort_columns", [](f32 a) { return sort(a, 0); });
  row("argsort", [](f32 a) { return argsort(a); });
  row("argsort_ascending_i32", [](i32 a) { return argsort(a); });
  row("argsort_rows_of_50257", [](f32 a) { return argsort(a); });
  row("unique_1000_i64", [](i64 x) { return unique(x); });
  row("unique", [](f32 x) { return unique(x); });
  row("median", [](f32 x) { return median(x); });
  row("median_rows_of_9", [](f32 a) { return median(a, 1); });
  row("median_columns", [](f32 a) { return median(a, 0); });
  row("quantiles_f64", [](f64 x, f64 q) { return quantile(x, q); });
  row("quantile_rows", [](f32 a) { return quantile(a, 0.9, 1); });
  row("top_10_of_50257", [](f32 a) { return topk(a, 10).first; });
  row("top_40_of_one_row", [](f32 a) { return topk(a, 40).first; });
  row("top_8_of_64", [](f32 a) { return topk(a, 8).first; });
  row("top_20_of_1000", [](f32 a) { return topk(a, 20).first; });
  row("top_10000", [](f32 a) { return topk(a, 10000).first; });
  row("partition", [](f32 x) { return partition(x, 5000)(5000).copy(); });
  row("argpartition_rows", [](i32 a) { return argpartition(a, 0)(every, 0).copy(); });
  row("sort_c64", [](c64 x) { return sort(x); });
  row("sort_rows_of_4", [](f32 a) { return sort(a, -1); });
  row("sort_rows_of_128_f16", [](f16 a) { return sort(a, -1); });
  row("sort_rows_of_40_i64", [](i64 a) { return sort(a, -1); });
  row("sort_100", [](f32 a) { return sort(a, -1); });
  row("argsort_rows_of_8", [](f32 a) { return argsort(a); });
  row("argsort_rows_of_256", [](f32 a) { return argsort(a); });
  row("argsort_10000", [](f64 a) { return argsort(a); });
  row("sort_3_planes", [](f32 a) { return sort(a, 0); });
  row("sort_c128", [](c128 x) { return sort(x); });
  row("unique_small", [](i32 x) { return unique(x); });
  row("median_small", [](f32 x) { return median(x); });
  row("searchsorted", [](f32 edges, f32 x) { return searchsorted(edges, x); });
  row("searchsorted_in_100", [](f64 edges, f64 x) { return searchsorted(edges, x); });
});

}  // namespace
}  // namespace everyday
