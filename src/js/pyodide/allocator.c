// Python's allocator hooks, as a side module that shares Pyodide's memory. Like monitor.c it has no stack, so no local
// may have its address taken. A block goes to the call that monitor.c has entered last or, in sample mode, to the
// stack that is read for it.
#include <emscripten/em_macros.h>
#include <stdbool.h>
#include <stddef.h>

#include "allocating_stack.h"
#include "cpython.h"
#include "wasmscope/hooks.h"

typedef Object* (*Callback)(Object* callable, Object** args, size_t count, Object* keywords);
typedef struct {
  Object object;
  const struct {
    const char* name;
    Callback function;
  }* definition;
} Callable;

/// PyMemAllocatorEx.
typedef struct {
  void* context;
  void* (*malloc)(void* context, size_t size);
  void* (*calloc)(void* context, size_t count, size_t size);
  void* (*realloc)(void* context, void* block, size_t size);
  void (*free)(void* context, void* block);
} Allocator;
typedef int (*Tracer)(Object* object, int event, void* context);

void PyMem_GetAllocator(int domain, Allocator* allocator);
void PyMem_SetAllocator(int domain, Allocator* allocator);
Tracer PyRefTracer_GetTracer(void** context);
int PyRefTracer_SetTracer(Tracer tracer, void* context);

enum { raw_domain, buffer_domain, object_domain, domain_count };
/// The commonest of the types whose dead objects Python keeps for the next, in the order in which memory.ts sets them.
enum { int_type, float_type, tuple_type, list_type, dict_type, type_count };

enum { young_slots = 32 };
/// What the hooks' parts cost against each other, as fitted to the times of a dozen kinds of script. calibration.ts
/// measures what one step takes.
enum { steps_per_event = 18, steps_per_reading = 9, steps_per_level = 1, steps_per_new_level = 80 };

static struct {
  Allocator ours, found;
  Allocator wrapped[domain_count];
  Tracer our_tracer, wrapped_tracer;
  void *tracer_context, *found_context;
  const Type* types[type_count];
  wasmscope_heap heap;
  bool is_on;
  bool reads_stack;
  uint32_t nesting;  // inside an allocator, which may call another, or a callback of ours
  bool is_reached;   // by the latest request

  // The latest block is reported only at the next event, which may show that it was made for the profiler.
  void* latest;
  size_t latest_size;
  bool is_latest_a_buffer;
  void* untracked;  // the latest block, until it is freed or an extension tells tracemalloc of it
  void* released;   // by its object's death, until anything is allocated

  // Objects from free lists. Most die before the next call or return, and those need no report at all.
  uint32_t young_in_use;  // a bit for each slot
  struct {
    void* block;
    size_t size;
  } young[young_slots];

  uint32_t untold_steps;
  double told_steps;
} state;
_Static_assert(sizeof state + sizeof stack <= 4096, "raise STATE_BYTES in memory.ts");

/// The time of the steps so far goes to the frames that monitor.c has entered, so this comes before it changes those.
static void tell_steps(void) {
  if (state.untold_steps == 0) return;
  const uint32_t steps = state.untold_steps + steps_per_event;
  state.untold_steps = 0;
  state.told_steps += steps;
  wasmscope_memory_steps(steps);
}

static inline void spend(uint32_t steps) {
  enum { most_untold = 1 << 10 };
  if ((state.untold_steps += steps) > most_untold) tell_steps();
}

static inline void report(void* block, size_t size) {
  spend(steps_per_event);
  if (!state.reads_stack) return wasmscope_allocate(state.heap, block, size);
  wasmscope_allocate_at(stack.path, state.heap, block, size);
}

static inline void report_free(void* block) {
  spend(steps_per_event);
  wasmscope_free(state.heap, block);
}

static inline void report_latest(void) {
  if (state.latest) report(state.latest, state.latest_size);
  state.latest = NULL;
}

/// A block may also be in this slot's neighbour, or two numbers of one loop that collide would be reported at each
/// turn.
static inline uint32_t young_slot(const void* block) { return (uintptr_t)block / 8 % young_slots; }

static void report_young(uint32_t slots) {
  for (slots &= state.young_in_use; slots != 0; slots &= slots - 1) {
    const int slot = __builtin_ctz(slots);
    state.young_in_use &= ~(1u << slot);
    report_free(state.young[slot].block);  // in case its last user died untold
    report(state.young[slot].block, state.young[slot].size);
  }
}

