#pragma once

#include <cstdint>
#include <string_view>

namespace wasmscope::interp {

enum class TrapCode : std::uint8_t {
  unreachable,
  memory_out_of_bounds,
  table_out_of_bounds,
  divide_by_zero,
  integer_overflow,
  invalid_conversion,
  undefined_element,
  uninitialized_element,
  signature_mismatch,
  stack_exhausted,
  null_exception,
  uncaught_exception,
};

/// Each begins with the specification's wording.
constexpr std::string_view describe(TrapCode code) {
  switch (code) {
    case TrapCode::unreachable: return "unreachable executed";
    case TrapCode::memory_out_of_bounds: return "out of bounds memory access";
    case TrapCode::table_out_of_bounds: return "out of bounds table access";
    case TrapCode::divide_by_zero: return "integer divide by zero";
    case TrapCode::integer_overflow: return "integer overflow";
    case TrapCode::invalid_conversion: return "invalid conversion to integer";
    case TrapCode::undefined_element: return "undefined element: an indirect call past the end of the table";
    case TrapCode::uninitialized_element: return "uninitialized element: an indirect call to a null function";
    case TrapCode::signature_mismatch: return "indirect call type mismatch";
    case TrapCode::stack_exhausted: return "call stack exhausted: the recursion is endless or too deep";
    case TrapCode::null_exception: return "null exception reference";
    case TrapCode::uncaught_exception: return "uncaught exception";
  }
  return {};
}

}  // namespace wasmscope::interp
