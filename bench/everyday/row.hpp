// What the files in kinds/ are written in.
#pragma once

#include <gpuarray/gpuarray.hpp>

#include <any>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace everyday {

namespace ga = gpuarray;
using ga::every, ga::from, ga::keepdims, ga::newaxis, ga::none, ga::slice;

using f16 = const ga::gpu_array<ga::float16>&;
using bf16 = const ga::gpu_array<ga::bfloat16>&;
using f32 = const ga::gpu_array<float>&;
using f64 = const ga::gpu_array<double>&;
using c64 = const ga::gpu_array<std::complex<float>>&;
using c128 = const ga::gpu_array<std::complex<double>>&;
using u8 = const ga::gpu_array<std::uint8_t>&;
using i16 = const ga::gpu_array<std::int16_t>&;
using i32 = const ga::gpu_array<std::int32_t>&;
using i64 = const ga::gpu_array<std::int64_t>&;
using mask = const ga::gpu_array<bool>&;
using extents = const ga::shape&;
template <class T>
using parts = std::vector<ga::gpu_array<T>>;

using arrays = std::vector<std::any>;
/// Runs a statement on its inputs, and keeps the results if it is given a place for them.
using statement = std::function<void(const arrays& inputs, arrays* results)>;

void add_statement(const std::string& name, statement run);

/// Evaluates an array, an expression or a number, or each of a tuple or vector of them.
template <class Result>
void deliver(const Result& result, arrays* results) {
  if constexpr (ga::array_handle<Result>) {
    if (results != nullptr) results->emplace_back(ga::array_of_t<Result>(result));
  } else if constexpr (ga::array_like<Result>) {
    deliver(ga::eval(result), results);
  } else if constexpr (std::is_arithmetic_v<Result>) {
    if (results != nullptr) deliver(ga::to_gpu(std::vector{double(result)}, ga::shape{}), results);
  } else if constexpr (requires { result.begin(); }) {
    for (const auto& each : result) deliver(each, results);
  } else {
    std::apply([&](const auto&... each) { (deliver(each, results), ...); }, result);
  }
}

/// The rows of one file. A row is a lambda, which takes the inputs that the Python file states.
class kind {
 public:
  kind(const char* name, void (*add_rows)(const kind&)) : name_(name) { add_rows(*this); }

  template <class Lambda>
  void operator()(const char* name, Lambda lambda) const {
    add(name, +lambda);
  }

 private:
  template <class Result, class... Inputs, std::size_t... Places>
  static Result call(Result (*function)(Inputs...), const arrays& inputs,
                     std::index_sequence<Places...> /*places*/) {
    return function(std::any_cast<Inputs>(inputs.at(Places))...);
  }

  template <class Result, class... Inputs>
  void add(const char* name, Result (*function)(Inputs...)) const {
    add_statement(name_ + '/' + name, [function](const arrays& inputs, arrays* results) {
      deliver(call(function, inputs, std::index_sequence_for<Inputs...>{}), results);
    });
  }

  std::string name_;
};

}  // namespace everyday
