// Runs a module in a worker of its own, which joins the profile.
import { type Binary, toBytes } from '../bytes.js';
import { textOutput } from '../output.js';
import { DEFAULT_NAME, type RunOptions, type RunResult } from '../run.js';
import { type Job, type JobEvent, listen, type WorkerLike } from './messages.js';
import { nodeThreads } from './node.js';
import type { Team } from './team.js';

/** A guest on the JIT never lets its worker answer, so this only waits for reports that are on their way. */
const JIT_PATIENCE_MS = 20;
/** A worker that has finished its job will answer, however busy the machine. */
const FINISHED_PATIENCE_MS = 30_000;

function startWorker(fail: (error: unknown) => void): WorkerLike & { terminate(): unknown } {
  const threads = nodeThreads();
  // Not a literal, or bundlers would take it for an asset. The process's own flags may not suit a worker.
  const file = 'worker.js';
  if (threads) return new threads.Worker(new URL(file, import.meta.url), { execArgv: [] }).on('error', fail);
  // Bundlers recognise this form, and ship the file.
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module', name: 'wasmscope' });
  worker.onerror = ({ message }) =>
    fail(new Error(`the worker failed: ${message ?? "cannot load wasmscope's worker.js from this page's origin"}`));
  return worker;
}

export async function runInWorker(team: Team, bytes: Binary, runOptions: RunOptions): Promise<RunResult> {
  const { onStdout, onStderr, signal, ...options } = runOptions;
  signal?.throwIfAborted();
  const outcome = Promise.withResolvers<RunResult>();
  const outputs = { stdout: textOutput(onStdout, 'log'), stderr: textOutput(onStderr, 'error') };
  const { port1, port2 } = new MessageChannel();
  let patienceMs = options.engine === 'jit' ? JIT_PATIENCE_MS : undefined;
  listen<JobEvent>(port1, (event) => {
    if (!('text' in event)) patienceMs = FINISHED_PATIENCE_MS;
    try {
      if (event.kind === 'error') throw event.error;
      if (event.kind !== 'result') return outputs[event.kind].write(toBytes(event.text));
      outputs.stdout.end();
      outputs.stderr.end();
      outcome.resolve(event.result);
    } catch (error) {
      outcome.reject(error);
    }
  });

  const worker = startWorker(outcome.reject);
  const leave = team.add(worker, options.name ?? DEFAULT_NAME);
  const abort = () => outcome.reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    worker.postMessage({ bytes: toBytes(bytes), options, port: port2 } satisfies Job, [port2]);
    return await outcome.promise;
  } finally {
    signal?.removeEventListener('abort', abort);
    port1.onmessage = null;
    port1.close();
    await leave(patienceMs);
    worker.terminate();
  }
}
