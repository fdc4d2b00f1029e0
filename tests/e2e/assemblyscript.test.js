// The heaps of languages with a collector: AssemblyScript's, which is followed, and the engine's, which cannot be.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import asc from 'assemblyscript/asc';
import createModule from 'wasmscope';
import { root, scratch } from '../support/cli.js';
import { modernWat, profileOf } from '../support/jit.js';

const Module = await createModule();
const ENGINES = ['interpreter', 'jit'];
const imports = { env: { abort: () => assert.fail('it aborted') } };

async function compile(name, flags) {
  const output = join(scratch(), 'program.wasm');
  const { error, stderr } = await asc.main([name, '--baseDir', join(root, 'tests/programs'), '-o', output, ...flags]);
  assert.ifError(error && stderr.toString());
  return readFileSync(output);
}

async function memoryOf(bytes, engine, options) {
  const run = () => Module.run(bytes, { engine, invoke: 'run', imports });
  const { functions, capabilities } = (await profileOf(Module, run, { memory: true, ...options })).summary();
  const rows = functions.filter(({ name, allocatedBytes }) => allocatedBytes && !name.includes('start'));
  return {
    ...capabilities.find(({ name }) => name === 'memory'),
    bytes: Object.fromEntries(rows.map((row) => [row.name.split('/').pop(), [row.allocatedBytes, row.retainedBytes]])),
  };
}

const BYTES = {
  keeps: [100_000, 100_000],
  drops: [300_000, 0],
  leaksByHand: [20_000, 20_000],
  freesByHand: [120_000, 0],
};

for (const flags of ['', '-O3', '-Oz --noAssert --exportRuntime', '-O3 --runtime minimal']) {
  test(`AssemblyScript ${flags}: allocated and retained bytes are exact, with no allocator named`, async () => {
    const bytes = await compile('leaks.as.ts', `--debug ${flags}`.trim().split(' '));
    for (const engine of ENGINES) assert.deepEqual((await memoryOf(bytes, engine)).bytes, BYTES, engine);
    assert.deepEqual((await memoryOf(bytes, 'jit', { allocators: '~lib/rt/itcms/__new' })).bytes, BYTES);
  });
}

test('an allocator that is all inlined in `__new` and the collector is followed too', async () => {
  const bytes = await compile('objects.as.ts', ['--debug', '-O3']);
  const expected = { keeps: BYTES.keeps, drops: BYTES.drops };
  for (const engine of ENGINES) assert.deepEqual((await memoryOf(bytes, engine)).bytes, expected, engine);
});

test('the stub runtime gives only allocated bytes', async () => {
  const { bytes, reason } = await memoryOf(await compile('objects.as.ts', ['--debug', '--runtime', 'stub']), 'jit');
  assert.deepEqual(bytes, { keeps: [100_000, undefined], drops: [300_000, undefined] });
  assert.match(reason, /only allocated bytes, as AssemblyScript's stub runtime/);
});

test("the stub runtime's resizes count their new size, whether they fit, grow in place or move", async () => {
  for (const source of ['resizes.as.ts', 'pushes.as.ts']) {
    const allocatedOf = async (flags, engine) => {
      const { bytes } = await memoryOf(await compile(source, ['--debug', ...flags]), engine);
      return Object.values(bytes).reduce((sum, [allocated]) => sum + allocated, 0);
    };
    const expected = await allocatedOf([], 'jit');
    if (source === 'resizes.as.ts') assert.equal(expected, 1000 + 1 + 1100 + 1200 + 50 + 7);
    for (const [index, flags] of [[], ['-O3'], ['-O3z', '--noAssert']].entries()) {
      const allocated = await allocatedOf(['--runtime', 'stub', ...flags], ENGINES[index % 2]);
      assert.equal(allocated, expected, `${source} ${flags}`);
    }
  }
});

test("a program's own functions are not taken for the allocator's", async () => {
  const stub = await memoryOf(await compile('buffers.as.ts', ['--debug', '--runtime', 'stub']), 'jit');
  assert.deepEqual(stub.bytes, { run: [1000, undefined], make: [300_000, undefined] });
  const nameless = await memoryOf(await compile('buffers.as.ts', ['-O3']), 'jit');
  assert.equal(nameless.bytes.make[0], 300_000);
});

for (const flags of ['-O', '-O3', '-O3z', '-Oz --noAssert', '-O3 --runtime minimal']) {
  test(`AssemblyScript ${flags}, with no names: the bytes are those of a build that has them`, async () => {
    for (const source of ['leaks.as.ts', 'objects.as.ts']) {
      const sumsOf = async (more, engine) => {
        const program = await compile(source, [...flags.split(' '), ...more]);
        const run = () => Module.run(program, { engine, invoke: 'run', imports });
        const { functions } = (await profileOf(Module, run, { memory: true })).summary();
        // An allocator that kept its callers' bytes would have more than the objects'.
        assert.ok(functions.every(({ calls, allocatedBytes }) => calls === 1 || allocatedBytes < 500_000));
        return ['allocatedBytes', 'retainedBytes'].map((key) => functions.reduce((sum, row) => sum + row[key], 0));
      };
      const named = await sumsOf(['--debug'], 'jit');
      assert.ok(named[1] >= 100_000);
      for (const engine of ENGINES) assert.deepEqual(await sumsOf([], engine), named, `${source} on the ${engine}`);
    }
  });
}

test('a build whose allocator cannot be told without names has no bytes, and is told how to keep them', async () => {
  for (const flags of [[], ['-O3', '--runtime', 'stub']]) {
    const { state, reason, bytes } = await memoryOf(await compile('objects.as.ts', flags), 'jit');
    assert.deepEqual([state, bytes], ['unavailable', {}]);
    assert.match(reason, /compile it with --debug/);
  }
});

test("a GC module's bytes are unavailable, even if it grows a memory", async () => {
  const program = modernWat(`(module (type $pair (struct (field i32))) (memory 1)
    (func (export "run") (drop (struct.new $pair (memory.grow (i32.const 1))))))`);
  const { state, reason, bytes } = await memoryOf(program, 'jit');
  assert.deepEqual([state, bytes], ['unavailable', {}]);
  assert.match(reason, /keeps its objects on the engine's garbage-collected heap/);
});
