// Loads and stores of the few elements that one thread holds at a time.
#pragma once

#include <gpuarray/kernel/convert.hpp>
#include <gpuarray/kernel/term.hpp>
#include <gpuarray/kernel/thread_map.hpp>

namespace gpuarray::detail {

template <class Input>
struct input_value {
  using type = Input;
};
template <>
struct input_value<position> {
  using type = int64;
};
template <class T>
struct input_value<counter<T>> : input_value<position> {};
template <class Reducer, class Term>
struct input_value<reduced<Reducer, Term>> {
  using type = typename Reducer::result;
};
template <class T>
struct input_value<masked<T>> : input_value<T> {};
template <class Input>
using value_t = typename input_value<Input>::type;

/// A bool is read as a byte, because a view of other data may hold any byte there.
template <class Input>
using stored_t = conditional_t<is_same<value_t<Input>, bool>, uint8, value_t<Input>>;

/// Room for a `T`, which need not have a default constructor.
template <class T>
union slot {
  GPUARRAY_DETAIL_INLINE slot() {}  // NOLINT(modernize-use-equals-default): that may be deleted
  T value;
};

inline constexpr int widest_access = 16;

/// Whether one load or store instruction can move this many bytes.
GPUARRAY_FN constexpr bool is_access_size(int64 bytes) {
  return bytes <= widest_access && (bytes & (bytes - 1)) == 0;
}

/// Bytes that are only moved.
template <int Size, int Alignment = Size>
struct alignas(Alignment) opaque_item {
  GPUARRAY_DETAIL_NAMED("access.hpp", "", opaque_item, number_argument<Size>,
                        number_argument<Alignment>);
  using part = conditional_t<Alignment == 1, uint8, conditional_t<Alignment == 2, uint16, uint32>>;
  part parts[Size / sizeof(part)];
};

/// Where fewer than a group's size of elements exist, the last one stands in for the rest. That
/// needs no branches, and no functor sees a value that is not in its array.
GPUARRAY_DETAIL_INLINE int clamped(int index, int count) {
  const int last = count - 1;
  return index == 0 ? 0 : index < last ? index : last;
}

GPUARRAY_DETAIL_INLINE uint32 two_halves(uint16 low, uint16 high) {
#if defined(__CUDA_ARCH__)
  // In this form ptxas rounds two floats to 16 bits by one instruction.
  uint32 both;
  asm("mov.b32 %0, {%1, %2};" : "=r"(both) : "h"(low), "h"(high));
  return both;
#else
  return low | uint32{high} << 16;
#endif
}

/// `Size` elements of one operand, evenly spaced.
template <class Input, int Size>
struct group {
  using stored = stored_t<Input>;
  slot<stored> items[Size];

  GPUARRAY_DETAIL_INLINE value_t<Input> operator[](int index) const {
    return static_cast<value_t<Input>>(items[index].value);
  }

  /// `count` is at least 1.
  GPUARRAY_DETAIL_INLINE void load(const cursor& from, int count) {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) items[i].value = from.at<stored>(clamped(i, count));
  }

  /// Stores the neighbours whose bits are set in `selected`.
  GPUARRAY_DETAIL_INLINE void store_some(const cursor& to, uint32 selected) const {
    GPUARRAY_DETAIL_UNROLL
    for (int i = 0; i < Size; ++i) {
      if ((selected >> i & 1U) != 0) (&to.front<stored>())[i] = items[i].value;
    }
  }
};

template <int Size>
struct group<position, Size> {
  cursor values;
  int count;

  GPUARRAY_DETAIL_INLINE int64 operator[](int index) const {
    return reinterpret_cast<int64>(values.first) + values.bytes_to(clamped(index, count));
  }

  GPUARRAY_DETAIL_INLINE void load(const cursor& from, int present) {
    values = from;
    count = present;
  }
};

/// `Size` neighbours in aligned memory, moved by one instruction. They stay packed until they are
/// used, so that one operand's load does not hold up the next one's.
template <class Input, int Size>
struct pack {
  using stored = stored_t<Input>;
  static constexpr int bytes = Size * static_cast<int>(sizeof(stored));
  using word = conditional_t<is_access_size(bytes), opaque_item<is_access_size(bytes) ? bytes : 1>,
                             group<Input, Size>>;
  slot<word> bits;

  GPUARRAY_DETAIL_INLINE value_t<Input> operator[](int index) const {
    group<Input, Size> all;
    memcpy(static_cast<void*>(&all), &bits, bytes);
    return all[index];
  }

  GPUARRAY_DETAIL_INLINE void set(const group<Input, Size>& all) {
    memcpy(static_cast<void*>(&bits), &all, bytes);
  }

  /// A step of 0 marks an operand that is broadcast along the pack. `spread` loads those.
  GPUARRAY_DETAIL_INLINE void load(const cursor& from) {
    if (from.step != 0) bits.value = from.front<word>();
  }

  GPUARRAY_DETAIL_INLINE void spread(const cursor& from) {
    if (from.step != 0) return;
    group<Input, Size> all;
    all.load(from, 1);
    set(all);
  }

  GPUARRAY_DETAIL_INLINE void store(const cursor& to) const { to.front<word>() = bits.value; }
};

template <int Size>
struct pack<position, Size> : group<position, Size> {
  GPUARRAY_DETAIL_INLINE void load(const cursor& from) { group<position, Size>::load(from, Size); }
  GPUARRAY_DETAIL_INLINE void spread(const cursor& /*from*/) {}
};

/// Its elements are evaluated in order, and the first generates them all.
template <class T, int Size>
struct group<counter<T>, Size> {
  group<position, Size> offsets;
  mutable T values[Size];

