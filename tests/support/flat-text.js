// Modules as wabt's flat text, in which each instruction has a line of its own.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assemble, scratch } from './cli.js';

/** The module's top-level fields, each a string of one or more lines. */
export function toFields(bytes) {
  const path = join(scratch(), 'module.wasm');
  writeFileSync(path, bytes);
  const options = ['--enable-exceptions', '--enable-tail-call', '--no-debug-names'];
  const text = execFileSync('wasm2wat', [path, ...options], { encoding: 'utf8', maxBuffer: 1 << 28 });
  return text
    .trimEnd()
    .slice(0, -1)
    .split(/\n {2}(?=\()/)
    .slice(1);
}

export const fromFields = (fields) => readFileSync(assemble(`(module\n${fields.join('\n')}\n)`));

export const isFunction = (field) => field.startsWith('(func ');

/** The number in wabt's `(;3;)` comment. */
export const indexOf = (field) => Number(field.match(/\(;(\d+);\)/)[1]);

/** A function as the lines before its first instruction, and its instructions. */
export function splitFunction(field) {
  const [signature, ...rest] = field
    .slice(0, -1)
    .trimEnd()
    .split('\n')
    .map((line) => line.trim());
  const head = rest[0]?.startsWith('(local ') ? [signature, rest.shift()] : [signature];
  return { head, body: rest };
}

export const joinFunction = ({ head, body }) => [...head, ...body, ')'].join('\n');
