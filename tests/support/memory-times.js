// Judges the time of a function that allocates by that of one that does not, with `memory` and without.
import assert from 'node:assert/strict';

export const PYTHON_THAT_ALLOCATES = `
def still():
    total = 0
    for _ in range(400):
        for i in range(100): total = (total + i) & 127
def allocates(depth=20):
    if depth: return allocates(depth - 1)
    for i in range(12_000): made = (i, [i], {1: i})
def leaf(): pass
def calls():
    for _ in range(300_000): leaf()
def main(turns=12):
    for _ in range(turns): still(); allocates()`;

/** `recordWith(memory)` resolves to the figures of a program with the functions `allocates` and `still`. */
export async function assertMemoryAddsNoTime(recordWith) {
  const against = ({ byName }) => byName.allocates.totalMs / byName.still.totalMs;
  const ratios = [];
  for (let round = 0; round < 5; round++) {
    const [without, withMemory] = [await recordWith(false), await recordWith(true)];
    assert.ok(withMemory.byName.allocates.allocatedBytes > 100_000);
    ratios.push(against(withMemory) / against(without));
  }
  const median = ratios.toSorted((a, b) => a - b)[2];
  assert.ok(median > 0.6 && median < 1.45, `memory makes it ${ratios.map((ratio) => ratio.toFixed(2))} times as slow`);
}
