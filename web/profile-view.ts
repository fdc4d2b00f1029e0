// Shows a profile's hottest functions, and offers to export it.
import type { FunctionSummary, Profile } from 'wasmscope';
import { byId, element, showError } from './dom.js';

const MAX_ROWS = 100;

const count = (value: number | undefined) => value?.toLocaleString() ?? '–';
const time = (ms: number) =>
  `${ms.toLocaleString(undefined, { minimumFractionDigits: 1, maximumFractionDigits: 1 })} ms`;

/** Undefined if no function has the figure. */
function sum(functions: FunctionSummary[], figure: 'selfMs' | 'calls' | 'selfInstructions'): number | undefined {
  const values = functions.flatMap((entry) => entry[figure] ?? []);
  return values.length > 0 ? values.reduce((total, value) => total + value) : undefined;
}

function row(entry: FunctionSummary, allMs: number): HTMLTableRowElement {
  const name = element('td', entry.name);
  name.title = entry.file ? `${entry.name} (${[entry.file, entry.line].filter(Boolean).join(':')})` : entry.name;
  name.style.setProperty('--share', `${allMs > 0 ? (100 * entry.selfMs) / allMs : 0}%`);
  const figures = [time(entry.selfMs), time(entry.totalMs), count(entry.calls), count(entry.selfInstructions)];
  return element('tr', name, ...figures.map((figure) => element('td', figure)));
}

export class ProfileView {
  readonly #download = byId<HTMLButtonElement>('download');
  readonly #open = byId<HTMLButtonElement>('open-firefox');
  #profile: Profile | undefined;

  constructor() {
    this.#download.addEventListener('click', () => this.#export((profile) => profile.download()));
    this.#open.addEventListener('click', () => this.#export((profile) => profile.openInFirefox()));
  }

  show(profile: Profile): void {
    const { functions, warnings } = profile.summary();
    const allMs = sum(functions, 'selfMs') ?? 0;
    const totals = Object.entries({
      Time: time(allMs),
      Calls: count(sum(functions, 'calls')),
      Instructions: count(sum(functions, 'selfInstructions')),
      Functions: count(functions.length),
    });
    byId('totals').replaceChildren(
      ...totals.map(([label, value]) => element('div', element('dt', label), element('dd', value))),
    );
    byId('functions').replaceChildren(...functions.slice(0, MAX_ROWS).map((entry) => row(entry, allMs)));
    byId('warnings').replaceChildren(...warnings.map((warning) => element('li', warning)));
    this.#hold(profile, functions.length > 0 ? '' : 'No function ran during this profile.');
  }

  /** Puts a note in place of the figures. */
  showNote(note: string): void {
    this.#hold(undefined, note);
  }

  #hold(profile: Profile | undefined, note: string): void {
    this.#profile = profile;
    this.#download.disabled = this.#open.disabled = !profile;
    byId('profile-note').textContent = note;
    byId('profile-note').hidden = !note;
    byId('figures').hidden = Boolean(note);
  }

  async #export(action: (profile: Profile) => unknown): Promise<void> {
    showError('export', '');
    try {
      if (this.#profile) await action(this.#profile);
    } catch (error) {
      showError('export', error);
    }
  }
}
