// Handing a profile to the Firefox Profiler: `serve PROFILE` and `run --serve`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { assembleCase, assembleWasi, report, request, root, scratch, start } from '../support/cli.js';
import { loadInFirefox, profileUrlOf, selfByName } from '../support/firefox.js';

const viewer = 'https://profiler.firefox.com';
const stored = join(root, 'tests/cases/profile-v1.json');
const runFib = ['run', assembleCase('recursion.wat'), '--invoke', 'run'];

async function waiting(helper) {
  const [viewerUrl] = await helper.printed(/https:\S+(?=\n)/);
  return { ...helper, viewerUrl, url: profileUrlOf(viewerUrl) };
}
const serve = (args, options) => waiting(start(args, options));

async function openSocket(url, text = '') {
  const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
  socket.pause();
  await once(socket, 'connect');
  socket.write(text);
  return socket;
}
const getRequest = (url) => `GET ${new URL(url).pathname} HTTP/1.1\r\nHost: ${new URL(url).host}\r\n\r\n`;

/** Fetches the profile, which must still be there, and must end the command. */
async function fetchToEnd({ url, finished }) {
  const response = await request(url, { headers: { origin: viewer } });
  assert.equal(response.status, 200);
  assert.ok(JSON.parse(response.body).meta.wasmscope);
  return { ...response, ...(await finished) };
}

