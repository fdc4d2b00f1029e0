// node split-core.js LINKED CORE FORMATS: moves the reader of stored profiles and the rarer writers out of the linked
// module, with whatever only they call. The two halves share one memory and table: see loadCore in src/js/load.ts.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

/** How their mangled names begin. JavaScript must await `loadFormats` before any call that leads to one. */
const ENTRY_POINTS = ['read_firefox', 'write_chrome', 'write_folded', 'write_pprof'].map(
  (name) => `_ZN9wasmscope7formats${name.length}${name}E`,
);
const FEATURES = 'bulk-memory exception-handling multivalue nontrapping-float-to-int reference-types simd'
  .split(' ')
  .map((name) => `--enable-${name}`);

const [linked, core, formats] = process.argv.slice(2);
// Not from PATH, where an npm script finds node_modules' Binaryen first.
const tools = `${process.env.EM_BINARYEN_ROOT}/bin`;
const binaryen = (tool, ...args) =>
  execFileSync(`${tools}/${tool}`, [linked, ...FEATURES, ...args], { encoding: 'utf8', maxBuffer: 1 << 28 });

const graph = binaryen('wasm-opt', '--quiet', '--print-call-graph');
const namesMatching = (pattern) => [...graph.matchAll(pattern)].map(([, name]) => name);
const calls = Map.groupBy(graph.matchAll(/^ {2}"(.+)" -> "(.+)"; \/\/ call/gm), ([, caller]) => caller);

function reachable(from, avoiding = []) {
  const found = new Set(from.filter((name) => !avoiding.includes(name)));
  for (const caller of found) {
    for (const [, , callee] of calls.get(caller) ?? []) if (!avoiding.includes(callee)) found.add(callee);
  }
  return found;
}

// The graph draws functions white, exports gray, imports turquoise, and what the table holds rounded.
const functions = namesMatching(/^ {2}"(.+)" \[style="filled", fillcolor="white"\]/gm);
const roots = namesMatching(/^ {2}"(.+)" \[style="filled(?:", fillcolor="(?:gray|turquoise)|, rounded)"\]/gm);
const entryPoints = ENTRY_POINTS.map((prefix) => {
  const name = functions.find((name) => name.startsWith(prefix));
  if (!name) throw new Error(`${linked} has no function ${prefix}: it was renamed or inlined`);
  return name;
});

const list = `${linked}.deferred`;
writeFileSync(list, [...reachable(entryPoints).difference(reachable(roots, entryPoints))].join('\n'));
binaryen('wasm-split', `--split-funcs=@${list}`, '--no-placeholders', '--export-prefix=%', '-o1', core, '-o2', formats);
