// What is written for NVRTC, and that it compiles for every operation, reducer and element type.
#include <gpuarray/backend/gpu/nvrtc/formula_kernels.hpp>
#include <gpuarray/eval/operands.hpp>
#include <gpuarray/gpuarray.hpp>
#include <gpuarray/random.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace ga = gpuarray;
namespace detail = gpuarray::detail;
using Catch::Matchers::ContainsSubstring;

namespace {

using detail::kernel_kind;

/// A kernel's program, merged as its first use on a GPU would have it.
template <class Family>
detail::program program_of(const void* part, std::span<const detail::plan_operand> inputs,
                           kernel_kind kind) {
  const detail::part_value parts[] = {{part}};
  return detail::formula_kernels(detail::family_facts_of<Family>, {parts, inputs}, true)
      .source(kind, 0);
}

template <class Term>
detail::program source_of(const ga::expression<Term>& values,
                          kernel_kind kind = kernel_kind::packed) {
  using outputs = decltype([]<class... Ts>(const detail::results<Ts...>*) {
    return detail::type_list<Ts...>{};
  }(static_cast<const typename Term::type*>(nullptr)));
  const auto& built = detail::access::tree(values);
  const detail::plan loops = detail::make_plan(built.whole.extents, {}, built.inputs);
  return program_of<detail::elementwise_family<outputs, typename Term::term>>(&built.term,
                                                                              loops.inputs(), kind);
}

/// For a GPU that is newer than NVRTC, so that the code is PTX and can be read.
std::string ptx_of(detail::program input) {
  const std::size_t assertion = input.source.find("static_assert(sizeof(");
  input.source.erase(assertion, input.source.find('\n', assertion) - assertion);
  return detail::code_for(input, 990).image;
}

template <class... Xs>
std::string ptx_for(const Xs&... xs) {
  return ptx_of(source_of(detail::as_results(xs...)));
}

int count_in(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

template <class T>
ga::gpu_array<T> some() {
  return ga::empty<T>({5});
}

struct point {
  double x;
};

}  // namespace

#define CHECK_COMPILES(...) CHECK_THAT(ptx_for(__VA_ARGS__), ContainsSubstring(".entry"))

TEST_CASE("types are spelled as they state, and a user's struct as its bytes") {
  const auto text_of = [](const auto& values) {
    return source_of(detail::as_results(values)).source;
  };
  CHECK_THAT(text_of(some<unsigned long long>() + 1),
             ContainsSubstring("array_arg<unsigned long long>"));
  CHECK_THAT(text_of(-some<signed char>()), ContainsSubstring("array_arg<signed char>"));
  CHECK_THAT(text_of(where(some<bool>(), some<point>(), some<point>())),
             ContainsSubstring("array_arg<opaque_item<8, 8>>") && !ContainsSubstring("point"));
}

TEST_CASE("a kernel includes only the headers that its operations state") {
  CHECK_THAT(source_of(detail::as_results(exp(some<float>()))).source,
             ContainsSubstring("ops/math.hpp"));
  CHECK_THAT(source_of(detail::as_results(-some<float>())).source,
             !ContainsSubstring("ops/math.hpp"));
}

TEST_CASE("a user's code is refused with the fix") {
  const auto x = some<float>();
  CHECK_THROWS_WITH(source_of(detail::as_results(ga::vectorize([](float v) { return v; })(x))),
                    ContainsSubstring("nvcc"));
  CHECK_THROWS_WITH(source_of(detail::as_results(ga::vectorize(std::plus<float>{})(x, x))),
                    ContainsSubstring("nvcc"));
}

TEST_CASE("repeats are written once, and only repeats") {
  const auto x = some<float>();
  const auto y = some<float>();
  const auto times_in = [](const auto& values, const std::string& part) {
    return count_in(source_of(detail::as_results(values)).source, part);
  };
  CHECK(times_in(x * x * x + y, ".template eval") == 2);
  CHECK(times_in(x * flip(x), ".template eval") == 2);
  CHECK(times_in(exp(x + 2) * exp(x + 2) - exp(x + 2), "op::exp") == 1);
  CHECK(times_in(exp(x + 2) * exp(x + 3) - exp(y + 2), "op::exp") == 3);
  CHECK(times_in(exp(x * 0.0) + exp(x * -0.0), "op::exp") == 2);
  // Equal scalars alone stay apart, so that changing one needs no other kernel.
  CHECK(source_of(detail::as_results(2 * x + 2 * y)).source ==
        source_of(detail::as_results(2 * x + 3 * y)).source);
}

TEST_CASE("a*x + y is not contracted, and moves 16 bytes at a time") {
  CHECK_THAT(ptx_for(3 * some<float>() + some<float>()), ContainsSubstring("mul.rn.f32") &&
                                                             ContainsSubstring("add.rn.f32") &&
                                                             ContainsSubstring(".v4."));
}

TEMPLATE_TEST_CASE("the integer operations compile", "", std::int8_t, std::uint64_t) {
  const auto x = some<TestType>();
  const auto y = some<TestType>();
  CHECK_COMPILES(-x, ~x, abs(x), sign(x), bitwise_count(x), pow(x, 5), clip(x, -300, 5), x - y,
                 x & y, x | y, x ^ y, x << y, x >> y, x / y, x % y, floor_divide(x, y), fmod(x, y),
                 gcd(x, y), lcm(x, y), pow(x, y), x < some<std::int64_t>(), x == 300,
                 logical_xor(x, y), logical_and(x, y), logical_or(x, y));
}

TEMPLATE_TEST_CASE("the real operations compile", "", ga::float16, double) {
  const auto x = some<TestType>();
  const auto y = some<TestType>();
  CHECK_COMPILES(x % y, floor_divide(x, y), nextafter(x, y), floor(x), ceil(x), trunc(x),
                 ldexp(x, -3), pow(x, 0.5), x != y, x > y, x <= y, minimum(x, y), fmin(x, y),
                 fmax(x, y), copysign(x, y), heaviside(x, y), where(x, y, 7), isinf(x), isposinf(x),
                 isneginf(x), signbit(x), logical_not(x), reciprocal(x), spacing(x), round(x, 1),
                 deg2rad(x), rad2deg(x), cbrt(x), erf(x), erfc(x), sinc(x), arctan2(x, y),
                 hypot(x, y), logaddexp(x, y), logaddexp2(x, y), fma(x, y, x), pow<3>(x),
                 x.template astype<ga::bfloat16>(), x.template astype<std::uint16_t>());
}

TEMPLATE_TEST_CASE("the analytic operations compile", "", float, std::complex<double>) {
  const auto x = some<TestType>();
  const auto y = some<TestType>();
  CHECK_COMPILES(x * y, x / y, x >= y, maximum(x, y), isclose(x, y), square(x), conj(x), rint(x),
                 nan_to_num(x), isnan(x), isfinite(x), pow(x, y), exp(x), exp2(x), expm1(x), log(x),
                 log2(x), log10(x), log1p(x), sin(x), cos(x), tan(x), arcsin(x), arccos(x),
                 arctan(x), sinh(x), cosh(x), tanh(x), arcsinh(x), arccosh(x), arctanh(x), sqrt(x),
                 angle(x), real(x), imag(x));
}

TEST_CASE("draws, positions and a user's struct compile") {
  ga::random::generator random(1);
  const auto chosen = where(some<bool>(), some<point>(), some<point>());
  const auto all = detail::as_results(random.normal<float>(0, 1, {5}), random.integers(0, 9, {5}),
                                      tril(ga::empty<int>({5, 5})), chosen);
  CHECK_THAT(ptx_of(source_of(all, kernel_kind::strided)), ContainsSubstring(".entry"));
}

template <class Wide>
using in_floats = detail::reducer::in_floats<Wide, true>;

TEMPLATE_TEST_CASE("both kernels of the reducers compile", "",
                   (in_floats<detail::reducer::sum<ga::complex<float>, ga::complex<float>>>),
                   (detail::reducer::product<short, long long>),
                   in_floats<detail::reducer::norm<float>>, detail::reducer::nan_mean<double>,
                   (in_floats<detail::reducer::variance<float, true>>),
                   (detail::reducer::extremum<bool, true, false>),
                   (detail::reducer::arg_extremum<double, false, true>)) {
  using term = detail::array_arg<typename TestType::input>;
  using out = typename TestType::result;
  const detail::reduction_term<TestType, term> work{};
  const detail::plan_operand input[1]{};
  using family = detail::reduction_family<out, TestType, term, true>;
  CHECK_THAT(ptx_of(program_of<family>(&work, input, kernel_kind::short_reduce)),
             ContainsSubstring(".entry"));
  CHECK_THAT(ptx_of(program_of<family>(&work, input, kernel_kind::reduce)),
             ContainsSubstring(".entry"));
}
