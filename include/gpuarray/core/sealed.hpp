// Keeps the library's own functions out of the user's calls.
//
// A call looks for its function in the namespaces of its arguments' types, of their bases and of
// their template arguments. So whatever is one of those in a public type lives in `sealed`, which
// has no functions.
#pragma once

namespace gpuarray::detail {
namespace sealed {

/// The search does not go on to the template arguments of an enclosing class.
///
/// The inner name is for the error about `float v = sum(a) / n`, which quotes the type.
template <class Term>
struct seal {
  struct call_item_for_a_number {
    using term = Term;
    using type = typename Term::type;
    using inputs = typename Term::inputs;
  };
};

}  // namespace sealed

/// The template argument of the `expression` that has `Term`.
template <class Term>
using sealed_t = typename sealed::seal<Term>::call_item_for_a_number;

}  // namespace gpuarray::detail
