// The matrix product, with NumPy's rules.
#pragma once

#include <gpuarray/eval/fuse/step.hpp>
#include <gpuarray/gpuarray.hpp>
#include <gpuarray/linalg/blas_product.hpp>
#include <gpuarray/linalg/integer_product.hpp>
#include <gpuarray/runtime/profiler_range.hpp>

#if !defined(GPUARRAY_DISABLE_CUDA)
#include <gpuarray/linalg/cublas.hpp>
#endif

#include <algorithm>
#include <cstdint>
#include <utility>

namespace gpuarray {
namespace linalg {

/// How exactly `matmul` has to multiply.
enum class precision : std::uint8_t {
  full,  ///< All the bits of the operands.
  tf32,  ///< A GPU may round single precision to 10 bits of fraction.
};

}  // namespace linalg

namespace detail {

#if defined(GPUARRAY_DISABLE_CUDA)
template <class K>
inline constexpr void (*cublas_products)(device, const product_plan&, bool) = nullptr;
#endif

/// What matmul needs of one element type.
struct product_routines {
  void (*on_cpu)(const product&);
  /// For products that are `is_narrow`, with any strides. It may be null.
  void (*narrow_on_gpu)(device, const product_plan&);
  void (*on_gpu)(device, const product_plan&, bool allows_tf32);
  /// Null if the routines are our own, which take any strides and sizes.
  element_copier copy_for_blas;
  /// Whether cuBLAS uses them for this type at full precision, on any GPU.
  bool has_tensor_cores;
};

inline array_ref readable_by_blas(const array_ref& operand, element_copier copy) {
  // Our own memory is aligned, and may not be there yet.
  if (suits_blas(operand.memory->owned_bytes > 0 ? operand.view : operand.located()))
    return operand;
  // A broadcast batch axis stays broadcast.
  layout distinct = without_repeats(operand.view);
  for (const int axis : {-2, -1}) distinct.extents[axis] = operand.view.extents[axis];
  const array_ref packed = allocate(operand.where(), distinct.extents, distinct.item_size);
  copy(packed, operand.with(distinct));
  return packed.with(stretched(packed.view, operand.view.extents));
}

struct stack_policy {
  /// Fewer calls of cuBLAS cost no more than two copies and one call.
  static constexpr std::int64_t least_calls = 4;
  /// A call ends with the GPU part idle, for about as long as it takes to copy this much.
  static constexpr std::int64_t bytes_per_call = 4 << 20;
};

/// cuBLAS takes one evenly spaced batch in a call. Where the batch axes do not merge, as with the
/// heads of attention, this copies the operands if that is quicker than the many calls.
inline void space_evenly(array_ref& a, array_ref& b, const layout& c, element_copier copy) {
  const std::int64_t calls = product_plan(a.view, b.view, c).size();
  if (calls < stack_policy::least_calls) return;
  const shape batch = batch_of(c.extents);
  const auto is_uneven = [&](const array_ref& operand) {
    const shape& own = operand.view.extents;
    layout view = stretched(operand.view, stack_shape(batch, own[-2], own[-1]));
    return !try_reshape(view, {element_count(batch), own[-2], own[-1]});
  };
  std::int64_t bytes = 0;
  for (const array_ref* each : {&a, &b}) {
    if (!is_uneven(*each)) continue;
    // The copy of a broadcast operand could be far larger than its source.
    if (element_count(batch_of(without_repeats(each->view).extents)) < element_count(batch)) return;
    bytes += each->view.size() * c.item_size;
  }
  if (bytes / calls > stack_policy::bytes_per_call) return;
  for (array_ref* each : {&a, &b}) {
    if (!is_uneven(*each)) continue;
    const bool is_by_columns = each->view.steps[-2] == 1;
    const auto along_lines = [&](const array_ref& stack) {
      return is_by_columns ? stack.with(swapped_axes(stack.view, -2, -1)) : stack;
    };
    const array_ref source = along_lines(*each);
    const array_ref packed = allocate(source.where(), source.view.extents, c.item_size);
    copy(packed, source);
    *each = along_lines(packed);
  }
}

/// All three are stacks of matrices, and none is empty.
inline void multiply_into(const array_ref& c, const array_ref& a, const array_ref& b,
                          const product_routines& routines, bool as_narrow,
                          linalg::precision accuracy) {
  const array_use reading_a(a, use::read);
  const array_use reading_b(b, use::read);
  const array_use writing(c, use::write);
  const product_plan plan(a.located(), b.located(), c.located());
  if (as_narrow) {
    routines.narrow_on_gpu(c.where(), plan);
  } else if (c.where().is_gpu()) {
    routines.on_gpu(c.where(), plan, accuracy == linalg::precision::tf32);
  } else {
    run_or_record([plan, run = routines.on_cpu] { plan.for_each(run); });
  }
  count_kernel();
}

/// The other arguments of `multiply_into`, as the parameters of a step.
struct product_call {
  product_routines routines;
  bool as_narrow;
  linalg::precision accuracy;

