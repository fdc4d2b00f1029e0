#include "runtime/symbols/demangle/unicode.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "runtime/symbols/demangle/allowance.hpp"

namespace wasmscope::symbols {
namespace {

// Punycode's parameters.
constexpr std::string_view punycode_digits = "abcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::int64_t radix = 36, least_threshold = 1, greatest_threshold = 26, skew = 38, first_damping = 700;

std::int64_t take_delta(std::string_view& digits, std::int64_t bias) {
  std::int64_t delta = 0;
  std::int64_t weight = 1;
  for (std::int64_t place = radix; !digits.empty() && weight < (std::int64_t{1} << 40); place += radix) {
    const std::size_t digit = punycode_digits.find(digits.front());
    if (digit == punycode_digits.npos) break;
    digits.remove_prefix(1);
    delta += static_cast<std::int64_t>(digit) * weight;
    const std::int64_t threshold = std::clamp(place - bias, least_threshold, greatest_threshold);
    if (static_cast<std::int64_t>(digit) < threshold) return delta;
    weight *= radix - threshold;
  }
  throw Unreadable();
}

std::int64_t next_bias(std::int64_t damped_delta, std::int64_t characters) {
  std::int64_t delta = damped_delta + damped_delta / characters;
  std::int64_t bias = 0;
  for (; delta > (radix - least_threshold) * greatest_threshold / 2; bias += radix) delta /= radix - least_threshold;
  return bias + radix * delta / (delta + skew);
}

}  // namespace

std::string to_utf8(std::uint64_t code_point) {
  if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point < 0xe000)) throw Unreadable();
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  const int continuations = 1 + (code_point >= 0x800) + (code_point >= 0x10000);
  std::string text{static_cast<char>((0xff80 >> continuations) | (code_point >> (6 * continuations)))};
  for (int left = continuations - 1; left >= 0; --left) {
    text += static_cast<char>(0x80 | ((code_point >> (6 * left)) & 0x3f));
  }
  return text;
}

std::string decode_punycode(std::string_view encoded) {
  std::vector<std::uint64_t> characters;
  if (const std::size_t end = encoded.rfind('_'); end != encoded.npos) {
    characters.assign(encoded.begin(), encoded.begin() + end);
    encoded.remove_prefix(end + 1);
  }
  std::int64_t code_point = 0x80;
  std::int64_t position = 0;
  std::int64_t bias = 72;
  for (std::int64_t damping = first_damping; !encoded.empty(); damping = 2) {
    const std::int64_t delta = take_delta(encoded, bias);
    const std::int64_t size = std::ssize(characters) + 1;
    bias = next_bias(delta / damping, size);
    code_point += (position + delta) / size;
    position = (position + delta) % size;
    characters.insert(characters.begin() + position++, code_point);
  }
  std::string text;
  for (const std::uint64_t character : characters) text += to_utf8(character);
  return text;
}

std::uint64_t parse_hex(std::string_view digits) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  if (error != std::errc() || end != digits.data() + digits.size()) throw Unreadable();
  return value;
}

}  // namespace wasmscope::symbols
