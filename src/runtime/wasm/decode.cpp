#include "runtime/wasm/decode.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "runtime/wasm/instruction.hpp"
#include "runtime/wasm/limits.hpp"
#include "runtime/wasm/reader.hpp"
#include "runtime/wasm/sections.hpp"
#include "runtime/wasm/utf8.hpp"

namespace wasmscope::wasm {
namespace {

class Decoder {
 public:
  explicit Decoder(Module& module) : module_(module), reader_(module.bytes, {}) {}

  void decode() {
    for (const Section& section : split_sections(module_.bytes)) {
      reader_ = Reader(module_.bytes, section.content);
      section_content(section.id);
      if (!reader_.at_end()) {
        throw_malformed(reader_.offset(), "the ", to_string(section.id), " section is longer than its content");
      }
    }
    const std::uint32_t end = module_.bytes.size();
    if (bodies_due_ != 0) throw_malformed(end, "the code section is missing; the file may be truncated");
    if (module_.data_count && *module_.data_count != module_.data.size()) {
      throw_malformed(end, "the data count section promises ", *module_.data_count, " segments but there are ",
                      module_.data.size());
    }
  }

 private:
  void section_content(SectionId id) {
    switch (id) {
      case SectionId::custom: return custom_section();
      case SectionId::type: return append(module_.types, limit::types, &Decoder::func_type);
      case SectionId::import: return append(module_.imports, limit::imports, &Decoder::import_entry);
      case SectionId::function: return append(module_.functions, limit::functions, &Decoder::defined_function);
      case SectionId::table: return append(module_.tables, limit::tables, &Decoder::defined_table);
      case SectionId::memory:
        for (std::uint32_t left = reader_.u32(); left > 0; --left) module_.memories.push_back(memory_type());
        return;
      case SectionId::tag: return append(module_.tags, limit::tags, &Decoder::tag_type);
      case SectionId::global: return append(module_.globals, limit::globals, &Decoder::defined_global);
      case SectionId::export_: return append(module_.exports, limit::exports, &Decoder::export_entry);
      case SectionId::start: return start_section();
      case SectionId::element: return append(module_.elements, limit::element_segments, &Decoder::element_segment);
      case SectionId::data_count: module_.data_count = reader_.u32(); return;
      case SectionId::code: return code_section();
      case SectionId::data: return append(module_.data, limit::data_segments, &Decoder::data_segment);
    }
  }

  /// A vector's length, safe to allocate from: each entry takes a byte at least.
  std::uint32_t count(const Limit& limit) {
    const std::uint32_t start = reader_.offset();
    const std::uint32_t count = reader_.u32();
    if (count > reader_.remaining()) {
      throw_malformed(start, count, " ", limit.what, " cannot fit in the ", reader_.remaining(), " bytes that follow");
    }
    limit.check(count, start);
    return count;
  }

  template <typename Entry>
  void append(std::vector<Entry>& entries, const Limit& limit, Entry (Decoder::*read_entry)()) {
    const std::size_t total = entries.size() + count(limit);
    entries.reserve(total);
    while (entries.size() < total) entries.push_back((this->*read_entry)());
  }

  std::uint32_t index_below(std::size_t bound, std::string_view what) {
    const std::uint32_t start = reader_.offset();
    const std::uint32_t index = reader_.u32();
    if (index >= bound) throw_invalid(start, "unknown ", what, " ", index);
    return index;
  }
  std::uint32_t type_index() { return index_below(module_.types.size(), "type"); }
  std::uint32_t function_index() { return index_below(module_.functions.size(), "function"); }

  std::size_t count_of(ExternKind kind) const {
    switch (kind) {
      case ExternKind::function: return module_.functions.size();
      case ExternKind::table: return module_.tables.size();
      case ExternKind::memory: return module_.memories.size();
      case ExternKind::global: return module_.globals.size();
      case ExternKind::tag: return module_.tags.size();
    }
    std::unreachable();
  }

