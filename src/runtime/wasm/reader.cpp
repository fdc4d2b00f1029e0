#include "runtime/wasm/reader.hpp"

namespace wasmscope::wasm {
namespace {

/// any, eq, i31, struct, array, and the bottom types none, noextern, nofunc and noexn.
bool is_gc_heap_type(std::uint8_t code) { return (code >= 0x6a && code <= 0x6e) || (code >= 0x71 && code <= 0x74); }

}  // namespace

template <int Bits, bool Signed>
Reader::Leb Reader::long_leb(Position base, Position next, Position end) {
  constexpr int last_shift = (Bits - 1) / 7 * 7;
  const std::uint32_t start = next - base;
  std::uint64_t value = 0;
  for (int shift = 0; shift <= last_shift; shift += 7) {
    if (next == end) refuse_end(end - base);
    const std::uint8_t byte = *next++;
    value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
    if (byte >= 0x80) continue;
    if (shift == last_shift) {
      // The bits past the type's width must be zero, or for a signed type copies of its sign.
      constexpr int value_bits = Bits - last_shift - (Signed ? 1 : 0);
      const int spare = byte >> value_bits;
      const bool fits = spare == 0 || (Signed && spare == 0x7f >> value_bits);
      if (!fits) throw_malformed(start, "integer too large");
    }
    if (Signed && (byte & 0x40) != 0 && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
    return {value, next};
  }
  throw_malformed(start, "integer representation too long");
}

template Reader::Leb Reader::long_leb<32, false>(Position, Position, Position);
template Reader::Leb Reader::long_leb<32, true>(Position, Position, Position);
template Reader::Leb Reader::long_leb<33, true>(Position, Position, Position);
template Reader::Leb Reader::long_leb<64, true>(Position, Position, Position);

void Reader::refuse_end(std::uint32_t offset) { throw_malformed(offset, "unexpected end of a section or function"); }

void Reader::refuse_opcode(std::uint32_t offset, std::uint8_t first, std::uint32_t second) {
  switch (first) {
    case 0x14:  // call_ref
    case 0x15:  // return_call_ref
    case 0xd4:  // ref.as_non_null
    case 0xd5:  // br_on_null
    case 0xd6:  // br_on_non_null
      throw_unsupported(offset, Proposal::function_references);
    case 0xd3:  // ref.eq
    case 0xfb: throw_unsupported(offset, Proposal::gc);
    case 0xfe: throw_unsupported(offset, Proposal::threads);
    case 0xfc:
      if (second >= 0x13 && second <= 0x16) throw_unsupported(offset, Proposal::wide_arithmetic);
      break;
    case 0xfd:
      if (second >= 0x100 && second <= 0x113) throw_unsupported(offset, Proposal::relaxed_simd);
      break;
    default: throw_malformed(offset, "illegal opcode ", to_hex(first));
  }
  throw_malformed(offset, "illegal opcode ", to_hex(first), " ", to_hex(second));
}

void Reader::refuse_type(Position base, Position type, Position end, const char* expected) {
  const std::uint32_t offset = type - base;
  if (is_gc_heap_type(*type)) throw_unsupported(offset, Proposal::gc);
  if (*type == 0x63 || *type == 0x64) {  // (ref null T) and (ref T)
    const bool is_gc = type + 1 != end && is_gc_heap_type(type[1]);
    throw_unsupported(offset, is_gc ? Proposal::gc : Proposal::function_references);
  }
  throw_malformed(offset, to_hex(*type), " is not a ", expected, " type");
}

}  // namespace wasmscope::wasm
