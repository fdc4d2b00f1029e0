// A program that did not finish leaves a marker in its profile, and `wasmscope diff` warns of it.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { assembleWasi, profileRun, scratch, wasmscope } from '../support/cli.js';

const Module = await createModule();
const FAILED = /ended in a trap or an uncaught error/;
const INTERRUPTED = /was interrupted/;

async function warningsOf(path) {
  const { stdout } = await wasmscope(['diff', path, path, '--json']);
  return JSON.parse(stdout).warnings.join('\n');
}

async function stopAndDiff() {
  const path = join(scratch(), 'profile.json');
  writeFileSync(path, await (await Module.stopProfile()).export('firefox'));
  return warningsOf(path);
}

const wasi = (options) => (isEndless, more) =>
  Module.run(readFileSync(assembleWasi(`(loop (call $print) (br_if 0 (i32.const ${+isEndless})))`)), {
    ...options,
    ...more,
  });
const RUNS = {
  'the interpreter': wasi({}),
  'the JIT': wasi({ engine: 'jit' }),
  'a worker': wasi({ worker: true }),
  Lua: (isEndless, options) => Module.runLua(`repeat print('ready') until ${!isEndless}`, options),
};

for (const [where, run] of Object.entries(RUNS)) {
  test(`in ${where}, an abort or a callback that throws is an interruption, unless the run is over`, async () => {
    const [during, after] = [new AbortController(), new AbortController()];
    Module.startProfile();
    await assert.rejects(run(true, { signal: during.signal, onStdout: () => during.abort() }));
    assert.match(await stopAndDiff(), INTERRUPTED);

    Module.startProfile();
    await assert.rejects(run(true, { onStdout: () => assert.fail('no room') }), /no room/);
    assert.match(await stopAndDiff(), INTERRUPTED);

    Module.startProfile();
    await assert.rejects(run(true, { signal: AbortSignal.abort() }));
    assert.match(await stopAndDiff(), INTERRUPTED);

    Module.startProfile();
    await run(false, { signal: after.signal, onStdout() {} });
    after.abort();
    assert.equal(await stopAndDiff(), '');
  });
}

test('the profile may be stopped straight after the abort', async () => {
  const [controller, printed] = [new AbortController(), Promise.withResolvers()];
  Module.startProfile();
  const ended = assert.rejects(RUNS['the interpreter'](true, { signal: controller.signal, onStdout: printed.resolve }));
  await printed.promise;
  controller.abort();
  assert.match(await stopAndDiff(), INTERRUPTED);
  await ended;
});

test('options that are inherited still reach the run', async () => {
  const { exitCode } = await Module.runLua('os.exit(tonumber(arg[1]))', Object.create({ args: [7] }));
  assert.equal(exitCode, 7);
});

test('a Lua error counts unless it is caught, under the command and in the package', async () => {
  for (const [source, expected] of [
    ['error("no\\nmore")', FAILED],
    ['pcall(error, "no more") os.exit(3)', /^$/],
  ]) {
    Module.startProfile();
    await Module.runLua(source, { onStderr() {} });
    assert.match(await stopAndDiff(), expected);

    const script = join(scratch(), 'script.lua');
    writeFileSync(script, source);
    assert.match(await warningsOf((await profileRun(script)).path), expected);
  }
});