  /// A byte that may be at most `max`.
  std::uint8_t code_up_to(std::uint8_t max, std::string_view what) {
    const std::uint8_t code = reader_.u8();
    if (code > max) throw_malformed(reader_.offset() - 1, "unknown ", what, " ", to_hex(code));
    return code;
  }

  std::string_view name() {
    const std::uint32_t start = reader_.offset();
    const std::string_view text = reader_.text(reader_.u32());
    if (!is_utf8(text)) throw_malformed(start, "a name is not UTF-8");
    return text;
  }

  ByteRange expression() {
    const std::uint32_t start = reader_.offset();
    while (read_instruction(reader_).opcode != Opcode::end) {
    }
    return reader_.since(start);
  }

  ValType val_type() { return reader_.val_type(); }

  FuncType func_type() {
    const std::uint32_t start = reader_.offset();
    const std::uint8_t form = reader_.u8();
    // rec, sub final, sub, array and struct
    if ((form >= 0x4e && form <= 0x50) || form == 0x5e || form == 0x5f) throw_unsupported(start, Proposal::gc);
    if (form != 0x60) throw_malformed(start, "unknown form of type ", to_hex(form));
    FuncType type;
    append(type.params, limit::params, &Decoder::val_type);
    append(type.results, limit::results, &Decoder::val_type);
    return type;
  }

  Limits limits(ExternKind kind) {
    const std::uint32_t start = reader_.offset();
    const std::uint8_t flags = code_up_to(kind == ExternKind::memory ? 0x0f : 0x07, "limits flags");
    if ((flags & 2) != 0) throw_unsupported(start, Proposal::threads);
    if ((flags & 4) != 0) throw_unsupported(start, Proposal::memory64);
    if ((flags & 8) != 0) throw_unsupported(start, Proposal::custom_page_sizes);
    Limits limits{.min = reader_.u32()};
    if (flags == 1) limits.max = reader_.u32();
    if (limits.min > limits.max.value_or(limits.min)) {
      throw_invalid(start, to_string(kind), " size minimum must not be greater than maximum");
    }
    return limits;
  }

  TableType table_type() {
    const std::uint32_t start = reader_.offset();
    const TableType table{reader_.ref_type(), limits(ExternKind::table)};
    table_slots_ += table.limits.min;
    limit::table_slots.check(table_slots_, start);
    return table;
  }

  Limits memory_type() {
    const std::uint32_t start = reader_.offset();
    const Limits pages = limits(ExternKind::memory);
    if (!module_.memories.empty()) throw_unsupported(start, Proposal::multi_memory);
    if (pages.max.value_or(pages.min) > 65536) throw_invalid(start, "memory size must be at most 65536 pages (4GiB)");
    return pages;
  }

  GlobalType global_type() { return {reader_.val_type(), code_up_to(1, "mutability") == 1}; }

  std::uint32_t tag_type() {
    const std::uint32_t start = reader_.offset();
    code_up_to(0, "tag attribute");
    const std::uint32_t type = type_index();
    if (!module_.types[type].results.empty()) throw_invalid(start, "non-empty tag result type");
    return type;
  }

  Import import_entry() {
    Import entry{.module = std::string(name()), .name = std::string(name())};
    entry.kind = ExternKind{code_up_to(std::to_underlying(ExternKind::tag), "kind of import")};
    entry.index = count_of(entry.kind);
    switch (entry.kind) {
      case ExternKind::function: module_.functions.push_back({.type = type_index()}); break;
      case ExternKind::table: module_.tables.push_back(table_type()); break;
      case ExternKind::memory: module_.memories.push_back(memory_type()); break;
      case ExternKind::global: module_.globals.push_back({.type = global_type()}); break;
      case ExternKind::tag: module_.tags.push_back(tag_type()); break;
    }
    return entry;
  }

