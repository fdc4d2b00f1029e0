// The choice of what to run, and of how to profile it.
import type { ProfileOptions } from 'wasmscope';
import examplePython from '../../examples/scripts/primes.py';
import exampleLua from '../../examples/scripts/queens.lua';
import exampleSql from '../../examples/sqlite/query.sql';
import type { Language, Program } from '../backend/program.js';
import { byId } from '../dom.js';
import { clearErrors, type ErrorPlace, FieldError, messageOf, showError } from '../errors.js';
import { formatBytes } from '../numbers.js';
import { Editor } from './editor.js';
import { keepFields } from './saved-fields.js';
import { wordsOf } from './words.js';

const EXAMPLES = { sqlite: 'sqlite.wasm', raytrace: 'raytrace.wasm', lua: 'script.lua', python: 'script.py' };
type Source = keyof typeof EXAMPLES | 'file';

const FILTERS = ['include', 'exclude', 'trace'] as const;

const languageOf = (name: string): Language => (/\.lua$/i.test(name) ? 'lua' : /\.py$/i.test(name) ? 'python' : 'wasm');

async function fetchExample(name: string, signal: AbortSignal): Promise<ArrayBuffer> {
  const response = await fetch(`examples/${name}`, { signal }).catch(() => {
    throw new Error(`cannot load ${name}: the server does not answer`);
  });
  if (!response.ok) throw new Error(`cannot load ${name}: HTTP status ${response.status}`);
  return response.arrayBuffer();
}

/** The innermost line of an edited script that a traceback names. Lua lists it first, and Python last. */
function blamedLine(traceback: string): number | undefined {
  const found = /script\.lua:(\d+):/.exec(traceback) ?? /.*"script\.py", line (\d+)/s.exec(traceback);
  return found ? Number(found[1]) : undefined;
}

export class ProgramForm {
  readonly #form = byId<HTMLFormElement>('program');
  readonly #editors: Partial<Record<Source, Editor>> = {
    sqlite: new Editor('sql', exampleSql),
    lua: new Editor('lua', exampleLua),
    python: new Editor('python', examplePython),
  };
  #file: File | undefined;

  constructor() {
    keepFields(this.#form);
    this.#showFields();
    this.#form.addEventListener('input', () => {
      this.clearErrors();
      this.#showFields();
    });
    byId('restore').addEventListener('click', () => this.#editor?.restoreExample());
  }

  choose(file: File): void {
    this.#file = file;
    this.#choice('source').value = 'file';
    byId('file-name').textContent = file.name;
    byId('file-note').textContent = formatBytes(file.size);
    this.#form.dispatchEvent(new Event('input'));
    byId('run').focus();
  }

  async program(signal: AbortSignal): Promise<Program> {
    const source = this.#source;
    const name = this.#name;
    const language = languageOf(name);
    const options = {
      args: this.#isShown('args') ? wordsOf('args') : [],
      invoke: (this.#isShown('invoke') && byId<HTMLInputElement>('invoke').value.trim()) || undefined,
      engine: this.#choice('engine').value as Program['engine'],
      stdin: source === 'sqlite' ? this.#editor?.text : undefined,
    };
    let bytes: ArrayBuffer;
    if (source === 'file') bytes = await this.#readFile();
    else if (language === 'wasm') bytes = await fetchExample(name, signal);
    else bytes = new TextEncoder().encode(this.#editor?.text).buffer;
    return { language, name, bytes, ...options };
  }

  profileOptions(): ProfileOptions {
    return {
      mode: this.#choice('mode').value as ProfileOptions['mode'],
      memory: byId<HTMLInputElement>('memory').checked,
      ...Object.fromEntries(FILTERS.map((filter) => [filter, wordsOf(filter)])),
    };
  }

  clearErrors(): void {
    clearErrors(this.#form);
    this.#editor?.markLine(undefined);
  }

  /** Shows why a program could not start. */
  blameStart(error: unknown): void {
    showError(error instanceof FieldError ? error.place : this.#placeOf(messageOf(error)), error);
  }

  blameScript(traceback: string): void {
    showError(this.#editor ? 'script' : 'run', traceback);
    this.#editor?.markLine(blamedLine(traceback));
  }

  /** Repeats the warnings about globs beside their fields. */
  blameFilters(warnings: string[]): void {
    for (const filter of FILTERS) {
      const own = warnings.filter((warning) => warning.startsWith(`The ${filter} glob `));
      if (own.length > 0) showError(filter, own.join('\n'));
    }
  }

  get #source(): Source {
    return this.#choice('source').value as Source;
  }

  get #name(): string {
    return this.#source === 'file' ? (this.#file?.name ?? '') : EXAMPLES[this.#source];
  }

  get #editor(): Editor | undefined {
    return this.#editors[this.#source];
  }

  #choice(name: 'source' | 'engine' | 'mode'): RadioNodeList {
    return this.#form.elements.namedItem(name) as RadioNodeList;
  }

  #isShown(id: string): boolean {
    return !byId(id).closest('[hidden]');
  }

  async #readFile(): Promise<ArrayBuffer> {
    const file = this.#file;
    if (!file) throw new FieldError('file', 'choose a .wasm, .lua or .py file first');
    return file.arrayBuffer().catch(() => {
      throw new FieldError('file', `cannot read ${file.name}; if it has changed, choose it again`);
    });
  }

  #placeOf(message: string): ErrorPlace {
    if (this.#source !== 'file' || /^(cannot load|the worker failed)/.test(message)) return 'run';
    if (/^(argument \d|'.*' has the type )/s.test(message)) return 'args';
    return /^the module (exports no function|has no _start)/.test(message) ? 'invoke' : 'file';
  }

  /** An element with `data-for` is shown if it lists `SOURCE`, `*-LANGUAGE` or `SOURCE-LANGUAGE`. */
  #showFields(): void {
    const language = languageOf(this.#name);
    const tags = [this.#source, `*-${language}`, `${this.#source}-${language}`];
    for (const part of this.#form.querySelectorAll<HTMLElement>('[data-for]')) {
      part.hidden = !part.dataset.for?.split(' ').some((tag) => tags.includes(tag));
    }
    byId('restore').hidden = !this.#editor?.isEdited;
    const inUse = FILTERS.filter((filter) => byId<HTMLInputElement>(filter).value.trim());
    byId('filters-in-use').textContent = inUse.join(', ');
  }
}
