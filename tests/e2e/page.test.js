// The page as a user meets it, under a sub-path of a plain static host.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { browserSuite, chooseModule, openPage, pressRun, runEnded, textOf } from '../support/browser.js';
import { ENDLESS, exportedAs, HOSTILE_NAME, printer } from '../support/browser-programs.js';
import { assemble, root, scratch } from '../support/cli.js';

const { browser, host } = await browserSuite(test);
const open = (t) => openPage(t, browser, host.pageUrl);
const caseText = (name) => readFileSync(join(root, 'tests/cases', name), 'utf8');

/** The table, as {name: [calls, self instructions]}. */
const rowsOf = async (page) =>
  Object.fromEntries(
    await page.$$eval('#functions tr', (rows) =>
      rows.map(({ cells }) => [
        cells[0].textContent,
        [3, 4].map((i) => Number(cells[i].textContent.replace(/\D/g, ''))),
      ]),
    ),
  );
const errorsOf = (page) =>
  page.$$eval('.error', (places) =>
    Object.fromEntries(
      places.filter((place) => place.checkVisibility()).map(({ id, textContent }) => [id, textContent]),
    ),
  );

test('SQLite runs the example, then edited SQL, then says what is wrong with bad SQL', async (t) => {
  const page = await open(t);
  assert.match(await pressRun(page), /^Finished/);
  assert.match(await textOf(page, '#output'), /mango/);
  assert.ok('sqlite3_step' in (await rowsOf(page)));

  await page.locator('#sql').fill("select '<b>' || (6 * 7);");
  assert.match(await pressRun(page), /^Finished/);
  assert.match(await textOf(page, '#output'), /^(?!.*mango).*<b>42/s);

  await page.locator('#sql').fill('selec 1;');
  assert.match(await pressRun(page), /^Exited with status 1/);
  assert.match(await textOf(page, '#output .stderr'), /syntax error/);
});

test('the keyboard alone picks and runs the ray tracer', async (t) => {
  const page = await open(t);
  for (const key of ['Tab', 'ArrowRight', 'Tab', 'Enter']) await page.keyboard.press(key);
  assert.match(await runEnded(page), /^Finished/);
  assert.equal((await textOf(page, '#output')).split('\n').length, 31);
  assert.equal((await rowsOf(page)).light_row[0], 90);
  assert.equal(await page.evaluate(() => document.activeElement.id), 'run');
});

test('a dropped module runs with an export and its arguments', async (t) => {
  const page = await open(t);
  const bytes = readFileSync(
    assemble('(module (func $sub (export "sub") (param i64 i64) (result i64) (i64.sub (local.get 0) (local.get 1))))'),
  );
  await page.evaluate(
    (bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], 'sub.wasm'));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [...bytes],
  );
  await page.type('#invoke', 'sub');
  await page.type('#args', ' 50  "8" ');
  assert.match(await pressRun(page), /^Finished/);
  assert.equal(await textOf(page, '#output'), 'returned 42\n');
  assert.deepEqual(await rowsOf(page), { sub: [1, 3] });
});

test('each error appears beside its cause, and the last profile stays', async (t) => {
  const page = await open(t);
  const expectError = async (id, pattern) => {
    await pressRun(page);
    const errors = await errorsOf(page);
    assert.deepEqual(Object.keys(errors), [id], JSON.stringify(errors));
    assert.match(errors[id], pattern);
  };
  await page.click('label:has([value=own])');
  await expectError('file-error', /choose a \.wasm, \.lua or \.py file/);

  await chooseModule(page, assemble(caseText('trap.wat')));
  await expectError('invoke-error', /_start/);
  await page.locator('#invoke').fill('run');
  await expectError('run-error', /divide by zero.*\n +at divide\n +at run/);
  await page.locator('#args').fill('1');
  await expectError('args-error', /argument/);
  await page.locator('#args').fill('"1');
  await expectError('args-error', /never closed/);

  const notWasm = join(scratch(), 'export arguments.wasm');
  writeFileSync(notWasm, '<!doctype html>');
  await page.locator('#args').fill('1');
  await chooseModule(page, notWasm);
  await expectError('file-error', /WebAssembly/);
  await chooseModule(page, assemble('(module (import "env" "arguments" (func)) (func (export "run") (param i32)))'));
  await expectError('file-error', /env\.arguments/);
  assert.deepEqual(await rowsOf(page), { divide: [11, 53], run: [1, 84] });
});

test('Stop ends an endless flood of output, which stays bounded, and keeps the profile', async (t) => {
  const page = await open(t);
  const print = (fd) => `(call $print (i32.const ${fd}) (i32.const 0) (i32.const 6))`;
  await chooseModule(page, assemble(printer('flood\\n', `(loop $again ${print(1)} ${print(2)} (br $again))`)));
  await page.click('#run');
  await page.waitForSelector('#output .remark');
  await page.click('#stop');
  assert.equal(await runEnded(page), 'Stopped');
  const output = await textOf(page, '#output');
  assert.match(output, /^\(earlier output dropped\)\n.*flood\n$/s);
  assert.ok(output.length < 110_000);
  assert.ok((await rowsOf(page)).print[0] > 1000);
});

test('a profile started in the console records the Run button, with its own options', async (t) => {
  const page = await open(t);
  await chooseModule(page, assemble(caseText('recursion.wat')), 'run');
  await page.evaluate(() => Module.startProfile({ exclude: 'run' }));
  await pressRun(page);
  await pressRun(page);
  assert.match(await textOf(page, '#profile-note'), /Module\.stopProfile/);
  const { functions } = await page.evaluate(async () => (await Module.stopProfile()).summary());
  assert.equal(functions.find(({ name }) => name === 'fib').calls, 2 * 21891);
  assert.deepEqual(await rowsOf(page), { fib: [2 * 21891, 2 * 197015], '(excluded functions)': [0, 4] });
});

test("the console can stop the page's profile, and start its own, in the middle of a run", async (t) => {
  const page = await open(t);
  await chooseModule(page, assemble(ENDLESS));
  await page.click('#run');
  await page.waitForFunction(() => Module.isProfiling);
  await page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    await Module.stopProfile();
    Module.startProfile();
  });
  assert.deepEqual(Object.keys(await rowsOf(page)), ['forever']);
  await page.click('#stop');
  assert.equal(await runEnded(page), 'Stopped');
  assert.deepEqual(await errorsOf(page), {});
  assert.equal(await page.evaluate(() => Module.isProfiling), true);
});

test("a function's name stays text, and does not widen a narrow window", async (t) => {
  const page = await open(t);
  await page.setViewport({ width: 360, height: 700 });
  const name = HOSTILE_NAME + 'W'.repeat(300);
  await chooseModule(page, assemble(exportedAs(name)));
  await pressRun(page);
  assert.ok(name in (await rowsOf(page)));
  assert.equal(await page.$('#functions img'), null);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
});
