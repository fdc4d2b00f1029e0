#include "helper/terminal.hpp"

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <format>

#include "profiler/error.hpp"

namespace wasmscope::helper {
namespace {

/// The length of the printable character that `text` begins with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  // The bound for two bytes also keeps out the C1 controls.
  constexpr char32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
  const bool is_valid = code >= smallest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return is_valid && !breaks_or_reorders ? length : 0;
}

}  // namespace

std::string harmless(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? text.substr(0, length) : std::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

void print(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw Error("cannot write to stdout: ", std::strerror(errno));
}

void print_aside(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void say(std::string_view line) { print_aside(harmless(line) + '\n'); }

void complain(std::string_view problem) { say(concat("wasmscope: ", problem)); }

}  // namespace wasmscope::helper
