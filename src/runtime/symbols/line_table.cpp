#include "runtime/symbols/line_table.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "runtime/symbols/compile_units.hpp"
#include "runtime/symbols/line_program.hpp"

namespace wasmscope::symbols {

class LineTable::Builder {
 public:
  Builder(LineTable& table, const DebugSections& sections) : table_(table), resolver_(sections) {}

  void build() {
    for_each_unit(resolver_.sections().info, ".debug_info", &Builder::add_compile_unit);
    for_each_unit(resolver_.sections().line, ".debug_line", &Builder::add_line_program);
    for (const auto& [start, rows] : sequences_) {
      // Of functions that the linker folded into one, the first names the code.
      if (!table_.rows_.empty() && start < table_.rows_.back().offset) continue;
      for (const Row& row : rows) table_.rows_.push_back(row);
    }
  }

 private:
  using UnitReader = void (Builder::*)(const dwarf::Unit&, std::uint32_t offset);

  /// Damage costs the rest of its unit, or the rest of the section if it hides where the next unit begins.
  void for_each_unit(const std::vector<std::uint8_t>& content, const char* name, UnitReader add) {
    constexpr int most_damaged_units = 1000;  // an exception costs far more than the six bytes of a unit
    wasm::Reader section = dwarf::reader_at(content, 0);
    for (int damaged = 0; !section.at_end() && damaged < most_damaged_units;) {
      const std::uint32_t offset = section.offset();
      bool found_next = false;
      try {
        const dwarf::Unit unit = dwarf::read_unit(section);
        found_next = true;
        (this->*add)(unit, offset);
      } catch (const wasm::LoadError& error) {
        if (table_.damage_.empty())
          table_.damage_ = concat(error.cause(), " (", name, " at ", wasm::to_hex(offset), ")");
        if (!found_next) return;
        ++damaged;
      }
    }
  }

  void add_compile_unit(const dwarf::Unit& unit, std::uint32_t /*offset*/) {
    const dwarf::CompileUnit found = dwarf::read_compile_unit(resolver_, unit);
    if (found.line_table) directories_.try_emplace(*found.line_table, found.directory);
  }

  void add_line_program(const dwarf::Unit& unit, std::uint32_t offset) {
    dwarf::LineProgram program(resolver_, unit, directories_[offset]);
    unit_files_.assign(program.file_count(), unlisted);
    for (auto rows = program.next_sequence(); !rows.empty(); rows = program.next_sequence()) {
      if (!is_tombstone(rows.front().address)) add_sequence(program, rows);
    }
  }

  /// The address of code that was dropped: 0 from wasm-opt and old linkers, -1 or -2 from wasm-ld.
  static bool is_tombstone(std::uint64_t address) { return address == 0 || address >= 0xffff'fffe; }

  void add_sequence(const dwarf::LineProgram& program, const std::vector<dwarf::LineProgram::Row>& rows) {
    const wasm::ByteRange code = resolver_.sections().code;
    std::vector<Row> sequence;
    for (const dwarf::LineProgram::Row& row : rows) {
      if (row.address > code.size) dwarf::refuse("an address is past the end of the code");
      const std::uint32_t offset = code.offset + row.address;
      if (!sequence.empty() && offset < sequence.back().offset) dwarf::refuse("a sequence's addresses go backwards");
      if (!sequence.empty() && offset == sequence.back().offset) sequence.pop_back();
      const bool has_line = row.line != 0 && &row != &rows.back();
      sequence.push_back({offset, has_line ? SourceLine{list_file(program, row.file), row.line} : SourceLine{}});
    }
    if (sequence.size() > 1) sequences_.try_emplace(sequence.front().offset, std::move(sequence));
  }

  std::uint32_t list_file(const dwarf::LineProgram& program, std::uint64_t file) {
    if (file >= unit_files_.size()) dwarf::refuse("a row names a file that its table lacks");
    if (unit_files_[file] == unlisted) {
      std::string path = program.path_of(file);
      resolver_.spend(path.size());
      const auto [listed, is_new] = file_indices_.try_emplace(path, table_.files_.size());
      if (is_new) table_.files_.push_back(std::move(path));
      unit_files_[file] = listed->second;
    }
    return unit_files_[file];
  }

  static constexpr std::uint32_t unlisted = -1;

  LineTable& table_;
  dwarf::Resolver resolver_;
  std::map<std::uint64_t, std::string_view> directories_;  // of the compilation, by the offset of its line table
  std::map<std::uint32_t, std::vector<Row>> sequences_;    // by their first offset
  std::unordered_map<std::string, std::size_t> file_indices_;
  std::vector<std::uint32_t> unit_files_;  // the table's index for each of the current unit's files
};

LineTable::LineTable(const DebugSections& sections) { Builder(*this, sections).build(); }

std::optional<SourceLine> LineTable::first_in(wasm::ByteRange range) const {
  auto row = std::ranges::upper_bound(rows_, range.offset, {}, &Row::offset);
  if (row != rows_.begin()) --row;
  for (; row != rows_.end() && row->offset < std::uint64_t{range.offset} + range.size; ++row) {
    if (row->source.line != 0) return row->source;
  }
  return std::nullopt;
}

}  // namespace wasmscope::symbols
