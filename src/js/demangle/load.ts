// Gives the core its demangler: a module apart, since it is large and most linkers have demangled already.
import { type Binary, toBytes } from '../bytes.js';
import type { Core } from '../core.js';
import { native } from '../jit/native.js';
import { compileOwn, once } from '../load.js';

/** See module.cpp. */
interface Demangler {
  memory: WebAssembly.Memory;
  _initialize(): void;
  resize_text(size: number): number;
  demangle_text(): number;
}

const equipped = new WeakSet<Core>();
// Bundlers recognise this form of URL, and ship the file.
const compile = once(() => compileOwn(new URL('./demangle.wasm', import.meta.url)));

export function equipWithDemangler(core: Core, instance: WebAssembly.Instance): void {
  const demangler = instance.exports as unknown as Demangler;
  demangler._initialize();
  const text = (size: number) => {
    const address = demangler.resize_text(size);
    return new Uint8Array(demangler.memory.buffer, address, size);
  };
  core.setDemangler((name) => {
    try {
      text(name.length).set(name);
      return text(demangler.demangle_text());
    } catch {
      return name.slice(); // out of memory
    }
  });
  equipped.add(core);
}

/** Never rejects: a program can be profiled under its mangled names. */
export async function loadDemangler(core: Core): Promise<void> {
  if (equipped.has(core)) return;
  try {
    equipWithDemangler(core, await native.instantiate(await compile(), {}));
  } catch (error) {
    core.addWarning(`Names are left mangled, since the demangler did not load: ${(error as Error).message}.`);
  }
}

/** Whether a module should wait for loadDemangler(). `symbols` may hold any names. */
export const needsDemangler = (core: Core, bytes: Binary, symbols: unknown): boolean =>
  !equipped.has(core) && (symbols !== undefined || core.hasMangledNames(toBytes(bytes)) === true);
