#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "runtime/wasm/load_error.hpp"

namespace wasmscope::fuzz {

/// Each target defines this. It may throw LoadError; any other exception is a finding.
void try_module(std::vector<std::uint8_t> bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace wasmscope::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    wasmscope::fuzz::try_module({data, data + size});
  } catch (const wasmscope::wasm::LoadError& error) {
    wasmscope::fuzz::require(error.offset() <= size);
  }
  return 0;
}
