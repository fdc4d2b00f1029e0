#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/wasm/module.hpp"

namespace wasmscope::wasm {

/// Each has its binary encoding as its value.
enum class SectionId : std::uint8_t {
  custom,
  type,
  import,
  function,
  table,
  memory,
  global,
  export_,
  start,
  element,
  code,
  data,
  data_count,
  tag,
};

std::string_view to_string(SectionId id);

struct Section {
  SectionId id = SectionId::custom;
  ByteRange content;
};

/// Checks the header and the sections' sizes and order, and throws LoadError. It looks inside no section, so it takes
/// a module that uses any proposal.
std::vector<Section> split_sections(std::span<const std::uint8_t> bytes);

}  // namespace wasmscope::wasm
