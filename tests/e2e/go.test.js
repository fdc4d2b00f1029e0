// Go's callers, names and bytes on both engines, against the profiles that the same program takes of itself natively.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { describe } from 'node:test';
import createModule from 'wasmscope';
import { serveCheckout } from '../support/browser.js';
import { root, scratch, wasmscope } from '../support/cli.js';
import { pprofStacks } from '../support/export-readers.js';
import { byPath, countsByPath, createModuleWithoutTimer, profileOf, wat } from '../support/jit.js';
import { folderWith, headless, record } from '../support/record.js';
import { buildGo, go } from '../support/toolchains.js';

const Module = await createModule();
const ENGINES = ['interpreter', 'jit'];
const source = join(root, 'tests/programs/goroutines.go');
const bytes = readFileSync(buildGo(source));
const REQUESTS = 20;

const runOn = (engine, program = bytes, more = {}) =>
  Module.run(program, { engine, args: [`${REQUESTS}`], deterministic: true, onStdout() {}, ...more });

/** The program's own functions, without the wrappers of `go` statements, which pprof leaves out. */
const ownPath = (names) => names.filter((name) => /^main\.(?!.*wrap\d)/.test(name)).join('>');

/** Sums over the paths that have the same functions of the program. `stacks` holds [names, figure]. */
function sumByOwnPath(stacks) {
  const sums = {};
  for (const [names, figure] of stacks) if (figure) sums[ownPath(names)] = (sums[ownPath(names)] ?? 0) + figure;
  return sums;
}

const stacksOf = (profile, figure) =>
  Object.entries(byPath(profile)).map(([path, node]) => [path.split('>'), node[figure]]);

const native = (() => {
  const [program, cpu, heap] = ['program', 'cpu', 'heap'].map((name) => join(scratch(), name));
  go(['build', '-o', program, source]);
  execFileSync(program, [`${REQUESTS}`, cpu, heap]);
  const allocated = pprofStacks(heap, 'alloc_space/bytes');
  execFileSync(program, ['3000', cpu, heap]);
  return { allocated, time: pprofStacks(cpu, 'cpu/nanoseconds') };
})();

const DEEPEST = `main.main>main.run${'>main.descend'.repeat(21)}`;
const CALLS = {
  'main.serve': 2,
  'main.serve>main.upload': REQUESTS,
  'main.serve>main.upload>main.checksum': REQUESTS,
  'main.serve>main.upload>main.(*ledger).keep': REQUESTS,
  'main.serve>main.ping': REQUESTS,
  'main.serve>main.ping>main.checksum': REQUESTS,
  'main.serve>main.ping>main.(*ledger).keep': REQUESTS,
  'main.main': 1,
  'main.main>main.run': 1,
  'main.main>main.run>main.survive': 1,
  'main.main>main.run>main.survive>main.fail': 1,
  'main.main>main.run>main.survive>main.fail>main.survive.func1': 1,
  ...Object.fromEntries(
    Array.from({ length: 21 }, (_, n) => [`main.main>main.run${'>main.descend'.repeat(n + 1)}`, 1]),
  ),
};
const endsInOwn = ([names]) => ownPath(names.slice(-1)) !== '';

/** No function of the program has run on a path other than those on which it was called. */
function assertTruePaths(profile) {
  const seen = stacksOf(profile, 'name').filter(endsInOwn);
  assert.ok(seen.length > 0);
  for (const [names] of seen) assert.ok(ownPath(names) in CALLS, names.join('>'));
}

const uploadShare = (stacks) => {
  const sums = sumByOwnPath(stacks);
  const [upload, ping] = ['upload', 'ping'].map((name) => sums[`main.serve>main.${name}>main.checksum`]);
  return upload / (upload + ping);
};

const profiles = {};
for (const engine of ENGINES) {
  test(`${engine}: callers and bytes are those of Go's own profiles`, async () => {
    const profile = await profileOf(Module, () => runOn(engine), { memory: true });
    profiles[engine] = profile;
    assertTruePaths(profile);
    assert.deepEqual(sumByOwnPath(stacksOf(profile, 'calls').filter(endsInOwn)), CALLS);
    assert.ok(Math.abs(uploadShare(stacksOf(profile, 'selfInstructions')) - 0.75) < 0.001);
    for (const [names] of native.time.filter(([names]) => /main\.serve/.test(names)))
      assert.ok(ownPath(names) in CALLS);

    const ours = sumByOwnPath(stacksOf(profile, 'allocatedBytes').filter(endsInOwn));
    const pprof = sumByOwnPath(native.allocated.filter(endsInOwn));
    const keepers = Object.keys(CALLS).filter((path) => /(keep|func1)$/.test(path));
    for (const path of keepers) assert.equal(ours[path], pprof[path], path);
    assert.equal(ours['main.serve>main.upload>main.(*ledger).keep'], REQUESTS * 8192);
    assert.ok(ours[DEEPEST] >= 4096);
    assert.doesNotMatch(profile.summary().warnings.join(), /callers/);
  });
}