static inline bool forget_young_in(uint32_t slot, const void* block) {
  const uint32_t bit = 1u << slot;
  if ((state.young_in_use & bit) == 0 || state.young[slot].block != block) return false;
  state.young_in_use &= ~bit;
  return true;
}

static inline bool forget_young(const void* block) {
  return forget_young_in(young_slot(block), block) || forget_young_in(young_slot(block) ^ 1, block);
}

__attribute__((noinline)) static void change_stack(const Activation* innermost, uint32_t intact) {
  report_latest();
  report_young(~0u);
  state.nesting++;
  const uint32_t new_levels = move_stack_to(innermost, intact);
  spend(new_levels * steps_per_new_level);
  state.nesting--;
}

static inline void follow_stack(void) {
  if (!state.reads_stack || state.nesting != 0) return;
  const Activation* innermost = innermost_activation();
  // Beyond some depth the reading takes so much longer than the program's work that no estimate will do.
  const bool is_deep = stack.depth > 48;
  if (is_deep) wasmscope_begin_own_work();
  const uint32_t intact = intact_levels();
  if (is_deep) wasmscope_end_own_work();
  spend(steps_per_reading + (is_deep ? steps_per_event : intact * steps_per_level));
  if (!is_stack_at(innermost, intact)) change_stack(innermost, intact);
}

/// Empties this slot or its neighbour, and returns which.
__attribute__((noinline)) static uint32_t make_room(uint32_t slot, const void* block) {
  forget_young(block);  // Python does not tell of every death
  if (state.young_in_use & 1u << slot) slot ^= 1;
  if (state.young_in_use & 1u << slot) {
    report_latest();
    report_young(1u << slot);
  }
  return slot;
}

static inline void note_young(void* block, size_t size) {
  follow_stack();
  state.released = NULL;
  if (state.nesting != 0 || !state.is_on) return;
  uint32_t slot = young_slot(block);
  if (state.young_in_use & 3u << (slot & ~1u)) slot = make_room(slot, block);
  state.young[slot].block = block;
  state.young[slot].size = size;
  state.young_in_use |= 1u << slot;
}

/// Where Pyodide's `malloc` is profiled too, a block counts once only if it is reported before the next is made.
static inline void prepare_for_block(void) {
  spend(steps_per_event);
  report_latest();
  follow_stack();
}

static inline void begin_request(void) {
  prepare_for_block();
  state.nesting++;
}

static inline void* note_block(const Allocator* from, void* block, size_t size) {
  state.released = NULL;
  if (state.nesting != 0 || !state.is_on || !block) return block;
  report_latest();
  state.latest = state.untracked = block;
  state.latest_size = size;
  state.is_latest_a_buffer = from == &state.wrapped[buffer_domain];
  return block;
}

static inline void note_free(void* block) {
  if (!state.is_on || !block || block == state.released) return;
  state.released = block;
  if (block == state.untracked) state.untracked = NULL;
  if (forget_young(block)) return;
  report_latest();
  report_free(block);
}

EMSCRIPTEN_KEEPALIVE void* hooked_malloc(const Allocator* wrapped, size_t size) {
  state.is_reached = true;
  begin_request();
  void* block = wrapped->malloc(wrapped->context, size);
  state.nesting--;
  return note_block(wrapped, block, size);
}

EMSCRIPTEN_KEEPALIVE void* hooked_calloc(const Allocator* wrapped, size_t count, size_t size) {
  begin_request();
  void* block = wrapped->calloc(wrapped->context, count, size);
  state.nesting--;
  return note_block(wrapped, block, count * size);
}

EMSCRIPTEN_KEEPALIVE void* hooked_realloc(const Allocator* wrapped, void* old, size_t size) {
  begin_request();
  void* block = wrapped->realloc(wrapped->context, old, size);
  state.nesting--;
  if (block) note_free(old);
  return note_block(wrapped, block, size);
}

EMSCRIPTEN_KEEPALIVE void hooked_free(const Allocator* wrapped, void* block) {
  spend(steps_per_event);
  note_free(block);
  wrapped->free(wrapped->context, block);
}

