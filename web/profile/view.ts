// Shows a profile, and keeps its parts on the same scope, metric, search and function.
import { showChanges } from '../compare/changes-table.js';
import type { Comparison } from '../compare/comparison.js';
import { byId, pick } from '../dom.js';
import { plural } from '../numbers.js';
import { Chart } from '../timeline/chart.js';
import { Overview } from '../timeline/overview.js';
import { FlameGraph } from './flame-graph.js';
import { FunctionDetails } from './function-details.js';
import { FunctionTable } from './function-table.js';
import { MetricChoice } from './metric-choice.js';
import type { Metric } from './metrics.js';
import { NO_FUNCTION, type ProfileModel } from './model.js';
import { showReport, showScope } from './report.js';
import { narrowed, type Scope } from './scope.js';
import { Search } from './search.js';
import { Weighed } from './weighed.js';

const TYPED_IN = 'textarea, input:not([type=radio], [type=checkbox]), [contenteditable]';

export class ProfileView {
  /** Each is called for each new profile. */
  readonly onShow: ((model: ProfileModel) => unknown)[] = [];
  /** Called whenever the selected function is shown anew. */
  onSelect = (_profile: Weighed, _fn: number) => {};

  readonly #choose = (fn: number) => {
    this.#chosen = fn;
    this.#select(fn);
  };
  readonly #zoomTo = (fn: number) => {
    pick('view', 'flame');
    this.#flame.zoomTo({ node: this.#profile.costliestNodeOf(fn) });
    // In a narrow window the panes are stacked.
    byId('graph').scrollIntoView({ block: 'nearest' });
  };
  readonly #narrowTo = (scope: Scope) => {
    this.#scope = scope;
    this.#model = narrowed(this.#whole, scope);
    this.#search = new Search(this.#model, this.#searchBox.value);
    showScope(this.#model, scope);
    this.#chart.show(this.#whole, scope);
    this.#weigh();
  };

  readonly #metrics = new MetricChoice((metric) => this.#weigh(metric));
  readonly #overview = new Overview(this.#narrowTo);
  readonly #chart = new Chart({
    onSelect: this.#choose,
    onRange: (range) => this.#narrowTo({ ...this.#scope, range }),
  });
  readonly #flame = new FlameGraph(this.#choose);
  readonly #table = new FunctionTable({ onSelect: this.#choose, onOpen: this.#zoomTo });
  readonly #details = new FunctionDetails(this.#choose);
  readonly #searchBox = byId<HTMLInputElement>('search');
  #whole!: ProfileModel;
  #scope: Scope = {};
  #model!: ProfileModel;
  #profile!: Weighed;
  #search!: Search;
  #comparison: Comparison | undefined;
  #selected = NO_FUNCTION;
  /** The last function that the user selected. Until there is one, the selection follows the table's first row. */
  #chosen = NO_FUNCTION;

  constructor() {
    this.#searchBox.addEventListener('input', () => {
      this.#search = new Search(this.#model, this.#searchBox.value);
      this.#showMatches();
      const kept = this.#search.has(this.#selected) ? this.#selected : this.#table.first;
      this.#chosen = this.#search.exact ?? kept ?? this.#selected;
      if (this.#chosen === this.#selected) this.#highlight();
      else this.#select(this.#chosen);
    });
    this.#searchBox.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key === 'Enter' && !ctrlKey && !metaKey && this.#search.has(this.#selected)) this.#zoomTo(this.#selected);
    });
    byId('zoom-to-function').addEventListener('click', () => this.#zoomTo(this.#selected));
    byId('show-all').addEventListener('click', () => this.#narrowTo({}));
    addEventListener('keydown', (event) => {
      if (event.key !== '/' || (event.target as Element).matches(TYPED_IN)) return;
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
    this.#whole = model;
    this.#comparison = undefined;
    this.#chosen = NO_FUNCTION;
    this.#searchBox.value = '';
    if (isEmpty) {
      showScope(model, {});
    } else {
      this.#overview.show(model);
      this.#narrowTo({});
    }
    for (const listener of this.onShow) listener(model);
  }

  /** `comparison` is of the profile on show. */
  compareBy(comparison: Comparison | undefined): void {
    const tab = byId('changes-tab');
    if (!comparison && tab.querySelector(':checked')) pick('panel', 'functions');
    tab.hidden = !comparison;
    if (comparison === this.#comparison || this.#whole.summary.functions.length === 0) return;
    this.#comparison = comparison;
    if (comparison) {
      showChanges(comparison, this.#choose);
      pick('panel', 'changes');
      const compared = Object.keys(comparison.paths) as Metric[];
      if (!compared.includes(this.#metrics.wanted)) this.#metrics.wanted = compared[0] ?? 'time';
    }
    this.#weigh();
  }

  #weigh(chosen?: Metric): void {
    const { thread, range } = this.#scope;
    const whyAbsent = range ? 'A range has only time.' : thread && 'It was not measured on this thread.';
    const metric = this.#metrics.offer(this.#model, (metric) => this.#whole.costs[metric] && whyAbsent, chosen);
    this.#profile = new Weighed(this.#model, metric);

    const changes = this.#model.isNarrowed ? undefined : this.#comparison?.paths[metric];
    byId('legend').hidden = !changes;
    byId('not-compared').textContent = this.#comparison && !changes ? this.#whyNotCompared(metric) : '';
    this.#flame.show(this.#profile, this.#search, changes);
    this.#showMatches();
    this.#select(this.#search.has(this.#chosen) ? this.#chosen : (this.#table.first ?? 0));
  }

  #whyNotCompared(metric: Metric): string {
    if (this.#model.isNarrowed) return 'Only whole profiles are compared.';
    return metric === 'time' ? 'Time varies between runs, so it is not compared.' : 'The base lacks this metric.';
  }

  #select(fn: number): void {
    this.#selected = fn;
    this.#overview.update(this.#scope, fn);
    this.#details.show(this.#profile, fn);
    this.#highlight();
    this.onSelect(this.#profile, fn);
  }

  /** The table comes first, since it measures itself, which makes the browser restyle all that has changed. */
  #highlight(): void {
    this.#table.select(this.#selected);
    this.#chart.highlight(this.#search, this.#selected);
    this.#flame.highlight(this.#search, this.#selected);
  }

  #showMatches(): void {
    const [profile, search] = [this.#profile, this.#search];
    this.#table.show(profile, search.functions);
    const share = () => profile.boundOf(search.functions) + profile.share(profile.totalOf((fn) => search.has(fn)));
    byId('matches').textContent = search.isActive ? `${plural(search.functions.length, 'function')}, ${share()}` : '';
  }
}
