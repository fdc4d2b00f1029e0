#pragma once

#include <array>

#include "runtime/interp/instance.hpp"

namespace wasmscope::interp {

/// The value of a validated constant expression.
std::array<Slot, 2> evaluate_constant(const Instance& instance, wasm::ByteRange expression);

/// Keeps the passive segments and writes the active ones. Throws SegmentError at the first that does not fit.
void apply_segments(Instance& instance);

}  // namespace wasmscope::interp
