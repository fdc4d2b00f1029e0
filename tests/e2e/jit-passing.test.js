// A function that only direct calls reach gets more parameters and results, and must behave as it did.
import assert from 'node:assert/strict';
import test from 'node:test';
import createModule from 'wasmscope';
import { generateProgram } from '../support/generated-programs.js';
import { modernWat, profileOf, wat } from '../support/jit.js';

const Module = await createModule();

function outcomeOf(action) {
  try {
    return action();
  } catch (error) {
    return error.message;
  }
}

/** The export `run` gives, in both modes and for each of `inputs`, what it gives untouched. */
async function assertUnchanged(bytes, inputs = [undefined]) {
  const outcomes = ({ exports }) => inputs.map((input) => outcomeOf(() => exports.run(input)));
  const expected = outcomes((await WebAssembly.instantiate(bytes)).instance);
  for (const mode of ['exact', 'sample']) {
    const { instance } = await Module.instantiate(bytes, {}, { mode });
    const profile = await profileOf(Module, () => assert.deepEqual(outcomes(instance), expected), { mode });
    assert.doesNotMatch(profile.summary().warnings.join(), /unprofiled/);
  }
  return expected;
}

test('locals of any number and type keep their values, and start at zero', async () => {
  const bytes = modernWat(`(module
    (type $box (struct (field i32)))
    (func $none (param $x i32) (result i32) (local.get $x))
    (func $one (param $x i32) (result i32 f64) (local $f f64) (local.get $x) (local.get $f))
    (func $mixed (param $x i32) (result i64) (local $box (ref $box)) (local $wide i64) (local $zero i32)
      (local.set $box (struct.new $box (local.get $x)))
      (local.set $wide (i64.add (local.get $wide) (i64.extend_i32_u (struct.get $box 0 (local.get $box)))))
      (i64.add (local.get $wide) (i64.extend_i32_u (local.get $zero))))
    (func (export "run") (result i32 i32 f64 i64)
      (local $pair (tuple i32 f64))
      (local.set $pair (call $one (i32.const 2)))
      (tuple.make 4 (call $none (i32.const 1)) (tuple.extract 2 0 (local.get $pair))
        (tuple.extract 2 1 (local.get $pair)) (call $mixed (i32.const 3)))))`);
  assert.deepEqual(await assertUnchanged(bytes), [[1, 2, 0, 3n]]);
});

for (const count of [127, 998, 1000]) {
  test(`a function with ${count} parameters`, async () => {
    const bytes = wat(`(module
      (func $wide (param ${'i32 '.repeat(count)}) (result i32) (local $a i32) (local $b i32)
        (local.set $b (local.get ${count - 1}))
        (i32.add (local.get $a) (local.get $b)))
      (func (export "run") (result i32) (call $wide ${'(i32.const 7) '.repeat(count)})))`);
    assert.deepEqual(await assertUnchanged(bytes), [7]);
  });
}

test('tail calls go to and from such functions, wherever they stand in the module', async () => {
  const bytes = wat(`(module
    (func $first (result i32) (i32.const 5))
    (func $run (export "run") (param $n i32) (result i32)
      (if (local.get $n) (then (return_call $last (local.get $n))))
      (call $first))
    (func $last (param $n i32) (result i32) (return_call $run (i32.sub (local.get $n) (i32.const 1)))))`);
  assert.deepEqual(await assertUnchanged(bytes, [1_000_000]), [5]);
});

test('generated programs', async () => {
  const eachFunction = Array.from({ length: 63 }, (_, bit) => 1n << BigInt(bit));
  for (let seed = 1; seed <= 6; seed++) {
    const outcomes = await assertUnchanged(generateProgram(seed, { onlyPlainCalls: true }), eachFunction);
    assert.ok(outcomes.some((outcome) => typeof outcome === 'bigint'));
  }
});