  struct element {
    const group& of;
    int index;

    template <class Op>
    GPUARRAY_DETAIL_INLINE T generated_by(const Op& op) const {
      if (index == 0) of.generate(op);
      return of.values[index];
    }
  };

  GPUARRAY_DETAIL_INLINE element operator[](int index) const { return {*this, index}; }
  GPUARRAY_DETAIL_INLINE void load(const cursor& from, int count) { offsets.load(from, count); }

  template <class Op>
  GPUARRAY_DETAIL_INLINE void generate(const Op& op) const {
    int64 offset = offsets[0];
    const bool is_run = offsets.values.step == 1 && offsets.count >= Size;
    if ((offset & (Size - 1)) == 0 && (is_run || Size == 1)) {
      op(offset & -Size, values);  // the mask tells the compiler what was just checked
      return;
    }
    // Shifting keeps the values in registers, with one copy of the code.
    for (T& value : values) value = T{};
    GPUARRAY_DETAIL_NO_UNROLL
    for (int turn = 0; turn < Size; ++turn) {
      T next[1];
      op(offset, next);
      if (turn + 1 < offsets.count) offset += offsets.values.step;
      GPUARRAY_DETAIL_UNROLL
      for (int i = 1; i < Size; ++i) values[i - 1] = values[i];
      values[Size - 1] = next[0];
    }
  }
};

template <class T, int Size>
struct pack<counter<T>, Size> : group<counter<T>, Size> {
  GPUARRAY_DETAIL_INLINE void load(const cursor& from) { this->offsets.load(from, Size); }
  GPUARRAY_DETAIL_INLINE void spread(const cursor& /*from*/) {}
};

/// One element of each of several groups: the `Row` that a term is evaluated on.
template <class Groups>
struct row_of {
  const Groups& groups;
  int index;

  template <int I>
  GPUARRAY_DETAIL_INLINE auto input() const {
    return at<I>(groups)[index];
  }
};

template <class Term>
concept gives_any_nan = takes_any_nan<typename Term::root>;

/// Result `I` of a term, as an array of `Out` stores it.
template <int I, class Out, class Term>
GPUARRAY_DETAIL_INLINE stored_t<Out> stored_result(const compute_t<typename Term::type>& value) {
  using type = typename Term::type;
  if constexpr (is_half<type> && gives_any_nan<Term>) {
    return static_cast<stored_t<Out>>(convert<value_t<Out>>(quickly_rounded<type>(value)));
  } else {
    return static_cast<stored_t<Out>>(convert<value_t<Out>>(result_at<I, type>(value)));
  }
}

/// Evaluates `term` on a group of `count` rows, and stores its results.
template <int Size, class... Outs, class Term, class Groups, int... Os>
GPUARRAY_DETAIL_INLINE void store_group(const Term& term, const Groups& inputs,
                                        const cursor* outputs, int count, indices<Os...> /*each*/) {
  GPUARRAY_DETAIL_UNROLL
  for (int i = 0; i < Size; ++i) {
    const auto value = term.template eval<0>(row_of<Groups>{inputs, i});
    if constexpr (is_masked<type_list<Outs...>>) {
      if (!at<1>(value.values)) continue;
    }
    ((outputs[Os].template at<stored_t<Outs>>(clamped(i, count)) =
          stored_result<Os, Outs, Term>(value)),
     ...);
  }
}

GPUARRAY_DETAIL_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

inline constexpr int cache_line_bytes = 128;

/// `lanes` threads share the lines.
GPUARRAY_DETAIL_INLINE void prefetch_lines(const void* first, int bytes, uint32 lane,
                                           uint32 lanes) {
  GPUARRAY_DETAIL_NO_UNROLL
  for (uint32 line = lane; static_cast<int>(line) * cache_line_bytes < bytes; line += lanes) {
    prefetch(static_cast<const unsigned char*>(first) + uint64{line} * cache_line_bytes);
  }
}

template <class Input>
inline constexpr bool is_in_memory = !is_same<Input, position>;
template <class T>
inline constexpr bool is_in_memory<counter<T>> = false;

/// The bytes that an input takes in memory and in registers.
template <class Input>
inline constexpr int size_of =
    is_same<Input, position> ? 0 : static_cast<int>(sizeof(value_t<Input>));

/// Packs and groups repeat a counter's costly code, so they are no longer than for 16-bit floats.
template <class T>
inline constexpr int size_of<counter<T>> = sizeof(T) < 2 ? 2 : static_cast<int>(sizeof(T));

template <class... Inputs>
GPUARRAY_FN constexpr int widest_of(type_list<Inputs...> /*inputs*/) {
  int widest = 1;
  ((widest = size_of<Inputs> > widest ? size_of<Inputs> : widest), ...);
  return widest;
}

/// The registers that a value takes.
GPUARRAY_FN constexpr int words_for(int bytes) { return (bytes + 3) / 4; }

template <class... Inputs>
GPUARRAY_FN constexpr int words_of(type_list<Inputs...> /*inputs*/) {
  return (0 + ... + words_for(size_of<Inputs>));
}

/// How many elements a thread loads before it uses any: enough to cover the memory's latency,
/// within the registers that a well-occupied GPU has for it. One of each input takes `words`.
GPUARRAY_FN constexpr int group_size_for(int words, int most, int registers) {
  int size = most;
  while (size > 1 && size * words > registers) size /= 2;
  return size;
}

#if defined(__CUDACC__)
#define GPUARRAY_DETAIL_DEVICE __device__ GPUARRAY_DETAIL_ALWAYS_INLINE

extern __shared__ __align__(16) unsigned char shared_memory[];
#endif

}  // namespace gpuarray::detail
