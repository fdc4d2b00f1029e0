// wasmscope/hooks.h, but for starting and stopping, which need a file format: see recording.cpp.
#include "capi/passing_on.hpp"
#include "capi/tracker.hpp"

// Emscripten exports these, for JavaScript and for other instances to call.
#ifdef __EMSCRIPTEN__
#include <emscripten/em_macros.h>
#define WASMSCOPE_EXPORT EMSCRIPTEN_KEEPALIVE
#else
#define WASMSCOPE_EXPORT
#endif

namespace wasmscope {
namespace {

// Plain pointers, never freed at exit: a static destructor of the embedder's may still call a hook.
Recorder* bound_recorder = nullptr;
Tracker* live_tracker = nullptr;

[[gnu::noinline]] Tracker& make_tracker() { return *(live_tracker = new Tracker(hooked_recorder())); }

[[gnu::always_inline]] inline Tracker& tracker() { return live_tracker != nullptr ? *live_tracker : make_tracker(); }

/// A call that may return to wasmscope_enter would make it save registers, so it jumps here instead.
[[gnu::noinline]] wasmscope_token enter_first(wasmscope_function function) { return tracker().enter(function); }

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

wasmscope_function register_here(const char* name, const char* file, uint32_t line, wasmscope_kind kind,
                                 uint32_t variant) {
  return tracker().add({.name = or_empty(name),
                        .raw_name = or_empty(name),
                        .module = or_empty(file),
                        .file = or_empty(file),
                        .line = line != 0 ? std::optional(line) : std::nullopt,
                        .kind = kind == WASMSCOPE_SCRIPT ? FunctionKind::script : FunctionKind::builtin},
                       kind != WASMSCOPE_UNLISTED, variant);
}

uint32_t public_flags(InstrumentationFlags flags) {
  return (flags != 0 ? WASMSCOPE_SHOWN : 0) | ((flags & instrument::traced) != 0 ? WASMSCOPE_TRACED : 0);
}

}  // namespace

void bind_hooks_to(Recorder* recorder) {
  delete std::exchange(live_tracker, nullptr);
  bound_recorder = recorder;
}

Recorder& hooked_recorder() {
#ifdef __EMSCRIPTEN__
  constexpr Trigger trigger = Trigger::none;
#else
  constexpr Trigger trigger = Trigger::timer_thread;
#endif
  if (bound_recorder != nullptr) return *bound_recorder;
  static auto* const own = new Recorder(system_clock(), trigger);
  return *own;
}

}  // namespace wasmscope

using wasmscope::live_tracker;
using wasmscope::OverheadTally;
using wasmscope::tracker;

wasmscope_function wasmscope_register_variant(const char* name, const char* file, uint32_t line, wasmscope_kind kind,
                                              uint32_t variant) {
  WASMSCOPE_HERE_OR_THERE(wasmscope::register_here(name, file, line, kind, variant), name, file, line, kind, variant);
}

wasmscope_function wasmscope_register(const char* name, const char* file, uint32_t line, wasmscope_kind kind) {
  return wasmscope_register_variant(name, file, line, kind, 0);
}

WASMSCOPE_EXPORT uint32_t wasmscope_flags(wasmscope_function function) {
  WASMSCOPE_HERE_OR_THERE(wasmscope::public_flags(tracker().flags(function)), function);
}

WASMSCOPE_EXPORT void wasmscope_set_overhead(wasmscope_function function, double call_ns, double step_ns) {
  WASMSCOPE_HERE_OR_THERE((tracker().set_cost(function, OverheadTally::call, call_ns),
                           tracker().set_cost(function, OverheadTally::polled_step, step_ns)),
                          function, call_ns, step_ns);
}
WASMSCOPE_EXPORT void wasmscope_set_line_overhead(wasmscope_function function, double line_ns) {
  WASMSCOPE_HERE_OR_THERE(tracker().set_cost(function, OverheadTally::line, line_ns), function, line_ns);
}
WASMSCOPE_EXPORT void wasmscope_set_memory_overhead(wasmscope_function function, double block_ns, double step_ns) {
  WASMSCOPE_HERE_OR_THERE((tracker().set_cost(function, OverheadTally::block, block_ns),
                           tracker().set_cost(function, OverheadTally::memory_step, step_ns)),
                          function, block_ns, step_ns);
}
WASMSCOPE_EXPORT int wasmscope_wants_overhead() { WASMSCOPE_HERE_OR_THERE(tracker().was_hosted() ? 0 : 1); }
WASMSCOPE_EXPORT void wasmscope_rehearse(int on) { WASMSCOPE_HERE_OR_THERE(tracker().rehearse(on != 0), on); }

