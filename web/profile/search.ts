// The functions whose names contain some text, in any case.
import { at, type ProfileModel } from './model.js';

export class Search {
  readonly isActive: boolean;
  /** All of them if the text is empty. */
  readonly functions: number[] = [];
  readonly #matches: Uint8Array;
  readonly #matchesBefore: Int32Array;
  readonly #end: Int32Array;

  constructor({ summary, tree }: ProfileModel, text: string) {
    const wanted = text.trim().toLowerCase();
    this.isActive = wanted !== '';
    this.#matches = new Uint8Array(summary.functions.length);
    for (const [fn, { name }] of summary.functions.entries()) {
      if (!name.toLowerCase().includes(wanted)) continue;
      this.#matches[fn] = 1;
      this.functions.push(fn);
    }
    this.#end = tree.end;
    this.#matchesBefore = new Int32Array(tree.end.length + 1);
    for (let node = 0; node < tree.end.length; node++) {
      this.#matchesBefore[node + 1] = at(this.#matchesBefore, node) + Number(this.has(at(tree.functionOf, node)));
    }
  }

  has(fn: number): boolean {
    return this.#matches[fn] === 1;
  }

  /** Whether the node or any below it matches. */
  reaches(node: number): boolean {
    return at(this.#matchesBefore, at(this.#end, node)) > at(this.#matchesBefore, node);
  }
}
