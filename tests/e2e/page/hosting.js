// What the page asks of its host, and what it does without one.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { serveCheckout } from '../../support/browser.js';
import { assembleCase, root } from '../../support/cli.js';
import { errorsOf, fill, pick, pressRun } from '../../support/page.js';
import { openAfresh, runFile } from './suite.js';

/** Every file that the page or its workers fetched, since the service worker keeps them all. */
const cachedUrls = (page) =>
  page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    return (await cache.keys()).map(({ url }) => url).join(' ');
  });

test('languages and examples load only when used, only from the host, and then work without it', async (t) => {
  const host = await serveCheckout();
  t.after(host.close);
  const page = await openAfresh(t, host.pageUrl);
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await pick(page, 'source', 'lua');
  assert.doesNotMatch(await cachedUrls(page), /lua|pyodide|python|examples/);
  await fill(page, '#lua', 'print(1)');
  assert.match(await pressRun(page), /^Finished/);
  // The service worker stores a file after it has answered.
  await page.waitForFunction(() => caches.match('wasmscope/lua/lua.wasm'), { polling: 20 });
  assert.doesNotMatch(await cachedUrls(page), /pyodide|examples/);

  host.close();
  assert.match(await runFile(page, assembleCase('recursion.wat'), 'run'), /^Finished/);
  await page.reload();
  // The file is chosen while the page is still loading.
  assert.match(await runFile(page, assembleCase('recursion.wat'), 'run'), /^Finished/);
  await pick(page, 'source', 'lua');
  assert.match(await pressRun(page), /^Finished/);
  for (const source of ['raytrace', 'python']) {
    await pick(page, 'source', source);
    assert.equal(await pressRun(page), 'Could not run');
    assert.match((await errorsOf(page))['run-error'], /^cannot load .*: the server does not answer/);
  }
  assert.ok(urls.includes(`${host.pageUrl}main.js`));
  assert.deepEqual(
    urls.filter((url) => !url.startsWith(host.pageUrl)),
    [],
  );
});

test('the licences of the libraries ship with the page', () => {
  const licences = readFileSync(join(root, 'build/web/licences.txt'), 'utf8');
  for (const name of ['d3-flame-graph', 'd3-selection', 'comlink']) {
    assert.ok(licences.includes(readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')), name);
  }
  assert.match(readFileSync(join(root, 'build/web/wasmscope/third-party.LICENSE'), 'utf8'), /Lua\.org/);
});