test('both engines count the same on every path', () => {
  assert.deepEqual(countsByPath(profiles.jit), countsByPath(profiles.interpreter));
});

test('a stripped build has the same names, files, lines and figures', async () => {
  const stripped = readFileSync(buildGo(source, { flags: ['-ldflags=-s -w'] }));
  const lines = readFileSync(source, 'utf8').split('\n');
  for (const engine of ENGINES) {
    const profile = await profileOf(Module, () => runOn(engine, stripped), { memory: true });
    assert.deepEqual(sumByOwnPath(stacksOf(profile, 'calls').filter(endsInOwn)), CALLS);
    const { functions, warnings } = profile.summary();
    const keep = functions.find(({ name }) => name === 'main.(*ledger).keep');
    assert.deepEqual([keep.file, keep.allocatedBytes], [source, REQUESTS * (8192 + 1024)]);
    assert.match(lines[keep.line - 1], /^func \(l \*ledger\) keep/);
    assert.doesNotMatch(warnings.join(), /no function names/);
  }
});

test("lines come from Go's table", () => {
  const { functions } = profiles.interpreter.summary();
  const text = readFileSync(source, 'utf8').split('\n');
  const linesOf = (name) => profiles.interpreter.lines(functions.find((one) => one.name === name).id).lines;
  assert.match(text[linesOf('main.checksum')[0].line - 1], /range 20000|sum\*31/);
  const called = linesOf('main.upload').map(({ line }) => text[line - 1].trim());
  assert.ok(called.includes('sum := checksum(3)') && called.includes('l.keep(8192)'));
});

test('filters, sample mode and no timer keep the callers', async () => {
  const untimed = await createModuleWithoutTimer();
  const counts = [];
  for (const engine of ENGINES) {
    const filtered = await profileOf(Module, () => runOn(engine), { include: 'main.*' });
    assertTruePaths(filtered);
    counts.push(countsByPath(filtered));
    assertTruePaths(await profileOf(Module, () => runOn(engine), { mode: 'sample', intervalMs: 0.2 }));
    assertTruePaths(await profileOf(untimed, () => untimed.run(bytes, { engine, args: ['20'], onStdout() {} })));
  }
  assert.deepEqual(...counts);
});

test('a profile that starts in a resumed function has its callers', async () => {
  const onStdout = () => Module.startProfile({ devtools: false });
  for (const engine of ENGINES) {
    await runOn(engine, bytes, { onStdout });
    const paths = Object.keys(byPath(await Module.stopProfile())).filter((path) => path.includes('fmt.Fprintln'));
    assert.ok(paths.length > 0);
    for (const path of paths) assert.match(path, /^_rt0_wasm_wasip1>runtime\.main>main\.main>fmt\.Fprintln/);
  }
});

test('GOOS=js: callbacks from JavaScript, which wait and call out again', async (t) => {
  await import(join(go(['env', 'GOROOT']).trim(), 'lib/wasm/wasm_exec.js'));
  const program = readFileSync(buildGo(join(root, 'tests/programs/callbacks.go'), { os: 'js' }));
  t.after(Module.intercept());
  globalThis.viaJavaScript = (callback) => callback();
  const profile = await profileOf(Module, async () => {
    const glue = new Go();
    const finished = glue.run((await WebAssembly.instantiate(program, glue.importObject)).instance);
    for (let event = 0; event < 5; event++) globalThis.onEvent();
    await finished;
  });
  const ran = stacksOf(profile, 'selfInstructions').filter(endsInOwn);
  const calls = sumByOwnPath(stacksOf(profile, 'calls').filter(endsInOwn));
  assert.deepEqual(calls, {
    'main.init': 1,
    'main.main': 1,
    'main.main>main.nap': 3,
    'main.main>main.nap>main.work': 3,
    'main.onEvent': 5,
    'main.onEvent>main.work': 5,
    'main.onEvent>main.inner': 5,
    'main.onEvent>main.inner>main.work': 5,
  });
  assert.deepEqual(Object.keys(sumByOwnPath(ran)).sort(), Object.keys(calls).sort());
  const eventPaths = ran.filter(([names]) => names.at(-1) === 'main.onEvent').map(([names]) => names.join('>'));
  assert.deepEqual(eventPaths, ['wasm_export_resume>runtime.handleEvent>syscall/js.handleEvent>main.onEvent']);
});

