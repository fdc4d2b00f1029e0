// Every way from the page to the Firefox Profiler, judged by its real loader.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { browserSuite, chooseModule, openPage, pressRun, serveCheckout, textOf } from '../support/browser.js';
import { standInForViewer, viewerReceives } from '../support/browser-viewer.js';
import { assemble, root, scratch, servePage } from '../support/cli.js';
import { checkStructure, loadInFirefox, profileUrlOf, selfByName } from '../support/firefox.js';

// In place of the user's consent to the viewer reaching loopback.
const { browser, host } = await browserSuite(test, ['--disable-features=LocalNetworkAccessChecks']);
await standInForViewer(browser);

async function profileOnPage(t, url) {
  const page = await openPage(t, browser, url);
  const program = readFileSync(join(root, 'tests/cases/recursion.wat'), 'utf8');
  await chooseModule(page, assemble(program, 'recursion.wasm'), 'run');
  assert.match(await pressRun(page), /^Finished/);
  return page;
}

async function expectTotals(source) {
  const { tracks, markers } = await loadInFirefox(source);
  assert.deepEqual(selfByName(tracks.Calls), { fib: 21891, run: 1 });
  assert.deepEqual(selfByName(tracks.Instructions), { fib: 197015, run: 2 });
  assert.deepEqual(
    markers.map(({ name }) => name),
    ['Start profiling', 'Stop profiling'],
  );
}

async function exportError(page) {
  await page.waitForSelector('#export-error:not(:empty)');
  return textOf(page, '#export-error');
}

test('the download has the exact totals', async (t) => {
  const page = await profileOnPage(t, host.pageUrl);
  const downloadPath = scratch();
  const session = await browser.target().createCDPSession();
  await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath, eventsEnabled: true });
  const saved = new Promise((resolve) => {
    session.on('Browser.downloadProgress', ({ state }) => state === 'completed' && resolve());
  });
  await page.click('#download');
  await saved;

  const path = join(downloadPath, 'recursion.profile.json');
  checkStructure(JSON.parse(readFileSync(path, 'utf8')));
  await expectTotals(path);
});

test('a static host hands the profile over by postMessage', async (t) => {
  const page = await profileOnPage(t, host.pageUrl);
  await page.click('#open-firefox');
  const { url, json } = await viewerReceives(browser);
  assert.equal(url, 'https://profiler.firefox.com/from-post-message/');
  const path = join(scratch(), 'received.json');
  writeFileSync(path, json);
  await expectTotals(path);
  assert.equal(await textOf(page, '#export-error'), '');
});

test('`wasmscope serve` hands it over by URL, and the page says when it has gone', async (t) => {
  const helper = await servePage();
  t.after(helper.stop);
  const page = await profileOnPage(t, helper.url);
  assert.equal(await page.evaluate(() => crossOriginIsolated), true);
  await page.click('#open-firefox');
  const { url, json } = await viewerReceives(browser);
  checkStructure(JSON.parse(json));
  await expectTotals(profileUrlOf(url));

  await helper.stop();
  await page.bringToFront();
  await page.click('#open-firefox');
  assert.match(await exportError(page), /`wasmscope serve` does not answer\. Download the profile/);
});

test('an isolated page with no helper points to the download', async (t) => {
  const isolated = await serveCheckout({ isolated: true });
  t.after(isolated.close);
  const page = await profileOnPage(t, isolated.pageUrl);
  await page.click('#open-firefox');
  assert.match(await exportError(page), /cross-origin-isolated.*Download the profile/);
});

test('a blocked tab is reported', async (t) => {
  const page = await profileOnPage(t, host.pageUrl);
  // One click allows one tab, and this takes it.
  await page.$eval('#open-firefox', (button) => {
    window.open().close();
    button.click();
  });
  assert.match(await exportError(page), /blocked the new tab/);
});
