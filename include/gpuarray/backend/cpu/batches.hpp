// Cuts a term at the operations of batch_ops.hpp. For `1 / (1 + exp(-x))`, a loop writes a batch
// of `-x` to the stack, `exp` maps it, and the loop of `1 / (1 + t)` reads the result as an array.
#pragma once

#include <gpuarray/backend/cpu/batch_ops.hpp>
#include <gpuarray/backend/cpu/direct_loop.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

#if defined(GPUARRAY_DETAIL_AVX2_LOOP)

namespace gpuarray::detail {

template <class Term>
using computed_t = compute_t<typename Term::type>;

template <class Term>
inline constexpr bool is_batch_call = false;
template <class Result, class Op, class... Args>
inline constexpr bool is_batch_call<call<Result, Op, Args...>> =
    requires { &batch_op<Op, computed_t<Args>...>::run; };

/// The most scratch memory that one element needs. It is 0 if the term has no cut.
template <class Term>
inline constexpr int batch_bytes = 0;
template <class Result, class Op, class... Args>
inline constexpr int batch_bytes<call<Result, Op, Args...>> =
    (batch_bytes<Args> + ... + 0) +
    (is_batch_call<call<Result, Op, Args...>>
         ? static_cast<int>((sizeof(computed_t<Args>) + ... + sizeof(compute_t<Result>)))
         : 0);

/// A batch, part of the way through a term.
struct batch {
  std::byte* const* inputs;  // of the leaves that are still to come
  std::byte* scratch;
  int capacity;
  int count;

  template <class T>
  T* take_scratch() {
    T* values = reinterpret_cast<T*>(scratch);
    scratch = reinterpret_cast<std::byte*>(values + capacity);
    return values;
  }
};

/// `rest` is what is left of a term once its cuts are computed. `prepare` computes them, and
/// appends the operands of the rest to `operands`.
template <class Term, bool HasCut = (batch_bytes<Term> > 0), bool IsCut = is_batch_call<Term>>
struct cut_term {
  using rest = Term;

  GPUARRAY_DETAIL_ALWAYS_INLINE static rest prepare(const Term& term, batch& now,
                                                    std::byte**& operands) {
    for (int i = 0; i < Term::inputs::size; ++i) *operands++ = *now.inputs++;
    return term;
  }
};

template <class Result, class Op, class... Args>
struct cut_term<call<Result, Op, Args...>, true, false> {
  using rest = call<Result, Op, typename cut_term<Args>::rest...>;

  template <int... Is>
  GPUARRAY_DETAIL_ALWAYS_INLINE static rest prepare(const call<Result, Op, Args...>& term,
                                                    batch& now, std::byte**& operands,
                                                    indices<Is...> /*each*/) {
    return {term.op, {{cut_term<Args>::prepare(at<Is>(term.args), now, operands)}...}};
  }
  GPUARRAY_DETAIL_ALWAYS_INLINE static rest prepare(const call<Result, Op, Args...>& term,
                                                    batch& now, std::byte**& operands) {
    return prepare(term, now, operands, make_indices<sizeof...(Args)>{});
  }
};

/// A 16-bit float keeps its extra bits.
template <class Term>
const computed_t<Term>* batch_of(const Term& term, batch& now) {
  using value = computed_t<Term>;
  using rest = typename cut_term<Term>::rest;
  std::byte* operands[1 + rest::inputs::size];
  std::byte** inputs = operands + 1;
  [[maybe_unused]] const call<value, op::positive, rest> unrounded{
      {}, {{cut_term<Term>::prepare(term, now, inputs)}}};
  if constexpr (is_batch_call<Term> || is_same<Term, array_arg<value>>) {
    return reinterpret_cast<const value*>(operands[1]);
  } else if constexpr (is_same<Term, array_arg<float16>>) {
    auto* values = now.take_scratch<float>();
    half_batch::widen(values, now.count, reinterpret_cast<const float16*>(operands[1]));
    return values;
  } else {
    auto* values = now.take_scratch<value>();
    operands[0] = reinterpret_cast<std::byte*>(values);
    direct_loop<type_list<value>, call<value, op::positive, rest>>::by_avx2(unrounded, operands,
                                                                            now.count);
    return values;
  }
}

template <class Result, class Op, class... Args>
struct cut_term<call<Result, Op, Args...>, true, true> {
  using value = compute_t<Result>;
  using rest = conditional_t<is_half<Result>, call<Result, op::positive, array_arg<value>>,
                             array_arg<value>>;

