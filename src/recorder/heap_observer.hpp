#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "recorder/allocators.hpp"
#include "recorder/heap_ledger.hpp"
#include "recorder/recorder.hpp"

namespace wasmscope {

/// What happens to a heap outside the calls of known allocators.
enum class HeapEvent : std::uint8_t {
  growth,                // of the memory, by this many pages in place of bytes
  collected_allocation,  // of a block that a garbage collector will free

  // These are AssemblyScript's. The first three have a size in place of the block.
  object_size,  // is asked for, and the size of its block follows
  block_size,
  new_size,  // of a block of the stub runtime, whose present size is in place of bytes
  use,       // of the block for that size, or of a used one for its new size
  bump,      // that size is taken from a heap that keeps no record of its blocks

  // These are in an allocator's code that was inlined.
  request,  // for bytes, of malloc
  grant,    // of the block for them
  free,
  resize,  // which is in place, unless `move` follows
  move,    // the next allocation is where the resized block goes
  change,  // of the block's header, in a way that cannot be followed
};

/// What holds for all the allocations of one module.
struct HeapTraits {
  bool has_allocator = false;
  bool has_inlined_malloc = false;  // and no other allocator
  bool has_names = false;
  bool is_collected = false;  // its growth is the garbage collector's own
  bool is_shared = false;     // with other threads
  const char* advice = "";    // how to build it so that no call of an allocator is hidden
};

/// Where a program does something to its heap.
struct HeapSite {
  HeapLedger::Space space = 0;
  NodeId path = 0;          // that gets the bytes
  FunctionId function = 0;  // that does it, or calls the allocator
  HeapTraits traits;
  std::uint32_t offset = 0;  // see HeapLedger::Caller

  HeapLedger::Caller caller() const { return {path, offset}; }
};

/// A call of an allocator, as it was entered. Arguments and results are zero-extended.
struct AllocatorCall {
  Allocator allocator;
  HeapSite site;
  std::array<std::uint64_t, Allocator::max_parameters> arguments{};
};

/// Turns what a WebAssembly engine sees of a program's allocators into the ledger's entries, and tells the ledger when
/// those cannot be right. The engine reports only the outermost call of an allocator, and no event inside one.
class HeapObserver {
 public:
  static constexpr std::uint32_t object_header = 16;  // AssemblyScript's

  explicit HeapObserver(const Recorder& recorder) : recorder_(recorder) {}

  /// Once it has returned. `read_address` loads a pointer from the program's memory.
  void record(HeapLedger& ledger, const AllocatorCall& call, std::uint64_t result,
              const std::function<std::uint64_t(std::uint64_t)>& read_address);
  void record(HeapLedger& ledger, const HeapSite& site, HeapEvent event, std::uint64_t block, std::uint64_t bytes);

 private:
  void lose_to_inlining(HeapLedger& ledger, const HeapSite& site) const;
  /// As in `"parse" in app.wasm`.
  std::string name_of(const HeapSite& site) const;

  const Recorder& recorder_;
  bool is_resizing_ = false;             // in inlined code, which may call one inner part of the allocator
  bool is_requesting_ = false;           // likewise, which may grow the heap
  bool is_bump_counted_ = false;         // the next one, which makes room for a new_size
  std::uint64_t wanted_bytes_ = 0;       // by either
  std::optional<std::uint64_t> asked_;   // of AssemblyScript, for the block that it uses next
  std::optional<std::uint64_t> moving_;  // the block that the next allocation replaces, with those bytes
};

}  // namespace wasmscope
