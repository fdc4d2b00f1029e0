// Lua and Python on the page.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { browserSuite, chooseModule, openPage, pressRun, runEnded, textOf } from '../support/browser.js';
import { scratch } from '../support/cli.js';

const { browser, host } = await browserSuite(test);

const callsOf = (page, name) =>
  page.$$eval(
    '#functions tr',
    (rows, name) => rows.find(({ cells }) => cells[0].textContent === name)?.cells[3].textContent.replace(/\D/g, ''),
    name,
  );

async function runFile(page, name, source) {
  const path = join(scratch(), name);
  writeFileSync(path, source);
  await chooseModule(page, path);
  await page.locator('#run').click();
}

async function stopOnceReady(page) {
  await page.waitForFunction(() => document.getElementById('output').textContent.includes('ready'));
  await page.click('#stop');
  assert.equal(await runEnded(page), 'Stopped');
}

test('Lua loads at its first run, and errors and Stop keep the profile', async (t) => {
  const page = await openPage(t, browser, host.pageUrl);
  const loaded = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .map(({ name }) => name)
        .join(),
    );
  await page.click('label:has([value=lua])');
  assert.doesNotMatch(await loaded(), /lua\.wasm|python/);
  assert.match(await pressRun(page), /^Finished/);
  assert.match(await loaded(), /lua\.wasm/);
  assert.match(await textOf(page, '#output'), /8 queens: 92 ways/);
  assert.equal(await callsOf(page, 'print'), '6');

  await runFile(page, 'bad.lua', 'local function boom() error("<b>no") end\nboom()');
  assert.match(await runEnded(page), /^Failed/);
  assert.match(await textOf(page, '#run-error'), /^bad\.lua:1: <b>no/);
  assert.equal(await callsOf(page, 'boom'), '1');

  await runFile(page, 'endless.lua', 'local function spin() print("ready") while true do end end\nspin()');
  await stopOnceReady(page);
  assert.equal(await callsOf(page, 'spin'), '1');
});

test('Python runs the example and saved files, and errors and Stop keep the profile', async (t) => {
  const page = await openPage(t, browser, host.pageUrl);
  await page.click('label:has([value=python])');
  assert.match(await pressRun(page), /^Finished/);
  assert.match(await textOf(page, '#output'), /by_sieve 5133/);
  assert.equal(await callsOf(page, 'is_prime'), '49998');

  const lines = [
    '#!/usr/bin/env python3',
    'import asyncio',
    'async def task(): await asyncio.sleep(0.01)',
    'def boom(): 1 / 0',
  ];
  await runFile(page, 'bad.py', `\ufeff${[...lines, 'asyncio.run(task())', 'boom()'].join('\r\n')}`);
  assert.match(await runEnded(page), /^Failed/);
  assert.match(await textOf(page, '#run-error'), /"bad\.py", line 4, in boom.*ZeroDivisionError/s);
  const paths = await page.evaluate(async () => {
    Module.startProfile();
    document.getElementById('run').click();
    while (document.getElementById('run').disabled) await new Promise((resolve) => setTimeout(resolve, 20));
    const { nodes } = (await Module.stopProfile()).tree();
    const pathOf = ({ parent, name }) => (parent === null ? name : `${pathOf(nodes[parent])} > ${name}`);
    return nodes.filter(({ name }) => name === 'task' || name === 'boom').map(pathOf);
  });
  // The task ran while the script's own stack was suspended.
  assert.deepEqual(
    paths.map((path) => path.startsWith('<module> > ')),
    [false, true],
    paths.join('\n'),
  );

  await runFile(page, 'unparsed.py', 'x = = 1');
  assert.match(await runEnded(page), /^Failed/);
  assert.match(await textOf(page, '#run-error'), /SyntaxError: invalid syntax/);

  await runFile(page, 'endless.py', 'def spin():\n    print("ready")\n    while True: pass\nspin()');
  await stopOnceReady(page);
  assert.equal(await callsOf(page, 'spin'), '1');
});
