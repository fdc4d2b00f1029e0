#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/symbols/dwarf.hpp"

namespace wasmscope::symbols::dwarf {

/// Before version 5, a line table's paths are relative to a directory that only its unit in .debug_info names.
struct CompileUnit {
  std::optional<std::uint64_t> line_table;  // its offset in .debug_line
  std::string_view directory;
};

/// Gives nothing for a unit of version 5. Throws LoadError.
CompileUnit read_compile_unit(Resolver& resolver, Unit unit);

}  // namespace wasmscope::symbols::dwarf
