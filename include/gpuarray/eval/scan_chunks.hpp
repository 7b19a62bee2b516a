// The CPU's scan: total each chunk of a line, scan those totals, and then scan each chunk from the
// total before it.
#pragma once

#include <gpuarray/backend/for_each.hpp>
#include <gpuarray/eval/line_form.hpp>
#include <gpuarray/kernel/algorithm/scanners.hpp>

#include <algorithm>
#include <cstdint>

namespace gpuarray::detail {

/// The lengths set the order in which elements meet, so others change the last digits of sums.
struct chunk_scan_policy {
  static constexpr int chunk_of_few_lines = 1024;
  /// With more lines side by side, a chunk's cache lines have to stay until all are done.
  static constexpr int many_lines = 8;
  static constexpr int chunk_of_many_lines = 64;
  /// Enough to outweigh handing a task to a thread.
  static constexpr int task_elements = 1 << 16;
};

/// Scans the states of the chunks of another scan.
template <class Scanner>
struct state_scanner {
  using input = typename Scanner::state;
  using state = input;
  using result = input;

  Scanner chunks;

  GPUARRAY_DETAIL_INLINE state lift(const state& x) const { return x; }
  GPUARRAY_DETAIL_INLINE state merge(const state& a, const state& b) const {
    return chunks.merge(a, b);
  }
  GPUARRAY_DETAIL_INLINE result finish(const state* /*before*/, const state& after) const {
    return after;
  }
};

template <class Scanner>
state_scanner<Scanner> for_states_of(const Scanner& scanner) {
  return {scanner};
}
template <class Scanner>
state_scanner<Scanner> for_states_of(const state_scanner<Scanner>& scanner) {
  return scanner;
}

template <class Scanner>
struct scan_chunk {
  using state = typename Scanner::state;

  const stored_t<typename Scanner::input>* source;
  stored_t<typename Scanner::result>* target;  // null in the pass that only totals
  state* totals;                               // of shape (outer, chunks, inner)
  lines form;
  int64 chunk_length;
  int64 chunks;
  Scanner scanner;

  void operator()(int64 number) const {
    const int64 inner = form.inner;
    const int64 start = number / inner % chunks * chunk_length;
    int64 offset = (number / inner / chunks * form.length + start) * inner + number % inner;
    const int64 end = offset + std::min(form.length - start, chunk_length) * inner;
    prefix<state> total;
    if (target == nullptr) {
      for (; offset < end; offset += inner) total.take(scanner, source[offset]);
      totals[number] = total.get();
    } else {
      if (start > 0) total.set(totals[number - inner]);
      for (; offset < end; offset += inner) target[offset] = total.take(scanner, source[offset]);
    }
  }
};

template <class Scanner>
void scan_in_chunks(const array_ref& source, const array_ref& target, const lines& form,
                    const Scanner& scanner) {
  using policy = chunk_scan_policy;
  using state = typename Scanner::state;
  const int64 chunk_length = std::min<int64>(
      form.inner < policy::many_lines ? policy::chunk_of_few_lines : policy::chunk_of_many_lines,
      form.length);
  const lines of_totals{form.outer, divide_up(form.length, chunk_length), form.inner};
  const std::int64_t grain = divide_up(policy::task_elements, chunk_length);
  scan_chunk<Scanner> pass{elements_of<typename Scanner::input>(source),
                           nullptr,
                           nullptr,
                           form,
                           chunk_length,
                           of_totals.length,
                           scanner};
  array_ref totals;
  if (of_totals.length > 1) {
    totals = allocate(device::cpu(), of_totals.size(), sizeof(state));
    pass.totals = reinterpret_cast<state*>(totals.data());
    for_each_on_cpu(of_totals.size(), pass, grain);
    scan_in_chunks(totals, totals, of_totals, for_states_of(scanner));
  }
  pass.target = elements_of<typename Scanner::result>(target);
  for_each_on_cpu(of_totals.size(), pass, grain);
}

}  // namespace gpuarray::detail
