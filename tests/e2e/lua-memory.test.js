// Lua's allocations, through the package and through the command.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Module, RUNNERS } from '../support/lua.js';
import { figuresOf, record } from '../support/scripts.js';

/** Lua's own count of its bytes is the judge. `kept` is a local, and never has to grow. */
const twoCallers = (ending) => `local kept = { false, false, false, false, false, false, false, false, false, false }
  local function leaky(i) kept[i] = string.rep('a', 100000) end
  local function tidy() return #string.rep('b', 300000) end
  local function bytes() collectgarbage() collectgarbage() return math.tointeger(collectgarbage('count') * 1024) end
  local function deeper(n) if n > 0 then deeper(n - 1) end end
  local function repeatedly(work) deeper(5) for i = 1, 10 do deeper(5) work(i) end end
  local function one_string() local before = bytes() local text = string.rep('c', 100000) return bytes() - before end
  one_string() print(one_string())
  repeatedly(leaky) repeatedly(tidy)
  ${ending}`;

const EXITING_GARBAGE =
  'warn("@on") local function litter() setmetatable({}, { __gc = function() os.exit(7) end }) end collectgarbage() litter()';

for (const [runner, run] of Object.entries(RUNNERS)) {
  for (const [how, ending, mode] of [
    ['returns', '', 'exact'],
    ['fails', 'error("late")', 'sample'],
    ['exits', 'os.exit(0, true)', 'exact'],
  ]) {
    test(`${runner}: the caller that leaks is named with its exact bytes when the script ${how}`, async () => {
      const { byName, stdout, peakBytes, capabilities } = await run(twoCallers(ending), { memory: true, mode });
      assert.equal(capabilities.find(({ name }) => name === 'memory').state, 'enabled');
      assert.equal(byName.leaky.retainedBytes, 10 * Number(stdout));
      assert.equal(byName.tidy.retainedBytes, 0);
      assert.ok(byName.tidy.allocatedBytes > 3_000_000);
      assert.ok(peakBytes > 1_300_000 && peakBytes < byName.leaky.allocatedBytes + byName.tidy.allocatedBytes);
    });
  }

  test(`${runner}: a finished block's variables and finalized objects are not retained`, async () => {
    const source = `local function make() return setmetatable({ string.rep('a', 100000) }, { __gc = function() end }) end
      do local a, b, c = 1, 2, make() end`;
    const { byName } = await run(source, { memory: true });
    assert.ok(byName.make.allocatedBytes > 100_000 && byName.make.retainedBytes < 1000);
  });

  test(`${runner}: a finalizer's os.exit in the last collection changes no outcome`, async () => {
    for (const [ending, exitCode, message] of [
      ['', 7],
      ['error("boom")', 7, 'lua: script.lua:1: boom'],
      ['os.exit(3)', 3],
      ['os.exit(3, true)', 7],
    ]) {
      for (const memory of [false, true]) {
        const seen = await run(`${EXITING_GARBAGE} ${ending}`, { memory });
        assert.deepEqual([seen.exitCode, seen.stderr.match(/^lua.*/im)?.[0]], [exitCode, message], ending);
        assert.equal(seen.byName.litter.calls, 1);
      }
    }
  });
}

test("a finalizer's os.exit while a profile stops ends the script, and keeps the profile", async () => {
  let stopped;
  const stop = () => (stopped = Module.stopProfile());
  for (const onStdout of [stop, () => setTimeout(stop)]) {
    Module.startProfile({ devtools: false, memory: true });
    const { exitCode } = await Module.runLua(`${EXITING_GARBAGE} print() while true do end`, { onStdout });
    assert.equal(exitCode, 7);
    assert.ok(figuresOf(await stopped).byName.litter.allocatedBytes > 0);
  }
});

test('an abort does not jump out of a coroutine that a finalizer runs in the last collection', async () => {
  const source = `local work = coroutine.wrap(function() for i = 1, 10000 do end end)
    local function litter() setmetatable({ ('a'):rep(100000) }, { __gc = function() work() end }) end
    collectgarbage() litter() print() while true do end`;
  const controller = new AbortController();
  let stopped;
  const abortAndStop = () => {
    controller.abort(new Error('enough'));
    stopped = Module.stopProfile();
  };
  Module.startProfile({ devtools: false, memory: true });
  const onStdout = () => setTimeout(abortAndStop);
  await assert.rejects(Module.runLua(source, { onStdout, signal: controller.signal }), /enough/);
  assert.ok(figuresOf(await stopped).byName.litter.retainedBytes < 1000);
});

test('two runs in one profile retain twice as much, and peak like one', async () => {
  const run = () => Module.runLua('local function keep() Kept = ("a"):rep(1 << 20) end keep()');
  const once = await record(Module, run, { memory: true });
  const twice = await record(Module, () => run().then(run), { memory: true });
  assert.equal(twice.byName.keep.retainedBytes, 2 * once.byName.keep.retainedBytes);
  assert.equal(twice.peakBytes, once.peakBytes);
  assert.ok(!('retainedBytes' in (await record(Module, run)).byName.keep));
});

test('a profile that stops in the middle of a script has its heap track, and retains no garbage', async () => {
  let stopped;
  Module.startProfile({ devtools: false, memory: true });
  await Module.runLua(
    `local function litter() string.rep('a', 100000) end
    local function keep() Kept = string.rep('a', 500000) end
    keep() litter() print() keep()`,
    { onStdout: () => (stopped = Module.stopProfile()) },
  );
  const profile = await stopped;
  const retained = (wanted) => profile.summary().functions.find(({ name }) => name === wanted).retainedBytes;
  assert.ok(retained('litter') < 1000 && retained('keep') > 500_000);
  const { counters } = JSON.parse(new TextDecoder().decode(await profile.export('firefox')));
  const liveAtEnd = counters[0].samples.count.reduce((sum, change) => sum + change);
  assert.ok(liveAtEnd > 500_000 && liveAtEnd < 550_000, `${liveAtEnd} bytes`);
});

test("in one stack, the hooks that report blocks are not among a script function's callees", async () => {
  const script = 'local function allocates() for i = 1, 10000 do local pair = { i, i } end end allocates()';
  const { paths, byName } = await record(Module, () => Module.runLua(script, { native: true }), { memory: true });
  assert.ok(byName.allocates.allocatedBytes > 100_000);
  assert.deepEqual(
    paths.filter((path) => /allocates > .*wasmscope_(allocate|free)$/.test(path)),
    [],
  );
});
