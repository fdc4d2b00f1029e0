#include "runtime/jit/planner.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "recorder/function_filter.hpp"
#include "runtime/symbols/module_symbols.hpp"
#include "runtime/wasm/decode.hpp"

namespace wasmscope::jit {
namespace {

FunctionId register_rewritten(Recorder& recorder, const wasm::Module& module,
                              const std::shared_ptr<const symbols::ModuleSymbols>& symbols, const std::string& name,
                              std::vector<std::string> import_names) {
  const std::string_view text(reinterpret_cast<const char*>(module.bytes.data()), module.bytes.size());
  std::string key = concat("jit:", name, ":", text.size(), ":", std::hash<std::string_view>()(text));
  for (const std::string& import_name : import_names) key += concat(":", import_name);
  return symbols::register_module(recorder, key, symbols, name, std::move(import_names));
}

std::vector<InstrumentationFlags> flags_by_filter(const Recorder& recorder, FunctionId first, std::uint32_t count,
                                                  const ProfileOptions& settings) {
  FunctionRegistry functions;
  functions.add("", count, [&recorder, first](std::uint32_t index) { return recorder.describe(first + index); });
  FunctionFilter filter(functions, settings);
  std::vector<InstrumentationFlags> flags(count);
  for (std::uint32_t index = 0; index < count; ++index) flags[index] = filter.flags(index);
  return flags;
}

}  // namespace

Prepared Planner::prepare(std::vector<std::uint8_t> bytes, const Request& request) {
  const wasm::Module module = wasm::decode_module(std::move(bytes));
  Plan plan{.mode = request.settings.mode,
            .shared_address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(&runtime_.shared())),
            .has_timer = request.has_timer,
            .marks_boundaries = request.marks_boundaries,
            .is_causal = request.has_timer && request.marks_boundaries && runtime_.notifies_at_polls()};
  std::vector<std::string> import_names;
  for (const wasm::Import& import : module.imports) {
    if (import.module == import_module) throw Error("it has been rewritten already");
    if (import.kind != wasm::ExternKind::function) continue;
    ImportTarget target = request.describe_import(import);
    plan.callees.push_back(target.kind);
    import_names.push_back(std::move(target.name));
  }
  const auto symbols = std::make_shared<const symbols::ModuleSymbols>(module);
  const FunctionId first = register_rewritten(recorder_, module, symbols, request.name, std::move(import_names));
  plan.flags = flags_by_filter(recorder_, first, module.functions.size(), request.settings);
  for (const std::uint32_t body : symbols->shared_bodies()) plan.flags[body] = 0;
  const bool is_shared = std::ranges::any_of(module.memories, &wasm::Limits::is_shared);
  if (is_shared && !module.functions.empty() && !request.marks_boundaries) {
    recorder_.warn_about(first, request.name +
                                    " shares its memory with other threads. Those that do not load wasmscope, such as "
                                    "Emscripten's pthreads, are not profiled: `wasmscope record` covers them all.");
  }
  LoadedModule loaded{.name = request.name, .fixed = request.settings};
  const analysis::ModuleAnalysis analysis(module, *symbols);
  plan.analysis = &analysis;
  plan.counts_blocks = plan.mode == Mode::exact &&
                       (request.settings.coverage || (request.settings.lines == true && symbols->has_lines()));
  if (symbols->has_lines()) plan.places = symbols;
  plan.first_function = first;
  if (!symbols->has_lines()) {
    loaded.why_no_lines = symbols->advice().why_no_lines;
  } else if (!plan.counts_blocks) {
    loaded.why_no_lines = plan.mode == Mode::exact
                              ? " was instantiated without the lines option (`--lines`, `lines: true`)"
                              : " was instantiated for sample mode";
  }
  if (analysis.go()) loaded.go = analysis.go()->layout();
  analysis::Allocators allocators;
  if (request.settings.wants_memory()) allocators = analysis.allocators(request.settings.allocators, request.name);
  plan.allocators = std::move(allocators.by_function);
  loaded.memory = std::move(allocators.offer);
  loaded.memory.traits.is_shared = is_shared;

  const std::string key = concat(first, ":", request.key);
  const auto known = first_tags_.find(key);
  plan.first_tag = known != first_tags_.end() ? known->second : runtime_.next_tag();
  Rewritten rewritten = rewrite(module, plan);
  if (known == first_tags_.end()) {
    for (std::size_t function = 0; function < allocators.is_wrapper.size(); ++function) {
      rewritten.shapes[function].is_allocator_wrapper = allocators.is_wrapper[function];
    }
    runtime_.add_module(std::move(loaded), first, rewritten.shapes);
    first_tags_.emplace(key, plan.first_tag);
  }
  return {std::move(rewritten), module.functions.empty() ? std::nullopt : std::optional(plan.first_tag), first};
}

}  // namespace wasmscope::jit
