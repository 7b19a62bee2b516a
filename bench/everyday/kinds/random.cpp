// Random draws, which are compared by their moments.
#include "../row.hpp"

#include <gpuarray/random.hpp>

namespace everyday {
namespace {

ga::random::generator& rng() {
  static ga::random::generator only(1);
  return only;
}

const kind random_rows("random", [](const kind& row) {
  row("uniform", [](extents shape) { return rng().uniform<float>(shape); });
  row("normal", [](extents shape) { return rng().normal<float>(shape); });
  row("normal_f64", [](extents shape) { return rng().normal<double>(shape); });
  row("normal_small", [](extents shape) { return rng().normal<float>(shape); });
  row("lognormal", [](extents shape) { return rng().lognormal<float>(0, 0.5, shape); });
  row("exponential", [](extents shape) { return rng().exponential<float>(shape); });
  row("integers", [](extents shape) { return rng().integers(0, 1000, shape); });
  row("bernoulli", [](extents shape) { return rng().bernoulli(0.3, shape); });
  row("poisson_3", [](extents shape) { return rng().poisson(3, shape); });
  row("poisson_20", [](extents shape) { return rng().poisson(20, shape); });
  row("permutation", [](extents shape) { return rng().permutation(shape[0]); });
  row("poisson_means", [](f32 means) { return rng().poisson(means); });
  row("dropout_f16", [](f16 x) { return where(rng().bernoulli(0.9, x.shape()), x / 0.9, 0); });
});

}  // namespace
}  // namespace everyday
