// Python's memory against tracemalloc, and the rest of the adapter, on each Pyodide that is supported.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { describe } from 'node:test';
import createModule from 'wasmscope';
import { profilePyodide } from 'wasmscope/pyodide';
import { root } from '../support/cli.js';
import { byPath, profileOf } from '../support/jit.js';
import { record } from '../support/scripts.js';
import { timeTest } from '../support/time-test.js';

const Module = await createModule();

const LEAKS = `import tracemalloc
kept = []
class Record:
    def __init__(self, n): self.text = 'x' * (n + 100)
def leaks():
    for n in range(2000): kept.append((n + 1000, [n / 3] * 10, Record(n)))
def churns():
    rows = [(n + 1000, [n / 3] * 10, bytes(n)) for n in range(3000)]
def idles(): pass
def calls():
${'    idles()\n'.repeat(200)}
def main():
    churns(); leaks(); churns(); calls()
def traced():
    import gc
    kept.clear(); gc.collect()
    tracemalloc.start(10)
    main()
    peak = tracemalloc.get_traced_memory()[1]
    gc.collect()
    lines = {line.traceback[0].lineno: line.size for line in tracemalloc.take_snapshot().statistics('lineno')}
    tracemalloc.stop()
    kept.clear()
    return [lines[6], lines[4], peak]`;

const SHARES = `import time
class Point:
    def __init__(self):
        for _ in range(50_000): pass
def spin():
    end = time.perf_counter() + 0.06
    while time.perf_counter() < end: Point()
def main():
    spin(); sorted([2, 1], key=lambda n: n)`;

const KINDS = `import gc
kept = []
def numbers(): yield 1
def generators():
    for _ in range(500): kept.append(numbers())
def enclose(n): return lambda: n
def closures():
    for n in range(500): kept.append(enclose(n))
def fail(n): raise KeyError(str(n) * 20)
def failures():
    for n in range(500):
        try: fail(n)
        except KeyError as error: kept.append(error)
def key(n): kept.append(bytes(200)); return n
def descend(n): descend(n - 1) if n else kept.append(bytes(5000))
def main():
    generators(); closures(); failures(); sorted(range(100), key=key); descend(300)
    for n in range(3): exec(f'def made{n}(): kept.append(bytes({n + 1}0000))\\nmade{n}()', {'kept': kept})
    gc.collect()`;

// Its functions have frames of one size, so that different stacks take turns at the same addresses.
const WANDERS = `import random
kept = []
def step(plan):
    if plan and plan[-1] < 3: kept.append(bytes(100_000))
    if plan: WAYS[plan.pop() % 4](plan)
def left(plan): step(plan)
def right(plan): step(plan)
def resumed(plan): yield step(plan)
def by_generator(plan): next(resumed(plan))
def by_builtin(plan): sorted([plan], key=step)
WAYS = [left, right, by_generator, by_builtin]
random.seed(7)
PLANS = [[random.randrange(24) for _ in range(random.randrange(40))] for _ in range(120)]
def main():
    for plan in PLANS: step(plan.copy())
    kept.clear()`;

const EXTENSION = readFileSync(join(root, 'build/apps/extension.wasm'));
// ctypes releases the interpreter's lock for each call, as NumPy does for its large arrays.
const ARRAYS = `import ctypes, tracemalloc
library = ctypes.CDLL('/extension.so')
make, resize, drop, untold = library.make_array, library.resize_array, library.drop_array, library.make_untold
def leaks_arrays():
    for _ in range(50): resize(make(100_000), 200_000)
def leaks_small(): make(512)
def drops_small(): drop(make(512), 512)
def leaks_untold(): untold(160_000, 1)
def churns():
    for _ in range(50): drop(make(160_000), 160_000); untold(160_000, 0)
def main():
    churns(); leaks_arrays(); leaks_untold()
    for _ in range(200): drops_small(); leaks_small()
def traced():
    main()
    tracemalloc.start(10)
    main()
    lines = {line.traceback[0].lineno: line.size for line in tracemalloc.take_snapshot().statistics('lineno')}
    tracemalloc.stop()
    return [lines[5], lines[6]]`;

