// `wasmscope record -- COMMAND`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { buildSync } from 'esbuild';
import { assemble, scratch, start } from '../support/cli.js';
import { modernWat } from '../support/jit.js';
import { APP, COMMANDS, folderWith, LOAD, record, startRecording } from '../support/record.js';

const node = (script, args = [], options = {}) =>
  record([...args, '--', 'node', 'app.cjs'], { cwd: folderWith({ 'app.cjs': script, ...options.files }), ...options });
const endings = ({ endings }) => endings.map(({ kind, status }) => `${kind} ${status ?? 0}`);

for (const [name, via] of Object.entries(COMMANDS)) {
  test(`${name}: it prints the hottest functions, passes the streams through and exits with the status`, async () => {
    const script = `${LOAD} run(500); console.log(require('node:fs').readFileSync(0, 'utf8')); process.exitCode = 3`;
    const cwd = folderWith({ 'app.cjs': script });
    const { child, finished } = start([...via.slice(1), 'record', '--', 'node', 'app.cjs'], { program: via[0], cwd });
    child.stdin.end('héllo');
    const { status, stdout, stderr } = await finished;
    assert.deepEqual([status, stdout], [3, 'héllo\n']);
    assert.match(stderr, / 500 +[\d,]+ +[\d,]+ +work\n/);
  });

  test(`${name}: each failure has one message`, async () => {
    const cases = [
      [['--', 'no-such-command'], 2, /^wasmscope: cannot run no-such-command: there is no such command\n$/],
      [['--', 'node', '-e', '1'], 2, /^wasmscope: nothing was recorded: the command ran no WebAssembly.*\n$/],
      [['--', 'sh', '-c', 'exit 5'], 5, /^wasmscope: nothing was recorded.*\n$/],
      [['app.js'], 2, /^wasmscope: 'app.js' is not an http, https or file URL; a command .* after '--'\n$/],
      [['node', 'app.js'], 2, /^wasmscope: unexpected argument 'app.js': a command goes after '--'.*\n$/],
      [[], 2, /^wasmscope: record needs a URL, or else a command.*\n$/],
      [['--headless', '--', 'node'], 2, /^wasmscope: --headless is only for a URL\n$/],
      [['--mode', 'sample', '--memory', '--', 'node'], 2, /^wasmscope: .* cannot record memory\n$/],
      [
        ['--browser', '/no/browser', 'http://127.0.0.1/'],
        2,
        /^wasmscope: cannot start the browser .*: no such file\n$/,
      ],
    ];
    for (const [args, status, message] of cases) {
      const result = await record(args, { via });
      assert.match(result.stderr, message);
      assert.equal(result.status, status, result.stderr);
    }
  });

  for (const [signal, mode] of [
    ['SIGINT', 'exact'],
    ['SIGTERM', 'sample'],
  ]) {
    test(`${name}: ${signal} ends a program that never yields, and keeps its profile in ${mode} mode`, async () => {
      const cwd = folderWith({ 'app.cjs': `${LOAD} run(5000); require('node:fs').writeSync(1, 'ready'); run(0)` });
      const recording = startRecording(['--mode', mode, '--', 'node', 'app.cjs'], { via, cwd });
      await recording.printed(/ready/, 'stdout');
      recording.child.kill(signal);
      const result = await recording.finished;
      assert.equal(result.status, signal === 'SIGINT' ? 130 : 143, result.stderr);
      assert.ok(result.byName.work.selfMs > 0);
      assert.deepEqual(endings(result), ['interrupted 0']);
    });
  }
}

test('the native command says that it needs Node', async () => {
  const { status, stderr } = await record(['--', 'true'], { via: COMMANDS.native, env: { PATH: scratch() } });
  assert.deepEqual([status, stderr], [2, 'wasmscope: record needs Node 22.3 or later: there is no node on PATH\n']);
});

test('process.exit, an uncaught error and a listener for the exit lose no call', async () => {
  for (const [ending, status, calls] of [
    ['process.exit(4)', 4, 7],
    ['throw new Error("no")', 1, 7],
    ['process.on("exit", () => run(2))', 0, 9],
  ]) {
    const result = await node(`${LOAD} run(7); ${ending}`);
    assert.deepEqual(
      [result.status, result.calls['run > work'], endings(result)],
      [status, calls, [`exited ${status}`]],
    );
  }
});

