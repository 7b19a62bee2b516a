// Statements that reduce each row and use the result along it.
#include "../row.hpp"

namespace everyday {
namespace {

auto softmax(const auto& a, int axis) {
  const auto powers = exp(a - max(a, axis, keepdims));
  return eval(powers / sum(powers, axis, keepdims));
}

auto layer_norm(const auto& a, const auto& weight, const auto& bias) {
  return eval((a - mean(a, -1, keepdims)) / sqrt(var(a, -1, keepdims) + 1e-5) * weight + bias);
}

const kind rows_rows("rows", [](const kind& row) {
  row("softmax_10", [](f32 a) { return softmax(a, -1); });
  row("softmax_197", [](f32 a) { return softmax(a, -1); });
  row("softmax_1000_f64", [](f64 a) { return softmax(a, -1); });
  row("softmax_2048_bf16", [](bf16 a) { return softmax(a, -1); });
  row("softmax_131072", [](f32 a) { return softmax(a, -1); });
  row("softmax_few_rows", [](f32 a) { return softmax(a, -1); });
  row("softmax_small", [](f32 a) { return softmax(a, -1); });
  row("softmax_channels", [](f32 a) { return softmax(a, 1); });
  row("log_softmax_50257_f16", [](f16 a) {
    const auto shifted = a - max(a, -1, keepdims);
    return eval(shifted - log(sum(exp(shifted), -1, keepdims)));
  });
  row("logsumexp", [](f32 a) {
    const auto top = max(a, -1, keepdims);
    return eval(top + log(sum(exp(a - top), -1, keepdims)));
  });
  row("rms_norm_f16",
      [](f16 a, f16 weight) { return a / sqrt(mean(square(a), -1, keepdims) + 1e-5) * weight; });
  row("layer_norm_64", [](f32 a, f32 weight, f32 bias) { return layer_norm(a, weight, bias); });
  row("layer_norm_768_bf16",
      [](bf16 a, bf16 weight, bf16 bias) { return layer_norm(a, weight, bias); });
  row("softmax_columns", [](f32 a) { return softmax(a, 0); });
  row("softmax_masked", [](f32 a, mask m) { return softmax(where(m, a, -1e9F), -1); });
  row("softmax_gradient", [](f32 p, f32 g) { return p * (g - sum(p * g, -1, keepdims)); });
  row("instance_norm", [](f32 a) {
    return (a - mean(a, {2, 3}, keepdims)) / sqrt(var(a, {2, 3}, keepdims) + 1e-5);
  });
  row("unit_vectors_3", [](f32 a) { return a / norm(a, none, -1, keepdims); });
  row("rescale_rows", [](f32 a) {
    const auto low = min(a, -1, keepdims);
    return eval((a - low) / (max(a, -1, keepdims) - low));
  });
  row("standardise_columns",
      [](f32 a) { return (a - mean(a, 0, keepdims)) / stddev(a, 0, keepdims); });
});

}  // namespace
}  // namespace everyday
