// Joins a typed expression to its compiled loops, and hands it on as a statement.
#pragma once

#include <gpuarray/array/building.hpp>
#include <gpuarray/array/handle.hpp>
#include <gpuarray/eval/fusion.hpp>
#include <gpuarray/eval/masked_write.hpp>
#include <gpuarray/eval/statement.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>

namespace gpuarray::detail {

/// All types of one size and alignment share their copying loops.
template <class K>
using raw_t = conditional_t<sizeof(K) == alignof(K) && sizeof(K) <= 8, unsigned_of_size<sizeof(K)>,
                            conditional_t<is_complex<K>, K, opaque_item<sizeof(K), alignof(K)>>>;

template <class Input>
inline constexpr bool is_reduced = false;
template <class Reducer, class Term>
inline constexpr bool is_reduced<reduced<Reducer, Term>> = true;

template <class Inputs>
inline constexpr bool has_reductions = false;
template <class... Inputs>
inline constexpr bool has_reductions<type_list<Inputs...>> = (is_reduced<Inputs> || ...);

template <class Outputs, class Term>
inline constexpr bool is_copy = false;
template <class K>
inline constexpr bool is_copy<type_list<K>, array_arg<K>> = true;

template <class Outputs, class Term>
inline constexpr loop_pair loops_of{cpu_loop<Outputs, Term>::run,
                                    gpu_loop_of<Outputs, Term>,
                                    erase<Term>(),
                                    is_masked<Outputs>,
                                    gather_copier_of<Outputs, Term>,
                                    &family_facts_of<elementwise_family<Outputs, Term>>,
                                    is_copy<Outputs, Term>};

template <class K>
inline constexpr loop_pair copier_of = loops_of<type_list<raw_t<K>>, array_arg<raw_t<K>>>;

struct evaluator {
  template <class T, class Term>
  static gpu_array<T> create(expression<Term> values) {
    gpu_array<T> result;
    if constexpr (check_storable<kernel_t<T>, typename Term::type>()) {
      run_into_new(lower<kernel_t<T>>(values), {&access::ref(result), 1});
    }
    access::handle(result).mark_as_result();
    return result;
  }

  /// For a term with several results.
  template <class Term>
  static auto create_all(expression<Term> values) {
    return create_each(values, static_cast<const typename Term::type*>(nullptr));
  }

  template <class K, class Term>
  static void rebind(array_ref& handle, expression<Term>&& values) {
    if constexpr (check_storable<K, typename Term::type>())
      run_and_rebind(lower<K>(values), handle);
  }

  template <class... Ks, class Term>
  static void write(std::span<const array_ref> targets, expression<Term>&& values) {
    if constexpr (check_all_storable<Ks...>(static_cast<const typename Term::type*>(nullptr))) {
      const loop_pair copiers[] = {copier_of<Ks>...};
      run_in_place(lower<Ks...>(values), targets, copiers);
    }
  }

  /// For a term that gives `results<K, bool>`.
  template <class K, class Term>
  static void write_masked(const array_ref& target, expression<Term> values) {
    run_masked(lower<masked<K>>(values), target, copiers_of(typename Term::inputs{}).data());
  }

  template <class K>
  static void write_from_host(const array_ref& target, const void* source) {
    upload_in_place(copier_of<K>, target, source);
  }

  template <class K>
  static array_ref copy(const array_ref& source) {
    return contiguous_copy(copier_of<K>, source);
  }

 private:
  /// An input without memory is never copied, so any copier serves for it.
  template <class... Ins>
  static std::array<loop_pair, sizeof...(Ins)> copiers_of(type_list<Ins...> /*inputs*/) {
    return {copier_of<conditional_t<is_in_memory<Ins> && !is_reduced<Ins>, Ins, bool>>...};
  }

  template <class... Ks, class Sealed>
  static statement lower(expression<Sealed>& values) {
    using Term = typename Sealed::term;
    tree<Term>& built = access::tree(values);
    statement work{built.whole, built.inputs, &built.term, {}};
    if constexpr (is_same<type_list<Term>, type_list<array_arg<Ks>...>>) {
      work.loops = copier_of<typename Term::type>;
    } else {
      work.loops = loops_of<type_list<Ks...>, Term>;
    }
    if constexpr (has_reductions<typename Term::inputs>) {
      work.settle_reductions = settle_reductions<type_list<Ks...>, Term>;
    }
    return work;
  }

  template <class Term, class... Ks>
  static std::tuple<gpu_array<public_t<Ks>>...> create_each(expression<Term>& values,
                                                            const results<Ks...>* /*types*/) {
    array_ref arrays[] = {access::ref(gpu_array<public_t<Ks>>())...};
    run_into_new(lower<Ks...>(values), arrays);
    return [&]<int... Is>(indices<Is...> /*each*/) {
      std::tuple made(access::make<gpu_array<public_t<Ks>>>(std::move(arrays[Is]))...);
      (access::handle(std::get<Is>(made)).mark_as_result(), ...);
      return made;
    }(make_indices<sizeof...(Ks)>{});
  }

  template <class... Ks, class... Values>
  static constexpr bool check_all_storable(const results<Values...>* /*types*/) {
    constexpr bool same_count = sizeof...(Ks) == sizeof...(Values);
    static_assert(same_count, "gpuarray: ga::tie needs one target for each result");
    if constexpr (same_count) return (check_storable<Ks, Values>() && ...);
    return false;
  }

  template <class... Ks, class Value>
  static constexpr bool check_all_storable(const Value* /*type*/) {
    return check_all_storable<Ks...>(static_cast<const results<Value>*>(nullptr));
  }
};

}  // namespace gpuarray::detail