test("an application's own handling of Ctrl-C stays", async () => {
  const script = `${LOAD} process.on('SIGINT', () => { console.log('bye'); process.exit(9) });
    run(3); setInterval(() => {}, 1000); console.log('ready')`;
  const recording = startRecording(['--', 'node', 'app.cjs'], { cwd: folderWith({ 'app.cjs': script }) });
  await recording.printed(/ready/, 'stdout');
  recording.child.kill('SIGINT');
  const { status, stdout, calls } = await recording.finished;
  assert.deepEqual([status, stdout, calls['run > work']], [9, 'ready\nbye\n', 3]);
});

test('an order to finish that comes in the middle of a snapshot is put off, and loses no call', async () => {
  // As an inspector would, between the two steps of saving a file.
  const script = `const fs = require('node:fs'); const { renameSync } = fs; let isArmed = false;
    fs.renameSync = (from, to) => {
      if (isArmed && to.endsWith('.json')) {
        isArmed = false;
        console.log(globalThis[Symbol.for('wasmscope.finish')]());
        setImmediate(() => { run(4); clearInterval(alive); });
      }
      renameSync(from, to);
    };
    ${LOAD} run(3); isArmed = true; const alive = setInterval(() => {}, 1000);`;
  const { stdout, calls } = await node(script);
  assert.deepEqual([stdout, calls['run > work']], ['false\n', 7]);
});

test('workers that get a posted module, and children, are whole however they end', async () => {
  const files = {
    'worker.cjs': `const { parentPort, workerData: { compiled, calls, then } } = require('node:worker_threads');
      new WebAssembly.Instance(compiled, { env: { callback: (x) => x } }).exports.run(calls);
      parentPort.postMessage(0);
      eval(then);`,
    'child.cjs': `${LOAD} run(1000); process.send(0); for (;;);`,
  };
  const script = `const { Worker } = require('node:worker_threads'), { once } = require('node:events');
    const compiled = new WebAssembly.Module(require('node:fs').readFileSync('app.wasm'));
    async function worker(calls, then) {
      const started = new Worker('./worker.cjs', { workerData: { compiled, calls, then } });
      await once(started, 'message');
      return started;
    }
    (async () => {
      await worker(1, '');
      await (await worker(20, 'for (;;);')).terminate();
      await worker(300, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)');
      const child = require('node:child_process').fork('child.cjs');
      await once(child, 'message');
      child.kill('SIGKILL');
      await once(child, 'exit');
      process.exit();
    })();`;
  const result = await node(script, [], { files });
  assert.deepEqual(
    [result.status, result.calls['run > work'], endings(result)],
    [0, 1321, ['exited 0']],
    result.stderr,
  );
  assert.equal(result.threads.length, 4);
  assert.equal(result.threads.at(-1), 'child.cjs');
});

test('a process that is killed from outside keeps its last report, and the profile is partial', async () => {
  const { calls, stderr, status } = await node(`${LOAD} run(20000);
    require('node:child_process').execSync('kill -9 ' + process.pid)`);
  assert.equal(status, 137);
  assert.ok(calls['run > work'] > 0);
  assert.match(stderr, /This profile is partial: app\.cjs was interrupted/);
});

test('a CommonJS program runs as it would, and what it preloads or evaluates is covered', async () => {
  const files = { 'first.cjs': `${LOAD} run(1)` };
  const script = `const order = [];
    Promise.resolve().then(() => order.push('promise'));
    process.nextTick(() => order.push('tick'));
    setImmediate(() => console.log(order.join()));
    new (require('node:worker_threads').Worker)(${JSON.stringify(`${LOAD} run(20)`)}, { eval: true });`;
  const cwd = folderWith({ 'app.cjs': script, ...files });
  const { stdout, calls } = await record(['--', 'node', '-r', './first.cjs', 'app.cjs'], { cwd });
  // The worker preloads it too.
  assert.deepEqual([stdout, calls['run > work']], ['tick,promise\n', 22]);
});

