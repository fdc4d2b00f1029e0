// The part of the core that bindings/jit.cpp exposes.
import type { Bytes } from '../core.js';
import type { Callee } from './imports.js';

/** What is fixed when a module is rewritten. */
export interface Settings {
  mode: 'exact' | 'sample';
  include: string[];
  exclude: string[];
  trace: string[];
}

export interface JitCore {
  /** Returns the imports that every rewritten module needs. */
  startJit(host: { scheduleEndOfTask(): void; openImports(): number }): WebAssembly.ModuleImports;
  endJitTask(): void;
  /** `memories` is a module whose exports the rewritten one imports. */
  rewriteModule(
    bytes: Uint8Array,
    options: Settings & { name: string; hasTimer: boolean; describeImport(module: string, name: string): Callee },
  ): { module: Bytes; memories?: Bytes; hasSharedMemory: boolean } | Error;
}

/** As `import_module` in src/runtime/rewrite/rewrite.hpp. */
export const HOOKS_MODULE = 'wasmscope:hooks';
