// Calls that fit no overload, with what to write instead of the compiler's list of candidates.
#pragma once

#include <gpuarray/array/mistakes.hpp>
#include <gpuarray/core/shape.hpp>

#include <iosfwd>

namespace gpuarray {

// `class = void` stands for the `float` of `zeros<float>`.

// `zeros<float>` alone has to name one function, so that it can be passed on.
#define GPUARRAY_DETAIL_MAKER(name)                                                           \
  GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "put {2, 3} in braces: " #name "<float>({2, 3})") \
  void name(integer_like auto, integer_like auto, ...) GPUARRAY_DETAIL_DELETED;               \
  GPUARRAY_DETAIL_MISTAKE("write " #name "<float>({2, 3}), with the element type")            \
  void name(detail::number_list, ...) GPUARRAY_DETAIL_DELETED;                                \
  GPUARRAY_DETAIL_MISTAKE("write " #name "<float>(shape), with the element type")             \
  void name(...) GPUARRAY_DETAIL_DELETED
GPUARRAY_DETAIL_MAKER(empty);
GPUARRAY_DETAIL_MAKER(zeros);
GPUARRAY_DETAIL_MAKER(ones);
GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "use full({2, 3}, x)")
void full(...) GPUARRAY_DETAIL_DELETED;

GPUARRAY_DETAIL_MISTAKE_FOR(class = void,
                            "pass a host range, or a typed pointer and a shape; for one number "
                            "write ga::full({}, x), and for an array a.copy() or a.to(device)")
void to_gpu(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE(
    "write to_gpu<float>({1, 2.5}) for numbers of mixed types; for more than three axes, pass a "
    "flat list and a shape")
void to_gpu(detail::number_list) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE(
    "write to_gpu<float>({1, 2.5}, {2, 1}): the type, a flat list and the shape")
void to_gpu(detail::number_list, const shape&) GPUARRAY_DETAIL_DELETED;

#define GPUARRAY_DETAIL_REDUCES(name, options)                                            \
  GPUARRAY_DETAIL_MISTAKE_FOR(class = void,                                               \
                              "write " #name "(a), or with axes " #name "(a, 1, " options \
                              "ga::keepdims); copy host data with to_gpu")                \
  void name(...) GPUARRAY_DETAIL_DELETED
GPUARRAY_DETAIL_REDUCES(all, "");
GPUARRAY_DETAIL_REDUCES(any, "");
GPUARRAY_DETAIL_REDUCES(argmax, "");
GPUARRAY_DETAIL_REDUCES(argmin, "");
GPUARRAY_DETAIL_REDUCES(count_nonzero, "");
GPUARRAY_DETAIL_REDUCES(max, "");
GPUARRAY_DETAIL_REDUCES(mean, "");
GPUARRAY_DETAIL_REDUCES(min, "");
GPUARRAY_DETAIL_REDUCES(nanmax, "");
GPUARRAY_DETAIL_REDUCES(nanmean, "");
GPUARRAY_DETAIL_REDUCES(nanmin, "");
GPUARRAY_DETAIL_REDUCES(nansum, "");
GPUARRAY_DETAIL_REDUCES(prod, "");
GPUARRAY_DETAIL_REDUCES(sum, "");
GPUARRAY_DETAIL_REDUCES(stddev, "ga::ddof(1), ");
GPUARRAY_DETAIL_REDUCES(var, "ga::ddof(1), ");

GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "pass two arrays; copy host data with to_gpu")
void array_equal(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "put {a, b} in braces: concatenate({a, b}, axis)")
void concatenate(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "pass two arrays; copy host data with to_gpu")
void dot(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(class = void,
                            "use a ga::pad_mode: pad(a, 1, ga::pad_mode::edge), or pad(a, 1, "
                            "ga::pad_mode::constant, value)")
void pad(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(class = void, "put {a, b} in braces: stack({a, b}, axis)")
void stack(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(class = void,
                            "pass an integer array as indices: take(a, ga::to_gpu({0, 2}), axis)")
void take(...) GPUARRAY_DETAIL_DELETED;
GPUARRAY_DETAIL_MISTAKE_FOR(
    class = void,
    "write where(c, x, y); for the indices, write nonzero(c), from <gpuarray/algorithm.hpp>")
void where(...) GPUARRAY_DETAIL_DELETED;

#define GPUARRAY_DETAIL_UPDATES_NUMBER(symbol)                                               \
  GPUARRAY_DETAIL_MISTAKE("write x.item(), which waits for the device and gives the number") \
  void operator symbol(detail::sealed::any_number, detail::sealed::any_array)                \
      GPUARRAY_DETAIL_DELETED
GPUARRAY_DETAIL_UPDATES_NUMBER(+=);
GPUARRAY_DETAIL_UPDATES_NUMBER(-=);
GPUARRAY_DETAIL_UPDATES_NUMBER(*=);
GPUARRAY_DETAIL_UPDATES_NUMBER(/=);

#undef GPUARRAY_DETAIL_MAKER
#undef GPUARRAY_DETAIL_REDUCES
#undef GPUARRAY_DETAIL_UPDATES_NUMBER

// It takes the base, so that a user's own operator is the better match.
GPUARRAY_DETAIL_MISTAKE_FOR(
    class Traits,
    "loop over a.get() to print structs; pass an expression with several results to ga::eval")
void operator<<(std::basic_ostream<char, Traits>&,
                const detail::sealed::mistaken_members&) GPUARRAY_DETAIL_DELETED;

}  // namespace gpuarray
