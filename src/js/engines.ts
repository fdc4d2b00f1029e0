// Runs a module on this thread, on the engine that was asked for.
import type { Binary } from './bytes.js';
import type { Core } from './core.js';
import { interpret } from './interpreter/run.js';
import type { Jit } from './jit/jit.js';
import type { RunOptions, RunResult } from './run.js';
import { runOnJit } from './wasi/run.js';

export const runHere = (core: Core, jit: Jit, bytes: Binary, options: RunOptions): Promise<RunResult> =>
  options.engine === 'jit' ? runOnJit(core, jit, bytes, options) : interpret(core, bytes, options);
