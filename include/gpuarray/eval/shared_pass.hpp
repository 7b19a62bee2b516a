// The pass that the lazy reductions of one statement share on a GPU, if their shapes and axes
// agree.
#pragma once

#include <gpuarray/eval/deferred.hpp>
#include <gpuarray/kernel/joint_reducer.hpp>

#include <span>

namespace gpuarray::detail {

struct shared_pass {
  /// One for each type of reduction that needs no other. There are none, or at least two.
  std::span<const reduction_loops* const> members;
  /// `nodes` and `outputs` have one for each member, and `loops` has the inputs of all.
  void (*launch)(device where, const reduction_plan& loops, const deferred* const* nodes,
                 const array_ref* outputs) = nullptr;
};

/// Adds to `Found` the types among `Phases` that it lacks, and that need no other reduction.
template <class Found, class Phases>
struct innermost_reductions {
  using type = Found;
};
template <class... Found, class Next, class... Rest>
struct innermost_reductions<type_list<Found...>, type_list<Next, Rest...>>
    : innermost_reductions<
          conditional_t<phases_t<decltype(Next::term)>::size == 0 && !is_one_of<Next, Found...>,
                        type_list<Found..., Next>, type_list<Found...>>,
          type_list<Rest...>> {};

template <class Members>
struct pass_sharing {
  static constexpr shared_pass pass{};
};

template <class... Reducers, class... Terms>
  requires(sizeof...(Reducers) > 1 && sizeof(typename reducer::joint<Reducers...>::state) <=
                                          reduction_policy::most_state_bytes)
struct pass_sharing<type_list<reduction_term<Reducers, Terms>...>> {
  using joint = reducer::joint<Reducers...>;
  using term = call<typename joint::input, bundle_results<typename Reducers::input...>, Terms...>;

  static void launch(device where, const reduction_plan& loops, const deferred* const* nodes,
                     const array_ref* outputs) {
    const auto work = joined(nodes, outputs, make_indices<sizeof...(Reducers)>{});
    launch_reduction(where, loops, gpu_reduction_of<uint8, joint, term, false>, &work);
  }

  template <int... Is>
  static reduction_term<joint, term> joined(const deferred* const* nodes, const array_ref* outputs,
                                            indices<Is...> /*each*/) {
    const record<const reduction_term<Reducers, Terms>*...> parts{
        {static_cast<const reduction_term<Reducers, Terms>*>(nodes[Is]->work)}...};
    return {{{{at<Is>(parts)->reducer}...}, {outputs[Is].data()...}},
            {{}, {{at<Is>(parts)->term}...}}};
  }

  static constexpr const reduction_loops* members[] = {
      &reduction_loops_of<typename Reducers::result, Reducers, Terms>...};
  static constexpr shared_pass pass{members, launch};
};

template <class Term>
inline constexpr const shared_pass& shared_pass_of =
    pass_sharing<typename innermost_reductions<type_list<>, phases_t<Term>>::type>::pass;

}  // namespace gpuarray::detail
