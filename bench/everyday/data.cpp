#include "data.hpp"

#include <gpuarray/algorithm.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <type_traits>

namespace everyday {
namespace {

using doubles = ga::gpu_array<double>;

template <class T>
constexpr bool is_complex = ga::complex_handle<ga::gpu_array<T>>;

template <class Visit>
void for_each_type(const Visit& visit) {
  visit("bool", bool{});
  visit("uint8", std::uint8_t{});
  visit("int16", std::int16_t{});
  visit("int32", std::int32_t{});
  visit("int64", std::int64_t{});
  visit("uint64", std::uint64_t{});
  visit("float16", ga::float16{});
  visit("bfloat16", ga::bfloat16{});
  visit("float32", float{});
  visit("float64", double{});
  visit("complex64", std::complex<float>{});
  visit("complex128", std::complex<double>{});
}

/// A bijection of 32 bits, applied to each index.
ga::gpu_array<std::int64_t> scrambled(std::int64_t count, std::int64_t salt) {
  constexpr std::int64_t word = 0xFFFFFFFF;
  ga::gpu_array<std::int64_t> bits = ga::arange<std::int64_t>(salt, salt + count);
  const auto mix = [&](std::int64_t shift, std::int64_t factor) {
    assign(bits, ((bits ^ (bits >> shift)) * factor) & word);
  };
  mix(32, 0x2C1B3C6D);
  mix(15, 0x297A2D39);
  mix(13, 0x2C1B3C6D);
  mix(16, 1);
  return bits;
}

doubles values(const input_spec& spec, std::int64_t count, std::int64_t salt) {
  const auto bits = scrambled(count, salt);
  if (spec.pattern == "permutation") return argsort(bits).astype<double>();
  doubles unit = bits.astype<double>() * 0x1p-32;
  if (spec.pattern == "ascending") {
    assign(unit, ga::arange<double>(static_cast<double>(count)) * (1 / static_cast<double>(count)));
  }
  if (spec.pattern == "skewed") assign(unit, square(square(square(unit))));
  if (spec.dtype == "bool") return where(unit < spec.high, 1.0, 0.0);
  unit *= spec.high - spec.low;
  if (spec.dtype.find("int") != std::string::npos) assign(unit, floor(unit));
  unit += spec.low;
  if (spec.pattern == "nans")
    copyto(unit, std::numeric_limits<double>::quiet_NaN(), bits % 16 == 0);
  if (spec.pattern == "dominant") {
    const std::int64_t side = spec.extents[spec.extents.size() - 1];
    const doubles matrices = unit.reshape({-1, side, side, spec.dtype[0] == 'c' ? 2 : 1});
    assign(matrices, matrices + static_cast<double>(side) * ga::eye(side).reshape({side, side, 1}));
  }
  if (spec.pattern == "real") unit(ga::slice(1, ga::none, 2)) = 0;
  return unit;
}

template <class T>
ga::gpu_array<T> make_array(const input_spec& spec, std::int64_t salt) {
  std::int64_t count = 1;
  for (const std::int64_t extent : spec.extents) count *= extent;
  if constexpr (is_complex<T>) {
    const auto parts = eval(values(spec, 2 * count, salt).astype<typename T::value_type>());
    return parts.template view<T>().reshape(spec.extents);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return eval(values(spec, count, salt).astype<T>()).reshape(spec.extents);
  } else {
    return eval(make_array<float>(spec, salt).template astype<T>());
  }
}

template <class T>
doubles flat_values(const ga::gpu_array<T>& result) {
  const ga::gpu_array<T> flat = result.ravel().copy();
  if constexpr (is_complex<T>) {
    return flat.template view<typename T::value_type>().template astype<double>();
  } else {
    return flat.template astype<double>();
  }
}

std::string digest_of(const char* dtype, const ga::shape& extents, const doubles& x) {
  assign(x, where(isfinite(x), x, -3.0));
  const doubles weights = scrambled(x.size(), 1).astype<double>() * 0x1p-31 - 1;
  std::string shape;
  for (const std::int64_t extent : extents) {
    shape += (shape.empty() ? "" : ", ") + std::to_string(extent);
  }
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(),
                R"({"dtype": "%s", "shape": [%s], "sums": [%.17g, %.17g, %.17g, %.17g]})", dtype,
                shape.c_str(), sum(x).item(), sum(x * x).item(), sum(x * weights).item(),
                sum(abs(x) * weights).item());
  if (!std::isfinite(sum(x * x).item())) throw std::overflow_error("a result is too large");
  return text.data();
}

}  // namespace

std::any make_input(const input_spec& spec, std::int64_t salt) {
  if (spec.pattern == "split") {
    const auto whole = make_array<float>(spec, salt);
    std::vector<ga::gpu_array<float>> parts;
    parts.reserve(static_cast<std::size_t>(spec.extents[0]));
    for (std::int64_t row = 0; row < spec.extents[0]; ++row) parts.emplace_back(whole(row));
    return parts;
  }
  std::any made = spec.extents;
  for_each_type([&]<class T>(const char* dtype, T /*sample*/) {
    if (spec.dtype == dtype) made = make_array<T>(spec, salt);
  });
  return made;
}

std::string digest(const std::any& result) {
  std::string text;
  for_each_type([&]<class T>(const char* dtype, T /*sample*/) {
    if (const auto* array = std::any_cast<ga::gpu_array<T>>(&result)) {
      text = digest_of(dtype, array->shape(), flat_values(*array));
    }
  });
  if (text.empty()) throw std::invalid_argument("a result has a type without a digest");
  return text;
}

}  // namespace everyday
