// Starts and stops profiles.
import { arrayOf, check, checkOptions, either, oneOf, type Rules, text } from './checks.js';
import { type Core, type CoreProfile, unwrap } from './core.js';
import { DevToolsTrack } from './devtools.js';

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
  /** Draws calls in DevTools with `performance.measure` (true, the default), `console.timeStamp`, or not at all. */
  devtools?: boolean | 'timestamp';
}

const globs = either(text, arrayOf(text));
const RULES: Rules<ProfileOptions> = {
  mode: oneOf('exact', 'sample'),
  intervalMs: { expected: 'a positive number', accepts: (value) => Number.isFinite(value) && (value as number) > 0 },
  include: globs,
  exclude: globs,
  trace: globs,
  devtools: oneOf(true, false, 'timestamp'),
};

export class Profiler {
  readonly #core: Core;
  #track: DevToolsTrack | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  start(options: ProfileOptions): void {
    checkOptions('startProfile', options, RULES);
    const { mode = 'exact', intervalMs = 1, include = [], exclude = [], trace = [], devtools = true } = options;
    const track = devtools
      ? new DevToolsTrack(devtools === true ? 'measure' : devtools, intervalMs, this.#core.describeFunction)
      : undefined;
    unwrap(
      this.#core.startProfile({
        mode,
        intervalMs,
        include: [include].flat(),
        exclude: [exclude].flat(),
        trace: [trace].flat(),
        onSpans: track?.draw.bind(track),
      }),
    );
    this.#track = track;
    track?.mark('Start profiling');
  }

  stop(): CoreProfile {
    const profile = unwrap(this.#core.stopProfile());
    this.#track?.mark('Stop profiling');
    this.#track = undefined;
    return profile;
  }

  mark(name: string): void {
    check('mark: the name', name, text);
    unwrap(this.#core.mark(name));
    this.#track?.mark(name);
  }
}
