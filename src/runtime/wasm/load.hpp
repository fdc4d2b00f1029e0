#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/wasm/load_error.hpp"
#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// Decodes and validates the whole module, function bodies included. Throws LoadError.
std::shared_ptr<const Module> load_module(std::vector<std::uint8_t> bytes);

}  // namespace wasmscope::wasm
