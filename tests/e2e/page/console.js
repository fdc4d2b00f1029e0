// `window.Module`, as typed in the browser's console.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { ENDLESS } from '../../support/browser-programs.js';
import { assemble, assembleCase, report, scratch, servePage, wasmscope } from '../../support/cli.js';
import { readTrace, recordTrace } from '../../support/devtools.js';
import { chooseFile, errorsOf, pick, pressRun, rowsOf, workEnded } from '../../support/page.js';
import { open, runFile } from './suite.js';

test("a profile started in the console records the Run button and the console's own runs", async (t) => {
  const page = await open(t);
  const program = assembleCase('recursion.wat');
  await page.evaluate(() => Module.startProfile({ exclude: 'run' }));
  await runFile(page, program, 'run');
  await pressRun(page);
  assert.ok(await page.$eval('#console-note', (note) => note.checkVisibility()));
  const { functions } = await page.evaluate(
    async (bytes) => {
      await Module.run(Uint8Array.from(bytes), { name: 'recursion.wasm', invoke: 'run' });
      const stopping = Module.stopProfile();
      Module.startProfile();
      return (await stopping).summary();
    },
    [...readFileSync(program)],
  );
  assert.equal(functions.find(({ name }) => name === 'fib').calls, 3 * 21891);
  await pick(page, 'metric', 'instructions');
  assert.deepEqual(await rowsOf(page), [
    ['fib', 3 * 197015, 3 * 197015, 3 * 21891],
    ['(excluded functions)', 6, 6, 0],
  ]);

  await page.evaluate(() => Module.stopProfile());
  assert.ok(await page.$eval('.only-if-empty', (note) => note.checkVisibility()));
  await assert.rejects(
    page.evaluate(() => Module.stopProfile()),
    /no profile/i,
  );
});

test("the console can stop the page's profile, and start its own, in the middle of a run", async (t) => {
  const page = await open(t);
  await chooseFile(page, assemble(ENDLESS));
  await page.click('#run');
  await page.waitForFunction(() => Module.isProfiling);
  // The run's worker may take a while to start.
  const names = await page.evaluate(async () => {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      const { functions } = (await Module.stopProfile()).summary();
      Module.startProfile();
      if (functions.length > 0) return functions.map(({ name }) => name);
    }
  });
  assert.deepEqual(names, ['forever']);
  await page.click('#stop');
  assert.equal(await workEnded(page), 'Stopped');
  assert.deepEqual(await errorsOf(page), {});
  assert.equal(await page.evaluate(() => Module.isProfiling), true);
});

test('once connected, `wasmscope ctl` records the Run button', async (t) => {
  const page = await open(t);
  const helper = await servePage();
  t.after(helper.stop);
  const disconnect = await page.evaluateHandle((url) => Module.connect(url), helper.url);
  await wasmscope(['ctl', helper.url, 'start']);
  assert.match(await runFile(page, assembleCase('recursion.wat'), 'run'), /^Finished/);
  const path = join(scratch(), 'controlled.json');
  await wasmscope(['ctl', helper.url, 'stop', '-o', path]);
  await disconnect.evaluate((end) => end());
  assert.equal((await report(path)).functions.find(({ name }) => name === 'fib').calls, 21891);
  assert.deepEqual(await errorsOf(page), {});
});

test('DevTools has the track that the hint promises', async (t) => {
  const page = await open(t);
  await chooseFile(page, assembleCase('recursion.wat'), 'run');
  const { tracks } = await readTrace(await recordTrace(page, () => pressRun(page)));
  assert.ok(tracks['Calls (recursion.wasm)'].some(({ path }) => path.startsWith('run > fib')));
});
