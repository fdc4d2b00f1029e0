// Starts and stops profiles.
import { check, checkOptions, text } from './checks.js';
import { type Core, type CoreProfile, unwrap } from './core.js';
import { DevToolsTrack } from './devtools.js';
import { PROFILE_RULES, type ProfileOptions } from './profile-options.js';
import { EXPORT_FORMATS } from './reports.js';
import type { Timer } from './timer.js';
import { Team } from './workers/team.js';

function hostCapabilities() {
  // Outside a browser there is no such property, and no clock is coarsened.
  const isCoarse = globalThis.crossOriginIsolated === false;
  return [
    { name: 'counters', whyUnavailable: "only the native command can read the system's counters" },
    { name: 'causal', whyUnavailable: 'only `wasmscope record` runs experiments' },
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
  /** Is given one with the same options, just before the start. */
  onEmptyProfile(profile: CoreProfile): void;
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
  /** Set to record coverage. It is given each module that does, and the id of that one's first function. */
  onCoveredModule: ((id: number, name: string, bytes: Uint8Array) => void) | undefined;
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
    const lines = options.lines ?? (require.includes('lines') || undefined);
    const track = devtools
      ? new DevToolsTrack(
          devtools === true ? 'measure' : devtools,
          intervalMs,
          this.#core.describeFunction,
          thread?.name,
        )
      : undefined;
    const settings = {
      mode,
      intervalMs,
      include: [include].flat(),
      exclude: [exclude].flat(),
      trace: [trace].flat(),
      lines,
      coverage: !!this.onCoveredModule,
      memory,
      allocators: [options.allocators ?? []].flat(),
      require,
      hostCapabilities: hostCapabilities(),
      onSpans: track?.draw.bind(track),
      readTimer: this.timer?.reader ?? 0,
      movePosition: this.timer?.mover ?? 0,
      onProgress: thread?.onProgress,
    };
    if (thread) {
      // The core gives no snapshot until something has run.
      unwrap(this.#core.startProfile({ ...settings, onSpans: undefined, onProgress: undefined }));
      thread.onEmptyProfile(unwrap(this.#core.stopProfile()));
    }
    unwrap(this.#core.startProfile(settings));
    this.#track = track;
    this.options = { ...options, lines, memory };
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
    this.timer?.setInterval();
    this.onStartOrStop?.();
    return this.team.stop(profile);
  }

  /** Throws if the running profile requires what no script can give. */
  checkRequiredOfScript(): void {
    if (![this.options?.require].flat().includes('instructions')) return;
    throw new Error('"instructions" is required, but unavailable: only WebAssembly functions have instructions');
  }

  mark(name: string): void {
    check('mark: the name', name, text);
    unwrap(this.#core.mark(name.toWellFormed()));
    this.#track?.mark(name);
  }
}
