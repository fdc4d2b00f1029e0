#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/symbols/dwarf.hpp"

namespace wasmscope::symbols::dwarf {

/// An attribute's value, or a field of a line table's header. Where it points elsewhere, it has not been followed.
struct Value {
  enum class Kind : std::uint8_t { number, text, in_str, in_line_str, address_index };

  std::uint64_t number = 0;  // a reference to an entry is an offset in its section
  Kind kind = Kind::number;
  std::string_view text = {};
};

inline constexpr std::uint64_t implicit_const_form = 0x21;  // its value is in the abbreviation

/// In any other form of DWARF 2 to 5 that a compiler uses. Throws LoadError, as does text_of.
Value read_value(Unit& unit, std::uint64_t form);
/// Empty for a value that is no text, or that is given by its index.
std::string_view text_of(const Value& value, const DebugSections& sections, Budget& budget);

}  // namespace wasmscope::symbols::dwarf
