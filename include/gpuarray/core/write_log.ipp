// Defines what write_log.hpp declares.
#pragma once

#include <gpuarray/core/write_log.hpp>

#include <algorithm>

namespace gpuarray::detail {

GPUARRAY_DETAIL_DEFINE std::shared_ptr<reading> write_log::watch(const layout& view,
                                                                 capture_id capture) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<reading> result = spare_reading();
  result->view_ = view;
  result->made_in_ = capture;
  result->is_touched_.store(false, std::memory_order_relaxed);
  result->writes_.reset();
  return result;
}

GPUARRAY_DETAIL_DEFINE void write_log::record(const layout& region, capture_id capture) {
  if (region.size() == 0) return;
  const std::lock_guard lock(mutex_);
  time_.store(now() + 1, std::memory_order_relaxed);
  if (readings_.size() > spares) drop_unused();
  for (const std::shared_ptr<reading>& each : readings_) {
    if (is_used(each) && may_overlap(each->view_, region)) touch(*each, region, capture);
  }
}

GPUARRAY_DETAIL_DEFINE bool write_log::was_written(const reading& since, const layout& part,
                                                   capture_id capture) const {
  if (!since.is_touched()) return false;
  const std::lock_guard lock(mutex_);
  const reading::writes& seen = *since.writes_;
  return seen.done.may_meet(part) || (seen.recorded_by == capture && seen.recorded.may_meet(part));
}

GPUARRAY_DETAIL_DEFINE long write_log::readers() const {
  const std::lock_guard lock(mutex_);
  long count = 0;
  for (const std::shared_ptr<reading>& each : readings_) count += each.use_count() - 1;
  return count;
}

GPUARRAY_DETAIL_DEFINE std::shared_ptr<reading> write_log::spare_reading() {
  const std::size_t first = readings_.size() - std::min(readings_.size(), spares);
  for (std::size_t index = first; index < readings_.size(); ++index) {
    if (!is_used(readings_[index])) return readings_[index];
  }
  if (readings_.size() > spares && readings_.size() == readings_.capacity()) {
    drop_unused();
    readings_.reserve(2 * readings_.size());
  }
  if (readings_.empty()) readings_.reserve(spares);
  return readings_.emplace_back(std::make_shared<reading>());
}

GPUARRAY_DETAIL_DEFINE void write_log::drop_unused() {
  std::erase_if(readings_, [](const std::shared_ptr<reading>& each) { return !is_used(each); });
}

GPUARRAY_DETAIL_DEFINE void write_log::touch(reading& reader, const layout& region,
                                             capture_id capture) {
  if (!reader.writes_) reader.writes_ = std::make_unique<reading::writes>();
  reading::writes& seen = *reader.writes_;
  if (capture != no_capture && capture != seen.recorded_by) {
    seen.recorded = {};
    seen.recorded_by = capture;
  }
  (capture == no_capture ? seen.done : seen.recorded).add(region, most_regions);
  reader.is_touched_.store(true, std::memory_order_relaxed);
}

}  // namespace gpuarray::detail
