#include "profiler/allocators.hpp"

#include <algorithm>

#include "profiler/error.hpp"

namespace wasmscope {
namespace {

struct AllocatorKind {
  std::string_view name;
  Allocator allocator;
  std::uint8_t parameters;
};

constexpr Allocator like_malloc{.size = 0};
constexpr Allocator like_free{.block = 0};

/// The C library's. These are also the kinds that a user can name.
constexpr AllocatorKind c_allocators[] = {
    {"malloc", like_malloc, 1},
    {"calloc", {.size = 1, .count = 0}, 2},
    {"realloc", {.size = 1, .block = 0}, 2},
    {"free", like_free, 1},
    {"aligned_alloc", {.size = 1}, 2},
    {"memalign", {.size = 1}, 2},
    {"posix_memalign", {.size = 2, .out = 0}, 3},
    {"valloc", like_malloc, 1},
};
/// dlmalloc, emmalloc, mimalloc, musl and Emscripten's builtins put these before the C names.
constexpr std::string_view c_prefixes[] = {"",    "dl",      "emscripten_builtin_", "emmalloc_",
                                           "mi_", "__libc_", "internal_",           "default_"};

constexpr AllocatorKind rust_allocators[] = {
    {"alloc", like_malloc, 2},
    {"alloc_zeroed", like_malloc, 2},
    {"realloc", {.size = 3, .block = 0}, 4},
    {"dealloc", like_free, 3},
};
/// The entry points, the default allocator's and a #[global_allocator]'s.
constexpr std::string_view rust_prefixes[] = {"__rust_", "__rdl_", "__rg_"};

const AllocatorKind* find_kind(std::span<const AllocatorKind> kinds, std::string_view name) {
  const auto found = std::ranges::find(kinds, name, &AllocatorKind::name);
  return found == kinds.end() ? nullptr : &*found;
}

const AllocatorKind* find_kind(std::span<const AllocatorKind> kinds, std::span<const std::string_view> prefixes,
                               std::string_view name) {
  for (const std::string_view prefix : prefixes) {
    if (!name.starts_with(prefix)) continue;
    if (const AllocatorKind* kind = find_kind(kinds, name.substr(prefix.size()))) return kind;
  }
  return nullptr;
}

std::string_view without_parameters(std::string_view name) { return name.substr(0, name.find('(')); }

/// An optimiser may have dropped a parameter, and then the others' places are unknown.
std::optional<Allocator> find_standard_allocator(std::string_view name, std::size_t parameters) {
  const std::string_view base = without_parameters(name);
  // A placement form is handed its memory.
  if ((base == "operator new" || base == "operator new[]") && !name.contains('*')) return like_malloc;
  if ((base == "operator delete" || base == "operator delete[]") && !name.contains(", void*")) return like_free;
  if (name.starts_with("__rustc")) name.remove_prefix(name.rfind(':') + 1);
  const AllocatorKind* kind = find_kind(c_allocators, c_prefixes, name);
  if (kind == nullptr) kind = find_kind(rust_allocators, rust_prefixes, name);
  return kind != nullptr && kind->parameters == parameters ? std::optional(kind->allocator) : std::nullopt;
}

struct NamedAllocator {
  std::string_view name;
  const AllocatorKind* kind;
};

NamedAllocator parse_named(std::string_view text) {
  const std::size_t sign = text.rfind('=');
  return {text.substr(0, sign),
          find_kind(c_allocators, sign == std::string_view::npos ? "malloc" : text.substr(sign + 1))};
}

bool fits(Allocator allocator, std::size_t parameters, std::size_t results) {
  const auto is_there = [parameters](std::uint8_t place) { return place == Allocator::none || place < parameters; };
  return is_there(allocator.size) && is_there(allocator.block) && (allocator.size == Allocator::none || results == 1);
}

}  // namespace

const char* why_not_allocators(std::span<const std::string> named) {
  for (const std::string& text : named) {
    if (const auto [name, kind] = parse_named(text); name.empty() || kind == nullptr) {
      return "an allocator is NAME or NAME=KIND, where KIND is malloc, calloc, realloc, free, aligned_alloc or "
             "posix_memalign";
    }
  }
  return nullptr;
}

bool names_allocator(std::string_view named, std::string_view name) {
  const std::string_view wanted = parse_named(named).name;
  return wanted == name || wanted == without_parameters(name);
}

std::optional<Allocator> find_allocator(std::string_view name, std::size_t parameters, std::size_t results,
                                        std::span<const std::string> named) {
  std::optional<Allocator> allocator = find_standard_allocator(name, parameters);
  for (const std::string& text : named) {
    if (names_allocator(text, name)) allocator = parse_named(text).kind->allocator;
  }
  return allocator && fits(*allocator, parameters, results) ? allocator : std::nullopt;
}

std::string no_allocator_in(std::string_view module) {
  return concat(module,
                " has no function with an allocator's name, so only memory.grow is seen: give it names, or name its "
                "allocator");
}

void AllocatorCall::record(HeapLedger& ledger, HeapLedger::Space space, std::uint64_t result,
                           const std::function<std::uint64_t(std::uint64_t)>& read_address) const {
  if (allocator.size == Allocator::none) return ledger.release(space, arguments[allocator.block]);
  const std::uint64_t bytes =
      arguments[allocator.size] * (allocator.count == Allocator::none ? 1 : arguments[allocator.count]);
  std::uint64_t address = result;
  if (allocator.out != Allocator::none) address = result == 0 ? read_address(arguments[allocator.out]) : 0;
  // A resize that fails keeps its block, unless it was to nothing.
  if (allocator.block != Allocator::none && (address != 0 || bytes == 0)) {
    ledger.release(space, arguments[allocator.block]);
  }
  if (address != 0) ledger.allocate(space, address, bytes, caller);
}

}  // namespace wasmscope
