#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/analysis/watchpoint.hpp"
#include "runtime/wasm/names.hpp"

// AssemblyScript's collector frees blocks from inside its allocator, and its optimiser inlines most of both. So the
// heap is followed by watchpoints, at steps that every build keeps: the tests of a size against its limit, the marking
// of a block as used, and the return of a block to the free lists.

namespace wasmscope::analysis {

class AssemblyScriptHeap {
 public:
  /// Nothing unless the module has the names of AssemblyScript's library, or the code of its allocator. The module
  /// outlives this.
  static std::optional<AssemblyScriptHeap> find(const wasm::Module& module, const wasm::FunctionNames& names);

  /// Whether what the function allocates is its caller's. Without names, that is known only of the allocator's own.
  bool is_of_library(std::uint32_t function, std::string_view name) const;
  bool has_allocator() const;
  /// In order, for one of the module's own functions.
  std::vector<Watchpoint> watchpoints(std::uint32_t function) const;

 private:
  explicit AssemblyScriptHeap(const wasm::Module& module) : module_(module) {}

  bool has_event(HeapEvent event) const;
  void find_nameless_library();
  void watch_stub_resizes(std::uint32_t function, std::vector<Watchpoint>& found) const;

  const wasm::Module& module_;
  bool has_names_ = false;
  std::optional<std::uint32_t> insert_block_;   // the stub runtime has none; no other inlines it
  std::optional<std::uint32_t> prepare_block_;  // unless it is inlined
  std::optional<std::uint32_t> stub_resize_;    // likewise
  std::vector<bool> is_nameless_library_;
};

}  // namespace wasmscope::analysis
