// Several arrays or expressions as one new array. One kernel moves all the arrays, and
// statements compute the expressions into their places.
#pragma once

#include <gpuarray/core/span_of.hpp>
#include <gpuarray/eval/fuse/assembly.hpp>
#include <gpuarray/kernel/assembly/joined.hpp>
#include <gpuarray/ops/copier.hpp>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpuarray {
namespace detail {

/// The last four are those of `vstack`, `hstack`, `column_stack` and `dstack`. They add axes to a
/// part that has too few, and choose the axis themselves.
enum class joining : std::uint8_t {
  flattened,
  along_axis,
  along_new_axis,
  vertically,
  horizontally,
  as_columns,
  in_depth
};

/// One launch that joins arrays.
struct join_launch {
  device where;
  unit_target target;
  joined_table table;
  const joined_part* parts;
  const column_tiles* columns;
};

template <int Bytes, int Capacity>
void launch_join(const join_launch& job) {
  joined_source<Capacity> source{job.table, {}};
  std::copy_n(job.parts, job.table.count, source.parts);
  copy_units<Bytes>(job.where, job.target, source, job.columns);
}

struct join_kernels {
  int unit_bytes;
  void (*for_few)(const join_launch&);
  void (*for_many)(const join_launch&);
  std::size_t most_parts;
  element_copier copy;
};

// Below compute capability 7.0, which includes CUDA 12's default, a kernel's parameters have 4 KiB.
#if defined(__NVCC__) && defined(__CUDA_ARCH_LIST__)
#define GPUARRAY_DETAIL_MOST_JOINED \
  (std::min({__CUDA_ARCH_LIST__}) < 700 ? few_joined_parts : most_joined_parts)
#else
#define GPUARRAY_DETAIL_MOST_JOINED most_joined_parts
#endif

template <class T, int Bytes = unit_bytes_of<kernel_t<T>>, int Most = GPUARRAY_DETAIL_MOST_JOINED>
inline constexpr join_kernels join_kernels_of{Bytes, launch_join<Bytes, few_joined_parts>,
                                              launch_join<Bytes, Most>, Most,
                                              copy_into<gpu_array<T>>};
#undef GPUARRAY_DETAIL_MOST_JOINED

/// Checks the parts, allocates the result, and hands out the place of each part in turn.
class joined_array {
 public:
  array_ref result;

  joined_array(std::span<const frame> parts, joining how, std::int64_t axis,
               std::int64_t item_size);

  /// For a part that the caller writes.
  array_ref next_place(const shape& part);

  /// For an array of the result's type. It may wait for its neighbours until `flush`.
  void add(const array_ref& part, const join_kernels& kernels);

  void flush();

 private:
  std::int64_t length_of(const shape& part) const {
    if (how_ == joining::along_new_axis) return 1;
    return how_ == joining::flattened ? element_count(part) : widened(part)[axis_];
  }

  layout widened(const layout& part) const {
    if (how_ == joining::as_columns && part.rank() == 1) return expanded(part, 1);
    if (how_ == joining::vertically || how_ == joining::as_columns) return at_least(part, 2);
    if (how_ == joining::in_depth) return at_least(part, 3);
    return how_ == joining::horizontally ? at_least(part, 1) : part;
  }
  shape widened(const shape& part) const {
    return how_ < joining::vertically ? part : widened(layout{part, part}).extents;
  }

  void require_match(const shape& first, const shape& part) const;

  array_ref place_at(std::int64_t first, const shape& part) const;

  joining how_;
  int axis_ = 0;
  std::int64_t filled_ = 0;

  // The result as a table: a row for each index of the axes before `axis_`.
  std::int64_t rows_ = 1;
  std::int64_t inner_size_ = 1;

