#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// A single-byte opcode has that byte as its value; 0xFC n is 0x100 + n, and 0xFD n is 0x200 + n.
enum class Opcode : std::uint16_t {
#define WASM_OPCODE(code, identifier, name, immediate, signature) identifier = (code),
#include "runtime/wasm/opcodes.def"
#undef WASM_OPCODE
};

inline constexpr std::size_t opcode_limit = 0x300;

/// How the bytes after an opcode are encoded.
enum class Immediate : std::uint8_t {
  unassigned,  // no instruction has this opcode
  none,
  index,
  two_indices,
  block_type,
  labels,         // a vector of labels, then the default one
  catch_clauses,  // a block type, then a vector of clauses
  value_types,
  heap_type,
  i32,
  i64,
  f32,
  f64,
  v128,
  lane,
  memory_access,  // alignment, then offset
  memory_access_and_lane,
  memory,
  two_memories,
  index_and_memory,
};

struct OpcodeInfo {
  std::string_view name;
  Immediate immediate = Immediate::unassigned;
  bool has_signature = false;  // false where the operands depend on the immediates or the context
  std::array<ValType, 3> params{ValType::i32, ValType::i32, ValType::i32};
  std::uint8_t param_count = 0;
  std::optional<ValType> result;
  std::uint8_t access_size = 0;  // the bytes that a load or store touches
  std::uint8_t lane_count = 0;   // the bound on a lane immediate
  std::uint8_t cost = 0;         // what one execution adds to the instruction count, not counting bulk memory's bytes
};

namespace opcode_table {

using enum ValType;

constexpr OpcodeInfo varies() { return {}; }

constexpr OpcodeInfo fixed(std::initializer_list<ValType> params, std::optional<ValType> result = {}) {
  OpcodeInfo entry{.has_signature = true, .param_count = static_cast<std::uint8_t>(params.size()), .result = result};
  std::ranges::copy(params, entry.params.begin());
  return entry;
}

constexpr OpcodeInfo lanes(std::uint8_t count, std::initializer_list<ValType> params, ValType result) {
  OpcodeInfo entry = fixed(params, result);
  entry.lane_count = count;
  return entry;
}

constexpr OpcodeInfo access(std::uint8_t size, std::initializer_list<ValType> params,
                            std::optional<ValType> result = {}) {
  OpcodeInfo entry = fixed(params, result);
  entry.access_size = size;
  return entry;
}

inline constexpr auto entries = [] {
  std::array<OpcodeInfo, opcode_limit> table{};
  const auto define = [&table](std::size_t code, std::string_view name, Immediate immediate, OpcodeInfo entry) {
    entry.name = name;
    entry.immediate = immediate;
    entry.cost = 1;
    if (immediate == Immediate::memory_access_and_lane) entry.lane_count = 16 / entry.access_size;
    table[code] = entry;
  };
#define WASM_OPCODE(code, identifier, name, immediate, signature) define(code, name, Immediate::immediate, signature);
#include "runtime/wasm/opcodes.def"
#undef WASM_OPCODE
  // These only mark out structure: a compiler emits no code for them.
  using enum Opcode;
  for (const Opcode opcode : {nop, block, loop, else_, end, try_, try_table, catch_, catch_all, delegate}) {
    table[static_cast<std::size_t>(opcode)].cost = 0;
  }
  return table;
}();

}  // namespace opcode_table

constexpr const OpcodeInfo& info(Opcode opcode) { return opcode_table::entries[static_cast<std::size_t>(opcode)]; }

}  // namespace wasmscope::wasm
