#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "profile/builder.hpp"
#include "runtime/symbols/demangle/demangle.hpp"
#include "runtime/symbols/module_symbols.hpp"
#include "runtime/symbols/source_map.hpp"
#include "runtime/symbols/symbol_map.hpp"
#include "runtime/symbols/symbols.hpp"
#include "runtime/wasm/decode.hpp"

namespace wasmscope::symbols {
namespace {

/// What the engine allows.
constexpr std::size_t most_functions = 1'000'000;

struct Unnamed {
  std::uint32_t function;  // in the profile
  std::uint32_t index;
  std::optional<std::uint32_t> offset;  // of its body, which the engine's sampler gives
  CodeMark mark;                        // which we give

  bool can_be_checked() const { return offset || mark != CodeMark{}; }
};

std::map<std::string, std::vector<Unnamed>> unnamed_by_module(const Profile& profile) {
  std::vector<std::optional<std::uint32_t>> offsets(profile.functions.size());
  for (const Frame& frame : profile.frames) {
    if (frame.offset) offsets[frame.function] = frame.offset;
  }
  std::map<std::string, std::vector<Unnamed>> modules;
  for (std::uint32_t id = 0; id < profile.functions.size(); ++id) {
    const FunctionInfo& function = profile.functions[id];
    if (!function.index) continue;
    if (function.mark != CodeMark{} || function.raw_name == concat("wasm-function[", *function.index, "]")) {
      modules[function.module].push_back({id, *function.index, offsets[id], function.mark});
    }
  }
  return modules;
}

bool is_twin_of(const std::vector<Unnamed>& functions, const wasm::Module& twin) {
  // Stripping may move the code as a whole, but moves no function against another.
  std::optional<std::uint32_t> common_shift;
  return std::ranges::all_of(functions, [&](const Unnamed& seen) {
    const wasm::ByteRange body = twin.functions[seen.index].body;
    if (seen.mark != CodeMark{}) {
      return seen.mark == CodeMark{hash_of_body(twin.view(body)), static_cast<std::uint32_t>(twin.functions.size())};
    }
    if (seen.index < twin.imported_functions) return false;
    if (seen.offset && !common_shift) common_shift = body.offset - *seen.offset;
    return !seen.offset || body.offset - *seen.offset == common_shift;
  });
}

/// A map leaves out only the few functions that wasm-opt adds.
bool may_be_map_of(const std::vector<Unnamed>& functions, std::size_t listed) {
  constexpr std::size_t most_added = 16;
  const std::size_t count = functions.front().mark.function_count;
  return count == 0 || (listed <= count && count - listed <= std::max(most_added, count / 50));
}

void add_sources(Profile& profile) {
  ProfileBuilder builder;
  for (SourceFile& source : std::exchange(profile.sources, {})) builder.source(std::move(source));
  for (const FunctionInfo& function : profile.functions) {
    if (!function.file.empty()) builder.source({.path = function.file});
  }
  profile.sources = std::move(builder.profile().sources);
  builder.profile() = std::move(profile);
  profile = std::move(builder).finish();
}

}  // namespace

void name_functions(Profile& profile, std::string_view symbols) {
  std::optional<wasm::Module> twin;
  std::optional<ModuleSymbols> described;
  std::vector<std::string> names;
  if (symbols.starts_with(std::string_view("\0asm", 4))) {
    twin.emplace(wasm::decode_module({symbols.begin(), symbols.end()}));
    const wasm::FunctionNames given(*twin);
    const std::shared_ptr<const GoTable>& go = described.emplace(*twin).go();
    if (!given.has_name_section() && !go) throw Error("the symbols are a module that has no function names either");
    for (std::uint32_t index = 0; index < given.size(); ++index) {
      names.emplace_back(given.has_name_section() ? given.given(index) : go->name(index));
    }
  } else if (is_source_map(symbols)) {
    throw Error("a source map has lines but no names, and lines are counted while a program runs: give it then");
  } else {
    names = parse_symbol_map(symbols, most_functions);
    while (names.back().empty()) names.pop_back();
  }

  auto modules = unnamed_by_module(profile);
  if (modules.empty()) throw Error("the profile has no WebAssembly function that lacks a name");
  std::erase_if(modules, [&](const auto& entry) {
    const std::vector<Unnamed>& functions = entry.second;
    const bool is_in_range = std::ranges::max(functions, {}, &Unnamed::index).index < names.size();
    if (twin) return !is_in_range || !is_twin_of(functions, *twin);
    return !may_be_map_of(functions, names.size()) || (!is_in_range && functions.front().mark == CodeMark{});
  });
  if (modules.empty()) throw Error("the symbols are of another build: they fit none of the profile's modules");
  if (modules.size() > 1) {
    throw Error("the symbols fit ", modules.size(), " of the profile's modules, and nothing shows which they are for");
  }

  const auto& [module, functions] = *modules.begin();
  const std::string about_go = concat(module, unseen_callers_warning);
  for (const Unnamed& seen : functions) {
    FunctionInfo& function = profile.functions[seen.function];
    if (seen.index >= names.size() || names[seen.index].empty()) continue;
    function.raw_name = names[seen.index];
    function.name = described ? described->name(seen.index) : demangle(names[seen.index]);
    if (function.name == go_trampoline_name && seen.offset && !std::ranges::contains(profile.warnings, about_go)) {
      function.name = unseen_callers_name;
      profile.warnings.push_back(about_go);
    }
    if (!described || !function.file.empty()) continue;
    const FunctionInfo own = described->describe(seen.index);
    function.file = own.file;
    function.line = own.line;
  }
  std::erase_if(profile.warnings,
                [&](const std::string& text) { return text.starts_with(concat(module, no_names_warning)); });
  if (!functions.front().can_be_checked()) {
    profile.warnings.push_back(concat("The symbols of ", module,
                                      " could not be checked against its code, as an earlier release recorded it."));
  }
  add_sources(profile);
}

void drop_needless_advice(Profile& profile) {
  std::erase_if(profile.warnings, [&](std::string_view text) {
    const std::size_t end = text.find(no_names_warning);
    return end != text.npos && std::ranges::none_of(profile.functions, [&](const FunctionInfo& function) {
             return function.module == text.substr(0, end) && function.raw_name.starts_with("wasm-function[");
           });
  });
}

}  // namespace wasmscope::symbols
