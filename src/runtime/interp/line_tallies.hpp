#pragma once

#include "runtime/interp/context.hpp"
#include "runtime/interp/ir.hpp"

namespace wasmscope::interp {

/// Has a translated function count the runs of each of its blocks, and says what those cost by source line.
/// A block is a range of positions that is left only at its end, or by a trap.
Tallies add_tallies(const Function& function, ir::Body& body);

/// Tells the running profile that the instance counts lines, or why not.
void offer_lines(const Instance& instance, Hooks& hooks);

/// Sets Context::block_counts for the running call, making them if its path has none yet.
void prepare_block_counts(Context& context);

/// A trap at this position of the running call cut its block short, so that block's lines lose this run.
void untally(Context& context, Position position);

}  // namespace wasmscope::interp
