// From the layouts of matmul's operands to the calls that a BLAS can take.
#pragma once

#include <gpuarray/core/rearrange.hpp>
#include <gpuarray/kernel/linalg/product.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace gpuarray::detail {

inline void advance(matrix_stack& stack, std::int64_t bytes) {
  stack.data = static_cast<std::byte*>(stack.data) + bytes;
}

/// How a BLAS that read by rows would see a matrix. To one that reads by columns, every matrix is
/// then transposed, so it is asked for c' = b' a'.
struct blas_form {
  bool is_possible = false;
  bool is_transposed = false;
  int leading_step = 0;
};

/// The step along an axis of one element is arbitrary, and has to be ignored.
inline blas_form form_of(std::int64_t rows, std::int64_t columns, std::int64_t row_step,
                         std::int64_t column_step) {
  const auto by_lines = [](std::int64_t lines, std::int64_t length, std::int64_t between,
                           std::int64_t within, bool is_transposed) {
    const std::int64_t leading = lines == 1 ? length : between;
    if ((length > 1 && within != 1) || leading < length || leading > INT32_MAX) return blas_form{};
    return blas_form{true, is_transposed, static_cast<int>(leading)};
  };
  const blas_form plain = by_lines(rows, columns, row_step, column_step, false);
  return plain.is_possible ? plain : by_lines(columns, rows, column_step, row_step, true);
}

inline blas_form form_of_a(const product& work) {
  return form_of(work.rows, work.depth, work.a.row_step, work.a.column_step);
}
inline blas_form form_of_b(const product& work) {
  return form_of(work.depth, work.columns, work.b.row_step, work.b.column_step);
}

/// For a `located` layout.
inline bool suits_blas(const layout& view) {
  for (int axis = 0; axis < view.rank() - 2; ++axis) {
    if (view.steps[axis] < 0 && view.extents[axis] > 1) return false;
  }
  // cuBLAS needs a complex number aligned to its whole size, and C++ does not.
  return view.offset % view.item_size == 0 &&
         form_of(view.extents[-2], view.extents[-1], view.steps[-2], view.steps[-1]).is_possible;
}

/// The shape without its last two axes.
inline shape batch_of(const shape& extents) {
  shape batch;
  for (int axis = 0; axis < extents.size() - 2; ++axis) batch.push_back(extents[axis]);
  return batch;
}

inline shape stack_shape(shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// The batch axes of two stacks of matrices, broadcast against each other.
inline shape common_batch(const char* name, const shape& a, const shape& b) {
  for (int axis = -3; axis >= -std::min(a.size(), b.size()); --axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
      fail<shape_error>({name, " cannot broadcast the batch axes of shapes ", a, " and ", b});
    }
  }
  return broadcast_shapes(batch_of(a), batch_of(b));
}

/// A matmul as few `product`s. It holds only addresses, so that a capture can keep it.
class product_plan {
 public:
  /// The layouts are `located`, and `c` is contiguous and not empty.
  product_plan(const layout& a, const layout& b, const layout& c)
      : first_{
            stack_of(a), stack_of(b), stack_of(c), c.extents[-2], c.extents[-1], a.extents[-1], 1},
        item_size_(c.item_size) {
    for (int axis = 0; axis < c.rank() - 2; ++axis) {
      if (c.extents[axis] == 1) continue;
      add({c.extents[axis], broadcast_step(a, axis, c.rank()), broadcast_step(b, axis, c.rank()),
           c.steps[axis]});
    }
    if (loop_count_ > 0) fold_into_rows();
    if (loop_count_ > 0) batch_longest_loop();
  }

  /// The others differ only in their addresses.
  const product& first() const { return first_; }

  std::int64_t size() const {
    std::int64_t total = 1;
    for (int each = 0; each < loop_count_; ++each) total *= loops_[each].extent;
    return total;
  }

  /// `run(product)` for each.
  template <class Run>
  void for_each(const Run& run) const {
    for (std::int64_t index = 0, total = size(); index < total; ++index) {
      product work = first_;
      std::int64_t rest = index;
      for (int each = 0; each < loop_count_; ++each) {
        const loop& along = loops_[each];
        const std::int64_t bytes = rest % along.extent * item_size_;
        advance(work.a, bytes * along.a);
        advance(work.b, bytes * along.b);
        advance(work.c, bytes * along.c);
        rest /= along.extent;
      }
      run(work);
    }
  }

 private:
  struct loop {
    std::int64_t extent;
    std::int64_t a;
    std::int64_t b;
    std::int64_t c;
  };

  static matrix_stack stack_of(const layout& view) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<void*>(view.offset), view.steps[-2], view.steps[-1], 0};
  }

  void add(loop inner) {
    if (loop_count_ > 0) {
      const loop& outer = loops_[loop_count_ - 1];
      if (outer.a == inner.a * inner.extent && outer.b == inner.b * inner.extent) {
        inner.extent *= outer.extent;
        --loop_count_;
      }
    }
    loops_[loop_count_++] = inner;
  }

  /// A stack times one matrix is one tall product, if its rows are evenly spaced throughout.
  void fold_into_rows() {
    const loop& last = loops_[loop_count_ - 1];
    product tall = first_;
    if (tall.rows == 1) tall.a.row_step = last.a;
    if (last.b != 0 || last.a != tall.rows * tall.a.row_step) return;
    tall.rows *= last.extent;
    if (tall.rows > INT32_MAX || !form_of_a(tall).is_possible) return;
    first_ = tall;
    --loop_count_;
  }

  void batch_longest_loop() {
    int longest = 0;
    for (int each = 1; each < loop_count_; ++each) {
      if (loops_[each].extent >= loops_[longest].extent) longest = each;
    }
    first_.count = loops_[longest].extent;
    first_.a.matrix_step = loops_[longest].a;
    first_.b.matrix_step = loops_[longest].b;
    first_.c.matrix_step = loops_[longest].c;
    loops_[longest] = loops_[--loop_count_];
  }

  product first_;
  std::int64_t item_size_;
  loop loops_[max_rank] = {};
  int loop_count_ = 0;
};

/// `count` of the matrices, from number `first` on.
inline product part_of(product work, std::int64_t first, std::int64_t count,
                       std::int64_t item_size) {
  for (matrix_stack* each : {&work.a, &work.b, &work.c}) {
    advance(*each, first * each->matrix_step * item_size);
  }
  work.count = count;
  return work;
}

}  // namespace gpuarray::detail
