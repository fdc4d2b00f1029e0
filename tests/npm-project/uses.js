// Each way in which an application makes the package load something. Each resolves to the calls of a function `fib`.
import createModule from 'wasmscope';

let Module;
let last;

const callsIn = (profile) => profile.summary().functions.find(({ name }) => /^fib\b/.test(name)).calls;

async function callsOfFib(action) {
  Module ??= await createModule();
  Module.startProfile();
  await action();
  last = await Module.stopProfile();
  return callsIn(last);
}

const run = (bytes, options) => callsOfFib(() => Module.run(Uint8Array.from(bytes), { invoke: 'run', ...options }));
const LUA = 'local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end fib(20)';

export const uses = {
  interpreter: ({ plain }) => run(plain),
  jit: ({ plain }) => run(plain, { engine: 'jit' }),
  mangled: ({ mangled }) => run(mangled),
  lua: () => callsOfFib(() => Module.runLua(LUA)),
  formats: async () => {
    const profile = await Module.loadProfile(await last.export('firefox'));
    return (await profile.export('pprof')).length && callsIn(profile);
  },
  worker: ({ plain }) => run(plain, { worker: true }),
};
