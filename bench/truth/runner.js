// Runs one workload inside a host. hosts.js calls these exports from outside, so they take and give plain data.
import { MODULES, readBytes, SCRIPTS } from './workloads.js';

/** V8 swaps optimised code in only at a function's next call, and compiles it in the background. */
const WARM_UPS = 3;
const WARM_UP_MS = 60;
const PAUSE_MS = 50;

/** @type {import('wasmscope').Module | undefined} */
let Module;
/** @type {(parts?: string[]) => unknown} Modules ignore the argument. */
let work;
let allParts = [];

const createModule = async () => (await import('../../dist/index.js')).default();

/** With no profile `options` a module stays untouched, and wasmscope is not even loaded. */
export async function load(name, options) {
  if (name in SCRIPTS) {
    Module = await createModule();
    allParts = SCRIPTS[name].parts;
    work = await SCRIPTS[name].load(Module);
    return;
  }
  if (options) {
    Module = await createModule();
    Module.intercept(options);
  }
  const run = await MODULES[name].load(await readBytes(MODULES[name].file));
  work = () => void run();
}

/** Does the work at least once, and again until `atLeastMs` have passed. */
export async function repeat(atLeastMs) {
  const start = performance.now();
  let runs = 0;
  do {
    await work(allParts);
    runs++;
  } while (performance.now() - start < atLeastMs);
  return { runs, ms: performance.now() - start };
}

/** With `options` it warms up under a profile, so that our own code is warm too. */
export async function warmUp(options) {
  if (options) Module.startProfile(options);
  for (let i = 0; i < WARM_UPS; i++) {
    await repeat(WARM_UP_MS);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  if (options) await Module.stopProfile();
}

export function startProfile(options) {
  Module.startProfile(options);
}

/** Resolves to the profile's summary and, if asked for, its tree's `nodes`. */
export async function stopProfile({ withTree }) {
  const profile = await Module.stopProfile();
  return { ...profile.summary(), ...(withTree && profile.tree()) };
}

/** Resolves to the milliseconds of a run of each part alone, less those of a run of none. */
export async function timePartsAlone() {
  async function time(parts) {
    const start = performance.now();
    await work(parts);
    return performance.now() - start;
  }
  const emptyMs = Math.min(await time([]), await time([]), await time([]));
  const times = {};
  for (const part of allParts) times[part] = (await time([part])) - emptyMs;
  return times;
}
