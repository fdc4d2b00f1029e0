// Naming a stripped module from its twin or its symbol map.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { assembleCase, profileRun, root, scratch, wasmscope } from '../support/cli.js';

const twin = join(root, 'build/guests/sqlite.wasm');
const stripped = join(scratch(), 'sqlite.wasm');
execFileSync('wasm-strip', [twin, '-o', stripped]);
const input = 'select 6 * 7;';
const counts = ({ functions }) => Object.fromEntries(functions.map((f) => [`${f.index} ${f.name}`, f.calls]));

test('--symbols gives a stripped SQLite the profile of its twin, and without it one warning says how', async () => {
  const named = await profileRun(stripped, ['--symbols', twin], { input });
  assert.deepEqual(counts(named), counts(await profileRun(twin, [], { input })));
  assert.deepEqual(named.warnings, []);

  const { warnings, stderr } = await profileRun(stripped, [], { input });
  assert.equal(warnings.length, 1);
  assert.match(stderr, /sqlite\.wasm has no function names\. .*Emscripten.*--profiling-funcs/);
});

test("--symbols takes Emscripten's map, also as Windows saves it, and filters then match its names", async () => {
  const program = join(root, 'build/apps/mapped.wasm');
  const map = `${program}.symbols`;
  const resaved = join(scratch(), 'resaved.symbols');
  writeFileSync(resaved, `\ufeff${readFileSync(map, 'utf8').replaceAll('\n', '\r\n')}`);
  for (const symbols of [map, resaved]) {
    const { functions } = await profileRun(program, ['--symbols', symbols, '--include', 'demo::*']);
    assert.equal(functions.find(({ name }) => name === 'demo::collatz(unsigned int)').calls, 3242);
  }
});

test('the command refuses symbols of another build before it runs anything', async () => {
  const refusals = [
    [assembleCase('recursion.wat'), /of another build: the module imports \d+ functions, and its twin 0/],
    [join(root, 'build/apps/mapped.wasm.symbols'), /of another build, or truncated/],
    [join(root, 'package.json'), /line 1 is not INDEX:NAME/],
    [join(root, 'absent.symbols'), /absent\.symbols/],
  ];
  for (const [symbols, cause] of refusals) {
    const { status, stdout, stderr } = await wasmscope(['run', stripped, '--symbols', symbols]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, cause);
  }
});

for (const engine of ['interpreter', 'jit']) {
  test(`${engine}: the symbols option names a module that ran without them before`, async () => {
    const Module = await createModule();
    const summaryWith = async (symbols) => {
      Module.startProfile();
      for (const stdin of [input, input])
        await Module.run(readFileSync(stripped), { engine, symbols, stdin, onStdout() {} });
      return (await Module.stopProfile()).summary();
    };
    const [bare, named] = [await summaryWith(undefined), await summaryWith(readFileSync(twin))];
    assert.deepEqual([bare.warnings.length, named.warnings.length], [1, 0]);
    assert.deepEqual(
      [bare, named].map(({ functions }) => functions.some(({ name }) => name === 'sqlite3_step')),
      [false, true],
    );
    await assert.rejects(summaryWith('0:main'), /of another build/);
  });
}

test('instantiate takes symbols, refuses wrong ones, and leaves the module as it was', async () => {
  const Module = await createModule();
  const [path, bare] = [assembleCase('recursion.wat'), join(scratch(), 'bare.wasm')];
  execFileSync('wasm-strip', [path, '-o', bare]);
  await assert.rejects(Module.instantiate(readFileSync(bare), {}, { symbols: readFileSync(twin) }), /of another build/);
  const { module, instance } = await Module.instantiate(readFileSync(bare), {}, { symbols: readFileSync(path) });
  Module.startProfile();
  instance.exports.run();
  const { functions, warnings } = (await Module.stopProfile()).summary();
  assert.deepEqual([functions.find(({ name }) => name === 'fib').calls, warnings], [21891, []]);
  assert.deepEqual(WebAssembly.Module.customSections(module, 'name'), []);
});
