// Runs a CPU loop over any plan. The plan is cut into small blocks, and an operand that is not
// contiguous is copied into scratch memory, so one vectorised loop serves every layout.
#pragma once

#include <gpuarray/backend/cpu/loop.hpp>
#include <gpuarray/platform/thread_pool.hpp>
#include <gpuarray/runtime/host_memory.hpp>
#include <gpuarray/schedule/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

namespace gpuarray::detail {

/// Small enough for the scratch copies to stay in the first-level cache.
inline constexpr std::int64_t cpu_block_elements = 1024;
/// Enough work to be worth a thread's while.
inline constexpr std::int64_t cpu_task_elements = std::int64_t{1} << 16;
/// A row shorter than this is not worth a call of its own.
inline constexpr std::int64_t cpu_short_row = 32;

inline std::byte* as_pointer(std::int64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Columns lie along plan axis 0, and rows along axis 1.
struct block_size {
  std::int64_t columns;
  std::int64_t rows;

  friend bool operator==(block_size, block_size) = default;
};

struct block_bytes {
  std::byte* first;
  std::int64_t column_step;
  std::int64_t row_step;
};

/// Whether a block is one full row that skips no cache line. Such rows are prefetched, since the
/// operands take turns and the processor would fetch only one at a time.
inline bool is_streamed(block_bytes block, block_size size) {
  return size == block_size{cpu_block_elements, 1} && block.column_step != 0 &&
         std::abs(block.column_step) <= 64;
}

/// Asks for so many bytes of a row, from `column` on in the row's direction.
inline void prefetch_row(block_bytes block, std::int64_t column, std::int64_t bytes) {
  prefetch_past(block.first, static_cast<std::size_t>(bytes),
                column * block.column_step - (block.column_step < 0 ? bytes : 0));
}

/// `Size` is the item size, or 0 for any.
template <std::size_t Size>
void copy_items(block_bytes to, block_bytes from, block_size size, std::size_t item_size) {
  for (std::int64_t row = 0; row < size.rows; ++row) {
    std::byte* target = to.first + row * to.row_step;
    const std::byte* source = from.first + row * from.row_step;
    GPUARRAY_DETAIL_UNROLL_4
    for (std::int64_t column = 0; column < size.columns; ++column) {
      std::memcpy(target + column * to.column_step, source + column * from.column_step,
                  Size > 0 ? Size : item_size);
    }
  }
}

/// The same into contiguous rows, from every `Step`th item. A constant step vectorises.
template <class Item, int Step>
void copy_stepped(block_bytes to, block_bytes from, block_size size, std::size_t /*item_size*/) {
  constexpr std::int64_t bytes = sizeof(Item);
  for (std::int64_t row = 0; row < size.rows; ++row) {
    std::byte* target = to.first + row * to.row_step;
    const std::byte* source = from.first + row * from.row_step;
    GPUARRAY_DETAIL_INDEPENDENT
    for (std::int64_t column = 0; column < size.columns; ++column) {
      std::memcpy(target + column * bytes, source + column * Step * bytes, sizeof(Item));
    }
  }
}

/// Repeats the first item of each row along it, by doubling, which is as fast as `memcpy`.
inline void spread_items(block_bytes to, block_bytes from, block_size size) {
  const std::int64_t bytes = size.columns * to.column_step;
  for (std::int64_t row = 0; row < size.rows; ++row) {
    std::byte* line = to.first + row * to.row_step;
    std::memcpy(line, from.first + row * from.row_step, static_cast<std::size_t>(to.column_step));
    for (std::int64_t done = to.column_step; done < bytes; done *= 2) {
      std::memcpy(line + done, line, static_cast<std::size_t>(std::min(done, bytes - done)));
    }
  }
}

inline void copy_block(block_bytes to, block_bytes from, block_size size, std::int64_t item_size) {
  if (from.column_step == 0 && to.column_step == item_size && size.columns >= 4 * cpu_short_row) {
    spread_items(to, from, size);
    return;
  }
  if (size.columns < 8 && size.rows > size.columns) {
    to = {to.first, to.row_step, to.column_step};
    from = {from.first, from.row_step, from.column_step};
    size = {size.rows, size.columns};
  }
  const auto packs = [&](std::int64_t bytes, std::int64_t step) {
    return item_size == bytes && to.column_step == bytes && from.column_step == step * bytes;
  };
  const auto copy = packs(4, -1)     ? copy_stepped<uint32, -1>
                    : packs(4, 2)    ? copy_stepped<uint32, 2>
                    : packs(8, 2)    ? copy_stepped<uint64, 2>
                    : item_size == 1 ? copy_items<1>
                    : item_size == 2 ? copy_items<2>
                    : item_size == 4 ? copy_items<4>
                    : item_size == 8 ? copy_items<8>
                                     : copy_items<0>;
  if (!is_streamed(from, size)) return copy(to, from, size, static_cast<std::size_t>(item_size));
  constexpr std::int64_t piece = 128;
  for (std::int64_t done = 0; done < size.columns; done += piece) {
    prefetch_row(from, piece, piece * std::abs(from.column_step));
    copy(to, from, {piece, 1}, static_cast<std::size_t>(item_size));
    to.first += piece * to.column_step;
    from.first += piece * from.column_step;
  }
}

/// Copies the items of a contiguous row that `columns` name. `Size` is as for `copy_items`.
template <std::size_t Size>
void copy_columns(block_bytes to, const std::byte* from, std::span<const int> columns,
                  std::size_t item_size) {
  const std::size_t bytes = Size > 0 ? Size : item_size;
  for (const int column : columns) {
    std::memcpy(to.first + column * to.column_step, from + static_cast<std::size_t>(column) * bytes,
                bytes);
  }
}

/// Copies the items of a contiguous row whose flags are 1. It is at most a block long.
inline void copy_flagged(block_bytes to, const std::byte* from, std::span<const uint8> flags,
                         std::size_t item_size) {
  if (to.column_step == static_cast<std::int64_t>(item_size) &&
      std::memchr(flags.data(), 0, flags.size()) == nullptr) {
    std::memcpy(to.first, from, flags.size() * item_size);
    return;
  }
  if (std::memchr(flags.data(), 1, flags.size()) == nullptr) return;
  // Listing them first needs no branch on a flag, which would be hard to predict.
  int columns[cpu_block_elements];
  std::size_t count = 0;
  for (std::size_t first = 0; first < flags.size(); first += sizeof(uint64)) {
    uint64 several = 1;
    const bool is_whole = first + sizeof several <= flags.size();
    const std::size_t end = is_whole ? first + sizeof several : flags.size();
    if (is_whole) std::memcpy(&several, flags.data() + first, sizeof several);
    if (several == 0) continue;
    for (std::size_t column = first; column < end; ++column) {
      columns[count] = static_cast<int>(column);
      count += flags[column];
    }
  }
  const auto copy = item_size == 1   ? copy_columns<1>
                    : item_size == 2 ? copy_columns<2>
                    : item_size == 4 ? copy_columns<4>
                    : item_size == 8 ? copy_columns<8>
                                     : copy_columns<0>;
  copy(to, from, {columns, count}, item_size);
}

/// Of the element with the given index on each plan axis.
inline std::int64_t address_at(const plan_operand& operand, const std::int64_t* index, int rank) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset += index[axis] * operand.stride[axis];
  return operand.address + offset * operand.item_size;
}

/// Evaluates blocks of one plan on one thread.
class block_runner {
 public:
  /// The address of each operand's first element in the next block.
  std::vector<std::int64_t> addresses;

