// The worker's side of script-host.ts.
import { expose } from 'comlink';
import createModule, { type Module } from 'wasmscope';
import { OutputSender } from './output.js';
import type { Ending, Program } from './program.js';

export type RunScript = (program: Program) => Promise<Ending>;
export type Listeners = OutputSender['listeners'];

export interface ScriptService {
  load(): Promise<void>;
  run: RunScript;
}

export function serveScripts(loadLanguage: (module: Module, listeners: Listeners) => Promise<RunScript>): void {
  const output = new OutputSender();
  let run: RunScript;
  expose({
    async load() {
      const module = await createModule();
      addEventListener('message', ({ data }) => module.joinProfile(data));
      run = await loadLanguage(module, output.listeners);
    },
    run: (program) => run(program).finally(() => output.flush()),
  } satisfies ScriptService);
}
