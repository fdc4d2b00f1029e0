// A text area with line numbers, one of which can be marked as the line of an error.
import { byId, element } from '../dom.js';

export class Editor {
  readonly #area: HTMLTextAreaElement;
  readonly #gutter = element('pre.gutter');

  /** `example` is its text until the user changes it. */
  constructor(id: string, example: string) {
    this.#area = byId(id);
    this.#area.defaultValue = example;
    this.#gutter.ariaHidden = 'true';
    this.#area.before(this.#gutter);
    this.#area.addEventListener('input', () => this.markLine(undefined));
    this.#area.addEventListener('scroll', () => this.#alignGutter());
    this.markLine(undefined);
  }

  get text(): string {
    return this.#area.value;
  }

  get isEdited(): boolean {
    return this.#area.value !== this.#area.defaultValue;
  }

  restoreExample(): void {
    this.#area.focus();
    this.#area.select();
    // Unlike a new value, this can be undone.
    document.execCommand('insertText', false, this.#area.defaultValue);
    this.#area.setSelectionRange(0, 0);
    this.#area.scrollTo(0, 0);
  }

  markLine(line: number | undefined): void {
    const numbers = this.text.split('\n').map((_, index) => `${index + 1}\n`);
    if (line === undefined || line < 1 || line > numbers.length) {
      this.#gutter.textContent = numbers.join('');
    } else {
      const mark = element('mark', `${line}\n`);
      this.#gutter.replaceChildren(numbers.slice(0, line - 1).join(''), mark, numbers.slice(line).join(''));
      this.#area.scrollTop = mark.offsetTop - this.#area.clientHeight / 2;
    }
    this.#alignGutter();
  }

  #alignGutter(): void {
    this.#gutter.scrollTop = this.#area.scrollTop;
  }
}
