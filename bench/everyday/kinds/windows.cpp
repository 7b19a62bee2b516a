// Reductions whose operands repeat: over windows, over pairs, and nested.
#include "../row.hpp"

namespace everyday {
namespace {

const kind windows_rows("windows", [](const kind& row) {
  row("distances",
      [](f32 x, f32 y) { return sqrt(sum(square(x(every, newaxis) - y), -1, keepdims)); });
  row("distances_3d", [](f32 x, f32 y) { return norm(x(every, newaxis) - y, none, -1); });
  row("manhattan", [](f32 x, f32 y) { return sum(abs(x(every, newaxis) - y), -1); });
  row("nearest", [](f32 x, f32 centres) {
    return argmin(sum(square(x(every, newaxis) - centres), -1, keepdims), 1);
  });
  row("nearest_stored",
      [](f32 x, f32 centres) { return argmin(sum(square(x(every, newaxis) - centres), -1), 1); });
  row("forces", [](f32 x, f32 masses) {
    const auto gaps = x - x(every, newaxis);
    const auto squares = sum(square(gaps), -1, keepdims) + 0.01;
    return sum(gaps * (masses / (squares * sqrt(squares))), 1);
  });
  row("pair_energy", [](f32 x, f32 y) {
    return sum(1 / sqrt(sum(square(x(every, newaxis) - y), -1, keepdims) + 0.01));
  });
  row("moving_max_columns", [](f32 a) { return max(sliding_window_view(a, 20, 0), -1); });
  row("kernel_density",
      [](f32 x, f32 samples) { return mean(exp(-50 * square(x(every, newaxis) - samples)), 1); });
  row("min_plus", [](f32 a, f32 b) { return min(a(every, every, newaxis) + b, 1); });
  row("taps_31", [](f32 x, f32 taps) { return sum(sliding_window_view(x, 31) * taps, -1); });
  row("moving_mean_100", [](f32 x) { return mean(sliding_window_view(x, 100), -1); });
  row("moving_stddev_20_f64", [](f64 a) { return stddev(sliding_window_view(a, 20, 1), -1); });
  row("max_pool_3x3", [](f32 a) {
    return max(
        sliding_window_view(a, {3, 3}, {1, 2})(every, slice(none, none, 2), slice(none, none, 2)),
        {3, 4});
  });
  row("mean_pool_2x2_f16", [](f16 a) { return mean(a.reshape(-1, 28, 2, 28, 2), {2, 4}); });
  row("filter_7x7",
      [](f32 a, f32 taps) { return sum(sliding_window_view(a, {7, 7}) * taps, {2, 3}); });
  row("erode_5x5_u8", [](u8 a) { return min(sliding_window_view(a, {5, 5}), {2, 3}); });
});

}  // namespace
}  // namespace everyday
