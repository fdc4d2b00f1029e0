import type { Binary } from './bytes.js';
import { checkOptions, either, type Rules, text } from './checks.js';
import { loadCore } from './core.js';
import { interpret } from './interpreter/run.js';
import { type Profile, RecordedProfile, readProfile } from './profile.js';
import { type ProfileOptions, Profiler } from './profiler.js';
import { checkRun, type RunOptions, type RunResult } from './run.js';

export type * from './reports.js';
export type { Guest, Imports, RunOptions, RunResult, Trap } from './run.js';
export type { Profile, ProfileOptions };

export interface ModuleOptions {
  /** Where `wasmscope serve` takes profiles, for a page that it serves. `openInFirefox` then goes through it. */
  uploadUrl?: string | URL;
}

export interface Module {
  readonly isProfiling: boolean;
  /** Starts recording every run, those under way included. Throws if a profile is already running. */
  startProfile(options?: ProfileOptions): void;
  /** Ends the recording at once. Rejects if no profile is running. */
  stopProfile(): Promise<Profile>;
  /** Puts a marker in the running profile, if there is one. */
  mark(name: string): void;
  /** Runs a WASI command, or calls an export. Rejects if it cannot start or is aborted; a trap is a result. */
  run(bytes: Binary, options?: RunOptions): Promise<RunResult>;
  /** Reads what `export('firefox')` or the command wrote, gzipped or not. */
  loadProfile(data: Binary | string): Promise<Profile>;
}

const RULES: Rules<ModuleOptions> = {
  uploadUrl: either(text, { expected: 'a URL', accepts: (value) => value instanceof URL }),
};

/** Each Module has its own memory and its own profile. */
export default async function createModule(options: ModuleOptions = {}): Promise<Module> {
  checkOptions('createModule', options, RULES);
  const { uploadUrl } = options;
  const core = await loadCore();
  const profiler = new Profiler(core);
  return {
    get isProfiling() {
      return core.isProfiling();
    },
    startProfile: (profileOptions = {}) => profiler.start(profileOptions),
    stopProfile: async () => new RecordedProfile(profiler.stop(), uploadUrl),
    mark: (name) => profiler.mark(name),
    async run(bytes, runOptions = {}) {
      checkRun(bytes, runOptions);
      return interpret(core, bytes, runOptions);
    },
    loadProfile: async (data) => new RecordedProfile(await readProfile(core, data), uploadUrl),
  };
}
