// The worker's side of script-host.ts.
import { expose } from 'comlink';
import createModule, { type Module } from 'wasmscope';
import { OutputSender } from './output.js';
import type { Ending, Program } from './program.js';

/** A script that is ready. The worker joins the profile only for `run`. */
export interface Script {
  run(): Promise<void>;
  /** `isLast` says that the worker can run no other. */
  conclude(): Ending & { isLast?: boolean };
}

export interface ScriptService extends Script {
  load(): Promise<void>;
  prepare(program: Program): void;
}

type Prepare = (program: Program) => Script;
type Listeners = OutputSender['listeners'];

export function serveScripts(loadLanguage: (module: Module, listeners: Listeners) => Promise<Prepare>): void {
  const output = new OutputSender();
  let prepare: Prepare;
  let script: Script;
  expose({
    async load() {
      const module = await createModule();
      addEventListener('message', ({ data }) => module.joinProfile(data));
      prepare = await loadLanguage(module, output.listeners);
    },
    prepare(program) {
      script = prepare(program);
    },
    run: () => script.run(),
    conclude() {
      const ending = script.conclude();
      output.flush();
      return ending;
    },
  } satisfies ScriptService);
}
