// Module.run in Chromium: what a guest is given, and what comes back.
import assert from 'node:assert/strict';
import test from 'node:test';
import { browserSuite } from '../support/browser.js';
import { ENDLESS, printer, SLEEP, STEPS } from '../support/browser-programs.js';

const { inTab } = await browserSuite(test);

test('values of every type go into an export and come back', async (t) => {
  const seen = await inTab(t, async () => {
    const bytes = await wat(`(module (func (export "echo") (param i32 i64 f32 f64) (result i32 i64 f32 f64 funcref)
      (local.get 0) (local.get 1) (local.get 2) (local.get 3) (ref.null func)))`);
    const echo = async (...args) => {
      const { results } = await Module.run(bytes, { invoke: 'echo', args });
      return results.map((value) => `${typeof value} ${Object.is(value, -0) ? '-0' : value}`);
    };
    return [await echo(-1, -(2n ** 63n), 0.1, 1e300), await echo('0xffffffff', 7, Number.NaN, -0)];
  });
  assert.deepEqual(seen, [
    ['number -1', 'bigint -9223372036854775808', `number ${Math.fround(0.1)}`, 'number 1e+300', 'object null'],
    ['number -1', 'bigint 7', 'number NaN', 'number -0', 'object null'],
  ]);
});

test('a command gets its name, arguments and environment, and gives its exit code', async (t) => {
  const seen = await inTab(t, async () => {
    const bytes = await wat(`(module
      (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "environ_get" (func $environ (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (import "env" "look" (func $look))
      (memory (export "memory") 1)
      (func (export "_start")
        (drop (call $args (i32.const 0) (i32.const 100)))
        (drop (call $environ (i32.const 0) (i32.const 200)))
        (call $look) (call $exit (i32.const 3))))`);
    let strings;
    const imports = (guest) => ({
      env: { look: () => (strings = new TextDecoder().decode(guest.memory.subarray(100, 300)).match(/[^\0]+/g)) },
    });
    const result = await Module.run(bytes, { name: 'tool', args: ['é b', 2], env: { A: 'x=y' }, imports });
    return { strings, ...result };
  });
  assert.deepEqual(seen, { strings: ['tool', 'é b', '2', 'A=x=y'], exitCode: 3, results: [], files: {} });
});

test('output is text even when a write ends inside a character, and goes to the console by lines', async (t) => {
  const print = (fd, at, length) => `(call $print (i32.const ${fd}) (i32.const ${at}) (i32.const ${length}))`;
  const program = printer('a€\\nb', print(1, 0, 2) + print(2, 5, 1) + print(1, 2, 4));
  const seen = await inTab(
    t,
    async (program) => {
      const bytes = await wat(program);
      const seen = { stdout: [], stderr: [], log: [], error: [] };
      await Module.run(bytes, {
        onStdout: (text) => seen.stdout.push(text),
        onStderr: (text) => seen.stderr.push(text),
      });
      console.log = (line) => seen.log.push(line);
      console.error = (line) => seen.error.push(line);
      await Module.run(bytes);
      const onStdout = () => {
        throw new Error('no room');
      };
      return { ...seen, thrown: await failure(() => Module.run(bytes, { onStdout, onStderr() {} })) };
    },
    program,
  );
  assert.deepEqual(seen, { stdout: ['a', '€\nb'], stderr: ['b'], log: ['a€', 'b'], error: ['b'], thrown: 'no room' });
});

test('SQLite reads its SQL from stdin', async (t) => {
  const output = await inTab(t, async () => {
    let output = '';
    const onStdout = (text) => (output += text);
    await Module.run(await guest('sqlite.wasm'), { stdin: "select 6 * 7, 'naïve';", onStdout });
    return output;
  });
  assert.match(output, /42.*naïve/);
});

/** `copy` copies a small file between the two paths that `put_path` gives it, and returns WASI's error number. */
const COPIER = `(module
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "env" "put_path" (func $put_path (param i32) (result i32)))
  (memory (export "memory") 1)
  (func $open_path (param $which i32) (param $flags i32) (param $rights i64) (result i32)
    (call $open (i32.const 3) (i32.const 1) (i32.const 100) (call $put_path (local.get $which))
      (local.get $flags) (local.get $rights) (i64.const 0) (i32.const 0) (i32.const 8)))
  (func (export "copy") (result i32) (local $errno i32)
    (i64.store (i32.const 0) (i64.const 0x0000100000001000))
    (if (local.tee $errno (call $open_path (i32.const 0) (i32.const 0) (i64.const 2))) (then (return (local.get $errno))))
    (drop (call $read (i32.load (i32.const 8)) (i32.const 0) (i32.const 1) (i32.const 4)))
    (if (local.tee $errno (call $open_path (i32.const 1) (i32.const 9) (i64.const 64))) (then (return (local.get $errno))))
    (call $write (i32.load (i32.const 8)) (i32.const 0) (i32.const 1) (i32.const 4))))`;

