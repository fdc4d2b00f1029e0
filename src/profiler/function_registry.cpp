#include "profiler/function_registry.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "profiler/error.hpp"

namespace wasmscope {
namespace {

FunctionInfo synthetic_function(const char* name) {
  return {.name = name, .raw_name = name, .kind = FunctionKind::synthetic};
}

}  // namespace

FunctionId FunctionRegistry::add(const std::string& key, std::uint32_t count, Describe describe) {
  if (const auto known = block_by_key_.find(key); known != block_by_key_.end()) {
    const Block& block = blocks_[known->second];
    if (block.count != count) {
      throw_error("cannot register ", count, " functions under a key that already has ", block.count);
    }
    return block.first;
  }
  if (count > folded_paths - size_) throw_error("cannot register more than ", folded_paths, " functions");
  blocks_.push_back({size_, count, std::move(describe)});
  block_by_key_.emplace(key, blocks_.size() - 1);
  return std::exchange(size_, size_ + count);
}

FunctionInfo FunctionRegistry::describe(FunctionId function) const {
  if (function == excluded_functions) return synthetic_function("(excluded functions)");
  if (function == folded_paths) return synthetic_function("(folded paths)");
  if (function >= size_) throw_error("function ", function, " is not registered");
  const Block& block = *std::prev(std::ranges::upper_bound(blocks_, function, {}, &Block::first));
  return block.describe(function - block.first);
}

bool FunctionRegistry::is_import(FunctionId function) {
  const auto [known, is_new] = known_imports_.try_emplace(function);
  if (is_new) known->second = describe(function).kind == FunctionKind::import;
  return known->second;
}

}  // namespace wasmscope
