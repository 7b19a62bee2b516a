// Reductions of distributed values. Every reduction prepares its reducer for the whole shape and
// then calls `run_now` or `defer`, so overloading those two serves them all.
#pragma once

#include <gpuarray/kernel/partial_reducer.hpp>
#include <gpuarray/mpi/array.hpp>
#include <gpuarray/ops/reductions.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace gpuarray {
namespace detail {

/// Merges the states that the processes have for each result, on the host and in order of rank, so
/// that all get the same bits on every run.
class state_merger {
 public:
  using finisher = decltype(cpu_folder::finish);

  state_merger() = default;

  /// Allocates all that `run` needs.
  state_merger(process_group& group, const array_ref& states, std::int64_t result_size)
      : group_(&group),
        own_(states.where().is_cpu() ? states : copy_to(device::cpu(), states)),
        results_(allocate(device::cpu(), own_.view.size(), result_size)) {
    const std::int64_t count = own_.view.size();
    const std::int64_t state_size = own_.view.item_size;
    // Few states go to everyone. Of many, each process merges a stretch and passes on its results.
    constexpr std::int64_t few_bytes = 64 << 10;
    stretches_ = count * state_size <= few_bytes / group.size ? partition::replicated(count)
                                                              : partition::even(count, group.size);
    const std::int64_t length = stretches_.of(group.rank).size();
    everyones_ = allocate(device::cpu(), {group.size, length}, state_size);
    if (!stretches_.is_split()) return;

    states_in_ = row_exchange(group, state_size);
    const partition in_turn = partition::even(count * group.size, group.size);
    for (int to = 0; to < group.size; ++to) {
      const row_range stretch = stretches_.of(to);
      for (int from = 0; from < group.size; ++from) {
        if (to != group.rank && from != group.rank) continue;
        states_in_.add(in_turn, to, {from * count + stretch.start, from * count + stretch.stop},
                       from * stretch.size());
      }
    }
    states_in_.prepare(device::cpu());
    results_out_ = row_exchange(group, result_size);
    results_out_.add(stretches_, partition::replicated(count));
    results_out_.prepare(device::cpu());
    merged_ = allocate(device::cpu(), length, result_size);
  }

  /// Returns the results, in host memory.
  const std::byte* run(finisher finish, const void* reducer) {
    const std::int64_t length = stretches_.of(group_->rank).size();
    if (stretches_.is_split()) {
      states_in_.run(everyones_, own_);
      finish(reducer, merged_.data(), everyones_.data(), length, group_->size, length);
      results_out_.run(results_, merged_);
    } else if (length > 0) {
      const auto bytes = static_cast<int>(byte_count(own_));
      MPI_Allgather(own_.data(), bytes, MPI_BYTE, everyones_.data(), bytes, MPI_BYTE,
                    group_->handle);
      finish(reducer, results_.data(), everyones_.data(), length, group_->size, length);
    }
    return results_.data();
  }

 private:
  process_group* group_ = nullptr;
  array_ref own_;
  array_ref results_;
  array_ref everyones_;
  array_ref merged_;
  partition stretches_;
  row_exchange states_in_;
  row_exchange results_out_;
};

inline shape reduced_shape(const shape& extents, axis_set along) {
  return without_axes(contiguous_layout(extents, 1), along).extents;
}

/// For the message when processes disagree. Several functions may share a reducer.
template <class Reducer>
inline constexpr const char* reducer_name = "a reduction";
template <class T, class Result>
inline constexpr const char* reducer_name<reducer::sum<T, Result>> = "a sum or mean";
template <class T, class Result>
inline constexpr const char* reducer_name<reducer::product<T, Result>> = "a product";
template <class T, bool SkipsNan>
inline constexpr const char* reducer_name<reducer::variance<T, SkipsNan>> = "a var or stddev";
template <class T, bool Greatest, bool SkipsNan>
inline constexpr const char* reducer_name<reducer::extremum<T, Greatest, SkipsNan>> =
    Greatest ? "a max" : "a min";
template <class T, bool Greatest, bool SkipsNan>
inline constexpr const char* reducer_name<reducer::arg_extremum<T, Greatest, SkipsNan>> =
    Greatest ? "an argmax" : "an argmin";

/// One reduction of distributed values.
template <class Reducer, class Term>
class split_reduction {
 public:
  split_reduction(const Reducer& reducer, expression_of<Term>&& input, axis_set along)
      : reducer_(reducer),
        input_(std::move(input)),
        extents_(input_.values.shape()),
        along_(along),
        group_(input_.statement().group()) {}

  bool joins_processes() { return input_.statement().is_split() && along_.contains(0); }

  /// For a reduction that joins them. Each process gets all the results.
  template <class Out>
  split_ref across_processes(const shape& result_shape) {
    using on_cpu = cpu_form_t<Reducer>;
    split_ref result;
    state_merger merger;
    const digest identity = group_->together([&](collective_request& request) {
      request.details = with_reducer(collective_digest(*group_, input_));
      localize();
      request.text = message({reducer_name<on_cpu>, " of shape ", extents_, ", ", shares_, ", to ",
                              type_name<Out>(), " of shape ", result_shape});
      const auto states =
          run_now(prepare<typename on_cpu::state>(reducer::partial<Reducer>{reducer_},
                                                  std::move(input_.values)),
                  along_);
      merger = state_merger(*group_, access::ref(states), sizeof(Out));
      result = allocate_split(group_, result_shape, sizeof(Out),
                              partition::replicated(row_count(result_shape)));
    });
    result.place->identity = identity;
    upload(result.own_rows(), merger.run(finish_states<Out, on_cpu>, &reducer_));
    return result;
  }

