#pragma once

#include <cstdint>
#include <optional>

#include "recorder/hooks.hpp"
#include "runtime/jit/abi.hpp"

namespace wasmscope::jit {

/// Records the outermost allocator call of rewritten code, and the HeapEvents outside any.
///
/// Nothing tells of a call that a trap ended, so it is known by where the host has control afterwards.
class AllocationTracker {
 public:
  AllocationTracker(const Recorder& recorder, Hooks& hooks, Shared& shared)
      : hooks_(hooks), shared_(shared), observer_(recorder) {}

  /// Other runtimes use addresses, which are below these.
  static HeapLedger::Space space_of(std::uint64_t heap) { return heap | HeapLedger::Space{1} << 32; }

  /// Whether an allocator is running. `from_host` says that the host is what asks to call one.
  bool is_in_call(bool from_host);
  /// An outermost call begins.
  void begin();
  /// It is to be recorded, with Shared::operands.
  void record_call(const Allocator& allocator, const HeapSite& site) { call_ = {allocator, site, shared_.operands}; }
  void end(bool has_returned);
  /// Only while the profile wants memory.
  void note(const HeapSite& site, HeapEvent event, std::uint64_t block, std::uint64_t bytes) {
    observer_.record(*hooks_.heap(), site, event, block, bytes);
  }
  /// The instance that had this heap is gone.
  void close(std::uint32_t heap);

  void host_calls_in();
  void end_task() { shared_.allocating_from = nullptr; }
  void profile_changed() { call_.reset(); }

 private:
  Hooks& hooks_;
  Shared& shared_;
  HeapObserver observer_;
  bool awaits_host_entry_ = false;  // the host called the wrapper, and the allocator is yet to find that out
  std::optional<AllocatorCall> call_;
};

}  // namespace wasmscope::jit
