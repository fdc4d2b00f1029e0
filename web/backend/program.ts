// What the page asks the backend to run, and how that ends.
import type { RunOptions, Trap } from 'wasmscope';

export type Language = 'wasm' | 'lua' | 'python';

/** The last three options are for WebAssembly only. */
export interface Program extends Pick<RunOptions, 'engine' | 'invoke' | 'stdin'> {
  language: Language;
  name: string;
  bytes: ArrayBuffer;
  args: string[];
}

export interface Ending {
  exitCode: number;
  /** What an invoked export returned. */
  results?: string[];
  trap?: Omit<Trap, 'cause'>;
  /** A script's uncaught error, with its traceback. */
  error?: string;
}
