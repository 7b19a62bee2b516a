// Arrays made from other arrays, and from nothing.
#include "../row.hpp"

namespace everyday {
namespace {

const kind assembly_rows("assembly", [](const kind& row) {
  row("concatenate", [](f32 a, f32 b, f32 c) { return ga::concatenate({a, b, c}); });
  row("concatenate_columns_f16", [](f16 a, f16 b) { return ga::concatenate({a, b}, 1); });
  row("concatenate_small", [](f32 a, f32 b, f32 c) { return ga::concatenate({a, b, c}); });
  row("stack_256", [](const parts<float>& all) { return stack(all); });
  row("stack_last", [](f32 x, f32 y, f32 z) { return ga::stack({x, y, z}, -1); });
  row("stack_last_u8", [](u8 r, u8 g, u8 b) { return ga::stack({r, g, b}, -1); });
  row("stack_last_40", [](const parts<float>& all) { return stack(all, -1); });
  row("stack_expressions", [](f32 x, f32 y) { return ga::stack({x + y, x - y}, -1); });
  row("pad_image_u8",
      [](u8 a) { return pad(a, {{0, 0}, {4, 4}, {4, 4}, {0, 0}}, ga::pad_mode::edge); });
  row("tile", [](f32 a) { return tile(a, {8, 6}); });
  row("repeat_3", [](f32 x) { return repeat(x, 3); });
  row("repeat_heads_f16", [](f16 a) { return repeat(a, 4, 1); });
  row("repeat_counts", [](f32 x, i64 counts) { return repeat(x, counts); });
  row("repeat_skewed_counts", [](f32 x, i64 counts) { return repeat(x, counts); });
  row("roll_2d", [](f32 a) { return roll(a, {3, -5}, {0, 1}); });
  row("roll_small", [](f64 x) { return roll(x, 1); });
  row("pad_constant", [](f32 a) { return pad(a, 2); });
  row("pad_reflect_f16",
      [](f16 a) { return pad(a, {{0, 0}, {3, 3}, {3, 3}}, ga::pad_mode::reflect); });
  row("pad_wrap_3d_f64", [](f64 a) { return pad(a, 1, ga::pad_mode::wrap); });
  row("meshgrid", [](f32 x, f32 y) { return meshgrid(x, y); });
  row("diff", [](f32 a) { return diff<2>(a); });
  row("outer", [](f32 x, f32 y) { return outer(x, y); });
  row("triangles", [](f32 a) { return tril(a) - triu(a, 1); });
  row("zeros", [](extents shape) { return ga::zeros<float>(shape); });
  row("arange_i64", [](extents shape) { return ga::arange<std::int64_t>(shape[0]); });
  row("linspace", [](extents shape) { return ga::linspace<float>(0, 1, shape[0]); });
  row("eye", [](extents shape) { return ga::eye<float>(shape[0]); });
});

}  // namespace
}  // namespace everyday
