// Complex numbers are sorted by a major and a minor key: at once if both fit a word, or else in
// turn.
#pragma once

#include <gpuarray/kernel/sorting/key_order.hpp>

namespace gpuarray::detail {

/// Numbers order by their real part and then their imaginary part. After them come those with a NaN
/// imaginary part, a NaN real part, and both, each in the order of the part that is left.
template <class Real>
struct make_complex_keys {
  GPUARRAY_DETAIL_NAMED("sorting/complex_keys.hpp", "", make_complex_keys, Real);
  using key = bits_of_t<Real>;
  const key* parts;
  /// If not null, the major keys are wanted, of the elements at these places in each row.
  const int64* places;
  int64 length;
  uint64* keys;

  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const {
    const key_order<key> order = order_of<Real>();
    const int64 from = places != nullptr ? number - number % length + places[number] : number;
    const key real = order(parts[2 * from]);
    const key imag = order(parts[2 * from + 1]);
    const key nans = (real == order.ceiling ? 2 : 0) + (imag == order.ceiling ? 1 : 0);
    const uint64 major_key = nans == 0 ? real : order.ceiling + nans;
    const uint64 minor_key = nans == 1 ? real : imag;
    keys[number] = sizeof(key) == 4    ? major_key << 32 | minor_key
                   : places != nullptr ? major_key
                                       : minor_key;
  }
};

/// Reads each row at some places.
template <class Item>
struct read_at_places {
  GPUARRAY_DETAIL_NAMED("sorting/complex_keys.hpp", "", read_at_places, Item);
  const Item* source;
  const int64* places;
  int64 length;
  Item* target;

  GPUARRAY_DETAIL_INLINE void operator()(int64 number) const {
    target[number] = source[number - number % length + places[number]];
  }
};

}  // namespace gpuarray::detail
