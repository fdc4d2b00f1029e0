// Time by line, for Python, Lua and an embedder.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { loadPyodide } from 'pyodide';
import createModule from 'wasmscope';
import { profilePyodide } from 'wasmscope/pyodide';
import { profileRun, scratch, wasmscope } from '../support/cli.js';
import { readInPprof } from '../support/export-readers.js';
import { checkStructure, withFirefox } from '../support/firefox.js';
import { profileOf, spin } from '../support/jit.js';
import { evalModule, node } from '../support/node.js';
import { figuresOf } from '../support/scripts.js';
import { timeTest } from '../support/time-test.js';

const Module = await createModule();

/** The lines of a function by their number, each with its share of the function's total. */
function linesOf(profile, name) {
  const { totalMs, lines } = profile.lines(figuresOf(profile).byName[name].id);
  const byNumber = Object.fromEntries(lines.map((line) => [line.line, { ...line, share: line.totalMs / totalMs }]));
  return (number) => byNumber[number] ?? { share: 0, selfMs: 0, totalMs: 0 };
}

const PYTHON = `import re
def check(text):
    re.match('a', text)
    re.match('(a+)+b', text)
def walk(n):
    if n: walk(n - 1)
    else: check('a' * 21)
def product(x):
    y = x * x
    for _ in range(100): pass
def waiting(text):
    re.match((yield), text)
def main():
    walk(5)
    product(3 ** 400_000)
    task = waiting('a' * 20); next(task)
    try: task.send('(a+)+b')
    except StopIteration: pass
main`;

timeTest('Python: a hot and a cheap call are told apart, and a line that calls nothing has its own time', async () => {
  const pyodide = await loadPyodide();
  profilePyodide(Module, pyodide);
  const main = pyodide.runPython(PYTHON, { filename: 'app.py' });
  main();
  const plain = await profileOf(Module, () => main());
  assert.deepEqual(plain.lines(figuresOf(plain).byName.check.id).lines, []);
  for (const mode of ['exact', 'sample']) {
    const profile = await profileOf(Module, () => main(), { mode, lines: true });
    const check = linesOf(profile, 'check');
    assert.ok(check(4).share > 0.8 && check(3).share < 0.2, mode);
    assert.equal(check(4).file, 'app.py');
    assert.ok(linesOf(profile, 'product')(9).selfMs > 0.8 * figuresOf(profile).byName.product.selfMs, mode);
    assert.ok(Math.abs(linesOf(profile, 'walk')(6).share - 1) < 0.1, 'a recursion counts once');
    assert.ok(linesOf(profile, 'waiting')(12).share > 0.8, 'a generator goes on in its line');
    assert.equal(figuresOf(profile).capabilities.find(({ name }) => name === 'lines').state, 'enabled');
    if (mode === 'exact') assert.deepEqual(figuresOf(profile).calls, figuresOf(plain).calls);
  }
});

test('a profile that starts inside a script has the lines that its callers are at', async () => {
  const { hooks } = Module;
  const unwatch = hooks.watch((mode) => {
    if (mode === 'off') return;
    call = hooks.seed(hooks.register('earlier', { file: 'toy' }));
    hooks.line(7);
  });
  let call;
  const profile = await profileOf(
    Module,
    () => {
      const inner = hooks.enter(hooks.register('wait', { kind: 'builtin' }));
      spin(20);
      hooks.leave(inner);
      hooks.leave(call);
    },
    { lines: true },
  );
  unwatch();
  assert.ok(linesOf(profile, 'earlier')(7).share > 0.9);
});

const LUA = `local function search(text)
  text:find("a")
  text:find("a-a-b")
end
search(("a"):rep(400))`;

for (const native of [false, true]) {
  timeTest(`runLua${native ? ', with its C functions' : ''}: each line has the time of its calls`, async () => {
    const search = linesOf(await profileOf(Module, () => Module.runLua(LUA, { native }), { lines: true }), 'search');
    assert.ok(search(3).share > 0.7 && search(2).share < 0.3, `${search(3).share}`);
  });
}

timeTest('in one stack, coroutines that share their paths keep their own lines', async () => {
  const source = `local function spin() while true do for i = 1, 20000 do local t = i % 3 end coroutine.yield() end end
    local function body(often)
      if often then spin() end
      spin()
    end
    local often, seldom = coroutine.wrap(body), coroutine.wrap(body)
    for _ = 1, 100 do often(true) often() often() seldom() end`;
  const profile = await profileOf(Module, () => Module.runLua(source, { native: true }), { lines: true });
  const { id } = profile.summary().functions.find(({ file, line }) => line === 2 && !/\.[ch]$/.test(file));
  const [often, seldom] = [3, 4].map((at) => profile.lines(id).lines.find(({ line }) => line === at).totalMs);
  assert.ok(often > 1.5 * seldom && often < 6 * seldom, `${often} and ${seldom}`);
});