test("files are the guest's whole file system, and come back with what it wrote", async (t) => {
  const seen = await inTab(
    t,
    async (program) => {
      const bytes = await wat(program);
      const copy = async (paths, files) => {
        const put_path = (guest, which) =>
          new TextEncoder().encodeInto(paths[which], guest.memory.subarray(100)).written;
        const imports = (guest) => ({ env: { put_path: (which) => put_path(guest, which) } });
        const result = await Module.run(bytes, { invoke: 'copy', files, imports });
        const texts = Object.entries(result.files).map(([name, data]) => `${name}: ${new TextDecoder().decode(data)}`);
        return [result.results[0] === 0, ...texts.sort()];
      };
      return Promise.all([
        copy(['in/é.txt', 'in/out.txt'], { '/in/é.txt': 'héllo', raw: Uint8Array.of(0, 65, 66).subarray(1) }),
        copy(['../run1/raw', 'stolen'], {}),
        copy(['../dev/null', 'stolen'], {}),
        copy(['a', '__proto__'], { a: 'odd name' }),
        copy(['raw', 'b']),
      ]);
    },
    COPIER,
  );
  assert.deepEqual(seen, [
    [true, '/in/é.txt: héllo', 'in/out.txt: héllo', 'raw: AB'],
    [false],
    [false],
    [true, '__proto__: odd name', 'a: odd name'],
    [false],
  ]);
});

test('imports take and return what they would under WebAssembly.instantiate', async (t) => {
  const [ours, native] = await inTab(t, async () => {
    const bytes = await wat(`(module
      (import "env" "swap" (func $swap (param i32 i64 f32 f64) (result f64 f32 i64 i32)))
      (import "env" "make" (func $make (result externref)))
      (import "env" "base" (global $base i64))
      (import "env" "scale" (global $scale f32))
      (func (export "run") (result f64 f32 i64 i32 externref i64 f32)
        (call $swap (i32.const -1) (i64.const -2) (f32.const 0.1) (f64.const 0.1))
        (call $make) (global.get $base) (global.get $scale)))`);
    const env = {
      swap: (a, b, c, d) => [d, c, b * 2n ** 40n, `${a * 3}`],
      make: () => location,
      base: -5n,
      scale: new WebAssembly.Global({ value: 'f32' }, 1.5),
    };
    const { results } = await Module.run(bytes, { invoke: 'run', imports: { env } });
    const { instance } = await WebAssembly.instantiate(bytes, { env });
    return [results, instance.exports.run()].map((values) => values.map((value) => `${typeof value} ${value}`));
  });
  assert.equal(ours.length, 7);
  assert.deepEqual(ours, native);
});

test("an import reaches a guest's memory past 2 GB, and only while it runs", async (t) => {
  const seen = await inTab(t, async () => {
    const bytes = await wat(`(module
      (import "env" "double" (func $double (param i32)))
      (memory 1)
      (func (export "run") (result i32)
        (drop (memory.grow (i32.const 33000)))
        (i32.store8 (i32.const 0x80001000) (i32.const 21))
        (call $double (i32.const 0x80001000))
        (i32.load8_u (i32.const 0x80001000))))`);
    let kept;
    const imports = (guest) => {
      kept = guest;
      return { env: { double: (at) => (guest.memory[at >>> 0] *= 2) } };
    };
    Module.startProfile();
    const { results } = await Module.run(bytes, { invoke: 'run', imports });
    const { calls } = byName(await Module.stopProfile()).double;
    return { results, calls, later: await failure(() => kept.memory) };
  });
  assert.deepEqual(seen, {
    results: [42],
    calls: 1,
    later: "the guest's memory can be reached only while one of its imports runs",
  });
});

