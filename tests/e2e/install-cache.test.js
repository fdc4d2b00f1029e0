// The packages that scripts/prepare keeps for installs from a git URL. A stand-in for CMake does the building.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { root, scratch } from '../support/cli.js';
import { execute } from '../support/outside-project.js';

const OTHER_SOURCES = ['CMakeLists.txt', 'CMakePresets.json', 'cmake', 'include', 'package-lock.json', 'tsconfig.json'];
const TOOLCHAIN = 'cmake() { mkdir -p dist && printf %s "$BUILT" >dist/index.js; }';

function checkout(source = 'the same source') {
  const folder = scratch();
  mkdirSync(join(folder, 'scripts'));
  for (const script of ['scripts/prepare', 'scripts/common.sh']) cpSync(join(root, script), join(folder, script));
  for (const name of OTHER_SOURCES) writeFileSync(join(folder, name), '');
  writeFileSync(join(folder, 'src'), source);
  writeFileSync(join(folder, 'emsdk-env.sh'), TOOLCHAIN);
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** Returns what dist/ then holds, which is `built` if there was a build. */
async function prepare(folder, cache, built) {
  await execute(join(folder, 'scripts/prepare'), { env: { ...process.env, WASMSCOPE_CACHE: cache, BUILT: built } });
  return readFileSync(join(folder, 'dist/index.js'), 'utf8');
}

test('a fresh clone takes the kept package, unless its sources differ', async () => {
  const cache = scratch();
  assert.equal(await prepare(checkout(), cache, 'first'), 'first');
  assert.equal(await prepare(checkout(), cache, 'second'), 'first');
  assert.equal(await prepare(checkout('another source'), cache, 'third'), 'third');
});

test('of two builds that differ though their sources do not, the later is kept', async () => {
  const [folder, cache] = [checkout(), scratch()];
  await prepare(folder, cache, 'first');
  assert.equal(await prepare(folder, cache, 'second'), 'second');
  assert.equal(await prepare(checkout(), cache, 'third'), 'second');
  assert.equal(readdirSync(join(cache, 'packages')).length, 1);
});
