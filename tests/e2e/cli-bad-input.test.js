// Bad input gets one line that names the cause, before anything runs; and users' text stays text.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assemble, assembleWasi, report, root, scratch, wasmscope } from '../support/cli.js';

const cwd = scratch();
function file(name, content) {
  writeFileSync(join(cwd, name), content);
  return name;
}

const printer = assembleWasi('(call $print)');
const adder = assemble('(module (func (export "add") (param i32 i32) (result i32) local.get 0 local.get 1 i32.add))');
const script = file('script.lua', 'print(1)');
const stored = readFileSync(join(root, 'tests/cases/profile-v1.json'));
const withI64Add = readFileSync(adder);
withI64Add[withI64Add.indexOf(0x6a)] = 0x7c;
const wrongChecksum = gzipSync(stored);
wrongChecksum[wrongChecksum.length - 8] ^= 1;
mkdirSync(join(cwd, 'folder.json'));
truncateSync(join(cwd, file('huge.json', '')), 513 * 2 ** 20);

const refusals = {
  'no command': [[], /a command is needed/],
  'an unknown command': [['profile', printer], /unknown command 'profile'/],
  'an unknown option': [['run', printer, '--fast'], /unknown option '--fast'/],
  "a program's argument before --": [['run', printer, 'input.txt'], /'input.txt'.*after '--'/],
  'a second profile': [['report', 'a.json', 'b.json'], /unexpected argument 'b.json'/],
  'no program': [['run'], /PROGRAM is required/],
  'an unknown mode': [['run', printer, '--mode', 'fast'], /--mode must be exact or sample, not 'fast'/],
  'an interval that is no number': [['run', printer, '--interval', 'soon'], /--interval/],
  'an interval of zero': [['run', printer, '--interval', '0'], /interval/],
  'an interval of NaN': [['run', printer, '--interval', 'nan'], /interval/],
  '--keep without --serve': [['run', printer, '--keep'], /--keep requires --serve/],
  'an output with --no-profile': [['run', printer, '--no-profile', '-o', 'p.json'], /excludes/],
  'a variable with no name': [['run', printer, '--env', '=1'], /--env needs NAME/],
  'a missing folder': [['run', printer, '--dir', 'nowhere'], /nowhere/],
  'an unknown extension': [['run', printer, '-o', 'p.txt'], /p\.txt: the name must end in \.json, .* or \.pb\.gz/],
  'a mistyped command': [['rnu', printer], /unknown command 'rnu' \(did you mean 'run'\?\)/],
  'a mistyped option': [['run', printer, '--memroy'], /'--memroy' \(did you mean '--memory'\?\)/],
  'a shortened option with a value': [['diff', 'a', 'b', '--fail=1'], /did you mean '--fail-above'/],
  'a mistyped option where the program is missing': [['run', '--hlep'], /did you mean '--help'/],
  'an unknown counter': [['run', printer, '--counter', 'cycle'], /counter 'cycle' \(did you mean 'cycles'/],
  'an unknown capability': [['run', printer, '--require', 'line'], /capability 'line' \(did you mean 'lines'/],
  'an unknown kind of allocator': [['run', printer, '--allocator', 'take=grab'], /KIND is malloc/],
  '--control with --no-profile': [['run', printer, '--control', '--no-profile'], /excludes/],
  'a negative limit': [['diff', 'a', 'b', '--fail-above', '-1'], /percentage of 0 or more, not '-1'/],
  'two forms of a comparison': [['diff', 'a', 'b', '--json', '--markdown'], /excludes/],
  'a control address with no token': [['ctl', 'http://127.0.0.1:1/', 'status'], /is not an address like/],
  'an output that is a folder': [['run', printer, '-o', 'folder.json'], /cannot write folder\.json: it is a folder/],
  'an output under a file': [['run', printer, '-o', `${file('plain', '')}/p.json`], /cannot write plain\/p\.json/],
  'a missing program': [['run', 'missing.wasm'], /cannot read missing\.wasm: No such file/],
  'a folder as the program': [['run', '.'], /cannot read \.: Is a directory/],
  "a file that isn't wasm": [['run', file('text.wasm', 'hello, world')], /text\.wasm: .*not a WebAssembly/],
  'a truncated module': [
    ['run', file('cut.wasm', readFileSync(printer).subarray(0, 60))],
    /cut\.wasm: .*(byte|offset)/,
  ],
  'an invalid module': [['run', file('invalid.wasm', withI64Add)], /invalid\.wasm: .*i64/],
  'a missing import': [
    ['run', assemble('(module (import "env" "draw" (func)) (func (export "_start")))')],
    /env.*draw/,
  ],
  'an unsupported proposal': [['run', file('m64.wasm', Buffer.from('0061736d010000000503010401', 'hex'))], /memory64/],
  'a module with no _start': [['run', adder], /_start/],
  'an unknown export': [['run', adder, '--invoke', 'sub'], /sub/],
  'an empty export': [['run', printer, '--invoke', ''], /no function named ''/],
  'an empty name for the symbols': [['run', printer, '--symbols', ''], /name is empty/],
  'an empty name for the profile to serve': [['serve', '', '--no-open'], /name is empty/],
  'an empty function for --lines': [['report', join(root, 'tests/cases/profile-v2.json'), '--lines', ''], /named ''/],
  'a folder for a script': [['run', script, '--dir', '.'], /--dir .* are for WebAssembly/],
  'symbols for a script': [['run', script, '--symbols', printer], /--symbols .* are for WebAssembly/],
  'an allocator for a script': [['run', script, '--allocator', 'print'], /--allocator are for WebAssembly/],
  'too few arguments': [['run', adder, '--invoke', 'add', '--', '1'], /add.*2/],
  'an argument that is no number': [['run', adder, '--invoke', 'add', '--', '1', 'two'], /two/],
  'a truncated profile': [['report', file('cut.json', stored.subarray(0, 999))], /cut\.json: the profile is truncated/],
  'a truncated gzip': [['report', file('cut.json.gz', gzipSync(stored).subarray(0, 500))], /gzip data is truncated/],
  'a gzip with no checksum': [['report', file('end.json.gz', gzipSync(stored).subarray(0, -8))], /is truncated/],
  'a gzip with a wrong checksum': [['report', file('sum.json.gz', wrongChecksum)], /gzip data is damaged/],
  'an empty profile': [['report', file('empty.json', '')], /the file is empty/],
  "another program's JSON": [['serve', file('other.json', '{"name":"app"}')], /other\.json: .*another program/],
  'a module as the profile': [['report', adder], /a WebAssembly module, not a profile/],
  'a profile past the size limit': [['report', 'huge.json'], /larger than the limit of 512 MiB/],
};

for (const [name, [args, cause]] of Object.entries(refusals)) {
  test(`refuses ${name}`, async () => {
    const { status, stdout, stderr } = await wasmscope(args, { cwd });
    assert.match(stderr, /^wasmscope: .*\n$/);
    assert.match(stderr, cause);
    assert.deepEqual([status, stdout], [2, '']);
  });
}

test('a profile reads the same with a BOM, reformatted, or gzipped under any name', async () => {
  const expected = await report(join(cwd, file('clean.json', stored)));
  const reformatted = `\ufeff${JSON.stringify(JSON.parse(stored), null, '\t').replaceAll('\n', '\r\n')}`;
  for (const content of [reformatted, gzipSync(reformatted)]) {
    assert.deepEqual(await report(join(cwd, file('saved.json', content))), expected);
  }
});

test('a name cannot control the terminal, in a trap, a table, a diff, JSON or an error', async () => {
  const name = String.raw`é\1b[2J\0a\c2\9b\e2\80\ae`;
  const shown = String.raw`é\x1b[2J\x0a\xc2\x9b\xe2\x80\xae`;
  const trapping = assemble(`(module (func (export "${name}") unreachable) (func (export "_start") call 0))`);
  const run = await wasmscope(['run', trapping, '-o', 'names.json'], { cwd });
  const table = await wasmscope(['report', 'names.json'], { cwd });
  const missing = await wasmscope([
    'run',
    assemble(`(module (import "env" "${name}" (func)) (func (export "_start")))`),
  ]);
  await wasmscope(['run', printer, '-o', 'other-names.json'], { cwd });
  const diff = await wasmscope(['diff', 'other-names.json', 'names.json'], { cwd });
  for (const output of [run.stderr, table.stdout, missing.stderr, diff.stdout])
    assert.ok(output.includes(shown), output);

  const { stdout } = await wasmscope(['report', 'names.json', '--json'], { cwd });
  assert.match(stdout, /^[ -~]+\n$/);
  assert.ok(JSON.parse(stdout).functions.some((entry) => entry.name === 'é\x1b[2J\n\x9b\u202e'));
});
