// The timer: a worker that shares one page of memory with us. At each tick it advances a counter, which the
// interpreters check, and logs the position that rewritten code keeps there.
// src/recorder/timing/timer_watch.hpp and src/runtime/jit/record/tick_log.hpp are the reading sides.
import type { Core } from './core.js';
import { native } from './jit/native.js';
import { type NodeThreads, nodeThreads } from './workers/node.js';

export interface Timer {
  /** The address of a function that reads a cell without entering JavaScript. */
  readonly reader: number;
  /** And of one that sets the position, and returns the one before. */
  readonly mover: number;
  /** Rewritten code imports this, to keep its position there. */
  readonly memory: WebAssembly.Memory;
  /** Ticks about this often. With no argument it rests. */
  setInterval(ms?: number): void;
  /** Makes it tick slowly even at rest, for rewritten code that must go on polling. */
  keepAwake(): void;
}

// As `timer_cell` in src/runtime/jit/abi.hpp.
const [COUNTER, INTERVAL_US, FLAG, POSITION, LOGGED, LOG, LOG_LENGTH] = [0, 1, 2, 3, 4, 16, 4096];
const READY = 5;
/** For those that read the log in JavaScript. */
export const TIMER_CELL = {
  position: POSITION,
  logged: LOGGED,
  waitResult: 6,
  willNotify: 7,
  log: LOG,
  logLength: LOG_LENGTH,
};
export const TIMER_NAME = 'wasmscope timer';
const AWAKE_INTERVAL_MS = 4;
const STARTING_MS = 10_000;

// Text, so that it needs no file of its own and no bundler rewrites it. The jitter keeps a program with a rhythm of
// its own from always being caught at the same point.
const TICK_FOR_EVER = `(cells) => {
  const noticeMs = 0.03;
  for (let logged = 0; ; ) {
    Atomics.wait(cells, ${INTERVAL_US}, 0);
    const us = Atomics.load(cells, ${INTERVAL_US});
    for (const ms of [(us / 1000) * (0.5 + Math.random()) - 4 * noticeMs, noticeMs]) {
      Atomics.wait(cells, ${INTERVAL_US}, us, ms);
      Atomics.add(cells, ${COUNTER}, 1);
    }
    const entry = ${LOG} + 2 * (logged % ${LOG_LENGTH});
    cells[entry] = Atomics.load(cells, ${POSITION});
    cells[entry + 1] = performance.now() * 1000;
    Atomics.store(cells, ${LOGGED}, ++logged);
    Atomics.store(cells, ${FLAG}, 1);
  }
}`;

// biome-ignore format: a section or a function to a line
const ACCESSORS = Uint8Array.of(
  0, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
  1, 6, 1, 0x60, 1, 0x7f, 1, 0x7f, //      (type (func (param i32) (result i32)))
  2, 9, 1, 1, 0x74, 1, 0x6d, 2, 3, 1, 1, // (import "t" "m" (memory 1 1 shared))
  3, 3, 2, 0, 0, //                        two functions of that type
  7, 9, 2, 1, 0x72, 0, 0, 1, 0x6d, 0, 1, // exported as "r" and "m"
  10, 28, 2,
  11, 0, 0x20, 0, 0x41, 2, 0x74, 0xfe, 0x10, 2, 0, 0x0b, // (i32.atomic.load (i32.shl (local.get 0) (i32.const 2)))
  14, 0, 0x41, 4 * POSITION, 0x28, 2, 0, 0x41, 4 * POSITION, 0x20, 0, 0x36, 2, 0, 0x0b, // (i32.load …) (i32.store … (local.get 0))
);

const { Instance, Module } = native;

interface Thread {
  terminate(): unknown;
}

const endWhenCollected = new FinalizationRegistry<Thread>((thread) => thread.terminate());

async function startInBrowser(cells: Int32Array): Promise<Thread> {
  const source = `onmessage = ({ data }) => { postMessage('ready'); (${TICK_FOR_EVER})(data); };`;
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  try {
    const worker = new Worker(url, { name: TIMER_NAME });
    worker.postMessage(cells);
    await new Promise((resolve, reject) => {
      worker.onmessage = resolve;
      worker.onerror = reject;
    });
    return worker;
  } finally {
    URL.revokeObjectURL(url);
  }
}

function startInNode(threads: NodeThreads, cells: Int32Array) {
  const source = `const { parentPort, workerData } = require('node:worker_threads'); parentPort.postMessage('ready');
    Atomics.store(workerData, ${READY}, 1); Atomics.notify(workerData, ${READY}); (${TICK_FOR_EVER})(workerData);`;
  // Node's options are left out, or a preloaded wasmscope/auto would start a timer in each timer.
  const options = { eval: true, workerData: cells, execArgv: [], env: {} };
  // Streams that were piped to the process's would keep its console from ignoring a closed pipe.
  return new threads.Worker(source, { ...options, stdout: true, stderr: true });
}

async function awaitInNode(threads: NodeThreads, cells: Int32Array): Promise<Thread> {
  const worker = startInNode(threads, cells);
  await new Promise((resolve, reject) => worker.on('message', resolve).on('error', reject));
  worker.unref();
  return worker;
}

const newMemory = () => new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });

/** Undefined where there can be no timer, as the profile then says. */
export async function startTimer(loading: Promise<Core>): Promise<Timer | undefined> {
  const threads = nodeThreads();
  if (!threads && typeof SharedArrayBuffer === 'undefined') return undefined;
  const memory = newMemory();
  const cells = new Int32Array(memory.buffer);
  // A page's policy or Node's permissions may forbid the worker.
  const starting = (threads ? awaitInNode(threads, cells) : startInBrowser(cells)).catch(() => undefined);
  const [core, worker] = await Promise.all([loading, starting]);
  return worker && connect(core, memory, worker);
}

/** For a caller that cannot await. Undefined in a browser, where a worker starts only once its parent is idle. */
export function startTimerInNode(core: Core): Timer | undefined {
  const threads = nodeThreads();
  if (!threads) return undefined;
  const memory = newMemory();
  const cells = new Int32Array(memory.buffer);
  const worker = startInNode(threads, cells);
  worker.on('error', () => {}).unref();
  return Atomics.wait(cells, READY, 0, STARTING_MS) === 'timed-out' ? undefined : connect(core, memory, worker);
}

function connect(core: Core, memory: WebAssembly.Memory, worker: Thread): Timer {
  const cells = new Int32Array(memory.buffer);
  let restingMs = 0;
  const { exports } = new Instance(new Module(ACCESSORS), { t: { m: memory } });
  const timer: Timer = {
    reader: core.wasmTable.grow(1, exports.r),
    mover: core.wasmTable.grow(1, exports.m),
    memory,
    setInterval(ms = restingMs) {
      Atomics.store(cells, INTERVAL_US, ms * 1000);
      Atomics.notify(cells, INTERVAL_US);
    },
    keepAwake() {
      restingMs = AWAKE_INTERVAL_MS;
      if (!core.isProfiling()) timer.setInterval();
    },
  };
  endWhenCollected.register(timer, worker);
  return timer;
}
