// Node's threads, reached without an import that would trouble bundlers.
import type { WorkerLike } from './messages.js';

interface NodeWorker extends WorkerLike {
  on(event: 'error', listener: (error: unknown) => void): this;
  terminate(): unknown;
}

interface Threads {
  Worker: new (url: URL, options: { execArgv: string[] }) => NodeWorker;
  parentPort: (MessagePort & { listenerCount(type: string): number }) | null;
}

declare const process: { getBuiltinModule(id: 'node:worker_threads'): Threads };

/** Undefined wherever the web's workers exist. */
export const nodeThreads = (): Threads | undefined =>
  typeof Worker === 'undefined' && typeof process === 'object'
    ? process.getBuiltinModule('node:worker_threads')
    : undefined;
