// How each module is recorded. The engine's sampler sees neither Python's functions nor the callers of one that Go has
// resumed, so those two languages get wasmscope's own profile in sample mode too.
import type { Hooks } from '../hooks.js';
import { type Instantiator, UNPROFILED } from '../jit/entry-points.js';
import { native } from '../jit/native.js';
import type { Pyodide } from '../pyodide/index.js';
import {
  attachPyodide,
  isCallbackWrapper,
  isPyodideHelper,
  isPyodideModule,
  isSideModule,
  watchingForPyodide,
} from './pyodide.js';

/** wasmscope's own profile of a thread. */
export interface OwnProfile {
  hooks: Hooks;
  /** Rewrites modules, with no frames for the functions that these globs match. */
  rewriter(exclude: string[]): Instantiator;
}

export interface Recorder {
  isSampling: boolean;
  /** Starts it, if need be. Undefined if it cannot run. */
  profile(): OwnProfile | undefined;
  /** Forgets all that the thread has recorded. */
  restart(): void;
  /** For a module that is calling. Returns a function after which the engine's samples of it are left out. */
  noteCallingModule(): () => void;
}

const UNNAMED = 'wasm-function[*]';

export function isGo(module: WebAssembly.Module): boolean {
  const sections = (name: string) => native.Module.customSections(module, name);
  return (
    sections('go:buildid').length + sections('go.buildid').length > 0 ||
    sections('producers').some((section) => new TextDecoder().decode(section).includes('Go cmd/compile')) ||
    native.Module.imports(module).some(({ name }) => name === 'runtime.wasmExit')
  );
}

export const escapesTheSampler = (module: WebAssembly.Module) => isGo(module) || isPyodideModule(module);

export function byLanguage(recorder: Recorder): Instantiator {
  let hasPyodide = false;
  let hasOnlyStartUp = true;

  function instantiatorFor(module: WebAssembly.Module): Instantiator {
    if (isPyodideHelper(module)) return UNPROFILED;
    const isMain = isPyodideModule(module);
    hasOnlyStartUp &&= isMain || isCallbackWrapper(module);
    hasPyodide ||= isMain;
    if (recorder.isSampling && !isGo(module)) return UNPROFILED;
    // Pyodide and its packages are published with names only for what they export.
    return recorder.profile()?.rewriter(isMain || (hasPyodide && isSideModule(module)) ? [UNNAMED] : []) ?? UNPROFILED;
  }

  function attachWhenStarted(pyodide: Pyodide, started: Promise<void>): void {
    const replaceSamples = recorder.noteCallingModule();
    // One more step in this chain would let the application go on first.
    started.then(() => {
      const profile = recorder.profile();
      if (!profile) return;
      // Starting takes seconds, and more call paths than most scripts.
      if (hasOnlyStartUp) recorder.restart();
      hasOnlyStartUp = false;
      if (attachPyodide(profile.hooks, pyodide)) replaceSamples();
    });
  }

  return {
    instantiate: (module, imports) =>
      instantiatorFor(module).instantiate(
        module,
        isPyodideModule(module) ? watchingForPyodide(imports, attachWhenStarted) : imports,
      ),
    construct: (module, imports, make) => instantiatorFor(module).construct(module, imports, make),
    missed() {},
  };
}
