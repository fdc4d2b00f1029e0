// Parses the command line and runs the chosen suites.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { browserSuite, overheadSuite } from './browser.js';
import { boundariesSuite, firstRunSuite, jitSuite, rewritingSuite } from './jit.js';
import { idleLuaSuite, luaSuite } from './lua.js';
import { nativeSuite } from './native.js';
import { pageSuite } from './page.js';
import { pythonSuite } from './python.js';
import { startupSuite } from './startup.js';

const SUITES = {
  native: nativeSuite,
  browser: browserSuite,
  overhead: overheadSuite,
  startup: startupSuite,
  jit: jitSuite,
  'jit-first': firstRunSuite,
  boundaries: boundariesSuite,
  rewriting: rewritingSuite,
  lua: luaSuite,
  'lua-idle': idleLuaSuite,
  python: pythonSuite,
  page: pageSuite,
};
const PROGRAMS = ['sqlite', 'lua', 'float', 'simd', 'fib', 'lines'];
const USAGE = `Usage: scripts/bench [options]
  --suite NAME                ${Object.keys(SUITES).join(', ')}; repeatable (default: all)
  --program NAME              ${PROGRAMS.join(', ')}; repeatable (default: all)
  --rounds N                  how often each contender runs (default: 5)
  --isolated                  makes the pages cross-origin isolated, so that samples come from the timer
  --peer NAME=COMMAND         another native engine: a shell command that is given a module's path, calls its
                              export "run" and prints the result
  --browser-peer NAME=FILE    another engine in Chromium: a self-contained ES module whose default export is
                              an async function that sets it up and returns (bytes) => the result of "run"`;

function named(text) {
  const [, name, value] = text.match(/^([^=]+)=(.+)$/s) ?? [];
  if (!name) throw new Error(`a peer is written NAME=..., not "${text}"`);
  return { name, value };
}

function chosen(kind, names, known) {
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no ${kind} "${unknown}"`);
  return names ?? known;
}

function readOptions() {
  const list = { type: 'string', multiple: true };
  const { values } = parseArgs({
    options: {
      suite: list,
      program: list,
      peer: list,
      'browser-peer': list,
      rounds: { type: 'string', default: '5' },
      isolated: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a positive whole number');
  return {
    suites: values.help ? [] : chosen('suite', values.suite, Object.keys(SUITES)),
    programs: chosen('program', values.program, PROGRAMS),
    rounds: Number(values.rounds),
    isolated: values.isolated,
    peers: (values.peer ?? []).map(named),
    browserPeers: (values['browser-peer'] ?? []).map(named),
  };
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`bench: ${error.message}\n${USAGE}`);
  process.exit(2);
}
console.log(options.suites.length ? `${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}` : USAGE);
for (const name of options.suites) await SUITES[name](options);
