// The operations that no compiler vectorises inside a loop, on a batch of elements. Each gives the
// bits that its functor gives for one element.
#pragma once

#include <gpuarray/backend/cpu/vectorised.hpp>
#include <gpuarray/kernel/ops/math.hpp>
#include <gpuarray/kernel/ops/power.hpp>

#include <cstring>

namespace gpuarray::detail {

/// `Ts` are the types of the arguments. Where there is one, it has `run(op, out, count,
/// arguments...)`, and `out` may be one of those.
template <class Op, class... Ts>
struct batch_op {};

/// Few enough that the next ones arrive from memory while these are computed.
inline constexpr int longest_batch = 128;

#if defined(GPUARRAY_DETAIL_AVX2_LOOP)

template <class Op, class T, class... Rest>
  requires has_vector_routine<Op, T>
struct batch_op<Op, T, Rest...> {
  GPUARRAY_DETAIL_AVX2_LOOP static void run(Op /*op*/, T* out, int count, const T* x,
                                            const Rest*... y) {
    GPUARRAY_DETAIL_KEEP_OPTIONS;
    map_vector_routine<Op, longest_batch>(out, count, x, y...);
  }
};

/// Compilers keep a call for each negative element, to set `errno`.
template <class T>
  requires is_floating<T>
struct batch_op<op::sqrt, T> {
  GPUARRAY_DETAIL_AVX2_LOOP static void run(op::sqrt root, T* out, int count, const T* x) {
    constexpr int lanes = sizeof(vector) / sizeof(T);
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
      vector values;
      std::memcpy(&values, x + i, sizeof values);
      if constexpr (is_same<T, float>) {
        asm("vsqrtps %0, %0" : "+x"(values));
      } else {
        asm("vsqrtpd %0, %0" : "+x"(values));
      }
      std::memcpy(out + i, &values, sizeof values);
    }
    for (; i < count; ++i) out[i] = root(x[i]);
  }

 private:
  using vector = float __attribute__((vector_size(32)));
};

template <class T>
  requires is_floating<T>
struct batch_op<op::scalar_power<T>, T> {
  GPUARRAY_DETAIL_AVX2_LOOP static void run(op::scalar_power<T> raise, T* out, int count,
                                            const T* x) {
    if (raise.factors >= 0) {
      GPUARRAY_DETAIL_INDEPENDENT
      for (int i = 0; i < count; ++i) out[i] = small_power(x[i], raise.factors);
    } else if (raise.exponent == T{0.5}) {
      batch_op<op::sqrt, T>::run({}, out, count, x);
    } else if (raise.exponent == -1) {
      GPUARRAY_DETAIL_INDEPENDENT
      for (int i = 0; i < count; ++i) out[i] = op::reciprocal{}(x[i]);
    } else if constexpr (has_vector_routine<op::power, T>) {
      alignas(64) T exponents[longest_batch];
      for (T& each : exponents) each = raise.exponent;
      batch_op<op::power, T, T>::run({}, out, count, x, exponents);
    } else {
      for (int i = 0; i < count; ++i) out[i] = op::power{}(x[i], raise.exponent);
    }
  }
};

template <int N, class T>
  requires(is_floating<T> && (N<-1 || N> max_multiplied_exponent))
struct batch_op<op::constant_power<N>, T> {
  static void run(op::constant_power<N> /*op*/, T* out, int count, const T* x) {
    batch_op<op::scalar_power<T>, T>::run({static_cast<T>(N), -1}, out, count, x);
  }
};

template <class T>
  requires has_vector_routine<op::sin, T>
struct batch_op<op::sinc, T> {
  GPUARRAY_DETAIL_AVX2_LOOP static void run(op::sinc /*op*/, T* out, int count, const T* x) {
    if (count < 1) return;  // or g++ warns that `sines` is not set
    alignas(64) T sines[longest_batch];
    for (int i = 0; i < count; ++i) sines[i] = rounded::multiply(x[i], pi<T>);
    map_vector_routine<op::sin, longest_batch>(sines, count, sines);
    GPUARRAY_DETAIL_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const T ratio = rounded::divide(sines[i], rounded::multiply(x[i], pi<T>));
      out[i] = x[i] == 0 ? T{1} : ratio;
    }
  }
};

/// While the quotient has no more digits than a `T`, one fused product leaves the exact remainder.
template <class T>
  requires is_floating<T>