test('a vm context is covered, and gets objects of its own classes', async () => {
  const files = { 'memory.wasm': readFileSync(assemble('(module (memory (export "memory") 1) (func (export "f")))')) };
  const inside = `(async () => {
    const imports = { env: { callback: (x) => x } };
    const { module, instance } = await WebAssembly.instantiate(read('app.wasm'), imports);
    instance.exports.run(3);
    new WebAssembly.Instance(await WebAssembly.compile(read('app.wasm')), imports).exports.run(40);
    const { memory } = new WebAssembly.Instance(new WebAssembly.Module(read('memory.wasm'))).exports;
    log(module instanceof WebAssembly.Module, instance instanceof WebAssembly.Instance, memory.buffer instanceof ArrayBuffer);
  })()`;
  const script = `require('node:vm').runInNewContext(${JSON.stringify(inside)},
    { read: require('node:fs').readFileSync, log: console.log })`;
  const { stdout, calls } = await node(script, [], { files });
  assert.deepEqual([stdout, calls['run > work']], ['true true true\n', 43]);
});

test('a module that is imported is covered', async () => {
  const wasm = readFileSync(assemble('(module (func $one (export "one") (result i32) (i32.const 1)))'));
  const cwd = folderWith({
    'one.wasm': wasm,
    'app.mjs': "import { one } from './one.wasm'; console.log(one() + one())",
  });
  const { stdout, calls } = await record(['--', 'node', 'app.mjs'], { cwd });
  assert.deepEqual([stdout, calls.one], ['2\n', 2]);
});

test('a child that handles a kill keeps what it does afterwards', async () => {
  const files = {
    'child.cjs': `${LOAD} run(1); setInterval(() => {}, 1000);
      process.on(process.argv[2], () => { run(10); process.exit() }); process.send(0);`,
  };
  const script = `for (const signal of ['SIGTERM', 'SIGINT']) {
    const child = require('node:child_process').fork('child.cjs', [signal]).on('message', () => child.kill(signal));
  }`;
  const result = await node(script, [], { files });
  assert.deepEqual([result.calls['run > work'], endings(result)], [22, ['exited 0']]);
});

test('Ctrl-C ends a busy process whose recorded worker has gone', async () => {
  const script = `new (require('node:worker_threads').Worker)(${JSON.stringify(`${LOAD} run(20)`)}, { eval: true })
    .on('exit', () => { require('node:fs').writeSync(1, 'ready'); for (;;); })`;
  const recording = startRecording(['--', 'node', 'app.cjs'], { cwd: folderWith({ 'app.cjs': script }) });
  await recording.printed(/ready/, 'stdout');
  recording.child.kill('SIGINT');
  const { status, calls } = await recording.finished;
  assert.deepEqual([status, calls['run > work']], [130, 20]);
});

test('a trap that the program catches makes the profile partial', async () => {
  const files = { 'app.wasm': readFileSync(assemble('(module (func $run (export "run") unreachable))')) };
  const result = await node(`${LOAD} try { run() } catch {}`, [], { files });
  assert.deepEqual([result.status, endings(result)], [0, ['trapped 0', 'exited 0']]);
});

test("Node's own WebAssembly is left alone", async () => {
  const script = `const server = require('node:http').createServer((_, response) => response.end('hi'));
    server.listen(0, '127.0.0.1', async () => {
      console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text());
      process.exit();
    });`;
  const { stdout, stderr } = await node(script);
  assert.equal(stdout, 'hi\n');
  assert.match(stderr, /ran no WebAssembly/);
});

const CALLERS = `import { readFileSync } from 'node:fs';
  function spin(turns: number) { let x = 0; for (let i = 0; i < turns; i++) x += Math.sqrt(i); return x; }
  function slowCallback() { return spin(20000); }
  function allocate() { const kept: object[] = []; for (let i = 0; i < 3e6; i++) kept[i % 2e5] = { i }; return kept; }
  const compiled = new WebAssembly.Module(readFileSync('app.wasm'));
  const { run } = new WebAssembly.Instance(compiled, { env: { callback: slowCallback } }).exports;
  function first() { return run(3000); }
  function second() { return run(3000); }
  globalThis.results = [first(), second(), allocate(), first, second, allocate];`;

