// Deep and long runs stay within bounds.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assemble, assembleWasi, profileRun, start } from '../support/cli.js';
import { checkStructure, loadInFirefox } from '../support/firefox.js';

const recursive = assemble(`(module (func $descend (export "descend") (param i32)
  (if (local.get 0) (then (call $descend (i32.sub (local.get 0) (i32.const 1)))))))`);

test('recursion 30,000 deep runs, exports and loads', async () => {
  const { status, path, byName } = await profileRun(recursive, ['--invoke', 'descend', '--', '30000']);
  const instructions = 30_000 * 6 + 2;
  assert.equal(status, 0);
  assert.deepEqual([byName.descend.calls, byName.descend.totalInstructions], [30_001, instructions]);
  checkStructure(JSON.parse(readFileSync(path)));
  const { tracks } = await loadInFirefox(path);
  assert.deepEqual(tracks.Instructions, [{ name: 'descend', self: instructions, total: instructions }]);
});

test('endless recursion traps with a message and a short stack, and keeps the profile', async () => {
  const { status, stderr, byName } = await profileRun(recursive, ['--invoke', 'descend', '--', '-1']);
  assert.equal(status, 134);
  assert.match(stderr, /trap: .*stack.*\n {4}at descend\n/);
  assert.ok(stderr.split('\n').length < 200);
  assert.ok(byName.descend.calls > 30_000);
});

test('a hundred million calls take no more memory than ten million', {
  skip: process.platform !== 'linux',
}, async () => {
  const calls = (count) => `
    (local.set 0 (i32.const ${count}))
    (loop (call $tiny) (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (call $print) (call $read)`;
  const { child, printed, finished } = start([
    'run',
    assembleWasi(`(local i32) ${calls(1e7)} ${calls(9e7)}`, '(func $tiny)'),
  ]);
  const peakKilobytesAt = async (output) => {
    await printed(output, 'stdout');
    const [, peak] = readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/);
    child.stdin.write('.');
    return Number(peak);
  };
  const early = await peakKilobytesAt(/ready/);
  const late = await peakKilobytesAt(/ready\nready/);
  assert.ok(late - early < 1024, `grew from ${early} to ${late} kB`);
  assert.match((await finished).stderr, / 100,000,000 .* tiny\n/);
});