test('lines add no time to a deep recursion', async () => {
  const script = join(scratch(), 'deep.lua');
  writeFileSync(script, 'local function sum(n)\n  return n == 0 and 0 or 1 + sum(n - 1)\nend\nsum(190000)');
  // Reading every frame at each sample took minutes.
  const { functions } = await profileRun(script, ['--lines']);
  assert.ok(functions.find(({ name }) => name === 'sum').totalMs < 3000);
});

test('the command, the Firefox Profiler and pprof show the lines, and other exports are as without them', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'app.lua'), LUA);
  const args = ['--lines', '--embed-sources', '--source-root', folder];
  const { path, byName } = await profileRun(join(folder, 'app.lua'), args);
  const { stdout } = await wasmscope(['report', path, '--lines', 'search']);
  assert.match(
    stdout,
    /^search: [\d.]+ ms.*\n\n *Total ms +% +Self ms +Line +Source\n[ \d.]+ 3 +text:find\("a-a-b"\)\n/,
  );
  const hot = JSON.parse((await wasmscope(['report', path, '--lines', 'search', '--json'])).stdout).lines[0];

  checkStructure(JSON.parse(readFileSync(path, 'utf8')));
  await withFirefox(path, async (query) => {
    const { lines } = (await query('function', 'annotate', `f-${byName.search.id}`)).srcAnnotation;
    assert.ok(Math.abs(lines.find(({ lineNumber }) => lineNumber === 3).totalSamples - hot.totalMs) < 0.01);
  });
  await wasmscope(['report', path, '-o', join(folder, 'p.pb.gz'), '-o', join(folder, 'p.folded')]);
  const stacks = Object.keys(readInPprof(join(folder, 'p.pb.gz'))['wall/nanoseconds']);
  assert.ok(
    stacks.some((stack) => /app\.lua:5 > search .*app\.lua:3 > string\.find/.test(stack)),
    `${stacks}`,
  );
  assert.equal(readFileSync(join(folder, 'p.folded'), 'utf8').match(/search;string\.find /g).length, 1);

  const plain = await profileRun(join(folder, 'app.lua'));
  assert.match((await wasmscope(['report', plain.path, '--lines', 'search'])).stderr, /only with .*--lines/);
});

/** Returns how long lines 2 and 3 of `outer` took. The second calls a function that the profile hides. */
function interpret({ hooks }, spin) {
  const [outer, hidden] = ['outer', 'hidden'].map((name) => hooks.register(name, { file: 'toy', line: 1 }));
  const call = hooks.enter(outer);
  const spent = [0, 0];
  for (let turn = 0; turn < 50; turn++) {
    hooks.line(2);
    spent[0] += spin(2);
    hooks.line(3);
    const inner = hooks.enter(hidden);
    hooks.line(9);
    spent[1] += spin(6);
    hooks.leave(inner);
  }
  hooks.leave(call);
  return spent;
}

timeTest("an embedder's lines have the time that they took, with a timer and with none", async () => {
  const script = `import createModule from 'wasmscope';
    const Module = await createModule();
    Module.startProfile({ lines: true, exclude: 'hidden', intervalMs: 0.25 });
    const spent = (${interpret})(Module, ${spin});
    const profile = await Module.stopProfile();
    const { functions, capabilities } = profile.summary();
    const { lines } = profile.lines(functions.find(({ name }) => name === 'outer').id);
    console.log(JSON.stringify({ spent, lines, timer: capabilities.find(({ name }) => name === 'timer').state }));`;
  for (const [flags, state] of [
    [[], 'enabled'],
    [['--permission', '--allow-fs-read=*'], 'unavailable'],
  ]) {
    const { spent, lines, timer } = JSON.parse((await node(...flags, ...evalModule(script))).stdout);
    assert.equal(timer, state);
    assert.deepEqual(
      lines.map(({ line }) => line),
      [3, 2],
    );
    const share = (first, second) => first / (first + second);
    assert.ok(Math.abs(share(lines[1].selfMs, lines[0].selfMs) - share(...spent)) < 0.1, JSON.stringify(lines));
  }
});
