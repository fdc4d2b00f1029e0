import { byId } from '../dom.js';
import { FieldError } from '../errors.js';

/** The text of a field, split at spaces that are outside quotes. */
export function wordsOf(field: 'args' | 'include' | 'exclude' | 'trace'): string[] {
  const line = byId<HTMLInputElement>(field).value;
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(line.replace(quoted, ''))) throw new FieldError(field, 'a quote is never closed');
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(quoted, '$1$2'));
}
