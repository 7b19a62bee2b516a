// Division of 64-bit numbers that are nearly always small.
#pragma once

#include <gpuarray/kernel/thread_map.hpp>

namespace gpuarray::detail {

/// A GPU divides in software, so this multiplies while both numbers are below 2^31.
struct wide_divider {
  int64 divisor;
  uint32 multiplier;
  uint32 shift;

  GPUARRAY_FN static wide_divider by(int64 divisor) {
    if (divisor == 0 || divisor >> 31 != 0) return {divisor, 0, 0};
    const divider narrow = divider::by(static_cast<uint32>(divisor));
    return {divisor, narrow.multiplier, narrow.shift};
  }

  /// Returns the remainder, and leaves the quotient in `number`, which is not negative.
  GPUARRAY_DETAIL_INLINE int64 split(int64& number) const {
    if ((number | divisor) >> 31 != 0) {
      const int64 whole = number;
      number = whole / divisor;
      return whole - number * divisor;
    }
    const divider narrow{static_cast<uint32>(divisor), multiplier, shift};
    const auto whole = static_cast<uint32>(number);
    const uint32 quotient = narrow.quotient(whole);
    number = quotient;
    return whole - quotient * narrow.divisor;
  }
};

}  // namespace gpuarray::detail