WASMSCOPE_EXPORT wasmscope_token wasmscope_enter(wasmscope_function function) {
  WASMSCOPE_HERE_OR_THERE(live_tracker != nullptr ? live_tracker->enter(function) : wasmscope::enter_first(function),
                          function);
}
WASMSCOPE_EXPORT wasmscope_token wasmscope_enter_sized(wasmscope_function function, uint32_t size) {
  WASMSCOPE_HERE_OR_THERE(tracker().enter_sized(function, size), function, size);
}
WASMSCOPE_EXPORT wasmscope_token wasmscope_seed(wasmscope_function function) {
  WASMSCOPE_HERE_OR_THERE(tracker().seed(function), function);
}
WASMSCOPE_EXPORT void wasmscope_leave(wasmscope_token call) {
  WASMSCOPE_HERE_OR_THERE(live_tracker != nullptr ? live_tracker->leave(call) : void(), call);
}
WASMSCOPE_EXPORT void wasmscope_resume(wasmscope_token call) { WASMSCOPE_HERE_OR_THERE(tracker().resume(call), call); }
WASMSCOPE_EXPORT uint32_t wasmscope_poll(uint32_t steps) { WASMSCOPE_HERE_OR_THERE(tracker().poll(steps), steps); }
WASMSCOPE_EXPORT int wasmscope_wants_lines() { WASMSCOPE_HERE_OR_THERE(tracker().wants_lines() ? 1 : 0); }
WASMSCOPE_EXPORT void wasmscope_line(uint32_t line) { WASMSCOPE_HERE_OR_THERE(tracker().reach_line(line), line); }
WASMSCOPE_EXPORT int wasmscope_begin_own_work() { WASMSCOPE_HERE_OR_THERE(tracker().begin_own_work() ? 1 : 0); }
WASMSCOPE_EXPORT void wasmscope_end_own_work() { WASMSCOPE_HERE_OR_THERE(tracker().end_own_work()); }
WASMSCOPE_EXPORT void wasmscope_pause() { WASMSCOPE_HERE_OR_THERE(tracker().pause()); }
WASMSCOPE_EXPORT void wasmscope_pause_late() { WASMSCOPE_HERE_OR_THERE(tracker().pause_late()); }

WASMSCOPE_EXPORT wasmscope_stack wasmscope_stack_create() { WASMSCOPE_HERE_OR_THERE(tracker().create_stack()); }
WASMSCOPE_EXPORT wasmscope_stack wasmscope_stack_switch(wasmscope_stack stack) {
  WASMSCOPE_HERE_OR_THERE(tracker().switch_stack(stack), stack);
}
WASMSCOPE_EXPORT void wasmscope_stack_destroy(wasmscope_stack stack) {
  WASMSCOPE_HERE_OR_THERE(tracker().destroy_stack(stack), stack);
}

WASMSCOPE_EXPORT int wasmscope_wants_memory() { WASMSCOPE_HERE_OR_THERE(tracker().wants_memory() ? 1 : 0); }
WASMSCOPE_EXPORT wasmscope_heap wasmscope_heap_create() { WASMSCOPE_HERE_OR_THERE(tracker().create_heap()); }
WASMSCOPE_EXPORT void wasmscope_heap_destroy(wasmscope_heap heap) {
  WASMSCOPE_HERE_OR_THERE(tracker().destroy_heap(heap), heap);
}
WASMSCOPE_EXPORT void wasmscope_allocate(wasmscope_heap heap, const void* block, size_t size) {
  WASMSCOPE_HERE_OR_THERE(tracker().allocate(heap, reinterpret_cast<std::uintptr_t>(block), size), heap, block, size);
}
WASMSCOPE_EXPORT void wasmscope_free(wasmscope_heap heap, const void* block) {
  WASMSCOPE_HERE_OR_THERE(tracker().free(heap, reinterpret_cast<std::uintptr_t>(block)), heap, block);
}
WASMSCOPE_EXPORT wasmscope_path wasmscope_callee_path(wasmscope_path caller, wasmscope_function function) {
  WASMSCOPE_HERE_OR_THERE(tracker().callee_path(caller, function), caller, function);
}
WASMSCOPE_EXPORT void wasmscope_allocate_at(wasmscope_path path, wasmscope_heap heap, const void* block, size_t size) {
  WASMSCOPE_HERE_OR_THERE(tracker().allocate_at(path, heap, reinterpret_cast<std::uintptr_t>(block), size), path, heap,
                          block, size);
}
WASMSCOPE_EXPORT void wasmscope_memory_steps(uint32_t steps) {
  WASMSCOPE_HERE_OR_THERE(tracker().count_memory_steps(steps), steps);
}
void wasmscope_no_memory(const char* reason) {
  WASMSCOPE_HERE_OR_THERE(tracker().deny_memory(wasmscope::or_empty(reason)), reason);
}

void wasmscope_mark(const char* name) {
  WASMSCOPE_HERE_OR_THERE(wasmscope::hooked_recorder().mark(wasmscope::or_empty(name)), name);
}
void wasmscope_warn(const char* text) {
  WASMSCOPE_HERE_OR_THERE(wasmscope::hooked_recorder().warn(wasmscope::or_empty(text)), text);
}

void wasmscope_watch(wasmscope_watcher watcher, void* context) {
  WASMSCOPE_HERE_OR_THERE(tracker().watch(watcher, context), watcher, context);
}
void wasmscope_unwatch(wasmscope_watcher watcher, void* context) {
  WASMSCOPE_HERE_OR_THERE(tracker().unwatch(watcher, context), watcher, context);
}
