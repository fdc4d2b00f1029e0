#pragma once

#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// Checks the constant expressions and function bodies of what decode_module gave. Throws LoadError.
void validate_module(const Module& module);

}  // namespace wasmscope::wasm