  // The arrays that wait, which start at `batch_start_` on the axis.
  const join_kernels* kernels_ = nullptr;
  std::vector<operand> waiting_;
  std::vector<joined_part> batch_;
  std::int64_t batch_start_ = 0;
};

template <class Parts>
inline constexpr bool is_tuple_of_arrays = false;
template <array_like First, array_like... Rest>
inline constexpr bool is_tuple_of_arrays<std::tuple<First, Rest...>> = true;

template <class Parts>
struct joined_element {
  using type = typename range_element_t<const Parts>::value_type;
};
template <class First, class... Rest>
struct joined_element<std::tuple<First, Rest...>> {
  static constexpr bool all_same = (is_same<element_t<First>, element_t<Rest>> && ...);
  using type = conditional_t<all_same, typename array_of_t<First>::value_type,
                             public_t<common_t<element_t<First>, element_t<Rest>...>>>;
};

template <class Parts, class Visit>
void for_each_part(const Parts& parts, const Visit& visit) {
  if constexpr (is_tuple_of_arrays<Parts>) {
    std::apply([&](const auto&... part) { (visit(part), ...); }, parts);
  } else {
    for (const auto& part : parts) visit(part);
  }
}

template <class Part, class T>
concept only_moved_into = array_handle<Part> && is_same<element_t<Part>, kernel_t<T>>;

/// Parts of one shape can be the results of one statement, which reads what they share once.
template <class T, class Parts>
inline constexpr bool can_share_a_statement = false;
template <class T, class... Parts>
inline constexpr bool can_share_a_statement<T, std::tuple<Parts...>> =
    !(only_moved_into<Parts, T> && ...) && sizeof...(Parts) > 1 && sizeof...(Parts) <= 8 &&
    (size_of_term<term_t<Parts>>.operands + ... + 0) <= 32 &&
    !(has_reductions<typename term_t<Parts>::inputs> || ...);

template <class T, class... Parts>
bool try_one_statement(joined_array& whole, const Parts&... parts) {
  const shape* shapes[] = {&parts.shape()...};
  if (((parts.shape() != *shapes[0]) || ...)) return false;
  const array_ref places[] = {whole.next_place(parts.shape())...};
  evaluator::write<conditional_t<true, kernel_t<T>, Parts>...>(places,
                                                               detail::as_results(parts...));
  return true;
}

template <class Parts>
auto join_parts(const Parts& parts, joining how, std::int64_t axis) {
  using value = typename joined_element<Parts>::type;
  std::vector<frame> frames;
  detail::for_each_part(parts,
                        [&](const auto& part) { frames.push_back({part.shape(), part.device()}); });
  joined_array whole(span_of(frames), how, axis, sizeof(value));
  if constexpr (can_share_a_statement<value, Parts>) {
    const auto together = [&](const auto&... each) {
      return detail::try_one_statement<value>(whole, each...);
    };
    if (std::apply(together, parts)) return access::make<gpu_array<value>>(whole.result);
  }
  detail::for_each_part(parts, [&]<class Part>(const Part& part) {
    if constexpr (only_moved_into<Part, value>) {
      whole.add(access::ref(part), join_kernels_of<value>);
    } else {
      assign(access::make<array_view<value>>(whole.next_place(part.shape())), part);
    }
  });
  whole.flush();
  return access::make<gpu_array<value>>(whole.result);
}

inline joining joining_for(optional_integer axis) {
  return axis.given ? joining::along_axis : joining::flattened;
}

struct list_joiner {
  template <class List>
  static array_ref join(const List& list, joining how, std::int64_t axis) {
    return list.join_(list.parts_.data(), how, axis);
  }

  template <class... Xs>
  static array_ref join_as(const void* const* parts, joining how, std::int64_t axis) {
    return access::ref(
        detail::join_parts(typed<Xs...>(parts, std::index_sequence_for<Xs...>{}), how, axis));
  }

  template <class... Xs, std::size_t... Is>
  static std::tuple<const Xs&...> typed(const void* const* parts,
                                        std::index_sequence<Is...> /*each*/) {
    return std::tuple<const Xs&...>(*static_cast<const Xs*>(parts[Is])...);
  }
};

}  // namespace detail

/// `T` is NumPy's `result_type` of the elements of `Xs`.
template <class T, class... Xs>
concept promoted_from =
    std::is_same_v<detail::kernel_t<T>, detail::common_t<detail::element_t<Xs>...>>;

