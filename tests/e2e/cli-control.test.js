// `run --control`, driven by `wasmscope ctl`.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { assembleWasi, command, report, request, scratch, start } from '../support/cli.js';
import { ctl, ctlProfile, ctlRefusal, readWatch, runControlled, statusBecomes, watch } from '../support/control.js';

const spin =
  '(func $spin (local i32) (loop (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 100000)))))';
/** Works for ever, with pauses that spare the machine. */
const server = assembleWasi('(loop (call $spin) (call $sleep (i64.const 3000000)) (br 0))', spin);
const reader = assembleWasi('(call $print) (call $read) (call $sleep (i64.const 1000000)) (call $print) (call $read)');
const rescuedIn = (stderr) =>
  [...stderr.matchAll(/Saved the profile to (.*wasmscope-\w+\.json)/g)].map(([, path]) => path);

function interrupt({ child, finished }) {
  child.kill('SIGINT');
  return finished;
}

/** Fetches the running recording until its functions, by name, are `enough`. */
async function fetchUntil(url, enough) {
  for (;;) {
    const profile = await ctlProfile(url);
    if (enough(profile.byName)) return profile;
  }
}

test('start, fetch and stop, each refused out of turn', async () => {
  const run = await runControlled(server, ['--counter', 'task-clock']);
  const { url } = run;
  const idle = { target: 'program.wasm', recording: false, watchers: 0, hasProfile: false, waiting: false };
  assert.deepEqual(await ctl(url, 'status'), idle);
  assert.match(await ctlRefusal(url, 'stop'), /no recording is running/);
  assert.match(await ctlRefusal(url, 'fetch'), /nothing has been recorded yet/);
  assert.match(await ctlRefusal(url, 'strat'), /did you mean 'start'/);

  assert.deepEqual(await ctl(url.slice(0, -1), 'start'), { ...idle, recording: true });
  assert.match(await ctlRefusal(url, 'start'), /already running/);
  const early = await fetchUntil(url, ({ spin }) => spin?.calls > 0);
  await fetchUntil(url, ({ spin }) => spin.calls > early.byName.spin.calls);
  const whole = await ctlProfile(url, 'stop');
  assert.ok(whole.byName.spin.calls > early.byName.spin.calls);
  assert.equal(whole.byName.main.calls, 0, 'it began before the recording');
  assert.deepEqual(await ctl(url, 'status'), { ...idle, hasProfile: true });
  assert.ok((await ctl(url, 'fetch')).meta.wasmscope);

  const { status, stderr } = await interrupt(run);
  assert.deepEqual([status, rescuedIn(stderr)], [130, []]);
  assert.match(await ctlRefusal(url, 'status'), /nothing listens on port/);
});

test('a recording that nobody fetched is saved when the next begins, and when the program ends', async () => {
  const run = await runControlled(server);
  const record = async () => {
    await ctl(run.url, 'start');
    await fetchUntil(run.url, ({ main }) => main?.totalMs > 0);
  };
  await record();
  await ctl(run.url, 'stop');
  await record();
  const { stderr } = await interrupt(run);
  assert.equal(rescuedIn(stderr).length, 2);
  for (const path of rescuedIn(stderr)) assert.ok((await report(path)).byName.main.totalMs > 0);
});

test('with no temporary folder it is saved in the current one, and with neither it is kept', async () => {
  const cwd = scratch();
  const run = await runControlled(server, [], { cwd, env: { TMPDIR: join(cwd, 'missing') } });
  for (const action of ['start', 'stop', 'start', 'stop']) await ctl(run.url, action);
  assert.match(readdirSync(cwd).join(), /^wasmscope-\w+\.json$/);
  rmSync(cwd, { recursive: true });
  assert.match(await ctlRefusal(run.url, 'start'), /would be lost: fetch it first/);
  await ctl(run.url, 'fetch');
  await ctl(run.url, 'start');
  assert.equal((await interrupt(run)).status, 130);
});

