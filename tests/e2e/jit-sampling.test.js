// Where the samples of a rewritten module fall, with no timer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { spinner } from '../support/browser-programs.js';
import { root } from '../support/cli.js';
import { byPath, modernWat, profileOf, wat } from '../support/jit.js';
import { assertShares, repeat, STEP } from '../support/time-shares.js';

const Module = await createModule();

async function sampledPaths(bytes, argument, mode = 'sample') {
  const { instance } = await Module.instantiate(bytes, {}, { mode });
  return byPath(await profileOf(Module, () => instance.exports.run(argument), { mode, intervalMs: 0.2 }));
}

const WORK = {
  'straight code': STEP.repeat(60),
  'branches that skip much': `(if (i32.ne (global.get $x) (i32.const 0)) (then ${STEP.repeat(6)}))`.repeat(10),
  'a br_table': `(block $done (block $long (br_table $long $done (i32.eqz (global.get $x)))) ${STEP.repeat(60)})`,
  'the last turn of a loop': repeat('$j', 1, STEP.repeat(60)),
  'a memory.copy': '(memory.copy (i32.const 0) (i32.const 32768) (i32.const 16384))',
};
const CALLS = { direct: '(call $tiny)', indirect: '(call_indirect (i32.const 0))' };

for (const [kind, work] of Object.entries(WORK)) {
  test(`${kind} before a call is not charged to the callee`, async () => {
    for (const [way, call] of Object.entries(CALLS)) {
      const bytes = wat(`(module (memory 1) (global $x (mut i32) (i32.const 1))
        ${way === 'indirect' ? '(table funcref (elem $tiny))' : ''}
        (func $tiny ${STEP})
        (func $run (export "run") (local $i i32) (local $j i32) ${repeat('$i', 1_000_000, work + call)}))`);
      const paths = await sampledPaths(bytes);
      assertShares([paths.run.selfMs, paths['run>tiny']?.selfMs ?? 0], [1, 0], 25);
    }
  });
}

const RARE = '(global.get $rare)';
const SKIPPED = {
  'the first arm of an if': (work) => `(if ${RARE} (then ${work}) (else ${STEP}))`,
  'the second arm of an if': (work) => `(if (i32.eqz ${RARE}) (then ${STEP}) (else ${work}))`,
  'a way out of a block': (work) => `(block $done (if ${RARE} (then ${work} (br $done))) ${STEP})`,
  'a case of a br_table': (work) =>
    `(block $done (block $usual (block $odd (br_table $usual $odd ${RARE})) ${work} (br $done)) ${STEP})`,
};

for (const [kind, skip] of Object.entries(SKIPPED)) {
  test(`skipping ${kind} takes no samples from the next callee`, async () => {
    for (const steps of [20, 200]) {
      const bytes = wat(`(module (global $x (mut i32) (i32.const 1)) (global $rare (mut i32) (i32.const 0))
        (func $work ${STEP.repeat(30)})
        (func $run (export "run") (local $i i32)
          ${repeat('$i', 2_000_000, `${skip(STEP.repeat(steps))} (call $work)`)}))`);
      const paths = await sampledPaths(bytes);
      assertShares([paths.run.selfMs, paths['run>work']?.selfMs ?? 0], [0, 1], 25);
    }
  });
}

const BEFORE_THROW = {
  'straight code': STEP.repeat(2000),
  'code between calls': `${STEP.repeat(20)} (call $empty)`.repeat(100),
  'a memory.copy': '(memory.copy (i32.const 0) (i32.const 768000) (i32.const 768000))',
};

for (const [kind, work] of Object.entries(BEFORE_THROW)) {
  test(`${kind} keeps its share when a callee then throws`, async () => {
    const bytes = wat(`(module (memory 24) (tag $done) (global $x (mut i32) (i32.const 1))
      (func $empty) (func $throws (throw $done))
      (func $fails ${work} (call $throws))
      (func $returns ${work})
      (func $run (export "run") (local $i i32)
        ${repeat('$i', 10_000, '(try (do (call $fails)) (catch $done)) (call $returns)')}))`);
    for (const mode of ['exact', 'sample']) {
      const paths = await sampledPaths(bytes, 0, mode);
      assertShares([paths['run>fails']?.selfMs ?? 0, paths['run>returns'].selfMs], [1, 1], 25);
    }
  });
}

