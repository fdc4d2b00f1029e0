#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>

#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// Holds one value's bits. A 32-bit value is in the low half and the high half is unspecified; a v128 takes two
/// slots, low first; a null reference is 0.
using Slot = std::uint64_t;

struct HostCall {
  std::span<Slot> values;          // the arguments, to be overwritten by the results; long enough for either
  std::span<std::uint8_t> memory;  // the caller's; empty if it has none
};

struct Returned {};
/// Return, with the results already written, once this much time has passed. Whoever drives the program waits.
struct Sleep {
  double duration_ms = 0;
};
struct Exit {
  std::uint32_t code = 0;
};
struct HostTrap {
  std::string message;
};
using HostOutcome = std::variant<Returned, Sleep, Exit, HostTrap>;

/// A function that the host supplies as an import. It does not throw.
struct HostFunction {
  FuncType type;
  std::function<HostOutcome(HostCall)> call;
};

}  // namespace wasmscope::wasm
