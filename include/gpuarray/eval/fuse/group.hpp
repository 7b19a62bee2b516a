// A group: steps in a row that a pass has found a way to launch together.
#pragma once

#include <gpuarray/eval/fuse/dependence.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace gpuarray::detail {

class step_group {
 public:
  /// `method` names it in the report of groups.
  step_group(std::span<const step> members, const char* method) : steps(members), name(method) {}
  virtual ~step_group() = default;
  step_group(const step_group&) = delete;
  step_group& operator=(const step_group&) = delete;

  std::span<const step> steps;
  const char* name;
  /// Why the next step is not part of it.
  const char* boundary = "the next step does not suit it";

  /// As a statement does: it holds a `pass_use` or an `array_use` of what it touches, calls
  /// `count_kernel`, and on the CPU goes through `run_or_record`. It asks for the addresses only of
  /// arrays that it really loads or stores, since that gives them memory.
  virtual void launch() = 0;
};

/// What a pass looks at.
struct waiting_steps {
  /// All that have not been launched, in order. They are on one device and one stream.
  std::span<const step> steps;
  device where;
  /// On a GPU with NVRTC.
  bool can_compile;
  /// A pass that offers nothing may say why here.
  const char* refusal = "no pass joins it to the next step";
  /// The steps of the best offer so far. One that has no more is of no use.
  std::size_t offered = 1;
};

/// Offers a group that starts with the first of at least two steps, or gives null. It changes
/// nothing and asks for no address, since another offer may win. Each pass is asked before each
/// launch, so it has to refuse quickly.
using fusion_pass = std::unique_ptr<step_group> (*)(waiting_steps& waiting);

}  // namespace gpuarray::detail
