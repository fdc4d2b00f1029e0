#pragma once

#include <cstdint>
#include <vector>

#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// Reads every section and checks the indices and limits that the sections themselves hold. Function bodies are only
/// located, so they may use any proposal; they and the constant expressions are left to validate_module.
/// Throws LoadError.
Module decode_module(std::vector<std::uint8_t> bytes);

}  // namespace wasmscope::wasm
