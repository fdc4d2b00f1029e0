#include "runtime/symbols/line_table.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "runtime/symbols/debug_info.hpp"
#include "runtime/symbols/line_program.hpp"

namespace wasmscope::symbols {

class LineTable::Builder {
 public:
  Builder(LineTable& table, const DebugSections& sections) : table_(table), sections_(sections), budget_(sections) {}

  void build() {
    dwarf::DebugInfo info(sections_, budget_);
    for_each_unit(sections_.info, ".debug_info", [&info](const dwarf::Unit& unit) { info.add_unit(unit); });
    auto infos = info.finish();
    for_each_unit(sections_.line, ".debug_line", [&](const dwarf::Unit& unit) { add_unit(unit, infos[unit.start]); });
    for (const auto& [start, rows] : sequences_) {
      // Of functions that the linker folded into one, the first names the code.
      if (!table_.rows_.empty() && start < table_.rows_.back().offset) continue;
      for (const Row& row : rows) table_.rows_.push_back(row);
    }
  }

 private:
  /// Damage costs the rest of its unit, or the rest of the section if it hides where the next unit begins.
  template <typename Add>
  void for_each_unit(const std::vector<std::uint8_t>& content, const char* name, Add add) {
    constexpr int most_damaged_units = 1000;  // an exception costs far more than the six bytes of a unit
    wasm::Reader section = dwarf::reader_at(content, 0);
    for (int damaged = 0; !section.at_end() && damaged < most_damaged_units;) {
      const std::uint32_t offset = section.offset();
      bool found_next = false;
      try {
        const dwarf::Unit unit = dwarf::read_unit(section);
        found_next = true;
        add(unit);
      } catch (const wasm::LoadError& error) {
        if (table_.damage_.empty())
          table_.damage_ = concat(error.cause(), " (", name, " at ", wasm::to_hex(offset), ")");
        if (!found_next) return;
        ++damaged;
      }
    }
  }

  void add_unit(const dwarf::Unit& unit, const dwarf::LineTableInfo& info) {
    dwarf::LineProgram program(unit, info.directory, sections_, budget_);
    unit_files_.assign(program.file_count(), unlisted);
    for (auto rows = program.next_sequence(); !rows.empty(); rows = program.next_sequence()) {
      if (!is_tombstone(rows.front().address)) add_sequence(program, rows);
    }
    for (const auto& [address, file, line] : info.definitions) {
      if (file == 0 && unit.version < 5) continue;  // it has none
      table_.definitions_.try_emplace(sections_.code.offset + address, list_file(program, file), line);
    }
  }

  /// The address of code that was dropped: 0 from wasm-opt and old linkers, -1 or -2 from wasm-ld.
  static bool is_tombstone(std::uint64_t address) { return address == 0 || address >= 0xffff'fffe; }

  void add_sequence(const dwarf::LineProgram& program, const std::vector<dwarf::LineProgram::Row>& rows) {
    const wasm::ByteRange code = sections_.code;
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
    if (file >= unit_files_.size()) dwarf::refuse("a file is missing from its line table");
    if (unit_files_[file] == unlisted) {
      std::string path = program.path_of(file);
      budget_.spend(path.size());
      const auto [listed, is_new] = file_indices_.try_emplace(path, table_.files_.size());
      if (is_new) table_.files_.push_back(std::move(path));
      unit_files_[file] = listed->second;
    }
    return unit_files_[file];
  }

  static constexpr std::uint32_t unlisted = -1;

  LineTable& table_;
  const DebugSections& sections_;
  dwarf::Budget budget_;
  std::map<std::uint32_t, std::vector<Row>> sequences_;  // by their first offset
  std::unordered_map<std::string, std::size_t> file_indices_;
  std::vector<std::uint32_t> unit_files_;  // the table's index for each of the current unit's files
};

LineTable::LineTable(const DebugSections& sections) { Builder(*this, sections).build(); }

std::optional<SourceLine> LineTable::of_function(wasm::ByteRange body) const {
  const auto definition = definitions_.find(body.offset);
  return definition != definitions_.end() ? definition->second : first_in(body);
}

std::optional<SourceLine> LineTable::first_in(wasm::ByteRange range) const {
  auto row = std::ranges::upper_bound(rows_, range.offset, {}, &Row::offset);
  if (row != rows_.begin()) --row;
  for (; row != rows_.end() && row->offset < std::uint64_t{range.offset} + range.size; ++row) {
    if (row->source.line != 0) return row->source;
  }
  return std::nullopt;
}

}  // namespace wasmscope::symbols
