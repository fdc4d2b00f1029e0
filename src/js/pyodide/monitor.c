// The sys.monitoring callbacks, as a side module that shares Pyodide's memory. index.ts links it by hand: it gets
// STATE_BYTES for its statics and no stack, so no local may have its address taken.
//
// Exact mode follows every event. Sample mode reads Python's stack at each poll, and turns each event off where it
// occurs, but for those that mark the edges of Python's time: the outermost call, and calls of slow builtins.
#include <emscripten/em_macros.h>
#include <stdbool.h>
#include <stddef.h>

#include "cpython.h"
#include "wasmscope/hooks.h"

// The first fields of more of CPython's objects.
typedef struct {
  Object object;
  const void* definition;
} CFunction;
typedef struct {
  Object object;
  Object *owner, *name, *qualified_name;
  const void* definition;
} MethodDescriptor;
typedef struct {
  Object object, *back;
  const Activation* activation;
} FrameObject;

Object* PyErr_GetRaisedException(void);
void PyErr_SetRaisedException(Object* exception);
FrameObject* PyEval_GetFrame(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int lock);
int PyCode_Addr2Line(Object* code, int offset);
int PyUnstable_InterpreterFrame_GetLine(const Activation* activation);
long PyLong_AsLong(Object* number);
Object* PyObject_CallNoArgs(Object* callable);
unsigned long PyType_GetFlags(Object* type);
int PyUnstable_Code_GetExtra(Object* code, int index, void** extra);
int PyUnstable_Code_SetExtra(Object* code, int index, void* extra);

// From index.ts.
wasmscope_function describe_code(Object* code);
wasmscope_function describe_builtin(Object* callable, const void* key, bool is_listed);
void on_wake(void);
void on_rest(void);
double now_ms(void);

enum { state_bytes = 1 << 17, builtin_slots = 1 << 13, site_slots = 1 << 14 };

typedef struct {
  const void* key;  // a code object, or what builtin_key() gave
  bool is_code;
  wasmscope_function function;  // of a seeded frame
  wasmscope_token call;
  double start_ms;     // of a builtin, in sample mode
  uint32_t catch_ups;  // likewise: the state's count at its start
} Frame;

typedef struct {
  const void* key;
  wasmscope_function function;
} Builtin;

/// A call of time.sleep that has suspended its stack, as Pyodide's does where the engine can.
typedef struct {
  const Activation* activation;
  wasmscope_stack stack;  // a copy of its frames
} Sleeper;

/// In the order in which index.ts sets them.
enum {
  none,
  disable,
  missing,
  function_type,
  method_type,
  c_function_type,
  c_method_type,
  descriptor_type,
  type_type,
  code_type,
  init_shim,
  run_sync,
  restart_events,
  sleep_code,     // of Pyodide's time.sleep
  builtin_sleep,  // CPython's, which that replaces
  first_quick,
  known_objects = first_quick + 32
};

static struct {
  wasmscope_mode mode;
  bool has_lines;
  bool is_in_own_work;  // see CALLBACK
  Frame* frames;
  uint32_t depth, capacity;
  uint32_t caught_up_depth;  // as catch_up() left it
  Frame* displaced;          // the frames above `displaced_at` that it left, innermost first
  uint32_t displaced_count, displaced_capacity, displaced_at;
  uint32_t catch_ups;       // how many times it has run
  bool may_be_interrupted;  // Python has looked for signals since it last unwound a frame
  bool is_awake;            // some Python code is running
  Sleeper* sleepers;        // in the order in which they fell asleep
  uint32_t sleeper_count, sleeper_capacity;
  wasmscope_token sleep;        // while the latest sleeper has the time, or 0
  wasmscope_stack awake_stack;  // the one to go back to then
  Object* known[known_objects];
  int extra_index;
  void* extra;
  const Activation** live;  // Python's own stack, innermost first
  uint32_t live_capacity;
  uint32_t activation_word;  // see word_of_activation()
  double accounted_ms;       // the time of the latest poll, or of the latest event that explains a gap between polls
  uint32_t builtin_count;
  Builtin builtins[builtin_slots];
  unsigned char quick_calls[site_slots];  // in a row, by call site
} state;
_Static_assert(sizeof state <= state_bytes, "raise STATE_BYTES in index.ts");

static uint32_t hash(uintptr_t key, uint32_t slots) { return (key * 0x9e3779b1u >> 16) % slots; }

/// 0 until it has one. The id lives in the code object, so it goes when that does.
static inline wasmscope_function known_function_of(Object* code) {
  PyUnstable_Code_GetExtra(code, state.extra_index, &state.extra);
  return (uintptr_t)state.extra;
}

