#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/symbols/dwarf_forms.hpp"

namespace wasmscope::symbols::dwarf {

/// What .debug_info adds to one line table.
struct LineTableInfo {
  /// Where a function is defined. Its first row won't do: that may be of code that was inlined into it.
  struct Definition {
    std::uint64_t address;
    std::uint64_t file;
    std::uint32_t line;
  };

  std::string_view directory;  // of the compilation; version 5 has it in the line table
  std::vector<Definition> definitions;
};

class DebugInfo {
 public:
  /// Both outlive this object and its result.
  DebugInfo(const DebugSections& sections, Budget& budget) : sections_(sections), budget_(budget) {}

  /// Takes the units in order. Throws LoadError, but keeps what it had read.
  void add_unit(Unit unit);
  /// By the offset of each line table in .debug_line.
  std::map<std::uint64_t, LineTableInfo> finish();

 private:
  struct Abbreviation {
    bool is_function;
    wasm::Reader attributes;
  };

  /// The attributes that matter, of any entry.
  struct Entry {
    std::uint32_t offset = 0;
    std::uint32_t line = 0;
    std::optional<std::uint64_t> file;
    std::uint64_t address = 0;
    std::uint64_t origin = 0;  // the entry that has whichever of these it lacks
    std::uint64_t line_table = 0;
  };

  void read_abbreviations(std::uint64_t offset);
  Entry read_entry(Unit& unit, Abbreviation abbreviation);
  /// The first of `entry` and its origins that `has` an attribute.
  const Entry* find_inherited(const Entry* entry, bool (*has)(const Entry&)) const;

  const DebugSections& sections_;
  Budget& budget_;
  std::map<std::uint64_t, LineTableInfo> tables_;
  std::vector<Entry> functions_;

  // Of the current unit.
  std::optional<std::uint64_t> abbreviations_offset_;
  std::map<std::uint64_t, Abbreviation> abbreviations_;  // by their codes
  std::optional<std::uint64_t> line_table_;
  std::uint64_t address_base_ = 0;
  Value directory_;
};

}  // namespace wasmscope::symbols::dwarf
