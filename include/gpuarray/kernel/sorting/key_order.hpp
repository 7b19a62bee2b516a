// The GPU sorts and selects by keys: unsigned integers that order as the elements do.
#pragma once

#include <gpuarray/kernel/access.hpp>

namespace gpuarray::detail {

template <class K>
using bits_of_t = unsigned_of_size<sizeof(K)>;

/// Maps the bits of a real element to its key. Both zeros get one key, and so do all NaNs. The type
/// is data, so that all types of one size share their kernels.
template <class Bits>
struct key_order {
  using key = wrapping_t<Bits>;

  key float_sign;  // 0 for integers
  key of_zero;
  key ceiling;  // the key of a NaN
  key flipped;  // all bits, for an order that descends

  GPUARRAY_DETAIL_INLINE key operator()(key bits) const {
    const key raised =
        static_cast<Bits>((bits & float_sign) != 0 ? of_zero + float_sign - bits : of_zero + bits);
    return (raised < ceiling ? raised : ceiling) ^ flipped;
  }

  /// One of the elements that have this key.
  GPUARRAY_DETAIL_INLINE Bits element(key of) const {
    const key raised = of ^ flipped;
    const bool is_negative_float = float_sign != 0 && raised < of_zero;
    return static_cast<Bits>(is_negative_float ? of_zero + float_sign - raised : raised - of_zero);
  }

  GPUARRAY_DETAIL_INLINE bool may_be_shared(key of) const {
    return (of ^ flipped) == of_zero || (of ^ flipped) == ceiling;
  }

  GPUARRAY_DETAIL_INLINE key_order reversed() const {
    return {float_sign, of_zero, ceiling, flipped ^ integer_max<Bits>};
  }
};

template <class K>
GPUARRAY_DETAIL_INLINE key_order<bits_of_t<K>> order_of() {
  using key = wrapping_t<K>;
  constexpr key sign = key{1} << (8 * sizeof(K) - 1);
  if constexpr (is_same<K, bool>) {
    return {0, 0, 1, 0};
  } else if constexpr (is_floating<compute_t<K>>) {
    // Minus infinity gets the key 0, so the NaNs whose sign is set wrap around to the top.
    const key infinity = bit_cast<bits_of_t<K>>(static_cast<K>(real_infinity<float>()));
    return {sign, infinity, 2 * infinity + 1, 0};
  } else {
    return {0, is_signed_integer<K> ? sign : 0, integer_max<bits_of_t<K>>, 0};
  }
}

/// What a sort or a selection reads and writes. Either result may be null.
template <class Bits>
struct ordering_job {
  const Bits* source;
  key_order<Bits> order;
  Bits* values;
  int64* places;
  /// If not null, an element's place is read here, and is not its index in its line.
  const int64* labels = nullptr;
};

}  // namespace gpuarray::detail
