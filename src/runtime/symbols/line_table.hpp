#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/symbols/dwarf.hpp"

namespace wasmscope::symbols {

struct SourceLine {
  std::uint32_t file = 0;
  std::uint32_t line = 0;  // from 1

  bool operator==(const SourceLine&) const = default;
};

/// The source line of each byte of a module's code, by its offset in the module. Inlined code has its own line, not its
/// caller's.
class LineTable {
 public:
  /// Keeps whatever damage leaves readable.
  explicit LineTable(const DebugSections& sections);

  std::optional<SourceLine> at(std::uint32_t offset) const { return first_in({offset, 1}); }
  /// Where the function with this body is defined or, if DWARF has only line tables, its first line.
  std::optional<SourceLine> of_function(wasm::ByteRange body) const;
  const std::vector<std::string>& files() const { return files_; }
  /// The first that was found, or nothing.
  const std::string& damage() const { return damage_; }

 private:
  class Builder;

  struct Row {
    std::uint32_t offset;  // it lasts until the next row's
    SourceLine source;     // with line 0 where there is none, as in the last row
  };

  std::optional<SourceLine> first_in(wasm::ByteRange range) const;

  std::vector<Row> rows_;                            // sorted
  std::map<std::uint32_t, SourceLine> definitions_;  // by the offset of the body
  std::vector<std::string> files_;
  std::string damage_;
};

}  // namespace wasmscope::symbols
