// The C++ core as bindings/ exposes it. A function that can fail returns its Error, and no callback may throw.
import type { Bytes } from './bytes.js';
import type { CoreEndings } from './endings.js';
import type { CoreHooks } from './hooks.js';
import type { JitCore } from './jit/core.js';
import type { ExportFormat } from './reports.js';
import type { CoreWasiOptions, WasiCore } from './wasi/core.js';

export type ValueType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128' | 'funcref' | 'externref' | 'exnref';

export interface CoreFunction {
  name: string;
  shortName: string;
  module: string;
  kind: 'wasm' | 'import' | 'synthetic' | 'script' | 'builtin';
  index?: number;
  file?: string;
  line?: number;
}

export interface CoreProfileOptions {
  mode: 'exact' | 'sample';
  intervalMs: number;
  include: readonly string[];
  exclude: readonly string[];
  trace: readonly string[];
  lines: boolean | undefined;
  coverage: boolean;
  memory: boolean;
  allocators: readonly string[];
  require: readonly string[];
  /** The reason is empty for one that is available. */
  hostCapabilities: { name: string; whyUnavailable: string }[];
  onSpans: ((spans: Float64Array) => void) | undefined;
  /** The address of a function that reads a cell of the timer's memory, or 0. */
  readTimer: number;
  movePosition: number;
  /** Called every few milliseconds while a guest runs. */
  onProgress: (() => void) | undefined;
}

export interface CoreProfile {
  name(): string;
  /** Names the first thread. */
  nameThread(name: string): void;
  warn(warning: string): void;
  /** Gives the first thread "(unattributed time)", for as much of that stretch as lies after the profile's end. */
  addUnreportedTime(startUnixMs: number, endUnixMs: number): void;
  summary(inlines: boolean): Bytes | Error;
  tree(inlines: boolean): Bytes | Error;
  lines(id: number, library: boolean): Bytes | Error;
  source(file: string): string | undefined;
  samples(): Bytes | Error;
  firefox(): Bytes | Error;
  /** Not yet gzipped, where the format's readers expect that. */
  write(format: ExportFormat): Bytes | Error;
  delete(): void;
}

export type CoreImport = { module: string; name: string } & (
  | { kind: 'function'; params: ValueType[]; results: ValueType[] }
  | { kind: 'global'; type: ValueType }
  | { kind: 'table' | 'memory' | 'tag' }
);

/** Takes addresses in the core's memory, and writes its results over its arguments. Returns a trap's message. */
export type CoreHostFunction = (values: number, memory: number, memorySize: number) => string | undefined;

export interface CoreProgramOptions extends CoreWasiOptions {
  name: string;
  invoke: string | undefined;
  args: string[];
  symbols: Uint8Array | undefined;
  /** Returns a function, a global's bits, the reason for a refusal, or nothing to leave the import to WASI. */
  link(wanted: CoreImport): CoreHostFunction | bigint | string | undefined;
}

export interface CoreProgram {
  advance(sliceMs: number): { finished: boolean; sleepMs: number } | Error;
  cancel(): void;
  outcome(): {
    exitCode: number;
    results: { type: ValueType; bytes: Bytes }[];
    trap?: { message: string; stack: string[] };
  };
  delete(): void;
}

export interface PlannedCall {
  name: string;
  params: ValueType[];
  results: ValueType[];
  slots: Bytes;
}

export interface Core extends JitCore, CoreHooks, CoreEndings, WasiCore {
  /** Replaced whenever the memory grows, which any call into the core may cause. */
  readonly HEAPU8: Bytes;
  readonly wasmTable: WebAssembly.Table;
  stackSave(): number;
  stackRestore(saved: number): void;
  startProfile(options: CoreProfileOptions): undefined | Error;
  stopProfile(): CoreProfile | Error;
  /** Undefined if no guest ran since the last one. */
  snapshotProfile(): CoreProfile | undefined | Error;
  /** For this profile and later ones. The stack, outermost call first, is a view of the core's memory. */
  watchSamples(onSample: ((timeMs: number, durationMs: number, stack: Uint32Array) => void) | undefined): void;
  mergeProfiles(profiles: CoreProfile[]): CoreProfile | Error;
  isProfiling(): boolean;
  /** Whether the running profile, if any, has what it requires. Ask once a program is loaded, and before it runs. */
  checkRequired(): undefined | Error;
  mark(name: string): undefined | Error;
  /** For an uncaught error that ended a script. */
  markFailure(message: string): void;
  describeFunction(id: number): CoreFunction & { rawName: string };
  readProfile(json: Uint8Array): CoreProfile | Error;
  withSymbols(bytes: Uint8Array, symbols: Uint8Array, folder: string): Bytes | Error;
  debugLinks(bytes: Uint8Array): string[] | Error;
  noteUnusedLink(bytes: Uint8Array, link: string, cause: string): Bytes | Error;
  /** The exports that a run calls. `slots` holds each one's arguments, eight bytes apiece. */
  planRun(bytes: Uint8Array, invoke: string | undefined, args: string[]): PlannedCall[] | Error;
  /** Puts a marker in the profile, and returns the names of the module's own functions among `frames`. */
  reportTrap(bytes: Uint8Array, message: string, frames: number[]): string[] | Error;
  createProgram(bytes: Uint8Array, options: CoreProgramOptions): CoreProgram | Error;
}

export function unwrap<T>(result: T | Error): T {
  if (result instanceof Error) throw result;
  return result;
}
