// What the rows are written in. A row's text is also the Python that NumPy is given.
#pragma once

#include <gpuarray/gpuarray.hpp>

#include <complex>
#include <cstdint>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bench::cpu {

namespace ga = gpuarray;

using f16 = ga::float16;
using f32 = float;
using f64 = double;
using c64 = std::complex<float>;
using c128 = std::complex<double>;
using u8 = std::uint8_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// Has a file of raw elements for each input, and gets one for the result.
inline std::string folder;

template <class T>
ga::gpu_array<T> read_input(const std::string& name) {
  std::ifstream file(folder + '/' + name, std::ios::binary | std::ios::ate);
  if (!file) throw std::runtime_error("there is no input " + name);
  const std::streamsize bytes = file.tellg();
  auto values = ga::empty<T>({bytes / std::streamsize{sizeof(T)}});
  file.seekg(0).read(reinterpret_cast<char*>(values.data()), bytes);
  return values;
}

/// __main__.py says what each holds.
template <class T>
struct inputs {
  ga::gpu_array<T> x;
  ga::gpu_array<T> y;
  ga::gpu_array<T> p;
  ga::gpu_array<T> u;
  ga::gpu_array<bool> b;
  ga::gpu_array<T> wide = x.reshape({-1, 2048});
  ga::gpu_array<T> narrow = x.reshape({-1, 16});

  static const inputs& of(const std::string& type) {
    static const inputs loaded{read_input<T>(type + ".x"), read_input<T>(type + ".y"),
                               read_input<T>(type + ".p"), read_input<T>(type + ".u"),
                               read_input<bool>(type + ".b")};
    return loaded;
  }
};

struct row {
  std::string kind;
  std::string type;
  std::string statement;
  std::string for_numpy;
  std::function<void(bool saves)> run;
};

inline std::vector<row> rows;

template <class Result>
void deliver(const Result& result, bool saves) {
  if constexpr (ga::array_handle<Result>) {
    if (saves) deliver(result.get(), saves);
  } else if constexpr (ga::array_like<Result>) {
    deliver(ga::eval(result), saves);
  } else if (saves) {
    std::ofstream(folder + "/result", std::ios::binary)
        .write(reinterpret_cast<const char*>(result.data()), result.nbytes());
  }
}

/// Adds rows of one kind and type.
template <class T>
struct table {
  const char* kind;
  const char* type;

  template <class Statement>
  void add(const char* text, const char* for_numpy, Statement statement) const {
    rows.push_back({kind, type, text, for_numpy, [statement, name = type](bool saves) {
                      deliver(statement(inputs<T>::of(name)), saves);
                    }});
  }
};

void add_arithmetic();
void add_maths();
void add_reductions();
void add_ordering();

}  // namespace bench::cpu

#define ROW_AS(for_numpy, ...)                                          \
  to.add(#__VA_ARGS__, for_numpy, [](const auto& given) {               \
    [[maybe_unused]] const auto& [x, y, p, u, b, wide, narrow] = given; \
    return __VA_ARGS__;                                                 \
  })
#define ROW(...) ROW_AS(#__VA_ARGS__, __VA_ARGS__)
