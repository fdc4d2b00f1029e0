// The `imports` of a run, whichever engine links them.
import { check, show } from './checks.js';
import { type Imports, importsRule, type RunOptions } from './run.js';

/** `memory` gives the guest's, as it is at that moment. */
export function resolveImports(given: RunOptions['imports'], memory: () => Uint8Array): Imports {
  const guest = {
    get memory() {
      return memory();
    },
  };
  const imports = typeof given === 'function' ? given(guest) : (given ?? {});
  check('run: the imports', imports, importsRule);
  return imports;
}

/** Ignores what every object inherits, which a module could otherwise import as `toString` or `constructor`. */
function member<T>(object: Record<string, T> | undefined, name: string): T | undefined {
  return name in Object.prototype && !Object.hasOwn(object ?? {}, name) ? undefined : object?.[name];
}

export const findImport = (imports: Imports, module: string, name: string) => member(member(imports, module), name);

export const messageOf = (thrown: unknown) => (thrown instanceof Error ? thrown.message : show(thrown));
