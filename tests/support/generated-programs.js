// Random programs from Binaryen's generator, made to need no imports and to return a hash of all that they did.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './cli.js';
import { fromFields, indexOf, isFunction, joinFunction, splitFunction, toFields } from './flat-text.js';

const FEATURES = `sign-ext mutable-globals nontrapping-float-to-int simd bulk-memory bulk-memory-opt exception-handling
  tail-call reference-types multivalue`.split(/\s+/);

/** `run` picks its calls by the bits of a positive i64. */
const MAX_CALLS = 63;

function generate(seed, attempt = 0) {
  const folder = scratch();
  writeFileSync(
    join(folder, 'noise'),
    createHash('shake128', { outputLength: 40_000 }).update(`${seed}.${attempt}`).digest(),
  );
  // Engines may differ in a NaN's bits. Optimising gives code another shape: more on the stack, fewer calls.
  const passes = ['--denan', ...(seed % 3 === 0 ? ['-O1'] : [])];
  const features = ['--mvp-features', ...FEATURES.map((name) => `--enable-${name}`)];
  execFileSync('wasm-opt', ['noise', '-ttf', ...features, ...passes, '-o', 'out.wasm'], { cwd: folder });
  // Binaryen sometimes uses ref.as_non_null, which is in none of these features.
  const check = spawnSync('wasm-validate', ['out.wasm', '--enable-exceptions', '--enable-tail-call'], { cwd: folder });
  return check.status ? generate(seed, attempt + 1) : readFileSync(join(folder, 'out.wasm'));
}

const listed = (keyword, text) => text.match(new RegExp(`\\(${keyword} ([^)]*)\\)`))?.[1].split(' ') ?? [];

/** The parameter and result types of a function, import or tag. */
function typeOf(field, fields) {
  const type = fields.find((other) => other.startsWith(`(type (;${listed('type', field)[0]};)`));
  return { params: listed('param', type), results: listed('result', type) };
}

function sampleOf(type, n) {
  if (type.endsWith('ref')) return `ref.null ${type.slice(0, -3)}`;
  if (type === 'v128') return `v128.const i32x4 ${n} -${n * 77777} 0x3fc00000 0x40404040`;
  return `${type}.const ${(n % 2 ? -n : n) * 3}${type.startsWith('f') ? '.25' : ''}`;
}

const samples = (types, n) => types.map((type, i) => sampleOf(type, n + i));

/** Takes a value off the stack into the hash. */
function absorb(type) {
  if (type.endsWith('ref')) return 'ref.is_null call $absorb_i32';
  return `call $absorb_${type}`;
}

const HASHING = `
  (global $hash (mut i64) (i64.const 0))
  (func $absorb_i64 (param i64)
    (global.set $hash (i64.rotl (i64.mul (i64.xor (global.get $hash) (local.get 0)) (i64.const 0x100000001b3))
                                (i64.const 29))))
  (func $absorb_i32 (param i32) (call $absorb_i64 (i64.extend_i32_u (local.get 0))))
  (func $absorb_f32 (param f32) (call $absorb_i32 (i32.reinterpret_f32 (local.get 0))))
  (func $absorb_f64 (param f64) (call $absorb_i64 (i64.reinterpret_f64 (local.get 0))))
  (func $absorb_v128 (param v128)
    (call $absorb_i64 (i64x2.extract_lane 0 (local.get 0)))
    (call $absorb_i64 (i64x2.extract_lane 1 (local.get 0))))
  (func $absorb_memory (local $at i32)
    (loop
      (call $absorb_i64 (i64.load (local.get $at)))
      (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 512)))))`;

const THROWING = `
  (tag $unknown)
  (global $chances (mut i32) (i32.const 0))
  (func $is_time_to_throw (result i32)
    (global.set $chances (i32.add (global.get $chances) (i32.const 1)))
    (i32.eqz (i32.rem_u (global.get $chances) (i32.const 7))))`;

/** Throws the module's nth tag, or one that only a catch_all catches. */
function throwing(n, fields) {
  const tags = fields.filter((field) => field.startsWith('(tag '));
  const tag = tags[n % (tags.length + 1)];
  return tag ? `${samples(typeOf(tag, fields).params, n).join(' ')} throw ${indexOf(tag)}` : 'throw $unknown';
}

