// A profile as flat arrays, which are quick to send from the backend and to scan. Nothing recurses over them, since a
// call tree can be as deep as it is large.
import type { FunctionSummary, Profile, Summary, Tree } from 'wasmscope';
import { extentOf, type ThreadModel, threadsOf } from '../timeline/threads.js';
import { ALL_METRICS, METRICS, type Metric } from './metrics.js';
import { placesOfNamesakes } from './namesakes.js';

export const ROOT = 0;
export const NO_FUNCTION = -1;

/**
 * The call paths in preorder, under an added root: those below `node` are the ones from `node + 1` up to `end[node]`.
 * A function is its index in `summary.functions`.
 */
export interface CallTree {
  parent: Int32Array;
  end: Int32Array;
  functionOf: Int32Array;
}

export interface Costs {
  self: Float64Array;
  total: Float64Array;
}

export interface ProfileModel {
  name: string;
  summary: Summary;
  /** Each function's short name. */
  names: string[];
  /** For the functions that share their name with another. */
  places: Map<number, string>;
  tree: CallTree;
  threads: ThreadModel[];
  /** The time that the timeline covers. */
  extent: [startMs: number, endMs: number];
  /** Whether its costs are those of one thread or range, so that some of its functions may not have run. */
  isNarrowed?: boolean;
  /** Only the metrics that were measured. A function to which one does not apply has NaN. */
  costs: Partial<Record<Metric, { nodes: Costs; functions: Costs }>>;
}

/** For an index that is known to be in range. */
export const at = <Value>(array: ArrayLike<Value>, index: number) => array[index] as Value;

/** Also gives the new place of each of the package's nodes. */
function arrange({ functions }: Summary, { nodes }: Tree): { tree: CallTree; places: Int32Array } {
  const sizes = new Int32Array(nodes.length).fill(1);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const { parent } = at(nodes, index);
    if (parent !== null) sizes[parent] = at(sizes, parent) + at(sizes, index);
  }

  const indexOfId = new Map(functions.map(({ id }, index) => [id, index]));
  const column = () => new Int32Array(nodes.length + 1);
  const tree = { parent: column(), end: column(), functionOf: column() };
  tree.functionOf[ROOT] = NO_FUNCTION;
  // A node's end moves on as its children are placed.
  tree.end[ROOT] = ROOT + 1;
  const places = new Int32Array(nodes.length);
  for (const [index, node] of nodes.entries()) {
    const parent = node.parent === null ? ROOT : at(places, node.parent);
    const place = at(tree.end, parent);
    places[index] = place;
    tree.end[parent] = place + at(sizes, index);
    tree.end[place] = place + 1;
    tree.parent[place] = parent;
    tree.functionOf[place] = indexOfId.get(node.function) as number;
  }
  return { tree, places };
}

function nodeCosts({ parent }: CallTree, self: Float64Array): Costs {
  const total = self.slice();
  for (let node = total.length - 1; node > ROOT; node--) {
    total[at(parent, node)] = at(total, at(parent, node)) + at(total, node);
  }
  return { self, total };
}

/** A recursive function's total takes only its outermost calls. */
function functionCosts({ end, functionOf }: CallTree, nodes: Costs, count: number): Costs {
  const self = new Float64Array(count);
  const total = new Float64Array(count);
  const countedUpTo = new Int32Array(count);
  for (let node = ROOT + 1; node < end.length; node++) {
    const fn = at(functionOf, node);
    self[fn] = at(self, fn) + at(nodes.self, node);
    if (node < at(countedUpTo, fn)) continue;
    total[fn] = at(total, fn) + at(nodes.total, node);
    countedUpTo[fn] = at(end, node);
  }
  return { self, total };
}

/** From each node's own cost. */
export function costsOf({ summary, tree }: Pick<ProfileModel, 'summary' | 'tree'>, metric: Metric, self: Float64Array) {
  const nodes = nodeCosts(tree, self);
  const functions = functionCosts(tree, nodes, summary.functions.length);
  for (const [fn, entry] of summary.functions.entries()) {
    if ('minTotalMs' in entry) functions.total[fn] = Number.NaN;
    if (METRICS[metric].figure in entry) continue;
    functions.self[fn] = Number.NaN;
    functions.total[fn] ||= Number.NaN;
  }
  return { nodes, functions };
}

export const isWaiting = ({ name, module }: FunctionSummary) => name === '(waiting)' && !module;

export function buildModel(name: string, profile: Profile): ProfileModel {
  const [summary, paths] = [profile.summary(), profile.tree()];
  const { tree, places } = arrange(summary, paths);
  const costs: ProfileModel['costs'] = {};
  for (const metric of ALL_METRICS) {
    const { figure } = METRICS[metric];
    if (!summary.functions.some((entry) => figure in entry)) continue;
    const self = new Float64Array(tree.end.length);
    for (const [index, node] of paths.nodes.entries()) self[at(places, index)] = node[figure] ?? 0;
    costs[metric] = costsOf({ summary, tree }, metric, self);
  }
  const threads = threadsOf(profile.samples(), paths, places);
  const names = summary.functions.map((entry) => entry.shortName ?? entry.name);
  return {
    name,
    summary,
    names,
    places: placesOfNamesakes(summary.functions),
    tree,
    threads,
    extent: extentOf(threads),
    costs,
  };
}
