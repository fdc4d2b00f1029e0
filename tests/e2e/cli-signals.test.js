// However a run is cut short, the profile so far is kept.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { assembleWasi, profileRun, report, scratch, start, wasmscope } from '../support/cli.js';

/** Resolves once the program's thread has been blocked for 50 ms on end or, if it `computes`, has run for that long. */
async function underWay(pid, computes) {
  if (process.platform !== 'linux') return setTimeout(500);
  const read = (file) => readFileSync(`/proc/${pid}/task/${pid}/${file}`, 'utf8');
  if (computes) {
    const centiseconds = () => Number(read('stat').split(') ')[1].split(' ')[11]);
    for (const enough = centiseconds() + 6; centiseconds() < enough; ) await setTimeout(20);
    return;
  }
  const state = () =>
    read('status')
      .match(/^State:.*|^voluntary_ctxt_switches:.*/gm)
      .join();
  for (let before = ''; !before.includes('sleeping') || before !== state(); ) {
    before = state();
    await setTimeout(50);
  }
}

const spin = '(loop (br 0))';

/** Starts a program that prints once and then does `body`; `cutShort` is called once it is well into that. */
async function interrupt(body, cutShort) {
  const path = join(scratch(), 'profile.json');
  const { child, printed, finished } = start(['run', assembleWasi(`(call $print) ${body}`), '-o', path]);
  await printed(/ready/, 'stdout');
  child.stdout.pause();
  await underWay(child.pid, body === spin);
  cutShort(child);
  child.once('exit', () => child.stdout.resume());
  return { path, ...(await finished), ...(await report(path)) };
}

const activities = {
  'an endless loop': [spin, 'main'],
  "an hour's sleep": ['(call $sleep (i64.const 3600000000000))', 'poll_oneoff'],
  'a blocked read': ['(loop (call $read) (br 0))', 'fd_read'],
  'a blocked write': ['(loop (call $print) (br 0))', 'fd_write'],
};

for (const [activity, [body, busyFunction]] of Object.entries(activities)) {
  test(`Ctrl-C during ${activity}`, async () => {
    const { status, stderr, byName } = await interrupt(body, (child) => child.kill('SIGINT'));
    assert.equal(status, 130);
    assert.match(stderr, /interrupted/);
    assert.equal(byName.main.calls, 1);
    assert.ok(byName[busyFunction].selfMs > 20, `${busyFunction} has ${byName[busyFunction].selfMs} ms`);
  });
}

test('SIGTERM and SIGHUP, also when a wrapper repeats them', async () => {
  for (const [signal, expected] of Object.entries({ SIGTERM: 143, SIGHUP: 129 })) {
    const { status, byName } = await interrupt(spin, (child) => child.kill(signal) && child.kill(signal));
    assert.equal(status, expected);
    assert.equal(byName.print.calls, 1);
  }
});

test('a closed stdout ends a program that would print for ever', async () => {
  const { status, byName } = await interrupt('(loop (call $print) (br 0))', (child) => child.stdout.destroy());
  assert.equal(status, 141);
  assert.ok(byName.print.calls > 1);
});

test('diff warns of a profile that was cut short, and not of a whole one', async () => {
  const cut = await interrupt(spin, (child) => child.kill('SIGTERM'));
  const whole = await profileRun(assembleWasi('(call $print)'));
  const { stdout } = await wasmscope(['diff', whole.path, cut.path, '--json']);
  assert.deepEqual(JSON.parse(stdout).warnings, [
    'The program was interrupted in the second profile, so it may have done less.',
  ]);
});
