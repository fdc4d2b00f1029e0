#include "runtime/symbols/module_symbols.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "runtime/symbols/demangle/demangle.hpp"
#include "runtime/symbols/go_lines.hpp"
#include "runtime/symbols/symbols.hpp"
#include "runtime/wasm/decode.hpp"

namespace wasmscope::symbols {

ModuleSymbols::ModuleSymbols(const wasm::Module& module)
    : names_(module),
      go_(GoTable::read(module)),
      own_functions_(module.own_functions().begin(), module.own_functions().end()),
      advice_(advice_on(module, names_.has_name_section(), go_ != nullptr)),
      line_source_(go_ ? go_line_source(module, go_) : line_source_of(module)),
      has_lines_(line_source_ != nullptr) {
  for (std::uint32_t function = module.imported_functions; go_ && function < function_count(); ++function) {
    if (go_->start_of(function) == 0) shared_bodies_.push_back(function);
  }
  if (names_.has_name_section()) return;
  for (const wasm::Function& function : module.functions) hashes_.push_back(hash_of_body(module.view(function.body)));
}

std::string ModuleSymbols::name(std::uint32_t function) const {
  const std::string_view in_go = go_ ? go_->name(function) : std::string_view();
  return in_go.empty() ? demangle(names_[function]) : std::string(in_go);
}

FunctionInfo ModuleSymbols::describe(std::uint32_t function) const {
  FunctionInfo info{.name = name(function), .raw_name = names_[function], .index = function};
  if (!go_ && info.name == go_trampoline_name) info.name = unseen_callers_name;
  if (!hashes_.empty()) info.mark = {hashes_[function], function_count()};
  const std::size_t imported = names_.size() - own_functions_.size();
  if (function < imported) {
    info.kind = FunctionKind::import;
  } else if (go_) {
    const GoTable::Line definition = go_->definition(function);
    info.file = definition.file;
    info.line = definition.line;
  } else if (const std::optional<SourceLine> source = lines().of_function(own_functions_[function - imported].body)) {
    info.file = files()[source->file];
    info.line = source->line;
  }
  return info;
}

FunctionInfo ModuleSymbols::inlined_function(std::uint32_t index) const {
  const auto& [raw_name, definition, has_lost_code] = lines().inlined_function(index);
  FunctionInfo info{.name = raw_name.empty() ? "(unnamed)" : demangle(raw_name), .raw_name = raw_name};
  if (has_lost_code) info.inlining = Inlining::partly_placed;
  if (definition.line != 0) {
    info.file = file(definition.file);
    info.line = definition.line;
  }
  return info;
}

const LineTable& ModuleSymbols::lines() const {
  if (!lines_) {
    lines_.emplace();
    if (has_lines_) std::exchange(line_source_, nullptr)(*lines_);
  }
  return *lines_;
}

std::uint32_t hash_of_body(std::span<const std::uint8_t> body) {
  std::uint64_t hash = body.size();
  for (std::size_t at = 0; at < body.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &body[at], body.size() - at >= sizeof word ? sizeof word : body.size() - at);
    hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15;
  }
  return hash >> 32;
}

FunctionId register_module(Recorder& recorder, const std::string& key,
                           const std::shared_ptr<const ModuleSymbols>& symbols, const std::string& name,
                           std::vector<std::string> import_names) {
  const auto first = std::make_shared<FunctionId>();
  auto describe = [&recorder, first, symbols, name, import_names = std::move(import_names)](std::uint32_t index) {
    FunctionInfo info = symbols->describe(index);
    info.module = name;
    constexpr std::size_t longest_minified_name = 2;
    if (index < import_names.size() && !import_names[index].empty() && info.name.size() <= longest_minified_name) {
      info.name = import_names[index];
    }
    if (const std::string damage = symbols->damage(); !damage.empty()) {
      recorder.warn_about(*first, concat(name, " has damaged DWARF, so some source lines are missing: ", damage, "."));
    }
    return info;
  };
  *first = recorder.register_functions(key, symbols->function_count(), std::move(describe));
  for (const std::uint32_t body : symbols->shared_bodies()) recorder.count_for_callers(*first + body);
  for (const std::string& advice : symbols->advice().warnings) recorder.warn_about(*first, concat(name, advice));
  return *first;
}

}  // namespace wasmscope::symbols
