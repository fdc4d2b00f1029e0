// Recording bytes slows the functions that allocate. Their times must not show it.
import assert from 'node:assert/strict';
import test, { before, describe } from 'node:test';
import { loadPyodide } from 'pyodide';
import createModule from 'wasmscope';
import { profilePyodide } from 'wasmscope/pyodide';
import { createModuleWithoutTimer, wat } from '../support/jit.js';
import { assertMemoryAddsNoTime, PYTHON_THAT_ALLOCATES } from '../support/memory-times.js';
import { record } from '../support/scripts.js';
import { repeat, STEP } from '../support/time-shares.js';
import { timeTest } from '../support/time-test.js';

const [timed, untimed] = [await createModule(), await createModuleWithoutTimer()];

describe('Python', () => {
  let pyodide;
  before(async () => {
    pyodide = await loadPyodide();
    pyodide.runPython(PYTHON_THAT_ALLOCATES);
  });
  for (const [name, Module, options] of [
    ['exact mode', timed, {}],
    ['sample mode', timed, { mode: 'sample' }],
    ['no timer', untimed, {}],
  ]) {
    timeTest(name, async () => {
      const detach = profilePyodide(Module, pyodide);
      try {
        const main = () => pyodide.runPython('main()');
        await assertMemoryAddsNoTime((memory) => record(Module, main, { ...options, memory, intervalMs: 0.2 }));
      } finally {
        detach();
      }
    });
  }
});

// With no timer, only most of the hooks' cost is found.
for (const [name, create, exclude, mostOfWall] of [
  ['with the timer', createModule, 'wasm-function[*]', 0.35],
  ['with none', createModuleWithoutTimer, [], 0.5],
]) {
  describe(`Python, in one stack with CPython, ${name}`, () => {
    let Module, pyodide;
    before(async () => {
      Module = await create();
      const undo = Module.intercept({ memory: true, exclude });
      pyodide = await loadPyodide();
      undo();
      pyodide.runPython(PYTHON_THAT_ALLOCATES);
      profilePyodide(Module, pyodide);
    });
    function timeOf(code) {
      const start = performance.now();
      pyodide.runPython(code);
      return performance.now() - start;
    }
    const run = (code, memory) => record(Module, () => timeOf(code), { memory, intervalMs: 0.2 });

    timeTest("the allocator's hooks", async () => {
      if (create === createModule) return assertMemoryAddsNoTime((memory) => run('main(8)', memory));
      const [without, { byName, result, warnings }] = [await run('main(8)', false), await run('main(8)', true)];
      const { totalMs } = byName.allocates;
      assert.ok(
        totalMs > without.byName.allocates.totalMs / 3 && totalMs < mostOfWall * result,
        `${totalMs} of ${result} ms`,
      );
      assert.match(warnings.join(), /one stack overstates/);
    });

    timeTest('the hooks of calls', async () => {
      const { byName, result } = await run('calls()');
      assert.ok(byName.calls.totalMs < mostOfWall * result, `${byName.calls.totalMs} of ${result} ms`);
    });

    test('a block counts once while tracemalloc runs', async () => {
      pyodide.runPython('import tracemalloc; tracemalloc.start(10)');
      const { peakBytes } = await run('block = bytes(3_000_000)', true);
      pyodide.runPython('tracemalloc.stop()');
      assert.ok(peakBytes > 3e6 && peakBytes < 3.5e6, `${peakBytes}`);
    });
  });
}

describe('a module', () => {
  const bytes = wat(`(module (memory 1) (global $x (mut i32) (i32.const 3))
    (func $malloc (param i32) (result i32) (i32.const 64))
    (func $free (param i32))
    (func $work (local $i i32) ${repeat('$i', 150, STEP)})
    (func $still (local $i i32) ${repeat('$i', 8000, '(call $work)')})
    (func $allocates (local $i i32) ${repeat('$i', 8000, '(call $work) (call $free (call $malloc (i32.const 8)))')})
    (func $run (export "run") (local $i i32) ${repeat('$i', 25, '(call $still) (call $allocates)')}))`);
  for (const [name, Module] of Object.entries({ 'with the timer': timed, 'with none': untimed })) {
    timeTest(`on the JIT, ${name}`, async () => {
      const { instance } = await Module.instantiate(bytes, {}, { memory: true });
      const plain = await Module.instantiate(bytes);
      await assertMemoryAddsNoTime((memory) =>
        record(Module, (memory ? instance : plain.instance).exports.run, { memory, intervalMs: 0.2 }),
      );
    });
  }
});
