#include "runtime/wasm/type_stack.hpp"

#include <string>

#include "runtime/wasm/reader.hpp"

namespace wasmscope::wasm {

void TypeStack::expect(Types expected) const {
  const Types present(top_ - std::min(height(), expected.size()), top_);
  const Types wanted = expected.last(present.size());
  // With no early exit this loop is vectorised, which keeps a br_table of 1,000-value labels cheap.
  std::uint8_t differs = 0;
  for (std::size_t i = 0; i < present.size(); ++i) {
    differs |= static_cast<std::uint8_t>(present[i] != wanted[i]) & static_cast<std::uint8_t>(present[i] != any);
  }
  if (differs != 0 || (present.size() < expected.size() && !innermost().is_dead)) {
    refuse_operands(to_string(expected), expected.size());
  }
}

void TypeStack::pop_checked(Types expected) {
  expect(expected);
  top_ -= std::min(height(), expected.size());
}

void TypeStack::refuse_operands(std::string_view expected, std::size_t shown) const {
  constexpr std::size_t most_shown = 16;
  shown = std::min(shown, height());
  std::string found = shown > most_shown ? "..." : "";
  for (const ValType type : Types(top_ - std::min(shown, most_shown), top_)) {
    found += concat(found.empty() ? "" : ", ", type == any ? "any" : to_string(type));
  }
  Reader instruction(module_bytes_, {offset_, static_cast<std::uint32_t>(module_bytes_.size()) - offset_});
  throw_invalid(offset_, "type mismatch: ", info(instruction.opcode()).name, " needs ", expected,
                " but the stack has (", found, ")");
}

}  // namespace wasmscope::wasm
