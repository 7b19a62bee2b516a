// The host's maths functions on whole vectors, from glibc's libmvec, which -lm links as needed.
//
// They round differently from the C library's. So a lone element also goes through a vector, and a
// result depends neither on where its element lies nor on how the loop around it was compiled.
#pragma once

#include <gpuarray/kernel/avx512_steps.hpp>
#include <gpuarray/kernel/host_vectors.hpp>
#include <gpuarray/kernel/libm.hpp>
#include <gpuarray/kernel/vector_exponentials.hpp>

namespace gpuarray::detail {

/// Where the operation `Op` on `T` has one, it has
///   type         `T`;
///   on<Vector>   the function for a vector;
///   plain        the C library's, for a processor without AVX2.
template <class Op, class T>
struct vector_routine {};

template <class Op, class T>
concept has_vector_routine = requires { typename vector_routine<Op, T>::type; };

/// `Op` of one element. `y` is the second argument, if there is one.
template <class Op, class T, class... Rest>
GPUARRAY_FN GPUARRAY_DETAIL_NOINLINE T by_vector_routine(T x, Rest... y);

#if defined(GPUARRAY_DETAIL_CHOOSES_VECTORS) && defined(__GLIBC__) && __GLIBC_MINOR__ >= 27
#define GPUARRAY_DETAIL_HAS_VECTOR_ROUTINES

namespace mvec {

using floats8 = float __attribute__((vector_size(32)));
using floats16 = float __attribute__((vector_size(64)));
using doubles4 = double __attribute__((vector_size(32)));
using doubles8 = double __attribute__((vector_size(64)));

}  // namespace mvec

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define GPUARRAY_DETAIL_v(type) (type)
#define GPUARRAY_DETAIL_vv(type) (type, type)

// The symbols are those of x86-64's vector function ABI, which has a `v` for each argument.
#define GPUARRAY_DETAIL_ROUTINE(operation, name, v, for_types)                      \
  namespace mvec {                                                                  \
  floats8 name GPUARRAY_DETAIL_##v(floats8) __asm__("_ZGVdN8" #v "_" #name "f");    \
  floats16 name GPUARRAY_DETAIL_##v(floats16) __asm__("_ZGVeN16" #v "_" #name "f"); \
  doubles4 name GPUARRAY_DETAIL_##v(doubles4) __asm__("_ZGVdN4" #v "_" #name);      \
  doubles8 name GPUARRAY_DETAIL_##v(doubles8) __asm__("_ZGVeN8" #v "_" #name);      \
  }                                                                                 \
  namespace op {                                                                    \
  struct operation;                                                                 \
  }                                                                                 \
  template <class T>                                                                \
    requires(for_types)                                                             \
  struct vector_routine<op::operation, T> {                                         \
    template <class Vector>                                                         \
    static constexpr Vector(*on) GPUARRAY_DETAIL_##v(Vector) = mvec::name;          \
    template <class... Ts>                                                          \
    static T plain(Ts... arguments) {                                               \
      return libm::name(arguments...);                                              \
    }                                                                               \
    using type = T;                                                                 \
  }
#define GPUARRAY_DETAIL_UNARY_ROUTINE(name) GPUARRAY_DETAIL_ROUTINE(name, name, v, is_floating<T>)

GPUARRAY_DETAIL_UNARY_ROUTINE(exp);
GPUARRAY_DETAIL_UNARY_ROUTINE(log);
GPUARRAY_DETAIL_ROUTINE(power, pow, vv, is_floating<T>);
// For `double` these two are the least accurate, and NumPy also keeps to the C library's.
GPUARRAY_DETAIL_ROUTINE(sin, sin, v, (is_same<T, float>));
GPUARRAY_DETAIL_ROUTINE(cos, cos, v, (is_same<T, float>));

#if __GLIBC_MINOR__ >= 35
GPUARRAY_DETAIL_UNARY_ROUTINE(exp2);
GPUARRAY_DETAIL_UNARY_ROUTINE(expm1);
GPUARRAY_DETAIL_UNARY_ROUTINE(log2);
GPUARRAY_DETAIL_UNARY_ROUTINE(log10);
GPUARRAY_DETAIL_UNARY_ROUTINE(log1p);
GPUARRAY_DETAIL_UNARY_ROUTINE(tan);
GPUARRAY_DETAIL_UNARY_ROUTINE(asin);
GPUARRAY_DETAIL_UNARY_ROUTINE(acos);
GPUARRAY_DETAIL_UNARY_ROUTINE(atan);
GPUARRAY_DETAIL_UNARY_ROUTINE(sinh);
GPUARRAY_DETAIL_UNARY_ROUTINE(cosh);
GPUARRAY_DETAIL_UNARY_ROUTINE(tanh);
GPUARRAY_DETAIL_UNARY_ROUTINE(asinh);
GPUARRAY_DETAIL_UNARY_ROUTINE(acosh);
GPUARRAY_DETAIL_UNARY_ROUTINE(atanh);
GPUARRAY_DETAIL_UNARY_ROUTINE(cbrt);
GPUARRAY_DETAIL_UNARY_ROUTINE(erf);
GPUARRAY_DETAIL_UNARY_ROUTINE(erfc);
GPUARRAY_DETAIL_ROUTINE(atan2, atan2, vv, is_floating<T>);
GPUARRAY_DETAIL_ROUTINE(hypot, hypot, vv, is_floating<T>);
#endif

// libmvec takes each underflow of `exp` aside, and a masked softmax is half underflows. So those
// get their 0 here. The lanes past the end repeat an element.
#define GPUARRAY_DETAIL_MAP(name, instructions)                                                  \
  template <bool IsExp, class T, class Vector, class... Second>                                  \
  struct name {                                                                                  \
    using function_type = Vector (*)(Vector, Second...);                                         \
    static constexpr int lanes = sizeof(Vector) / sizeof(T);                                     \
                                                                                                 \
    template <class... Rest>                                                                     \
    instructions static void run(function_type function, T* out, int count, const T* x,          \
                                 const Rest*... y) {                                             \
      int i = 0;                                                                                 \
      for (; i + lanes <= count; i += lanes) {                                                   \
        const Vector results = apply(function, whole(x + i), whole(y + i)...);                   \
        memcpy(out + i, &results, sizeof results);                                               \
      }                                                                                          \
      if (i == count) return;                                                                    \
      const Vector results = apply(function, part(x + i, count - i), part(y + i, count - i)...); \
      out[i] = results[0];                                                                       \
      for (int lane = 1; lane < count - i; ++lane) out[i + lane] = results[lane];                \
    }                                                                                            \
    instructions static GPUARRAY_DETAIL_ALWAYS_INLINE Vector whole(const T* x) {                 \
      Vector values;                                                                             \
      memcpy(&values, x, sizeof values);                                                         \
      return values;                                                                             \
    }                                                                                            \
    instructions static GPUARRAY_DETAIL_ALWAYS_INLINE Vector part(const T* x, int count) {       \
      Vector values = *x - Vector{};                                                             \
      for (int lane = 1; lane < count; ++lane) values[lane] = x[lane];                           \
      return values;                                                                             \
    }                                                                                            \
    instructions static GPUARRAY_DETAIL_ALWAYS_INLINE Vector apply(function_type function,       \
                                                                   Vector x, Second... y) {      \
      if constexpr (IsExp) {                                                                     \
        auto kept = ~(x < T{is_same<T, float> ? -104 : -746} - Vector{});                        \
        using bits = decltype(kept);                                                             \
        x = reinterpret_cast<Vector>(reinterpret_cast<bits>(x) & kept);                          \
        return reinterpret_cast<Vector>(reinterpret_cast<bits>(function(x)) & kept);             \
      } else {                                                                                   \
        return function(x, y...);                                                                \
      }                                                                                          \
    }                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUARRAY_DETAIL_MAP(avx2_map, __attribute__((target("avx2"))));
GPUARRAY_DETAIL_MAP(avx512_map, GPUARRAY_DETAIL_AVX512);

/// The function for AVX-512. The library's own `pow`, and its `sinh` and `tanh` of `double`, take
/// about twice as long as these.
template <class Op, class T, class Vector>
inline constexpr auto widest_routine = vector_routine<Op, T>::template on<Vector>;
template <class T, class Vector>
inline constexpr auto widest_routine<op::power, T, Vector> = vector_exponentials<T, Vector>::pow;
#if __GLIBC_MINOR__ >= 35
template <class Vector>
inline constexpr auto widest_routine<op::sinh, double, Vector> =
    vector_exponentials<double, Vector>::sinh;
template <class Vector>
inline constexpr auto widest_routine<op::tanh, double, Vector> =
    vector_exponentials<double, Vector>::tanh;
#endif

template <class Op, class T, class... Rest>
GPUARRAY_DETAIL_NOINLINE void map_by_library(T* out, int count, const T* x, const Rest*... y) {
  using routine = vector_routine<Op, T>;
  using narrow = conditional_t<is_same<T, float>, mvec::floats8, mvec::doubles4>;
  using wide = conditional_t<is_same<T, float>, mvec::floats16, mvec::doubles8>;
  constexpr bool is_exp = is_same<Op, op::exp>;
  switch (host_vectors()) {
    case vector_set::avx512:
      return avx512_map<is_exp, T, wide, conditional_t<true, wide, Rest>...>::run(
          widest_routine<Op, T, wide>, out, count, x, y...);
    case vector_set::avx2:
      return avx2_map<is_exp, T, narrow, conditional_t<true, narrow, Rest>...>::run(
          routine::template on<narrow>, out, count, x, y...);
    case vector_set::plain:
      for (int i = 0; i < count; ++i) out[i] = routine::plain(x[i], y[i]...);
  }
}

namespace op {
struct cbrt;
struct exp2;
struct log2;
struct log10;
}  // namespace op

/// Whether a result is within the library's error of a number with few digits.
template <class T>
GPUARRAY_DETAIL_ALWAYS_INLINE bool may_be_exact(T result) {
  constexpr uint32 last_digits = is_same<T, float> ? 0x7fff : 0xffffffff;
  constexpr uint32 error = 4;
  return ((static_cast<uint32>(bit_cast<wrapping_t<T>>(result)) + error) & last_digits) <=
         2 * error;
}

/// Whether a power is the exponential of a finite product.
GPUARRAY_DETAIL_ALWAYS_INLINE bool is_plain_power(float x, float y) {
  return (int{x > 0} & int{x <= real_max<float>} & int{without_sign(y) <= real_max<float>}) != 0;
}

/// `Op` of 1 to `Most` elements. `out` may be an input.
template <class Op, int Most, class T, class... Rest>
GPUARRAY_DETAIL_ALWAYS_INLINE void map_vector_routine(T* out, int count, const T* x,
                                                      const Rest*... y) {
  using routine = vector_routine<Op, T>;
  if (count < 1) return;  // or g++ warns that the arrays below are not set
  if constexpr (is_one_of<Op, op::cbrt, op::log10>) {
    // These two can miss an exact result, as in `cbrt(27)` and `log10(1000)`.
    T results[Most];
    map_by_library<Op>(results, count, x);
    int doubts = 0;
    for (int i = 0; i < count; ++i) doubts |= int{may_be_exact(results[i])};
    for (int i = 0; doubts != 0 && i < count; ++i) {
      if (may_be_exact(results[i])) results[i] = routine::plain(x[i]);
    }
    for (int i = 0; i < count; ++i) out[i] = results[i];
  } else if constexpr (is_same<Op, op::power> && is_same<T, float> &&
                       has_vector_routine<op::log2, T>) {
    // A logarithm and an exponential in `double` are faster than the library's power.
    if (host_vectors() != vector_set::avx2) return map_by_library<Op>(out, count, x, y...);
    const float* exponents = (y, ...);
    double wide[Most];
    int doubts = 0;
    for (int i = 0; i < count; ++i) {
      const bool is_plain = is_plain_power(x[i], exponents[i]);
      wide[i] = is_plain ? x[i] : 1.0F;
      doubts |= int{!is_plain};
    }
    map_by_library<op::log2>(wide, count, wide);
    for (int i = 0; i < count; ++i) wide[i] *= exponents[i];
    map_by_library<op::exp2>(wide, count, wide);
    for (int i = 0; doubts != 0 && i < count; ++i) {
      if (!is_plain_power(x[i], exponents[i])) wide[i] = routine::plain(x[i], exponents[i]);
    }
    for (int i = 0; i < count; ++i) out[i] = static_cast<float>(wide[i]);
  } else {
    map_by_library<Op>(out, count, x, y...);
  }
}

template <class Op, class T, class... Rest>
GPUARRAY_FN T by_vector_routine(T x, Rest... y) {
  T result;
  map_vector_routine<Op, 1>(&result, 1, &x, &y...);
  return result;
}

#undef GPUARRAY_DETAIL_v
#undef GPUARRAY_DETAIL_vv
#undef GPUARRAY_DETAIL_ROUTINE
#undef GPUARRAY_DETAIL_UNARY_ROUTINE
#undef GPUARRAY_DETAIL_MAP

#endif

}  // namespace gpuarray::detail
