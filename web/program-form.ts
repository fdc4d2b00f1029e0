// The choice of what to run.
import type { RunOptions } from 'wasmscope';
import defaultPython from '../examples/scripts/primes.py';
import defaultLua from '../examples/scripts/queens.lua';
import defaultSql from '../examples/sqlite/query.sql';
import { byId, clearErrors, type ErrorPlace } from './dom.js';

export interface Program {
  language: 'wasm' | 'lua' | 'python';
  bytes: ArrayBuffer;
  options: RunOptions & { name: string; args?: string[] };
}

const languageOf = (name: string) => (/\.lua$/i.test(name) ? 'lua' : /\.py$/i.test(name) ? 'python' : 'wasm');

function editedScript(name: string): Program {
  const language = languageOf(name);
  const { buffer } = new TextEncoder().encode(byId<HTMLTextAreaElement>(language).value);
  return { language, bytes: buffer, options: { name } };
}

/** Splits at spaces that are outside quotes. */
function splitArguments(line: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(line.replace(quoted, ''))) throw new Error('the arguments have a quote that is never closed');
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(quoted, '$1$2'));
}

async function fetchExample(name: string, options: Pick<RunOptions, 'stdin'>): Promise<Program> {
  const response = await fetch(name).catch(() => {
    throw new Error(`cannot load ${name}: the server does not answer`);
  });
  if (!response.ok) throw new Error(`cannot load ${name}: HTTP status ${response.status}`);
  return { language: 'wasm', bytes: await response.arrayBuffer(), options: { name, ...options } };
}

export class ProgramForm {
  readonly #form = byId<HTMLFormElement>('program');
  readonly #source = this.#form.elements.namedItem('source') as RadioNodeList;
  readonly #sql = byId<HTMLTextAreaElement>('sql');
  readonly #file = byId<HTMLInputElement>('file');

  constructor() {
    // A browser may have restored the user's text and choice.
    this.#sql.value ||= defaultSql;
    byId<HTMLTextAreaElement>('lua').value ||= defaultLua;
    byId<HTMLTextAreaElement>('python').value ||= defaultPython;
    this.#showFields();
    this.#form.addEventListener('change', () => this.#showFields());
    this.#form.addEventListener('input', clearErrors);
    this.#acceptDrops();
  }

  async read(): Promise<Program> {
    if (this.#source.value === 'sqlite') return fetchExample('sqlite.wasm', { stdin: this.#sql.value });
    if (this.#source.value === 'raytrace') return fetchExample('raytrace.wasm', {});
    if (this.#source.value === 'lua') return editedScript('script.lua');
    if (this.#source.value === 'python') return editedScript('script.py');

    const file = this.#file.files?.[0];
    if (!file) throw new Error('choose a .wasm, .lua or .py file first');
    const args = splitArguments(byId<HTMLInputElement>('args').value);
    const invoke = byId<HTMLInputElement>('invoke').value.trim() || undefined;
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`cannot read ${file.name}; if it has changed, choose it again`);
    });
    const language = languageOf(file.name);
    return { language, bytes, options: { name: file.name, args, files: {}, ...(language === 'wasm' && { invoke }) } };
  }

  /** The control that is to blame when a program cannot start. */
  placeOf(error: unknown): ErrorPlace {
    if (this.#source.value !== 'own') return 'run';
    const message = error instanceof Error ? error.message : '';
    if (/^(the arguments |argument \d|'.*' has the type )/s.test(message)) return 'args';
    return /^the module (exports no function|has no _start)/.test(message) ? 'invoke' : 'file';
  }

  #showFields(): void {
    for (const fields of this.#form.querySelectorAll<HTMLElement>('[data-source]')) {
      fields.hidden = fields.dataset.source !== this.#source.value;
    }
    byId('invoke-field').hidden = languageOf(this.#file.files?.[0]?.name ?? '') !== 'wasm';
  }

  #acceptDrops(): void {
    const highlight = (on: boolean) => document.body.classList.toggle('dragging', on);
    addEventListener('dragover', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      highlight(true);
    });
    addEventListener('dragleave', () => highlight(false));
    addEventListener('drop', (event) => {
      highlight(false);
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#file.files = event.dataTransfer.files;
      this.#source.value = 'own';
      this.#showFields();
      clearErrors();
      byId('run').focus();
    });
  }
}
