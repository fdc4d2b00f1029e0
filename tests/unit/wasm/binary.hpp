#pragma once

// Writes modules byte by byte, for what an assembler cannot or will not produce.

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/wasm/load.hpp"
#include "runtime/wasm/sections.hpp"

namespace wasmscope::wasm {

using Bytes = std::vector<std::uint8_t>;
using Kind = LoadError::Kind;

inline Bytes operator+(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

inline Bytes leb(std::uint64_t value) {
  Bytes bytes;
  for (; value >= 0x80; value >>= 7) bytes.push_back((value & 0x7f) | 0x80);
  bytes.push_back(value);
  return bytes;
}

inline Bytes repeat(std::size_t count, const Bytes& item) {
  Bytes bytes(count * item.size());
  std::uint8_t* next = bytes.data();
  for (std::size_t i = 0; i < count; ++i, next += item.size()) std::memcpy(next, item.data(), item.size());
  return bytes;
}

inline Bytes vector_of(std::size_t count, const Bytes& item) { return leb(count) + repeat(count, item); }
inline Bytes sized(const Bytes& content) { return leb(content.size()) + content; }
inline Bytes section(SectionId id, const Bytes& content) {
  return Bytes{static_cast<std::uint8_t>(id)} + sized(content);
}
inline Bytes module_of(const Bytes& sections) { return Bytes{0, 'a', 's', 'm', 1, 0, 0, 0} + sections; }

/// `count` functions of type 0, each with this body.
inline Bytes module_with_body(const Bytes& body, const Bytes& types = {1, 0x60, 0, 0}, std::size_t count = 1) {
  return module_of(section(SectionId::type, types) + section(SectionId::function, vector_of(count, {0})) +
                   section(SectionId::code, vector_of(count, sized(body))));
}

inline LoadError refusal_of(Bytes bytes) {
  try {
    load_module(std::move(bytes));
  } catch (const LoadError& error) {
    return error;
  }
  throw std::logic_error("the module loaded");
}

inline void check_refused(Bytes bytes, Kind kind, std::string_view words) {
  const LoadError error = refusal_of(std::move(bytes));
  const std::string_view message = error.what();
  CAPTURE(message, words);
  CHECK(error.kind() == kind);
  CHECK(message.contains(words));
}

}  // namespace wasmscope::wasm
