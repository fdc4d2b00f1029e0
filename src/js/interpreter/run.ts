// Runs a module on the interpreter, in slices that leave the event loop free.
import { type Binary, toBytes } from '../bytes.js';
import { type Core, type CoreProgram, unwrap } from '../core.js';
import { type Output, textOutput } from '../output.js';
import { pause } from '../pause.js';
import { DEFAULT_NAME, type RunOptions, type RunResult, TRAP_EXIT_CODE } from '../run.js';
import { GuestFolder } from './folder.js';
import { Linker } from './imports.js';
import { Values } from './values.js';

/** Under the 50 ms at which a task counts as long; each slice also cuts the spans of long calls. */
const SLICE_MS = 30;

const argumentText = (argument: string | number | bigint) => (Object.is(argument, -0) ? '-0' : String(argument));

async function drive(program: CoreProgram, signal: AbortSignal): Promise<void> {
  const cancel = () => program.cancel();
  signal.addEventListener('abort', cancel);
  try {
    let progress = { finished: false, sleepMs: 0 };
    while (!progress.finished) {
      await pause(progress.sleepMs, signal);
      progress = unwrap(program.advance(SLICE_MS));
    }
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

export async function interpret(core: Core, bytes: Binary, options: RunOptions): Promise<RunResult> {
  // A command takes its arguments as a command line, also when it is asked for by name.
  const invoke = options.invoke === '_start' ? undefined : options.invoke;
  const { name = DEFAULT_NAME, symbols, env = {}, files, stdin = '' } = options;
  const args = options.args?.map(argumentText) ?? [];
  const values = new Values();
  const linker = new Linker(core, values, options.imports);

  // An output callback that throws ends the run as an abort does.
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  const stdout = textOutput(options.onStdout, 'log');
  const stderr = textOutput(options.onStderr, 'error');
  const writeTo = (output: Output) => (chunk: Uint8Array) => {
    try {
      if (!failed.signal.aborted) output.write(chunk);
    } catch (error) {
      failed.abort(error);
    }
  };

  signal.throwIfAborted();
  const folder = files && new GuestFolder(core);
  let program: CoreProgram | undefined;
  try {
    folder?.write(files ?? {});
    program = unwrap(
      core.createProgram(toBytes(bytes), {
        name,
        invoke,
        invokeArgs: invoke === undefined ? [] : args,
        symbols: symbols === undefined ? undefined : toBytes(symbols),
        argv: invoke === undefined ? [name, ...args] : [name],
        env: Object.entries(env).map((pair) => pair.join('=')),
        root: folder?.path,
        stdin: toBytes(stdin),
        onStdout: writeTo(stdout),
        onStderr: writeTo(stderr),
        link: (wanted) => linker.link(wanted),
      }),
    );
    await drive(program, signal);
    failed.signal.throwIfAborted();
    stdout.end();
    stderr.end();
    signal.throwIfAborted();

    const { exitCode, results, trap } = program.outcome();
    return {
      exitCode: trap ? TRAP_EXIT_CODE : exitCode | 0,
      results: results.map((result) => values.result(result.type, new DataView(result.bytes.buffer))),
      files: folder?.read() ?? {},
      trap: trap && { ...trap, ...linker.thrown },
    };
  } finally {
    program?.delete();
    folder?.remove();
  }
}
