// The package in Chromium: against other engines, and profiled against unprofiled.
import { readFileSync } from 'node:fs';
import { inBrowser, programUrl } from './chromium.js';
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

/** A tab in a renderer process of its own. `time` runs an engine that `page.evaluateHandle` has set up. */
async function inNewTab({ browser, host, program }, use) {
  const context = await browser.createBrowserContext();
  try {
    const page = await context.newPage();
    await page.goto(host.url);
    const time = (engine) =>
      engine.evaluate(async (run, url) => {
        const bytes = await (await fetch(url)).bytes();
        // Lets the start of the process, or of the recording, die down.
        await new Promise((resolve) => setTimeout(resolve, 300));
        const start = performance.now();
        const result = await run(bytes);
        return { ms: performance.now() - start, result };
      }, programUrl(program));
    return await use(page, time);
  } finally {
    await context.close();
  }
}

async function compareEngines(setting, { browserPeers, rounds }) {
  const cold = (setUp, argument) => () =>
    inNewTab(setting, async (page, time) => time(await page.evaluateHandle(setUp, argument)));
  const contenders = { 'V8 JIT': cold(jit), unprofiled: cold(interpreter) };
  for (const { name, value } of browserPeers) contenders[name] = cold(peer, readFileSync(value, 'utf8'));
  const peerNames = browserPeers.map(({ name }) => name);
  await compare(`${setting.program}, ${await setting.browser.version()}, from a cold start`, contenders, {
    rounds,
    optional: peerNames,
    ratios: ['V8 JIT', ...peerNames].map((name) => ['unprofiled', name]),
  });
}

/** In one warm tab: when V8 happens to finish optimising would hide a few percent. */
const compareModes = (setting, { rounds }) =>
  inNewTab(setting, async (page, time) => {
    const [unprofiled, exact, sample] = await Promise.all(
      [undefined, {}, { mode: 'sample' }].map((options) => page.evaluateHandle(interpreter, options)),
    );
    for (const engine of [unprofiled, exact, sample]) await time(engine);
    const profiled = {
      exact: () => time(exact),
      async 'exact, DevTools recording'() {
        await page.tracing.start({ categories: DEVTOOLS_CATEGORIES });
        return time(exact).finally(() => page.tracing.stop());
      },
      sample: () => time(sample),
    };
    await compare(
      `${setting.program}, ${await setting.browser.version()}, profiled with spans on`,
      { unprofiled: () => time(unprofiled), ...profiled },
      { rounds, ratios: Object.keys(profiled).map((name) => [name, 'unprofiled']) },
    );
  });

export const browserSuite = (options) =>
  inBrowser(options, async (session) => {
    for (const program of options.programs) await compareEngines({ ...session, program }, options);
  });

export const overheadSuite = (options) =>
  inBrowser(options, (session) => compareModes({ ...session, program: 'sqlite' }, options));
