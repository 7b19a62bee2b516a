// Fourier transforms. Their lengths are mostly round, as users choose them.
#include "../row.hpp"

#include <gpuarray/fft.hpp>

namespace everyday {
namespace {

const kind fft_rows("fft", [](const kind& row) {
  row("fft_rows", [](c64 x) { return ga::fft::fft(x); });
  row("ifft_rows", [](c64 x) { return ga::fft::ifft(x); });
  row("fft_any_length_c128", [](c128 x) { return ga::fft::fft(x); });
  row("fft_of_reals", [](f32 x) { return ga::fft::fft(x); });
  row("fft_small", [](c64 x) { return ga::fft::fft(x); });
  row("rfft_rows", [](f32 x) { return ga::fft::rfft(x); });
  row("fft2", [](c64 x) { return ga::fft::fft2(x); });
  row("rfft2_stack", [](f32 x) { return ga::fft::rfft2(x); });
  row("ifftn_c128", [](c128 x) { return ga::fft::ifftn(x); });
  row("rfftn_f64", [](f64 x) { return ga::fft::rfftn(x); });
  row("irfft_rows", [](c64 x) { return ga::fft::irfft(x); });
  row("fft_columns", [](c64 x) { return ga::fft::fft(x, none, 0); });
  row("rfft_padded", [](f32 x) { return ga::fft::rfft(x, 4096); });
  row("fftshift", [](c64 x) { return ga::fft::fftshift(x); });
});

}  // namespace
}  // namespace everyday
