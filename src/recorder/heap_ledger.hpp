#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/profile.hpp"
#include "profile/warnings.hpp"
#include "recorder/address_map.hpp"
#include "recorder/call_tree.hpp"
#include "recorder/heap_track.hpp"

namespace wasmscope {

/// One profile's allocations: which call path made each live block, and how many bytes were live over time.
/// Recording one reads no clock.
class HeapLedger {
 public:
  /// Tells apart the heaps whose addresses may collide. Any number that is unique while the heap lives, such as the
  /// address of its owner.
  using Space = std::uint64_t;

  struct Bytes {
    std::uint64_t allocated = 0;
    std::uint64_t retained = 0;
  };

  /// Who gets a block's bytes.
  struct Caller {
    // NOLINTNEXTLINE(google-explicit-constructor): most runtimes know only the path
    Caller(NodeId path = 0, std::uint32_t offset = 0) : path(path), offset(offset) {}

    NodeId path;
    std::uint32_t offset;  // in the module, of the instruction in the path's function that led to it; 0 if unknown
  };

  /// What went unseen, so that the figures which rest on it are absent.
  enum class Loss : std::uint8_t {
    none,
    frees,  // only the allocated bytes hold
    everything,
  };

  explicit HeapLedger(double interval_ms) : track_(interval_ms) {}
  HeapLedger(const HeapLedger&) = delete;
  HeapLedger& operator=(const HeapLedger&) = delete;

  /// If a block is still on record at this address, frees went unseen. `advice` says how to build the program then.
  void allocate(Space space, std::uint64_t address, std::uint64_t bytes, Caller caller, std::string_view advice = {});
  /// Ignores a block that was not recorded, such as one from before the profile.
  void release(Space space, std::uint64_t address);
  /// Takes back one of the latest allocate()s if it was of this block in another space: the same heap, seen from below.
  void withdraw_twin(Space space, std::uint64_t address, std::uint64_t bytes);
  /// In place.
  void resize(Space space, std::uint64_t address, std::uint64_t bytes, Caller caller);
  /// Takes back a resize() that was the last entry, and returns its address.
  std::optional<std::uint64_t> undo_resize(Space space);
  bool has(Space space, std::uint64_t address) { return heap_of(space).blocks.find(address) != nullptr; }
  /// Bytes that are never freed, such as a memory's new pages.
  void grow(Space space, std::uint64_t bytes, Caller caller);
  /// Keeps the first reason for the greatest loss. It is a clause, such as "app.wasm frees blocks unseen".
  void lose(Loss loss, std::string reason);
  /// The heap is gone with its program. Its blocks stay retained, but no longer add to the live bytes.
  void close(Space space);

  /// Gives the time of all that was recorded since the last call.
  void advance_to(double now_ms) { track_.note(now_ms, std::exchange(highest_, live_), live_); }

  bool is_empty() const { return by_node_.empty(); }
  Loss loss() const { return loss_; }
  const std::string& why_lost() const { return why_lost_; }
  /// A figure that is lost is 0.
  Bytes bytes_of(NodeId node) const;
  /// The part of those that has this offset.
  Bytes bytes_at(NodeId node, std::uint32_t offset) const;
  std::uint64_t peak_bytes() const { return peak_; }
  /// Timed from `start_ms`.
  std::vector<HeapSample> samples(double start_ms, double end_ms) const;
  void report(Warnings& warnings) const;

 private:
  struct Block {
    std::uint64_t bytes = 0;
    Caller caller;
  };
  struct Heap {
    AddressMap<Block> blocks;
    std::uint64_t live = 0;
  };

  struct Resize {
    std::uint64_t address;
    Block before;
    std::uint64_t peak;
    std::uint64_t highest;
  };

  [[gnu::always_inline]] Heap& heap_of(Space space) {
    return used_last_.second != nullptr && used_last_.first == space ? *used_last_.second : use_heap(space);
  }
  Heap& use_heap(Space space);
  void add(Heap& heap, Block block);
  void subtract(Heap& heap, Block block);
  /// Adds to the caller's figures. A sum may wrap, so this also subtracts.
  void charge(Caller caller, Bytes bytes);
  Bytes unless_lost(Bytes bytes) const;

  std::unordered_map<Space, Heap> heaps_;
  std::pair<Space, Heap*> used_last_;
  std::vector<Bytes> by_node_;
  std::unordered_map<std::uint64_t, Bytes> by_offset_;  // and node, in the high half
  std::uint64_t live_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t highest_ = 0;  // since advance_to()
  HeapTrack track_;
  Space latest_space_ = 0;
  std::array<std::uint64_t, 8> latest_addresses_{};  // a ring, since tracemalloc allocates a few times for each block
  std::uint32_t allocations_ = 0;
  std::optional<Resize> last_resize_;
  Loss loss_ = Loss::none;
  std::string why_lost_;
};

}  // namespace wasmscope
