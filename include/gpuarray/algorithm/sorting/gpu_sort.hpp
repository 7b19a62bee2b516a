// Launches the GPU's stable sorts: on chip for lines that fit there, and by radix for longer ones.
#pragma once

#include <gpuarray/algorithm/lines.hpp>
#include <gpuarray/kernel/sorting/complex_keys.hpp>
#include <gpuarray/kernel/sorting/radix_pass.hpp>
#include <gpuarray/kernel/sorting/tile_sort.hpp>
#include <gpuarray/schedule/thread_layout.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gpuarray::detail {

struct gpu_sort_policy {
  /// The blocks that count digits. Each adds all its counts to the row's.
  static constexpr std::int64_t counting_blocks = 1024;
  /// Their shares are multiples of this, which one batch of loads covers.
  static constexpr std::int64_t counting_unit = 4096;
  /// A smaller array gets smaller tiles, since a pass takes at least as long as one tile.
  static constexpr std::int64_t fewest_tiles = 128;
  static constexpr std::int64_t fewest_turns = 4;
  /// A block reads lines along another axis than the last where they lie, if it holds enough of
  /// them to use half of each sector, or if launches cost more than the waste.
  static constexpr std::int64_t strided_bytes = 16;
  static constexpr std::int64_t small_array = 1 << 20;
};

inline constexpr std::int64_t longest_line_on_chip = tile_sort<uint32>::size;

/// Whether the GPU sorts these lines without moving their axis to the end.
inline bool sorts_strided(const lines& form, std::int64_t item_size) {
  if (form.size() == 0 || form.length > longest_line_on_chip || form.size() > INT32_MAX)
    return false;
  return form.size() <= gpu_sort_policy::small_array ||
         longest_line_on_chip / form.length * item_size >= gpu_sort_policy::strided_bytes;
}

template <class K, bool WantsPlaces>
ordering_job<bits_of_t<K>> job_for(const array_ref& source, const array_ref& result) {
  using bits = bits_of_t<K>;
  return {elements_of<bits>(source), order_of<K>(),
          WantsPlaces ? nullptr : elements_of<bits>(result),
          WantsPlaces ? elements_of<int64>(result) : nullptr};
}

/// Writes the first `kept` of each sorted line.
template <class Bits>
void sort_on_chip(device where, const ordering_job<Bits>& job, const lines& form,
                  std::int64_t kept) {
  using work = tile_sort<Bits>;
  static_assert(sizeof(typename work::on_chip) <= most_shared_bytes);
  const auto by = [](std::int64_t divisor) { return divider::by(static_cast<uint32>(divisor)); };
  const std::int64_t pitch = form.length < work::run
                                 ? std::bit_ceil(static_cast<uint32>(form.length))
                                 : divide_up(form.length, work::run) * work::run;
  const std::int64_t count = form.outer * form.inner;
  const std::int64_t per_tile = std::min(work::size / pitch, count);
  work args{job, count, by(form.length), by(kept), by(form.inner), by(per_tile), by(pitch), {}, {}};
  for (uint32 slot = 0; slot < work::run; ++slot) {
    args.columns[slot] = slot % args.pitch.divisor;
    args.offsets[slot] = slot / args.pitch.divisor * args.length.divisor + args.columns[slot];
  }
  launch_task(where, args, divide_up(count, per_tile), sizeof(typename work::on_chip));
  count_kernel();
}

/// `counts` and `spread` start at zero.
template <class Bits>
void count_digits(device where, const ordering_job<Bits>& job, const lines& form, uint64* counts,
                  key_spread* spread) {
  using work = digit_count<Bits>;
  constexpr std::int64_t unit = gpu_sort_policy::counting_unit;
  const std::int64_t wanted = divide_up(gpu_sort_policy::counting_blocks, form.outer);
  const std::int64_t share =
      std::min<std::int64_t>(divide_up(form.length, wanted * unit) * unit, 1 << 30);
  const std::int64_t per_row = divide_up(form.length, share);
  launch_task(where,
              work{job.source, job.order, form.length, static_cast<uint32>(share),
                   static_cast<uint32>(per_row), counts, spread},
              form.outer * per_row, sizeof(typename work::on_chip));
  count_kernel();
}

