// Rewritten modules count what the interpreter counts, path by path, and Binaryen finds them valid.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assembleCase, root } from '../support/cli.js';
import { ALL_FUNCTIONS, generateProgram } from '../support/generated-programs.js';
import { countsByPath, profileOf, validateWithBinaryen, wat } from '../support/jit.js';
import { repeat } from '../support/time-shares.js';

// The package takes the engine's entry points as it loads, so this sees what it compiles.
const compiled = [];
const { compile } = WebAssembly;
WebAssembly.compile = (bytes, options) => {
  compiled.push(bytes);
  return compile(bytes, options);
};
const Module = await (await import('wasmscope')).default();

const firstSeed = Number(process.env.WASMSCOPE_FIRST_SEED ?? 1);
const seedCount = Number(process.env.WASMSCOPE_SEEDS ?? 12);

/** Runs the export `run` on both engines, and returns the rewritten instance and whether it trapped. */
async function assertEnginesAgree(bytes, { args = [], validate = true, ...filters } = {}) {
  let expected;
  const interpret = async () => {
    expected = await Module.run(bytes, { invoke: 'run', args });
  };
  const wanted = countsByPath(await profileOf(Module, interpret, filters));

  const { instance } = await Module.instantiate(bytes, {}, filters);
  if (validate) validateWithBinaryen(compiled.at(-1));
  const profile = await profileOf(Module, () => {
    instance.exports._initialize?.();
    if (expected.trap) assert.throws(() => instance.exports.run(...args));
    else assert.equal(instance.exports.run(...args), expected.results[0]);
  });
  assert.deepEqual(
    profile.summary().warnings.filter((warning) => !warning.includes('names')),
    [],
  );
  const actual = countsByPath(profile);
  const different = Object.keys(wanted).filter((path) => actual[path]?.[1] !== wanted[path][1]);
  if (expected.trap && different.length === 1) {
    // The block that trapped is counted only as far as its first instruction that could have.
    const [path] = different;
    const missing = wanted[path][1] - actual[path][1];
    assert.ok(missing > 0 && missing < 200, `${path} lacks ${missing} instructions`);
    actual[path][1] += missing;
  }
  assert.deepEqual(actual, wanted);
  return { instance, trapped: expected.trap !== undefined };
}

for (const name of Object.keys(JSON.parse(readFileSync(join(root, 'tests/cases/expected.json'))))) {
  test(name, async () => {
    const bytes = readFileSync(assembleCase(name));
    await assertEnginesAgree(bytes);
    await assertEnginesAgree(bytes, { exclude: 'run', validate: false });
    await assertEnginesAgree(bytes, { include: 'run', validate: false });
    await assertEnginesAgree(bytes, { trace: 'run', validate: false });
  });
}

test('a trap late in a loop keeps the turns before it', async () => {
  await assertEnginesAgree(
    wat(`(module (memory 1) (func (export "run") (local $at i32)
      (loop $again (drop (i32.load (local.tee $at (i32.add (local.get $at) (i32.const 4))))) (br $again))))`),
  );
});

test('an indirect call that takes turns among its callees gives each its own path', async () => {
  // Which of the three comes next follows no short pattern, and each passes the turn on until `depth` is used up.
  const callee = (name) => `(func $${name} (param $depth i32)
    (global.set $x (i32.add (i32.mul (global.get $x) (i32.const 1664525)) (i32.const 1013904223)))
    (if (local.get $depth) (then (call_indirect (param i32) (i32.sub (local.get $depth) (i32.const 1))
      (i32.rem_u (i32.shr_u (global.get $x) (i32.const 16)) (i32.const 3))))))`;
  const bytes = wat(`(module (global $x (mut i32) (i32.const 1)) (table funcref (elem $a $b $c))
    ${['a', 'b', 'c'].map(callee).join('')}
    (func $run (export "run") (local $i i32) ${repeat('$i', 2000, '(call $a (i32.const 3)) (call $b (i32.const 1))')}))`);
  for (const filters of [{}, { exclude: 'b' }, { trace: 'c' }]) await assertEnginesAgree(bytes, filters);
});

test('a million traced tail calls need no stack', async () => {
  const { instance } = await Module.instantiate(readFileSync(assembleCase('tail-calls.wat')), {}, { trace: '*' });
  assert.equal(instance.exports.run(), 1);
});

test('SQLite', async () => {
  const bytes = readFileSync(join(root, 'build/guests/sqlite-bench.wasm'));
  await assertEnginesAgree(bytes);
});

for (let seed = firstSeed; seed < firstSeed + seedCount; seed++) {
  test(`generated program ${seed}`, async () => {
    const bytes = generateProgram(seed);
    // A trap ends a run, so this drops the function that trapped and tries again.
    for (let chosen = ALL_FUNCTIONS, runs = 0; ; runs++) {
      const { instance, trapped } = await assertEnginesAgree(bytes, { args: [chosen], validate: runs === 0 });
      if (!trapped) return assertEnginesAgree(bytes, { args: [chosen], exclude: ['*1*', '*4*'], validate: false });
      chosen ^= 1n << BigInt(instance.exports.current.value);
    }
  });
}
