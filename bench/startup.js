// From a large module's bytes to its first instruction, against V8's validation alone.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { command, root, scratch } from '../tests/support/cli.js';
import { compare, programPath } from './compare.js';
import { timeInNode, timeProcess } from './native.js';

const TARGET_BYTES = 10e6;
const TRIVIAL_EXPORT = 'emscripten_stack_get_current';

/** SQLite, with copies of its functions added until the module is large enough. */
function largeModule() {
  const text = execFileSync('wasm2wat', ['--no-debug-names', programPath('sqlite')], { maxBuffer: 1e9 }).toString();
  const afterFunctions = text.indexOf('\n  (table ');
  const functions = text.slice(text.indexOf('\n  (func '), afterFunctions).replace(/^ +/gm, '');
  const copies = Math.ceil(TARGET_BYTES / statSync(programPath('sqlite')).size);
  const path = join(scratch(), 'large.wasm');
  const input = text.slice(0, afterFunctions) + functions.repeat(copies) + text.slice(afterFunctions);
  execFileSync('wat2wasm', ['-', '--no-check', '-o', path], { input });
  return path;
}

export async function startupSuite({ rounds }) {
  const path = largeModule();
  const entry = JSON.stringify(pathToFileURL(join(root, 'dist/index.js')));
  const contenders = {
    'WebAssembly.validate': () => timeInNode(path, 'WebAssembly.validate(bytes)'),
    command: () => ({ ...timeProcess(command, ['run', path, '--invoke', TRIVIAL_EXPORT]), result: true }),
    'Module.run in Node': () =>
      timeInNode(
        path,
        `(await Module.run(bytes, { invoke: '${TRIVIAL_EXPORT}' })).results.length === 1`,
        `const Module = await (await import(${entry})).default();`,
      ),
  };
  await compare(`start of a ${(statSync(path).size / 1e6).toFixed(1)} MB module`, contenders, {
    rounds,
    ratios: [
      ['command', 'WebAssembly.validate'],
      ['Module.run in Node', 'WebAssembly.validate'],
    ],
  });
}