test("the real loader gets exact totals from the helper's URL, and -o works beside it", async () => {
  const path = join(scratch(), 'profile.json');
  const { url, finished } = await serve([...runFib, '--serve', '--no-open', '-o', path]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\//);
  const { tracks } = await loadInFirefox(url);
  assert.deepEqual(selfByName(tracks.Instructions), { fib: 197015, run: 2 });
  const { status, stdout, stderr } = await finished;
  assert.deepEqual([status, stdout], [0, '6765\n']);
  assert.ok(stderr.includes(`drop ${path}`));
  assert.equal((await report(path)).byName.fib.calls, 21891);
});

test('nothing but a whole download ends the wait', async () => {
  const helper = await serve(['serve', stored, '--no-open']);
  const { url } = helper;
  const statusOf = async (...args) => (await request(...args)).status;
  assert.equal(await statusOf(url, { method: 'HEAD' }), 200);
  assert.equal(await statusOf(url, { headers: { range: 'bytes=-10' } }), 206);
  assert.equal(await statusOf(url, { method: 'DELETE' }), 405);
  assert.equal(await statusOf(url.replace(/[0-9a-f]{32}/, '0'.repeat(32))), 404);
  assert.equal(await statusOf(new URL('/', url)), 404);
  assert.equal(await statusOf(new URL('../helper.json', url)), 404);
  assert.equal(await statusOf(url, { headers: { host: `other.example:${new URL(url).port}` } }), 403);

  const foreign = await request(url, { headers: { origin: 'https://other.example' } });
  assert.deepEqual([foreign.status, foreign.headers['access-control-allow-origin']], [403, undefined]);
  const preflight = await request(url, {
    method: 'OPTIONS',
    headers: { origin: viewer, 'access-control-request-private-network': 'true' },
  });
  assert.equal(preflight.status, 204);
  assert.equal(preflight.headers['access-control-allow-origin'], viewer);
  assert.equal(preflight.headers['access-control-allow-private-network'], 'true');

  await setTimeout(100);
  const { status, headers, stdout } = await fetchToEnd(helper);
  assert.deepEqual([status, stdout, headers['access-control-allow-origin']], [0, '', viewer]);
});

test("a broken download doesn't end the wait, whether or not the profile fits in the socket's buffer", async () => {
  const large = JSON.parse(readFileSync(stored));
  large.meta.wasmscope.warnings = ['x'.repeat(8_000_000)];
  const largePath = join(scratch(), 'large.json');
  writeFileSync(largePath, JSON.stringify(large));
  for (const path of [stored, largePath]) {
    const helper = await serve(['serve', path, '--no-open']);
    const socket = await openSocket(helper.url, getRequest(helper.url));
    await once(socket, 'readable');
    socket.resetAndDestroy();
    await setTimeout(200);
    assert.equal((await fetchToEnd(helper)).status, 0);
  }
});

test('a client that keeps its connection open, having read nothing, has not been served', async () => {
  const helper = await serve(['serve', stored, '--no-open']);
  const socket = await openSocket(helper.url, getRequest(helper.url));
  await setTimeout(2500);
  assert.equal((await fetchToEnd(helper)).status, 0);
  socket.destroy();
});

test('silent and half-spoken connections delay neither the download nor the exit', async () => {
  const helper = await serve(['serve', stored, '--no-open']);
  const sockets = await Promise.all(Array.from({ length: 60 }, (_, i) => openSocket(helper.url, i % 2 ? 'GET /' : '')));
  assert.equal((await fetchToEnd(helper)).status, 0);
  for (const socket of sockets) socket.destroy();
});

test('--keep serves again and again, until Ctrl-C', async () => {
  const { url, child, finished } = await serve(['serve', stored, '--no-open', '--keep']);
  for (let round = 0; round < 3; ++round) assert.equal((await request(url)).status, 200);
  child.kill('SIGINT');
  assert.equal((await finished).status, 130);
});

test("$BROWSER gets the viewer's address, with no shell between, and isn't waited for", async () => {
  const folder = scratch();
  const [browser, log] = [join(folder, 'browser.mjs'), join(folder, 'log')];
  // It fetches the profile as the viewer would, and then stays open for as long as the command does.
  writeFileSync(
    browser,
    `import { writeFileSync } from 'node:fs';
     const { ppid, argv } = process;
     writeFileSync(${JSON.stringify(log)}, JSON.stringify(argv.slice(2)));
     await (await fetch(decodeURIComponent(argv.at(-1).split('/')[4]))).text();
     setInterval(() => process.ppid === ppid || process.exit(), 50);`,
  );
  const { viewerUrl, finished } = await serve(['serve', stored], { env: { BROWSER: `node ${browser} $HOME;` } });
  assert.equal((await finished).status, 0);
  assert.deepEqual(JSON.parse(readFileSync(log)), ['$HOME;', viewerUrl]);
});

test('a browser that cannot start is no failure, and --no-open starts none', async () => {
  const env = { BROWSER: join(scratch(), 'missing') };
  const opened = await fetchToEnd(await serve(['serve', stored], { env }));
  assert.equal(opened.status, 0);
  assert.match(opened.stderr, /Could not start .*missing/);
  assert.doesNotMatch((await fetchToEnd(await serve(['serve', stored, '--no-open'], { env }))).stderr, /Could not/);
});

test("run --serve exits with the program's status", async () => {
  const helper = await serve(['run', assembleWasi('(call $exit (i32.const 7))'), '--serve', '--no-open']);
  assert.equal((await fetchToEnd(helper)).status, 7);
});

test('Ctrl-C ends the program and serves its profile; a second one saves what nobody fetched', async () => {
  const args = ['run', assembleWasi('(call $print) (loop (br 0))'), '--serve', '--no-open'];
  const helper = start(args, { env: { TMPDIR: scratch() } });
  await helper.printed(/ready/, 'stdout');
  helper.child.kill('SIGINT');
  const { url } = await waiting(helper);
  assert.equal((await request(url, { method: 'HEAD' })).status, 200);
  helper.child.kill('SIGINT');
  const { status, stderr } = await helper.finished;
  assert.equal(status, 130);
  assert.equal((await report(stderr.match(/Saved the profile to (.*)/)[1])).byName.print.calls, 1);
});

test('a range that covers the whole profile is a download', async () => {
  const helper = await serve(['serve', stored, '--no-open']);
  assert.equal((await request(helper.url, { headers: { range: 'bytes=0-' } })).status, 206);
  assert.equal((await helper.finished).status, 0);
});
