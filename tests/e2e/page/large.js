// Profiles too large to draw whole. `scripts/bench --suite page` times the same.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { assemble, scratch, wasmscope } from '../../support/cli.js';
import {
  chooseFile,
  fill,
  framesOf,
  manyFunctions,
  pick,
  press,
  rowsOf,
  textOf,
  watchLongTasks,
  workEnded,
} from '../../support/page.js';
import { open, runFile } from './suite.js';

const elementsIn = (page) => page.$$eval('#profile *', (elements) => elements.length);

test('10,000 functions make few elements, and each can be reached', async (t) => {
  const page = await open(t);
  await runFile(page, assemble(manyFunctions({ count: 10_000, fanOut: 10_000 })));
  await pick(page, 'metric', 'calls');
  assert.match(await textOf(page, '#totals'), /Functions10,000$/);
  assert.ok((await elementsIn(page)) < 1500);

  await page.click('[data-column=name] button');
  await page.focus('#table');
  await press(page, 'End');
  assert.equal((await rowsOf(page)).at(-1)[0], 'f9999');

  await fill(page, '#search', 'f7777');
  for (const kind of ['group', 'group', 'call']) {
    assert.equal((await framesOf(page, '.match')).length, 1);
    await page.click(`#flame .match.${kind}`);
  }
  assert.match(await textOf(page, '#flame-readout'), /^f7777/);
});

const DIVE = `(module
  (func $bottom)
  (func $dive (param i32)
    (if (local.get 0) (then (call $dive (i32.sub (local.get 0) (i32.const 1)))) (else (call $bottom))))
  (func $main (export "_start") (call $dive (i32.const 89999))))`;

test("recursion 90,000 deep is read off the page's thread, drawn in stretches, and searched", async (t) => {
  const path = join(scratch(), 'deep.json');
  await wasmscope(['run', assemble(DIVE), '-o', path]);
  const page = await open(t);
  await page.evaluate(watchLongTasks);
  const began = performance.now();
  await chooseFile(page, path);
  assert.equal(await workEnded(page), 'Opened deep.json');
  const elapsedMs = performance.now() - began;
  assert.ok((await page.evaluate(() => longestTaskMs)) < elapsedMs / 2);

  await pick(page, 'metric', 'calls');
  const names = async () => (await framesOf(page)).map(({ name }) => name);
  assert.deepEqual((await names()).slice(-2), ['dive', 'deeper calls']);
  await page.click('#flame .gap');
  assert.deepEqual((await names()).slice(0, 3), ['all', '57 more callers', 'dive']);

  await fill(page, '#search', 'bottom');
  await press(page, 'Enter');
  assert.deepEqual(await names(), ['all', '89,997 more callers', 'dive', 'dive', 'dive', 'dive', 'bottom']);
});
