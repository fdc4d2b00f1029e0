// The calls by which an interpreter shows its functions in a profile. See docs/embedding.md.
//
// All of them belong to one thread, and may be made whether or not a profile runs. An id or token that was never
// handed out is ignored. With WASMSCOPE_DISABLE defined they compile to nothing, and need no library.
#ifndef WASMSCOPE_HOOKS_H
#define WASMSCOPE_HOOKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef WASMSCOPE_DISABLE
#define WASMSCOPE_HOOK(declaration, body) static inline declaration body
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#else
#define WASMSCOPE_HOOK(declaration, body) declaration;
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming, misc-unused-parameters): this is C.

/// A registered function. Never 0, so 0 can stand for one that is not registered yet.
typedef uint32_t wasmscope_function;
/// A call: its stack and its depth there. It stays valid when a profile starts or stops.
typedef uint64_t wasmscope_token;
typedef uint32_t wasmscope_stack;
#define WASMSCOPE_MAIN_STACK 0u
/// Keeps apart the blocks of interpreters that may use the same addresses.
typedef uint32_t wasmscope_heap;
#define WASMSCOPE_MAIN_HEAP 0u
/// A chain of calls, for the length of one profile. 0 is the empty one.
typedef uint32_t wasmscope_path;

typedef enum {
  WASMSCOPE_SCRIPT,    ///< Runs in the interpreter, which polls.
  WASMSCOPE_BUILTIN,   ///< Cannot poll, so it is timed: on its first calls, while it is slow, and now and then.
  WASMSCOPE_UNLISTED,  ///< A builtin that has no frame: it is timed for its caller.
} wasmscope_kind;

typedef enum { WASMSCOPE_OFF, WASMSCOPE_EXACT, WASMSCOPE_SAMPLE } wasmscope_mode;

enum {
  WASMSCOPE_SHOWN = 1,   ///< The running profile's filters let the function through.
  WASMSCOPE_TRACED = 2,  ///< Each of its calls becomes a span.
};

/// The strings are copied. `file` may be null and `line` 0. The same arguments give the same function.
WASMSCOPE_HOOK(wasmscope_function wasmscope_register(const char* name, const char* file, uint32_t line,
                                                     wasmscope_kind kind),
               { return 0; })
/// The same, for functions that differ only in `variant`, such as two lambdas on one line.
WASMSCOPE_HOOK(wasmscope_function wasmscope_register_variant(const char* name, const char* file, uint32_t line,
                                                             wasmscope_kind kind, uint32_t variant),
               { return 0; })
/// 0 while no profile runs. The other hooks apply these flags themselves.
WASMSCOPE_HOOK(uint32_t wasmscope_flags(wasmscope_function function), { return 0; })
/// What being hooked adds to each call of the function, and to each step that it polls. Where calls are counted, a
/// profile leaves that much out of its time, by the figures that were last given before it stopped.
WASMSCOPE_HOOK(void wasmscope_set_overhead(wasmscope_function function, double call_ns, double step_ns), {})
/// The same for each line that it reports.
WASMSCOPE_HOOK(void wasmscope_set_line_overhead(wasmscope_function function, double line_ns), {})
/// The same for each wasmscope_allocate() or wasmscope_free() while it runs, and for each of its
/// wasmscope_memory_steps(). These apply in sample mode too.
WASMSCOPE_HOOK(void wasmscope_set_memory_overhead(wasmscope_function function, double block_ns, double step_ns), {})
/// Whether the running profile will use those figures. One that has the interpreter's own functions too will not.
WASMSCOPE_HOOK(int wasmscope_wants_overhead(void), { return 0; })
/// While `on`, the hooks do their work but record nothing, so that an interpreter can time them. Calls that are entered
/// meanwhile must be left meanwhile.
WASMSCOPE_HOOK(void wasmscope_rehearse(int on), {})

WASMSCOPE_HOOK(wasmscope_token wasmscope_enter(wasmscope_function function), { return 0; })
/// Enters a builtin whose work may grow with `size`, such as its argument's length. The call is timed if that is far
/// above what its quick calls have had, and always for UINT32_MAX.
WASMSCOPE_HOOK(wasmscope_token wasmscope_enter_sized(wasmscope_function function, uint32_t size), { return 0; })
/// Enters a call that began earlier, and so is not counted.
WASMSCOPE_HOOK(wasmscope_token wasmscope_seed(wasmscope_function function), { return 0; })
/// Ends the call, and any that were skipped above it. A tail call leaves first.
WASMSCOPE_HOOK(void wasmscope_leave(wasmscope_token call), {})
/// The call runs again, after a catch or a pause: ends those that were skipped above it.
WASMSCOPE_HOOK(void wasmscope_resume(wasmscope_token call), {})
/// For each turn of a loop. `steps` is a rough count of the simple operations since the last poll. Returns how many
/// more may pass before the next poll is needed.
WASMSCOPE_HOOK(uint32_t wasmscope_poll(uint32_t steps), { return UINT32_MAX; })

/// The innermost call is about to run this line of its file. It does nothing unless the running profile wants lines.
WASMSCOPE_HOOK(void wasmscope_line(uint32_t line), {})
/// Whether it does. In a watcher: the one that is about to start or stop.
WASMSCOPE_HOOK(int wasmscope_wants_lines(void), { return 0; })

