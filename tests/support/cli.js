// Runs the built `wasmscope` command, and assembles modules for it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const command = process.env.WASMSCOPE_COMMAND ?? join(root, 'build/bin/wasmscope');

const scratchRoot = mkdtempSync(join(tmpdir(), 'wasmscope-'));
const running = new Set();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
  rmSync(scratchRoot, { recursive: true, force: true });
});

/** A new empty folder, removed when the tests end. */
export const scratch = () => mkdtempSync(join(scratchRoot, 't'));

/** Assembles a module in the text format, with its names, and returns the file's path. */
export function assemble(wat, name = 'program.wasm') {
  const path = join(scratch(), name);
  execFileSync('wat2wasm', ['-', '--debug-names', '--enable-exceptions', '--enable-tail-call', '-o', path], {
    input: wat,
  });
  return path;
}

/**
 * Starts the command and returns at once. `finished` resolves to {status, signal, stdout, stderr}, and
 * `printed(pattern, stream)` to the pattern's first match. Its browser is a stand-in unless `env` names another.
 */
export function start(args, { env, ...options } = {}) {
  const child = spawn(command, args, {
    timeout: 120_000,
    killSignal: 'SIGKILL',
    ...options,
    env: { ...process.env, BROWSER: 'true', ...env },
  });
  running.add(child);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream]?.setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const finished = once(child, 'close').then(([status, signal]) => {
    running.delete(child);
    return { status, signal, ...output };
  });
  const printed = (pattern, stream = 'stderr') =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = output[stream].match(pattern);
        if (match) resolve(match);
      };
      child[stream].on('data', look);
      look();
      finished.then(() => reject(new Error(`wasmscope ended without printing ${pattern}:\n${output.stderr}`)));
    });
  return { child, finished, printed };
}

/** Runs the command to its end, with `input` as its standard input. */
export function wasmscope(args, { input, ...options } = {}) {
  const { child, finished } = start(args, options);
  child.stdin.end(input);
  return finished;
}

/** What `wasmscope report --json` gives for a stored profile, with its functions also under `byName`. */
export async function report(path) {
  const { status, stdout, stderr } = await wasmscope(['report', path, '--json']);
  if (status !== 0) throw new Error(stderr);
  const summary = JSON.parse(stdout);
  return { ...summary, byName: Object.fromEntries(summary.functions.map((entry) => [entry.name, entry])) };
}

/** `wasmscope run` into a new file. Adds that `path` and its report to the result. */
export async function profileRun(program, args = [], options = {}) {
  const path = join(scratch(), 'profile.json');
  const result = await wasmscope(['run', program, '-o', path, ...args], options);
  return { ...result, path, ...(await report(path)) };
}

/** Starts `wasmscope serve` for the page. Adds the page's `url`, and `stop()`. */
export async function servePage() {
  const helper = start(['serve', '--no-open']);
  const [url] = await helper.printed(/http:\/\/127\.0\.0\.1:\d+\/\w+\/(?=\s)/);
  const stop = () => {
    helper.child.kill('SIGTERM');
    return helper.finished;
  };
  return { ...helper, url, stop };
}
