#pragma once

#include <cstdint>

#include "runtime/wasm/load_error.hpp"

namespace wasmscope::wasm {

struct Limit {
  std::uint32_t max;
  const char* what;

  void check(std::uint64_t count, std::uint32_t offset) const {
    if (count > max) [[unlikely]] {
      refuse(count, offset);
    }
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::uint64_t count, std::uint32_t offset) const {
    throw LoadError(LoadError::Kind::limit, offset, concat(count, " ", what, ", where the most allowed is ", max));
  }
};

/// docs/webassembly.md states these to users.
namespace limit {

// Those of the WebAssembly JavaScript API, which every module made for the web already meets.
inline constexpr Limit module_size{1U << 30, "bytes in the module"};
inline constexpr Limit types{1'000'000, "types"};
inline constexpr Limit imports{1'000'000, "imports"};
inline constexpr Limit exports{1'000'000, "exports"};
inline constexpr Limit functions{1'000'000, "functions"};
inline constexpr Limit globals{1'000'000, "globals"};
inline constexpr Limit tags{1'000'000, "tags"};
inline constexpr Limit tables{100'000, "tables"};
inline constexpr Limit data_segments{100'000, "data segments"};
inline constexpr Limit segment_elements{10'000'000, "elements in one segment"};
inline constexpr Limit params{1'000, "parameters"};
inline constexpr Limit results{1'000, "results"};
inline constexpr Limit body_size{7'654'321, "bytes in one function"};
inline constexpr Limit locals{50'000, "locals and parameters in one function"};

// Ours. Each bounds something that a few bytes of input could otherwise make huge.
inline constexpr Limit table_slots{10'000'000, "slots in all tables together"};
inline constexpr Limit element_segments{1'000'000, "element segments"};
inline constexpr Limit custom_sections{100'000, "custom sections"};
inline constexpr Limit nesting{250'000, "nested blocks"};
inline constexpr Limit operands{100'000, "values on one function's operand stack"};

}  // namespace limit
}  // namespace wasmscope::wasm
