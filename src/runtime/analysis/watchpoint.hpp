#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "recorder/heap_observer.hpp"
#include "runtime/wasm/opcode.hpp"

namespace wasmscope::analysis {

/// An instruction with its first immediate: an index in the original module, an offset, or a constant's low 32 bits.
struct Term {
  wasm::Opcode opcode = wasm::Opcode::nop;
  std::uint32_t immediate = 0;
};

/// Instructions that leave one i32 and change nothing. Those with an immediate are among `i32.const`, `i32.load`,
/// `local.get` and `global.get`.
struct Expression {
  std::array<Term, 9> terms;

  bool is_empty() const { return terms[0].opcode == wasm::Opcode::nop; }
};

constexpr Expression expression(Term first, Term second = {}, Term third = {}) { return {{first, second, third}}; }
constexpr Expression constant(std::uint32_t value) { return expression({wasm::Opcode::i32_const, value}); }

/// Around the call by which Go's trampoline resumes a function: see go.hpp.
enum class Resumption : std::uint8_t { none, begins, ends };

/// A place in a function at which both engines tell the profiler something. What that takes counts as no instructions.
struct Watchpoint {
  std::uint32_t offset = 0;                  // in the module, of the instruction that it comes before
  Resumption resumption = Resumption::none;  // with one, nothing below counts
  /// With none, `value` is whether this entry into the function is to be left out of its calls.
  std::optional<HeapEvent> event;
  Expression value = constant(0);  // the event's bytes
  Expression block = constant(0);  // the event's; if empty, the i32 on top of the stack
  std::uint32_t to_block = 0;      // is added to that
};

}  // namespace wasmscope::analysis
