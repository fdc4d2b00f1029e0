#include "values.hpp"

#include <string>

#include "failure.hpp"

namespace wasmscope::spec {
namespace {

using wasm::Slot;

/// A slot matches if its bits under `mask` are `bits`.
struct Pattern {
  Slot bits = 0;
  Slot mask = 0;
};

Pattern number_pattern(const std::string& text, int width) {
  const Slot all = ~Slot{0} >> (64 - width);
  const Slot quiet_nan = width == 32 ? 0x7fc0'0000 : 0x7ff8'0000'0000'0000;
  if (text == "nan:canonical") return {quiet_nan, all >> 1};
  if (text == "nan:arithmetic") return {quiet_nan, quiet_nan};
  return {std::stoull(text) & all, all};
}

void append_vector(std::vector<Pattern>& patterns, const nlohmann::json& lanes) {
  const int width = 128 / static_cast<int>(lanes.size());
  int position = 0;
  for (const std::string text : lanes) {
    if (position % 64 == 0) patterns.emplace_back();
    const Pattern lane = number_pattern(text, width);
    patterns.back().bits |= lane.bits << (position % 64);
    patterns.back().mask |= lane.mask << (position % 64);
    position += width;
  }
}

std::vector<Pattern> to_patterns(const nlohmann::json& values) {
  std::vector<Pattern> patterns;
  for (const nlohmann::json& entry : values) {
    const std::string type = entry.at("type");
    const nlohmann::json& value = entry.at("value");
    if (type == "v128") {
      append_vector(patterns, value);
    } else if (type.ends_with("ref")) {
      // Host references are numbered from 0, which here is null.
      patterns.push_back({value == "null" ? 0 : std::stoull(value.get<std::string>()) + 1, ~Slot{0}});
    } else {
      patterns.push_back(number_pattern(value, type.ends_with("32") ? 32 : 64));
    }
  }
  return patterns;
}

}  // namespace

std::vector<Slot> to_slots(const nlohmann::json& values) {
  // The high half of a 32-bit value is unspecified, so nothing may count on its being zero.
  constexpr Slot noise = 0xdead'beef'0000'0000;
  std::vector<Slot> slots;
  for (const Pattern& pattern : to_patterns(values)) slots.push_back(pattern.bits | (noise & ~pattern.mask));
  return slots;
}

void expect_values(const nlohmann::json& values, std::span<const Slot> slots) {
  const auto matches = [](const Pattern& pattern, Slot slot) { return (slot & pattern.mask) == pattern.bits; };
  if (!std::ranges::equal(to_patterns(values), slots, matches)) {
    throw Failure("expected ", values.dump(), " but the slots hold ", nlohmann::json(slots).dump());
  }
}

}  // namespace wasmscope::spec
