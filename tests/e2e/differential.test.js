// Generated programs give V8's results and traps, and the counts that a counter before every instruction gives.
// WASMSCOPE_SEEDS=500 tries that many programs; WASMSCOPE_FIRST_SEED says where to begin.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import createModule from 'wasmscope';
import { profileRun, scratch } from '../support/cli.js';
import { ALL_FUNCTIONS, generateProgram } from '../support/generated-programs.js';
import { readCounters, withCounters } from '../support/naive-counts.js';

const firstSeed = Number(process.env.WASMSCOPE_FIRST_SEED ?? 1);
const seedCount = Number(process.env.WASMSCOPE_SEEDS ?? 20);
const TRAPS_PER_PROGRAM = 3;

/** What we may say for each of V8's messages. */
const TRAPS = {
  unreachable: /unreachable/,
  'memory access out of bounds': /out of bounds memory access/,
  'divide by zero': /integer divide by zero/,
  'remainder by zero': /integer divide by zero/,
  'divide result unrepresentable': /integer overflow/,
  'float unrepresentable in integer range': /integer overflow|invalid conversion to integer/,
  'table index is out of bounds': /out of bounds table access|undefined element/,
  'null function or function signature mismatch': /uninitialized element|indirect call type mismatch/,
};

function runOnV8(module, chosen) {
  const instance = new WebAssembly.Instance(module);
  try {
    return { instance, result: instance.exports.run(chosen) };
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    return { instance, trap: error.message };
  }
}

/** A trap ends a run, so this drops the function that trapped and tries again, until one run returns. */
function* expectedRuns(bytes) {
  const plain = new WebAssembly.Module(bytes);
  const counting = new WebAssembly.Module(withCounters(bytes));
  const seenTraps = [];
  for (let chosen = ALL_FUNCTIONS; ; ) {
    const { instance, result, trap } = runOnV8(plain, chosen);
    if (seenTraps.length < TRAPS_PER_PROGRAM || !seenTraps.includes(trap)) {
      yield { chosen, result, trap, counts: readCounters(runOnV8(counting, chosen).instance) };
    }
    if (!trap) return;
    seenTraps.push(trap);
    chosen ^= 1n << BigInt(instance.exports.current.value);
  }
}

async function runOnCommand(bytes, chosen) {
  const program = join(scratch(), 'program.wasm');
  writeFileSync(program, bytes);
  const { stdout, stderr, functions } = await profileRun(program, ['--invoke', 'run', '--', `${chosen}`]);
  return { result: stdout ? BigInt(stdout) : undefined, trap: stderr.match(/trap: (.*)/)?.[1], functions };
}

const Module = await createModule();

async function runOnPackage(bytes, chosen, { profiled }) {
  if (profiled) Module.startProfile({ devtools: false });
  const { results, trap } = await Module.run(bytes, { invoke: 'run', args: [chosen] });
  const functions = profiled ? (await Module.stopProfile()).summary().functions : undefined;
  return { result: results[0], trap: trap?.message, functions };
}

function assertMatches(actual, expected) {
  if (expected.trap) assert.match(actual.trap ?? 'no trap', TRAPS[expected.trap] ?? new RegExp(expected.trap));
  else assert.equal(actual.trap, undefined);
  assert.equal(actual.result, expected.result);
  if (!actual.functions) return;
  const counts = actual.functions.map(({ index, calls, selfInstructions }) => [index, { calls, selfInstructions }]);
  assert.deepEqual(Object.fromEntries(counts), expected.counts);
}

for (let seed = firstSeed; seed < firstSeed + seedCount; seed++) {
  test(`generated program ${seed}`, async () => {
    const bytes = generateProgram(seed);
    for (const expected of expectedRuns(bytes)) {
      assertMatches(await runOnCommand(bytes, expected.chosen), expected);
      assertMatches(await runOnPackage(bytes, expected.chosen, { profiled: true }), expected);
      assertMatches(await runOnPackage(bytes, expected.chosen, { profiled: false }), expected);
    }
  });
}