function assertNoBytes({ capabilities, functions }, why) {
  const { state, reason } = capabilities.find(({ name }) => name === 'memory');
  assert.equal(state, 'unavailable');
  assert.match(reason, why);
  assert.ok(functions.length > 0 && functions.every(({ allocatedBytes }) => allocatedBytes === undefined));
}

const assertNear = (ours, theirs) => assert.ok(Math.abs(ours / theirs - 1) < 0.01, `${ours} is not ${theirs}`);

for (const name of ['pyodide', 'pyodide-0.29', 'pyodide-0.28']) {
  describe(name, () => {
    let pyodide;
    let detach;
    test.before(async () => {
      delete globalThis._createPyodideModule; // or one version would start from another's glue
      pyodide = await (await import(name)).loadPyodide();
      detach = profilePyodide(Module, pyodide);
    });
    test.after(() => detach());

    function define(source) {
      const globals = pyodide.toPy({});
      pyodide.runPython(source, { globals, filename: 'app.py' });
      return (name) => globals.get(name);
    }

    for (const mode of ['exact', 'sample']) {
      test(`${mode} mode: the function that leaks is named, with tracemalloc's bytes`, async () => {
        const app = define(LEAKS);
        const [leaked, inConstructor, peak] = app('traced')().toJs();
        const { byName, peakBytes } = await record(Module, app('main'), { mode, memory: true });
        assertNear(byName.leaks.retainedBytes, leaked);
        assertNear(byName['Record.__init__'].retainedBytes, inConstructor);
        assertNear(peakBytes, peak);
        assert.ok(byName.churns.allocatedBytes > 9e6);
        assert.ok(byName.churns.retainedBytes < 500, `${byName.churns.retainedBytes}`);
        assert.equal(byName.calls?.allocatedBytes ?? 0, 0, "none are the profiler's");
      });

      test(`${mode} mode: the heap's track has a block during the wait in which it is live`, async () => {
        const main = define(`import time
def main():
    block = bytes(5_000_000); time.sleep(0.05); del block; time.sleep(0.05)`)('main');
        const { heap, samples } = (await profileOf(Module, main, { mode, memory: true })).samples().threads[0];
        const rise = heap.findIndex(({ liveBytes }) => liveBytes > 5e6);
        const fall = heap.find(({ liveBytes }, index) => index > rise && liveBytes < 1e6);
        assert.ok(
          fall.startMs - heap[rise].startMs > 45 &&
            Math.max(...samples.map(({ startMs, durationMs }) => startMs + durationMs)) - fall.startMs > 45,
          JSON.stringify(heap),
        );
      });

      timeTest(`${mode} mode: stacks and time`, async () => {
        const { byName, paths, calls } = await record(Module, define(SHARES)('main'), { mode });
        assert.ok(byName['Point.__init__'].totalMs > byName.spin.totalMs / 2 && byName.spin.totalMs > 20);
        assert.ok(paths.includes('main > spin > Point.__init__') && !('__init__' in byName));
        if (mode === 'exact') assert.equal(calls['main > sorted > main.<locals>.<lambda>'], 2);
      });
    }

    test('sample mode, which reads the stack at allocations, names the functions that exact mode does', async () => {
      const exact = await record(Module, define(KINDS)('main'), { memory: true });
      const sampled = await record(Module, define(KINDS)('main'), { mode: 'sample', memory: true });
      for (const name of 'generators closures enclose fail failures key descend made0 made1 made2'.split(' ')) {
        assertNear(sampled.byName[name].retainedBytes, exact.byName[name].retainedBytes);
      }
      assert.ok(sampled.paths.includes('main > failures > fail'));
    });

    test('sample mode gives each block the whole stack that exact mode does', async () => {
      const main = define(WANDERS)('main');
      const blocksByStack = async (mode) => {
        const blocks = {};
        for (const [path, node] of Object.entries(
          byPath(await profileOf(Module, () => main(), { mode, memory: true })),
        )) {
          if (node.allocatedBytes >= 100_000)
            blocks[path.replaceAll(/>(next|sorted)\b/g, '')] = Math.floor(node.allocatedBytes / 100_000);
        }
        return blocks;
      };
      const exact = await blocksByStack('exact');
      assert.ok(Object.keys(exact).length > 200);
      assert.deepEqual(await blocksByStack('sample'), exact);
    });

    test('sample mode: a traced call that allocates is one marker', async () => {
      const main = define(KINDS)('main');
      const profile = await profileOf(Module, () => main(), { mode: 'sample', memory: true, trace: 'failures' });
      assert.equal(profile.samples().threads[0].markers.filter(({ kind }) => kind === 'call').length, 1);
    });

    test("a leak of blocks that another function has freed is the leaker's", async () => {
      const app = define(`kept = [None] * 5000
def wastes(n): return n / 3 + n / 7 > 0
def leaks(n): kept[n] = n / 9
def main():
    for n in range(5000): wastes(n); leaks(n)`);
      const { byName } = await record(Module, app('main'), { memory: true });
      assert.deepEqual([byName.leaks.retainedBytes, byName.wastes.retainedBytes], [5000 * 16, 0]);
    });

    for (const mode of ['exact', 'sample']) {
      test(`${mode} mode: what an extension allocates by itself counts, and agrees with tracemalloc`, async () => {
        pyodide.FS.writeFile('/extension.so', EXTENSION);
        const app = define(ARRAYS);
        const [arrays, small] = app('traced')().toJs();
        const { byName, warnings } = await record(Module, app('main'), { mode, memory: true });
        assertNear(byName.leaks_arrays.retainedBytes, arrays);
        assertNear(byName.leaks_small.retainedBytes, small);
        assertNear(byName.leaks_arrays.allocatedBytes, 50 * (100_000 + 200_000));
        assertNear(byName.churns.allocatedBytes, 50 * 5 * 160_000);
        assertNear(byName.leaks_untold.retainedBytes, 4 * 160_000);
        assert.ok(byName.churns.retainedBytes + byName.drops_small.retainedBytes < 500);
        assert.deepEqual(warnings, []);
      });
    }

    test('tracemalloc may start and stop around a profile, or across either end', async () => {
      const app = define('import tracemalloc\nkept = []\ndef main(): kept.append(bytes(100_000))');
      const tracemalloc = pyodide.pyimport('tracemalloc');
      const assertRetained = async (during = () => {}) => {
        const { byName, warnings } = await record(Module, () => [app('main')(), during()], { memory: true });
        assertNear(byName.main.retainedBytes, 100_000);
        assert.deepEqual(warnings, []);
      };
      await assertRetained(() => tracemalloc.start());
      await assertRetained();
      assert.ok(tracemalloc.get_traced_memory().get(0) > 100_000);
      tracemalloc.stop();
      await assertRetained();
      tracemalloc.start();
      const cut = await record(Module, () => [app('main')(), tracemalloc.stop()], { memory: true });
      assertNoBytes(cut, /another tool took Python's allocator hooks away/);
      await assertRetained();
    });
  });
}

test('there are no bytes if an extension that allocates was loaded before the attachment', async () => {
  const pyodide = await (await import('pyodide')).loadPyodide();
  pyodide.FS.writeFile('/extension.so', EXTENSION);
  pyodide.runPython(ARRAYS);
  const detach = profilePyodide(Module, pyodide);
  const figures = await record(Module, pyodide.globals.get('main'), { memory: true });
  detach();
  assertNoBytes(figures, /extension\.so allocates unseen: load its package after profilePyodide/);
});

test('the refusal of an older Pyodide names the oldest that works', () => {
  assert.throws(
    () => profilePyodide(Module, { version: '0.27.7', _module: {} }),
    /needs Pyodide 0\.28 or later, and this is 0\.27\.7/,
  );
});
