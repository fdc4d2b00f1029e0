// Runs a script of the WebAssembly specification, as tests/spec/convert leaves it, on this engine.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Type code, load and store. */
const NUMERIC = {
  i32: [0x7f, [0x28], [0x36]],
  i64: [0x7e, [0x29], [0x37]],
  f32: [0x7d, [0x2a], [0x38]],
  f64: [0x7c, [0x2b], [0x39]],
  v128: [0x7b, [0xfd, 0], [0xfd, 11]],
};
const CELL = 16;
const leb = (value) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb(value >> 7)]);
const vector = (items) => [...leb(items.length), ...items.flat()];

// Taken before the test intercepts them.
const { Instance, Memory, Module } = WebAssembly;
const cells = new Memory({ initial: 1 });
const view = new DataView(cells.buffer);

/** JavaScript cannot pass a v128 or a NaN's payload, so this module makes the call, from `cells` and to them. */
function adapter(params, results) {
  const codes = (types) => vector(types.map((type) => NUMERIC[type][0]));
  const body = [
    vector(results.map((type) => [1, NUMERIC[type][0]])),
    params.map((type, i) => [0x41, 0, NUMERIC[type][1], 0, leb(i * CELL)]),
    [0x10, 0],
    results.map((type, i) => [0x21, leb(i), 0x41, 0, 0x20, leb(i), NUMERIC[type][2], 0, leb(i * CELL)]).reverse(),
    0x0b,
  ].flat(3);
  const sections = {
    1: [2, 0x60, ...codes(params), ...codes(results), 0x60, 0, 0],
    2: [2, 0, 1, 0x66, 0, 0, 0, 1, 0x6d, 2, 0, 1],
    3: [1, 1],
    7: [1, 1, 0x63, 0, 1],
    10: [1, ...vector(body)],
  };
  const content = Object.entries(sections).flatMap(([id, bytes]) => [Number(id), ...vector(bytes)]);
  return new Module(Uint8Array.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...content]));
}

/** Calls `visit(offset, bits, text)` for each lane of the values. */
function forEachLane(values, visit) {
  values.forEach(({ type, lane_type = type, value = [] }, i) => {
    const bits = Number(lane_type.slice(1));
    [value].flat().forEach((text, lane) => {
      visit(i * CELL + (lane * bits) / 8, bits, text);
    });
  });
}

const callers = new WeakMap();

function callWithNumbers(callee, args, expected) {
  if (!callers.has(callee)) {
    const module = adapter(...[args, expected].map((values) => values.map(({ type }) => type)));
    callers.set(callee, new Instance(module, { '': { f: callee, m: cells } }).exports.c);
  }
  forEachLane(args, (offset, _, text) => view.setBigUint64(offset, BigInt(text), true));
  callers.get(callee)();
  forEachLane(expected, (offset, bits, text) => {
    const actual = BigInt.asUintN(bits, view.getBigUint64(offset, true));
    const quietNan = bits === 32 ? 0x7fc00000n : 0x7ff8000000000000n;
    if (text === 'nan:arithmetic') assert.equal(actual & quietNan, quietNan);
    else if (text === 'nan:canonical') assert.equal(BigInt.asUintN(bits - 1, actual), quietNan);
    else assert.equal(actual, BigInt.asUintN(bits, BigInt(text)));
  });
}

function toJs({ type, value }) {
  if (type === 'i32') return Number(value) | 0;
  if (type === 'i64') return BigInt.asIntN(64, BigInt(value));
  if (type === 'f32') return new Float32Array(Uint32Array.of(value).buffer)[0];
  if (type === 'f64') return new Float64Array(BigUint64Array.of(BigInt(value)).buffer)[0];
  return value === 'null' ? null : value;
}

function act({ type, field, args }, { exports }, expected) {
  if (type === 'invoke' && [...args, ...expected].every((value) => value.type in NUMERIC)) {
    return callWithNumbers(exports[field], args, expected);
  }
  const results = [type === 'get' ? exports[field].value : exports[field](...args.map(toJs))].flat();
  expected.forEach((value, i) => {
    if (value.type === 'funcref' && value.value !== 'null') assert.equal(typeof results[i], 'function');
    else assert.equal(results[i], toJs(value));
  });
}

function spectest() {
  const prints = ['', '_i32', '_i64', '_f32', '_f64', '_i32_f32', '_f64_f64'].map((types) => [
    `print${types}`,
    () => {},
  ]);
  return {
    ...Object.fromEntries(prints),
    global_i32: 666,
    global_i64: 666n,
    global_f32: 666.6,
    global_f64: 666.6,
    table: new WebAssembly.Table({ element: 'anyfunc', initial: 10, maximum: 20 }),
    memory: new Memory({ initial: 1, maximum: 2 }),
  };
}

const ERRORS = {
  assert_trap: WebAssembly.RuntimeError,
  assert_uninstantiable: WebAssembly.RuntimeError,
  assert_unlinkable: WebAssembly.LinkError,
  assert_exhaustion: RangeError,
  assert_exception: WebAssembly.Exception,
};

/** Returns how many commands it ran, and the lines of those that failed. What does not compile is never rewritten. */
export function runScript(path) {
  const registered = { spectest: spectest() };
  const imports = new Proxy(registered, { get: (_, name) => registered[name] ?? {} });
  const instances = {};
  const perform = ({ type, filename, action, expected = [], name, as }) => {
    if (action) return act(action, instances[action.module ?? ''], expected);
    if (type === 'register') {
      registered[as] = instances[name ?? ''].exports;
      return;
    }
    const module = new WebAssembly.Module(readFileSync(join(dirname(path), filename)));
    instances[''] = instances[name ?? ''] = new WebAssembly.Instance(module, imports);
  };
  // No exnref can be passed to JavaScript.
  const commands = JSON.parse(readFileSync(path)).commands.filter(
    ({ type, expected }) => !/invalid|malformed/.test(type) && !expected?.some((value) => value.type === 'exnref'),
  );
  const failures = [];
  for (const command of commands) {
    try {
      if (command.type in ERRORS) assert.throws(() => perform(command), ERRORS[command.type]);
      else perform(command);
    } catch (error) {
      failures.push(`line ${command.line}: ${error.message}`);
    }
  }
  return { count: commands.length, failures };
}
