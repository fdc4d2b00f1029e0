// The Tracker's allocation hooks.
#include <algorithm>
#include <span>

#include "capi/tracker.hpp"

namespace wasmscope {

/// Other runtimes name a heap by an address, which is never so high.
HeapLedger::Space Tracker::space_of(wasmscope_heap heap) { return ~HeapLedger::Space{heap}; }

wasmscope_heap Tracker::create_heap() {
  hooks_.offer(Feature::memory);
  return live_heaps_.emplace_back(++heaps_made_);
}

void Tracker::destroy_heap(wasmscope_heap heap) {
  std::erase(live_heaps_, heap);
  enter_blocks_in_ledger();
  if (HeapLedger* const ledger = hooks_.heap()) ledger->close(space_of(heap));
}

/// A wasmscope_path is one more than its NodeId, since the root has the bytes of the functions that are filtered out.
wasmscope_path Tracker::callee_path(wasmscope_path caller, wasmscope_function function) {
  if (!records_blocks_ || caller > highest_path_) return 0;
  CallNode* path = &hooks_.path(caller != 0 ? caller - 1 : 0);
  if (flags(function) != 0 && !is_rehearsing_) path = &hooks_.callee_path(*path, functions_[function].id);
  highest_path_ = std::max(highest_path_, path->id + 1);
  return path->id + 1;
}

void Tracker::allocate_at(wasmscope_path path, wasmscope_heap heap, std::uintptr_t address, std::size_t size) {
  if (!records_blocks_ || address == 0) return;
  const NodeId node = path != 0 && path <= highest_path_ ? path - 1 : outside_path();
  may_batch() ? note_block(address, size, heap, node) : note_block_slowly(address, size, heap, node);
}

void Tracker::note_block_slowly(std::uintptr_t address, std::size_t size, wasmscope_heap heap, NodeId path) {
  if (state_ == State::hosted) host().begin_block();
  note_block(address, size, heap, path == BlockEvent::innermost ? allocating_path() : path);
  if (!may_batch()) enter_blocks_in_ledger();
  if (state_ == State::hosted) host().end_block();
}

void Tracker::enter_blocks_in_ledger() {
  constexpr std::uint32_t worth_two_readings = 8;
  const std::span events(waiting_blocks_.data(), std::exchange(waiting_count_, 0));
  if (events.empty() || is_rehearsing_) return;
  const auto enter_all = [this, &events] {
    HeapLedger& ledger = *hooks_.heap();
    for (const BlockEvent& event : events) enter_in_ledger(event, ledger);
  };
  events.size() < worth_two_readings ? enter_all() : hooks_.off_the_clock(enter_all);
}

void Tracker::enter_in_ledger(const BlockEvent& event, HeapLedger& ledger) {
  const auto& [address, size, heap, path, running, line] = event;
  if (is_on_the_clock()) {
    const bool is_block = path != BlockEvent::steps;
    tally_.count(running, line, is_block ? OverheadTally::block : OverheadTally::memory_step,
                 is_block ? 1 : static_cast<double>(size));
  }
  if (path == BlockEvent::steps) return;
  if (path == BlockEvent::freed) return ledger.release(space_of(heap), address);
  has_blocks_ = true;
  ledger.withdraw_twin(space_of(heap), address, size);
  ledger.allocate(space_of(heap), address, size, path);
}

NodeId Tracker::outside_path() {
  if (outside_ == no_function) outside_ = add_own("(outside any call)");
  const Hooks::Token call = hooks_.seed(outside_);
  const NodeId path = hooks_.current_node().id;
  hooks_.leave(call, 0);
  return path;
}

NodeId Tracker::allocating_path() {
  if (is_rehearsing_) return 0;
  if (depth() == 0 || (is_hosted() && state_ != State::hosted)) return outside_path();
  std::uint32_t caller = depth();
  while (caller > 1 && function_at(caller).is_builtin) --caller;
  if (is_hosted()) return host().script_path(function_at(caller).id);
  return (caller == depth() ? hooks_.current_node() : hooks_.node_below(frames_[caller + 1].below)).id;
}

void Tracker::deny_memory(std::string reason) {
  if (!wants_memory_) return;
  enter_blocks_in_ledger();
  // The bytes that it has reported are only a part.
  if (has_blocks_) return hooks_.heap()->lose(HeapLedger::Loss::everything, std::move(reason));
  if (state_ != State::off) return hooks_.deny(Feature::memory, std::move(reason));
  early_denials_.push_back(std::move(reason));
}

}  // namespace wasmscope
