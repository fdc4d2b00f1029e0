// Runs a Lua script through the package and through the command.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import createModule from 'wasmscope';
import { scratch, wasmscope } from './cli.js';
import { figuresOf, record } from './scripts.js';

export const Module = await createModule();

/** Returns the folder that holds script.lua. */
export function saved(source) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'script.lua'), source);
  return cwd;
}

/** Each resolves to the profile's figures, with `exitCode`, `stdout` and `stderr`. */
export const RUNNERS = {
  async runLua(source, { args = [], mode = 'exact', memory = false, deterministic = false } = {}) {
    const output = { stdout: '', stderr: '' };
    const onStdout = (text) => (output.stdout += text);
    const onStderr = (text) => (output.stderr += text);
    const run = () => Module.runLua(source, { args, deterministic, onStdout, onStderr });
    const figures = await record(Module, run, { mode, memory });
    return { ...figures, ...output, exitCode: figures.result.exitCode };
  },
  async command(source, { args = [], mode = 'exact', memory = false, deterministic = false } = {}) {
    const cwd = saved(source);
    const flags = [...(memory ? ['--memory'] : []), ...(deterministic ? ['--deterministic'] : [])];
    const run = await wasmscope(['run', 'script.lua', '--mode', mode, ...flags, '-o', 'out.json', '--', ...args], {
      cwd,
    });
    return {
      ...figuresOf(await Module.loadProfile(readFileSync(join(cwd, 'out.json')))),
      ...run,
      exitCode: run.status,
    };
  },
};
