// Runs every sh and js block of the README and the guides. A block may use the files and the variables that are set up
// here. One that cannot run alone says so after its language: ```sh no-run. Those that build the checkout are left
// to CI, which does just that.
import assert from 'node:assert/strict';
import { globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import createModule from 'wasmscope';
import { browserSuite, openTab, serveCheckout } from '../support/browser.js';
import { assembleWasi, command, profileRun, root, scratch } from '../support/cli.js';
import { evalModule } from '../support/node.js';
import { execute } from '../support/outside-project.js';

const pages = globSync(['README.md', 'docs/*.md'], { cwd: root }).map((page) => {
  return { page, text: readFileSync(join(root, page), 'utf8') };
});
const blocks = pages.flatMap(({ page, text }) => {
  return [...text.matchAll(/^ *```(\w*)(.*)\n([\s\S]*?)^ *```$/gm)]
    .filter(([, language, mark]) => ['sh', 'js'].includes(language) && mark !== ' no-run')
    .filter(({ 3: code }) => !/^(scripts\/|source emsdk-env)/m.test(code))
    .map(({ 1: language, 3: code, index }) => {
      return { name: `${page}:${text.slice(0, index).split('\n').length}`, language, code };
    });
});

const program = assembleWasi(
  '(call $pool_release (call $pool_alloc (i32.const 8))) (drop (call $malloc (i32.const 8)))',
  `(func $malloc (param i32) (result i32) (i32.const 1024))
   (func $pool_alloc (param i32) (result i32) (i32.const 2048))
   (func $pool_release (param i32))
   (func (export "main"))`,
);
const app = readFileSync(program);
const stored = readFileSync((await profileRun(program, ['--memory'])).path);
const symbolMap = [...Array(14).keys()].map((index) => `${index}:function${index}\n`).join('');
const LUA = 'local function step() end step()';
const MODULES = {
  wasmscope: '/dist/index.js',
  'wasmscope/pyodide': '/dist/pyodide/index.js',
  pyodide: '/node_modules/pyodide/pyodide.mjs',
};

/** Stands in for the user: it fetches a profile from the command as the viewer would, or closes a server of the page. */
const BROWSER = `#!${process.execPath}
  const [, profile] = /from-url\\/([^/]+)/.exec(process.argv[2]) ?? [];
  if (profile) await (await fetch(decodeURIComponent(profile))).bytes();
  else process.kill(process.env.SERVER, 'SIGINT');`;

const FILES = {
  'app.wasm': app,
  'app.unstripped.wasm': app,
  'tool.wasm': app,
  'base/app.wasm': app,
  'build/app.wasm': app,
  'app.wasm.symbols': symbolMap,
  'app.js.symbols': symbolMap,
  'script.lua': LUA,
  'data/input.txt': 'hello',
  'profile.json': stored,
  'profile.json.gz': gzipSync(stored),
  'index.html': `<script type="importmap">${JSON.stringify({ imports: MODULES })}</script>`,
  'package.json': readFileSync(join(root, 'package.json')),
  'src/js/node-entry.js': readFileSync(join(root, 'src/js/node-entry.js')),
  // 130 is its status after the stand-in's Ctrl-C.
  'build/bin/wasmscope': `#!/bin/sh
    sh -c 'SERVER=$$ BROWSER="$PWD/browser.js" exec "$0" "$@"' '${command}' "$@" || [ $? = 130 ]`,
  'browser.js': BROWSER,
};

function newFolder() {
  const folder = scratch();
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: 0o755 });
  }
  for (const path of ['build/guests', 'dist', 'node_modules']) symlinkSync(join(root, path), join(folder, path));
  return folder;
}

function runProcess(...args) {
  const cwd = newFolder();
  const env = { ...process.env, TMPDIR: cwd, PATH: `${cwd}/build/bin:${process.env.PATH}` };
  const running = execute(args[0], args.slice(1), { cwd, env, timeout: 60_000 });
  running.child.stdin.end();
  return running;
}

const site = newFolder();
// A block that begins with a file's name is also that file, for another to start as a Worker.
for (const { code } of blocks) {
  const [, file] = /^\/\/ (\S+\.js)\n/.exec(code) ?? [];
  if (file) writeFileSync(join(site, file), code.replace("'wasmscope'", `'${MODULES.wasmscope}'`));
}
const { browser } = await browserSuite(test);
const host = await serveCheckout({ folder: site, knowsWasm: true });
test.after(host.close);

async function runInPage(t, code) {
  const page = await openTab(t, browser, `${host.url}index.html`);
  await (await page.createCDPSession()).send('Page.setDownloadBehavior', { behavior: 'deny' });
  await page.evaluate(
    async (code, source) => {
      const read = async (path) => (await fetch(path)).bytes();
      const Module = await (await import('wasmscope')).default();
      const [bytes, file] = [await read('app.wasm'), await read('profile.json')];
      const profile = await Module.loadProfile(file);
      const loadTheApp = async () => {
        const imports = { wasi_snapshot_preview1: new Proxy({}, { get: () => () => 0 }) };
        return { doSomething: (await WebAssembly.instantiate(bytes, imports)).instance.exports._start };
      };
      Object.assign(window, { Module, bytes, source, file, profile, pageProfile: profile, job: {}, loadTheApp });
      await import(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
    },
    code,
    LUA,
  );
}

test('the pages have examples of both kinds', () => {
  for (const kind of ['sh', 'js']) assert.ok(blocks.filter(({ language }) => language === kind).length > 5);
});

test('the manual has every public name of the package', async () => {
  const Module = await createModule();
  const profile = await Module.loadProfile(stored);
  const members = [Module, Module.hooks, Object.getPrototypeOf(profile)].flatMap(Object.getOwnPropertyNames);
  const wrong = { unknown: true };
  const refusals = [
    () => createModule(wrong),
    () => Module.startProfile(wrong),
    () => Module.run(app, wrong),
    () => Module.runLua('', wrong),
    () => Module.instantiate(app, {}, wrong),
    () => Module.hooks.register('', wrong),
  ].map((call) => Promise.try(call).catch(({ message }) => message.split('the options are ')[1].split(', ')));
  const declarations = readFileSync(join(root, 'dist/index.d.ts'), 'utf8');
  const types = declarations.match(/(?<=^export (type \{[^}]*|interface ))\b\w+/gm);

  const manual = pages.map(({ text }) => text.replace(/```.*?```/gs, '')).join('');
  const named = new Set(
    manual
      .match(/`[^`]+`/g)
      .join()
      .match(/\w+/g),
  ).add('constructor');
  const names = [...members, ...(await Promise.all(refusals)).flat(), ...types];
  assert.deepEqual(
    names.filter((name) => !named.has(name)),
    [],
  );
  assert.ok(types.includes('TreeNode') && types.includes('ModuleOptions'));
});

for (const { name, language, code } of blocks) {
  test(name, async (t) => {
    if (language === 'sh') await runProcess('bash', '-e', '-o', 'pipefail', '-c', code);
    else if (code.includes("from 'node:")) await runProcess(process.execPath, ...evalModule(code));
    else await runInPage(t, code);
  });
}
