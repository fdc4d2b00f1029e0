// The validator reads most immediates by itself. What it accepts must read the same through read_instruction, which
// is how the interpreter sees it.

#include "fuzzer.hpp"
#include "runtime/wasm/instruction.hpp"
#include "runtime/wasm/load.hpp"

namespace wasmscope::fuzz {
namespace {

/// Being noexcept, it makes a LoadError a finding.
void require_nested(const wasm::Module& module, wasm::ByteRange body) noexcept {
  using enum wasm::Opcode;
  wasm::Reader reader(module.bytes, body);
  wasm::for_each_local_group(reader, [](std::uint32_t, wasm::ValType) {});
  for (int depth = 1; depth > 0;) {
    const wasm::Opcode opcode = wasm::read_instruction(reader).opcode;
    if (opcode == block || opcode == loop || opcode == if_ || opcode == try_ || opcode == try_table) ++depth;
    if (opcode == end || opcode == delegate) --depth;
  }
  require(reader.at_end());
}

}  // namespace

void try_module(std::vector<std::uint8_t> bytes) {
  const auto module = wasm::load_module(std::move(bytes));
  for (const wasm::Function& function : module->functions) {
    if (function.body.size != 0) require_nested(*module, function.body);
  }
}

}  // namespace wasmscope::fuzz
