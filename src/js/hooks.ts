// wasmscope/hooks.h for JavaScript, and for other WebAssembly instances.
import { callback, check, checkOptions, oneOf, type Rule, type Rules, text } from './checks.js';

/** In the order of `wasmscope_kind` and `wasmscope_mode`. */
export const KINDS = ['script', 'builtin', 'unlisted'] as const;
export const MODES = ['off', 'exact', 'sample'] as const;

export type Watcher = (mode: (typeof MODES)[number]) => void;

export interface FunctionOptions {
  file?: string;
  line?: number;
  /** A `'builtin'` cannot poll, so it is timed. So is an `'unlisted'` one, whose time goes to its caller. */
  kind?: (typeof KINDS)[number];
  /** Keeps apart functions that are otherwise alike. */
  variant?: number;
}

/** These are the core's own exports, so an instance that imports one calls it without entering JavaScript. */
export interface WasmHooks {
  flags(id: number): number;
  setOverhead(id: number, callNs: number, stepNs: number): void;
  setLineOverhead(id: number, lineNs: number): void;
  setMemoryOverhead(id: number, blockNs: number, stepNs: number): void;
  wantsOverhead(): 0 | 1;
  rehearse(isOn: boolean): void;
  enter(id: number): bigint;
  enterSized(id: number, size: number): bigint;
  seed(id: number): bigint;
  leave(call: bigint): void;
  resume(call: bigint): void;
  poll(steps: number): number;
  line(line: number): void;
  wantsLines(): 0 | 1;
  beginOwnWork(): 0 | 1;
  endOwnWork(): void;
  pause(): void;
  pauseLate(): void;
  createStack(): number;
  switchStack(stack: number): number;
  destroyStack(stack: number): void;
  /** An address is any 32-bit number but 0 that is unique among the heap's live blocks. Heap 0 always exists. */
  allocate(heap: number, address: number, size: number): void;
  free(heap: number, address: number): void;
  calleePath(caller: number, id: number): number;
  allocateAt(path: number, heap: number, address: number, size: number): void;
  memorySteps(steps: number): void;
  wantsMemory(): 0 | 1;
  createHeap(): number;
  destroyHeap(heap: number): void;
}

/** Each does what its namesake in wasmscope/hooks.h does. */
export interface Hooks extends WasmHooks {
  register(name: string, options?: FunctionOptions): number;
  mark(name: string): void;
  warn(text: string): void;
  noMemory(reason: string): void;
  /** JavaScript has only this one: brackets each stay in the interpreter, so that a stuck worker keeps its time. */
  setRunning(isRunning: boolean): void;
  /** Returns a function that ends the watch. */
  watch(watcher: Watcher): () => void;
}

export interface CoreHooks {
  registerFunction(name: string, file: string, line: number, kind: number, variant: number): number;
  addWarning(text: string): void;
  denyMemory(reason: string): void;
  watchProfiles(watcher: (mode: number) => void): void;
  /** Not the core's own: the Reporter puts it there. */
  setRunning?(isRunning: boolean): void;
  readonly [exported: `_wasmscope_${string}`]: unknown;
}

/** Their names in C. */
const WASM_HOOKS: Record<keyof WasmHooks, string> = {
  flags: 'wasmscope_flags',
  setOverhead: 'wasmscope_set_overhead',
  setLineOverhead: 'wasmscope_set_line_overhead',
  setMemoryOverhead: 'wasmscope_set_memory_overhead',
  wantsOverhead: 'wasmscope_wants_overhead',
  rehearse: 'wasmscope_rehearse',
  enter: 'wasmscope_enter',
  enterSized: 'wasmscope_enter_sized',
  seed: 'wasmscope_seed',
  leave: 'wasmscope_leave',
  resume: 'wasmscope_resume',
  poll: 'wasmscope_poll',
  line: 'wasmscope_line',
  wantsLines: 'wasmscope_wants_lines',
  beginOwnWork: 'wasmscope_begin_own_work',
  endOwnWork: 'wasmscope_end_own_work',
  pause: 'wasmscope_pause',
  pauseLate: 'wasmscope_pause_late',
  createStack: 'wasmscope_stack_create',
  switchStack: 'wasmscope_stack_switch',
  destroyStack: 'wasmscope_stack_destroy',
  allocate: 'wasmscope_allocate',
  free: 'wasmscope_free',
  calleePath: 'wasmscope_callee_path',
  allocateAt: 'wasmscope_allocate_at',
  memorySteps: 'wasmscope_memory_steps',
  wantsMemory: 'wasmscope_wants_memory',
  createHeap: 'wasmscope_heap_create',
  destroyHeap: 'wasmscope_heap_destroy',
};

/** The hooks by their names in C, for an instance's imports. */
export const wasmImports = (hooks: WasmHooks) =>
  Object.fromEntries(Object.entries(WASM_HOOKS).map(([hook, name]) => [name, hooks[hook as keyof WasmHooks]]));

/** Calls a program, which may never return. */
export function whileRunning<Result>(listener: Pick<CoreHooks, 'setRunning'>, call: () => Result): Result {
  listener.setRunning?.(true);
  try {
    return call();
  } finally {
    listener.setRunning?.(false);
  }
}

const uint32: Rule = {
  expected: 'a whole number from 0 to 4294967295',
  accepts: (value) => typeof value === 'number' && value >>> 0 === value,
};
const RULES: Rules<FunctionOptions> = { file: text, line: uint32, kind: oneOf(...KINDS), variant: uint32 };

export function createHooks(core: CoreHooks, mark: Hooks['mark']): Hooks {
  const exported = Object.entries(WASM_HOOKS).map(([hook, name]) => [hook, core[`_${name}` as `_wasmscope_${string}`]]);
  const watchers = new Set<Watcher>();
  let mode: Parameters<Watcher>[0] = 'off';
  let watching = false;

  function tellWatchers(next: number): void {
    mode = MODES[next] ?? 'off';
    for (const watcher of watchers) {
      try {
        watcher(mode);
      } catch (error) {
        // Nothing may be thrown through the core.
        console.error(error);
      }
    }
  }

  return {
    ...(Object.fromEntries(exported) as WasmHooks),
    mark,
    setRunning: (isRunning) => core.setRunning?.(isRunning),
    register(name, options = {}) {
      check('hooks.register: the name', name, text);
      checkOptions('hooks.register', options, RULES);
      const { file = '', line = 0, kind = 'script', variant = 0 } = options;
      // An embedder's glue has Emscripten's own encoder, which garbles what follows a lone surrogate.
      return core.registerFunction(name.toWellFormed(), file.toWellFormed(), line, KINDS.indexOf(kind), variant);
    },
    warn(warning) {
      check('hooks.warn: the text', warning, text);
      core.addWarning(warning.toWellFormed());
    },
    noMemory(reason) {
      check('hooks.noMemory: the reason', reason, text);
      core.denyMemory(reason.toWellFormed());
    },
    watch(watcher) {
      check('hooks.watch: the watcher', watcher, callback);
      if (!watching) core.watchProfiles(tellWatchers);
      watching = true;
      watchers.add(watcher);
      if (mode !== 'off') watcher(mode);
      return () => void watchers.delete(watcher);
    },
  };
}
