#include "recorder/heap_ledger.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace wasmscope {

HeapLedger::Heap& HeapLedger::use_heap(Space space) {
  used_last_ = {space, &heaps_[space]};
  return *used_last_.second;
}

void HeapLedger::allocate(Space space, std::uint64_t address, std::uint64_t bytes, Caller caller,
                          std::string_view advice) {
  Heap& heap = heap_of(space);
  Block& block = heap.blocks[address];
  // An allocator may give one address to all blocks of no size.
  if (block.bytes != 0 && loss_ == Loss::none) {
    lose(Loss::frees, concat("an address was handed out twice, so a block was freed unseen",
                             advice.empty() ? ""
                                            : ". Name the function that frees with --allocator NAME=free (the "
                                              "allocators option), or if it was inlined, ",
                             advice));
  }
  subtract(heap, block);
  add(heap, block = {bytes, caller});
  latest_space_ = space;
  latest_addresses_[++allocations_ % latest_addresses_.size()] = address;
}

void HeapLedger::withdraw_twin(Space space, std::uint64_t address, std::uint64_t bytes) {
  if (latest_space_ == space || !std::ranges::contains(latest_addresses_, address) || !has(latest_space_, address))
    return;
  const Block twin = heap_of(latest_space_).blocks[address];
  if (twin.bytes != bytes) return;
  release(latest_space_, address);
  charge(twin.caller, {.allocated = -bytes});
}

void HeapLedger::release(Space space, std::uint64_t address) {
  Heap& heap = heap_of(space);
  subtract(heap, heap.blocks.take(address));
}

void HeapLedger::resize(Space space, std::uint64_t address, std::uint64_t bytes, Caller caller) {
  const Block before = heap_of(space).blocks[address];
  last_resize_ = {address, before, peak_, highest_};
  release(space, address);
  allocate(space, address, bytes, caller);
}

std::optional<std::uint64_t> HeapLedger::undo_resize(Space space) {
  const std::optional<Resize> resize = std::exchange(last_resize_, std::nullopt);
  if (!resize || !has(space, resize->address)) return std::nullopt;
  Heap& heap = heap_of(space);
  Block& block = heap.blocks[resize->address];
  subtract(heap, block);
  charge(block.caller, {.allocated = -block.bytes});
  add(heap, block = resize->before);
  charge(block.caller, {.allocated = -block.bytes});
  peak_ = resize->peak;
  highest_ = resize->highest;
  return resize->address;
}

void HeapLedger::lose(Loss loss, std::string reason) {
  if (loss <= loss_) return;
  loss_ = loss;
  why_lost_ = std::move(reason);
}

HeapLedger::Bytes HeapLedger::unless_lost(Bytes bytes) const {
  return {loss_ == Loss::everything ? 0 : bytes.allocated, loss_ == Loss::none ? bytes.retained : 0};
}

HeapLedger::Bytes HeapLedger::bytes_of(NodeId node) const {
  return node < by_node_.size() ? unless_lost(by_node_[node]) : Bytes{};
}

HeapLedger::Bytes HeapLedger::bytes_at(NodeId node, std::uint32_t offset) const {
  const auto found = by_offset_.find(std::uint64_t{node} << 32 | offset);
  return found != by_offset_.end() ? unless_lost(found->second) : Bytes{};
}

void HeapLedger::grow(Space space, std::uint64_t bytes, Caller caller) { add(heap_of(space), {bytes, caller}); }

void HeapLedger::close(Space space) {
  live_ -= heap_of(space).live;
  heaps_.erase(space);
  used_last_.second = nullptr;
}

void HeapLedger::charge(Caller caller, Bytes bytes) {
  const auto add_to = [bytes](Bytes& sum) { sum = {sum.allocated + bytes.allocated, sum.retained + bytes.retained}; };
  if (caller.path >= by_node_.size()) by_node_.resize(caller.path + 1);
  add_to(by_node_[caller.path]);
  if (caller.offset != 0) add_to(by_offset_[std::uint64_t{caller.path} << 32 | caller.offset]);
}

void HeapLedger::add(Heap& heap, Block block) {
  charge(block.caller, {block.bytes, block.bytes});
  heap.live += block.bytes;
  live_ += block.bytes;
  highest_ = std::max(highest_, live_);
  peak_ = std::max(peak_, live_);
}

void HeapLedger::subtract(Heap& heap, Block block) {
  if (block.bytes == 0) return;
  charge(block.caller, {.retained = -block.bytes});
  heap.live -= block.bytes;
  live_ -= block.bytes;
}

std::vector<HeapSample> HeapLedger::samples(double start_ms, double end_ms) const {
  HeapTrack track = track_;
  track.note(end_ms, highest_, live_);
  return std::move(track).finish(start_ms, end_ms);
}

void HeapLedger::report(Warnings& warnings) const {
  if (loss_ == Loss::none) return;
  warnings.add(concat(loss_ == Loss::frees ? "Retained and peak bytes" : "Bytes", " are absent: ", why_lost_, "."));
}

}  // namespace wasmscope
