// How a CPU loop is compiled: vectorised, and on x86-64 a second time for AVX2.
#pragma once

#include <gpuarray/kernel/access.hpp>
#include <gpuarray/kernel/host_vectors.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// CPU_LOOP: vectorise whatever the caller's -O level is, never contract a product and a sum, and
// store only what the source stores, even after -Ofast. Partial redundancy elimination would make
// choices among bools, which do not vectorise.
//
// KEEP_OPTIONS: a function with no real number of its own would take the floating-point options of
// what it inlines.
//
// JOINS_LOOP: g++ inlines across different options only by flattening, and then only functions
// that it has not cloned. Code that is not always inlined, such as a user's functor, enters a loop
// through a function with this mark.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !defined(__CUDA_ARCH__)
#define GPUARRAY_DETAIL_JOINS_LOOP inline __attribute__((flatten, noclone))
#define GPUARRAY_DETAIL_CPU_LOOP                                                        \
  __attribute__((flatten, noclone,                                                      \
                 optimize("O3", "fp-contract=off", "no-math-errno", "no-trapping-math", \
                          "no-allow-store-data-races", "no-tree-pre")))
#define GPUARRAY_DETAIL_KEEP_OPTIONS      \
  [[maybe_unused]] float own_real_number; \
  asm volatile("" : "=r"(own_real_number))
#else
#if defined(__clang__) && defined(__OPTIMIZE__)
#define GPUARRAY_DETAIL_JOINS_LOOP GPUARRAY_DETAIL_ALWAYS_INLINE __attribute__((flatten))
#else
#define GPUARRAY_DETAIL_JOINS_LOOP GPUARRAY_DETAIL_ALWAYS_INLINE
#endif
#define GPUARRAY_DETAIL_CPU_LOOP
#define GPUARRAY_DETAIL_KEEP_OPTIONS static_assert(true)
#endif

// Without FMA, so that both copies of a loop give the same bits.
#if defined(GPUARRAY_DETAIL_CHOOSES_VECTORS) && defined(__OPTIMIZE__)
#define GPUARRAY_DETAIL_AVX2_LOOP GPUARRAY_DETAIL_CPU_LOOP __attribute__((flatten, target("avx2")))
#endif

// An output is either apart from an input or exactly on it, so iterations are independent.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__CUDA_ARCH__)
#define GPUARRAY_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#else
#define GPUARRAY_DETAIL_INDEPENDENT
#endif

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__SANITIZE_ADDRESS__)
#define GPUARRAY_DETAIL_UNROLL_4 _Pragma("GCC unroll 4")
#else
#define GPUARRAY_DETAIL_UNROLL_4
#endif

namespace gpuarray::detail {

template <class T>
struct plain_slot {
  T value;
};

/// Room for a `T` in a loop. g++ vectorises no access to a number in a `slot`, which is a union.
template <class T>
using loop_slot = conditional_t<std::is_arithmetic_v<T>, plain_slot<T>, slot<T>>;

/// Asks for the memory some way past these bytes, which would stand idle while they are computed.
GPUARRAY_DETAIL_ALWAYS_INLINE void prefetch_past([[maybe_unused]] const void* first,
                                                 [[maybe_unused]] std::size_t bytes,
                                                 [[maybe_unused]] std::int64_t distance = 2048) {
#if defined(__OPTIMIZE__)
  constexpr std::size_t cache_line = 64;
  const std::uintptr_t ahead =
      reinterpret_cast<std::uintptr_t>(first) + static_cast<std::uintptr_t>(distance);
  for (std::size_t done = 0; done < bytes; done += cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array
    prefetch(reinterpret_cast<const void*>(ahead + done));
  }
#endif
}

template <class Body>
GPUARRAY_DETAIL_JOINS_LOOP auto join_loop(const Body& body) {
  return body();
}

template <class Body>
GPUARRAY_DETAIL_CPU_LOOP auto run_plain(Body body) {
  GPUARRAY_DETAIL_KEEP_OPTIONS;
  return join_loop(body);
}

#if defined(GPUARRAY_DETAIL_AVX2_LOOP)
template <class Body>
GPUARRAY_DETAIL_AVX2_LOOP auto run_by_avx2(Body body) {
  GPUARRAY_DETAIL_KEEP_OPTIONS;
  return join_loop(body);
}

/// Where the flags already ask for AVX2, a loop's other copy is dropped.
GPUARRAY_DETAIL_ALWAYS_INLINE bool has_avx2() {
#if defined(__AVX2__)
  return true;
#else
  return host_vectors() != vector_set::plain;
#endif
}
#endif

/// Calls the copy of `body` that suits the processor. It should capture by value, which tells the
/// compiler that no store changes what it captured.
template <class Body>
auto vectorised(Body body) {
#if defined(GPUARRAY_DETAIL_AVX2_LOOP)
  if (has_avx2()) return run_by_avx2(body);
#endif
  return run_plain(body);
}

}  // namespace gpuarray::detail