  block_runner(const plan& loops, block_size most, cpu_loop_function loop, const void* term)
      : addresses(loops.operands.size()),
        loops_(loops),
        loop_(loop),
        term_(term),
        one_call_(most.columns < cpu_short_row && most.columns == loops.extent[0]),
        copies_(addresses.size()),
        pointers_(addresses.size() + (loops.is_masked ? 1 : 0)) {
    constexpr auto line = static_cast<std::int64_t>(host_memory::alignment);
    // The flags of a masked write come first.
    std::int64_t bytes = loops.is_masked ? divide_up(most.columns * most.rows, line) * line : 0;
    for (std::size_t index = 0; index < copies_.size(); ++index) {
      const plan_operand& operand = loops.operands[index];
      const bool in_place = !operand.is_position && operand.stride[0] == 1 &&
                            (!one_call_ || most.rows == 1 || operand.stride[1] == most.columns);
      if (in_place && (!loops.is_masked || index != 0)) continue;
      copies_[index].item_size = operand.is_position ? 8 : operand.item_size;
      copies_[index].start = bytes;
      bytes += divide_up(most.columns * most.rows * copies_[index].item_size, line) * line;
    }
    scratch_ = host_memory(bytes);
  }

  /// Points `addresses` at the element with the given index on each plan axis.
  void move_to(const std::int64_t* index) {
    for (std::size_t each = 0; each < addresses.size(); ++each) {
      addresses[each] = address_at(loops_.operands[each], index, loops_.rank);
    }
  }