struct batch_op<op::fmod, T, T> {
  GPUARRAY_DETAIL_CPU_LOOP __attribute__((target("avx2,fma"))) static void run(op::fmod one, T* out,
                                                                               int count,
                                                                               const T* x,
                                                                               const T* y) {
    constexpr T most_quotient = is_same<T, float> ? 0x1p24 : 0x1p53;
    alignas(64) T results[longest_batch];
    int doubts = 0;
    for (int i = 0; i < count; ++i) {
      const T size = without_sign(x[i]);
      const T step = without_sign(y[i]);
      const T quotient = libm::trunc(size / step);  // 1 too many if the division rounded up
      const T rest = libm::fma(-quotient, step, size);
      results[i] = quotient < most_quotient ? libm::copysign(rest < 0 ? rest + step : rest, x[i])
                                            : real_nan<T>();
      doubts |= int{results[i] != results[i]};
    }
    for (int i = 0; doubts != 0 && i < count; ++i) {
      if (results[i] != results[i]) results[i] = one(x[i], y[i]);
    }
    for (int i = 0; i < count; ++i) out[i] = results[i];
  }
};

/// The magnitude and the angle are functions of the two parts.
template <class Op, class T>
  requires(is_one_of<Op, op::absolute, op::angle> && has_vector_routine<op::hypot, T>)
struct batch_op<Op, complex<T>> {
  GPUARRAY_DETAIL_AVX2_LOOP static void run(Op /*op*/, T* out, int count, const complex<T>* z) {
    if (count < 1) return;  // or g++ warns that the parts are not set
    alignas(64) T real[longest_batch];
    alignas(64) T imag[longest_batch];
    for (int i = 0; i < count; ++i) {
      real[i] = z[i].real();
      imag[i] = z[i].imag();
    }
    if constexpr (is_same<Op, op::absolute>) {
      map_vector_routine<op::hypot, longest_batch>(out, count, real, imag);
    } else {
      map_vector_routine<op::atan2, longest_batch>(out, count, imag, real);
    }
  }
};

/// The processor's own conversions of `float16`. Their NaNs may differ from those of the class.
struct half_batch {
  GPUARRAY_DETAIL_AVX2_LOOP static void widen(float* out, int count, const float16* x) {
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
      halves narrow;
      floats wide;
      std::memcpy(&narrow, x + i, sizeof narrow);
      asm("vcvtph2ps {%1, %0|%0, %1}" : "=x"(wide) : "x"(narrow));
      std::memcpy(out + i, &wide, sizeof wide);
    }
    for (; i < count; ++i) out[i] = x[i];
  }

  GPUARRAY_DETAIL_AVX2_LOOP static void round(float16* out, int count, const float* x) {
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
      halves narrow;
      floats wide;
      std::memcpy(&wide, x + i, sizeof wide);
      asm("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(narrow) : "x"(wide));
      std::memcpy(static_cast<void*>(out + i), &narrow, sizeof narrow);
    }
    for (; i < count; ++i) out[i] = x[i];
  }

#if defined(GPUARRAY_DETAIL_HAS_VECTOR_ROUTINES)
  /// Widens, applies a vector routine and rounds, all in registers, for as many elements as fill
  /// whole vectors. Rounding also makes the near misses of `cbrt` and `log10` exact.
  template <class Op, class Wide = mvec::floats16>
  GPUARRAY_DETAIL_AVX512 static int map_by_avx512(float16* out, int count, const float16* x) {
    using map = avx512_map<is_same<Op, op::exp>, float, Wide>;
    int i = 0;
    for (; i + map::lanes <= count; i += map::lanes) {
      prefetch_past(x + i, 1);
      floats narrow;
      Wide wide;
      std::memcpy(&narrow, x + i, sizeof narrow);
      asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(wide) : "x"(narrow));
      wide = map::apply(widest_routine<Op, float, Wide>, wide);
      asm("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(narrow) : "v"(wide));
      std::memcpy(static_cast<void*>(out + i), &narrow, sizeof narrow);
    }
    return i;
  }
#endif

 private:
  static constexpr int lanes = 8;
  using floats = float __attribute__((vector_size(32)));
  using halves = int __attribute__((vector_size(16)));
};

#endif

}  // namespace gpuarray::detail
