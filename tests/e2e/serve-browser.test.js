// `wasmscope serve` with Chromium as its client: a download, and a page that `Module.connect` puts under `ctl`.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { browserSuite, openPackage, openTab } from '../support/browser.js';
import { report, root, scratch, servePage, start } from '../support/cli.js';
import { ctl, ctlProfile, ctlRefusal, readWatch, statusBecomes, watch } from '../support/control.js';

const { browser, host } = await browserSuite({ after });

test('a download by the browser ends the wait, while its tab stays open', async (t) => {
  const { printed, finished } = start(['serve', `${root}tests/cases/profile-v1.json`, '--no-open']);
  const [url] = await printed(/(?<=Profile: )\S+(?=\n)/);
  const page = await openTab(t, browser, new URL('/', url).href);
  assert.ok(await page.evaluate(async (url) => (await (await fetch(url)).json()).meta.wasmscope, url));
  assert.equal((await finished).status, 0);
});

/** A connected page, whose `work(rounds)` runs on the JIT. */
async function connectedPage(t, options) {
  const helper = await servePage({ env: { TMPDIR: scratch() } });
  t.after(helper.stop);
  assert.match(await ctlRefusal(helper.url, 'start'), /no page is connected/);
  const page = await openPackage(t, browser, host);
  await page.evaluate(
    async (url, options) => {
      const isLoaded = () => performance.getEntriesByType('resource').some(({ name }) => name.includes('/control/'));
      if (isLoaded()) throw new Error('the code for live control was loaded before connect');
      window.disconnect = await Module.connect(url, options);
      const bytes = await wat(String.raw`(module
        (func (export "step\c2\9b") (local i32)
          (loop (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 10000)))))
        (func $work (export "work") (param i32)
          (loop (call 0) (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))`);
      window.work = (await Module.instantiate(bytes)).instance.exports.work;
    },
    helper.url,
    options,
  );
  return { ...helper, page, isProfiling: () => page.evaluate(() => Module.isProfiling) };
}

test('ctl starts, fetches and stops with exact counts, and follows what the page does itself', async (t) => {
  const { url, page, isProfiling } = await connectedPage(t, { exclude: 'step*' });
  assert.equal((await ctl(url, 'start')).target, host.url);
  await page.evaluate(() => work(7));
  assert.equal((await ctlProfile(url)).byName.work.calls, 1);
  await page.evaluate(() => work(7));
  const { functions } = await ctlProfile(url, 'stop');
  assert.deepEqual(
    functions.map(({ name, calls }) => [name, calls]),
    [['work', 2]],
  );
  assert.equal(await isProfiling(), false);

  await page.evaluate(() => Module.startProfile());
  await statusBecomes(url, { recording: true });
  assert.match(await ctlRefusal(url, 'start'), /already running/);
  await page.evaluate(() => Module.stopProfile());
  await statusBecomes(url, { recording: false });
});

test('watch streams from a page, also one that never yields, and its sampling stops when it leaves', async (t) => {
  const { url, page, isProfiling } = await connectedPage(t);
  const watching = watch(url);
  await statusBecomes(url, { recording: true });
  // The page stays in one task until the helper says that the watcher has left, which it does once it has a sample.
  await page.setRequestInterception(true);
  let hasLeft = false;
  page.on('request', (request) => request.respond({ status: hasLeft ? 200 : 404 }));
  const busy = page.evaluate(() => {
    for (const probe = new XMLHttpRequest(); probe.status !== 200; probe.send()) {
      work(3000);
      probe.open('GET', '/has-left', false);
    }
  });
  const watcher = await watching;
  await watcher.printed(/"stack":\[\d+,\d+\].*\n/, 'stdout');
  watcher.child.kill('SIGKILL');
  await statusBecomes(url, { watchers: 0, waiting: true });
  hasLeft = true;
  await busy;
  await statusBecomes(url, { recording: false });
  assert.equal(await isProfiling(), false);
  assert.ok(readWatch((await watcher.finished).stdout).stacks.has('work > step\x9b'));
});

test('one page at a time, with a reason for each refusal; a recording outlives its page', async (t) => {
  const { url, page, stop } = await connectedPage(t);
  const [twice, second, wrongToken, noAddress] = await page.evaluate(async (url) => {
    const other = await createModule();
    return [
      await failure(() => Module.connect(url)),
      await failure(() => other.connect(url)),
      await failure(() => other.connect(url.replace(/[0-9a-f]{32}/, '0'))),
      await failure(() => other.connect('here')),
    ];
  }, url);
  assert.match(twice, /connected already/);
  assert.match(second, /already controls another page/);
  assert.match(wrongToken, /no answer: `wasmscope serve` must be running/);
  assert.match(noAddress, /the URL must be what `wasmscope serve` prints/);

  await page.evaluate(() => disconnect());
  await statusBecomes(url, { target: null });
  await page.evaluate((url) => Module.connect(url), url);
  await ctl(url, 'start');
  await page.evaluate(() => work(1));
  await ctl(url, 'stop');
  await page.reload();
  await statusBecomes(url, { target: null, hasProfile: true });
  const [, rescued] = (await stop()).stderr.match(/Saved the profile to (.*)/);
  assert.equal((await report(rescued)).byName.work.calls, 1);
});

test('when the helper ends, sampling for a watcher stops', async (t) => {
  const { url, page, stop } = await connectedPage(t);
  const watching = watch(url);
  await statusBecomes(url, { recording: true });
  do await page.evaluate(() => work(5000));
  while (!(await Promise.race([watching, setTimeout(100)])));
  await stop();
  await page.waitForFunction(() => !Module.isProfiling, { polling: 50 });
});

test('a recording that start took over from a watcher outlives the helper', async (t) => {
  const { url, page, stop } = await connectedPage(t);
  await start(['ctl', url, 'watch']).printed(/functions/, 'stdout');
  await ctl(url, 'start');
  await page.evaluate(() => work(1));
  await stop();
  // Only a Module that has seen its connection end tries another.
  await page.waitForFunction(
    async (url) => /no answer/.test(await failure(() => Module.connect(url))),
    { polling: 50 },
    url,
  );
  const { functions } = await page.evaluate(async () => (await Module.stopProfile()).summary());
  assert.equal(functions.find(({ name }) => name === 'work').calls, 1);
});
