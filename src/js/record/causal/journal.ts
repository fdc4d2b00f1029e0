// What the threads write down as the experiments go, a line of JSON each in `ID.causal`, and what that comes to.
import { CONTROL, keyOf } from './board.js';

/** One measurement. Functions and points go by their keys. */
export interface Half {
  board: number;
  experiment: number;
  chosen: number;
  speedup: number;
  lead: number;
  threads: number;
  /** Less the delays. */
  durationMs: number;
  selfUs: [key: number, us: number][];
  visits: [key: number, count: number][];
}

/** A function or a point is noted when a thread first meets it. */
export type Entry =
  | { half: Half }
  | { function: string }
  | { point: string }
  | { thread: string; hasTimer: boolean; hasCoarseClock: boolean };

export interface Findings {
  /** As src/formats/experiment_fields.hpp reads them. */
  experiments: Record<string, string | number>[];
  /** Empty if experiments could be made. */
  whyUnavailable: string;
}

/** A measurement does not begin and end at the visits to other points than its lead, so it needs this many of them. */
const LEAST_OTHER_VISITS = 10;
/** More busy threads for each core, on average, than noise explains. */
const CROWDED = 1.1;
/** Noise does not put so many controls in a row this far from no gain, and on one side of it. */
const [LEAST_CONTROLS, CONTROL_MARGIN] = [3, 0.1];

const whole = (value: number) => (value > 0 && value < 2 ** 53 ? Math.round(value) : 0);
const amountOf = (pairs: [number, number][], key: number) => whole(pairs.find(([found]) => found === key)?.[1] ?? 0);

interface OfBoard {
  halves: Half[];
  /** Over all of its baselines: each function's self time for a unit of theirs. */
  shares: Map<number, number>;
}

function summarise(halves: Half[]): OfBoard {
  const baselines = halves.filter(({ speedup }) => speedup === 0);
  const wholeUs = 1000 * baselines.reduce((sum, { durationMs }) => sum + durationMs, 0);
  const shares = new Map<number, number>();
  for (const [key, us] of baselines.flatMap(({ selfUs }) => selfUs))
    shares.set(key, (shares.get(key) ?? 0) + us / wholeUs);
  return { halves, shares };
}

/** Each experiment's baseline and its other half, in order. */
function pairsOf(halves: Half[]): [baseline: Half, faster: Half][] {
  const groups = [...Map.groupBy(halves, ({ experiment }) => experiment)].sort(([a], [b]) => a - b);
  return groups.flatMap(([, pair]) => {
    const [baseline, faster] = pair.sort((a, b) => a.speedup - b.speedup);
    return baseline && faster ? [[baseline, faster]] : [];
  });
}

function isPacedFromOutside({ halves }: OfBoard): boolean {
  const periodOf = ({ durationMs, visits, lead }: Half) => durationMs / amountOf(visits, lead);
  const controls = pairsOf(halves.filter(({ chosen }) => chosen === CONTROL));
  const gains = controls.map(([baseline, delayed]) => 1 - periodOf(delayed) / periodOf(baseline));
  return (
    gains.length >= LEAST_CONTROLS && (Math.min(...gains) > CONTROL_MARGIN || Math.max(...gains) < -CONTROL_MARGIN)
  );
}

function experimentsOf({ halves, shares }: OfBoard, names: Map<number, string>): Findings['experiments'] {
  return pairsOf(halves).flatMap(([baseline, faster]) => {
    if (!names.has(faster.chosen)) return [];
    const pair = [baseline, faster];
    const { chosen, lead } = faster;
    const isMeasured = (point: number) =>
      names.has(point) && (point === lead || pair.every(({ visits }) => amountOf(visits, point) >= LEAST_OTHER_VISITS));
    return faster.visits
      .filter(([point]) => isMeasured(point))
      .map(([point, visits]) => ({
        function: names.get(chosen) as string,
        point: names.get(point) as string,
        speedup: Math.min(whole(100 * faster.speedup), 100),
        threads: whole(Math.max(baseline.threads, faster.threads)),
        visits: whole(visits),
        durationUs: whole(1000 * faster.durationMs),
        selfUs: amountOf(faster.selfUs, chosen),
        baselineVisits: amountOf(baseline.visits, point),
        baselineDurationUs: whole(1000 * baseline.durationMs),
        baselineSelfUs: amountOf(baseline.selfUs, chosen),
        usualSelfUs: whole(1000 * baseline.durationMs * (shares.get(chosen) ?? 0)),
      }));
  });
}

/** `progress` is what the command was given. */
export function findingsOf(entries: Entry[], progress: string[], cores: number): Findings & { warnings: string[] } {
  const halves = entries.flatMap((entry) => ('half' in entry ? entry.half : []));
  const threads = entries.flatMap((entry) => ('thread' in entry ? entry : []));
  const points = entries.flatMap((entry) => ('point' in entry ? entry.point : []));
  const functions = entries.flatMap((entry) => ('function' in entry ? entry.function : []));
  const unavailable = (whyUnavailable: string) => ({ experiments: [], whyUnavailable, warnings: [] });
  const quoted = (names: string[]) => names.map((name) => `"${name}"`).join(', ');
  const uncalled = progress.filter((name) => !points.includes(name));
  const neverCalled = `no function named ${quoted(uncalled)} was called; it may have been inlined, stripped or excluded`;
  if (!threads.some(({ hasTimer }) => hasTimer))
    return unavailable('experiments need shared memory and the timer, and no thread had both');
  if (points.length === 0) {
    const advice = 'name a function with --progress, or call Module.progress(name)';
    return unavailable(`no progress point was reached: ${uncalled.length > 0 ? neverCalled : advice}`);
  }

  const names = new Map([...functions, ...points].map((name) => [keyOf(name), name.toWellFormed()]));
  const boards = [...Map.groupBy(halves, ({ board }) => board).values()].map(summarise);
  const experiments = boards.flatMap((board) => experimentsOf(board, names));
  const areShared = experiments.some(({ threads }) => Number(threads) > 1);
  // There they came to about half the true gain.
  if (areShared && threads.some(({ hasCoarseClock }) => hasCoarseClock))
    return unavailable('predictions for several threads are true only in a page that is cross-origin isolated');
  if (areShared && boards.some(isPacedFromOutside))
    return unavailable(
      'a clock or another process sets the pace of the progress, and cannot be delayed with the threads',
    );
  const busy = Math.max(...boards.map(({ shares }) => [...shares.values()].reduce((sum, share) => sum + share, 0)));
  if (areShared && busy > CROWDED * cores) {
    const crowd = `about ${busy.toFixed(1)} threads were busy at once on ${cores} cores`;
    return unavailable(`${crowd}, so delaying one sped up the others`);
  }
  const untimed = threads.filter(({ hasTimer }) => !hasTimer).map(({ thread }) => thread);
  const warnings = [
    uncalled.length > 0 && `Of the progress points, ${neverCalled}.`,
    untimed.length > 0 && `There were no experiments on the functions of ${quoted(untimed)}, for want of a timer.`,
    areShared &&
      "The experiments delayed threads, so this profile's times, and above all its waiting, are not a plain run's.",
  ];
  return { experiments, whyUnavailable: '', warnings: warnings.filter((warning) => warning !== false) };
}
