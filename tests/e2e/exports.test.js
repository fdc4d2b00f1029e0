// Chrome traces, folded stacks and pprof files, each judged by its real reader.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { browserSuite } from '../support/browser.js';
import { assembleCase, profileRun, root, scratch, wasmscope } from '../support/cli.js';
import { readInDevTools, readInPprof, readInSpeedscope } from '../support/export-readers.js';

const suite = await browserSuite({ after });
const fixture = join(root, 'tests/cases/profile-v2.json');

async function convert(profile, name) {
  const path = join(scratch(), name);
  const { status, stderr } = await wasmscope(['report', profile, '-o', path]);
  assert.equal(status, 0, stderr);
  return path;
}

/** The fixture, with another name for the function `leak`. */
function renamed(name) {
  const path = join(scratch(), 'renamed.json');
  writeFileSync(path, readFileSync(fixture, 'utf8').replace('"leak"', JSON.stringify(name)));
  return path;
}

test('DevTools nests the sampled calls, and survives a function with the name of one of its events', async () => {
  const path = await convert(fixture, 'a.trace.json');
  assert.deepEqual(await readInDevTools(path), {
    main: [
      ['main', 1, 5000],
      ['main > leak', 1001, 2000],
      ['main > Paint ', 3001, 2000],
      ['main > Paint  > leak', 3001, 500],
      ['main', 7001, 2000],
      ['main > leak', 7001, 2000],
    ],
    'main: markers': [
      ['loaded', 6001, undefined],
      ['leak', 7251, 1250],
    ],
    worker: [['hash', 2001, 3000]],
  });
  const heap = JSON.parse(readFileSync(path)).traceEvents.filter(({ name }) => name === 'Heap of main');
  assert.deepEqual(
    heap.map(({ ph, args }) => [ph, ...Object.values(args)].join()),
    ['C,100', 'C,4260', 'C,1088'],
  );
});

test('speedscope finds the self time of every path', async (t) => {
  assert.deepEqual(await readInSpeedscope(t, suite, await convert(fixture, 'a.folded')), {
    'main > main': 1000,
    'main > main > leak': 4000,
    'main > main > Paint': 1500,
    'main > main > Paint > leak': 500,
    'worker > hash': 3000,
  });
});

test('pprof finds every figure, with files and lines', async () => {
  const main = 'main > main src/app.c:5';
  const paint = `${main} > Paint src/paint.c:9`;
  const [leak, innerLeak] = [main, paint].map((caller) => `${caller} > leak src/app.c:1`);
  const hash = 'worker > hash src/hash.h:1';
  assert.deepEqual(readInPprof(await convert(fixture, 'a.pb.gz')), {
    'wall/nanoseconds': { [main]: 1e6, [leak]: 4e6, [paint]: 1.5e6, [innerLeak]: 0.5e6, [hash]: 3e6 },
    'instructions/count': {
      'main > main src/app.c:6': 10,
      'main > main src/app.c:7': 20,
      [leak]: 5,
      [`${main} > leak src/app.c:2`]: 1000,
      [`${main} > leak src/app.c:3`]: 2000,
      [`${main} > leak src/hash.h:2`]: 3995,
      [paint]: 50,
      [`${paint} > leak src/app.c:2`]: 400,
      'worker > hash src/hash.h:3': 600,
    },
    'calls/count': { [main]: 1, [leak]: 2, [paint]: 3, [innerLeak]: 1, [hash]: 5 },
    'alloc_space/bytes': { [main]: 100, [leak]: 4096, [innerLeak]: 64, [hash]: 32 },
    'inuse_space/bytes': { [leak]: 1024, [innerLeak]: 64 },
  });
});

test('pprof has only the sample types that were measured', async () => {
  const { path } = await profileRun(assembleCase('recursion.wat'), ['--invoke', 'run', '--mode', 'sample']);
  assert.deepEqual(Object.keys(readInPprof(await convert(path, 'a.pb.gz'))), ['wall/nanoseconds']);
});

test('an awkward name is one frame in each reader', async (t) => {
  const name = 'a;"b"\n<img src=x onerror=alert()>\x1b[2J 7';
  const profile = renamed(name);
  const { main } = await readInDevTools(await convert(profile, 'a.trace.json'));
  assert.deepEqual(main[1], [`main > ${name}`, 1001, 2000]);
  const folded = await readInSpeedscope(t, suite, await convert(profile, 'a.folded'));
  assert.equal(folded['main > main > a:"b"\\x0a<img src=x onerror=alert()>\\x1b[2J_7'], 4000);
  const { 'calls/count': calls } = readInPprof(await convert(profile, 'a.pb.gz'));
  assert.equal(calls['main > main src/app.c:5 > a;"b"\\x0a<img src=x onerror=alert()>\\x1b[2J 7 src/app.c:1'], 2);
});
