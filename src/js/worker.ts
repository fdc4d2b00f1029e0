// The entry point of dist/worker.js: the worker that `run` starts for one job.
import { loadCore } from './core.js';
import { runHere } from './engines.js';
import { Jit } from './jit/jit.js';
import { Profiler } from './profiler.js';
import { startTimer } from './timer.js';
import type { Job, JobEvent } from './workers/messages.js';
import { nodeThreads } from './workers/node.js';
import { Reporter } from './workers/reporter.js';

async function setUp() {
  const loading = loadCore();
  const [core, timer] = await Promise.all([loading, startTimer(loading)]);
  const profiler = new Profiler(core, timer);
  return { core, jit: new Jit(core, profiler), reporter: new Reporter(core, profiler) };
}

const ready = setUp();
ready.catch(() => {}); // the job reports it

async function work({ bytes, options, port }: Job): Promise<void> {
  const send = (event: JobEvent) => port.postMessage(event);
  const onStdout = (text: string) => send({ kind: 'stdout', text });
  const onStderr = (text: string) => send({ kind: 'stderr', text });
  try {
    const { core, jit } = await ready;
    send({ kind: 'result', result: await runHere(core, jit, bytes, { ...options, onStdout, onStderr }) });
  } catch (error) {
    send({ kind: 'error', error });
  }
}

(nodeThreads()?.parentPort ?? globalThis).onmessage = async ({ data }: MessageEvent) => {
  if ('bytes' in data) return work(data);
  (await ready.catch(() => undefined))?.reporter.obey(data);
};
