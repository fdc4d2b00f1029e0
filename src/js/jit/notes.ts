// What every profile must say about the modules that were instantiated, before it or during it.
import { type CoreProfile, unwrap } from '../core.js';
import type { ProfileOptions, Profiler } from '../profiler.js';
import type { Settings } from './core.js';

const NO_MODULE =
  'No WebAssembly module was instantiated in this thread after intercept(). If the application did so earlier, load ' +
  'wasmscope before it; if it does so in a worker or a frame, load wasmscope there.';

const isEmpty = (profile: CoreProfile) =>
  JSON.parse(new TextDecoder().decode(unwrap(profile.tree()))).nodes.length === 0;

/** Whether a profile names functions that the rewriting gave no probes to. */
function asksForMore({ include = [], trace = [] }: ProfileOptions, fixed: Settings): boolean {
  const isWithin = (globs: ProfileOptions['trace'], ...fixedGlobs: string[][]) =>
    [globs ?? []].flat().every((glob) => fixedGlobs.flat().includes(glob));
  const hasAllFrames = fixed.include.length + fixed.exclude.length === 0;
  return !isWithin(trace, fixed.trace) || !(hasAllFrames || isWithin(include, fixed.include, fixed.trace));
}

export class Notes {
  readonly #warnings = new Set<string>();
  readonly #settings = new Map<string, Settings>();
  #expectsModules = false;

  constructor(profiler: Profiler) {
    profiler.afterStop.push((profile, options) => {
      for (const warning of this.#warningsFor(options)) profile.warn(warning);
      // A page may well leave all its WebAssembly to the workers, which speak for themselves.
      const sawNone = this.#expectsModules && this.#settings.size + this.#warnings.size === 0;
      if (sawNone && !profiler.team.isRecording && isEmpty(profile)) profile.warn(NO_MODULE);
    });
  }

  expectModules(): void {
    this.#expectsModules = true;
  }

  unprofiled(name: string, reason: string): void {
    this.#warnings.add(`${name} runs unprofiled: ${reason}.`);
  }

  unnamed(name: string, reason: string): void {
    this.#warnings.add(`${name} was not given the symbols: ${reason}.`);
  }

  rewritten(name: string, settings: Settings, hasSharedMemory: boolean): void {
    this.#settings.set(name, settings);
    if (!hasSharedMemory) return;
    this.#warnings.add(
      `${name} shares its memory with other threads. Its workers, such as Emscripten's pthreads, are not profiled.`,
    );
  }

  *#warningsFor(options: ProfileOptions): Iterable<string> {
    yield* this.#warnings;
    for (const [name, settings] of this.#settings) {
      if (!asksForMore(options, settings)) continue;
      yield `The filters of ${name} were fixed when it was instantiated, so what this profile includes or traces beyond them is unavailable. Give the same filters to instantiate() or intercept().`;
    }
  }
}