static wasmscope_function function_of_code(Object* code) {
  const wasmscope_function known = known_function_of(code);
  if (known) return known;
  const wasmscope_function function = describe_code(code);
  PyUnstable_Code_SetExtra(code, state.extra_index, (void*)(uintptr_t)function);
  return function;
}

/// The builtins that cProfile counts. Null for any other callable.
static const void* definition_of(Object* callable, Object* self) {
  if (callable->type == state.known[c_function_type] || callable->type == state.known[c_method_type]) {
    return ((CFunction*)callable)->definition;
  }
  const bool is_method = callable->type == state.known[descriptor_type] && self != state.known[missing];
  return is_method ? ((MethodDescriptor*)callable)->definition : NULL;
}

/// Null for a Python function. Classes, JavaScript functions and the like can be slow too, and go by their type.
static const void* builtin_key(Object* callable, Object* self) {
  if (callable->type == state.known[function_type] || callable->type == state.known[method_type]) return NULL;
  const void* definition = definition_of(callable, self);
  if (definition) return definition;
  return callable->type == state.known[type_type] ? callable : callable->type;
}

static wasmscope_function function_of_builtin(const void* key, Object* callable, Object* self) {
  uint32_t slot = hash((uintptr_t)key, builtin_slots);
  for (; state.builtins[slot].key; slot = (slot + 1) % builtin_slots) {
    if (state.builtins[slot].key == key) return state.builtins[slot].function;
  }
  const wasmscope_function function = describe_builtin(callable, key, definition_of(callable, self) != NULL);
  if (++state.builtin_count == builtin_slots / 2) {
    state.builtin_count = 0;
    __builtin_memset(state.builtins, 0, sizeof state.builtins);
  } else {
    state.builtins[slot] = (Builtin){key, function};
  }
  return function;
}

static void* doubled(void* array, uint32_t* capacity, size_t element_size) {
  *capacity = *capacity ? *capacity * 2 : 256;
  void* grown = PyMem_RawRealloc(array, *capacity * element_size);
  if (!grown) __builtin_trap();
  return grown;
}

static inline void push(const void* key, bool is_code, wasmscope_token call) {
  if (state.depth == state.capacity) state.frames = doubled(state.frames, &state.capacity, sizeof(Frame));
  Frame* frame = &state.frames[state.depth++];
  frame->key = key;
  frame->is_code = is_code;
  frame->call = call;
}

/// While no Python code runs, the time is the latest sleeper's.
static void begin_sleep(void) {
  if (state.sleeper_count == 0 || state.is_in_own_work) return;
  // An unlisted builtin is timed for its caller, and adds no call.
  const wasmscope_function wait = function_of_builtin(&state.sleep, state.known[none], state.known[missing]);
  state.awake_stack = wasmscope_stack_switch(state.sleepers[state.sleeper_count - 1].stack);
  state.sleep = wasmscope_enter_sized(wait, UINT32_MAX);
}

static void end_sleep(void) {
  if (!state.sleep) return;
  wasmscope_leave(state.sleep);
  wasmscope_stack_switch(state.awake_stack);
  state.sleep = 0;
}

static void wake(void) {
  end_sleep();
  state.is_awake = true;
  on_wake();
  state.accounted_ms = now_ms();
}

__attribute__((noinline)) static void rest(void) {
  if (!state.is_awake) return;
  state.is_awake = false;
  on_rest();
  begin_sleep();
}

static void leave_to(uint32_t depth) {
  if (depth < state.depth) wasmscope_leave(state.frames[depth].call);
  state.depth = depth;
}

/// Python stops running if no frame is left.
static void pop_to(uint32_t depth) {
  leave_to(depth);
  if (depth == 0) rest();
}

static inline bool is_shown(const Object* code) {
  return code && code->type == state.known[code_type] && code != state.known[init_shim];
}

/// 0 for a frame of the interpreter's own. An allocator calls this, perhaps without the interpreter's lock.
EMSCRIPTEN_KEEPALIVE wasmscope_function function_to_show(Object* code) {
  if (!is_shown(code)) return 0;
  const wasmscope_function known = known_function_of(code);
  if (known) return known;
  const int lock = PyGILState_Ensure();
  Object* const raised = PyErr_GetRaisedException();  // naming a function may clear it
  const wasmscope_function function = function_of_code(code);
  PyErr_SetRaisedException(raised);
  PyGILState_Release(lock);
  return function;
}

/// Where a thread's state has its innermost activation, which differs by version. 0 until Python has been seen to run.
EMSCRIPTEN_KEEPALIVE uint32_t word_of_activation(void) { return state.activation_word; }

