#include "formats/reader/json_document.hpp"

#include <bit>
#include <nlohmann/json.hpp>

namespace wasmscope::formats {
namespace {

/// Receives nlohmann/json's SAX events.
class DocumentBuilder {
 public:
  bool null() { return add(JsonType::null, 0); }
  bool boolean(bool value) { return add(JsonType::boolean, value); }
  bool number_unsigned(std::uint64_t value) { return add(JsonType::count, value); }
  bool number_integer(std::int64_t value) { return number_float(static_cast<double>(value), {}); }
  bool number_float(double value, std::string_view) { return add(JsonType::real, std::bit_cast<std::uint64_t>(value)); }
  bool string(const std::string& text) {
    document_.strings += text;
    return add(JsonType::string, document_.strings.size() - text.size(), text.size());
  }
  bool key(const std::string& text) { return string(text); }
  bool start_object(std::size_t) { return open(); }
  bool start_array(std::size_t) { return open(); }
  bool end_object() { return close(JsonType::object); }
  bool end_array() { return close(JsonType::array); }
  bool parse_error(std::size_t bytes_read, const std::string&, const std::exception&) {
    error_offset_ = bytes_read - 1;
    return false;
  }

  std::expected<JsonDocument, std::size_t> build(std::string_view utf8) && {
    // json::sax_parse() would bring in the parsers of five binary formats too.
    auto input = nlohmann::detail::input_adapter(utf8.data(), utf8.data() + utf8.size());
    nlohmann::detail::parser<nlohmann::json, decltype(input)> parser(decltype(input){input});
    if (!parser.sax_parse(this)) return std::unexpected(error_offset_);
    document_.values.push_back(pending_.front());
    return std::move(document_);
  }

  bool binary(const nlohmann::json::binary_t&) { return false; }

 private:
  bool add(JsonType type, std::uint64_t payload, std::size_t size = 0) {
    pending_.push_back({type, static_cast<std::uint32_t>(size), payload});
    return true;
  }
  bool open() {
    first_pending_.push_back(pending_.size());
    return true;
  }
  bool close(JsonType type) {
    const std::size_t start = document_.values.size();
    for (std::size_t index = first_pending_.back(); index < pending_.size(); ++index) {
      document_.values.push_back(pending_[index]);
    }
    pending_.erase(pending_.begin() + first_pending_.back(), pending_.end());
    first_pending_.pop_back();
    return add(type, start, document_.values.size() - start);
  }

  JsonDocument document_;
  std::vector<JsonValue> pending_;            // the children of the arrays and objects that are still open
  std::vector<std::uint32_t> first_pending_;  // of each of those
  std::size_t error_offset_ = 0;
};

}  // namespace

std::expected<JsonDocument, std::size_t> parse_json(std::string_view utf8) { return DocumentBuilder().build(utf8); }

std::string utf16_to_utf8(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xff' ? 1 : 0;
  std::vector<char16_t> units(bytes.size() / 2);
  for (std::size_t index = 0; index < units.size(); ++index) {
    units[index] = static_cast<std::uint8_t>(bytes[2 * index + high]) << 8 |
                   static_cast<std::uint8_t>(bytes[2 * index + 1 - high]);
  }
  auto decoder = nlohmann::detail::input_adapter(units.data(), units.data() + units.size());
  std::string utf8;
  for (int byte = 0; (byte = decoder.get_character()) != std::char_traits<char>::eof();)
    utf8 += static_cast<char>(byte);
  return utf8;
}

}  // namespace wasmscope::formats
