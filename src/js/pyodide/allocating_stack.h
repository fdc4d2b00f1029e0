// Python's stack as of its latest allocation, for sample mode, which does not follow calls. It is not entered in the
// profile, since a tick goes to the frames that were seen last, and those that allocate would get too many.
#pragma once

#include "cpython.h"
#include "wasmscope/hooks.h"

// An extension may allocate while it has released the interpreter's lock.
const Activation* const* PyGILState_GetThisThreadState(void);

// From monitor.c.
uint32_t word_of_activation(void);
wasmscope_function function_to_show(const Object* code);

/// An activation's code and its caller, read in one load.
typedef uint64_t __attribute__((aligned(4), may_alias)) Head;

typedef struct {
  Head head;
  const Activation* activation;
  wasmscope_path path;
} Level;

enum { hint_slots = 512 };

static struct {
  const Object* code_type;
  uint32_t word;  // of the thread's state, which holds its innermost activation
  Level* levels;  // outermost first
  uint32_t depth, capacity;
  wasmscope_path path;         // of the innermost level
  uint16_t hints[hint_slots];  // by an activation's address, the level that it may be
} stack;

/// As in tracemalloc, what a call makes in its prologue is its caller's.
static inline const Activation* innermost_activation(void) {
  if (stack.word == 0 && (stack.word = word_of_activation()) == 0) return NULL;
  const Activation* const* thread = PyThreadState_GetUnchecked();
  if (!thread) thread = PyGILState_GetThisThreadState();
  const Activation* innermost = thread ? thread[stack.word] : NULL;
  const Object* code = innermost ? code_of(innermost) : NULL;
  return code && code->type == stack.code_type && is_in_prologue(innermost) ? innermost->caller : innermost;
}

static inline uint64_t change_at(const Level* level) { return level->head ^ *(const Head*)level->activation; }

/// How many of the outer levels are in memory as they were, though their calls may have ended. Unlike a walk's, these
/// loads do not wait for each other. A dead code object's address cannot mislead this: making the next one there is an
/// allocation under another stack.
static inline uint32_t intact_levels(void) {
  const Level *level = stack.levels, *const end = level + stack.depth;
  while (end - level >= 4 && !(change_at(level) | change_at(level + 1) | change_at(level + 2) | change_at(level + 3))) {
    level += 4;
  }
  while (level != end && !change_at(level)) level++;
  return level - stack.levels;
}

static inline bool is_stack_at(const Activation* innermost, uint32_t intact) {
  return intact == stack.depth && innermost == (intact != 0 ? stack.levels[intact - 1].activation : NULL);
}

static inline uint16_t* hint_for(const Activation* activation) {
  return &stack.hints[((uintptr_t)activation * 0x9e3779b1u >> 16) % hint_slots];
}

/// This calls Python's allocators. Returns how many levels are new.
static uint32_t move_stack_to(const Activation* innermost, uint32_t intact) {
  uint32_t added = 0, kept = 0;
  for (const Activation* next = innermost; next && kept == 0; next = next->caller) {
    const uint32_t index = *hint_for(next);
    if (index < intact && stack.levels[index].activation == next) {
      kept = index + 1;
    } else {
      added++;
    }
  }
  stack.depth = kept + added;
  if (stack.depth > stack.capacity) {
    stack.capacity = 2 * stack.depth;
    stack.levels = PyMem_RawRealloc(stack.levels, stack.capacity * sizeof(Level));
    if (!stack.levels) __builtin_trap();
  }
  for (uint32_t index = stack.depth; index-- > kept; innermost = innermost->caller) {
    stack.levels[index] = (Level){*(const Head*)innermost, innermost, 0};
    *hint_for(innermost) = index;
  }

  stack.path = kept != 0 ? stack.levels[kept - 1].path : 0;
  for (Level* level = stack.levels + kept; level < stack.levels + stack.depth; level++) {
    const wasmscope_function function = function_to_show(code_of(level->activation));
    if (function) stack.path = wasmscope_callee_path(stack.path, function);
    level->path = stack.path;
  }
  return added;
}