  void run(block_size size) {
    const auto outputs = static_cast<std::size_t>(loops_.outputs);
    for (std::size_t index = outputs; index < copies_.size(); ++index) fetch(index, size);
    for (std::int64_t row = 0; row < (one_call_ ? 1 : size.rows); ++row) {
      for (std::size_t index = 0; index < copies_.size(); ++index) {
        const block_bytes block = is_copied(index) ? copy_of(index, size) : original(index);
        pointers_[loops_.is_masked && index > 0 ? index + 1 : index] =
            block.first + row * block.row_step;
      }
      if (loops_.is_masked) pointers_[1] = scratch_.data() + row * size.columns;
      loop_(term_, pointers_.data(), one_call_ ? size.columns * size.rows : size.columns);
    }
    // The start of the next block arrives while this one is stored or folded.
    for (std::size_t index = 0; index < copies_.size(); ++index) {
      if (loops_.operands[index].is_position || !is_streamed(original(index), size)) continue;
      prefetch_row(original(index), size.columns, 1024);
    }
    if (loops_.is_masked) return store_flagged(size);
    for (std::size_t index = 0; index < outputs; ++index) {
      if (!is_copied(index)) continue;
      copy_block(original(index), copy_of(index, size), size, copies_[index].item_size);
    }
  }

 private:
  struct scratch_copy {
    std::int64_t item_size = 0;  // 0 if the operand is used in place
    std::int64_t start = 0;
    std::int64_t held_address = 0;
    block_size held_size = {0, 0};
  };

  bool is_copied(std::size_t index) const { return copies_[index].item_size > 0; }

  block_bytes original(std::size_t index) const {
    const plan_operand& operand = loops_.operands[index];
    return {as_pointer(addresses[index]), operand.stride[0] * operand.item_size,
            operand.stride[1] * operand.item_size};
  }

  block_bytes copy_of(std::size_t index, block_size size) const {
    const scratch_copy& copy = copies_[index];
    return {scratch_.data() + copy.start, copy.item_size, size.columns * copy.item_size};
  }

  void store_flagged(block_size size) const {
    const block_bytes to = original(0);
    const block_bytes from = copy_of(0, size);
    const auto* flags = reinterpret_cast<const uint8*>(scratch_.data());
    for (std::int64_t row = 0; row < size.rows; ++row) {
      copy_flagged({to.first + row * to.row_step, to.column_step, 0},
                   from.first + row * from.row_step,
                   {flags + row * size.columns, static_cast<std::size_t>(size.columns)},
                   static_cast<std::size_t>(from.column_step));
    }
  }

