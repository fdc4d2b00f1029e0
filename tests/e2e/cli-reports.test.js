// `report --callers`, `--tree` and `--threads`, short names, and `diff --fail-bytes-above`.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { assemble, profileRun, scratch, wasmscope } from '../support/cli.js';
import { modernWat } from '../support/jit.js';
import { COMMANDS } from '../support/record.js';

const GROW = '_ZN3app4PoolINS_4NodeENSt3__29allocatorIS1_EEE4growEv';
const GROW_EDGES = GROW.replace('Node', 'Edge');
const program = (bytes = 100) =>
  assemble(`(module
    (memory (export "memory") 1)
    (global $top (mut i32) (i32.const 16))
    (func $malloc (param i32) (result i32) (global.get $top) (global.set $top (i32.add (global.get $top) (local.get 0))))
    (func $free (param i32))
    (func $${GROW} (drop (call $malloc (i32.const ${bytes}))))
    (func $${GROW_EDGES} (drop (call $malloc (i32.const 100))))
    (func $often (call $${GROW}) (call $${GROW}) (call $${GROW}))
    (func $seldom (param i32) (call $${GROW}) (if (local.get 0) (then (call $seldom (i32.const 0)))))
    (func $main (export "_start") (call $often) (call $seldom (i32.const 1)) (call $${GROW_EDGES})))`);

const run = await profileRun(program(), ['--memory']);
const report = async (...args) => (await wasmscope(['report', run.path, ...args])).stdout;
/** Each row's calls and label. */
const rowsOf = (table) =>
  [...table.matchAll(/^(?: +[\d.]+){3} +(\d+)(?: +\d+){3} {2}(.*)$/gm)].map((row) => `${row[1]} ${row[2]}`);

test('names are short in a pipe, namesakes differ, and --json has them whole', async () => {
  assert.match(await report(), /app::Pool<…Node…>::grow\(\)\n/);
  assert.match(await report(), /app::Pool<…Edge…>::grow\(\)\n/);
  const grow = run.functions.find(({ rawName }) => rawName === GROW);
  assert.deepEqual(
    [grow.name, grow.shortName],
    ['app::Pool<app::Node, std::__2::allocator<app::Node>>::grow()', 'app::Pool<…Node…>::grow()'],
  );
});

test('--callers splits a function by the chains that called it', async () => {
  const rows = rowsOf(await report('--callers', 'app::Pool<…Node…>::grow()'));
  assert.deepEqual(rows.toSorted(), [
    '1       main',
    '1     main',
    '1     seldom',
    '2   seldom',
    '3     main',
    '3   often',
    '5 app::Pool<…Node…>::grow()',
  ]);
  const { nodes } = JSON.parse(await report('--callers', 'seldom', '--json'));
  const whole = run.functions.find(({ name }) => name === 'seldom');
  assert.deepEqual([nodes[0].calls, nodes[0].totalInstructions], [2, whole.totalInstructions]);

  const { status, stderr } = await wasmscope(['report', run.path, '--callers', 'grow']);
  assert.equal(status, 2);
  assert.match(stderr, /'grow' names 2 functions: give --callers '#\d' for app::Pool<…(Node|Edge)…>::grow/);
});

test('--tree has each call under its caller, in both commands', async () => {
  const table = await report('--tree');
  assert.match(rowsOf(table).join('\n'), /^1 main\n(.*\n)*1 {3}often\n3 {5}app::Pool<…Node…>::grow\(\)\n3 {7}malloc/);
  const [node, script] = COMMANDS.package;
  assert.equal((await wasmscope([script, 'report', run.path, '--tree'], { program: node })).stdout, table);
  assert.match((await wasmscope(['report', run.path, '--tree', '--threads'])).stderr, /--tree excludes --threads/);
});

test('--callers and --tree have the bytes of each chain', async () => {
  const bytesOf = async (...view) => {
    const rows = (await report(...view)).split('\n').filter((row) => / often$/.test(row));
    const { nodes } = JSON.parse(await report(...view, '--json'));
    return [rows[0].trim().split(/ +/).slice(-3, -1), nodes.find(({ name }) => name === 'often').allocatedBytes];
  };
  assert.deepEqual(await bytesOf('--callers', 'app::Pool<…Node…>::grow()'), [['300', '300'], 300]);
  assert.deepEqual(await bytesOf('--tree'), [['300', '300'], 0]);
});

test('a sum over threads says so, and --threads tells running from waiting', async () => {
  const Module = await createModule();
  const waits = modernWat(`(module (memory 1 1 shared)
    (func $nap (export "nap") (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 30000000)))))`);
  Module.startProfile();
  await Module.run(readFileSync(program()), { worker: true });
  (await Module.instantiate(waits)).instance.exports.nap();
  const path = join(scratch(), 'threads.json');
  writeFileSync(path, await (await Module.stopProfile()).export('firefox'));

  for (const view of [[], ['--tree'], ['--callers', 'nap']]) {
    assert.match((await wasmscope(['report', path, ...view])).stdout, /^.*, summed over 2 threads\n/);
  }
  const { threads } = JSON.parse((await wasmscope(['report', path, '--threads', '--json'])).stdout);
  assert.deepEqual(
    threads.map(({ waitingMs, calls }) => [waitingMs >= 25, calls]),
    [
      [true, 1],
      [false, 16],
    ],
  );
  assert.match((await wasmscope(['report', path, '--threads'])).stdout, /Running ms +Waiting ms +Waiting % +Calls/);
});

test('capabilities that nobody asked for are left out', async () => {
  assert.doesNotMatch((await wasmscope(['run', program()])).stderr, /enabled|disabled|unavailable/);
  assert.match(await report(), /^enabled +memory \(requested\)/m);
});

test('--fail-bytes-above gates memory, and names the cause', async () => {
  const more = await profileRun(program(110), ['--memory']);
  const gate = (after, limit) => wasmscope(['diff', run.path, after.path, '--fail-bytes-above', limit]);
  const failed = await gate(more, '5');
  assert.equal(failed.status, 1);
  assert.match(
    failed.stdout,
    /Allocated bytes rose 8\.33%, from 600 to 650, above the limit of 5%\. The largest rise is in app::Pool<…Node…>::grow\(\): \+50\./,
  );
  const passed = await gate(more, '10%');
  assert.deepEqual([passed.status, /Bytes are within the limit of 10%/.test(passed.stdout)], [0, true]);
  const refused = await gate(await profileRun(program()), '10');
  assert.deepEqual([refused.status, /the second profile has no bytes.*--memory/.test(refused.stderr)], [2, true]);
});
