#include "runtime/symbols/go_lines.hpp"

#include <utility>

#include "runtime/wasm/instruction.hpp"

namespace wasmscope::symbols {
namespace {

/// A function begins with a `br_table` from each of its Pcs to a block, and the blocks end in the order of the code.
/// Before a call it stores the Pc that follows, as the return address.
void add_go_rows(std::span<const std::uint8_t> code, wasm::ByteRange body, GoTable::Pc start,
                 const auto& is_shared_body, const auto& add_row) {
  using enum wasm::Opcode;
  wasm::Reader reader(code, body);
  wasm::for_each_local_group(reader, [](std::uint32_t, wasm::ValType) {});
  std::uint32_t from = body.offset;
  const auto end_row = [&](GoTable::Pc pc) { add_row(std::exchange(from, reader.offset()), pc); };

  std::vector<GoTable::Pc> last_pcs;  // by the block; an optimiser may leave some without
  std::size_t next_block = 0;
  std::uint32_t depth = 0, block_depth = 0;
  GoTable::Pc calling = 0;
  while (!reader.at_end()) {
    const wasm::Instruction instruction = wasm::read_instruction(reader);
    const wasm::Opcode opcode = instruction.opcode;
    if (opcode == block || opcode == loop || opcode == if_) {
      ++depth;
    } else if (opcode == i64_const && instruction.bits >> GoTable::place_bits == start >> GoTable::place_bits) {
      calling = std::max(instruction.bits - 1, start);
    } else if (opcode == call && is_shared_body(instruction.index)) {
      end_row(0);  // that holds all the lines of this thunk
    } else if ((opcode == call || opcode == call_indirect) && calling != 0) {
      end_row(std::exchange(calling, 0));
    } else if (opcode == br_table && last_pcs.empty()) {
      last_pcs.resize(depth + 2);
      last_pcs[0] = start;
      wasm::Reader labels(code, instruction.list);
      for (GoTable::Pc pc = start; !labels.at_end(); ++pc) last_pcs[std::min(labels.u32(), depth) + 1] = pc;
      last_pcs[std::min(instruction.second_index, depth) + 1] = start + instruction.index;
      block_depth = depth;
    } else if (opcode == end && depth-- == block_depth) {
      --block_depth;
      end_row(last_pcs.empty() ? start : last_pcs[next_block++]);
      if (next_block >= last_pcs.size()) break;
    }
  }
  add_row(reader.offset(), 0);
}

}  // namespace

LineSource go_line_source(const wasm::Module& module, std::shared_ptr<const GoTable> table) {
  const wasm::ByteRange section = module.section(wasm::SectionId::code).value_or(wasm::ByteRange());
  std::vector<std::pair<wasm::ByteRange, GoTable::Pc>> bodies;
  for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
    // Those in assembly that have parameters of their own have no blocks.
    const std::vector<wasm::ValType>& results = module.function_type(function).results;
    if (results.empty() || results[0] != wasm::ValType::i32 || table->start_of(function) == 0) continue;
    bodies.emplace_back(module.functions[function].body, table->start_of(function));
  }
  std::vector<std::uint8_t> code(module.bytes.begin(), module.bytes.begin() + section.offset + section.size);
  return [table = std::move(table), bodies = std::move(bodies), code = std::move(code),
          imported = module.imported_functions](LineTable& lines) {
    const auto add_row = [&](std::uint32_t offset, GoTable::Pc pc) {
      const auto [file, line] = table->line_at(pc);
      lines.add_row(offset, line == 0 ? SourceLine() : SourceLine{lines.file(file), line});
    };
    const auto is_shared_body = [&](std::uint32_t function) {
      return function >= imported && table->start_of(function) == 0;
    };
    try {
      for (const auto& [body, start] : bodies) add_go_rows(code, body, start, is_shared_body, add_row);
    } catch (const wasm::LoadError& error) {
      lines.add_row(code.size(), {});
      lines.note_damage(error.what());
    }
  };
}

}  // namespace wasmscope::symbols
