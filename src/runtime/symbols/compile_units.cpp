#include "runtime/symbols/compile_units.hpp"

namespace wasmscope::symbols::dwarf {
namespace {

constexpr std::uint64_t stmt_list_attribute = 0x10;
constexpr std::uint64_t comp_dir_attribute = 0x1b;

/// A Reader at the pairs of attribute and form that `code` stands for.
wasm::Reader find_abbreviation(Resolver& resolver, std::uint64_t table_offset, std::uint64_t code) {
  wasm::Reader table = reader_at(resolver.sections().abbrev, table_offset);
  while (const std::uint64_t found = read_uleb(table)) {
    read_uleb(table);  // the tag
    table.u8();        // whether it has children
    if (found == code) return table;
    for (bool has_more = true; has_more;) {
      resolver.spend(1);
      has_more = read_uleb(table) != 0;
      read_uleb(table);
    }
  }
  refuse("a unit has an unknown abbreviation");
}

}  // namespace

CompileUnit read_compile_unit(Resolver& resolver, Unit unit) {
  if (unit.version >= 5) return {};
  const std::uint64_t table_offset = read_fixed(unit.reader, unit.offset_size);
  unit.address_size = unit.reader.u8();
  wasm::Reader attributes = find_abbreviation(resolver, table_offset, read_uleb(unit.reader));

  CompileUnit found;
  // What follows these two may be in a vendor's own form, as split DWARF's attributes are.
  while (!found.line_table || found.directory.empty()) {
    const std::uint64_t attribute = read_uleb(attributes);
    if (attribute == 0) break;
    const Value value = resolver.read(unit, read_uleb(attributes));
    if (attribute == stmt_list_attribute) found.line_table = value.number;
    if (attribute == comp_dir_attribute) found.directory = value.text;
  }
  return found;
}

}  // namespace wasmscope::symbols::dwarf
