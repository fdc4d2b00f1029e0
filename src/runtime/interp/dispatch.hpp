#pragma once

#include <cstdint>
#include <optional>

#include "runtime/interp/operation.hpp"
#include "runtime/interp/registers.hpp"

namespace wasmscope::interp {

using HandlerId = std::uint16_t;

/// What stands for a handler in translated code: its address natively, its id under Emscripten.
using HandlerCode = std::uintptr_t;

std::optional<HandlerId> find_handler(Opcode opcode, Form form);
/// The handler that does the work of two in a row, and takes the operands of both.
std::optional<HandlerId> find_fusion(HandlerId first, HandlerId second);
HandlerCode handler_code(HandlerId handler);

/// Runs from the handler at `registers.ip` until one leaves a request in the Context.
void dispatch(Registers& registers) noexcept;

}  // namespace wasmscope::interp
