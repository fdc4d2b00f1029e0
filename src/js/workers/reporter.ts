// A worker's side of the page's profile. It streams what it records, since it may be ended at any moment.
import { type Core, type CoreProfile, unwrap } from '../core.js';
import type { Profiler } from '../profiler.js';
import { type Command, isCommand, type Report, unref } from './messages.js';

const PERIOD_MS = 100;
/** A snapshot costs more as the profile grows, so they are spaced out to take at most this share of the time. */
const MAX_SHARE = 1 / 40;

interface Stream {
  port: MessagePort;
  startMs: number;
  dueMs: number;
  /** Polls report on a guest that never yields; this, on the last of its work once it is idle. */
  idleTimer: ReturnType<typeof setInterval>;
}

function send(port: MessagePort, kind: 'snapshot' | 'final', profile: CoreProfile): void {
  try {
    const json = unwrap(profile.firefox());
    port.postMessage({ kind, json } satisfies Report, [json.buffer]);
  } finally {
    profile.delete();
  }
}

const fail = (port: MessagePort, error: unknown) =>
  port.postMessage({ kind: 'failed', message: (error as Error).message } satisfies Report);

export class Reporter {
  readonly #core: Core;
  readonly #profiler: Profiler;
  #stream: Stream | undefined;

  constructor(core: Core, profiler: Profiler) {
    this.#core = core;
    this.#profiler = profiler;
  }

  /** Returns whether the message was a command. */
  obey(message: unknown): boolean {
    if (!isCommand(message)) return false;
    if (message.wasmscope.kind === 'start') this.#start(message.wasmscope);
    else this.#stop();
    return true;
  }

  #start({ name, options, port }: Command['wasmscope'] & { kind: 'start' }): void {
    const onProgress = () => this.#snapshotIfDue();
    try {
      this.#profiler.start(options, { name, onProgress });
    } catch (error) {
      fail(port, error);
      return;
    }
    this.#stream = { port, startMs: performance.now(), dueMs: 0, idleTimer: setInterval(onProgress, PERIOD_MS / 2) };
    unref(this.#stream.idleTimer);
  }

  #snapshotIfDue(): void {
    const stream = this.#stream;
    const beganMs = performance.now();
    if (!stream || beganMs < stream.dueMs) return;
    try {
      const profile = unwrap(this.#core.snapshotProfile());
      if (!profile) return;
      send(stream.port, 'snapshot', profile);
    } catch {
      // Out of memory. The guest must go on, and the page keeps the last snapshot.
    }
    const endedMs = performance.now();
    // Sooner at first, so that a run that is ended early still leaves most of its profile.
    const periodMs = Math.min((endedMs - stream.startMs) / 4, PERIOD_MS);
    stream.dueMs = endedMs + Math.max(periodMs, Math.min((endedMs - beganMs) / MAX_SHARE, endedMs - stream.startMs));
  }

  async #stop(): Promise<void> {
    if (!this.#stream) return;
    const { port, idleTimer } = this.#stream;
    this.#stream = undefined;
    clearInterval(idleTimer);
    port.postMessage({ kind: 'stopping' } satisfies Report);
    try {
      send(port, 'final', await this.#profiler.stop());
    } catch (error) {
      fail(port, error);
    }
  }
}