  Function defined_function() {
    ++bodies_due_;
    return {.type = type_index()};
  }

  TableType defined_table() {
    // 0x40 starts a table with an initial value.
    if (reader_.peek() == 0x40) throw_unsupported(reader_.offset(), Proposal::function_references);
    return table_type();
  }

  Global defined_global() { return {global_type(), expression()}; }

  Export export_entry() {
    const std::uint32_t start = reader_.offset();
    const std::string_view text = name();
    if (!export_names_.insert(text).second) throw_invalid(start, "duplicate export name \"", text, "\"");
    const ExternKind kind{code_up_to(std::to_underlying(ExternKind::tag), "kind of export")};
    return {std::string(text), kind, index_below(count_of(kind), to_string(kind))};
  }

  void start_section() {
    const std::uint32_t start = reader_.offset();
    module_.start = function_index();
    const FuncType& type = module_.function_type(*module_.start);
    if (type != FuncType{}) throw_invalid(start, "the start function must be () -> (), not ", to_string(type));
  }

  /// The table or memory of an active segment, which is the first one unless an index follows.
  std::uint32_t segment_target(ExternKind kind, bool has_index) {
    if (has_index) return index_below(count_of(kind), to_string(kind));
    if (count_of(kind) == 0) throw_invalid(reader_.offset(), "unknown ", to_string(kind), " 0");
    return 0;
  }

  ElementSegment element_segment() {
    const std::uint32_t start = reader_.offset();
    const std::uint32_t flags = reader_.u32();
    if (flags > 7) throw_malformed(start, "unknown kind of element segment ", flags);
    ElementSegment segment;
    if ((flags & 1) != 0) {
      segment.mode = (flags & 2) != 0 ? SegmentMode::declared : SegmentMode::passive;
    } else {
      segment.table = segment_target(ExternKind::table, (flags & 2) != 0);
      segment.offset = expression();
    }
    const bool states_type = (flags & 3) != 0;
    if ((flags & 4) != 0) {
      if (states_type) segment.type = reader_.ref_type();
      append(segment.expressions, limit::segment_elements, &Decoder::expression);
    } else {
      if (states_type) code_up_to(0, "kind of element");
      append(segment.functions, limit::segment_elements, &Decoder::function_index);
    }
    return segment;
  }

  DataSegment data_segment() {
    const std::uint32_t start = reader_.offset();
    const std::uint32_t flags = reader_.u32();
    if (flags > 2) throw_malformed(start, "unknown kind of data segment ", flags);
    DataSegment segment{.mode = flags == 1 ? SegmentMode::passive : SegmentMode::active};
    if (segment.mode == SegmentMode::active) {
      segment_target(ExternKind::memory, flags == 2);
      segment.offset = expression();
    }
    segment.content = reader_.skip(reader_.u32());
    return segment;
  }

  void code_section() {
    const std::uint32_t start = reader_.offset();
    const std::uint32_t bodies = reader_.u32();
    if (bodies != bodies_due_) {
      throw_malformed(start, "the code section has ", bodies, " bodies for ", bodies_due_, " functions");
    }
    for (Function& function : std::span(module_.functions).last(bodies)) {
      function.body = reader_.skip(reader_.u32());
      if (function.body.size == 0) throw_malformed(function.body.offset, "a function body is empty");
    }
    bodies_due_ = 0;
  }

  void custom_section() { module_.custom_sections.push_back({std::string(name()), reader_.skip(reader_.remaining())}); }

  Module& module_;
  Reader reader_;  // over the current section
  std::uint32_t bodies_due_ = 0;
  std::uint64_t table_slots_ = 0;
  std::unordered_set<std::string_view> export_names_;
};

}  // namespace

Module decode_module(std::vector<std::uint8_t> bytes) {
  Module module{.bytes = std::move(bytes)};
  Decoder(module).decode();
  return module;
}

}  // namespace wasmscope::wasm
