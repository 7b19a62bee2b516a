// Gathers and scatters.
#include "../row.hpp"

namespace everyday {
namespace {

const kind indexing_rows("indexing", [](const kind& row) {
  row("take", [](f32 x, i64 at) { return take(x, at); });
  row("take_small", [](f32 x, i64 at) { return take(x, at); });
  row("table_of_bytes", [](u8 table, u8 image) { return take(table, image); });
  row("embedding_f16", [](f16 table, i64 ids) { return table(ids); });
  row("take_rows_of_3", [](f32 points, i32 at) { return points(at); });
  row("take_columns", [](f32 a, i64 at) { return take(a, at, 1); });
  row("take_along_rows", [](f32 a, i64 at) { return take_along_axis(a, at, 1); });
  row("pairs_of_indices", [](f64 a, i64 i, i64 j) { return a(i, j); });
  row("submatrix", [](f32 a, i64 i, i64 j) {
    const auto [down, across] = ix_(i, j);
    return eval(a(down, across));
  });
  row("subset_sum", [](i64 at, f32 x) { return subset_sum(at, x); });
  row("put_permutation", [](f32 x, i64 at, f32 values) {
    put(x, at, values);
    return x;
  });
  row("put_rows", [](f32 a, i64 at, f32 values) {
    a(at) = values;
    return a;
  });
  row("put_small", [](f32 x, i64 at, f32 values) {
    put(x, at, values);
    return x;
  });
  row("add_at", [](f32 x, i64 at, f32 values) {
    add_at(x, at, values);
    return x;
  });
  row("add_at_skewed", [](f64 x, i64 at, f64 values) {
    add_at(x, at, values);
    return x;
  });
  row("add_at_rows", [](f32 a, i64 at, f32 values) {
    add_at(a, at, values);
    return a;
  });
  row("update_all", [](f32 x, i64 at, f32 values) {
    x(at) += values;
    return x;
  });
  row("masked_fill", [](f32 x, mask chosen) {
    x(chosen) = 0;
    return x;
  });
  row("copy_where", [](f32 x, f32 y, mask chosen) {
    copyto(x, y, chosen);
    return x;
  });
});

}  // namespace
}  // namespace everyday
