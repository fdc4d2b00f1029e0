// Starts and stops profiles.
import { arrayOf, check, checkOptions, either, oneOf, type Rules, text } from './checks.js';
import { type Core, type CoreProfile, unwrap } from './core.js';
import { DevToolsTrack } from './devtools.js';
import { CAPABILITY_NAMES, type CapabilityName, EXPORT_FORMATS } from './reports.js';
import type { Timer } from './timer.js';
import { Team } from './workers/team.js';

type Globs = string | readonly string[];

export interface ProfileOptions {
  /** `'exact'` (the default) counts calls and instructions and samples time; `'sample'` only samples time. */
  mode?: 'exact' | 'sample';
  /** The time between samples. The default is 1. */
  intervalMs?: number;
  /** Only functions whose names match are shown; the cost of the others goes to their nearest shown caller. */
  include?: Globs;
  /** Functions whose names match are not shown. */
  exclude?: Globs;
  /** Every call of a function whose name matches is timed and drawn, however short. */
  trace?: Globs;
  /** Records the bytes that each call path allocates and never frees. */
  memory?: boolean;
  /** The program's own allocators, each `NAME` or `NAME=KIND`, beside those that toolchains supply. Implies `memory`. */
  allocators?: string | readonly string[];
  /** Where one of these is unavailable, `startProfile` throws, or `run` rejects before the program starts. */
  require?: CapabilityName | readonly CapabilityName[];
  /** Draws calls in DevTools with `performance.measure` (true, the default), `console.timeStamp`, or not at all. */
  devtools?: boolean | 'timestamp';
}

const globs = either(text, arrayOf(text));
const capability = oneOf(...CAPABILITY_NAMES);
export const PROFILE_RULES: Rules<ProfileOptions> = {
  mode: oneOf('exact', 'sample'),
  intervalMs: { expected: 'a positive number', accepts: (value) => Number.isFinite(value) && (value as number) > 0 },
  include: globs,
  exclude: globs,
  trace: globs,
  memory: oneOf(true, false),
  allocators: either(text, arrayOf(text)),
  require: either(capability, arrayOf(capability)),
  devtools: oneOf(true, false, 'timestamp'),
};

function hostCapabilities() {
  // Outside a browser there is no such property, and no clock is coarsened.
  const isCoarse = globalThis.crossOriginIsolated === false;
  return [
    { name: 'counters', whyUnavailable: "only the native command can read the system's counters" },
    {
      name: 'fine-clock',
      whyUnavailable: isCoarse ? 'a page that is not cross-origin isolated has a coarse clock' : '',
    },
    ...EXPORT_FORMATS.map((name) => ({ name, whyUnavailable: '' })),
  ];
}

/** What a worker needs to record as a thread of its page's profile. */
interface AsThread {
  name: string;
  onProgress(): void;
}

export class Profiler {
  /** The workers that its profiles cover. */
  readonly team: Team;
  readonly timer: Timer | undefined;
  /** Those of the running profile. */
  options: ProfileOptions | undefined;
  /** Each is called with a profile that has just stopped. */
  readonly afterStop: ((profile: CoreProfile) => void)[] = [];
  /** Set while `wasmscope ctl` is connected. */
  onStartOrStop: (() => void) | undefined;
  readonly #core: Core;
  #track: DevToolsTrack | undefined;

  constructor(core: Core, timer: Timer | undefined) {
    this.team = new Team(core);
    this.timer = timer;
    this.#core = core;
  }

  start(options: ProfileOptions, thread?: AsThread): void {
    checkOptions('startProfile', options, PROFILE_RULES);
    const { mode = 'exact', intervalMs = 1, include = [], exclude = [], trace = [], devtools = true } = options;
    const require = [options.require ?? []].flat();
    const memory = options.memory ?? require.includes('memory');
    const track = devtools
      ? new DevToolsTrack(
          devtools === true ? 'measure' : devtools,
          intervalMs,
          this.#core.describeFunction,
          thread?.name,
        )
      : undefined;
    unwrap(
      this.#core.startProfile({
        mode,
        intervalMs,
        include: [include].flat(),
        exclude: [exclude].flat(),
        trace: [trace].flat(),
        memory,
        allocators: [options.allocators ?? []].flat(),
        require,
        hostCapabilities: hostCapabilities(),
        onSpans: track?.draw.bind(track),
        readTimer: this.timer?.reader ?? 0,
        onProgress: thread?.onProgress,
      }),
    );
    this.#track = track;
    this.options = { ...options, memory };
    track?.mark('Start profiling');
    this.timer?.setInterval(intervalMs);
    this.team.start(options);
    this.onStartOrStop?.();
  }

  /** Stops at once, and then waits for the workers, if there are any. */
  stop(): CoreProfile | Promise<CoreProfile> {
    const profile = unwrap(this.#core.stopProfile());
    for (const callback of this.afterStop) callback(profile);
    this.options = undefined;
    this.#track?.mark('Stop profiling');
    this.#track = undefined;
    this.timer?.setInterval(0);
    this.onStartOrStop?.();
    return this.team.stop(profile);
  }

  /** Throws if the running profile requires what no script can give. */
  checkRequiredOfScript(): void {
    const name = [this.options?.require].flat().find((name) => name === 'instructions' || name === 'lines');
    if (name) throw new Error(`"${name}" is required, but unavailable: only WebAssembly functions have ${name}`);
  }

  mark(name: string): void {
    check('mark: the name', name, text);
    unwrap(this.#core.mark(name.toWellFormed()));
    this.#track?.mark(name);
  }
}