static void find_word_of(const Activation* innermost) {
  enum { words_of_thread_header = 20 };
  const Activation* const* thread = PyThreadState_GetUnchecked();
  for (uint32_t word = 1; word < words_of_thread_header && state.activation_word == 0; word++) {
    if (thread[word] == innermost) state.activation_word = word;
  }
}

/// Null if no Python runs. PyEval_GetFrame makes an object, which a traceback might keep with its bytes unrecorded.
static const Activation* current_activation(void) {
  const Activation* const* thread = state.activation_word != 0 ? PyThreadState_GetUnchecked() : NULL;
  const Activation* activation = thread ? thread[state.activation_word] : NULL;
  if (activation && is_shown(code_of(activation)) && !is_in_prologue(activation)) return activation;
  const FrameObject* frame = PyEval_GetFrame();
  if (frame && state.activation_word == 0) find_word_of(frame->activation);
  return frame ? frame->activation : NULL;
}

/// Skips the interpreter's own. PyFrame_GetBack would too, but it makes an object for each frame.
static const Activation* caller_of(const Activation* activation) {
  while ((activation = activation->caller)) {
    if (is_shown(code_of(activation))) break;
  }
  return activation;
}

/// Returns how many are now in `state.live`.
static uint32_t read_stack(void) {
  uint32_t count = 0;
  for (const Activation* next = current_activation(); next; next = caller_of(next)) {
    if (count == state.live_capacity) state.live = doubled(state.live, &state.live_capacity, sizeof *state.live);
    state.live[count++] = next;
  }
  return count;
}

static void report_line(int line) { wasmscope_line(line > 0 ? line : 0); }

static void report_line_of(const Activation* activation) {
  if (state.has_lines) report_line(PyUnstable_InterpreterFrame_GetLine(activation));
}

static void seed(const void* code, wasmscope_function function) {
  push(code, true, wasmscope_seed(function));
  state.frames[state.depth - 1].function = function;
}

/// Makes our frames those of Python's stack, but for the innermost `skipped`.
__attribute__((noinline)) static void catch_up(uint32_t skipped) {
  state.catch_ups++;
  uint32_t unmatched = read_stack();
  if (unmatched == 0) return pop_to(state.caught_up_depth = 0);
  if (!state.is_awake) wake();
  uint32_t kept = 0;
  for (; kept < state.depth; kept++) {
    if (!state.frames[kept].is_code) continue;
    if (unmatched <= skipped || state.frames[kept].key != code_of(state.live[unmatched - 1])) break;
    unmatched--;
  }
  state.displaced_at = kept;
  state.displaced_count = 0;
  for (uint32_t depth = state.depth; depth > kept; depth--) {
    if (state.displaced_count == state.displaced_capacity) {
      state.displaced = doubled(state.displaced, &state.displaced_capacity, sizeof(Frame));
    }
    state.displaced[state.displaced_count++] = state.frames[depth - 1];
  }
  leave_to(kept);
  while (unmatched > skipped) {
    const Activation* activation = state.live[--unmatched];
    seed(code_of(activation), function_of_code(code_of(activation)));
    report_line_of(activation);
  }
  state.caught_up_depth = state.depth;
}

/// Polls, signal handlers and finalizers run in a new frame before Python reports its start, and catch_up() sees it.
static inline bool may_be_seeded(const Object* code) {
  return state.depth == state.caught_up_depth && state.frames[state.depth - 1].key == code;
}

// The callbacks, in the vectorcall convention. They return immortal objects, which need no new reference.
#define CALLBACK(name) EMSCRIPTEN_KEEPALIVE Object* name(Object* self, Object** args, size_t count, Object* keywords)

// Exact mode's have a twin each, for a Pyodide that is profiled too: the callback's use of it must not show there. A
// sleep begins only after that, as its time passes when no WebAssembly runs.
#define EXACT_CALLBACK(name)                            \
  CALLBACK(name);                                       \
  CALLBACK(hosted_##name) {                             \
    wasmscope_begin_own_work();                         \
    state.is_in_own_work = true;                        \
    Object* result = name(self, args, count, keywords); \
    state.is_in_own_work = false;                       \
    wasmscope_end_own_work();                           \
    return result;                                      \
  }                                                     \
  CALLBACK(name)

/// Whether this Pyodide's own functions are in the profile.
CALLBACK(probe) {
  const bool is_hosted = wasmscope_begin_own_work();
  wasmscope_end_own_work();
  return state.known[is_hosted ? disable : none];
}

