// Runs a script on Lua, in an instance of its own that records into the core. Loaded at the first runLua().
import { type Binary, toBytes } from '../bytes.js';
import { binary, check, checkOptions, either, type Rules, text } from '../checks.js';
import type { WithFiles } from '../core.js';
import { type Hooks, KINDS, MODES, wasmImports } from '../hooks.js';
import { GuestFolder } from '../interpreter/folder.js';
import { compileOwn, instantiateOwn } from '../load.js';
import { type Output, textOutput } from '../output.js';
import { pause } from '../pause.js';
import { RUN_RULES } from '../run.js';
import type { LuaOptions, LuaResult } from './options.js';

const SLICE_MS = 30;

type Transfer = (stream: unknown, heap: Int8Array, offset: number, length: number) => number;

/** See module.cpp. */
interface Lua extends WithFiles {
  FS: WithFiles['FS'] & {
    chdir(path: string): void;
    getStream(fd: number): { stream_ops: { read?: Transfer; write?: Transfer } };
  };
  ENV: Record<string, string>;
  stringToNewUTF8(text: string): number;
  UTF8ToString(address: number): string;
  _add_argument(argument: number): void;
  _open_script(path: number): void;
  _make_script_deterministic(): void;
  _advance_script(sliceMs: number): number;
  _cancel_script(): void;
  _script_exit_code(): number;
  _script_error(): number;
  _close_script(): void;
}

const { args, env, files, stdin, deterministic, onStdout, onStderr, signal } = RUN_RULES;
const name = {
  expected: 'a file name with no folder',
  accepts: (value: unknown) => typeof value === 'string' && /^(?!\.\.?$)[^/\0]+$/.test(value),
};
const RULES: Rules<LuaOptions> = { name, args, env, files, stdin, deterministic, onStdout, onStderr, signal };

/** What imports.js calls. */
function bridgeTo(hooks: Hooks) {
  let unwatch = () => {};
  return {
    ...wasmImports(hooks),
    register: (name: string, file: string, line: number, kind: number, variant: number) =>
      hooks.register(name, { file, line, kind: KINDS[kind], variant }),
    warn: hooks.warn,
    watch(watcher: (mode: number) => void) {
      unwatch = hooks.watch((mode) => watcher(MODES.indexOf(mode)));
    },
    unwatch: () => unwatch(),
  };
}

let compiled: WebAssembly.Module | undefined;

async function loadLua(hooks: Hooks, environment: Record<string, string> = {}): Promise<Lua> {
  compiled ??= await compileOwn(new URL('./lua.wasm', import.meta.url));
  const preRun = ({ ENV }: Lua) => Object.assign(ENV, environment);
  return instantiateOwn(compiled, { preRun, bridge: bridgeTo(hooks) });
}

function connectInput({ FS }: Lua, input: Uint8Array): void {
  let at = 0;
  const read: Transfer = (_, heap, offset, length) => {
    const chunk = input.subarray(at, at + length);
    heap.set(chunk, offset);
    at += chunk.length;
    return chunk.length;
  };
  FS.getStream(0).stream_ops = { read };
}

/** An output callback that throws ends the run as an abort does. */
function connectOutput({ FS }: Lua, fd: number, output: Output, failed: AbortController): void {
  const write: Transfer = (_, heap, offset, length) => {
    try {
      if (!failed.signal.aborted) output.write(new Uint8Array(heap.buffer, offset, length));
    } catch (error) {
      failed.abort(error);
    }
    return length;
  };
  FS.getStream(fd).stream_ops = { write };
}

async function driveScript(lua: Lua, signal: AbortSignal): Promise<void> {
  const cancel = () => lua._cancel_script();
  signal.addEventListener('abort', cancel);
  try {
    do await pause(0, signal);
    while (!lua._advance_script(SLICE_MS));
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

export async function runLua(hooks: Hooks, source: string | Binary, options: LuaOptions): Promise<LuaResult> {
  check('runLua: the source', source, either(text, binary));
  checkOptions('runLua', options, RULES);
  const { name = 'script.lua', args = [], files = {}, stdin = '' } = options;
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  const lua = await loadLua(hooks, options.env);
  signal.throwIfAborted();

  const folder = new GuestFolder(lua);
  folder.write({ ...files, [name]: source });
  lua.FS.chdir(folder.path);
  const stdout = textOutput(options.onStdout, 'log');
  const stderr = textOutput(options.onStderr, 'error');
  connectInput(lua, toBytes(stdin));
  connectOutput(lua, 1, stdout, failed);
  connectOutput(lua, 2, stderr, failed);
  for (const argument of args) lua._add_argument(lua.stringToNewUTF8(String(argument)));

  lua._open_script(lua.stringToNewUTF8(name));
  if (options.deterministic) lua._make_script_deterministic();
  try {
    await driveScript(lua, signal);
    failed.signal.throwIfAborted();
    const error = lua.UTF8ToString(lua._script_error()) || undefined;
    if (error) stderr.write(toBytes(`lua: ${error}\n`));
    stdout.end();
    stderr.end();
    signal.throwIfAborted();
    const { [name]: _, ...left } = folder.read();
    return { exitCode: lua._script_exit_code(), files: left, ...(error && { error }) };
  } finally {
    lua._close_script();
  }
}