for (const mode of ['exact', 'sample']) {
  test(`${mode} mode has JavaScript above and below, named by its source map`, async () => {
    const cwd = folderWith({ 'main.ts': CALLERS });
    buildSync({
      absWorkingDir: cwd,
      entryPoints: ['main.ts'],
      outfile: 'out.cjs',
      bundle: true,
      platform: 'node',
      minify: true,
      sourcemap: true,
    });
    const { byName, paths, calls, warnings } = await record(['--mode', mode, '--', 'node', 'out.cjs'], { cwd });
    for (const caller of ['first', 'second']) {
      assert.ok(
        paths.some((path) => path.endsWith(`${caller} > run > work`)),
        paths.join('\n'),
      );
      assert.ok(paths.some((path) => new RegExp(`${caller} > run > (callback > )?slowCallback`).test(path)));
    }
    assert.deepEqual(
      [byName.first.file.split('/').at(-1), byName.first.line, byName.first.calls],
      ['main.ts', 7, undefined],
    );
    assert.ok(byName.allocate.totalMs > 0 && byName['(garbage collector)'].selfMs > 0);
    assert.ok(!paths.some((path) => /snapshot|js-to-wasm|wasm-import/.test(path)), paths.join('\n'));
    assert.deepEqual(calls, mode === 'exact' ? { run: 2, 'run > callback': 6000, 'run > work': 6000 } : {});
    assert.deepEqual(warnings, []);
  });

  test(`${mode} mode takes symbols and filters`, async () => {
    const stripped = readFileSync(assemble(APP));
    const files = { 'twin.wasm': stripped, 'app.wasm': stripped.subarray(0, stripped.lastIndexOf('\x04name') - 2) };
    const args = ['--mode', mode, '--symbols', 'twin.wasm', '--include', 'work'];
    const { paths, stderr } = await node(`${LOAD} run(5000)`, args, { files });
    assert.deepEqual(
      paths.filter((path) => !path.includes('(')),
      ['work'],
      stderr,
    );
  });
}

test('sample mode sees a tiny function, and survives calls through references', async () => {
  const bytes = modernWat(`(module
    (type $step (func (param i32) (result i32)))
    (global $step (ref $step) (ref.func $tiny))
    (func $tiny (type $step) (i32.div_u (i32.const -1) (i32.or (local.get 0) (i32.const 3))))
    (func (export "once") (result i32) (call_ref $step (i32.const 1) (global.get $step)))
    (func $repeat (export "repeat") (param i32) (result i32) (local $x i32)
      (loop
        (local.set $x (call $tiny (local.get $x)))
        (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
      (local.get $x)))`);
  const script = `const load = () => new WebAssembly.Instance(new WebAssembly.Module(require('node:fs').readFileSync('app.wasm')));
    for (let i = 0; i < 1500; i++) { load().exports.once(); if (i % 300 === 0) gc(); }
    const { repeat } = load().exports;
    for (let i = 0; i < 400; i++) repeat(200000);`;
  const cwd = folderWith({ 'app.cjs': script, 'app.wasm': bytes });
  const { status, byName } = await record(['--mode', 'sample', '--', 'node', '--expose-gc', 'app.cjs'], { cwd });
  assert.equal(status, 0);
  assert.ok(byName.tiny.selfMs > 0);
});

test('a capability that is required and unavailable fails the command, and the profile is kept', async () => {
  const { status, stderr, calls } = await node(`${LOAD} run(1)`, ['--require', 'memory']);
  assert.deepEqual([status, calls.run], [2, 1]);
  assert.match(stderr, /"memory" is required, but unavailable/);
});

test('a process that outlives the command goes on, and can start others', async () => {
  const files = {
    'daemon.cjs': `const { existsSync, writeFileSync } = require('node:fs');
      const timer = setInterval(() => {
        if (!existsSync('go')) return;
        clearInterval(timer);
        ${LOAD} run(1);
        writeFileSync('result', require('node:child_process').execFileSync('node', ['-p', '6 * 7']));
      }, 10);
      process.send(0);`,
  };
  const script = `${LOAD} run(1);
    require('node:child_process').fork('daemon.cjs', { stdio: ['ignore', 'ignore', 'ignore', 'ipc'] }).on('message', () => process.exit())`;
  const cwd = folderWith({ 'app.cjs': script, ...files });
  await record(['--', 'node', 'app.cjs'], { cwd, via: COMMANDS.native });
  const wait = 'touch go; for i in $(seq 600); do [ -s result ] && break; sleep 0.1; done';
  await start(['-c', wait], { program: 'sh', cwd }).finished;
  assert.equal(readFileSync(join(cwd, 'result'), 'utf8'), '42\n');
});
