// Stock Pyodide, itself profiled.
import assert from 'node:assert/strict';
import test from 'node:test';
import { loadPyodide } from 'pyodide';
import createModule from 'wasmscope';
import { profilePyodide } from 'wasmscope/pyodide';
import { wasmscope } from '../support/cli.js';
import { folderWith, record as recordCommand } from '../support/record.js';
import { record } from '../support/scripts.js';
import { timeTest } from '../support/time-test.js';

const PYTHON = `import time
def key(n): return -n
def order(): sorted(range(300), key=key)
def fail(): raise ValueError
def numbers(): yield from range(3)
def search():
    start = time.perf_counter()
    for _ in range(10): (b'ab' * 2_000_000).count(b'ba')
    return (time.perf_counter() - start) * 1000
def main():
    order()
    try: fail()
    except ValueError: sum(numbers())
    return search()
main`;

function assertOneStack({ paths, byName }, searchMs) {
  const { key, fail, numbers, search, PyNumber_Negative } = byName;
  assert.deepEqual([key.calls, fail.calls, numbers.calls], [300, 1, 4]);
  assert.ok(PyNumber_Negative.calls >= 300);
  assert.ok(Math.abs(search.totalMs / searchMs - 1) < 0.3, `${search.totalMs} ms of ${searchMs}`);
  const has = (pattern) =>
    assert.ok(
      paths.some((path) => pattern.test(path)),
      `${pattern}`,
    );
  has(/main > order > sorted > (.+ > )?PyObject_CallOneArg > (.+ > )?key > PyNumber_Negative$/);
  has(/main > sum > (.+ > )?numbers$/);
  assert.deepEqual(
    paths.filter((path) => /\bmain > .*(_PyEval_EvalFrameDefault|PyUnstable_Code_GetExtra)$/.test(path)),
    [],
  );
}

timeTest("with intercept(), CPython's functions stand under the Python function that caused them", async () => {
  const Module = await createModule();
  const undo = Module.intercept();
  const pyodide = await loadPyodide();
  undo();
  profilePyodide(Module, pyodide);
  const main = pyodide.runPython(PYTHON);
  const exact = await record(Module, () => main());
  assertOneStack(exact, exact.result);
  assert.ok(exact.byName.search.selfMs < exact.byName.search.totalMs / 2, 'the counting has frames of its own');
  const sampled = await record(Module, () => main(), { mode: 'sample' });
  assert.ok(sampled.paths.some((path) => /main > search > \S/.test(path)));
});

/** Runs when Pyodide has been instantiated, and has yet to start. */
const MEANWHILE = `const { instantiate } = WebAssembly;
  function prepare() { for (const end = Date.now() + 200; Date.now() < end; ); }
  WebAssembly.instantiate = async (bytes, imports) => {
    const made = await instantiate(bytes, imports);
    if (bytes.byteLength > 1e6) setImmediate(prepare), await new Promise(setImmediate);
    return made;
  };`;

async function recordPython(options, { before = '', meanwhile = '', python = PYTHON, from = 'pyodide' } = {}) {
  const app = `import { loadPyodide } from ${JSON.stringify(import.meta.resolve(from))};
    import { readFileSync } from 'node:fs';
    ${before}
    const loading = loadPyodide();
    ${meanwhile}
    console.log((await loading).runPython(${JSON.stringify(python)})());`;
  const recorded = await recordCommand([...options, '--', 'node', 'app.mjs'], { cwd: folderWith({ 'app.mjs': app }) });
  assert.equal(recorded.status, 0, recorded.stderr);
  assert.deepEqual(
    recorded.paths.filter((path) => path.includes('wasm-function')),
    [],
  );
  return recorded;
}

timeTest(
  "record finds Pyodide, and leaves out its unnamed functions and its start, but not the application's",
  async () => {
    const recorded = await recordPython([], { meanwhile: MEANWHILE });
    assert.ok(recorded.byName.prepare.totalMs > 20 && !recorded.byName.loadPyodide);
    assertOneStack(recorded, Number(recorded.stdout));
    assert.deepEqual([recorded.warnings, recorded.byName.Py_InitializeFromConfig], [[], undefined]);
    const { stdout } = await wasmscope(['report', recorded.path]);
    assert.match(stdout, /^.*\n\nScript %.*\n(.+\n)*.* search .*\n(.+\n)*\nSelf %/);
  },
);

test("record --mode sample has Python's functions, and a module that ran before Pyodide's start", async () => {
  const before = `const { instance } = await WebAssembly.instantiate(readFileSync('app.wasm'), { env: { callback: (x) => x } });
    for (const end = Date.now() + 200; Date.now() < end; ) instance.exports.run(100);`;
  const python = 'def spin():\n for _ in range(2_000_000): pass\ndef main(): spin()\nmain';
  const { paths, byName } = await recordPython(['--mode', 'sample'], { before, python });
  assert.ok(paths.includes('main > spin') && byName.spin.calls === undefined);
  assert.ok(paths.some((path) => path.endsWith('run > work')));
});

test('record has a script that runs as soon as an older Pyodide has loaded', async () => {
  const python = 'def spin():\n for _ in range(1000): pass\nspin';
  assert.equal((await recordPython([], { python, from: 'pyodide-0.28' })).byName.spin.calls, 1);
});