test("a catch arm's work stays its own, whatever the try has skipped", async () => {
  const bytes = wat(`(module (tag $done) (global $x (mut i32) (i32.const 1)) (global $rare (mut i32) (i32.const 0))
    (func $empty) (func $throws (throw $done))
    (func $run (export "run") (local $i i32)
      ${repeat(
        '$i',
        10_000,
        `(try $out (do (if ${RARE} (then ${STEP.repeat(3000)} (br $out))) (call $throws))
           (catch $done (if (i32.eqz ${RARE}) (then ${STEP.repeat(2000)})) (call $empty)))`,
      )}))`);
  const paths = await sampledPaths(bytes);
  assertShares([paths.run.selfMs, paths['run>empty']?.selfMs ?? 0], [1, 0], 25);
});

test('an endless loop of skipped work and throws still polls, so its worker reports', async () => {
  const bytes = wat(`(module (tag $done) (global $x (mut i32) (i32.const 1)) (global $rare (mut i32) (i32.const 0))
    (func $throws ${STEP.repeat(8)} (throw $done))
    (func $step ${SKIPPED['the first arm of an if'](STEP.repeat(20))} (call $throws))
    (func $run (export "run") (loop $again (try (do (call $step)) (catch $done)) (br $again))))`);
  Module.startProfile({ mode: 'sample' });
  const options = { engine: 'jit', invoke: 'run', worker: true, signal: AbortSignal.timeout(3000) };
  await assert.rejects(Module.run(bytes, options), { name: 'TimeoutError' });
  assert.ok(byPath(await Module.stopProfile())['run>step>throws'].selfMs > 0);
});

test('a module works on past 32 bits of instructions, with no profile running and with one', async () => {
  const bytes = wat(`(module ${spinner('work')}
    (func $run (export "run") (param $n i32) (call $work (local.get $n))))`);
  const { instance } = await Module.instantiate(bytes, {}, { mode: 'sample' });
  instance.exports.run(1e9);
  const paths = byPath(await profileOf(Module, () => instance.exports.run(1e8), { mode: 'sample' }));
  assertShares([paths.run.selfMs, paths['run>work'].selfMs], [0, 1], 25);
});

test('bulk instructions on a 64-bit memory burn fuel by their length', async () => {
  const bytes = modernWat(`(module (memory i64 1)
    (func $fills (memory.fill (i64.const 0) (i32.const 1) (i64.const 65536)))
    (func $tiny)
    (func $run (export "run") (local $i i32) ${repeat('$i', 100_000, '(call $fills) (call $tiny)')}))`);
  const paths = await sampledPaths(bytes);
  assertShares([paths['run>fills'].selfMs, paths['run>tiny']?.selfMs ?? 0], [1, 0], 25);
});

test('work that ends in a throw keeps its share', async () => {
  const bytes = wat(`(module (tag $done) ${spinner('returns')} ${spinner('work')}
    (func $throws (call $work (i32.const 100000)) (throw $done))
    (func $run (export "run") (param $n i32)
      (loop $again
        (call $returns (i32.const 100000))
        (try (do (call $throws)) (catch $done))
        (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))`);
  const paths = await sampledPaths(bytes, 1500);
  assertShares([paths['run>returns'].selfMs, paths['run>throws'].totalMs], [1, 1], 20);
});

test("sample mode finds only SQLite's real call paths", async () => {
  const bytes = readFileSync(join(root, 'build/guests/sqlite-bench.wasm'));
  const pathsIn = async (mode) => {
    const { instance } = await Module.instantiate(bytes, {}, { mode });
    return Object.keys(byPath(await profileOf(Module, instance.exports.run, { mode, intervalMs: 0.1 })));
  };
  const [real, sampled] = [new Set(await pathsIn('exact')), await pathsIn('sample')];
  assert.ok(sampled.length > 30, `${sampled.length} paths`);
  assert.deepEqual(
    sampled.filter((path) => !real.has(path)),
    [],
  );
});
