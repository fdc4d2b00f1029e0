// Drives a program or a page with `wasmscope ctl`.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { report, scratch, start, wasmscope } from './cli.js';

/** Starts `wasmscope run --control`. Adds its `url`. */
export async function runControlled(program, args = [], options = {}) {
  const run = start(['run', program, '--control', ...args], { env: { TMPDIR: scratch() }, ...options });
  const [url] = await run.printed(/http:\S+(?=\n)/);
  return { ...run, url };
}

/** An action that must succeed. Resolves to the JSON that it prints. */
export async function ctl(url, action) {
  const { status, stdout, stderr } = await wasmscope(['ctl', url, action]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** An action that must fail. Resolves to its message. */
export async function ctlRefusal(url, action) {
  const { status, stdout, stderr } = await wasmscope(['ctl', url, action]);
  assert.deepEqual([status, stdout], [2, '']);
  return stderr;
}

/** `ctl fetch` or `ctl stop` into a new file, resolving to its report. */
export async function ctlProfile(url, action = 'fetch') {
  const path = join(scratch(), 'profile.json');
  const { status, stderr } = await wasmscope(['ctl', url, action, '-o', path]);
  assert.equal(status, 0, stderr);
  return report(path);
}

/** Resolves to the status, once it has these values. */
export async function statusBecomes(url, wanted) {
  for (let attempt = 0; ; attempt++) {
    const status = await ctl(url, 'status');
    if (Object.entries(wanted).every(([key, value]) => status[key] === value)) return status;
    assert.ok(attempt < 400, `the status stayed ${JSON.stringify(status)}`);
    await setTimeout(50);
  }
}

/** Starts `ctl watch`, and resolves once a sample has come. */
export async function watch(url) {
  const watcher = start(['ctl', url, 'watch']);
  await watcher.printed(/"type":"sample".*\n/, 'stdout');
  return watcher;
}

/** Parses what `watch` printed, and checks that it names each function before its use. `stacks` are by name. */
export function readWatch(text) {
  assert.match(text, /^[ -~\n]*$/);
  const lines = text.split('\n').slice(0, -1).map(JSON.parse);
  assert.equal(lines[0].type, 'functions');
  const names = new Map();
  const stacks = new Set();
  for (const { functions = [], stack } of lines) {
    for (const { id, name } of functions) names.set(id, name);
    assert.ok(stack?.every((id) => names.has(id)) ?? true);
    if (stack) stacks.add(stack.map((id) => names.get(id)).join(' > '));
  }
  return { lines, stacks };
}