test('functions that wasm-opt has merged keep their calls, callers and bytes', async () => {
  const [plain, merged] = [buildGo(join(root, 'tests/programs/twins.go')), join(scratch(), 'merged.wasm')];
  const features = ['--enable-bulk-memory', '--enable-sign-ext', '--enable-nontrapping-float-to-int'];
  execFileSync('wasm-opt', [plain, '-o', merged, '--shrink-level=2', '--merge-similar-functions', ...features]);
  const figuresOf = async (path, engine, options) => {
    const profile = await profileOf(Module, () => runOn(engine, readFileSync(path)), { memory: true, ...options });
    const { functions } = profile.summary();
    assert.ok(!functions.some(({ name }) => name.startsWith('wasm-function')));
    const { id, allocatedBytes } = functions.find(({ name }) => name === 'main.keepsMuch');
    assert.equal(allocatedBytes, 100 * 256);
    if (path === merged && engine === 'interpreter')
      assert.ok(profile.lines(id).lines.every((line) => !line.allocatedBytes));
    return ['calls', 'allocatedBytes'].map((figure) => sumByOwnPath(stacksOf(profile, figure).filter(endsInOwn)));
  };
  for (const options of [{}, { exclude: 'main.wide' }]) {
    const expected = await figuresOf(plain, 'interpreter', options);
    for (const engine of ENGINES) assert.deepEqual(await figuresOf(merged, engine, options), expected, engine);
  }
});

test('a Go that has no tables has no totals', async () => {
  const old = wat(`(module (func $main.work (drop (i32.const 1))) (func $wasm_pc_f_loop (call $main.work))
    (func $run (export "run") (call $wasm_pc_f_loop)))`);
  for (const [options, path] of [
    [{}, 'run>(callers not seen)>main.work'],
    [{ include: ['main.*'] }, '(callers not seen)>main.work'],
  ]) {
    const profile = await profileOf(Module, () => Module.run(old, { invoke: 'run' }), options);
    const work = profile.summary().functions.find(({ name }) => name === 'main.work');
    assert.deepEqual([work.minTotalInstructions, work.totalInstructions, work.totalMs], [2, undefined, undefined]);
    assert.ok(path in byPath(profile));
  }
});

