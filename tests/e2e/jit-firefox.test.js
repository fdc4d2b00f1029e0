// Rewritten code on SpiderMonkey, whose stack traces differ from V8's. Skipped where Firefox is not installed.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import test from 'node:test';
import puppeteer from 'puppeteer-core';
import createModule from 'wasmscope';
import { serveCheckout } from '../support/browser.js';
import { assembleCase } from '../support/cli.js';
import { callsByPath, countsByPath, profileOf, wat } from '../support/jit.js';

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'firefox-esr'))
  .find(existsSync);

// No name resolves, so Firefox reaches nothing but the test's own host.
const OFFLINE = { 'network.dns.disabled': true, 'network.proxy.type': 0 };

const recursion = readFileSync(assembleCase('recursion.wat'));
const TRAPS = `(module
  (import "env" "host" (func $host))
  (func $leaf (export "leaf"))
  (func $trap (export "trap") (call $host))
  (func $fail (export "fail") unreachable))`;

test('in Firefox the counts are the same, and a trap closes its calls', { skip: !executablePath }, async (t) => {
  const host = await serveCheckout();
  t.after(host.close);
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath, extraPrefsFirefox: OFFLINE });
  t.after(() => browser.close());
  const [page] = await browser.pages();
  await page.goto(`${host.url}tests/apps/blank.html`);
  const [compiled, trapped] = await page.evaluate(
    async (recursion, traps) => {
      const Module = await (await import('/dist/index.js')).default();
      const treeOf = async (action) => {
        Module.startProfile();
        await action();
        return (await Module.stopProfile()).tree();
      };
      const run = () => Module.run(Uint8Array.from(recursion), { engine: 'jit', invoke: 'run' });
      const imports = { env: { host: () => exports.fail() } };
      const { exports } = (await Module.instantiate(Uint8Array.from(traps), imports)).instance;
      const trap = () => {
        try {
          exports.trap();
        } catch {
          exports.leaf();
        }
      };
      return [await treeOf(run), await treeOf(trap)];
    },
    [...recursion],
    [...wat(TRAPS)],
  );
  const Module = await createModule();
  const interpreted = await profileOf(Module, () => Module.run(recursion, { invoke: 'run' }));
  assert.ok(compiled.nodes.length > 10);
  assert.deepEqual(countsByPath({ tree: () => compiled }), countsByPath(interpreted));
  assert.deepEqual(callsByPath({ tree: () => trapped }), { trap: 1, 'trap>host': 1, 'trap>host>fail': 1, leaf: 1 });
});
