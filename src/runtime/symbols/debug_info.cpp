#include "runtime/symbols/debug_info.hpp"

#include <algorithm>
#include <utility>

namespace wasmscope::symbols::dwarf {
namespace {

constexpr std::uint64_t subprogram_tag = 0x2e;
constexpr std::uint8_t full_unit = 1;
constexpr std::uint8_t partial_unit = 3;

/// DW_AT_*
enum Attribute : std::uint8_t {
  stmt_list = 0x10,
  low_pc = 0x11,
  comp_dir = 0x1b,
  abstract_origin = 0x31,
  decl_file = 0x3a,
  decl_line = 0x3b,
  specification = 0x47,
  addr_base = 0x73,
};

}  // namespace

void DebugInfo::add_unit(Unit unit) {
  if (unit.version < 2 || unit.version > 5) refuse("a unit is not of version 2 to 5");
  if (unit.version == 5) {
    const std::uint8_t type = unit.reader.u8();
    if (type != full_unit && type != partial_unit) return;  // it holds only types, or points to another file
    unit.address_size = unit.reader.u8();
  }
  read_abbreviations(read_fixed(unit.reader, unit.offset_size));
  if (unit.version < 5) unit.address_size = unit.reader.u8();

  line_table_.reset();
  directory_ = {};
  for (bool is_root = true; !unit.reader.at_end(); is_root = false) {
    const std::uint32_t offset = unit.reader.offset();
    const std::uint64_t code = read_uleb(unit.reader);
    if (code == 0) continue;
    const auto abbreviation = abbreviations_.find(code);
    if (abbreviation == abbreviations_.end()) refuse("an entry has an unknown abbreviation");
    Entry entry = read_entry(unit, abbreviation->second);
    if (!line_table_) return;
    entry.offset = offset;
    entry.line_table = *line_table_;
    if (abbreviation->second.is_function) functions_.push_back(entry);
    if (is_root && directory_.kind != Value::Kind::number) {
      tables_[*line_table_].directory = text_of(directory_, sections_, budget_);
    }
  }
}

void DebugInfo::read_abbreviations(std::uint64_t offset) {
  if (std::exchange(abbreviations_offset_, offset) == offset) return;
  abbreviations_.clear();
  wasm::Reader table = reader_at(sections_.abbrev, offset);
  while (const std::uint64_t code = read_uleb(table)) {
    const bool is_function = read_uleb(table) == subprogram_tag;
    table.u8();  // whether it has children
    abbreviations_.try_emplace(code, is_function, table);
    for (bool has_more = true; has_more;) {
      budget_.spend(2);
      has_more = read_uleb(table) != 0;
      if (read_uleb(table) == implicit_const_form) read_uleb(table);
    }
  }
}

DebugInfo::Entry DebugInfo::read_entry(Unit& unit, Abbreviation abbreviation) {
  Entry entry;
  while (const std::uint64_t attribute = read_uleb(abbreviation.attributes)) {
    budget_.spend(1);
    const std::uint64_t form = read_uleb(abbreviation.attributes);
    Value value = form == implicit_const_form ? Value{read_uleb(abbreviation.attributes)} : read_value(unit, form);
    if (attribute == low_pc && abbreviation.is_function && value.kind == Value::Kind::address_index) {
      wasm::Reader address = reader_at(sections_.addr, address_base_ + value.number * unit.address_size);
      value.number = read_fixed(address, unit.address_size);
    }
    switch (attribute) {
      case stmt_list: line_table_ = value.number; break;
      case comp_dir: directory_ = value; break;
      case addr_base: address_base_ = value.number; break;
      case low_pc: entry.address = value.number; break;
      case decl_file: entry.file = value.number; break;
      case decl_line: entry.line = value.number; break;
      case abstract_origin:
      case specification: entry.origin = value.number; break;
      default: break;
    }
  }
  return entry;
}

const DebugInfo::Entry* DebugInfo::find_inherited(const Entry* entry, bool (*has)(const Entry&)) const {
  constexpr int longest_chain = 4;  // an instance, its abstract form and its declaration; damage may make a cycle
  for (int link = 0; link < longest_chain; ++link) {
    if (has(*entry)) return entry;
    const auto origin = std::ranges::lower_bound(functions_, entry->origin, {}, &Entry::offset);
    if (origin == functions_.end() || origin->offset != entry->origin) break;
    entry = &*origin;
  }
  return nullptr;
}

std::map<std::uint64_t, LineTableInfo> DebugInfo::finish() {
  for (const Entry& function : functions_) {
    if (function.address == 0 || function.address >= sections_.code.size) continue;
    const Entry* with_file = find_inherited(&function, [](const Entry& entry) { return entry.file.has_value(); });
    const Entry* with_line = find_inherited(&function, [](const Entry& entry) { return entry.line != 0; });
    if (with_file == nullptr || with_line == nullptr) continue;
    tables_[with_file->line_table].definitions.push_back(
        {function.address, with_file->file.value_or(0), with_line->line});
  }
  return std::move(tables_);
}

}  // namespace wasmscope::symbols::dwarf
