#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/wasm/host.hpp"

namespace wasmscope {

/// The slots for a call of the export `name`, from its arguments as text. An integer may be written signed or
/// unsigned. Throws Error naming the argument that does not fit.
std::vector<wasm::Slot> parse_arguments(std::string_view name, const wasm::FuncType& type,
                                        std::span<const std::string> texts);

}  // namespace wasmscope
