// Runs contenders side by side, and prints their times and ratios.
import { join } from 'node:path';
import { root } from '../tests/support/cli.js';

export const programPath = (name) => join(root, 'build/guests', `${name}-bench.wasm`);

/** The median, and the two values between which the true median lies with about 95% confidence. */
function medianOf(values, digits, unit) {
  const sorted = values.toSorted((a, b) => a - b);
  const outside = Math.max(0, Math.floor(sorted.length / 2 - Math.sqrt(sorted.length)));
  const [middle, low, high] = [sorted.length >> 1, outside, -1 - outside].map((at) => sorted.at(at).toFixed(digits));
  return `${middle.padStart(6)} ${unit} (${low} to ${high})`;
}

/**
 * `contenders` maps names to functions that resolve to {ms, result}. Each round runs them all, starting one further
 * on, so that drift falls on each alike. A ratio is the median of the ratios within rounds. Contenders must agree
 * with the first on the result; one of `optional` that fails is left out.
 */
export async function compare(title, contenders, { rounds, ratios, optional = [], beforeRound }) {
  const names = Object.keys(contenders);
  const times = new Map(names.map((name) => [name, []]));
  const failures = new Map();
  let expected;
  for (let round = 0; round < rounds; round++) {
    await beforeRound?.(round);
    for (const name of names.map((_, i) => names[(i + round) % names.length])) {
      if (failures.has(name)) continue;
      try {
        const { ms, result } = await contenders[name]();
        expected ??= String(result);
        if (String(result) !== expected) throw new Error(`${name} gave ${result}, not ${expected}`);
        times.get(name).push(ms);
      } catch (error) {
        if (!optional.includes(name)) throw error;
        failures.set(name, error.message.split('\n')[0]);
      }
    }
  }

  console.log(`\n${title}`);
  const row = (label, figure) => console.log(`  ${label.padEnd(58)}${figure}`);
  for (const [name, values] of times) row(name, failures.has(name) ? 'cannot run it' : medianOf(values, 0, 'ms'));
  for (const [subject, baseline] of ratios) {
    if (!times.has(subject) || failures.has(subject) || failures.has(baseline)) continue;
    const values = times.get(subject).map((ms, round) => ms / times.get(baseline)[round]);
    row(`${subject} / ${baseline}`, medianOf(values, 2, 'x '));
  }
}
