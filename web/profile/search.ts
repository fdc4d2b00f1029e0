// The functions whose names contain some text, in any case.
import { at, type ProfileModel } from './model.js';

export class Search {
  readonly isActive: boolean;
  /** All of them if the text is empty. */
  readonly functions: number[] = [];
  /** The hottest one whose name is just that text. One that differs in case comes second. */
  readonly exact: number | undefined;
  readonly #matches: Uint8Array;
  readonly #matchesBefore: Int32Array;
  readonly #end: Int32Array;

  constructor(model: ProfileModel, text: string) {
    const { summary, names, tree, costs, isNarrowed } = model;
    const wanted = text.trim().toLowerCase();
    this.isActive = wanted !== '';
    this.#matches = new Uint8Array(summary.functions.length);
    const totals = Object.values(costs).map(({ nodes }) => nodes.total);
    const ran = isNarrowed && new Set(tree.functionOf.filter((_, node) => totals.some((total) => at(total, node) > 0)));
    for (const [fn, { name }] of summary.functions.entries()) {
      if (ran && !ran.has(fn)) continue;
      const short = at(names, fn);
      if (!name.toLowerCase().includes(wanted) && (short === name || !short.toLowerCase().includes(wanted))) continue;
      this.#matches[fn] = 1;
      this.functions.push(fn);
    }
    if (this.isActive) this.exact = this.#findExact(model, text.trim());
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

  /** A name is exact also without its scope, its template arguments or its parameters. */
  #findExact({ summary, names }: ProfileModel, text: string): number | undefined {
    const pattern = `(^|::)${text.replace(/[^\w ]/g, '\\$&')}($|[(<])`;
    const find = (exact: RegExp) =>
      this.functions.find((fn) => exact.test(at(names, fn)) || at(summary.functions, fn).name === text);
    return (
      find(new RegExp(pattern.replace('(^|::)', '^'))) ?? find(new RegExp(pattern)) ?? find(new RegExp(pattern, 'i'))
    );
  }
}
