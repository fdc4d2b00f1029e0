#include "runtime/jit/record/allocation_tracker.hpp"

#include <utility>

namespace wasmscope::jit {

bool AllocationTracker::is_in_call(bool from_host) {
  const Node*& from = shared_.allocating_from;
  if (from == nullptr) return false;
  // While it is alive, the host gets control only in the imports that it calls.
  if (shared_.outside == from ? from_host : shared_.outside->depth < from->depth) from = nullptr;
  return from != nullptr;
}

void AllocationTracker::begin() {
  shared_.allocating_from = shared_.outside;
  awaits_host_entry_ = shared_.handoff == &shared_.no_caller;
  call_.reset();
}

void AllocationTracker::end(bool has_returned) {
  shared_.allocating_from = nullptr;
  if (!call_ || !has_returned) return call_.reset();
  const Chore chore(hooks_);
  const auto read_address = [this](std::uint64_t /*address*/) { return shared_.operands[1]; };
  observer_.record(*hooks_.heap(), *call_, shared_.operands[0], read_address);
  call_.reset();
}

void AllocationTracker::close(std::uint32_t heap) {
  if (HeapLedger* ledger = hooks_.heap()) ledger->close(space_of(heap));
}

void AllocationTracker::host_calls_in() {
  if (!std::exchange(awaits_host_entry_, false)) is_in_call(true);
}

}  // namespace wasmscope::jit
