#pragma once

#include "runtime/interp/handlers/memory.hpp"

// Counting the runs of blocks, for source lines. The operand is the block's index among its function's.
namespace wasmscope::interp::handlers {

WASMSCOPE_INLINE Step tally(Registers& r) {
  ++r.context->block_counts[r.operand()];
  return Step::next;
}

/// At the start of a function and after a call, where the call path has changed.
WASMSCOPE_INLINE Step tally_first(Registers& r) {
  if (choose_block_counts(*r.context)) [[likely]] {
    return tally(r);
  }
  ++r.ip;
  return r.request(Request::tally);
}

/// After a bulk instruction. The source is its size.
WASMSCOPE_INLINE Step tally_bytes(Registers& r) {
  const u32 size = r.get<u32>();
  r.context->block_counts[r.operand()] += size / bytes_per_instruction;
  return Step::next;
}

}  // namespace wasmscope::interp::handlers