  template <int... Is>
  GPUARRAY_DETAIL_ALWAYS_INLINE static void compute(const call<Result, Op, Args...>& term,
                                                    batch& now, value* out,
                                                    indices<Is...> /*each*/) {
    const record<const computed_t<Args>*...> given{{batch_of(at<Is>(term.args), now)}...};
    batch_op<Op, computed_t<Args>...>::run(term.op, out, now.count, at<Is>(given)...);
  }
  GPUARRAY_DETAIL_ALWAYS_INLINE static void compute(const call<Result, Op, Args...>& term,
                                                    batch& now, value* out) {
    compute(term, now, out, make_indices<sizeof...(Args)>{});
  }

  GPUARRAY_DETAIL_ALWAYS_INLINE static rest prepare(const call<Result, Op, Args...>& term,
                                                    batch& now, std::byte**& operands) {
    auto* out = now.take_scratch<value>();
    compute(term, now, out);
    *operands++ = reinterpret_cast<std::byte*>(out);
    return {};
  }
};

/// How many of the first elements a statement does without batches.
template <class Outputs, class Term>
int run_unbatched(Outputs /*outputs*/, const Term& /*term*/, std::byte* const* /*operands*/,
                  int /*count*/) {
  return 0;
}
#if defined(GPUARRAY_DETAIL_HAS_VECTOR_ROUTINES)
template <class Op>
  requires has_vector_routine<Op, float>
int run_unbatched(type_list<float16> /*outputs*/,
                  const call<float16, Op, array_arg<float16>>& /*term*/, std::byte* const* operands,
                  int count) {
  if (host_vectors() != vector_set::avx512) return 0;
  return half_batch::map_by_avx512<Op>(reinterpret_cast<float16*>(operands[0]), count,
                                       reinterpret_cast<const float16*>(operands[1]));
}
#endif

/// A term is copied for each batch.
template <class Term>
concept runs_in_batches = batch_bytes<Term> > 0 && std::is_trivially_copyable_v<Term>;

template <class... Outs, class Term, class... Ins>
void run_in_batches(type_list<Outs...> /*outputs*/, const Term& term, type_list<Ins...> /*inputs*/,
                    std::byte* const* operands, int count) {
  constexpr int widest_vector = 16;
  constexpr int scratch_bytes = 16 << 10;
  constexpr int capacity =
      std::clamp(scratch_bytes / batch_bytes<Term>, widest_vector, longest_batch) / widest_vector *
      widest_vector;
  constexpr int outputs = sizeof...(Outs);
  constexpr std::ptrdiff_t sizes[] = {sizeof(stored_t<Outs>)..., sizeof(stored_t<Ins>)...};
  alignas(64) std::byte scratch[std::size_t{capacity} * batch_bytes<Term>];
  int done = run_unbatched(type_list<Outs...>{}, term, operands, count);
  for (; done < count; done += capacity) {
    std::byte* here[outputs + sizeof...(Ins)];
    for (std::size_t i = 0; i < outputs + sizeof...(Ins); ++i) {
      here[i] = operands[i] + done * sizes[i];
      prefetch_past(here[i], static_cast<std::size_t>(capacity * sizes[i]));
    }
    batch now{here + outputs, scratch, capacity, std::min(count - done, int{capacity})};
    using rest = typename cut_term<Term>::rest;
    if constexpr (is_same<type_list<rest>, type_list<array_arg<Outs>...>>) {
      cut_term<Term>::compute(term, now, reinterpret_cast<typename Term::type*>(here[0]));
    } else if constexpr (is_batch_call<Term> && is_same<type_list<Outs..., typename Term::type>,
                                                        type_list<float16, float16>>) {
      half_batch::round(reinterpret_cast<float16*>(here[0]), now.count, batch_of(term, now));
    } else {
      std::byte* own[std::size_t{outputs} + rest::inputs::size];
      std::byte** inputs = std::copy_n(here, outputs, own);
      const rest last = cut_term<Term>::prepare(term, now, inputs);
      direct_loop<type_list<Outs...>, rest>::by_avx2(last, own, now.count);
    }
  }
}

}  // namespace gpuarray::detail

#endif
