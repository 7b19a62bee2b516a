// Sums of shifted slices.
#include "../row.hpp"

namespace everyday {
namespace {

/// What one of `width` offsets sees of an axis.
slice part(int offset, int width) {
  return offset == width - 1 ? from(offset) : slice(offset, offset + 1 - width);
}

/// A weighted sum over the `Width` offsets along each axis, with a weight for each point.
template <int Rank, int Width>
auto box(const auto& u) {
  const auto term = [&](int point) {
    const auto along = [&](int step) { return part(point / step % Width, Width); };
    const double weight = 1.0 / (point + 2);
    if constexpr (Rank == 1) {
      return weight * u(along(1));
    } else if constexpr (Rank == 2) {
      return weight * u(along(Width), along(1));
    } else {
      return weight * u(along(Width * Width), along(Width), along(1));
    }
  };
  constexpr int points = Width * (Rank > 1 ? Width : 1) * (Rank > 2 ? Width : 1);
  return [&]<int... Points>(std::integer_sequence<int, Points...>) {
    return eval((... + term(Points)));
  }(std::make_integer_sequence<int, points>{});
}

const kind stencils_rows("stencils", [](const kind& row) {
  row("points_27_f64", [](f64 u) { return box<3, 3>(u); });
  row("points_27", [](f32 u) { return box<3, 3>(u); });
  row("points_9", [](f32 u) { return box<2, 3>(u); });
  row("points_25", [](f32 u) { return box<2, 5>(u); });
  row("points_9_f16", [](f16 u) { return box<2, 3>(u); });
  row("taps_9", [](f32 u) { return box<1, 9>(u); });
  row("points_7", [](f32 u) {
    const auto at = [&](int i, int j, int k) { return u(part(i, 3), part(j, 3), part(k, 3)); };
    return eval(at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2) -
                6 * at(1, 1, 1));
  });
  row("sobel", [](f32 u) {
    const auto at = [&](int i, int j) { return u(part(i, 3), part(j, 3)); };
    return eval(hypot(at(0, 2) - at(0, 0) + 2 * (at(1, 2) - at(1, 0)) + at(2, 2) - at(2, 0),
                      at(2, 0) - at(0, 0) + 2 * (at(2, 1) - at(0, 1)) + at(2, 2) - at(0, 2)));
  });
  row("life_u8", [](u8 u) {
    const auto at = [&](int i, int j) { return u(part(i, 3), part(j, 3)); };
    const auto around =
        at(0, 0) + at(0, 1) + at(0, 2) + at(1, 0) + at(1, 2) + at(2, 0) + at(2, 1) + at(2, 2);
    return eval((around | at(1, 1)) == 3);
  });
  row("graded_grid", [](f32 u, f32 across, f32 down, f32 source) {
    const auto at = [&](int i, int j) { return u(part(i, 3), part(j, 3)); };
    return eval(across * (at(1, 0) + at(1, 2)) + down * (at(0, 1) + at(2, 1)) +
                (at(0, 0) - at(0, 2) - at(2, 0) + at(2, 2)) * 0.25 - at(1, 1) + source);
  });
  row("points_9_small_f64", [](f64 u) { return box<2, 3>(u); });
});

}  // namespace
}  // namespace everyday