test('an import that throws is a trap, and the profile is kept', async (t) => {
  const { exitCode, trap, sameCause, steps } = await inTab(
    t,
    async (program) => {
      const cause = new RangeError('third time');
      let calls = 0;
      const more = () => {
        if (++calls === 3) throw cause;
        return 1;
      };
      Module.startProfile();
      const { exitCode, trap } = await Module.run(await wat(program), { invoke: 'run', imports: { env: { more } } });
      return { exitCode, trap, sameCause: trap.cause === cause, steps: byName(await Module.stopProfile()).step.calls };
    },
    STEPS,
  );
  assert.deepEqual({ exitCode, sameCause, steps }, { exitCode: 134, sameCause: true, steps: 3 });
  assert.match(trap.message, /import env\.more threw: third time/);
  assert.deepEqual(trap.stack.slice(-2), ['outer', 'run']);
});

test('a run starts later, leaves the tab responsive, and ends on abort with the profile kept', async (t) => {
  const seen = await inTab(
    t,
    async (endless, steps) => {
      let started = false;
      const more = () => {
        started = true;
      };
      const first = Module.run(await wat(steps), { invoke: 'run', imports: { env: { more } } });
      await Promise.resolve();
      const startedAtOnce = started;
      await first;

      const bytes = await wat(endless);
      const controller = new AbortController();
      const runEndless = () => Module.run(bytes, { signal: controller.signal });
      Module.startProfile();
      const ended = failure(runEndless);
      const gaps = [];
      while (gaps.length < 30) {
        const before = performance.now();
        await new Promise((resolve) => setTimeout(resolve, 5));
        gaps.push(performance.now() - before);
      }
      controller.abort(new Error('enough'));
      const reason = await ended;
      const already = await failure(runEndless);
      const { forever } = byName(await Module.stopProfile());
      return { startedAtOnce, reason, already, forever, medianGap: gaps.sort((a, b) => a - b)[15] };
    },
    ENDLESS,
    STEPS,
  );
  assert.deepEqual([seen.startedAtOnce, seen.reason, seen.already, seen.forever.calls], [false, 'enough', 'enough', 1]);
  assert.ok(seen.forever.selfInstructions > 100_000);
  assert.ok(seen.medianGap < 200, `a timer waited ${seen.medianGap} ms`);
});

test('a guest that spends its time in a slow import still yields', async (t) => {
  const mostCallsInOneTask = await inTab(t, async () => {
    const bytes = await wat(`(module (import "env" "slow" (func $slow (result i32)))
      (func (export "_start") (loop $again (br_if $again (call $slow)))))`);
    const callsByTask = [];
    let newTask = true;
    let calls = 0;
    const slow = () => {
      if (newTask) queueMicrotask(() => (newTask = true));
      callsByTask.push(newTask ? 1 : callsByTask.pop() + 1);
      newTask = false;
      for (const end = performance.now() + 10; performance.now() < end; );
      return ++calls % 30;
    };
    await Module.run(bytes, { imports: { env: { slow } } });
    Module.startProfile();
    await Module.run(bytes, { imports: { env: { slow } } });
    return Math.max(...callsByTask);
  });
  assert.ok(mostCallsInOneTask <= 5, `${mostCallsInOneTask} calls of 10 ms in one task`);
});

test('a sleep lasts as long as asked, and an abort ends it', async (t) => {
  const { slept, reason } = await inTab(
    t,
    async (program) => {
      const bytes = await wat(program);
      const began = performance.now();
      await Module.run(bytes, { invoke: 'sleep', args: [60_500_000n] });
      const slept = performance.now() - began;
      const signal = AbortSignal.timeout(50);
      const century = 3_000_000_000_000_000_000n;
      return {
        slept,
        reason: await Module.run(bytes, { invoke: 'sleep', args: [century], signal }).catch((e) => e.name),
      };
    },
    `(module ${SLEEP})`,
  );
  assert.ok(slept >= 60.3, `slept ${slept} ms`);
  assert.equal(reason, 'TimeoutError');
});