EXACT_CALLBACK(exact_enter) {
  if (state.depth == 0 || may_be_seeded(args[0])) catch_up(1);
  push(args[0], true, wasmscope_enter(function_of_code(args[0])));
  return state.known[none];
}

/// A generator goes on in the middle of a line, for which Python has no event.
EXACT_CALLBACK(exact_enter_at_line) {
  exact_enter(self, args, count, keywords);
  report_line(PyCode_Addr2Line(args[0], PyLong_AsLong(args[1])));
  return state.known[none];
}

EXACT_CALLBACK(exact_line) {
  if (state.depth == 0) catch_up(0);
  if (state.depth != 0 && state.frames[state.depth - 1].key == args[0]) report_line(PyLong_AsLong(args[1]));
  return state.known[none];
}

EXACT_CALLBACK(exact_leave) {
  uint32_t depth = state.depth;
  while (depth > 0 && !state.frames[depth - 1].is_code) depth--;
  if (depth > 0 && state.frames[depth - 1].key == args[0]) pop_to(depth - 1);
  return state.known[none];
}

/// An interrupt may end a call whose start was never reported.
EXACT_CALLBACK(exact_unwind) {
  if (!state.may_be_interrupted) return exact_leave(self, args, count, keywords);
  state.may_be_interrupted = false;
  catch_up(1);
  if (state.depth == 0) rest();
  return state.known[none];
}

/// 0 unless it is a list, tuple, bytes, str or dict.
static uint32_t length_of(const Object* object) {
  enum { container_flags = 0x1f << 25 };
  return PyType_GetFlags(object->type) & container_flags ? ((const Container*)object)->length : 0;
}

/// Leaves our frames, and keeps a copy of Python's with the builtin time.sleep on top, as if that had been called.
static void add_sleeper(void) {
  leave_to(0);
  if (state.sleeper_count == state.sleeper_capacity) {
    state.sleepers = doubled(state.sleepers, &state.sleeper_capacity, sizeof(Sleeper));
  }
  const wasmscope_stack stack = wasmscope_stack_create();
  state.sleepers[state.sleeper_count++] = (Sleeper){current_activation(), stack};
  const wasmscope_stack previous = wasmscope_stack_switch(stack);
  for (uint32_t left = read_stack(); left > 0; left--) {
    wasmscope_seed(function_of_code(code_of(state.live[left - 1])));
    report_line_of(state.live[left - 1]);
  }
  Object* sleep = state.known[builtin_sleep];
  wasmscope_seed(function_of_builtin(builtin_key(sleep, NULL), sleep, NULL));
  wasmscope_stack_switch(previous);
}

/// There is none if the profile began during the sleep.
static void remove_sleeper(const Activation* activation) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < state.sleeper_count; index++) {
    const Sleeper sleeper = state.sleepers[index];
    if (sleeper.activation == activation) {
      wasmscope_stack_destroy(sleeper.stack);
    } else {
      state.sleepers[kept++] = sleeper;
    }
  }
  state.sleeper_count = kept;
}

static void enter_builtin(const void* key, Object** args, uint32_t size) {
  push(key, false, wasmscope_enter_sized(function_of_builtin(key, args[2], args[3]), size));
  if (args[2] != state.known[run_sync]) return;
  // It suspends this stack, and others run meanwhile. Its first event afterwards brings the frames back.
  if (args[0] == state.known[sleep_code]) add_sleeper();
  pop_to(0);
}

/// Returns the frame that it left, if any.
static const Frame* leave_builtin(Object** args) {
  const void* key = builtin_key(args[2], args[3]);
  if (state.depth == 0) catch_up(0);
  if (args[2] == state.known[run_sync]) remove_sleeper(current_activation());
  if (state.depth == 0 || state.frames[state.depth - 1].key != key) return NULL;
  pop_to(state.depth - 1);
  return &state.frames[state.depth];
}

EXACT_CALLBACK(exact_call) {
  const void* key = builtin_key(args[2], args[3]);
  if (!key) return state.known[none];
  if (state.depth == 0) catch_up(0);
  enter_builtin(key, args, length_of(args[3]));
  return state.known[none];
}

EXACT_CALLBACK(exact_return) {
  leave_builtin(args);
  return state.known[none];
}

static bool is_outermost(void) {
  const Activation* innermost = current_activation();
  return !innermost || !caller_of(innermost);
}

CALLBACK(sample_enter) {
  if (state.depth != 0 && !is_outermost()) return state.known[disable];
  catch_up(0);
  return state.known[none];
}

static bool leave_outermost(void) {
  if (!is_outermost()) return false;
  pop_to(0);
  return true;
}

CALLBACK(sample_leave) { return state.known[leave_outermost() ? none : disable]; }