  void fetch(std::size_t index, block_size size) {
    scratch_copy& copy = copies_[index];
    // A broadcast operand's block is often the one that is already there.
    if (!is_copied(index) || (copy.held_address == addresses[index] && copy.held_size == size)) {
      return;
    }
    copy.held_address = addresses[index];
    copy.held_size = size;
    const plan_operand& operand = loops_.operands[index];
    if (!operand.is_position) {
      copy_block(copy_of(index, size), original(index), size, copy.item_size);
      return;
    }
    auto* values = reinterpret_cast<int64*>(copy_of(index, size).first);
    for (std::int64_t row = 0; row < size.rows; ++row) {
      const std::int64_t first = copy.held_address + row * operand.stride[1];
      const std::int64_t step = operand.stride[0];
      for (std::int64_t column = 0; column < size.columns; ++column) {
        *values++ = first + column * step;
      }
    }
  }

  const plan& loops_;
  cpu_loop_function loop_;
  const void* term_;
  bool one_call_;
  std::vector<scratch_copy> copies_;
  std::vector<std::byte*> pointers_;
  host_memory scratch_;
};

/// Numbers the blocks of a plan.
struct block_grid {
  const plan& loops;
  block_size most;

  std::int64_t side(int axis) const { return axis == 0 ? most.columns : axis == 1 ? most.rows : 1; }
  std::int64_t along(int axis) const { return divide_up(loops.extent[axis], side(axis)); }

  /// Over a bit set of plan axes.
  std::int64_t count(unsigned axes) const {
    std::int64_t blocks = 1;
    for (int axis = 0; axis < loops.rank; ++axis) blocks *= has_axis(axes, axis) ? along(axis) : 1;
    return blocks;
  }

  /// Sets those axes of `index` to the first element of block `number`.
  void locate(std::int64_t number, unsigned axes, std::int64_t* index) const {
    for (int axis = 0; axis < loops.rank; ++axis) {
      if (!has_axis(axes, axis)) continue;
      const std::int64_t blocks = along(axis);
      index[axis] = number % blocks * side(axis);
      number /= blocks;
    }
  }

  block_size size_at(const std::int64_t* index) const {
    return {std::min(most.columns, loops.extent[0] - index[0]),
            std::min(most.rows, loops.extent[1] - index[1])};
  }
};

/// May reorder the outer axes of `loops`.
inline block_size choose_block(plan& loops) {
  bool in_place = loops.extent[0] >= cpu_short_row && !loops.is_masked;
  for (const plan_operand& operand : loops.operands) {
    in_place &= !operand.is_position && operand.stride[0] == 1;
  }
  const std::int64_t elements = in_place ? cpu_task_elements : cpu_block_elements;
  std::int64_t columns = std::min(loops.extent[0], elements);
  if (const plan_operand* crosswise = find_crosswise_input(loops)) {
    // Whole cache lines of a transposed operand are used before they are evicted.
    loops.swap_axes(1, crosswise_axis(loops, *crosswise));
    columns = std::min(columns, elements / std::min<std::int64_t>(loops.extent[1], 16));
  }
  return {columns, std::min(loops.extent[1], elements / columns)};
}

/// `loops` is simplified and not empty.
inline void run_on_cpu(plan& loops, cpu_loop_function loop, const void* term) {
  const block_grid grid{loops, choose_block(loops)};
  const std::int64_t blocks = grid.count(~0U);
  const std::int64_t per_task = divide_up(cpu_task_elements, grid.most.columns * grid.most.rows);
  parallel_for(divide_up(blocks, per_task), [&](std::int64_t task) {
    block_runner runner(loops, grid.most, loop, term);
    std::int64_t index[max_rank] = {};
    const std::int64_t last = std::min(blocks, (task + 1) * per_task);
    for (std::int64_t block = task * per_task; block < last; ++block) {
      grid.locate(block, ~0U, index);
      runner.move_to(index);
      runner.run(grid.size_at(index));
    }
  });
}

}  // namespace gpuarray::detail
