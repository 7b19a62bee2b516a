// Transposes, strides, small inner axes and images of bytes.
#include "../row.hpp"

namespace everyday {
namespace {

/// For results that must be in C order.
template <class T>
ga::gpu_array<T> written(const ga::gpu_array<T>& out, const auto& values) {
  assign(out, values);
  return out;
}

const kind layouts_rows("layouts", [](const kind& row) {
  row("image_to_planes", [](u8 image, f32 centre, f32 spread, f32 out) {
    return written(out, (image.transpose(0, 3, 1, 2).astype<float>() / 255 - centre) / spread);
  });
  row("planes_to_image", [](f32 planes, u8 out) {
    return written(out, clip(planes.transpose(0, 2, 3, 1) * 255, 0, 255).astype<std::uint8_t>());
  });
  row("swap_channels", [](u8 image) { return flip(image, -1).copy(); });
  row("drop_alpha", [](u8 image) { return image(ga::ellipsis, slice(3)).copy(); });
  row("grey", [](u8 image) {
    const auto channel = [&](int c) { return image(ga::ellipsis, c).astype<float>(); };
    return eval(0.299 * channel(0) + 0.587 * channel(1) + 0.114 * channel(2));
  });
  row("mirror_image", [](u8 image) { return flip(image, 2).copy(); });
  row("crop_image", [](u8 image) { return image(every, slice(3, -3), slice(5, -5)).copy(); });
  row("transpose_u8", [](u8 a, u8 out) { return written(out, transpose(a)); });
  row("transpose_f16", [](f16 a, f16 out) { return written(out, transpose(a)); });
  row("transpose_thin", [](f32 a, f32 out) { return written(out, transpose(a)); });
  row("transpose_stack", [](f32 a, f32 out) { return written(out, swapaxes(a, 1, 2)); });
  row("split_heads_bf16", [](bf16 a, bf16 out) { return written(out, swapaxes(a, 1, 2)); });
  row("channels_last_f16", [](f16 a, f16 out) { return written(out, a.transpose(0, 2, 3, 1)); });
  row("symmetrise_f64", [](f64 a) { return (a + transpose(a)) / 2; });
  row("every_second", [](f32 a) { return a(slice(none, none, 2), slice(none, none, 2)) * 2; });
  row("columns_of_3", [](f32 p) { return p(every, 0) * p(every, 1) + p(every, 2); });
});

}  // namespace
}  // namespace everyday
