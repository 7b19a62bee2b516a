// The pass that writes a reduction or a product straight into the array that it would be copied to.
#pragma once

#include <gpuarray/eval/fuse/group.hpp>

#include <memory>
#include <span>

namespace gpuarray::detail {

template <class OnDemand = void>
class direct_store final : public step_group {
 public:
  explicit direct_store(std::span<const step> pair) : step_group(pair, "written into its target") {}

  void launch() override {
    step redirected = steps[0];
    const array_ref& destination = steps[1].targets[0];
    redirected.targets[0].memory = destination.memory;
    redirected.targets[0].view.offset = destination.view.offset;
    redirected.launch(redirected);
  }
};

template <class OnDemand = void>
std::unique_ptr<step_group> store_directly(waiting_steps& waiting) {
  const step& producer = waiting.steps[0];
  const step& copy = waiting.steps[1];
  if (producer.target_alignment == 0 || !copy.is_copy() || producer.must_store(0, 1)) {
    return nullptr;
  }
  const array_ref& result = producer.targets[0];
  const operand& source = copy.inputs[0];
  const array_ref& destination = copy.targets[0];
  const bool copies_all = source.memory == result.memory && is_contiguous(source.view) &&
                          byte_count(source) == byte_count(result) &&
                          byte_count(destination) == byte_count(result);
  if (!copies_all || !is_contiguous(destination.view) ||
      destination.view.offset % producer.target_alignment != 0 || may_read(producer, destination)) {
    return nullptr;
  }
  return std::make_unique<direct_store<OnDemand>>(waiting.steps.first(2));
}

}  // namespace gpuarray::detail
