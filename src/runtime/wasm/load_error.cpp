#include "runtime/wasm/load_error.hpp"

#include <array>
#include <charconv>
#include <utility>

namespace wasmscope::wasm {
namespace {

std::string load_message(LoadError::Kind kind, std::uint32_t offset, std::string_view cause,
                         std::string_view function) {
  const std::string place = concat(" (at byte ", offset, function.empty() ? "" : ", in function ", function, ")");
  switch (kind) {
    case LoadError::Kind::not_wasm: return concat("not a WebAssembly module: ", cause);
    case LoadError::Kind::malformed: return concat("malformed module: ", cause, place);
    case LoadError::Kind::invalid: return concat("invalid module: ", cause, place);
    case LoadError::Kind::limit: return concat("module past a limit: ", cause, place);
    case LoadError::Kind::unsupported:
      return concat("the module uses ", cause, place,
                    ", which wasmscope's interpreter does not support; run it from JavaScript with engine: 'jit'");
  }
  std::unreachable();
}

std::string_view proposal_name(Proposal proposal) {
  switch (proposal) {
    case Proposal::gc: return "garbage collection (GC)";
    case Proposal::function_references: return "typed function references";
    case Proposal::threads: return "threads";
    case Proposal::memory64: return "memory64";
    case Proposal::multi_memory: return "several memories";
    case Proposal::relaxed_simd: return "relaxed SIMD";
    case Proposal::wide_arithmetic: return "wide arithmetic";
    case Proposal::custom_page_sizes: return "custom page sizes";
  }
  std::unreachable();
}

}  // namespace

LoadError::LoadError(Kind kind, std::uint32_t offset, std::string_view cause, std::string_view function)
    : Error(load_message(kind, offset, cause, function)), kind_(kind), offset_(offset), cause_(cause) {}

void throw_unsupported(std::uint32_t offset, Proposal proposal) {
  throw LoadError(LoadError::Kind::unsupported, offset, proposal_name(proposal));
}

std::string to_hex(std::uint32_t value) {
  std::array<char, 8> digits{};
  const std::string_view text(digits.data(),
                              std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr);
  return concat(text.size() == 1 ? "0x0" : "0x", text);
}

}  // namespace wasmscope::wasm
