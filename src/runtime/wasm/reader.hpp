#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "runtime/wasm/load_error.hpp"
#include "runtime/wasm/module.hpp"
#include "runtime/wasm/opcode.hpp"

namespace wasmscope::wasm {

/// Reads the binary format's primitives from a part of a module. Every read is checked, and throws LoadError.
///
/// Out-of-line helpers are static and take values, so that a local Reader can live in registers.
class Reader {
 public:
  /// `range` lies within `module_bytes`, which outlive the Reader.
  Reader(std::span<const std::uint8_t> module_bytes, ByteRange range)
      : base_(module_bytes.data()), next_(base_ + range.offset), end_(next_ + range.size) {}

  bool at_end() const { return next_ == end_; }
  /// From the start of the module, not of the range.
  std::uint32_t offset() const { return next_ - base_; }
  std::uint32_t remaining() const { return end_ - next_; }
  /// What has been read since offset() was `start`.
  ByteRange since(std::uint32_t start) const { return {start, offset() - start}; }

  std::uint8_t peek() const {
    need(1);
    return *next_;
  }
  std::uint8_t u8() {
    need(1);
    return *next_++;
  }

  std::uint32_t u32() { return leb<32, false>(); }
  std::int32_t s32() { return static_cast<std::int32_t>(leb<32, true>()); }
  std::int64_t s33() { return static_cast<std::int64_t>(leb<33, true>()); }
  std::int64_t s64() { return static_cast<std::int64_t>(leb<64, true>()); }
  std::uint32_t fixed32() { return little_endian<std::uint32_t>(); }
  std::uint64_t fixed64() { return little_endian<std::uint64_t>(); }

  std::span<const std::uint8_t> bytes(std::uint32_t size) { return {base_ + skip(size).offset, size}; }
  std::string_view text(std::uint32_t size) { return {reinterpret_cast<const char*>(bytes(size).data()), size}; }
  ByteRange skip(std::uint32_t size) {
    need(size);
    next_ += size;
    return {offset() - size, size};
  }

  /// Skips `size` bytes, and gives a Reader of them.
  Reader part(std::uint32_t size) { return {{base_, end_}, skip(size)}; }

  /// Always one that the table has.
  Opcode opcode() {
    const std::uint32_t start = offset();
    const std::uint8_t first = u8();
    if (info(Opcode{first}).immediate != Immediate::unassigned) [[likely]] {
      return Opcode{first};
    }
    if (first != 0xfc && first != 0xfd) refuse_opcode(start, first, 0);
    const std::uint32_t second = u32();
    if (second > 0xff) refuse_opcode(start, first, second);
    const auto prefixed = static_cast<Opcode>((first == 0xfc ? 0x100 : 0x200) + second);
    if (info(prefixed).immediate == Immediate::unassigned) refuse_opcode(start, first, second);
    return prefixed;
  }

  ValType val_type() {
    const ValType type{u8()};
    if (!is_number_or_vector(type) && !is_reference(type)) refuse_type(base_, next_ - 1, end_, "value");
    return type;
  }
  ValType ref_type() {
    const ValType type{u8()};
    if (!is_reference(type)) refuse_type(base_, next_ - 1, end_, "reference");
    return type;
  }
  /// The operand of ref.null, as the type of the reference.
  ValType heap_type() {
    if (peek() < 0x40 || peek() >= 0x80) throw_unsupported(offset(), Proposal::function_references);
    return ref_type();
  }

 private:
  using Position = const std::uint8_t*;

  struct Leb {
    std::uint64_t value;
    Position next;
  };

  void need(std::uint32_t size) const {
    if (size > remaining()) [[unlikely]] {
      refuse_end(end_ - base_);
    }
  }

  template <typename Integer>
  Integer little_endian() {
    static_assert(std::endian::native == std::endian::little);
    Integer value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  template <int Bits, bool Signed>
  std::uint64_t leb() {
    if (next_ != end_ && *next_ < 0x80) [[likely]] {
      const std::uint8_t byte = *next_++;
      return Signed ? static_cast<std::uint64_t>(static_cast<std::int8_t>(byte << 1) >> 1) : byte;
    }
    const Leb result = long_leb<Bits, Signed>(base_, next_, end_);
    next_ = result.next;
    return result.value;
  }

  template <int Bits, bool Signed>
  static Leb long_leb(Position base, Position next, Position end);

  [[noreturn]] static void refuse_end(std::uint32_t offset);
  [[noreturn]] static void refuse_opcode(std::uint32_t offset, std::uint8_t first, std::uint32_t second);
  [[noreturn]] static void refuse_type(Position base, Position type, Position end, const char* expected);

  Position base_;
  Position next_;
  Position end_;
};

}  // namespace wasmscope::wasm
