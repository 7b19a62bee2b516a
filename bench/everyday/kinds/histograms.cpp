// Histograms and counts.
#include "../row.hpp"

#include <gpuarray/algorithm.hpp>

namespace everyday {
namespace {

const kind histograms_rows("histograms", [](const kind& row) {
  row("bins_100", [](f32 x) { return histogram(x, 100, {0, 1}).first; });
  row("bins_4096_skewed", [](f32 x) { return histogram(x, 4096, {0, 1}).first; });
  row("bins_65536", [](f32 x) { return histogram(x, 65536, {0, 1}).first; });
  row("bins_small_f64", [](f64 x) { return histogram(x, 50, {0, 1}).first; });
  row("own_range", [](f32 x) { return histogram(x, 64).first; });
  row("edges", [](f32 x, f32 edges) { return histogram(x, edges).first; });
  row("weighted_f64", [](f64 x, f64 weights) { return histogram(x, 256, {0, 1}, weights).first; });
  row("bincount_u8", [](u8 x) { return bincount(x); });
  row("bincount_skewed_i64", [](i64 x) { return bincount(x); });
  row("bincount_wide_i32", [](i32 x) { return bincount(x); });
  row("bincount_weighted", [](i64 x, f64 weights) { return bincount(x, weights); });
});

}  // namespace
}  // namespace everyday
