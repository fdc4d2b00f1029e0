#include <array>
#include <utility>

#include "runtime/symbols/demangle/allowance.hpp"
#include "runtime/symbols/demangle/schemes.hpp"
#include "runtime/symbols/demangle/unicode.hpp"

namespace wasmscope::symbols {
namespace {

/// What stands between two dollar signs.
std::string unescape(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, char>, 8> named{
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [name, character] : named) {
    if (code == name) return {character};
  }
  if (!code.starts_with('u')) throw Unreadable();
  return to_utf8(parse_hex(code.substr(1)));
}

}  // namespace

std::string unescape_rust_path(std::string_view path) {
  std::string text;
  for (std::size_t at = 0; at < path.size();) {
    const std::string_view rest = path.substr(at);
    const bool begins_segment = at == 0 || path[at - 1] == ':';
    if (begins_segment && rest.starts_with("_$")) {
      ++at;  // a segment had to begin with a letter or this
    } else if (rest.starts_with("..")) {
      text += "::";
      at += 2;
    } else if (rest.starts_with('$')) {
      const std::size_t end = rest.find('$', 1);
      if (end == rest.npos) throw Unreadable();
      text += unescape(rest.substr(1, end - 1));
      at += end + 1;
    } else {
      text += path[at++];
    }
  }
  return text;
}

}  // namespace wasmscope::symbols
