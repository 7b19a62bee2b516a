"""Fourier transforms. Their lengths are mostly round, as users choose them."""

from ..row import Library, Row, Size, c64, c128, f32, f64


def rows(size: Size, library: Library) -> list[Row]:
    xp = library.xp

    return [
        Row("fft_rows", [c64(size(2**14), 1024).signed()], lambda x: xp.fft.fft(x)),
        Row("ifft_rows", [c64(size(2**14), 1000).signed()], lambda x: xp.fft.ifft(x)),
        Row("fft_any_length_c128", [c128(size(10**6)).signed()], lambda x: xp.fft.fft(x)),
        Row("fft_of_reals", [f32(size(4096), 2048).signed()], lambda x: xp.fft.fft(x)),
        Row("fft_small", [c64(1024).signed()], lambda x: xp.fft.fft(x)),
        Row("rfft_rows", [f32(size(2**16), 400).signed()], lambda x: xp.fft.rfft(x)),
        Row("fft2", [c64(size(4096, 256), 2048).signed()], lambda x: xp.fft.fft2(x)),
        Row("rfft2_stack", [f32(size(256), 256, 256).signed()], lambda x: xp.fft.rfft2(x)),
        Row("ifftn_c128", [c128(size(192, 16), 128, 128).signed()], lambda x: xp.fft.ifftn(x)),
        Row("rfftn_f64", [f64(size(256, 16), 256, 256).signed()], lambda x: xp.fft.rfftn(x)),
        Row("irfft_rows", [c64(size(2**14), 1025).signed().real()], lambda x: xp.fft.irfft(x)),
        Row("fft_columns", [c64(2048, size(4096)).signed()], lambda x: xp.fft.fft(x, None, 0)),
        Row("rfft_padded", [f32(size(4096), size(3000)).signed()], lambda x: xp.fft.rfft(x, 4096)),
        Row("fftshift", [c64(size(4096), size(4096))], lambda x: xp.fft.fftshift(x)),
    ]
