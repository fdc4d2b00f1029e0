#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/wasm/load_error.hpp"

namespace wasmscope::wasm {

/// A part of Module::bytes. A body or a constant expression includes its final `end`.
struct ByteRange {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// Each has its binary encoding as its value. The further reference types of GC and typed function references are
/// not told apart: they read as an exnref if they refer to exceptions, and otherwise as an externref.
enum class ValType : std::uint8_t {
  i32 = 0x7f,
  i64 = 0x7e,
  f32 = 0x7d,
  f64 = 0x7c,
  v128 = 0x7b,
  funcref = 0x70,
  externref = 0x6f,
  exnref = 0x69,
};

constexpr bool is_number_or_vector(ValType type) { return type >= ValType::v128 && type <= ValType::i32; }
constexpr bool is_reference(ValType type) {
  return type == ValType::funcref || type == ValType::externref || type == ValType::exnref;
}

struct FuncType {
  std::vector<ValType> params;
  std::vector<ValType> results;

  auto operator<=>(const FuncType&) const = default;
};

std::string_view to_string(ValType type);
/// As in "(i32, i64)".
std::string to_string(std::span<const ValType> types);
/// As in "(i32, i64) -> (f32)".
std::string to_string(const FuncType& type);

/// The lists of a function type as the binary has them, without their lengths.
struct EncodedFuncType {
  ByteRange params;
  ByteRange results;
};

/// A 64-bit bound past 32 bits reads as the largest that fits.
struct Limits {
  std::uint32_t min = 0;
  std::optional<std::uint32_t> max;
  bool is_shared = false;
  bool is_64 = false;
  ByteRange encoded = {};
};

struct TableType {
  ValType element = ValType::funcref;
  Limits limits;
};

struct GlobalType {
  ValType type = ValType::i32;
  bool is_mutable = false;

  bool operator==(const GlobalType&) const = default;
};

enum class ExternKind : std::uint8_t { function, table, memory, global, tag };

std::string_view to_string(ExternKind kind);

struct Import {
  std::string_view module;  // in Module::bytes, since compact imports share one name
  std::string name;
  ExternKind kind = ExternKind::function;
  std::uint32_t index = 0;  // in the index space of its kind
};

struct Export {
  std::string name;
  ExternKind kind = ExternKind::function;
  std::uint32_t index = 0;
};

struct Function {
  std::uint32_t type = 0;
  ByteRange body;  // from its local declarations on; empty for an import
};

struct Global {
  GlobalType type;
  ByteRange init;  // empty for an import
};

enum class SegmentMode : std::uint8_t { active, passive, declared };

struct ElementSegment {
  SegmentMode mode = SegmentMode::active;
  ValType type = ValType::funcref;
  std::uint32_t table = 0;
  ByteRange offset;
  std::vector<std::uint32_t> functions;  // the items are either these
  std::vector<ByteRange> expressions;    // or these
};

struct DataSegment {
  SegmentMode mode = SegmentMode::active;
  ByteRange offset;
  ByteRange content;
};

/// Each has its binary encoding as its value.
enum class SectionId : std::uint8_t {
  custom,
  type,
  import,
  function,
  table,
  memory,
  global,
  export_,
  start,
  element,
  code,
  data,
  data_count,
  tag,
};

struct Section {
  SectionId id = SectionId::custom;
  ByteRange content;
};

struct CustomSection {
  std::string name;
  ByteRange content;
};

/// A place outside the code that refers to a function or a global.
struct IndexUse {
  ExternKind kind = ExternKind::function;
  std::uint32_t index = 0;
  ByteRange encoded;
};

struct ProposalUse {
  Proposal proposal;
  std::uint32_t offset = 0;
};

/// A decoded module. Each index space lists its imports first.
struct Module {
  Module() = default;
  Module(Module&&) = default;  // and no copy, whose imports would refer to the original's bytes

  std::vector<std::uint8_t> bytes;
  std::vector<Section> sections;
  std::vector<FuncType> types;  // a struct's or an array's is empty
  std::vector<EncodedFuncType> encoded_types;
  std::vector<Import> imports;
  std::uint32_t imported_functions = 0;
  std::uint32_t imported_memories = 0;
  std::uint32_t imported_globals = 0;
  std::vector<Function> functions;
  std::vector<TableType> tables;
  std::vector<Limits> memories;
  std::vector<Global> globals;
  std::vector<std::uint32_t> tags;  // type indices
  std::vector<Export> exports;
  std::optional<std::uint32_t> start;
  std::vector<ElementSegment> elements;
  std::optional<std::uint32_t> data_count;
  std::vector<DataSegment> data;
  std::vector<CustomSection> custom_sections;
  std::vector<IndexUse> index_uses;  // in the order of the file
  /// These two tell of the sections' own entries, and not of the instructions in them.
  std::optional<ProposalUse> first_proposal;
  bool mentions_exnref = false;

  std::span<const std::uint8_t> view(ByteRange range) const {
    return std::span(bytes).subspan(range.offset, range.size);
  }
  const FuncType& function_type(std::uint32_t function) const { return types[functions[function].type]; }
  std::span<const Function> own_functions() const { return std::span(functions).subspan(imported_functions); }
  /// The content of the first such section, which for a custom one is what follows its name.
  std::optional<ByteRange> section(SectionId id) const;
  std::optional<ByteRange> custom_section(std::string_view name) const;
  /// For each function, whether it is exported. The module need not be valid.
  std::vector<bool> exported_functions() const;
};

}  // namespace wasmscope::wasm
