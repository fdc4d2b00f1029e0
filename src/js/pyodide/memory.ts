// Links allocator.c, which tells a profile what Python allocates and frees.
import allocatorBytes from 'wasmscope-python-allocator';
import { type Hooks, wasmImports } from '../hooks.js';
import { native } from '../jit/native.js';
import { interpose, symbolsOf } from './extensions.js';
import { type PythonModule, replaceVectorcall } from './runtime.js';

const STATE_BYTES = 4096;
const RECYCLED_TYPES = ['PyLong', 'PyFloat', 'PyTuple', 'PyList', 'PyDict'];
const SIGNATURES = { malloc: 'iii', calloc: 'iiii', realloc: 'iiii', free: 'vii', object: 'iiii' };

interface Allocator {
  set_type(index: number, type: unknown): void;
  set_hooks(...pointers: number[]): void;
  start(heap: number, codeType: unknown): void;
  nest(levels: number): void;
  steps(): number;
  stop(): 0 | 1;
  [hook: `hooked_${string}`]: unknown;
}

export class MemoryWatch {
  readonly #hooks: Hooks;
  readonly #python: PythonModule;
  readonly #allocator: Allocator;
  readonly #callback: number;
  /** The path of one that allocates unseen, if there is any. */
  readonly earlyExtension: () => string | undefined;

  constructor(hooks: Hooks, python: PythonModule, monitor: Record<string, unknown>) {
    this.#hooks = hooks;
    this.#python = python;
    const env: Record<string, unknown> = {
      ...wasmImports(hooks),
      word_of_activation: monitor.word_of_activation,
      function_to_show: monitor.function_to_show,
      memory: python.wasmMemory,
      __indirect_function_table: python.wasmTable,
      __memory_base: python._PyMem_RawCalloc(1, STATE_BYTES),
      __table_base: 0,
    };
    const module = new native.Module(allocatorBytes);
    for (const { name } of native.Module.imports(module)) {
      env[name] ??= name.startsWith('real_') ? symbolsOf(python)[name.slice(5)] : python[`_${name}`];
    }
    const { exports } = new native.Instance(module, { env } as WebAssembly.Imports);
    this.earlyExtension = interpose(python, exports);
    const allocator = exports as unknown as Allocator;
    const pointerTo = ([name, signature]: [string, string]) =>
      python.addFunction(allocator[`hooked_${name}`], signature);
    allocator.set_hooks(...Object.entries(SIGNATURES).map(pointerTo));
    for (const [index, type] of RECYCLED_TYPES.entries()) allocator.set_type(index, python[`_${type}_Type`]);
    this.#allocator = allocator;
    this.#callback = pointerTo(['callback', 'iiiii']);
  }

  /** The hooks' work since the latest start. */
  get steps(): number {
    return this.#allocator.steps();
  }

  /** What Python allocates meanwhile is not the program's. */
  unseen<Result>(work: () => Result): Result {
    this.#allocator.nest(1);
    try {
      return work();
    } finally {
      this.#allocator.nest(-1);
    }
  }

  /** `callbacks` are from makeCallable(). Unless they follow every call, allocations read the stack. Returns the undo. */
  start(callbacks: readonly number[], followsCalls: boolean): () => void {
    const heap = this.#hooks.createHeap();
    const own = callbacks.map((callback) => replaceVectorcall(this.#python, callback, this.#callback));
    this.#allocator.start(heap, followsCalls ? 0 : this.#python._PyCode_Type);
    return () => {
      if (!this.#allocator.stop()) {
        this.#hooks.noMemory("another tool took Python's allocator hooks away, as tracemalloc.stop() does");
      }
      for (const [index, callback] of callbacks.entries()) replaceVectorcall(this.#python, callback, own[index] ?? 0);
      // Not before the profile has ended, whose heap track would fall to nothing.
      queueMicrotask(() => this.#hooks.destroyHeap(heap));
    };
  }
}
