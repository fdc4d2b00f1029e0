#pragma once

// The encodings that keep Rust's symbols in ASCII. Each function throws Unreadable.

#include <cstdint>
#include <string>
#include <string_view>

namespace wasmscope::symbols {

std::string to_utf8(std::uint64_t code_point);
/// RFC 3492, with `_` in place of `-`.
std::string decode_punycode(std::string_view encoded);
std::uint64_t parse_hex(std::string_view digits);

}  // namespace wasmscope::symbols