test('bad input gets one Error that names it, and the Module stays usable', async (t) => {
  const cases = await inTab(
    t,
    async (program) => {
      const good = await wat('(module (func $add (export "add") (param i32) (result i32) (local.get 0)))');
      const steps = await wat(program);
      const memory = await wat('(module (import "env" "memory" (memory 1)) (func (export "_start")))');
      const inherited = await wat('(module (import "env" "toString" (func)) (func (export "_start")))');
      const run = (options) => () => Module.run(good, { invoke: 'add', args: [1], ...options });
      const attempts = [
        [() => Module.run('app.wasm'), 'the module must be an ArrayBuffer or a typed array, not "app.wasm"'],
        [() => Module.run(fetch('/')), 'not a Promise'],
        [() => Module.run(new TextEncoder().encode('<!doctype html>')), 'WebAssembly'],
        [() => Module.run(good.subarray(0, 20)), 'at byte'],
        [() => Module.run(good), '_start'],
        [() => Module.run(good, null), 'the options must be an object, not null'],
        [() => Module.run(steps, { invoke: 'run' }), 'env.more'],
        [() => Module.run(inherited, { imports: { env: {} } }), 'env.toString'],
        [() => Module.run(steps, { invoke: 'run', imports: { env: { more: 5 } } }), 'env.more: it must be a function'],
        [() => Module.run(memory, { imports: { env: { memory: new WebAssembly.Memory({ initial: 1 }) } } }), 'share'],
        [run({ invoke: 'sub' }), 'sub'],
        [run({ args: [] }), 'argument'],
        [run({ args: [1.5] }), '1.5'],
        [run({ args: [{}] }), 'option "args"[0] must be a number or a string'],
        [run({ argv: [] }), 'unknown option "argv"; the options are engine, name, invoke, args'],
        [run({ engine: 'v8' }), 'option "engine" must be "interpreter" or "jit", not "v8"'],
        [run({ env: { 'A=B': '' } }), '"A=B" cannot name a variable'],
        [run({ files: new Map() }), 'option "files" must be an object, not a Map'],
        [run({ files: { '../x': '' } }), '"../x" must not contain ".."'],
        [run({ files: { a: '', 'a/b': '' } }), '"a/b" uses one name for a file and a folder'],
        [run({ files: { a: '', '/a': '' } }), '"/a" is the same file as "a"'],
        [run({ signal: new AbortController() }), 'must be an AbortSignal, not an AbortController'],
        [() => Module.startProfile({ interval: 1 }), 'unknown option "interval"'],
        [() => Module.startProfile({ intervalMs: '1' }), 'must be a positive number, not "1"'],
        [() => Module.startProfile({ mode: 'fast' }), 'must be "exact" or "sample", not "fast"'],
        [() => Module.startProfile({ include: [/a/] }), 'option "include"[0] must be a string, not a RegExp'],
        [() => Module.stopProfile(), 'profile'],
        [() => Module.mark(), 'must be a string, not undefined'],
        [() => Module.loadProfile('{"nodes": []}'), 'profile'],
        [() => Module.loadProfile(Uint8Array.of(0x1f, 0x8b, 8)), 'truncated'],
        [() => createModule({ locateFile() {} }), 'unknown option "locateFile"'],
      ];
      const cases = [];
      for (const [attempt, expected] of attempts) {
        cases.push({ expected, message: await failure(attempt), after: (await run()()).results });
      }
      return cases;
    },
    STEPS,
  );
  for (const { expected, message, after } of cases) {
    assert.ok(message.includes(expected), `"${message}" should mention ${expected}`);
    assert.deepEqual(after, [1]);
  }
});

test('a run reads as callers would expect at its edges', async (t) => {
  const seen = await inTab(t, async () => {
    const exitWithMinusArgc = await wat(`(module
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
      (memory 1)
      (func (export "_start")
        (drop (call $sizes (i32.const 0) (i32.const 4)))
        (call $exit (i32.sub (i32.const 0) (i32.load (i32.const 0))))))`);
    const refusal = async (text, imports) => failure(async () => Module.run(await wat(text), { imports }));
    Module.startProfile({ notAnOption: undefined });
    Module.mark('a\ud800b');
    const { exitCode } = await Module.run(exitWithMinusArgc, { invoke: '_start', args: ['x'] });
    const stored = new TextDecoder().decode(await (await Module.stopProfile()).export('firefox'));
    return {
      exitCode,
      markIsWhole: JSON.parse(stored).shared.stringArray.includes('a\ufffdb'),
      refusals: [
        await refusal('(module (import "env" "g" (global (mut i32))))', { env: { g: 1 } }),
        await refusal('(module (import "wasi_snapshot_preview1" "nope" (func)))'),
        await refusal('(module (memory 65536))'),
        await refusal('(module (memory 0) (data (i32.const 0) "abc"))'),
      ],
    };
  });
  assert.deepEqual([seen.exitCode, seen.markIsWhole], [-2, true]);
  const causes = [/env\.g.*mutable global/, /nothing of that name/, /limit of 65535/, /data segment 0 puts 3 bytes/];
  for (const [i, cause] of causes.entries()) assert.match(seen.refusals[i], cause);
});
