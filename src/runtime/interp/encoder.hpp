#pragma once

#include "runtime/interp/code.hpp"
#include "runtime/interp/ir.hpp"

namespace wasmscope::interp {

/// Picks a handler for each operation, using the accumulators and fusing neighbours, and lays out the code.
Code encode(ir::Body body);

}  // namespace wasmscope::interp
