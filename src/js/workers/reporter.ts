// A worker's side of the page's profile. It streams what it records, since it may be ended at any moment.
import type { Bytes } from '../bytes.js';
import { type Core, type CoreProfile, unwrap } from '../core.js';
import { pollListenersOf } from '../jit/poll-listeners.js';
import type { Profiler } from '../profiler.js';
import { Activity } from './activity.js';
import { type Command, isCommand, type Outlet, type Report, unref } from './messages.js';

const PERIOD_MS = 100;
/** A snapshot costs more as the profile grows, so they are spaced out to take at most this share of the time. */
const MAX_SHARE = 1 / 40;
/** Those that are sent out of turn, before the guest blocks, may take this long and this share besides. */
const FORCED_MS = 100;
const FORCED_SHARE = 1 / 100;

interface Stream {
  port: Outlet;
  start(): void;
  startMs: number;
  dueMs: number;
  forcedMs: number;
}

/** Deletes the profile. */
function toStored(profile: CoreProfile): Bytes {
  try {
    return unwrap(profile.firefox());
  } finally {
    profile.delete();
  }
}

const send = (port: Outlet, report: Report & { json: Bytes }) => port.postMessage(report, [report.json.buffer]);

const fail = (port: Outlet, error: unknown) =>
  port.postMessage({ kind: 'failed', message: (error as Error).message } satisfies Report, []);

export class Reporter {
  /** Is given the taking of each snapshot, to carry out. */
  aside = (snapshot: () => boolean) => snapshot();
  readonly #core: Core;
  readonly #profiler: Profiler;
  readonly #lifeLock: string | undefined;
  readonly #activity = new Activity();
  #stream: Stream | undefined;
  #isTakingSnapshot = false;

  constructor(core: Core, profiler: Profiler, lifeLock: string | undefined) {
    this.#core = core;
    this.#profiler = profiler;
    this.#lifeLock = lifeLock;
    core.setRunning = (isRunning) => this.#activity.setRunning(isRunning);
    pollListenersOf(core).add((willBlock) => willBlock && this.#snapshotBeforeBlocking());
  }

  /** A stop in the middle of that would be followed by the older snapshot. */
  get isTakingSnapshot(): boolean {
    return this.#isTakingSnapshot;
  }

  /** Returns whether the message was a command. */
  obey(message: unknown): boolean {
    if (!isCommand(message)) return false;
    if (message.wasmscope.kind === 'start') this.#start(message.wasmscope);
    else this.#stop();
    return true;
  }

  #start({ name, options, port }: Command['wasmscope'] & { kind: 'start' }): void {
    const onProgress = () => {
      this.#activity.tellIfUntold();
      this.#snapshotIfDue();
    };
    const onEmptyProfile = (profile: CoreProfile) =>
      send(port, { kind: 'started', json: toStored(profile), lifeLock: this.#lifeLock });
    const start = () => this.#profiler.start(options, { name, onProgress, onEmptyProfile });
    try {
      start();
    } catch (error) {
      fail(port, error);
      return;
    }
    const stream = { port, start, startMs: performance.now(), dueMs: 0, forcedMs: 0 };
    this.#stream = stream;
    // Polls report on a guest that never yields; this, on the last of its work once it is idle. It ends itself, because
    // an inspector may stop the profile just as Node is about to call it, and Node would then throw.
    const idleTimer = setInterval(
      () => (this.#stream === stream ? onProgress() : clearInterval(idleTimer)),
      PERIOD_MS / 2,
    );
    unref(idleTimer);
    this.#activity.tellTo(port);
  }

  /** Forgets what has been recorded. The profile must cover no workers. */
  restart(): void {
    if (!this.#stream) return;
    (this.#profiler.stop() as CoreProfile).delete();
    this.#stream.start();
    this.#stream.dueMs = 0;
  }

  snapshotNow(): void {
    if (this.#stream) this.#snapshot(this.#stream);
  }

  #snapshotIfDue(): void {
    if (this.#stream && performance.now() >= this.#stream.dueMs) this.#snapshot(this.#stream);
  }

  #snapshotBeforeBlocking(): boolean {
    const stream = this.#stream;
    const beganMs = performance.now();
    if (!stream || stream.forcedMs > FORCED_MS + (beganMs - stream.startMs) * FORCED_SHARE) return false;
    const wasSent = this.#snapshot(stream);
    stream.forcedMs += performance.now() - beganMs;
    return wasSent;
  }

  /** Returns false if there was nothing new. */
  #snapshot(stream: Stream): boolean {
    this.#isTakingSnapshot = true;
    try {
      return this.aside(() => this.#sendSnapshot(stream));
    } finally {
      this.#isTakingSnapshot = false;
    }
  }

  #sendSnapshot(stream: Stream): boolean {
    const beganMs = performance.now();
    try {
      const profile = unwrap(this.#core.snapshotProfile());
      if (!profile) return false;
      send(stream.port, { kind: 'snapshot', json: toStored(profile) });
      this.#activity.noteSnapshot();
    } catch {
      // Out of memory. The guest must go on, and the page keeps the last snapshot.
    }
    const endedMs = performance.now();
    // Sooner at first, so that a run that is ended early still leaves most of its profile.
    const periodMs = Math.min((endedMs - stream.startMs) / 4, PERIOD_MS);
    stream.dueMs = endedMs + Math.max(periodMs, Math.min((endedMs - beganMs) / MAX_SHARE, endedMs - stream.startMs));
    return true;
  }

  async #stop(): Promise<void> {
    if (!this.#stream) return;
    const { port } = this.#stream;
    this.#stream = undefined;
    this.#activity.tellTo(undefined);
    port.postMessage({ kind: 'stopping' } satisfies Report, []);
    try {
      // Under a guest on the JIT, not even a microtask would run.
      const stopped = this.#profiler.stop();
      send(port, { kind: 'final', json: toStored(stopped instanceof Promise ? await stopped : stopped) });
    } catch (error) {
      fail(port, error);
    }
  }
}
