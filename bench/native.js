// The command against other engines. Each time is that of a whole process, except V8's, which leaves out Node's start.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { command, scratch } from '../tests/support/cli.js';
import { compare, programPath } from './compare.js';

export function timeProcess(file, args) {
  const start = performance.now();
  const output = execFileSync(file, args, { encoding: 'utf8', stdio: 'pipe' });
  return { ms: performance.now() - start, result: output.match(/-?\d+/g)?.at(-1) };
}

/** Times `expression`, which may use `bytes`, in a new Node process. `setup` runs first. */
export function timeInNode(path, expression, setup = '') {
  const script = `${setup}
    const bytes = (await import('node:fs')).readFileSync(process.argv[1]);
    const start = performance.now();
    const result = ${expression};
    console.log(JSON.stringify({ ms: performance.now() - start, result }));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script, path]));
}

export async function nativeSuite({ programs, peers, rounds }) {
  const output = join(scratch(), 'profile.json');
  for (const program of programs) {
    const path = programPath(program);
    const ours =
      (...flags) =>
      () =>
        timeProcess(command, ['run', path, '--invoke', 'run', ...flags]);
    const contenders = {
      'V8 JIT': () => timeInNode(path, '(await WebAssembly.instantiate(bytes)).instance.exports.run()'),
      unprofiled: ours('--no-profile'),
      exact: ours('-o', output),
      sample: ours('-o', output, '--mode', 'sample'),
      memory: ours('-o', output, '--memory'),
    };
    for (const { name, value } of peers)
      contenders[name] = () => timeProcess('sh', ['-c', `${value} "$1"`, 'sh', path]);
    const peerNames = peers.map(({ name }) => name);
    await compare(`${program}, native`, contenders, {
      rounds,
      optional: peerNames,
      ratios: [
        ...['V8 JIT', ...peerNames].map((name) => ['unprofiled', name]),
        ['exact', 'unprofiled'],
        ['sample', 'unprofiled'],
        ['memory', 'unprofiled'],
      ],
    });
  }
}
