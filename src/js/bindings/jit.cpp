// Binds the rewriter, and the runtime that rewritten modules call.

#include <emscripten/bind.h>
#include <emscripten/em_js.h>

#include <array>
#include <memory>
#include <unordered_map>
#include <utility>

#include "js/bindings/interop.hpp"
#include "profiler/function_filter.hpp"
#include "runtime/rewrite/jit_runtime.hpp"
#include "runtime/rewrite/rewrite.hpp"
#include "runtime/symbols/symbols.hpp"
#include "runtime/wasm/names.hpp"

// Rewritten modules import these themselves, so that no call to a hook goes through JavaScript.
EM_JS_DEPS(wasmscope_jit, "$Emval,$wasmTable");
EM_JS(emscripten::EM_VAL, wasmscope_own_memory, (), { return Emval.toHandle(wasmMemory); });
EM_JS(emscripten::EM_VAL, wasmscope_own_function, (void* pointer), { return Emval.toHandle(wasmTable.get(pointer)); });

namespace wasmscope::js {
namespace {

using rewrite::Node;
using rewrite::Slot;

class JsJitHost final : public rewrite::JitHost {
 public:
  explicit JsJitHost(val callbacks) : callbacks_(std::move(callbacks)) {}

  void schedule_end_of_task() override { callbacks_.call<void>("scheduleEndOfTask"); }
  std::optional<std::uint32_t> open_imports() override {
    const int count = callbacks_.call<int>("openImports");
    return count < 0 ? std::nullopt : std::optional<std::uint32_t>(count);
  }

 private:
  val callbacks_;
};

// Never freed: instances may call it for as long as the core lives.
rewrite::JitRuntime* jit = nullptr;

template <typename Function>
val exposed(Function* function) {
  return val::take_ownership(wasmscope_own_function(reinterpret_cast<void*>(function)));
}

val start_jit(const val& callbacks) {
  static JsJitHost host(callbacks);
  if (jit == nullptr) jit = new rewrite::JitRuntime(recorder(), host);
  const std::array<val, rewrite::hook_count> hooks{
      exposed(+[](Slot* slot, rewrite::Tag tag) { return jit->resolve(*slot, tag); }),
      exposed(+[](Node* node, std::int64_t fuel) { return jit->poll(*node, fuel); }),
      exposed(+[](Slot* slot) { jit->finish(*slot); }),
      exposed(+[](Node* node) { jit->begin_import(*node); }),
      exposed(+[](Node* node) { jit->end_import(*node); }),
      exposed(+[](Node* /*node*/) { jit->suspend(); }),
      exposed(+[](Node* node) { jit->resume(*node); }),
  };
  val imports = val::object();
  imports.set("memory", val::take_ownership(wasmscope_own_memory()));
  for (std::size_t i = 0; i < hooks.size(); ++i) imports.set(concat("h", i), hooks[i]);
  return imports;
}

void end_jit_task() { jit->end_task(); }

/// The one place where a rewritten module's functions get their names.
FunctionId register_module(const rewrite::Outline& outline, const std::string& name,
                           std::vector<std::string> import_names) {
  const std::vector<std::uint8_t>& bytes = outline.module.bytes;
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::string key = concat("jit:", name, ":", bytes.size(), ":", std::hash<std::string_view>()(text));
  for (const std::string& import_name : import_names) key += concat(":", import_name);
  auto describe = [names = wasm::FunctionNames(outline.module), import_names = std::move(import_names),
                   name](std::uint32_t index) {
    FunctionInfo info{.name = names[index], .raw_name = names[index], .module = name, .index = index};
    if (index >= import_names.size()) return info;
    info.kind = FunctionKind::import;
    constexpr std::size_t longest_minified_name = 2;
    if (!import_names[index].empty() && info.name.size() <= longest_minified_name) info.name = import_names[index];
    return info;
  };
  const FunctionId first = recorder().register_functions(key, outline.module.functions.size(), std::move(describe));
  if (!outline.module.functions.empty()) symbols::advise(recorder(), first, bytes, name);
  return first;
}

std::vector<InstrumentationFlags> flags_by_filter(FunctionId first, std::uint32_t count, const val& options) {
  FunctionRegistry functions;
  functions.add("", count, [first](std::uint32_t index) { return recorder().describe(first + index); });
  FunctionFilter filter(functions, {.include = to_strings(options["include"]),
                                    .exclude = to_strings(options["exclude"]),
                                    .trace = to_strings(options["trace"])});
  std::vector<InstrumentationFlags> flags(count);
  for (std::uint32_t index = 0; index < count; ++index) flags[index] = filter.flags(index);
  return flags;
}

/// A module that is rewritten in the same way again gets the same tags, so that its paths are not kept twice.
rewrite::Rewritten rewrite_with_tags(const rewrite::Outline& outline, rewrite::Plan& plan, FunctionId first) {
  static std::unordered_map<std::string, std::size_t> first_tags;
  std::string key = concat(first, ":", std::to_underlying(plan.mode), ":");
  for (const InstrumentationFlags flags : plan.flags) key += static_cast<char>(flags);
  for (const rewrite::Callee callee : plan.callees) key += static_cast<char>(callee);
  const auto known = first_tags.find(key);
  plan.first_tag = known != first_tags.end() ? known->second : jit->next_tag();
  rewrite::Rewritten rewritten = rewrite::rewrite(outline, plan);
  if (known == first_tags.end()) {
    jit->add_functions(first, rewritten.shapes);
    first_tags.emplace(key, plan.first_tag);
  }
  return rewritten;
}

val rewrite_module(const val& bytes, const val& options) {
  return guarded([&] {
    const rewrite::Outline outline(to_bytes(bytes));
    rewrite::Plan plan{
        .mode = options["mode"].as<std::string>() == "sample" ? Mode::sample : Mode::exact,
        .shared_address = reinterpret_cast<std::uintptr_t>(&jit->shared()),
        .has_timer = options["hasTimer"].as<bool>(),
    };
    std::vector<std::string> import_names;
    for (const wasm::Import& import : outline.module.imports) {
      if (import.module == rewrite::import_module) throw Error("it has been rewritten already");
      if (import.kind != wasm::ExternKind::function) continue;
      const val callee = options.call<val>("describeImport", import.module, import.name);
      plan.callees.push_back(rewrite::Callee{callee["kind"].as<std::uint8_t>()});
      import_names.push_back(callee["name"].as<std::string>());
    }
    const FunctionId first = register_module(outline, options["name"].as<std::string>(), std::move(import_names));
    plan.flags = flags_by_filter(first, outline.module.functions.size(), options);
    const rewrite::Rewritten rewritten = rewrite_with_tags(outline, plan, first);

    val result = val::object();
    result.set("module", copy_to_js(rewritten.module.view().data(), rewritten.module.size()));
    if (!outline.own_memories.empty()) {
      result.set("memories", copy_to_js(rewritten.memories.view().data(), rewritten.memories.size()));
    }
    result.set("hasSharedMemory", outline.has_shared_memory);
    return result;
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(jit) {
  emscripten::function("startJit", start_jit);
  emscripten::function("endJitTask", end_jit_task);
  emscripten::function("rewriteModule", rewrite_module);
}

}  // namespace wasmscope::js
