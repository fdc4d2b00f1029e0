#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wasmscope {

/// A registered function. Dense, and valid for the life of its Recorder.
using FunctionId = std::uint32_t;

/// Decides a function's colour and category.
enum class FunctionKind : std::uint8_t {
  wasm,        // defined by a WebAssembly module
  import,      // supplied by the host: has calls and time, but no instructions
  synthetic,   // made up by the profiler, such as the node that holds folded paths
  script,      // of a language whose interpreter calls the C hooks: has calls and time, but no instructions
  builtin,     // the same, supplied by that interpreter
  javascript,  // seen only by the engine's sampler: has time, and no counts
  waiting,     // made up for the time that a thread was blocked, which is no work
};

inline bool has_instructions(FunctionKind kind) {
  return kind == FunctionKind::wasm || kind == FunctionKind::synthetic;
}

enum class Inlining : std::uint8_t {
  none,
  inlined,         // it stands for the copies of a function inside others, which have no calls and no time
  shares_callees,  // the same, and some of what it called cannot be told from what other code of its holder called
  partly_placed,   // the same, and some of its own code may be among the unplaced
};

/// What tells whether symbols that are given later are of a function's build. Only a module with no names has it.
struct CodeMark {
  std::uint32_t hash = 0;            // of the function's body
  std::uint32_t function_count = 0;  // of its module; 0 if there is no mark

  bool operator==(const CodeMark&) const = default;
};

/// Strings hold whatever bytes the program gave: every output escapes them for its own medium.
struct FunctionInfo {
  std::string name;
  std::string raw_name;  // as the program spells it, before any demangling
  std::string module;
  std::optional<std::uint32_t> index;  // in the module's function index space
  std::string file;                    // empty when unknown
  std::optional<std::uint32_t> line;
  FunctionKind kind = FunctionKind::wasm;
  Inlining inlining = Inlining::none;
  CodeMark mark = {};

  bool is_inlined() const { return inlining != Inlining::none; }
  /// Whether its totals are only lower bounds.
  bool has_partial_totals() const { return inlining >= Inlining::shares_callees; }
  bool operator==(const FunctionInfo&) const = default;
};

inline FunctionInfo synthetic_function(const char* name) {
  return {.name = name, .raw_name = name, .kind = FunctionKind::synthetic};
}
/// Stands for time that is known to be its caller's, or that of some callee, and no more.
inline constexpr const char* unattributed_name = "(unattributed time)";
inline constexpr const char* excluded_name = "(excluded functions)";
inline constexpr const char* collector_name = "(garbage collector)";
/// Stands for the callers of what Go has resumed, where only the engine's own stack is known.
inline constexpr const char* unseen_callers_name = "(callers not seen)";
/// After the module's name.
inline constexpr const char* unseen_callers_warning =
    " seems to be Go, whose totals are absent: the engine's sampler misses a resumed goroutine's callers. wasmscope "
    "has them where it rewrites the module.";
inline constexpr std::string_view go_trampoline_name = "wasm_pc_f_loop";
/// Made-up inlined functions, for unplaced code: it is its parent's, or that of some call inlined there.
inline constexpr const char* lost_by_optimiser_name = "(place lost by wasm-opt)";
inline constexpr const char* past_line_limit_name = "(past the limit on lines)";
inline bool is_unplaced_code(const FunctionInfo& function) {
  return function.raw_name == lost_by_optimiser_name || function.raw_name == past_line_limit_name;
}
inline FunctionInfo waiting_function() {
  return {.name = "(waiting)", .raw_name = "(waiting)", .kind = FunctionKind::waiting};
}
inline bool has_calls(FunctionKind kind) { return kind != FunctionKind::javascript && kind != FunctionKind::waiting; }

/// With an index and "]", what the engine calls the function through which rewritten code calls an import.
inline constexpr std::string_view import_name_start = "wasm-import[";

/// Which hooks a runtime calls for a function. None is set while no profile runs.
using InstrumentationFlags = std::uint8_t;

namespace instrument {
inline constexpr InstrumentationFlags enter = 1;
inline constexpr InstrumentationFlags leave = 2;
inline constexpr InstrumentationFlags tail_call = 4;        // a tail call out of it is a leave
inline constexpr InstrumentationFlags exception_leave = 8;  // so is an unwind through it
inline constexpr InstrumentationFlags traced = 16;          // every call reads the clock and becomes a span
inline constexpr InstrumentationFlags allocator = 32;       // added by a runtime that knows it for one: allocators.hpp
inline constexpr InstrumentationFlags frame = enter | leave | tail_call | exception_leave;
}  // namespace instrument

}  // namespace wasmscope
