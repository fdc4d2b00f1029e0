// Programs that measure their own true shares of time, and the check against those.
import assert from 'node:assert/strict';
import { assembleWasi } from './cli.js';

export const repeat = (counter, times, body) => `
  (local.set ${counter} (i32.const ${times}))
  (loop ${body} (br_if 0 (local.tee ${counter} (i32.sub (local.get ${counter}) (i32.const 1)))))`;

export const addTime = (total, call) => `
  (local.set ${total} (i64.sub (local.get ${total}) (call $now)))
  ${call}
  (local.set ${total} (i64.add (local.get ${total}) (call $now)))`;

export function assertShares(measured, truth, points) {
  const shares = (values) => values.map((value) => (100 * value) / values.reduce((a, b) => a + b));
  const [got, wanted] = [shares(measured), shares(truth)];
  assert.ok(
    got.every((share, index) => Math.abs(share - wanted[index]) <= points),
    `${got.map(Math.round)} against ${wanted.map(Math.round)}`,
  );
}

/** Its export `run` alternates `misses` and `arithmetic`, of equal instruction counts, and returns their true costs. */
export function missesAgainstArithmetic() {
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
  return assembleWasi(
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
}