  bool queue(const array_ref& c, const array_ref& a, const array_ref& b) const {
    if (active_queue == nullptr) return false;
    step_work work{step_kind::call, "matmul", launch, c.view.extents};
    work.target_alignment = widest_access;
    const operand inputs[] = {{a}, {b}};
    return queue_step(work, std::as_bytes(std::span(this, 1)), {&c, 1}, inputs);
  }

  static void launch(const step& queued) {
    const auto& call = *static_cast<const product_call*>(queued.parameters());
    multiply_into(queued.targets[0], queued.inputs[0], queued.inputs[1], call.routines,
                  call.as_narrow, call.accuracy);
  }
};

/// The operands' shapes, checked, with a vector seen as a matrix.
struct product_shape {
  product_shape(const shape& a, const shape& b) : left(a), right(b) {
    if (a.empty() || b.empty()) {
      fail<shape_error>({"matmul needs operands with at least one axis, but has shapes ", a,
                         " and ", b, "; multiply by a scalar with *"});
    }
    rows = a.size() == 1 ? 1 : a[-2];
    depth = a[-1];
    columns = b.size() == 1 ? 1 : b[-1];
    const std::int64_t met = b[b.size() == 1 ? -1 : -2];
    if (met != depth) {
      fail<shape_error>({"matmul cannot multiply shapes ", a, " and ", b, ": rows of ", depth,
                         " elements meet columns of ", met});
    }
    stack = stack_shape(common_batch("matmul", a, b), rows, columns);
  }

  /// From the `stack` of results, without the axes that vectors were given.
  array_ref result(array_ref c) const {
    axes added;
    if (left.size() == 1) added.push_back(-2);
    if (right.size() == 1) added.push_back(-1);
    c.view = squeezed(c.view, added);
    return c;
  }

