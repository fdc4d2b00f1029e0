// Each function gets its true share of time. The programs measure that truth themselves, so load cannot fail them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assembleWasi, profileRun } from '../support/cli.js';

const repeat = (counter, times, body) => `
  (local.set ${counter} (i32.const ${times}))
  (loop ${body} (br_if 0 (local.tee ${counter} (i32.sub (local.get ${counter}) (i32.const 1)))))`;

function assertShares(measured, truth, points) {
  const shares = (values) => values.map((value) => (100 * value) / values.reduce((a, b) => a + b));
  const [got, wanted] = [shares(measured), shares(truth)];
  assert.ok(
    got.every((share, index) => Math.abs(share - wanted[index]) <= points),
    `${got.map(Math.round)} against ${wanted.map(Math.round)}`,
  );
}

const results = (stdout) => stdout.trim().split('\n').map(Number);

// `$spin` and `$chatter` look at the clock between stretches of about a millisecond.
const forFiveMs = (name, stretch) => `
  (func ${name} (local $i i32) (local $end i64)
    (local.set $end (i64.add (call $now) (i64.const 5000000)))
    (loop ${stretch} (br_if 0 (i64.lt_u (call $now) (local.get $end)))))`;
const addTime = (total, call) => `
  (local.set ${total} (i64.sub (local.get ${total}) (call $now)))
  ${call}
  (local.set ${total} (i64.add (local.get ${total}) (call $now)))`;
const phases = assembleWasi(
  '',
  `(func $tiny)
   ${forFiveMs('$spin', repeat('$i', 500_000, ''))}
   ${forFiveMs('$chatter', repeat('$i', 100_000, '(call $tiny)'))}
   (func (export "run") (result i64 i64 i64) (local $i i32) (local $a i64) (local $b i64) (local $c i64)
     ${repeat('$i', 80, addTime('$a', '(call $spin)') + addTime('$b', '(call $chatter)') + addTime('$c', '(call $sleep (i64.const 5000000))'))}
     (local.get $a) (local.get $b) (local.get $c))`,
);

for (const mode of ['exact', 'sample']) {
  test(`${mode} mode: 5 ms each of looping, tiny calls and sleep, within 5 points`, async () => {
    const { stdout, byName } = await profileRun(phases, ['--invoke', 'run', '--mode', mode]);
    assertShares([byName.spin.totalMs, byName.chatter.totalMs, byName.poll_oneoff.selfMs], results(stdout), 5);
  });
}

test('cache misses against arithmetic, at equal instruction counts and 20 µs apart, within 10 points', async () => {
  // The next address depends on `operation`: a load from all over 128 MB, or a count of bits.
  const kernel = (name, operation) => `
    (func ${name} (local $i i32) (local $x i32)
      (local.set $x (global.get $seed))
      ${repeat(
        '$i',
        128,
        `(local.set $x (i32.add (i32.add (i32.mul (local.get $x) (i32.const 1664525)) (i32.const 1013904223))
           (${operation} (i32.or (i32.shr_u (local.get $x) (i32.const 5)) (i32.const 256)))))`,
      )}
      (global.set $seed (i32.add (local.get $x) (local.tee $i (global.get $salt))))
      (global.set $salt (i32.add (local.get $i) (i32.const 2))))`;
  // A clock read between the two would tell the profiler the answer, so the truth comes from twins that run alone.
  // Their quickest batch is one that nothing interrupted.
  const calibrate = (best, name) => `
    (local.set $took (i64.const 0))
    ${addTime('$took', repeat('$j', 20, `(call ${name})`))}
    (if (i64.lt_u (local.get $took) (local.get ${best})) (then (local.set ${best} (local.get $took))))`;
  const program = assembleWasi(
    '',
    `(global $seed (mut i32) (i32.const 1)) (global $salt (mut i32) (i32.const 0))
     ${kernel('$misses', 'i32.load8_u')} ${kernel('$misses_twin', 'i32.load8_u')}
     ${kernel('$arithmetic', 'i32.clz')} ${kernel('$arithmetic_twin', 'i32.clz')}
     (func (export "run") (result i64 i64) (local $i i32) (local $j i32) (local $a i64) (local $b i64) (local $took i64)
       (drop (memory.grow (i32.const 2048)))
       (memory.fill (i32.const 256) (i32.const 2) (i32.const 0x8000000))
       (local.set $a (local.tee $b (i64.const -1)))
       ${repeat('$i', 30, calibrate('$a', '$misses_twin') + calibrate('$b', '$arithmetic_twin') + repeat('$j', 1500, '(call $misses) (call $arithmetic)'))}
       (local.get $a) (local.get $b))`,
  );
  const { stdout, byName } = await profileRun(program, ['--invoke', 'run']);
  const truth = results(stdout);
  assert.equal(byName.misses.selfInstructions, byName.arithmetic.selfInstructions);
  assert.ok(truth[0] > 2 * truth[1], 'the misses cost enough for instruction counts to be the wrong answer');
  assertShares([byName.misses.selfMs, byName.arithmetic.selfMs], truth, 10);
});
