// Operators, comparisons, rounding and conversions.
#include "row.hpp"

#include <span>
#include <tuple>

namespace bench::cpu {
namespace {

template <class T>
void add_commonest(const table<T>& to) {
  ROW(x + y);
  ROW(x * y);
  ROW(x < y);
  ROW(maximum(x, y));
  ROW(where(b, x, y));
}

template <class T>
void add_real(const table<T>& to) {
  add_commonest(to);
  ROW(x / y);
  ROW(x % p);
  ROW(abs(x));
  ROW(sign(x));
  ROW(pow(x, 2));
  ROW(floor(x));
  ROW(rint(x));
  ROW(isnan(x));
  ROW(isfinite(x));
  ROW(signbit(x));
  ROW(fmin(x, y));
  ROW(clip(x, -1, 1));
  ROW_AS("x.astype(int32)", x.template astype<i32>());
  ROW_AS("x.astype(int64)", x.template astype<i64>());
  ROW_AS("x.astype(float16)", x.template astype<f16>());
  ROW_AS("frexp(x)[0]", std::get<0>(ga::eval(frexp(x))));
}

template <class T>
void add_integer(const table<T>& to) {
  add_commonest(to);
  ROW(x / p);
  ROW(x % p);
  ROW(floor_divide(x, 7));
  ROW(x >> 3);
  ROW(bitwise_count(x));
  ROW_AS("x.astype(float32)", x.template astype<f32>());
}

void add_floats(const table<f32>& to) {
  add_real(to);
  ROW(3 * x + y);
  ROW(floor_divide(x, p));
  ROW(fmod(x, p));
  ROW(round(x, 2));
  ROW(copysign(x, y));
  ROW(nextafter(x, y));
  ROW(spacing(x));
  ROW(heaviside(x, y));
  ROW(isclose(x, y));
  ROW(nan_to_num(x));
  ROW(ldexp(x, 3));
  ROW_AS("modf(x)[0]", std::get<0>(ga::eval(modf(x))));
  ROW_AS("x.astype(float64)", x.template astype<f64>());
  ROW_AS("x[::2] + y[::2]", x(ga::slice(0, ga::none, 2)) + y(ga::slice(0, ga::none, 2)));
  ROW_AS("x[::-1] + y", flip(x) + y);
  ROW_AS("wide - wide[0]", wide - wide(0));
  ROW_AS("wide - wide[:, :1]", wide - wide(ga::every, ga::slice(0, 1)));
  ROW_AS("narrow - narrow[:, :1]", narrow - narrow(ga::every, ga::slice(0, 1)));
  ROW_AS("array(p) ** 5",
         pow(ga::to_gpu(std::span(p.const_data(), static_cast<std::size_t>(p.size()))), 5).get());
}

template <class T>
void add_narrow(const table<T>& to) {
  ROW(floor_divide(x, 7));
  ROW(x >> 3);
  ROW(x >> p);
}

void add_ints(const table<i32>& to) {
  add_integer(to);
  ROW(gcd(x, p));
  ROW(pow(p, 3));
  ROW(x << p);
  ROW(b & ~b);
}

template <class T>
void add_complex(const table<T>& to) {
  ROW(x * y);
  ROW(x / y);
  ROW(conj(x));
}

void add_halves(const table<f16>& to) {
  ROW(x + y);
  ROW(x < y);
  ROW_AS("x.astype(float32)", x.template astype<f32>());
}

}  // namespace

void add_arithmetic() {
  add_floats({"arithmetic", "f32"});
  add_real(table<f64>{"arithmetic", "f64"});
  add_halves({"arithmetic", "f16"});
  add_integer(table<u8>{"arithmetic", "u8"});
  add_narrow(table<i8>{"arithmetic", "i8"});
  add_narrow(table<i16>{"arithmetic", "i16"});
  add_ints({"arithmetic", "i32"});
  add_integer(table<i64>{"arithmetic", "i64"});
  add_complex(table<c64>{"arithmetic", "c64"});
  add_complex(table<c128>{"arithmetic", "c128"});
}

}  // namespace bench::cpu
