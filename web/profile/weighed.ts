// A profile weighed by one metric, and the questions that the views ask of it.
import { formatShare } from '../numbers.js';
import { formatCost, formatInFull, type Metric } from './metrics.js';
import { at, type Costs, NO_FUNCTION, type ProfileModel, ROOT } from './model.js';
import { clipped } from './names.js';

/** A caller or a callee of some function, and what the calls between the two cost. */
export interface Edge {
  fn: number;
  cost: number;
  calls: number;
}

export class Weighed {
  readonly model: ProfileModel;
  readonly metric: Metric;
  readonly nodes: Costs;
  readonly functions: Costs;
  readonly whole: number;
  readonly #children = new Map<number, number[]>();

  /** The profile must have the metric. */
  constructor(model: ProfileModel, metric: Metric) {
    const costs = model.costs[metric] as { nodes: Costs; functions: Costs };
    this.model = model;
    this.metric = metric;
    this.nodes = costs.nodes;
    this.functions = costs.functions;
    this.whole = at(costs.nodes.total, ROOT);
  }

  nameOf(fn: number): string {
    return fn === NO_FUNCTION ? 'all' : at(this.model.names, fn);
  }

  wholeNameOf(fn: number): string {
    const place = this.model.places.get(fn);
    return clipped(at(this.model.summary.functions, fn).name) + (place ? ` (${clipped(place)})` : '');
  }

  format(cost: number): string {
    return formatCost(this.metric, cost);
  }

  formatInFull(cost: number): string {
    return formatInFull(this.metric, cost);
  }

  share(cost: number): string {
    return Number.isNaN(cost) ? '' : formatShare(cost, this.whole);
  }

  /** To put before a sum of these functions' totals. */
  boundOf(functions: number[]): string {
    return functions.some((fn) => 'minTotalMs' in at(this.model.summary.functions, fn)) ? '≥ ' : '';
  }

  /** Those that cost anything, costliest first. */
  childrenOf(node: number): number[] {
    let children = this.#children.get(node);
    if (children) return children;
    const { end } = this.model.tree;
    const { total } = this.nodes;
    children = [];
    for (let child = node + 1; child < at(end, node); child = at(end, child)) {
      if (at(total, child) > 0) children.push(child);
    }
    children.sort((a, b) => at(total, b) - at(total, a));
    this.#children.set(node, children);
    return children;
  }

  /** The root if the function costs nothing. */
  costliestNodeOf(fn: number): number {
    let [best, bestCost] = [ROOT, 0];
    const { functionOf } = this.model.tree;
    for (let node = functionOf.indexOf(fn); node !== -1; node = functionOf.indexOf(fn, node + 1)) {
      if (at(this.nodes.total, node) > bestCost) [best, bestCost] = [node, at(this.nodes.total, node)];
    }
    return best;
  }

  /** What these functions cost with their callees, counting nothing twice. */
  totalOf(isIncluded: (fn: number) => boolean): number {
    const { end, functionOf } = this.model.tree;
    let sum = 0;
    for (let node = ROOT + 1; node < end.length; node++) {
      if (!isIncluded(at(functionOf, node))) continue;
      sum += at(this.nodes.total, node);
      node = at(end, node) - 1;
    }
    return sum;
  }

  /** Costliest first. Calls inside a call between the same two functions add to `calls`, but not again to `cost`. */
  edgesOf(fn: number, side: 'callers' | 'callees'): Edge[] {
    const { parent, end, functionOf } = this.model.tree;
    const { calls } = this.model.costs;
    const edges = new Map<number, Edge & { countedUpTo: number }>();
    for (let node = ROOT + 1; node < end.length; node++) {
      const caller = at(functionOf, at(parent, node));
      const callee = at(functionOf, node);
      if ((side === 'callers' ? callee : caller) !== fn || caller === NO_FUNCTION) continue;
      const other = side === 'callers' ? caller : callee;
      const edge = edges.get(other) ?? { fn: other, cost: 0, calls: 0, countedUpTo: 0 };
      edges.set(other, edge);
      edge.calls += calls && !Number.isNaN(calls.functions.self[callee]) ? at(calls.nodes.self, node) : Number.NaN;
      if (node < edge.countedUpTo) continue;
      edge.cost += at(this.nodes.total, node);
      edge.countedUpTo = at(end, node);
    }
    const hasRun = ({ cost, calls }: Edge) => cost > 0 || calls > 0 || !this.model.isNarrowed;
    return [...edges.values()].filter(hasRun).sort((a, b) => b.cost - a.cost || b.calls - a.calls);
  }
}
