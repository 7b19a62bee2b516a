// Defines what array_ref.hpp declares.
#pragma once

#include <gpuarray/runtime/array_ref.hpp>
#include <gpuarray/runtime/owned_buffer.hpp>

namespace gpuarray::detail {

// These two are rare. Inlined, they would slow the members that a statement calls dozens of times.
GPUARRAY_DETAIL_NOINLINE inline void note_move(handle_watch& watch, const array_ref& to) noexcept {
  watch.successor = to.watched();
}

GPUARRAY_DETAIL_NOINLINE inline void note_end(handle_watch& watch, const array_ref& gone) noexcept {
  watch = {nullptr, std::move(watch.successor), gone.memory.get(), gone.view};
}

GPUARRAY_DETAIL_DEFINE array_ref::array_ref() noexcept : born(birth(0)) {}

GPUARRAY_DETAIL_DEFINE array_ref::array_ref(std::shared_ptr<buffer> owner, const layout& elements,
                                            std::uint64_t parent_born) noexcept
    : memory(std::move(owner)), view(elements), born(birth(parent_born)) {}

GPUARRAY_DETAIL_DEFINE array_ref::array_ref(const array_ref& other) noexcept
    : memory(other.memory), view(other.view), born(other.birth_of_copy()) {}

GPUARRAY_DETAIL_DEFINE array_ref::array_ref(array_ref&& other) noexcept
    : view(other.view), born(other.birth_of_copy()) {
  memory.swap(other.memory);
  if (other.watch_ && active_recorder == nullptr) note_move(*other.watch_, *this);
  leave(other);
}

GPUARRAY_DETAIL_DEFINE array_ref& array_ref::operator=(array_ref other) noexcept {
  memory.swap(other.memory);
  view = other.view;
  born = other.born;
  if (watch_) watch_->successor.reset();
  if (other.watch_) note_move(*other.watch_, *this);
  return *this;
}

GPUARRAY_DETAIL_DEFINE array_ref::~array_ref() {
  if (watch_) note_end(*watch_, *this);
}

GPUARRAY_DETAIL_DEFINE void array_ref::take(array_ref& other) noexcept {
  born = other.birth_of_copy();
  memory = std::move(other.memory);
  view = other.view;
  leave(other);
}

GPUARRAY_DETAIL_DEFINE void array_ref::share(const array_ref& other) noexcept {
  born = other.birth_of_copy();
  memory = other.memory;
  view = other.view;
}

GPUARRAY_DETAIL_DEFINE std::shared_ptr<handle_watch> array_ref::watched() const {
  static std::mutex making;  // several threads may capture reads of one handle
  const std::lock_guard lock(making);
  if (!watch_) watch_ = std::make_shared<handle_watch>(handle_watch{const_cast<array_ref*>(this)});
  return watch_;
}

GPUARRAY_DETAIL_DEFINE std::byte* array_ref::data() const {
  std::byte* first = memory ? memory->settled() : nullptr;
  return first != nullptr ? first + view.offset : nullptr;
}

GPUARRAY_DETAIL_DEFINE layout array_ref::located() const {
  layout result = view;
  if (memory) result.offset += reinterpret_cast<std::intptr_t>(memory->settled());
  return result;
}

GPUARRAY_DETAIL_DEFINE array_ref array_ref::with(const layout& elements) const {
  return {memory, elements, birth_of_copy()};
}

GPUARRAY_DETAIL_DEFINE void array_ref::leave(array_ref& other) const noexcept {
  if (active_recorder != nullptr && born != other.born) {
    other.memory = memory;
  } else {
    // A statement moves dozens of handles, so this stores no more than it must.
    axis_writer::set_single(other.view.extents, 0);
    axis_writer::set_single(other.view.steps, 1);
    other.view.offset = 0;
  }
}

GPUARRAY_DETAIL_DEFINE array_ref allocate(device where, const shape& extents,
                                          std::int64_t item_size) {
  const layout view = contiguous_layout(extents, item_size);
  const std::int64_t bytes = view.size() * item_size;
  if (active_queue != nullptr) active_queue->make_room(where, bytes);
  if (active_recorder != nullptr) {
    return {active_recorder->allocate(where, bytes, allocation::now), view};
  }
  return {std::make_shared<owned_buffer>(where, bytes), view};
}

GPUARRAY_DETAIL_DEFINE void require_writable(const array_ref& target) {
  if (target.memory && target.memory->is_read_only) {
    fail<value_error>({"cannot write to an array that ",
                       target.memory->owned_bytes > 0
                           ? "holds the structure of a sparse matrix; write to a copy() of it"
                           : "wraps const memory"});
  }
  if (may_overlap_itself(target.view)) {
    fail<value_error>({"cannot write to a view of shape ", target.view.extents, " and strides ",
                       target.view.steps,
                       ": its elements overlap, as a broadcast's do; write to a copy() of it"});
  }
}

GPUARRAY_DETAIL_DEFINE void require_same_device(device a, device b) {
  if (a != b) {
    fail<value_error>(
        {"a statement cannot mix arrays on ", a, " and ", b, "; move one with to(device)"});
  }
}

GPUARRAY_DETAIL_DEFINE void require_same_shape(const shape& a, const shape& b, const char* what) {
  if (a != b) {
    fail<shape_error>({what, " share one kernel and so need one shape, but have ", a, " and ", b,
                       "; give each a statement of its own"});
  }
}

}  // namespace gpuarray::detail