/** A function that stands in for one of the generator's imports, at the same index. */
function defineImport(field, fields) {
  const { params, results } = typeOf(field, fields);
  const slot = '(i32.rem_u (local.get 0) (table.size 0))';
  const special = {
    throw: [throwing(0, fields)],
    'table-get': [`(table.get 0 ${slot})`],
    'table-set': [`(table.set 0 ${slot} (local.get 1))`],
  };
  const logging = [...params.map((type, i) => `local.get ${i} ${absorb(type)}`), ...samples(results, 0)];
  const body = special[field.match(/"[^"]*" "([^"]*)"/)[1]] ?? logging;
  return joinFunction({ head: [`(func (type ${listed('type', field)[0]})`], body });
}

/** The generator all but never makes a tail call, so calls that could be one become one. */
function withTailCalls(field, resultsOf) {
  const { head, body } = splitFunction(field);
  const own = resultsOf[indexOf(field)];
  const converted = body.map((line, i) => {
    const callee = line.match(/^call (\d+)$/)?.[1];
    const isLast = (body[i + 1] ?? 'return') === 'return';
    return callee && isLast && resultsOf[callee] === own ? `return_${line}` : line;
  });
  return joinFunction({ head, body: converted });
}

/** Nor does it throw much, so now and then a call is replaced by a throw as the program runs. */
function withThrows(field, fields) {
  const { head, body } = splitFunction(field);
  const converted = body.map((line, i) =>
    line.startsWith('call ') ? `call $is_time_to_throw if ${throwing(i, fields)} end ${line}` : line,
  );
  return joinFunction({ head, body: converted });
}

/** Calls each function whose bit is set, with the fuel that ends the generator's loops refilled. */
function driver(functions, fields) {
  const globals = fields.filter((field) => field.startsWith('(global '));
  const fuel = globals.findLast((field) => field.includes('(mut i32) (i32.const 100)'));
  const calls = functions.map((field, bit) => {
    const { params, results } = typeOf(field, fields);
    return `(i64.ne (i64.and (local.get $chosen) (i64.const ${1n << BigInt(bit)})) (i64.const 0))
      if
        (global.set $current (i32.const ${bit}))
        ${fuel ? `(global.set ${indexOf(fuel)} (i32.const 300))` : ''}
        try
          ${samples(params, bit).join(' ')} call ${indexOf(field)} ${results.toReversed().map(absorb).join(' ')}
        catch_all
          (call $absorb_i32 (i32.const ${bit}))
        end
      end`;
  });
  const state = globals.map((field) => `global.get ${indexOf(field)} ${absorb(field.match(/[ifv]\d+|\w+ref/)[0])}`);
  return `(global $current (export "current") (mut i32) (i32.const 0))
    (func (export "run") (param $chosen i64) (result i64)
      ${[...calls, ...state].join('\n')}
      call $absorb_memory
      global.get $hash)`;
}

/**
 * A module whose `run(chosen)` calls the generated functions picked by the bits of `chosen`, and returns a hash of their
 * results, the globals and the memory. After a trap, the exported global `current` holds the bit that was running.
 * With `onlyPlainCalls`, the generated functions are not exported, and no call is turned into a tail call.
 */
export function generateProgram(seed, { onlyPlainCalls = false } = {}) {
  const fields = toFields(generate(seed)).filter((field) => !(onlyPlainCalls && field.startsWith('(export ')));
  const isImport = (field) => field.startsWith('(import ');
  const resultsOf = fields
    .filter((field) => isImport(field) || isFunction(field))
    .map((field) => typeOf(field, fields).results.join());
  const rewritten = fields.map((field) => {
    if (isImport(field)) return defineImport(field, fields);
    if (!isFunction(field)) return field;
    const tailCalling = onlyPlainCalls ? field : withTailCalls(field, resultsOf);
    return seed % 3 === 1 ? withThrows(tailCalling, fields) : tailCalling;
  });
  return fromFields([...rewritten, HASHING, THROWING, driver(fields.filter(isFunction).slice(0, MAX_CALLS), fields)]);
}

export const ALL_FUNCTIONS = (1n << BigInt(MAX_CALLS)) - 1n;