/// The time between these two is left out. They do not nest. In a callback in another instance, which an interpreter
/// that is itself being profiled calls through a function pointer, so are its calls back, and the first returns 1.
WASMSCOPE_HOOK(int wasmscope_begin_own_work(void), { return 0; })
WASMSCOPE_HOOK(void wasmscope_end_own_work(void), {})

/// The interpreter stops in the middle of a call. Time is idle until the next enter, leave, resume or switch.
WASMSCOPE_HOOK(void wasmscope_pause(void), {})
/// The same, for a stop that is noticed only afterwards: time has been idle since the clock was last read.
WASMSCOPE_HOOK(void wasmscope_pause_late(void), {})

/// A coroutine's stack. Its calls are roots of the call tree, and get no time while another stack is current.
WASMSCOPE_HOOK(wasmscope_stack wasmscope_stack_create(void), { return 0; })
/// Returns the stack that was current. Leaving or resuming a call switches to its stack too.
WASMSCOPE_HOOK(wasmscope_stack wasmscope_stack_switch(wasmscope_stack stack), { return 0; })
/// Ends its calls. If it was current, the main stack becomes so.
WASMSCOPE_HOOK(void wasmscope_stack_destroy(wasmscope_stack stack), {})

/// Charges a block to the innermost call that is not a builtin's. To move or resize one, free it and allocate it again.
/// Both ignore a null block, and do nothing unless the running profile wants memory.
WASMSCOPE_HOOK(void wasmscope_allocate(wasmscope_heap heap, const void* block, size_t size), {})
WASMSCOPE_HOOK(void wasmscope_free(wasmscope_heap heap, const void* block), {})
/// For an interpreter that does not report every call, and so reads its stack at an allocation. The first adds a call
/// to a path, and the second charges a block to one.
WASMSCOPE_HOOK(wasmscope_path wasmscope_callee_path(wasmscope_path caller, wasmscope_function function), { return 0; })
WASMSCOPE_HOOK(void wasmscope_allocate_at(wasmscope_path path, wasmscope_heap heap, const void* block, size_t size), {})
/// The innermost call has done more work to catch its blocks. A step is about one cycle of the processor.
WASMSCOPE_HOOK(void wasmscope_memory_steps(uint32_t steps), {})
/// Whether the running profile wants memory. In a watcher: the one that is about to start or stop.
WASMSCOPE_HOOK(int wasmscope_wants_memory(void), { return 0; })
WASMSCOPE_HOOK(wasmscope_heap wasmscope_heap_create(void), { return 0; })
/// Call it before the interpreter is torn down. Its blocks stay retained, and no longer add to the live bytes.
WASMSCOPE_HOOK(void wasmscope_heap_destroy(wasmscope_heap heap), {})
/// Tells a profile that wants memory why this interpreter's is missing, in a clause with no full stop. If blocks have
/// been reported, the profile's bytes are void.
WASMSCOPE_HOOK(void wasmscope_no_memory(const char* reason), {})

/// Put a marker or a warning in the running profile, if there is one.
WASMSCOPE_HOOK(void wasmscope_mark(const char* name), {})
WASMSCOPE_HOOK(void wasmscope_warn(const char* text), {})

/// For hooks that are installed only while they are needed. `watcher` is called just before each profile starts, at
/// once if one is running, and with WASMSCOPE_OFF just before it stops. With no timer, or with lines, every
/// call is needed, so the mode is WASMSCOPE_EXACT. It may call any hook but these two.
typedef void (*wasmscope_watcher)(void* context, wasmscope_mode mode);
WASMSCOPE_HOOK(void wasmscope_watch(wasmscope_watcher watcher, void* context), {})
WASMSCOPE_HOOK(void wasmscope_unwatch(wasmscope_watcher watcher, void* context), {})

/// Zero gives each field's default. The lists of globs end with a null.
typedef struct {
  wasmscope_mode mode;
  double interval_ms;
  const char* const* include;
  const char* const* exclude;
  const char* const* trace;
  int memory;
  int lines;
} wasmscope_options;

/// These two return null, or what went wrong. `options` may be null.
WASMSCOPE_HOOK(const char* wasmscope_start(const wasmscope_options* options), { return 0; })
/// Writes JSON for the Firefox Profiler and `wasmscope report`. If that fails, call it again with another path.
WASMSCOPE_HOOK(const char* wasmscope_stop(const char* path), { return 0; })

// NOLINTEND(modernize-use-using, readability-identifier-naming, misc-unused-parameters)

#ifdef __cplusplus
}

namespace wasmscope {

/// Enters a function, and leaves it when the scope ends.
class Scope {
 public:
  explicit Scope(wasmscope_function function) : call_(wasmscope_enter(function)) {}
  ~Scope() { wasmscope_leave(call_); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// After a longjmp into this scope, or a pause.
  void resume() const { wasmscope_resume(call_); }

 private:
  wasmscope_token call_;
};

}  // namespace wasmscope
#endif

#ifdef WASMSCOPE_DISABLE
#pragma GCC diagnostic pop
#endif

#endif
