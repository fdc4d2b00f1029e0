// Allocations of a real compiled program, on both engines and in the command.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import createModule from 'wasmscope';
import { profileRun, root, scratch } from '../support/cli.js';

const guest = (allocator) => join(root, `build/guests/leaks-${allocator}.wasm`);
const Module = await createModule();

async function inPackage(engine, program, mode = 'exact') {
  Module.startProfile({ memory: true, mode, devtools: false });
  await Module.run(readFileSync(program), { engine });
  return (await Module.stopProfile()).summary();
}

const hosts = {
  'the command': (program, mode = 'exact') => profileRun(program, ['--memory', '--mode', mode]),
  'the interpreter': (program, mode) => inPackage('interpreter', program, mode),
  'the JIT': (program, mode) => inPackage('jit', program, mode),
};

const bytesByName = ({ functions }) =>
  Object.fromEntries(
    functions
      .filter((entry) => entry.allocatedBytes)
      .map((entry) => [entry.name, [entry.allocatedBytes, entry.retainedBytes]]),
  );

for (const [host, profile] of Object.entries(hosts)) {
  test(`${host}: the callers that leak are named, with exact bytes`, async () => {
    for (const [allocator, mode] of [
      ['dlmalloc', 'exact'],
      ['emmalloc', 'exact'],
      ['dlmalloc', 'sample'],
    ]) {
      const summary = await profile(guest(allocator), mode);
      const expected = { leaky: [100_000, 100_000], half_tidy: [52_400, 2400], tidy: [200_042_800, 0] };
      assert.deepEqual(bytesByName(summary), expected, `${allocator}, ${mode}`);
      assert.equal(summary.peakBytes, 2_102_400);
      assert.doesNotMatch(summary.warnings.join(), /Bytes/);
    }
  });

  test(`${host}: with no allocator, memory is unavailable and no figure is zero`, async () => {
    const stripped = join(scratch(), 'stripped.wasm');
    execFileSync('wasm-strip', [join(root, 'build/guests/lines.wasm'), '-o', stripped]);
    const summary = await profile(stripped);
    const { state, requested, reason } = summary.capabilities.find(({ name }) => name === 'memory');
    assert.deepEqual([state, requested], ['unavailable', true]);
    assert.match(reason, /no function with an allocator's name/);
    assert.equal(summary.peakBytes, undefined);
    assert.ok(summary.functions.every((entry) => !('allocatedBytes' in entry) && !('retainedBytes' in entry)));
  });
}
