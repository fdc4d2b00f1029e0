// `serve` with no profile: the embedded page, and the profiles that it uploads.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { request, root, servePage } from '../support/cli.js';
import { statusBecomes } from '../support/control.js';
import { profileUrlOf } from '../support/firefox.js';

const { url, stop } = await servePage();
after(stop);
const { origin } = new URL(url);
const upload = (body, headers = { origin }) => request(`${url}profiles`, { method: 'POST', headers, body });

test('every file of the page is served whole, isolated, and under its type', async () => {
  const folder = join(root, 'build/web');
  const types = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  for (const path of ['', ...paths]) {
    const file = path || 'index.html';
    const { body, headers } = await request(url + path);
    assert.ok(body.equals(readFileSync(join(folder, file))), file);
    assert.ok(headers['content-type'].startsWith(types[extname(file)] ?? ''), file);
    assert.equal(headers['cross-origin-opener-policy'], 'same-origin');
    assert.equal(headers['cross-origin-embedder-policy'], 'require-corp');
    assert.equal(headers['access-control-allow-origin'], undefined);
  }
});

test('the page is only under its token and our host names', async () => {
  assert.equal((await request(`${origin}/index.html`)).status, 404);
  assert.equal((await request(`${url}missing.js`)).status, 404);
  assert.equal((await request(url, { headers: { host: 'other.example' } })).status, 403);
  assert.equal((await request(url, { headers: { host: `localhost:${new URL(url).port}` } })).status, 200);
  assert.equal((await request(url.slice(0, -1))).headers.location, new URL(url).pathname);
});

test('an uploaded profile is served to the viewer, as often as it asks', async () => {
  assert.deepEqual(JSON.parse((await request(`${url}helper.json`)).body), { upload: 'profiles' });
  const profile = readFileSync(join(root, 'tests/cases/profile-v1.json'));
  const { profileUrl, viewerUrl } = JSON.parse((await upload(profile)).body);
  assert.equal(viewerUrl, `https://profiler.firefox.com/from-url/${encodeURIComponent(profileUrl)}/`);
  for (let round = 0; round < 2; ++round) {
    const { body, headers } = await request(profileUrlOf(viewerUrl));
    assert.ok(body.equals(profile));
    assert.equal(headers['access-control-allow-origin'], 'https://profiler.firefox.com');
  }
});

test('an upload needs the token, our origin and a body', async () => {
  assert.equal((await request(`${origin}/profiles`, { method: 'POST', headers: { origin }, body: '{}' })).status, 404);
  for (const headers of [{}, { origin: 'null' }, { origin: 'https://profiler.firefox.com' }]) {
    assert.equal((await upload('{}', headers)).status, 403);
  }
  assert.equal((await upload('')).status, 400);
});

test('an upload past 128 MiB is refused, whether or not it says so first', async () => {
  const size = 128 * 2 ** 20 + 1;
  assert.equal((await upload('', { origin, 'content-length': size })).status, 413);
  assert.equal((await upload(Buffer.alloc(size), { origin, 'transfer-encoding': 'chunked' })).status, 413);
});

test('the newest eight uploads are kept', async () => {
  const urls = [];
  for (let index = 0; index < 9; ++index) urls.push(JSON.parse((await upload(`[${index}]`)).body).profileUrl);
  assert.equal((await request(urls[0])).status, 404);
  assert.equal(`${(await request(urls[1])).body}`, '[1]');
});

test('a fetch waits for a recording that the page has ended but not yet sent', async (t) => {
  const page = new WebSocket(`${url.replace('http', 'ws')}control/page`);
  t.after(() => page.close());
  await once(page, 'open');
  for (const message of ['hello slow page', 'began']) page.send(message);
  await statusBecomes(url, { recording: true });
  const stopping = request(`${url}control/stop`, { method: 'POST' });
  await statusBecomes(url, { waiting: true });
  page.send('ended');
  await statusBecomes(url, { recording: false });
  const fetching = request(`${url}control/fetch`);
  await Promise.race([fetching, setTimeout(100)]);
  page.send(`recording ${readFileSync(join(root, 'tests/cases/profile-v1.json'))}`);
  page.send('done');
  assert.deepEqual([(await stopping).status, (await fetching).status], [200, 200]);
});
