#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wasmscope::symbols {

/// The name of each function in what `emcc --emit-symbol-map` writes: a line `INDEX:NAME` for every function.
/// Throws Error for other text, or unless it names each of `function_count` functions once.
std::vector<std::string> read_symbol_map(std::string_view text, std::uint32_t function_count);

}  // namespace wasmscope::symbols
