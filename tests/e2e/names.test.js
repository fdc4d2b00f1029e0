// Demangled names, files and lines, which must be the same from the command and from both engines in JavaScript.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import createModule from 'wasmscope';
import { assemble, profileRun, root, scratch } from '../support/cli.js';

const shapes = join(root, 'build/guests/shapes.wasm');
const source = join(root, 'tests/programs/shapes.cpp');
const Module = await createModule();

/** The summaries of one call of the export `run`: from the command, the interpreter and the JIT. */
async function summaries(program, { symbols, include = '*', args = [] }) {
  const flags = ['--invoke', 'run', '--symbols', symbols, '--include', include];
  const all = [await profileRun(program, [...flags, '--', ...args])];
  for (const engine of ['interpreter', 'jit']) {
    Module.startProfile({ include: [include] });
    await Module.run(readFileSync(program), { engine, invoke: 'run', args, symbols: readFileSync(symbols) });
    all.push((await Module.stopProfile()).summary());
  }
  return all;
}

test('a glob matches a demangled C++ name, whose line comes from the -gseparate-dwarf file', async () => {
  const options = { symbols: `${shapes}.debug.wasm`, include: 'shapes::Square::*', args: ['5'] };
  for (const { functions, warnings } of await summaries(shapes, options)) {
    const { rawName, file, line, calls } = functions.find(({ name }) => name === 'shapes::Square::area() const');
    assert.deepEqual([rawName, line, calls, warnings], ['_ZNK6shapes6Square4areaEv', 12, 10, []]);
    assert.equal(readFileSync(file, 'utf8'), readFileSync(source, 'utf8'));
  }
});

test("Rust's names lose their mangling and their hashes, and hostile names stay as they are", async () => {
  const hostile = [`_Z1f${'P'.repeat(4000)}i`, `_Z1fI${'Tp'.repeat(2000)}E`, `_RIC1f${'R'.repeat(4000)}uE`];
  const names = {
    _ZN4core3fmt5write17h0123456789abcdefE: 'core::fmt::write',
    'Vec$LT$T$GT$::push::h0123456789abcdef': 'Vec<T>::push',
    _RNvCseKjtODm3opF_4progu10wgv71a119e: 'prog::日本語',
    ...Object.fromEntries(hostile.map((name) => [name, name])),
  };
  const raw = Object.keys(names);
  const calls = raw.map((_, index) => `(call ${index})`).join('');
  const program = assemble(`(module ${'(func)'.repeat(raw.length)} (func (export "run") ${calls}))`);
  const symbols = join(scratch(), 'rust.symbols');
  writeFileSync(symbols, [...raw, 'run'].map((name, index) => `${index}:${name}\n`).join(''));
  for (const { functions } of await summaries(program, { symbols })) {
    assert.deepEqual(Object.fromEntries(functions.map((f) => [f.rawName, f.name])), { ...names, run: 'run' });
  }
});

test('damaged DWARF is a warning, and the run is counted in full', async () => {
  const bytes = readFileSync(`${shapes}.debug.wasm`);
  const name = '\x0b.debug_line';
  bytes.writeUInt32LE(0x7fffffff, bytes.indexOf(name) + name.length);
  const symbols = join(scratch(), 'damaged.wasm');
  writeFileSync(symbols, bytes);
  for (const { functions, warnings } of await summaries(shapes, { symbols, args: ['5'] })) {
    assert.equal(functions.find(({ name }) => name === 'shapes::Square::area() const').calls, 10);
    assert.match(warnings.join(), /has damaged DWARF.*a length is greater than what follows it/);
  }
});
