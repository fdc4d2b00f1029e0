// Records one thread of an application for `wasmscope record`, from the moment that it first instantiates a module.
import instantiateGlue from 'wasmscope-glue';
import type { Binary, Bytes } from '../bytes.js';
import type { Core } from '../core.js';
import { createHooks } from '../hooks.js';
import { type Instantiator, patchEntryPoints, UNPROFILED } from '../jit/entry-points.js';
import { Jit } from '../jit/jit.js';
import { native } from '../jit/native.js';
import { carrySources } from '../jit/sources.js';
import type { ProfileOptions } from '../profile-options.js';
import { Profiler } from '../profiler.js';
import { startTimer, startTimerInNode, type Timer } from '../timer.js';
import { type Report, unixNowMs } from '../workers/messages.js';
import { Reporter } from '../workers/reporter.js';
import type { Participant } from './causal/participant.js';
import type { ThreadState } from './folder.js';
import { byLanguage, escapesTheSampler, isGo, type OwnProfile } from './languages.js';

/** What differs between Node and a browser. None of these may throw. */
export interface AgentHost {
  name(): string;
  /** The bytes of wasmscope.wasm. */
  readCore(): Bytes;
  /** Each replaces what it was last given. */
  saveState(state: ThreadState): void;
  saveProfile(json: Uint8Array): void;
  /** Only for coverage. Is given each module once, with the id by which the profile knows it. */
  saveModule: ((id: number, name: string, bytes: Uint8Array) => void) | undefined;
  /** The engine's own sampler. Stopping it saves the cpuprofile of that number. */
  startSampler(): void;
  stopSampler(number: number): void;
  /** Whether WebAssembly is being called on the host's own behalf. */
  isExempt?(): boolean;
  /** Only for `--causal`. */
  participant: Participant | undefined;
}

