#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wasmscope::formats {

enum class JsonType : std::uint8_t { null, boolean, count, real, string, array, object };

struct JsonValue {
  JsonType type = JsonType::null;
  std::uint32_t size = 0;     // a string's bytes, an array's items, or an object's keys and values in turn
  std::uint64_t payload = 0;  // a scalar's bits, or where the bytes or the children begin
};

/// Parsed JSON, flat and read-only. nlohmann/json parses it, but its own document would enlarge the browser's download.
struct JsonDocument {
  std::vector<JsonValue> values;  // the last is the root
  std::string strings;

  std::string_view text(const JsonValue& string) const { return {strings.data() + string.payload, string.size}; }
  std::span<const JsonValue> children(const JsonValue& parent) const {
    return {values.data() + parent.payload, parent.size};
  }
};

/// Fails with the offset of the first wrong byte, which is `utf8.size()` if the text breaks off. It must be under 4
/// GiB.
std::expected<JsonDocument, std::size_t> parse_json(std::string_view utf8);

/// `bytes` must begin with UTF-16's byte order mark.
std::string utf16_to_utf8(std::string_view bytes);

}  // namespace wasmscope::formats
