// The memory of the arrays that a capture makes.
#pragma once

#include <gpuarray/runtime/owned_buffer.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace gpuarray::detail {

/// A graph's steps run in order, so the bytes of an array that has been dropped can serve any later
/// one. They cannot be freed or moved, since earlier steps have their address.
template <class OnDemand = void>
class basic_graph_memory : public std::enable_shared_from_this<basic_graph_memory<OnDemand>> {
 public:
  explicit basic_graph_memory(device where) : where_(where) {}

  std::shared_ptr<buffer> allocate(std::int64_t bytes, allocation when) {
    if (bytes == 0) return std::make_shared<owned_buffer>(where_, 0);
    std::shared_ptr<buffer> made = std::make_shared<part>(*this, bytes);
    if (when == allocation::now) made->provided();
    const std::lock_guard lock(mutex_);
    alive_.emplace(made.get(), made);
    return made;
  }

  bool has_made(const buffer& memory) {
    const std::lock_guard lock(mutex_);
    return alive_.contains(&memory);
  }

  const std::vector<std::shared_ptr<buffer>>& blocks() const { return blocks_; }

  std::vector<std::shared_ptr<buffer>> alive() {
    std::vector<std::shared_ptr<buffer>> found;
    const std::lock_guard lock(mutex_);
    found.reserve(alive_.size());
    for (const auto& [address, each] : alive_) found.push_back(each.lock());
    std::erase(found, nullptr);
    return found;
  }

 private:
  /// That of CUDA's own allocations, on which cuBLAS relies.
  static constexpr std::int64_t alignment = 256;
  /// No device has this much, and sums of it do not overflow.
  static constexpr std::int64_t most_bytes = std::int64_t{1} << 60;
  /// A result keeps its whole block after the graph is gone, so it may not be a tiny part of it.
  static constexpr std::int64_t most_parts = 256;
  /// How many gaps are tried, which keeps a capture's time linear.
  static constexpr int most_tries = 16;

  struct extent {
    std::int64_t bytes;
    std::size_t block;
    std::int64_t start;

    friend auto operator<=>(const extent&, const extent&) = default;
  };

  class part final : public buffer {
   public:
    part(basic_graph_memory& from, std::int64_t bytes)
        : buffer(from.where_, nullptr), from_(from.weak_from_this()) {
      owned_bytes = bytes;
      is_pending = true;
    }
    ~part() override {
      if (const std::shared_ptr<basic_graph_memory> from = from_.lock())
        from->give_back(*this, taken_);
    }
    part(const part&) = delete;
    part& operator=(const part&) = delete;

   private:
    void provide() override {
      if (const std::shared_ptr<basic_graph_memory> from = from_.lock()) {
        const std::lock_guard lock(from->mutex_);
        taken_ = from->take(divide_up(std::min(owned_bytes, most_bytes), alignment) * alignment);
        block_ = from->blocks_[taken_.block];
      } else {  // its capture failed
        block_ = std::make_shared<owned_buffer>(where, owned_bytes);
      }
      data = block_->data + taken_.start;
      order = block_->order;
    }

    std::shared_ptr<buffer> block_;
    std::weak_ptr<basic_graph_memory> from_;
    extent taken_{};
  };

  extent take(std::int64_t bytes) {
    const extent gap = smallest_gap_for(bytes);
    remove_gap(gap);
    if (gap.bytes > bytes) add_gap({gap.bytes - bytes, gap.block, gap.start + bytes});
    return {bytes, gap.block, gap.start};
  }

  extent smallest_gap_for(std::int64_t bytes) {
    auto gap = gaps_by_size_.lower_bound({bytes, 0, 0});
    const bool is_largest = gap == gaps_by_size_.end();
    for (int tries = 0; tries < most_tries && gap != gaps_by_size_.end(); ++tries, ++gap) {
      if (blocks_[gap->block]->owned_bytes / most_parts <= bytes) return *gap;
    }
    // Where arrays keep growing, blocks grow geometrically, or each array would need a new one.
    const std::int64_t roomy = is_largest ? std::clamp(idle_bytes_, bytes, 2 * bytes) : bytes;
    try {
      return add_block(roomy);
    } catch (const out_of_memory&) {
      if (roomy == bytes) throw;
    }
    return add_block(bytes);
  }

  extent add_block(std::int64_t bytes) {
    blocks_.push_back(std::make_shared<owned_buffer>(where_, bytes));
    const extent whole{bytes, blocks_.size() - 1, 0};
    add_gap(whole);
    return whole;
  }

  void give_back(const buffer& dropped, extent gap) {
    const std::lock_guard lock(mutex_);
    alive_.erase(&dropped);
    if (gap.bytes == 0) return;
    const auto next = gaps_by_place_.find({gap.block, gap.start + gap.bytes});
    if (next != gaps_by_place_.end()) {
      gap.bytes += next->second.bytes;
      remove_gap(next->second);
    }
    const auto later = gaps_by_place_.lower_bound({gap.block, gap.start});
    if (later != gaps_by_place_.begin()) {
      const extent before = std::prev(later)->second;
      if (before.block == gap.block && before.start + before.bytes == gap.start) {
        gap = {before.bytes + gap.bytes, gap.block, before.start};
        remove_gap(before);
      }
    }
    add_gap(gap);
  }

  void add_gap(const extent& gap) {
    gaps_by_size_.insert(gap);
    gaps_by_place_.emplace(std::pair(gap.block, gap.start), gap);
    idle_bytes_ += gap.bytes;
  }

  void remove_gap(extent gap) {
    gaps_by_size_.erase(gap);
    gaps_by_place_.erase({gap.block, gap.start});
    idle_bytes_ -= gap.bytes;
  }

  device where_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<buffer>> blocks_;
  std::set<extent> gaps_by_size_;
  std::map<std::pair<std::size_t, std::int64_t>, extent> gaps_by_place_;
  std::int64_t idle_bytes_ = 0;
  std::map<const buffer*, std::weak_ptr<buffer>> alive_;
};

}  // namespace gpuarray::detail
