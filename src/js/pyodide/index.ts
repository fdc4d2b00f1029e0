// `wasmscope/pyodide`: shows the functions of a stock Pyodide in a Module's profiles.
import monitorBytes from 'wasmscope-python-monitor';
import { contained } from '../contained.js';
import { type Hooks, MODES, wasmImports } from '../hooks.js';
import { native } from '../jit/native.js';
import { type CallCosts, measureCallCosts, measureLineCost, measureMemoryStepCost } from './calibration.js';
import { MemoryWatch } from './memory.js';
import {
  attributeNumber,
  attributeText,
  builtinName,
  makeCallable,
  type Pyodide,
  type PythonModule,
  pollAtSignalChecks,
  withoutSignals,
} from './runtime.js';
import { completeExports } from './versions.js';

export type { Pyodide };

const STATE_BYTES = 1 << 17;
/** The tool ids that no kind of tool has a claim on come first, so that cProfile can run at the same time. */
const TOOL_IDS = [4, 3, 2];

/** The callback in monitor.c for each event. */
const CALLBACKS = {
  exact: {
    PY_START: 'exact_enter',
    PY_RESUME: 'exact_enter',
    PY_THROW: 'exact_enter',
    PY_RETURN: 'exact_leave',
    PY_YIELD: 'exact_leave',
    PY_UNWIND: 'exact_unwind',
    CALL: 'exact_call',
    C_RETURN: 'exact_return',
    C_RAISE: 'exact_return',
  },
  sample: {
    PY_START: 'sample_enter',
    PY_RESUME: 'sample_enter',
    PY_RETURN: 'sample_leave',
    PY_YIELD: 'sample_leave',
    PY_UNWIND: 'sample_unwind',
    CALL: 'sample_call',
    C_RETURN: 'sample_return',
    C_RAISE: 'sample_return',
  },
};

const LINE_CALLBACKS = {
  PY_START: 'exact_enter_at_line',
  PY_RESUME: 'exact_enter_at_line',
  PY_THROW: 'exact_enter_at_line',
  LINE: 'exact_line',
};

/** Their work does not grow with their arguments, so sample mode need not watch or name them. At most 32. */
const ALWAYS_QUICK = `callable chr enumerate getattr hasattr id isinstance issubclass iter len ord range reversed super
  type zip dict.get dict.items dict.keys dict.values list.append str.endswith str.startswith`.split(/\s+/);

interface Monitor {
  set_known(index: number, object: number): void;
  start(mode: number, extraIndex: number): void;
  poll(checks: number): number;
  settle(isLast: boolean): void;
  [callback: string]: unknown;
}

/** Those of exact mode that one function can have: the others are rare, or follow from CALL. */
const LOCAL_EVENTS = ['PY_START', 'PY_RETURN', 'CALL'];
/** A shorter profile has too few samples to gain from a calibration. */
const CALIBRATED_FROM_MS = 10;

/** Each function that it registers goes into `kinds`. */
function linkMonitor(hooks: Hooks, python: PythonModule, kinds: Map<number, keyof CallCosts>): Monitor {
  let settling = false;
  const noted = (kind: keyof CallCosts, id: number) => {
    kinds.set(id, kind);
    return id;
  };
  const env: Record<string, unknown> = {
    ...wasmImports(hooks),
    memory: python.wasmMemory ?? python.memory,
    __memory_base: python._PyMem_RawCalloc(1, STATE_BYTES),
    now_ms: () => performance.now(),
    describe_code: (code: number) =>
      noted(
        'script',
        hooks.register(attributeText(python, code, 'co_qualname'), {
          file: attributeText(python, code, 'co_filename'),
          line: attributeNumber(python, code, 'co_firstlineno') >>> 0,
          variant: python._PyObject_Hash(code) >>> 0,
        }),
      ),
    describe_builtin(callable: number, key: number, isListed: boolean) {
      const [name, kind] = isListed ? [builtinName(python, callable), 'builtin' as const] : ['', 'unlisted' as const];
      return noted('builtin', hooks.register(name, { kind, variant: key >>> 0 }));
    },
    on_rest: () => hooks.setRunning(false),
    on_wake() {
      hooks.setRunning(true);
      if (settling) return;
      settling = true;
      queueMicrotask(() => {
        settling = false;
        monitor.settle(false);
      });
    },
  };
  // Pyodide does not survive an exception that passes through Python. 0 is the id of no function.
  for (const name of ['describe_code', 'describe_builtin', 'on_rest', 'on_wake']) {
    env[name] = contained('follow Python', env[name] as () => unknown, 0);
  }
  const module = new native.Module(monitorBytes);
  for (const { name } of native.Module.imports(module)) env[name] ??= python[`_${name}`];
  const monitor = new native.Instance(module, { env } as WebAssembly.Imports).exports as Monitor;
  return monitor;
}

