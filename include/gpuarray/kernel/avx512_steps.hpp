// The instructions of AVX-512 for which C++ has no operator.
#pragma once

#include <gpuarray/kernel/host_vectors.hpp>
#include <gpuarray/kernel/real.hpp>

#if defined(GPUARRAY_DETAIL_CHOOSES_VECTORS)

#define GPUARRAY_DETAIL_AVX512 __attribute__((target("avx512f,avx512dq")))
#define GPUARRAY_DETAIL_AVX512_STEP GPUARRAY_DETAIL_AVX512 static GPUARRAY_DETAIL_ALWAYS_INLINE
// <immintrin.h> would slow the compiling of every file.
#define GPUARRAY_DETAIL_FOR_LANES(name, operands, ...) \
  if constexpr (is_float) {                            \
    asm(name "ps " operands : __VA_ARGS__);            \
  } else {                                             \
    asm(name "pd " operands : __VA_ARGS__);            \
  }                                                    \
  static_assert(true)

namespace gpuarray::detail {

/// `Vector` is 64 bytes of `T`.
template <class T, class Vector>
struct avx512_steps {
  static constexpr bool is_float = is_same<T, float>;
  static constexpr int lanes = sizeof(Vector) / sizeof(T);
  using bits = decltype(Vector{} < Vector{});

  GPUARRAY_DETAIL_AVX512_STEP Vector all(T value) { return value - Vector{}; }
  GPUARRAY_DETAIL_AVX512_STEP bits bits_of(Vector x) { return reinterpret_cast<bits>(x); }

  GPUARRAY_DETAIL_AVX512_STEP Vector fused(Vector a, Vector b, Vector c) {
    GPUARRAY_DETAIL_FOR_LANES("vfmadd213", "{%2, %1, %0|%0, %1, %2}", "+v"(a) : "v"(b), "v"(c));
    return a;
  }

  /// A bit for each lane.
  GPUARRAY_DETAIL_AVX512_STEP uint32 lanes_below(Vector a, Vector b) {
    uint16 mask = 0;
    GPUARRAY_DETAIL_FOR_LANES("vcmplt", "{%2, %1, %0|%0, %1, %2}", "=k"(mask) : "v"(a), "v"(b));
    return mask;
  }

  static constexpr bool is_all(uint32 mask) { return mask == (1U << lanes) - 1; }

  /// By the last four bits of each index.
  GPUARRAY_DETAIL_AVX512_STEP Vector look_up(const T* entries, bits index) {
    Vector found;
    memcpy(&found, entries, sizeof found);
    if constexpr (is_float) {
      asm("vpermps {%0, %1, %0|%0, %1, %0}" : "+v"(found) : "v"(index));
    } else {
      Vector upper;
      memcpy(&upper, entries + lanes, sizeof upper);
      asm("vpermt2pd {%2, %1, %0|%0, %1, %2}" : "+v"(found) : "v"(index), "v"(upper));
    }
    return found;
  }

  GPUARRAY_DETAIL_AVX512_STEP Vector magnitude(Vector x) {
    return reinterpret_cast<Vector>(bits_of(x) & ~bits_of(-Vector{}));
  }

  GPUARRAY_DETAIL_AVX512_STEP Vector signed_as(Vector size, Vector x) {
    return reinterpret_cast<Vector>(bits_of(size) | (bits_of(x) & bits_of(-Vector{})));
  }

  /// To 14 bits.
  GPUARRAY_DETAIL_AVX512_STEP Vector rough_reciprocal(Vector x) {
    GPUARRAY_DETAIL_FOR_LANES("vrcp14", "%0, %0", "+v"(x));
    return x;
  }

  /// floor(log2(x))
  GPUARRAY_DETAIL_AVX512_STEP Vector exponent_of(Vector x) {
    GPUARRAY_DETAIL_FOR_LANES("vgetexp", "%0, %0", "+v"(x));
    return x;
  }

  /// x * 2^floor(exponent)
  GPUARRAY_DETAIL_AVX512_STEP Vector scaled(Vector x, Vector exponent) {
    GPUARRAY_DETAIL_FOR_LANES("vscalef", "{%1, %0, %0|%0, %0, %1}", "+v"(x) : "v"(exponent));
    return x;
  }
};

}  // namespace gpuarray::detail

#undef GPUARRAY_DETAIL_FOR_LANES

#endif
