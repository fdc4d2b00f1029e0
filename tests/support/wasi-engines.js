// Runs a WASI command on three engines behind one signature: (program's path, {args, env, stdin, files}) gives
// {status, stdout, stderr, files}. The guest's `/` holds `files`, and the folder above it has a `tmp`.
import assert from 'node:assert/strict';
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WASI } from 'node:wasi';
import createModule from 'wasmscope';
import { scratch, wasmscope } from './cli.js';

/** [path, text] for each regular file. A recursive readdir would follow the guest's links, round in circles. */
function filesUnder(folder, prefix = '') {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.isDirectory()) return filesUnder(folder, `${path}/`);
    return entry.isFile() ? [[path, readFileSync(join(folder, path), 'utf8')]] : [];
  });
}

/** Makes the guest's folder, and adds what `run` left in it to that function's result. */
async function inFolder(files, run) {
  const top = scratch();
  const folder = join(top, 'guest');
  mkdirSync(folder);
  mkdirSync(join(top, 'tmp'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const result = await run(folder);
  assert.deepEqual(readdirSync(join(top, 'tmp')), [], 'the guest wrote outside its folder');
  return { ...result, files: Object.fromEntries(filesUnder(folder)) };
}

export function runOnNode(program, { args = [], env = {}, stdin = '', files = {} } = {}) {
  return inFolder(files, async (folder) => {
    const streams = scratch();
    writeFileSync(join(streams, 'stdin'), stdin);
    const open = (name, mode) => openSync(join(streams, name), mode);
    const fds = { stdin: open('stdin', 'r'), stdout: open('stdout', 'w'), stderr: open('stderr', 'w') };
    const wasi = new WASI({ version: 'preview1', args: ['program', ...args], env, preopens: { '/': folder }, ...fds });
    const { instance } = await WebAssembly.instantiate(readFileSync(program), wasi.getImportObject());
    const status = wasi.start(instance);
    for (const fd of Object.values(fds)) closeSync(fd);
    const read = (name) => readFileSync(join(streams, name), 'utf8');
    return { status, stdout: read('stdout'), stderr: read('stderr') };
  });
}

/** Profiles too, since hooks must not change what a program does. */
export function runOnCommand(program, { args = [], env = {}, stdin = '', files = {} } = {}) {
  return inFolder(files, async (folder) => {
    const options = ['-o', join(scratch(), 'profile.json'), '--dir', `${folder}::/`];
    const variables = Object.entries(env).flatMap((pair) => ['--env', pair.join('=')]);
    const run = await wasmscope(['run', program, ...options, ...variables, '--', ...args], { input: stdin });
    return { status: run.status, stdout: run.stdout, stderr: run.stderr };
  });
}

export async function runOnPackage(program, options = {}) {
  const Module = await createModule();
  const output = { stdout: '', stderr: '' };
  const appendTo = (stream) => (text) => {
    output[stream] += text;
  };
  Module.startProfile({ devtools: false });
  const { exitCode, files, trap } = await Module.run(readFileSync(program), {
    files: {},
    ...options,
    onStdout: appendTo('stdout'),
    onStderr: appendTo('stderr'),
  });
  await Module.stopProfile();
  assert.equal(trap, undefined);
  const texts = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]);
  return { status: exitCode, ...output, files: Object.fromEntries(texts) };
}
