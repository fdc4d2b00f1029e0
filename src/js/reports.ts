// What a profile reports. src/formats/summary.hpp writes these shapes.

/** A figure that was not measured is absent: counts in sample mode, an import's instructions, bytes without `memory`. */
export interface Figures {
  calls?: number;
  selfInstructions?: number;
  /** With its callees. Recursion counts each instruction once. */
  totalInstructions?: number;
  selfMs: number;
  totalMs: number;
  /** By the allocators that its own code called. */
  allocatedBytes?: number;
  /** Those of them that were never freed. */
  retainedBytes?: number;
}

export interface FunctionSummary extends Figures {
  /** Tells apart two functions of one name, within this profile. */
  id: number;
  module: string;
  /** In the module's function index space. */
  index?: number;
  name: string;
  /** Only if `name` is long: what the page and the terminal show for it. */
  shortName?: string;
  /** As the module spells it. */
  rawName: string;
  file?: string;
  line?: number;
  /** In place of `totalMs`, in a module that has `(callers not seen)`. */
  minTotalMs?: number;
  /** In place of `totalInstructions`, also for an inlined function that shares callees or is partly placed. */
  minTotalInstructions?: number;
}

/** What the option `inlines` adds. A holder's self instructions and bytes then leave it out, and its self time does not. */
export interface Inlined {
  inlined: true;
  /** Some of its callees are also called by other code of the function that holds it, and so stay further out. */
  sharesCallees?: true;
  /** Some of its code may be in a made-up frame, such as `(place lost by wasm-opt)`. It may share callees too. */
  partlyPlaced?: true;
  calls?: undefined;
  selfMs?: undefined;
}

export interface InlinedFunction extends Inlined, Omit<FunctionSummary, 'calls' | 'selfMs' | 'totalMs'> {
  totalMs?: undefined;
  /** In place of `selfInstructions`, if it is partly placed. */
  minSelfInstructions?: number;
}

/** Its totals are those of the nodes below it. */
export type InlinedNode = Inlined & Omit<TreeNode, 'calls' | 'selfMs'>;

/** A line of WebAssembly has instructions, and a line of a script has time. */
export interface Line {
  file: string;
  line: number;
  /** With all that was inlined at it, as are the bytes. */
  instructions?: number;
  /** Without what another of these lines has, so they add up. */
  selfInstructions?: number;
  selfMs?: number;
  /** With the functions that it called. */
  totalMs?: number;
  allocatedBytes?: number;
  retainedBytes?: number;
  /** If the profile embeds the file. */
  text?: string;
}

export interface FunctionLines {
  name: string;
  /** With all that was inlined into it. */
  selfInstructions?: number;
  /** In its place, for an inlined function that is partly placed. */
  minSelfInstructions?: number;
  /** Those of them that are in made-up frames. Any of the lines may lack some. */
  unplacedInstructions?: number;
  selfMs?: number;
  totalMs?: number;
  /** Hottest first. */
  lines: Line[];
}

export const EXPORT_FORMATS = ['firefox', 'chrome', 'folded', 'pprof'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const CAPABILITY_NAMES = [
  'devtools',
  'sampling',
  'instructions',
  'lines',
  'memory',
  'counters',
  'timer',
  'fine-clock',
  'causal',
  ...EXPORT_FORMATS,
] as const;
export type CapabilityName = (typeof CAPABILITY_NAMES)[number];

export interface Capability {
  name: CapabilityName;
  state: 'enabled' | 'disabled' | 'unavailable';
  requested: boolean;
  reason: string;
}

export const ENDING_KINDS = ['exited', 'trapped', 'failed', 'interrupted', 'running'] as const;

/** How a run ended, or several that ended alike. */
export interface Ending {
  program: string;
  /** `failed` is by a script's uncaught error, or for a run that could not start. `running` is still, at the stop. */
  kind: (typeof ENDING_KINDS)[number];
  /** Of an exit. A return is 0. */
  status?: number;
  /** The first line of a trap's or an error's message, or a signal's name. */
  cause?: string;
  runs: number;
}

export interface Summary<Entry = FunctionSummary> {
  /** Hottest first. */
  functions: Entry[];
  /** Whether the option `inlines` has anything to show. */
  hasInlines?: true;
  /** The most that was allocated at one time. */
  peakBytes?: number;
  /** Says which runs did not reach their end, if any. */
  partial?: string;
  /** Absent if the profile saw no run begin or end, as under `intercept`. */
  endings?: Ending[];
  /** The system's counters, which only the command reads. */
  counters?: { name: string; value: number }[];
  capabilities: Capability[];
  /** The files that the command wrote. */
  artifacts: { name: string; path: string }[];
  /** Whatever was thinned, folded, dropped or repaired. */
  warnings: string[];
}

export interface TreeNode extends Figures {
  /** The index of an earlier node, or null for a root. */
  parent: number | null;
  /** An `id` of the summary. */
  function: number;
  name: string;
}

export interface Tree<Entry = TreeNode> {
  nodes: Entry[];
}

/** A stretch of time on one call path. Times are in milliseconds since the profile's start. */
export interface Sample {
  startMs: number;
  durationMs: number;
  /** An index into the tree's `nodes`. */
  node: number;
}

export interface Marker {
  /** An event of the profiler's own, a `mark()`, a traced call, or a trap. */
  kind: 'profiler' | 'mark' | 'call' | 'trap';
  name: string;
  startMs: number;
  /** Absent from an instant. */
  endMs?: number;
}

/** The bytes that were live from this time until the next reading's. */
export interface HeapReading {
  startMs: number;
  liveBytes: number;
}

export interface Samples {
  /**
   * The lists are in time order. A gap between samples is idle time. A thread's call paths are the tree's `nodes` from
   * its `firstNode` up to the next thread's.
   */
  threads: { name: string; firstNode: number; samples: Sample[]; markers: Marker[]; heap: HeapReading[] }[];
}
