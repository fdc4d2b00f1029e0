#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/analysis/go_stacks.hpp"
#include "runtime/analysis/watchpoint.hpp"
#include "runtime/symbols/module_symbols.hpp"

// Go keeps arguments, results and return addresses on a stack in memory. A function's one parameter says where in it
// to go on, and is 0 in a call. To switch goroutines all functions return. A trampoline, `wasm_pc_f_loop`, then enters
// the innermost function of the next goroutine, and each of its callers in turn as the one before returns.

namespace wasmscope::analysis {

class GoCode {
 public:
  /// Whether Go's own compiler made the module. TinyGo uses Asyncify instead.
  static bool is_in(const wasm::Module& module);

  /// Both outlive this.
  GoCode(const wasm::Module& module, const symbols::ModuleSymbols& symbols);

  /// Null if the module lacks Go's tables.
  const std::shared_ptr<const GoLayout>& layout() const { return layout_; }
  bool is_trampoline(std::uint32_t function) const;
  /// Whether the runtime's allocator has a name.
  bool has_allocator() const { return !allocators_.empty(); }
  bool is_allocator(std::uint32_t function) const { return std::ranges::binary_search(allocators_, function); }
  /// Whether what the function of this name allocates is its caller's, as in pprof.
  static bool passes_bytes_on(std::string_view name);
  /// In order, for one of the module's own functions.
  std::vector<Watchpoint> watchpoints(std::uint32_t function, bool with_heap) const;

 private:
  /// A few functions in assembly, and those that the host calls, have ordinary parameters.
  bool is_resumable(std::uint32_t function) const;
  bool is_shared_body(std::uint32_t function) const { return std::ranges::binary_search(shared_bodies_, function); }
  /// Whether an entry into the function is no new call, or will be made again.
  Expression resumption_test(std::uint32_t function) const;
  std::vector<Watchpoint> trampoline_watchpoints(std::uint32_t function) const;

  const wasm::Module& module_;
  const std::vector<std::uint32_t>& shared_bodies_;
  std::vector<bool> is_exported_;
  std::vector<std::uint32_t> allocators_;  // in order
  std::shared_ptr<const GoLayout> layout_;
};

}  // namespace wasmscope::analysis
