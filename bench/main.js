// Parses the command line and runs the chosen suites.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { browserSuite, overheadSuite } from './browser.js';
import { CAUSAL_PROGRAMS, causalSuite } from './causal.js';
import { boundariesSuite, firstRunSuite, jitSuite, rewritingSuite } from './jit.js';
import { idleLuaSuite, luaSuite } from './lua.js';
import { nativeSuite } from './native.js';
import { oneStackSuite } from './one-stack.js';
import { pageSuite } from './page.js';
import { pythonSuite } from './python.js';
import { recordSuite } from './record.js';
import { startupSuite } from './startup.js';
import { trialsSuite } from './trials.js';
import { TRUTH_HOSTS, TRUTH_PROGRAMS, truthSuite } from './truth.js';

const SUITES = {
  native: nativeSuite,
  browser: browserSuite,
  overhead: overheadSuite,
  startup: startupSuite,
  jit: jitSuite,
  'jit-first': firstRunSuite,
  boundaries: boundariesSuite,
  rewriting: rewritingSuite,
  record: recordSuite,
  causal: causalSuite,
  lua: luaSuite,
  'lua-idle': idleLuaSuite,
  python: pythonSuite,
  'one-stack': oneStackSuite,
  page: pageSuite,
  trials: trialsSuite,
  truth: truthSuite,
};
const PROGRAMS = ['sqlite', 'lua', 'float', 'simd', 'fib', 'lines'];
const programsOf = (suite) => ({ truth: TRUTH_PROGRAMS, causal: CAUSAL_PROGRAMS })[suite] ?? PROGRAMS;
const USAGE = `Usage: scripts/bench [options]
  --suite NAME                ${Object.keys(SUITES).join(', ')}; repeatable (default: all)
  --program NAME              ${PROGRAMS.join(', ')}; repeatable (default: all)
  --rounds N                  how often each contender runs (default: 5)
  --isolated                  makes the pages cross-origin isolated, so that samples come from the timer
  --peer NAME=COMMAND         another native engine: a shell command that is given a module's path, calls its
                              export "run" and prints the result
  --browser-peer NAME=FILE    another engine in Chromium: a self-contained ES module whose default export is
                              an async function that sets it up and returns (bytes) => the result of "run"
For the suite causal:
  --program NAME              ${CAUSAL_PROGRAMS.join(', ')}; repeatable (default: all)
For the suite trials:
  --sessions N                how many of each kind (default: 100)
  --session-seconds N         the time limit of each (default: 3)
  --seed N                    the first session's number (default: 0)
For the suite truth:
  --program NAME              ${TRUTH_PROGRAMS.join(', ')}; repeatable (default: all)
  --host NAME                 ${TRUTH_HOSTS.join(', ')}; repeatable (default: all). isolated and ordinary are pages
  --mode MODE                 exact (default) or sample
  --memory                    records bytes too
  --seconds N                 how long each run lasts (default: 1)
  --functions N               also lists the N functions that differ most, and the profile's warnings`;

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
      host: list,
      mode: { type: 'string', default: 'exact' },
      memory: { type: 'boolean', default: false },
      seconds: { type: 'string', default: '1' },
      functions: { type: 'string', default: '0' },
      sessions: { type: 'string', default: '100' },
      'session-seconds': { type: 'string', default: '3' },
      seed: { type: 'string', default: '0' },
      help: { type: 'boolean' },
    },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a positive whole number');
  if (!/^\d+$/.test(values.functions)) throw new Error('--functions takes a whole number');
  if (!(Number(values.seconds) > 0)) throw new Error('--seconds takes a positive number');
  if (!/^[1-9]\d*$/.test(values.sessions)) throw new Error('--sessions takes a positive whole number');
  if (!(Number(values['session-seconds']) > 0)) throw new Error('--session-seconds takes a positive number');
  if (!/^\d+$/.test(values.seed)) throw new Error('--seed takes a whole number');
  const suites = chosen('suite', values.suite, Object.keys(SUITES));
  return {
    suites: values.help ? [] : suites,
    programs: chosen('program', values.program, [...new Set(suites.flatMap(programsOf))]),
    rounds: Number(values.rounds),
    isolated: values.isolated,
    peers: (values.peer ?? []).map(named),
    browserPeers: (values['browser-peer'] ?? []).map(named),
    hosts: chosen('host', values.host, TRUTH_HOSTS),
    mode: chosen('mode', [values.mode], ['exact', 'sample'])[0],
    memory: values.memory,
    ms: values.seconds * 1000,
    functions: Number(values.functions),
    sessions: Number(values.sessions),
    sessionSeconds: Number(values['session-seconds']),
    seed: Number(values.seed),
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
for (const name of options.suites) {
  const programs = options.programs.filter((program) => programsOf(name).includes(program));
  await SUITES[name]({ ...options, programs });
}
