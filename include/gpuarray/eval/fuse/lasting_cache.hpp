// Values that are made once for a key of numbers, and kept until the program ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace gpuarray::detail {

template <class OnDemand = void>
class basic_number_key {
 public:
  explicit basic_number_key(std::size_t usual_words = 64) { words_.reserve(usual_words); }

  void add(std::int64_t number) { words_.push_back(number); }
  void add_all(std::span<const std::int64_t> numbers) {
    words_.insert(words_.end(), numbers.begin(), numbers.end());
  }
  void add_address(const void* object) { add(reinterpret_cast<std::intptr_t>(object)); }

  friend bool operator<(const basic_number_key& a, const basic_number_key& b) {
    if (a.words_.size() != b.words_.size()) return a.words_.size() < b.words_.size();
    const std::size_t bytes = a.words_.size() * sizeof(std::int64_t);
    return bytes > 0 && std::memcmp(a.words_.data(), b.words_.data(), bytes) < 0;
  }

 private:
  std::vector<std::int64_t> words_;
};
using number_key = basic_number_key<>;

/// It is never emptied, so that statements may run after `main`.
template <class OnDemand = void>
class basic_lasting_cache {
 public:
  /// `make()` gives a pointer to a new value, or to one that lasts as long.
  template <class Make>
  auto& find(const number_key& key, const Make& make) {
    const std::lock_guard lock(mutex_);
    void*& value = entries_[key];
    if (value == nullptr) value = make();
    return *static_cast<decltype(make())>(value);
  }

 private:
  std::mutex mutex_;
  std::map<number_key, void*> entries_;
};
using lasting_cache = basic_lasting_cache<>;

/// The one `Value` for an address, which `make()` gives if it is new. Passes ask for each step that
/// they look at, so a recent one takes no lock.
template <class Value, class Make>
const Value& lasting_value_for(const void* address, const Make& make) {
  struct entry {
    const void* address;
    const Value* value;
  };
  constexpr std::size_t places = 61;
  static constinit thread_local entry recent[places] = {};
  entry& known = recent[reinterpret_cast<std::uintptr_t>(address) / 8 % places];
  if (known.address == address) return *known.value;
  static auto& all = *new lasting_cache;
  number_key key(1);
  key.add_address(address);
  known = {address, &all.find(key, make)};
  return *known.value;
}

}  // namespace gpuarray::detail
