// Values for tests of statements, on the host.
#pragma once

#include <gpuarray/gpuarray.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <cstddef>
#include <vector>

namespace ga = gpuarray;
using Catch::Matchers::WithinRel;

using floats = std::vector<float>;

/// Small halves of both signs, so that sums and products are exact.
inline floats pattern(std::size_t count, std::size_t salt = 0) {
  floats values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>((i * 7 + salt * 5) % 23) / 2 - 5;
  }
  return values;
}

template <class F>
floats table(std::size_t count, const F& value_at) {
  floats values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = value_at(i);
  return values;
}

template <class X>
floats values_of(const X& x) {
  return x.get();
}
