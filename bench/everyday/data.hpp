// The inputs of a row, and digests of its results. peers.py computes the same.
#pragma once

#include <gpuarray/gpuarray.hpp>

#include <any>
#include <cstdint>
#include <string>

namespace everyday {

namespace ga = gpuarray;

struct input_spec {
  std::string dtype;
  std::string pattern;
  double low = 0;
  double high = 0;
  ga::shape extents;
};

/// A `gpu_array` of that type, a vector of them, or a `shape`.
std::any make_input(const input_spec& spec, std::int64_t salt);

/// Of a `gpu_array`, as JSON.
std::string digest(const std::any& result);

}  // namespace everyday
