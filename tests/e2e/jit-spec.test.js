// The WebAssembly specification's tests pass on V8 with every module rewritten and a profile running.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { root } from '../support/cli.js';
import { profileOf } from '../support/jit.js';
import { runScript } from '../support/spec-on-v8.js';

const skip = !process.env.WASM_SPEC_DIR && 'WASM_SPEC_DIR does not name the tests (see docs/webassembly.md)';
const cache = join(root, 'build/native/spec');

// The second run is about the probes, so it takes only the scripts that are about control.
for (const [options, scripts, leastCommands] of [
  [{ mode: 'exact' }, '*', 40_000],
  [
    { mode: 'sample', exclude: '*1*', trace: '*2*', memory: true },
    '{b,call,func,i[fm],link,loop,memory_grow,re,t[hr],unw}*',
    1500,
  ],
]) {
  test(`the specification's tests, rewritten with ${JSON.stringify(options)}`, { skip }, async (t) => {
    execFileSync(join(root, 'tests/spec/convert'), [cache]);
    const Module = await createModule();
    t.after(Module.intercept(options));
    let total = 0;
    const failed = {};
    const runAll = () => {
      for (const script of globSync(`scripts/*/${scripts}.json`, { cwd: cache })) {
        const { count, failures } = runScript(join(cache, script));
        total += count;
        if (failures.length > 0) failed[script] = failures.slice(0, 3);
      }
    };
    const { functions, warnings } = (await profileOf(Module, runAll, options)).summary();
    assert.deepEqual(failed, {});
    assert.deepEqual(
      warnings.filter((warning) => warning.includes('unprofiled')),
      [],
    );
    assert.ok(total > leastCommands && functions.length > 0, `${total} commands, ${functions.length} functions`);
  });
}
