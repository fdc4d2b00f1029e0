#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wasmscope::wasm {

/// Strict: no overlong form, surrogate or value past U+10FFFF.
inline bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 5> smallest_of_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t next = 0; next < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[next++]);
    const std::size_t length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4 || length - 1 > text.size() - next) return false;
    char32_t value = lead & (0x7f >> length);
    for (std::size_t i = 1; i < length; ++i) {
      const auto byte = static_cast<std::uint8_t>(text[next++]);
      if (byte >> 6 != 2) return false;
      value = value << 6 | (byte & 0x3f);
    }
    if (value < smallest_of_length[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) return false;
  }
  return true;
}

}  // namespace wasmscope::wasm
