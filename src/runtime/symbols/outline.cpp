#include "runtime/symbols/outline.hpp"

namespace wasmscope::symbols {
namespace {

void skip_value_type(wasm::Reader& reader) {
  const std::uint8_t type = reader.u8();
  const bool has_heap_type = type == 0x63 || type == 0x64;
  if (has_heap_type) reader.s33();
}

void skip_limits(wasm::Reader& reader) {
  constexpr std::uint8_t has_max = 1;
  constexpr std::uint8_t has_page_size = 8;
  const std::uint8_t flags = reader.u8();
  for (int numbers = 1 + ((flags & has_max) != 0) + ((flags & has_page_size) != 0); numbers > 0;) {
    if (reader.u8() < 0x80) --numbers;
  }
}

}  // namespace

Outline::Outline(ByteView bytes) : bytes_(bytes), sections_(wasm::split_sections(bytes)) {
  for (const wasm::Section& section : sections_) {
    wasm::Reader reader(bytes_, section.content);
    if (section.id == wasm::SectionId::import) read_imports(reader);
    if (section.id != wasm::SectionId::code) continue;
    code_ = section.content;
    for (std::uint32_t count = reader.u32(); count > 0; --count) bodies_.push_back(reader.skip(reader.u32()));
  }
}

void Outline::read_imports(wasm::Reader reader) {
  for (std::uint32_t count = reader.u32(); count > 0; --count) {
    const Import import{reader.text(reader.u32()), reader.text(reader.u32())};
    switch (wasm::ExternKind{reader.u8()}) {
      case wasm::ExternKind::function:
        reader.u32();
        function_imports_.push_back(import);
        break;
      case wasm::ExternKind::table: skip_value_type(reader); [[fallthrough]];
      case wasm::ExternKind::memory: skip_limits(reader); break;
      case wasm::ExternKind::global:
        skip_value_type(reader);
        reader.u8();
        break;
      case wasm::ExternKind::tag:
        reader.u8();
        reader.u32();
        break;
      default: wasm::throw_malformed(reader.offset() - 1, "unknown kind of import");
    }
  }
}

std::string_view Outline::custom_name(const wasm::Section& section) const {
  if (section.id != wasm::SectionId::custom) return {};
  wasm::Reader reader(bytes_, section.content);
  return reader.text(reader.u32());
}

std::optional<wasm::Reader> Outline::custom_section(std::string_view name) const {
  for (const wasm::Section& section : sections_) {
    if (custom_name(section) != name) continue;
    wasm::Reader reader(bytes_, section.content);
    reader.skip(reader.u32());
    return reader;
  }
  return std::nullopt;
}

std::vector<Outline::Export> Outline::function_exports() const {
  std::vector<Export> exports;
  for (const wasm::Section& section : sections_) {
    if (section.id != wasm::SectionId::export_) continue;
    wasm::Reader reader(bytes_, section.content);
    for (std::uint32_t count = reader.u32(); count > 0; --count) {
      const std::string_view name = reader.text(reader.u32());
      const wasm::ExternKind kind{reader.u8()};
      const std::uint32_t index = reader.u32();
      if (kind == wasm::ExternKind::function) exports.push_back({name, index});
    }
  }
  return exports;
}

wasm::FunctionNames Outline::function_names() const {
  wasm::FunctionNames names(function_count(), custom_section("name"));
  for (const Export& entry : function_exports()) names.offer(entry.function, entry.name);
  for (std::uint32_t index = 0; const Import& entry : function_imports_) names.offer(index++, entry.name);
  return names;
}

}  // namespace wasmscope::symbols
