// An Emscripten library that supplies lua.wasm with wasmscope/hooks.h, from the `bridge` that index.ts passes.
// A hook with no text or callback in it is the core's export itself, so calling it never enters JavaScript.
const direct = `enter enter_sized seed leave resume poll pause_late stack_create stack_switch stack_destroy
  allocate free wants_memory heap_create heap_destroy set_overhead set_line_overhead set_memory_overhead wants_overhead
  rehearse line wants_lines`.split(/\s+/);
addToLibrary(Object.fromEntries(direct.map((name) => [`wasmscope_${name}`, `=Module.bridge.wasmscope_${name}`])));

addToLibrary({
  wasmscope_register_variant__deps: ['$UTF8ToString'],
  wasmscope_register_variant: (name, file, line, kind, variant) =>
    Module.bridge.register(UTF8ToString(name), UTF8ToString(file), line, kind, variant >>> 0),
  wasmscope_warn: (text) => Module.bridge.warn(UTF8ToString(text)),
  wasmscope_watch__deps: ['$wasmTable'],
  wasmscope_watch: (watcher, context) => Module.bridge.watch((mode) => wasmTable.get(watcher)(context, mode)),
  wasmscope_unwatch: () => Module.bridge.unwatch(),
});
