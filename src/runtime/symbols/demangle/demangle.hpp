#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace wasmscope::symbols {

/// A C++ or Rust function's name as its source spells it, without the hashes that change from build to build. Any
/// other name comes back as it is, and so does one that is damaged or past the limits in allowance.hpp.
std::string demangle(std::string_view name);

/// Where the `::h` and 16 digits that end a Rust path begin, or npos.
inline std::size_t find_rust_hash(std::string_view name) {
  const std::size_t start = name.rfind("::h");
  if (start == name.npos) return start;
  const std::string_view rest = name.substr(start + 3);
  const std::size_t digits = std::min(rest.find_first_not_of("0123456789abcdef"), rest.size());
  // A linker or an optimiser may have added to the name.
  const bool ends_path = digits == rest.size() || std::string_view(" ._").contains(rest[digits]);
  return digits == 16 && ends_path ? start : name.npos;
}

/// Where the first hash of a crate begins, as in `core[4f1e2d3c5b6a7980]::fmt`, or npos.
inline std::size_t find_crate_hash(std::string_view name) {
  for (std::size_t end = name.find("]::"); end != name.npos; end = name.find("]::", end + 1)) {
    const std::size_t start = name.substr(0, end).find_last_not_of("0123456789abcdef");
    if (start != name.npos && name[start] == '[' && end - start > 8) return start;
  }
  return name.npos;
}

/// False only for a name that demangle() leaves as it is. It spares a page the demangler's download.
inline bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R") || name.contains(".llvm.") ||
         find_rust_hash(name) != name.npos || find_crate_hash(name) != name.npos;
}

}  // namespace wasmscope::symbols