/** The calls on the stack, whatever the application has done to shape stack traces. */
export function stackTrace(): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: Number.POSITIVE_INFINITY });
    return String(new Error().stack);
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** The URL of the innermost WebAssembly on the stack. */
const callingModule = () => /([^\s(]+):wasm-function\[/.exec(stackTrace())?.[1];

export class Agent {
  readonly #host: AgentHost;
  readonly #options: ProfileOptions;
  readonly #symbols: Binary | undefined;
  #preparing: Promise<unknown> | undefined;
  #isPrepared = false;
  #core: Core | undefined;
  #timer: Timer | undefined;
  /** As stack traces name the core. */
  #coreUrl: string | undefined;
  #reporter: Reporter | undefined;
  /** Null if it could not be started. */
  #profile: OwnProfile | null | undefined;
  #instantiator: Instantiator | undefined;
  readonly #entrance: Instantiator;
  #thread: ThreadState | undefined;
  #isUpdating = false;

  constructor(host: AgentHost, options: ProfileOptions, symbols: Binary | undefined) {
    this.#host = host;
    this.#options = options;
    this.#symbols = symbols;
    carrySources(this.#isSampling ? isGo : undefined);
    this.#entrance = {
      instantiate: (module, imports) =>
        this.#isPrepared || (this.#isSampling && !escapesTheSampler(module))
          ? this.#begin().instantiate(module, imports)
          : this.#startTimer().then(() => this.#begin().instantiate(module, imports)),
      construct: (...args) => this.#begin().construct(...args),
      missed() {},
    };
    this.cover(WebAssembly);
  }

  /** Records what is instantiated through this namespace, which may be another realm's in this thread. */
  cover(namespace: typeof WebAssembly): void {
    patchEntryPoints(this.#entrance, this.#host.isExempt, namespace);
  }

  /** Starts the timer. Until that is done, a browser records a module that is instantiated synchronously without one. */
  prepare(): Promise<unknown> {
    return this.#isSampling ? Promise.resolve() : this.#startTimer();
  }

  get #isSampling(): boolean {
    return this.#options.mode === 'sample';
  }

  #startTimer(): Promise<unknown> {
    const start = async () => {
      if (this.#profile === undefined) this.#timer = await startTimer(Promise.resolve(this.#load()));
    };
    // An error shows again when the recording begins.
    this.#preparing ??= start()
      .catch(() => {})
      .then(() => (this.#isPrepared = true));
    return this.#preparing;
  }

  /** Saves all that was recorded, and goes on. */
  checkpoint(): void {
    if (!this.#thread || this.#thread.state === 'complete') return;
    this.#reporter?.snapshotNow();
    this.#stopSampler(this.#thread);
    this.#startSampler(this.#thread);
    this.#update({ state: 'saved' });
  }

  /** An inspector may call this in the middle of anything. It returns false if that is our own core, or a save. */
  finish(): boolean {
    this.#host.participant?.leave();
    if (!this.#thread || this.#thread.state === 'complete') return true;
    if (this.#isUpdating || this.#reporter?.isTakingSnapshot) return false;
    if (this.#thread.state === 'stopping' || (this.#coreUrl && stackTrace().includes(this.#coreUrl))) return false;
    this.#update({ state: 'stopping' });
    this.#reporter?.obey({ wasmscope: { kind: 'stop' } });
    this.#stopSampler(this.#thread);
    this.#update({ state: 'complete' });
    return true;
  }

  /** The build has taken the one `await` out of this copy of the glue, so it fills in `core` before it returns. */
  #load(): Core {
    if (this.#core) return this.#core;
    const module = new native.Module(this.#host.readCore());
    const core: Parameters<typeof instantiateGlue>[0] = {
      instantiateWasm: (imports, done) => done(new native.Instance(module, imports)),
    };
    instantiateGlue(core).catch((error) => this.#fail(error));
    this.#core = core as unknown as Core;
    return this.#core;
  }

  #begin(): Instantiator {
    if (this.#thread?.state === 'complete') return UNPROFILED;
    if (this.#instantiator) return this.#instantiator;
    this.#instantiator = UNPROFILED;
    const thread = this.#update({ name: this.#host.name(), state: 'recording' });
    if (!this.#isSampling) this.#ownProfile();
    this.#instantiator = byLanguage({
      isSampling: this.#isSampling,
      profile: () => this.#ownProfile(),
      restart: () => {
        const restart = () => this.#reporter?.restart();
        if (this.#host.participant) this.#host.participant.restartProfile(restart);
        else restart();
        this.#update({ restartUnixMs: unixNowMs() });
      },
      noteCallingModule: () => {
        const url = callingModule();
        return () => this.#cover(url);
      },
    });
    // Last, so that it does not see our own start-up.
    this.#startSampler(thread);
    this.#update({});
    return this.#instantiator;
  }

  #ownProfile(): OwnProfile | undefined {
    if (this.#thread?.state === 'complete') return undefined;
    if (this.#profile !== undefined) return this.#profile ?? undefined;
    this.#profile = null;
    try {
      this.#profile = this.#startProfile(this.#load(), this.#host.name());
      this.#cover(this.#coreUrl);
    } catch (error) {
      this.#fail(error);
    }
    return this.#profile ?? undefined;
  }

  #cover(url: string | undefined): void {
    if (url && this.#isSampling) this.#update({ coveredModules: [...(this.#thread?.coveredModules ?? []), url] });
  }

  #startProfile(core: Core, name: string): OwnProfile | null {
    const hooks = createHooks(core, (mark) => profiler.mark(mark));
    hooks.watch(() => (this.#coreUrl ??= callingModule()));
    const profiler = new Profiler(core, this.#timer ?? startTimerInNode(core));
    const { saveModule } = this.#host;
    const saved = new Set<number>();
    profiler.onCoveredModule =
      saveModule && ((id, ...module) => saved.size < saved.add(id).size && saveModule(id, ...module));
    const jit = new Jit(core, profiler, hooks, { marksBoundaries: true });
    const port = { postMessage: (report: Report) => this.#receive(report) };
    this.#reporter = new Reporter(core, profiler, undefined);
    const { participant } = this.#host;
    participant?.followPolls(core, profiler.timer, name);
    if (participant) this.#reporter.aside = participant.aside;
    this.#reporter.obey({ wasmscope: { kind: 'start', name, options: this.#options, port } });
    if (!core.isProfiling()) return null;
    // In sample mode the command applies the symbols.
    const symbols = this.#isSampling ? undefined : this.#symbols;
    return {
      hooks,
      rewriter: (exclude) =>
        jit.interceptor({ symbols, exclude: [this.#options.exclude ?? [], symbols ? [] : exclude].flat() }),
    };
  }

  #receive(report: Report): void {
    if (report.kind === 'failed') this.#fail(report.message);
    if (report.kind !== 'snapshot' && report.kind !== 'final') return;
    this.#host.saveProfile(report.json);
    if (this.#thread?.state === 'saved') this.#update({ state: 'recording' });
  }

  #fail(error: unknown): void {
    this.#update({ failure: this.#thread?.failure ?? (error instanceof Error ? error.message : String(error)) });
  }

  #startSampler(thread: ThreadState): void {
    thread.samplerStartsUnixMs.push(unixNowMs());
    this.#host.startSampler();
  }

  #stopSampler(thread: ThreadState): void {
    this.#host.stopSampler(thread.samplerStartsUnixMs.length - 1);
  }

  #update(change: Partial<ThreadState>): ThreadState {
    this.#thread ??= { name: this.#host.name(), state: 'complete', samplerStartsUnixMs: [] };
    this.#isUpdating = true;
    this.#host.saveState(Object.assign(this.#thread, change));
    this.#isUpdating = false;
    return this.#thread;
  }
}
