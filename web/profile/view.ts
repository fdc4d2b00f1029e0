// Shows a profile, and keeps its parts on the same metric, search and function.
import { byId, element } from '../dom.js';
import { plural } from '../numbers.js';
import { FlameGraph } from './flame-graph.js';
import { FunctionDetails } from './function-details.js';
import { FunctionTable } from './function-table.js';
import { ALL_METRICS, METRICS, type Metric } from './metrics.js';
import { NO_FUNCTION, type ProfileModel, ROOT } from './model.js';
import { showReport } from './report.js';
import { Search } from './search.js';
import { Weighed } from './weighed.js';

function metricChoice(metric: Metric): HTMLInputElement {
  const input = Object.assign(element('input'), { type: 'radio', name: 'metric', value: metric });
  byId('metrics').append(element('label', input, METRICS[metric].label));
  return input;
}

export class ProfileView {
  readonly #select = (fn: number) => {
    this.#selected = fn;
    this.#flame.highlight(this.#search, fn);
    this.#table.select(fn);
    this.#details.show(this.#profile, fn);
  };
  readonly #zoomTo = (fn: number) => this.#flame.zoomTo({ node: this.#profile.costliestNodeOf(fn) });

  readonly #flame = new FlameGraph(this.#select);
  readonly #table = new FunctionTable({ onSelect: this.#select, onOpen: this.#zoomTo });
  readonly #details = new FunctionDetails(this.#select);
  readonly #searchBox = byId<HTMLInputElement>('search');
  readonly #choices = new Map(ALL_METRICS.map((metric) => [metric, metricChoice(metric)]));
  #profile!: Weighed;
  #search!: Search;
  #selected = NO_FUNCTION;
  /** The user's last choice, which each new profile takes if it can. */
  #wanted: Metric = 'time';

  constructor() {
    for (const [metric, input] of this.#choices) {
      // Not `change`: the one that a profile fell back on can be chosen too. Arrow keys also click.
      input.addEventListener('click', () => {
        this.#wanted = metric;
        this.#weigh(this.#profile.model, metric);
        this.#details.show(this.#profile, this.#selected);
      });
    }
    this.#searchBox.addEventListener('input', () => {
      this.#search = new Search(this.#profile.model, this.#searchBox.value);
      this.#showMatches();
      if (this.#search.has(this.#selected)) this.#flame.highlight(this.#search, this.#selected);
      else this.#select(this.#table.first ?? this.#selected);
    });
    this.#searchBox.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key === 'Enter' && !ctrlKey && !metaKey && this.#search.has(this.#selected)) this.#zoomTo(this.#selected);
    });
    byId('zoom-to-function').addEventListener('click', () => this.#zoomTo(this.#selected));
    addEventListener('keydown', (event) => {
      if (event.key !== '/' || (event.target as Element).matches('textarea, input:not([type=radio])')) return;
      event.preventDefault();
      this.#searchBox.focus();
    });
  }

  show(model: ProfileModel): void {
    const isEmpty = model.summary.functions.length === 0;
    byId('welcome').hidden = true;
    byId('profile').hidden = false;
    byId('profile').classList.toggle('empty', isEmpty);
    showReport(model);
    if (isEmpty) return;

    for (const [metric, input] of this.#choices) {
      input.disabled = !model.costs[metric];
      (input.parentElement as HTMLElement).title = input.disabled ? METRICS[metric].ifAbsent : '';
    }
    // A program that ends before the first sample still has its counts.
    const hasCost = (metric: Metric) => Boolean(model.costs[metric]?.nodes.total[ROOT]);
    this.#search = new Search(model, this.#searchBox.value);
    this.#weigh(model, [this.#wanted, ...ALL_METRICS].find(hasCost) ?? 'time');
    this.#select(this.#table.first ?? 0);
  }

  #weigh(model: ProfileModel, metric: Metric): void {
    (this.#choices.get(metric) as HTMLInputElement).checked = true;
    byId('profile').dataset.metric = metric;
    this.#profile = new Weighed(model, metric);
    this.#flame.show(this.#profile, this.#search);
    this.#showMatches();
  }

  #showMatches(): void {
    const [profile, search] = [this.#profile, this.#search];
    this.#table.show(profile, search.functions);
    const share = () => profile.share(profile.totalOf((fn) => search.has(fn)));
    byId('matches').textContent = search.isActive ? `${plural(search.functions.length, 'function')}, ${share()}` : '';
  }
}
