#include "runtime/wasm/module.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace wasmscope::wasm {

std::string_view to_string(ValType type) {
  switch (type) {
    case ValType::i32: return "i32";
    case ValType::i64: return "i64";
    case ValType::f32: return "f32";
    case ValType::f64: return "f64";
    case ValType::v128: return "v128";
    case ValType::funcref: return "funcref";
    case ValType::externref: return "externref";
    case ValType::exnref: return "exnref";
  }
  std::unreachable();
}

std::string to_string(std::span<const ValType> types) {
  std::string list;
  for (const ValType type : types) list += concat(list.empty() ? "" : ", ", to_string(type));
  return concat("(", list, ")");
}

std::string to_string(const FuncType& type) { return concat(to_string(type.params), " -> ", to_string(type.results)); }

std::string_view to_string(ExternKind kind) {
  switch (kind) {
    case ExternKind::function: return "function";
    case ExternKind::table: return "table";
    case ExternKind::memory: return "memory";
    case ExternKind::global: return "global";
    case ExternKind::tag: return "tag";
  }
  std::unreachable();
}

std::optional<ByteRange> Module::section(SectionId id) const {
  const auto found = std::ranges::find(sections, id, &Section::id);
  return found == sections.end() ? std::nullopt : std::optional(found->content);
}

std::optional<ByteRange> Module::custom_section(std::string_view name) const {
  const auto found = std::ranges::find(custom_sections, name, &CustomSection::name);
  return found == custom_sections.end() ? std::nullopt : std::optional(found->content);
}

std::vector<bool> Module::exported_functions() const {
  std::vector<bool> is_exported(functions.size());
  for (const Export& entry : exports) {
    if (entry.kind == ExternKind::function && entry.index < is_exported.size()) is_exported[entry.index] = true;
  }
  return is_exported;
}

}  // namespace wasmscope::wasm
