// One function: where it comes from, all its figures, and its callers and callees.
import type { FunctionSummary } from 'wasmscope';
import { byId, element } from '../dom.js';
import { inBatches } from './batches.js';
import { ALL_METRICS, formatCost, formatInFull, METRICS } from './metrics.js';
import { at, ROOT } from './model.js';
import { clipped, withName } from './names.js';
import type { Edge, Weighed } from './weighed.js';

function originOf({ module, index, file, line }: FunctionSummary): string {
  const source = file && (line ? `${file}:${line}` : file);
  const place = index === undefined ? module : `${module} #${index}`;
  return [source, place !== file && place].filter(Boolean).join(' · ');
}

function figureRows({ model }: Weighed, fn: number): HTMLElement[] {
  return ALL_METRICS.flatMap((metric) => {
    const costs = model.costs[metric]?.functions;
    if (!costs) return [];
    const cells = [costs.self, costs.total].map((of) => element('td', formatInFull(metric, at(of, fn))));
    return element('tr', element('th', METRICS[metric].label), ...cells);
  });
}

export class FunctionDetails {
  readonly #view = byId('details');
  readonly #onSelect: (fn: number) => void;

  constructor(onSelect: (fn: number) => void) {
    this.#onSelect = onSelect;
  }

  show(profile: Weighed, fn: number): void {
    // First, or it would lay out the new rows.
    this.#view.scrollTop = 0;
    const entry = at(profile.model.summary.functions, fn);
    const name = clipped(profile.nameOf(fn));
    byId('details-name').textContent = name;
    byId('details-whole').hidden = name === entry.name;
    byId('whole-name').textContent = name === entry.name ? '' : entry.name;
    const nearFile = entry.file?.replace(/.+(?=([/\\][^/\\]+){2}$)/s, '…');
    byId('details-origin').textContent = originOf(entry.module === entry.file ? entry : { ...entry, file: nearFile });
    byId('details-origin').title = originOf(entry);
    byId('details-figures').replaceChildren(...figureRows(profile, fn));
    byId<HTMLButtonElement>('zoom-to-function').disabled = profile.costliestNodeOf(fn) === ROOT;
    for (const side of ['callers', 'callees'] as const) {
      const edges = profile.edgesOf(fn, side);
      byId(`${side}-cost`).textContent = profile.metric === 'calls' ? METRICS.calls.total : 'Total';
      byId(side).replaceChildren(...this.#rows(profile, edges, profile.boundOf([fn])));
    }
  }

  #rows(profile: Weighed, edges: Edge[], bound: string): HTMLElement[] {
    if (edges.length === 0) return [element('tr', element('td.note', 'None'))];
    return inBatches(edges, (edge) => this.#row(profile, edge, bound));
  }

  #row(profile: Weighed, { fn, cost, calls }: Edge, bound: string): HTMLElement {
    const link = withName(element('button.link parts'), profile.model, fn);
    link.title = profile.wholeNameOf(fn);
    link.addEventListener('click', () => {
      // The link is about to go, and the focus with it.
      this.#view.focus({ preventScroll: true });
      this.#onSelect(fn);
    });
    const figures = [bound + profile.formatInFull(cost), formatCost('calls', calls)];
    return element('tr', element('td.name', link), ...figures.map((figure) => element('td', figure)));
  }
}
