// The host `record`: the untouched workload in Node, under `wasmscope record`. Run as a program, this is that process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { root, scratch } from '../../tests/support/cli.js';
import * as runner from './runner.js';

/** As a summary's, but only of WebAssembly in the last `ms`. JavaScript under an import counts for it. */
function functionsSince(profile, ms) {
  const { functions } = profile.summary();
  const { nodes } = profile.tree();
  const [{ samples, markers }] = profile.samples().threads;
  const fromMs = (markers.at(-1)?.startMs ?? samples.at(-1).startMs) - ms;
  const byId = new Map(functions.map((one) => [one.id, { ...one, calls: undefined, selfMs: 0, totalMs: 0 }]));
  for (const { node, durationMs } of samples.filter(({ startMs }) => startMs >= fromMs)) {
    const stack = [];
    for (let at = node; at !== null; at = nodes[at].parent) stack.push(byId.get(nodes[at].function));
    const wasm = stack.filter(({ index }) => index !== undefined);
    if (wasm.length === 0) continue;
    (/^\((unattributed|compiling|garbage)/.test(stack[0].name) ? stack[0] : wasm[0]).selfMs += durationMs;
    for (const open of new Set(wasm)) open.totalMs += durationMs;
  }
  return [...byId.values()];
}

/** @returns {import('./hosts.js').Host} */
export function openRecorded() {
  const output = join(scratch(), 'profile.json');
  let child, replies, exited, startMs;
  async function ask(name, ...args) {
    child.stdin.write(`${JSON.stringify({ name, args })}\n`);
    return JSON.parse((await replies.next()).value).value;
  }
  const own = {
    load(program, { mode }) {
      const command = [join(root, 'dist/command/main.js'), 'record', '--mode', mode, '-o', output];
      child = spawn('node', [...command, '--', 'node', import.meta.filename], { stdio: ['pipe', 'pipe', 'ignore'] });
      exited = once(child, 'exit');
      replies = createInterface(child.stdout)[Symbol.asyncIterator]();
      return ask('load', program);
    },
    warmUp: () => ask('warmUp'),
    startProfile: () => (startMs = performance.now()),
    async stopProfile() {
      const ms = performance.now() - startMs;
      await close();
      const profile = await (await (await import('wasmscope')).default()).loadProfile(readFileSync(output));
      return { ...profile.summary(), functions: functionsSince(profile, ms) };
    },
  };
  function close() {
    child.stdin.end();
    return exited;
  }
  return { call: async (name, ...args) => (name in own ? own[name](...args) : ask(name, ...args)), close };
}

if (import.meta.main) {
  for await (const line of createInterface(process.stdin)) {
    const { name, args } = JSON.parse(line);
    console.log(JSON.stringify({ value: await { ...runner }[name](...args) }));
  }
}
