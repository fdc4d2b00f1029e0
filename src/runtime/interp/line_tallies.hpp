#pragma once

#include <memory>
#include <vector>

#include "profiler/line_counts.hpp"
#include "runtime/interp/instance.hpp"
#include "runtime/interp/ir.hpp"

namespace wasmscope::interp {

/// Has a translated function count the runs of each of its blocks, and says what those cost by source line.
/// A block is a range of positions that is left only at its end, or by a trap.
Tallies add_tallies(const Function& function, ir::Body& body);

}  // namespace wasmscope::interp
