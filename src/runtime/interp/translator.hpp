#pragma once

#include "runtime/interp/instance.hpp"
#include "runtime/interp/ir.hpp"

namespace wasmscope::interp {

/// The register form of a validated function, in time linear in its size. Throws Error if it is too large.
ir::Body translate(const Function& function);

}  // namespace wasmscope::interp