/// The host does not wait to learn which digits need a pass. The others return at once.
template <bool HasPlaces, class Bits>
void sort_by_radix(device where, const ordering_job<Bits>& job, const lines& form,
                   bool has_wide_places) {
  using work = radix_pass<Bits, HasPlaces>;
  using policy = gpu_sort_policy;
  static_assert(sizeof(typename work::on_chip) <= most_shared_bytes);
  constexpr std::int64_t digits = sizeof(Bits);
  constexpr std::int64_t group = radix_pass_policy::turn_group;
  const std::int64_t most_turns =
      std::clamp<std::int64_t>(form.size() / (policy::fewest_tiles * block_threads * group) * group,
                               policy::fewest_turns, work::most_turns);
  const std::int64_t even_share =
      divide_up(form.length, divide_up(form.length, most_turns * block_threads));
  const std::int64_t turns =
      std::min(divide_up(even_share, group * block_threads) * group, most_turns);
  const std::int64_t per_row = divide_up(form.length, turns * block_threads);

  // The spread, and then a ticket for each pass, have a cache line each.
  constexpr std::int64_t line_words = 16;
  const std::int64_t count_words = form.outer * digits * digit_values;
  const array_ref tallies = zeroed(
      where, 2 * line_words + count_words + form.outer * per_row * digit_values, sizeof(uint64));
  auto* spread = reinterpret_cast<key_spread*>(tallies.data());
  uint64* tickets = elements_of<uint64>(tallies) + line_words;
  uint64* counts = tickets + line_words;
  count_digits(where, job, form, counts, spread);

  const auto room = [&](bool is_needed, std::int64_t item_size) {
    return is_needed ? allocate(where, form.size(), item_size) : array_ref();
  };
  const array_ref odd_elements = room(digits > 1, sizeof(Bits));
  const array_ref even_elements = room(digits > 2 && job.values == nullptr, sizeof(Bits));
  const array_ref odd_places = room(digits > 1 && HasPlaces, has_wide_places ? 8 : 4);
  work pass{job,
            {job.values != nullptr ? job.values : elements_of<Bits>(even_elements),
             elements_of<Bits>(odd_elements)},
            {job.places, odd_places.data()},
            has_wide_places,
            0,
            static_cast<int>(turns),
            static_cast<uint32>(per_row),
            form.length,
            spread,
            counts,
            tickets,
            counts + count_words};
  for (; pass.digit < digits; ++pass.digit, ++pass.ticket) {
    launch_task(where, pass, form.outer * per_row, sizeof(typename work::on_chip));
    count_kernel();
  }
}

/// The lines are rows, unless `sorts_strided` allows them.
template <bool HasPlaces, class Bits>
void sort_on_gpu(device where, const ordering_job<Bits>& job, const lines& form) {
  if (form.length <= longest_line_on_chip) {
    sort_on_chip(where, job, form, form.length);
  } else {
    sort_by_radix<HasPlaces>(where, job, form, form.length > UINT32_MAX);
  }
}

/// The places that sort rows of complex numbers.
template <class Real>
array_ref complex_order_on_gpu(const array_ref& source, const lines& form) {
  const device where = source.where();
  const array_ref keys = allocate(where, form.size(), sizeof(uint64));
  const auto sorted_further = [&](const int64* so_far) {
    for_each_index(where, form.size(),
                   make_complex_keys<Real>{elements_of<bits_of_t<Real>>(source), so_far,
                                           form.length, elements_of<uint64>(keys)});
    array_ref places = allocate(where, source.view.extents, sizeof(int64));
    ordering_job<uint64> job = job_for<uint64, true>(keys, places);
    job.labels = so_far;
    sort_on_gpu<true>(where, job, form);
    return places;
  };
  const array_ref first_order = sorted_further(nullptr);
  return sizeof(Real) == 4 ? first_order : sorted_further(elements_of<int64>(first_order));
}

/// The sorted lines of a contiguous array, or the places that sort them.
template <class K, bool WantsPlaces>
array_ref sorted_on_gpu(const array_ref& source, const lines& form) {
  const device where = source.where();
  if constexpr (is_complex<K> && WantsPlaces) {
    return complex_order_on_gpu<real_t<K>>(source, form);
  } else {
    array_ref result =
        allocate(where, source.view.extents, WantsPlaces ? sizeof(int64) : sizeof(K));
    if constexpr (is_complex<K>) {
      const array_ref places = sorted_on_gpu<K, true>(source, form);
      for_each_index(where, form.size(),
                     read_at_places<K>{elements_of<K>(source), elements_of<int64>(places),
                                       form.length, elements_of<K>(result)});
    } else {
      sort_on_gpu<WantsPlaces>(where, job_for<K, WantsPlaces>(source, result), form);
    }
    return result;
  }
}

}  // namespace gpuarray::detail