/** Tells the monitor where these objects are, in the order of its `known` array. */
function introduceObjects(pyodide: Pyodide, python: PythonModule, monitor: Monitor): void {
  const builtins = pyodide.pyimport('builtins');
  const { id, getattr } = builtins;
  const { DISABLE, MISSING, restart_events } = pyodide.pyimport('sys').monitoring;
  const { _sleep, _orig_sleep } = pyodide.pyimport('pyodide.webloop');
  const types = ['PyFunction', 'PyMethod', 'PyCFunction', 'PyCMethod', 'PyMethodDescr', 'PyType', 'PyCode'];
  const addresses = [
    python.__Py_NoneStruct,
    id(DISABLE),
    id(MISSING),
    ...types.map((type) => python[`_${type}_Type`]),
    python.__Py_InitCleanup,
    id(pyodide.pyimport('pyodide.ffi').run_sync),
    id(restart_events),
    id(_sleep?.__code__),
    id(_orig_sleep),
    ...ALWAYS_QUICK.map((path) => id(path.split('.').reduce((owner, name) => getattr(owner, name), builtins))),
  ];
  for (const [index, address] of addresses.entries()) monitor.set_known(index, address);
}

class Adapter {
  readonly #hooks: Hooks;
  readonly #pyodide: Pyodide;
  readonly #python: PythonModule;
  readonly #kinds = new Map<number, keyof CallCosts>();
  readonly #monitor: Monitor;
  readonly #monitoring;
  readonly #extraIndex: number;
  readonly #callables = new Map<string, () => unknown>();
  /** Whether profiles have its own functions too. Only at a call does one see where a Python frame stands among them. */
  readonly #isHosted: boolean;
  readonly #callableAddresses: number[] = [];
  readonly #memory: MemoryWatch;
  #stop: (() => void) | undefined;