test("orders reach a program in an hour's sleep, and -o gets the last recording", async () => {
  const path = join(scratch(), 'profile.json');
  const run = await runControlled(assembleWasi('(call $sleep (i64.const 3600000000000))'), ['-o', path]);
  await ctl(run.url, 'start');
  await start(['ctl', run.url, 'watch']).printed(/^{"type":"functions"/, 'stdout');
  await ctl(run.url, 'stop');
  await interrupt(run);
  assert.equal((await report(path)).functions[0].name, 'poll_oneoff');
});

test('orders reach a module that waits for stdin, which then reads on', async () => {
  const { url, child, printed, finished } = await runControlled(reader);
  await printed(/ready/, 'stdout');
  await ctl(url, 'start');
  child.stdin.write('.');
  await printed(/ready\nready/, 'stdout');
  const { byName } = await ctlProfile(url, 'stop');
  assert.equal(byName.poll_oneoff.calls, 1);
  assert.ok(byName.fd_read.selfMs > 0);
  child.stdin.end();
  assert.equal((await finished).status, 0);
});

for (const action of ['fetch', 'stop']) {
  test(`status answers while a script is blocked, and ${action} -o waits for it`, async () => {
    const script = join(scratch(), 'reader.lua');
    const prompt = 'print("ready") io.stdout:flush() io.read()';
    writeFileSync(script, `${prompt} for i = 1, 10000 do end ${prompt}`);
    const { url, child, printed, finished } = await runControlled(script);
    await printed(/ready/, 'stdout');
    const starting = ctl(url, 'start');
    assert.equal((await statusBecomes(url, { waiting: true })).recording, false);
    child.stdin.write('\n');
    assert.equal((await starting).recording, true);

    await printed(/ready\nready/, 'stdout');
    const fetching = ctlProfile(url, action);
    await statusBecomes(url, { waiting: true });
    child.stdin.end();
    assert.equal((await fetching).byName['io.read'].calls, 1, 'it ended first, and the client still gets the profile');
    assert.equal((await finished).status, 0);
  });
}

test('a closed pipe ends watch and its sampling, even where SIGPIPE is ignored', async () => {
  const run = await runControlled(server);
  const pipeline = `trap '' PIPE; "$0" ctl "$1" watch | head -n 2`;
  const { stdout } = await promisify(execFile)('sh', ['-c', pipeline, command, run.url], { timeout: 20_000 });
  assert.equal(readWatch(stdout).lines.length, 2);
  await statusBecomes(run.url, { watchers: 0, recording: false });
  await interrupt(run);
});

test('-o with no recording is an error, and a closed pipe still ends the program', async () => {
  const unrecorded = await runControlled(reader, ['-o', join(scratch(), 'profile.json')]);
  unrecorded.child.stdin.end();
  const { status, stderr } = await unrecorded.finished;
  assert.equal(status, 2);
  assert.match(stderr, /no recording was started/);

  const printing = await runControlled(assembleWasi('(loop (call $print) (br 0))'));
  printing.child.stdout.destroy();
  assert.equal((await printing.finished).status, 141);
});

test('a late watcher first gets the functions, and sampling stops when the last one leaves', async () => {
  const name = String.raw`a\22\0a\1b[2J\c2\9b`;
  const program = assembleWasi(
    '(loop (call 8) (call $sleep (i64.const 1000)) (br 0))',
    `(func) (func) (func)
    ${spin.replace('$spin', `(export "${name}")`)}`,
  );
  const run = await runControlled(program);
  const first = await watch(run.url);
  await first.printed(/2J/, 'stdout');
  const late = await watch(run.url);
  first.child.kill('SIGKILL');
  assert.equal((await statusBecomes(run.url, { watchers: 1 })).recording, true);
  const { lines } = readWatch((await interrupt(late)).stdout);
  assert.ok(lines[0].functions.some((entry) => entry.name === 'a"\n\x1b[2J\x9b'));
  const sample = lines.find(({ type }) => type === 'sample');
  assert.ok(sample.timeMs > 0 && sample.durationMs > 0);
  await statusBecomes(run.url, { watchers: 0, recording: false, hasProfile: true });
  assert.equal((await interrupt(run)).status, 130);
});

test('a recording that was started outlives its watchers, and its end is theirs', async () => {
  const run = await runControlled(server);
  const leaving = await watch(run.url);
  await ctl(run.url, 'start');
  await interrupt(leaving);
  await statusBecomes(run.url, { watchers: 0, waiting: false });
  for (const [end, reason] of [
    [() => ctl(run.url, 'stop'), 'the recording was stopped'],
    [() => interrupt(run), 'the program has ended'],
  ]) {
    const watcher = await watch(run.url);
    await end();
    const { status, stdout } = await watcher.finished;
    assert.deepEqual([status, readWatch(stdout).lines.at(-1)], [0, { type: 'end', reason }]);
  }
});

test('a watcher that reads nothing loses samples, and holds up neither the program nor its exit', async () => {
  const deep = `(func $down (param i32) (if (local.get 0)
    (then (call $down (i32.sub (local.get 0) (i32.const 1)))) (else (loop (call $sleep (i64.const 20000)) (br 0)))))`;
  // Long ids fill the buffers sooner.
  const program = assembleWasi('(call $down (i32.const 1200))', '(func)'.repeat(1000) + deep);
  const run = await runControlled(program, ['--interval', '0.01']);
  const listen = async () =>
    (await once(httpRequest(`${run.url}control/watch`, { method: 'POST' }).end(), 'response'))[0];
  const [slow, stuck] = [await listen(), await listen()];
  stuck.on('error', () => {});
  // Each takes 5 kB, and the system's buffers and ours hold 4 MB apiece.
  while ((await ctl(run.url, 'fetch')).threads[0].samples.length < 4000) await setTimeout(200);
  await ctl(run.url, 'stop');
  const { lines } = readWatch(await text(slow));
  assert.ok(lines.some(({ type, samples }) => type === 'dropped' && samples > 0));
  assert.equal(Math.max(...lines.map(({ stack = [] }) => stack.length)), 1000);
  assert.equal((await interrupt(run)).status, 130);
});

test('a Lua script is controlled too, inside a callback', async () => {
  const cwd = scratch();
  writeFileSync(
    join(cwd, 'sort.lua'),
    'local function work() end\ntable.sort({1, 2}, function() while true do work() end end)',
  );
  const run = await runControlled('sort.lua', [], { cwd });
  const watcher = await watch(run.url);
  const { byName } = await ctlProfile(run.url, 'stop');
  assert.ok(byName.work.calls > 0);
  assert.match([...readWatch((await watcher.finished).stdout).stacks].join(), /sort > /);
  await interrupt(run);
});

test('nothing is done without the token, for another Host, for a page, or by a GET', async () => {
  const run = await runControlled(reader);
  const statusOf = async (path, options) => (await request(run.url + path, { method: 'POST', ...options })).status;
  assert.match(await ctlRefusal(run.url.replace(/[0-9a-f]{32}/, '0'.repeat(32)), 'start'), /wrong token/);
  assert.equal(await statusOf('control/start', { headers: { host: 'other.example' } }), 403);
  for (const action of ['start', 'stop', 'take', 'status', 'fetch', 'watch']) {
    assert.equal(await statusOf(`control/${action}`, { headers: { origin: new URL(run.url).origin } }), 403);
  }
  for (const action of ['start', 'watch']) assert.equal(await statusOf(`control/${action}`, { method: 'GET' }), 405);
  for (const origin of ['https://other.example', 'http://localhost.other.example', 'http://127.0.0.1:1@x', 'null']) {
    assert.equal(await statusOf('control/page', { method: 'GET', headers: { origin } }), 403);
  }
  assert.equal(await statusOf('control/page', { method: 'GET', headers: { origin: 'http://localhost:5173' } }), 426);
  const { recording, waiting } = await ctl(run.url, 'status');
  assert.deepEqual([recording, waiting], [false, false]);
  assert.equal((await interrupt(run)).status, 130);
});
