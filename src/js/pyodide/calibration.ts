// What sys.monitoring and the allocator's hooks add, measured on this machine and on code as warm as the engine has made it.
import type { Pyodide } from './runtime.js';

const CALLS_PER_RUN = 250;
const ROUND_MS = 0.3;
const ROUNDS = 3;
/** In case the clock stands still, as a test's may. */
const MAX_RUNS = 1000;

const DRILLS = `
def leaf(n): return n
def script(call):
    for n in range(${CALLS_PER_RUN}): call(n)
def builtin(call):
    for n in range(${CALLS_PER_RUN}): call(n)
def lines(call):
    for n in range(${CALLS_PER_RUN}):
        a = n
        b = n
def allocating():
    for n in range(1000, 1000 + ${CALLS_PER_RUN}): made = (n / 2, [n], b'x' * 9 * (n & 7))
`;
const LINES_PER_TURN = 3;

export interface CallCosts {
  script: number;
  builtin: number;
}

/** A coarse clock is exact only at its steps, so this runs between two. */
function nsPerCall(run: () => void): number {
  let runs = 0;
  const runUntil = (end: number) => {
    for (runs = 1; ; runs++) {
      run();
      const now = performance.now();
      if (now > end || runs === MAX_RUNS) return now;
    }
  };
  const start = runUntil(performance.now());
  return ((runUntil(start + ROUND_MS) - start) * 1e6) / runs / CALLS_PER_RUN;
}

/** The least of a few rounds of each, since the system may take the core away in any one. */
function addedNs(timePlain: () => number, timeHooked: () => number, rounds = ROUNDS): number {
  let [plain, hooked] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (let round = 0; round < rounds; round++) {
    plain = Math.min(plain, timePlain());
    hooked = Math.min(hooked, timeHooked());
  }
  return hooked - plain;
}

function newDrills(pyodide: Pyodide) {
  const { dict, exec } = pyodide.pyimport('builtins');
  const scope = dict();
  exec(DRILLS, scope);
  return scope;
}

/** What the events add to a turn of each drill, in nanoseconds. `tool` has its callbacks, and no global events. */
function addedByEvents(pyodide: Pyodide, tool: number, events: number) {
  const { abs } = pyodide.pyimport('builtins');
  const [plain, watched] = [newDrills(pyodide), newDrills(pyodide)];
  for (const name of ['leaf', 'script', 'builtin', 'lines']) {
    pyodide.pyimport('sys').monitoring.set_local_events(tool, watched.get(name).__code__, events);
  }

  return (drill: keyof CallCosts | 'lines'): number => {
    const timing = (scope: typeof plain) => {
      const [run, callee] = [scope.get(drill), drill === 'script' ? scope.get('leaf') : abs];
      return () => nsPerCall(() => run(callee));
    };
    return addedNs(timing(plain), timing(watched));
  };
}

export function measureCallCosts(pyodide: Pyodide, tool: number, events: number): CallCosts {
  const added = addedByEvents(pyodide, tool, events);
  return { script: added('script'), builtin: added('builtin') };
}

export const measureLineCost = (pyodide: Pyodide, tool: number, event: number) =>
  addedByEvents(pyodide, tool, event)('lines') / LINES_PER_TURN;

/** `hooked` does its work under the allocator's hooks, and returns how many steps those took. */
export function measureMemoryStepCost(pyodide: Pyodide, hooked: (work: () => void) => number): number {
  const run = newDrills(pyodide).get('allocating');
  const timeHooked = () => {
    let ns = 0;
    hooked(() => {
      ns = nsPerCall(run);
    });
    return ns;
  };
  return (addedNs(() => nsPerCall(run), timeHooked, 2 * ROUNDS) * CALLS_PER_RUN) / hooked(run);
}
