// Shows the end of a program's output, however much there is.
import { byId, element } from './dom.js';

const MAX_CHARACTERS = 50_000;
const MAX_PIECES = 1000;
const DRAW_EVERY_MS = 100;

type Kind = 'stdout' | 'stderr' | 'remark';

export class OutputView {
  readonly #view = byId('output');
  #pieces: { kind: Kind; text: string }[] = [];
  #length = 0;
  #dropped = false;
  #timer: number | undefined;

  clear(): void {
    this.#pieces = [];
    this.#length = 0;
    this.#dropped = false;
    this.draw();
  }

  write(kind: Kind, text: string): void {
    const last = this.#pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else this.#pieces.push({ kind, text });
    this.#length += text.length;
    if (this.#length > 2 * MAX_CHARACTERS || this.#pieces.length > 2 * MAX_PIECES) this.#dropOldest();
    this.#timer ??= setTimeout(() => this.draw(), DRAW_EVERY_MS);
  }

  draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const view = this.#view;
    const following = view.scrollTop + view.clientHeight >= view.scrollHeight - 2;
    const pieces = this.#dropped
      ? [{ kind: 'remark', text: '(earlier output dropped)\n' }, ...this.#pieces]
      : this.#pieces;
    view.replaceChildren(...pieces.map(({ kind, text }) => Object.assign(element('span', text), { className: kind })));
    if (following) view.scrollTop = view.scrollHeight;
  }

  #dropOldest(): void {
    const newestFirst = this.#pieces.slice(-MAX_PIECES).reverse();
    this.#pieces = [];
    this.#length = 0;
    this.#dropped = true;
    for (const { kind, text } of newestFirst) {
      if (this.#length === MAX_CHARACTERS) break;
      const kept = text.slice(this.#length - MAX_CHARACTERS);
      this.#pieces.unshift({ kind, text: kept });
      this.#length += kept.length;
    }
  }
}
