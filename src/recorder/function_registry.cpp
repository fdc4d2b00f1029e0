#include "recorder/function_registry.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.hpp"

namespace wasmscope {

FunctionId FunctionRegistry::add(const std::string& key, std::uint32_t count, Describe describe) {
  if (const auto known = block_by_key_.find(key); known != block_by_key_.end()) {
    const Block& block = blocks_[known->second];
    if (block.count != count) {
      throw_error("cannot register ", count, " functions under a key that already has ", block.count);
    }
    return block.first;
  }
  if (count > unattributed_time - size_) throw_error("cannot register more than ", unattributed_time, " functions");
  blocks_.push_back({size_, count, std::move(describe), {}});
  block_by_key_.emplace(key, blocks_.size() - 1);
  return std::exchange(size_, size_ + count);
}

FunctionInfo FunctionRegistry::describe(FunctionId function) const {
  if (function == excluded_functions) return synthetic_function(excluded_name);
  if (function == folded_paths) return synthetic_function("(folded paths)");
  if (function == unattributed_time) return synthetic_function(unattributed_name);
  if (function == waiting_time) return waiting_function();
  if (function == compiling_time) return synthetic_function("(compiling)");
  const Block& block = blocks_[block_of(function)];
  return block.describe(function - block.first);
}

std::size_t FunctionRegistry::block_of(FunctionId function) const {
  if (function >= size_) throw_error("function ", function, " is not registered");
  return std::prev(std::ranges::upper_bound(blocks_, function, {}, &Block::first)) - blocks_.begin();
}

void FunctionRegistry::count_for_callers(FunctionId function) {
  is_part_.resize(size_);
  is_part_[function] = true;
}

void FunctionRegistry::warn_about(FunctionId function, std::string warning) {
  std::vector<std::string>& warnings = blocks_[block_of(function)].warnings;
  if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
}

std::vector<const FunctionRegistry::Block*> FunctionRegistry::blocks_of(
    const std::vector<FunctionId>& functions) const {
  std::vector<const Block*> found;
  std::vector<bool> is_found(blocks_.size());
  for (const FunctionId function : functions) {
    if (function >= size_) continue;
    const std::size_t block = block_of(function);
    if (!is_found[block]) found.push_back(&blocks_[block]);
    is_found[block] = true;
  }
  return found;
}

std::vector<FunctionId> FunctionRegistry::with_neighbours(const std::vector<FunctionId>& functions) const {
  std::vector<FunctionId> all;
  for (const Block* block : blocks_of(functions)) {
    for (std::uint32_t index = 0; index < block->count; ++index) all.push_back(block->first + index);
  }
  return all;
}

void FunctionRegistry::report(const std::vector<FunctionId>& functions, Warnings& warnings) const {
  for (const Block* block : blocks_of(functions)) {
    for (const std::string& warning : block->warnings) warnings.add(warning);
  }
}

FunctionKind FunctionRegistry::kind_of(FunctionId function) {
  const auto [known, is_new] = known_kinds_.try_emplace(function);
  if (is_new) known->second = describe(function).kind;
  return known->second;
}

}  // namespace wasmscope
