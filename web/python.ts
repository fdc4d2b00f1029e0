// Python for the page. Pyodide is large, so it is loaded at the first run, and kept.
import type { Module, RunOptions } from 'wasmscope';

export interface PythonJob {
  name: string;
  source: Uint8Array;
  args: string[];
}

type Ended = { kind: 'ended'; exitCode: number; error?: string };
export type PythonMessage =
  { kind: 'ready' } | { kind: 'stdout' | 'stderr'; text: string } | { kind: 'failed'; error: string } | Ended;

type Listeners = Pick<RunOptions, 'onStdout' | 'onStderr'> & { signal: AbortSignal };

export class Python {
  readonly #module: Module;
  #worker: Worker | undefined;
  #leaveProfile: (() => Promise<void>) | undefined;

  constructor(module: Module) {
    this.#module = module;
  }

  async load(signal: AbortSignal): Promise<void> {
    if (this.#worker) return;
    const worker = new Worker(new URL('python-worker.js', import.meta.url), { type: 'module' });
    this.#worker = worker;
    await this.#answer(worker, { signal });
  }

  /** After load(). An abort ends the worker, and the profile keeps what it had reported. */
  async run(job: PythonJob, listeners: Listeners): Promise<Ended> {
    const worker = this.#worker as Worker;
    this.#leaveProfile = this.#module.addWorker(worker, job.name);
    worker.postMessage(job);
    const ended = (await this.#answer(worker, listeners)) as Ended;
    await this.#leaveProfile();
    return ended;
  }

  /** The next message that is not output. */
  async #answer(worker: Worker, { signal, onStdout, onStderr }: Listeners): Promise<PythonMessage> {
    try {
      return await new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener('abort', () => reject(signal.reason));
        worker.onerror = () => reject(new Error("cannot start Python's worker"));
        worker.onmessage = ({ data }: MessageEvent<PythonMessage>) => {
          if (data.kind === 'stdout') onStdout?.(data.text);
          else if (data.kind === 'stderr') onStderr?.(data.text);
          else if (data.kind === 'failed') reject(new Error(data.error));
          else resolve(data);
        };
      });
    } catch (error) {
      worker.onmessage = null;
      await this.#leaveProfile?.();
      worker.terminate();
      this.#worker = undefined;
      throw error;
    }
  }
}