  shape left;
  shape right;
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  shape stack;
};

inline array_ref matrix_product(array_ref a, array_ref b, const product_routines& routines,
                                linalg::precision accuracy) {
  const profiler_range range("gpuarray::matmul");
  const product_shape form(a.view.extents, b.view.extents);
  if (form.left.size() == 1) a.view = expanded(a.view, 0);
  if (form.right.size() == 1) b.view = expanded(b.view, 1);
  require_same_device(a.where(), b.where());
  check_shape(form.stack, a.view.item_size);
  if (form.depth == 0 || element_count(form.stack) == 0) {
    return form.result(zeroed(a.where(), form.stack, a.view.item_size));
  }

  const bool uses_blas = routines.copy_for_blas != nullptr;
  if (uses_blas && std::max({form.rows, form.columns, form.depth}) > INT32_MAX) {
    fail<shape_error>({"BLAS takes matrices of at most ", INT32_MAX,
                       " rows and columns, but matmul has shapes ", form.left, " and ",
                       form.right});
  }
  const array_ref c = allocate_result(a.where(), form.stack, a.view.item_size);
  const bool as_narrow =
      a.where().is_gpu() && routines.narrow_on_gpu != nullptr &&
      is_narrow(product_plan(a.view, b.view, c.view).first(), routines.has_tensor_cores);
  if (uses_blas && !as_narrow) {
    a = readable_by_blas(a, routines.copy_for_blas);
    b = readable_by_blas(b, routines.copy_for_blas);
    if (a.where().is_gpu()) space_evenly(a, b, c.view, routines.copy_for_blas);
  }
  const product_call call{routines, as_narrow, accuracy};
  if (!call.queue(c, a, b)) multiply_into(c, a, b, routines, as_narrow, accuracy);
  return form.result(c);
}

/// Whether a reduction keeps up with memory: each element of the larger operand has few uses.
inline bool is_thin(std::int64_t rows, std::int64_t columns, std::int64_t depth) {
  constexpr std::int64_t few = 4;
  return std::min(rows, columns) == 1 || (std::min(rows, columns) <= few && depth <= few);
}

/// Whether BLAS could read it only after it had been evaluated or converted.
template <class K, class X>
inline constexpr bool needs_storing =
    kind_of<K> >= kind::floating && !is_same<term_t<X>, array_arg<K>>;

enum class larger_operand : std::uint8_t { left, right };

/// Whether to multiply as a reduction, which computes that operand where it reads it.
inline bool fuses(const shape& a, const shape& b, larger_operand which) {
  const product_shape form(a, b);
  const bool is_larger = which == larger_operand::left ? element_count(a) >= element_count(b)
                                                       : element_count(b) >= element_count(a);
  return is_larger && form.stack.size() < max_rank && is_thin(form.rows, form.columns, form.depth);
}

/// For floats on a GPU, a reduction along such rows is a sixth faster than cuBLAS.
inline bool has_long_rows(const array_ref& matrix, const shape& vector) {
  constexpr std::int64_t least_length = 2048;
  return matrix.where().is_gpu() && matrix.view.rank() == 2 && vector.size() == 1 &&
         matrix.view.extents[1] >= least_length && matrix.view.steps[1] == 1;
}

template <class A, class B>
array_ref fused_product(const A& a, const B& b) {
  using recipe = recipe::dot<A, B>;
  const product_shape form(a.shape(), b.shape());
  // Both get the axes of rows, columns and terms.
  const auto left = expand_dims(a, a.ndim() == 1 ? axes{0, 1} : axes{-2});
  const auto right =
      expand_dims(moveaxis(b, b.ndim() == 1 ? -1 : -2, -1), b.ndim() == 1 ? axes{0, 1} : axes{-3});
  return form.result(
      access::ref(apply_reduction<false>(recipe{}, recipe::products(left, right), -1)));
}

template <class K>
inline constexpr bool has_tensor_cores = !is_same<real_t<K>, float>;

template <class K>
constexpr product_routines product_routines_of() {
  if constexpr (kind_of<K> >= kind::floating) {
    return {blas_product<K>, narrow_products<K>, cublas_products<K>,
            copy_into<gpu_array<public_t<K>>>, has_tensor_cores<K>};
  } else {
    using ring = conditional_t<is_same<K, bool>, bool, unsigned_of_size<sizeof(K)>>;
    return {cpu_integer_product<ring>, nullptr, gpu_integer_products<ring>, nullptr, false};
  }
}

}  // namespace detail

/// Python's `a @ b`. It runs at once, and returns without waiting.
template <array_like A, array_like B>
[[nodiscard]] auto matmul(A&& a, B&& b, linalg::precision accuracy = linalg::precision::full) {
  static_assert(detail::kind_of<detail::element_t<A>> != detail::kind::other &&
                    detail::kind_of<detail::element_t<B>> != detail::kind::other,
                "gpuarray: matmul needs elements that are numbers");
  using element = detail::promote_t<detail::element_t<A>, detail::element_t<B>>;
  const auto result = detail::access::make<gpu_array<detail::public_t<element>>>;
  if constexpr (detail::needs_storing<element, A>) {
    if (detail::fuses(a.shape(), b.shape(), detail::larger_operand::left)) {
      return result(
          detail::fused_product(a, result(detail::elements_as<element>(std::forward<B>(b)))));
    }
  }
  if constexpr (detail::needs_storing<element, B>) {
    if (detail::fuses(a.shape(), b.shape(), detail::larger_operand::right)) {
      return result(
          detail::fused_product(result(detail::elements_as<element>(std::forward<A>(a))), b));
    }
  }
  detail::array_ref left = detail::elements_as<element>(std::forward<A>(a));
  detail::array_ref right = detail::elements_as<element>(std::forward<B>(b));
  if constexpr (detail::is_same<element, float>) {
    if (detail::has_long_rows(left, right.view.extents))
      return result(detail::fused_product(result(std::move(left)), result(std::move(right))));
  }
  return result(detail::matrix_product(std::move(left), std::move(right),
                                       detail::product_routines_of<element>(), accuracy));
}

namespace linalg {
using gpuarray::matmul;
}  // namespace linalg
}  // namespace gpuarray