/// This event cannot be turned off.
CALLBACK(sample_unwind) {
  leave_outermost();
  return state.known[none];
}

static unsigned char* quick_calls_at(Object** args) {
  return &state.quick_calls[hash((uintptr_t)args[0] + PyLong_AsLong(args[1]) * 2053, site_slots)];
}

static bool is_always_quick(const Object* callable) {
  for (int index = first_quick; index < known_objects; index++) {
    if (state.known[index] == callable) return true;
  }
  return false;
}

CALLBACK(sample_call) {
  enum { trusted_after = 8 };
  const void* key = builtin_key(args[2], args[3]);
  if (!key || is_always_quick(args[2])) return state.known[disable];
  unsigned char* quick_calls = quick_calls_at(args);
  if (++*quick_calls > trusted_after && args[2] != state.known[run_sync]) {
    *quick_calls = 0;
    return state.known[disable];
  }
  catch_up(0);
  enter_builtin(key, args, length_of(args[3]));
  if (state.depth == 0) return state.known[none];
  state.frames[state.depth - 1].start_ms = now_ms();
  state.frames[state.depth - 1].catch_ups = state.catch_ups;
  return state.known[none];
}

/// A tick goes to the frames that were seen last. If a builtin's callers stayed, they would get the time of whatever
/// runs between its return and the next poll, so the frames of the last poll are put back.
static void undo_catch_up(void) {
  if (state.displaced_at == 0) return;
  leave_to(state.displaced_at);
  while (state.displaced_count > 0) {
    const Frame* frame = &state.displaced[--state.displaced_count];
    if (!frame->is_code) break;
    seed(frame->key, frame->function);
  }
}

CALLBACK(sample_return) {
  const double slow_ms = 0.003;  // several times what watching a call costs
  const double long_ms = 1;      // after this, the last poll says little about what runs next
  const double end_ms = now_ms();
  const Frame* top = state.depth != 0 ? &state.frames[state.depth - 1] : NULL;
  const bool is_undisturbed = top && !top->is_code && top->catch_ups == state.catch_ups;
  // Frames that a poll found above the builtin's have returned by now.
  if (!is_undisturbed) catch_up(0);
  const Frame* frame = leave_builtin(args);
  if (!frame) return state.known[none];
  const double duration_ms = end_ms - frame->start_ms;
  if (duration_ms >= slow_ms) *quick_calls_at(args) = 0;
  if (duration_ms >= long_ms) {
    state.accounted_ms = end_ms;
  } else {
    state.accounted_ms += duration_ms;
    if (is_undisturbed) undo_catch_up();
  }
  return state.known[none];
}

EMSCRIPTEN_KEEPALIVE void set_known(int index, Object* object) { state.known[index] = object; }

EMSCRIPTEN_KEEPALIVE void start(wasmscope_mode mode, int extra_index) {
  state.mode = mode;
  state.has_lines = wasmscope_wants_lines();
  state.extra_index = extra_index;
  __builtin_memset(state.quick_calls, 0, sizeof state.quick_calls);
  catch_up(0);
}

/// A long gap between two polls may be a builtin that has turned slow at a site that is no longer watched.
static void watch_again_after_stall(void) {
  const double stall_ms = 25;
  const double since_ms = state.accounted_ms;
  state.accounted_ms = now_ms();
  if (state.accounted_ms - since_ms >= stall_ms) PyObject_CallNoArgs(state.known[restart_events]);
}

/// Python has checked for signals this often. Returns how many more checks may pass.
EMSCRIPTEN_KEEPALIVE uint32_t poll(uint32_t checks) {
  enum { steps_per_check = 4 };
  state.may_be_interrupted = true;
  if (state.mode == WASMSCOPE_SAMPLE || state.depth == 0) catch_up(0);
  if (state.mode == WASMSCOPE_EXACT) return wasmscope_poll(checks * steps_per_check) / steps_per_check;
  watch_again_after_stall();
  // These polls are most of sample mode's cost, and half of those asked for still come twice an interval.
  return 2 * wasmscope_poll(checks * steps_per_check) / steps_per_check;
}

/// For when Python may have stopped without an event.
EMSCRIPTEN_KEEPALIVE void settle(bool is_last) {
  if (is_last) {
    end_sleep();
    while (state.sleeper_count > 0) wasmscope_stack_destroy(state.sleepers[--state.sleeper_count].stack);
  }
  const bool has_stopped = current_activation() == NULL;
  if (state.depth != 0 && has_stopped) wasmscope_pause_late();
  if (has_stopped || is_last) pop_to(0);
  if (!state.is_awake && !state.sleep) begin_sleep();
}
