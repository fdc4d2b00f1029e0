#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recorder/recorder.hpp"
#include "runtime/symbols/advice.hpp"
#include "runtime/symbols/go_table.hpp"
#include "runtime/symbols/line_sources.hpp"
#include "runtime/wasm/names.hpp"

namespace wasmscope::symbols {

/// What a module says of its source: its functions' names, and the place of each instruction. It owns what it reads,
/// and parses DWARF only when a line is first asked for, so even its const methods are for one thread at a time.
class ModuleSymbols final : public CodePlaces {
 public:
  /// Takes a module after with_symbols. Never throws for its debug information.
  explicit ModuleSymbols(const wasm::Module& module);

  std::uint32_t function_count() const { return names_.size(); }
  /// Demangled. Parses no DWARF.
  std::string name(std::uint32_t function) const;
  /// All but the module's name. `function` is below function_count().
  FunctionInfo describe(std::uint32_t function) const;

  /// Whether the module has DWARF line tables. Parses none.
  bool has_lines() const { return has_lines_; }
  Place at(std::uint32_t offset) const override { return lines().at(offset); }
  const std::string& file(std::uint32_t index) const override { return files()[index]; }
  const InlinedCall& inlined_call(InlineIndex index) const override { return lines().inlined_call(index); }
  FunctionInfo inlined_function(std::uint32_t index) const override;
  std::uint32_t inlined_function_count() const { return lines().inlined_function_count(); }
  /// What SourceLine::file indexes. Each path is listed once.
  const std::vector<std::string>& files() const { return lines().files(); }
  /// Why some lines are missing; empty if none is, or if none was asked for yet.
  std::string damage() const { return lines_ ? lines_->damage() : std::string(); }

  /// Null unless Go made the module.
  const std::shared_ptr<const GoTable>& go() const { return go_; }
  /// The functions into which wasm-opt has merged Go's that differ only in constants. Those have become thunks, which
  /// pass on their own parameter and then the constants. In order.
  const std::vector<std::uint32_t>& shared_bodies() const { return shared_bodies_; }
  /// What profiles should say of the module.
  const Advice& advice() const { return advice_; }

 private:
  const LineTable& lines() const;

  wasm::FunctionNames names_;
  std::shared_ptr<const GoTable> go_;
  std::vector<wasm::Function> own_functions_;
  std::vector<std::uint32_t> hashes_;  // of each function, if the module has no names
  std::vector<std::uint32_t> shared_bodies_;
  Advice advice_;
  mutable LineSource line_source_;  // until it has been read
  mutable std::optional<LineTable> lines_;
  bool has_lines_;
};

/// CodeMark::hash. Stored profiles hold these, so it must never change.
std::uint32_t hash_of_body(std::span<const std::uint8_t> body);

/// Recorder::register_functions for a module that profiles call `name`. They also give its advice, and warn of
/// its damaged DWARF. `import_names` has, for its first functions, a name to use in place of a minified one, or an
/// empty string.
FunctionId register_module(Recorder& recorder, const std::string& key,
                           const std::shared_ptr<const ModuleSymbols>& symbols, const std::string& name,
                           std::vector<std::string> import_names = {});

}  // namespace wasmscope::symbols
