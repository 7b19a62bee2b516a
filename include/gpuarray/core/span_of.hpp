// A vector's elements as a span, at less cost to the compiler than the implicit conversion.
#pragma once

#include <span>
#include <vector>

namespace gpuarray::detail {

/// The conversion checks the range concepts of the vector's iterators, which instantiates some 170
/// classes for each element type, in every file that includes the code.
template <class T>
std::span<const T> span_of(const std::vector<T>& items) {
  return {items.data(), items.size()};
}

}  // namespace gpuarray::detail