  template <class Result>
  split_ref within_process() {
    const digest statement = with_reducer(statement_digest(*group_, input_));
    localize();
    const auto part = run_now(prepare<Result>(reducer_, std::move(input_.values)), along_);
    split_ref result = adopted(reduced_shape(extents_, along_), access::ref(part));
    result.place->name_after(statement);
    return result;
  }

  template <class Result>
  split_ref deferred_within_process() {
    decltype(placement::sources) sources;
    const split_statement whole = input_.statement();
    for (std::size_t index = 0; index < whole.inputs.size(); ++index) {
      if (whole.reads[index].place) {
        sources.emplace_back(whole.reads[index], whole.inputs[index].view);
      }
    }
    const digest statement = with_reducer(statement_digest(*group_, input_));
    localize();
    auto part = defer(prepare<Result>(reducer_, std::move(input_.values)), along_);
    const bool settles = whole.has_settled_reduction();
    if (settles) resolve_reductions(access::tree(part).inputs);
    split_ref result = adopted(kept_shape(extents_, along_), access::tree(part).inputs[0]);
    result.place->identity = statement;
    result.place->is_settled_reduction = settles;
    if (!settles) result.place->sources = std::move(sources);
    return result;
  }

 private:
  digest with_reducer(digest input) const {
    scalar_reader{input}.add(reducer_);
    return input.add_type<Reducer>().add(bit_cast<unsigned>(along_));
  }

  void localize() {
    shares_ = input_.statement().choose_shares();
    input_.statement().localize(group_, extents_, shares_);
  }

  split_ref adopted(const shape& extents, const array_ref& part) const {
    return adopt(group_, extents,
                 shares_.is_split() ? shares_ : partition::replicated(row_count(extents)), part);
  }

  Reducer reducer_;
  lowered<Term> input_;
  shape extents_;
  axis_set along_;
  group_ptr group_;
  partition shares_;
};

template <class Result, class... Terms>
  requires(split_term<Terms> || ...)
struct reduced_array<Result, Terms...> {
  using type = mpi::array<public_t<Result>>;
};

template <class Result, class Reducer, split_term Term>
mpi::array<public_t<Result>> run_now(prepared_reduction<Result, Reducer, Term> work,
                                     axis_set along) {
  const shape extents = reduced_shape(work.input.shape(), along);
  split_reduction<Reducer, Term> reduction(work.reducer, std::move(work.input), along);
  return {reduction.joins_processes() ? reduction.template across_processes<Result>(extents)
                                      : reduction.template within_process<Result>(),
          {}};
}

/// A reduction over axis 0 runs at once, so that statements never send anything.
template <class Result, class Reducer, split_term Term>
expression_of<split_arg<reduced_arg<Result, Reducer, local_term_t<Term>>>> defer(
    prepared_reduction<Result, Reducer, Term> work, axis_set along) {
  const shape extents = kept_shape(work.input.shape(), along);
  split_reduction<Reducer, Term> reduction(work.reducer, std::move(work.input), along);
  const split_ref made =
      reduction.joins_processes()
          ? reduction.template across_processes<typename Reducer::result>(extents)
          : reduction.template deferred_within_process<Result>();
  made.place->is_settled_reduction |= reduction.joins_processes();
  expression_of<split_arg<reduced_arg<Result, Reducer, local_term_t<Term>>>> result(
      {{made.place, nullptr}}, access{});
  tree_builder(access::tree(result).whole, access::tree(result).inputs.data()).add(made.elements);
  return result;
}

/// The result of a reduction of `extents`, as `keepdims` would have shaped it.
inline mpi::array<std::int64_t> with_kept_axes(const mpi::array<std::int64_t>& result,
                                               const shape& extents, axis_set along) {
  const split_ref& ref = access::ref(result);
  const shape kept = kept_shape(extents, along);
  split_ref reshaped =
      adopt(ref.place->group, kept,
            result.is_replicated() ? partition::replicated(row_count(kept)) : ref.place->shares,
            ref.own_rows());
  reshaped.place->identity = ref.place->identity;
  return {std::move(reshaped), {}};
}

}  // namespace detail

// The ordinary ones name their result's type. These are collective along any axis, so that every
// process hears of a result with only NaNs.
#define GPUARRAY_DETAIL_SPLIT_NAN_ARG(name, greatest)                                            \
  template <mpi::distributed X>                                                                  \
  [[nodiscard]] mpi::array<std::int64_t> name(X&& x, const axis_choice& along = none) {          \
    return detail::arg_extremum_past_nans<greatest>(#name, std::forward<X>(x), along);           \
  }                                                                                              \
  template <mpi::distributed X>                                                                  \
  [[nodiscard]] auto name(const X& x, const axis_choice& along, keepdims_t /*tag*/) {            \
    return detail::with_kept_axes(name(x, along), x.shape(), detail::axes_of(along, x.shape())); \
  }                                                                                              \
  static_assert(true)

/// `argmin`, ignoring NaN. It is collective along any axis.
GPUARRAY_DETAIL_SPLIT_NAN_ARG(nanargmin, false);
/// `argmax`, ignoring NaN. It is collective along any axis.
GPUARRAY_DETAIL_SPLIT_NAN_ARG(nanargmax, true);

#undef GPUARRAY_DETAIL_SPLIT_NAN_ARG

}  // namespace gpuarray