describe('record --mode sample', () => {
  const glue = join(go(['env', 'GOROOT']).trim(), 'lib/wasm/wasm_exec.js');
  // Another module is busy before Go is loaded, and stays untouched.
  const app = `
    const { instance } = await WebAssembly.instantiate(await read('app.wasm'), { env: { callback: (x) => x } });
    for (const end = performance.now() + 200; performance.now() < end; ) instance.exports.run(100);
    const glue = new Go();
    glue.argv = ['program', '500'];
    await glue.run((await WebAssembly.instantiate(await read('program.wasm'), glue.importObject)).instance);
    globalThis.done = true;`;
  const folderFor = (flags) =>
    folderWith({
      'program.wasm': readFileSync(buildGo(source, { os: 'js', flags })),
      'wasm_exec.js': readFileSync(glue),
      'app.mjs': `import './wasm_exec.js'; import { readFile as read } from 'node:fs/promises'; ${app}`,
      'index.html': `<script src="wasm_exec.js"></script><script type="module">
        const read = async (file) => (await fetch(file)).arrayBuffer(); ${app}</script>`,
    });

  function assertTrueCallers({ status, stderr, paths, warnings, byName }) {
    assert.equal(status, 0, stderr);
    const seen = paths.map((path) => path.split(' > ')).filter((names) => endsInOwn([names]));
    for (const names of seen) assert.ok(ownPath(names) in CALLS, names.join('>'));
    assert.ok(seen.some((names) => ownPath(names) === 'main.serve>main.upload>main.checksum'));
    assert.deepEqual([warnings, byName['main.serve'].calls], [[], undefined]);
    assert.ok(paths.some((path) => path.endsWith('run > work')) && byName.work.selfMs > 20);
  }

  test("in Node it has Go's callers, also of a stripped build", async () => {
    const cwd = folderFor(['-ldflags=-s']);
    assertTrueCallers(await record(['--mode', 'sample', '--', 'node', 'app.mjs'], { cwd }));
  });

  function assertNoTotals({ warnings, functions }, goModule) {
    assert.equal(warnings.filter((warning) => /seems to be Go, whose totals are absent/.test(warning)).length, 1);
    const inGo = functions.filter(({ module }) => module === functions.find(isGap).module);
    const hottest = inGo.find((one) => !isGap(one));
    assert.match(hottest.name, goModule);
    assert.ok(hottest.selfMs > 0 && hottest.minTotalMs >= hottest.selfMs);
    assert.ok(inGo.every((one) => isGap(one) || !('totalMs' in one)));
    assert.ok(functions.every((one) => inGo.includes(one) || 'totalMs' in one));
  }
  const isGap = ({ name }) => name === '(callers not seen)';

  for (const [build, flags, hottest] of [
    ['a build with names', [], /^main\.checksum$/],
    ['a stripped build', ['-ldflags=-s'], /^wasm-function/],
  ]) {
    test(`the engine's own profile of ${build} has no totals for Go's functions`, async () => {
      const cwd = folderFor(flags);
      execFileSync(process.execPath, ['--cpu-prof', '--cpu-prof-name=go.cpuprofile', 'app.mjs'], { cwd });
      const file = join(cwd, 'go.cpuprofile');
      const profile = await Module.loadProfile(readFileSync(file));
      assertNoTotals(profile.summary(), hottest);
      assertNoTotals((await Module.loadProfile(await profile.export('firefox'))).summary(), hottest);
      const { name, minTotalMs } = profile.summary().functions.find((one) => 'minTotalMs' in one);
      const row = (await wasmscope(['report', file])).stdout.split('\n').find((line) => line.endsWith(name));
      assert.ok(Math.abs(row.match(/>=([\d.]+)/)[1] - minTotalMs) < 0.06, row);
      const callers = JSON.parse((await wasmscope(['report', file, '--callers', name, '--json'])).stdout).nodes;
      assert.ok(callers.some(isGap) && callers.every((node) => 'minTotalMs' in node && !('totalMs' in node)));
    });
  }

  test("a stripped WASI build's own tables name the engine's profile, and show where its callers are unknown", async () => {
    const cwd = folderWith({
      'program.wasm': readFileSync(buildGo(source, { flags: ['-ldflags=-s'] })),
      'app.mjs': `import { WASI } from 'node:wasi'; import { readFileSync } from 'node:fs';
        const wasi = new WASI({ version: 'preview1', args: ['program', '500'] });
        wasi.start((await WebAssembly.instantiate(readFileSync('program.wasm'), wasi.getImportObject())).instance);`,
    });
    execFileSync(process.execPath, ['--no-warnings', '--cpu-prof', '--cpu-prof-name=go.cpuprofile', 'app.mjs'], {
      cwd,
    });
    const report = ['report', join(cwd, 'go.cpuprofile'), '--symbols', join(cwd, 'program.wasm'), '--json'];
    assertNoTotals(JSON.parse((await wasmscope(report)).stdout), /^main\.checksum$/);
    const { nodes } = JSON.parse((await wasmscope([...report, '--tree'])).stdout);
    assert.ok(nodes.some(({ name }) => name === 'main.checksum'));
    assert.ok(nodes.every((node) => !node.name.startsWith('main.') || !('totalMs' in node)));
  });

  test("another module's import may be called runtime.log", async () => {
    const frames = [
      { functionName: '(root)', url: '' },
      { functionName: 'wasm-function[2]', url: 'wasm://wasm/app' },
      { functionName: 'wasm-function[1]', url: 'wasm://wasm/app' },
      { functionName: 'runtime.log', url: 'file:///app.js' },
    ];
    const nodes = frames.map((frame, id) => ({
      id,
      callFrame: { ...frame, lineNumber: 0, columnNumber: 0 },
      children: id < 3 ? [id + 1] : [],
    }));
    const file = JSON.stringify({ nodes, startTime: 0, endTime: 3000, samples: [2, 3], timeDeltas: [1000, 1000] });
    const { functions, warnings } = (await Module.loadProfile(new TextEncoder().encode(file))).summary();
    assert.deepEqual([functions.filter((one) => one.totalMs > 0).length, warnings], [3, []]);
  });

  test('a recording of a module that cannot be rewritten has no totals, whatever its filters', async () => {
    const cwd = folderFor([]);
    // A thread that is not recorded compiles it, so its bytes are unknown.
    const compiler = `require('node:worker_threads').parentPort.postMessage(new WebAssembly.Module(require('node:fs').readFileSync('program.wasm')))`;
    const script = `require('./wasm_exec.js');
      new (require('node:worker_threads').Worker)(${JSON.stringify(compiler)}, { eval: true, env: {}, execArgv: [] })
        .on('message', async (module) => {
          const glue = Object.assign(new Go(), { argv: ['program', '100'] });
          await glue.run(await WebAssembly.instantiate(module, glue.importObject));
        });`;
    const filter = ['--exclude', '(*', '--exclude', 'runtime.*'];
    assertNoTotals(await record(['--mode', 'sample', ...filter, '--', 'node', '-e', script], { cwd }), /^main\./);
  });

  test('in a page too', async (t) => {
    const host = await serveCheckout({ folder: folderFor([]) });
    t.after(() => host.close());
    const url = `${host.url}index.html`;
    assertTrueCallers(await record(['--mode', 'sample', url, '--until', 'window.done', ...headless()]));
  });
});
