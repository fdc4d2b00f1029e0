#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wasmscope::wasm {

/// Each has its binary encoding as its value.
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

struct Limits {
  std::uint32_t min = 0;
  std::optional<std::uint32_t> max;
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

/// A part of Module::bytes. A body or a constant expression includes its final `end`.
struct ByteRange {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

enum class ExternKind : std::uint8_t { function, table, memory, global, tag };

std::string_view to_string(ExternKind kind);

struct Import {
  std::string module;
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

struct CustomSection {
  std::string name;
  ByteRange content;
};

/// A decoded module. Each index space lists its imports first.
struct Module {
  std::vector<std::uint8_t> bytes;
  std::vector<FuncType> types;
  std::vector<Import> imports;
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

  std::span<const std::uint8_t> view(ByteRange range) const {
    return std::span(bytes).subspan(range.offset, range.size);
  }
  const FuncType& function_type(std::uint32_t function) const { return types[functions[function].type]; }
};

}  // namespace wasmscope::wasm
