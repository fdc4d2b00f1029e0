// The package against other engines in Chromium. Each run has a new renderer process, so all code starts cold.
import { readFileSync } from 'node:fs';
import { launchBrowser, serveCheckout } from '../tests/support/browser.js';
import { compare } from './compare.js';

const DEVTOOLS_CATEGORIES = ['blink.user_timing', 'devtools.timeline', 'disabled-by-default-devtools.timeline'];

// These run in the page. Each sets an engine up, and resolves to its (bytes) => result.
const jit = async () => async (bytes) => (await WebAssembly.instantiate(bytes)).instance.exports.run();

async function interpreter(profileOptions) {
  const Module = await (await import('/dist/index.js')).default();
  return async (bytes) => {
    if (profileOptions) Module.startProfile(profileOptions);
    const { results } = await Module.run(bytes, { invoke: 'run' });
    if (profileOptions) await Module.stopProfile();
    return results[0];
  };
}

async function peer(source) {
  return (await import(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })))).default();
}

async function timeInTab({ browser, host, program }, setUp, argument, { recording = false } = {}) {
  const context = await browser.createBrowserContext();
  try {
    const page = await context.newPage();
    await page.goto(host.url);
    const engine = await page.evaluateHandle(setUp, argument);
    if (recording) await page.tracing.start({ categories: DEVTOOLS_CATEGORIES });
    const timed = await engine.evaluate(async (run, url) => {
      const bytes = await (await fetch(url)).bytes();
      // Lets the start of the process die down.
      await new Promise((resolve) => setTimeout(resolve, 300));
      const start = performance.now();
      const result = await run(bytes);
      return { ms: performance.now() - start, result };
    }, `/build/guests/${program}-bench.wasm`);
    if (recording) await page.tracing.stop();
    return timed;
  } finally {
    await context.close();
  }
}

export async function browserSuite({ programs, browserPeers, rounds }) {
  const [browser, host] = await Promise.all([launchBrowser(), serveCheckout()]);
  try {
    for (const program of programs) {
      const contender =
        (...args) =>
        () =>
          timeInTab({ browser, host, program }, ...args);
      const contenders = { 'V8 JIT': contender(jit), unprofiled: contender(interpreter) };
      const profiled = {
        exact: contender(interpreter, {}),
        'exact, DevTools recording': contender(interpreter, {}, { recording: true }),
        sample: contender(interpreter, { mode: 'sample' }),
      };
      if (program === 'sqlite') Object.assign(contenders, profiled);
      for (const { name, value } of browserPeers) contenders[name] = contender(peer, readFileSync(value, 'utf8'));
      const peerNames = browserPeers.map(({ name }) => name);
      await compare(`${program}, ${await browser.version()}`, contenders, {
        rounds,
        optional: peerNames,
        ratios: [
          ...['V8 JIT', ...peerNames].map((name) => ['unprofiled', name]),
          ...Object.keys(profiled).map((name) => [name, 'unprofiled']),
        ],
      });
    }
  } finally {
    await browser.close();
    host.close();
  }
}
