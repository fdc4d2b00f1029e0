// Finds a Pyodide among the modules that an application instantiates, and attaches it before its first script runs.
import { contained } from '../contained.js';
import type { Hooks } from '../hooks.js';
import { type ImportObject, native } from '../jit/native.js';
import { type Pyodide, profilePyodide } from '../pyodide/index.js';

/** Python asks this about each JavaScript object that it is given, and one of the first is Pyodide's own API. */
const INSPECTOR = 'JsProxy_compute_typeflags';
/** Each is exported by a module of a few instructions that does for Pyodide what C cannot. */
const HELPERS = ['create_sentinel', 'Jsv_GetError_import', 'trampoline_call'];

type Booting = Pyodide & { _api?: { bootstrapFinalizedPromise?: Promise<void> } };

export const isPyodideModule = (module: WebAssembly.Module) =>
  native.Module.imports(module).some((wanted) => wanted.module === 'env' && wanted.name === INSPECTOR);

const importsOnly = (module: WebAssembly.Module, name: string) =>
  native.Module.imports(module)
    .map((wanted) => `${wanted.module}.${wanted.name}`)
    .join() === name;

/** Before 314, one that counts a function's parameters takes only the table. */
export const isPyodideHelper = (module: WebAssembly.Module) =>
  importsOnly(module, 'e.t') || native.Module.exports(module).some(({ name }) => HELPERS.includes(name));

/** Emscripten makes one to put a JavaScript function in its table. */
export const isCallbackWrapper = (module: WebAssembly.Module) => importsOnly(module, 'e.f');

/** An extension, or a library that one links to. */
export const isSideModule = (module: WebAssembly.Module) => native.Module.customSections(module, 'dylink.0').length > 0;

/** Without calling a getter of the application's. */
const isPyodide = (value: unknown): value is Booting =>
  Object(value) === value && Object.hasOwn(value as object, '_api') && Object.hasOwn(value as object, '_module');

/** Returns whether it could. */
export function attachPyodide(hooks: Hooks, pyodide: Pyodide): boolean {
  try {
    profilePyodide({ hooks }, pyodide);
    return true;
  } catch (error) {
    hooks.warn(`Python's functions are missing: ${(error as Error).message.replace(/^profilePyodide: /, '')}.`);
    return false;
  }
}

/** Gives the imports for Pyodide's module. `onFound` is called from that module, while Python is still starting. */
export function watchingForPyodide(
  imports: ImportObject,
  onFound: (pyodide: Pyodide, started: Promise<void>) => void,
): ImportObject {
  const inspect = imports?.env?.[INSPECTOR];
  if (typeof inspect !== 'function') return imports;
  let isFound = false;
  const look = contained('find Pyodide', (value: unknown) => {
    if (!isPyodide(value)) return;
    isFound = true;
    onFound(value, Promise.resolve(value._api?.bootstrapFinalizedPromise));
  });
  const watcher = (...args: unknown[]) => {
    if (!isFound) look(args[0]);
    return inspect(...args);
  };
  Object.defineProperty(watcher, 'name', { value: inspect.name });
  return { ...imports, env: Object.create(imports?.env ?? null, { [INSPECTOR]: { value: watcher } }) };
}
