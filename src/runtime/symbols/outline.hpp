#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/wasm/names.hpp"
#include "runtime/wasm/reader.hpp"
#include "runtime/wasm/sections.hpp"

namespace wasmscope::symbols {

using ByteView = std::span<const std::uint8_t>;

/// The little that naming needs to know of a module, whichever proposals it uses. Whatever reads the module throws
/// LoadError if it is malformed.
class Outline {
 public:
  struct Import {
    std::string_view module;
    std::string_view name;
  };

  struct Export {
    std::string_view name;
    std::uint32_t function;
  };

  /// `bytes` outlive the Outline.
  explicit Outline(ByteView bytes);

  ByteView view(wasm::ByteRange range) const { return bytes_.subspan(range.offset, range.size); }
  const std::vector<wasm::Section>& sections() const { return sections_; }
  /// Empty for any other kind of section.
  std::string_view custom_name(const wasm::Section& section) const;
  /// What follows the name of the first custom section that has it.
  std::optional<wasm::Reader> custom_section(std::string_view name) const;

  const std::vector<Import>& function_imports() const { return function_imports_; }
  const std::vector<wasm::ByteRange>& bodies() const { return bodies_; }
  std::uint32_t function_count() const { return function_imports_.size() + bodies_.size(); }
  /// Where the code section's content begins, which is what DWARF calls address 0, and its size.
  wasm::ByteRange code() const { return code_; }
  std::vector<Export> function_exports() const;
  wasm::FunctionNames function_names() const;
  bool has_line_tables() const { return custom_section(".debug_line").has_value(); }

 private:
  void read_imports(wasm::Reader reader);

  ByteView bytes_;
  std::vector<wasm::Section> sections_;
  std::vector<Import> function_imports_;
  std::vector<wasm::ByteRange> bodies_;
  wasm::ByteRange code_;
};

}  // namespace wasmscope::symbols
