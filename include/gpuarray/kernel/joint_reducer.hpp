// Several reducers as one, so that they share a pass over their inputs.
#pragma once

#include <gpuarray/kernel/reducers.hpp>

namespace gpuarray::detail::reducer {

/// Each has an array of its own for its results, so the kernel's output only counts them.
template <class... Reducers>
struct joint {
  GPUARRAY_DETAIL_NAMED("joint_reducer.hpp", "reducer::", joint, code_argument<Reducers>...);
  using input = results<typename Reducers::input...>;
  using state = record<typename Reducers::state...>;
  using result = uint8;

  record<Reducers...> members;
  void* outputs[sizeof...(Reducers)];

  GPUARRAY_DETAIL_INLINE state start() const { return start(each{}); }

  template <int Size>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const input (&values)[Size], int count) const {
    add_all(total, values, count, each{});
  }

  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return merge(a, b, each{});
  }

  GPUARRAY_DETAIL_INLINE void store(int64 index, const state& total) const {
    store(index, total, each{});
  }

 private:
  using each = make_indices<sizeof...(Reducers)>;

  template <int... Is>
  GPUARRAY_DETAIL_INLINE state start(indices<Is...> /*each*/) const {
    return {{at<Is>(members).start()}...};
  }

  template <int Size, int... Is>
  GPUARRAY_DETAIL_INLINE void add_all(state& total, const input (&values)[Size], int count,
                                      indices<Is...> /*each*/) const {
    (add_to<Is, Reducers>(total, values, count, make_indices<Size>{}), ...);
  }

  template <int I, class Member, int... Rows>
  GPUARRAY_DETAIL_INLINE void add_to(state& total, const input* values, int count,
                                     indices<Rows...> /*rows*/) const {
    const typename Member::input own[] = {at<I>(values[Rows].values)...};
    add_values(at<I>(members), at<I>(total), own, count);
  }

  template <int... Is>
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b,
                                     indices<Is...> /*each*/) const {
    return {{at<Is>(members).merge(at<Is>(a), at<Is>(b))}...};
  }

  template <int... Is>
  GPUARRAY_DETAIL_INLINE void store(int64 index, const state& total,
                                    indices<Is...> /*each*/) const {
    ((static_cast<typename Reducers::result*>(outputs[Is])[index] =
          at<Is>(members).finish(at<Is>(total))),
     ...);
  }
};

}  // namespace gpuarray::detail::reducer
