// How far our shares of time are from the truth. docs/benchmarks.md has the method.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../tests/support/cli.js';
import { functionLayout } from './truth/function-layout.js';
import { HOSTS, Hosts } from './truth/hosts.js';
import { meanOf, score, sharesOfFunctions, sharesOfParts, sharesOfSampler, sharesOfTimes } from './truth/shares.js';
import { MODULES, SCRIPTS } from './truth/workloads.js';

export const TRUTH_PROGRAMS = [...Object.keys(MODULES), ...Object.keys(SCRIPTS)];
export const TRUTH_HOSTS = Object.keys(HOSTS);

/** Otherwise a function that V8 inlines would count for its caller. */
const JUDGE_FLAGS = ['--no-wasm-inlining'];
const JUDGE_INTERVAL_US = 200;
/** On a shared machine the true shares drift by 10 points within seconds, so all the processes take short turns. */
const TURN_MS = 50;

/**
 * @typedef {import('./truth/hosts.js').Host} Host
 * @typedef {import('./truth/shares.js').Shares} Shares
 *
 * @typedef {object} Method What differs between modules and scripts.
 * @property {(host: Host) => Promise<Shares>} judgeTurn
 * @property {(profile: object) => Shares} sharesOf
 * @property {boolean} [withTree] Whether `sharesOf` needs the profile's tree.
 */

/** @returns {Method} */
function moduleMethod(program) {
  const path = join(root, MODULES[program].file);
  if (!existsSync(path)) throw new Error(`${path} is missing: scripts/bench builds it`);
  const layout = functionLayout(readFileSync(path));
  return {
    async judgeTurn(host) {
      await host.inspect('Profiler.enable');
      await host.inspect('Profiler.setSamplingInterval', { interval: JUDGE_INTERVAL_US });
      await host.inspect('Profiler.start');
      const { runs } = await host.call('repeat', TURN_MS);
      return sharesOfSampler((await host.inspect('Profiler.stop')).profile, layout, runs);
    },
    sharesOf: (profile) => sharesOfFunctions(profile, layout),
  };
}

/** @returns {Method} */
const scriptMethod = (program) => ({
  judgeTurn: async (host) => sharesOfTimes(await host.call('timePartsAlone')),
  sharesOf: (profile) => sharesOfParts(profile, SCRIPTS[program].parts),
  withTree: true,
});

/** With no `options` it is not profiled. */
async function openWarm(hosts, hostName, program, options) {
  const host = await hosts.open(hostName);
  await host.call('load', program, options);
  await host.call('warmUp', options);
  return host;
}

/** One run of the judge, made of turns. */
function judgeRun(host, method) {
  const turns = [];
  return { takeTurn: async () => turns.push(await method.judgeTurn(host)), shares: () => meanOf(turns) };
}

/** One profile of ours, which is idle between its turns. */
async function startProfile(host, method, options) {
  const worked = { runs: 0, ms: 0 };
  await host.call('startProfile', options);
  return {
    worked,
    async takeTurn() {
      const { runs, ms } = await host.call('repeat', TURN_MS);
      worked.runs += runs;
      worked.ms += ms;
    },
    async stop() {
      const summary = await host.call('stopProfile', { withTree: method.withTree });
      return { summary, worked, shares: method.sharesOf({ ...summary, runs: worked.runs }) };
    },
  };
}

async function countCalls(hosts, program, method) {
  const host = await hosts.open('node');
  await host.call('load', program, {});
  const profile = await startProfile(host, method, {});
  await profile.takeTurn();
  return (await profile.stop()).shares;
}

/** Resolves to a result for each host. The two kinds of page share the judge's runs. */
async function measure({ plainHosts, judgeHosts }, program, { hosts, mode, memory, ms }) {
  const options = { mode, memory };
  // `record` does not see a script's own functions, and in sample mode it is the judge itself.
  const hostNames = hosts.filter((name) => name !== 'record' || (program in MODULES && mode === 'exact' && !memory));
  const method = program in MODULES ? moduleMethod(program) : scriptMethod(program);
  const counted =
    mode === 'exact' && !hostNames.includes('record') ? undefined : await countCalls(plainHosts, program, method);
  const judges = {};
  const profiled = [];
  for (const hostName of hostNames) {
    const openJudge = async () =>
      judgeRun(
        await openWarm(
          program in MODULES ? judgeHosts : plainHosts,
          hostName === 'record' ? 'node' : hostName,
          program,
        ),
        method,
      );
    judges[HOSTS[hostName].engine] ??= [await openJudge(), await openJudge()];
    profiled.push(await openWarm(plainHosts, hostName, program, options));
  }

  const profiles = await Promise.all(profiled.map((host) => startProfile(host, method, options)));
  const [firstRuns, secondRuns] = [0, 1].map((i) => Object.values(judges).map((runs) => runs[i]));
  while (profiles.some(({ worked }) => worked.ms < ms)) {
    for (const run of [...firstRuns, ...profiles, ...secondRuns]) await run.takeTurn();
  }
  return Promise.all(
    hostNames.map(async (hostName, i) => ({
      label: `${program}, ${hostName}`,
      judged: judges[HOSTS[hostName].engine].map((run) => run.shares()),
      counted,
      ...(await profiles[i].stop()),
    })),
  );
}

const points = (value) => value.toFixed(1);
const printRow = (label, cells) => console.log(label.padEnd(28) + cells.map((cell) => cell.padStart(12)).join(''));

function printFunctions(rows) {
  printRow('', ['our self', 'true self', 'our total', 'true total', 'calls a run', 'µs a call']);
  for (const { name, ours, truth, calls, callUs } of rows) {
    const shares = [ours.self, truth.self, ours.total, truth.total].map(points);
    printRow(`    ${name.slice(0, 24)}`, [...shares, calls?.toFixed(0) ?? '', callUs?.toFixed(3) ?? '']);
  }
}

function printResult({ label, judged, counted, summary, worked, shares }, { functions }) {
  const { excess, pooled, misplaced, worstSelf, worstTotal, rows } = score(shares, meanOf(judged), counted);
  const noise = score(judged[0], judged[1]).misplaced;
  const recorded = (100 * shares.msPerRun * worked.runs) / worked.ms;
  const hasTimer = summary.capabilities.some(({ name, state }) => name === 'timer' && state === 'enabled');
  const errors = [excess, pooled, misplaced, worstSelf, worstTotal, noise].map(points);
  printRow(`  ${label}`, [...errors, `${recorded.toFixed(0)}%`, hasTimer ? 'yes' : 'no']);
  if (functions === 0) return;
  printFunctions(rows.slice(0, functions));
  for (const warning of summary.warnings) console.log(`    warning: ${warning}`);
  console.log();
}

export async function truthSuite(options) {
  const [plainHosts, judgeHosts] = [new Hosts(), new Hosts(JUDGE_FLAGS)];
  console.log(`\nErrors in points of all the time, ${options.mode} mode. "Worst" is among calls of 0.5 µs or more.`);
  printRow('', ['excess', 'pooled', 'misplaced', 'worst self', 'worst total', 'judge noise', 'recorded', 'timer']);
  try {
    for (const program of options.programs) {
      for (const result of await measure({ plainHosts, judgeHosts }, program, options)) printResult(result, options);
      await Promise.all([plainHosts.closeAll(), judgeHosts.closeAll()]);
    }
  } finally {
    await Promise.all([plainHosts.quit(), judgeHosts.quit()]);
  }
}
