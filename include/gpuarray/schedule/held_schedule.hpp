// Decides whether fused rows stay in registers, and finds the constants of the kernel for that.
#pragma once

#include <gpuarray/kernel/held_rows.hpp>
#include <gpuarray/schedule/rows_schedule.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuarray::detail {

/// These set the order in which elements meet.
struct held_policy {
  /// Any kernel does fewer elements in about the time of a launch, so they get none compiled.
  static constexpr std::int64_t least_elements = 1 << 20;
  /// Merging lanes has a cost, so each takes as much as it can. It holds this many bytes of all the
  /// inputs that differ from row to row, and 16-bit floats take twice their size once unpacked.
  static constexpr std::int64_t lane_bytes = 160;
  static constexpr std::int64_t lane_elements = 64;
  /// A row that goes through shared memory has no loads under way, so its lanes hold more.
  static constexpr std::int64_t copied_lane_bytes = 256;
  static constexpr std::int64_t most_lanes = 512;
  /// A lone reduction has a kernel that the host starts sooner, and that is as fast on long rows.
  static constexpr std::int64_t least_reduced_elements = 1 << 23;
  static constexpr std::int64_t most_reduced_bytes = 24 << 10;
  static constexpr std::int64_t most_reducing_lanes = 256;
  /// More would take long to compile, since all is unrolled.
  static constexpr int most_operands = 24;
};

class held_schedule {
 public:
  /// 0 if the rows do not suit. It depends on no address.
  std::int64_t lanes = 0;

  explicit held_schedule(const row_plan& work) : work_(work) {
    if (!has_plain_rows()) return;
    std::int64_t element_bytes = 0;
    std::int64_t strides = work.longest;
    std::int64_t widest = 1;
    for (int index = 0; index < work.loops.count(); ++index) {
      const plan_operand& each = work.loops[index];
      if (work.is_result(index) || each.stride[0] == 0) continue;
      widest = std::max(widest, each.item_size);
      if (index < work.loops.outputs || !work.is_streamed(index) || first_like(index) < index)
        continue;
      element_bytes += each.item_size;
      strides |= outer_strides(each);
    }
    pack_size_ = std::min({strides & -strides, widest_access / widest,
                           std::int64_t{rows_kernel_policy::most_in_pack}});
    const auto lanes_that_hold = [&](std::int64_t bytes) {
      const std::int64_t elements = std::min(held_policy::lane_elements, bytes / element_bytes);
      return power_of_two_above(
          divide_up(work.longest / pack_size_, std::max<std::int64_t>(elements / pack_size_, 2)));
    };
    const std::int64_t wanted = lanes_that_hold(held_policy::lane_bytes);
    row_bytes_ = work.longest * element_bytes;
    constexpr std::int64_t coalescing = rows_kernel_policy::coalescing_lanes;
    if (wanted > held_policy::most_lanes) return;
    if (work.length == 1) {
      // With no row to store, shared memory would cost more than further lanes do.
      if (2 * wanted >= coalescing && work.longest > coalescing * pack_size_) {
        lanes = std::max(wanted, coalescing);
      }
    } else if (wanted >= coalescing) {
      lanes = wanted;
    } else if (2 * wanted == coalescing && work.longest * widest % cache_line_bytes == 0) {
      lanes = coalescing;  // with rows of whole cache lines, merging costs less than copies do
    } else if (has_dense_outputs()) {
      lanes = widest > 4 ? wanted : lanes_that_hold(held_policy::copied_lane_bytes);
    }
  }

  /// Whether it is faster than the general kernel for one reduction.
  bool suits_a_reduction() const {
    return lanes > 0 && lanes <= held_policy::most_reducing_lanes &&
           row_bytes_ <= held_policy::most_reduced_bytes;
  }

  /// The arguments of `held_shape`, for a kernel that reads `operands` of `piece`, and runs
  /// `phases`.
  std::vector<int> constants(const plan& piece, const rows_schedule& schedule,
                             const std::vector<int>& operands,
                             const std::vector<int>& phases) const {
    const std::int64_t round = lanes * pack_size_;
    std::vector<int> all{static_cast<int>(lanes), static_cast<int>(pack_size_),
                         static_cast<int>(divide_up(work_.longest, round)),
                         work_.longest % round == 0 ? 1 : 0};
    for (const int index : operands) {
      const plan_operand& each = piece[index];
      std::size_t source = 0;
      if (work_.is_result(index)) {
        while (phases[source] != work_.source_of(index).same_as) ++source;
        all.push_back(static_cast<int>(source) * held_operand::source_unit);
        continue;
      }
      const int* inputs = operands.data() + piece.outputs;
      while (index >= piece.outputs &&
             (work_.is_result(inputs[source]) || piece[inputs[source]] != each))
        ++source;
      const std::int64_t word = std::min<std::int64_t>(pack_size_ * each.item_size, widest_access);
      const bool is_on_chip =
          schedule.operands[static_cast<std::size_t>(index)].shared_offset != not_on_chip;
      int facts = static_cast<int>(source) * held_operand::source_unit;
      if (is_on_chip) facts |= held_operand::on_chip;
      if (each.stride[0] == 0) facts |= held_operand::same_along_row;
      if (each.stride[0] == 1 &&
          (each.address | outer_strides(each) * each.item_size) % word == 0) {
        facts |= held_operand::in_words;
      }
      if (!is_on_chip && outer_strides(each) == 0) facts |= held_operand::common;
      if (schedule.prefetches(each)) facts |= held_operand::prefetched;
      all.push_back(facts);
    }
    return all;
  }

 private:
  /// All their bits together.
  std::int64_t outer_strides(const plan_operand& each) const {
    std::int64_t bits = 0;
    for (int axis = 1; axis < work_.loops.rank; ++axis) bits |= each.stride[axis];
    return bits;
  }

  int first_like(int index) const {
    int first = work_.loops.outputs;
    while (work_.is_result(first) || work_.loops[first] != work_.loops[index]) ++first;
    return first;
  }

  /// Whether all rows are equally long or give one result, and are made of neighbours in memory or
  /// of one element.
  bool has_plain_rows() const {
    const plan& loops = work_.loops;
    if (work_.rows() * work_.longest < held_policy::least_elements || loops.rank < 2 ||
        loops.is_masked || loops.count() > held_policy::most_operands || work_.lead() < 0) {
      return false;
    }
    bool are_plain = work_.length == work_.longest || work_.length == 1;
    for (const row_plan::phase& each : work_.phases) are_plain &= each.length == work_.longest;
    for (int index = 0; index < loops.count(); ++index) {
      const plan_operand& each = loops[index];
      if (work_.is_result(index)) continue;
      are_plain &= !each.is_position && is_access_size(each.item_size) &&
                   (each.stride[0] == 1 ||
                    (each.stride[0] == 0 && (index >= loops.outputs || work_.length == 1)));
    }
    return are_plain;
  }

  /// Few lanes can store only through shared memory, which needs that.
  bool has_dense_outputs() const {
    bool are_dense = true;
    for (int output = 0; output < work_.loops.outputs; ++output) {
      are_dense &= work_.loops[output].stride[1] == work_.length;
    }
    return are_dense;
  }

  const row_plan& work_;
  std::int64_t pack_size_ = 1;
  std::int64_t row_bytes_ = 0;
};

}  // namespace gpuarray::detail
