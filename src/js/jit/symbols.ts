// Gives a module the names in its `symbols`, before it is rewritten.
import { type Binary, toBytes } from '../bytes.js';
import type { Core } from '../core.js';
import type { Source } from './sources.js';

/** Keeps the latest for each module, so that its further instances need no further rewriting. */
const latest = new WeakMap<Source, { symbols: string | Binary; named: Source }>();

/** If the symbols are refused, it gives the source as it is. */
export function namedSource(
  core: Core,
  source: Source,
  symbols: string | Binary | undefined,
  onRefusal: (error: Error) => void,
): Source {
  if (symbols === undefined) return source;
  const known = latest.get(source);
  if (known?.symbols === symbols) return known.named;
  const bytes = core.withSymbols(source.bytes, toBytes(symbols));
  if (bytes instanceof Error) {
    onRefusal(bytes);
    return source;
  }
  const named = { ...source, bytes };
  latest.set(source, { symbols, named });
  return named;
}
