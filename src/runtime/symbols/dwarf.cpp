#include "runtime/symbols/dwarf.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/symbols/outline.hpp"

namespace wasmscope::symbols {
namespace {

/// In the order of DebugSections' members.
constexpr std::array<std::string_view, 5> debug_section_names{".debug_line", ".debug_line_str", ".debug_info",
                                                              ".debug_abbrev", ".debug_str"};

}  // namespace

bool is_needed_for_lines(std::string_view section) { return std::ranges::contains(debug_section_names, section); }

DebugSections copy_debug_sections(const Outline& module) {
  const auto copy = [&module](std::size_t member) -> std::vector<std::uint8_t> {
    std::optional<wasm::Reader> section = module.custom_section(debug_section_names[member]);
    const ByteView content = section ? section->bytes(section->remaining()) : ByteView();
    return {content.begin(), content.end()};
  };
  if (!module.has_line_tables()) return {};
  return {copy(0), copy(1), copy(2), copy(3), copy(4), module.code()};
}

namespace dwarf {
namespace {

/// DW_FORM_*
enum class Form : std::uint8_t {
  addr = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0a,
  data1 = 0x0b,
  flag = 0x0c,
  sdata = 0x0d,
  strp = 0x0e,
  udata = 0x0f,
  ref_addr = 0x10,
  ref1 = 0x11,
  ref2 = 0x12,
  ref4 = 0x13,
  ref8 = 0x14,
  ref_udata = 0x15,
  sec_offset = 0x17,
  exprloc = 0x18,
  flag_present = 0x19,
  data16 = 0x1e,
  line_strp = 0x1f,
  ref_sig8 = 0x20,
};

}  // namespace

Resolver::Resolver(const DebugSections& sections) : sections_(sections) {
  const std::uint64_t size = sections.line.size() + sections.line_str.size() + sections.info.size() +
                             sections.abbrev.size() + sections.str.size();
  budget_ = 16 * size + (1 << 20);
}

void Resolver::spend(std::size_t bytes) {
  budget_ -= std::min<std::uint64_t>(bytes, budget_);
  if (budget_ == 0) refuse("its references repeat far more than any compiler's do");
}

std::string_view Resolver::text_at(const std::vector<std::uint8_t>& section, std::uint64_t offset) {
  spend(0);
  wasm::Reader reader = reader_at(section, offset);
  const std::string_view rest = reader.text(reader.remaining());
  const std::string_view text = rest.substr(0, rest.find('\0'));
  spend(text.size());
  return text;
}

Value Resolver::read(Unit& unit, std::uint64_t form) {
  spend(1);
  wasm::Reader& reader = unit.reader;
  const auto skip = [&reader](std::uint64_t size) {
    read_part(reader, size);
    return Value{};
  };
  using enum Form;
  switch (static_cast<Form>(std::min<std::uint64_t>(form, 0xff))) {
    case flag_present: return {1};
    case data1:
    case flag:
    case ref1: return {reader.u8()};
    case data2:
    case ref2: return {read_fixed(reader, 2)};
    case data4:
    case ref4: return {read_fixed(reader, 4)};
    case data8:
    case ref8:
    case ref_sig8: return {read_fixed(reader, 8)};
    case sdata:
    case udata:
    case ref_udata: return {read_uleb(reader)};
    case addr: return {read_fixed(reader, unit.address_size)};
    case ref_addr: return {read_fixed(reader, unit.version == 2 ? unit.address_size : unit.offset_size)};
    case sec_offset: return {read_fixed(reader, unit.offset_size)};
    case string: return {.text = read_text(reader)};
    case strp: return {.text = text_at(sections_.str, read_fixed(reader, unit.offset_size))};
    case line_strp: return {.text = text_at(sections_.line_str, read_fixed(reader, unit.offset_size))};
    case block1: return skip(reader.u8());
    case block2: return skip(read_fixed(reader, 2));
    case block4: return skip(read_fixed(reader, 4));
    case block:
    case exprloc: return skip(read_uleb(reader));
    case data16: return skip(16);
  }
  refuse("a value has an unknown form");
}

void refuse(const char* cause) { wasm::throw_malformed(0, cause); }

wasm::Reader reader_at(const std::vector<std::uint8_t>& section, std::uint64_t offset) {
  if (offset > section.size()) refuse("an offset is past the end of its section");
  return {section, {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(section.size() - offset)}};
}

Unit read_unit(wasm::Reader& section) {
  const std::uint32_t size = section.fixed32();
  const bool is_64_bit = size == std::numeric_limits<std::uint32_t>::max();
  Unit unit{.reader = read_part(section, is_64_bit ? section.fixed64() : size)};
  if (is_64_bit) unit.offset_size = 8;
  unit.version = read_fixed(unit.reader, 2);
  return unit;
}

wasm::Reader read_part(wasm::Reader& reader, std::uint64_t size) {
  if (size > reader.remaining()) refuse("a length is greater than what follows it");
  return reader.part(size);
}

std::uint64_t read_fixed(wasm::Reader& reader, std::uint32_t size) {
  if (size > sizeof(std::uint64_t)) refuse("an address has more than 64 bits");
  std::uint64_t value = 0;
  for (std::uint32_t byte = 0; byte < size; ++byte) value |= std::uint64_t{reader.u8()} << (8 * byte);
  return value;
}

std::uint64_t read_uleb(wasm::Reader& reader) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = reader.u8();
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  refuse("a number has more than 64 bits");
}

std::string_view read_text(wasm::Reader& reader) {
  wasm::Reader start = reader;
  while (reader.u8() != 0) {
  }
  return start.text(reader.offset() - start.offset() - 1);
}

}  // namespace dwarf
}  // namespace wasmscope::symbols
