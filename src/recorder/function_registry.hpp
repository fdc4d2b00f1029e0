#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/function.hpp"
#include "profile/warnings.hpp"

namespace wasmscope {

/// Ids that no registered function has.
inline constexpr FunctionId no_function = std::numeric_limits<FunctionId>::max();
inline constexpr FunctionId excluded_functions = no_function - 1;  // stands for work done with an empty stack
inline constexpr FunctionId folded_paths = no_function - 2;        // holds the paths past the call tree's cap
inline constexpr FunctionId unattributed_time = no_function - 3;   // time that its caller or any callee may have had
inline constexpr FunctionId waiting_time = no_function - 4;        // in a memory.atomic.wait
inline constexpr FunctionId compiling_time = no_function - 5;      // of its caller, by the engine

/// Hands out function ids in blocks, and finds out about a function only when asked.
class FunctionRegistry {
 public:
  using Describe = std::function<FunctionInfo(std::uint32_t)>;

  /// See Recorder::register_functions.
  FunctionId add(const std::string& key, std::uint32_t count, Describe describe);
  /// Throws Error for an id that was never handed out.
  FunctionInfo describe(FunctionId function) const;
  FunctionKind kind_of(FunctionId function);
  std::uint32_t size() const { return size_; }

  /// See Recorder::count_for_callers.
  void count_for_callers(FunctionId function);
  bool counts_for_callers(FunctionId function) const { return function < is_part_.size() && is_part_[function]; }

  /// See Recorder::warn_about.
  void warn_about(FunctionId function, std::string warning);
  /// All the functions that were registered with any of these.
  std::vector<FunctionId> with_neighbours(const std::vector<FunctionId>& functions) const;
  /// Adds the warnings about the blocks that hold any of these functions.
  void report(const std::vector<FunctionId>& functions, Warnings& warnings) const;

 private:
  struct Block {
    FunctionId first;
    std::uint32_t count;
    Describe describe;
    std::vector<std::string> warnings;
  };

  std::size_t block_of(FunctionId function) const;
  std::vector<const Block*> blocks_of(const std::vector<FunctionId>& functions) const;

  std::vector<Block> blocks_;
  std::unordered_map<std::string, std::size_t> block_by_key_;
  std::unordered_map<FunctionId, FunctionKind> known_kinds_;
  std::vector<bool> is_part_;
  std::uint32_t size_ = 0;
};

}  // namespace wasmscope