/// What `{a, b + 1}` is at a call: arrays, views and expressions whose types promote to `T`. Like a
/// `std::initializer_list` it does not own them, so it is only for parameters.
template <class T>
class braced_parts {
 public:
  /// Refers to the parts.
  template <array_like First, array_like... Rest>
    requires promoted_from<T, First, Rest...>
  braced_parts(const First& first, const Rest&... rest)  // NOLINT(google-explicit-constructor)
      : parts_{static_cast<const void*>(&first), static_cast<const void*>(&rest)...},
        join_(detail::list_joiner::join_as<First, Rest...>) {}
  braced_parts(const braced_parts&) = delete;
  braced_parts& operator=(const braced_parts&) = delete;
  ~braced_parts() = default;

 private:
  friend struct detail::list_joiner;

  std::vector<const void*> parts_;
  detail::array_ref (*join_)(const void* const*, detail::joining, std::int64_t);
};

/// A range or a `std::tuple` of arrays, views or expressions.
template <class Parts>
concept array_sequence = detail::is_tuple_of_arrays<Parts> ||
                         (host_range<const Parts> && array_like<range_element_t<const Parts>>);

/// Joins parts along an axis. `parts` is a range of arrays, or a `std::tuple` of arrays and
/// expressions whose types are then promoted. With `none` for the axis, each part is flattened.
template <array_sequence Parts>
[[nodiscard]] auto concatenate(const Parts& parts, optional_integer axis = 0) {
  return detail::join_parts(parts, detail::joining_for(axis), axis.value);
}

/// Joins arrays in braces along an axis. With `none` for the axis, each is flattened.
template <class T>
[[nodiscard]] gpu_array<T> concatenate(std::initializer_list<gpu_array<T>> parts,
                                       optional_integer axis = 0) {
  return concatenate(std::span(parts.begin(), parts.size()), axis);
}

/// Joins parts of one shape along a new axis, which has position `axis` in the result.
template <array_sequence Parts>
[[nodiscard]] auto stack(const Parts& parts, std::int64_t axis = 0) {
  return detail::join_parts(parts, detail::joining::along_new_axis, axis);
}

/// Joins arrays of one shape along a new axis, which has position `axis` in the result.
template <class T>
[[nodiscard]] gpu_array<T> stack(std::initializer_list<gpu_array<T>> parts, std::int64_t axis = 0) {
  return stack(std::span(parts.begin(), parts.size()), axis);
}

// Nothing can be deduced from braces around several types. So each type of result has an overload,
// and the parts convert only to the one that they promote to.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a type
#define GPUARRAY_DETAIL_JOINS(Element, ...)                                                    \
  template <std::same_as<Element> T = Element>                                                 \
  [[nodiscard]] gpu_array<T> concatenate(braced_parts<T>&& parts, optional_integer axis = 0) { \
    return {detail::list_joiner::join(parts, detail::joining_for(axis), axis.value), {}};      \
  }                                                                                            \
  template <std::same_as<Element> T = Element>                                                 \
  [[nodiscard]] gpu_array<T> stack(braced_parts<T>&& parts, std::int64_t axis = 0) {           \
    return {detail::list_joiner::join(parts, detail::joining::along_new_axis, axis), {}};      \
  }                                                                                            \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
#define GPUARRAY_DETAIL_FOR_EACH_NUMBER(define, ...) \
  define(bool, __VA_ARGS__);                         \
  define(std::int8_t, __VA_ARGS__);                  \
  define(std::uint8_t, __VA_ARGS__);                 \
  define(std::int16_t, __VA_ARGS__);                 \
  define(std::uint16_t, __VA_ARGS__);                \
  define(std::int32_t, __VA_ARGS__);                 \
  define(std::uint32_t, __VA_ARGS__);                \
  define(std::int64_t, __VA_ARGS__);                 \
  define(std::uint64_t, __VA_ARGS__);                \
  define(float16, __VA_ARGS__);                      \
  define(bfloat16, __VA_ARGS__);                     \
  define(float, __VA_ARGS__);                        \
  define(double, __VA_ARGS__);                       \
  define(std::complex<float>, __VA_ARGS__);          \
  define(std::complex<double>, __VA_ARGS__)
/// Joins arrays, views and expressions in braces, whose types are promoted: `concatenate` along an
/// axis, and `stack` along a new one.
GPUARRAY_DETAIL_FOR_EACH_NUMBER(GPUARRAY_DETAIL_JOINS, );
#undef GPUARRAY_DETAIL_JOINS

}  // namespace gpuarray
