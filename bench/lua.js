// What profiling costs an embedder of stock Lua, natively and as WebAssembly in Node. Each run is a new process.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildProject, emscripten, execute, NATIVE } from '../tests/support/outside-project.js';
import { compare } from './compare.js';

/** `ratios` are pairs of the setups that lua-host knows. */
async function compareSetups(rounds, ratios) {
  const build = (name, ...options) => buildProject('bench/lua-host', `lua-host-${name}`, ...options);
  const hosts = {
    native: [join(await build('native', ...NATIVE, '-DCMAKE_BUILD_TYPE=Release'), 'lua-host')],
    WebAssembly: [process.execPath, join(await build('wasm', ...emscripten('-O2')), 'lua-host.js')],
  };
  for (const [host, [program, ...args]] of Object.entries(hosts)) {
    for (const script of ['fib.lua', 'orders.lua']) {
      const source = readFileSync(new URL(`scripts/${script}`, import.meta.url), 'utf8');
      const contender = (setup) => async () => {
        const [ms, result] = (await execute(program, [...args, setup, source])).stdout.trim().split(' ');
        return { ms: Number(ms), result };
      };
      const contenders = Object.fromEntries(ratios.flat().map((setup) => [setup, contender(setup)]));
      await compare(`${script}, ${host}`, contenders, { rounds, ratios });
    }
  }
}

export const luaSuite = ({ rounds }) =>
  compareSetups(rounds, [
    ['exact', 'empty hook'],
    ['sample', 'empty hook'],
    ['exact', 'unattached'],
    ['memory', 'exact'],
  ]);

/** Apart, because a difference of 2% takes many rounds to resolve. */
export const idleLuaSuite = ({ rounds }) => compareSetups(rounds, [['no profile', 'unattached']]);