/// An object that waits on a free list is no leak, and the next one in its block is another function's.
EMSCRIPTEN_KEEPALIVE int hooked_object(Object* object, int event, void* context) {
  enum { created, destroyed, collector_header = 8, small_int = 16 };
  const Type* const type = object ? (const Type*)object->type : NULL;
  spend(steps_per_event);
  int kind = 0;
  while (kind < type_count && state.types[kind] != type) kind++;
  if (kind < type_count && event <= destroyed) {
    const size_t header = kind >= tuple_type ? collector_header : 0;
    void* const block = (char*)object - header;
    if (event == destroyed) {
      note_free(block);
    } else if (block != state.latest) {
      const size_t items = kind == tuple_type ? ((Container*)object)->length * type->item_size : 0;
      note_young(block, kind == int_type ? small_int : header + type->basic_size + items);
    }
  }
  return state.wrapped_tracer ? state.wrapped_tracer(object, event, state.tracer_context) : 0;
}

#include "extension_allocators.h"

static bool points_to(const Object* code, const void* block) {
  enum { words_of_code_header = 32 };
  for (int word = 0; word < words_of_code_header; word++) {
    if (((const void* const*)code)[word] == block) return true;
  }
  return false;
}

/// Stands before each of monitor.c's callbacks. For those, sys.monitoring makes a number of the place in the code, and
/// gives each code object a table when it first runs. Neither is the program's.
EMSCRIPTEN_KEEPALIVE Object* hooked_callback(Object* callable, Object** args, size_t count, Object* keywords) {
  if (state.latest == args[1] || (state.latest && state.is_latest_a_buffer && points_to(args[0], state.latest))) {
    state.latest = NULL;
  }
  report_latest();
  // A line's or a place's number that is too large to be shared dies right after this.
  if (forget_young(args[1])) state.released = args[1];
  if (state.young_in_use != 0) report_young(~0u);
  tell_steps();
  state.nesting++;
  Object* result = ((Callable*)callable)->definition->function(callable, args, count, keywords);
  state.nesting--;
  return result;
}

/// Whether Python's requests in this domain pass through us. Another tool may have put its own hooks before or instead.
static bool is_hooked(int domain) {
  PyMem_GetAllocator(domain, &state.found);
  state.is_reached = false;
  void* block = state.found.malloc(state.found.context, 1);
  state.found.free(state.found.context, block);
  return state.is_reached;
}

EMSCRIPTEN_KEEPALIVE void set_type(int index, const Type* type) { state.types[index] = type; }

/// Takes the hooks above, as Python's function pointers.
EMSCRIPTEN_KEEPALIVE void set_hooks(void* malloc, void* calloc, void* realloc, void* free, Tracer tracer) {
  state.ours = (Allocator){NULL, malloc, calloc, realloc, free};
  state.our_tracer = tracer;
}

/// Around monitor.c's other calls into Python.
EMSCRIPTEN_KEEPALIVE void nest(int levels) {
  tell_steps();
  state.nesting += levels;
}

/// Since the start.
EMSCRIPTEN_KEEPALIVE double steps(void) { return state.told_steps + state.untold_steps; }

/// `code_type` is null if monitor.c follows every call.
EMSCRIPTEN_KEEPALIVE void start(wasmscope_heap heap, const Object* code_type) {
  for (int domain = 0; domain < domain_count; domain++) {
    if (is_hooked(domain)) continue;
    PyMem_GetAllocator(domain, state.ours.context = &state.wrapped[domain]);
    PyMem_SetAllocator(domain, &state.ours);
  }
  const Tracer tracer = PyRefTracer_GetTracer(&state.found_context);
  if (tracer != state.our_tracer) {
    state.wrapped_tracer = tracer;
    state.tracer_context = state.found_context;
    PyRefTracer_SetTracer(state.our_tracer, NULL);
  }
  state.heap = heap;
  state.released = state.untracked = NULL;
  state.told_steps = state.untold_steps = 0;
  state.is_on = true;
  state.reads_stack = code_type != NULL;
  if (!state.reads_stack) return;
  stack.code_type = code_type;
  stack.depth = stack.path = 0;
}

/// Returns whether the hooks were still there. Those that another tool calls stay, and do nothing.
EMSCRIPTEN_KEEPALIVE bool stop(void) {
  report_latest();
  report_young(~0u);
  tell_steps();
  state.is_on = state.reads_stack = false;
  const bool was_hooked = is_hooked(object_domain);
  for (int domain = 0; domain < domain_count; domain++) {
    PyMem_GetAllocator(domain, &state.found);
    if (state.found.context == &state.wrapped[domain]) PyMem_SetAllocator(domain, &state.wrapped[domain]);
  }
  if (PyRefTracer_GetTracer(&state.found_context) == state.our_tracer) {
    PyRefTracer_SetTracer(state.wrapped_tracer, state.tracer_context);
  }
  return was_hooked;
}