  constructor(hooks: Hooks, pyodide: Pyodide, python: PythonModule) {
    this.#hooks = hooks;
    this.#pyodide = pyodide;
    this.#python = python;
    this.#monitor = linkMonitor(hooks, python, this.#kinds);
    this.#monitoring = pyodide.pyimport('sys').monitoring;
    this.#extraIndex = python._PyUnstable_Eval_RequestCodeExtraIndex(0);
    if (this.#extraIndex < 0) throw new Error('profilePyodide: this Pyodide has been attached to too many Modules');
    introduceObjects(pyodide, python, this.#monitor);
    this.#memory = new MemoryWatch(hooks, python, this.#monitor);
    this.#isHosted = this.#callable('probe')() !== undefined;
  }

  #callable(name: string): () => unknown {
    const known = this.#callables.get(name);
    if (known) return known;
    // A list turns an object's address into a proxy.
    const { id, list } = this.#pyodide.pyimport('builtins');
    const made = list();
    const address = makeCallable(this.#python, this.#monitor[name]);
    this.#callableAddresses.push(address);
    this.#python._PyList_Append(id(made), address);
    this.#callables.set(name, made.get(0));
    return this.#callable(name);
  }

  setMode(mode: (typeof MODES)[number]): void {
    this.#stop?.();
    this.#stop = mode === 'off' ? undefined : this.#start(this.#isHosted ? 'exact' : mode);
  }

  #watchMemory(followsCalls: boolean): (() => void) | undefined {
    if (!this.#hooks.wantsMemory()) return undefined;
    // The JIT sees each call of a hosted Pyodide's malloc.
    const early = !this.#isHosted && this.#memory.earlyExtension();
    if (!early) return this.#memory.start(this.#callableAddresses, followsCalls);
    this.#hooks.noMemory(`${early} allocates unseen: load its package after profilePyodide()`);
    return undefined;
  }

  #start(mode: keyof typeof CALLBACKS): (() => void) | undefined {
    const monitoring = this.#monitoring;
    const tool = TOOL_IDS.find((id) => monitoring.get_tool(id) === undefined);
    if (tool === undefined) {
      queueMicrotask(() => this.#hooks.warn('Python is not profiled: other tools hold all the ids of sys.monitoring.'));
      return undefined;
    }
    monitoring.use_tool_id(tool, 'wasmscope');
    let events = 0;
    const hasLines = Boolean(this.#hooks.wantsLines());
    for (const [name, callback] of Object.entries({ ...CALLBACKS[mode], ...(hasLines && LINE_CALLBACKS) })) {
      const event = monitoring.events[name];
      monitoring.register_callback(tool, event, this.#callable(this.#isHosted ? `hosted_${callback}` : callback));
      events |= event;
    }
    monitoring.set_events(tool, events);
    monitoring.restart_events(); // those that an earlier profile in sample mode turned off
    this.#monitor.start(MODES.indexOf(mode), this.#extraIndex);
    const stopWatchingMemory = this.#watchMemory(mode === 'exact');
    const { poll } = this.#monitor;
    const memory = stopWatchingMemory && this.#memory;
    const stopPolling = pollAtSignalChecks(this.#python, memory ? (checks) => memory.unseen(() => poll(checks)) : poll);
    const startMs = performance.now();
    return () => {
      stopWatchingMemory?.();
      stopPolling();
      monitoring.set_events(tool, 0);
      this.#monitor.settle(true);
      try {
        const isCalibrated = (mode === 'exact' || memory) && !this.#isHosted && this.#hooks.wantsOverhead();
        if (isCalibrated && performance.now() - startMs >= CALIBRATED_FROM_MS) {
          this.#rehearse(() => this.#reportOverhead(tool, mode, hasLines, memory));
        }
      } finally {
        monitoring.free_tool_id(tool);
      }
    };
  }

  #reportOverhead(tool: number, mode: keyof typeof CALLBACKS, hasLines: boolean, memory?: MemoryWatch): void {
    const asInTheProfile = (work: () => void) => {
      const stop = memory?.start(this.#callableAddresses, mode === 'exact');
      try {
        work();
        return memory?.steps ?? 0;
      } finally {
        stop?.();
      }
    };
    if (memory) {
      const stepNs = measureMemoryStepCost(this.#pyodide, asInTheProfile);
      for (const id of this.#kinds.keys()) this.#hooks.setMemoryOverhead(id, 0, stepNs);
    }
    if (mode === 'exact') asInTheProfile(() => this.#reportEventsOverhead(tool, hasLines));
  }

  #reportEventsOverhead(tool: number, hasLines: boolean): void {
    const { events } = this.#monitoring;
    const costs = measureCallCosts(
      this.#pyodide,
      tool,
      LOCAL_EVENTS.reduce((all, name) => all | events[name], 0),
    );
    for (const [id, kind] of this.#kinds) this.#hooks.setOverhead(id, costs[kind], 0);
    if (!hasLines) return;
    const lineNs = measureLineCost(this.#pyodide, tool, events.LINE);
    for (const id of this.#kinds.keys()) this.#hooks.setLineOverhead(id, lineNs);
  }

  #rehearse(measure: () => void): void {
    this.#hooks.rehearse(true);
    try {
      withoutSignals(this.#python, measure);
    } finally {
      this.#monitor.settle(true);
      this.#hooks.rehearse(false);
    }
  }
}

const attached = new WeakSet<Pyodide>();
/** Python never takes back what an Adapter has asked it for, so each is used again. */
const adapters = new WeakMap<Pyodide, WeakMap<Hooks, Adapter>>();

/**
 * From now on, the Module's profiles record this Pyodide's Python. While none runs it is left as it was. Returns a
 * function that detaches it.
 */
export function profilePyodide(Module: { readonly hooks: Hooks }, pyodide: Pyodide): () => void {
  const python = (pyodide as { _module?: PythonModule } | undefined)?._module;
  if (!Module?.hooks) throw new TypeError("profilePyodide: the first argument must be wasmscope's Module");
  if (!python) throw new TypeError('profilePyodide: the second argument must be what loadPyodide() resolves to');
  completeExports(pyodide, python);
  if (attached.has(pyodide)) throw new Error('profilePyodide: this Pyodide is attached already');
  const known = adapters.get(pyodide) ?? new WeakMap<Hooks, Adapter>();
  const adapter = known.get(Module.hooks) ?? new Adapter(Module.hooks, pyodide, python);
  adapters.set(pyodide, known.set(Module.hooks, adapter));
  const unwatch = Module.hooks.watch((mode) => adapter.setMode(mode));
  attached.add(pyodide);
  let detached = false;
  return () => {
    if (detached) return;
    detached = true;
    unwatch();
    adapter.setMode('off');
    attached.delete(pyodide);
  };
}
