#include "runtime/analysis/go.hpp"

#include <algorithm>

#include "runtime/analysis/code_reader.hpp"
#include "runtime/symbols/advice.hpp"

namespace wasmscope::analysis {
namespace {

using enum wasm::Opcode;

constexpr std::uint32_t stack_pointer = GoLayout::stack_pointer;
constexpr std::uint32_t stack_guard = 16;  // its place in a goroutine

/// A function whose stack must grow, or that is preempted, calls `morestack` with its own start as the return address.
/// The low 16 bits of an address are the place in the function.
bool is_call_of_morestack(const CodeReader& code) {
  const auto pushed = code.peek({i64_const, i64_store, i32_const, call});
  return pushed && (*pushed)[0] != 0 && ((*pushed)[0] & 0xffff) == 0;
}

/// wasm-opt renumbers the globals, so it is known by its use: a function compares its stack with the goroutine's guard.
std::optional<std::uint32_t> find_goroutine_global(const wasm::Module& module) {
  for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
    CodeReader code(module, function);
    do {
      const auto read = code.peek({global_get, i32_wrap_i64, i32_load, i32_le_u});
      if (!read || (*read)[2] != stack_guard || (*read)[0] >= module.globals.size()) continue;
      if (module.globals[(*read)[0]].type.type == wasm::ValType::i64) return (*read)[0];
    } while (code.next());
  }
  return std::nullopt;
}

}  // namespace

bool GoCode::is_in(const wasm::Module& module) {
  const bool has_stack = !module.globals.empty() && module.globals[stack_pointer].type.type == wasm::ValType::i32 &&
                         !module.memories.empty() && !module.memories[0].is_64;
  return has_stack && symbols::is_go(module);
}

GoCode::GoCode(const wasm::Module& module, const symbols::ModuleSymbols& symbols)
    : module_(module), shared_bodies_(symbols.shared_bodies()), is_exported_(module.exported_functions()) {
  std::optional<std::uint32_t> event_handler;
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    const std::string name = symbols.name(function);
    if (name == "runtime.handleEvent") event_handler = function;
    // Newer compilers also call variants for one size, such as mallocgcSmallNoScanSC2. All take the size first.
    if (name.starts_with("runtime.mallocgc")) allocators_.push_back(function);
  }
  if (const auto goroutine = symbols.go() ? find_goroutine_global(module) : std::nullopt) {
    layout_ = std::make_shared<const GoLayout>(symbols.go(), *goroutine, is_exported_, event_handler);
  }
}

bool GoCode::passes_bytes_on(std::string_view name) {
  // What the collector allocates when the allocator starts it is no caller's.
  if (name.starts_with("runtime.mallocgc")) return false;
  return std::ranges::any_of(std::array{"runtime.", "internal/runtime/", "_rt0_wasm_", "wasm_export_"},
                             [name](const char* start) { return name.starts_with(start); });
}

bool GoCode::is_resumable(std::uint32_t function) const {
  const auto& [params, results] = module_.function_type(function);
  const bool has_place =
      (params.size() == 1 || (!params.empty() && is_shared_body(function))) && params[0] == wasm::ValType::i32;
  return has_place && results.size() == 1 && results[0] == params[0] && !is_exported_[function];
}

/// A shared body has no frame on which to note its call of `morestack`, so its thunks foresee that.
Expression GoCode::resumption_test(std::uint32_t function) const {
  constexpr std::size_t most_thunk_arguments = 255;
  constexpr Expression test = expression({local_get, 0});
  if (!layout_ || shared_bodies_.empty()) return test;
  std::vector<std::uint32_t> arguments;
  CodeReader thunk(module_, function);
  std::optional<wasm::Instruction> step;
  while ((step = thunk.next()) && step->opcode != call && arguments.size() < most_thunk_arguments)
    arguments.push_back(step->bits);
  if (!step || step->opcode != call || !is_shared_body(step->index) ||
      arguments.size() != module_.function_type(step->index).params.size()) {
    return test;
  }
  for (CodeReader body(module_, step->index); (step = body.next()) && step->opcode != call;) {
    if (step->opcode != i32_load || step->index != stack_guard) continue;
    // A large frame needs that much more room.
    const auto fixed = body.peek({i32_const, i32_add, i32_le_u}), given = body.peek({local_get, i32_add, i32_le_u});
    std::uint32_t room = 0;
    if (fixed) {
      room = (*fixed)[0];
    } else if (given && (*given)[0] < arguments.size()) {
      room = arguments[(*given)[0]];
    } else if (!body.peek({i32_le_u})) {
      break;
    }
    return {{{{local_get, 0},
              {global_get, stack_pointer},
              {global_get, layout_->goroutine},
              {i32_wrap_i64},
              {i32_load, stack_guard},
              {i32_const, room},
              {i32_add},
              {i32_le_u},
              {i32_or}}}};
  }
  return test;
}

bool GoCode::is_trampoline(std::uint32_t function) const {
  return !is_resumable(function) && !trampoline_watchpoints(function).empty();
}

/// No other function with ordinary parameters makes an indirect call.
std::vector<Watchpoint> GoCode::trampoline_watchpoints(std::uint32_t function) const {
  std::vector<Watchpoint> found;
  for (CodeReader code(module_, function); layout_;) {
    const std::uint32_t offset = code.offset();
    const std::optional<wasm::Instruction> instruction = code.next();
    if (!instruction) break;
    if (instruction->opcode != call_indirect) continue;
    found.push_back({.offset = offset, .resumption = Resumption::begins});
    found.push_back({.offset = code.offset(), .resumption = Resumption::ends});
  }
  return found;
}

std::vector<Watchpoint> GoCode::watchpoints(std::uint32_t function, bool with_heap) const {
  if (!is_resumable(function)) return trampoline_watchpoints(function);
  CodeReader code(module_, function);
  std::vector<Watchpoint> found{{.offset = code.offset(), .value = resumption_test(function)}};
  for (bool has_called = false;;) {
    const std::uint32_t offset = code.offset();
    if (!has_called && is_call_of_morestack(code)) found.push_back({.offset = offset, .value = constant(1)});
    const std::optional<wasm::Instruction> instruction = code.next();
    if (!instruction) return found;
    if (instruction->opcode != call) continue;
    if (!with_heap) return found;
    has_called = true;
    // It is watched from its callers, where one call is seen once however often it is resumed.
    if (!is_allocator(instruction->index) || is_allocator(function)) continue;
    constexpr std::uint32_t first_argument = 8;  // after the return address
    found.push_back({.offset = offset,
                     .event = HeapEvent::collected_allocation,
                     .value = expression({global_get, stack_pointer}, {i32_load, first_argument})});
  }
}

}  // namespace wasmscope::analysis
