// What NumPy's arrays and C++'s containers have and these do not, with what to write instead.
//
// A valid program has to keep its overloads, so no conversion here is implicit. Even a deleted one
// to `float` would make `f(a, 2)` ambiguous between `f(float, int)` and `f(gpu_array, long)`.
#pragma once

#include <gpuarray/array/host_range.hpp>
#include <gpuarray/core/mistake.hpp>
#include <gpuarray/core/scalar.hpp>

#include <initializer_list>
#include <type_traits>

namespace gpuarray::detail {
namespace absent {

/// Leads unqualified calls with an array to ops/absent.hpp.
struct detail_lookup_base_for_absent {};

}  // namespace absent

namespace sealed {

/// A part of a braced list of any numbers.
struct listed_number {
  // NOLINTBEGIN(google-explicit-constructor)
  template <scalar_like Number>
  listed_number(Number /*value*/) {}
  listed_number(std::initializer_list<listed_number> /*row*/) {}
  // NOLINTEND(google-explicit-constructor)
};

template <class T>
concept number_but_bool = scalar_like<T> && !is_same<T, bool>;

#define GPUARRAY_DETAIL_FREE(name)                                                   \
  GPUARRAY_DETAIL_MISTAKE("write " #name "(a, ...): it is a function, not a member") \
  void name(...) const GPUARRAY_DETAIL_DELETED

/// It is no template, so that a statement's many types of expression do not each pay for it.
struct mistaken_members : absent::detail_lookup_base_for_absent {
  GPUARRAY_DETAIL_FREE(all);
  GPUARRAY_DETAIL_FREE(any);
  GPUARRAY_DETAIL_FREE(argmax);
  GPUARRAY_DETAIL_FREE(argmin);
  GPUARRAY_DETAIL_FREE(argpartition);
  GPUARRAY_DETAIL_FREE(argsort);
  GPUARRAY_DETAIL_FREE(clip);
  GPUARRAY_DETAIL_FREE(conj);
  GPUARRAY_DETAIL_FREE(conjugate);
  GPUARRAY_DETAIL_FREE(cumprod);
  GPUARRAY_DETAIL_FREE(cumsum);
  GPUARRAY_DETAIL_FREE(diagonal);
  GPUARRAY_DETAIL_FREE(dot);
  GPUARRAY_DETAIL_FREE(imag);
  GPUARRAY_DETAIL_FREE(max);
  GPUARRAY_DETAIL_FREE(mean);
  GPUARRAY_DETAIL_FREE(min);
  GPUARRAY_DETAIL_FREE(nonzero);
  GPUARRAY_DETAIL_FREE(prod);
  GPUARRAY_DETAIL_FREE(put);
  GPUARRAY_DETAIL_FREE(real);
  GPUARRAY_DETAIL_FREE(repeat);
  GPUARRAY_DETAIL_FREE(round);
  GPUARRAY_DETAIL_FREE(searchsorted);
  GPUARRAY_DETAIL_FREE(squeeze);
  GPUARRAY_DETAIL_FREE(sum);
  GPUARRAY_DETAIL_FREE(swapaxes);
  GPUARRAY_DETAIL_FREE(take);
  GPUARRAY_DETAIL_FREE(trace);
  GPUARRAY_DETAIL_FREE(var);

  GPUARRAY_DETAIL_MISTAKE("write a(i, j); a(i, j).item() is a number")
  void at(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("loop over a.get(), which waits for the device and copies to the host")
  const int* begin(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("loop over a.get(), which waits for the device and copies to the host")
  const int* end(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("write a.ravel(), or a.copy().ravel() for new memory")
  void flatten(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("use a.reshape(shape), or make a new array")
  void resize(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("write a = sort(a)")
  void sort(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("write stddev(a, ...)")
  void std(...) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("write a.get(), which converts to a std::vector")
  void tolist(...) const GPUARRAY_DETAIL_DELETED;

  // Only an attribute can explain a name that is not called.
#if (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)) && !defined(__NVCC__)
  enum {
    T __attribute__((unavailable("gpuarray: write a.transpose()"))),
    dtype __attribute__((unavailable("gpuarray: use the member type value_type"))),
    flat __attribute__((unavailable("gpuarray: write a.ravel()"))),
    gpudata __attribute__((unavailable("gpuarray: write a.data()"))),
    itemsize __attribute__((unavailable("gpuarray: use sizeof of value_type"))),
    ptr __attribute__((unavailable("gpuarray: write a.data()"))),
  };
#else
  GPUARRAY_DETAIL_MISTAKE("write a.transpose()")
  void T() const GPUARRAY_DETAIL_DELETED;
#endif

  GPUARRAY_DETAIL_MISTAKE_FOR(class Index,
                              "write a(i, j), with parentheses; a(i, j).item() is a number")
  void operator[](const Index&) const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE("write pow(a, b): C++ reads a**b as a * (*b)")
  void operator*() const GPUARRAY_DETAIL_DELETED;
  GPUARRAY_DETAIL_MISTAKE_FOR(number_but_bool Number,
                              "write x.item(), which waits for the device and gives the number")
  explicit operator Number() const GPUARRAY_DETAIL_DELETED;
};

#undef GPUARRAY_DETAIL_FREE

// NOLINTBEGIN(google-explicit-constructor): by a conversion, they lose to any overload of a user's
struct any_number {
  template <scalar_like Number>
  any_number(Number& /*variable*/) {}
};
struct any_array {
  any_array(const mistaken_members& /*array*/) {}
};
// NOLINTEND(google-explicit-constructor)

}  // namespace sealed

/// As a base that depends on `T`, so that its members hide no name in the class.
template <class T>
using mistaken_members_t = std::conditional_t<true, sealed::mistaken_members, T>;

/// The declared result of what is often taken for a number. The error for `float v = sum(a)` quotes
/// this name. g++ forgets it behind `auto`.
template <class Array>
using call_item_for_a_number = Array;

using number_list = std::initializer_list<sealed::listed_number>;

/// What a container's constructor would take: a size, a shape or values.
template <class X>
concept host_argument = builtin_number<X> || host_range<const X>;
template <class U, class T>
concept other_element = !same_element<T, U>;

}  // namespace gpuarray::detail

// Constructors and overloads, which have to be members of `gpu_array<T>` itself.
// NOLINTBEGIN(google-explicit-constructor)
#define GPUARRAY_DETAIL_ARRAY_MISTAKES                                                             \
  GPUARRAY_DETAIL_MISTAKE("use to_gpu or zeros: ga::to_gpu({1.f, 2.f}), ga::zeros<float>({2, 3})") \
  gpu_array(detail::number_list) GPUARRAY_DETAIL_DELETED;                                          \
  GPUARRAY_DETAIL_MISTAKE_FOR(detail::host_argument Argument,                                      \
                              "use to_gpu or zeros: ga::to_gpu(values), ga::zeros<float>(shape)")  \
  explicit gpu_array(const Argument&) GPUARRAY_DETAIL_DELETED;                                     \
  GPUARRAY_DETAIL_MISTAKE_FOR(detail::other_element<T> Other,                                      \
                              "write a.astype<T>(), since the element types differ")               \
  explicit gpu_array(const gpu_array<Other>&) GPUARRAY_DETAIL_DELETED;                             \
  GPUARRAY_DETAIL_MISTAKE(                                                                         \
      "pass a std::span of the array's element type: a.get(std::span(pointer, count))")            \
  void get(...) const GPUARRAY_DETAIL_DELETED;                                                     \
  GPUARRAY_DETAIL_MISTAKE(                                                                         \
      "pass a std::span or another range on the host; for a number or an array, write "            \
      "ga::assign(a, x)")                                                                          \
  void set(...) const& GPUARRAY_DETAIL_DELETED;                                                    \
  GPUARRAY_DETAIL_MISTAKE(                                                                         \
      "write a(ga::to_gpu({0, 2})) for a list of indices, a(0, 2) for one element, or "            \
      "a(ga::slice(0, 2)) for a range")                                                            \
  void operator()(detail::number_list, ...) const GPUARRAY_DETAIL_DELETED
// NOLINTEND(google-explicit-constructor)
