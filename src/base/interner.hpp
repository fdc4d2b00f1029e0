#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace wasmscope {

/// Numbers distinct strings in the order of their first use.
class Interner {
 public:
  std::uint32_t operator()(std::string_view text) {
    const auto [entry, is_new] = indices_.try_emplace(std::string(text), strings_.size());
    if (is_new) strings_.push_back(entry->first);
    return entry->second;
  }
  bool has(std::string_view text) const { return indices_.contains(std::string(text)); }
  const std::vector<std::string_view>& strings() const { return strings_; }

 private:
  std::unordered_map<std::string, std::uint32_t> indices_;
  std::vector<std::string_view> strings_;
};

/// The same for pairs of numbers.
class PairInterner {
 public:
  struct Pair {
    std::uint32_t first;
    std::uint32_t second;
  };

  std::uint32_t operator()(std::uint32_t first, std::uint32_t second);
  const std::vector<Pair>& pairs() const { return pairs_; }

 private:
  std::uint32_t& slot_of(Pair pair);

  std::vector<std::uint32_t> slots_;  // open-addressed: 0, or one more than a pair's number
  std::vector<Pair> pairs_;
};

}  // namespace wasmscope
